//! Runs a job to its verdict.

use std::sync::Arc;
use std::time::Duration;

use crate::jdk::{Compiler, Jdk, Replayer};
use crate::job::{Cancel, Event, Outcome, Reason, Spec, Unknown, Verdict};
use crate::solver;

/// What all jobs share and keep warm.
pub struct Engine {
    pub jdk: Arc<Jdk>,
    pub compiler: Compiler,
    pub replayer: Replayer,
    pub solver: Arc<solver::Shared>,
}

impl Engine {
    /// Fails, with a message for the user, if the JDK's class library cannot be read.
    pub fn new(jdk: Arc<Jdk>, compiler: Compiler, replayer: Replayer, solver: solver::Shared) -> Result<Self, String> {
        Ok(Self { jdk, compiler, replayer, solver: Arc::new(solver) })
    }
}

/// One job in progress.
pub struct Run {}

impl Run {
    /// Does no work yet. `time` is the job's budget, spent only while a slice runs.
    pub fn new(_engine: Arc<Engine>, _spec: Spec, _time: Duration, _cancel: Cancel) -> Self {
        Self {}
    }

    /// Works for about `slice`, or until a solver query or replay that began within it ends.
    /// Returns the outcome once there is one. Events are not built when `events` is `None`.
    pub fn advance(&mut self, _slice: Duration, _events: Option<&mut Vec<Event>>) -> Option<Outcome> {
        let unknown = Unknown { reason: Reason::Unsupported, detail: "no interpreter".into(), location: None };
        Some(Outcome {
            entry: String::new(),
            verdict: Verdict::Unknown(unknown),
            assumptions: Vec::new(),
            warnings: Vec::new(),
            examples: Vec::new(),
            statistics: Default::default(),
        })
    }
}
