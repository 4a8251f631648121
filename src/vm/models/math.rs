//! `Math`, and the bit-level methods of the number classes.

use super::Model::Rust;
use super::{Reply, Row, reply, reply_term};
use crate::program::descriptor::Storage;
use crate::program::ir::{Cond, Ty};
use crate::term::{MathFn, Rounding, Sort, Term, Terms};
use crate::vm::{Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/lang/Math.sin", Rust(function)),
    ("java/lang/Math.cos", Rust(function)),
    ("java/lang/Math.tan", Rust(function)),
    ("java/lang/Math.asin", Rust(function)),
    ("java/lang/Math.acos", Rust(function)),
    ("java/lang/Math.atan", Rust(function)),
    ("java/lang/Math.atan2", Rust(function)),
    ("java/lang/Math.exp", Rust(function)),
    ("java/lang/Math.expm1", Rust(function)),
    ("java/lang/Math.log", Rust(function)),
    ("java/lang/Math.log10", Rust(function)),
    ("java/lang/Math.log1p", Rust(function)),
    ("java/lang/Math.pow", Rust(function)),
    ("java/lang/Math.sinh", Rust(function)),
    ("java/lang/Math.cosh", Rust(function)),
    ("java/lang/Math.tanh", Rust(function)),
    ("java/lang/Math.cbrt", Rust(function)),
    ("java/lang/Math.hypot", Rust(function)),
    ("java/lang/Math.IEEEremainder", Rust(function)),
    // `Math` leaves these to `StrictMath`, and their results are exact.
    ("java/lang/StrictMath.sqrt", Rust(|vm, args| unary(vm, args, Terms::fsqrt, f64::sqrt))),
    ("java/lang/StrictMath.floor", Rust(|vm, args| unary(vm, args, |t, a| t.fround(Rounding::Floor, a), f64::floor))),
    ("java/lang/StrictMath.ceil", Rust(|vm, args| unary(vm, args, |t, a| t.fround(Rounding::Ceil, a), f64::ceil))),
    (
        "java/lang/StrictMath.rint",
        Rust(|vm, args| unary(vm, args, |t, a| t.fround(Rounding::Nearest, a), f64::round_ties_even)),
    ),
    ("java/lang/Math.round", Rust(round)),
    ("java/lang/Math.abs", Rust(abs)),
    ("java/lang/Math.min", Rust(|vm, args| extreme(vm, args, Cond::Le, Terms::fmin))),
    ("java/lang/Math.max", Rust(|vm, args| extreme(vm, args, Cond::Ge, Terms::fmax))),
    ("java/lang/Math.floorDiv(II)I", Rust(|vm, args| floored(vm, args, floor_quotient))),
    ("java/lang/Math.floorDiv(JJ)J", Rust(|vm, args| floored(vm, args, floor_quotient))),
    ("java/lang/Math.floorMod(II)I", Rust(|vm, args| floored(vm, args, floor_remainder))),
    ("java/lang/Math.floorMod(JJ)J", Rust(|vm, args| floored(vm, args, floor_remainder))),
    ("java/lang/Math.fma", Rust(fma)),
    ("java/lang/Double.doubleToLongBits", Rust(to_bits)),
    ("java/lang/Float.floatToIntBits", Rust(to_bits)),
    ("java/lang/Double.doubleToRawLongBits", Rust(to_raw_bits)),
    ("java/lang/Float.floatToRawIntBits", Rust(to_raw_bits)),
    ("java/lang/Double.longBitsToDouble", Rust(from_bits)),
    ("java/lang/Float.intBitsToFloat", Rust(from_bits)),
    ("java/lang/Integer.bitCount", Rust(|vm, args| count(vm, args, Terms::popcount))),
    ("java/lang/Long.bitCount", Rust(|vm, args| count(vm, args, Terms::popcount))),
    ("java/lang/Integer.numberOfLeadingZeros", Rust(|vm, args| count(vm, args, Terms::leading_zeros))),
    ("java/lang/Long.numberOfLeadingZeros", Rust(|vm, args| count(vm, args, Terms::leading_zeros))),
    ("java/lang/Integer.numberOfTrailingZeros", Rust(|vm, args| count(vm, args, Terms::trailing_zeros))),
    ("java/lang/Long.numberOfTrailingZeros", Rust(|vm, args| count(vm, args, Terms::trailing_zeros))),
];

