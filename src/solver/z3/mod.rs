//! The last layer: Z3 in a child process, while this thread goes on searching.

mod horn;
mod member;
mod plan;
mod pool;
mod reply;
#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

pub use self::horn::{Horn, Rule};
pub use self::member::run_member;
use self::plan::Plan;
pub use self::pool::Pool;
use self::pool::{Lease, TICK};
use super::chain::{Layer, Problem};
use super::interval::Splitter;
use super::lower::Script;
use super::search::Search;
use super::{Answer, Shared, Stats};
use crate::job::Feature;

/// Z3's `rlimit` in round 0.
const RLIMIT: u64 = 200_000;

/// When a member is killed in round 0; some of Z3's work does not count towards `rlimit`.
const KILL_MILLIS: u64 = 150;

/// What a member may take beyond that to start on a loaded machine.
const START_UP: Duration = Duration::from_secs(2);

/// The instructions of search in round 0, for floats and for the rest, and how many pass between looks at Z3.
const FLOAT_SEARCH_WORK: u64 = 1_000_000;
const SEARCH_WORK: u64 = 100_000;
const SEARCH_SLICE: u64 = 50_000;

/// How many crashes a query survives, and how many wrong models are excluded.
const RETRIES: usize = 2;

pub struct Z3;

impl Layer for Z3 {
    fn solve(&mut self, problem: &Problem, stats: &mut Stats) -> Option<Answer> {
        let floats = problem.tape().has_float_arithmetic();
        let wanted = |feature| problem.features.has(feature) && (floats || problem.effort.0 > 0);
        let work = problem.effort.scale(if floats { FLOAT_SEARCH_WORK } else { SEARCH_WORK });
        let search = wanted(Feature::Search).then(|| Search::new(problem, 1 + u64::from(problem.effort.0)));
        let splitter = wanted(Feature::Intervals).then(|| Splitter::new(problem));
        let mut race = Race { problem, stats, search, splitter, slices: work / SEARCH_SLICE, found: None };
        let mut thorough = true;
        for &plan in plan::plans(problem) {
            match race.attempt(plan) {
                Ok(Answer::Unknown) => {}
                Ok(answer) => return Some(answer),
                Err(_) if race.found.is_some() => break,
                Err(_) => thorough = false,
            }
        }
        while race.search_on() {}
        // A round that a clock or a crash cut short may succeed another time, so the caches must not hear of it.
        race.found.or((thorough && !problem.deadline.passed()).then_some(Answer::Unknown))
    }
}

struct Race<'a, 'b> {
    problem: &'a Problem<'a>,
    stats: &'b mut Stats,
    search: Option<Search<'a>>,
    splitter: Option<Splitter<'a>>,
    slices: u64,
    found: Option<Answer>,
}

impl Race<'_, '_> {
    /// Runs one slice of splitting and search, if any is left.
    fn search_on(&mut self) -> bool {
        let idle = self.search.is_none() && !self.splitter.as_ref().is_some_and(Splitter::is_promising);
        if idle || self.slices == 0 || self.found.is_some() || self.problem.deadline.passed() {
            return false;
        }
        self.slices -= 1;
        let split = self.splitter.as_mut().and_then(|splitter| splitter.run(SEARCH_SLICE / 2));
        self.found = split.or_else(|| self.search.as_mut()?.run(SEARCH_SLICE).map(Answer::Sat));
        true
    }

    fn attempt(&mut self, plan: Plan) -> io::Result<Answer> {
        let problem = self.problem;
        if problem.deadline.passed() {
            return Err(ErrorKind::TimedOut.into());
        }
        let (mut script, check) = plan.script(problem);
        // A limit left in force would apply to the next scope as a whole.
        let rlimit = problem.effort.scale(RLIMIT).min(u32::MAX.into());
        let check = format!("(set-option :rlimit {rlimit})\n{check}\n(set-option :rlimit 0)\n");
        let mut crashes = 0;
        loop {
            let started = Instant::now();
            let result = self.converse(&mut script, &check);
            self.stats.z3_seconds += started.elapsed().as_secs_f64();
            problem.shared.z3_micros.add(started.elapsed().as_micros() as u64);
            match result.as_ref().map_err(|error| (error.kind(), error)) {
                Ok(_) | Err((ErrorKind::TimedOut | ErrorKind::Interrupted, _)) => return result,
                Err((kind, _)) if kind != ErrorKind::InvalidData && crashes < RETRIES => crashes += 1,
                Err((_, error)) => {
                    tracing::debug!(%error, "Z3 failed");
                    return result;
                }
            }
        }
    }

    fn converse(&mut self, script: &mut Script, check: &str) -> io::Result<Answer> {
        let problem = self.problem;
        // Where the script is not exact, a wrong model would only be followed by another.
        for _ in 0..=if script.exact { RETRIES } else { 0 } {
            record(problem.shared, &script.frames, check);
            let mut lease = problem.shared.pool.start(&script.frames, check, problem.deadline)?;
            self.stats.z3_calls += 1;
            problem.shared.z3_calls.add(1);
            match self.wait(&mut lease)?.trim() {
                "unsat" => return Ok(Answer::Unsat),
                "sat" => {}
                _ => break,
            }
            let unknowns = script.unknowns.iter();
            let asked: Vec<&str> =
                unknowns.flat_map(|it| it.index.iter().chain([&it.value])).map(String::as_str).collect();
            lease.send(&format!("(get-value ({} true))", asked.join(" ")))?;
            let output = self.wait(&mut lease)?;
            let values = reply::values(&output).ok_or(ErrorKind::InvalidData)?;
            match reply::model(problem.hint, &script.unknowns, &values) {
                Some(model) if problem.accepts(&model) => return Ok(Answer::Sat(model)),
                // Only a model that was read whole and found wrong can be excluded.
                Some(_) if !asked.is_empty() => {
                    let equalities = asked.iter().zip(&values).map(|(name, value)| format!(" (= {name} {value})"));
                    script.frames.push(format!("(assert (not (and{})))\n", equalities.collect::<String>()));
                }
                _ => break,
            }
        }
        Ok(Answer::Unknown)
    }

    fn wait(&mut self, lease: &mut Lease) -> io::Result<String> {
        let size = self.problem.tape().instructions.len() as u64;
        let allowed = Duration::from_millis(self.problem.effort.scale(KILL_MILLIS) + size / 4);
        let kill_at = kill_time(lease, allowed);
        // Most answers come at once, and a model found meanwhile would cost the member its life.
        let mut pause = Duration::from_millis(2);
        loop {
            if let Some(output) = lease.receive(pause)? {
                return Ok(output);
            } else if self.found.is_some() {
                return Err(ErrorKind::Interrupted.into());
            } else if self.problem.deadline.passed() || Instant::now() > kill_at {
                return Err(ErrorKind::TimedOut.into());
            }
            pause = if self.search_on() { Duration::ZERO } else { TICK };
        }
    }
}

fn kill_time(lease: &Lease, allowed: Duration) -> Instant {
    Instant::now() + allowed + if lease.is_new() { START_UP } else { Duration::ZERO }
}

/// Writes a query to the folder of `--record-queries`, if there is one.
fn record(shared: &Shared, frames: &[String], check: &str) {
    let Some(folder) = &shared.record_queries else { return };
    let text = frames.concat() + check;
    let file = folder.join(format!("{}.smt2", &blake3::hash(text.as_bytes()).to_hex()[..16]));
    if let Err(error) = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&file, text)) {
        tracing::warn!(%error, file = %file.display(), "cannot record a query");
    }
}
