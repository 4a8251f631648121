//! The query cache on disk. Losing it costs only time, so no failure here reaches a job.
//!
//! sled returns little space to the file system, so the size limit works on whole databases: when `young` reaches
//! half the limit it replaces `old`, and a record read from `old` is written to `young` again.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::key::Digest;

const YOUNG: &str = "young";
const OLD: &str = "old";

/// How many writes pass between looks at the size.
const WRITES_PER_CHECK: u32 = 256;

pub struct Disk {
    store: Mutex<Option<Store>>,
    warning: Mutex<Option<String>>,
}

struct Store {
    folder: PathBuf,
    limit: u64,
    /// The young and the old database, opened by the first query that gets this far.
    databases: Option<(sled::Db, Option<sled::Db>)>,
    /// Names the contents of this binary and its Z3, so that no answer outlives the encoding that gave it.
    build: Option<Digest>,
    writes: u32,
    notice: Option<String>,
    /// Held until the databases have closed.
    _lock: File,
}

impl Disk {
    pub fn new(folder: Option<PathBuf>, limit: u64) -> Self {
        let (store, warning) = match folder.map(|folder| (lock(&folder), folder)) {
            None => (None, None),
            Some((Ok(_lock), folder)) => {
                (Some(Store { folder, limit, databases: None, build: None, writes: 0, notice: None, _lock }), None)
            }
            Some((Err(error), folder)) => (None, Some(unusable(&folder, &error))),
        };
        Self { store: Mutex::new(store), warning: Mutex::new(warning) }
    }

    pub fn warning(&self) -> Option<String> {
        self.warning.lock().clone()
    }

    pub fn bytes(&self) -> u64 {
        let folder = self.store.lock().as_ref().map(|store| store.folder.clone());
        folder.map_or(0, |folder| size(&folder.join(YOUNG)) + size(&folder.join(OLD)))
    }

    pub fn get(&self, digest: &Digest) -> Option<sled::IVec> {
        self.with(|store| {
            let key = store.key(digest)?;
            let (young, old) = store.open()?;
            if let Some(record) = young.get(key)? {
                return Ok(Some(record));
            }
            let record = old.as_ref().map(|old| old.get(key)).transpose()?.flatten();
            record.iter().try_for_each(|record| store.insert(digest, record))?;
            Ok(record)
        })?
    }

    pub fn insert(&self, digest: &Digest, record: &[u8]) {
        self.with(|store| store.insert(digest, record));
    }

    pub fn flush(&self) {
        self.with(|store| store.databases.as_ref().map_or(Ok(0), |(young, _)| young.flush()));
    }

    /// After a failure the process goes on without the disk.
    fn with<T>(&self, action: impl FnOnce(&mut Store) -> sled::Result<T>) -> Option<T> {
        let mut guard = self.store.lock();
        let store = guard.as_mut()?;
        let result = action(store);
        if let Some(warning) = result.as_ref().err().map(|error| unusable(&store.folder, error)).or(store.notice.take())
        {
            tracing::warn!("{warning}");
            *self.warning.lock() = Some(warning);
        }
        if let Err(error) = &result {
            store.databases = None;
            if !matches!(error, sled::Error::Io(_)) {
                drop([YOUNG, OLD].map(|name| store.set_aside(name)));
            }
            *guard = None;
        }
        result.ok()
    }
}

impl Store {
    fn key(&mut self, digest: &Digest) -> io::Result<Digest> {
        let build = self.build.map_or_else(this_build, Ok)?;
        Ok(blake3::keyed_hash(self.build.insert(build), digest).into())
    }

    fn open(&mut self) -> sled::Result<&(sled::Db, Option<sled::Db>)> {
        let databases = match self.databases.take() {
            Some(databases) => databases,
            None => (self.recover(YOUNG)?, self.folder.join(OLD).exists().then(|| self.recover(OLD)).transpose()?),
        };
        Ok(self.databases.insert(databases))
    }

    /// Opens a database, or a new one in its place.
    fn recover(&mut self, name: &str) -> sled::Result<sled::Db> {
        let path = self.folder.join(name);
        // A kill can leave half a snapshot, which sled refuses although the log has everything.
        for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "generating") {
                fs::remove_file(entry.path())?;
            }
        }
        let open = || sled::Config::new().path(&path).cache_capacity(8 << 20).segment_size(64 << 10).open();
        let cause = match std::panic::catch_unwind(open) {
            Ok(Ok(database)) => return Ok(database),
            Ok(Err(error)) => error.to_string(),
            Err(_) => "sled cannot read it".to_string(),
        };
        let aside = self.set_aside(name)?;
        self.notice = Some(format!(
            "the query cache was corrupt ({cause}); it is now {} and a new one is in use",
            aside.display()
        ));
        open()
    }

    fn set_aside(&self, name: &str) -> io::Result<PathBuf> {
        let aside = self.folder.join("corrupt");
        replace(&self.folder.join(name), &aside).map(|()| aside)
    }

    fn insert(&mut self, digest: &Digest, record: &[u8]) -> sled::Result<()> {
        if self.writes.is_multiple_of(WRITES_PER_CHECK) && self.young_size()? > self.limit / 2 {
            self.databases = None;
            replace(&self.folder.join(YOUNG), &self.folder.join(OLD))?;
        }
        self.writes = self.writes.wrapping_add(1);
        let key = self.key(digest)?;
        self.open()?.0.insert(key, record).map(drop)
    }

    fn young_size(&mut self) -> sled::Result<u64> {
        self.open()?.0.flush()?;
        Ok(size(&self.folder.join(YOUNG)))
    }
}

fn this_build() -> io::Result<Digest> {
    let (mut hasher, z3) = (blake3::Hasher::new(), super::z3_version().map_err(io::Error::other)?);
    hasher.update_reader(File::open("/proc/self/exe")?)?.update(z3.as_bytes());
    Ok(hasher.finalize().into())
}

fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(io::Error::other("another process is using it")),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

fn replace(from: &Path, to: &Path) -> io::Result<()> {
    if to.exists() {
        fs::remove_dir_all(to)?;
    }
    fs::rename(from, to)
}

fn size(folder: &Path) -> u64 {
    walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(|entry| Some(entry.metadata().ok()?.len())).sum()
}

fn unusable(folder: &Path, cause: &dyn std::fmt::Display) -> String {
    format!("cannot use the query cache in {}: {cause}; answers are cached in memory only", folder.display())
}
