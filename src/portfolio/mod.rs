//! Runs a job to its verdict. Its strategies share its work, in two lanes, and the first to settle it wins.
//!
//! Whose turn it is depends on the work done and never on the clock. A job with an effort keeps both lanes on one
//! thread, so it takes the same turns on any machine.

mod borrowed;
mod examples;
mod lane;
mod spare;
mod strategies;
mod verdict;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::borrowed::BorrowedCore;
use self::lane::Lane;
pub use self::spare::SpareWorkers;
use self::strategies::LaneId;
use crate::engine::Engine;
use crate::entry;
use crate::job::{Cancel, Deadline, Event, Feature, Features, Outcome, Spec, Statistics, Work};
use crate::strategy::Context;

/// A method may have several faults, so the search goes on after each for this part of the job's budget.
const PATIENCE: u64 = 20;

/// Most methods are proved in less work than it takes to plan and compile their driver, so that waits this long.
const HEAD_START: Work = Work::millis(100);

/// One job in progress.
pub struct Portfolio {
    engine: Arc<Engine>,
    /// Until the lanes that have all the strategies begin.
    spec: Option<Spec>,
    has_begun: bool,
    lanes: Option<Lanes>,
    time: Duration,
    /// More time, for making tests once there is a verdict.
    reserve: Duration,
    used: Duration,
    /// Set by the client, and once the job is settled.
    cancel: Cancel,
    spare: SpareWorkers,
}

struct Lanes {
    first: Lane,
    /// `None` while it is on a borrowed core.
    second: Option<Box<Lane>>,
    borrowed: Option<BorrowedCore>,
    findings: usize,
    /// The work after which the job ends: its effort, or sooner once it has a finding.
    end: Work,
    patience: Work,
}

impl Portfolio {
    /// Does no work yet. `time` is the job's limit, spent only while a slice runs.
    pub fn new(engine: Arc<Engine>, spec: Spec, time: Duration, cancel: &Cancel, spare: SpareWorkers) -> Self {
        let reserve = examples::reserve(&spec, time);
        Self {
            engine,
            spec: Some(spec),
            has_begun: false,
            lanes: None,
            time: time - reserve,
            reserve,
            used: Duration::ZERO,
            cancel: cancel.child(),
            spare,
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.lanes.as_ref().map(Lanes::statistics).unwrap_or_default()
    }

    /// Works for about `slice`, or until a solver query or replay that began within it ends.
    /// Returns the outcome once there is one. Events are not built when `events` is `None`.
    pub fn advance(&mut self, slice: Duration, events: Option<&mut Vec<Event>>) -> Option<Outcome> {
        let began = Instant::now();
        let deadline = Deadline { at: began + self.time.saturating_sub(self.used), cancel: self.cancel.clone() };
        if self.lanes.is_none() {
            let is_first = !std::mem::replace(&mut self.has_begun, true);
            let spec = self.spec.as_ref().filter(|_| is_first).and_then(without_driver).or_else(|| self.spec.take())?;
            let entry = spec.entry.clone().unwrap_or_default();
            match Context::pair(self.engine.clone(), spec, &deadline) {
                Ok(contexts) => self.lanes = Some(Lanes::new(contexts, self.time, self.spec.is_some())),
                Err(verdict) => return Some(Outcome::bare(entry, *verdict)),
            }
        }
        let lanes = self.lanes.as_mut()?;
        for lane in lanes.at_hand() {
            (lane.cx.deadline, lane.cx.events) = (deadline.clone(), events.is_some().then(Vec::new));
        }
        let mut going = true;
        while going && began.elapsed() < slice {
            going = lanes.turn(&self.spare);
        }
        self.used += began.elapsed();
        if let Some(spec) = self.spec.as_mut().filter(|_| !going && !lanes.has_settled()) {
            spec.effort = spec.effort.map(|effort| effort - lanes.spent());
            if lanes.first.priority(lanes.spent()).is_none() {
                spec.features = spec.features.without(Feature::ClassInvariants);
            }
            self.lanes = None;
            return None;
        }
        let outcome = (!going).then(|| lanes.outcome()).map(|outcome| lanes.with_tests(outcome, self.reserve));
        lanes.drain(events);
        outcome
    }
}

/// The job with only the prover that needs no driver, if that is worth trying first.
fn without_driver(spec: &Spec) -> Option<Spec> {
    let is_method = spec.entry.as_ref().is_some_and(|entry| !entry.ends_with(".main"));
    let features = entry::DRIVER_USERS.into_iter().fold(spec.features, Features::without);
    let is_worthwhile = is_method
        && spec.property.is_about_throwing()
        && !spec.examples
        && features != spec.features
        && features.has(Feature::ClassInvariants);
    is_worthwhile.then(|| Spec { features, ..spec.clone() })
}

impl Drop for Portfolio {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Lanes {
    fn new([first, second]: [Context; 2], time: Duration, is_head_start: bool) -> Self {
        let effort = first.spec.effort;
        let (end, budget) = (effort.unwrap_or(Work::UNLIMITED), effort.unwrap_or(Work::of_time(time)));
        Self {
            first: Lane::new(LaneId::First, first, budget),
            second: Some(Box::new(Lane::new(LaneId::Second, second, budget))),
            borrowed: None,
            findings: 0,
            end: if is_head_start { HEAD_START.min(end / 4) } else { end },
            patience: budget / PATIENCE,
        }
    }