fn terms_of(vm: &mut Vm, args: &[Value]) -> Step<Vec<Term>> {
    args.iter().map(|&arg| vm.term(arg)).collect()
}

/// JVMs differ in the last bits of these, so the result stays a term even for concrete arguments. A concrete run
/// may guess, as its findings are replayed; so may the JDK's initialisers, which use them only to size tables.
fn function(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let name = &vm.program.method(vm.callee).name;
    let function: MathFn = name.parse().map_err(|_| Stop::unsupported(format!("Math.{name}")))?;
    let initialising = vm.caller().is_some_and(|at| !at.class.is_user() && vm.program.method(at).name == "<clinit>");
    if let (Value::Double(x), Some(&Value::Double(y)), true) =
        (args[0], args.last(), initialising || vm.session.mode.is_concrete())
    {
        if !initialising && function.exact(x, y).is_none() {
            vm.approximate("the last bits of a Math function");
        }
        return reply(Value::Double(function.approximate(x, y)));
    }
    let args = terms_of(vm, args)?;
    let result = vm.terms.math(function, &args);
    reply_term(vm, result)
}

fn unary(vm: &mut Vm, args: &[Value], symbolic: fn(&mut Terms, Term) -> Term, concrete: fn(f64) -> f64) -> Step<Reply> {
    if let Value::Double(value) = args[0] {
        return reply(Value::Double(concrete(value)));
    }
    let argument = vm.term(args[0])?;
    let result = symbolic(vm.terms, argument);
    reply_term(vm, result)
}

/// The floor, plus one from a half upwards. The subtraction can round only where the result is at least a half.
fn round(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let Value::Sym(value) = args[0] else { return Ok(Reply::Bytecode) };
    let terms = &mut *vm.terms;
    let sort = terms.sort(value);
    let [half, one] =
        [0.5, 1.0].map(|number| if sort == Sort::F32 { terms.float(number as f32) } else { terms.double(number) });
    let floor = terms.fround(Rounding::Floor, value);
    let (fraction, next) = (terms.fsub(value, floor), terms.fadd(floor, one));
    let up = terms.fle(half, fraction);
    let rounded = terms.ite(up, next, floor);
    let result = terms.float_to_int(rounded, sort.width());
    reply_term(vm, result)
}

fn abs(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let value = match args[0] {
        Value::Int(value) => return reply(value.wrapping_abs()),
        Value::Long(value) => return reply(value.wrapping_abs()),
        Value::Float(value) => return reply(Value::Float(value.abs())),
        Value::Double(value) => return reply(Value::Double(value.abs())),
        symbolic => vm.term(symbolic)?,
    };
    if vm.terms.sort(value).is_float() {
        let result = vm.terms.fabs(value);
        return reply_term(vm, result);
    }
    let (negative, negated) = (vm.terms.at_most(value, -1), vm.terms.neg(value));
    pick(vm, negative, negated, value)
}

fn pick(vm: &mut Vm, condition: Term, a: Term, b: Term) -> Step<Reply> {
    let condition = vm.truth(condition).map_or(condition, |known| vm.terms.bool(known));
    let result = vm.terms.ite(condition, a, b);
    reply_term(vm, result)
}

