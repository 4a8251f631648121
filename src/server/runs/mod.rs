//! The life of a run: accepted, worked through, finished, and picked up again after a restart.
//!
//! `progress` makes a run's jobs, `reuse` and `places` spare it those whose verdicts still hold, and `queries` answers
//! for its results.

mod pace;
mod places;
mod progress;
mod queries;
mod reuse;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use prost::Message;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic::{Code, Status};

use super::convert;
use super::jobs::{Jobs, stopping};
use crate::api;
use crate::store::{self, Db, NewRun, Verdicts};

/// The signals of a run that has not finished.
#[derive(Clone, Default)]
struct Signals {
    /// Marks each change in the store. Closes when the run has finished.
    changed: watch::Sender<()>,
    cancel: CancellationToken,
}

pub struct Runs {
    pub jobs: Arc<Jobs>,
    verdicts: Arc<Verdicts>,
    unfinished: Mutex<HashMap<String, Signals>>,
}

impl Runs {
    /// Goes on with the runs that the last server left unfinished. Each begins again, and finds its verdicts so far.
    pub async fn open(jobs: Arc<Jobs>, verdicts: Verdicts) -> store::Result<Arc<Self>> {
        let runs = Arc::new(Self { jobs, verdicts: Arc::new(verdicts), unfinished: Mutex::default() });
        for run in runs.jobs.store.read(Db::unfinished_runs).await? {
            let (signals, client) = (runs.register(&run.id), run.owner.clone());
            if run.cancelled {
                signals.cancel.cancel();
            }
            tokio::spawn(runs.clone().complete(run, client, signals));
        }
        Ok(runs)
    }

    fn register(&self, id: &str) -> Signals {
        self.unfinished.lock().entry(id.into()).or_default().clone()
    }

    /// `client` is who the running time of its jobs is charged to.
    pub async fn submit(self: &Arc<Self>, run: NewRun, client: String) -> Result<store::Run, Status> {
        if self.jobs.draining.is_cancelled() {
            return Err(stopping());
        }
        let runs = self.clone();
        // In a task of its own, so that a stored run starts even if its client hangs up.
        let accept = tokio::spawn(async move {
            let (id, signals) = (run.id.clone(), runs.register(&run.id));
            let stored = runs.jobs.store.write(move |db| db.insert_run(&run)).await;
            match &stored {
                Ok(run) if run.id == id => _ = tokio::spawn(runs.complete(run.clone(), client, signals)),
                _ => _ = runs.unfinished.lock().remove(&id),
            }
            stored
        });
        Ok(accept.await.map_err(|_| stopping())??)
    }

    async fn complete(self: Arc<Self>, run: store::Run, client: String, signals: Signals) {
        tracing::info!(run = run.id, owner = run.owner, "started");
        // In a task of its own, so that the run ends even if Cupper has a bug.
        let worked = tokio::spawn(progress::work(self.clone(), run.clone(), client, signals.clone())).await;
        let error = match worked.unwrap_or_else(|panic| Err(Status::internal(panic.to_string()))) {
            // The next server goes on with it.
            Err(status) if status.code() == Code::Unavailable => return,
            _ if signals.cancel.is_cancelled() => None,
            Ok(()) => None,
            Err(status) => {
                let is_input = status.code() == Code::InvalidArgument;
                let kind = if is_input { api::ErrorKind::Input } else { api::ErrorKind::Internal };
                Some(api::Error { kind: kind.into(), message: status.message().into() })
            }
        };
        if self.end_jobs(run.number).await.is_ok() {
            let (owner, id) = (run.owner.clone(), run.id.clone());
            self.jobs.persist(move |db| finish(db, &db.run(&owner, &id)?, error.clone())).await;
            tracing::info!(run = run.id, "finished");
            self.unfinished.lock().remove(&run.id);
        }
    }

