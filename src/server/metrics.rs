//! The server's numbers, for GetStats and for Prometheus.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::scheduler::Load;
use crate::api::{self, Verdict};
use crate::engine::Engine;
use crate::job::memory;
use crate::store;

pub struct Metrics {
    began: Instant,
    /// By the verdict's number.
    verdicts: [AtomicU64; 5],
    queue_seconds: Histogram,
    job_seconds: Histogram,
}

pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Safe => "safe",
        Verdict::Violation => "violation",
        Verdict::Unknown | Verdict::Unspecified => "unknown",
        Verdict::Error => "error",
    }
}

pub fn solver_stats(engine: &Engine) -> api::SolverStats {
    let solver = engine.solver.metrics();
    api::SolverStats {
        members: solver.members,
        busy_members: solver.busy_members,
        member_restarts_total: solver.member_restarts,
        queries_total: solver.queries,
        memory_hits_total: solver.memory_hits,
        disk_hits_total: solver.disk_hits,
        z3_calls_total: solver.z3_calls,
        z3_seconds_total: solver.z3_seconds,
        cache_bytes: solver.cache_bytes,
    }
}

impl Metrics {
    pub fn new() -> Self {
        let seconds = || Histogram::new(exponential_buckets(0.001, 4.0, 12));
        let verdicts = Default::default();
        Self { began: Instant::now(), verdicts, queue_seconds: seconds(), job_seconds: seconds() }
    }

    pub fn finished(&self, job: &store::Job, outcome: &api::Outcome) {
        self.verdicts[outcome.verdict() as usize].fetch_add(1, Ordering::Relaxed);
        if let Some(started) = job.started {
            self.queue_seconds.observe((started - job.created).max(0) as f64 / 1e6);
            self.job_seconds.observe(outcome.wall_seconds);
        }
    }

    fn total(&self, verdict: Verdict) -> u64 {
        self.verdicts[verdict as usize].load(Ordering::Relaxed)
    }

    pub fn stats(&self, load: Load, solver: api::SolverStats, watchers: u64, store_bytes: u64) -> api::Stats {
        api::Stats {
            uptime_seconds: self.began.elapsed().as_secs_f64(),
            workers: load.workers as u32,
            busy_workers: load.running.min(load.workers) as u32,
            queued_jobs: load.queued as u64,
            running_jobs: load.started as u64,
            watchers,
            safe_total: self.total(Verdict::Safe),
            violation_total: self.total(Verdict::Violation),
            unknown_total: self.total(Verdict::Unknown),
            error_total: self.total(Verdict::Error),
            solver: Some(solver),
            resident_bytes: memory::resident_bytes(std::process::id()).unwrap_or(0),
            store_bytes,
        }
    }

    /// In the OpenMetrics text format.
    pub fn exposition(
        &self,
        stats: &api::Stats,
        cluster: &api::ListWorkersResponse,
    ) -> Result<String, std::fmt::Error> {
        let solver = stats.solver.unwrap_or_default();
        let mut registry = Registry::with_prefix("cupper");
        for (name, help, value) in [
            ("queued_jobs", "Jobs that have not started", stats.queued_jobs),
            ("running_jobs", "Jobs that have started and not finished", stats.running_jobs),
            ("workers", "Workers", stats.workers.into()),
            ("busy_workers", "Workers that are running a job", stats.busy_workers.into()),
            ("watchers", "Open calls that follow jobs", stats.watchers),
            ("solver_processes", "Z3 processes", solver.members),
            ("busy_solver_processes", "Z3 processes that are solving", solver.busy_members),
            ("query_cache_bytes", "The size of the query cache", solver.cache_bytes),
            ("store_bytes", "The size of jobs, events and blobs", stats.store_bytes),
            ("resident_bytes", "The server's own resident memory", stats.resident_bytes),
        ] {
            registry.register(name, help, ConstGauge::new(value as i64));
        }
        for (name, help, value) in [
            ("queries", "Solver queries", solver.queries_total),
            ("memory_cache_hits", "Queries answered from memory", solver.memory_hits_total),
            ("disk_cache_hits", "Queries answered from disk", solver.disk_hits_total),
            ("solver_calls", "Queries that reached Z3", solver.z3_calls_total),
            ("solver_restarts", "Z3 processes that were replaced", solver.member_restarts_total),
        ] {
            registry.register(name, help, ConstCounter::new(value));
        }
        registry.register("solver_seconds", "Time spent in Z3", ConstCounter::new(solver.z3_seconds_total));
        let verdicts = Family::<[(&str, &str); 1], Counter>::default();
        for verdict in [Verdict::Safe, Verdict::Violation, Verdict::Unknown, Verdict::Error] {
            verdicts.get_or_create(&[("verdict", verdict_name(verdict))]).inc_by(self.total(verdict));
        }
        registry.register("verdicts", "Finished jobs", verdicts);
        registry.register("queue_seconds", "The time from submission to start", self.queue_seconds.clone());
        registry.register("job_seconds", "The running time of jobs", self.job_seconds.clone());
        if cluster.has_broker {
            register_cluster(&mut registry, cluster);
        }
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &registry)?;
        Ok(text)
    }
}

fn register_cluster(registry: &mut Registry, cluster: &api::ListWorkersResponse) {
    type Reading = fn(&api::Worker) -> u64;
    let connected = ConstGauge::new(i64::from(cluster.broker_connected));
    registry.register("broker_connected", "Whether the broker can be reached", connected);
    registry.register("worker_processes", "Workers that have joined", ConstGauge::new(cluster.workers.len() as i64));
    registry.register("lost_workers", "Workers that went silent", ConstCounter::new(cluster.lost_workers_total));
    let label = |worker: &api::Worker| [("worker", worker.name.replace(['"', '\\', '\n'], "_"))];
    let gauges: [(_, _, Reading); 4] = [
        ("worker_cores", "How many jobs a worker runs at once", |worker| worker.cores.into()),
        ("worker_running_jobs", "A worker's jobs", |worker| worker.running_jobs.into()),
        ("worker_draining", "Whether a worker takes no more jobs", |worker| worker.draining.into()),
        ("worker_resident_bytes", "A worker's resident memory", |worker| worker.resident_bytes),
    ];
    for (name, help, read) in gauges {
        let family = Family::<_, Gauge>::default();
        cluster.workers.iter().for_each(|worker| _ = family.get_or_create(&label(worker)).set(read(worker) as i64));
        registry.register(name, help, family);
    }
    let counters: [(_, _, Reading); 2] = [
        ("worker_finished_jobs", "Jobs that a worker has finished", |worker| worker.finished_jobs_total),
        ("worker_fetched_bytes", "Programs that a worker has fetched", |worker| worker.fetched_bytes_total),
    ];
    for (name, help, read) in counters {
        let family = Family::<_, Counter>::default();
        cluster.workers.iter().for_each(|worker| _ = family.get_or_create(&label(worker)).inc_by(read(worker)));
        registry.register(name, help, family);
    }
}
