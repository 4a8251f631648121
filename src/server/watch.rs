//! The streams of events, of changes and of runs. A watcher reads from the store at its own pace, so it never slows a job.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc, watch};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;

use super::convert;
use super::jobs::{Change, Jobs, stopping};
use super::runs::Runs;
use crate::api::{self, event::Kind};
use crate::store::Db;

pub type Stream<T> = ReceiverStream<Result<T, Status>>;

/// About the most that one answer carries, and so that a stalled watcher holds.
const ANSWER_BYTES: usize = 64 << 10;
const ANSWER_CHANGES: usize = 200;

/// How many calls each owner has open.
#[derive(Clone, Default)]
pub struct Watchers(Arc<Mutex<HashMap<String, u64>>>);

/// One open call.
pub struct Watcher {
    all: Watchers,
    owner: String,
}

impl Watchers {
    pub fn admit(&self, owner: &str, limit: u64) -> Result<Watcher, Status> {
        let mut counts = self.0.lock();
        let count = counts.entry(owner.into()).or_default();
        if *count >= limit {
            return Err(Status::resource_exhausted(format!("you have {limit} watchers, which is this server's limit")));
        }
        *count += 1;
        Ok(Watcher { all: self.clone(), owner: owner.into() })
    }

    pub fn count(&self) -> u64 {
        self.0.lock().values().sum()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some(count) = self.all.0.lock().get_mut(&self.owner) {
            *count -= 1;
        }
    }
}

pub trait Source: Send + 'static {
    type Answer: Send + 'static;

    /// Waits for the next answer; `None` ends the stream.
    fn next(&mut self, jobs: &Jobs, owner: &str) -> impl Future<Output = Result<Option<Self::Answer>, Status>> + Send;
}

pub fn stream<S: Source>(jobs: Arc<Jobs>, watcher: Watcher, mut source: S) -> Stream<S::Answer> {
    let (sender, receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        while let Ok(slot) = sender.reserve().await {
            let answer = tokio::select! {
                biased;
                () = sender.closed() => return,
                answer = source.next(&jobs, &watcher.owner) => answer,
            };
            match answer {
                Ok(Some(answer)) => slot.send(Ok(answer)),
                Ok(None) => return,
                Err(status) => return slot.send(Err(status)),
            }
        }
    });
    ReceiverStream::new(receiver)
}

struct Events {
    id: String,
    after: u64,
    changed: watch::Receiver<()>,
    ended: bool,
}

impl Source for Events {
    type Answer = api::WatchJobResponse;

    async fn next(&mut self, jobs: &Jobs, owner: &str) -> Result<Option<Self::Answer>, Status> {
        while !self.ended {
            self.changed.mark_unchanged();
            let events = self.read(jobs, owner).await?;
            if let Some(last) = events.last() {
                self.after = last.sequence;
                return Ok(Some(api::WatchJobResponse { events }));
            }
            if !self.ended {
                tokio::select! {
                    biased;
                    _ = self.changed.changed() => {}
                    () = jobs.stopped.cancelled() => return Err(stopping()),
                }
            }
        }
        Ok(None)
    }
}

impl Events {
    async fn read(&mut self, jobs: &Jobs, owner: &str) -> Result<Vec<api::Event>, Status> {
        let (owner, id, after) = (owner.to_owned(), self.id.clone(), self.after);
        let read = move |db: &Db| {
            let job = db.job(&owner, &id)?;
            let batches = db.events(job.number, after, ANSWER_BYTES)?;
            let complete = batches.last().is_none_or(|&(last, _)| last == job.events);
            Ok((if complete { db.outcome(job.number)? } else { None }, batches, job))
        };
        let (outcome, batches, job) = jobs.store.read(read).await?;
        let mut events = Vec::new();
        for (last, data) in batches {
            events.extend(convert::unbatch(last, &data)?);
        }
        if let Some(outcome) = outcome {
            let kind = Some(Kind::Verdict(Box::new(convert::decode(&outcome)?)));
            events.push(api::Event { sequence: job.events + 1, time: job.finished.map(convert::timestamp), kind });
            self.ended = true;
        }
        events.retain(|event| event.sequence > after);
        Ok(events)
    }
}

pub async fn events(
    jobs: Arc<Jobs>,
    watcher: Watcher,
    request: api::WatchJobRequest,
) -> Result<Stream<api::WatchJobResponse>, Status> {
    let api::WatchJobRequest { id, after_sequence: after } = request;
    let job = jobs.row(&watcher.owner, &id).await?;
    let last = job.events + u64::from(job.finished.is_some());
    if after > last {
        return Err(Status::out_of_range(format!("the job has only {last} events")));
    }
    let changed = jobs.subscribe(&id);
    Ok(stream(jobs, watcher, Events { id, after, changed, ended: false }))
}

struct Changes {
    changes: broadcast::Receiver<Arc<Change>>,
    resync: bool,
}

impl Source for Changes {
    type Answer = api::WatchJobsResponse;

    async fn next(&mut self, jobs: &Jobs, owner: &str) -> Result<Option<Self::Answer>, Status> {
        let mut answer = api::WatchJobsResponse { resync: std::mem::take(&mut self.resync), ..Default::default() };
        loop {
            let count = answer.jobs.len() + answer.deleted_ids.len();
            if answer.resync || count >= ANSWER_CHANGES || count > 0 && self.changes.is_empty() {
                return Ok(Some(answer));
            }
            match jobs.stopped.run_until_cancelled(self.changes.recv()).await.ok_or_else(stopping)?.as_deref() {
                Ok(Change::Job(job)) if job.owner == owner => answer.jobs.push(convert::abridged_job(job)?),
                Ok(Change::Deleted { owner: whose, id }) if whose == owner => answer.deleted_ids.push(id.clone()),
                Ok(_) => {}
                Err(RecvError::Lagged(_)) => {
                    self.changes = self.changes.resubscribe();
                    answer.resync = true;
                }
                Err(RecvError::Closed) => return Ok(None),
            }
        }
    }
}

pub fn changes(jobs: Arc<Jobs>, watcher: Watcher) -> Stream<api::WatchJobsResponse> {
    let changes = jobs.changes.subscribe();
    stream(jobs, watcher, Changes { changes, resync: true })
}

struct Totals {
    runs: Arc<Runs>,
    id: String,
    changed: watch::Receiver<()>,
    last: Option<api::Run>,
}

impl Source for Totals {
    type Answer = api::Run;

    async fn next(&mut self, jobs: &Jobs, owner: &str) -> Result<Option<Self::Answer>, Status> {
        match &self.last {
            Some(last) if last.state() == api::JobState::Finished => return Ok(None),
            Some(_) => _ = jobs.stopped.run_until_cancelled(self.changed.changed()).await,
            None => {}
        }
        let run = self.runs.abridged(owner, &self.id).await?;
        if jobs.stopped.is_cancelled() && run.state() != api::JobState::Finished {
            return Err(stopping());
        }
        Ok(Some(self.last.insert(run).clone()))
    }
}

pub async fn run(runs: Arc<Runs>, watcher: Watcher, id: String) -> Result<Stream<api::Run>, Status> {
    let changed = runs.subscribe(&id);
    runs.abridged(&watcher.owner, &id).await?;
    Ok(stream(runs.jobs.clone(), watcher, Totals { runs, id, changed, last: None }))
}
