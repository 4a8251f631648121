//! Several threads in one state. A state has none of this until it first starts a thread or waits.
//!
//! The interpreter still never forks, and never picks a thread. It runs one [turn](turn) of the thread that the
//! explorer names: one action that other threads can see, and then all that they cannot. What the turn touched is
//! logged as [accesses](access), from which the explorer tells which turns commute and which accesses race.

mod access;
mod holds;
mod turn;
mod waiting;

use std::sync::Arc;

pub use access::{Access, Cell, Grain, Order, Part};
pub use turn::{Moment, Observer, Turn, Wake};
pub use waiting::{Awaited, Guard, Patience, Wait, Woken};

use self::holds::{Hold, Monitor};
use self::waiting::Waiting;
use super::{Frame, Machine, Mode, ObjId, OnReturn, Registers, State, Step, Stop, Thread, Value, Vm};
use crate::program::{ClassId, MethodId, Program};

/// Threads are numbered in the order in which they start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ThreadId(pub usize);

impl ThreadId {
    /// The thread that runs the entry.
    pub const ENTRY: Self = Self(0);
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Life {
    #[default]
    Running,
    /// Its last frame has returned, which other threads cannot see yet.
    Ending,
    Ended,
    /// It is followed no further. To the others it is a thread that is very slow.
    Halted,
}

#[derive(Clone, Default)]
struct Member {
    /// Its `java.lang.Thread`.
    object: ObjId,
    /// Empty for the current thread, whose stack is the state's own.
    stack: Thread,
    life: Life,
    has_run: bool,
    /// What its frames hold, outermost first.
    holds: Vec<Hold>,
    waiting: Option<Waiting>,
    has_permit: bool,
    /// Which waiter its next `notify` wakes.
    pick: Option<usize>,
    /// Its own clock, in nanoseconds. Time passes only when a wait expires.
    time: i64,
}

#[derive(Clone, Default)]
pub struct Threads {
    current: ThreadId,
    members: Vec<Arc<Member>>,
    monitors: Vec<Monitor>,
    /// The threads that wait for a notification or signal, with what they wait on; the longest waiting first.
    waiters: Vec<(ThreadId, ObjId)>,
    /// The program's classes whose initialisation had not ended when there was only one thread.
    late_classes: Vec<ClassId>,
    /// The time at which the last long wait expired.
    time: i64,
}

impl Threads {
    pub fn ids(&self) -> impl Iterator<Item = ThreadId> + use<> {
        (0..self.members.len()).map(ThreadId)
    }

    pub fn current(&self) -> ThreadId {
        self.current
    }

    pub fn life(&self, thread: ThreadId) -> Life {
        self.members[thread.0].life
    }

    /// Whether it has turns left to take.
    pub fn is_active(&self, thread: ThreadId) -> bool {
        matches!(self.life(thread), Life::Running | Life::Ending)
    }

    pub fn has_run(&self, thread: ThreadId) -> bool {
        self.members[thread.0].has_run
    }

    pub fn object(&self, thread: ThreadId) -> ObjId {
        self.members[thread.0].object
    }

    /// `None` if it has not been started.
    pub fn of_object(&self, object: ObjId) -> Option<ThreadId> {
        self.members.iter().position(|member| member.object == object).map(ThreadId)
    }

    /// Has the thread's next `notify` wake the waiter with this index.
    pub fn set_pick(&mut self, thread: ThreadId, pick: usize) {
        self.member_mut(thread).pick = Some(pick);
    }

    pub fn halt(&mut self, thread: ThreadId) {
        self.member_mut(thread).life = Life::Halted;
    }

    fn member(&self) -> &Member {
        &self.members[self.current.0]
    }

    fn member_mut(&mut self, thread: ThreadId) -> &mut Member {
        Arc::make_mut(&mut self.members[thread.0])
    }

