//! Summaries of `BigDecimal`'s arithmetic, for proofs. They do not fork, and never compute with a `BigInteger`.
//!
//! A result is exact while its unscaled value fits a `long`. Beyond that only its sign and scale are known.

use super::Model::Rust;
use super::{Reply, Row, reply, reply_term};
use crate::program::descriptor::Storage;
use crate::program::ir::{BinaryOp, Cond, Ty};
use crate::term::{Sort, Term};
use crate::vm::{Step, Value, Vm};

pub const MODELS: &[Row] = &[
    ("java/math/BigDecimal.valueOf(J)Ljava/math/BigDecimal;", Rust(|vm, args| value_of(vm, args[0], Value::Int(0)))),
    ("java/math/BigDecimal.valueOf(JI)Ljava/math/BigDecimal;", Rust(|vm, args| value_of(vm, args[0], args[1]))),
    ("java/math/BigDecimal.add(Ljava/math/BigDecimal;)Ljava/math/BigDecimal;", Rust(summarise)),
    ("java/math/BigDecimal.subtract(Ljava/math/BigDecimal;)Ljava/math/BigDecimal;", Rust(summarise)),
    ("java/math/BigDecimal.multiply(Ljava/math/BigDecimal;)Ljava/math/BigDecimal;", Rust(summarise)),
    (
        "java/math/BigDecimal.divide(Ljava/math/BigDecimal;ILjava/math/RoundingMode;)Ljava/math/BigDecimal;",
        Rust(summarise),
    ),
    ("java/math/BigDecimal.setScale(ILjava/math/RoundingMode;)Ljava/math/BigDecimal;", Rust(summarise)),
    ("java/math/BigDecimal.negate()Ljava/math/BigDecimal;", Rust(summarise)),
    ("java/math/BigDecimal.compareTo(Ljava/math/BigDecimal;)I", Rust(summarise)),
    ("java/math/BigDecimal.signum()I", Rust(summarise)),
];

const CLASS: &str = "java/math/BigDecimal";
/// The JDK's mark of an unscaled value that needs a `BigInteger`.
const INFLATED: i64 = i64::MIN;
/// Far from where a scale could overflow, and as many digits as a `long` always holds.
const LARGEST_SCALE: i32 = 18;
/// The ordinal of `RoundingMode.UNNECESSARY`.
const UNNECESSARY: i32 = 7;

#[derive(Clone, Copy)]
struct Decimal {
    unscaled: Term,
    /// -1, 0 or 1, as a long.
    sign: Term,
    scale: i32,
}

/// The JDK hands out some small values again, which a summary does not follow.
pub fn may_be_same(vm: &mut Vm, class: crate::program::ClassId) -> Option<Term> {
    let is_summarised = vm.session.mode.takes_summaries() && vm.program.class(class).name == CLASS;
    is_summarised.then(|| vm.approximate("the identity of a BigDecimal")).map(|()| vm.fresh(Sort::Bool))
}

fn is_wanted(vm: &mut Vm, is_symbolic: bool) -> bool {
    vm.session.met_summary |= is_symbolic;
    is_symbolic && vm.session.mode.takes_summaries()
}

fn value_of(vm: &mut Vm, unscaled: Value, scale: Value) -> Step<Reply> {
    let (Value::Int(scale), true) = (scale, is_wanted(vm, !unscaled.is_concrete())) else { return Ok(Reply::Bytecode) };
    let unscaled = vm.term(unscaled)?;
    let sign = sign_of(vm, unscaled)?;
    make(vm, Decimal { unscaled, sign, scale })
}

fn summarise(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let method = vm.program.method(vm.callee);
    let count = 1 + usize::from(method.descriptor.starts_with("(Ljava/math/BigDecimal;"));
    let mut is_symbolic = false;
    for &arg in &args[..count] {
        let id = vm.reference(arg)?;
        if id.is_null() || vm.class_of(id)? != method.id.class {
            return Ok(Reply::Bytecode);
        }
        is_symbolic |= !vm.field(id, "intCompact")?.is_concrete();
    }
    if !is_wanted(vm, is_symbolic) {
        return Ok(Reply::Bytecode);
    }
    let (Some(a), Some(b)) = (read(vm, args[0])?, read(vm, args[count - 1])?) else { return Ok(Reply::Bytecode) };
    let result = match (&*method.name, rounded_scale(vm, &args[count..])?) {
        ("add", _) => plus(vm, a, b)?,
        ("subtract", _) => negated(vm, b).and_then(|b| plus(vm, a, b))?,
        ("multiply", _) => times(vm, a, b)?,
        ("negate", _) => negated(vm, a)?,
        ("setScale", Some(scale)) => rescaled(vm, a, scale)?,
        ("divide", Some(scale)) if !is_zero(vm, b)? => quotient(vm, a, b, scale)?,
        ("signum", _) => return reply_sign(vm, a),
        ("compareTo", _) => return negated(vm, b).and_then(|b| plus(vm, a, b)).and_then(|it| reply_sign(vm, it)),
        _ => return Ok(Reply::Bytecode),
    };
    make(vm, result)
}

