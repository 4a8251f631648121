//! `Thread`, and the methods of `Object` and `Unsafe` that wait and wake. `vm/threads/` has their semantics.

use super::Model::{GivesUp, Java, Rust};
use super::system::SKIPPED;
use super::{Model, NOTHING, NULL, Reply, Row, reply};
use crate::job::{Assumption, Property};
use crate::program::Flags;
use crate::program::ir::{Cond, Ty};
use crate::vm::threads::{Awaited, Guard, Life, Patience, Wait};
use crate::vm::{Init, ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Thread.currentThread", Rust(current)),
    ("java/lang/Thread.currentCarrierThread", Rust(current)),
    ("java/lang/Thread$ThreadIdentifiers.<clinit>", SKIPPED),
    ("java/lang/Thread$ThreadIdentifiers.next", Java("Threads.nextId")),
    ("java/lang/Thread.getId", ID),
    ("java/lang/Thread.threadId", ID),
    ("java/lang/Thread.sleep(J)V", Java("Threads.sleep")),
    ("java/lang/Thread.sleepNanos", Java("Threads.sleep")),
    ("java/lang/Thread.yield", NOTHING),
    ("java/lang/Thread.interrupt0", NOTHING),
    ("java/lang/Thread.clearInterruptEvent", NOTHING),
    ("java/lang/Thread.setPriority0", NOTHING),
    ("java/lang/Thread.setNativeName", NOTHING),
    ("java/lang/Thread.ensureMaterializedForStackWalk", NOTHING),
    ("java/lang/Thread.holdsLock", Rust(|vm, args| reply(holds(vm, args[0])?))),
    ("java/lang/Thread.start0", Rust(start)),
    ("java/lang/Thread.isAlive", Rust(is_alive)),
    ("java/lang/Thread.join(J)V", Rust(join)),
    ("java/lang/Thread.getState", Rust(state)),
    ("java/lang/Thread.getAllStackTraces", ALL_THREADS),
    ("cupper/models/Threads.uncaught", Rust(uncaught)),
    // JDK 17 lists the threads of a group under its monitor, which would order all starts and ends.
    ("java/lang/ThreadGroup.add(Ljava/lang/Thread;)V", NOTHING),
    ("java/lang/ThreadGroup.addUnstarted", NOTHING),
    ("java/lang/ThreadGroup.threadTerminated", NOTHING),
    ("java/lang/ThreadGroup.activeCount", Rust(active_count)),
    ("java/lang/ThreadGroup.enumerate", ALL_THREADS),
    ("java/lang/ThreadGroup.interrupt", ALL_THREADS),
    ("java/lang/ThreadGroup.destroy", ALL_THREADS),
    ("java/lang/Runtime.addShutdownHook", Java("ShutdownHooks.add")),
    ("java/lang/Runtime.removeShutdownHook", Java("ShutdownHooks.remove")),
    ("java/lang/Object.wait(J)V", Rust(wait)),
    ("java/lang/Object.notify", Rust(|vm, args| notify(vm, args[0], |vm, it| vm.wake_one(it, Guard::Monitor)))),
    ("java/lang/Object.notifyAll", Rust(|vm, args| notify(vm, args[0], wake_all))),
    ("jdk/internal/misc/Unsafe.park", Rust(park)),
    ("jdk/internal/misc/Unsafe.unpark", Rust(unpark)),
    ("java/security/AccessController.getStackAccessControlContext", NULL),
    ("java/security/AccessController.getProtectionDomain", NULL),
    ("java/security/AccessController.ensureMaterializedForStackWalk", NOTHING),
];

const NANOS_PER_MILLI: i64 = 1_000_000;

const ALL_THREADS: Model =
    GivesUp(|vm| Stop::unsupported(format!("a list of threads, for {}", vm.program.describe(vm.program_call()))));

const ID: Model = Rust(|vm, _| {
    if vm.called_by_program() {
        vm.rely_on(Assumption::ThreadIdsFromOne);
    }
    Ok(Reply::Bytecode)
});

fn current(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    if vm.has_threads() { reply(vm.own_thread()) } else { vm.java_model("Threads.current", &[]) }
}

