//! A job's solver: it splits a query into independent groups and sends each down the layers.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cache::{DiskCache, MemoryCache};
use super::interval::Intervals;
use super::key::Key;
use super::known::KnownModels;
use super::search::QuickSearch;
use super::slice::Slicer;
use super::tape::Tape;
use super::text::cells;
use super::z3::{Asker, Horn, Z3};
use super::{Answer, Answers, Effort, Query, Shared, Stats};
use crate::job::meter::{self, cost};
use crate::job::{Deadline, Feature, Features};
use crate::term::{Model, Op, PathCondition, Term, Terms};

/// Conjuncts that share no variable with the rest of their query.
pub struct Problem<'a> {
    pub terms: &'a Terms,
    pub conjuncts: &'a [Term],
    /// A model found for the problem differs from this one only in the problem's variables.
    pub hint: &'a Model,
    pub effort: Effort,
    pub deadline: &'a Deadline,
    pub shared: &'a Shared,
    pub features: Features,
    pub answers: Answers,
    tape: OnceCell<Tape>,
    key: OnceCell<Key>,
}

impl Problem<'_> {
    pub fn tape(&self) -> &Tape {
        self.tape.get_or_init(|| Tape::new(self.terms, self.conjuncts))
    }

    pub fn key(&self) -> &Key {
        self.key.get_or_init(|| Key::new(self))
    }

    /// Whether the evaluator agrees that this is a model.
    pub fn accepts(&self, model: &Model) -> bool {
        self.conjuncts.iter().rev().all(|&conjunct| self.terms.holds(model, conjunct))
    }
}

pub trait Layer: Send {
    /// `None` passes the problem on. A model must be one that [`Problem::accepts`].
    fn solve(&mut self, problem: &Problem, stats: &mut Stats) -> Option<Answer>;

    /// Hears what a later layer answered. `Unknown` means that the whole effort was spent.
    fn learn(&mut self, _problem: &Problem, _answer: &Answer) {}
}

fn layers(features: Features, answers: Answers) -> Vec<Box<dyn Layer>> {
    let features = if answers == Answers::Fastest { features } else { features.without(Feature::DiskCache) };
    let optional: [(Feature, Box<dyn Layer>); _] = [
        (Feature::KnownModels, Box::new(KnownModels::default())),
        (Feature::MemoryCache, Box::new(MemoryCache::new(answers))),
        (Feature::Intervals, Box::new(Intervals)),
        (Feature::Search, Box::new(QuickSearch)),
        (Feature::DiskCache, Box::new(DiskCache)),
    ];
    let enabled = optional.into_iter().filter(|(feature, _)| features.has(*feature));
    enabled.map(|(_, layer)| layer).chain([Box::new(Z3) as _]).collect()
}

pub struct Solver {
    shared: Arc<Shared>,
    features: Features,
    answers: Answers,
    slicer: Slicer,
    layers: Vec<Box<dyn Layer>>,
    stats: Stats,
}

impl Solver {
    /// A solver serves one table of terms.
    pub fn new(shared: Arc<Shared>, features: Features, answers: Answers) -> Self {
        Self {
            shared,
            features,
            answers,
            slicer: Slicer::default(),
            layers: layers(features, answers),
            stats: Stats::default(),
        }
    }

    pub fn stats(&self) -> Stats {
        self.stats
    }

    pub fn check(&mut self, terms: &mut Terms, query: Query, deadline: &Deadline) -> Answer {
        meter::charge(cost::QUERY + cost::TERM_VISIT * query.path.len() as u64);
        self.stats.queries += 1;
        self.shared.queries.add(1);
        if query.hint_holds && terms.holds(query.hint, query.goal) {
            return Answer::Sat(query.hint.clone());
        }
        let mut whole = query.path.clone();
        if !whole.assume(terms, query.goal) {
            return Answer::Unsat;
        }
        let conjuncts: Vec<Term> = whole.conjuncts().collect();
        let holds = |conjunct| (query.hint_holds && query.path.contains(conjunct)) || terms.holds(query.hint, conjunct);
        let groups = if self.features.has(Feature::Slicing) {
            self.slicer.groups(terms, &conjuncts, |conjunct| !holds(conjunct))
        } else {
            vec![conjuncts]
        };
        let (mut model, mut complete) = (query.hint.clone(), true);
        for group in groups {
            let Some(group) = substitute_constants(terms, group) else { return Answer::Unsat };
            match self.solve(terms, &group, Query { hint: &model, ..query }, deadline) {
                Answer::Sat(better) => model = better,
                Answer::Unsat => return Answer::Unsat,
                Answer::Unknown => complete = false,
            }
        }
        if complete && terms.holds(&model, query.goal) { Answer::Sat(model) } else { Answer::Unknown }
    }