    /// For each thread its stack, which is empty for the current one, and all else about it as values.
    pub(super) fn parts(&self) -> impl Iterator<Item = (&Thread, Vec<Value>)> {
        let Self { current, members, monitors, waiters, late_classes, time: shared_time } = self;
        members.iter().zip(self.ids()).map(move |(member, id)| {
            let Member { object, stack, life, has_run, holds, waiting, has_permit, pick, time } = &**member;
            let number = |number: usize| Value::Int(number as i32);
            let mut values = vec![(*object).into(), number(*life as usize), (*has_run).into(), (*has_permit).into()];
            values.extend([
                (id == *current).into(),
                (*time).into(),
                (*shared_time).into(),
                pick.map_or(Value::Unset, number),
            ]);
            values.extend([number(holds.len()), number(late_classes.len())]);
            values.extend(holds.iter().flat_map(Hold::values));
            values.extend(waiting.map_or([Value::Unset; 2], Waiting::values));
            let place = waiters.iter().position(|waiter| waiter.0 == id);
            let earlier = |place: usize| waiters[..place].iter().filter(|waiter| waiter.1 == waiters[place].1).count();
            values.extend(place.map_or([Value::Unset; 2], |place| [waiters[place].1.into(), number(earlier(place))]));
            values.extend(monitors.iter().filter_map(|monitor| monitor.values_if_held_by(id)).flatten());
            (stack, values)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        self.members.iter().map(|member| size_of::<Member>() + member.stack.bytes()).sum()
    }

    /// Leaves out the stacks, the clocks and the order of the waiters.
    fn is_alike(&self, other: &Self) -> bool {
        let Self { current: _, members, monitors, waiters, late_classes, time: _ } = self;
        let are_alike = |(a, b): (&Arc<Member>, &Arc<Member>)| {
            let Member { object, stack: _, life, has_run: _, holds, waiting, has_permit, pick, time: _ } = &**a;
            (object, life, holds, waiting, has_permit, pick)
                == (&b.object, &b.life, &b.holds, &b.waiting, &b.has_permit, &b.pick)
        };
        let sizes = |it: &Self| (it.members.len(), it.monitors.len(), it.waiters.len());
        sizes(self) == sizes(other)
            && members.iter().zip(&other.members).all(are_alike)
            && monitors.iter().all(|monitor| other.monitors.contains(monitor))
            && waiters.iter().all(|waiter| other.waiters.contains(waiter))
            && *late_classes == other.late_classes
    }
}

impl State {
    pub fn stack_of(&self, thread: ThreadId) -> &Thread {
        match self.threads.as_deref().filter(|threads| threads.current != thread) {
            Some(threads) => &threads.members[thread.0].stack,
            None => &self.thread,
        }
    }

    pub fn switch_to(&mut self, thread: ThreadId) {
        if let Some(threads) = self.threads.as_deref_mut().filter(|threads| threads.current != thread) {
            let next = std::mem::take(&mut threads.member_mut(thread).stack);
            let previous = std::mem::replace(&mut threads.current, thread);
            threads.member_mut(previous).stack = std::mem::replace(&mut self.thread, next);
        }
    }
}

impl Machine {
    /// Whether a thread has come round to where it was and changed nothing, in turns that no other thread came between.
    pub fn has_idled(&self, before: &State, after: &State, thread: ThreadId) -> bool {
        let is_unchanged = |id| before.heap.get(id).is_none_or(|old| after.heap.get(id).is_none_or(|new| old == new));
        are_alike(&self.program, before.stack_of(thread), after.stack_of(thread))
            && (before.path.len(), before.inputs.len()) == (after.path.len(), after.inputs.len())
            && before.threads.as_ref().zip(after.threads.as_ref()).is_some_and(|(a, b)| a.is_alike(b))
            && before.classes == after.classes
            && after.heap.differences_below(&before.heap, before.heap.next).into_iter().all(is_unchanged)
    }
}

fn are_alike(program: &Program, a: &Thread, b: &Thread) -> bool {
    let agree = |(_, registers): (&Frame, Registers)| {
        registers.indexed().all(|(index, value)| value == b.registers[index] || !registers.is_live(index))
    };
    a.frames == b.frames && a.monitors == b.monitors && a.frames_with_registers(program).all(agree)
}

impl Vm<'_> {
    #[inline(always)]
    pub fn has_threads(&self) -> bool {
        self.state.threads.is_some()
    }

    /// Comes first in a model that starts a thread or may wait. It stops a state that has no [`Threads`] yet.
    pub fn need_threads(&mut self) -> Step<()> {
        if self.has_threads() {
            return Ok(());
        }
        if let Mode::Proof { .. } = self.session.mode {
            return Err(Stop::unsupported("a proof about threads"));
        }
        if self.main_thread()?.is_null() {
            self.call_first("cupper/models/Threads.current", &[])?;
        }
        Err(Stop::Threads)
    }

    /// Null until something has asked for it.
    pub fn main_thread(&mut self) -> Step<ObjId> {
        let (statics, slot) = self.static_field("cupper/models/Threads", "main")?;
        self.reference(self.slot(statics, slot)?)
    }

    /// Follows [`Stop::Threads`].
    pub fn begin_threads(&mut self) -> Step<()> {
        let members = vec![Arc::new(Member { object: self.main_thread()?, has_run: true, ..Member::default() })];
        self.state.threads = Some(Box::new(Threads { members, ..Threads::default() }));
        self.state.rendezvous = Default::default();
        self.adopt_holds()
    }

    pub fn threads(&self) -> &Threads {
        self.state.threads.as_deref().expect("only a state with threads gets here")
    }

    fn threads_mut(&mut self) -> &mut Threads {
        self.state.threads.as_deref_mut().expect("only a state with threads gets here")
    }

    fn member_mut(&mut self) -> &mut Member {
        let threads = self.threads_mut();
        threads.member_mut(threads.current)
    }

    /// The `java.lang.Thread` of the current thread.
    pub fn own_thread(&self) -> ObjId {
        self.threads().member().object
    }

    /// Adds a thread that will call the static method `body` with its `java.lang.Thread`.
    pub fn spawn(&mut self, object: ObjId, body: MethodId) -> Step<()> {
        self.scheduling_point()?;
        let own = std::mem::take(&mut self.state.thread);
        let pushed = self.push_frame(body, &[object.into()], OnReturn::Deliver);
        let stack = std::mem::replace(&mut self.state.thread, own);
        pushed?;
        self.set_thread_status(object, Life::Running)?;
        let time = self.threads().member().time;
        self.threads_mut().members.push(Arc::new(Member { object, stack, time, ..Member::default() }));
        self.log_life(object);
        Ok(())
    }

    /// All that came before a thread's start happens before its first turn.
    fn begin_thread(&mut self) {
        self.member_mut().has_run = true;
        self.log(Cell { object: self.own_thread(), part: Part::Life }, false, Order::Volatile);
    }

    /// The last turn of a thread. HotSpot wakes those that wait on its object, under that object's monitor.
    fn finish(&mut self) -> Step<()> {
        let object = self.own_thread();
        self.enter_monitor(object)?;
        self.set_thread_status(object, Life::Ended)?;
        self.wake_all(object);
        self.exit_monitor(object)?;
        self.member_mut().life = Life::Ended;
        self.log_life(object);
        Ok(())
    }

    /// Sets the fields that HotSpot keeps in a `java.lang.Thread`.
    fn set_thread_status(&mut self, thread: ObjId, life: Life) -> Step<()> {
        // JVMTI's flags for terminated, and for alive and runnable.
        let (status, is_alive) = if life == Life::Ended { (2, 0) } else { (5, 1) };
        let holder = self.thread_fields(thread)?;
        self.write_volatile(holder, "threadStatus", Value::Int(status))?;
        self.write_volatile(thread, "eetop", Value::Long(is_alive))
    }

    /// The object with a thread's status, group and daemon flag, which newer JDKs keep apart.
    pub fn thread_fields(&mut self, thread: ObjId) -> Step<ObjId> {
        self.field(thread, "holder").map_or(Ok(thread), |holder| self.reference(holder))
    }

    /// Starts and ends commute with each other, but not with a count of the threads, so that alone writes the census.
    fn log_life(&mut self, thread: ObjId) {
        self.log(Cell { object: thread, part: Part::Life }, true, Order::Volatile);
        self.log(Cell::CENSUS, false, Order::Relaxed);
    }

    /// A thread's life as the current thread sees it; `None` before it has started.
    pub fn observe_life(&mut self, thread: ObjId) -> Step<Option<Life>> {
        self.scheduling_point()?;
        self.log(Cell { object: thread, part: Part::Life }, false, Order::Volatile);
        Ok(self.threads().of_object(thread).map(|id| self.threads().life(id)))
    }

    /// The objects of the threads that have started and not ended.
    pub fn observe_census(&mut self) -> Step<Vec<ObjId>> {
        self.scheduling_point()?;
        self.log(Cell::CENSUS, true, Order::Relaxed);
        Ok(self.threads().members.iter().filter(|it| it.life != Life::Ended).map(|it| it.object).collect())
    }
}
