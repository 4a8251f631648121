//! What one thread at a time can hold: a monitor, and a class while it initialises it (JVMS 5.5).

use super::access::Trust;
use super::{Awaited, Cell, Order, Part, ThreadId, Threads, Wait};
use crate::program::{ClassId, Flags};
use crate::vm::{Frame, Init, ObjId, Step, Stop, Value, Vm, models};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Monitor {
    object: ObjId,
    owner: ThreadId,
    count: i32,
}

/// What a frame holds until it is left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Hold {
    /// The number of frames with that one.
    depth: usize,
    held: Held,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Held {
    Monitor(ObjId),
    Class(ClassId),
}

impl Monitor {
    pub fn values_if_held_by(&self, thread: ThreadId) -> Option<[Value; 2]> {
        (self.owner == thread).then_some([self.object.into(), Value::Int(self.count)])
    }
}

impl Hold {
    pub fn values(&self) -> [Value; 2] {
        let held = match self.held {
            Held::Monitor(object) => object.into(),
            Held::Class(class) => Value::Int(class.0 as i32),
        };
        [Value::Int(self.depth as i32), held]
    }
}

impl Threads {
    pub fn monitor_owner(&self, object: ObjId) -> Option<ThreadId> {
        self.monitors.iter().find(|monitor| monitor.object == object).map(|monitor| monitor.owner)
    }

    /// The thread that is running the initialiser of a class.
    pub fn initialiser(&self, class: ClassId) -> Option<ThreadId> {
        let initialises = |id: &ThreadId| self.members[id.0].holds.iter().any(|it| it.held == Held::Class(class));
        self.ids().find(initialises)
    }
}

fn initialisation(class: ClassId) -> Cell {
    Cell { object: ObjId::NULL, part: Part::Initialisation(class) }
}

