//! A `Random` or `SecureRandom` that the program makes without a seed may draw any value. Each draw is an input, which the replay's
//! `Hooks.newRandom` supplies in the same way.

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::job::InputSource;
use crate::program::descriptor::Storage;
use crate::program::ir::{BinaryOp, Cond, Ty};
use crate::vm::attachment::attachment;
use crate::vm::{InputType, ObjId, Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/util/Random.next", Rust(next)),
    ("java/util/Random.nextInt(I)I", Rust(below)),
    ("cupper/models/Entropy.drawInputs", Rust(draw_inputs)),
    ("cupper/models/Entropy.drawsInputs", Rust(|vm, args| reply(is_unseeded(vm, args[0])?))),
    ("cupper/models/Entropy.input", Rust(|vm, _| reply(vm.input(INT, InputSource::Random)?))),
    ("java/util/Random.setSeed", Rust(set_seed)),
];

const INT: InputType = InputType::Primitive(Storage::Int);

attachment! {
    /// Marks a `Random` whose draws are inputs.
    struct Unseeded;
}

/// In the place of `new Random()`.
pub fn construct_unseeded(vm: &mut Vm, random: ObjId) -> Step<Reply> {
    let construct = vm.tail_call("java/util/Random.<init>(J)V", &[random.into(), Value::Long(0)])?;
    vm.attach(random, &Unseeded(true.into()));
    Ok(construct)
}

fn draw_inputs(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let random = vm.non_null(args[0])?;
    vm.attach(random, &Unseeded(true.into()));
    Ok(Reply::Void)
}

fn is_unseeded(vm: &mut Vm, random: Value) -> Step<bool> {
    let random = vm.non_null(random)?;
    Ok(vm.attachment::<Unseeded>(random)?.is_some())
}

fn next(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if !is_unseeded(vm, args[0])? {
        return Ok(Reply::Bytecode);
    }
    let unwanted = vm.binary(BinaryOp::Sub, Ty::Int, Value::Int(32), args[1])?;
    let drawn = vm.input(INT, InputSource::Random)?;
    reply(vm.binary(BinaryOp::Ushr, Ty::Int, drawn, unwanted)?)
}

fn below(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if !is_unseeded(vm, args[0])? {
        return vm.java_model("Chance.below", args);
    }
    if !vm.test(Cond::Gt, Ty::Int, args[1], Value::Int(0), false)? {
        return Ok(Reply::Bytecode);
    }
    let drawn = match (vm.draw(INT), args[1]) {
        (Value::Int(fed), Value::Int(bound)) => Value::Int(fed.rem_euclid(bound)),
        (drawn, bound) => {
            for (cond, limit) in [(Cond::Ge, Value::Int(0)), (Cond::Lt, bound)] {
                let within = vm.comparison(cond, Ty::Int, drawn, limit, false)?;
                vm.require(within)?;
            }
            drawn
        }
    };
    reply(vm.record(drawn, INT, InputSource::Random))
}

fn set_seed(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let random = vm.non_null(args[0])?;
    vm.detach(random);
    Ok(Reply::Bytecode)
}
