//! Forgets old jobs, and the programs and blobs that no job needs.

use std::time::Duration;

use super::{Db, Result};

/// How long finished jobs are kept.
#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub age: Duration,
    /// For each owner.
    pub jobs: u64,
}

/// Microseconds that a client has to fetch a verdict or to use an upload, however full its quota is.
pub(super) const GRACE: i64 = 600_000_000;

/// Rows deleted at a time, so that other requests get their turn.
const STEP: usize = 200;

impl Db {
    /// Deletes a little of what is due at the time `now`. Returns whether there may be more.
    pub fn sweep(&self, retention: Retention, now: i64) -> Result<bool> {
        let settled = now - GRACE;
        let programs = "DELETE FROM programs WHERE number IN (SELECT number FROM programs WHERE used < ?
                        AND NOT EXISTS (SELECT 1 FROM jobs WHERE program = programs.number) LIMIT ?)";
        let blobs = "DELETE FROM blobs WHERE number IN (SELECT number FROM blobs WHERE used < ?
                     AND NOT EXISTS (SELECT 1 FROM program_blobs WHERE blob = blobs.number) LIMIT ?)";
        let jobs = "DELETE FROM jobs WHERE number IN (SELECT number FROM jobs WHERE finished < ? LIMIT ?)";
        let expired = now.saturating_sub(retention.age.as_micros().try_into().unwrap_or(i64::MAX));
        for (sql, before) in [(jobs, expired), (programs, settled), (blobs, settled)] {
            if self.execute(sql, (before, STEP))? > 0 {
                return Ok(true);
            }
        }
        let owners = "SELECT name, size, (SELECT count(*) FROM jobs WHERE owner = name) - unfinished FROM owners";
        for (owner, size, finished) in self.all(owners, [], |row| <(String, u64, u64)>::try_from(row))? {
            let crowded = size > self.quota.bytes / 10 * 9;
            let excess = if crowded { finished.div_ceil(20) } else { finished.saturating_sub(retention.jobs) };
            let oldest = "DELETE FROM jobs WHERE number IN
                          (SELECT number FROM jobs WHERE owner = ? AND finished < ? ORDER BY number LIMIT ?)";
            if self.execute(oldest, (owner, settled, excess.min(STEP as u64)))? > 0 {
                return Ok(true);
            }
        }
        // Each row is one page given back to the file system.
        Ok(!self.all("PRAGMA incremental_vacuum(2000)", [], |_| Ok(()))?.is_empty())
    }
}
