//! Shares a job's time between its two teams, in slices, and words the outcome.

mod borrowed;
mod lane;
mod spare;

use std::sync::Arc;
use std::time::{Duration, Instant};

use borrowed::Away;
use lane::Team;
pub use spare::SpareWorkers;

use crate::engine::Engine;
use crate::job::{Assumption, Cancel, Deadline, Event, Feature, Outcome, Reason, Spec, Statistics, Unknown, Verdict};
use crate::strategy::Context;

/// Every verdict takes stack and heap as unlimited, but it is worth saying to a program that names one of these.
const EXHAUSTION: [&str; 3] =
    ["java/lang/StackOverflowError", "java/lang/OutOfMemoryError", "java/lang/VirtualMachineError"];

/// One job in progress.
pub struct Run {
    engine: Arc<Engine>,
    /// Until the first slice loads the program.
    spec: Option<Spec>,
    teams: Option<Teams>,
    time: Duration,
    used: Duration,
    /// Set by the client, and once the job is settled.
    cancel: Cancel,
    spare: SpareWorkers,
}

struct Teams {
    first: Team,
    /// `None` while it is away.
    second: Option<Box<Team>>,
    away: Option<Away>,
    /// How many findings there are, and the running time at the last.
    found: (usize, Duration),
}

impl Run {
    /// Does no work yet. `time` is the job's budget, spent only while a slice runs.
    pub fn new(engine: Arc<Engine>, spec: Spec, time: Duration, cancel: &Cancel, spare: SpareWorkers) -> Self {
        Self { engine, spec: Some(spec), teams: None, time, used: Duration::ZERO, cancel: cancel.child(), spare }
    }

    pub fn statistics(&self) -> Statistics {
        self.teams.as_ref().map(Teams::statistics).unwrap_or_default()
    }

