//! `cupper worker`: pulls jobs from the broker and runs them. It holds nothing that a restart could lose.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use async_nats::jetstream::consumer::PullConsumer;
use prost::Message;
use tokio::sync::{Notify, mpsc, watch};
use tokio_stream::StreamExt;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use super::broker::{self, Broker, RETRY_DELAY};
use super::fetch::Fetcher;
use super::queue::Place;
use super::reports;
use crate::api::broker::{Claim, Ending, Events, Heartbeat, Offer, Orders, Phase, Receipt, Record, record::Kind};
use crate::api::{self, ErrorKind};
use crate::engine::Engine;
use crate::jdk::{Confinement, Jdk};
use crate::job::memory;
use crate::program::reliance::Recording;
use crate::server::process::{self, EXECUTABLE, Process};
use crate::server::scheduler::{Lane, Scheduler};
use crate::server::settings::WorkerArgs;
use crate::server::supervisor::{self, Supervised};
use crate::server::{create_data_dir, metrics, start_engine};
use crate::store::Batch;

/// How long one pull waits at the broker.
const PULL_TIME: Duration = Duration::from_secs(5);
/// Until the front has said how often it wants a heartbeat.
const FIRST_PERIOD: Duration = Duration::from_millis(500);
/// How long the front may be silent before the log says so.
const SILENCE: Duration = Duration::from_secs(10);
/// How long programs stay in memory.
const PROGRAM_LIFE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Claiming,
    Running,
    /// It has ended, and no longer takes a place.
    Reporting,
}

struct Attempt {
    stage: Stage,
    cancellation: CancellationToken,
    abandonment: CancellationToken,
}

struct Worker {
    /// The fields that never change.
    identity: Heartbeat,
    broker: Broker,
    engine: Arc<Engine>,
    scheduler: Arc<Scheduler>,
    fetcher: Fetcher,
    attempts: watch::Sender<HashMap<String, Attempt>>,
    /// Numbers attempts for the scheduler, since one job may be here twice.
    starts: AtomicI64,
    joined: CancellationToken,
    draining: CancellationToken,
    heartbeat_due: Notify,
}

/// Works until SIGTERM or SIGINT, or until the front refuses this worker. The error is fit to show to the user.
pub async fn work(args: WorkerArgs) -> Result<(), String> {
    let mut process = Process::start(&args.process)?;
    let worker = Arc::new(Worker::start(&args).await?);
    let mut membership = tokio::spawn(worker.clone().keep_membership());
    for place in Place::ALL {
        tokio::spawn(worker.draining.clone().run_until_cancelled_owned(worker.clone().pull(place)));
    }
    let stop = async {
        let patience = process.until_signal().await;
        worker.draining.cancel();
        worker.heartbeat_due.notify_one();
        process.drain(patience, async { _ = worker.attempts.subscribe().wait_for(HashMap::is_empty).await }).await;
    };
    let result = tokio::select! {
        () = stop => {
            // No heartbeat may follow the last one.
            membership.abort();
            let _ = membership.await;
            Ok(())
        }
        refusal = &mut membership => Err(refusal.unwrap_or_else(|panic| panic.to_string())),
    };
    worker.attempts.borrow().values().for_each(|attempt| attempt.abandonment.cancel());
    worker.broker.send(broker::HEARTBEAT, &worker.heartbeat(Phase::Leaving)).await;
    worker.broker.flush().await;
    worker.engine.solver.flush();
    tracing::info!("stopped");
    result
}

impl Worker {
    async fn start(args: &WorkerArgs) -> Result<Self, String> {
        let settings = &args.settings;
        let jdk = Arc::new(Jdk::find(settings.jdk.as_deref()).map_err(|error| error.to_string())?);
        let folder = create_data_dir(settings)?;
        let broker = Broker::connect(args.nats.nats.as_deref().unwrap_or_default(), &args.nats).await?;
        let engine = start_engine(jdk, settings, &args.resources, Some(&folder), Confinement::Required).await?;
        let host = std::fs::read_to_string("/proc/sys/kernel/hostname").unwrap_or_default();
        let identity = Heartbeat {
            worker: uuid::Uuid::new_v4().simple().to_string(),
            name: format!("{}/{}", host.trim(), std::process::id()),
            versions: Some(process::versions(&engine)),
            build: EXECUTABLE.to_string(),
            cores: settings.workers() as u32,
            ..Heartbeat::default()
        };
        Ok(Self {
            identity,
            fetcher: Fetcher::new(broker.clone(), folder.join("blobs")),
            broker,
            engine: Arc::new(engine),
            scheduler: Arc::new(Scheduler::new(settings.workers())),
            attempts: watch::Sender::default(),
            starts: AtomicI64::new(0),
            joined: CancellationToken::new(),
            draining: CancellationToken::new(),
            heartbeat_due: Notify::new(),
        })
    }

