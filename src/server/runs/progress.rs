//! Works through one run: plans it, and gives each attempt an earlier verdict or a job.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use prost::Message;
use tokio::task::JoinSet;
use tonic::Status;

use super::pace::Pace;
use super::reuse::Reuse;
use super::{Runs, Signals, count_of};
use crate::api;
use crate::entry::{DRIVER_USERS, Selection};
use crate::job::{Cancel, Deadline, Work};
use crate::program::reliance::{Questions, Recording};
use crate::run::{Attempt, Budget, Build, Changes, Edit, Ending, Plan, Scope, Target};
use crate::server::jobs::{Jobs, stopping, store_outcome};
use crate::server::{convert, request, worker};
use crate::store::{self, Db, Inserted, NewJob, NewProgram};

const COMPILE_TIME: Duration = Duration::from_secs(600);
/// How often the answers and the totals are stored.
const TICK: Duration = Duration::from_millis(500);
/// The same for an interactive run, which somebody is looking at.
const QUICK_TICK: Duration = Duration::from_millis(40);
const NOT_SEARCHED: &str = "the run's budget ran out before a search of it began";

/// The latest answer for one entry and property.
struct Answer {
    attempt: Attempt,
    outcome: api::Outcome,
    /// The number of the job that gave it; `None` if it is reused.
    job: Option<i64>,
}

struct Progress {
    jobs: Arc<Jobs>,
    run: store::Run,
    client: String,
    signals: Signals,
    /// What the jobs' specs have in common.
    template: api::JobSpec,
    program_digest: String,
    is_fresh: bool,
    targets: Vec<Target>,
    reuse: Arc<Reuse>,
    budget: Budget,
    summary: api::Run,
    answers: Vec<Option<Answer>>,
    /// The places of the answers that the store lacks.
    unstored: BTreeSet<usize>,
    /// Verdicts for later runs.
    unkept: Vec<(api::JobSpec, api::Outcome, Questions)>,
    pace: Pace,
}

