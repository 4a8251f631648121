//! Writes a run's schedule as gates in the program's own code, at which `cupper.schedule.Schedule` holds the threads
//! of a real JVM. That class describes the lines.
//!
//! The JDK's code has no gates, so a thread that is woken there runs on until it is back in the program.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::report::Failure;
use super::run::{TURN_FUEL, threads};
use crate::entry::DRIVER;
use crate::program::ir::Insn;
use crate::program::{ClassId, Program, Site};
use crate::strategy::{Context, script};
use crate::vm::threads::{Life, Moment, Observer, ThreadId, Wake};
use crate::vm::{Frame, State, Stop, Vm};

/// The turns for which a thread is followed beyond the failure, to see where it comes back to the program.
const MOST_TURNS_AHEAD: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Side {
    /// Of the method, whatever the instruction.
    Enter,
    Before,
    After,
}

/// A place, the `times`th time that a thread gets there.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Gate {
    side: Side,
    site: Site,
    times: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Until {
    /// The thread is at its next gate.
    Held,
    Ended,
    /// It is held, has ended or is blocked.
    Resting,
    /// The gate stays shut.
    Never,
}

struct Line {
    thread: ThreadId,
    /// `None` for the entry's start.
    gate: Option<Gate>,
    until: Until,
    is_spurious: bool,
    /// How many threads have started by then.
    started: usize,
}

/// What is known of one thread.
#[derive(Clone, Default)]
struct Track {
    counts: FxHashMap<(Side, Site), u32>,
    /// For each of its frames, the last instruction that it has got to.
    frames: Vec<Option<(Site, Moment)>>,
    /// The last gate that it has got to, unless it has done something since that another thread can see.
    at: Option<Gate>,
    /// The first gate that it has got to in this turn.
    first: Option<Gate>,
}

/// The last turns of one thread.
#[derive(Clone, Copy)]
struct Streak {
    thread: ThreadId,
    has_line: bool,
    /// Whether it began with a spurious wake-up.
    is_spurious: bool,
}

pub struct Gates {
    program: Arc<Program>,
    tracks: Vec<Track>,
    lines: Vec<Line>,
    /// Where the thread was as the running turn began, once that is known.
    began_at: Option<Option<Gate>>,
    streak: Streak,
    /// Whether a streak had no gate, so that the JVM may run it earlier.
    pub has_free_streak: bool,
}

/// Whether a class is the user's, and so is there in a test too.
pub fn is_written(program: &Program, class: ClassId) -> bool {
    class.is_user() && !program.class(class).hidden && !program.class(class).name.contains(DRIVER)
}

impl Gates {
    pub fn new(program: Arc<Program>) -> Self {
        let start = Line { thread: ThreadId::ENTRY, gate: None, until: Until::Resting, is_spurious: false, started: 1 };
        let (tracks, streak) = (Vec::new(), Streak { thread: ThreadId::ENTRY, has_line: true, is_spurious: false });
        Self { program, tracks, lines: vec![start], began_at: None, streak, has_free_streak: false }
    }

    fn track(&mut self, thread: ThreadId) -> &mut Track {
        self.tracks.resize_with(self.tracks.len().max(thread.0 + 1), Track::default);
        &mut self.tracks[thread.0]
    }

    pub fn see(&mut self, vm: &Vm, thread: ThreadId, frame: Frame, moment: Moment) {
        self.track(thread);
        let track = &mut self.tracks[thread.0];
        if vm.has_threads() && self.began_at.is_none() {
            (self.began_at, track.first) = (Some(track.at), None);
        }
        track.see(vm, frame, moment);
    }

    /// Follows each try of a turn.
    pub fn end_turn(&mut self, vm: &Vm, wake: Wake, stop: &Stop) {
        let (thread, began_at) = (vm.threads().current(), self.began_at.take());
        if matches!(stop, Stop::Blocked(_)) {
            return;
        }
        if self.streak.thread != thread {
            self.end_streak(vm.state);
        }
        if self.streak.thread != thread || wake == Wake::Spurious {
            self.streak = Streak { thread, has_line: false, is_spurious: wake == Wake::Spurious };
        }
        let track = self.track(thread);
        let first = began_at.and(track.first);
        if vm.session.turn.has_passed && first.is_none() || vm.is_awaiting() {
            track.at = None;
        }
        if let Some(gate) = began_at.flatten().or(first).filter(|_| !self.streak.has_line) {
            self.streak.has_line = true;
            self.add(thread, gate, Until::Resting, vm.state);
        }
    }

    fn add(&mut self, thread: ThreadId, gate: Gate, until: Until, state: &State) {
        // A thread that got no further than its last gate has not yet passed it.
        if let Some(last) = self.lines.iter().rposition(|line| line.thread == thread && line.gate == Some(gate)) {
            self.lines.remove(last);
        }
        let (is_spurious, started) =
            (self.streak.thread == thread && self.streak.is_spurious, threads(state).ids().count());
        self.lines.push(Line { thread, gate: Some(gate), until, is_spurious, started });
    }

    fn end_streak(&mut self, state: &State) {
        let Streak { thread, has_line, .. } = self.streak;
        let until = match threads(state).life(thread) {
            Life::Ending | Life::Ended => Until::Ended,
            _ if self.track(thread).at.is_some() => Until::Held,
            _ => Until::Resting,
        };
        match self.lines.last_mut().filter(|_| has_line) {
            Some(line) => line.until = until,
            None => self.has_free_streak |= until != Until::Ended,
        }
    }

