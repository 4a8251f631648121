//! The warm javac.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use blake3::Hash;
use parking_lot::{Condvar, Mutex};

use super::child::{FAILURE, FIND_CLASS, HOST_CLASSES, Jvm, LIST_PACKAGE, Launch, Link, Message, POLL, SUCCESS};
use super::classes::Classes;
use super::compile_cache::CompileCache;
use super::sandbox::Sandbox;
use super::{Error, Jdk, VERIFIER_CLASSES};
use crate::job::{Cancel, Classpath, Deadline, File};
use crate::program::digest_of;

const CACHE_BYTES: u64 = 256 << 20;
/// How many stay warm, and how many one client may use at once.
const WARM_JVMS: usize = 2;
/// The others go to clients that have none, so that nobody waits for another client's slow compilations.
const MAX_JVMS: usize = 16;
/// A cold javac takes about a second, so a job does better to wait this long for the warm one.
const PATIENCE: Duration = Duration::from_secs(2);
/// How long javac may go on after its job has given up, before it is killed.
const GRACE: Duration = Duration::from_secs(10);
const LAUNCH: Launch = Launch {
    main_class: "cupper.host.CompilerHost",
    path_option: "-Djava.class.path=",
    flags: &["-Xss16m", "-XX:+ExitOnOutOfMemoryError"],
};

#[derive(Default)]
struct Pool {
    idle: Vec<Jvm>,
    /// What is being compiled, and for which client. A job with the same sources waits for the result.
    busy: HashMap<Hash, Arc<str>>,
}

impl Pool {
    fn has_jvm_for(&self, client: &str, waited: Duration) -> bool {
        let own = self.busy.values().filter(|other| ***other == *client).count();
        let most = if own == 0 { MAX_JVMS } else { WARM_JVMS };
        let may_start = self.busy.is_empty() || self.busy.len() < most && waited > PATIENCE;
        own < WARM_JVMS && (may_start || !self.idle.is_empty())
    }
}

pub struct Compiler {
    shared: Arc<Shared>,
    client: Arc<str>,
}

struct Shared {
    jdk: Arc<Jdk>,
    sandbox: OnceLock<Option<Sandbox>>,
    cache: CompileCache,
    pool: Mutex<Pool>,
    released: Condvar,
}

impl Compiler {
    /// Starts no JVM until one is needed. `cache` is a folder for compiled classes.
    pub fn new(jdk: Arc<Jdk>, cache: Option<PathBuf>) -> Self {
        let cache = CompileCache::new(cache, CACHE_BYTES);
        let (sandbox, pool, released) = Default::default();
        Self { shared: Arc::new(Shared { jdk, sandbox, cache, pool, released }), client: Arc::default() }
    }

    /// The same compiler, with the share of its JVMs that `client` has.
    pub fn for_client(&self, client: &str) -> Self {
        Self { shared: self.shared.clone(), client: client.into() }
    }

    /// Returns the class files of `sources`, which never include a `Verifier`. The error is fit to show to the user.
    pub fn compile(
        &self,
        sources: &[File],
        classpath: &Classpath,
        encoding: Option<&str>,
        deadline: &Deadline,
    ) -> Result<Vec<File>, Error> {
        let sources: Vec<&File> = sources.iter().filter(|source| is_wanted(source)).collect();
        if sources.is_empty() {
            return Ok(Vec::new());
        }
        let encoding = encoding.unwrap_or("UTF-8");
        let key = self.key(&sources, classpath, encoding);
        if let Some(classes) = self.shared.cache.get(key) {
            return Ok(classes);
        }
        let turn = self.wait_for_turn(key, deadline).ok_or_else(too_slow)?;
        if let Some(classes) = self.shared.cache.get(key) {
            return Ok(classes);
        }

        let classes = Classes::new(classpath, &self.shared.jdk)?;
        let mut request = Message::default();
        request.field(encoding).count(sources.len());
        for source in sources {
            request.field(&source.name).field(&source.bytes);
        }
        finish_anyway(deadline, move |extended| turn.compile(&request, &classes, extended))
    }

    fn wait_for_turn(&self, key: Hash, deadline: &Deadline) -> Option<Turn> {
        let arrived = Instant::now();
        let mut pool = self.shared.pool.lock();
        while !deadline.passed() {
            if !pool.busy.contains_key(&key) && pool.has_jvm_for(&self.client, arrived.elapsed()) {
                pool.busy.insert(key, self.client.clone());
                return Some(Turn { shared: self.shared.clone(), key, jvm: pool.idle.pop() });
            }
            self.shared.released.wait_for(&mut pool, POLL);
        }
        None
    }

    fn key(&self, sources: &[&File], classpath: &Classpath, encoding: &str) -> Hash {
        let mut hasher = blake3::Hasher::new();
        let mut add = |bytes: &[u8]| {
            hasher.update(&bytes.len().to_le_bytes()).update(bytes);
        };
        add(format!("{} {} {encoding}", self.shared.jdk.version, sources.len()).as_bytes());
        HOST_CLASSES.iter().chain(VERIFIER_CLASSES).for_each(|(_, bytes)| add(bytes));
        for source in sources {
            add(base_name(source).as_bytes());
            add(digest_of(source).as_bytes());
        }
        let files = classpath.classes.iter().chain(classpath.jars.iter().map(|jar| &jar.file));
        files.for_each(|file| add(digest_of(file).as_bytes()));
        hasher.finalize()
    }
}

