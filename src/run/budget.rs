//! Shares a run's work among its jobs: a little for each first, and then four times as much for those still open.
//!
//! Attempts go out in waves, and a wave depends only on how the earlier ones ended, not on the order in which they
//! did. A reused verdict is charged what it first cost, so a run gives the same answers cold and warm.

use std::collections::BTreeSet;

use crate::job::Work;

const FIRST_EFFORT: Work = Work::millis(40);
const GROWTH: u64 = 4;
/// Charged for each attempt, since loading and compiling are no part of its effort.
const OVERHEAD: Work = Work::millis(20);
/// How many rounds changed code is ahead of the rest.
const LEAD: i32 = 2;
/// A job with a finding goes on until this round, since its method may have more.
const LAST_ROUND_FOR_FINDINGS: i32 = 3;
/// A run is large if it has more jobs than this, and more than one for each `WORK_IN_LARGE_RUN` of its budget.
const LARGE_RUN: usize = 4000;
const WORK_IN_LARGE_RUN: Work = Work::millis(20);

/// How near an entry is to what has changed, the nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Closeness {
    Changed,
    Affected,
    Apart,
}

/// Ordered by its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Attempt {
    round: i32,
    closeness: Closeness,
    /// Its place among the run's jobs.
    pub job: usize,
    pub effort: Work,
    is_first: bool,
    /// Whether it tries only the proof for all objects, which needs no driver and takes a tenth of the time.
    pub is_proof_only: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    /// Safe, or an error.
    Settled,
    Violation,
    Unknown,
}

pub struct Budget {
    left: Work,
    /// What the first attempts may still be charged. Every job gets one, however small the budget.
    left_for_first: Work,
    most_effort: Work,
    waiting: BTreeSet<Attempt>,
}

impl Attempt {
    /// The most that it is charged.
    pub fn price(&self) -> Work {
        self.effort + OVERHEAD
    }
}

impl Budget {
    /// Each job comes with whether it is minor. Without a `total`, each gets `most_effort` at once.
    pub fn new(jobs: impl ExactSizeIterator<Item = (Closeness, bool)>, total: Option<Work>, most_effort: Work) -> Self {
        let effort = if total.is_some() { FIRST_EFFORT.min(most_effort) } else { most_effort };
        let is_large = jobs.len() > LARGE_RUN && total.is_some_and(|it| WORK_IN_LARGE_RUN * jobs.len() as u64 > it);
        let first = |(job, (closeness, is_minor))| {
            let round = if closeness == Closeness::Changed { -LEAD } else { 0 };
            let is_proof_only = is_large && is_minor && closeness != Closeness::Changed;
            Attempt { round, closeness, job, effort, is_first: true, is_proof_only }
        };
        let left = total.unwrap_or_default();
        Self { left, left_for_first: left / 2, most_effort, waiting: jobs.enumerate().map(first).collect() }
    }

    /// Attempts that may run side by side; none once the run is over. Settle them all before asking again.
    pub fn next_wave(&mut self) -> Vec<Attempt> {
        if self.waiting.first().is_some_and(|attempt| attempt.is_first) {
            return std::mem::take(&mut self.waiting).into_iter().collect();
        }
        let (mut wave, mut room) = (Vec::<Attempt>::new(), self.left);
        while let Some(&attempt) = self.waiting.first() {
            let fits = attempt.price() <= room;
            if wave.first().is_some_and(|first| !fits || first.round != attempt.round) {
                break;
            }
            self.waiting.pop_first();
            if fits {
                room = room - attempt.price();
                wave.push(attempt);
            }
        }
        wave
    }

