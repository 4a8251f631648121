//! Symbolic execution of all paths. Once none is left and none had a gap, the job is safe.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fixed_points::FixedPoints;
use super::frontier::{self, Frontier, Promise};
use super::merging::Plan;
use super::subsume::Explored;
use super::threads::Schedules;
use crate::job::{BranchKind, Event, Feature, PathEnd, Proof, ProofMethod, Pruning, Reason, Unknown, Work, meter};
use crate::solver::{Answer, Effort};
use crate::strategy::fork::{Manner, Path};
use crate::strategy::{Context, Progress, Strategy};
use crate::term::Term;
use crate::vm::{Mode, Rendezvous, Site, Stop};

/// A region is measured in steps: instructions, and this many for a fork.
const FORK_STEPS: u64 = 2_000;
/// The steps that a path gets each time it is taken from the frontier.
const QUANTUM: u64 = 40_000;
/// Slow queries must not keep the other strategies waiting for longer than this.
const LONGEST_REGION: Work = Work::millis(500);
/// The merging search first tries with this, since most jobs are settled by others in less than one long region. If a
/// region needs more, it starts again.
const TRIAL_REGION: Work = Work::millis(40);

/// A path that stopped where its feasibility matters, and is not known to be feasible.
struct Unsettled {
    path: Box<Path>,
    stop: Stop,
    effort: Effort,
}

/// Boxed, since paths are large and often moved.
type Paths = Vec<Box<Path>>;

/// The paths that are being followed together, depth first, until they arrive or the work allowed is done.
pub(super) struct Region {
    rendezvous: Rendezvous,
    pub pending: Paths,
    pub arrived: Paths,
    limit: u64,
    expires: Work,
    pub nesting: u32,
}

impl Region {
    pub fn has_work_left(&self, cx: &Context) -> bool {
        meter::reading() < self.expires && !cx.is_over()
    }
}

pub struct PathSearch {
    merging: bool,
    longest_region: Work,
    /// Whether a region has run out of work since the search began.
    pub(super) has_expired: bool,
    /// Whether string methods are summarised, which can prove a job safe but may fail where the program does not.
    summarising: bool,
    begun: bool,
    frontier: Frontier,
    unsettled: Vec<Unsettled>,
    /// The work that has gone into the unsettled paths, which is kept level with that for the others.
    settling: Work,
    following: Work,
    /// The paths that have started threads, and the work that has gone into them, which is kept level too.
    schedules: Schedules,
    scheduling: Work,
    /// How often each side of each branch was reached.
    seen: FxHashMap<(Site, bool), u32>,
    /// The first reason why the job cannot be safe.
    gap: Option<Unknown>,
    may_return: bool,
    explored: Explored,
    fixed_points: FixedPoints,
    /// Branches whose sides have once failed to meet in time.
    pub(super) unmergeable: FxHashSet<Site>,
}

impl Strategy for PathSearch {
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress {
        if !std::mem::replace(&mut self.begun, true) {
            self.frontier.push(Path::root(cx), Promise::default());
        }
        loop {
            let began = meter::reading();
            // A gap may be of the merging's own making, so it is left to the plain search to report.
            if (self.merging || self.summarising) && self.gap.is_some() {
                return Progress::Exhausted;
            }
            if self.has_expired && self.longest_region < LONGEST_REGION {
                *self = Self { longest_region: LONGEST_REGION, ..Self::new(self.merging) };
                return Progress::Working;
            }
            let has_paths = self.frontier.len() > 0 || !self.unsettled.is_empty();
            if !has_paths && self.schedules.len() == 0 {
                return self.conclude(cx);
            }
            if began >= until || cx.is_over() {
                return Progress::Working;
            }
            if self.frontier.bytes() + cx.machine.terms.bytes() > cx.spec.memory_bytes as usize / 2 {
                let (detail, location) =
                    (format!("{} paths filled the job's memory", self.frontier.len()), self.place(cx));
                self.gap.get_or_insert(Unknown { reason: Reason::Memory, detail, location });
                return Progress::Exhausted;
            }
            // New paths wait while many are being scheduled, so that each of those gets somewhere.
            let share = self.following * self.schedules.len() as u64;
            if self.schedules.len() > 0 && (!has_paths || self.scheduling <= share) {
                self.schedules.work(cx);
                self.scheduling += meter::reading() - began;
                continue;
            }
            let settles = !self.unsettled.is_empty() && self.settling <= self.following;
            if let Some(path) = (!settles).then(|| self.frontier.pop()).flatten() {
                self.follow(cx, &mut self.region(Rendezvous::default(), vec![path], steps(cx) + QUANTUM, 0));
                self.following += meter::reading() - began;
            } else {
                self.settle_one(cx);
                self.settling += meter::reading() - began;
            }
        }
    }

