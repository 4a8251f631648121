//! One exchange with a member of the pool, and what it is charged.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::RLIMIT;
use super::pool::{Lease, TICK};
use crate::job::meter::{self, cost};
use crate::job::{Deadline, Feature, Features, Work};
use crate::solver::key::{self, Digest};
use crate::solver::{Answers, Effort, Shared, Stats};

/// The processor time after which a member is killed in round 0; some of Z3's work does not count towards `rlimit`.
const KILL_MILLIS: u64 = 150;
/// A repeatable query gets this many times as long, so that few end near the limit, where machines would differ.
const REPEATABLE_MARGIN: u32 = 4;
/// What a member may take beyond that to start.
const START_UP: Duration = Duration::from_millis(100);

#[derive(Hash)]
pub struct Question<'a> {
    pub frames: &'a [String],
    /// The command that decides them.
    pub check: &'a str,
    /// The command that reads the model.
    pub read: &'a str,
    /// The number of terms; a large problem gets more time.
    pub size: u64,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Holds the output of the command that reads the model.
    Sat(String),
    Unsat,
    Unknown,
}

/// What the asking thread did while it waited.
pub enum Meanwhile {
    Idled,
    Searched,
    /// It needs the reply no longer.
    Answered,
}

#[derive(Clone, Copy)]
pub struct Asker<'a> {
    pub shared: &'a Shared,
    pub features: Features,
    pub answers: Answers,
    pub effort: Effort,
    pub deadline: &'a Deadline,
}

impl Asker<'_> {
    pub fn ask(
        self,
        question: &Question,
        stats: &mut Stats,
        meanwhile: impl FnMut() -> Meanwhile,
    ) -> io::Result<Reply> {
        let digest = (self.answers == Answers::Repeatable).then(|| key::digest(&(question, self.effort.0)));
        if let Some((reply, work)) = digest.and_then(|digest| self.recall(&digest)) {
            stats.cache_hits += 1;
            meter::charge(work);
            return Ok(reply);
        }
        let began = Instant::now();
        let result = self.converse(question, meanwhile);
        stats.z3_calls += 1;
        stats.z3_seconds += began.elapsed().as_secs_f64();
        self.shared.z3_micros.add(began.elapsed().as_micros() as u64);
        let (reply, work) = result?;
        meter::charge(work);
        match digest {
            Some(digest) => {
                let reply = reply.unwrap_or(Reply::Unknown);
                self.remember(digest, &reply, work);
                Ok(reply)
            }
            None => reply.ok_or(ErrorKind::TimedOut.into()),
        }
    }

    /// The reply is `None` if the member had to be killed.
    fn converse(
        self,
        question: &Question,
        mut meanwhile: impl FnMut() -> Meanwhile,
    ) -> io::Result<(Option<Reply>, Work)> {
        // A limit left in force would apply to the next scope as a whole.
        let rlimit = self.effort.scale(RLIMIT).min(u32::MAX.into());
        let check = format!("(set-option :rlimit {rlimit})\n{}\n(set-option :rlimit 0)\n", question.check);
        self.record(question.frames, &check);
        let commands = check + "(get-info :rlimit)";
        let mut lease = self.shared.pool.start(question.frames, &commands, self.answers, self.deadline)?;
        self.shared.z3_calls.add(1);

        let margin = if self.answers == Answers::Repeatable { REPEATABLE_MARGIN } else { 1 };
        let allowed = Duration::from_millis(self.effort.scale(KILL_MILLIS) + question.size / 4) * margin;
        let killed = (None, Work::of_time(allowed));
        let Some(output) = self.wait(&mut lease, allowed, &mut meanwhile)? else { return Ok(killed) };
        let (verdict, count) = output.split_once("(:rlimit ").ok_or(ErrorKind::InvalidData)?;
        let count = count.trim().trim_end_matches(')').parse().map_err(|_| ErrorKind::InvalidData)?;
        let work = cost::Z3_CALL + cost::Z3_STEP * lease.steps_up_to(count);
        let reply = match verdict.trim() {
            "unsat" => Reply::Unsat,
            "sat" => {
                lease.send(question.read)?;
                let Some(model) = self.wait(&mut lease, allowed, &mut meanwhile)? else { return Ok(killed) };
                Reply::Sat(model)
            }
            _ => Reply::Unknown,
        };
        Ok((Some(reply), work))
    }

    /// The member's output; `None` once it has used the processor for longer than `allowed`.
    fn wait(
        self,
        lease: &mut Lease,
        allowed: Duration,
        meanwhile: &mut impl FnMut() -> Meanwhile,
    ) -> io::Result<Option<String>> {
        let kill_at = lease.processor_time()? + allowed + if lease.is_new() { START_UP } else { Duration::ZERO };
        // Most answers come at once, and a model found meanwhile would cost the member its life.
        let mut pause = Duration::from_millis(2);
        loop {
            if let Some(output) = lease.receive(pause)? {
                return Ok(Some(output));
            } else if self.deadline.passed() {
                return Err(ErrorKind::TimedOut.into());
            } else if lease.processor_time()? > kill_at {
                return Ok(None);
            }
            pause = match meanwhile() {
                Meanwhile::Idled => TICK,
                Meanwhile::Searched => Duration::ZERO,
                Meanwhile::Answered => return Err(ErrorKind::Interrupted.into()),
            };
        }
    }

    fn recall(self, digest: &Digest) -> Option<(Reply, Work)> {
        let Shared { memory, disk, memory_hits, disk_hits, .. } = self.shared;
        let (record, hits) = match self.features.has(Feature::MemoryCache).then(|| memory.get(digest)).flatten() {
            Some(record) => (record.to_vec(), memory_hits),
            None => (self.features.has(Feature::DiskCache).then(|| disk.get(digest))??.to_vec(), disk_hits),
        };
        hits.add(1);
        postcard::from_bytes(&record).ok().map(|(reply, work)| (reply, Work(work)))
    }

    fn remember(self, digest: Digest, reply: &Reply, work: Work) {
        let record = postcard::to_stdvec(&(reply, work.0)).expect("a reply is plain data");
        if self.features.has(Feature::MemoryCache) {
            self.shared.memory.insert(digest, &record);
        }
        if self.features.has(Feature::DiskCache) {
            self.shared.disk.insert(&digest, &record);
        }
    }

    /// Writes a query to the folder of `--record-queries`, if there is one.
    fn record(self, frames: &[String], check: &str) {
        let Some(folder) = &self.shared.record_queries else { return };
        let text = frames.concat() + check;
        let file = folder.join(format!("{}.smt2", &blake3::hash(text.as_bytes()).to_hex()[..16]));
        if let Err(error) = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, text)) {
            tracing::warn!(%error, file = %file.display(), "cannot record a query");
        }
    }
}
