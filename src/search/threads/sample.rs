//! Runs on seeded random schedules, which find failures among many threads.

use std::hash::BuildHasher;

use fastrand::Rng;
use rustc_hash::FxBuildHasher;

use super::Tally;
use super::run::{self, Attempt, Cause, Effect, Footprint, LONGEST_STREAK, Point, Run, Taken};
use crate::strategy::Context;
use crate::vm::threads::{ThreadId, Wake};

/// The most points of a run at which priorities change.
const MOST_CHANGES: usize = 3;
/// A streak is compared with its own past from this length on, to see whether the thread is spinning.
const FIRST_SNAPSHOT: usize = 4;

pub struct Sampler {
    rng: Rng,
    /// The turns of the last run.
    length: usize,
    /// The most threads that a run has had.
    pub threads: usize,
}

enum Policy {
    /// PCT: fixed priorities, but the thread that takes one of these turns drops below all others.
    Priorities { changes: Vec<usize> },
    /// Partial-order sampling: a turn gives new priorities to its thread and to those whose last turns it conflicts with.
    PartialOrder,
    /// Picks a place and then a thread that is there, so that a hundred threads doing the same weigh as one.
    Places { is_entry_first: bool },
}

struct Scheduler<'a> {
    rng: &'a mut Rng,
    policy: Policy,
    /// By thread: its priority, and the footprint of its last turn.
    threads: Vec<(f64, Footprint)>,
    /// Whether a thread is never stopped inside the JDK, so that a replay can force the schedule.
    is_coarse: bool,
    /// The thread that is to go on.
    unfinished: Option<ThreadId>,
}

impl Sampler {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), length: 16, threads: 0 }
    }

    pub fn sample(&mut self, cx: &mut Context, tally: &mut Tally, root: Point) {
        let rng = &mut self.rng;
        let policy = match rng.u8(..3) {
            0 => Policy::Priorities {
                changes: (0..rng.usize(1..=MOST_CHANGES)).map(|_| rng.usize(..=self.length)).collect(),
            },
            1 => Policy::PartialOrder,
            _ => Policy::Places { is_entry_first: rng.bool() },
        };
        let is_coarse = rng.u8(..4) > 0;
        let mut run = Run::default();
        Scheduler { rng, policy, threads: Vec::new(), is_coarse, unfinished: None }.follow(cx, tally, &mut run, root);
        self.length = run.moves.len();
        self.threads = run.moves.iter().map(|it| it.thread.0 + 1).fold(self.threads, usize::max);
    }
}

impl Scheduler<'_> {
    fn follow(&mut self, cx: &mut Context, tally: &mut Tally, run: &mut Run, mut point: Point) -> Option<()> {
        let mut snapshot: Option<(Point, Effect)> = None;
        while !cx.is_over() {
            let (thread, wake) = match self.choose(&point) {
                Some(thread) => (thread, Wake::Normal),
                None => (self.rng.choice(run.settle(cx, tally, &point))?, Wake::Timeout),
            };
            let Point { path, mut stalls } = point;
            let (taken, sides) = match run::attempt(cx, tally, path, thread, wake) {
                Attempt::Taken(taken, sides) => (taken, sides),
                Attempt::Blocked(path, wait, footprint) => {
                    (wake == Wake::Normal).then_some(())?;
                    stalls.set(thread, Cause::Waits(wait), footprint);
                    point = Point { path, stalls };
                    continue;
                }
            };
            point = run.commit(cx, tally, (&taken, self.rng.choice(sides)?), stalls)?;
            let streak = run.streak();
            snapshot.take_if(|_| streak == 1);
            if let Some((before, since)) = &mut snapshot {
                since.extend(&taken.effect);
                run.note_idling(cx, before, &mut point, || since.clone());
            }
            if streak >= FIRST_SNAPSHOT && streak.is_power_of_two() {
                snapshot = Some((point.clone(), Effect::default()));
            }
            self.note(taken, run.moves.len(), streak >= LONGEST_STREAK);
        }
        None
    }

    fn choose(&mut self, point: &Point) -> Option<ThreadId> {
        let ready: Vec<_> = point.ready().collect();
        self.threads.resize_with(point.threads().ids().count(), || (self.rng.f64(), Footprint::default()));
        if let Some(thread) = self.unfinished.take().filter(|thread| ready.contains(thread)) {
            return Some(thread);
        }
        let Policy::Places { is_entry_first } = self.policy else {
            return ready.into_iter().max_by(|a, b| self.threads[a.0].0.total_cmp(&self.threads[b.0].0));
        };
        // All threads begin at the same place, and no other can tell when one leaves it.
        if let Some(&new) = ready.iter().find(|&&thread| !point.threads().has_run(thread)) {
            return Some(new);
        }
        if is_entry_first && ready.first() == Some(&ThreadId::ENTRY) {
            return Some(ThreadId::ENTRY);
        }
        let place = |thread: &ThreadId| FxBuildHasher.hash_one(&point.path.state.stack_of(*thread).frames);
        let places: Vec<_> = ready.iter().map(place).collect();
        let firsts = (0..places.len()).filter(|&index| !places[..index].contains(&places[index]));
        let chosen = places[self.rng.choice(firsts.collect::<Vec<_>>())?];
        self.rng.choice(ready.into_iter().zip(places).filter(|it| it.1 == chosen).collect::<Vec<_>>()).map(|it| it.0)
    }

    fn note(&mut self, taken: Taken, turns: usize, is_too_long: bool) {
        let (thread, must_yield) = (taken.thread, is_too_long || taken.is_cut);
        self.unfinished = (self.is_coarse && taken.ends_inside && !must_yield).then_some(thread);
        match &mut self.policy {
            Policy::Priorities { changes } if must_yield || changes.contains(&turns) => {
                self.threads[thread.0].0 = -(turns as f64);
            }
            Policy::Priorities { .. } => {}
            Policy::PartialOrder => {
                let affected = self.threads.iter_mut().filter(|other| other.1.conflicts(&taken.effect.footprint));
                affected.for_each(|other| other.0 = self.rng.f64());
                self.threads[thread.0] = (self.rng.f64(), taken.effect.footprint);
            }
            Policy::Places { is_entry_first } => *is_entry_first &= !must_yield,
        }
    }
}
