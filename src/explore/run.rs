//! Shares a job's time among its strategies, in slices, and words the outcome.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::facts::Analysis;
use super::fuzz::Fuzzer;
use super::induction::Induction;
use super::search::Search;
use super::{Context, Engine, Progress, Strategy};
use crate::job::{Cancel, Deadline, Event, Feature, Outcome, Reason, Spec, Statistics, Unknown, Verdict};
use crate::prove::Tier;

/// The longest that a strategy works before the next is chosen.
const TURN: Duration = Duration::from_millis(5);

struct Share {
    strategy: Box<dyn Strategy>,
    /// The job's running time before which it gets no turn, unless nothing else is left.
    from: Duration,
    weight: u32,
    spent: Duration,
    /// Whether it only follows paths, and so is of no use once they are covered.
    follows_paths: bool,
}

/// The strategies, cheapest first. Most jobs end before the later ones begin.
fn plan(cx: &mut Context) -> Vec<Share> {
    let (mut shares, explores) = (Vec::new(), cx.has(Feature::Exploration));
    let mut add = |wanted: bool, from, weight, follows_paths: bool, strategy: &mut dyn FnMut() -> Box<dyn Strategy>| {
        if wanted && (explores || !follows_paths) {
            let from = Duration::from_millis(from);
            shares.push(Share { strategy: strategy(), from, weight, spent: Duration::ZERO, follows_paths });
        }
    };
    let analyses = cx.has(Feature::StaticAnalysis) && cx.spec.stubs.is_empty() && !cx.spec.examples;
    add(analyses, 0, 1, false, &mut || Box::new(Analysis::new(Tier::Quick)));
    add(true, 0, 4, true, &mut || Box::new(Search::new(false)));
    add(explores && cx.has(Feature::Fuzzing), 10, 1, false, &mut || Box::new(Fuzzer::new()));
    add(cx.has(Feature::Merging), 20, 4, true, &mut || Box::new(Search::new(true)));
    let proves = (cx.has(Feature::Induction) || cx.has(Feature::Summaries)) && !cx.spec.examples;
    add(proves, 30, 3, false, &mut || Box::new(Induction::default()));
    add(analyses, 60, 1, false, &mut || Box::new(Analysis::new(Tier::Thorough)));
    shares
}

/// One job in progress.
pub struct Run {
    engine: Arc<Engine>,
    /// Until the first slice loads the program.
    spec: Option<Spec>,
    cx: Option<Context>,
    shares: Vec<Share>,
    /// Whether the search with string summaries has begun, which it does once a path meets one.
    summarising: bool,
    /// Why the strategies that have ended could not settle the job.
    obstacle: Option<Unknown>,
    /// How many findings there are, and the running time at the last.
    found: (usize, Duration),
    time: Duration,
    used: Duration,
    cancel: Cancel,
}

impl Run {
    /// Does no work yet. `time` is the job's budget, spent only while a slice runs.
    pub fn new(engine: Arc<Engine>, spec: Spec, time: Duration, cancel: Cancel) -> Self {
        Self {
            engine,
            spec: Some(spec),
            cx: None,
            shares: Vec::new(),
            summarising: false,
            obstacle: None,
            found: Default::default(),
            time,
            used: Duration::ZERO,
            cancel,
        }
    }

    pub fn statistics(&self) -> Statistics {
        let frontier = self.shares.iter().map(|share| share.strategy.frontier() as u64).sum();
        Statistics { frontier, ..self.cx.as_ref().map(Context::statistics).unwrap_or_default() }
    }

