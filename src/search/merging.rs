//! Runs both sides of a branch to the place where they meet again, and merges what arrives.

use super::paths::{PathSearch, Region, steps};
use crate::job::{BranchKind, Event};
use crate::program::Join;
use crate::program::ir::Insn;
use crate::strategy::Context;
use crate::strategy::fork::{Manner, Path};
use crate::term::Term;
use crate::vm::{Rendezvous, Site, State};

/// The steps after which a region's paths are released unmerged.
const BUDGET: u64 = 30_000_000;
/// The same where the branch decides whether a loop or recursion goes on, and so may have no end.
const LOOP_BUDGET: u64 = 400_000;
const DEEPEST_NESTING: u32 = 96;
/// How many of the paths that have arrived a newcomer is tried against.
const TRIES: usize = 4;

/// Where and how the sides of a branch are brought together.
pub struct Plan {
    rendezvous: Rendezvous,
    /// Whether a side may run for ever unless the solver rules it out.
    repeats: bool,
}

impl Plan {
    pub fn at(cx: &Context, state: &State, region: &Region) -> Option<Self> {
        let (program, frame, depth) = (&cx.machine.program, state.thread.frames.last()?, state.thread.frames.len());
        let code = program.code(program.method(frame.method)).ok()?;
        if region.nesting >= DEEPEST_NESTING
            || !matches!(code.insns[frame.pc as usize], Insn::If { .. } | Insn::Switch(..))
        {
            return None;
        }
        let flow = code.flow();
        // A side that only throws never meets the other.
        if code.successors(frame.pc).filter(|&next| flow.join(next) != Join::Never).count() < 2 {
            return None;
        }
        let pc = match flow.join(frame.pc) {
            Join::At(pc) if matches!(code.insns[pc as usize], Insn::Meet { .. }) => Some(pc),
            Join::Exit if depth > 1 => None,
            _ => return None,
        };
        let leaves_loop = flow.innermost_loop(frame.pc).is_some_and(|body| pc.is_none_or(|pc| !body.contains(&pc)));
        let recursive = state.thread.frames.iter().rev().skip(1).take(16).any(|caller| caller.method == frame.method);
        Some(Self { rendezvous: Rendezvous { depth, pc }, repeats: leaves_loop || recursive })
    }
}

impl PathSearch {
    pub(super) fn branch_and_merge(
        &mut self,
        cx: &mut Context,
        outer: &mut Region,
        path: Box<Path>,
        condition: Term,
        plan: Plan,
        site: Site,
    ) {
        let (origin, depth) = (path.state.clone(), path.depth);
        let manner = if plan.repeats { Manner::CheckedAside } else { Manner::Unchecked };
        let pending: Vec<_> = path.fork(cx, condition, BranchKind::Program, manner).into_iter().flatten().collect();
        if pending.len() < 2 {
            return outer.pending.extend(pending);
        }
        let limit = steps(cx) + if plan.repeats { LOOP_BUDGET } else { BUDGET };
        let mut region = self.region(plan.rendezvous, pending, limit, outer.nesting + 1);
        if !self.follow(cx, &mut region) {
            self.unmergeable.insert(site);
        }
        let mut merged: Vec<Box<Path>> = Vec::new();
        // Latest first, since those forked from each other last.
        while let Some(mut path) = region.arrived.pop() {
            // A loop leaves hundreds of paths, and each enclosing region would try them all again.
            let tries = if region.has_work_left(cx) { TRIES } else { 0 };
            let mut others = merged.iter_mut().rev().take(tries);
            match others.find_map(|other| Some((merge(cx, other, &mut path, &origin)?, other))) {
                Some((mut joined, other)) => {
                    joined.depth = depth;
                    *other = joined;
                }
                None => merged.push(path),
            }
        }
        self.has_expired |= !region.has_work_left(cx);
        outer.pending.extend(merged);
    }
}

fn merge(cx: &mut Context, a: &mut Path, b: &mut Path, origin: &State) -> Option<Box<Path>> {
    let state = cx.machine.merge(&mut a.state, &mut b.state, origin)?;
    let (into, witness) = (cx.node(), if b.feasible && !a.feasible { &*b } else { &*a });
    cx.statistics.merges += 1;
    cx.emit(|cx| Event::Merged {
        nodes: vec![a.node, b.node],
        into,
        location: cx.location(&state).unwrap_or_default(),
    });
    let shared = |doubt: &_| b.doubt.as_ref().is_some_and(|other| std::sync::Arc::ptr_eq(doubt, other));
    let (model, feasible, doubt) = (witness.model.clone(), witness.feasible, a.doubt.clone().filter(shared));
    Some(Box::new(Path {
        state,
        model,
        feasible,
        doubt,
        node: into,
        parent: Some(into),
        depth: a.depth,
        compare: false,
        pauses: 0,
    }))
}
