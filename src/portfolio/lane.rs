//! Strategies that share one table of terms, and so one thread, and take turns by weight.

use super::strategies::{LaneId, Role, Row, STRATEGIES, Scope};
use super::verdict::Proved;
use crate::job::limits::{self, Exceeded};
use crate::job::memory::{self, Shortage};
use crate::job::{Assumption, Assumptions, Reason, Statistics, Unknown, Work, meter};
use crate::strategy::{Context, Progress, Strategy};

/// About the most that a strategy does before the next is chosen.
const TURN: Work = Work::millis(5);
/// The turn of a strategy that is promising counts for this much less.
const BONUS: u64 = 8;
/// While a program has only one path, running it is nearly always quickest. The strategies that do not start with the
/// job then wait this long, or for this part of the job's budget if that is less.
const CONCRETE_HEAD_START: (Work, u64) = (Work::millis(1500), 8);

struct Running {
    row: &'static Row,
    strategy: Box<dyn Strategy>,
    start: Work,
    spent: Work,
    /// What its work so far rests on.
    assumptions: Assumptions,
}

/// The least is served first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Priority {
    /// The job's work that is yet to be done before the strategy starts.
    pub wait: Work,
    /// What it has had, for its weight.
    served: Work,
}

pub struct Lane {
    running: Vec<Running>,
    /// After the strategies, so that it is dropped after them.
    pub cx: Context,
    /// Whether the budget ran out in the middle of a step. The terms and states are then not to be trusted.
    is_cut_short: bool,
    /// Why the strategies that have ended could not settle the job.
    obstacle: Option<Unknown>,
    /// What the searches that have ended assumed.
    assumptions: Assumptions,
    pub proofs: Vec<Proved>,
    pub spent: Work,
    concrete_head_start: Work,
}

impl Lane {
    pub fn new(id: LaneId, cx: Context, budget: Work) -> Self {
        let start = |row: &'static Row| Running {
            row,
            strategy: (row.make)(),
            start: if row.is_prover() { row.start + super::examples::search_first(&cx) } else { row.start },
            spent: Work::ZERO,
            assumptions: Assumptions::new(),
        };
        let running = STRATEGIES.iter().filter(|row| row.lane == id && (row.is_wanted)(&cx)).map(start).collect();
        Self {
            cx,
            running,
            is_cut_short: false,
            obstacle: None,
            assumptions: Assumptions::new(),
            proofs: Vec::new(),
            concrete_head_start: CONCRETE_HEAD_START.0.min(budget / CONCRETE_HEAD_START.1),
            spent: Work::ZERO,
        }
    }

    fn next(&self, now: Work) -> Option<(Priority, usize)> {
        let useful = self.running.iter().enumerate().filter(|(_, it)| !self.is_cut_short && it.row.is_useful(&self.cx));
        let start = |it: &Running| match self.cx.shared.symbolic.is_up() || it.row.start == Work::ZERO {
            true => it.start,
            false => it.start.max(self.concrete_head_start),
        };
        useful.map(|(index, it)| (Priority { wait: start(it) - now, served: it.spent / it.row.weight }, index)).min()
    }

    /// `None` once it has nothing more to give.
    pub fn priority(&self, now: Work) -> Option<Priority> {
        self.next(now).map(|next| next.0)
    }

    /// `now` is the work that the whole job has done.
    pub fn turn(&mut self, now: Work) {
        let Some((_, index)) = self.next(now) else { return };
        let began = meter::reading();
        self.cx.effort_ends = self.cx.spec.effort.map_or(Work::UNLIMITED, |effort| began + (effort - now));
        self.call(index, |strategy, cx| strategy.work(cx, began + TURN));
        self.cx.effort_ends = Work::UNLIMITED;
    }

    /// Takes what strategies have reached on their own threads.
    pub fn poll(&mut self) {
        (0..self.running.len()).rev().for_each(|index| self.call(index, |strategy, cx| strategy.poll(cx)));
    }

    fn call(&mut self, index: usize, action: impl FnOnce(&mut dyn Strategy, &mut Context) -> Progress) {
        let (running, cx, began) = (&mut self.running[index], &mut self.cx, meter::reading());
        std::mem::swap(&mut running.assumptions, &mut cx.machine.session.assumptions);
        let progress = limits::enforce(cx.limits(), || action(&mut *running.strategy, cx));
        std::mem::swap(&mut running.assumptions, &mut cx.machine.session.assumptions);
        running.spent += (meter::reading() - began) / if running.strategy.is_promising() { BONUS } else { 1 };
        self.spent += meter::reading() - began;
        match progress {
            Ok(Progress::Working) => {}
            Ok(progress) => {
                let ended = self.running.remove(index);
                self.end(ended, progress);
            }
            Err(Exceeded::Budget) => self.is_cut_short = true,
            Err(Exceeded::Memory(shortage)) => self.start_over_without(index, shortage),
        }
    }

    /// The strategy that ran out of memory may have left the terms in any state, so the others begin again.
    fn start_over_without(&mut self, index: usize, shortage: Shortage) {
        let Running { row, strategy, assumptions, .. } = self.running.remove(index);
        self.assumptions.extend(assumptions.into_iter().filter(|_| !row.is_prover()));
        self.cx.memory.clone().count(|| {
            drop(strategy);
            self.running.iter_mut().for_each(|it| it.strategy = (it.row.make)());
            self.cx.start_over();
        });
        memory::give_back();
        if row.role == Role::Search || self.priority(Work::ZERO).is_none() {
            let detail = match shortage {
                Shortage::Job => "the job's memory ran out",
                Shortage::Server => "the server's memory for all jobs ran out, and this was among the largest",
            };
            self.obstacle.get_or_insert(Unknown { reason: Reason::Memory, detail: detail.into(), location: None });
        }
    }

    fn end(&mut self, Running { row, strategy, assumptions, .. }: Running, progress: Progress) {
        self.obstacle = self.obstacle.take().or(strategy.obstacle(&mut self.cx));
        self.cx.memory.count(|| drop(strategy));
        match progress {
            Progress::Proved { proof, may_return } => {
                if row.scope == Scope::Driver {
                    self.cx.shared.driver_proved.raise();
                }
                return self.proofs.push(Proved { scope: row.scope, proof, may_return, assumptions });
            }
            Progress::Covered => self.cx.shared.covered.raise(),
            Progress::Working | Progress::Exhausted => {}
        }
        self.assumptions.extend(assumptions.into_iter().filter(|_| !row.is_prover()));
    }

    pub fn is_settled(&self) -> bool {
        self.cx.is_refuted() || self.proofs.iter().any(|proved| proved.settles(&self.cx))
    }

    /// Why it has no verdict, if it knows better than that the budget ran out.
    pub fn obstacle(&mut self) -> Option<Unknown> {
        let mut intact = self.running.iter().filter(|_| !self.is_cut_short);
        self.obstacle.take().or_else(|| intact.find_map(|it| it.strategy.obstacle(&mut self.cx)))
    }

    /// What its searches have assumed. A prover's assumptions count only with its proof.
    pub fn assumptions(&self) -> Assumptions {
        let searches = self.running.iter().filter(|it| !it.row.is_prover());
        searches.flat_map(|it| &it.assumptions).chain(&self.assumptions).cloned().collect()
    }

    pub fn uses_files(&self) -> bool {
        self.assumptions().contains(&Assumption::PlainFiles)
    }

    pub fn statistics(&self) -> Statistics {
        let frontier = self.running.iter().map(|it| it.strategy.frontier() as u64).sum();
        Statistics { frontier, work: self.spent, ..self.cx.statistics() }
    }
}
