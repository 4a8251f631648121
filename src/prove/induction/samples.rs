//! Runs the clauses on small random inputs, with the evaluator alone. The states met suggest and weed out candidates;
//! nothing rests on them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::candidates::FEW_VALUES;
use super::system::{Atom, Clause, PredicateId, System};
use crate::term::{Const, Model, Sort, Term, Terms, Var};

/// The clauses that one walk may take.
const STEPS: u32 = 300;
/// How often the inputs of a clause are drawn again.
const DRAWS: u32 = 24;
const MOST_SAMPLES: usize = 160;
/// A summary has room for these beyond the others.
const MOST_RARE: usize = 32;
/// The samples that one walk may add to a predicate at a loop, so that they come from many inputs.
const FROM_ONE_WALK: usize = 12;

/// An input that a clause reads, with its range on that path.
struct Input {
    variable: Var,
    range: (i64, i64),
}

pub struct Samples {
    by_predicate: Vec<Vec<Model>>,
    seen: FxHashSet<(PredicateId, Vec<u64>)>,
    /// By clause.
    inputs: Vec<Vec<Input>>,
    constants: Vec<i64>,
    random: fastrand::Rng,
}

/// How a walk ended.
pub enum End {
    /// At a path that the proof has to refute.
    Forbidden,
    Stopped,
}

struct Walk<'a> {
    samples: &'a mut Samples,
    system: &'a System,
    terms: &'a Terms,
    steps: u32,
    /// Inputs are about this large.
    size: i64,
    added: FxHashMap<PredicateId, usize>,
    /// What calls have returned, so that a method with repeated calls still finishes.
    returned: FxHashMap<(PredicateId, Vec<u64>), Model>,
}

impl Samples {
    pub fn new(terms: &mut Terms, system: &System, constants: &[i64]) -> Self {
        let mut inputs = Vec::new();
        for clause in &system.clauses {
            let atoms = clause.head.iter().chain(clause.calls.iter().map(|call| &call.summary));
            let roots: Vec<_> = atoms.flat_map(|atom| atom.arguments.iter()).chain(&clause.guard).copied().collect();
            let mut variables = terms.variables(&roots);
            // An input that only a later path looks at is in the state, not in the clause.
            variables
                .extend(clause.head.iter().flat_map(|head| terms.variables(&system.predicate(head.predicate).fixed)));
            variables.sort();
            variables.dedup();
            let first = if clause.source == PredicateId::START { 0 } else { system.predicate(clause.source).variables };
            let input = |variable: Var| {
                let term = terms.var(variable.id, variable.sort);
                Input { variable, range: if variable.sort.is_bv() { clause.path.range(terms, term) } else { (0, 1) } }
            };
            inputs.push(variables.into_iter().filter(|variable| variable.id >= first).map(input).collect());
        }
        Self {
            by_predicate: vec![Vec::new(); system.predicates.len()],
            seen: FxHashSet::default(),
            inputs,
            constants: constants.to_vec(),
            random: fastrand::Rng::with_seed(1),
        }
    }

    pub fn of(&self, predicate: PredicateId) -> &[Model] {
        &self.by_predicate[predicate.0]
    }

    /// One run from a state of a predicate.
    pub fn walk(&mut self, terms: &Terms, system: &System, from: PredicateId, model: Model) -> End {
        let size = [3, 5, 8, 12][self.random.usize(..4)];
        let (added, returned) = Default::default();
        let mut walk = Walk { samples: self, system, terms, steps: STEPS, size, added, returned };
        walk.run(from, model).err().unwrap_or(End::Stopped)
    }
}

