//! The query chain, the Z3 pool and the query cache. `docs/solver.md` describes them.

mod cache;
mod chain;
mod disk;
mod interval;
mod key;
mod known;
mod lower;
mod search;
mod slice;
mod tape;
#[cfg(test)]
pub mod tests;
mod text;
mod z3;

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

pub use self::chain::Solver;
pub use self::z3::{Horn, Rule, run_member};

use crate::job::Work;
use crate::job::meter::cost;
use crate::term::{Model, PathCondition, Term};

/// The hidden subcommand that makes the binary a member of the Z3 pool.
pub const MEMBER_COMMAND: &str = "z3-member";

/// Asks whether the path and the goal can hold together.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub path: &'a PathCondition,
    pub goal: Term,
    /// Where to start; variables that need not change keep their values.
    pub hint: &'a Model,
    /// Whether the hint is known to satisfy the path.
    pub hint_holds: bool,
    pub effort: Effort,
}

#[derive(Clone, Debug)]
pub enum Answer {
    /// The evaluator finds the path and the goal true in this model.
    Sat(Model),
    Unsat,
    Unknown,
}

/// A round: 0 is for a branch in passing, and each further round may take four times as long.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Effort(pub u8);

impl Effort {
    /// About what a query costs that Z3 fails on in this round.
    pub fn work(self) -> Work {
        cost::Z3_STEP * self.scale(z3::RLIMIT)
    }

    fn scale(self, budget: u64) -> u64 {
        budget << (2 * self.0.min(12))
    }
}

/// What a job's answers may depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answers {
    /// Whatever comes first: what another job found for a like query, or what Z3 finds after earlier ones.
    Fastest,
    /// Only the job's own queries. Z3 starts afresh on each, and the shared caches hold its replies word for word.
    Repeatable,
}

/// One job's use of the solver.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stats {
    pub queries: u64,
    pub cache_hits: u64,
    pub z3_calls: u64,
    pub z3_seconds: f64,
}

pub struct Config {
    /// The most Z3 processes alive at once.
    pub pool_size: usize,
    /// The folder of the sled cache; without one, answers are cached in memory only.
    pub cache: Option<PathBuf>,
    pub cache_bytes: u64,
    /// A folder that receives each Z3 query as SMT-LIB.
    pub record_queries: Option<PathBuf>,
    pub jdk_version: String,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Metrics {
    pub members: u64,
    pub busy_members: u64,
    pub member_restarts: u64,
    pub queries: u64,
    pub memory_hits: u64,
    pub disk_hits: u64,
    pub z3_calls: u64,
    pub z3_seconds: f64,
    pub cache_bytes: u64,
}

#[derive(Default)]
struct Counter(AtomicU64);

impl Counter {
    fn add(&self, amount: u64) {
        self.0.fetch_add(amount, Ordering::Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.load(Ordering::Relaxed)
    }
}

/// What all jobs share: the pool and the caches.
pub struct Shared {
    pool: z3::Pool,
    memory: cache::Memory,
    disk: disk::Disk,
    record_queries: Option<PathBuf>,
    jdk_version: String,
    queries: Counter,
    memory_hits: Counter,
    disk_hits: Counter,
    z3_calls: Counter,
    z3_micros: Counter,
}

impl Shared {
    /// Never fails: a cache that cannot be used is replaced by one in memory, and `cache_warning` says why.
    pub fn new(config: Config) -> Self {
        Self {
            pool: z3::Pool::new(config.pool_size),
            memory: cache::Memory::default(),
            disk: disk::Disk::new(config.cache, config.cache_bytes),
            record_queries: config.record_queries,
            jdk_version: config.jdk_version,
            queries: Counter::default(),
            memory_hits: Counter::default(),
            disk_hits: Counter::default(),
            z3_calls: Counter::default(),
            z3_micros: Counter::default(),
        }
    }

    pub fn cache_warning(&self) -> Option<String> {
        self.disk.warning()
    }

    pub fn metrics(&self) -> Metrics {
        let (members, busy_members) = self.pool.census();
        Metrics {
            members,
            busy_members,
            member_restarts: self.pool.losses.get(),
            queries: self.queries.get(),
            memory_hits: self.memory_hits.get(),
            disk_hits: self.disk_hits.get(),
            z3_calls: self.z3_calls.get(),
            z3_seconds: self.z3_micros.get() as f64 / 1e6,
            cache_bytes: self.disk.bytes(),
        }
    }

    /// Writes cached answers to disk; called before the process exits.
    pub fn flush(&self) {
        self.disk.flush();
    }
}

/// Fails, with a message for the user, if Z3 cannot be loaded.
pub fn z3_version() -> Result<String, String> {
    z3::library().map(|z3| z3.version())
}
