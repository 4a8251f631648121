//! The functions of `java.lang.Math` whose results its specification leaves open within a few ulps.

use strum::{Display, EnumString, VariantArray};

/// Displays as, and parses from, the method's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum MathFn {
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Atan2,
    Exp,
    Log,
    Log10,
    Log1p,
    Expm1,
    Pow,
    Sinh,
    Cosh,
    Tanh,
    Cbrt,
    Hypot,
    #[strum(serialize = "IEEEremainder")]
    IeeeRemainder,
}

impl MathFn {
    pub fn arity(self) -> usize {
        if matches!(self, Self::Atan2 | Self::Pow | Self::Hypot | Self::IeeeRemainder) { 2 } else { 1 }
    }

    /// Bounds on every result but NaN. A result within one ulp cannot pass a double that the exact one does not;
    /// `atan2` may be off by 2 ulps, and `tanh` and `cosh` by 2.5.
    pub fn range(self) -> (f64, f64) {
        use std::f64::consts::{FRAC_PI_2, PI};
        let symmetric = |end: f64| (-end, end);
        match self {
            Self::Sin | Self::Cos => symmetric(1.0),
            Self::Tanh => symmetric(1.0 + 3.0 * f64::EPSILON),
            Self::Asin | Self::Atan => symmetric(FRAC_PI_2.next_up()),
            Self::Acos => (0.0, PI.next_up()),
            Self::Atan2 => symmetric(PI + 6.0 * f64::EPSILON),
            Self::Exp | Self::Hypot => (0.0, f64::INFINITY),
            Self::Expm1 => (-1.0, f64::INFINITY),
            Self::Cosh => (1.0 - 3.0 * f64::EPSILON, f64::INFINITY),
            _ => symmetric(f64::INFINITY),
        }
    }

    /// The interval that holds every argument exactly when the result is not NaN, if there is one.
    pub fn domain(self) -> Option<(f64, f64)> {
        Some(match self {
            Self::Sin | Self::Cos | Self::Tan => (f64::MIN, f64::MAX),
            Self::Asin | Self::Acos => (-1.0, 1.0),
            Self::Log | Self::Log10 => (0.0, f64::INFINITY),
            Self::Log1p => (-1.0, f64::INFINITY),
            Self::Pow | Self::Hypot | Self::IeeeRemainder => return None,
            _ => (f64::NEG_INFINITY, f64::INFINITY),
        })
    }

    /// One result that a JVM may give. A function of one argument ignores `y`.
    pub fn approximate(self, x: f64, y: f64) -> f64 {
        self.exact(x, y).unwrap_or_else(|| self.libm(x, y))
    }

    /// The result, where the specification allows only one.
    pub fn exact(self, x: f64, y: f64) -> Option<f64> {
        let special = |value: f64| value == 0.0 || !value.is_finite();
        let fixed = match self {
            Self::Sin | Self::Cos | Self::Tan | Self::Atan | Self::Exp | Self::Expm1 => special(x),
            Self::Sinh | Self::Cosh | Self::Tanh | Self::Cbrt => special(x),
            Self::Asin => special(x) || x.abs() > 1.0,
            Self::Acos => x.is_nan() || x.abs() > 1.0 || x == 1.0,
            Self::Atan2 => special(x) || special(y),
            Self::Log => special(x) || x < 0.0 || x == 1.0,
            Self::Log10 if special(x) || x < 0.0 => true,
            Self::Log10 => return exact_log10(x),
            Self::Log1p => special(x) || x <= -1.0,
            Self::Hypot => !x.is_finite() || !y.is_finite() || (x == 0.0 && y == 0.0),
            Self::IeeeRemainder => true,
            Self::Pow => return exact_pow(x, y),
        };
        fixed.then(|| self.libm(x, y))
    }

    fn libm(self, x: f64, y: f64) -> f64 {
        match self {
            Self::Sin => libm::sin(x),
            Self::Cos => libm::cos(x),
            Self::Tan => libm::tan(x),
            Self::Asin => libm::asin(x),
            Self::Acos => libm::acos(x),
            Self::Atan => libm::atan(x),
            Self::Atan2 => libm::atan2(x, y),
            Self::Exp => libm::exp(x),
            Self::Log => libm::log(x),
            Self::Log10 => libm::log10(x),
            Self::Log1p => libm::log1p(x),
            Self::Expm1 => libm::expm1(x),
            Self::Pow => libm::pow(x, y),
            Self::Sinh => libm::sinh(x),
            Self::Cosh => libm::cosh(x),
            Self::Tanh => libm::tanh(x),
            Self::Cbrt => libm::cbrt(x),
            Self::Hypot => libm::hypot(x, y),
            Self::IeeeRemainder => libm::remainder(x, y),
        }
    }
}

fn exact_log10(x: f64) -> Option<f64> {
    // 10^22 is the last power of ten that a double holds exactly.
    let powers = std::iter::successors(Some(1.0), |power| Some(power * 10.0));
    powers.take(23).take_while(|&power| power <= x).position(|power| power == x).map(|n| n as f64)
}

fn exact_pow(x: f64, y: f64) -> Option<f64> {
    if y == 0.0 {
        return Some(1.0);
    }
    if y == 1.0 {
        return Some(x);
    }
    // C gives 1 for these.
    if y.is_nan() || (x.abs() == 1.0 && y.is_infinite()) {
        return Some(f64::NAN);
    }
    if x == 0.0 || !x.is_finite() || y.is_infinite() || (x < 0.0 && y.fract() != 0.0) {
        return Some(libm::pow(x, y));
    }
    if x.fract() != 0.0 || y.fract() != 0.0 {
        return None;
    }
    // Both are integers, so the result is exact if a double can hold it. Write |x| as odd * 2^shift.
    let sign = if x < 0.0 && y % 2.0 != 0.0 { -1.0 } else { 1.0 };
    let (fraction, exponent) = libm::frexp(x.abs());
    let mantissa = libm::ldexp(fraction, 53) as u64;
    let odd = mantissa >> mantissa.trailing_zeros();
    let shift = f64::from(exponent - 53 + mantissa.trailing_zeros() as i32) * y;
    let power = match odd {
        1 => 1,
        _ if y < 0.0 => return None,
        _ => odd.checked_pow(y as u32).filter(|&power| power < 1 << 53)?,
    };
    let result = libm::ldexp(power as f64, shift.clamp(-2000.0, 2000.0) as i32);
    (shift >= -1074.0 && result.is_finite()).then_some(sign * result)
}
