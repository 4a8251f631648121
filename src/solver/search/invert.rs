//! Guesses at the argument that would give an operation a wanted result. A wrong guess costs only time.

use std::f64::consts::PI;

use fastrand::Rng;

use crate::solver::tape::{Instruction, from_ordinal, ordinal, ordinal_limits};
use crate::term::{MathFn, Op, Sort, scalar};

/// A value for argument `side`, where `own` is its present value and `other` that of the other argument.
pub fn argument(at: &Instruction, side: usize, own: u64, other: u64, wanted: u64, rng: &mut Rng) -> Option<u64> {
    let (sort, from) = (at.sort, at.from);
    let (signed, signed_other) = (sort.signed(wanted), from.signed(other));
    let shift = |bits: u64| (other < from.width().into()).then(|| bits << other | own & !(u64::MAX << other));
    Some(match at.op {
        Op::Not => wanted ^ 1,
        Op::And => wanted,
        Op::Eq if from == Sort::Bool => other ^ wanted ^ 1,
        Op::Eq | Op::FEq if wanted == 1 => other,
        Op::Eq | Op::FEq => step(from, other, rng.bool(), true, rng),
        Op::FLt | Op::FLe if wanted == 0 && rng.u8(..8) == 0 => scalar::from_f64(from, f64::NAN),
        Op::Sle | Op::Ule | Op::FLe => step(from, other, (side == 1) == (wanted == 1), wanted == 0, rng),
        Op::FLt => step(from, other, (side == 1) == (wanted == 1), wanted == 1, rng),
        Op::IsNan if wanted == 1 => scalar::from_f64(from, f64::NAN),
        Op::Add => wanted.wrapping_sub(other),
        Op::Mul if other == 0 => return None,
        Op::Mul if signed.wrapping_rem(signed_other) == 0 || rng.bool() => {
            (signed.wrapping_div(signed_other) + i64::from(signed.wrapping_rem(signed_other) != 0 && rng.bool())) as u64
        }
        Op::Mul => (wanted >> other.trailing_zeros()).wrapping_mul(scalar::inverse(other >> other.trailing_zeros())),
        Op::SDiv | Op::UDiv if side == 0 => wanted.wrapping_mul(other),
        Op::SDiv | Op::UDiv => signed_other.checked_div(signed)? as u64,
        Op::SRem | Op::URem if side == 0 && rng.bool() => wanted,
        Op::SRem | Op::URem if side == 0 => {
            let quotient = from.signed(own).checked_div(signed_other)?.wrapping_add(rng.i64(-1..=1));
            quotient.wrapping_mul(signed_other).wrapping_add(signed) as u64
        }
        Op::SRem | Op::URem => other.wrapping_sub(wanted),
        Op::BitAnd => wanted | own & !other,
        Op::BitOr => wanted & (own | !other),
        Op::BitXor => wanted ^ other,
        Op::Shl if side == 0 => wanted.checked_shr(other.try_into().ok()?)?,
        Op::LShr | Op::AShr if side == 0 => shift(wanted)?,
        Op::Shl | Op::LShr | Op::AShr => rng.u8(..from.width()).into(),
        Op::SignExtend | Op::ZeroExtend | Op::FromBits | Op::ToBits => wanted,
        Op::Extract(low) => own & !(sort.mask() << low) | wanted << low,
        Op::Concat if side == 0 => wanted >> (sort.width() - from.width()),
        Op::Concat => wanted,
        Op::PopCount => !u64::MAX.checked_shl(wanted as u32).unwrap_or(0),
        Op::LeadingZeros => from.mask().checked_shr(wanted as u32).unwrap_or(0),
        Op::TrailingZeros => (own | 1).checked_shl(wanted as u32).unwrap_or(0),
        Op::FloatToInt => scalar::from_f64(from, signed as f64),
        Op::IntToFloat => scalar::apply(Op::FloatToInt, from, sort, [wanted, 0, 0]),
        _ if sort.is_float() => {
            let [own, other] = [own, other].map(|bits| scalar::to_f64(from, bits));
            let wanted = scalar::to_f64(sort, wanted);
            let guess = real_argument(at.op, side, own, other, wanted, rng)?;
            if guess.is_nan() && !wanted.is_nan() {
                return None;
            }
            scalar::from_f64(from, guess)
        }
        _ => return None,
    })
}

