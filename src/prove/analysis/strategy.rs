//! The static analysis as a strategy, and the use that a search makes of its facts.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::JoinHandle;
use std::time::Instant;

use super::{Goal, Tier};
use crate::job::{Cancel, Deadline, Feature, Proof, ProofMethod};
use crate::strategy::NEVER_RETURNS;
use crate::strategy::{Context, Progress, Strategy};
use crate::vm::{OnReturn, State};

/// Deeper stacks are not worth copying at every branch.
const DEEPEST: usize = 64;

/// The analysis cannot pause, so it has a thread of its own, and on its turns it is only waited for.
pub struct Analysis {
    tier: Tier,
    /// The channel closes when the thread ends.
    thread: Option<(JoinHandle<()>, Receiver<()>)>,
    cancel: Cancel,
}

impl Analysis {
    pub fn new(tier: Tier) -> Self {
        Self { tier, thread: None, cancel: Cancel::default() }
    }

    fn spawn(&self, cx: &Context) -> std::io::Result<(JoinHandle<()>, Receiver<()>)> {
        let (program, entry, property) = (cx.machine.program.clone(), cx.entry.launcher, cx.spec.property);
        let goal = Goal { program, entry, property, intent: cx.entry.intent.clone() };
        let (tier, (sender, receiver)) = (self.tier, mpsc::channel());
        let deadline = Deadline { at: cx.deadline.at, cancel: self.cancel.clone() };
        let (board, job) = (cx.board.clone(), cx.deadline.cancel.clone());
        let analyse = move || {
            let facts = super::analyse(&goal, tier, &deadline);
            if facts.proof.is_some() {
                drop(board.proved.set(facts));
                // Both teams may be in a long query.
                job.cancel();
            } else {
                drop(board.facts.set(facts));
            }
            drop(sender);
        };
        Ok((crate::strategy::thread("analysis").spawn(analyse)?, receiver))
    }
}

impl Drop for Analysis {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Strategy for Analysis {
    fn work(&mut self, cx: &mut Context, until: Instant) -> Progress {
        let Some((thread, receiver)) = self.thread.take().or_else(|| self.spawn(cx).ok()) else {
            return Progress::Exhausted;
        };
        match receiver.recv_timeout(until.saturating_duration_since(Instant::now())) {
            Ok(()) | Err(RecvTimeoutError::Disconnected) => {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
            Err(RecvTimeoutError::Timeout) => {
                self.thread = Some((thread, receiver));
                return Progress::Working;
            }
        }
        Progress::Exhausted
    }
}

impl Context {
    /// The static analysis's proof, if it has found one; what it rests on is then listed.
    pub fn static_proof(&mut self) -> Option<Proof> {
        let facts = self.board.proved.get()?;
        self.machine.session.assumptions.extend(facts.assumptions.iter().cloned());
        self.warnings.extend(facts.never_returns.then(|| NEVER_RETURNS.into()));
        Some(Proof { method: ProofMethod::StaticAnalysis, invariants: facts.proof.clone()? })
    }

    /// How far a state is from something that could break the property; `None` if it can reach nothing of the kind.
    pub fn distance(&self, state: &State) -> Option<u32> {
        let plain = state.thread.frames.len() <= DEEPEST
            && state
                .thread
                .frames
                .iter()
                .all(|frame| frame.method.class.is_user() && frame.on_return == OnReturn::Deliver);
        match self.board.facts.get() {
            Some(facts) if plain && self.has(Feature::Steering) => {
                facts.distance(&state.thread.frames.iter().map(|frame| (frame.method, frame.pc)).collect::<Vec<_>>())
            }
            _ => Some(0),
        }
    }
}
