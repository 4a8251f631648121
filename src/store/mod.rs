//! Runs, jobs, events and blobs in SQLite; and beside them, in a file of their own, the verdicts that runs reuse.
//!
//! One thread owns the connection. Writes that arrive together share a transaction and its fsync, and none is
//! answered before the commit.

mod blobs;
mod disk;
mod jobs;
mod reader;
mod retention;
mod runs;
mod schema;
#[cfg(test)]
mod tests;
mod verdicts;

use std::path::Path;
use std::sync::mpsc;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

pub use blobs::{Chunk, NewProgram, Upload};
pub use disk::back_up;
use disk::{Check, Disk};
pub use jobs::{Batch, Filter, Inserted, Job, NewJob};
pub use retention::Retention;
pub use runs::{NewRun, Run};
pub use verdicts::{Kept, Verdicts};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no {0}")]
    NotFound(String),
    #[error("the blob {0} is not stored; upload it first")]
    MissingBlob(String),
    #[error("{0}")]
    TooLarge(String),
    /// A limit that waiting or deleting can lift.
    #[error("{0}")]
    Full(String),
    #[error("the job store has format {0}, which only a newer Cupper can read")]
    NewerFormat(usize),
    #[error("another server is using the job store")]
    Locked,
    #[error("the server is stopping")]
    Closed,
    #[error("{}", describe(.0))]
    Sqlite(rusqlite::Error),
}

fn describe(error: &rusqlite::Error) -> String {
    match disk::is_damage(error) {
        true => format!("the job store is damaged ({error}); {}", disk::AFTER_DAMAGE),
        false => format!("the job store failed: {error}"),
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            // A quota or a file size limit shows as an I/O error.
            Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => {
                Self::Full(format!("the server's disk is full or failing ({error}); try again later"))
            }
            Some(ErrorCode::DatabaseBusy) => Self::Locked,
            _ => Self::Sqlite(error),
        }
    }
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// What one owner may store.
#[derive(Clone, Copy, Debug)]
pub struct Quota {
    pub unfinished_jobs: u64,
    pub bytes: u64,
    pub program_bytes: u64,
    pub inflated_bytes: u64,
    /// Kept free on the disk, so that accepted jobs can finish and old ones can be deleted.
    pub reserve_bytes: u64,
}

/// Microseconds since 1970.
pub fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_micros() as i64)
}

/// The queries, which run on the store's thread.
pub struct Db {
    connection: Connection,
    quota: Quota,
    /// `None` for a store in memory. Its lock must outlast the connection.
    disk: Option<Disk>,
}

impl Db {
    fn execute(&self, sql: &str, parameters: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(parameters)?)
    }

    fn first<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(parameters, read).optional()?)
    }

    fn all<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(parameters, read)?.collect::<rusqlite::Result<_>>()?)
    }

    /// Refuses to grow the share of `owner` past its quota or into the disk's reserve.
    fn make_room(&self, owner: &str, bytes: usize) -> Result {
        self.execute("INSERT OR IGNORE INTO owners (name) VALUES (?)", [owner])?;
        if self.size_of(owner)? + bytes as u64 > self.quota.bytes {
            let limit = self.quota.bytes;
            return Err(Error::Full(format!("your jobs and blobs fill {limit} bytes; delete jobs or try again later")));
        }
        if !self.disk_has_room(bytes) {
            return Err(Error::Full("the server's disk is full; try again later".into()));
        }
        Ok(())
    }

    fn size_of(&self, owner: &str) -> Result<u64> {
        Ok(self.first("SELECT size FROM owners WHERE name = ?", [owner], |row| row.get(0))?.unwrap_or(0))
    }

    pub fn size(&self) -> Result<u64> {
        Ok(self.first("SELECT coalesce(sum(size), 0) FROM owners", [], |row| row.get(0))?.unwrap_or(0))
    }

    fn disk_has_room(&self, bytes: usize) -> bool {
        let free = self.disk.as_ref().and_then(Disk::free_bytes);
        free.is_none_or(|free| free >= self.quota.reserve_bytes + bytes as u64)
    }

    fn commit(&self, writes: &mut [Box<dyn Write>]) -> Result {
        let transaction = self.connection.unchecked_transaction()?;
        writes.iter_mut().try_for_each(|write| write.apply(self))?;
        Ok(transaction.commit()?)
    }

    fn commit_and_answer(&self, mut writes: Vec<Box<dyn Write>>) {
        if writes.len() > 1 && self.commit(&mut writes).is_ok() {
            return writes.into_iter().for_each(|write| write.answer(Ok(())));
        }
        // Singly, so that a write that fails takes no other with it.
        for mut write in writes {
            let mut committed = self.commit(std::slice::from_mut(&mut write));
            if let (Err(Error::Full(_)), Some(disk)) = (&committed, &self.disk)
                && disk.is_full()
            {
                disk.release_space();
                // After a checkpoint the log is written from its start again, in space that it already has.
                let _ = self.connection.execute_batch("PRAGMA wal_checkpoint");
                committed = self.commit(std::slice::from_mut(&mut write));
            }
            write.answer(committed);
        }
    }

    fn serve(self, requests: mpsc::Receiver<Request>, check: Option<Check>) {
        while let Ok(first) = requests.recv() {
            let mut writes = Vec::new();
            // All are taken before any is answered, so that a reader who asks again at once does not delay the writes.
            let waiting: Vec<_> = std::iter::once(first).chain(requests.try_iter().take(256)).collect();
            for request in waiting {
                match request {
                    Request::Read(read) => read(&self),
                    Request::Write(write) => writes.push(write),
                    Request::Close(_closed) => {
                        self.commit_and_answer(writes);
                        check.into_iter().for_each(Check::stop);
                        return drop(self);
                    }
                }
            }
            self.commit_and_answer(writes);
        }
    }
}

