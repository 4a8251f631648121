//! Strategies that share one table of terms, and so one thread, and take turns by weight.

use std::time::{Duration, Instant};

use crate::job::{Feature, Proof, Statistics, Unknown};
use crate::prove::analysis::{Analysis, Tier};
use crate::prove::induction::Induction;
use crate::search::{Fuzzer, PathSearch};
use crate::strategy::Board;
use crate::strategy::{Context, Progress, Strategy};

/// The longest that a strategy works before the next is chosen.
const TURN: Duration = Duration::from_millis(5);

/// A proof ends a job, so where examples are wanted the provers wait for the search to gather some.
const EXAMPLES_FIRST: Duration = Duration::from_millis(400);

struct Share {
    strategy: Box<dyn Strategy>,
    /// The job's running time before which it gets no turn, unless nothing else is left.
    from: Duration,
    weight: u32,
    spent: Duration,
    role: Role,
}

#[derive(Clone, Copy)]
enum Role {
    Prover,
    /// Of no use once the paths are covered.
    Search,
    /// Like the fuzzer, also of no use while the program has only one path.
    SecondSearch,
    Fuzzer,
}

impl Role {
    fn is_useful(self, board: &Board) -> bool {
        match self {
            Self::Prover => true,
            Self::Search => !board.covered.is_up(),
            Self::SecondSearch => !board.covered.is_up() && board.symbolic.is_up(),
            Self::Fuzzer => board.symbolic.is_up(),
        }
    }
}

/// How long a strategy must yet wait, and how much it has had; the least is served first.
pub type Claim = (Duration, Duration);

pub struct Team {
    pub cx: Context,
    shares: Vec<Share>,
    /// Whether the search with string summaries is to begin once a path meets one.
    awaits_summary: bool,
    /// Why the strategies that have ended could not settle the job.
    obstacle: Option<Unknown>,
    pub proof: Option<Proof>,
}

impl Team {
    fn new(cx: Context) -> Self {
        Self { cx, shares: Vec::new(), awaits_summary: false, obstacle: None, proof: None }
    }

    /// The team that settles most jobs before the other begins.
    pub fn first(cx: Context) -> Self {
        let (explores, fuzzes) = (cx.has(Feature::Exploration), cx.has(Feature::Fuzzing));
        let analyses = cx.has(Feature::StaticAnalysis) && cx.spec.stubs.is_empty();
        let mut team = Self { awaits_summary: explores && cx.has(Feature::Summaries), ..Self::new(cx) };
        team.add(analyses, 0, 1, Role::Prover, Analysis::new(Tier::Quick));
        team.add(explores, 0, 4, Role::Search, PathSearch::new(false));
        team.add(explores && fuzzes, 10, 1, Role::Fuzzer, Fuzzer::new());
        team.add(analyses, 60, 1, Role::Prover, Analysis::new(Tier::Thorough));
        team
    }

    pub fn second(cx: Context) -> Self {
        let merges = cx.has(Feature::Exploration) && cx.has(Feature::Merging);
        let proves = cx.has(Feature::Induction) || cx.has(Feature::Summaries);
        let mut team = Self::new(cx);
        team.add(merges, 20, 4, Role::SecondSearch, PathSearch::new(true));
        team.add(proves, 30, 3, Role::Prover, Induction::default());
        team
    }

    fn add(&mut self, wanted: bool, millis: u64, weight: u32, role: Role, strategy: impl Strategy + 'static) {
        let delay = if self.cx.spec.examples && matches!(role, Role::Prover) { EXAMPLES_FIRST } else { Duration::ZERO };
        let (strategy, from) = (Box::new(strategy), Duration::from_millis(millis) + delay);
        self.shares.extend(wanted.then(|| Share { strategy, from, weight, spent: Duration::ZERO, role }));
    }

    fn next(&self, now: Duration) -> Option<(Claim, usize)> {
        let useful = self.shares.iter().enumerate().filter(|(_, share)| share.role.is_useful(&self.cx.board));
        useful.map(|(index, share)| ((share.from.saturating_sub(now), share.spent / share.weight), index)).min()
    }

    /// `None` once it has nothing more to give.
    pub fn claim(&self, now: Duration) -> Option<Claim> {
        self.next(now).map(|next| next.0)
    }

    pub fn turn(&mut self, now: Duration) {
        let Some((_, index)) = self.next(now) else { return };
        let (share, cx, began) = (&mut self.shares[index], &mut self.cx, Instant::now());
        let progress = share.strategy.work(cx, began + TURN);
        share.spent += began.elapsed();
        match progress {
            Progress::Working => {}
            Progress::Proved(proof) if cx.findings.is_empty() && cx.error.is_none() => self.proof = Some(proof),
            ended => {
                let obstacle = self.shares.remove(index).strategy.obstacle(cx);
                self.obstacle = self.obstacle.take().or(obstacle);
                if matches!(ended, Progress::Covered) {
                    cx.board.covered.raise();
                }
            }
        }
        if self.cx.machine.session.met_summary && std::mem::take(&mut self.awaits_summary) {
            self.add(true, 0, 2, Role::Prover, PathSearch::summarising());
        }
    }

    /// Why it has no verdict, if it knows better than "the time ran out".
    pub fn obstacle(&mut self) -> Option<Unknown> {
        self.obstacle.take().or_else(|| self.shares.iter().find_map(|share| share.strategy.obstacle(&mut self.cx)))
    }

    pub fn statistics(&self) -> Statistics {
        let frontier = self.shares.iter().map(|share| share.strategy.frontier() as u64).sum();
        Statistics { frontier, ..self.cx.statistics() }
    }
}
