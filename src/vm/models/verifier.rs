//! `org.sosy_lab.sv_benchmarks.Verifier`: the program's inputs and assumptions.

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::job::{InputSource, Property};
use crate::program::descriptor::Storage;
use crate::term::Sort;
use crate::vm::{InputType, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("org/sosy_lab/sv_benchmarks/Verifier.assume", Rust(assume)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetBoolean", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetByte", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetChar", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetShort", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetInt", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetLong", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetFloat", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetDouble", Rust(nondet)),
    ("org/sosy_lab/sv_benchmarks/Verifier.nondetString", Rust(nondet)),
    ("cupper/Arbitrary.fill", Rust(fill)),
    ("cupper/Arbitrary.choose", Rust(choose)),
    ("cupper/Arbitrary.note", Rust(note)),
    ("cupper/Arbitrary.unsupported", Rust(|vm, args| Err(Stop::unsupported(vm.concrete_str(args[0])?)))),
    ("cupper/Arbitrary.assumeIntended", Rust(assume_intended)),
];

const INT: InputType = InputType::Primitive(Storage::Int);

fn assume(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    match args[0] {
        Value::Int(0) => return Err(Stop::AssumptionFailed),
        Value::Int(_) => {}
        symbolic => {
            let condition = vm.condition(symbolic)?;
            vm.require(condition)?;
        }
    }
    Ok(Reply::Void)
}

fn nondet(vm: &mut Vm, _: &[Value]) -> Step<Reply> {
    let ty = match Storage::of(&vm.program.method(vm.callee).descriptor["()".len()..]) {
        Storage::Ref => InputType::String,
        primitive => InputType::Primitive(primitive),
    };
    reply(vm.input(ty, InputSource::Nondet)?)
}

fn fill(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.session.mode.is_concrete() {
        return Ok(Reply::Bytecode);
    }
    let array = vm.non_null(args[0])?;
    vm.input_elements(array).map(|()| Reply::Void)
}

/// The first alternative is taken at once. Each other one is behind a few choice branches, however many there are.
fn choose(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let count = vm.pin_int(args[0])?;
    let mut open = 0..count;
    if vm.session.mode.is_concrete()
        && let Value::Int(fed) = vm.draw(INT)
    {
        open = fed.rem_euclid(count)..0;
    }
    while open.len() > 1 {
        let (middle, coin) = (if open.start == 0 { 1 } else { open.start.midpoint(open.end) }, vm.fresh(Sort::Bool));
        open = if vm.choose(coin)? { open.start..middle } else { middle..open.end };
    }
    reply(vm.record(Value::Int(open.start), INT, InputSource::Nondet))
}

fn note(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.session.mode.is_concrete() {
        vm.draw(INT);
    }
    vm.record(args[0], INT, InputSource::Nondet);
    Ok(Reply::Void)
}

fn assume_intended(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let thrown = vm.non_null(args[0])?;
    let is_unchecked = vm.program.is_subtype(vm.class_of(thrown)?, vm.session.known.runtime_exception);
    let may_be_fault = is_unchecked && vm.session.property == Property::NoRuntimeException;
    if may_be_fault && !vm.excuse(thrown)? { Err(Stop::AssumptionFailed) } else { Ok(Reply::Void) }
}