/// The scale among the arguments, if they allow rounding to it.
fn rounded_scale(vm: &mut Vm, args: &[Value]) -> Step<Option<i32>> {
    let &[Value::Int(scale @ 0..=LARGEST_SCALE), mode] = args else { return Ok(None) };
    let mode = vm.reference(mode)?;
    Ok((!mode.is_null() && vm.field(mode, "ordinal")? != Value::Int(UNNECESSARY)).then_some(scale))
}

fn read(vm: &mut Vm, value: Value) -> Step<Option<Decimal>> {
    let id = vm.reference(value)?;
    let Value::Int(scale @ 0..=LARGEST_SCALE) = vm.field(id, "scale")? else { return Ok(None) };
    let (unscaled, big) = (vm.term(vm.field(id, "intCompact")?)?, vm.reference(vm.field(id, "intVal")?)?);
    let sign = match big.is_null() {
        true => sign_of(vm, unscaled)?,
        false => vm.convert(vm.field(big, "signum")?, Storage::Long).and_then(|sign| vm.term(sign))?,
    };
    Ok(Some(Decimal { unscaled, sign, scale }))
}

/// Its `BigInteger` has only a sign, so a path that needs the digits ends.
fn make(vm: &mut Vm, decimal: Decimal) -> Step<Reply> {
    let mut big = vm.blank(vm.program.load("java/math/BigInteger")?);
    big.values_mut().fill(Value::Unset);
    let (big, made) = (vm.state.heap.add(big), vm.allocate(vm.program.load(CLASS)?));
    let (sign, unscaled) = (vm.terms.extract(decimal.sign, 0, 32), vm.value(decimal.unscaled));
    let sign = vm.value(sign);
    vm.set_field(big, "signum", sign)?;
    let fields = [("intCompact", unscaled), ("intVal", big.into()), ("scale", decimal.scale.into())];
    fields.into_iter().try_for_each(|(name, value)| vm.set_field(made, name, value))?;
    reply(made)
}

fn reply_sign(vm: &mut Vm, decimal: Decimal) -> Step<Reply> {
    let sign = vm.terms.extract(decimal.sign, 0, 32);
    reply_term(vm, sign)
}

fn test(vm: &mut Vm, a: Term, cond: Cond, b: i64) -> Step<Term> {
    let a = vm.value(a);
    vm.comparison(cond, Ty::Long, a, Value::Long(b), false)
}

fn compute(vm: &mut Vm, a: Term, op: BinaryOp, b: Term) -> Step<Term> {
    let (a, b) = (vm.value(a), vm.value(b));
    vm.binary(op, Ty::Long, a, b).and_then(|result| vm.term(result))
}

fn is_zero(vm: &mut Vm, decimal: Decimal) -> Step<bool> {
    test(vm, decimal.sign, Cond::Eq, 0).and_then(|is_zero| vm.decide(is_zero))
}

fn within(vm: &mut Vm, value: Term, limit: i64) -> Step<Term> {
    let (above, below) = (test(vm, value, Cond::Ge, -limit)?, test(vm, value, Cond::Le, limit)?);
    Ok(vm.terms.and(above, below))
}

fn sign_of(vm: &mut Vm, value: Term) -> Step<Term> {
    let (is_negative, is_positive) = (test(vm, value, Cond::Lt, 0)?, test(vm, value, Cond::Gt, 0)?);
    let [minus, zero, one] = [-1, 0, 1].map(|sign| vm.terms.long(sign));
    let otherwise = vm.terms.ite(is_positive, one, zero);
    Ok(vm.terms.ite(is_negative, minus, otherwise))
}

fn product_of_signs(vm: &mut Vm, a: Term, b: Term) -> Step<Term> {
    let (is_negative, is_zero) = (test(vm, b, Cond::Lt, 0)?, test(vm, b, Cond::Eq, 0)?);
    let zero = vm.terms.long(0);
    let opposite = compute(vm, zero, BinaryOp::Sub, a)?;
    let otherwise = vm.terms.ite(is_zero, zero, a);
    Ok(vm.terms.ite(is_negative, opposite, otherwise))
}