    fn heartbeat(&self, phase: Phase) -> Heartbeat {
        let granted = |(id, attempt): (&String, &Attempt)| (attempt.stage != Stage::Claiming).then(|| id.clone());
        let attempts = self.attempts.borrow().iter().filter_map(granted).collect();
        Heartbeat {
            phase: phase.into(),
            attempts,
            solver: Some(metrics::solver_stats(&self.engine)),
            resident_bytes: memory::resident_bytes(std::process::id()).unwrap_or(0),
            fetched_bytes: self.fetcher.fetched_bytes.load(Ordering::Relaxed),
            ..self.identity.clone()
        }
    }

    /// Sends heartbeats and follows orders. Returns only to say why this worker cannot go on.
    async fn keep_membership(self: Arc<Self>) -> String {
        let orders = self.broker.subscribe(broker::orders_subject(&self.identity.worker)).await;
        let (mut inbox, mut roll_calls) = match (orders, self.broker.subscribe(broker::ROLL_CALL.into()).await) {
            (Ok(inbox), Ok(roll_calls)) => (inbox, roll_calls),
            (Err(problem), _) | (_, Err(problem)) => return problem,
        };
        let (mut reconnections, mut forgetting) = (self.broker.reconnections(), tokio::time::interval(PROGRAM_LIFE));
        let (mut period, mut sent, mut heard) = (FIRST_PERIOD, Instant::now(), Some(Instant::now()));
        self.heartbeat_due.notify_one();
        loop {
            tokio::select! {
                Some(envelope) = inbox.next() => {
                    let Ok(orders) = Orders::decode(envelope.payload) else { continue };
                    if !orders.refusal.is_empty() {
                        return format!("the front refuses this worker: {}", orders.refusal);
                    }
                    (period, heard) = (Duration::from_millis(orders.heartbeat_milliseconds), Some(Instant::now()));
                    self.obey(&orders);
                    continue;
                }
                _ = forgetting.tick() => {
                    self.fetcher.programs.clear();
                    continue;
                }
                () = tokio::time::sleep_until((sent + period).into()) => {}
                () = self.heartbeat_due.notified() => {}
                Some(_) = roll_calls.next() => {}
                _ = reconnections.changed() => {}
            }
            if heard.take_if(|heard| heard.elapsed() > SILENCE + period).is_some() && self.broker.is_connected() {
                tracing::warn!("no front answers; waiting for a `cupper serve --nats` on this broker");
            }
            let phase = if self.draining.is_cancelled() { Phase::Draining } else { Phase::Working };
            self.broker.send(broker::HEARTBEAT, &self.heartbeat(phase)).await;
            sent = Instant::now();
        }
    }

    fn obey(&self, orders: &Orders) {
        if !self.joined.is_cancelled() {
            self.joined.cancel();
            let Heartbeat { name, cores, .. } = &self.identity;
            tracing::info!(worker = name, cores, jdk = self.engine.jdk.version, "joined");
            let _ = writeln!(std::io::stdout(), "Cupper is working as {name}");
        }
        let attempts = self.attempts.borrow();
        orders.cancel.iter().filter_map(|id| attempts.get(id)).for_each(|attempt| attempt.cancellation.cancel());
        orders.abandon.iter().filter_map(|id| attempts.get(id)).for_each(|attempt| attempt.abandonment.cancel());
    }

    /// Takes an offer whenever there is such a place for it.
    async fn pull(self: Arc<Self>, place: Place) {
        self.joined.cancelled().await;
        let (mut attempts, mut consumer) = (self.attempts.subscribe(), None);
        let limit = place.limit(self.identity.cores as usize);
        loop {
            _ = attempts.wait_for(|all| all.values().filter(|it| it.stage != Stage::Reporting).count() < limit).await;
            let mut reconnections = self.broker.reconnections();
            let pulled = tokio::select! {
                pulled = self.next_offer(place, &mut consumer) => pulled,
                _ = reconnections.changed() => continue,
            };
            match pulled {
                Ok(Some(offer)) => self.take(offer),
                Ok(None) => {}
                // The front has yet to make the work queue.
                Err(error) => {
                    tracing::debug!("cannot pull: {error}");
                    tokio::time::sleep(RETRY_DELAY).await;
                }
            }
        }
    }

