//! The life of a job: accepted, queued, started, finished, and picked up again after a restart.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prost::Message;
use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tracing::Instrument;

use super::metrics::Metrics;
use super::program::Programs;
use super::scheduler::{Lane, Scheduler};
use super::settings::Policy;
use super::{convert, supervisor};
use crate::api::{self, event::Kind};
use crate::engine::Engine;
use crate::program::reliance::Recording;
use crate::store::{self, Batch, Db, Inserted, NewJob, Store};

/// Strikes after which a job is a suspect.
const SUSPECT: u32 = 2;

/// The signals of a job that has not finished.
#[derive(Default)]
pub struct Signals {
    /// Marks each change in the store. Closes when the job has finished.
    changed: watch::Sender<()>,
    cancel: CancellationToken,
    /// For the job of a run, whose verdict may be reused.
    recording: Option<Recording>,
}

/// What WatchJobs reports.
pub enum Change {
    Job(store::Job),
    Deleted { owner: String, id: String },
}

pub struct Jobs {
    pub engine: Arc<Engine>,
    pub store: Store,
    pub policy: Policy,
    pub scheduler: Arc<Scheduler>,
    pub programs: Programs,
    pub metrics: Metrics,
    pub versions: api::Versions,
    pub changes: broadcast::Sender<Arc<Change>>,
    /// No more jobs are accepted or started.
    pub draining: CancellationToken,
    /// Running jobs are abandoned and streams end.
    pub stopped: CancellationToken,
    unfinished: Mutex<HashMap<String, Signals>>,
    supervisors: watch::Sender<usize>,
}

pub fn stopping() -> Status {
    store::Error::Closed.into()
}

pub fn store_outcome(db: &Db, job: i64, outcome: &api::Outcome) -> store::Result<store::Job> {
    for finding in &outcome.findings {
        db.extend_search(job, &finding.exception.to_lowercase())?;
    }
    db.finish_job(job, outcome.verdict, &outcome.abridged().encode_to_vec(), &outcome.encode_to_vec())
}

impl Jobs {
    /// Queues the jobs that the last server left unfinished.
    pub async fn open(engine: Engine, store: Store, policy: Policy, workers: usize) -> store::Result<Arc<Self>> {
        let versions = api::Versions {
            cupper: env!("CARGO_PKG_VERSION").into(),
            z3: crate::solver::z3_version(),
            jdk: engine.jdk.version.clone(),
        };
        let jobs = Arc::new(Self {
            engine: Arc::new(engine),
            store,
            policy,
            scheduler: Arc::new(Scheduler::new(workers)),
            programs: Programs::default(),
            metrics: Metrics::new(workers),
            versions,
            changes: broadcast::Sender::new(1024),
            draining: CancellationToken::new(),
            stopped: CancellationToken::new(),
            unfinished: Mutex::default(),
            supervisors: watch::Sender::new(0),
        });
        let unfinished = jobs.store.read(Db::unfinished_jobs).await?;
        jobs.unfinished.lock().extend(unfinished.iter().map(|job| (job.id.clone(), Signals::default())));
        // In a task, so that a server starts on a full disk.
        tokio::spawn(jobs.clone().resume(unfinished));
        tokio::spawn(jobs.clone().sweep());
        Ok(jobs)
    }

    /// One after another, so that the jobs start in the order of their submission.
    async fn resume(self: Arc<Self>, unfinished: Vec<store::Job>) {
        for job in unfinished {
            match job.started {
                Some(_) => self.recover(job).await,
                None => self.enqueue(&job, &job.owner),
            }
        }
    }

    /// Deals with a job that was running when the last server stopped.
    async fn recover(self: &Arc<Self>, job: store::Job) {
        if job.strikes >= self.policy.max_crashes.get() {
            let message = format!("the server died {} times while running this job", job.strikes);
            return self.finish(job.number, Vec::new(), api::Outcome::failed(api::ErrorKind::Internal, message)).await;
        }
        let restarted = convert::batch([Kind::Restarted(api::Restarted { restarts: job.restarts + 1 })]);
        let requeue = move |db: &Db| db.append(job.number, &restarted).and_then(|()| db.requeue_job(job.number));
        if let Some(job) = self.persist(requeue).await {
            tracing::warn!(job = job.id, restarts = job.restarts, "starting over");
            self.announce(&job);
            self.enqueue(&job, &job.owner);
        }
    }

