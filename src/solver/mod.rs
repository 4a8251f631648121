//! The query chain, the Z3 pool and the query cache.

use std::path::PathBuf;
use std::process::ExitCode;

/// The hidden subcommand that makes the binary a member of the Z3 pool.
pub const MEMBER_COMMAND: &str = "z3-member";

pub fn run_member() -> ExitCode {
    todo!()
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

/// What all jobs share: the pool and the caches.
pub struct Shared {}

impl Shared {
    /// Never fails: a cache that cannot be used is replaced by one in memory, and `cache_warning` says why.
    pub fn new(_config: Config) -> Self {
        Self {}
    }

    pub fn cache_warning(&self) -> Option<String> {
        None
    }

    pub fn metrics(&self) -> Metrics {
        Metrics::default()
    }

    /// Writes cached answers to disk; called before the process exits.
    pub fn flush(&self) {}
}

pub fn z3_version() -> String {
    z3::full_version().to_string()
}
