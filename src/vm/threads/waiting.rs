//! Threads that cannot go on: what they wait for, when they give up, and what wakes them.
//!
//! No thread is ever marked as blocked. Its turn is tried, and stops before it has changed anything.

use super::{Cell, Order, Part, Wake};
use crate::job::Assumption;
use crate::program::ClassId;
use crate::program::ir::{Cond, Ty};
use crate::vm::{ObjId, Step, Stop, Value, Vm};

/// A shorter wait may expire at any point, and another only when no thread can run.
const LONG_WAIT_NANOS: i64 = 1_000_000_000;
const INTERRUPTED: &str = "java/lang/InterruptedException";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub awaited: Awaited,
    /// On the thread's own clock.
    pub deadline: Option<i64>,
    /// Whether the program must expect it to end for no reason.
    pub may_be_spurious: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Awaited {
    Monitor(ObjId),
    Class(ClassId),
    /// The end of the thread with this object.
    End(ObjId),
    Notification(ObjId),
    /// What a thread is parked for: a lock's synchronizer, a condition, a future and so on. It may be null.
    Blocker(ObjId),
}

impl Wait {
    pub fn on(awaited: Awaited) -> Self {
        Self { awaited, deadline: None, may_be_spurious: false }
    }
}

/// What ends a wait before its time.
#[derive(Clone, Copy)]
pub struct Patience {
    /// A long.
    pub nanos: Option<Value>,
    pub is_interruptible: bool,
}

/// What a thread gives up while it waits to be woken.
#[derive(Clone, Copy)]
pub enum Guard {
    Monitor,
    /// The synchronizer of a `ReentrantLock`.
    Lock(ObjId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Woken {
    Normally,
    Interrupted,
    TimedOut,
}

/// A thread inside `wait` or `await`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Waiting {
    /// How often it had entered its guard.
    count: i32,
    /// How it returns, once it is no longer among the waiters.
    woken: Woken,
}

impl Waiting {
    pub fn values(self) -> [Value; 2] {
        [Value::Int(self.count), Value::Int(self.woken as i32)]
    }
}

impl Vm<'_> {
    pub fn block(&mut self, wait: Wait) -> Stop {
        match self.is_atomic() {
            true => Stop::unsupported("a wait while a class of the JDK is initialised"),
            false => Stop::Blocked(Box::new(wait)),
        }
    }

    /// The current thread's clock, in nanoseconds.
    pub fn time(&mut self) -> i64 {
        self.session.turn.reads_clock = true;
        self.threads().member().time.max(self.threads().time)
    }

    /// For a thread that has to wait: blocks it, unless its time is up.
    pub fn expire(&mut self, mut wait: Wait, nanos: Option<Value>) -> Step<()> {
        let nanos = match nanos {
            Some(Value::Long(nanos)) => nanos.max(0),
            Some(_) => return Err(Stop::unsupported("a wait for a time that is symbolic")),
            None => return Err(self.block(wait)),
        };
        let deadline = self.threads().member().time.saturating_add(nanos);
        if nanos >= LONG_WAIT_NANOS {
            self.rely_on(Assumption::LongWaitsExpireLast);
            if self.session.turn.wake != Wake::Timeout {
                wait.deadline = Some(deadline);
                return Err(self.block(wait));
            }
            self.threads_mut().time = self.threads().time.max(deadline);
        }
        (self.member_mut().time, self.session.turn.advances_clock) = (deadline, true);
        Ok(())
    }

    pub fn is_interrupted(&mut self) -> Step<bool> {
        let flag = self.read_volatile(self.own_thread(), "interrupted")?;
        self.test(Cond::Ne, Ty::Int, flag, Value::Int(0), false)
    }

    /// Comes before a model changes anything, if it may later throw for an interrupt.
    pub fn expect_interrupts(&mut self) -> Step<()> {
        self.initialised(self.program.load(INTERRUPTED)?).map(drop)
    }

    /// Clears the flag, and throws.
    pub fn throw_interrupted(&mut self) -> Stop {
        let cleared = self.write_volatile(self.own_thread(), "interrupted", false.into());
        cleared.err().unwrap_or_else(|| self.throw(INTERRUPTED, None))
    }