    /// `client` is who the job's running time is charged to.
    pub async fn submit(
        self: &Arc<Self>,
        job: NewJob,
        client: String,
        recording: Option<Recording>,
    ) -> Result<store::Job, Status> {
        if self.draining.is_cancelled() {
            return Err(stopping());
        }
        let jobs = self.clone();
        // In a task of its own, so that a stored job is queued even if its client hangs up.
        let accept = tokio::spawn(async move {
            let id = job.id.clone();
            jobs.unfinished.lock().insert(id.clone(), Signals { recording, ..Signals::default() });
            let inserted = jobs.store.write(move |db| db.insert_job(&job)).await;
            if let Ok(Inserted::New(job)) = &inserted {
                tracing::info!(job = job.id, owner = job.owner, "accepted");
                jobs.announce(job);
                jobs.enqueue(job, &client);
            } else {
                jobs.unfinished.lock().remove(&id);
            }
            inserted
        });
        let (Inserted::New(job) | Inserted::Repeated(job)) = accept.await.map_err(|_| stopping())??;
        Ok(job)
    }

    fn enqueue(self: &Arc<Self>, job: &store::Job, client: &str) {
        let weight = match api::Priority::try_from(job.priority) {
            Ok(api::Priority::Interactive) => 16,
            Ok(api::Priority::Batch) => 1,
            _ => 4,
        };
        let lane = if job.strikes >= SUSPECT { Lane::Suspects } else { Lane::Client { client: client.into(), weight } };
        self.scheduler.enqueue(job.number, lane);
        if self.cancellation(&job.id).is_cancelled() {
            self.cancel(job);
        }
        self.start_jobs();
    }

    fn start_jobs(self: &Arc<Self>) {
        while let Some(number) = self.scheduler.admit() {
            self.supervisors.send_modify(|count| *count += 1);
            let jobs = self.clone();
            tokio::spawn(async move {
                let ending = jobs.start(number).await;
                jobs.scheduler.release(number);
                jobs.start_jobs();
                if let Some((events, outcome)) = ending {
                    jobs.finish(number, events, outcome).await;
                }
                jobs.supervisors.send_modify(|count| *count -= 1);
            });
        }
    }

    /// Runs the job. Returns its last events and its outcome, unless the server stops first.
    async fn start(&self, number: i64) -> Option<(Vec<Batch>, api::Outcome)> {
        let started = convert::batch([Kind::Started(api::Started {})]);
        let start = move |db: &Db| {
            db.append(number, &started)?;
            let job = db.start_job(number)?;
            Ok((db.program(job.program)?, job))
        };
        let (program, job) = self.persist(start).await?;
        self.announce(&job);
        let span = tracing::info_span!("run", job = job.id);
        supervisor::supervise(self, &job, program, self.cancellation(&job.id)).instrument(span).await
    }

    async fn finish(&self, number: i64, events: Vec<Batch>, mut outcome: api::Outcome) {
        outcome.versions = Some(self.versions.clone());
        outcome.statistics.get_or_insert_default();
        let stored = outcome.clone();
        let finish = move |db: &Db| {
            events.iter().try_for_each(|batch| db.append(number, batch))?;
            store_outcome(db, number, &stored)
        };
        let Some(job) = self.persist(finish).await else { return };
        let verdict = super::metrics::verdict_name(outcome.verdict());
        tracing::info!(job = job.id, verdict, seconds = outcome.wall_seconds, "finished");
        self.metrics.finished(&job, &outcome);
        self.announce(&job);
        self.unfinished.lock().remove(&job.id);
    }

