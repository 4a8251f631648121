//! The gRPC service, its scheduler and its workers.
//!
//! A job passes `service` (the handlers), `request` (checks), `jobs` (its life in the store), `scheduler` (when it
//! runs), and then `supervisor` and `worker` (a task and a thread of its own). `watch` streams its events back.
//! `runs` makes many jobs of one program. With a broker, `cluster` takes the scheduler's place, and the supervisor is in
//! another process.

mod access;
mod artifacts;
mod cluster;
mod convert;
mod dashboard;
mod entries;
mod errands;
mod jobs;
mod journal;
mod listen;
mod metrics;
mod process;
mod program;
mod request;
mod runs;
mod scheduler;
mod service;
mod settings;
mod statuses;
mod supervisor;
mod traces;
mod turns;
mod watch;
mod worker;

use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tonic::transport::{Channel, Endpoint, Server};

pub use cluster::work;
pub use listen::serve;
pub use settings::{BackupArgs, ServeArgs, Settings, WorkerArgs};

use crate::engine::Engine;
use crate::jdk::{Compiler, Confinement, Jdk, Replayer};
use crate::job::memory::Pool;
use crate::solver;
use crate::store::{Store, Verdicts};
use jobs::{Executor, Jobs};
use runs::Runs;
use scheduler::Scheduler;
use service::Service;
use settings::{Policy, Resources};

const STORE_FILE: &str = "jobs.sqlite";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Embedded,
    Listening,
}

/// With `cluster`, it runs no job itself.
async fn start(
    settings: &Settings,
    policy: Policy,
    mode: Mode,
    cluster: Option<cluster::Front>,
) -> Result<Service, String> {
    let jdk = Arc::new(Jdk::find(settings.jdk.as_deref()).map_err(|error| error.to_string())?);
    let (folder, warning) = match (create_data_dir(settings), mode) {
        (Ok(folder), _) => (Some(folder), None),
        (Err(problem), Mode::Embedded) => (None, Some(format!("{problem}; nothing is cached on disk"))),
        (Err(problem), Mode::Listening) => return Err(problem),
    };
    let within = |name| folder.as_ref().map(|folder| folder.join(name));
    let file = within(STORE_FILE).filter(|_| mode == Mode::Listening);
    let in_store = |error| format!("{}: {error}", file.as_ref().map_or("memory".as_ref(), PathBuf::as_path).display());
    let store = Store::open(file.as_deref(), policy.quota()).map_err(in_store)?;

    let confinement = if mode == Mode::Listening { Confinement::Required } else { Confinement::Preferred };
    let engine = start_engine(jdk, settings, &policy.resources, folder.as_deref(), confinement).await?;
    let executor = match cluster {
        Some(front) => Executor::Cluster(Arc::new(front)),
        None => Executor::Local(Arc::new(Scheduler::new(settings.workers()))),
    };
    let jobs = Jobs::open(engine, store, policy, executor).await.map_err(in_store)?;
    let runs = Runs::open(jobs.clone(), Verdicts::new(within("verdicts.sqlite"))).await.map_err(in_store)?;
    Ok(Service::new(jobs, runs, warning.into_iter().collect()))
}

/// Its caches go in `folder`.
async fn start_engine(
    jdk: Arc<Jdk>,
    settings: &Settings,
    resources: &Resources,
    folder: Option<&Path>,
    confinement: Confinement,
) -> Result<Engine, String> {
    let within = |name| folder.map(|folder| folder.join(name));
    let solver = solver::Shared::new(solver::Config {
        // Fresh jobs need a process while long ones hold theirs.
        pool_size: resources.solvers.map_or(2 * settings.workers() + 2, Into::into),
        cache: within("queries"),
        cache_bytes: resources.cache_size,
        record_queries: settings.record_queries.clone(),
        jdk_version: jdk.version.clone(),
    });
    if let Some(warning) = solver.cache_warning() {
        tracing::warn!("{warning}");
    }
    let (compiler, replayer) = (Compiler::new(jdk.clone(), within("classes")), Replayer::new(jdk.clone(), confinement));
    let memory = Pool::new(resources.total_memory());
    let engine = worker::spawn(|| Engine::new(jdk, compiler, replayer, solver, memory)).await;
    engine.map_err(|panic| panic.to_string())?
}

/// `cupper backup`. The error is fit to show to the user.
pub fn back_up(args: BackupArgs) -> Result<(), String> {
    let folder = Settings { data_dir: args.data_dir, ..Settings::default() }.data_dir();
    crate::store::back_up(&folder.ok_or("there is no home folder; pass --data-dir")?.join(STORE_FILE), &args.file)
}

/// What to add to the message of a TLS handshake that failed, where `flag` names the certificate to trust. The names in
/// it are rustls's, which has no type for them that its users' errors pass on.
pub fn certificate_advice(error: &str, flag: &str) -> String {
    const MAKE: &str = "openssl req -x509 -newkey rsa:2048 -nodes -days 365 -keyout key.pem -out cert.pem -subj /CN=HOST \
                        -addext subjectAltName=DNS:HOST -addext basicConstraints=critical,CA:FALSE";
    if error.contains("CaUsedAsEndEntity") {
        format!(
            "\nIts certificate is an authority's, as `openssl req -x509` makes by default. Give it one made like this, \
             with its name for HOST (or IP:ADDRESS for DNS:HOST), and pass that to {flag}:\n  {MAKE}"
        )
    } else if error.contains("not valid for") {
        format!("\nIts certificate must have that name in its subjectAltName, as this one does for HOST:\n  {MAKE}")
    } else if error.contains("UnknownIssuer") {
        format!("; pass its certificate, or its authority's, to {flag}")
    } else {
        String::new()
    }
}

fn create_data_dir(settings: &Settings) -> Result<PathBuf, String> {
    let folder = settings.data_dir().ok_or("there is no home folder; pass --data-dir")?;
    let created = std::fs::DirBuilder::new().recursive(true).mode(0o700).create(&folder);
    created.map_err(|error| format!("cannot create the data folder {}: {error}", folder.display()))?;
    Ok(folder)
}

/// The service inside this process, with its jobs in memory and no port.
pub struct Embedded {
    jobs: Arc<Jobs>,
    channel: Channel,
}

/// The error is fit to show to the user.
pub async fn embedded(settings: Settings) -> Result<Embedded, String> {
    let service = start(&settings, Policy::embedded(), Mode::Embedded, None).await?;
    let (connect, connections) = tokio::sync::mpsc::unbounded_channel();
    let connections = tokio_stream::wrappers::UnboundedReceiverStream::new(connections);
    let server = Server::builder().layer(statuses::layer(&service.jobs.store));
    tokio::spawn(server.serve_with_incoming(service.grpc(), connections));
    let connector = tower::service_fn(move |_| {
        let (near, far) = tokio::io::duplex(1 << 20);
        let connected = connect.send(std::io::Result::Ok(far)).map_err(|_| "the embedded service has stopped");
        std::future::ready(connected.map(|()| hyper_util::rt::TokioIo::new(near)))
    });
    let channel = Endpoint::from_static("http://embedded").connect_with_connector_lazy(connector);
    Ok(Embedded { jobs: service.jobs, channel })
}

impl Embedded {
    pub fn channel(&self) -> Channel {
        self.channel.clone()
    }

    /// Abandons unfinished jobs and writes the query cache to disk.
    pub async fn shutdown(self) {
        self.jobs.stop().await;
        self.jobs.engine.solver.flush();
    }
}