fn start(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.need_threads()?;
    let (thread, body) = (vm.non_null(args[0])?, vm.method_named("cupper/models/Threads.run", 1)?);
    vm.spawn(thread, body.id).map(|()| Reply::Void)
}

/// A throwable has left the `run` of a thread.
fn uncaught(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let thrown = vm.non_null(args[0])?;
    let is_unchecked = vm.program.is_subtype(vm.class_of(thrown)?, vm.session.known.runtime_exception);
    let breaks = vm.session.property == Property::NoRuntimeException && is_unchecked && !vm.excuse(thrown)?;
    if breaks { Err(Stop::Violation(thrown)) } else { Ok(Reply::Void) }
}

fn is_alive(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let thread = vm.non_null(args[0])?;
    if !vm.has_threads() {
        return reply(thread == vm.main_thread()?);
    }
    reply(vm.observe_life(thread)?.is_some_and(|life| life != Life::Ended))
}

/// Whether a thread is blocked or has only yet to try is not kept.
fn state(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let thread = vm.non_null(args[0])?;
    let is_another = vm.has_threads() && thread != vm.own_thread();
    if is_another && vm.observe_life(thread)?.is_some_and(|life| life != Life::Ended) {
        return Err(Stop::unsupported("the state of another thread that is alive"));
    }
    Ok(Reply::Bytecode)
}

fn active_count(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.need_threads()?;
    let threads = vm.observe_census()?;
    for &thread in &threads {
        let fields = vm.thread_fields(thread)?;
        if ![args[0], Value::NULL].contains(&vm.field(fields, "group")?) {
            return Err(Stop::unsupported("counting the threads of one group among several"));
        }
    }
    vm.rely_on(Assumption::NoOtherThreads);
    reply(threads.len() as i32)
}

/// A time in milliseconds that is not negative, in which zero stands for ever.
fn nanos_of(vm: &mut Vm, millis: Value) -> Step<Option<Value>> {
    let is_timed = vm.test(Cond::Ne, Ty::Long, millis, Value::Long(0), false)?;
    Ok(is_timed.then_some(match millis {
        Value::Long(millis) => Value::Long(millis.saturating_mul(NANOS_PER_MILLI)),
        symbolic => symbolic,
    }))
}

fn is_negative(vm: &mut Vm, time: Value) -> Step<bool> {
    vm.test(Cond::Lt, Ty::Long, time, Value::Long(0), false)
}

/// The JDK's own code waits on the thread's monitor, which matters only to a caller that holds it.
fn join(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if !vm.has_threads() || is_negative(vm, args[1])? || holds(vm, args[0])? {
        return Ok(Reply::Bytecode);
    }
    vm.expect_interrupts()?;
    let (thread, nanos) = (vm.non_null(args[0])?, nanos_of(vm, args[1])?);
    if vm.observe_life(thread)?.is_some_and(|life| life != Life::Ended) {
        if vm.is_interrupted()? {
            return Err(vm.throw_interrupted());
        }
        vm.expire(Wait::on(Awaited::End(thread)), nanos)?;
    }
    Ok(Reply::Void)
}

/// The monitor of an object, which the current thread must hold.
fn own_monitor(vm: &mut Vm, object: Value) -> Step<ObjId> {
    if !holds(vm, object)? {
        return Err(vm.throw("java/lang/IllegalMonitorStateException", Some("current thread is not owner")));
    }
    vm.non_null(object)
}

fn wait(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    match is_negative(vm, args[1])? {
        // Later JDKs check that in Java.
        true if vm.program.method(vm.callee).has_code() => return Ok(Reply::Bytecode),
        true => return Err(vm.throw("java/lang/IllegalArgumentException", Some("timeout value is negative"))),
        false => {}
    }
    let object = own_monitor(vm, args[0])?;
    vm.need_threads()?;
    let (object, nanos) = (super::identity(vm, object)?, nanos_of(vm, args[1])?);
    vm.await_waking(object, Guard::Monitor, Patience { nanos, is_interruptible: true }).map(|_| Reply::Void)
}