    /// Cancels the jobs that nobody waits for any more.
    async fn end_jobs(&self, run: i64) -> Result<(), Status> {
        let unfinished = self.jobs.store.read(move |db| db.unfinished_jobs_of(run)).await?;
        unfinished.iter().for_each(|job| self.jobs.cancel(job));
        for job in unfinished {
            self.jobs.until_finished(&job.id).await?;
        }
        Ok(())
    }

    /// Wakes at each change to the run, and closes when it finishes. Subscribe before reading, to miss nothing.
    pub fn subscribe(&self, id: &str) -> watch::Receiver<()> {
        self.unfinished.lock().get(id).map_or_else(|| watch::channel(()).1, |signals| signals.changed.subscribe())
    }

    pub async fn cancel(&self, owner: &str, id: &str) -> Result<api::Run, Status> {
        let (mut changed, run) = (self.subscribe(id), self.row(owner, id).await?.number);
        self.jobs.store.write(move |db| db.cancel_run(run)).await?;
        self.unfinished.lock().get(id).inspect(|signals| signals.cancel.cancel());
        let finished = async { while changed.changed().await.is_ok() {} };
        self.jobs.stopped.run_until_cancelled(finished).await.ok_or_else(stopping)?;
        self.get(owner, id).await
    }

    pub async fn row(&self, owner: &str, id: &str) -> store::Result<store::Run> {
        let (owner, id) = (owner.to_owned(), id.to_owned());
        self.jobs.store.read(move |db| db.run(&owner, &id)).await
    }

    pub async fn abridged(&self, owner: &str, id: &str) -> Result<api::Run, Status> {
        abridged(&self.row(owner, id).await?)
    }

    /// With its files by digest.
    pub async fn whole_spec(&self, owner: &str, id: &str) -> Result<api::RunSpec, Status> {
        let row = self.row(owner, id).await?;
        let (spec, program) =
            self.jobs.store.read(move |db| Ok((db.run_spec(row.number)?, db.program(row.program)?))).await?;
        let mut spec: api::RunSpec = convert::decode(&spec)?;
        spec.job.get_or_insert_default().program = Some(convert::decode(&program)?);
        Ok(spec)
    }

    pub async fn get(&self, owner: &str, id: &str) -> Result<api::Run, Status> {
        let row = self.row(owner, id).await?;
        let code = self.jobs.store.read(move |db| db.run_code(row.number)).await?;
        Ok(api::Run { code: convert::decode::<api::Run>(&code)?.code, ..abridged(&row)? })
    }
}

/// The totals are counted afresh, since a run that was cancelled across a restart has kept its earlier answers.
fn finish(db: &Db, run: &store::Run, error: Option<api::Error>) -> store::Result {
    let mut summary = api::Run { error, ..api::Run::decode(&*run.summary).unwrap_or_default() };
    let api::RunTotals { jobs, reused, effort, .. } = summary.totals.unwrap_or_default();
    let totals = summary.totals.insert(api::RunTotals { jobs, reused, effort, ..api::RunTotals::default() });
    for (verdict, count) in db.count_answers(run.number)? {
        *count_of(totals, verdict.try_into().unwrap_or_default()) += count;
    }
    db.set_run_summary(run.number, &summary.encode_to_vec())?;
    db.finish_run(run.number)
}

fn count_of(totals: &mut api::RunTotals, verdict: api::Verdict) -> &mut u64 {
    match verdict {
        api::Verdict::Safe => &mut totals.safe,
        api::Verdict::Violation => &mut totals.violation,
        api::Verdict::Unknown | api::Verdict::Unspecified => &mut totals.unknown,
        api::Verdict::Error => &mut totals.error,
    }
}

fn abridged(row: &store::Run) -> Result<api::Run, Status> {
    Ok(api::Run {
        id: row.id.clone(),
        request_id: row.request_id.clone().unwrap_or_default(),
        state: if row.finished.is_some() { api::JobState::Finished } else { api::JobState::Running }.into(),
        create_time: Some(convert::timestamp(row.created)),
        finish_time: row.finished.map(convert::timestamp),
        cancelled: row.cancelled,
        ..convert::decode(&row.summary)?
    })
}