    fn obstacle(&self, cx: &mut Context) -> Option<Unknown> {
        if self.merging || self.summarising {
            return None;
        }
        let gap = self.gap.clone().or(self.schedules.tally.gap.clone());
        gap.or_else(|| self.unscheduled(cx)).or_else(|| self.bounded(cx)).or_else(|| {
            match (self.frontier.len(), self.unsettled.first()) {
                (0, Some(first)) => Some(Unknown {
                    reason: Reason::Solver,
                    detail: "the solver could not tell whether a failing path is feasible".into(),
                    location: cx.location(&first.path.state),
                }),
                (0, None) => None,
                (open, _) => Some(Unknown {
                    reason: Reason::Timeout,
                    detail: format!(
                        "the {} ran out with {open} open {}",
                        cx.limit(),
                        if open == 1 { "path" } else { "paths" }
                    ),
                    location: self.place(cx),
                }),
            }
        })
    }

    fn frontier(&self) -> usize {
        self.frontier.len() + self.unsettled.len() + self.schedules.len()
    }
}

pub(super) fn steps(cx: &Context) -> u64 {
    cx.machine.session.instructions + cx.statistics.branches * FORK_STEPS
}

impl PathSearch {
    pub fn new(merging: bool) -> Self {
        let (unsettled, settling, following, seen, explored, unmergeable) = Default::default();
        Self {
            merging,
            longest_region: if merging { TRIAL_REGION } else { LONGEST_REGION },
            has_expired: false,
            summarising: false,
            begun: false,
            frontier: Frontier::new(),
            unsettled,
            settling,
            following,
            schedules: Schedules::default(),
            scheduling: Work::ZERO,
            seen,
            gap: None,
            may_return: false,
            explored,
            fixed_points: FixedPoints::default(),
            unmergeable,
        }
    }

    pub fn summarising() -> Self {
        Self { summarising: true, ..Self::new(false) }
    }

    pub(super) fn region(&self, rendezvous: Rendezvous, pending: Paths, limit: u64, nesting: u32) -> Region {
        let expires = meter::reading() + self.longest_region;
        Region { rendezvous, pending, arrived: Vec::new(), limit, expires, nesting }
    }

    fn unscheduled(&self, cx: &Context) -> Option<Unknown> {
        let (location, runs) = (cx.location(&self.schedules.paths().next()?.state), self.schedules.tally.runs);
        let detail = format!("nothing fails in {runs} schedules, and the {} ran out before the rest", cx.limit());
        Some(Unknown { reason: Reason::Bounded, detail, location })
    }

    /// If every open path has a large input, the smaller ones are covered.
    fn bounded(&self, cx: &mut Context) -> Option<Unknown> {
        let open = self.frontier.paths().chain(self.unsettled.iter().map(|unsettled| &*unsettled.path));
        let has_calls = open.clone().any(|path| cx.entry.extent(&path.state) > 0);
        let covered = open.map(|path| cx.input_size(&path.state)).min().filter(|&least| least > 1)? - 1;
        let detail = match has_calls {
            true => format!(
                "nothing fails with at most {covered} earlier calls, elements and nested values in all, \
                 and strings and arrays of at most that size"
            ),
            false => format!("nothing fails while strings, arrays and collections have a size of at most {covered}"),
        };
        Some(Unknown { reason: Reason::Bounded, detail, location: self.place(cx) })
    }

    fn place(&self, cx: &Context) -> Option<crate::job::Location> {
        cx.location(&self.frontier.any()?.state)
    }

    fn conclude(&self, cx: &Context) -> Progress {
        let tally = &self.schedules.tally;
        if self.gap.is_some() || tally.gap.is_some() || cx.error.is_some() || !cx.findings.is_empty() {
            return Progress::Covered;
        }
        let proof = Proof { method: ProofMethod::Exploration, invariants: Vec::new() };
        Progress::Proved { proof, may_return: self.may_return || tally.may_return }
    }

