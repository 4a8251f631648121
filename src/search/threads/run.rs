//! One run of a path's threads, turn by turn: what the reduced search and the sampler have in common.

use std::sync::Arc;

use smallvec::SmallVec;

use super::races::{Race, Races};
use super::report::{self, Failure};
use super::{Tally, deadlock, words};
use crate::job::meter::{self, cost};
use crate::job::{BranchKind, Event, PathEnd, Property, Reason};
use crate::strategy::Context;
use crate::strategy::fork::{Manner, Path};
use crate::vm::threads::{Access, Cell, Life, Order, ThreadId, Threads, Wait, Wake};
use crate::vm::{Mode, State, Stop, Value};

/// The instructions after which a turn ends though it has reached no scheduling point.
pub const TURN_FUEL: u64 = 20_000;
pub const MOST_TURNS: usize = 20_000;
/// After so many turns in a row, a thread is passed over if another can run.
pub const LONGEST_STREAK: usize = 200;

/// The cells that decide whether a turn commutes with another, each with whether it is written.
#[derive(Clone, Default)]
pub struct Footprint(SmallVec<[(Cell, bool); 4]>);

impl Footprint {
    /// A plain access is ordered by the others, or else it is a race.
    fn of(accesses: &[Access]) -> Self {
        let mut footprint = Self::default();
        let ordering = accesses.iter().filter(|access| !matches!(access.order, Order::Plain { .. }));
        ordering.for_each(|access| footprint.add(access.cell, access.is_write));
        footprint
    }

    pub fn cells(&self) -> impl Iterator<Item = (Cell, bool)> {
        self.0.iter().copied()
    }

    pub fn add(&mut self, cell: Cell, is_write: bool) {
        match self.0.iter_mut().find(|known| known.0 == cell) {
            Some(known) => known.1 |= is_write,
            None => self.0.push((cell, is_write)),
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|&(cell, is_write)| self.add(cell, is_write));
    }

    /// That of a turn which has changed nothing in the end.
    pub fn as_reads(&self) -> Self {
        Self(self.0.iter().map(|&(cell, _)| (cell, false)).collect())
    }

    pub fn drop_written_by(&mut self, other: &Self) {
        self.0.retain(|(cell, _)| !other.0.contains(&(*cell, true)));
    }

    pub fn conflicts(&self, other: &Self) -> bool {
        self.0.iter().any(|(cell, writes)| other.0.iter().any(|other| other.0 == *cell && (*writes || other.1)))
    }
}

/// What one turn does, or several.
#[derive(Clone, Default)]
pub struct Effect {
    pub footprint: Footprint,
    reads_clock: bool,
    expiries: usize,
}

impl Effect {
    pub fn extend(&mut self, other: &Self) {
        self.footprint.extend(&other.footprint);
        (self.reads_clock, self.expiries) = (self.reads_clock || other.reads_clock, self.expiries + other.expiries);
    }
}

/// Why a thread is not worth trying until another has touched `footprint`.
#[derive(Clone)]
pub struct Stall {
    pub cause: Cause,
    pub footprint: Footprint,
}

#[derive(Clone, Copy)]
pub enum Cause {
    Waits(Wait),
    /// It has gone round a loop and changed nothing.
    Spins {
        reads_clock: bool,
    },
}

/// Where a run is between two turns.
#[derive(Clone)]
pub struct Point {
    pub path: Box<Path>,
    pub stalls: Stalls,
}

#[derive(Clone, Default)]
pub struct Stalls(Vec<(ThreadId, Arc<Stall>)>);

