//! `org.sosy_lab.sv_benchmarks.Verifier`: the program's inputs and assumptions.

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::job::InputSource;
use crate::program::descriptor::Storage;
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
];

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
