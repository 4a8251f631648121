//! Locks, their conditions, semaphores and latches, each operation in one step.
//!
//! The models keep the JDK's `state` and owner, and have no queue. Whatever could tell runs as bytecode: a fair lock
//! always, and all of them once the program looks at a queue or takes several permits, for which waiters queue in order.

use super::Model::Rust;
use super::{Model, Reply, Row, reply};
use crate::program::ir::{BinaryOp, Cond, Ty};
use crate::vm::threads::{Awaited, Guard, Patience, Wait, Woken};
use crate::vm::{ObjId, Step, Value, Vm};

macro_rules! lock {
    ($name:literal) => {
        concat!("java/util/concurrent/locks/ReentrantLock$Sync.", $name)
    };
}

macro_rules! synchronizer {
    ($name:literal) => {
        concat!("java/util/concurrent/locks/AbstractQueuedSynchronizer.", $name)
    };
}

macro_rules! condition {
    ($name:literal) => {
        concat!("java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject.", $name)
    };
}

const PATIENT: Patience = Patience { nanos: None, is_interruptible: false };
const INTERRUPTIBLE: Patience = Patience { nanos: None, is_interruptible: true };
const ONE: Value = Value::Int(1);
const OWNER: &str = "exclusiveOwnerThread";

pub const MODELS: &[Row] = &[
    (lock!("lock"), Rust(|vm, args| acquire(vm, args[0], ONE, PATIENT))),
    (lock!("lockInterruptibly"), Rust(|vm, args| acquire(vm, args[0], ONE, INTERRUPTIBLE))),
    (lock!("tryLockNanos"), Rust(|vm, args| acquire(vm, args[0], ONE, timed(args[1])))),
    (lock!("tryLock"), OBSERVES),
    (lock!("isLocked"), OBSERVES),
    (lock!("getOwner"), OBSERVES),
    (synchronizer!("acquire(I)V"), Rust(|vm, args| acquire(vm, args[0], args[1], PATIENT))),
    (synchronizer!("acquireShared"), Rust(|vm, args| acquire(vm, args[0], args[1], PATIENT))),
    (synchronizer!("acquireSharedInterruptibly"), Rust(|vm, args| acquire(vm, args[0], args[1], INTERRUPTIBLE))),
    (synchronizer!("tryAcquireSharedNanos"), Rust(|vm, args| acquire(vm, args[0], args[1], timed(args[2])))),
    (synchronizer!("release"), Rust(release)),
    (synchronizer!("releaseShared"), Rust(release)),
    (synchronizer!("hasQueuedThreads"), NEEDS_QUEUE),
    (synchronizer!("isQueued"), NEEDS_QUEUE),
    (synchronizer!("getQueueLength"), NEEDS_QUEUE),
    (synchronizer!("getQueuedThreads"), NEEDS_QUEUE),
    (synchronizer!("hasWaiters"), NEEDS_QUEUE),
    (synchronizer!("getWaitQueueLength"), NEEDS_QUEUE),
    (synchronizer!("getWaitingThreads"), NEEDS_QUEUE),
    (condition!("await()V"), Rust(|vm, args| wait(vm, args[0], INTERRUPTIBLE, |_| Value::Unset))),
    (condition!("awaitUninterruptibly"), Rust(|vm, args| wait(vm, args[0], PATIENT, |_| Value::Unset))),
    (condition!("awaitNanos"), Rust(await_nanos)),
    (condition!("await(JLjava/util/concurrent/TimeUnit;)Z"), Rust(await_time)),
    (condition!("awaitUntil"), Rust(await_until)),
    (condition!("signal"), Rust(|vm, args| signal(vm, args[0], false))),
    (condition!("signalAll"), Rust(|vm, args| signal(vm, args[0], true))),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Reentrant,
    /// What a pool's worker holds while it runs a task.
    Worker,
    Semaphore,
    Latch,
}

fn timed(nanos: Value) -> Patience {
    Patience { nanos: Some(nanos), is_interruptible: true }
}

/// `None` for a synchronizer that runs as bytecode.
fn modelled(vm: &mut Vm, synchronizer: Value) -> Step<Option<(ObjId, Kind)>> {
    if !vm.has_threads() || vm.session.turn.grain.has_real_locks() {
        return Ok(None);
    }
    let object = vm.reference(synchronizer)?;
    let kind = match vm.program.class(vm.class_of(object)?).name.strip_prefix("java/util/concurrent/") {
        Some("locks/ReentrantLock$NonfairSync") => Kind::Reentrant,
        Some("ThreadPoolExecutor$Worker") => Kind::Worker,
        Some("Semaphore$NonfairSync") => Kind::Semaphore,
        Some("CountDownLatch$Sync") => Kind::Latch,
        _ => return Ok(None),
    };
    Ok(Some((object, kind)))
}

const OBSERVES: Model = Rust(|vm, args| {
    if modelled(vm, args[0])?.is_some() {
        vm.session.turn.grain.observe_locks();
    }
    Ok(Reply::Bytecode)
});

const NEEDS_QUEUE: Model = Rust(|vm, args| need_queue(vm, args[0]));