    /// Follows a region's paths. Those still under way when its work is done go to the frontier; returns whether
    /// there were none.
    pub(super) fn follow(&mut self, cx: &mut Context, region: &mut Region) -> bool {
        while steps(cx) < region.limit && region.has_work_left(cx) {
            let Some(mut path) = region.pending.pop() else { break };
            if !path.visit(cx) {
                self.prune(cx, &path, Pruning::Infeasible);
                continue;
            }
            path.state.rendezvous = region.rendezvous;
            // A state that was seen before may be one of a cycle.
            let must_end = cx.spec.property.is_about_ending();
            let stop_at_loops = path.compare && !self.merging && (cx.has(Feature::Subsumption) || must_end);
            let mut mode = Mode::Search { summaries: self.summarising, stop_at_loops };
            let stop = cx.machine.run(&mut path.state, &mut mode, QUANTUM);
            let stop = cx.stop_of_entry(&path.state, stop);
            path.compare = !matches!(stop, Stop::Loop);
            path.pauses = path.pauses.saturating_add(matches!(stop, Stop::Paused).into());
            if !path.state.inputs.is_empty() || matches!(stop, Stop::Branch(..)) {
                cx.shared.symbolic.raise();
            }
            if let Some(what) = path.state.guessed.take() {
                self.note_gap(cx, &path, Reason::PrecisionLoss, format!("{what} was guessed"));
            }
            match stop {
                Stop::Branch(condition, kind) => self.branch(cx, region, path, condition, kind),
                Stop::Assume(condition) if path.assume(cx, condition) => region.pending.push(path),
                Stop::Assume(_) => self.end(cx, path, Stop::AssumptionFailed),
                Stop::Paused if frontier::bytes(&path) > cx.spec.memory_bytes as usize / 2 => {
                    self.end(cx, path, Stop::gap(Reason::Memory, "one path filled the job's memory"));
                }
                Stop::Loop if must_end => {
                    self.fixed_points.visit(cx, &mut path);
                    region.pending.push(path);
                }
                Stop::Paused if must_end && path.feasible && !self.merging && !self.summarising => {
                    cx.suspect(&path.state, &path.model, false);
                    region.pending.push(path);
                }
                Stop::Loop if self.explored.contains(cx, &path) => self.prune(cx, &path, Pruning::Duplicate),
                Stop::Paused | Stop::Loop | Stop::Redirected => region.pending.push(path),
                Stop::Threads if self.merging || self.summarising || cx.spec.property.needs_no_specification() => {
                    let detail = format!("it starts a thread, and {} is checked without threads", cx.spec.property);
                    self.note_gap(cx, &path, Reason::Unsupported, detail)
                }
                Stop::Threads => self.schedules.add(cx, path),
                Stop::Arrived => region.arrived.push(path),
                stop => self.end(cx, path, stop),
            }
        }
        let complete = region.pending.is_empty();
        for path in std::mem::take(&mut region.pending) {
            if cx.is_preparing(&path.state) {
                self.frontier.push_preparing(path);
                continue;
            }
            let site = path.state.thread.frames.last().map(|frame| (frame.site(), true));
            let familiarity = site.map_or(0, |site| self.familiarity(site));
            let distance = cx.distance(&path.state).unwrap_or(u32::MAX);
            self.frontier.push(path, Promise { familiarity, distance });
        }
        complete
    }

    fn familiarity(&mut self, side: (Site, bool)) -> u32 {
        let seen = self.seen.entry(side).or_default();
        *seen += 1;
        seen.ilog2()
    }