/// The right to compile `key`, with a warm JVM if there was one.
struct Turn {
    shared: Arc<Shared>,
    key: Hash,
    jvm: Option<Jvm>,
}

impl Turn {
    fn compile(mut self, request: &Message, classes: &Classes, deadline: &Deadline) -> Result<Vec<File>, Error> {
        loop {
            let warm = self.jvm.is_some();
            let mut jvm = self.jvm.take().map_or_else(|| self.start(), Ok)?;
            match converse(&mut jvm.link(deadline), request, classes) {
                Ok(result) => {
                    self.jvm = Some(jvm);
                    return result.inspect(|classes| self.shared.cache.put(self.key, classes));
                }
                Err(error) if error.kind() == ErrorKind::TimedOut => return Err(too_slow()),
                // It may have died of something else than this job.
                Err(_) if warm => {}
                Err(_) => return Err(Error(format!("javac stopped with {}", jvm.post_mortem()))),
            }
        }
    }

    fn start(&self) -> Result<Jvm, Error> {
        let Shared { jdk, sandbox, .. } = &*self.shared;
        let jvm = Jvm::start(jdk, &LAUNCH, sandbox.get_or_init(|| Sandbox::new(jdk)).as_ref(), None);
        jvm.map_err(|error| Error(format!("cannot start {}: {error}", jdk.java().display())))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut pool = self.shared.pool.lock();
        pool.busy.remove(&self.key);
        if pool.idle.len() < WARM_JVMS {
            pool.idle.extend(self.jvm.take());
        }
        self.shared.released.notify_all();
    }
}

/// Waits for `work` until the deadline, and then leaves it a while longer. Were javac killed with each job that is
/// short of time or cancelled, a run of such jobs would never get it warm.
fn finish_anyway(
    deadline: &Deadline,
    work: impl FnOnce(&Deadline) -> Result<Vec<File>, Error> + Send + 'static,
) -> Result<Vec<File>, Error> {
    let (sender, result) = mpsc::channel();
    let abandon = Cancel::default();
    let extended = Deadline { at: deadline.at + GRACE, cancel: abandon.clone() };
    std::thread::spawn(move || sender.send(work(&extended)));
    while !deadline.passed() {
        match result.recv_timeout(POLL) {
            Ok(result) => return result,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Err(Error("the compiler's thread failed".into())),
        }
    }
    std::thread::spawn(move || {
        let _ = result.recv_timeout(GRACE);
        abandon.cancel();
    });
    Err(too_slow())
}

fn too_slow() -> Error {
    Error("javac did not finish in the time allowed".into())
}

fn base_name(source: &File) -> &str {
    source.name.rsplit('/').next().unwrap_or_default()
}

/// Everything is compiled for the class path, and against Cupper's own `Verifier`.
fn is_wanted(source: &File) -> bool {
    match base_name(source) {
        "module-info.java" => false,
        "Verifier.java" | "ObjectFactory.java" => {
            !String::from_utf8_lossy(&source.bytes).contains("package org.sosy_lab.sv_benchmarks;")
        }
        _ => true,
    }
}

/// The outer error is the JVM's, the inner one the job's.
fn converse(link: &mut Link, request: &Message, classes: &Classes) -> io::Result<Result<Vec<File>, Error>> {
    link.send(request)?;
    loop {
        let mut answer = Message::default();
        match link.byte()? {
            FIND_CLASS => _ = answer.field(classes.find(&link.text()?)),
            LIST_PACKAGE => {
                let names = classes.list(&link.text()?);
                names.iter().fold(answer.count(names.len()), |answer, name| answer.field(name));
            }
            SUCCESS => {
                let count = link.number(u32::MAX)?;
                let files = (0..count).map(|_| Ok(File { name: link.text()?, bytes: link.field()?.into() }));
                return files.collect::<io::Result<_>>().map(Ok);
            }
            FAILURE => return Ok(Err(Error(link.text()?))),
            _ => return Err(ErrorKind::InvalidData.into()),
        }
        link.send(&answer)?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slow_compilations_hold_up_their_own_client_only() {
        let mut pool = Pool::default();
        let mut start = |client: &str, waited| {
            let key = blake3::hash(&pool.busy.len().to_le_bytes());
            pool.has_jvm_for(client, waited).then(|| pool.busy.insert(key, client.into())).is_some()
        };
        let (at_once, later) = (Duration::ZERO, 2 * PATIENCE);
        assert_eq!([at_once, at_once, later, later].map(|waited| start("a", waited)), [true, false, true, false]);
        assert_eq!([at_once, later, later].map(|waited| start("b", waited)), [false, true, false]);
        assert_eq!((0..100).filter(|client| start(&client.to_string(), later)).count(), MAX_JVMS - 3);
    }
}