fn notify(vm: &mut Vm, object: Value, wake: fn(&mut Vm, ObjId) -> Step<()>) -> Step<Reply> {
    let object = own_monitor(vm, object)?;
    if vm.has_threads() {
        let object = super::identity(vm, object)?;
        wake(vm, object)?;
    }
    Ok(Reply::Void)
}

fn wake_all(vm: &mut Vm, object: ObjId) -> Step<()> {
    vm.wake_all(object);
    Ok(())
}

/// Takes a deadline in milliseconds, or else nanoseconds from now, of which zero stands for ever.
fn park(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.need_threads()?;
    let nanos = match (vm.pin(args[1])? != 0, args[2]) {
        (true, Value::Long(deadline)) => {
            let millis = deadline.saturating_sub(super::environment::START_OF_2026);
            Some(Value::Long(millis.saturating_mul(NANOS_PER_MILLI).saturating_sub(vm.time())))
        }
        (is_deadline, time) => (is_deadline || time != Value::Long(0)).then_some(time),
    };
    vm.park(nanos).map(|()| Reply::Void)
}

fn unpark(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    vm.need_threads()?;
    let thread = vm.reference(args[1])?;
    vm.unpark(thread).map(|()| Reply::Void)
}

/// Comes before the program ends. If a hook is waiting, the named method of `ShutdownHooks` runs first. Only an
/// assertion can fail there, since what a hook throws does not leave the entry.
pub fn run_shutdown_hook(vm: &mut Vm, method: &str) -> Step<()> {
    const CLASS: &str = "cupper/models/ShutdownHooks";
    let matters = matches!(vm.session.property, Property::ValidAssert | Property::NoDeadlock | Property::NoDataRace);
    if !matters || !vm.state.has_used(vm.program, "ShutdownHooks") {
        return Ok(());
    }
    vm.session.need_whole_stack()?;
    let (statics, slot) = vm.static_field(CLASS, "waiting")?;
    if !vm.reference(vm.slot(statics, slot)?)?.is_null() {
        if vm.has_threads() {
            return Err(Stop::unsupported("a shutdown hook beside other threads"));
        }
        vm.call_first(&format!("{CLASS}.{method}"), &[])?;
    }
    Ok(())
}

/// Comes before a throwable leaves the entry, after which the JVM would call a handler that the program has set.
pub fn check_no_handler(vm: &mut Vm) -> Step<()> {
    const CLASS: &str = "java/lang/Thread";
    if vm.state.init(vm.program.load(CLASS)?) == Init::NotBegun {
        return Ok(());
    }
    let (statics, slot) = vm.static_field(CLASS, "defaultUncaughtExceptionHandler")?;
    let main = if vm.state.has_used(vm.program, "Threads") { vm.main_thread()? } else { ObjId::NULL };
    let own = if main.is_null() { Value::NULL } else { vm.field(main, "uncaughtExceptionHandler")? };
    match [own, vm.slot(statics, slot)?] == [Value::NULL; 2] {
        true => Ok(()),
        false => Err(Stop::unsupported("a handler of uncaught exceptions that runs after the entry")),
    }
}

fn holds(vm: &mut Vm, object: Value) -> Step<bool> {
    vm.session.need_whole_stack()?;
    let object = vm.non_null(object)?.into();
    let mut held = vm.state.thread.monitors.clone();
    for frame in vm.state.thread.frames.clone() {
        match vm.program.method(frame.method) {
            method if !method.flags.has(Flags::SYNCHRONIZED) => {}
            method if method.is_static() => held.push(vm.mirror(method.id.class)?.into()),
            _ => held.push(vm.state.thread.registers[frame.base as usize]),
        }
    }
    // A merge forgets the receiver of a method that has no more use for it.
    let forgotten = held.contains(&Value::Unset);
    for monitor in held.into_iter().filter(|&monitor| monitor != Value::Unset) {
        let same = vm.same_reference(monitor, object)?;
        if vm.decide(same)? {
            return Ok(true);
        }
    }
    if forgotten { Err(Stop::unsupported("the monitor of a synchronized method after a merge")) } else { Ok(false) }
}
