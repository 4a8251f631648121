//! Sets of scalars, and for each operation a set that holds all its results.

use smallvec::SmallVec;

use super::math;
use crate::solver::tape::{Instruction, from_ordinal, ordinal, ordinal_limits};
use crate::term::{Facts, Op, Sort, scalar};

/// The values whose ordinals are in `lo..=hi`, which may be none, and perhaps NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Domain {
    pub lo: i64,
    pub hi: i64,
    pub nan: bool,
}

impl Domain {
    pub const EMPTY: Self = Self { lo: i64::MAX, hi: i64::MIN, nan: false };
    pub const NAN: Self = Self { nan: true, ..Self::EMPTY };

    pub fn between(lo: i64, hi: i64) -> Self {
        if lo <= hi { Self { lo, hi, nan: false } } else { Self::EMPTY }
    }

    pub fn any(sort: Sort) -> Self {
        let (lo, hi) = ordinal_limits(sort);
        Self { lo, hi, nan: sort.is_float() }
    }

    pub fn point(sort: Sort, bits: u64) -> Self {
        let nan = sort.is_float() && scalar::to_f64(sort, bits).is_nan();
        if nan { Self::NAN } else { Self::between(ordinal(sort, bits), ordinal(sort, bits)) }
    }

    pub fn is_empty(self) -> bool {
        self.lo > self.hi && !self.nan
    }

    pub fn is_point(self) -> bool {
        if self.nan { self.lo > self.hi } else { self.lo == self.hi }
    }

    /// Without NaN.
    pub fn numbers(self) -> Self {
        Self { nan: false, ..self }
    }

    pub fn meet(self, other: Self) -> Self {
        Self { nan: self.nan && other.nan, ..Self::between(self.lo.max(other.lo), self.hi.min(other.hi)) }
    }

    pub fn join(self, other: Self) -> Self {
        Self { lo: self.lo.min(other.lo), hi: self.hi.max(other.hi), nan: self.nan || other.nan }
    }

    /// The bits of the least and the greatest number, or of NaN if there is none.
    pub fn ends(self, sort: Sort) -> [u64; 2] {
        [self.lo, self.hi]
            .map(|end| if self.lo > self.hi { scalar::from_f64(sort, f64::NAN) } else { from_ordinal(sort, end) })
    }

    /// The negative part, the positive part and NaN, as far as there are any.
    fn parts(self) -> impl Iterator<Item = Self> + Clone {
        let parts = [Self::between(i64::MIN, -1), Self::between(0, i64::MAX), Self::NAN];
        parts.into_iter().map(move |part| self.meet(part)).filter(|part| !part.is_empty())
    }

    fn truth(possibly_false: bool, possibly_true: bool) -> Self {
        Self::between((!possibly_false).into(), possibly_true.into())
    }
}

/// Holds every result of a scalar instruction on arguments from `args`, none of which is empty.
pub fn image(at: &Instruction, args: &[Domain]) -> Domain {
    let (sort, from, a, b) = (at.sort, at.from, args[0], args[args.len() - 1]);
    match at.op {
        Op::Not => Domain::between(1 - a.hi, 1 - a.lo),
        Op::And => Domain::between(a.lo & b.lo, a.hi & b.hi),
        Op::Ite if a.is_point() => args[2 - a.lo as usize],
        Op::Ite => args[1].join(b),
        Op::Eq => Domain::truth(!(a.is_point() && a == b), !a.meet(b).is_empty()),
        Op::Sle => Domain::truth(a.hi > b.lo, a.lo <= b.hi),
        Op::FEq => {
            let [x, y] = [a, b].map(|side| side.ends(from).map(|bits| scalar::to_f64(from, bits)));
            Domain::truth(a.nan || b.nan || x[0] != y[1] || x[1] != y[0], x[0] <= y[1] && y[0] <= x[1])
        }
        Op::Fma | Op::FRem | Op::FromBits if args.iter().all(|arg| arg.is_point()) => {
            let bits = std::array::from_fn(|i| args.get(i).map_or(0, |arg| arg.ends(from)[0]));
            Domain::point(sort, scalar::apply(at.op, sort, from, bits))
        }
        Op::Fma | Op::FromBits => Domain::any(sort),
        _ if from.is_float() || sort.is_float() => {
            // An operation on one value twice, such as a square, never mixes its parts.
            let same = at.args[0] == at.args[args.len() - 1];
            let pairs = a.parts().flat_map(|x| b.parts().map(move |y| (x, y))).filter(|(x, y)| !same || x == y);
            pairs.fold(Domain::EMPTY, |image, (x, y)| image.join(image_of_parts(at, x, y)))
        }
        _ => {
            let sort_of = |i| if at.op == Op::Concat && i == 1 { Sort::Bv(sort.width() - from.width()) } else { from };
            let facts: SmallVec<[Facts; 2]> =
                args.iter().enumerate().map(|(i, arg)| Facts::between(sort_of(i), arg.lo, arg.hi)).collect();
            let facts = Facts::of(at.op, sort, from, &facts);
            Domain::between(facts.lo, facts.hi)
        }
    }
}

/// Where no argument changes sign, these operations are monotonic in each, and so is rounding. The extremes are then
/// at the corners, as are the pairs of numbers that give NaN.
fn image_of_parts(at: &Instruction, a: Domain, b: Domain) -> Domain {
    let (sort, from) = (at.sort, at.from);
    match at.op {
        Op::Math(function) => math::image(function, a, b),
        Op::FRem if a.nan || b.nan => Domain::NAN,
        Op::FRem => {
            // The ordinal of -x is the complement of that of x.
            let magnitudes = |part: Domain| if part.lo < 0 { (!part.hi, !part.lo) } else { (part.lo, part.hi) };
            let (x, y) = (magnitudes(a), magnitudes(b));
            let (least, most) = if x.1 < y.0 { x } else { (0, x.1.min(y.1 - 1)) };
            let numbers = if a.lo < 0 { Domain::between(!most, !least) } else { Domain::between(least, most) };
            Domain { nan: y.0 == 0 || x.1 == ordinal_limits(from).1, ..numbers }
        }
        _ => {
            let corners = a.ends(from).into_iter().flat_map(|x| b.ends(from).map(|y| [x, y, 0]));
            corners.fold(Domain::EMPTY, |image, args| {
                image.join(Domain::point(sort, scalar::apply(at.op, sort, from, args)))
            })
        }
    }
}
