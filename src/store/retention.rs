//! Forgets old jobs and runs, and the programs and blobs that none needs. The jobs of a run go only with the run.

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
                        AND NOT EXISTS (SELECT 1 FROM jobs WHERE program = programs.number)
                        AND NOT EXISTS (SELECT 1 FROM runs WHERE program = programs.number) LIMIT ?)";
        let blobs = "DELETE FROM blobs WHERE number IN (SELECT number FROM blobs WHERE used < ?
                     AND NOT EXISTS (SELECT 1 FROM program_blobs WHERE blob = blobs.number) LIMIT ?)";
        let jobs =
            "DELETE FROM jobs WHERE number IN (SELECT number FROM jobs WHERE finished < ? AND run IS NULL LIMIT ?)";
        // One at a time, as it has many jobs.
        let runs = "DELETE FROM runs WHERE number IN (SELECT number FROM runs WHERE finished < ? LIMIT min(?, 1))";
        let expired = now.saturating_sub(retention.age.as_micros().try_into().unwrap_or(i64::MAX));
        for (sql, before) in [(jobs, expired), (runs, expired), (programs, settled), (blobs, settled)] {
            if self.execute(sql, (before, STEP))? > 0 {
                return Ok(true);
            }
        }
        let owners = "SELECT name, size, (SELECT count(*) FROM jobs WHERE owner = name) - unfinished FROM owners";
        for (owner, size, finished) in self.all(owners, [], |row| <(String, u64, u64)>::try_from(row))? {
            let crowded = size > self.quota.bytes / 10 * 9;
            let excess = if crowded { finished.div_ceil(20) } else { finished.saturating_sub(retention.jobs) };
            if excess > 0 && self.forget_oldest(&owner, settled, excess.min(STEP as u64))? {
                return Ok(true);
            }
        }
        self.disk.iter().for_each(|disk| disk.hold_space(self.quota.reserve_bytes));
        // Each row is one page given back to the file system.
        Ok(!self.all("PRAGMA incremental_vacuum(2000)", [], |_| Ok(()))?.is_empty())
    }

    /// Deletes some of the jobs that finished before `settled`, or if one is older a run. Returns whether it did.
    fn forget_oldest(&self, owner: &str, settled: i64, most_jobs: u64) -> Result<bool> {
        let run = "SELECT number, created FROM runs WHERE owner = ? AND finished < ? ORDER BY number LIMIT 1";
        let run = self.first(run, (owner, settled), |row| <(i64, i64)>::try_from(row))?;
        let jobs = "DELETE FROM jobs WHERE number IN (SELECT number FROM jobs
                    WHERE owner = ? AND finished < ? AND run IS NULL AND created < ? ORDER BY number LIMIT ?)";
        let before = run.map_or(i64::MAX, |(_, created)| created);
        Ok(self.execute(jobs, (owner, settled, before, most_jobs))? > 0
            || self.execute("DELETE FROM runs WHERE number = ?", [run.map(|(number, _)| number)])? > 0)
    }
}
