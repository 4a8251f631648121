//! What can be set, each by a flag and an environment variable.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use crate::job::Feature;
use crate::store::{Quota, Retention};

const MIB: u64 = 1 << 20;
const DAY: Duration = Duration::from_secs(86_400);

/// The most bytes in one request.
pub const REQUEST_BYTES: usize = 16 << 20;

/// What an embedded service and a listening one have in common.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Settings {
    /// The folder for caches and a server's jobs [default: $XDG_DATA_HOME/cupper or ~/.local/share/cupper]
    #[arg(long, env = "CUPPER_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// The JDK that programs run on [default: $JAVA_HOME, or the one on the PATH]
    #[arg(long, env = "CUPPER_JDK", value_name = "DIR")]
    pub jdk: Option<PathBuf>,
    /// How many jobs run at once [default: the number of cores]
    #[arg(long, env = "CUPPER_WORKERS", value_name = "N")]
    pub workers: Option<NonZeroUsize>,
    /// Write each query that reaches Z3 to this folder, as SMT-LIB
    #[arg(long, env = "CUPPER_RECORD_QUERIES", value_name = "DIR")]
    pub record_queries: Option<PathBuf>,
}

impl Settings {
    pub(super) fn data_dir(&self) -> Option<PathBuf> {
        let shared = std::env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let shared = shared.or_else(|| Some(std::env::home_dir()?.join(".local/share")));
        self.data_dir.clone().or_else(|| Some(shared?.join("cupper")))
    }

