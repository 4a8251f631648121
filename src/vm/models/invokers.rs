//! Method handles, which `Invokers.java` composes of reflective calls.

use super::Model::{JavaIn, Rust};
use super::system::SKIPPED;
use super::{BYTECODE, Reply, Row};
use crate::program::ir::Insn;
use crate::vm::{Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/invoke/MethodHandle.<clinit>", SKIPPED),
    ("java/lang/invoke/MethodHandle.*", JavaIn("Invokers")),
    ("java/lang/invoke/MethodHandle.type", BYTECODE),
    ("java/lang/invoke/MethodHandle.invoke", Rust(invoke)),
    ("java/lang/invoke/MethodHandle.invokeExact", Rust(invoke)),
    ("java/lang/invoke/MethodHandles.*", JavaIn("Combinators")),
    ("java/lang/invoke/MethodHandles$Lookup.*", JavaIn("Lookups")),
    ("java/lang/invoke/MethodType.*", BYTECODE),
    ("java/lang/invoke/MethodType$1.*", BYTECODE),
    ("java/lang/invoke/MethodType$ConcurrentWeakInternSet.*", BYTECODE),
    ("java/lang/invoke/MethodType$ConcurrentWeakInternSet$WeakEntry.*", BYTECODE),
    ("java/lang/invoke/MethodTypeForm.*", BYTECODE),
    ("java/lang/invoke/WrongMethodTypeException.*", BYTECODE),
];

fn invoke(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let site = vm.state.thread.frames.last().map(|frame| frame.site());
    let Some((site, Insn::Invoke(call))) = site.and_then(|site| Some((site, vm.program.instruction(site)?))) else {
        return Err(vm.ill_typed());
    };
    if call.class != "java/lang/invoke/MethodHandle" {
        return Err(super::handles::unusual(vm));
    }
    Ok(Reply::Call(vm.program.handle_call(site.method.class, &call.name, &call.descriptor)?, args.to_vec()))
}