enum Request {
    Read(Box<dyn FnOnce(&Db) + Send>),
    Write(Box<dyn Write>),
    Close(oneshot::Sender<()>),
}

trait Write: Send {
    fn apply(&mut self, db: &Db) -> Result;
    fn answer(self: Box<Self>, committed: Result);
}

struct PendingWrite<F, T> {
    change: F,
    value: Option<T>,
    answer: oneshot::Sender<Result<T>>,
}

impl<F: Fn(&Db) -> Result<T> + Send, T: Send> Write for PendingWrite<F, T> {
    fn apply(&mut self, db: &Db) -> Result {
        self.value = Some((self.change)(db)?);
        Ok(())
    }

    fn answer(self: Box<Self>, committed: Result) {
        let _ = self.answer.send(committed.and(self.value.ok_or(Error::Closed)));
    }
}

#[derive(Clone)]
pub struct Store {
    requests: mpsc::Sender<Request>,
    /// SQLite has found the file to be corrupt.
    pub damaged: CancellationToken,
}

impl Store {
    /// Opens or creates the store in `file`, or without one in memory, and brings it to the newest format.
    pub fn open(file: Option<&Path>, quota: Quota) -> Result<Self> {
        let (disk, connection) = match file {
            Some(file) => Disk::open(file).map(|(disk, connection)| (Some(disk), connection))?,
            None => (None, schema::open(None, schema::MIGRATIONS, schema::Sharing::None)?),
        };
        let ((requests, receiver), damaged) = (mpsc::channel(), CancellationToken::new());
        let check = disk.as_ref().and_then(|disk| disk.check(damaged.clone()));
        std::thread::spawn(move || Db { connection, quota, disk }.serve(receiver, check));
        Ok(Self { requests, damaged })
    }

    async fn answer<T>(&self, answered: oneshot::Receiver<Result<T>>) -> Result<T> {
        let answer = answered.await.unwrap_or(Err(Error::Closed));
        if let Err(Error::Sqlite(error)) = &answer
            && disk::is_damage(error)
        {
            self.report_damage(&error.to_string());
        }
        answer
    }

    pub fn report_damage(&self, finding: &str) {
        disk::report_damage(&self.damaged, finding);
    }

    /// Sees only what is committed.
    pub async fn read<T: Send + 'static>(&self, query: impl FnOnce(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let _ = self.requests.send(Request::Read(Box::new(move |db| drop(answer.send(query(db))))));
        self.answer(answered).await
    }

    /// Applies all of `change` or none, and answers once it is on disk. `change` may be rolled back and run again.
    pub async fn write<T: Send + 'static>(&self, change: impl Fn(&Db) -> Result<T> + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let _ = self.requests.send(Request::Write(Box::new(PendingWrite { change, value: None, answer })));
        self.answer(answered).await
    }

    /// Leaves the whole store in its one file.
    pub async fn close(&self) {
        let (closing, closed) = oneshot::channel();
        let _ = self.requests.send(Request::Close(closing));
        let _ = closed.await;
    }
}
