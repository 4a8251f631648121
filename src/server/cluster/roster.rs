//! The front's account of its workers, and of where each unfinished job is: waiting, on offer, or in one attempt.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::broker::OFFER_LIFE;
use super::queue::{Capacity, FairQueue, Place};
use super::reports;
use crate::api::broker::{Claim, Heartbeat, Orders, Phase, Report, record::Kind};
use crate::api::{self, SolverStats};
use crate::server::journal::Update;
use crate::server::scheduler::{Lane, Load};
use crate::store::Batch;

/// How long an interactive job waits for a core that should be free. Its worker may have died.
const INTERACTIVE_PATIENCE: Duration = Duration::from_millis(400);

/// A job as the roster knows it.
pub struct Entry {
    pub job: i64,
    pub lane: Lane,
    pub place: Place,
}

struct Offer {
    lane: Lane,
    place: Place,
    made: Instant,
}

struct Attempt {
    job: i64,
    lane: Lane,
    worker: String,
    renewed: Instant,
    is_cancelled: bool,
    reports: reports::Receiver,
    updates: UnboundedSender<Update>,
}

struct Worker {
    last: Heartbeat,
    heard: Instant,
    running: usize,
    finished: u64,
}

pub enum Granted {
    /// With what the attempt will report.
    Now(Lane, UnboundedReceiver<Update>),
    Earlier,
    Refused,
}

#[derive(Default)]
pub struct Roster {
    queue: FairQueue,
    offers: HashMap<i64, Offer>,
    attempts: HashMap<String, Attempt>,
    workers: HashMap<String, Worker>,
    /// The totals of all workers since they joined, those that have left too.
    solver: SolverStats,
    pub lost_workers: u64,
    /// No more jobs start.
    pub is_closed: bool,
}

impl Roster {
    pub fn enqueue(&mut self, job: i64, lane: Lane) {
        self.queue.push(job, lane);
    }

    /// Returns whether the job had yet to start.
    pub fn withdraw(&mut self, job: i64) -> bool {
        self.offers.remove(&job).map(|offer| self.queue.vacate(&offer.lane)).is_some() || self.queue.withdraw(job)
    }

    /// Returns the worker and the attempt that run the job.
    pub fn cancel(&mut self, job: i64) -> Option<(String, String)> {
        let (id, attempt) = self.attempts.iter_mut().find(|(_, attempt)| attempt.job == job)?;
        attempt.is_cancelled = true;
        Some((attempt.worker.clone(), id.clone()))
    }

    fn capacity(&self) -> Capacity {
        let mut capacity = Capacity::default();
        for worker in self.workers.values().filter(|worker| worker.last.phase() == Phase::Working) {
            capacity.workers += 1;
            capacity.cores += worker.last.cores as usize;
            capacity.free_cores += (worker.last.cores as usize).saturating_sub(worker.running);
        }
        let offered = self.offers.values().filter(|offer| offer.place == Place::Core).count();
        Capacity { free_cores: capacity.free_cores.saturating_sub(offered), ..capacity }
    }

    /// The jobs to offer now.
    pub fn next_offers(&mut self) -> Vec<Entry> {
        let (mut entries, mut capacity, now) = (Vec::new(), self.capacity(), Instant::now());
        for (&job, offer) in &mut self.offers {
            if offer.place == Place::Core && offer.lane.is_interactive() && now - offer.made > INTERACTIVE_PATIENCE {
                (offer.place, offer.made) = (Place::Spare, now);
                entries.push(Entry { job, lane: offer.lane.clone(), place: offer.place });
            }
        }
        while !self.is_closed
            && let Some((job, lane, place)) = self.queue.next(capacity)
        {
            capacity.free_cores -= usize::from(place == Place::Core);
            self.offers.insert(job, Offer { lane: lane.clone(), place, made: now });
            entries.push(Entry { job, lane, place });
        }
        entries
    }

