//! The text methods of the boxed types. Their other overloads, and `String.valueOf`, come here through the JDK's code.

use super::identity::Pooling;
use crate::term::text::{Notation, TextOp, float};
use crate::term::{Sort, Term};
use crate::vm::models::Model::Rust;
use crate::vm::models::{Reply, Row, reply, reply_term};
use crate::vm::{Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Integer.toString(I)Ljava/lang/String;", Rust(signed)),
    ("java/lang/Integer.toString(II)Ljava/lang/String;", Rust(signed)),
    ("java/lang/Integer.toUnsignedString", Rust(|vm, args| print(vm, args, false, 10))),
    ("java/lang/Integer.toBinaryString", Rust(|vm, args| print(vm, args, false, 2))),
    ("java/lang/Integer.toOctalString", Rust(|vm, args| print(vm, args, false, 8))),
    ("java/lang/Integer.toHexString", Rust(|vm, args| print(vm, args, false, 16))),
    ("java/lang/Integer.parseInt(Ljava/lang/String;I)I", Rust(|vm, args| parse(vm, args, true, 32))),
    ("java/lang/Integer.parseUnsignedInt(Ljava/lang/String;I)I", Rust(|vm, args| parse(vm, args, false, 32))),
    ("java/lang/Long.toString(J)Ljava/lang/String;", Rust(signed)),
    ("java/lang/Long.toString(JI)Ljava/lang/String;", Rust(signed)),
    ("java/lang/Long.toUnsignedString", Rust(|vm, args| print(vm, args, false, 10))),
    ("java/lang/Long.toBinaryString", Rust(|vm, args| print(vm, args, false, 2))),
    ("java/lang/Long.toOctalString", Rust(|vm, args| print(vm, args, false, 8))),
    ("java/lang/Long.toHexString", Rust(|vm, args| print(vm, args, false, 16))),
    ("java/lang/Long.parseLong(Ljava/lang/String;I)J", Rust(|vm, args| parse(vm, args, true, 64))),
    ("java/lang/Long.parseUnsignedLong(Ljava/lang/String;I)J", Rust(|vm, args| parse(vm, args, false, 64))),
    ("java/lang/Float.toString(F)Ljava/lang/String;", Rust(|vm, args| print_float(vm, args[0], TextOp::Decimal))),
    ("java/lang/Float.toHexString", Rust(|vm, args| print_float(vm, args[0], TextOp::HexFloat))),
    ("java/lang/Float.parseFloat", Rust(|vm, args| parse_float(vm, args, Sort::F32))),
    ("java/lang/Double.toString(D)Ljava/lang/String;", Rust(|vm, args| print_float(vm, args[0], TextOp::Decimal))),
    ("java/lang/Double.toHexString", Rust(|vm, args| print_float(vm, args[0], TextOp::HexFloat))),
    ("java/lang/Double.parseDouble", Rust(|vm, args| parse_float(vm, args, Sort::F64))),
];

/// The text that `append` and concatenation give a number.
pub(super) fn decimal(vm: &mut Vm, number: Value) -> Step<Term> {
    let number = vm.settled(number)?;
    let op = if vm.terms.sort(number).is_float() { TextOp::Decimal } else { TextOp::Number(Notation::DECIMAL) };
    Ok(vm.terms.text(op, &[number]))
}

/// Pins a radix that is known to be legal, by a binary search that is 5 or 6 choices deep.
fn pin_radix(vm: &mut Vm, radix: Term) -> Step<u8> {
    let (mut lo, mut hi) = (2, 36);
    while lo < hi {
        let middle = (lo + hi) / 2;
        let lower = vm.terms.at_most(radix, middle.into());
        if vm.choose(lower)? { hi = middle } else { lo = middle + 1 }
    }
    Ok(lo)
}

fn signed(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    print(vm, args, true, 10)
}

/// `usual` is the radix where there is no argument for one.
fn print(vm: &mut Vm, args: &[Value], signed: bool, usual: i32) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    let (radix, ten) = (vm.settled(args.get(1).copied().unwrap_or(usual.into()))?, vm.terms.int(10));
    let legal = vm.terms.is_within(radix, 2, 36);
    let radix = match vm.truth(legal) {
        Some(true) => radix,
        Some(false) => ten,
        None => vm.terms.ite(legal, radix, ten),
    };
    let (notation, number) = (Notation { radix: pin_radix(vm, radix)?, signed }, vm.settled(args[0])?);
    let text = vm.terms.text(TextOp::Number(notation), &[number]);
    reply(vm.string_from(text))
}

fn parse(vm: &mut Vm, args: &[Value], signed: bool, width: u8) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    let (null, radix) = (vm.same_reference(args[0], Value::NULL)?, vm.settled(args[1])?);
    let usable = [vm.terms.not(null), vm.terms.is_within(radix, 2, 36)];
    usable.into_iter().try_for_each(|condition| vm.fail_unless(condition))?;
    let (notation, text) = (Notation { radix: pin_radix(vm, radix)?, signed }, vm.text(args[0])?);
    let valid = vm.terms.text(TextOp::IsNumber(notation, width), &[text]);
    vm.fail_unless(valid)?;
    let number = vm.terms.text(TextOp::ParseNumber(notation, width), &[text]);
    reply_term(vm, number)
}

fn print_float(vm: &mut Vm, value: Value, op: TextOp) -> Step<Reply> {
    if value.is_concrete() {
        return Ok(Reply::Bytecode);
    }
    let value = vm.settled(value)?;
    let text = vm.terms.text(op, &[value]);
    let string = vm.string_from(text);
    // The JDK returns literals for NaN, the infinities and the zeros.
    vm.set_pooling(string, Pooling::Maybe);
    reply(string)
}

fn parse_float(vm: &mut Vm, args: &[Value], sort: Sort) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    let (text, grammar) = (vm.text(args[0])?, vm.terms.literal_text(float::GRAMMAR));
    let valid = vm.terms.text(TextOp::Matches, &[text, grammar]);
    vm.fail_unless(valid)?;
    let number = vm.terms.text(TextOp::ParseFloat(sort), &[text]);
    reply_term(vm, number)
}