    /// A thread of the job may have settled it a moment ago.
    fn has_settled(&mut self) -> bool {
        self.first.poll();
        self.first.is_settled()
    }

    /// Those that are not on a borrowed core.
    fn at_hand(&mut self) -> impl Iterator<Item = &mut Lane> {
        std::iter::once(&mut self.first).chain(self.second.as_deref_mut())
    }

    fn statistics(&self) -> Statistics {
        let borrowed = self.borrowed.as_ref().map(|core| core.mailbox.lock().statistics);
        self.first.statistics() + borrowed.or(self.second.as_deref().map(Lane::statistics)).unwrap_or_default()
    }

    fn spent(&self) -> Work {
        let borrowed = self.borrowed.as_ref().map(|core| core.mailbox.lock().statistics.work);
        self.first.spent + borrowed.or(self.second.as_ref().map(|second| second.spent)).unwrap_or_default()
    }

    fn drain(&mut self, events: Option<&mut Vec<Event>>) {
        let mailbox = self.borrowed.as_ref().map(|core| core.mailbox.clone());
        let mut mailbox = mailbox.as_ref().map(|mailbox| mailbox.lock());
        let Some(events) = events else { return mailbox.iter_mut().for_each(|mailbox| mailbox.events = None) };
        let posted = mailbox.as_mut().map(|mailbox| &mut mailbox.events);
        self.at_hand().map(|lane| &mut lane.cx.events).chain(posted).flatten().for_each(|new| events.append(new));
    }

    /// Brings the second lane to this thread, and has the two tell each other what they have found.
    fn recall(&mut self) {
        if let Some(core) = self.borrowed.take() {
            self.second = core.recall();
            self.second.iter_mut().for_each(|second| second.cx.deadline = self.first.cx.deadline.clone());
        }
        self.second.iter_mut().for_each(|second| self.first.cx.exchange(&mut second.cx));
    }

    /// False once the job is to end.
    fn turn(&mut self, spare: &SpareWorkers) -> bool {
        self.at_hand().for_each(Lane::poll);
        let now = self.spent();
        let is_idle = self.first.priority(now).is_none();
        if !self.first.is_settled() && (is_idle || self.borrowed.as_ref().is_none_or(BorrowedCore::is_finished)) {
            self.recall();
        }
        if self.first.cx.findings.len() > self.findings {
            self.findings = self.first.cx.findings.len();
            let end = (now + self.patience).max(examples::search_first(&self.first.cx));
            self.end = end.min(self.first.cx.spec.effort.unwrap_or(Work::UNLIMITED));
        }
        if now >= self.end || self.first.cx.is_over() || self.at_hand().any(|lane| lane.is_settled()) {
            return false;
        }
        let may_borrow = self.first.cx.spec.effort.is_none();
        match (self.first.priority(now), self.second.as_ref().and_then(|second| second.priority(now))) {
            (None, None) => return false,
            (Some(_), Some(second))
                if may_borrow
                    && second.wait == Work::ZERO
                    && let Some(loan) = spare.borrow() =>
            {
                match self.second.take().map(|second| BorrowedCore::start(second, loan, now)).transpose() {
                    Ok(core) => self.borrowed = core,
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
        if !self.has_settled() && self.first.cx.findings.is_empty() {
            self.recall();
            self.at_hand().for_each(Lane::poll);
        }
        let statistics = self.statistics();
        verdict::outcome(&mut self.first, self.second.as_deref_mut(), statistics)
    }
}
