//! Follows the fuzzer's best runs on symbolic inputs, and asks the solver for the sides of branches that they missed.
//!
//! The answers are only leads for concrete runs, so a run that strays from its inputs costs work and nothing else.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::corpus::Seed;
use crate::job::{BranchKind, InputValue, meter};
use crate::solver::{Answer, Effort};
use crate::strategy::{Context, constant};
use crate::term::{ArrayValue, Const, Model, Sort, Term, Terms};
use crate::vm::{InputType, Mode, Site, State, Stop, Value};

const MOST_WAITING: usize = 16;
const FUEL: u64 = 40_000;
/// Symbolic text takes more instructions than concrete text, so a run may be this many times as long as its seed's.
const STRETCH: u64 = 4;

/// The side of a branch: where it is, where the program's own code is then, and whether its condition holds.
type Side = (Option<Site>, Option<Site>, bool);

#[derive(Default)]
pub struct Concolic {
    /// Newest last.
    waiting: Vec<Seed>,
    run: Option<Run>,
    /// The sides that a run has taken, or that the solver has found inputs for.
    reached: FxHashSet<Side>,
    /// How often each other side was missed.
    missed: FxHashMap<Side, u32>,
}

struct Run {
    state: State,
    model: Model,
    inputs: Vec<InputValue>,
    /// How many of the state's reads, and of the inputs, are in the model.
    reads: usize,
    used: usize,
    fuel: u64,
}

impl Concolic {
    pub fn add(&mut self, seed: Seed) {
        if self.waiting.len() == MOST_WAITING {
            self.waiting.remove(0);
        }
        self.waiting.push(seed);
    }

    pub fn has_work(&self) -> bool {
        self.run.is_some() || !self.waiting.is_empty()
    }

    /// Takes a run to its next branch. A new one begins at `start`, or else at the job's start.
    pub fn step(&mut self, cx: &mut Context, start: Option<&State>) {
        let run = self.run.take().or_else(|| Some(Run::new(start.unwrap_or(&cx.start), self.waiting.pop()?)));
        self.run = run.and_then(|run| self.advance(cx, run));
    }

    fn advance(&mut self, cx: &mut Context, mut run: Run) -> Option<Run> {
        meter::charge(meter::cost::FORK);
        let before = cx.machine.session.instructions;
        let stop = cx.machine.run(&mut run.state, &mut Mode::default(), FUEL);
        run.fuel = run.fuel.checked_sub(cx.machine.session.instructions - before + 1)?;
        run.bind_inputs(&cx.machine.terms)?;
        let condition = match stop {
            Stop::Paused | Stop::Redirected => return Some(run),
            Stop::Branch(condition, kind) => self.branch(cx, &run, condition, kind),
            Stop::Assume(condition) => {
                if !cx.machine.terms.holds(&run.model, condition) {
                    run.model = run.solve(cx, condition)?;
                }
                condition
            }
            _ => return None,
        };
        run.state.path.assume(&mut cx.machine.terms, condition).then_some(run)
    }

    /// Returns the condition of the side that the run takes.
    fn branch(&mut self, cx: &mut Context, run: &Run, condition: Term, kind: BranchKind) -> Term {
        let (holds, negation) = (cx.machine.terms.holds(&run.model, condition), cx.machine.terms.not(condition));
        let (taken, other) = if holds { (condition, negation) } else { (negation, condition) };
        let site = run.state.thread.frames.last().map(|frame| frame.site());
        let caller = run.state.user_site(&cx.machine.program);
        self.reached.insert((site, caller, holds));
        let side = (site, caller, !holds);
        if kind == BranchKind::Program && !self.reached.contains(&side) {
            let misses = self.missed.entry(side).or_default();
            *misses += 1;
            // A check in a loop that never fails must not cost a query each time.
            if let Some(model) = misses.is_power_of_two().then(|| run.solve(cx, other)).flatten() {
                self.reached.insert(side);
                cx.lead(&run.state, &model, &run.inputs[run.used..]);
            }
        }
        taken
    }
}

impl Run {
    fn new(start: &State, seed: Seed) -> Self {
        let (state, fuel) = (start.clone(), FUEL + STRETCH * seed.length);
        Self { reads: state.inputs.len(), state, model: Model::default(), inputs: seed.inputs, used: 0, fuel }
    }

    fn solve(&self, cx: &mut Context, goal: Term) -> Option<Model> {
        match cx.check(&self.state.path, goal, &self.model, false, Effort(0)) {
            Answer::Sat(model) => Some(model),
            Answer::Unsat | Answer::Unknown => None,
        }
    }

    /// Gives the variables that have been read since the last time the values of the next inputs, if those fit.
    fn bind_inputs(&mut self, terms: &Terms) -> Option<()> {
        while let Some(read) = self.state.inputs.get(self.reads) {
            let length = usize::try_from(read.length(terms, &self.model)).ok()?;
            let values = self.inputs[self.used..].get(..length)?;
            (self.reads, self.used) = (self.reads + 1, self.used + length);
            if values.iter().any(|value| InputType::of(value) != read.ty) {
                return None;
            }
            let (Value::Sym(term) | Value::Text(term)) = read.value else { continue };
            let [variable] = terms.variables(&[term])[..] else { return None };
            self.model.set(variable.id, of_sort(variable.sort, values));
        }
        Some(())
    }
}

/// One input, or the first elements of an array, as the value of a variable.
fn of_sort(sort: Sort, values: &[InputValue]) -> Const {
    match (sort, values) {
        (Sort::Array(_), _) => {
            let mut array = ArrayValue::filled(Const::zero(sort.element()));
            for (index, value) in (0..).zip(values.chunks(1)) {
                array.set(index, of_sort(sort.element(), value));
            }
            Const::Array(Arc::new(array))
        }
        (Sort::Bv(width), [InputValue::Boolean(value)]) => Const::bv(width, (*value).into()),
        (Sort::Bv(width), [value]) => Const::bv(width, constant(value).as_i64()),
        (_, [value]) => constant(value),
        _ => Const::zero(sort),
    }
}
