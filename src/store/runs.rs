//! Runs, and which of their jobs have their latest answers.

use rusqlite::Row;

use super::jobs::ROW_BYTES;
use super::{Db, Error, Job, NewProgram, Result, now};

pub struct NewRun {
    pub id: String,
    pub owner: String,
    pub request_id: Option<String>,
    pub program: NewProgram,
    pub spec: Vec<u8>,
    pub summary: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Run {
    /// Counts up in the order of submission.
    pub number: i64,
    pub id: String,
    pub owner: String,
    pub request_id: Option<String>,
    pub program: i64,
    pub created: i64,
    pub finished: Option<i64>,
    pub cancelled: bool,
    pub summary: Vec<u8>,
}

/// The most unfinished runs of one owner, as each holds its whole program in memory.
const MOST_UNFINISHED: u64 = 32;

macro_rules! select_runs {
    ($rest:literal) => {
        concat!(
            "SELECT number, id, owner, request_id, program, created, finished, cancelled, summary FROM runs ",
            $rest
        )
    };
}

fn read_run(row: &Row) -> rusqlite::Result<Run> {
    Ok(Run {
        number: row.get(0)?,
        id: row.get(1)?,
        owner: row.get(2)?,
        request_id: row.get(3)?,
        program: row.get(4)?,
        created: row.get(5)?,
        finished: row.get(6)?,
        cancelled: row.get(7)?,
        summary: row.get(8)?,
    })
}

impl Db {
    /// Returns the run, which has another id if one already had the request id.
    pub fn insert_run(&self, run: &NewRun) -> Result<Run> {
        let repeated = select_runs!("WHERE owner = ? AND request_id = ?");
        if let Some(first) = self.first(repeated, (&run.owner, &run.request_id), read_run)? {
            return Ok(first);
        }
        let unfinished = "SELECT count(*) FROM runs WHERE owner = ? AND finished IS NULL";
        if self.first(unfinished, [&run.owner], |row| row.get(0))? >= Some(MOST_UNFINISHED) {
            return Err(Error::Full(format!("you have {MOST_UNFINISHED} runs going; try again when one has finished")));
        }
        let size = ROW_BYTES + run.spec.len() + run.summary.len();
        self.make_room(&run.owner, size)?;
        let program = self.add_program(&run.owner, &run.program)?;
        self.execute(
            "INSERT INTO runs (id, owner, request_id, program, created, size, summary, spec)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (&run.id, &run.owner, &run.request_id, program, now(), size, &run.summary, &run.spec),
        )?;
        self.run(&run.owner, &run.id)
    }

    pub fn run(&self, owner: &str, id: &str) -> Result<Run> {
        let run = self.first(select_runs!("WHERE id = ? AND owner = ?"), [id, owner], read_run)?;
        run.ok_or_else(|| Error::NotFound(format!("run {:?}", id.chars().take(64).collect::<String>())))
    }

    pub fn run_spec(&self, run: i64) -> Result<Vec<u8>> {
        Ok(self.first("SELECT spec FROM runs WHERE number = ?", [run], |row| row.get(0))?.unwrap_or_default())
    }

    pub fn run_code(&self, run: i64) -> Result<Vec<u8>> {
        Ok(self.first("SELECT code FROM runs WHERE number = ?", [run], |row| row.get(0))?.unwrap_or_default())
    }

    /// Newest first, from the one before the run numbered `before`.
    pub fn list_runs(&self, owner: &str, before: i64, limit: usize) -> Result<Vec<Run>> {
        let sql = select_runs!("WHERE owner = ? AND number < ? ORDER BY number DESC LIMIT ?");
        self.all(sql, (owner, before, limit), read_run)
    }

    /// Oldest first.
    pub fn unfinished_runs(&self) -> Result<Vec<Run>> {
        self.all(select_runs!("WHERE finished IS NULL ORDER BY number"), [], read_run)
    }

    pub fn set_run_code(&self, run: i64, code: &[u8]) -> Result {
        let sql = "UPDATE runs SET size = size + length(?1) - length(code), code = ?1 WHERE number = ?2";
        self.execute(sql, (code, run)).map(drop)
    }

    pub fn set_run_summary(&self, run: i64, summary: &[u8]) -> Result {
        let sql = "UPDATE runs SET size = size + length(?1) - length(summary), summary = ?1 WHERE number = ?2";
        self.execute(sql, (summary, run)).map(drop)
    }

    /// Does nothing to a run that has finished.
    pub fn cancel_run(&self, run: i64) -> Result {
        self.execute("UPDATE runs SET cancelled = 1 WHERE number = ? AND finished IS NULL", [run]).map(drop)
    }

    /// Returns false, and deletes nothing, if it has not finished.
    pub fn delete_run(&self, run: i64) -> Result<bool> {
        Ok(self.execute("DELETE FROM runs WHERE number = ? AND finished IS NOT NULL", [run])? > 0)
    }

    /// Deletes the run's finished jobs that hold none of its answers.
    pub fn finish_run(&self, run: i64) -> Result {
        let superseded = "DELETE FROM jobs WHERE run = ? AND finished IS NOT NULL
                          AND NOT EXISTS (SELECT 1 FROM answers WHERE job = jobs.number)";
        self.execute(superseded, [run])?;
        self.execute("UPDATE runs SET finished = ? WHERE number = ?", (now(), run)).map(drop)
    }

    /// Does nothing if the job has been deleted.
    pub fn set_answer(&self, run: i64, place: usize, job: i64, entry: &str) -> Result {
        let sql = "INSERT OR REPLACE INTO answers SELECT ?, ?, number, ? FROM jobs WHERE number = ?";
        self.execute(sql, (run, place, entry.to_lowercase(), job)).map(drop)
    }

    /// The answers from `place` on, each with its place and its outcome. `entry` is in lower case.
    pub fn answers(
        &self,
        run: i64,
        place: i64,
        verdict: Option<i32>,
        entry: &str,
        limit: usize,
    ) -> Result<Vec<(i64, Job, Vec<u8>)>> {
        let sql = "SELECT place, job FROM answers JOIN jobs ON jobs.number = job
                   WHERE answers.run = ?1 AND place >= ?2 AND (?3 IS NULL OR ?3 = verdict) AND instr(entry, ?4)
                   ORDER BY place LIMIT ?5";
        let rows = self.all(sql, (run, place, verdict, entry, limit), |row| <(i64, i64)>::try_from(row))?;
        let whole = |(place, job)| Ok((place, self.job_numbered(job)?, self.outcome(job)?.unwrap_or_default()));
        rows.into_iter().map(whole).collect()
    }

    /// How many of the run's answers have each verdict.
    pub fn count_answers(&self, run: i64) -> Result<Vec<(i32, u64)>> {
        let sql = "SELECT verdict, count(*) FROM answers JOIN jobs ON jobs.number = job WHERE answers.run = ?
                   GROUP BY verdict";
        self.all(sql, [run], |row| row.try_into())
    }
}
