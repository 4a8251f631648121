//! The static analysis as a strategy, and the use that a search makes of its facts.

use std::time::Instant;

use super::{Context, Progress, Strategy};
use crate::job::{Feature, Proof, ProofMethod};
use crate::prove::{self, Tier};
use crate::vm::{OnReturn, State};

pub const NEVER_RETURNS: &str = "no path returns normally from the entry, so the verdict may hold vacuously";

/// Deeper stacks are not worth copying at every branch.
const DEEPEST: usize = 64;

pub struct Analysis(pub Tier);

impl Strategy for Analysis {
    fn work(&mut self, cx: &mut Context, _until: Instant) -> Progress {
        let mut facts = prove::analyse(&cx.machine.program, cx.entry.launcher, cx.spec.property, self.0, &cx.deadline);
        if let Some(invariants) = facts.proof.take() {
            cx.warnings.extend(facts.never_returns.then(|| NEVER_RETURNS.into()));
            return Progress::Proved(Proof { method: ProofMethod::StaticAnalysis, invariants });
        }
        if cx.facts.is_none() {
            cx.facts = Some(facts);
        }
        Progress::Exhausted
    }
}

impl Context {
    /// How far a state is from something that could break the property; `None` if it can reach nothing of the kind.
    pub fn distance(&self, state: &State) -> Option<u32> {
        let plain = state.frames.len() <= DEEPEST
            && state.frames.iter().all(|frame| frame.method.class.is_user() && frame.on_return == OnReturn::Deliver);
        match &self.facts {
            Some(facts) if plain && self.has(Feature::Steering) => {
                facts.distance(&state.frames.iter().map(|frame| (frame.method, frame.pc)).collect::<Vec<_>>())
            }
            _ => Some(0),
        }
    }
}
