//! Watches over one running job: stores its events, and ends it even if its worker does not.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::task::JoinError;
use tokio_util::sync::CancellationToken;

use super::convert;
use super::jobs::Jobs;
use super::worker::{self, Outbox, Work};
use crate::api::{self, event::Kind};
use crate::job::{Cancel, limits};
use crate::program::reliance;
use crate::store::{self, Batch};

/// How often events are stored while a job runs.
const TICK: Duration = Duration::from_millis(100);
/// How long a worker may go on past its time limit, or after a cancellation, before the job ends without it.
const OVERRUN: Duration = Duration::from_secs(10);
const BATCH_EVENTS: usize = 500;
/// The warning of a job that had a finding when it was cancelled.
pub const CANCELLED_EARLY: &str = "the job was cancelled, so there may be more to find";

pub fn cancelled() -> api::Outcome {
    api::Outcome::stopped(api::Reason::Cancelled, "the job was cancelled")
}

/// Returns the job's last events and its outcome, unless the server stops first.
pub async fn supervise(
    jobs: &Jobs,
    job: &store::Job,
    program: Vec<u8>,
    cancellation: CancellationToken,
) -> Option<(Vec<Batch>, api::Outcome)> {
    let loaded =
        async { Ok((convert::decode(&job.spec)?, jobs.programs.load(&jobs.store, &job.owner, program).await?)) };
    let (spec, program): (api::JobSpec, _) = match loaded.await {
        Ok(loaded) => loaded,
        Err::<_, tonic::Status>(status) => {
            return Some((Vec::new(), api::Outcome::failed(api::ErrorKind::Internal, status.message().into())));
        }
    };
    let limit = Duration::from_secs_f64(spec.limits.unwrap_or_default().timeout_seconds());
    let (entry, cancel) = (spec.entry.clone(), Cancel::default());
    let mut journal = Journal { outbox: Arc::default(), unstored: Vec::new(), reported: Duration::ZERO };
    let work = Work {
        engine: jobs.engine.clone(),
        scheduler: jobs.scheduler.clone(),
        job: job.number,
        spec,
        program,
        cancel: cancel.clone(),
        outbox: journal.outbox.clone(),
    };
    let (done, mut outcome) = oneshot::channel();
    let recording = jobs.recording(&job.id);
    let thread = worker::spawn(move || reliance::record(recording, || work.run(done)));
    let ending = loop {
        tokio::select! {
            biased;
            outcome = &mut outcome => break Some(match outcome {
                Ok(outcome) => outcome,
                Err(_) => crashed(thread.await.err()),
            }),
            () = jobs.stopped.cancelled() => break None,
            () = cancellation.cancelled() => {
                cancel.cancel();
                jobs.scheduler.hurry(job.number);
                break Some(after_cancelling(outcome).await);
            }
            () = tokio::time::sleep(TICK) => {}
        }
        limits::tick();
        let spent = jobs.scheduler.spent(job.number);
        if spent > limit + OVERRUN {
            tracing::error!("the worker ignored the time limit");
            break Some(api::Outcome::stopped(api::Reason::Timeout, "the job ran past its time limit"));
        }
        journal.store(jobs, job, spent).await;
    };
    cancel.cancel();
    let mut outcome = ending?;
    outcome.wall_seconds = jobs.scheduler.spent(job.number).as_secs_f64();
    if outcome.entry.is_empty() {
        outcome.entry = entry;
    }
    journal.collect();
    let outbox = journal.outbox.lock();
    outcome.compile_seconds = outbox.compile_time.as_secs_f64();
    outcome.statistics.get_or_insert(outbox.statistics);
    Some((journal.unstored, outcome))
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

/// A job's events on their way to the store.
struct Journal {
    outbox: Arc<Mutex<Outbox>>,
    /// Kept until the disk takes them.
    unstored: Vec<Batch>,
    /// The running time at the last progress event.
    reported: Duration,
}

impl Journal {
    fn collect(&mut self) {
        let mut events = std::mem::take(&mut self.outbox.lock().events).into_iter();
        while events.len() > 0 {
            self.unstored.push(convert::batch(events.by_ref().take(BATCH_EVENTS)));
        }
    }

    async fn store(&mut self, jobs: &Jobs, job: &store::Job, spent: Duration) {
        let interval = (spent / 20).clamp(Duration::from_millis(200), Duration::from_secs(1));
        if spent >= self.reported + interval && self.unstored.is_empty() {
            self.reported = spent;
            let mut outbox = self.outbox.lock();
            let progress = api::Progress { statistics: Some(outbox.statistics), wall_seconds: spent.as_secs_f64() };
            outbox.events.push(Kind::Progress(progress));
        }
        self.collect();
        if self.unstored.is_empty() {
            return;
        }
        let (number, batches) = (job.number, self.unstored.clone());
        if jobs.store.write(move |db| batches.iter().try_for_each(|batch| db.append(number, batch))).await.is_ok() {
            self.unstored.clear();
            jobs.wake_watchers(&job.id);
        }
    }
}
