//! Shows that no cycle of clauses is taken for ever, with a lexicographic ranking function.
//!
//! A measure is a machine number, of which there are only so many, so it needs no bound and may overflow. One that no
//! clause of a cycle raises rules out those that lower it, and the cycles that are left get the next.
//!
//! A string cannot overflow, since the heap is taken as unlimited. So where one changes, a measure needs a bound after all.

use rustc_hash::FxHashMap;

use super::houdini::{self, Lemmas};
use super::snapshot::Place;
use super::system::{Parameter, Predicate, PredicateId, System};
use crate::solver::{Answer, Effort};
use crate::strategy::Context;
use crate::term::{Model, Sort, Term, Terms};

/// The most variables of a cycle that are measured, and that those are measured against.
const MOST_MOVING: usize = 8;
const MOST_BOUNDS: usize = 8;
/// Well within the length of the longest string.
const FARTHEST: i128 = 1 << 29;

#[derive(Clone, Copy)]
enum Measure {
    Value(Place),
    Negated(Place),
    Unsigned(Place),
    Magnitude(Place),
    /// The first less the second, without overflow if they are ints.
    Distance(Place, Place),
}

pub struct Ranking {
    /// The clauses that may yet be taken for ever.
    edges: Vec<usize>,
    /// The cycles that are being ranked, and the measures that are left to try on them.
    component: Vec<usize>,
    measures: Vec<Measure>,
    /// For each clause, the models that have refuted earlier measures.
    counterexamples: FxHashMap<usize, Vec<Model>>,
    pub undecided: bool,
}

impl Ranking {
    pub fn new(system: &System) -> Self {
        let is_edge = |&index: &usize| {
            let head = system.clauses[index].head.as_ref().map(|head| head.predicate);
            head.is_some_and(|head| !head.is_summary() && !system.predicate(head).may_recur)
        };
        let (edges, (component, measures, counterexamples)) =
            ((0..system.clauses.len()).filter(is_edge).collect(), Default::default());
        let mut ranking = Self { edges, component, measures, counterexamples, undecided: false };
        ranking.next_component(system);
        ranking
    }

    pub fn is_done(&self) -> bool {
        self.edges.is_empty()
    }

    /// Has every measure tried again, since more is known.
    pub fn renew(&mut self, system: &System) {
        self.counterexamples.clear();
        self.next_component(system);
    }

    fn next_component(&mut self, system: &System) {
        let ends = |edge: usize| {
            (
                system.clauses[edge].source,
                system.clauses[edge].head.as_ref().map_or(PredicateId::START, |it| it.predicate),
            )
        };
        let mut reached: FxHashMap<PredicateId, Vec<PredicateId>> = FxHashMap::default();
        for start in self.edges.iter().map(|&edge| ends(edge).1) {
            reached.entry(start).or_insert_with(|| {
                let (mut all, mut next) = (vec![start], 0);
                while let Some(&from) = all.get(next) {
                    crate::job::meter::scan(self.edges.len());
                    for (source, head) in self.edges.iter().map(|&edge| ends(edge)) {
                        all.extend((source == from && !all.contains(&head)).then_some(head));
                    }
                    next += 1;
                }
                all
            });
        }
        self.edges.retain(|&edge| reached[&ends(edge).1].contains(&ends(edge).0));
        let Some(first) = self.edges.first().map(|&edge| ends(edge).1) else { return };
        let is_inside = |id: PredicateId| reached[&first].contains(&id) && reached[&id].contains(&first);
        self.component = self.edges.iter().copied().filter(|&edge| is_inside(ends(edge).1)).collect();
        self.measures =
            measures(&self.component.iter().map(|&edge| system.predicate(ends(edge).1)).collect::<Vec<_>>());
    }

    /// Tries one measure. False once none is left.
    pub fn step(&mut self, cx: &mut Context, system: &System, facts: &Lemmas, effort: Effort) -> bool {
        let Some(measure) = self.measures.pop() else { return false };
        let mut lowered = Vec::new();
        for edge in self.component.clone() {
            let Some([at_most, below]) = comparisons(&mut cx.machine.terms, system, edge, measure) else { return true };
            if self.holds(cx, system, facts, (edge, below), effort) {
                lowered.push(edge);
            } else if !self.holds(cx, system, facts, (edge, at_most), effort) {
                return true;
            }
        }
        if !lowered.is_empty() {
            self.edges.retain(|edge| !lowered.contains(edge));
            self.next_component(system);
        }
        true
    }

