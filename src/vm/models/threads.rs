//! The one thread: its object, its monitors, and references that are never cleared.

use super::Model::{GivesUp, Java, Rust};
use super::system::SKIPPED;
use super::{Model, NOTHING, NULL, Reply, Row, reply};
use crate::job::{Assumption, Property};
use crate::program::Flags;
use crate::vm::{Body, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Thread.currentThread", Java("Threads.current")),
    ("java/lang/Thread.currentCarrierThread", Java("Threads.current")),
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
    ("java/lang/Thread.start", SECOND_THREAD),
    ("java/lang/Thread.ofVirtual", SECOND_THREAD),
    ("java/lang/Thread.startVirtualThread", SECOND_THREAD),
    ("java/lang/Thread.setUncaughtExceptionHandler", AFTER_THE_END),
    ("java/lang/Thread.setDefaultUncaughtExceptionHandler", AFTER_THE_END),
    ("java/lang/Runtime.addShutdownHook", Java("ShutdownHooks.add")),
    ("java/lang/Runtime.removeShutdownHook", Java("ShutdownHooks.remove")),
    ("java/lang/ThreadGroup.activeCount", SECOND_THREAD),
    ("java/lang/ThreadGroup.enumerate", SECOND_THREAD),
    ("jdk/internal/ref/CleanerImpl.start", NOTHING),
    ("java/lang/ref/Cleaner.register", Rust(never_cleared)),
    ("java/util/concurrent/ForkJoinPool.*", SECOND_THREAD),
    ("java/util/concurrent/ForkJoinPool.<clinit>", SKIPPED),
    ("java/util/concurrent/ForkJoinPool.getCommonPoolParallelism", Java("Chance.parallelism")),
    ("java/util/concurrent/ForkJoinPool.asyncCommonPool", Model::Unusable),
    ("java/util/concurrent/ForkJoinTask.fork", SECOND_THREAD),
    ("java/util/concurrent/CompletableFuture.asyncSupplyStage", SECOND_THREAD),
    ("java/util/concurrent/CompletableFuture.asyncRunStage", SECOND_THREAD),
    ("java/util/concurrent/ThreadPoolExecutor.*", SECOND_THREAD),
    ("java/lang/Object.wait(J)V", Java("Threads.await")),
    ("java/lang/Object.notify", Java("Threads.checkOwner")),
    ("java/lang/Object.notifyAll", Java("Threads.checkOwner")),
    ("jdk/internal/misc/Unsafe.park", Java("Threads.park")),
    ("jdk/internal/misc/Unsafe.unpark", Java("Threads.unpark")),
    ("java/security/AccessController.getStackAccessControlContext", NULL),
    ("java/security/AccessController.getProtectionDomain", NULL),
    ("java/security/AccessController.ensureMaterializedForStackWalk", NOTHING),
    ("java/lang/ref/Reference.<clinit>", SKIPPED),
    ("java/lang/ref/Reference.refersTo0", Rust(refers_to)),
    ("java/lang/ref/Reference.clear0", Rust(clear)),
    ("java/lang/ref/PhantomReference.refersTo0", Rust(refers_to)),
    ("java/lang/ref/PhantomReference.clear0", Rust(clear)),
    ("java/lang/ref/WeakReference.<init>", Rust(never_cleared)),
    ("java/lang/ref/SoftReference.<init>", Rust(never_cleared)),
    ("java/lang/ref/PhantomReference.<init>", Rust(never_cleared)),
    ("java/util/WeakHashMap.<init>", Rust(never_cleared)),
    ("java/lang/Runtime.gc", Rust(collect)),
    ("java/lang/Runtime.runFinalization", Rust(collect)),
];

const SECOND_THREAD: Model =
    GivesUp(|vm| Stop::unsupported(format!("a second thread, for {}", vm.program.describe(vm.program_call()))));

const AFTER_THE_END: Model = GivesUp(|vm| {
    Stop::unsupported(format!("code that runs after the entry, set by {}", vm.program.describe(vm.callee)))
});

const ID: Model = Rust(|vm, _| {
    if vm.called_by_program() {
        vm.rely_on(Assumption::ThreadIdsFromOne);
    }
    Ok(Reply::Bytecode)
});

/// Comes before the program ends. If a hook is waiting, the named method of `ShutdownHooks` runs first. Only an
/// assertion can fail there, since what a hook throws does not leave the entry.
pub fn run_shutdown_hook(vm: &mut Vm, method: &str) -> Step<()> {
    const CLASS: &str = "cupper/models/ShutdownHooks";
    if vm.session.property != Property::ValidAssert || !vm.state.has_used(vm.program, "ShutdownHooks") {
        return Ok(());
    }
    vm.session.need_whole_stack()?;
    let (statics, slot) = vm.static_field(CLASS, "waiting")?;
    if !vm.reference(vm.slot(statics, slot)?)?.is_null() {
        vm.call_first(&format!("{CLASS}.{method}"), &[])?;
    }
    Ok(())
}

/// Marks the object for [`collect`].
fn never_cleared(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.called_by_program() {
        vm.rely_on(Assumption::NoCollection);
        super::bridge::attach(vm, &[args[0], args[0]])?;
    }
    Ok(Reply::Bytecode)
}

/// A program that asks for a collection while it has weak references expects some to be cleared.
fn collect(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    for id in vm.state.heap.ids() {
        if matches!(vm.object(id)?.body, Body::Fields(_)) && super::bridge::attachment(vm, id)? == id.into() {
            return Err(Stop::unsupported("a garbage collection that may clear a weak reference"));
        }
    }
    vm.rely_on(Assumption::NoCollection);
    Ok(Reply::Void)
}

fn refers_to(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let reference = vm.non_null(args[0])?;
    let same = vm.same_reference(vm.field(reference, "referent")?, args[1])?;
    super::reply_term(vm, same)
}

fn clear(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let reference = vm.non_null(args[0])?;
    vm.set_field(reference, "referent", Value::NULL).map(|()| Reply::Void)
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