/// Returns when the budget is spent or the run is cancelled. Bad input is an invalid argument.
pub async fn work(runs: Arc<Runs>, run: store::Run, client: String, signals: Signals) -> Result<(), Status> {
    let cancel = signals.cancel.clone();
    let Some(progress) = cancel.run_until_cancelled(Progress::plan(&runs, run, client, signals)).await else {
        return Ok(());
    };
    let mut progress = progress?;
    let worked = progress.spend_budget().await;
    progress.store().await.and(worked)
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, Status> {
    worker::spawn(work).await.map_err(|panic| Status::internal(panic.to_string()))
}

fn scope<'a>(spec: &'a api::RunSpec, job: &'a api::JobSpec) -> Scope<'a> {
    let edit = |edit: &api::Edit| Edit { source: edit.source.clone(), lines: edit.first_line..=edit.last_line };
    Scope {
        selection: Selection { include: &spec.include, exclude: &spec.exclude, stubs: &job.stubs },
        generated_sources: spec.generated_sources.iter().map(String::as_str).collect(),
        entries: spec.entries.iter().map(String::as_str).collect(),
        property: convert::property(job.property()),
        changes: Changes {
            known: spec.known_code.iter().map(|code| (code.name.clone(), code.digest.clone())).collect(),
            edits: spec.edits.as_ref().map(|edits| edits.edits.iter().map(edit).collect()),
            edits_libraries: spec.edits.as_ref().is_some_and(|edits| edits.libraries),
        },
    }
}

impl Progress {
    async fn plan(runs: &Runs, run: store::Run, client: String, signals: Signals) -> Result<Self, Status> {
        let (jobs, number, program) = (runs.jobs.clone(), run.number, run.program);
        let (spec, stored) = jobs.store.read(move |db| Ok((db.run_spec(number)?, db.program(program)?))).await?;
        let mut spec: api::RunSpec = convert::decode(&spec)?;
        let mut template = spec.job.take().unwrap_or_default();
        template.labels.insert("run".into(), run.id.clone());
        let (total, is_fresh, program_digest) = (spec.budget.map(Work::of_effort), spec.fresh, api::digest(&stored));
        let program = jobs.programs.load(&jobs.store, &run.owner, stored).await?;

        let (engine, verdicts, job) = (jobs.engine.clone(), runs.verdicts.clone(), template.clone());
        let (owner, versions, digest) = (run.owner.clone(), jobs.versions.clone(), program_digest.clone());
        let planned_for = client.clone();
        let planned = off_thread(move || {
            let deadline = Deadline { at: Instant::now() + COMPILE_TIME, cancel: Cancel::default() };
            let build =
                Build::new(&engine, &program.compile_for(&planned_for, &engine, &deadline)?, program.all_sources())?;
            let plan = Plan::of(&build, &scope(&spec, &job))?;
            Ok::<_, String>((plan, Reuse::new(verdicts, build, &digest, &owner, &versions)))
        });
        let (Plan { targets, code, warnings }, reuse) = planned.await?.map_err(Status::invalid_argument)?;

        let code = code.into_iter().map(|it| api::Code { name: it.name, digest: it.digest, changed: it.is_changed });
        let code = api::Run { code: code.collect(), ..api::Run::default() }.encode_to_vec();
        jobs.persist(move |db| db.set_run_code(number, &code)).await.ok_or_else(stopping)?;
        let totals = api::RunTotals { jobs: targets.len() as u64, ..api::RunTotals::default() };
        let most_effort = template.limits.unwrap_or_default().effort.map_or(Work::UNLIMITED, Work::of_effort);
        Ok(Self {
            summary: api::Run { warnings, totals: Some(totals), ..convert::decode(&run.summary)? },
            budget: Budget::new(targets.iter().map(|it| (it.closeness, it.is_minor)), total, most_effort),
            answers: targets.iter().map(|_| None).collect(),
            reuse: Arc::new(reuse),
            unstored: BTreeSet::new(),
            unkept: Vec::new(),
            pace: Pace::default(),
            jobs,
            run,
            client,
            signals,
            template,
            program_digest,
            is_fresh,
            targets,
        })
    }

    async fn spend_budget(&mut self) -> Result<(), Status> {
        let mut wave = self.budget.next_wave();
        self.pace.first_price_left = wave.iter().fold(Work::ZERO, |sum, attempt| sum + attempt.price());
        while !wave.is_empty() && !self.signals.cancel.is_cancelled() {
            let open = if self.is_fresh { wave } else { self.reuse_verdicts(wave).await? };
            self.run_jobs(open).await?;
            self.store().await?;
            wave = self.budget.next_wave();
        }
        Ok(())
    }

    /// Returns the attempts that need a job.
    async fn reuse_verdicts(&mut self, wave: Vec<Attempt>) -> Result<Vec<Attempt>, Status> {
        let (reuse, specs) = (self.reuse.clone(), wave.iter().map(|it| self.spec(it)).collect::<Result<Vec<_>, _>>()?);
        let found = off_thread(move || specs.iter().map(|spec| reuse.find(spec)).collect::<Vec<_>>()).await?;
        let mut open = Vec::new();
        for (attempt, outcome) in wave.into_iter().zip(found) {
            match outcome {
                Some(outcome) => self.settle(Answer { attempt, outcome, job: None }),
                None => open.push(attempt),
            }
        }
        Ok(open)
    }

    async fn run_jobs(&mut self, attempts: Vec<Attempt>) -> Result<(), Status> {
        let (mut waiting, mut running) = (attempts.into_iter(), JoinSet::new());
        let (cancel, mut stored) = (self.signals.cancel.clone(), Instant::now());
        let tick = if self.template.priority() == api::Priority::Interactive { QUICK_TICK } else { TICK };
        loop {
            for attempt in waiting.by_ref().take(self.jobs.window().saturating_sub(running.len())) {
                // After a restart, the same request id finds the job that was running.
                let kind = if attempt.is_proof_only { "/proof" } else { "" };
                let request_id = format!("{}/{}/{}{kind}", self.run.id, attempt.job, attempt.effort.0);
                let job = self.new_job(self.spec(&attempt)?, Some(request_id));
                running.spawn(run_job(self.jobs.clone(), job, self.client.clone(), attempt));
            }
            let waited = Instant::now();
            tokio::select! {
                finished = running.join_next() => match finished {
                    Some(finished) => self.accept(finished.map_err(|panic| Status::internal(panic.to_string()))??)?,
                    None => return Ok(()),
                },
                () = cancel.cancelled() => return Ok(()),
                () = tokio::time::sleep(tick) => {}
            }
            self.pace.time += waited.elapsed();
            if stored.elapsed() >= TICK || stored.elapsed() >= tick && !self.unstored.is_empty() {
                self.store().await?;
                stored = Instant::now();
            }
        }
    }

    fn spec(&self, attempt: &Attempt) -> Result<api::JobSpec, Status> {
        let Target { entry, property, .. } = &self.targets[attempt.job];
        let limits = api::Limits { effort: Some(attempt.effort.effort()), ..self.template.limits.unwrap_or_default() };
        let mut disabled_features = self.template.disabled_features.clone();
        disabled_features.extend(DRIVER_USERS.iter().filter(|_| attempt.is_proof_only).map(ToString::to_string));
        Ok(api::JobSpec {
            entry: entry.clone(),
            disabled_features,
            property: convert::api_property(*property),
            limits: Some(request::limits(limits, &self.jobs.policy)?),
            ..self.template.clone()
        })
    }

    fn new_job(&self, spec: api::JobSpec, request_id: Option<String>) -> NewJob {
        let program = NewProgram::stored(self.program_digest.clone());
        NewJob { run: Some(self.run.number), ..request::new_job(&self.run.owner, request_id, spec, program) }
    }

    fn accept(&mut self, (answer, questions): (Answer, Questions)) -> Result<(), Status> {
        self.unkept.push((self.spec(&answer.attempt)?, answer.outcome.clone(), questions));
        self.settle(answer);
        Ok(())
    }

    fn settle(&mut self, answer: Answer) {
        let (attempt, verdict) = (answer.attempt, answer.outcome.verdict());
        let ending = match verdict {
            api::Verdict::Safe | api::Verdict::Error => Ending::Settled,
            api::Verdict::Violation => Ending::Violation,
            api::Verdict::Unknown | api::Verdict::Unspecified => Ending::Unknown,
        };
        let spent = Work::of_effort(answer.outcome.statistics.unwrap_or_default().effort);
        let (cost, totals) = (self.budget.settle(attempt, spent, ending), self.summary.totals.get_or_insert_default());
        totals.effort += cost.effort();
        if answer.job.is_some() {
            self.pace.cost += cost;
            self.pace.price += attempt.price();
        }
        match &self.answers[attempt.job] {
            // A finding stands, though a later search takes other turns and misses it.
            Some(earlier) if earlier.outcome.findings.len() > answer.outcome.findings.len() => return,
            Some(earlier) => {
                *count_of(totals, earlier.outcome.verdict()) -= 1;
                totals.reused -= u64::from(earlier.job.is_none());
            }
            None => self.pace.first_price_left = self.pace.first_price_left - attempt.price(),
        }
        *count_of(totals, verdict) += 1;
        totals.reused += u64::from(answer.job.is_none());
        self.unstored.insert(attempt.job);
        self.answers[attempt.job] = Some(answer);
    }

    async fn store(&mut self) -> Result<(), Status> {
        let (reuse, unkept) = (self.reuse.clone(), std::mem::take(&mut self.unkept));
        off_thread(move || reuse.keep(unkept)).await?;

        let mut rows = Vec::new();
        for place in std::mem::take(&mut self.unstored) {
            let Some(Answer { attempt, outcome, job }) = &self.answers[place] else { continue };
            let source = match job {
                _ if attempt.is_proof_only && outcome.verdict() == api::Verdict::Unknown => {
                    let disabled_features = self.template.disabled_features.clone();
                    let spec = api::JobSpec { disabled_features, ..self.spec(attempt)? };
                    let unknown = Some(api::Unknown::of(api::Reason::Timeout, NOT_SEARCHED.into()));
                    Source::Made(Box::new((self.new_job(spec, None), api::Outcome { unknown, ..outcome.clone() })))
                }
                Some(job) => Source::Job(*job),
                None => Source::Made(Box::new((self.new_job(self.spec(attempt)?, None), outcome.clone()))),
            };
            rows.push((place, self.targets[place].entry.clone(), source));
        }
        self.summary.totals.get_or_insert_default().seconds_left = self.pace.seconds_left(self.budget.left());
        let (run, summary) = (self.run.number, self.summary.encode_to_vec());
        let write = move |db: &Db| {
            rows.iter().try_for_each(|(place, entry, source)| db.set_answer(run, *place, source.job(db)?, entry))?;
            db.set_run_summary(run, &summary)
        };
        self.jobs.store.write(write).await?;
        self.signals.changed.send_replace(());
        Ok(())
    }
}

/// Where an answer comes from.
enum Source {
    Job(i64),
    /// It is reused, or tells of a search that has not run.
    Made(Box<(NewJob, api::Outcome)>),
}

impl Source {
    /// An outcome that was made gets a job that has finished without starting.
    fn job(&self, db: &Db) -> store::Result<i64> {
        let (job, outcome) = match self {
            Self::Job(number) => return Ok(*number),
            Self::Made(made) => &**made,
        };
        let (Inserted::New(job) | Inserted::Repeated(job)) = db.insert_job(job)?;
        store_outcome(db, job.number, outcome)?;
        Ok(job.number)
    }
}

/// The questions are none if the job began under an earlier server.
async fn run_job(
    jobs: Arc<Jobs>,
    job: NewJob,
    client: String,
    attempt: Attempt,
) -> Result<(Answer, Questions), Status> {
    let recording = Recording::default();
    let job = jobs.submit(job, client, Some(recording.clone())).await?;
    jobs.until_finished(&job.id).await?;
    let outcome = jobs.store.read(move |db| db.outcome(job.number)).await?;
    let outcome = convert::decode(&outcome.ok_or_else(|| Status::aborted("a job of the run was deleted"))?)?;
    Ok((Answer { attempt, outcome, job: Some(job.number) }, recording.take()))
}
