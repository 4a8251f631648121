//! The warm javac.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use blake3::Hash;
use parking_lot::{Condvar, Mutex};

use super::child::{FAILURE, FIND_CLASS, HOST_CLASSES, Jvm, LIST_PACKAGE, Launch, Link, Message, POLL, SUCCESS};
use super::classes::Classes;
use super::compile_cache::CompileCache;
use super::sandbox::Sandbox;
use super::{Error, Jdk, VERIFIER_CLASSES};
use crate::job::{Classpath, Deadline, File};

const CACHE_BYTES: u64 = 256 << 20;
const MAX_JVMS: usize = 2;
/// A cold javac takes about a second, so a job does better to wait this long for the warm one.
const PATIENCE: Duration = Duration::from_secs(2);
const LAUNCH: Launch = Launch {
    main_class: "cupper.host.CompilerHost",
    path_option: "-Djava.class.path=",
    flags: &["-Xss16m", "-XX:+ExitOnOutOfMemoryError"],
};

#[derive(Default)]
struct Pool {
    idle: Vec<Jvm>,
    /// What is being compiled; a job with the same sources waits for the result.
    busy: HashSet<Hash>,
}

pub struct Compiler {
    jdk: Arc<Jdk>,
    sandbox: OnceLock<Option<Sandbox>>,
    cache: CompileCache,
    pool: Mutex<Pool>,
    released: Condvar,
}

/// The right to compile `key`, with a warm JVM if there was one.
struct Turn<'a> {
    compiler: &'a Compiler,
    key: Hash,
    jvm: Option<Jvm>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let mut pool = self.compiler.pool.lock();
        pool.busy.remove(&self.key);
        pool.idle.extend(self.jvm.take());
        self.compiler.released.notify_all();
    }
}

impl Compiler {
    /// Starts no JVM until one is needed. `cache` is a folder for compiled classes.
    pub fn new(jdk: Arc<Jdk>, cache: Option<PathBuf>) -> Self {
        let cache = CompileCache::new(cache, CACHE_BYTES);
        Self { jdk, sandbox: OnceLock::new(), cache, pool: Mutex::default(), released: Condvar::new() }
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
        if let Some(classes) = self.cache.get(key) {
            return Ok(classes);
        }
        let mut turn = self.wait_for_turn(key, deadline).ok_or_else(too_slow)?;
        if let Some(classes) = self.cache.get(key) {
            return Ok(classes);
        }

        let classes = Classes::new(classpath, &self.jdk)?;
        let mut request = Message::default();
        request.field(encoding).count(sources.len());
        for source in sources {
            request.field(&source.name).field(&source.bytes);
        }
        loop {
            let warm = turn.jvm.is_some();
            let mut jvm = turn.jvm.take().map_or_else(|| self.start(), Ok)?;
            match converse(&mut jvm.link(deadline), &request, &classes) {
                Ok(result) => {
                    turn.jvm = Some(jvm);
                    return result.inspect(|classes| self.cache.put(key, classes));
                }
                Err(error) if error.kind() == ErrorKind::TimedOut => return Err(too_slow()),
                // It may have died of something else than this job.
                Err(_) if warm => {}
                Err(_) => return Err(Error(format!("javac stopped with {}", jvm.post_mortem()))),
            }
        }
    }

    fn start(&self) -> Result<Jvm, Error> {
        let sandbox = self.sandbox.get_or_init(|| Sandbox::new(&self.jdk));
        let jvm = Jvm::start(&self.jdk, &LAUNCH, sandbox.as_ref());
        jvm.map_err(|error| Error(format!("cannot start {}: {error}", self.jdk.java().display())))
    }

    fn wait_for_turn(&self, key: Hash, deadline: &Deadline) -> Option<Turn<'_>> {
        let arrived = Instant::now();
        let mut pool = self.pool.lock();
        while !deadline.passed() {
            let may_start = pool.busy.is_empty() || pool.busy.len() < MAX_JVMS && arrived.elapsed() > PATIENCE;
            if (may_start || !pool.idle.is_empty()) && pool.busy.insert(key) {
                return Some(Turn { compiler: self, key, jvm: pool.idle.pop() });
            }
            self.released.wait_for(&mut pool, POLL);
        }
        None
    }

    fn key(&self, sources: &[&File], classpath: &Classpath, encoding: &str) -> Hash {
        let mut hasher = blake3::Hasher::new();
        let mut add = |bytes: &[u8]| {
            hasher.update(&bytes.len().to_le_bytes()).update(bytes);
        };
        add(format!("{} {} {encoding}", self.jdk.version, sources.len()).as_bytes());
        HOST_CLASSES.iter().chain(VERIFIER_CLASSES).for_each(|(_, bytes)| add(bytes));
        for source in sources {
            add(base_name(source).as_bytes());
            add(&source.bytes);
        }
        classpath.classes.iter().chain(&classpath.jars).for_each(|file| add(&file.bytes));
        hasher.finalize()
    }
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