impl Walk<'_> {
    /// Goes on until a method returns, and gives the state of its summary.
    fn run(&mut self, mut at: PredicateId, mut model: Model) -> Result<Model, End> {
        loop {
            self.note(at, &model);
            if at.is_summary() {
                return Ok(model);
            }
            self.steps = self.steps.checked_sub(1).ok_or(End::Stopped)?;
            let clauses = self.system.clauses.iter().enumerate();
            let mut clauses: Vec<_> = clauses.filter(|(_, clause)| clause.source == at).collect();
            self.samples.random.shuffle(&mut clauses);
            // A call is worth making for its own sake only if nothing that follows it can be reached.
            clauses.sort_by_key(|(_, clause)| clause.enters_call);
            let mut taken = None;
            for (index, clause) in clauses {
                if let Some(after) = self.take(index, clause, &model)? {
                    taken = Some((clause.head.as_ref().ok_or(End::Forbidden)?, after, clause.enters_call));
                    break;
                }
            }
            let (head, after, enters_call) = taken.ok_or(End::Stopped)?;
            (at, model) = (head.predicate, self.system.bind(self.terms, head, &after));
            if enters_call {
                return self.run(at, model).and(Err(End::Stopped));
            }
        }
    }

    fn key(&self, predicate: PredicateId, model: &Model, with_fixed: bool) -> (PredicateId, Vec<u64>) {
        let known = self.system.predicate(predicate);
        let fixed = known.fixed.iter().copied().filter(|_| with_fixed);
        let word = |term| {
            use std::hash::BuildHasher;
            match self.terms.eval(model, term) {
                Const::Scalar(_, bits) => bits,
                other => rustc_hash::FxBuildHasher.hash_one(format!("{other:?}")),
            }
        };
        (predicate, known.parameters.iter().map(|parameter| parameter.variable).chain(fixed).map(word).collect())
    }

    fn note(&mut self, at: PredicateId, model: &Model) {
        let added = self.added.get(&at).copied().unwrap_or(0);
        // Later rounds of a loop get a chance too.
        let wanted =
            at.is_summary() || added < FROM_ONE_WALK / 2 || added < FROM_ONE_WALK && self.samples.random.u8(..4) == 0;
        let is_rare = || self.samples.of(at).len() < MOST_SAMPLES + MOST_RARE && self.is_rare(at, model);
        let has_room = self.samples.of(at).len() < MOST_SAMPLES || at.is_summary() && is_rare();
        if wanted && has_room && self.samples.seen.insert(self.key(at, model, true)) {
            self.samples.by_predicate[at.0].push(model.clone());
            self.added.insert(at, added + 1);
        }
    }

    /// Whether a call is in a mode that few samples are in. A method's inner calls would crowd out its outer ones.
    fn is_rare(&self, at: PredicateId, model: &Model) -> bool {
        let inputs = self.system.predicate(at).parameters.iter().filter(|it| !it.is_output);
        inputs.map(|input| input.variable).filter(|&it| self.terms.sort(it) == Sort::INT).any(|input| {
            let values: Vec<_> = self.samples.of(at).iter().map(|it| self.terms.eval(it, input).as_i64()).collect();
            let own = self.terms.eval(model, input).as_i64();
            values.iter().collect::<FxHashSet<_>>().len() <= FEW_VALUES
                && values.iter().filter(|&&value| value == own).count() < FROM_ONE_WALK
        })
    }

    /// The state at the end of a clause, if inputs were found that lead there.
    fn take(&mut self, index: usize, clause: &Clause, model: &Model) -> Result<Option<Model>, End> {
        let mut model = model.clone();
        let mut open: Vec<_> = (0..self.samples.inputs[index].len()).collect();
        for &input in &open {
            self.draw(index, input, &mut model);
        }
        for call in &clause.calls {
            if !self.satisfy(index, &call.guard, &open, &mut model, &clause.hint) {
                return Ok(None);
            }
            self.call(&call.summary, &mut model)?;
            let used = self.terms.variables(&call.summary.arguments);
            open.retain(|&input| !used.contains(&self.samples.inputs[index][input].variable));
        }
        Ok(self.satisfy(index, &clause.guard, &open, &mut model, &clause.hint).then_some(model))
    }

    fn call(&mut self, summary: &Atom, model: &mut Model) -> Result<(), End> {
        let entry = PredicateId::at(summary.predicate.node());
        let called = self.system.bind(self.terms, &Atom { predicate: entry, ..summary.clone() }, model);
        let key = self.key(entry, &called, false);
        let returned = match self.returned.get(&key) {
            Some(returned) => returned.clone(),
            None => self.run(entry, called)?,
        };
        for (parameter, &argument) in
            self.system.predicate(summary.predicate).parameters.iter().zip(&*summary.arguments)
        {
            if let Some(variable) = self.terms.as_var(argument).filter(|_| parameter.is_output) {
                model.set(variable.id, self.terms.eval(&returned, parameter.variable));
            }
        }
        self.returned.insert(key, returned);
        Ok(())
    }

    /// Draws the open inputs of a conjunct that fails again, and in the end takes the solver's.
    fn satisfy(&mut self, clause: usize, guard: &[Term], open: &[usize], model: &mut Model, hint: &Model) -> bool {
        for draw in 0..=DRAWS {
            let Some(&failed) = guard.iter().find(|&&conjunct| !self.terms.holds(model, conjunct)) else { return true };
            let used = if open.is_empty() { Vec::new() } else { self.terms.variables(&[failed]) };
            let inputs = &self.samples.inputs[clause];
            let culprits: Vec<_> = open.iter().copied().filter(|&it| used.contains(&inputs[it].variable)).collect();
            if culprits.is_empty() {
                return false;
            } else if draw == DRAWS - 1 {
                open.iter().map(|&it| inputs[it].variable).for_each(|it| model.set(it.id, hint.get(it.id, it.sort)));
            } else {
                culprits.into_iter().for_each(|input| self.draw(clause, input, model));
            }
        }
        false
    }

    fn draw(&mut self, clause: usize, input: usize, model: &mut Model) {
        let Samples { inputs, random, constants, .. } = &mut *self.samples;
        let Input { variable, range: (lo, hi) } = inputs[clause][input];
        let small = random.i64(0..=self.size);
        let number = match random.u8(..16) {
            0 => random.choice(constants.iter()).map_or(0, |constant| constant.saturating_add(random.i64(-1..=1))),
            1 | 2 if hi < 1 << 10 => hi,
            3 => -small,
            _ if hi < 0 => hi.saturating_sub(small),
            _ => lo.max(0).saturating_add(small),
        };
        let number = if (lo..=hi).contains(&number) || lo > hi {
            number
        } else {
            random.i64(lo.max(hi.min(0).saturating_sub(9))..=hi.min(lo.max(0).saturating_add(9)))
        };
        let value = match variable.sort {
            Sort::Bool => Const::bool(random.bool()),
            Sort::Bv(width) => Const::bv(width, number),
            Sort::F32 => Const::float(small as f32 - 2.0),
            Sort::F64 => Const::double(small as f64 - 2.0),
            Sort::Str => Const::Str((0..small).map(|_| u16::from(b"ab01 A"[random.usize(..6)])).collect()),
            Sort::Array(_) => return,
        };
        model.set(variable.id, value);
    }
}
