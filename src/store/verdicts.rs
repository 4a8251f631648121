//! The verdicts that runs may reuse, in a file that every process on the data folder shares.
//!
//! It is only ever a shortcut: what cannot be read is a miss, and what cannot be written is dropped.

use std::path::{Path, PathBuf};
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, ErrorCode, OptionalExtension};

/// Beyond this size it starts afresh.
const MOST_BYTES: u64 = 512 << 20;
/// Several are kept for one key, so that going back to a branch finds its verdicts.
const MOST_VERSIONS: usize = 6;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS verdicts (
        number INTEGER PRIMARY KEY, key BLOB NOT NULL, seal BLOB NOT NULL, data BLOB NOT NULL
    ) STRICT;
    CREATE INDEX IF NOT EXISTS verdicts_by_key ON verdicts (key);
    CREATE TABLE IF NOT EXISTS questions (id BLOB PRIMARY KEY, data BLOB NOT NULL) STRICT, WITHOUT ROWID;";

pub struct Verdicts {
    file: Option<PathBuf>,
    /// Opened by the first run.
    connection: Mutex<Option<Connection>>,
}

/// A verdict, with those of its questions that may not be stored yet.
pub struct Kept {
    pub key: blake3::Hash,
    pub data: Vec<u8>,
    pub questions: Vec<([u8; 8], Vec<u8>)>,
}

/// Shows damage that SQLite does not notice.
fn seal(key: &blake3::Hash, data: &[u8]) -> [u8; blake3::OUT_LEN] {
    blake3::keyed_hash(key.as_bytes(), data).into()
}

fn open(file: Option<&Path>) -> rusqlite::Result<Connection> {
    let connection = file.map_or_else(Connection::open_in_memory, Connection::open)?;
    connection.busy_timeout(Duration::from_secs(5))?;
    connection.execute_batch(SCHEMA)?;
    Ok(connection)
}

fn remove(file: &Path) {
    for ending in ["", "-wal", "-shm"] {
        let mut name = file.as_os_str().to_owned();
        name.push(ending);
        let _ = std::fs::remove_file(name);
    }
}

impl Verdicts {
    /// Without a file, they last as long as the process.
    pub fn new(file: Option<PathBuf>) -> Self {
        Self { file, connection: Mutex::default() }
    }

    fn with<T: Default>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> T {
        let mut slot = self.connection.lock();
        let done = slot.take().map_or_else(|| open(self.file.as_deref()), Ok).and_then(|it| work(slot.insert(it)));
        done.unwrap_or_else(|error| {
            tracing::warn!("cannot use the verdicts of earlier runs: {error}");
            if matches!(error.sqlite_error_code(), Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt)) {
                *slot = None;
                self.file.iter().for_each(|file| remove(file));
            }
            T::default()
        })
    }

    /// Forgets everything if there is too much.
    pub fn trim(&self) {
        self.with(|connection| {
            let used = "SELECT (page_count - freelist_count) * page_size
                        FROM pragma_page_count, pragma_freelist_count, pragma_page_size";
            if connection.query_row(used, [], |row| row.get::<_, u64>(0))? > MOST_BYTES {
                connection.execute_batch("DELETE FROM verdicts; DELETE FROM questions;")?;
            }
            Ok(())
        });
    }

    /// Newest first.
    pub fn get(&self, key: &blake3::Hash) -> Vec<Vec<u8>> {
        self.with(|connection| {
            let mut select =
                connection.prepare_cached("SELECT seal, data FROM verdicts WHERE key = ? ORDER BY number DESC")?;
            let rows = select.query_map([key.as_bytes()], |row| <(Vec<u8>, Vec<u8>)>::try_from(row))?;
            let rows: Vec<_> = rows.collect::<rusqlite::Result<_>>()?;
            Ok(rows.into_iter().filter(|(stored, data)| *stored == seal(key, data)).map(|(_, data)| data).collect())
        })
    }

    pub fn question(&self, id: [u8; 8]) -> Option<Vec<u8>> {
        self.with(|connection| {
            connection
                .prepare_cached("SELECT data FROM questions WHERE id = ?")?
                .query_row([id], |row| row.get(0))
                .optional()
        })
    }

    pub fn put(&self, verdicts: &[Kept]) {
        self.with(|connection| {
            let transaction =
                rusqlite::Transaction::new_unchecked(connection, rusqlite::TransactionBehavior::Immediate)?;
            let mut add_question = connection.prepare_cached("INSERT OR REPLACE INTO questions VALUES (?, ?)")?;
            let mut add = connection.prepare_cached("INSERT INTO verdicts (key, seal, data) VALUES (?, ?, ?)")?;
            let mut prune = connection.prepare_cached(
                "DELETE FROM verdicts WHERE number IN
                 (SELECT number FROM verdicts WHERE key = ? ORDER BY number DESC LIMIT -1 OFFSET ?)",
            )?;
            for Kept { key, data, questions } in verdicts {
                questions.iter().try_for_each(|(id, question)| add_question.execute((id, question)).map(drop))?;
                add.execute((key.as_bytes(), seal(key, data), data))?;
                prune.execute((key.as_bytes(), MOST_VERSIONS))?;
            }
            transaction.commit()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(number: u8) -> [Kept; 1] {
        [Kept { key: blake3::hash(b"key"), data: vec![number], questions: vec![([number; 8], vec![number])] }]
    }

    #[test]
    fn processes_share_the_newest_versions_and_a_damaged_file_is_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let (file, key) = (folder.path().join("verdicts.sqlite"), blake3::hash(b"key"));
        let open = || Verdicts::new(Some(file.clone()));
        let (one, other) = (open(), open());
        (0..8).for_each(|number| one.put(&kept(number)));
        other.trim();
        assert_eq!((other.get(&key).concat(), other.question([3; 8])), (vec![7, 6, 5, 4, 3, 2], Some(vec![3])));

        one.with(|connection| connection.execute("UPDATE verdicts SET data = x'09' WHERE data = x'07'", []));
        assert_eq!(other.get(&key).concat(), [6, 5, 4, 3, 2]);

        drop((one, other));
        std::fs::write(&file, [7; 9999]).unwrap();
        let verdicts = open();
        assert!(verdicts.get(&key).is_empty());
        verdicts.put(&kept(1));
        assert_eq!(open().get(&key), [[1]]);
    }
}