    /// Shuts a gate before each thread that the run has left unfinished.
    pub fn finish(&mut self, cx: &mut Context, state: &State) {
        self.end_streak(state);
        for thread in threads(state).ids().filter(|&thread| threads(state).life(thread) != Life::Ended) {
            if let Some(gate) = self.track(thread).at.or_else(|| self.look_ahead(cx, state.clone(), thread)) {
                self.add(thread, gate, Until::Never, state);
            }
        }
    }

    /// The gate that a thread in the JDK would get to next.
    fn look_ahead(&self, cx: &mut Context, mut state: State, thread: ThreadId) -> Option<Gate> {
        let mut track = Track { first: None, ..self.tracks[thread.0].clone() };
        for _ in 0..MOST_TURNS_AHEAD {
            let mut observe = |vm: &Vm, frame: Frame, moment: Moment| track.see(vm, frame, moment);
            let (mut mode, observer) = (script(Vec::new()), Some(&mut observe as Observer));
            let stop = cx.machine.take_turn(&mut state, &mut mode, (thread, Wake::Normal), TURN_FUEL, observer);
            if track.first.is_some() || !matches!(stop, Stop::Switch) || !threads(&state).is_active(thread) {
                break;
            }
        }
        let call = || state.stack_of(thread).frames.iter().rfind(|it| is_written(&self.program, it.method.class));
        track.first.or_else(|| call().map(|call| track.gate(Side::After, call.site())))
    }

    pub fn lines(&self, state: &State, failure: &Failure) -> Vec<String> {
        let failing = matches!(failure, Failure::Thrown(_)).then(|| threads(state).current());
        let lines = self.lines.iter().filter(|line| line.until != Until::Never || Some(line.thread) != failing);
        let mut texts: Vec<_> = lines.map(|line| self.text(line, state)).collect();
        match failure {
            Failure::Deadlock(deadlock) => {
                texts.extend(deadlock.0.iter().map(|(thread, _)| format!("stuck {}", thread.0)))
            }
            Failure::Thrown(_) => {
                let site =
                    state.thread.frames.last().map(Frame::site).filter(|it| is_written(&self.program, it.method.class));
                let throws = site.filter(|&site| matches!(self.program.instruction(site), Some(Insn::Throw(_))));
                texts.extend(throws.map(|site| format!("throw {}", self.place(site))));
            }
            Failure::Race(_) => {}
        }
        texts
    }

    fn text(&self, line: &Line, state: &State) -> String {
        let &Line { thread, gate, until, is_spurious, started } = line;
        let Some(Gate { side, site, times }) = gate else { return format!("start {until}") };
        // The JVM's threads are told apart by their first gates, and then by the order in which they were made.
        let first = |thread| self.lines.iter().position(|line| line.thread == thread);
        let is_rival =
            |&other: &ThreadId| first(other).is_some_and(|it| Some(it) >= first(thread) && self.lines[it].gate == gate);
        let rivals: Vec<_> = (0..started).map(ThreadId).filter(is_rival).map(|it| threads(state).object(it)).collect();
        let older = rivals.iter().filter(|&&rival| rival < threads(state).object(thread)).count();
        let wake = if is_spurious { "wake" } else { "run" };
        format!("{wake} {} {older} {} {until} {times} {side} {}", thread.0, rivals.len(), self.place(site))
    }

    fn place(&self, site: Site) -> String {
        let (class, method) = (self.program.class(site.method.class), self.program.method(site.method));
        let offset = self.program.bytecode_offset(site).unwrap_or(0);
        format!("{offset} {} {}{}", class.binary_name(), method.name, method.descriptor)
    }
}

impl Track {
    fn gate(&self, side: Side, site: Site) -> Gate {
        let counted = if side == Side::After { Side::Before } else { side };
        Gate { side, site, times: self.counts.get(&(counted, site)).copied().unwrap_or(0) }
    }

    fn see(&mut self, vm: &Vm, frame: Frame, moment: Moment) {
        let (depth, site) = (vm.state.thread.frames.len(), frame.site());
        self.frames.resize(depth, None);
        let last = self.frames[depth - 1].replace((site, moment)).filter(|last| last.0.method == frame.method);
        if last == Some((site, moment)) || !is_written(vm.program, frame.method.class) {
            return;
        }
        // Until the turn's first instruction is done, the thread is where it was.
        let has_acted = vm.session.turn.has_passed && self.first.is_none() || self.at.is_none();
        let is_call = |site: Site| matches!(vm.program.instruction(site), Some(Insn::Invoke(_)));
        match last {
            None => {
                *self.counts.entry((Side::Enter, Site { pc: 0, ..site })).or_default() += 1;
                let gate = self.gate(Side::Enter, Site { pc: 0, ..site });
                self.first.get_or_insert(gate);
                // The caller's gate is the better one for a synchronized method, since it is outside the monitor.
                self.at = if has_acted { Some(gate) } else { self.at };
            }
            Some((call, Moment::Instruction)) if call.pc + 1 == site.pc && is_call(call) => {
                self.first.get_or_insert(self.gate(Side::After, call));
            }
            Some(_) => {}
        }
        if moment == Moment::Instruction {
            *self.counts.entry((Side::Before, site)).or_default() += 1;
            self.at = Some(self.gate(Side::Before, site));
            self.first = self.first.or(self.at);
        }
    }
}
