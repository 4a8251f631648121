//! What `cupper serve` and `cupper worker` share as processes: the log, the signals, and who they are.

use std::io::IsTerminal;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::signal::unix::{Signal, SignalKind, signal};

use super::settings::{LogFormat, ProcessArgs};
use crate::api;
use crate::engine::Engine;

/// A version number would not tell one build of Cupper from the next. If it cannot be read, it equals no other.
pub static EXECUTABLE: LazyLock<blake3::Hash> = LazyLock::new(|| {
    let read = |file| blake3::Hasher::new().update_reader(file).map(|hasher| hasher.finalize());
    std::fs::File::open("/proc/self/exe")
        .and_then(read)
        .unwrap_or_else(|_| blake3::hash(uuid::Uuid::new_v4().as_bytes()))
});

pub fn versions(engine: &Engine) -> api::Versions {
    api::Versions {
        cupper: env!("CARGO_PKG_VERSION").into(),
        z3: engine.z3_version.clone(),
        jdk: engine.jdk.version.clone(),
    }
}

pub struct Process {
    drain_time: Duration,
    terminate: Signal,
    interrupt: Signal,
    /// Passing a file size limit then fails the write, as a full disk does, instead of ending the process.
    _file_size: Signal,
}

impl Process {
    /// Starts the log and takes over the signals.
    pub fn start(args: &ProcessArgs) -> Result<Self, String> {
        start_log(args)?;
        let listen = |kind| signal(kind).map_err(|error| format!("cannot handle signals: {error}"));
        Ok(Self {
            drain_time: args.drain_seconds,
            terminate: listen(SignalKind::terminate())?,
            interrupt: listen(SignalKind::interrupt())?,
            _file_size: listen(SignalKind::from_raw(libc::SIGXFSZ))?,
        })
    }

    /// Waits for a signal to stop, and returns how long running jobs may then go on.
    pub async fn until_signal(&mut self) -> Duration {
        tokio::select! {
            _ = self.terminate.recv() => self.drain_time,
            _ = self.interrupt.recv() => Duration::ZERO,
        }
    }

    /// Waits for `drained`, but no longer than `patience`, nor past a second signal.
    pub async fn drain(&mut self, patience: Duration, drained: impl Future<Output = ()>) {
        tracing::info!("draining");
        tokio::select! {
            _ = tokio::time::timeout(patience, drained) => {}
            _ = self.until_signal() => {}
        }
    }
}

fn start_log(args: &ProcessArgs) -> Result<(), String> {
    // The broker's client logs each attempt to connect, and at its finest level what it sends.
    let filter = format!("async_nats=off,{}", args.log);
    let filter = tracing_subscriber::EnvFilter::try_new(filter).map_err(|error| format!("--log: {error}"))?;
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).log_internal_errors(false);
    match args.log_format {
        LogFormat::Text => log.with_target(false).with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).with_span_list(false).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}