    pub(super) fn workers(&self) -> usize {
        self.workers.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct ServeArgs {
    /// The address of the API, the dashboard and the metrics
    #[arg(long, env = "CUPPER_LISTEN", value_name = "HOST:PORT", default_value = "127.0.0.1:7878")]
    pub(super) listen: String,
    #[command(flatten)]
    pub(super) settings: Settings,
    #[command(flatten)]
    pub(super) process: ProcessArgs,
    #[command(flatten)]
    pub(super) access: AccessArgs,
    #[command(flatten)]
    pub(super) policy: Policy,
    #[command(flatten)]
    pub(super) nats: NatsArgs,
    /// How long a worker may be silent before its jobs start over on others
    #[arg(long, env = "CUPPER_LEASE_SECONDS", value_name = "SECONDS", default_value = "10", value_parser = lease)]
    pub(super) lease_seconds: Duration,
}

#[derive(Clone, Debug, clap::Args)]
#[command(mut_arg("nats", |flag| flag.required(true).help("The front's broker, such as nats://127.0.0.1:4222")))]
pub struct WorkerArgs {
    #[command(flatten)]
    pub(super) settings: Settings,
    #[command(flatten)]
    pub(super) process: ProcessArgs,
    #[command(flatten)]
    pub(super) resources: Resources,
    #[command(flatten)]
    pub(super) nats: NatsArgs,
}

#[derive(Clone, Debug, clap::Args)]
pub struct BackupArgs {
    /// The file to write, which must be new
    pub(super) file: PathBuf,
    /// The server's folder [default: $XDG_DATA_HOME/cupper or ~/.local/share/cupper]
    #[arg(long, env = "CUPPER_DATA_DIR", value_name = "DIR")]
    pub(super) data_dir: Option<PathBuf>,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct NatsArgs {
    /// Leave all jobs to the workers on this NATS broker, such as nats://127.0.0.1:4222
    #[arg(long, env = "CUPPER_NATS", value_name = "URL", hide_env_values = true)]
    pub nats: Option<String>,
    /// A NATS credentials file, with a user's JWT and seed
    #[arg(long, env = "CUPPER_NATS_CREDS", value_name = "FILE", requires = "nats")]
    pub nats_creds: Option<PathBuf>,
    /// Require TLS of the broker, and trust this PEM certificate
    #[arg(long, env = "CUPPER_NATS_CA_CERT", value_name = "FILE", requires = "nats")]
    pub nats_ca_cert: Option<PathBuf>,
    /// A client certificate in PEM, for a broker that asks for one
    #[arg(long, env = "CUPPER_NATS_CERT", value_name = "FILE", requires_all = ["nats", "nats_key"])]
    pub nats_cert: Option<PathBuf>,
    /// That certificate's private key in PEM
    #[arg(long, env = "CUPPER_NATS_KEY", value_name = "FILE", requires = "nats_cert")]
    pub nats_key: Option<PathBuf>,
}

#[derive(Clone, Debug, clap::Args)]
pub struct ProcessArgs {
    /// How long SIGTERM lets running jobs go on; the rest start over
    #[arg(long, env = "CUPPER_DRAIN_SECONDS", value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub(super) drain_seconds: Duration,
    #[arg(long, env = "CUPPER_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    /// How to write the log, which goes to standard error
    pub(super) log_format: LogFormat,
    /// A level, or a filter such as `info,tower_http=debug`
    #[arg(long, env = "CUPPER_LOG", value_name = "FILTER", default_value = "info")]
    pub(super) log: String,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Access")]
pub struct AccessArgs {
    /// A file of `NAME TOKEN` lines; every client must then send a token. Required beyond loopback
    #[arg(long, env = "CUPPER_TOKENS_FILE", value_name = "FILE")]
    pub tokens_file: Option<PathBuf>,
    /// A certificate chain in PEM. Required beyond loopback, unless waived
    #[arg(long, env = "CUPPER_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key in PEM
    #[arg(long, env = "CUPPER_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Listen beyond loopback without TLS, as behind a proxy that provides it
    #[arg(long, env = "CUPPER_ALLOW_PLAINTEXT")]
    pub allow_plaintext: bool,
    /// A host name under which a proxy offers this server
    #[arg(long, env = "CUPPER_ALLOW_HOST", value_name = "NAME", value_delimiter = ',', requires = "tokens_file")]
    pub allow_host: Vec<String>,
}

/// What a server grants its jobs and its clients.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Policy {
    /// The time of a job that asks for none
    #[arg(long, env = "CUPPER_TIMEOUT", value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
    /// The most time that a job may ask for
    #[arg(long, env = "CUPPER_MAX_TIMEOUT", value_name = "SECONDS", default_value = "3600", value_parser = seconds)]
    pub max_timeout: Duration,
    /// The memory of a job that asks for none
    #[arg(long, env = "CUPPER_MEMORY", value_name = "MIB", default_value = "2048", value_parser = mebibytes)]
    pub memory: u64,
    /// The most memory that a job may ask for
    #[arg(long, env = "CUPPER_MAX_MEMORY", value_name = "MIB", default_value = "8192", value_parser = mebibytes)]
    pub max_memory: u64,
    /// The exploration events kept for a job that asks for no number
    #[arg(long, env = "CUPPER_TREE_EVENTS", value_name = "N", default_value = "20000")]
    pub tree_events: u64,
    /// The most exploration events that a job may ask for
    #[arg(long, env = "CUPPER_MAX_TREE_EVENTS", value_name = "N", default_value = "1000000")]
    pub max_tree_events: u64,
    /// The most files in a program
    #[arg(long, env = "CUPPER_MAX_FILES", value_name = "N", default_value = "100000")]
    pub max_files: u64,
    /// The most that the files of a program may hold
    #[arg(long, env = "CUPPER_MAX_PROGRAM_SIZE", value_name = "MIB", default_value = "1024", value_parser = mebibytes)]
    pub max_program_size: u64,
    /// The most that the jars of a program may unpack to
    #[arg(long, env = "CUPPER_MAX_INFLATED_SIZE", value_name = "MIB", default_value = "4096", value_parser = mebibytes)]
    pub max_inflated_size: u64,
    /// The most unfinished jobs of one token
    #[arg(long, env = "CUPPER_MAX_QUEUED_JOBS", value_name = "N", default_value = "100000")]
    pub max_queued_jobs: u64,
    /// The most watch, wait and download calls that one token has open
    #[arg(long, env = "CUPPER_MAX_WATCHERS", value_name = "N", default_value = "10000")]
    pub max_watchers: u64,
    /// A job fails once the server, or its worker, has died this often while running it
    #[arg(long, env = "CUPPER_MAX_CRASHES", value_name = "N", default_value = "5")]
    pub max_crashes: std::num::NonZeroU32,
    /// The most that the jobs and blobs of one token take up; its oldest jobs make way
    #[arg(long, env = "CUPPER_MAX_STORE_SIZE", value_name = "MIB", default_value = "10240", value_parser = mebibytes)]
    pub max_store_size: u64,
    /// New jobs and blobs are refused when the disk has less than this free
    #[arg(long, env = "CUPPER_MIN_FREE_SPACE", value_name = "MIB", default_value = "64", value_parser = mebibytes)]
    pub min_free_space: u64,
    /// How long a finished job is kept
    #[arg(long, env = "CUPPER_KEEP_DAYS", value_name = "DAYS", default_value = "30", value_parser = days)]
    pub keep_days: Duration,
    /// How many finished jobs of one token are kept
    #[arg(long, env = "CUPPER_KEEP_JOBS", value_name = "N", default_value = "200000")]
    pub keep_jobs: u64,
    /// Switch off a mechanism of the engine for every job
    #[arg(long, env = "CUPPER_DISABLE", value_name = "FEATURE", value_delimiter = ',', value_parser = feature)]
    pub disable: Vec<Feature>,
    #[command(flatten)]
    pub resources: Resources,
}

/// What the engine may take of its machine.
#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct Resources {
    /// The most memory that all running jobs hold together; beyond it the largest give up work [default: half the machine's]
    #[arg(long, env = "CUPPER_TOTAL_MEMORY", value_name = "MIB", value_parser = mebibytes)]
    total_memory: Option<u64>,
    /// The most that the query cache takes up on disk
    #[arg(long, env = "CUPPER_CACHE_SIZE", value_name = "MIB", default_value = "1024", value_parser = mebibytes)]
    pub cache_size: u64,
    /// The most Z3 processes [default: twice the workers, plus two]
    #[arg(long, env = "CUPPER_SOLVERS", value_name = "N")]
    pub solvers: Option<NonZeroUsize>,
}

impl Resources {
    /// The rest is left to Z3 processes and JVMs.
    pub fn total_memory(&self) -> u64 {
        self.total_memory.unwrap_or(machine_memory() / 2)
    }
}

impl Policy {
    /// A server's defaults without its ceilings: the only client is the user.
    pub fn embedded() -> Self {
        use clap::{Args, FromArgMatches};
        let command = Self::augment_args(clap::Command::new("policy")).mut_args(|flag| flag.env(None));
        let defaults = Self::from_arg_matches(&command.get_matches_from(["policy"])).expect("the defaults are valid");
        Self {
            max_timeout: 365 * DAY,
            max_memory: u64::MAX,
            max_tree_events: u64::MAX,
            max_program_size: 8192 * MIB,
            keep_jobs: 1000,
            ..defaults
        }
    }

    pub fn quota(&self) -> Quota {
        Quota {
            unfinished_jobs: self.max_queued_jobs,
            bytes: self.max_store_size,
            program_bytes: self.max_program_size,
            inflated_bytes: self.max_inflated_size,
            reserve_bytes: self.min_free_space,
        }
    }

    pub fn retention(&self) -> Retention {
        Retention { age: self.keep_days, jobs: self.keep_jobs }
    }
}

fn machine_memory() -> u64 {
    // SAFETY: sysconf takes plain integers.
    unsafe { (libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE)) as u64 }
}

fn duration(text: &str, unit: Duration) -> Result<Duration, String> {
    let count: f64 = text.parse().map_err(|_| "not a number")?;
    let duration = Duration::try_from_secs_f64(count * unit.as_secs_f64()).ok();
    duration.filter(|&duration| duration <= 36_500 * DAY).ok_or("negative, or more than a century".into())
}

fn seconds(text: &str) -> Result<Duration, String> {
    duration(text, Duration::from_secs(1))
}

fn lease(text: &str) -> Result<Duration, String> {
    Some(seconds(text)?).filter(|lease| lease.as_secs() >= 1).ok_or("less than a second".into())
}

fn days(text: &str) -> Result<Duration, String> {
    duration(text, DAY)
}

fn mebibytes(text: &str) -> Result<u64, std::num::ParseIntError> {
    Ok(u64::from(text.parse::<u32>()?) * MIB)
}

pub fn feature_names() -> Vec<String> {
    <Feature as strum::VariantArray>::VARIANTS.iter().map(Feature::to_string).collect()
}

pub fn feature(name: &str) -> Result<Feature, String> {
    name.parse().map_err(|_| format!("no feature is called {name:?}; there are {}", feature_names().join(", ")))
}
