//! The front's side of the broker: it offers jobs, answers the workers, and ends the leases of those that go silent.

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_nats::{Message as Envelope, Subscriber};
use parking_lot::Mutex;
use prost::Message;
use tokio::sync::Notify;
use tokio_stream::StreamExt;

use super::broker::{self, Broker};
use super::packs::Packs;
use super::roster::{Entry, Granted, Roster};
use crate::api::broker::{Claim, Fetch, Heartbeat, Offer, Orders, Receipt};
use crate::api::{self, SolverStats};
use crate::server::convert;
use crate::server::jobs::Jobs;
use crate::server::process::EXECUTABLE;
use crate::server::scheduler::{Lane, Load};
use crate::store::{self, Db};

/// How often the front sends itself an echo, and so looks at its leases and offers.
const TICK: Duration = Duration::from_millis(100);
const HEARTBEATS_PER_LEASE: u32 = 10;
/// How long clients are told of a refused worker or a second front.
const WARNING_LIFE: Duration = Duration::from_secs(60);
const SECOND_FRONT: &str =
    "another `cupper serve` is using this broker; stop it, or give each a NATS account of its own";

pub struct Front {
    id: String,
    broker: Broker,
    lease: Duration,
    roster: Mutex<Roster>,
    packs: Packs,
    /// There may be a job to offer.
    changed: Notify,
    /// The broker may lack the work queue or the object store.
    unprepared: Notify,
    warning: Mutex<Option<(String, Instant)>>,
}

impl Front {
    /// The error is fit to show to the user.
    pub async fn new(broker: Broker, lease: Duration) -> Result<Self, String> {
        if broker.try_ask::<String>(broker::ECHO, &()).await.is_some() {
            return Err(SECOND_FRONT.into());
        }
        Ok(Self {
            id: uuid::Uuid::new_v4().simple().to_string(),
            packs: Packs::new(broker.clone()),
            broker,
            lease,
            roster: Mutex::default(),
            changed: Notify::new(),
            unprepared: Notify::new(),
            warning: Mutex::default(),
        })
    }

    /// Until the server stops.
    pub async fn run(self: Arc<Self>, jobs: Arc<Jobs>) {
        let work = async {
            let build = tokio::task::spawn_blocking(|| EXECUTABLE.to_string()).await.unwrap_or_default();
            match self.broker.subscribe(broker::TO_FRONT.into()).await {
                Ok(inbox) => {
                    _ = tokio::join!(self.answer(&jobs, inbox, &build), self.offer(&jobs), self.tick(), self.prepare())
                }
                Err(problem) => tracing::error!("{problem}"),
            }
        };
        jobs.stopped.run_until_cancelled(work).await;
    }

    pub fn enqueue(&self, job: i64, lane: Lane) {
        self.roster.lock().enqueue(job, lane);
        self.changed.notify_one();
    }

    /// Returns whether the job had yet to start. If it is running, its worker is told to end it.
    pub fn cancel(&self, job: i64) -> bool {
        let mut roster = self.roster.lock();
        if let Some((worker, attempt)) = roster.cancel(job) {
            let (broker, orders) = (self.broker.clone(), Orders { cancel: vec![attempt], ..self.orders() });
            tokio::spawn(async move { broker.send(broker::orders_subject(&worker), &orders).await });
        }
        roster.withdraw(job)
    }

    /// Starts no more jobs.
    pub fn close(&self) {
        self.roster.lock().is_closed = true;
    }

    pub fn load(&self) -> Load {
        self.roster.lock().load()
    }

    pub fn solver(&self) -> SolverStats {
        self.roster.lock().solver()
    }

    pub fn workers(&self) -> api::ListWorkersResponse {
        let roster = self.roster.lock();
        api::ListWorkersResponse {
            has_broker: true,
            broker_connected: self.broker.is_connected(),
            workers: roster.workers(),
            lost_workers_total: roster.lost_workers,
        }
    }

