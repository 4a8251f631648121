//! What a run decides without running a job: its jobs, their shares of the budget, what has changed, and whether an
//! earlier verdict still holds. `docs/check.md` describes these for users.

mod budget;
mod build;
mod changes;
mod graph;
mod loops;
mod plan;
mod threads;

pub use budget::{Attempt, Budget, Closeness, Ending};
pub use build::Build;
pub use changes::{Changes, Code, Edit};
pub use plan::{Plan, Scope, Target, entries};
