//! All schedules of the paths that start threads. The path search hands over each path as it is about to.
//!
//! For each one, a [reduced](reduced) search covers every order of turns that can make a difference, while
//! [samples](sample) look for failures that it would take too long to get to.

mod client;
mod deadlock;
mod gates;
mod races;
mod reduced;
mod report;
mod rerun;
mod run;
mod sample;
mod shorten;
mod story;
#[cfg(test)]
mod tests;
mod visited;
mod words;

use std::collections::VecDeque;

use self::reduced::ReducedSearch;
use self::run::Point;
use self::sample::Sampler;
use crate::job::{Reason, Unknown, Work, meter};
use crate::strategy::Context;
use crate::strategy::fork::Path;

/// What a search or sampler gets before the next has its share.
const QUANTUM: Work = Work::millis(1);
/// After this much work on a path, the reduced search gets most of the rest, unless it cannot make the job safe.
const EVEN_SHARES: Work = Work::millis(500);
/// More threads have too many schedules, unless they hardly meet.
const MANY_THREADS: usize = 6;

/// What the runs so far mean for the verdict, other than findings.
#[derive(Default)]
pub struct Tally {
    /// The first reason why the job cannot be safe.
    pub gap: Option<Unknown>,
    pub may_return: bool,
    /// The runs that have ended.
    pub runs: u64,
    /// The failures that are findings and those that could not be confirmed, each with its number of earlier calls.
    found: Vec<(report::Signature, usize)>,
    unconfirmed: Vec<(report::Signature, usize)>,
    /// The runs that have ended with a thread that spins, and how the others have.
    #[cfg(test)]
    spinning_runs: u64,
    #[cfg(test)]
    outcomes: std::collections::BTreeSet<tests::Outcome>,
}

impl Tally {
    fn note_gap(&mut self, cx: &Context, path: &Path, reason: Reason, detail: impl Into<String>) {
        self.gap.get_or_insert_with(|| Unknown { reason, detail: detail.into(), location: cx.location(&path.state) });
    }
}

#[derive(Default)]
pub struct Schedules {
    open: VecDeque<Exploration>,
    pub tally: Tally,
}

/// The schedules of one path.
struct Exploration {
    root: Point,
    search: ReducedSearch,
    /// That of the grain at which the search began.
    version: u32,
    sampler: Sampler,
    searching: Work,
    sampling: Work,
}

impl Schedules {
    /// Takes a path that has stopped with [`Stop::Threads`](crate::vm::Stop::Threads).
    pub fn add(&mut self, cx: &mut Context, mut path: Box<Path>) {
        if cx.machine.vm(&mut path.state).begin_threads().is_err() {
            return self.tally.note_gap(
                cx,
                &path,
                Reason::Unsupported,
                "a thread that starts under a symbolic monitor",
            );
        }
        let (root, version) = (Point::of(path), cx.machine.session.turn.grain.version());
        let (search, sampler) = (ReducedSearch::new(root.clone()), Sampler::new(cx.node().0));
        let (searching, sampling) = Default::default();
        self.open.push_front(Exploration { root, search, version, sampler, searching, sampling });
    }

    pub fn len(&self) -> usize {
        self.open.len()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        self.open.iter().map(|exploration| &*exploration.root.path)
    }

    /// Gives the next path a little work.
    pub fn work(&mut self, cx: &mut Context) {
        if let Some(mut exploration) = self.open.pop_front()
            && !exploration.work(cx, &mut self.tally)
        {
            self.open.push_back(exploration);
        }
    }
}

impl Exploration {
    /// True once every schedule is covered.
    fn work(&mut self, cx: &mut Context, tally: &mut Tally) -> bool {
        let (began, is_hopeless) = (meter::reading(), tally.gap.is_some() || self.sampler.threads > MANY_THREADS);
        let (search_weight, sample_weight) = match self.searching + self.sampling < EVEN_SHARES {
            _ if is_hopeless => (1, 3),
            true => (1, 1),
            false => (7, 1),
        };
        let has_time = |cx: &Context| meter::reading() < began + QUANTUM && !cx.is_over();
        if self.sampling * search_weight < self.searching * sample_weight {
            while has_time(cx) {
                self.sampler.sample(cx, tally, self.root.clone());
            }
            self.sampling += meter::reading() - began;
            return false;
        }
        while has_time(cx) {
            let version = cx.machine.session.turn.grain.version();
            if std::mem::replace(&mut self.version, version) != version {
                self.search = ReducedSearch::new(self.root.clone());
            }
            if !self.search.step(cx, tally) {
                return true;
            }
        }
        self.searching += meter::reading() - began;
        false
    }
}
