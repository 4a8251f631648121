//! Jobs and their events.

use std::collections::BTreeMap;

use rusqlite::Row;

use super::{Db, Error, NewProgram, Result, now};

pub struct NewJob {
    pub id: String,
    pub owner: String,
    pub request_id: Option<String>,
    pub program: NewProgram,
    pub priority: i32,
    pub labels: BTreeMap<String, String>,
    /// Lower-case text that finds it.
    pub search: String,
    pub spec: Vec<u8>,
    pub events: Batch,
    /// The number of the run that it belongs to.
    pub run: Option<i64>,
}

#[derive(Clone, Debug)]
pub struct Job {
    /// Counts up in the order of submission.
    pub number: i64,
    pub id: String,
    pub owner: String,
    pub request_id: Option<String>,
    pub program: i64,
    pub priority: i32,
    pub created: i64,
    pub started: Option<i64>,
    pub finished: Option<i64>,
    pub restarts: u32,
    /// Starts that no orderly stop of the server has excused.
    pub strikes: u32,
    /// How many are stored; the verdict is not.
    pub events: u64,
    pub spec: Vec<u8>,
    pub summary: Option<Vec<u8>>,
    /// The id of the run that it belongs to.
    pub run: Option<String>,
}

pub enum Inserted {
    New(Job),
    /// The job that already had the request id.
    Repeated(Job),
}

/// Encoded events.
#[derive(Clone)]
pub struct Batch {
    pub count: u64,
    pub data: Vec<u8>,
}

#[derive(Default)]
pub struct Filter {
    pub started: Option<bool>,
    pub finished: Option<bool>,
    pub verdict: Option<i32>,
    pub labels: BTreeMap<String, String>,
    /// In lower case.
    pub text: String,
    pub without_run: bool,
}

/// What a job costs beside its messages, roughly.
pub(super) const ROW_BYTES: usize = 300;

macro_rules! select_jobs {
    ($rest:literal) => {
        concat!(
            "SELECT number, id, owner, request_id, program, priority, created, started, finished, restarts, strikes,
                    events, spec, summary, (SELECT id FROM runs WHERE runs.number = jobs.run) FROM jobs ",
            $rest
        )
    };
}

fn read_job(row: &Row) -> rusqlite::Result<Job> {
    Ok(Job {
        number: row.get(0)?,
        id: row.get(1)?,
        owner: row.get(2)?,
        request_id: row.get(3)?,
        program: row.get(4)?,
        priority: row.get(5)?,
        created: row.get(6)?,
        started: row.get(7)?,
        finished: row.get(8)?,
        restarts: row.get(9)?,
        strikes: row.get(10)?,
        events: row.get(11)?,
        spec: row.get(12)?,
        summary: row.get(13)?,
        run: row.get(14)?,
    })
}

fn json(labels: &BTreeMap<String, String>) -> String {
    serde_json::json!(labels).to_string()
}