impl Stalls {
    pub fn get(&self, thread: ThreadId) -> Option<&Stall> {
        self.0.iter().find(|stall| stall.0 == thread).map(|stall| &*stall.1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (ThreadId, &Stall)> {
        self.0.iter().map(|(thread, stall)| (*thread, &**stall))
    }

    pub fn wait(&self, thread: ThreadId) -> Option<Wait> {
        if let Cause::Waits(wait) = self.get(thread)?.cause { Some(wait) } else { None }
    }

    pub fn set(&mut self, thread: ThreadId, cause: Cause, footprint: Footprint) {
        self.0.retain(|stall| stall.0 != thread);
        self.0.push((thread, Arc::new(Stall { cause, footprint })));
    }
}

pub fn threads(state: &State) -> &Threads {
    state.threads.as_deref().expect("a run begins with threads")
}

impl Point {
    pub fn of(path: Box<Path>) -> Self {
        Self { path, stalls: Stalls::default() }
    }

    pub fn threads(&self) -> &Threads {
        threads(&self.path.state)
    }

    /// The threads that are not known to be unable to take a turn.
    pub fn ready(&self) -> impl Iterator<Item = ThreadId> {
        self.threads().ids().filter(|&thread| self.threads().is_active(thread) && self.stalls.get(thread).is_none())
    }

    /// A copy, which is work for the meter.
    pub fn copy_path(&self) -> Box<Path> {
        meter::charge(cost::FORK);
        self.path.clone()
    }
}

/// A turn that a run has taken.
#[derive(Clone, Copy)]
pub struct Move {
    pub thread: ThreadId,
    pub wake: Wake,
    /// Whether it is a turn on concrete inputs too, and not the rest of one that a branch or its length has cut.
    pub is_whole: bool,
    pub pick: Option<usize>,
    /// How many inputs the path has read at its end.
    pub inputs: usize,
}

pub enum Attempt {
    /// The path is as it was.
    Blocked(Box<Path>, Wait, Footprint),
    Taken(Taken, Vec<Side>),
}

pub struct Taken {
    pub thread: ThreadId,
    pub wake: Wake,
    pub effect: Effect,
    /// Whether it ends in the middle of a call of the JDK, where a replay could not stop it.
    pub ends_inside: bool,
    pub is_cut: bool,
    is_whole: bool,
    accesses: Vec<Access>,
}

/// One way in which a turn can end.
pub struct Side {
    pub path: Box<Path>,
    pick: Option<usize>,
    /// Why the thread is followed no further.
    halt: Option<Stop>,
}

/// Tries a turn. One that meets a branch ends there, on each side.
pub fn attempt(cx: &mut Context, tally: &mut Tally, mut path: Box<Path>, thread: ThreadId, wake: Wake) -> Attempt {
    let is_new = !threads(&path.state).has_run(thread);
    let stop = cx.machine.take_turn(&mut path.state, &mut Mode::default(), (thread, wake), TURN_FUEL, None);
    if let Some(what) = path.state.guessed.take() {
        tally.note_gap(cx, &path, Reason::PrecisionLoss, format!("{what} was guessed"));
    }
    let turn = &mut cx.machine.session.turn;
    let footprint = Footprint::of(&turn.accesses);
    if let Stop::Blocked(wait) = stop {
        return Attempt::Blocked(path, *wait, footprint.as_reads());
    }
    let taken = Taken {
        thread,
        wake,
        effect: Effect { footprint, reads_clock: turn.reads_clock, expiries: turn.advances_clock.into() },
        ends_inside: turn.has_passed && !turn.has_reached_program,
        is_cut: matches!(stop, Stop::Paused),
        is_whole: turn.has_passed || is_new,
        accesses: std::mem::take(&mut turn.accesses),
    };
    Attempt::Taken(taken, sides(cx, tally, path, thread, stop))
}

fn sides(cx: &mut Context, tally: &mut Tally, path: Box<Path>, thread: ThreadId, stop: Stop) -> Vec<Side> {
    let goes_on = |path| Side { path, pick: None, halt: None };
    let halts = |path, stop| Side { path, pick: None, halt: Some(stop) };
    // A thread's own end says nothing about whether the entry was reached.
    let is_own_end = thread != ThreadId::ENTRY && matches!(stop, Stop::Returned);
    match if is_own_end { stop } else { cx.stop_of_entry(&path.state, stop) } {
        Stop::Branch(condition, kind) => {
            path.fork(cx, condition, kind, Manner::Checked).into_iter().rev().flatten().map(goes_on).collect()
        }
        // The other threads may fail before this one gets to its assumption.
        Stop::Assume(condition) => {
            let [holds, fails] = path.fork(cx, condition, BranchKind::Choice, Manner::Checked);
            fails.map(|path| halts(path, Stop::AssumptionFailed)).into_iter().chain(holds.map(goes_on)).collect()
        }
        Stop::Pick(count) => (0..count).rev().map(|pick| Side { pick: Some(pick), ..goes_on(path.clone()) }).collect(),
        Stop::Returned if thread == ThreadId::ENTRY => {
            tally.may_return = true;
            vec![goes_on(path)]
        }
        Stop::Switch | Stop::Paused | Stop::Returned | Stop::Uncaught => vec![goes_on(path)],
        stop => vec![halts(path, stop)],
    }
}

#[derive(Default)]
pub struct Run {
    pub moves: Vec<Move>,
    pub races: Races,
    /// For each move, where its record begins in `races`.
    marks: Vec<usize>,
}

impl Run {
    pub fn truncate(&mut self, moves: usize) {
        if let Some(&mark) = self.marks.get(moves) {
            self.races.undo(mark);
        }
        self.moves.truncate(moves);
        self.marks.truncate(moves);
    }

    /// How many turns in a row the last thread has taken.
    pub fn streak(&self) -> usize {
        let last = self.moves.last().map(|it| it.thread);
        self.moves.iter().rev().take(LONGEST_STREAK).take_while(|it| Some(it.thread) == last).count()
    }

    /// Adds a turn, and reports what it breaks. `None` if the run cannot go on, as after the grain has changed.
    pub fn commit(
        &mut self,
        cx: &mut Context,
        tally: &mut Tally,
        (taken, side): (&Taken, Side),
        mut stalls: Stalls,
    ) -> Option<Point> {
        let (Side { mut path, pick, halt }, thread) = (side, taken.thread);
        let version = cx.machine.session.turn.grain.version();
        let inputs = path.state.inputs.len();
        self.moves.push(Move { thread, wake: taken.wake, is_whole: taken.is_whole, pick, inputs });
        self.marks.push(self.races.mark());
        let races = self.races.check(thread, &taken.accesses);
        races.iter().for_each(|race| self.note_race(cx, tally, &path, race));
        let is_halted = halt.map(|stop| self.note_halt(cx, tally, &path, stop)).is_some();
        for race in races {
            let (grain, sites) =
                (&mut cx.machine.session.turn.grain, [race.first.access.site, race.second.access.site]);
            sites.into_iter().flatten().for_each(|site| _ = grain.add_racy(site));
            if grain.version() == version && !race.is_exact() {
                tally.note_gap(cx, &path, Reason::DataRace, "two threads may race on the elements of an array");
            }
        }
        let threads = path.state.threads.as_deref_mut()?;
        pick.into_iter().for_each(|pick| threads.set_pick(thread, pick));
        is_halted.then(|| threads.halt(thread));
        stalls.0.retain(|(stalled, stall)| *stalled != thread && !stall.footprint.conflicts(&taken.effect.footprint));
        if self.moves.len() >= MOST_TURNS {
            tally.note_gap(cx, &path, Reason::Bounded, format!("nothing fails in a run's first {MOST_TURNS} turns"));
            return None;
        }
        (cx.machine.session.turn.grain.version() == version && path.visit(cx)).then_some(Point { path, stalls })
    }

    fn note_race(&self, cx: &mut Context, tally: &mut Tally, path: &Path, race: &Race) {
        if !race.counts() {
            return;
        }
        if cx.spec.property == Property::NoDataRace && !cx.is_preparing(&path.state) {
            return report::report(cx, tally, path, &self.moves, &Failure::Race(Box::new(*race)));
        }
        if tally.gap.is_none() {
            let (detail, location) = (report::describe_race(cx, &path.state, race), report::place_of_race(cx, race));
            tally.gap = Some(crate::job::Unknown { reason: Reason::DataRace, detail, location });
        }
    }

    fn note_halt(&self, cx: &mut Context, tally: &mut Tally, path: &Path, stop: Stop) {
        match stop {
            Stop::Violation(throwable) => report::report(cx, tally, path, &self.moves, &Failure::Thrown(throwable)),
            Stop::Gap(gap) => tally.note_gap(cx, path, gap.0, gap.1),
            Stop::Error(error) => cx.note_error(&path.state, &error),
            _ => {}
        }
    }

    /// Marks the last thread as spinning if it has idled since `before`, in turns with this effect.
    pub fn note_idling(&self, cx: &Context, before: &Point, after: &mut Point, since: impl FnOnce() -> Effect) -> bool {
        let Some(&Move { thread, .. }) = self.moves.last() else { return false };
        if !has_idled(cx, &before.path, &after.path, thread) {
            return false;
        }
        let Effect { mut footprint, reads_clock, expiries } = since();
        // A thread that has waited for a deadline has yet to see that it has come.
        if reads_clock && expiries == 1 {
            return false;
        }
        // Nothing has changed for the others either.
        after.stalls = before.stalls.clone();
        before.stalls.get(thread).into_iter().for_each(|stall| footprint.extend(&stall.footprint));
        // A thread that was woken for no reason waits as it did before.
        let wait = before.stalls.wait(thread).filter(|wait| wait.deadline.is_none());
        let cause =
            wait.map_or(Cause::Spins { reads_clock }, |wait| Cause::Waits(Wait { may_be_spurious: false, ..wait }));
        after.stalls.set(thread, cause, footprint);
        true
    }

    /// For a point at which no thread can take a turn: reports a deadlock, and returns the threads whose waits expire.
    pub fn settle(&self, cx: &mut Context, tally: &mut Tally, point: &Point) -> Vec<ThreadId> {
        let (threads, path) = (point.threads(), &*point.path);
        let is_halted = threads.ids().any(|thread| threads.life(thread) == Life::Halted);
        let waits: Vec<_> = threads.ids().map(|thread| point.stalls.wait(thread)).collect();
        let deadline = waits.iter().flatten().filter_map(|wait| wait.deadline).min();
        let expiring =
            threads.ids().filter(|thread| deadline.is_some() && waits[thread.0].and_then(|it| it.deadline) == deadline);
        let expiring: Vec<_> = expiring.filter(|_| !is_halted && !has_exited(cx, &path.state)).collect();
        if !is_halted && !cx.is_preparing(&path.state) {
            self.note_spinning(cx, tally, point, expiring.is_empty());
            match deadlock::find(cx, &path.state, &waits) {
                Ok(Some(deadlock)) => report::report(cx, tally, path, &self.moves, &Failure::Deadlock(deadlock)),
                Ok(None) => {}
                Err(doubt) => tally.note_gap(cx, path, Reason::Unsupported, doubt),
            }
        }
        if expiring.is_empty() {
            tally.runs += 1;
            #[cfg(test)]
            match point.stalls.iter().any(|(_, stall)| matches!(stall.cause, Cause::Spins { .. })) {
                true => tally.spinning_runs += 1,
                false => drop(tally.outcomes.insert(super::tests::outcome(cx, &path.state))),
            }
            cx.statistics.paths += 1;
            if tally.runs == 1 {
                cx.emit(|_| Event::PathEnd { node: path.node, end: PathEnd::Returned, location: None });
            }
        }
        expiring
    }

    fn note_spinning(&self, cx: &Context, tally: &mut Tally, point: &Point, is_final: bool) {
        let entry_is_stuck = point.threads().is_active(ThreadId::ENTRY);
        let state = &point.path.state;
        for (thread, stall) in point.stalls.iter().filter(|_| is_final && !has_exited(cx, state)) {
            if matches!(stall.cause, Cause::Spins { reads_clock } if reads_clock || entry_is_stuck) {
                let (program, name) = (&cx.machine.program, words::name_of(&cx.machine.program, state, thread));
                let place = state.stack_of(thread).visible_sites(program).next().map(|it| program.describe(it.method));
                let detail = format!("nothing fails, but {name} may poll for ever in {}", place.unwrap_or_default());
                tally.note_gap(cx, &point.path, Reason::Bounded, detail);
            }
        }
    }
}

/// A branch is progress, even if it has only one side and adds nothing to the path.
pub fn has_idled(cx: &Context, before: &Path, after: &Path, thread: ThreadId) -> bool {
    before.node == after.node && cx.machine.has_idled(&before.state, &after.state, thread)
}

/// Whether a whole program has only daemons left, so that the JVM exits before any long wait expires.
fn has_exited(cx: &Context, state: &State) -> bool {
    let (threads, program) = (threads(state), &cx.machine.program);
    let field = |object: Value, name: &str| {
        let Value::Ref(id) = object else { return None };
        let object = state.heap.get(id)?;
        let field = program.find_field(object.class, &|it| it.name == name && !it.id.class.is_user())?;
        object.values().get(field.slot as usize).copied()
    };
    let is_daemon = |thread| {
        let object = Value::Ref(threads.object(thread));
        field(field(object, "holder").unwrap_or(object), "daemon") == Some(true.into())
    };
    !cx.entry.is_driven() && threads.ids().all(|thread| !threads.is_active(thread) || is_daemon(thread))
}
