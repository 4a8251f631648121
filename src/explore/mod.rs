//! Runs a job to its verdict. Several strategies share the job's time; the first to settle it wins.

mod away;
mod concrete;
mod context;
mod entry;
mod facts;
mod fork;
mod frontier;
mod fuzz;
mod induction;
mod merging;
mod names;
mod run;
mod search;
mod spare;
mod subsume;
mod team;
mod witness;

use std::sync::{Arc, OnceLock};
use std::time::Instant;

use context::Context;
pub use run::Run;
pub use spare::SpareWorkers;

use crate::jdk::{Compiler, Jdk, Replayer};
use crate::job::{Proof, Unknown};
use crate::program::Library;
use crate::solver;
use crate::vm::Booted;

/// What all jobs share and keep warm.
pub struct Engine {
    pub jdk: Arc<Jdk>,
    pub compiler: Compiler,
    pub replayer: Replayer,
    pub solver: Arc<solver::Shared>,
    library: Arc<Library>,
    booted: OnceLock<Result<Booted, String>>,
}

impl Engine {
    /// Fails, with a message for the user, if the JDK's class library cannot be read.
    pub fn new(jdk: Arc<Jdk>, compiler: Compiler, replayer: Replayer, solver: solver::Shared) -> Result<Self, String> {
        let library = Arc::new(Library::open(&jdk.home)?);
        Ok(Self { jdk, compiler, replayer, solver: Arc::new(solver), library, booted: OnceLock::new() })
    }

    fn booted(&self) -> Result<&Booted, String> {
        self.booted.get_or_init(|| Booted::new(self.library.clone())).as_ref().map_err(Clone::clone)
    }
}

/// The analysis and the merging search recurse as the program does. A stack is address space until it is used.
fn thread(name: &str) -> std::thread::Builder {
    std::thread::Builder::new().name(name.into()).stack_size(512 << 20)
}

/// One way to settle a job. It reports a violation through [`Context::confirm`].
trait Strategy: Send {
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

enum Progress {
    Working,
    Proved(Proof),
    /// It has nothing more to give.
    Exhausted,
    /// It has followed every path as far as that can be done, so no other search of paths can do better.
    Covered,
}