    /// `Object.wait` and `Condition.await`, for a thread that holds `guard`. It takes several turns, in each of which
    /// the model runs again: one to join the waiters of `object`, perhaps one to give up, and one to take the guard back.
    pub fn await_waking(&mut self, object: ObjId, guard: Guard, patience: Patience) -> Step<Woken> {
        self.expect_interrupts()?;
        let (thread, cell) = (self.threads().current, Cell { object, part: Part::Waiters });
        let Some(Waiting { count, woken }) = self.threads().member().waiting else {
            if patience.is_interruptible && self.is_interrupted()? {
                return Err(self.throw_interrupted());
            }
            let count = match guard {
                Guard::Monitor => self.give_up_monitor(object, None).ok_or_else(|| self.ill_typed())?,
                Guard::Lock(lock) => self.give_up_lock(lock)?,
            };
            self.log(cell, true, Order::Relaxed);
            self.threads_mut().waiters.push((thread, object));
            self.member_mut().waiting = Some(Waiting { count, woken: Woken::Normally });
            return Err(self.end_turn());
        };
        self.scheduling_point()?;
        self.log(cell, false, Order::Relaxed);
        let is_listed = self.threads().waiters.contains(&(thread, object));
        let is_interrupted = is_listed && patience.is_interruptible && self.is_interrupted()?;
        if is_listed && (is_interrupted || self.session.turn.wake != Wake::Spurious) {
            if !is_interrupted {
                let awaited = if let Guard::Monitor = guard { Awaited::Notification } else { Awaited::Blocker };
                let may_be_spurious = self.program.method(self.program_call()).name.contains("wait")
                    && self.program_call().class == self.callee.class;
                self.expire(Wait { may_be_spurious, ..Wait::on(awaited(object)) }, patience.nanos)?;
            }
            self.leave_waiters(object);
            let woken = if is_interrupted { Woken::Interrupted } else { Woken::TimedOut };
            self.member_mut().waiting = Some(Waiting { count, woken });
            return Err(self.end_turn());
        }
        match guard {
            Guard::Monitor => self.take_monitor(object, count)?,
            Guard::Lock(lock) => self.take_lock(lock, count)?,
        }
        if is_listed {
            self.leave_waiters(object);
        }
        self.member_mut().waiting = None;
        if woken == Woken::Interrupted { Err(self.throw_interrupted()) } else { Ok(woken) }
    }

    /// Whether the current thread is past the first turn of [`Vm::await_waking`].
    pub fn is_awaiting(&self) -> bool {
        self.threads().member().waiting.is_some()
    }

    fn leave_waiters(&mut self, object: ObjId) {
        let threads = self.threads_mut();
        threads.waiters.retain(|&(thread, _)| thread != threads.current);
        self.log(Cell { object, part: Part::Waiters }, true, Order::Relaxed);
    }

    fn give_up_lock(&mut self, lock: ObjId) -> Step<i32> {
        if self.session.turn.grain.observes_locks() {
            self.scheduling_point()?;
        }
        let count = self.pin_int(self.field(lock, "state")?)?;
        self.set_field(lock, "exclusiveOwnerThread", Value::NULL)?;
        self.write_volatile(lock, "state", Value::Int(0)).map(|()| count)
    }

    fn take_lock(&mut self, lock: ObjId, count: i32) -> Step<()> {
        if self.read_volatile(lock, "state")? != Value::Int(0) {
            return Err(self.block(Wait::on(Awaited::Blocker(lock))));
        }
        self.set_field(lock, "exclusiveOwnerThread", self.own_thread())?;
        self.write_volatile(lock, "state", Value::Int(count))
    }

    /// A condition wakes the thread that has waited longest, and a monitor any: the explorer picks it.
    pub fn wake_one(&mut self, object: ObjId, guard: Guard) -> Step<()> {
        self.log(Cell { object, part: Part::Waiters }, true, Order::Relaxed);
        let waiters = &self.threads().waiters;
        let places: Vec<_> = (0..waiters.len()).filter(|&place| waiters[place].1 == object).collect();
        let pick = match (guard, self.member_mut().pick.take()) {
            (Guard::Monitor, None) if places.len() > 1 => return Err(Stop::Pick(places.len())),
            (_, pick) => pick.unwrap_or(0),
        };
        if let Some(&place) = places.get(pick).or(places.first()) {
            self.threads_mut().waiters.remove(place);
        }
        Ok(())
    }

    pub fn wake_all(&mut self, object: ObjId) {
        self.log(Cell { object, part: Part::Waiters }, true, Order::Relaxed);
        self.threads_mut().waiters.retain(|&(_, awaited)| awaited != object);
    }

    pub fn park(&mut self, nanos: Option<Value>) -> Step<()> {
        self.scheduling_point()?;
        let thread = self.own_thread();
        let cell = Cell { object: thread, part: Part::Permit };
        self.log(cell, false, Order::Volatile);
        if self.threads().member().has_permit {
            self.log(cell, true, Order::Relaxed);
            self.member_mut().has_permit = false;
        } else if !self.is_interrupted()? && self.session.turn.wake != Wake::Spurious {
            let blocker = self.reference(self.field(thread, "parkBlocker")?)?;
            let may_be_spurious = self.program.class(self.program_call().class).name.ends_with("/LockSupport");
            self.expire(Wait { may_be_spurious, ..Wait::on(Awaited::Blocker(blocker)) }, nanos)?;
        }
        Ok(())
    }

    /// It does nothing to a thread that has not started.
    pub fn unpark(&mut self, thread: ObjId) -> Step<()> {
        self.scheduling_point()?;
        self.log(Cell { object: thread, part: Part::Permit }, true, Order::Volatile);
        match self.threads().of_object(thread) {
            Some(id) => self.threads_mut().member_mut(id).has_permit = true,
            None => self.log(Cell { object: thread, part: Part::Life }, false, Order::Relaxed),
        }
        Ok(())
    }
}
