//! What `cupper.Versions` and `cupper.Shown` leave to the interpreter.

use super::Model::Rust;
use super::{Model, Reply, Row, reply, reply_term};
use crate::vm::alike::Alike;
use crate::vm::{Frame, Object, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("cupper/Shown.areEqual", ALIKE),
    ("cupper/Shown.copy", Rust(copy)),
    ("cupper/Versions.areAlike", ALIKE),
    ("cupper/Versions.begin", Rust(begin)),
    ("cupper/Versions.cut", Rust(|_, _| Err(Stop::Loop))),
    (
        "cupper/Versions.differ",
        Rust(|vm, args| check_world(vm).and_then(|()| Err(Stop::Violation(vm.non_null(args[0])?)))),
    ),
    ("cupper/Versions.end", Rust(|vm, _| check_world(vm).map(|()| Reply::Void))),
    ("cupper/Versions.isStaticAlike", Rust(is_static_alike)),
    ("cupper/Versions.swap", Rust(swap)),
];

const ALIKE: Model = Rust(|vm, args| Alike::objects(vm, args[0], args[1]).and_then(|it| reply_term(vm, it)));

/// Far beyond those that the JDK has drawn while it booted.
const FIRST_HASH: u32 = 1 << 24;

fn copy(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let array = vm.non_null(args[0])?;
    crate::job::meter::allocate::<u8>(vm.object(array)?.bytes());
    let copy = Object { hash: 0, ..vm.object(array)?.clone() };
    reply(vm.state.heap.add(copy))
}

fn begin(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    vm.state.hashes = FIRST_HASH;
    Ok(Reply::Void)
}

/// Both versions would work on the same files.
fn check_world(vm: &Vm) -> Step<()> {
    if vm.state.has_used(vm.program, "Disk") {
        Err(Stop::unsupported("comparing code that uses files"))
    } else {
        Ok(())
    }
}

fn is_static_alike(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let (class, field) = (vm.concrete_str(args[0])?, vm.concrete_str(args[1])?);
    let alike = Alike::statics(vm, &class, &field)?;
    reply_term(vm, alike)
}

/// The part that comes out on top waits in a call too, so a return from any method resumes it.
fn swap(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    let (run, resume) =
        (vm.method_named("cupper/Versions.run", 1)?.id, vm.method_named("cupper/Versions.resume", 0)?.id);
    let thread = &mut vm.state.thread;
    let mut starts = (0..thread.frames.len()).filter(|&depth| thread.frames[depth].method == run);
    let (Some(lower), Some(upper)) = (starts.next(), starts.next()) else { return Err(vm.ill_typed()) };
    let (begin, middle, end) = (thread.frames[lower].base, thread.frames[upper].base, thread.registers.len() as u32);
    thread.registers[begin as usize..].rotate_left((middle - begin) as usize);
    thread.frames[lower..upper].iter_mut().for_each(|frame: &mut Frame| frame.base += end - middle);
    thread.frames[upper..].iter_mut().for_each(|frame| frame.base -= middle - begin);
    thread.frames[lower..].rotate_left(upper - lower);
    Ok(Reply::Call(resume, Vec::new()))
}
