//! The gRPC service, its scheduler and its workers.
//!
//! A job passes `service` (the handlers), `request` (checks), `jobs` (its life in the store), `scheduler` (when it
//! runs), and then `supervisor` and `worker` (a task and a thread of its own). `watch` streams its events back.
//! `runs` makes many jobs of one program.

mod access;
mod artifacts;
mod convert;
mod dashboard;
mod entries;
mod errands;
mod jobs;
mod listen;
mod metrics;
mod program;
mod request;
mod runs;
mod scheduler;
mod service;
mod settings;
mod supervisor;
mod traces;
mod watch;
mod worker;

use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;

use tonic::transport::{Channel, Endpoint, Server};

pub use listen::serve;
pub use settings::{ServeArgs, Settings};

use crate::engine::Engine;
use crate::jdk::{Compiler, Confinement, Jdk, Replayer};
use crate::job::memory::Pool;
use crate::solver;
use crate::store::{Store, Verdicts};
use jobs::Jobs;
use runs::Runs;
use service::Service;
use settings::Policy;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    Embedded,
    Listening,
}

async fn start(settings: &Settings, policy: Policy, mode: Mode) -> Result<Service, String> {
    let jdk = Arc::new(Jdk::find(settings.jdk.as_deref()).map_err(|error| error.to_string())?);
    let (folder, warning) = match (create_data_dir(settings), mode) {
        (Ok(folder), _) => (Some(folder), None),
        (Err(problem), Mode::Embedded) => (None, Some(format!("{problem}; nothing is cached on disk"))),
        (Err(problem), Mode::Listening) => return Err(problem),
    };
    let within = |name| folder.as_ref().map(|folder| folder.join(name));
    let file = within("jobs.sqlite").filter(|_| mode == Mode::Listening);
    let in_store = |error| format!("{}: {error}", file.as_ref().map_or("memory".as_ref(), PathBuf::as_path).display());
    let store = Store::open(file.as_deref(), policy.quota()).map_err(in_store)?;

    let workers = settings.workers();
    let solver = solver::Shared::new(solver::Config {
        // Fresh jobs need a process while long ones hold theirs.
        pool_size: policy.solvers.map_or(2 * workers + 2, Into::into),
        cache: within("queries"),
        cache_bytes: policy.cache_size,
        record_queries: settings.record_queries.clone(),
        jdk_version: jdk.version.clone(),
    });
    if let Some(warning) = solver.cache_warning() {
        tracing::warn!("{warning}");
    }
    let confinement = if mode == Mode::Listening { Confinement::Required } else { Confinement::Preferred };
    let (compiler, replayer) = (Compiler::new(jdk.clone(), within("classes")), Replayer::new(jdk.clone(), confinement));
    let memory = Pool::new(policy.total_memory());
    let engine = worker::spawn(|| Engine::new(jdk, compiler, replayer, solver, memory)).await;
    let engine = engine.map_err(|panic| panic.to_string())??;
    let jobs = Jobs::open(engine, store, policy, workers).await.map_err(in_store)?;
    let runs = Runs::open(jobs.clone(), Verdicts::new(within("verdicts.sqlite"))).await.map_err(in_store)?;
    Ok(Service::new(jobs, runs, warning.into_iter().collect()))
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
    let service = start(&settings, Policy::embedded(), Mode::Embedded).await?;
    let (connect, connections) = tokio::sync::mpsc::unbounded_channel();
    let connections = tokio_stream::wrappers::UnboundedReceiverStream::new(connections);
    tokio::spawn(Server::builder().serve_with_incoming(service.grpc(), connections));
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