impl Vm<'_> {
    /// Whether a class of the JDK is being initialised. No thread can tell that from its having been done at the start.
    pub(super) fn is_atomic(&self) -> bool {
        self.threads().member().holds.iter().any(|hold| matches!(hold.held, Held::Class(class) if !class.is_user()))
    }

    pub fn enter_monitor(&mut self, object: ObjId) -> Step<()> {
        let object = models::identity(self, object)?;
        self.take_monitor(object, 1)
    }

    /// `object` is its own [identity](models::identity).
    pub(super) fn take_monitor(&mut self, object: ObjId, count: i32) -> Step<()> {
        let (owner, cell) = (self.threads().current, Cell { object, part: Part::Monitor });
        if let Some(own) = self.threads_mut().monitors.iter_mut().find(|it| (it.object, it.owner) == (object, owner)) {
            own.count += count;
            return Ok(());
        }
        self.scheduling_point()?;
        self.log(cell, false, Order::Volatile);
        if self.threads().monitor_owner(object).is_some() {
            return Err(self.block(Wait::on(Awaited::Monitor(object))));
        }
        self.log(cell, true, Order::Relaxed);
        self.threads_mut().monitors.push(Monitor { object, owner, count });
        Ok(())
    }

    /// No scheduling point, since a thread can only wait for a monitor, and never see that it is held.
    pub fn exit_monitor(&mut self, object: ObjId) -> Step<()> {
        let object = models::identity(self, object)?;
        let count = self.give_up_monitor(object, Some(1));
        count.map(drop).ok_or_else(|| Stop::unsupported("unbalanced monitors"))
    }

    /// Exits so many times, or as often as it was entered, and returns how often that was.
    pub(super) fn give_up_monitor(&mut self, object: ObjId, times: Option<i32>) -> Option<i32> {
        let threads = self.threads_mut();
        let index = threads.monitors.iter().position(|it| (it.object, it.owner) == (object, threads.current))?;
        let times = times.unwrap_or(threads.monitors[index].count);
        threads.monitors[index].count -= times;
        if threads.monitors[index].count == 0 {
            threads.monitors.remove(index);
            self.log(Cell { object, part: Part::Monitor }, true, Order::Volatile);
        }
        Some(times)
    }

    /// Whether the innermost frame is of a synchronized method, and has yet to take its monitor.
    pub(super) fn is_entering(&mut self, frame: Frame) -> bool {
        let depth = self.state.thread.frames.len();
        self.is_synchronized(frame) && self.threads().member().holds.last().is_none_or(|hold| hold.depth < depth)
    }

    fn is_synchronized(&mut self, frame: Frame) -> bool {
        self.program.method(frame.method).flags.has(Flags::SYNCHRONIZED)
            && self.trust(frame.method.class) != Trust::Unseen
    }

    pub(super) fn enter_synchronized(&mut self, frame: Frame) -> Step<()> {
        self.hold_monitor(frame, self.state.thread.frames.len())
    }

    fn hold_monitor(&mut self, frame: Frame, depth: usize) -> Step<()> {
        let object = match self.program.method(frame.method).is_static() {
            true => self.mirror(frame.method.class)?,
            false => self.reference(self.state.thread.registers[frame.base as usize])?,
        };
        self.enter_monitor(object)?;
        self.member_mut().holds.push(Hold { depth, held: Held::Monitor(object) });
        Ok(())
    }

    pub(super) fn release_left_frames(&mut self) -> Step<()> {
        let depth = self.state.thread.frames.len();
        while let Some(&Hold { held, .. }) = self.threads().member().holds.last().filter(|hold| hold.depth > depth) {
            match held {
                Held::Monitor(object) => self.exit_monitor(object)?,
                Held::Class(class) if class.is_user() => self.log(initialisation(class), true, Order::Volatile),
                Held::Class(_) => {}
            }
            self.member_mut().holds.pop();
        }
        Ok(())
    }

    /// Gives the only thread what its stack shows that it holds.
    pub(super) fn adopt_holds(&mut self) -> Step<()> {
        self.session.turn.begin_setup();
        for monitor in self.state.thread.monitors.clone() {
            let object = self.reference(monitor)?;
            self.enter_monitor(object)?;
        }
        for (frame, depth) in self.state.thread.frames.clone().into_iter().zip(1..) {
            if frame.method == self.session.known.initialise {
                let Value::Int(class) = self.state.thread.registers[frame.base as usize] else { continue };
                self.hold_class(ClassId(class as u32), depth);
            } else if self.is_synchronized(frame) {
                self.hold_monitor(frame, depth)?;
            }
        }
        Ok(())
    }

    /// Follows the push of the frame that initialises a class, which has this depth.
    pub(in crate::vm) fn hold_class(&mut self, class: ClassId, depth: usize) {
        self.member_mut().holds.push(Hold { depth, held: Held::Class(class) });
        self.threads_mut().late_classes.extend(class.is_user().then_some(class));
    }

    /// Whether the order of threads decides who has initialised a class, or whether that is done.
    pub(in crate::vm) fn is_late(&self, class: ClassId) -> bool {
        self.state.threads.as_ref().is_some_and(|threads| threads.late_classes.contains(&class))
    }

    /// Comes before each use of one of the program's classes.
    #[inline(never)]
    pub(in crate::vm) fn await_class(&mut self, class: ClassId) -> Step<()> {
        if self.state.init(class) == Init::NotBegun && self.initialise_without_code(class)?.is_none() {
            self.scheduling_point()?;
            self.log(initialisation(class), true, Order::Relaxed);
        } else if self.is_late(class) {
            let is_anothers = self.threads().initialiser(class).is_some_and(|it| it != self.threads().current);
            is_anothers.then(|| self.scheduling_point()).transpose()?;
            self.log(initialisation(class), false, Order::Volatile);
            if is_anothers {
                return Err(self.block(Wait::on(Awaited::Class(class))));
            }
        }
        Ok(())
    }
}