    async fn next_offer(
        &self,
        place: Place,
        consumer: &mut Option<PullConsumer>,
    ) -> Result<Option<Offer>, async_nats::Error> {
        let consumer = match consumer {
            Some(consumer) => consumer,
            None => {
                consumer.insert(self.broker.jetstream.get_consumer_from_stream(place.to_string(), broker::QUEUE).await?)
            }
        };
        let mut batch = consumer.batch().max_messages(1).expires(PULL_TIME).messages().await?;
        let Some(message) = batch.next().await.transpose()? else { return Ok(None) };
        // From here on the front holds the lease, which a broker that loses its disk could not.
        message.ack().await?;
        Ok(Some(Offer::decode(message.payload.clone())?))
    }

    fn take(self: &Arc<Self>, offer: Offer) {
        let (worker, id) = (self.clone(), uuid::Uuid::new_v4().simple().to_string());
        let (cancellation, abandonment) = (CancellationToken::new(), CancellationToken::new());
        let attempt =
            Attempt { stage: Stage::Claiming, cancellation: cancellation.clone(), abandonment: abandonment.clone() };
        self.attempts.send_modify(|all| _ = all.insert(id.clone(), attempt));
        let span = tracing::info_span!("run", job = offer.job_id);
        let attempt = async move {
            worker.attempt(&id, offer, cancellation, abandonment).await;
            worker.attempts.send_modify(|all| _ = all.remove(&id));
        };
        tokio::spawn(attempt.instrument(span));
    }

    fn set_stage(&self, id: &str, stage: Stage) {
        self.attempts.send_modify(|all| all.get_mut(id).into_iter().for_each(|attempt| attempt.stage = stage));
    }

    async fn attempt(&self, id: &str, offer: Offer, cancellation: CancellationToken, abandonment: CancellationToken) {
        let worker = self.identity.worker.clone();
        let claim = Claim { front: offer.front.clone(), job: offer.job, worker, attempt: id.into() };
        if !self.broker.ask::<Receipt>(broker::CLAIM, &claim).await.accepted {
            return;
        }
        self.set_stage(id, Stage::Running);
        tracing::info!("started");
        let (records, unsent) = mpsc::unbounded_channel();
        let run = async {
            // The reports end when this sender goes.
            let emit = move |kind| _ = records.send(Record { kind: Some(kind) });
            let recording = offer.records_questions.then(Recording::default);
            let events = |Batch { count, data }| emit(Kind::Events(Events { count, data }));
            let outcome = self.run(id, offer, recording.clone(), cancellation, &abandonment, events).await;
            self.set_stage(id, Stage::Reporting);
            let Some(outcome) = outcome else { return tracing::warn!("abandoned") };
            tracing::info!(
                verdict = metrics::verdict_name(outcome.verdict()),
                seconds = outcome.wall_seconds,
                "finished"
            );
            let questions = recording.and_then(|it| postcard::to_stdvec(&it.take()).ok()).unwrap_or_default();
            emit(Kind::Ending(Box::new(Ending { outcome: Some(outcome), questions })));
        };
        let report = async {
            abandonment.run_until_cancelled(reports::send(&self.broker, id, unsent)).await;
            abandonment.cancel();
        };
        tokio::join!(run, report);
    }

    /// `None` if the attempt is abandoned.
    async fn run(
        &self,
        id: &str,
        offer: Offer,
        recording: Option<Recording>,
        cancellation: CancellationToken,
        abandonment: &CancellationToken,
        emit: impl Fn(Batch),
    ) -> Option<api::Outcome> {
        let fetched = cancellation.run_until_cancelled(self.fetcher.program(id, &offer.program));
        let program = match abandonment.run_until_cancelled(fetched).await? {
            Some(Ok(program)) => program,
            Some(Err(problem)) => return Some(api::Outcome::failed(ErrorKind::Internal, problem)),
            None => return Some(supervisor::cancelled()),
        };
        let job = self.starts.fetch_add(1, Ordering::Relaxed);
        self.scheduler.start(job, Lane::Client { client: offer.client.into(), weight: offer.weight.max(1) });
        let supervised = Supervised {
            engine: self.engine.clone(),
            scheduler: self.scheduler.clone(),
            job,
            spec: offer.spec.unwrap_or_default(),
            program,
            recording,
            cancellation,
            abandonment: abandonment.clone(),
        };
        let outcome = supervisor::supervise(supervised, emit).await;
        self.scheduler.release(job);
        outcome
    }
}