    /// Puts offers that are older than `age` back in the queue. Returns whether there were any.
    pub fn take_back_offers(&mut self, age: Duration) -> bool {
        let old: Vec<_> = self.offers.extract_if(|_, offer| offer.made.elapsed() >= age).collect();
        for (job, Offer { lane, .. }) in &old {
            self.queue.push(*job, lane.clone());
            self.queue.vacate(lane);
        }
        !old.is_empty()
    }

    pub fn claim(&mut self, claim: Claim) -> Granted {
        if self.attempts.contains_key(&claim.attempt) {
            return Granted::Earlier;
        }
        let Some(worker) = self.workers.get_mut(&claim.worker).filter(|_| !self.is_closed) else {
            return Granted::Refused;
        };
        // If it died with two suspects, both would be blamed.
        let has_suspect = || self.attempts.values().any(|it| it.lane == Lane::Suspects && it.worker == claim.worker);
        if self.offers.get(&claim.job).is_some_and(|offer| offer.lane == Lane::Suspects && has_suspect()) {
            return Granted::Refused;
        }
        let Some(Offer { lane, .. }) = self.offers.remove(&claim.job) else { return Granted::Refused };
        worker.running += 1;
        let (updates, receiver) = unbounded_channel();
        let attempt = Attempt {
            job: claim.job,
            lane: lane.clone(),
            worker: claim.worker,
            renewed: Instant::now(),
            is_cancelled: false,
            reports: reports::Receiver::default(),
            updates,
        };
        self.attempts.insert(claim.attempt, attempt);
        Granted::Now(lane, receiver)
    }

    pub fn job_of(&self, attempt: &str) -> Option<i64> {
        self.attempts.get(attempt).map(|attempt| attempt.job)
    }

    /// Returns whether the job was this attempt's.
    pub fn report(&mut self, report: &Report) -> bool {
        let Some(attempt) = self.attempts.get_mut(&report.attempt) else { return false };
        attempt.renewed = Instant::now();
        let Some(records) = attempt.reports.add(report.offset, &report.data) else {
            self.end(&report.attempt, Update::Lost { is_blamed: false });
            return false;
        };
        for kind in records.into_iter().filter_map(|record| record.kind) {
            match kind {
                Kind::Events(it) => _ = attempt.updates.send(Update::Events(Batch { count: it.count, data: it.data })),
                Kind::Ending(ending) => {
                    // A verdict without questions is not reused.
                    let questions = postcard::from_bytes(&ending.questions).unwrap_or_default();
                    let _ = attempt.updates.send(Update::Asked(questions));
                    self.end(&report.attempt, Update::Ended(ending.outcome.unwrap_or_default().into()));
                    break;
                }
            }
        }
        true
    }

    /// The only way out of `attempts`, so each has one ending, and nothing after it counts.
    fn end(&mut self, attempt: &str, ending: Update) {
        let Some(attempt) = self.attempts.remove(attempt) else { return };
        self.queue.vacate(&attempt.lane);
        if let Some(worker) = self.workers.get_mut(&attempt.worker) {
            worker.running -= 1;
            worker.finished += u64::from(matches!(ending, Update::Ended(_)));
        }
        let _ = attempt.updates.send(ending);
    }

    fn lose_attempts(&mut self, is_lost: impl Fn(&Attempt) -> bool, is_blamed: bool) {
        let lost: Vec<_> = self.attempts.iter().filter(|(_, it)| is_lost(it)).map(|(id, _)| id.clone()).collect();
        lost.iter().for_each(|attempt| self.end(attempt, Update::Lost { is_blamed }));
    }

