//! What every way of settling a job builds on: its context, paths and their forks, and the step from a failing path
//! to a finding.

mod background;
mod client;
mod concrete;
mod context;
pub mod examples;
mod faults;
pub mod fork;
pub mod names;
mod schedule;
mod shorten;
pub mod values;
mod witness;

pub use background::Background;
pub use concrete::{MOST_LEAD_INPUTS, constant, script};
pub use context::{Context, Steering};
pub use faults::Endless;
pub use schedule::{Scheduled, Shown};

use crate::job::{Proof, Unknown, Work};

/// The analysis and the merging search recurse as the program does. A stack is address space until it is used.
pub fn thread(name: &str) -> std::thread::Builder {
    std::thread::Builder::new().name(name.into()).stack_size(512 << 20)
}

/// One way to settle a job. It reports a violation through [`Context::confirm`], and what its work rests on through
/// the machine's session. It never makes a verdict.
pub trait Strategy: Send {
    /// Works until the meter reads about `until`.
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress;

    /// What it has reached on a thread of its own, without being given a turn.
    fn poll(&mut self, _cx: &mut Context) -> Progress {
        Progress::Working
    }

    /// Whether more work is likelier than usual to settle the job, which earns it a larger share.
    fn is_promising(&self) -> bool {
        false
    }

    /// Why it has no result yet, if it knows better than that its budget ran out.
    fn obstacle(&self, _cx: &mut Context) -> Option<Unknown> {
        None
    }

    /// The number of states that are waiting.
    fn frontier(&self) -> usize {
        0
    }
}

pub enum Progress {
    Working,
    /// None of the runs that it looks at breaks the property.
    Proved {
        proof: Proof,
        /// False if none of them returns normally.
        may_return: bool,
    },
    /// It has nothing more to give.
    Exhausted,
    /// It has followed every path as far as that can be done, so no other search of paths can do better.
    Covered,
}
