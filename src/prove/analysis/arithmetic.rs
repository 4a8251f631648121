//! Java's integer arithmetic. A result stays an exact expression only if it is proved not to wrap around.

use super::domain::{AbstractState, Key, Numbers, Poly, Range, Value};
use crate::program::descriptor::Storage;
use crate::program::ir::BinaryOp;

/// Reduces a mathematical integer to a type.
pub fn wrap(state: &mut AbstractState, value: Poly, storage: Storage) -> Poly {
    let (range, known) = (Range::of(storage), state.numbers.range(&value));
    if range.covers(known) {
        return value.tame().unwrap_or_else(|| state.numbers.fresh(known));
    }
    let size = range.hi - range.lo + 1;
    if let Some(constant) = known.single() {
        return Poly::of((constant - range.lo).rem_euclid(size) + range.lo);
    }
    let Some(value) = value.tame() else { return state.numbers.fresh(range) };
    if state.numbers.proves(&(value.clone() - range.lo)) && state.numbers.proves(&(-&value + range.hi)) {
        return value;
    }
    remembered(state, Key::Wrapped(value, storage), |numbers| numbers.fresh(range))
}

/// Learns from an int that is not negative: if it came from a sum below 2^32, as `2 * n` does, that has not wrapped.
/// False if that is impossible.
pub fn assume_unwrapped(state: &mut AbstractState, value: &Poly) -> bool {
    let is_small = |exact: &Poly| Range::new(0, u32::MAX.into()).covers(state.numbers.bounds(exact));
    let exact = state.before_wrapping(value, Storage::Int).filter(is_small);
    exact.is_none_or(|exact| state.numbers.assume_zero(&(&exact - value)))
}

fn remembered(state: &mut AbstractState, key: Key, compute: impl FnOnce(&mut Numbers) -> Poly) -> Poly {
    if let Some(Value::Int(known)) = state.recall(&key) {
        return known.clone();
    }
    let value = compute(&mut state.numbers);
    state.remember(key, Value::Int(value.clone()));
    value
}

/// `storage` is int or long. A divisor is not zero.
pub fn binary(state: &mut AbstractState, op: BinaryOp, storage: Storage, a: Poly, b: Poly) -> Poly {
    match op {
        BinaryOp::Add => return wrap(state, &a + &b, storage),
        BinaryOp::Sub => return wrap(state, &a - &b, storage),
        _ => {}
    }
    let [a, b] = [a, b].map(|value| Operand::new(&state.numbers, value, storage));
    let bits = if storage == Storage::Int { 32 } else { 64 };
    let distance = b.range.single().map(|distance| (distance & (bits - 1)) as u32);
    if let (Some(x), Some(y), Some(distance)) = (a.range.single(), b.range.single(), distance) {
        let exact = match op {
            BinaryOp::Div => x.checked_div(y).unwrap_or(0),
            BinaryOp::Rem => x.checked_rem(y).unwrap_or(0),
            BinaryOp::Shl => x << distance,
            BinaryOp::Shr => x >> distance,
            BinaryOp::Ushr => x.rem_euclid(1 << bits) >> distance,
            BinaryOp::And => x & y,
            BinaryOp::Or => x | y,
            BinaryOp::Xor => x ^ y,
            _ => x * y,
        };
        return wrap(state, Poly::of(exact as i64), storage);
    }
    match (op, distance) {
        (BinaryOp::Mul, _) => return multiply(state, storage, &a, &b),
        (BinaryOp::Shl, Some(distance)) => return multiply(state, storage, &a, &Operand::constant(1 << distance)),
        (BinaryOp::Shr | BinaryOp::Ushr, Some(0)) => return a.value,
        _ => {}
    }
    // `(low + high) >>> 1` reads a sum that has overflowed as unsigned.
    let sum = state.before_wrapping(&a.value, storage).filter(|_| op == BinaryOp::Ushr && bits == 32);
    let sum = sum.map(|sum| Operand::new(&state.numbers, sum, Storage::Long));
    let unsigned = sum.filter(|sum| Range::new(0, u32::MAX.into()).covers(sum.range));
    remembered(state, Key::Operation(op, storage, a.value.clone(), b.value.clone()), |numbers| {
        let all = Range::of(storage);
        let (range, facts): (Range, Inequalities) = match (op, distance) {
            (BinaryOp::Div, _) => divide(&a, &b, all),
            (BinaryOp::Rem, _) if a.range.lo >= 0 && numbers.proves(&(&b.value - &a.value - 1)) => {
                return a.value.clone();
            }
            (BinaryOp::Rem, _) => remainder(&a, &b),
            (BinaryOp::Shr, Some(distance)) => shift_right(&a, distance),
            (BinaryOp::Ushr, Some(distance)) if a.range.lo >= 0 || unsigned.is_some() => {
                shift_right(unsigned.as_ref().unwrap_or(&a), distance)
            }
            (BinaryOp::Ushr, Some(distance)) => (Range::new(0, ((1 << bits) - 1) >> distance), Vec::new()),
            (BinaryOp::Shr | BinaryOp::Ushr, _) if a.range.lo >= 0 => {
                (Range::new(0, a.range.hi), vec![at_most(&a.value)])
            }
            (BinaryOp::Shr, _) => (a.range.hull(Range::new(0, 0)), Vec::new()),
            (BinaryOp::Shl, _) if Range::new(0, bits - 2).covers(b.range) => {
                let product = a.range.times(Range::new(1 << b.range.lo, 1 << b.range.hi));
                (if all.covers(product) { product } else { all }, Vec::new())
            }
            (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor, _) => bitwise(op, &a, &b),
            _ => (all, Vec::new()),
        };
        let result = numbers.fresh(range);
        // The facts hold of every operand, so they fail only in a state that no run reaches.
        let _ = facts.into_iter().all(|(k, rest)| numbers.assume(result.combine(k, &rest, 1)));
        result
    })
}

