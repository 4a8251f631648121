//! Runs of the program on concrete inputs, in the interpreter.

use std::collections::BTreeSet;

use super::Context;
use super::witness::simpler;
use crate::entry::DRIVER;
use crate::job::InputValue;
use crate::program::reliance::{self, LIBRARIES, Question, RESOURCES, Recording};
use crate::term::{Const, Model};
use crate::vm::{InputType, Mode, ObjId, Read, State, Stop};

const FUEL: u64 = 100_000;
const MOST_LEADS: usize = 32;
/// Longer sequences of inputs are not kept for the fuzzer.
pub const MOST_LEAD_INPUTS: usize = 256;
/// The instructions that shrinking may spend, each run counting for some too.
const SHRINK_WORK: u64 = 2_000_000;
const RUN_COST: u64 = 2_000;
/// The instructions for which a failing run is followed, to learn what it executes.
const LONGEST_TRACED: u64 = 2_000_000;

/// Hands out these inputs, and zeros where they run out or do not fit.
pub fn script(inputs: Vec<InputValue>) -> Mode {
    let mut inputs = inputs.into_iter();
    Mode::Concrete(Box::new(move |ty, _| {
        inputs.next().filter(|value| InputType::of(value) == ty).unwrap_or_else(|| ty.zero())
    }))
}

pub fn constant(value: &InputValue) -> Const {
    match *value {
        InputValue::Boolean(value) => Const::bool(value),
        InputValue::Byte(value) => Const::bv(8, value.into()),
        InputValue::Char(value) => Const::bv(32, value.into()),
        InputValue::Short(value) => Const::bv(16, value.into()),
        InputValue::Int(value) => Const::bv(32, value.into()),
        InputValue::Long(value) => Const::bv(64, value),
        InputValue::Float(value) => Const::float(value),
        InputValue::Double(value) => Const::double(value),
        InputValue::String(ref units) => Const::Str(units[..].into()),
    }
}

impl Context {
    /// The inputs that a concrete run has read.
    pub fn fed(&self, state: &State) -> Vec<InputValue> {
        self.values(state, &Model::default())
    }

    /// Goes on with a concrete run. Where the JVM leaves something open that no input decides, such as whether a string
    /// is interned, it takes the side that the default model takes.
    pub fn run_on(&mut self, state: &mut State, mode: &mut Mode, fuel: u64) -> Stop {
        let end = self.machine.session.instructions + fuel;
        loop {
            let stop = self.machine.run(state, mode, end.saturating_sub(self.machine.session.instructions));
            let (Stop::Branch(condition, _) | Stop::Assume(condition)) = stop else { return stop };
            let terms = &mut self.machine.terms;
            let holds = terms.holds(&Model::default(), condition);
            let side = if holds { condition } else { terms.not(condition) };
            state.approximated.get_or_insert("what a JVM may choose");
            if !holds && matches!(stop, Stop::Assume(_)) || !state.path.assume(terms, side) {
                return Stop::AssumptionFailed;
            }
        }
    }

    /// Hands the fuzzer inputs that the solver has found, with which a run gets as far as this state, and some to
    /// go on with.
    pub fn lead(&mut self, state: &State, model: &Model, rest: &[InputValue]) {
        let is_small = |read: &Read| read.length(&self.machine.terms, model) <= MOST_LEAD_INPUTS as i64;
        if self.leads.len() < MOST_LEADS && state.inputs.len() <= MOST_LEAD_INPUTS && state.inputs.iter().all(is_small)
        {
            self.leads.push_back([&self.values(state, model), rest].concat());
        }
    }

    /// Whether these inputs break the property with nothing approximated on the way.
    pub fn fails_exactly(&mut self, inputs: Vec<InputValue>) -> bool {
        let (mut state, mut mode) = (self.start.clone(), script(inputs));
        loop {
            match self.machine.run(&mut state, &mut mode, FUEL) {
                Stop::Paused if !self.is_spent() => {}
                stop => return matches!(stop, Stop::Violation(_)) && state.approximated.is_none(),
            }
        }
    }

    /// The run on these inputs, if the entry fails within `fuel` instructions.
    pub fn failing_run(&mut self, inputs: Vec<InputValue>, fuel: u64) -> Option<(State, ObjId)> {
        self.failing_run_from(self.start.clone(), inputs, fuel)
    }

    fn failing_run_from(&mut self, mut state: State, inputs: Vec<InputValue>, fuel: u64) -> Option<(State, ObjId)> {
        let Stop::Violation(throwable) = self.run_on(&mut state, &mut script(inputs), fuel) else { return None };
        (!self.is_preparing(&state)).then_some((state, throwable))
    }

    /// The program's methods and resources that the failing run on these inputs uses; see [`Context::with_code`].
    pub(super) fn code_run(&mut self, inputs: Vec<InputValue>) -> Vec<String> {
        self.with_code(|cx| Recording::current().and_then(|_| cx.failing_run(inputs, LONGEST_TRACED))).1
    }

    /// The result of a run, with the program's methods and resources that it uses. There are none if the job's
    /// questions are not recorded, or the run has no result.
    pub fn with_code<T>(&mut self, run: impl FnOnce(&mut Self) -> Option<T>) -> (Option<T>, Vec<String>) {
        if Recording::current().is_none() {
            return (run(self), Vec::new());
        }
        let (failed, questions) = reliance::apart(|| run(self));
        reliance::note_all(&questions);
        let names = |question| match question {
            Question::Code(method) if !method.class.contains(DRIVER) => vec![method.lasting()],
            Question::Resource(_) => vec![LIBRARIES.into(), RESOURCES.into()],
            _ => Vec::new(),
        };
        let names: BTreeSet<_> = questions.into_iter().filter(|_| failed.is_some()).flat_map(names).collect();
        (failed, names.into_iter().collect())
    }

    /// A failing run whose inputs are simpler than those of one that failed `length` instructions after `start`.
    pub fn shrink_run(&mut self, start: &State, mut failed: (State, ObjId), length: u64) -> (State, ObjId) {
        let (mut inputs, mut index, mut runs) = (self.fed(&failed.0), 0, SHRINK_WORK / (length + RUN_COST));
        while index < inputs.len() && runs > 0 {
            let ty = InputType::of(&inputs[index]);
            let better = simpler(&constant(&inputs[index])).into_iter().take(runs as usize).find_map(|candidate| {
                runs -= 1;
                let mut changed = inputs.clone();
                changed[index] = ty.value(&candidate);
                let run = self.failing_run_from(start.clone(), changed, length + RUN_COST)?;
                // A driver ignores some inputs, and another place may have a finding already.
                let is_same =
                    !self.entry.has_driver() || self.failure(&run.0, run.1) == self.failure(&failed.0, failed.1);
                (is_same && self.fed(&run.0).get(index) != Some(&inputs[index])).then_some(run)
            });
            match better {
                Some(better) => (inputs, failed) = (self.fed(&better.0), better),
                None => index += 1,
            }
        }
        failed
    }
}
