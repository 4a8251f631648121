//! The life of a job: accepted, queued, started, finished, and picked up again after a restart.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prost::Message;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tracing::Instrument;

use super::cluster::Front;
use super::journal::{Journal, Update};
use super::metrics::Metrics;
use super::program::Programs;
use super::scheduler::{Lane, Load, Scheduler};
use super::settings::Policy;
use super::supervisor::Supervised;
use super::{convert, process, supervisor};
use crate::api::{self, event::Kind};
use crate::engine::Engine;
use crate::program::reliance::{self, Recording};
use crate::store::{self, Db, Inserted, NewJob, Store};

/// Strikes after which a job is a suspect.
const SUSPECT: u32 = 2;

/// Where jobs wait and run.
pub enum Executor {
    Local(Arc<Scheduler>),
    Cluster(Arc<Front>),
}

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
    pub executor: Executor,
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
    pub async fn open(engine: Engine, store: Store, policy: Policy, executor: Executor) -> store::Result<Arc<Self>> {
        let jobs = Arc::new(Self {
            versions: process::versions(&engine),
            engine: Arc::new(engine),
            store,
            policy,
            executor,
            programs: Programs::default(),
            metrics: Metrics::new(),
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
        if let Some(front) = jobs.front() {
            tokio::spawn(front.clone().run(jobs.clone()));
        }
        Ok(jobs)
    }

    pub fn front(&self) -> Option<&Arc<Front>> {
        match &self.executor {
            Executor::Local(_) => None,
            Executor::Cluster(front) => Some(front),
        }
    }

    pub fn load(&self) -> Load {
        match &self.executor {
            Executor::Local(scheduler) => scheduler.load(),
            Executor::Cluster(front) => front.load(),
        }
    }

    /// How many unfinished jobs a run should have.
    pub fn window(&self) -> usize {
        // One more than the workers, so that none waits for the store.
        let needed = self.load().workers + 1;
        // A cluster grows by the length of its queue. A token's runs must still fit its quota together.
        let shown =
            if self.front().is_some() { (2 * needed + 64).min(self.policy.max_queued_jobs as usize / 64) } else { 0 };
        needed.max(shown)
    }

    /// One after another, so that the jobs start in the order of their submission.
    async fn resume(self: Arc<Self>, unfinished: Vec<store::Job>) {
        for job in unfinished {
            match job.started {
                // A front runs no job, so none can have stopped it.
                Some(_) => self.start_over(&job, &job.owner, self.front().is_none()).await,
                None => self.enqueue(&job, &job.owner),
            }
        }
    }

    /// Deals with a job whose server or worker stopped while it ran.
    async fn start_over(self: &Arc<Self>, job: &store::Job, client: &str, is_blamed: bool) {
        if is_blamed && job.strikes >= self.policy.max_crashes.get() {
            let what = if self.front().is_some() { "a worker died or was cut off" } else { "the server died" };
            let message = format!("{what} {} times while running this job", job.strikes);
            return self.finish(job, Journal::default(), api::Outcome::failed(api::ErrorKind::Internal, message)).await;
        }
        let (number, restarted) =
            (job.number, convert::batch([Kind::Restarted(api::Restarted { restarts: job.restarts + 1 })]));
        let requeue = move |db: &Db| {
            if !is_blamed {
                db.excuse_job(number)?;
            }
            db.append(number, &restarted).and_then(|()| db.requeue_job(number))
        };
        if let Some(job) = self.persist(requeue).await {
            tracing::warn!(job = job.id, restarts = job.restarts, "starting over");
            self.announce(&job);
            self.enqueue(&job, client);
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
        let priority = job.priority.try_into().unwrap_or_default();
        let lane = if job.strikes >= SUSPECT { Lane::Suspects } else { Lane::of(client, priority) };
        match &self.executor {
            Executor::Local(scheduler) => scheduler.enqueue(job.number, lane),
            Executor::Cluster(front) => front.enqueue(job.number, lane),
        }
        if self.cancellation(&job.id).is_cancelled() {
            self.cancel(job);
        }
        self.start_jobs();
    }

    /// A drain waits for such a task.
    fn spawn_supervisor(self: &Arc<Self>, task: impl Future<Output = ()> + Send + 'static) {
        self.supervisors.send_modify(|count| *count += 1);
        let jobs = self.clone();
        tokio::spawn(async move {
            task.await;
            jobs.supervisors.send_modify(|count| *count -= 1);
        });
    }

    fn start_jobs(self: &Arc<Self>) {
        let Executor::Local(scheduler) = &self.executor else { return };
        while let Some(number) = scheduler.admit() {
            let (jobs, scheduler) = (self.clone(), scheduler.clone());
            self.spawn_supervisor(async move {
                let Some(job) = jobs.start(number).await else { return scheduler.release(number) };
                let (sender, updates) = unbounded_channel();
                let run = async {
                    jobs.run(&job, &scheduler, sender).instrument(tracing::info_span!("run", job = job.id)).await;
                    scheduler.release(number);
                    jobs.start_jobs();
                };
                tokio::join!(run, jobs.follow(&job, &job.owner, updates));
            });
        }
    }

    /// Records a job that a worker has claimed.
    pub fn follow_worker(self: &Arc<Self>, number: i64, lane: Lane, updates: UnboundedReceiver<Update>) {
        let jobs = self.clone();
        self.spawn_supervisor(async move {
            let Some(job) = jobs.start(number).await else { return };
            jobs.follow(&job, lane.client().unwrap_or(&job.owner), updates).await;
        });
    }

    /// `None` if the server stops first.
    async fn start(&self, number: i64) -> Option<store::Job> {
        let started = convert::batch([Kind::Started(api::Started {})]);
        let job = self.persist(move |db| db.append(number, &started).and_then(|()| db.start_job(number))).await?;
        self.announce(&job);
        Some(job)
    }

    /// Runs the job in this process.
    async fn run(&self, job: &store::Job, scheduler: &Arc<Scheduler>, updates: UnboundedSender<Update>) {
        let number = job.program;
        let supervised = async {
            let stored = self.store.read(move |db| db.program(number)).await?;
            Ok::<_, Status>(Supervised {
                engine: self.engine.clone(),
                scheduler: scheduler.clone(),
                job: job.number,
                spec: convert::decode(&job.spec)?,
                program: self.programs.load(&self.store, &job.owner, stored).await?,
                recording: self.recording(&job.id),
                cancellation: self.cancellation(&job.id),
                abandonment: self.stopped.clone(),
            })
        };
        let outcome = match supervised.await {
            Ok(job) => supervisor::supervise(job, |events| _ = updates.send(Update::Events(events))).await,
            Err(status) => Some(api::Outcome::failed(api::ErrorKind::Internal, status.message().into())),
        };
        if let Some(outcome) = outcome {
            let _ = updates.send(Update::Ended(outcome.into()));
        }
    }

    /// Stores what a started job tells, until it ends or the server stops.
    async fn follow(self: &Arc<Self>, job: &store::Job, client: &str, mut updates: UnboundedReceiver<Update>) {
        let mut journal = Journal::default();
        while let Some(Some(update)) = self.stopped.run_until_cancelled(updates.recv()).await {
            match update {
                Update::Events(events) => journal.add(events),
                Update::Asked(questions) => {
                    reliance::record(self.recording(&job.id), || reliance::note_all(&questions))
                }
                Update::Ended(outcome) => return self.finish(job, journal, *outcome).await,
                Update::Lost { is_blamed } => return self.start_over(job, client, is_blamed).await,
            }
            if updates.is_empty() && !journal.is_empty() {
                let (unstored, owner, number) = (journal.clone(), job.owner.clone(), job.number);
                if let Ok(rest) = self.store.write(move |db| unstored.write(db, &owner, number)).await {
                    journal = rest;
                    self.wake_watchers(&job.id);
                }
            }
        }
    }

    async fn finish(&self, job: &store::Job, journal: Journal, mut outcome: api::Outcome) {
        outcome.versions = Some(self.versions.clone());
        outcome.statistics.get_or_insert_default();
        let (stored, owner, number) = (outcome.clone(), job.owner.clone(), job.number);
        let finish = move |db: &Db| journal.write(db, &owner, number).and_then(|_| store_outcome(db, number, &stored));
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
        let was_queued = match &self.executor {
            Executor::Local(scheduler) => scheduler.withdraw(job.number),
            Executor::Cluster(front) => front.cancel(job.number),
        };
        if was_queued {
            let (jobs, job) = (self.clone(), job.clone());
            tokio::spawn(async move { jobs.finish(&job, Journal::default(), supervisor::cancelled()).await });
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

    fn wake_watchers(&self, id: &str) {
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
        match &self.executor {
            Executor::Local(scheduler) => scheduler.close(),
            Executor::Cluster(front) => front.close(),
        }
        let _ = self.supervisors.subscribe().wait_for(|&count| count == 0).await;
    }

    /// Abandons the running jobs, which the next server starts over.
    pub async fn stop(&self) {
        self.stopped.cancel();
        self.drain().await;
        // The next front excuses them, however this one stops.
        if self.front().is_none()
            && let Err(error) = self.store.write(Db::excuse_running_jobs).await
        {
            tracing::error!("{error}");
        }
    }
}
