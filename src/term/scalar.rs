//! The meaning of each operation on one-word values. Folding, evaluation and search all use it.

use super::{Op, Rounding, Sort};

/// Drops unused bits and makes every NaN the one that `doubleToLongBits` reports.
pub fn canonical(sort: Sort, bits: u64) -> u64 {
    match sort {
        Sort::F32 if f32::from_bits(bits as u32).is_nan() => 0x7fc0_0000,
        Sort::F64 if f64::from_bits(bits).is_nan() => 0x7ff8_0000_0000_0000,
        _ => bits & sort.mask(),
    }
}

#[inline]
pub fn to_f64(sort: Sort, bits: u64) -> f64 {
    if sort == Sort::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// Rounds to the nearest value of the sort.
#[inline]
pub fn from_f64(sort: Sort, value: f64) -> u64 {
    canonical(sort, if sort == Sort::F32 { (value as f32).to_bits().into() } else { value.to_bits() })
}

/// Applies `op`, whose result has sort `sort` and whose first argument has sort `from`. Unused arguments are ignored.
///
/// Division by zero and oversized shifts, which Java code never reaches, mean what they do in SMT-LIB.
#[inline]
pub fn apply(op: Op, sort: Sort, from: Sort, [a, b, c]: [u64; 3]) -> u64 {
    let width = u64::from(from.width());
    let signed = |bits| from.signed(bits);
    let real = |bits| to_f64(from, bits);
    // A double is wide enough that rounding twice gives the right float for + - * / and sqrt.
    let rounded = |value| from_f64(sort, value);
    let bits = match op {
        Op::Not => a ^ 1,
        Op::Ite => {
            if a != 0 {
                b
            } else {
                c
            }
        }
        Op::Eq => (a == b).into(),
        Op::Sle => (signed(a) <= signed(b)).into(),
        Op::Ule => (a <= b).into(),
        Op::Add => a.wrapping_add(b),
        Op::Mul => a.wrapping_mul(b),
        Op::SDiv if b == 0 => (if signed(a) < 0 { 1 } else { -1i64 }) as u64,
        Op::SDiv => signed(a).wrapping_div(signed(b)) as u64,
        Op::SRem if b == 0 => a,
        Op::SRem => signed(a).wrapping_rem(signed(b)) as u64,
        Op::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
        Op::URem => a.checked_rem(b).unwrap_or(a),
        Op::And | Op::BitAnd => a & b,
        Op::BitOr => a | b,
        Op::BitXor => a ^ b,
        Op::Shl | Op::LShr if b >= width => 0,
        Op::Shl => a << b,
        Op::LShr => a >> b,
        Op::AShr => (signed(a) >> b.min(63)) as u64,
        Op::SignExtend => signed(a) as u64,
        Op::ZeroExtend | Op::ToBits => a,
        Op::Extract(low) => a >> low,
        Op::Concat => a << (sort.width() - from.width()) | b,
        Op::PopCount => a.count_ones().into(),
        Op::LeadingZeros => u64::from(a.leading_zeros()) - (64 - width),
        Op::TrailingZeros => u64::from(a.trailing_zeros()).min(width),
        Op::FAdd => rounded(real(a) + real(b)),
        Op::FSub => rounded(real(a) - real(b)),
        Op::FMul => rounded(real(a) * real(b)),
        Op::FDiv => rounded(real(a) / real(b)),
        Op::FRem => rounded(real(a) % real(b)),
        Op::FMin | Op::FMax if real(a).is_nan() || real(b).is_nan() => rounded(f64::NAN),
        Op::FMin => rounded(std::cmp::min_by(real(a), real(b), f64::total_cmp)),
        Op::FMax => rounded(std::cmp::max_by(real(a), real(b), f64::total_cmp)),
        Op::FNeg => rounded(-real(a)),
        Op::FAbs => rounded(real(a).abs()),
        Op::FSqrt => rounded(real(a).sqrt()),
        Op::Fma if sort == Sort::F32 => rounded((real(a) as f32).mul_add(real(b) as f32, real(c) as f32).into()),
        Op::Fma => rounded(real(a).mul_add(real(b), real(c))),
        Op::FRound(Rounding::Floor) => rounded(real(a).floor()),
        Op::FRound(Rounding::Ceil) => rounded(real(a).ceil()),
        Op::FRound(Rounding::Nearest) => rounded(real(a).round_ties_even()),
        Op::FLt => (real(a) < real(b)).into(),
        Op::FLe => (real(a) <= real(b)).into(),
        Op::FEq => (real(a) == real(b)).into(),
        Op::IsNan => real(a).is_nan().into(),
        Op::IntToFloat if sort == Sort::F32 => (signed(a) as f32).to_bits().into(),
        Op::IntToFloat => (signed(a) as f64).to_bits(),
        Op::FloatToInt => (real(a) as i64).clamp(sort.limits().0, sort.limits().1) as u64,
        Op::FloatToFloat => rounded(real(a)),
        Op::FromBits => canonical(sort, a),
        Op::Math(function) => rounded(function.approximate(real(a), real(b))),
        Op::Const(bits) => bits,
        Op::Str(_) | Op::Var(_) | Op::ConstArray | Op::Table | Op::Store | Op::Copy | Op::Select | Op::Text(_) => {
            unreachable!("{op:?} is not an operation on scalars")
        }
    };
    bits & sort.mask()
}

/// The inverse of an odd number modulo 2^64; each of Newton's steps doubles the bits that are right.
pub fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |x, _| x.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(x))))
}
