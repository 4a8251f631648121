//! Proofs for programs whose loops or recursion depend on an input. `docs/proofs.md` describes them.
//!
//! The interpreter turns the program into Horn clauses ([`unfold`]); runs of the clauses suggest invariants and
//! summaries ([`candidates`]); the solver keeps those that are inductive ([`houdini`]). A failed proof says nothing.

mod candidates;
mod elements;
mod equalities;
mod houdini;
mod inert;
mod lockstep;
mod names;
mod node;
mod prover;
mod ranking;
mod recurrence;
mod report;
mod samples;
mod snapshot;
mod spacer;
mod summary;
mod system;
mod unfold;

use std::collections::VecDeque;

pub use self::recurrence::never_leaves;

use self::prover::{Outcome, Prover};
use self::unfold::{GaveUp, Policy, Unfolding};
use crate::job::meter::{self, cost};
use crate::job::{Proof, ProofMethod, Work};
use crate::solver::{Answer, Effort};
use crate::strategy::{Context, Progress, Strategy};
use crate::term::{Model, PathCondition, Term};

/// Few nodes first; then more, which keep more apart.
const POLICIES: [Policy; 2] =
    [Policy { unrolls: false, entries: 1, steps: 6_000 }, Policy { unrolls: true, entries: 4, steps: 12_000 }];
/// How often the solver's effort is raised for one system.
const RETRIES: u8 = 2;
/// Most proofs that are found at all take less than this.
const MOST_PROOFS: Work = Work::millis(600);

enum Attempt {
    Planned(Policy),
    Unfolding(Box<Unfolding>),
    Proving(Box<Prover>, u8),
}

pub struct Induction {
    /// The first is under way.
    attempts: VecDeque<Attempt>,
    /// The sizes of the systems made so far, as another policy often makes the same.
    sizes: Vec<(usize, usize)>,
    spent: Work,
}

impl Default for Induction {
    fn default() -> Self {
        Self { attempts: POLICIES.into_iter().map(Attempt::Planned).collect(), sizes: Vec::new(), spent: Work::ZERO }
    }
}

impl Strategy for Induction {
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress {
        // These paths start from states that no run may reach, so they are no part of the tree that a user sees.
        let (events, statistics) = (cx.events.take(), cx.statistics);
        let (mut progress, began) = (Progress::Working, meter::reading());
        while matches!(progress, Progress::Working) && meter::reading() < until && !cx.is_over() {
            meter::charge(cost::INDUCTION_STEP);
            progress = self.step(cx);
        }
        (cx.events, cx.statistics) = (events, statistics);
        self.spent += meter::reading() - began;
        progress
    }

    fn is_promising(&self) -> bool {
        matches!(self.attempts.front(), Some(Attempt::Proving(..))) && self.spent < MOST_PROOFS
    }
}

impl Induction {
    fn step(&mut self, cx: &mut Context) -> Progress {
        let Some(attempt) = self.attempts.pop_front() else { return Progress::Exhausted };
        let next = match attempt {
            Attempt::Planned(policy) => Some(Attempt::Unfolding(Box::new(Unfolding::new(cx, policy)))),
            Attempt::Unfolding(mut unfolding) => match unfolding.step(cx) {
                Ok(None) => Some(Attempt::Unfolding(unfolding)),
                // Without a cut this was plain exploration, which the search does better.
                Ok(Some(system)) if system.concluded().is_empty() && !unfolding.has_shared_calls => None,
                Ok(Some(system)) => {
                    let size = (system.predicates.len(), system.clauses.len());
                    tracing::debug!(?size, "unfolded the program");
                    let is_new = !self.sizes.contains(&size);
                    self.sizes.push(size);
                    is_new.then(|| Attempt::Proving(Box::new(Prover::new(cx, system)), 0))
                }
                Err(GaveUp(why)) => {
                    tracing::debug!(why, "gave up unfolding");
                    None
                }
            },
            Attempt::Proving(mut prover, retries) => match prover.step(cx) {
                None => Some(Attempt::Proving(prover, retries)),
                Some(Outcome::Proved) => {
                    return Progress::Proved { proof: proof(cx, &prover), may_return: prover.system.may_return };
                }
                Some(Outcome::Failed { undecided: true }) if retries < RETRIES => {
                    prover.try_harder();
                    self.attempts.push_back(Attempt::Proving(prover, retries + 1));
                    None
                }
                Some(outcome) => {
                    tracing::debug!(reachable = matches!(outcome, Outcome::Refuted), "found no proof");
                    None
                }
            },
        };
        next.into_iter().for_each(|attempt| self.attempts.push_front(attempt));
        Progress::Working
    }
}

fn proof(cx: &mut Context, prover: &Prover) -> Proof {
    let system = &prover.system;
    let recursive = system.clauses.iter().any(|clause| clause.enters_call);
    Proof {
        method: if recursive { ProofMethod::Summaries } else { ProofMethod::Induction },
        invariants: report::invariants(cx, system, &prover.facts),
    }
}

impl Context {
    /// A query that is expected to have no model.
    fn refute(&mut self, path: &PathCondition, goal: Term, hint: &Model, effort: Effort) -> Answer {
        self.check(path, goal, hint, false, effort)
    }
}