fn need_queue(vm: &mut Vm, synchronizer: Value) -> Step<Reply> {
    if modelled(vm, synchronizer)?.is_some() {
        vm.session.turn.grain.use_real_locks();
    }
    Ok(Reply::Bytecode)
}

fn is_own(vm: &Vm, lock: ObjId) -> Step<bool> {
    Ok(vm.field(lock, OWNER)? == vm.own_thread().into())
}

/// Replies whether it has succeeded, which a method without a result drops.
fn acquire(vm: &mut Vm, synchronizer: Value, amount: Value, patience: Patience) -> Step<Reply> {
    let Some((object, kind)) = modelled(vm, synchronizer)? else { return Ok(Reply::Bytecode) };
    if amount != ONE {
        return need_queue(vm, synchronizer);
    }
    if kind == Kind::Reentrant && patience.nanos.is_some() {
        vm.session.turn.grain.observe_locks();
    }
    vm.expect_interrupts()?;
    vm.scheduling_point()?;
    if patience.is_interruptible && vm.is_interrupted()? {
        return Err(vm.throw_interrupted());
    }
    let state = vm.read_volatile(object, "state")?;
    let is_free = match kind {
        Kind::Reentrant if is_own(vm, object)? => true,
        Kind::Semaphore => vm.test(Cond::Gt, Ty::Int, state, Value::Int(0), false)?,
        _ => vm.test(Cond::Eq, Ty::Int, state, Value::Int(0), false)?,
    };
    if !is_free {
        return vm.expire(Wait::on(Awaited::Blocker(object)), patience.nanos).and(reply(false));
    }
    let change = match kind {
        Kind::Latch => return reply(true),
        Kind::Semaphore => BinaryOp::Sub,
        Kind::Reentrant | Kind::Worker => vm.set_field(object, OWNER, vm.own_thread()).map(|()| BinaryOp::Add)?,
    };
    let state = vm.binary(change, Ty::Int, state, ONE)?;
    vm.write_volatile(object, "state", state).and(reply(true))
}

/// The bytecode throws for a lock that is another's, and for too many permits. No caller uses the result.
fn release(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let Some((object, kind)) = modelled(vm, args[0])? else { return Ok(Reply::Bytecode) };
    if kind == Kind::Reentrant && !is_own(vm, object)? {
        return Ok(Reply::Bytecode);
    }
    if kind != Kind::Reentrant || vm.session.turn.grain.observes_locks() {
        vm.scheduling_point()?;
    }
    let old = vm.read_volatile(object, "state")?;
    let new = match kind {
        Kind::Worker => Value::Int(0),
        Kind::Latch if vm.test(Cond::Eq, Ty::Int, old, Value::Int(0), false)? => return reply(false),
        Kind::Reentrant | Kind::Latch => vm.binary(BinaryOp::Sub, Ty::Int, old, ONE)?,
        Kind::Semaphore => vm.binary(BinaryOp::Add, Ty::Int, old, args[1])?,
    };
    if kind == Kind::Semaphore && vm.test(Cond::Lt, Ty::Int, new, old, false)? {
        return Ok(Reply::Bytecode);
    }
    if new == Value::Int(0) {
        vm.set_field(object, OWNER, Value::NULL)?;
    }
    vm.write_volatile(object, "state", new).and(reply(true))
}

/// A condition and its lock, if they are modelled and the current thread may use them. Otherwise the bytecode throws.
fn usable(vm: &mut Vm, condition: Value) -> Step<Option<(ObjId, Guard)>> {
    let condition = vm.reference(condition)?;
    let Some((lock, _)) = modelled(vm, vm.field(condition, "this$0")?)? else { return Ok(None) };
    Ok((vm.is_awaiting() || is_own(vm, lock)?).then_some((condition, Guard::Lock(lock))))
}

fn wait(vm: &mut Vm, condition: Value, patience: Patience, result: impl Fn(bool) -> Value) -> Step<Reply> {
    vm.need_threads()?;
    let Some((condition, guard)) = usable(vm, condition)? else { return Ok(Reply::Bytecode) };
    reply(result(vm.await_waking(condition, guard, patience)? == Woken::Normally))
}

fn await_nanos(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    wait(vm, args[0], timed(args[1]), |in_time| if in_time { args[1] } else { Value::Long(0) })
}

fn await_time(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let unit = vm.non_null(args[2])?;
    let nanos = match (args[1], vm.field(unit, "scale")?) {
        (Value::Long(time), Value::Long(scale)) => Value::Long(time.saturating_mul(scale)),
        (symbolic, _) => symbolic,
    };
    wait(vm, args[0], timed(nanos), Value::from)
}

fn await_until(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let condition = vm.reference(args[0])?;
    need_queue(vm, vm.field(condition, "this$0")?)
}

fn signal(vm: &mut Vm, condition: Value, wakes_all: bool) -> Step<Reply> {
    match usable(vm, condition)? {
        Some((condition, _)) if wakes_all => vm.wake_all(condition),
        Some((condition, guard)) => vm.wake_one(condition, guard)?,
        None => return Ok(Reply::Bytecode),
    }
    Ok(Reply::Void)
}