/// A value at or beyond `bits`, usually near.
fn step(sort: Sort, bits: u64, upwards: bool, strictly: bool, rng: &mut Rng) -> u64 {
    let sign = if upwards { 1 } else { -1 };
    if sort.is_float() && rng.u8(..4) > 0 {
        let value = scalar::to_f64(sort, bits);
        let scale = if rng.bool() { 1.0 } else { value.abs() * rng.f64() + rng.f64() / 8.0 };
        return scalar::from_f64(sort, value + scale * sign as f64);
    }
    let widest = if rng.bool() { 4 } else { sort.width() };
    let reach = rng.u8(..widest);
    let size = i64::from(strictly) + if rng.u8(..3) > 0 { 0 } else { rng.i64(..).rem_euclid(1 << reach.min(62)) };
    let (min, max) = ordinal_limits(sort);
    from_ordinal(sort, ordinal(sort, bits).saturating_add(sign * size).clamp(min, max))
}

fn real_argument(op: Op, side: usize, own: f64, other: f64, wanted: f64, rng: &mut Rng) -> Option<f64> {
    let sign = if rng.u8(..4) == 0 { -own.signum() } else { own.signum() };
    let turns = 2.0 * PI * if rng.bool() { (own / (2.0 * PI)).round() } else { f64::from(rng.i8(-1..=1)) };
    Some(match (op, side) {
        (Op::FAdd, _) => wanted - other,
        (Op::FSub, 0) => wanted + other,
        (Op::FSub, _) => other - wanted,
        (Op::FMul, _) => wanted / other,
        (Op::FDiv, 0) => wanted * other,
        (Op::FDiv, _) => other / wanted,
        (Op::FRem | Op::Math(MathFn::IeeeRemainder), 0) if rng.bool() => wanted + (own / other).trunc() * other,
        (Op::FRem | Op::Math(MathFn::IeeeRemainder), 0) => wanted,
        (Op::FMin | Op::FMax | Op::FRound(_) | Op::FloatToFloat, _) => wanted,
        (Op::FNeg, _) => -wanted,
        (Op::FAbs, _) => sign * wanted,
        (Op::FSqrt, _) => wanted * wanted,
        (Op::Math(function), _) => match function {
            MathFn::Sin => turns + if rng.bool() { libm::asin(wanted) } else { PI - libm::asin(wanted) },
            MathFn::Cos => turns + sign * libm::acos(wanted),
            MathFn::Tan => turns / 2.0 + libm::atan(wanted),
            MathFn::Asin => libm::sin(wanted),
            MathFn::Acos => libm::cos(wanted),
            MathFn::Atan => libm::tan(wanted),
            MathFn::Atan2 if side == 0 => other * libm::tan(wanted),
            MathFn::Atan2 => other / libm::tan(wanted),
            MathFn::Exp => libm::log(wanted),
            MathFn::Log => libm::exp(wanted),
            MathFn::Log10 => libm::pow(10.0, wanted),
            MathFn::Log1p => libm::expm1(wanted),
            MathFn::Expm1 => libm::log1p(wanted),
            MathFn::Pow if side == 0 && wanted < 0.0 => -libm::pow(-wanted, 1.0 / other),
            MathFn::Pow if side == 0 => libm::pow(wanted, 1.0 / other) * if other % 2.0 == 0.0 { sign } else { 1.0 },
            MathFn::Pow => libm::log(wanted) / libm::log(other),
            MathFn::Sinh => libm::asinh(wanted),
            MathFn::Cosh => sign * libm::acosh(wanted),
            MathFn::Tanh => libm::atanh(wanted),
            MathFn::Cbrt => wanted * wanted * wanted,
            MathFn::Hypot => sign * (wanted * wanted - other * other).sqrt(),
            MathFn::IeeeRemainder => other - wanted,
        },
        _ => return None,
    })
}