/// `exact` where it `fits`, and elsewhere any number of that sign.
fn unless_large(vm: &mut Vm, fits: Term, exact: Term, sign: Term, scale: i32) -> Step<Decimal> {
    vm.approximate("a BigDecimal of more than 18 digits");
    let (any, zero, inflated) = (vm.fresh(Sort::LONG), vm.terms.long(0), vm.terms.long(INFLATED));
    let (own_sign, is_zero) = (sign_of(vm, any)?, test(vm, sign, Cond::Eq, 0)?);
    let agrees = vm.terms.eq(own_sign, sign);
    let other = vm.terms.ite(agrees, any, inflated);
    let (other, exact_sign) = (vm.terms.ite(is_zero, zero, other), sign_of(vm, exact)?);
    Ok(Decimal { unscaled: vm.terms.ite(fits, exact, other), sign: vm.terms.ite(fits, exact_sign, sign), scale })
}

/// The mark of a large value is its own negation.
fn negated(vm: &mut Vm, a: Decimal) -> Step<Decimal> {
    let zero = vm.terms.long(0);
    let (unscaled, sign) = (compute(vm, zero, BinaryOp::Sub, a.unscaled)?, compute(vm, zero, BinaryOp::Sub, a.sign)?);
    Ok(Decimal { unscaled, sign, ..a })
}

fn times(vm: &mut Vm, a: Decimal, b: Decimal) -> Step<Decimal> {
    let limit = |vm: &mut Vm, other: Decimal| match vm.value(other.unscaled) {
        Value::Long(factor) => i64::MAX / factor.saturating_abs().max(1),
        _ if vm.terms.is_const(a.unscaled) || vm.terms.is_const(b.unscaled) => i64::MAX,
        _ => i32::MAX.into(),
    };
    let (limit_of_a, limit_of_b) = (limit(vm, b), limit(vm, a));
    let (a_fits, b_fits) = (within(vm, a.unscaled, limit_of_a)?, within(vm, b.unscaled, limit_of_b)?);
    let (fits, exact) = (vm.terms.and(a_fits, b_fits), compute(vm, a.unscaled, BinaryOp::Mul, b.unscaled)?);
    let sign = product_of_signs(vm, a.sign, b.sign)?;
    unless_large(vm, fits, exact, sign, a.scale + b.scale).map(|product| Decimal { sign, ..product })
}

fn plus(vm: &mut Vm, a: Decimal, b: Decimal) -> Step<Decimal> {
    let scale = a.scale.max(b.scale);
    let (a, b) = (rescaled(vm, a, scale)?, rescaled(vm, b, scale)?);
    let (a_fits, b_fits) = (within(vm, a.unscaled, i64::MAX / 2)?, within(vm, b.unscaled, i64::MAX / 2)?);
    let (fits, exact) = (vm.terms.and(a_fits, b_fits), compute(vm, a.unscaled, BinaryOp::Add, b.unscaled)?);
    let (signs, any) = (compute(vm, a.sign, BinaryOp::Add, b.sign)?, vm.fresh(Sort::LONG));
    let are_opposite = test(vm, signs, Cond::Eq, 0)?;
    let leaning = vm.terms.ite(are_opposite, any, signs);
    let sign = sign_of(vm, leaning)?;
    unless_large(vm, fits, exact, sign, scale)
}

/// Digits that are dropped may round either way.
fn rescaled(vm: &mut Vm, a: Decimal, scale: i32) -> Step<Decimal> {
    let power = vm.terms.long(10_i64.pow(scale.abs_diff(a.scale)));
    if scale >= a.scale {
        let factor = Decimal { unscaled: power, sign: vm.terms.long(1), scale: scale - a.scale };
        return if scale == a.scale { Ok(a) } else { times(vm, a, factor) };
    }
    let (whole, rest) =
        (compute(vm, a.unscaled, BinaryOp::Div, power)?, compute(vm, a.unscaled, BinaryOp::Rem, power)?);
    let (is_inexact, rounds_away) = (test(vm, rest, Cond::Ne, 0)?, vm.fresh(Sort::Bool));
    let (grows, away) = (vm.terms.and(is_inexact, rounds_away), compute(vm, whole, BinaryOp::Add, a.sign)?);
    let (fits, rounded) = (test(vm, a.unscaled, Cond::Ne, INFLATED)?, vm.terms.ite(grows, away, whole));
    unless_large(vm, fits, rounded, a.sign, scale)
}

fn quotient(vm: &mut Vm, a: Decimal, b: Decimal, scale: i32) -> Step<Decimal> {
    let (sign, vanishes, zero) = (product_of_signs(vm, a.sign, b.sign)?, vm.fresh(Sort::Bool), vm.terms.long(0));
    unless_large(vm, vanishes, zero, sign, scale)
}