    fn branch(&mut self, cx: &mut Context, region: &mut Region, path: Box<Path>, condition: Term, kind: BranchKind) {
        let (Some(distance), Some(site)) =
            (cx.distance(&path.state), path.state.thread.frames.last().map(|f| f.site()))
        else {
            self.may_return = true;
            cx.shared.entered.raise();
            return self.prune(cx, &path, Pruning::NoTarget);
        };
        if self.merging
            && kind == BranchKind::Program
            && !self.unmergeable.contains(&site)
            && let Some(plan) = Plan::at(cx, &path.state, region)
        {
            return self.branch_and_merge(cx, region, path, condition, plan, site);
        }
        // A program's branch goes on where the model already is; a choice takes its true side first.
        let leaning = kind == BranchKind::Choice || cx.machine.terms.holds(&path.model, condition);
        let manner = if self.merging { Manner::CheckedAside } else { Manner::Checked };
        let [when_true, when_false] = path.fork(cx, condition, kind, manner);
        let (first, second) = if leaning { (when_true, when_false) } else { (when_false, when_true) };
        match (first, second) {
            (Some(first), Some(second)) if region.nesting == 0 => {
                self.familiarity((site, leaning));
                let familiarity = self.familiarity((site, !leaning));
                if familiarity == 0 && second.feasible && kind == BranchKind::Program {
                    cx.lead(&second.state, &second.model, &[]);
                }
                match kind {
                    _ if cx.is_preparing(&second.state) => self.frontier.push_preparing(second),
                    BranchKind::Choice => self.frontier.push_choice(second),
                    BranchKind::Program => self.frontier.push(second, Promise { familiarity, distance }),
                }
                region.pending.push(first);
            }
            (first, second) => region.pending.extend(second.into_iter().chain(first)),
        }
    }

    pub(super) fn prune(&mut self, cx: &mut Context, path: &Path, why: Pruning) {
        cx.statistics.pruned += 1;
        cx.emit(|_| Event::Pruned { node: path.node, why });
    }

    fn note_gap(&mut self, cx: &Context, path: &Path, reason: Reason, detail: String) {
        self.gap.get_or_insert_with(|| Unknown { reason, detail, location: cx.location(&path.state) });
    }

    fn settle_one(&mut self, cx: &mut Context) {
        let Some(easiest) = (0..self.unsettled.len()).min_by_key(|&index| self.unsettled[index].effort) else { return };
        let Unsettled { path, stop, effort } = self.unsettled.remove(easiest);
        self.settle(cx, path, stop, effort);
    }

    fn settle(&mut self, cx: &mut Context, mut path: Box<Path>, stop: Stop, effort: Effort) {
        let answer = if path.visit(cx) { cx.settle(&path.state.path, &path.model, effort) } else { Answer::Unsat };
        match answer {
            Answer::Sat(model) => {
                (path.model, path.feasible, path.doubt) = (model, true, None);
                self.end(cx, path, stop);
            }
            Answer::Unsat => self.prune(cx, &path, Pruning::Infeasible),
            Answer::Unknown => {
                self.unsettled.push(Unsettled { path, stop, effort: Effort(effort.0.saturating_add(1)) })
            }
        }
    }

    /// The one place where what a path has done becomes part of the verdict.
    fn end(&mut self, cx: &mut Context, path: Box<Path>, stop: Stop) {
        let matters =
            matches!(stop, Stop::Violation(_) | Stop::Error(_)) || matches!(stop, Stop::Gap(_)) && self.gap.is_none();
        let known = matches!(stop, Stop::Violation(throwable) if cx.is_found(&path.state, throwable));
        if matters && !known && !path.feasible {
            let effort = Effort(path.doubt.is_some().into());
            return self.unsettled.push(Unsettled { path, stop, effort });
        }
        let end = match stop {
            Stop::Returned => PathEnd::Returned,
            Stop::Exited => PathEnd::Exited,
            Stop::Uncaught => PathEnd::Threw,
            Stop::AssumptionFailed => PathEnd::AssumptionFailed,
            Stop::Violation(throwable) => match cx.confirm(&path.state, &path.model, throwable) {
                Ok(()) => PathEnd::Violation,
                Err(unknown) => {
                    self.gap.get_or_insert(unknown);
                    PathEnd::Unknown
                }
            },
            Stop::Error(error) => {
                cx.note_error(&path.state, &error);
                PathEnd::Unknown
            }
            Stop::Gap(gap) => {
                cx.lead(&path.state, &path.model, &[]);
                self.note_gap(cx, &path, gap.0, gap.1);
                PathEnd::Unknown
            }
            other => unreachable!("{other:?} does not end a path"),
        };
        if end != PathEnd::Unknown && path.feasible {
            cx.note_example(&path.state, &path.model);
        }
        self.may_return |= end == PathEnd::Returned;
        cx.statistics.paths += 1;
        cx.statistics.abnormal_paths += u64::from(matches!(end, PathEnd::Exited | PathEnd::Threw));
        cx.emit(|cx| Event::PathEnd { node: path.node, end, location: cx.location(&path.state) });
    }
}