    /// Guesses at a solution.
    pub fn horn(
        &mut self,
        terms: &mut Terms,
        horn: &Horn,
        effort: Effort,
        deadline: &Deadline,
    ) -> Option<Vec<Vec<Term>>> {
        let Self { shared, features, answers, stats, .. } = self;
        horn.solve(terms, Asker { shared, features: *features, answers: *answers, effort, deadline }, stats)
    }

    fn solve(&mut self, terms: &mut Terms, conjuncts: &[Term], query: Query, deadline: &Deadline) -> Answer {
        let last = self.layers.len() - 1;
        if !self.features.has(Feature::Cells) || !cells::applies(terms, conjuncts) {
            return self.descend(terms, conjuncts, query, deadline, 0..last + 1, None).unwrap_or(Answer::Unknown);
        }
        // Strings go to Z3 as cells first. That builds terms, which a layer cannot.
        if let Some(answer) = self.descend(terms, conjuncts, query, deadline, 0..last, None) {
            return answer;
        }
        let (path, effort) = (&PathCondition::new(), query.effort);
        let mut inner = |terms: &mut Terms, goal, hint: &Model| {
            self.check(terms, Query { path, goal, hint, hint_holds: false, effort }, deadline)
        };
        match cells::solve(terms, conjuncts, query.hint, effort, &mut inner) {
            Some(Answer::Unknown) => None,
            found => self.descend(terms, conjuncts, query, deadline, last..last + 1, found),
        }
        .unwrap_or(Answer::Unknown)
    }

    /// Asks some of the layers, unless the answer is `found` already, and tells it to those before.
    fn descend(
        &mut self,
        terms: &Terms,
        conjuncts: &[Term],
        Query { hint, effort, .. }: Query,
        deadline: &Deadline,
        layers: Range<usize>,
        mut found: Option<Answer>,
    ) -> Option<Answer> {
        let (shared, features, tape, key) = (&*self.shared, self.features, OnceCell::new(), OnceCell::new());
        let problem =
            Problem { terms, conjuncts, hint, effort, deadline, shared, features, answers: self.answers, tape, key };
        for position in layers {
            if let Some(answer) = found.take().or_else(|| self.layers[position].solve(&problem, &mut self.stats)) {
                self.layers[..position].iter_mut().for_each(|layer| layer.learn(&problem, &answer));
                return Some(answer);
            }
        }
        None
    }
}

/// Puts constants in place of the variables that equal them, in conjuncts older than the equality too.
/// `None` is a contradiction.
fn substitute_constants(terms: &mut Terms, conjuncts: Vec<Term>) -> Option<Vec<Term>> {
    let pin = |terms: &Terms, conjunct| {
        let [variable, value] = terms.matches(conjunct, Op::Eq)?;
        (terms.as_var(variable).is_some() && terms.is_const(value)).then_some((variable, value))
    };
    let (mut pins, mut result, mut rest) = (FxHashMap::default(), Vec::new(), Vec::new());
    for &conjunct in &conjuncts {
        match pin(terms, conjunct).filter(|(variable, _)| !pins.contains_key(variable)) {
            Some((variable, value)) => {
                pins.insert(variable, value);
                result.push(conjunct);
            }
            None => rest.push(conjunct),
        }
    }
    if pins.is_empty() {
        return Some(conjuncts);
    }
    result.extend(rest.into_iter().map(|conjunct| terms.substitute(conjunct, &mut pins)));
    result.retain(|&conjunct| conjunct != Term::TRUE);
    (!result.contains(&Term::FALSE)).then_some(result)
}