    /// Writes what must not be lost, waiting out a full disk. `None` if the server stops first.
    pub async fn persist<T: Send + 'static>(
        &self,
        change: impl Fn(&Db) -> store::Result<T> + Send + Sync + 'static,
    ) -> Option<T> {
        let change = Arc::new(change);
        while !self.stopped.is_cancelled() {
            let change = change.clone();
            match self.store.write(move |db| change(db)).await {
                Ok(value) => return Some(value),
                Err(error) => tracing::error!("{error}"),
            }
            self.stopped.run_until_cancelled(tokio::time::sleep(Duration::from_secs(1))).await;
        }
        None
    }

    /// Asks the job to stop, and does not wait for it.
    pub fn cancel(self: &Arc<Self>, job: &store::Job) {
        self.cancellation(&job.id).cancel();
        if self.scheduler.withdraw(job.number) {
            let (jobs, number) = (self.clone(), job.number);
            tokio::spawn(async move { jobs.finish(number, Vec::new(), supervisor::cancelled()).await });
        }
    }

    fn cancellation(&self, id: &str) -> CancellationToken {
        self.unfinished.lock().get(id).map(|signals| signals.cancel.clone()).unwrap_or_default()
    }

    pub fn recording(&self, id: &str) -> Option<Recording> {
        self.unfinished.lock().get(id)?.recording.clone()
    }

    /// Wakes at each change to the job, and closes when it finishes. Subscribe before reading, to miss nothing.
    pub fn subscribe(&self, id: &str) -> watch::Receiver<()> {
        self.unfinished.lock().get(id).map_or_else(|| watch::channel(()).1, |signals| signals.changed.subscribe())
    }

    pub fn wake_watchers(&self, id: &str) {
        if let Some(signals) = self.unfinished.lock().get(id) {
            signals.changed.send_replace(());
        }
    }

    fn announce(&self, job: &store::Job) {
        self.wake_watchers(&job.id);
        if self.changes.receiver_count() > 0 {
            let _ = self.changes.send(Arc::new(Change::Job(job.clone())));
        }
    }

    pub async fn row(&self, owner: &str, id: &str) -> store::Result<store::Job> {
        let (owner, id) = (owner.to_owned(), id.to_owned());
        self.store.read(move |db| db.job(&owner, &id)).await
    }

    pub async fn get(&self, owner: &str, id: &str) -> Result<api::Job, Status> {
        let (owner, id) = (owner.to_owned(), id.to_owned());
        let read = move |db: &Db| {
            let job = db.job(&owner, &id)?;
            Ok((db.program(job.program)?, db.outcome(job.number)?, job))
        };
        let (program, outcome, row) = self.store.read(read).await?;
        let mut job = convert::abridged_job(&row)?;
        job.spec.get_or_insert_default().program = Some(convert::decode(&program)?);
        job.outcome = outcome.as_deref().map(convert::decode).transpose()?;
        Ok(job)
    }

    pub async fn wait(&self, owner: &str, id: &str) -> Result<api::Job, Status> {
        self.row(owner, id).await?;
        self.until_finished(id).await?;
        self.get(owner, id).await
    }

    pub async fn until_finished(&self, id: &str) -> Result<(), Status> {
        let mut changed = self.subscribe(id);
        let finished = async { while changed.changed().await.is_ok() {} };
        self.stopped.run_until_cancelled(finished).await.ok_or_else(stopping)
    }

    async fn sweep(self: Arc<Self>) {
        let retention = self.policy.retention();
        while !self.stopped.is_cancelled() {
            match self.store.write(move |db| db.sweep(retention, store::now())).await {
                Ok(true) => continue,
                Ok(false) | Err(store::Error::Closed) => {}
                Err(error) => tracing::error!("cannot delete old jobs: {error}"),
            }
            self.stopped.run_until_cancelled(tokio::time::sleep(Duration::from_secs(60))).await;
            self.programs.clear();
        }
    }

    /// Accepts and starts no more jobs, and returns when the running ones have finished.
    pub async fn drain(&self) {
        self.draining.cancel();
        self.scheduler.close();
        let _ = self.supervisors.subscribe().wait_for(|&count| count == 0).await;
    }

    /// Abandons the running jobs, which the next server starts over.
    pub async fn stop(&self) {
        self.stopped.cancel();
        self.drain().await;
        if let Err(error) = self.store.write(Db::excuse_running_jobs).await {
            tracing::error!("{error}");
        }
    }
}