/// Each `(k, rest)` says that `k * result + rest >= 0`.
type Inequalities = Vec<(i64, Poly)>;

fn at_most(value: &Poly) -> (i64, Poly) {
    (-1, value.clone())
}

fn at_least(value: &Poly) -> (i64, Poly) {
    (1, -value)
}

struct Operand {
    value: Poly,
    range: Range,
}

impl Operand {
    fn new(numbers: &Numbers, value: Poly, storage: Storage) -> Self {
        let (Range { lo, hi }, all) = (numbers.bounds(&value), Range::of(storage));
        let range = Range::new(lo.clamp(all.lo, all.hi), hi.clamp(all.lo, all.hi));
        range.single().map_or(Self { value, range }, Self::constant)
    }

    fn constant(value: i128) -> Self {
        Self { value: Poly::of(value), range: Range::new(value, value) }
    }

    fn magnitude(&self) -> i128 {
        self.range.lo.abs().max(self.range.hi.abs())
    }
}

fn multiply(state: &mut AbstractState, storage: Storage, a: &Operand, b: &Operand) -> Poly {
    let (all, range) = (Range::of(storage), a.range.times(b.range));
    match a.value.times(&b.value) {
        Some(product) if all.covers(range) => product,
        Some(product) => wrap(state, product, storage),
        None => {
            remembered(state, Key::Operation(BinaryOp::Mul, storage, a.value.clone(), b.value.clone()), |numbers| {
                numbers.fresh(if all.covers(range) { range } else { all })
            })
        }
    }
}

/// `a - divisor * result` lies within `leftover`.
fn quotient_facts(a: &Poly, divisor: i128, leftover: Range) -> Inequalities {
    let Some(divisor) = i64::try_from(divisor).ok().filter(|divisor| divisor.unsigned_abs() <= 1 << 30) else {
        return Vec::new();
    };
    vec![(-divisor, a.clone() - leftover.lo), (divisor, -a + leftover.hi)]
}

fn divide(a: &Operand, b: &Operand, all: Range) -> (Range, Inequalities) {
    let range = if b.range.lo > 0 || b.range.hi < 0 {
        let corners = [a.range.lo, a.range.hi].into_iter().flat_map(|x| [x / b.range.lo, x / b.range.hi]);
        corners.map(|corner| Range::new(corner, corner)).reduce(Range::hull).unwrap_or(all)
    } else {
        Range::new(-a.magnitude(), a.magnitude())
    };
    // The least value divided by -1 wraps around.
    if !all.covers(range) {
        return (all, Vec::new());
    }
    let mut facts = b.range.single().map_or(Vec::new(), |divisor| quotient_facts(&a.value, divisor, remainder(a, b).0));
    if a.range.lo >= 0 && facts.is_empty() {
        facts.push(at_most(&a.value));
    }
    (range, facts)
}

fn remainder(a: &Operand, b: &Operand) -> (Range, Inequalities) {
    let most = (b.magnitude() - 1).max(0);
    let range = Range::new(a.range.lo.clamp(-most, 0), a.range.hi.clamp(0, most));
    let mut facts = Vec::from_iter((a.range.lo >= 0).then(|| at_most(&a.value)));
    if b.range.lo >= 0 {
        facts.extend([at_most(&(b.value.clone() - 1)), at_least(&(-&b.value + 1))]);
    }
    (range, facts)
}

fn shift_right(a: &Operand, distance: u32) -> (Range, Inequalities) {
    let range = Range::new(a.range.lo >> distance, a.range.hi >> distance);
    (range, quotient_facts(&a.value, 1 << distance, Range::new(0, (1 << distance) - 1)))
}

fn bitwise(op: BinaryOp, a: &Operand, b: &Operand) -> (Range, Inequalities) {
    let both = a.range.hull(b.range);
    let ones = (both.hi.max(!both.lo) as u128 + 1).next_power_of_two() as i128 - 1;
    let masks: Vec<_> = [a, b].into_iter().filter(|operand| operand.range.lo >= 0).collect();
    match (op, masks.iter().map(|mask| mask.range.hi).min()) {
        (BinaryOp::And, Some(most)) => (Range::new(0, most), masks.iter().map(|mask| at_most(&mask.value)).collect()),
        (BinaryOp::Or, _) if both.lo >= 0 => (Range::new(a.range.lo.max(b.range.lo), ones), Vec::new()),
        _ => (Range::new(if both.lo >= 0 { 0 } else { !ones }, ones), Vec::new()),
    }
}