    /// Works for about `slice`, or until a solver query or replay that began within it ends.
    /// Returns the outcome once there is one. Events are not built when `events` is `None`.
    pub fn advance(&mut self, slice: Duration, events: Option<&mut Vec<Event>>) -> Option<Outcome> {
        let began = Instant::now();
        let deadline = Deadline { at: began + self.time.saturating_sub(self.used), cancel: self.cancel.clone() };
        if let Some(spec) = self.spec.take() {
            let entry = spec.entry.clone().unwrap_or_default();
            match Context::pair(self.engine.clone(), spec, &deadline) {
                Ok([first, second]) => {
                    let (first, second) = (Team::first(first), Some(Box::new(Team::second(second))));
                    self.teams = Some(Teams { first, second, away: None, found: Default::default() });
                }
                Err(verdict) => return Some(Outcome::bare(entry, *verdict)),
            }
        }
        let teams = self.teams.as_mut()?;
        for team in teams.at_home() {
            (team.cx.deadline, team.cx.events) = (deadline.clone(), events.is_some().then(Vec::new));
        }
        let mut going = true;
        while going && began.elapsed() < slice {
            // A method may have several faults, so the search goes on for a while after each.
            going = teams.turn(self.used + began.elapsed(), self.time / 20, &self.spare);
        }
        self.used += began.elapsed();
        let outcome = (!going).then(|| teams.outcome());
        teams.drain(events);
        outcome
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Teams {
    fn at_home(&mut self) -> impl Iterator<Item = &mut Team> {
        std::iter::once(&mut self.first).chain(self.second.as_deref_mut())
    }

    fn statistics(&self) -> Statistics {
        let away = self.away.as_ref().map(|away| away.mailbox.lock().statistics);
        self.first.statistics() + away.or(self.second.as_deref().map(Team::statistics)).unwrap_or_default()
    }

    fn drain(&mut self, events: Option<&mut Vec<Event>>) {
        let mailbox = self.away.as_ref().map(|away| away.mailbox.clone());
        let mut mailbox = mailbox.as_ref().map(|mailbox| mailbox.lock());
        let Some(events) = events else { return mailbox.iter_mut().for_each(|mailbox| mailbox.events = None) };
        let posted = mailbox.as_mut().map(|mailbox| &mut mailbox.events);
        self.at_home().map(|team| &mut team.cx.events).chain(posted).flatten().for_each(|new| events.append(new));
    }

    fn recall(&mut self) {
        if let Some(away) = self.away.take() {
            self.second = away.recall();
            self.second.iter_mut().for_each(|second| second.cx.deadline = self.first.cx.deadline.clone());
        }
        self.second.iter_mut().for_each(|second| self.first.cx.exchange(&mut second.cx));
    }

    /// False once the job is to end.
    fn turn(&mut self, now: Duration, patience: Duration, spare: &SpareWorkers) -> bool {
        let claim = self.first.claim(now);
        if self.first.proof.is_none() && (claim.is_none() || self.away.as_ref().is_none_or(Away::is_back)) {
            self.recall();
        }
        let findings = self.first.cx.findings.len();
        if findings > self.found.0 {
            self.found = (findings, now);
        }
        let settled = self.at_home().any(|team| team.proof.is_some()) || findings > 0 && now > self.found.1 + patience;
        if settled || self.first.cx.is_over() {
            return false;
        }
        match (self.first.claim(now), self.second.as_ref().and_then(|second| second.claim(now))) {
            (None, None) => return false,
            (Some(_), Some((Duration::ZERO, _))) if let Some(loan) = spare.borrow() => {
                match self.second.take().map(|second| Away::send(second, loan, now)).transpose() {
                    Ok(away) => self.away = away,
                    Err(second) => self.second = Some(second),
                }
                self.first.turn(now);
            }
            (first, Some(second)) if first.is_none_or(|first| second < first) => {
                self.second.iter_mut().for_each(|second| second.turn(now));
            }
            _ => self.first.turn(now),
        }
        true
    }

    fn outcome(&mut self) -> Outcome {
        let verdict = self.verdict();
        let rests_on_them =
            !matches!(verdict, Verdict::Violation(_) | Verdict::Error(_)) || self.first.cx.entry.is_driven();
        let mut outcome =
            Outcome { statistics: self.statistics(), ..Outcome::bare(self.first.cx.entry.name.clone(), verdict) };
        outcome.warnings.clone_from(&self.first.cx.entry.warnings);
        let mut assumptions = std::collections::BTreeSet::new();
        for Team { cx, .. } in self.at_home() {
            assumptions.append(&mut cx.machine.session.assumptions);
            outcome.warnings.append(&mut cx.warnings);
            outcome.examples.append(&mut cx.examples);
        }
        let program = &self.first.cx.machine.program;
        if program.user_classes().any(|class| class.file.has_any_name(&EXHAUSTION)) {
            assumptions.insert(Assumption::UnlimitedMemory);
        }
        if program.user_classes().any(|class| class.method("finalize", "()V").is_some()) {
            assumptions.insert(Assumption::NoCollection);
        }
        outcome.assumptions.extend(assumptions.into_iter().filter(|_| rests_on_them));
        outcome
    }

    fn verdict(&mut self) -> Verdict {
        let timed_out = self.first.cx.deadline.passed();
        self.first.proof = self.first.proof.take().or_else(|| self.first.cx.static_proof());
        // A second team that is away may have settled the job a moment ago.
        if self.first.proof.is_none() && self.first.cx.findings.is_empty() {
            self.recall();
        }
        let cx = &mut self.first.cx;
        if !cx.findings.is_empty() {
            return Verdict::Violation(std::mem::take(&mut cx.findings));
        }
        if let Some(error) = cx.error.take() {
            return Verdict::Error(error);
        }
        let proof = self.at_home().find_map(|team| team.proof.take());
        if let Some(proof) = proof {
            return self.first.cx.shortfall().map_or(Verdict::Safe(proof), Verdict::Unknown);
        }
        let (reason, detail) = match timed_out || self.first.cx.has(Feature::Exploration) {
            true => (Reason::Timeout, "the time ran out"),
            false => (Reason::Unsupported, "exploration is disabled, and no prover that is left succeeded"),
        };
        let obstacle = self.at_home().find_map(Team::obstacle);
        Verdict::Unknown(obstacle.unwrap_or(Unknown { reason, detail: detail.into(), location: None }))
    }
}
