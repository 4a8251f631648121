//! A real broker, workers, and links between them that can be cut. `benches/cluster` uses these too.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use parking_lot::{Condvar, Mutex};
use tempfile::TempDir;

use crate::server::harness::*;
use crate::support::{self, wait_until};

/// A child process with a folder of its own, which holds its log.
pub struct Process {
    pub folder: TempDir,
    child: Option<Child>,
}

impl Process {
    fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap(), child: None }
    }

    fn spawn(&mut self, mut command: Command) {
        self.kill();
        let log = std::fs::File::create(self.folder.path().join("log")).unwrap();
        let spawned = command.current_dir(&self.folder).stdout(Stdio::null()).stderr(log).spawn();
        self.child =
            Some(spawned.unwrap_or_else(|error| panic!("cannot run {command:?}, which `make test` gets: {error}")));
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn terminate(&self) {
        // SAFETY: kill takes plain integers, and the process is a child that has not been reaped.
        assert_eq!(unsafe { libc::kill(self.pid() as i32, libc::SIGTERM) }, 0);
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id()
    }

    fn has_exited(&mut self) -> bool {
        self.child.as_mut().unwrap().try_wait().unwrap().is_some()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        wait_until("it exits", || self.has_exited());
        self.child.take().unwrap().wait().unwrap().code()
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            child.kill().unwrap();
            child.wait().unwrap();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// A nats-server. Each start gets a new port, so those who must outlast it connect through a link.
pub struct Broker {
    pub process: Process,
    pub address: Target,
}

impl Broker {
    pub const JETSTREAM: &str = "jetstream { store_dir: disk }\n";

    /// Does not start it.
    pub fn new() -> Self {
        Self { process: Process::new(), address: Target::default() }
    }

    pub fn started() -> Self {
        let mut broker = Self::new();
        broker.start(Self::JETSTREAM);
        broker
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.process.folder.path().join(name)
    }

    pub fn start(&mut self, settings: &str) {
        std::fs::write(self.path("nats.conf"), format!("listen: \"127.0.0.1:-1\"\n{settings}")).unwrap();
        let debian = Some("/usr/sbin/nats-server").filter(|path| Path::new(path).exists());
        let mut command =
            support::command(std::env::var_os("NATS_SERVER").unwrap_or(debian.unwrap_or("nats-server").into()));
        command.args(["--config", "nats.conf"]);
        self.process.spawn(command);
        wait_until("the broker is ready", || {
            assert!(!self.process.has_exited(), "{}", self.process.log());
            self.process.log().contains("Server is ready")
        });
        let log = self.process.log();
        let address = log.lines().find_map(|line| line.split_once("client connections on "));
        *self.address.lock() = address.unwrap().1.parse().ok();
    }

    pub fn kill(&mut self) {
        *self.address.lock() = None;
        self.process.kill();
    }

    pub fn url(&self) -> String {
        format!("nats://{}", self.address.lock().unwrap())
    }
}

/// Where a link leads, for now.
pub type Target = Arc<Mutex<Option<SocketAddr>>>;

/// Passes on TCP connections. While it is cut they stay open and carry nothing, as when a cable is pulled.
#[derive(Clone)]
pub struct Link {
    pub address: SocketAddr,
    is_cut: Arc<(Mutex<bool>, Condvar)>,
}

impl Link {
    pub fn to(target: &Target) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let link = Self { address: listener.local_addr().unwrap(), is_cut: Arc::default() };
        let (inside, target) = (link.clone(), target.clone());
        std::thread::spawn(move || {
            for near in listener.incoming().flatten() {
                let target = *target.lock();
                if let Some(far) = target.and_then(|address| TcpStream::connect(address).ok()) {
                    inside.carry(near.try_clone().unwrap(), far.try_clone().unwrap());
                    inside.carry(far, near);
                }
            }
        });
        link
    }

    fn carry(&self, mut from: TcpStream, mut to: TcpStream) {
        let shared = self.is_cut.clone();
        std::thread::spawn(move || {
            let ((is_cut, mended), mut buffer, _) = (&*shared, [0; 16 << 10], to.set_nodelay(true));
            loop {
                let count = from.read(&mut buffer).unwrap_or(0);
                mended.wait_while(&mut is_cut.lock(), |is_cut| *is_cut);
                if count == 0 || to.write_all(&buffer[..count]).is_err() {
                    return to.shutdown(Shutdown::Both);
                }
            }
        });
    }

    pub fn set_cut(&self, is_cut: bool) {
        *self.is_cut.0.lock() = is_cut;
        self.is_cut.1.notify_all();
    }

    pub fn url(&self) -> String {
        format!("nats://{}", self.address)
    }
}

/// A `cupper worker` of one core.
pub struct Worker {
    pub process: Process,
    flags: Vec<String>,
}

impl Worker {
    /// Does not wait until it has joined.
    pub fn started(url: &str, flags: &[&str]) -> Self {
        Self::started_as(support::cupper(), url, flags)
    }

    /// `command` runs Cupper.
    pub fn started_as(command: Command, url: &str, flags: &[&str]) -> Self {
        let flags = [&["worker", "--workers", "1", "--data-dir", ".", "--nats", url], flags].concat();
        let mut worker = Self { process: Process::new(), flags: flags.iter().map(ToString::to_string).collect() };
        worker.start_as(command);
        worker
    }

    fn start_as(&mut self, mut command: Command) {
        command.args(&self.flags);
        self.process.spawn(command);
    }

    /// Kills it first.
    pub fn restart(&mut self) {
        self.start_as(support::cupper());
    }
}

pub fn front(url: &str, flags: &[&str]) -> Server {
    Server::started(&[&["--nats", url], flags].concat())
}

pub async fn workers(front: &Server) -> api::ListWorkersResponse {
    let mut client = api::cluster_client::ClusterClient::new(front.channel());
    client.list_workers(api::ListWorkersRequest {}).await.unwrap().into_inner()
}

pub async fn until_joined(front: &Server, count: usize) {
    until("the workers have joined", async || workers(front).await.workers.len() == count).await;
}

/// What must not depend on where and when a job ran.
pub fn essence(outcome: api::Outcome) -> api::Outcome {
    let effort =
        outcome.statistics.map(|statistics| api::Statistics { effort: statistics.effort, ..Default::default() });
    api::Outcome { wall_seconds: 0.0, compile_seconds: 0.0, statistics: effort, ..outcome }
}

/// Jobs of every verdict, which effort ends and not time.
pub fn assortment() -> Vec<api::JobSpec> {
    let with_effort = |name, effort| limited(name, |limits| limits.effort = Some(effort));
    vec![
        with_effort("Small", 1.0),
        with_effort("Failing", 1.0),
        with_effort("Arithmetic", 1.0),
        with_effort("Endless", 0.02),
        unmerged(with_effort("Bushy", 0.02)),
        spec_of(vec![file("Broken.class", "no class")]),
    ]
}

/// The same job, in a program that also holds this file.
pub fn with_file(mut spec: api::JobSpec, name: &str, data: impl Into<Vec<u8>>) -> api::JobSpec {
    spec.program.as_mut().unwrap().files.push(api::File { display_only: true, ..file(name, data) });
    spec
}