    /// Returns what the attempt cost.
    pub fn settle(&mut self, attempt: Attempt, spent: Work, ending: Ending) -> Work {
        let cost = spent.min(attempt.effort) + OVERHEAD;
        let charged = if attempt.is_first { cost.min(self.left_for_first) } else { cost };
        self.left = self.left - charged;
        if attempt.is_first {
            self.left_for_first = self.left_for_first - charged;
        }
        let is_open = match ending {
            Ending::Settled => false,
            Ending::Violation => attempt.round < LAST_ROUND_FOR_FINDINGS,
            // One that gave up early has met something that more effort does not change.
            Ending::Unknown => attempt.is_proof_only || spent >= attempt.effort / 2,
        };
        let next = Attempt { round: attempt.round + 1, is_first: false, is_proof_only: false, ..attempt };
        if is_open && attempt.is_proof_only {
            self.waiting.insert(next);
        } else if is_open && attempt.effort < self.most_effort {
            let effort = Work(attempt.effort.0.saturating_mul(GROWTH)).min(self.most_effort);
            self.waiting.insert(Attempt { effort, ..next });
        }
        cost
    }

    /// The most that the waves after the first can still cost.
    pub fn left(&self) -> Work {
        self.left
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The highest effort that each job gets if none is ever decided, and what all attempts cost.
    fn efforts(jobs: &[Closeness], total: Option<f64>, most: Work, backwards: bool) -> (Vec<u64>, Work) {
        let mut budget = Budget::new(jobs.iter().map(|&job| (job, false)), total.map(Work::of_effort), most);
        let (mut efforts, mut cost) = (vec![0; jobs.len()], Work::ZERO);
        while let Some(mut wave) = Some(budget.next_wave()).filter(|wave| !wave.is_empty()) {
            if backwards {
                wave.reverse();
            }
            for attempt in wave {
                efforts[attempt.job] = attempt.effort.0 / Work::millis(1).0;
                cost += budget.settle(attempt, attempt.effort, Ending::Unknown);
            }
        }
        (efforts, cost)
    }

    #[test]
    fn changed_code_gets_more_and_the_order_of_endings_does_not_matter() {
        let jobs = [Closeness::Apart, Closeness::Affected, Closeness::Changed];
        let (given, cost) = efforts(&jobs, Some(4.7), Work::UNLIMITED, false);
        assert_eq!(given, [160, 640, 2560]);
        assert!(cost <= Work::of_effort(4.7));
        assert_eq!(efforts(&jobs, Some(4.7), Work::UNLIMITED, true), (given, cost));
    }

    #[test]
    fn every_job_gets_a_first_attempt_and_half_the_budget_is_kept_for_changed_code() {
        let mut jobs = vec![Closeness::Apart; 1000];
        jobs[999] = Closeness::Changed;
        let (given, _) = efforts(&jobs, Some(2.0), Work::UNLIMITED, false);
        assert_eq!((given[998], given[999]), (40, 640));
    }

    #[test]
    fn in_a_large_run_minor_jobs_are_searched_only_while_the_budget_lasts() {
        let kinds = [(Closeness::Apart, true), (Closeness::Apart, false), (Closeness::Changed, true)];
        let first_wave = |jobs: usize, total| {
            let jobs = (0..jobs).map(|job| kinds[job % 3]);
            let mut budget = Budget::new(jobs, Some(Work::of_effort(total)), FIRST_EFFORT);
            let mut wave = budget.next_wave();
            wave.sort_by_key(|attempt| attempt.job);
            (wave, budget)
        };
        let (wave, mut budget) = first_wave(5000, 60.0);
        assert_eq!([0, 1, 2].map(|job| wave[job].is_proof_only), [true, false, false]);
        wave.into_iter().for_each(|attempt| _ = budget.settle(attempt, Work::ZERO, Ending::Unknown));
        let second = budget.next_wave();
        assert_eq!(second.len(), 500);
        assert!(second.iter().all(|attempt| !attempt.is_proof_only && attempt.effort == FIRST_EFFORT));

        assert!(!first_wave(4000, 60.0).0[0].is_proof_only);
        assert!(!first_wave(5000, 100.0).0[0].is_proof_only);
    }

    #[test]
    fn an_effort_caps_the_attempts_and_without_a_budget_is_the_only_one() {
        assert_eq!(efforts(&[Closeness::Apart], Some(60.0), Work::millis(500), false).0, [500]);
        assert_eq!(efforts(&[Closeness::Apart], None, Work::millis(500), false), (vec![500], Work::millis(520)));
    }
}
