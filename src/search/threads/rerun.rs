//! Runs a schedule again on concrete inputs, or as much of it as is still possible after it was edited.

use super::deadlock;
use super::races::Races;
use super::report::{Failure, Signature};
use super::run::{Move, TURN_FUEL, threads};
use super::story::Story;
use crate::job::{InputValue, Property, Work, meter};
use crate::strategy::{Context, script};
use crate::term::Model;
use crate::vm::threads::{Moment, Observer, ThreadId, Wait, Wake};
use crate::vm::{Frame, Mode, State, Stop, Vm};

/// On other inputs than those that have failed, a run may never get to its threads.
const LONGEST_START: Work = Work::millis(3_000);
/// The turns that a run may take after its plan.
const MOST_EXTRA_TURNS: usize = 2_000;
const LONGEST_EXTRA_STREAK: usize = 200;

/// One turn of a plan.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Planned {
    pub thread: ThreadId,
    pub wake: Wake,
    /// The waiter that a `notify` in it wakes.
    pub pick: usize,
    /// How often it goes on after running out of fuel.
    pub pauses: usize,
    /// Filled in by a run: whether the thread could then go on in the JDK, where a replay cannot stop it.
    pub ends_inside: bool,
}

impl Planned {
    pub fn plain(thread: ThreadId) -> Self {
        Self { thread, wake: Wake::Normal, pick: 0, pauses: 0, ends_inside: false }
    }

    pub fn of(moves: &[Move]) -> Vec<Self> {
        let mut plan: Vec<Self> = Vec::new();
        for &Move { thread, wake, is_whole, pick, .. } in moves {
            plan.extend(is_whole.then_some(Self { wake, ..Self::plain(thread) }));
            if let Some(own) = plan.iter_mut().rfind(|it| it.thread == thread) {
                (own.pick, own.pauses) = (pick.unwrap_or(own.pick), own.pauses + usize::from(!is_whole));
            }
        }
        plan
    }
}

/// What all the reruns of one failure share.
pub struct Setup {
    /// The state in which the first thread is about to start.
    start: State,
    /// What the entry has read until then, and what each thread reads afterwards.
    first_inputs: Vec<InputValue>,
    inputs: Vec<Vec<InputValue>>,
    pub wanted: Signature,
}

/// A run that has failed as wanted.
pub struct Failed {
    pub state: State,
    pub failure: Failure,
    pub plan: Vec<Planned>,
}

impl Setup {
    /// `None` if the concrete run does not get to its threads.
    pub fn new(cx: &mut Context, mut inputs: Vec<Vec<InputValue>>, wanted: Signature) -> Option<Self> {
        let start = begin(cx, inputs[0].clone(), None)?;
        let read = cx.fed(&start).len().min(inputs[0].len());
        Some(Self { start, first_inputs: inputs[0].drain(..read).collect(), inputs, wanted })
    }

    /// With a story, it runs from the program's very start.
    pub fn run(&self, cx: &mut Context, plan: &[Planned], story: Option<&mut Story>) -> Option<Failed> {
        self.run_by(cx, story, |rerun| rerun.follow(plan))
    }

    /// A run of about so many turns on a random schedule that a replay could force.
    pub fn run_randomly(&self, cx: &mut Context, rng: &mut fastrand::Rng, turns: usize) -> Option<Failed> {
        self.run_by(cx, None, |rerun| rerun.follow_randomly(rng, turns))
    }

    fn run_by(
        &self,
        cx: &mut Context,
        mut story: Option<&mut Story>,
        follow: impl FnOnce(&mut Rerun) -> Result<(), Failure>,
    ) -> Option<Failed> {
        let state = match story.as_deref_mut() {
            Some(story) => begin(cx, self.first_inputs.clone(), Some(story))?,
            None => self.start.clone(),
        };
        let modes = self.inputs.iter().cloned().map(script).collect();
        let mut rerun = Rerun { cx, setup: self, state, modes, races: Races::default(), taken: Vec::new(), story };
        let failure = follow(&mut rerun).err()?;
        rerun.story.iter_mut().for_each(|story| story.gates.finish(rerun.cx, &rerun.state));
        Some(Failed { state: rerun.state, failure, plan: rerun.taken })
    }
}

