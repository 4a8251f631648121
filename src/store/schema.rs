//! Opens the database and applies `migrations/`. The format of a store is the number of migrations it has had.

use std::path::Path;
use std::time::Duration;

use rusqlite::Connection;
use rusqlite::config::DbConfig;

use super::{Error, Result};

/// A released migration never changes. Each new one needs a data folder in `tests/fixtures/data/`.
pub const MIGRATIONS: &[&str] =
    &[include_str!("../../migrations/0001_jobs.sql"), include_str!("../../migrations/0002_runs.sql")];

/// Long enough for a server that was just killed to let go of its lock.
pub const LOCK_PATIENCE: Duration = Duration::from_secs(2);

/// Who else may open the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sharing {
    None,
    Readers,
}

pub fn open(file: Option<&Path>, migrations: &[&str], sharing: Sharing) -> Result<Connection> {
    let mut connection = file.map_or_else(Connection::open_in_memory, Connection::open)?;
    connection.busy_timeout(LOCK_PATIENCE)?;
    connection.set_prepared_statement_cache_capacity(64);
    if sharing == Sharing::None {
        connection.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
    }
    let format: usize = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
    let Some(pending) = migrations.get(format..) else {
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        return Err(Error::NewerFormat(format));
    };
    // This is a write even if nothing changes, which a full disk would refuse.
    if format == 0 {
        connection.execute_batch("PRAGMA auto_vacuum = INCREMENTAL")?;
    }
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         PRAGMA journal_size_limit = 16777216; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;",
    )?;
    let transaction = connection.transaction_with_behavior(rusqlite::TransactionBehavior::Exclusive)?;
    for (number, migration) in (format + 1..).zip(pending) {
        transaction.execute_batch(migration)?;
        transaction.execute_batch(&format!("PRAGMA user_version = {number}"))?;
    }
    transaction.commit()?;
    Ok(connection)
}
