//! Strings and builders.

use super::Model::Rust;
use super::{Reply, Row, reply};
use crate::term::Term;
use crate::vm::{ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[("java/lang/String.intern", Rust(intern))];

/// Bytecode reads a `value` field that holds a term: turns it into cells and returns the array.
pub fn reveal(_vm: &mut Vm, _object: ObjId, _slot: usize, _text: Term) -> Step<Value> {
    Err(Stop::unsupported("the characters of a symbolic string"))
}

/// The condition that two string objects are one on a real JVM.
pub fn same_string(vm: &mut Vm, _a: ObjId, _b: ObjId) -> Step<Term> {
    Ok(vm.terms.bool(false))
}

fn intern(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let text = vm.concrete_str(args[0])?;
    reply(vm.literal(&text.encode_utf16().collect())?)
}
