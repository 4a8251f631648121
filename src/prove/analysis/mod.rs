//! Static facts about a program: what cannot fail, and what can reach a target. Never a violation.
//!
//! An abstract interpreter runs the IR from the entry, entering every call. `docs/static-analysis.md` describes it.

mod analyser;
mod arithmetic;
mod call;
#[cfg(test)]
pub mod conformance;
mod distance;
mod domain;
mod flow;
mod invariants;
mod library;
mod links;
mod no_assertions;
mod open;
mod origins;
mod recursion;
mod sites;
mod step;
mod strategy;

use std::sync::Arc;

pub(super) use self::analyser::Precision;
use self::analyser::{Analyser, Note, Stop};
use self::distance::Distances;
use self::domain::Effort;
pub(super) use self::domain::{Numbers, Poly, Range, Supply};
pub(super) use self::open::{Clause, Failure, Linear, Surveyor, Term, prove as prove_openly};
pub use self::strategy::Analysis;
use crate::intent::Intent;
use crate::job::{Assumptions, Deadline, Invariant, Property};
use crate::program::{MethodId, Program};

pub(super) const QUICK: Effort = Effort { depth: 3, tries: 24, related: 4, tested: 0 };
pub(super) const THOROUGH: Effort = Effort { depth: 4, tries: 200, related: 8, tested: 2 };

/// What is to be proved.
pub struct Goal {
    pub program: Arc<Program>,
    /// In a closed program, a launcher: a static method without parameters, whose class needs no initialising.
    pub entry: MethodId,
    pub property: Property,
    pub intent: Intent,
}

/// How much work the analysis may do; each tier has a deterministic budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Cheap enough to run before every job.
    Quick,
    /// For a job that exploration has not finished.
    Thorough,
}

impl Tier {
    /// Tried in order until one proves the job.
    fn precisions(self) -> Vec<Precision> {
        let quick = Precision { effort: QUICK, budget: 150_000, paths: 1, unrolling: 0, careful_loops: false };
        let relational = Precision { effort: THOROUGH, budget: 5_000_000, careful_loops: true, ..quick };
        match self {
            Self::Quick => vec![quick],
            Self::Thorough => vec![relational, Precision { paths: 8, unrolling: 16, ..relational }],
        }
    }
}

#[derive(Debug, Default)]
pub struct Conclusions {
    /// The invariants that show the job safe, if it is proved.
    pub proof: Option<Vec<Invariant>>,
    /// What the proof, or else the distances, rest on.
    pub assumptions: Assumptions,
    /// Whether no run returns normally from the entry.
    pub never_returns: bool,
    distances: Option<Distances>,
}

pub fn analyse(goal: &Goal, tier: Tier, deadline: &Deadline) -> Conclusions {
    let (program, entry, mut found) = (&*goal.program, goal.entry, Conclusions::default());
    for precision in tier.precisions() {
        let mut analyser = Analyser::new(goal, precision, deadline);
        let outcome = analyser.run(entry);
        let (work, entry_name) = (analyser.supply.spent(), program.describe(entry));
        match outcome {
            Ok(returns) => found.never_returns = !returns,
            Err(Stop::Declined(cause)) => {
                tracing::debug!(entry = entry_name, work, "the static analysis declines: {cause}");
                break;
            }
            Err(Stop::Budget | Stop::Restart) => {
                tracing::debug!(entry = entry_name, work, "the static analysis is out of budget");
                break;
            }
        }
        let Some(Note::Violation(method, pc)) = analyser.notes.iter().find(|note| matches!(note, Note::Violation(..)))
        else {
            found.proof = Some(invariants::describe(program, &analyser.notes));
            found.assumptions = analyser.assumptions();
            break;
        };
        tracing::debug!(entry = entry_name, work, at = ?program.location(*method, *pc), "a target may be reached");
        (found.distances, found.assumptions) = (Some(Distances::new(entry, &analyser)), analyser.assumptions());
    }
    if found.proof.is_none()
        && goal.property == Property::ValidAssert
        && let Some(assumptions) = no_assertions::prove(program, entry)
    {
        (found.proof, found.assumptions) = (Some(Vec::new()), assumptions);
    }
    found
}