    pub fn heartbeat(&mut self, heartbeat: Heartbeat) -> Orders {
        let (mut orders, now) = (Orders::default(), Instant::now());
        if heartbeat.phase() == Phase::Leaving {
            self.lose_attempts(|attempt| attempt.worker == heartbeat.worker, false);
            if self.workers.remove(&heartbeat.worker).is_some() {
                tracing::info!(worker = heartbeat.name, "a worker left");
            }
            return orders;
        }
        for id in &heartbeat.attempts {
            match self.attempts.get_mut(id) {
                Some(attempt) => {
                    attempt.renewed = now;
                    orders.cancel.extend(attempt.is_cancelled.then(|| id.clone()));
                }
                None => orders.abandon.push(id.clone()),
            }
        }
        let worker = self.workers.entry(heartbeat.worker.clone()).or_insert_with(|| {
            tracing::info!(worker = heartbeat.name, cores = heartbeat.cores, "a worker joined");
            Worker { last: heartbeat.clone(), heard: now, running: 0, finished: 0 }
        });
        add_growth(&mut self.solver, worker.last.solver.unwrap_or_default(), heartbeat.solver.unwrap_or_default());
        (worker.last, worker.heard) = (heartbeat, now);
        orders
    }

    /// Ends the leases that have run out. Returns whether an offer has.
    pub fn expire(&mut self, lease: Duration) -> bool {
        let now = Instant::now();
        let silent: Vec<_> = self.workers.extract_if(|_, worker| now - worker.heard > lease).collect();
        for (id, worker) in silent {
            tracing::warn!(worker = worker.last.name, jobs = worker.running, "a worker was lost");
            self.lost_workers += 1;
            self.lose_attempts(|attempt| attempt.worker == id, true);
        }
        // Their workers are alive, and know nothing of them.
        self.lose_attempts(|attempt| now - attempt.renewed > lease, false);
        self.take_back_offers(OFFER_LIFE)
    }

    /// After a time in which no worker could have been heard.
    pub fn renew_leases(&mut self) {
        let now = Instant::now();
        self.workers.values_mut().for_each(|worker| worker.heard = now);
        self.attempts.values_mut().for_each(|attempt| attempt.renewed = now);
    }

    pub fn load(&self) -> Load {
        let cores = |worker: &Worker| worker.last.cores as usize;
        Load {
            workers: self.workers.values().map(cores).sum(),
            queued: self.queue.waiting() + self.offers.len(),
            started: self.attempts.len(),
            running: self.workers.values().map(|worker| worker.running.min(cores(worker))).sum(),
        }
    }

    pub fn solver(&self) -> SolverStats {
        let sum =
            |gauge: fn(SolverStats) -> u64| self.workers.values().filter_map(|it| it.last.solver).map(gauge).sum();
        SolverStats {
            members: sum(|solver| solver.members),
            busy_members: sum(|solver| solver.busy_members),
            cache_bytes: sum(|solver| solver.cache_bytes),
            ..self.solver
        }
    }

    pub fn workers(&self) -> Vec<api::Worker> {
        let describe = |Worker { last, running, finished, .. }: &Worker| api::Worker {
            name: last.name.clone(),
            cores: last.cores,
            running_jobs: *running as u32,
            finished_jobs_total: *finished,
            draining: last.phase() == Phase::Draining,
            resident_bytes: last.resident_bytes,
            fetched_bytes_total: last.fetched_bytes,
        };
        let mut workers: Vec<_> = self.workers.values().map(describe).collect();
        workers.sort_by(|a, b| a.name.cmp(&b.name));
        workers
    }
}

fn add_growth(totals: &mut SolverStats, before: SolverStats, after: SolverStats) {
    totals.member_restarts_total += after.member_restarts_total.saturating_sub(before.member_restarts_total);
    totals.queries_total += after.queries_total.saturating_sub(before.queries_total);
    totals.memory_hits_total += after.memory_hits_total.saturating_sub(before.memory_hits_total);
    totals.disk_hits_total += after.disk_hits_total.saturating_sub(before.disk_hits_total);
    totals.z3_calls_total += after.z3_calls_total.saturating_sub(before.z3_calls_total);
    totals.z3_seconds_total += (after.z3_seconds_total - before.z3_seconds_total).max(0.0);
}
