//! The interpreter: states, and the steps that take one state to its next stop.
//!
//! The interpreter never forks and never asks a solver. When an instruction needs a fact that the path condition
//! does not settle, it stops with [`Stop::Branch`] before it has changed anything; the explorer adds the fact to
//! each side and the instruction runs again.

mod alike;
mod arithmetic;
mod array;
mod attachment;
mod boot;
mod calls;
mod classes;
mod collect;
mod coverage;
mod decide;
mod fast_calls;
mod fast_path;
mod fingerprint;
mod heap;
mod inputs;
#[cfg(test)]
mod laws;
mod merge;
mod mode;
mod models;
mod objects;
mod origin;
mod probe;
#[cfg(test)]
pub mod random;
mod session;
mod state;
mod step;
mod stubs;
mod thread;
pub mod threads;
mod throw;
mod value;
mod visit;

use std::sync::Arc;

pub use attachment::Attachment;
use attachment::attachment;
pub use boot::Booted;
pub use coverage::RunCoverage;
pub use heap::{Array, Body, Heap, ObjId, Object};
pub use inputs::{Feed, InputType, Read};
pub use mode::Mode;
#[cfg(test)]
pub use models::{Pooling, reveal_text, usage};
pub use probe::{EDGES, Probe};
pub use session::Session;
pub use state::{Implied, Init, Inputs, Rendezvous, State};
pub use stubs::Stubs;
pub use thread::{Frame, OnReturn, Thread};
pub use throw::{LARGE_ARRAY, LONGEST_ARRAY, is_implicit};
pub use value::Value;
pub use visit::{Registers, Visitor};

use crate::job::{BranchKind, Reason, Work};
pub use crate::program::Site;
use crate::program::{LinkError, MethodId, Program};
use crate::term::{Term, Terms};

/// Why the interpreter handed a state back.
#[derive(Debug)]
pub enum Stop {
    Branch(Term, BranchKind),
    /// The path goes on only where this holds.
    Assume(Term),
    /// The fuel ran out.
    Paused,
    /// The state is at its rendezvous, or has left the frame of it.
    Arrived,
    /// The state has just passed a loop head in the program's own code; see [`Mode`].
    Loop,
    /// The state has just entered a method of the program; see [`Mode::Proof`].
    Entered,
    Returned,
    Exited,
    /// A throwable that the property ignores left the entry.
    Uncaught,
    AssumptionFailed,
    /// This throwable breaks the property.
    Violation(ObjId),
    /// The state is about to start a thread or to wait. From here on it runs in [turns](threads::Turn).
    Threads,
    /// The turn is over, and the thread is at a scheduling point.
    Switch,
    /// The thread cannot take its turn.
    Blocked(Box<threads::Wait>),
    /// The thread is to wake one of so many waiters.
    Pick(usize),
    /// The path cannot be followed any further.
    Gap(Box<(Reason, String)>),
    /// The program is malformed or incomplete.
    Error(Box<LinkError>),
    /// Only within the interpreter: the frames changed, so the instruction is abandoned.
    Redirected,
}

pub type Step<T> = Result<T, Stop>;

impl Stop {
    pub fn gap(reason: Reason, detail: impl Into<String>) -> Self {
        Self::Gap(Box::new((reason, detail.into())))
    }

    pub fn unsupported(detail: impl Into<String>) -> Self {
        Self::gap(Reason::Unsupported, detail)
    }
}

impl From<Box<LinkError>> for Stop {
    fn from(error: Box<LinkError>) -> Self {
        match *error {
            LinkError::Unsupported(what) => Self::unsupported(what),
            _ => Self::Error(error),
        }
    }
}

/// What all the states of one job share.
pub struct Machine {
    pub program: Arc<Program>,
    pub terms: Terms,
    pub session: Session,
}

impl Machine {
    pub fn vm<'a>(&'a mut self, state: &'a mut State) -> Vm<'a> {
        let Self { program, terms, session } = self;
        let callee = session.known.initialise;
        Vm { program, terms, session, state, callee, limit: 0, pause_at: Work::UNLIMITED }
    }

    /// Runs `state` for about `fuel` instructions at most.
    pub fn run(&mut self, state: &mut State, mode: &mut Mode, fuel: u64) -> Stop {
        std::mem::swap(&mut self.session.mode, mode);
        let stop = self.vm(state).run(fuel);
        std::mem::swap(&mut self.session.mode, mode);
        stop
    }
}

/// A machine at work on one state.
pub struct Vm<'a> {
    pub program: &'a Program,
    pub terms: &'a mut Terms,
    pub session: &'a mut Session,
    pub state: &'a mut State,
    /// The method that the running model stands for.
    pub callee: MethodId,
    /// The instruction count at which to pause.
    limit: u64,
    /// The reading of the meter at which to pause.
    pause_at: Work,
}

impl Vm<'_> {
    /// A value or object of the wrong kind reached an instruction or a model.
    #[cold]
    pub fn ill_typed(&self) -> Stop {
        let method = self.state.thread.frames.last().map_or(self.callee, |frame| frame.method);
        let name = self.program.describe(method);
        if method.class.is_user() {
            let cause = format!("{name} uses a value of the wrong type");
            Stop::Error(Box::new(LinkError::Malformed { file: self.program.class(method.class).path.clone(), cause }))
        } else {
            // Models leave unset the fields that they give no meaning.
            Stop::gap(Reason::ContextLoss, format!("{name} reads a part of the JVM that has no model"))
        }
    }
}
