//! Static facts about a program: what cannot fail, and what can reach a target. Never a violation.

use crate::job::{Deadline, Invariant, Property};
use crate::program::ir::Pc;
use crate::program::{MethodId, Program};

/// How much work the analysis may do; each tier has a deterministic budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Cheap enough to run before every job.
    Quick,
    /// For a job that exploration has not finished.
    Thorough,
}

#[derive(Debug, Default)]
pub struct Facts {
    /// The invariants that show the job safe, if it is proved.
    pub proof: Option<Vec<Invariant>>,
    /// Whether no run returns normally from the entry.
    pub never_returns: bool,
}

impl Facts {
    /// How far a state is from the nearest target, or `None` if it can reach none.
    ///
    /// `stack` is outermost first: the pending call of each frame, then the next instruction of the innermost.
    pub fn distance(&self, _stack: &[(MethodId, Pc)]) -> Option<u32> {
        Some(0)
    }
}

/// `entry` is static and takes nothing or an empty `String[]`; anything else gives no facts.
pub fn analyse(_program: &Program, _entry: MethodId, _property: Property, _tier: Tier, _deadline: &Deadline) -> Facts {
    Facts::default()
}
