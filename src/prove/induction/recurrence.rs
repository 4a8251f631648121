//! Shows that a run never gets out of where it is: the states that it can go on to are a set that no path leaves.

use super::POLICIES;
use super::prover::{Outcome, Prover};
use super::unfold::{Policy, Unfolding};
use crate::job::meter::{self, cost};
use crate::strategy::Context;
use crate::vm::State;

const POLICY: Policy = Policy { steps: 600, ..POLICIES[0] };
/// Bounds, equalities, the program's own tests and congruences.
const TIERS: usize = 2;

/// Whether every run from a state reads no input, and keeps at least `depth` frames for ever.
pub fn never_leaves(cx: &mut Context, state: State, depth: usize) -> bool {
    let (events, statistics) = (cx.events.take(), cx.statistics);
    let is_proved = prove(cx, state, depth).is_some();
    (cx.events, cx.statistics) = (events, statistics);
    is_proved
}

fn prove(cx: &mut Context, state: State, depth: usize) -> Option<()> {
    let go_on = |cx: &Context| {
        meter::charge(cost::INDUCTION_STEP);
        (!cx.is_over()).then_some(())
    };
    let mut unfolding = Unfolding::staying(cx, POLICY, state, depth);
    let system = loop {
        go_on(cx)?;
        if let Some(system) = unfolding.step(cx).ok()? {
            break system;
        }
    };
    let mut prover = Prover::of_safety(cx, system, TIERS);
    loop {
        go_on(cx)?;
        if let Some(outcome) = prover.step(cx) {
            return matches!(outcome, Outcome::Proved).then_some(());
        }
    }
}