/// Runs the program until it needs threads.
fn begin(cx: &mut Context, inputs: Vec<InputValue>, mut story: Option<&mut Story>) -> Option<State> {
    let (mut state, mut mode) = (cx.start.clone(), script(inputs));
    let ends = meter::reading() + LONGEST_START;
    while !cx.is_spent() && meter::reading() < ends {
        let stop = match story.as_deref_mut() {
            None => cx.machine.run(&mut state, &mut mode, TURN_FUEL),
            Some(story) => {
                std::mem::swap(&mut cx.machine.session.mode, &mut mode);
                let mut vm = cx.machine.vm(&mut state);
                let frame = vm.state.thread.frames.last().copied();
                frame.into_iter().for_each(|frame| story.gates.see(&vm, ThreadId::ENTRY, frame, Moment::Instruction));
                let stop = vm.advance(frame.is_some_and(|frame| frame.method.class.is_user())).err();
                std::mem::swap(&mut cx.machine.session.mode, &mut mode);
                stop.unwrap_or(Stop::Paused)
            }
        };
        match stop {
            Stop::Threads => {
                let mut vm = cx.machine.vm(&mut state);
                vm.begin_threads().ok()?;
                story.into_iter().for_each(|story| story.begin(&vm));
                return Some(state);
            }
            Stop::Paused => {}
            other => take_any_side(cx, &mut state, &other).then_some(())?,
        }
    }
    None
}

/// What no input supplies is still symbolic in a concrete run. It is taken to be zero.
fn take_any_side(cx: &mut Context, state: &mut State, stop: &Stop) -> bool {
    let (&Stop::Branch(condition, _), terms) = (stop, &mut cx.machine.terms) else { return false };
    let side = if terms.holds(&Model::default(), condition) { condition } else { terms.not(condition) };
    state.path.assume(terms, side)
}

struct Rerun<'a> {
    cx: &'a mut Context,
    setup: &'a Setup,
    state: State,
    /// By thread.
    modes: Vec<Mode>,
    races: Races,
    taken: Vec<Planned>,
    story: Option<&'a mut Story>,
}