fn extreme(vm: &mut Vm, args: &[Value], keeps_first: Cond, floats: fn(&mut Terms, Term, Term) -> Term) -> Step<Reply> {
    match *args {
        [Value::Int(a), Value::Int(b)] => return reply(if keeps_first.holds(a, b) { a } else { b }),
        [a, b] if a.is_concrete() && b.is_concrete() => return Ok(Reply::Bytecode),
        _ => {}
    }
    let (a, b) = (vm.term(args[0])?, vm.term(args[1])?);
    if vm.terms.sort(a).is_float() {
        let result = floats(vm.terms, a, b);
        return reply_term(vm, result);
    }
    let first = vm.comparison(keeps_first, Ty::Long, args[0], args[1], false)?;
    pick(vm, first, a, b)
}

/// For a positive constant divisor, the result is one term whose range shows. The JDK's code forks on the signs.
fn floored(vm: &mut Vm, args: &[Value], divide: fn(&mut Terms, Term, Term) -> Term) -> Step<Reply> {
    if args[0].is_concrete() || !matches!(args[1], Value::Int(1..=0x4000_0000) | Value::Long(1..=0x4000_0000_0000_0000))
    {
        return Ok(Reply::Bytecode);
    }
    let (dividend, divisor) = (vm.settled(args[0])?, vm.term(args[1])?);
    let result = divide(vm.terms, dividend, divisor);
    reply_term(vm, result)
}

fn floor_quotient(terms: &mut Terms, dividend: Term, divisor: Term) -> Term {
    let (quotient, remainder) = (terms.sdiv(dividend, divisor), terms.srem(dividend, divisor));
    let (is_negative, less) = (terms.at_most(remainder, -1), terms.plus(quotient, -1));
    terms.ite(is_negative, less, quotient)
}

fn floor_remainder(terms: &mut Terms, dividend: Term, divisor: Term) -> Term {
    let remainder = terms.srem(dividend, divisor);
    if terms.range(remainder).0 >= 0 {
        return remainder;
    }
    let positive = terms.add(remainder, divisor);
    terms.srem(positive, divisor)
}

fn fma(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let args = terms_of(vm, args)?;
    let result = vm.terms.fma(args[0], args[1], args[2]);
    reply_term(vm, result)
}

fn to_bits(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    match args[0] {
        Value::Float(value) if !value.is_nan() => reply(value.to_bits() as i32),
        Value::Double(value) if !value.is_nan() => reply(value.to_bits() as i64),
        other => {
            let value = vm.term(other)?;
            let bits = vm.terms.float_to_bits(value);
            reply_term(vm, bits)
        }
    }
}

/// The raw bits of a NaN depend on the processor and on how the NaN was computed, so they are any NaN's.
fn to_raw_bits(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    match args[0] {
        Value::Float(value) if !value.is_nan() => return to_bits(vm, args),
        Value::Double(value) if !value.is_nan() => return to_bits(vm, args),
        _ => {}
    }
    let value = vm.term(args[0])?;
    let is_nan = vm.terms.is_nan(value);
    if !vm.choose(is_nan)? || vm.session.mode.is_concrete() {
        return to_bits(vm, args);
    }
    let bits = vm.fresh(Sort::Bv(vm.terms.sort(value).width()));
    let float = vm.terms.float_from_bits(bits);
    let is_nan = vm.terms.is_nan(float);
    vm.require(is_nan)?;
    vm.approximate("the bits of a NaN");
    reply_term(vm, bits)
}

fn from_bits(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    match args[0] {
        Value::Int(bits) => reply(Value::Float(f32::from_bits(bits as u32))),
        Value::Long(bits) => reply(Value::Double(f64::from_bits(bits as u64))),
        symbolic => {
            let bits = vm.term(symbolic)?;
            let float = vm.terms.float_from_bits(bits);
            reply_term(vm, float)
        }
    }
}

fn count(vm: &mut Vm, args: &[Value], count: fn(&mut Terms, Term) -> Term) -> Step<Reply> {
    let Value::Sym(value) = args[0] else { return Ok(Reply::Bytecode) };
    let counted = count(vm.terms, value);
    reply(vm.convert(Value::Sym(counted), Storage::Int)?)
}
