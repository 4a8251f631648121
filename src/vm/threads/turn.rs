//! The interpreter's loop for a state with threads.
//!
//! A turn runs to the next *scheduling point*: an action that synchronises, or an access at a place that is known to
//! race. Only its first instruction may be one. Between such points no other thread can tell what a thread does, unless
//! there is a race, and the explorer looks for those in the log.

use rustc_hash::FxHashMap;

use super::access::Trust;
use super::{Access, Grain, Life, ThreadId};
use crate::job::meter::{self, cost};
use crate::program::ClassId;
use crate::vm::step::Next;
use crate::vm::{Frame, Machine, Mode, State, Step, Stop, Vm};

/// Why a thread may stop waiting though nothing has woken it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wake {
    #[default]
    Normal,
    /// No other thread can run, so a long wait expires.
    Timeout,
    Spurious,
}

/// What a thread is about to do, in the frame that an [`Observer`] is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// Take the monitor of a synchronized method.
    Entering,
    Instruction,
}

/// Sees each instruction of the program's own code, and some of each other frame. One that stops is seen again.
pub type Observer<'a> = &'a mut dyn FnMut(&Vm, Frame, Moment);

/// The running or the last turn, and what turns keep for the whole job.
#[derive(Default)]
pub struct Turn {
    pub accesses: Vec<Access>,
    /// Whether it began by passing a scheduling point.
    pub has_passed: bool,
    /// Whether it has then got to the program's own code.
    pub has_reached_program: bool,
    pub reads_clock: bool,
    /// Whether a wait has expired in it.
    pub advances_clock: bool,
    pub grain: Grain,
    pub(super) wake: Wake,
    /// Whether the running instruction is the first, and whether it is a scheduling point.
    is_first: bool,
    is_passing: bool,
    pub(super) trust: FxHashMap<ClassId, Trust>,
}

impl Turn {
    /// Lets what follows pass scheduling points, outside any turn.
    pub(super) fn begin_setup(&mut self) {
        self.is_first = true;
    }
}

impl Machine {
    /// Runs one turn of a thread, of about `fuel` instructions at most. [`Stop::Blocked`] has changed nothing, and
    /// [`Stop::Returned`] and [`Stop::Uncaught`] leave the thread one more turn, in which it ends.
    pub fn take_turn(
        &mut self,
        state: &mut State,
        mode: &mut Mode,
        (thread, wake): (ThreadId, Wake),
        fuel: u64,
        mut observer: Option<Observer>,
    ) -> Stop {
        state.switch_to(thread);
        let turn = &mut self.session.turn;
        turn.accesses.clear();
        (turn.has_passed, turn.has_reached_program, turn.reads_clock, turn.advances_clock) = Default::default();
        (turn.wake, turn.is_first, turn.is_passing) = (wake, true, false);
        std::mem::swap(&mut self.session.mode, mode);
        let stop = self.vm(state).metered(fuel, |vm| vm.run_turn(&mut observer));
        std::mem::swap(&mut self.session.mode, mode);
        meter::charge(cost::TURN + cost::ACCESS * self.session.turn.accesses.len() as u64);
        stop
    }
}

impl Vm<'_> {
    /// Comes before an action that another thread can see, and before the state is changed for it.
    pub fn scheduling_point(&mut self) -> Step<()> {
        if self.is_atomic() {
            return Ok(());
        }
        self.session.turn.is_passing = self.session.turn.is_first;
        if self.session.turn.is_first { Ok(()) } else { Err(Stop::Switch) }
    }

    /// Ends the turn in the middle of a model, which will run again and must remember how far it has got.
    pub(super) fn end_turn(&mut self) -> Stop {
        self.complete();
        Stop::Switch
    }

    /// An instruction has had its effect.
    fn complete(&mut self) {
        let turn = &mut self.session.turn;
        if std::mem::take(&mut turn.is_first) {
            (turn.has_passed, turn.wake) = (turn.is_passing, Wake::Normal);
            let time = self.threads().time;
            if self.threads().member().time < time {
                self.member_mut().time = time;
            }
        }
    }

    fn run_turn(&mut self, observer: &mut Option<Observer>) -> Stop {
        if self.threads().member().life == Life::Ending {
            return self.finish().err().unwrap_or_else(|| self.end_turn());
        }
        if !self.threads().member().has_run {
            self.begin_thread();
        }
        loop {
            match self.run_shared_frame(observer) {
                Ok(()) | Err(Stop::Redirected) => self.complete(),
                Err(stop @ (Stop::Returned | Stop::Uncaught)) => {
                    self.complete();
                    self.state.thread = Default::default();
                    self.member_mut().life = Life::Ending;
                    return self.release_left_frames().err().unwrap_or(stop);
                }
                Err(stop) => return stop,
            }
        }
    }

    fn run_shared_frame(&mut self, observer: &mut Option<Observer>) -> Step<()> {
        self.release_left_frames()?;
        let &frame = self.state.thread.frames.last().ok_or(Stop::Returned)?;
        self.housekeeping()?;
        let (depth, base, class) = (self.state.thread.frames.len(), frame.base as usize, frame.method.class);
        let (trust, is_programs) = (self.trust(class), class.is_user() && !self.program.class(class).hidden);
        self.session.turn.has_reached_program |= is_programs && !self.session.turn.is_first;
        if self.is_entering(frame) {
            observer.iter_mut().for_each(|observer| observer(self, frame, Moment::Entering));
            self.enter_synchronized(frame)?;
            self.complete();
            self.session.turn.has_reached_program |= is_programs;
        }
        let code = self.program.code(self.program.method(frame.method))?;
        let (is_observed, mut pc) = (observer.is_some() && class.is_user(), frame.pc);
        loop {
            let next = match trust {
                _ if is_observed => pc,
                Trust::Unseen => self.fast_path::<true>(code, Frame { pc, ..frame }),
                Trust::Counted | Trust::ThreadSafe => self.fast_path::<false>(code, Frame { pc, ..frame }),
            };
            if next != pc {
                self.complete();
                self.session.turn.has_reached_program |= is_programs;
            }
            (pc, self.state.thread.frames[depth - 1].pc) = (next, next);
            observer.iter_mut().for_each(|observer| observer(self, Frame { pc, ..frame }, Moment::Instruction));
            self.session.instructions += 1;
            meter::charge(cost::GENERAL_STEP);
            let insn = &code.insns[pc as usize];
            self.before_instruction(insn, frame, trust)?;
            match self.step(insn, class, base, pc)? {
                Next::Following => pc += 1,
                Next::Jump(target) => pc = target,
                Next::Frame => return Ok(()),
            }
            self.complete();
            self.session.turn.has_reached_program |= is_programs;
        }
    }
}
