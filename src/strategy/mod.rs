//! What every way of settling a job builds on: its context, paths and their forks, and the step from a failing path
//! to a finding.

mod client;
mod concrete;
mod context;
pub mod fork;
pub mod names;
mod witness;

use std::time::Instant;

pub use context::{Board, Context};

use crate::job::{Proof, Unknown};

pub const NEVER_RETURNS: &str = "no path returns normally from the entry, so the verdict may hold vacuously";

/// The analysis and the merging search recurse as the program does. A stack is address space until it is used.
pub fn thread(name: &str) -> std::thread::Builder {
    std::thread::Builder::new().name(name.into()).stack_size(512 << 20)
}

/// One way to settle a job. It reports a violation through [`Context::confirm`].
pub trait Strategy: Send {
    /// Works until about `until`.
    fn work(&mut self, cx: &mut Context, until: Instant) -> Progress;

    /// Why it has no verdict yet, if it knows better than "the time ran out".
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
    Proved(Proof),
    /// It has nothing more to give.
    Exhausted,
    /// It has followed every path as far as that can be done, so no other search of paths can do better.
    Covered,
}