impl Rerun<'_> {
    /// After the plan, each thread in turn goes on for as long as it can. The error is the failure that is wanted.
    fn follow(&mut self, plan: &[Planned]) -> Result<(), Failure> {
        plan.iter().try_for_each(|&planned| self.take(planned).map(drop))?;
        let (mut next, mut passed_over) = (threads(&self.state).current().0, 0);
        self.check_deadlock()?;
        let most = self.taken.len() + MOST_EXTRA_TURNS;
        while self.taken.len() < most && passed_over < threads(&self.state).ids().count() {
            let mut streak = 0;
            while streak < LONGEST_EXTRA_STREAK && self.take(Planned::plain(ThreadId(next)))? {
                streak += 1;
            }
            passed_over = if streak == 0 { passed_over + 1 } else { 0 };
            next = (next + 1) % threads(&self.state).ids().count();
        }
        self.check_deadlock()
    }

    fn follow_randomly(&mut self, rng: &mut fastrand::Rng, turns: usize) -> Result<(), Failure> {
        let (mut thread, switches_in_ten) = (ThreadId::ENTRY, rng.u8(1..=6));
        for _ in 0..2 * turns {
            let has_moved = self.take(Planned::plain(thread))?;
            let is_inside = self.taken.last().is_some_and(|last| last.ends_inside);
            if !has_moved || !is_inside && rng.u8(..10) < switches_in_ten {
                thread = ThreadId(rng.usize(..threads(&self.state).ids().count()));
            }
        }
        self.follow(&[])
    }

    fn fail_if_wanted(&mut self, failure: Failure) -> Result<(), Failure> {
        if failure.signature(self.cx, &self.state) == self.setup.wanted { Err(failure) } else { Ok(()) }
    }

    fn check_deadlock(&mut self) -> Result<(), Failure> {
        if !matches!(self.cx.spec.property, Property::NoDeadlock | Property::ThreadSafe) {
            return Ok(());
        }
        let waits: Vec<_> = threads(&self.state).ids().map(|thread| self.wait_of(thread)).collect();
        match deadlock::find(self.cx, &self.state, &waits) {
            Ok(Some(deadlock)) => self.fail_if_wanted(Failure::Deadlock(deadlock)),
            Ok(None) | Err(_) => Ok(()),
        }
    }

    fn wait_of(&mut self, thread: ThreadId) -> Option<Wait> {
        threads(&self.state).is_active(thread).then_some(())?;
        let (mut state, mut mode) = (self.state.clone(), script(Vec::new()));
        match self.cx.machine.take_turn(&mut state, &mut mode, (thread, Wake::Normal), TURN_FUEL, None) {
            Stop::Blocked(wait) => Some(*wait),
            _ => None,
        }
    }

    /// False if the thread cannot take a turn, or gets to no scheduling point.
    fn take(&mut self, planned: Planned) -> Result<bool, Failure> {
        let (thread, known) = (planned.thread, threads(&self.state));
        if self.cx.is_spent() || !known.ids().any(|it| it == thread) || !known.is_active(thread) {
            return Ok(false);
        }
        // A thread that is blocked stops on the JVM by itself.
        if let Some(last) =
            self.taken.last().filter(|last| last.ends_inside && last.thread != thread).map(|it| it.thread)
        {
            let can_go_on = self.wait_of(last).is_none() && !self.state.stack_of(last).frames.is_empty();
            self.taken.last_mut().into_iter().for_each(|last| last.ends_inside = can_go_on);
        }
        self.modes.resize_with(self.modes.len().max(thread.0 + 1), || script(Vec::new()));
        let (mut wake, mut pauses, mut is_taken) = (planned.wake, 0, false);
        loop {
            let stop = self.turn(thread, wake);
            if matches!(stop, Stop::Blocked(_)) {
                return Ok(is_taken);
            }
            let turn = &self.cx.machine.session.turn;
            if !std::mem::replace(&mut is_taken, true) {
                self.taken.push(Planned { pick: 0, pauses: 0, ends_inside: true, ..planned });
            }
            self.taken.last_mut().into_iter().for_each(|own| own.ends_inside &= !turn.has_reached_program);
            wake = if turn.has_passed { Wake::Normal } else { wake };
            let is_checked = self.cx.spec.property == Property::NoDataRace;
            let races = if is_checked { self.races.check(thread, &turn.accesses) } else { Vec::new() };
            races
                .into_iter()
                .filter(|race| race.counts())
                .try_for_each(|race| self.fail_if_wanted(Failure::Race(race.into())))?;
            match stop {
                Stop::Paused if pauses < planned.pauses => {
                    pauses += 1;
                    self.taken.last_mut().into_iter().for_each(|own| own.pauses = pauses);
                }
                Stop::Paused => return Ok(false),
                Stop::Switch | Stop::Returned | Stop::Uncaught => return Ok(true),
                Stop::Pick(count) => {
                    let pick = planned.pick.min(count - 1);
                    self.state.threads.iter_mut().for_each(|threads| threads.set_pick(thread, pick));
                    self.taken.last_mut().into_iter().for_each(|own| own.pick = pick);
                }
                other if take_any_side(self.cx, &mut self.state, &other) => {}
                other => {
                    if let (Stop::Violation(throwable), false) = (other, self.cx.is_preparing(&self.state)) {
                        self.fail_if_wanted(Failure::Thrown(throwable))?;
                    }
                    self.state.threads.iter_mut().for_each(|threads| threads.halt(thread));
                    return Ok(true);
                }
            }
        }
    }

    fn turn(&mut self, thread: ThreadId, wake: Wake) -> Stop {
        let (machine, mode) = (&mut self.cx.machine, &mut self.modes[thread.0]);
        let Some(story) = self.story.as_deref_mut() else {
            return machine.take_turn(&mut self.state, mode, (thread, wake), TURN_FUEL, None);
        };
        let mut observe = |vm: &Vm, frame: Frame, moment: Moment| story.see(vm, frame, moment);
        let stop = machine.take_turn(&mut self.state, mode, (thread, wake), TURN_FUEL, Some(&mut observe as Observer));
        story.end_turn(&machine.vm(&mut self.state), wake, &stop);
        stop
    }
}
