//! References and cleaners, which the garbage collector is taken to leave alone.

use super::Model::Rust;
use super::system::SKIPPED;
use super::{NOTHING, Reply, Row};
use crate::job::Assumption;
use crate::vm::{Body, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("jdk/internal/ref/CleanerImpl.start", NOTHING),
    ("java/lang/ref/Cleaner.register", Rust(never_cleared)),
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