impl Db {
    pub fn insert_job(&self, job: &NewJob) -> Result<Inserted> {
        let repeated = select_jobs!("WHERE owner = ? AND request_id = ?");
        if let Some(first) = self.first(repeated, (&job.owner, &job.request_id), read_job)? {
            return Ok(Inserted::Repeated(first));
        }
        let labels = json(&job.labels);
        let size = ROW_BYTES + labels.len() + job.search.len() + job.spec.len();
        self.make_room(&job.owner, size)?;
        let limit = self.quota.unfinished_jobs;
        if self.first("SELECT unfinished FROM owners WHERE name = ?", [&job.owner], |row| row.get(0))? >= Some(limit) {
            return Err(Error::Full(format!(
                "the queue holds {limit} of your jobs; try again when some have finished"
            )));
        }
        let program = self.add_program(&job.owner, &job.program)?;
        self.execute(
            "INSERT INTO jobs (id, owner, request_id, program, priority, created, size, labels, search, spec, run)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                &job.id,
                &job.owner,
                &job.request_id,
                program,
                job.priority,
                now(),
                size,
                labels,
                &job.search,
                &job.spec,
                job.run,
            ),
        )?;
        let number = self.connection.last_insert_rowid();
        self.append(number, &job.events)?;
        self.job_numbered(number).map(Inserted::New)
    }

    pub fn job(&self, owner: &str, id: &str) -> Result<Job> {
        let job = self.first(select_jobs!("WHERE id = ? AND owner = ?"), [id, owner], read_job)?;
        job.ok_or_else(|| Error::NotFound(format!("job {:?}", id.chars().take(64).collect::<String>())))
    }

    pub fn job_numbered(&self, number: i64) -> Result<Job> {
        let job = self.first(select_jobs!("WHERE number = ?"), [number], read_job)?;
        job.ok_or_else(|| Error::NotFound("such job".into()))
    }

    pub fn outcome(&self, job: i64) -> Result<Option<Vec<u8>>> {
        self.first("SELECT data FROM outcomes WHERE job = ?", [job], |row| row.get(0))
    }

    /// Newest first, from the one before the job numbered `before`.
    pub fn list_jobs(&self, owner: &str, filter: &Filter, before: i64, limit: usize) -> Result<Vec<Job>> {
        let sql = select_jobs!(
            "WHERE owner = ?1 AND number < ?2
             AND (?3 IS NULL OR ?3 = (started IS NOT NULL)) AND (?4 IS NULL OR ?4 = (finished IS NOT NULL))
             AND (?5 IS NULL OR ?5 = verdict)
             AND NOT EXISTS (SELECT key, value FROM json_each(?6) EXCEPT SELECT key, value FROM json_each(labels))
             AND (?7 = '' OR instr(search, ?7)
                  OR program IN (SELECT number FROM programs WHERE owner = ?1 AND instr(programs.search, ?7)))
             AND NOT (?9 AND run IS NOT NULL)
             ORDER BY number DESC LIMIT ?8"
        );
        let Filter { started, finished, verdict, labels, text, without_run } = filter;
        self.all(sql, (owner, before, started, finished, verdict, json(labels), text, limit, without_run), read_job)
    }

    pub fn unfinished_jobs_of(&self, run: i64) -> Result<Vec<Job>> {
        self.all(select_jobs!("WHERE run = ? AND finished IS NULL"), [run], read_job)
    }

    /// Oldest first.
    pub fn unfinished_jobs(&self) -> Result<Vec<Job>> {
        self.all(select_jobs!("WHERE finished IS NULL ORDER BY number"), [], read_job)
    }

    pub fn start_job(&self, job: i64) -> Result<Job> {
        self.execute("UPDATE jobs SET started = ?, strikes = strikes + 1 WHERE number = ?", (now(), job))?;
        self.job_numbered(job)
    }

    /// Notes that the jobs now running are not what stopped the server.
    pub fn excuse_running_jobs(&self) -> Result<usize> {
        self.execute("UPDATE jobs SET strikes = max(strikes - 1, 0) WHERE finished IS NULL AND started IS NOT NULL", [])
    }

    /// Notes that this job is not what ended its last start.
    pub fn excuse_job(&self, job: i64) -> Result {
        self.execute("UPDATE jobs SET strikes = max(strikes - 1, 0) WHERE number = ?", [job]).map(drop)
    }

    pub fn requeue_job(&self, job: i64) -> Result<Job> {
        self.execute("UPDATE jobs SET started = NULL, restarts = restarts + 1 WHERE number = ?", [job])?;
        self.job_numbered(job)
    }

    /// Lets more lower-case text find the job.
    pub fn extend_search(&self, job: i64, text: &str) -> Result {
        self.execute("UPDATE jobs SET search = search || char(10) || ? WHERE number = ?", (text, job)).map(drop)
    }

    /// Does nothing to a job that has finished.
    pub fn finish_job(&self, job: i64, verdict: i32, summary: &[u8], outcome: &[u8]) -> Result<Job> {
        let sql = "UPDATE jobs SET finished = ?, verdict = ?, summary = ?, size = size + ?
                   WHERE number = ? AND finished IS NULL";
        if self.execute(sql, (now(), verdict, summary, summary.len() + outcome.len(), job))? > 0 {
            self.execute("INSERT INTO outcomes VALUES (?, ?)", (job, outcome))?;
        }
        self.job_numbered(job)
    }

    /// Returns false, and does nothing, if the job has not finished.
    pub fn delete_job(&self, owner: &str, id: &str) -> Result<bool> {
        let job = self.job(owner, id)?;
        Ok(self.execute("DELETE FROM jobs WHERE number = ? AND finished IS NOT NULL", [job.number])? > 0)
    }

    /// Does nothing to a job that has finished.
    pub fn append(&self, job: i64, batch: &Batch) -> Result {
        let sql = "UPDATE jobs SET events = events + ?, size = size + ? WHERE number = ? AND finished IS NULL
                   RETURNING events";
        if let Some(last) = self.first(sql, (batch.count, batch.data.len(), job), |row| row.get::<_, u64>(0))? {
            self.execute("INSERT INTO events VALUES (?, ?, ?)", (job, last, &batch.data))?;
        }
        Ok(())
    }

    /// Whether `owner` may store events that a job can do without. They leave a twentieth of the quota to new jobs
    /// and verdicts.
    pub fn has_room_for(&self, owner: &str, events: &Batch) -> Result<bool> {
        let size = self.size_of(owner)? + events.data.len() as u64;
        Ok(size <= self.quota.bytes / 20 * 19 && self.disk_has_room(events.data.len()))
    }

    /// The batches that hold the events after the one numbered `after`, up to about `bytes` of them, each with the
    /// number of its last event.
    pub fn events(&self, job: i64, after: u64, mut bytes: usize) -> Result<Vec<(u64, Vec<u8>)>> {
        let sql = "SELECT last, data FROM events WHERE job = ? AND last > ? ORDER BY last";
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query((job, after.min(i64::MAX as u64)))?;
        let mut batches = Vec::new();
        while bytes > 0
            && let Some(row) = rows.next()?
        {
            let data: Vec<u8> = row.get(1)?;
            bytes = bytes.saturating_sub(data.len());
            batches.push((row.get(0)?, data));
        }
        Ok(batches)
    }
}