    fn holds(
        &mut self,
        cx: &mut Context,
        system: &System,
        facts: &Lemmas,
        (edge, claim): (usize, Term),
        effort: Effort,
    ) -> bool {
        let (terms, clause, known) =
            (&mut cx.machine.terms, &system.clauses[edge], self.counterexamples.entry(edge).or_default());
        if known.iter().any(|model| !terms.holds(model, claim)) {
            return false;
        }
        let Some(premises) = houdini::premises(terms, system, clause, &[facts], &[claim]) else { return true };
        let denial = terms.not(claim);
        match cx.refute(&premises, denial, &clause.hint, effort) {
            Answer::Unsat => return true,
            Answer::Sat(model) => known.push(model),
            Answer::Unknown => self.undecided = true,
        }
        false
    }
}

/// The likeliest last.
fn measures(predicates: &[&Predicate]) -> Vec<Measure> {
    let is_everywhere = |place: &Place| predicates.iter().all(|it| it.number(*place).is_some());
    let common = || predicates[0].numbers.iter().rev().map(|it| it.0).filter(is_everywhere);
    let moves = |place: &Place| predicates.iter().any(|it| it.moving.contains(place));
    let moving: Vec<_> = common().filter(moves).take(MOST_MOVING).collect();
    let bounds: Vec<_> = moving.iter().copied().chain(common().filter(|it| !moves(it)).take(MOST_BOUNDS)).collect();
    let mut all: Vec<_> = moving.iter().flat_map(|&it| [Measure::Negated(it), Measure::Value(it)]).collect();
    all.extend(moving.iter().flat_map(|&it| [Measure::Unsigned(it), Measure::Magnitude(it)]));
    for &one in &moving {
        for &other in bounds.iter().filter(|&&other| other != one) {
            all.push(Measure::Distance(other, one));
            all.extend((!moving.contains(&other)).then_some(Measure::Distance(one, other)));
        }
    }
    all.reverse();
    all
}

/// That a clause does not raise a measure, and that it lowers it.
fn comparisons(terms: &mut Terms, system: &System, edge: usize, measure: Measure) -> Option<[Term; 2]> {
    let (clause, head) = (&system.clauses[edge], system.clauses[edge].head.as_ref()?);
    let before = value(terms, system.predicate(clause.source), measure)?;
    let after = value(terms, system.predicate(head.predicate), measure)?;
    let after = terms.substitute(after, &mut system.binding(head));
    let is_text = |parameter: &Parameter| terms.sort(parameter.variable) == Sort::Str;
    let has_text = system.predicates.iter().flat_map(|it| &it.parameters).any(is_text);
    let bound = match measure {
        _ if !has_text || !terms.sort(before).is_bv() => Term::TRUE,
        Measure::Negated(_) => terms.at_most(before, FARTHEST),
        Measure::Value(_) => terms.at_least(before, -FARTHEST),
        Measure::Distance(..) => terms.at_least(before, 0),
        Measure::Magnitude(_) => Term::TRUE,
        // Counting down from -1 lowers it by one each time.
        Measure::Unsigned(_) => {
            let (is_natural, stepped) = (terms.at_least(before, 0), terms.at_least(after, 0));
            terms.or(is_natural, stepped)
        }
    };
    let [at_most, below] = match terms.sort(before) {
        sort if sort != terms.sort(after) => None,
        Sort::F32 | Sort::F64 => {
            let (same, below) = (terms.eq(after, before), terms.flt(after, before));
            Some([terms.or(same, below), below])
        }
        _ if matches!(measure, Measure::Unsigned(_) | Measure::Magnitude(_)) => {
            Some([terms.ule(after, before), terms.ult(after, before)])
        }
        _ if matches!(measure, Measure::Negated(_)) => Some([terms.sle(before, after), terms.slt(before, after)]),
        _ => Some([terms.sle(after, before), terms.slt(after, before)]),
    }?;
    Some([at_most, terms.and(below, bound)])
}

/// An integer is negated by comparing it the other way round.
fn value(terms: &mut Terms, predicate: &Predicate, measure: Measure) -> Option<Term> {
    let (Measure::Value(place)
    | Measure::Negated(place)
    | Measure::Unsigned(place)
    | Measure::Magnitude(place)
    | Measure::Distance(place, _)) = measure;
    let number = predicate.number(place)?;
    match (measure, terms.sort(number).is_bv()) {
        (Measure::Value(_), _) | (Measure::Negated(_) | Measure::Unsigned(_), true) => Some(number),
        (Measure::Negated(_), false) => Some(terms.fneg(number)),
        (Measure::Magnitude(_), true) => {
            let (is_natural, negated) = (terms.at_least(number, 0), terms.neg(number));
            Some(terms.ite(is_natural, number, negated))
        }
        (Measure::Distance(_, other), true) => {
            let other = predicate.number(other).filter(|&it| terms.sort(it).is_bv())?;
            let (number, other) = (terms.sign_extend(number, 64), terms.sign_extend(other, 64));
            Some(terms.sub(number, other))
        }
        _ => None,
    }
}
