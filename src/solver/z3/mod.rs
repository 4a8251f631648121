//! The last layer: Z3 in a child process, while this thread goes on searching.

mod ask;
mod horn;
mod library;
mod member;
mod plan;
mod pool;
mod reply;
#[cfg(test)]
mod tests;

use std::io::{self, ErrorKind};

pub use self::ask::Asker;
use self::ask::{Meanwhile, Question, Reply};
pub use self::horn::{Horn, Rule};
pub use self::library::library;
pub use self::member::run_member;
use self::plan::Plan;
pub use self::pool::Pool;
use super::chain::{Layer, Problem};
use super::interval::Splitter;
use super::lower::Script;
use super::search::LocalSearch;
use super::{Answer, Answers, Stats};
use crate::job::Feature;

/// Z3's `rlimit` in round 0.
pub const RLIMIT: u64 = 200_000;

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
        let search = wanted(Feature::Search).then(|| LocalSearch::new(problem, 1 + u64::from(problem.effort.0)));
        let splitter = wanted(Feature::Intervals).then(|| Splitter::new(problem));
        let mut race = Race { problem, search, splitter, slices: work / SEARCH_SLICE, found: None };
        // Which of the two wins a race depends on the machine, so a repeatable query is searched first.
        while problem.answers == Answers::Repeatable && race.search_on() {}
        if race.found.is_some() {
            return race.found;
        }
        let mut thorough = true;
        for &plan in plan::plans(problem) {
            match race.attempt(plan, stats) {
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

struct Race<'a> {
    problem: &'a Problem<'a>,
    search: Option<LocalSearch<'a>>,
    splitter: Option<Splitter<'a>>,
    slices: u64,
    found: Option<Answer>,
}

impl Race<'_> {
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

    fn attempt(&mut self, plan: Plan, stats: &mut Stats) -> io::Result<Answer> {
        let problem = self.problem;
        if problem.deadline.passed() {
            return Err(ErrorKind::TimedOut.into());
        }
        let (mut script, check) = plan.script(problem);
        let mut crashes = 0;
        loop {
            let result = self.converse(&mut script, check, stats);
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

    fn converse(&mut self, script: &mut Script, check: &str, stats: &mut Stats) -> io::Result<Answer> {
        let problem @ &Problem { shared, features, answers, effort, deadline, .. } = self.problem;
        let asker = Asker { shared, features, answers, effort, deadline };
        // Where the script is not exact, a wrong model would only be followed by another.
        for _ in 0..=if script.exact { RETRIES } else { 0 } {
            let unknowns = script.unknowns.iter();
            let asked: Vec<&str> =
                unknowns.flat_map(|it| it.index.iter().chain([&it.value])).map(String::as_str).collect();
            let (read, size) = (format!("(get-value ({} true))", asked.join(" ")), problem.tape().instructions.len());
            let question = Question { frames: &script.frames, check, read: &read, size: size as u64 };
            let output = match asker.ask(&question, stats, || self.meanwhile())? {
                Reply::Sat(output) => output,
                Reply::Unsat => return Ok(Answer::Unsat),
                Reply::Unknown => break,
            };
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

    fn meanwhile(&mut self) -> Meanwhile {
        if self.found.is_some() {
            return Meanwhile::Answered;
        }
        if self.search_on() { Meanwhile::Searched } else { Meanwhile::Idled }
    }
}