    /// Why a job might wait.
    pub fn warnings(&self) -> Vec<String> {
        let state = if !self.broker.is_connected() {
            Some("the server cannot reach its broker, so jobs wait")
        } else if self.load().workers == 0 {
            Some("the server has no worker, so jobs wait until a `cupper worker` joins")
        } else {
            None
        };
        let recent = self.warning.lock().clone().filter(|(_, at)| at.elapsed() < WARNING_LIFE);
        state.map(String::from).into_iter().chain(recent.map(|(warning, _)| warning)).collect()
    }

    /// Logs it too, unless it has just been logged.
    fn warn(&self, warning: String) {
        let mut last = self.warning.lock();
        if last.as_ref().is_none_or(|(known, at)| *known != warning || at.elapsed() >= WARNING_LIFE) {
            tracing::warn!("{warning}");
            *last = Some((warning, Instant::now()));
        }
    }

    fn orders(&self) -> Orders {
        Orders { heartbeat_milliseconds: (self.lease / HEARTBEATS_PER_LEASE).as_millis() as u64, ..Orders::default() }
    }

    async fn tick(&self) {
        loop {
            self.broker.send(broker::ECHO, &self.id).await;
            tokio::time::sleep(TICK).await;
        }
    }

    async fn prepare(&self) {
        let mut reconnections = self.broker.reconnections();
        let mut is_new = true;
        loop {
            match self.broker.is_connected().then(|| self.broker.prepare()) {
                Some(prepared) => match prepared.await {
                    Ok(()) if std::mem::take(&mut is_new) => {
                        self.broker.send(broker::ROLL_CALL, &()).await;
                        self.roster.lock().take_back_offers(Duration::ZERO);
                    }
                    Ok(()) => {}
                    Err(error) => {
                        self.warn(format!("the broker does not let the server make its work queue: {error}"));
                        self.unprepared.notify_one();
                    }
                },
                None => self.unprepared.notify_one(),
            }
            let asked = async { tokio::join!(self.unprepared.notified(), tokio::time::sleep(Duration::from_secs(1))) };
            tokio::select! {
                _ = reconnections.changed() => is_new = true,
                _ = asked => {}
            }
        }
    }

    async fn offer(&self, jobs: &Jobs) {
        loop {
            self.changed.notified().await;
            let entries = self.roster.lock().next_offers();
            if entries.is_empty() {
                continue;
            }
            let read = |db: &Db, entry: &Entry| -> store::Result<_> {
                let job = db.job_numbered(entry.job)?;
                Ok((db.program_digest(job.program)?, job))
            };
            let rows = jobs.store.read(move |db| Ok(entries.into_iter().map(|it| (read(db, &it), it)).collect()));
            // An offer that is not sent runs out like one that is lost.
            for (row, entry) in rows.await.unwrap_or_else(|_| Vec::new()) {
                let Ok((program, job)) = row.inspect_err(|error| tracing::debug!("{error}")) else { continue };
                let spec = match convert::decode(&job.spec) {
                    Ok(spec) => spec,
                    Err(status) => {
                        jobs.store.report_damage(status.message());
                        continue;
                    }
                };
                let offer = Offer {
                    front: self.id.clone(),
                    job: job.number,
                    records_questions: jobs.recording(&job.id).is_some(),
                    job_id: job.id,
                    spec: Some(spec),
                    program,
                    client: entry.lane.client().unwrap_or_default().into(),
                    weight: entry.lane.weight(),
                };
                self.broker.send(broker::offers_subject(entry.place), &offer).await;
            }
        }
    }