    /// Works for about `slice`, or until a solver query or replay that began within it ends.
    /// Returns the outcome once there is one. Events are not built when `events` is `None`.
    pub fn advance(&mut self, slice: Duration, events: Option<&mut Vec<Event>>) -> Option<Outcome> {
        let began = Instant::now();
        let deadline = Deadline { at: began + self.time.saturating_sub(self.used), cancel: self.cancel.clone() };
        if let Some(spec) = self.spec.take() {
            let entry = spec.entry.clone().unwrap_or_default();
            match Context::new(self.engine.clone(), spec, deadline.clone()) {
                Ok(cx) => self.shares = plan(self.cx.insert(cx)),
                Err(verdict) => return Some(Outcome::bare(entry, *verdict)),
            }
        }
        let mut cx = self.cx.take()?;
        (cx.deadline, cx.events) = (deadline, events.is_some().then(Vec::new));
        let mut verdict = None;
        while verdict.is_none() && began.elapsed() < slice {
            verdict = self.turn(&mut cx, self.used + began.elapsed());
        }
        self.used += began.elapsed();
        events.into_iter().for_each(|events| events.append(cx.events.get_or_insert_default()));
        let cx = self.cx.insert(cx);
        let verdict = verdict?;
        let rests_on_them = !matches!(verdict, Verdict::Violation(_) | Verdict::Error(_)) || cx.entry.is_driven();
        let assumptions =
            std::mem::take(&mut cx.machine.session.assumptions).into_iter().filter(|_| rests_on_them).collect();
        let (warnings, examples) = (std::mem::take(&mut cx.warnings), std::mem::take(&mut cx.examples));
        Some(Outcome {
            entry: cx.entry.name.clone(),
            verdict,
            assumptions,
            warnings,
            examples,
            statistics: self.statistics(),
        })
    }

    fn turn(&mut self, cx: &mut Context, now: Duration) -> Option<Verdict> {
        // A method may have several faults, so the search goes on for a while after each.
        if cx.findings.len() > self.found.0 {
            self.found = (cx.findings.len(), now);
        }
        if self.found.0 > 0 && now > self.found.1 + self.time / 20 {
            return Some(self.conclude(cx));
        }
        let turns = self
            .shares
            .iter()
            .enumerate()
            .map(|(index, share)| (share.from.saturating_sub(now), share.spent / share.weight, index));
        let Some((_, _, index)) = turns.min().filter(|_| !cx.is_over()) else { return Some(self.conclude(cx)) };
        let (share, began) = (&mut self.shares[index], Instant::now());
        let progress = share.strategy.work(cx, began + TURN);
        share.spent += began.elapsed();
        if cx.machine.session.met_summary
            && cx.has(Feature::Summaries)
            && !std::mem::replace(&mut self.summarising, true)
        {
            let strategy = Box::new(Search::summarising());
            self.shares.push(Share { strategy, from: now, weight: 2, spent: Duration::ZERO, follows_paths: false });
        }
        match progress {
            Progress::Working => {}
            Progress::Proved(proof) if cx.findings.is_empty() && cx.error.is_none() => {
                return Some(Verdict::Safe(proof));
            }
            ended => {
                let obstacle = self.shares.remove(index).strategy.obstacle(cx);
                self.obstacle = self.obstacle.take().or(obstacle);
                cx.covered |= matches!(ended, Progress::Covered);
                self.shares.retain(|share| !(share.follows_paths && cx.covered));
            }
        }
        None
    }

    /// The verdict of a job that nothing has proved.
    fn conclude(&mut self, cx: &mut Context) -> Verdict {
        if !cx.findings.is_empty() {
            return Verdict::Violation(std::mem::take(&mut cx.findings));
        }
        if let Some(error) = cx.error.take() {
            return Verdict::Error(error);
        }

        let timeout = || Unknown { reason: Reason::Timeout, detail: "the time ran out".into(), location: None };
        let detail = "exploration is disabled, and no prover that is left succeeded".into();
        let unproved = (self.shares.is_empty() && !cx.has(Feature::Exploration)).then_some(Unknown {
            reason: Reason::Unsupported,
            detail,
            location: None,
        });
        let waiting = || self.shares.iter().find_map(|share| share.strategy.obstacle(cx));
        Verdict::Unknown(self.obstacle.take().or(unproved).or_else(waiting).unwrap_or_else(timeout))
    }
}
