//! Leaves out of a failing run the earlier calls and the elements that the failure does not need.

use std::ops::Range;

use super::Context;
use crate::job::Input;
use crate::term::Model;
use crate::vm::{ObjId, State};

/// The instructions that all attempts together may take, each counting for some too.
const BUDGET: u64 = 4_000_000;
const RUN_COST: u64 = 2_000;

impl Context {
    /// A concrete run that fails in the same way with fewer of them, if there is one.
    pub fn shorten(&mut self, state: &State, model: &Model, throwable: ObjId) -> Option<(State, ObjId)> {
        if self.entry.extent(state) == 0 || self.check_length(state, model).is_err() {
            return None;
        }
        let failure = self.failure(state, throwable);
        let (mut inputs, mut shortest) = (self.inputs(state, model), None);
        let mut optional = self.entry.optional_inputs(&inputs);
        let (mut size, mut next, mut spent) = (optional.len().div_ceil(2), 0, 0);
        while size > 0 && spent < BUDGET {
            let Some(cut) = neighbours(&optional, next, size) else {
                (size, next) = (size / 2, 0);
                continue;
            };
            let kept = inputs[..cut.start].iter().chain(&inputs[cut.end..]).map(|input: &Input| input.value.clone());
            let before = self.machine.session.instructions;
            let failed = self.failing_run(kept.collect(), BUDGET / 4);
            spent += self.machine.session.instructions - before + RUN_COST;
            match failed.filter(|(state, throwable)| self.failure(state, *throwable) == failure) {
                Some(failed) => {
                    inputs = self.inputs(&failed.0, &Model::default());
                    (optional, shortest) = (self.entry.optional_inputs(&inputs), Some(failed));
                }
                None => next += size,
            }
        }
        shortest
    }
}

/// The range at `index`, together with those that follow it without a gap, up to `count` in all.
fn neighbours(ranges: &[Range<usize>], index: usize, count: usize) -> Option<Range<usize>> {
    let mut joined = ranges.get(index)?.clone();
    let mut left = count - 1;
    for range in &ranges[index + 1..] {
        if left > 0 && range.start == joined.end {
            (joined.end, left) = (range.end, left - 1);
        }
    }
    Some(joined)
}