    async fn answer(self: &Arc<Self>, jobs: &Arc<Jobs>, mut inbox: Subscriber, build: &str) {
        let mut last_echo = Instant::now();
        while let Some(envelope) = inbox.next().await {
            let payload = envelope.payload.clone();
            match envelope.subject.as_str() {
                broker::REPORT => {
                    let accepted = Message::decode(payload).is_ok_and(|report| self.roster.lock().report(&report));
                    self.reply(&envelope, &Receipt { accepted }).await;
                }
                broker::CLAIM => {
                    let accepted = Claim::decode(payload).is_ok_and(|claim| self.claim(jobs, claim));
                    self.reply(&envelope, &Receipt { accepted }).await;
                }
                broker::HEARTBEAT => {
                    let Ok(heartbeat) = Heartbeat::decode(payload) else { continue };
                    let subject = broker::orders_subject(&heartbeat.worker);
                    self.broker.send(subject, &self.heartbeat(&jobs.versions, build, heartbeat)).await;
                }
                broker::FETCH => _ = tokio::spawn(self.clone().fetch(jobs.clone(), envelope)),
                broker::ECHO if envelope.reply.is_some() => self.reply(&envelope, &self.id).await,
                broker::ECHO if String::decode(payload).is_ok_and(|id| id == self.id) => {
                    self.expire(std::mem::replace(&mut last_echo, Instant::now()).elapsed());
                }
                broker::ECHO => self.warn(SECOND_FRONT.into()),
                _ => {}
            }
            self.changed.notify_one();
        }
    }

    async fn reply(&self, envelope: &Envelope, answer: &impl Message) {
        if let Some(subject) = &envelope.reply {
            self.broker.send(subject.clone(), answer).await;
        }
    }

    /// An echo comes the way that heartbeats do. If none came for a while, the workers are not to blame for their silence.
    fn expire(&self, since_last_echo: Duration) {
        let mut roster = self.roster.lock();
        if since_last_echo > self.lease / 3 {
            roster.renew_leases();
        }
        if roster.expire(self.lease) {
            self.unprepared.notify_one();
        }
    }

    fn claim(&self, jobs: &Arc<Jobs>, claim: Claim) -> bool {
        // The numbers of an earlier front may be another store's.
        if claim.front != self.id {
            return false;
        }
        let job = claim.job;
        let granted = self.roster.lock().claim(claim);
        match granted {
            Granted::Now(lane, updates) => jobs.follow_worker(job, lane, updates),
            Granted::Earlier => {}
            Granted::Refused => return false,
        }
        true
    }

    fn heartbeat(&self, versions: &api::Versions, build: &str, heartbeat: Heartbeat) -> Orders {
        if let Some(difference) = difference(versions, build, &heartbeat) {
            self.warn(format!("the worker {} was refused: {difference}", heartbeat.name));
            return Orders { refusal: difference, ..self.orders() };
        }
        let Orders { cancel, abandon, .. } = self.roster.lock().heartbeat(heartbeat);
        Orders { cancel, abandon, ..self.orders() }
    }

    async fn fetch(self: Arc<Self>, jobs: Arc<Jobs>, envelope: Envelope) {
        let Ok(fetch) = Fetch::decode(envelope.payload.clone()) else { return };
        // The worker learns from its next heartbeat that the attempt is over.
        let Some(job) = self.roster.lock().job_of(&fetch.attempt) else { return };
        let answer = self.packs.provide(&jobs.store, job, fetch).await;
        if !answer.error.is_empty() {
            self.warn(format!("cannot pass a program to a worker through the broker: {}", answer.error));
            self.unprepared.notify_one();
        }
        self.reply(&envelope, &answer).await;
    }
}

/// A verdict is stored, and reused, as the front's own. So a worker must be the same program on the same JDK.
fn difference(front: &api::Versions, build: &str, heartbeat: &Heartbeat) -> Option<String> {
    let worker = heartbeat.versions.clone().unwrap_or_default();
    let short = |build: &str| build.chars().take(12).collect::<String>();
    let parts = [
        ("Cupper", worker.cupper, front.cupper.clone(), "run the same release on both"),
        ("JDK", worker.jdk, front.jdk.clone(), "name the same JDK with --jdk"),
        ("Z3", worker.z3, front.z3.clone(), "run the same release on both"),
        ("the Cupper build", short(&heartbeat.build), short(build), "run the same executable on both"),
    ];
    let (what, theirs, ours, advice) = parts.into_iter().find(|(_, theirs, ours, _)| theirs != ours)?;
    Some(format!("it has {what} {theirs}, and the front has {what} {ours}; {advice}"))
}
