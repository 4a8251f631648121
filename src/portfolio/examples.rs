//! What changes for a job that is to give tests.

use std::time::{Duration, Instant};

use super::Lanes;
use crate::job::{Outcome, Spec, Verdict, Work};
use crate::search;
use crate::strategy::Context;

/// What each stage of making tests gets in a job without an effort, and the most that it gets.
const USUAL_WORK: Work = Work::millis(400);
const MOST_WORK: Work = Work::millis(5000);
const MOST_TIME: Duration = Duration::from_secs(15);

fn work(spec: &Spec) -> Work {
    spec.effort.map_or(USUAL_WORK, |effort| MOST_WORK.min(effort / 2))
}

/// A proof or a finding soon ends a job, so the search first gets this much to gather examples.
pub fn search_first(cx: &Context) -> Work {
    if cx.spec.examples { work(&cx.spec) } else { Work::ZERO }
}

/// The part of a job's time that is kept for making its tests.
pub fn reserve(spec: &Spec, time: Duration) -> Duration {
    if spec.examples { MOST_TIME.min(time / 2) } else { Duration::ZERO }
}

impl Lanes {
    pub(super) fn with_tests(&mut self, mut outcome: Outcome, reserve: Duration) -> Outcome {
        if !self.first.cx.spec.examples || matches!(outcome.verdict, Verdict::Error(_)) {
            return outcome;
        }
        if self.at_hand().any(|lane| lane.uses_files()) {
            outcome.warnings.push("it gets no tests, since it uses files".into());
            return outcome;
        }
        let cx = &mut self.first.cx;
        let others = self.second.iter_mut().flat_map(|second| std::mem::take(&mut second.cx.examples).kept);
        others.for_each(|example| cx.examples.offer(example));
        cx.deadline.at = cx.deadline.at.max(Instant::now()) + reserve;
        let (tests, warning) = search::examples::tests(cx, work(&cx.spec));
        outcome.examples = tests;
        outcome.warnings.extend(warning);
        outcome
    }
}
