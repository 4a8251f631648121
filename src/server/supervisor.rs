//! Watches over one running job: passes on its events, and ends it even if its thread does not.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::task::JoinError;
use tokio_util::sync::CancellationToken;

use super::convert;
use super::program::Program;
use super::scheduler::Scheduler;
use super::worker::{self, Outbox, Work};
use crate::api::{self, event::Kind};
use crate::engine::Engine;
use crate::job::{Cancel, limits};
use crate::program::reliance::{self, Recording};
use crate::store::Batch;

/// How often events are passed on while a job runs.
const TICK: Duration = Duration::from_millis(100);
/// How long a worker may go on past its time limit, or after a cancellation, before the job ends without it.
const OVERRUN: Duration = Duration::from_secs(10);
const BATCH_EVENTS: usize = 500;
/// The warning of a job that had a finding when it was cancelled.
pub const CANCELLED_EARLY: &str = "the job was cancelled, so there may be more to find";

pub fn cancelled() -> api::Outcome {
    api::Outcome::stopped(api::Reason::Cancelled, "the job was cancelled")
}

/// A job that the scheduler has started.
pub struct Supervised {
    pub engine: Arc<Engine>,
    pub scheduler: Arc<Scheduler>,
    /// Its number in the scheduler.
    pub job: i64,
    pub spec: api::JobSpec,
    pub program: Arc<Program>,
    pub recording: Option<Recording>,
    /// Ends it with what it has found.
    pub cancellation: CancellationToken,
    /// Ends it without an outcome.
    pub abandonment: CancellationToken,
}

/// Runs the job and gives its events to `emit`. Returns its outcome, unless it is abandoned.
pub async fn supervise(job: Supervised, emit: impl Fn(Batch)) -> Option<api::Outcome> {
    let Supervised { engine, scheduler, job, spec, program, recording, cancellation, abandonment } = job;
    let limit = Duration::from_secs_f64(spec.limits.unwrap_or_default().timeout_seconds());
    let (entry, cancel, outbox) = (spec.entry.clone(), Cancel::default(), Arc::new(Mutex::new(Outbox::default())));
    let work = Work {
        engine,
        scheduler: scheduler.clone(),
        job,
        spec,
        program,
        cancel: cancel.clone(),
        outbox: outbox.clone(),
    };
    let (done, mut outcome) = oneshot::channel();
    let thread = worker::spawn(move || reliance::record(recording, || work.run(done)));
    // The running time at the last progress event.
    let mut reported = Duration::ZERO;
    let ending = loop {
        tokio::select! {
            biased;
            outcome = &mut outcome => break Some(match outcome {
                Ok(outcome) => outcome,
                Err(_) => crashed(thread.await.err()),
            }),
            () = abandonment.cancelled() => break None,
            () = cancellation.cancelled() => {
                cancel.cancel();
                scheduler.hurry(job);
                break Some(after_cancelling(outcome).await);
            }
            () = tokio::time::sleep(TICK) => {}
        }
        limits::tick();
        let spent = scheduler.spent(job);
        if spent > limit + OVERRUN {
            tracing::error!("the worker ignored the time limit");
            break Some(api::Outcome::stopped(api::Reason::Timeout, "the job ran past its time limit"));
        }
        if spent >= reported + (spent / 20).clamp(Duration::from_millis(200), Duration::from_secs(1)) {
            reported = spent;
            let mut outbox = outbox.lock();
            let progress = api::Progress { statistics: Some(outbox.statistics), wall_seconds: spent.as_secs_f64() };
            outbox.events.push(Kind::Progress(progress));
        }
        pass_on(&outbox, &emit);
    };
    cancel.cancel();
    let mut outcome = ending?;
    outcome.wall_seconds = scheduler.spent(job).as_secs_f64();
    if outcome.entry.is_empty() {
        outcome.entry = entry;
    }
    pass_on(&outbox, &emit);
    let outbox = outbox.lock();
    outcome.compile_seconds = outbox.compile_time.as_secs_f64();
    outcome.statistics.get_or_insert(outbox.statistics);
    Some(outcome)
}

fn pass_on(outbox: &Mutex<Outbox>, emit: &impl Fn(Batch)) {
    let mut events = std::mem::take(&mut outbox.lock().events).into_iter();
    while events.len() > 0 {
        emit(convert::batch(events.by_ref().take(BATCH_EVENTS)));
    }
}

/// What the worker had confirmed by then stands.
async fn after_cancelling(outcome: oneshot::Receiver<api::Outcome>) -> api::Outcome {
    let ticks = async {
        for _ in 0..OVERRUN.div_duration_f64(TICK) as u32 {
            limits::tick();
            tokio::time::sleep(TICK).await;
        }
    };
    let outcome = tokio::select! {
        outcome = outcome => outcome.ok(),
        () = ticks => None,
    };
    match outcome {
        Some(mut outcome) if outcome.verdict() == api::Verdict::Violation => {
            outcome.warnings.push(CANCELLED_EARLY.into());
            outcome
        }
        _ => cancelled(),
    }
}

fn crashed(error: Option<JoinError>) -> api::Outcome {
    let cause = error.map_or("the worker ended without a verdict".into(), |error| error.to_string());
    api::Outcome::failed(api::ErrorKind::Internal, format!("internal error, which is a bug in Cupper: {cause}"))
}
