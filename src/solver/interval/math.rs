//! Every result that a conforming JVM may give for a `Math` function on an interval.

use super::domain::Domain;
use crate::term::{MathFn, Sort};

/// In floats between: the 2.5 ulps allowed to a JVM and the 2 that `libm` may be off, doubled for the smaller steps
/// below a power of two, with room to spare.
const ERROR: i64 = 16;

fn point(value: f64) -> Domain {
    Domain::point(Sort::F64, value.to_bits())
}

fn span((lo, hi): (f64, f64)) -> Domain {
    // A bound of zero stands for both zeros.
    point(if lo == 0.0 { -0.0 } else { lo }).join(point(hi))
}

fn ends(domain: Domain) -> [f64; 2] {
    domain.ends(Sort::F64).map(f64::from_bits)
}

/// Each argument is NaN alone or has one sign. A function of one argument gets it twice.
pub fn image(function: MathFn, a: Domain, b: Domain) -> Domain {
    use MathFn::*;
    let inside = |part: Domain| function.domain().map_or(part, |domain| part.meet(span(domain)));
    let undefined = if inside(a) != a || inside(b) != b { Domain::NAN } else { Domain::EMPTY };
    let (a, b) = (inside(a), inside(b));
    if a.is_empty() || b.is_empty() {
        return undefined;
    }
    let (x, y, range) = (ends(a), ends(b), span(function.range()));
    // Less than half a turn holds at most one peak or pole.
    let slopes = |slope: fn(f64) -> f64| (x[1] - x[0] < 3.0).then(|| x.map(|x| slope(x) > 0.0));
    let between_corners = match function {
        _ if a.is_point() && b.is_point() => Domain::EMPTY,
        Sin | Cos => match slopes(if function == Sin { libm::cos } else { |x| -libm::sin(x) }) {
            Some([true, false]) => point(1.0),
            Some([false, true]) => point(-1.0),
            Some(_) => Domain::EMPTY,
            None => range,
        },
        Tan if slopes(libm::cos).is_none_or(|[first, last]| first != last) => range,
        Pow if a.hi < 0 && !(b.is_point() && y[0].fract() == 0.0) => Domain::any(Sort::F64),
        Pow if x[0] <= 1.0 && 1.0 <= x[1] && y.iter().any(|y| y.is_infinite()) => Domain::NAN,
        IeeeRemainder => Domain::any(Sort::F64),
        _ => Domain::EMPTY,
    };
    // Only a function that is promised to be semi-monotonic stays on one side of an exact corner.
    let monotonic = !matches!(function, Sinh | Cosh | Tanh | Cbrt);
    let corner = |x, y| match (function.exact(x, y), point(function.approximate(x, y))) {
        (Some(_), exact) if monotonic || a.is_point() => exact,
        (_, near) if near.nan => near,
        (_, near) => {
            // Nor does such a function cross zero, where the ordinals of the two zeros are -1 and 0.
            let side = if near.lo < 0 { Domain::between(i64::MIN, 0) } else { Domain::between(-1, i64::MAX) };
            Domain::between(near.lo - ERROR, near.hi + ERROR).meet(if monotonic { range.meet(side) } else { range })
        }
    };
    let corners = [corner(x[0], y[0]), corner(x[1], y[1])].into_iter();
    let others = (function.arity() == 2).then(|| [corner(x[0], y[1]), corner(x[1], y[0])]);
    corners.chain(others.into_iter().flatten()).fold(undefined.join(between_corners), Domain::join)
}
