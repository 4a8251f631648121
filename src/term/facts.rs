//! A signed range and known bits for a value, and how each operation transforms them.

use super::{Op, Sort, scalar};

/// A Boolean ranges over 0 and 1. Of a float, either everything or nothing is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facts {
    pub lo: i64,
    pub hi: i64,
    /// Bits known to be clear, those above the width included.
    pub zeros: u64,
    pub ones: u64,
}

impl Facts {
    pub fn any(sort: Sort) -> Self {
        let (lo, hi) = sort.limits();
        Self { lo, hi, zeros: !sort.mask(), ones: 0 }
    }

    pub fn exactly(sort: Sort, bits: u64) -> Self {
        Self { lo: sort.signed(bits), hi: sort.signed(bits), zeros: !bits, ones: bits }
    }

    pub fn between(sort: Sort, lo: i64, hi: i64) -> Self {
        Self::any(sort).within(sort, lo, hi)
    }

    pub fn constant(&self, sort: Sort) -> Option<u64> {
        (sort.is_scalar() && self.lo == self.hi).then_some(self.lo as u64 & sort.mask())
    }

    /// Whether no value is left.
    pub fn is_empty(&self) -> bool {
        self.lo > self.hi || self.zeros & self.ones != 0
    }

    /// Narrows the range, then lets the range and the bits tighten each other.
    pub fn within(mut self, sort: Sort, lo: i64, hi: i64) -> Self {
        (self.lo, self.hi) = (self.lo.max(lo), self.hi.min(hi));
        let open = !(self.zeros | self.ones);
        let sign = if sort == Sort::Bool { 0 } else { 1 << (sort.width() - 1) };
        self.lo = self.lo.max(sort.signed(self.ones | open & sign));
        self.hi = self.hi.min(sort.signed(self.ones | open & !sign));
        if self.lo <= self.hi {
            let shared = !u64::MAX.checked_shr((self.lo ^ self.hi).leading_zeros()).unwrap_or(0) & sort.mask();
            self.ones |= self.lo as u64 & shared;
            self.zeros |= !self.lo as u64 & shared;
        }
        self
    }

    pub fn hull(self, other: Self) -> Self {
        let (lo, hi) = (self.lo.min(other.lo), self.hi.max(other.hi));
        Self { lo, hi, zeros: self.zeros & other.zeros, ones: self.ones & other.ones }
    }

    pub fn unsigned(&self, sort: Sort) -> (u64, u64) {
        if (self.lo < 0) == (self.hi < 0) {
            (self.lo as u64 & sort.mask(), self.hi as u64 & sort.mask())
        } else {
            (self.ones, !self.zeros)
        }
    }

    /// What holds of `op`'s result; `from` is the sort of the first argument.
    pub fn of(op: Op, sort: Sort, from: Sort, args: &[Facts]) -> Self {
        let element = sort.element();
        match op {
            Op::Const(bits) => Self::exactly(sort, bits),
            Op::Str(_) | Op::Var(_) | Op::Text(_) | Op::Math(_) => Self::any(element),
            Op::And if args.iter().any(|arg| arg.hi == 0) => Self::exactly(sort, 0),
            Op::And => Self::between(sort, args.iter().all(|arg| arg.lo == 1).into(), 1),
            Op::Ite if args[0].lo == args[0].hi => args[2 - args[0].lo as usize],
            Op::Ite => args[1].hull(args[2]),
            Op::ConstArray | Op::Select => args[0],
            Op::Table => args.iter().copied().reduce(Self::hull).unwrap_or(Self::any(element)),
            Op::Store | Op::Copy => args[0].hull(args[2]),
            _ if !from.is_scalar() => Self::any(sort),
            _ if args.iter().all(|arg| arg.lo == arg.hi) => {
                let sort_of = |i| if op == Op::Concat && i == 1 { Sort::Bv(sort.width() - from.width()) } else { from };
                let bits = std::array::from_fn(|i| args.get(i).map_or(0, |arg| arg.lo as u64 & sort_of(i).mask()));
                Self::exactly(sort, scalar::apply(op, sort, from, bits))
            }
            _ if !from.is_bv() || sort.is_float() => Self::any(sort),
            _ => Self::of_bits(op, sort, from, args[0], args[args.len() - 1]),
        }
    }

    fn of_bits(op: Op, sort: Sort, from: Sort, a: Self, b: Self) -> Self {
        let (any, mask, width) = (Self::any(sort), sort.mask(), from.width());
        let decide = |always: bool, never: bool| Self::between(sort, always.into(), (!never).into());
        let bits = |zeros: u64, ones: u64| Self { zeros: zeros | !mask, ones: ones & mask, ..any };
        let (al, ah, bl, bh) = (i128::from(a.lo), i128::from(a.hi), i128::from(b.lo), i128::from(b.hi));
        let corners = |f: fn(i128, i128) -> i128, bl, bh| {
            let values = [f(al, bl), f(al, bh), f(ah, bl), f(ah, bh)];
            values.into_iter().fold((i128::MAX, i128::MIN), |(lo, hi), value| (lo.min(value), hi.max(value)))
        };
        let everything = (i128::from(any.lo), i128::from(any.hi));
        let count = (b.lo == b.hi && (0..width.into()).contains(&b.lo)).then_some(b.lo as u32);
        let counts_fit = b.lo >= 0 && b.hi < width.into();
        let (known, (lo, hi)) = match op {
            Op::Eq => return decide(false, a.hi < b.lo || b.hi < a.lo || a.ones & b.zeros | a.zeros & b.ones != 0),
            Op::Sle => return decide(a.hi <= b.lo, a.lo > b.hi),
            Op::Ule => {
                let (a, b) = (a.unsigned(from), b.unsigned(from));
                return decide(a.1 <= b.0, a.0 > b.1);
            }
            Op::Add => {
                // A bit of the sum is known where both operands' are and the extreme sums carry alike.
                let (least, most) = (a.ones.wrapping_add(b.ones), (!a.zeros).wrapping_add(!b.zeros));
                let known = (a.zeros | a.ones) & (b.zeros | b.ones) & !(least ^ most);
                (bits(!least & known, least & known), (al + bl, ah + bh))
            }
            Op::Mul => {
                let low = |count: u32| !u64::MAX.checked_shl(count).unwrap_or(0);
                let clear = low(a.zeros.trailing_ones() + b.zeros.trailing_ones());
                let known = low((a.zeros | a.ones).trailing_ones().min((b.zeros | b.ones).trailing_ones()));
                let product = a.ones.wrapping_mul(b.ones);
                (bits(clear | !product & known, product & known), corners(|x, y| x * y, bl, bh))
            }
            Op::SDiv if bl > 0 || bh < 0 => (any, corners(|x, y| x / y, bl, bh)),
            Op::SDiv => (any, (-al.abs().max(ah.abs()).max(1), al.abs().max(ah.abs()).max(1))),
            Op::SRem => {
                let most = if bl > 0 || bh < 0 { bl.abs().max(bh.abs()) - 1 } else { i128::MAX };
                // A multiple of the divisor is taken away, which leaves the bits below its lowest one.
                let kept = !u64::MAX.checked_shl(b.zeros.trailing_ones()).unwrap_or(0);
                (bits(a.zeros & kept, a.ones & kept), (al.min(0).max(-most), ah.max(0).min(most)))
            }
            Op::UDiv if b.unsigned(from).0 > 0 => {
                let (a, b) = (a.unsigned(from), b.unsigned(from));
                (any, ((a.0 / b.1).into(), (a.1 / b.0).into()))
            }
            Op::URem if bl > 0 => (any, (0, if al >= 0 { ah.min(bh - 1) } else { bh - 1 })),
            Op::BitAnd => {
                let most = [(al, ah), (bl, bh)].into_iter().filter(|range| range.0 >= 0).map(|range| range.1).min();
                (bits(a.zeros | b.zeros, a.ones & b.ones), most.map_or(everything, |most| (0, most)))
            }
            Op::BitOr => (bits(a.zeros & b.zeros, a.ones | b.ones), everything),
            Op::BitXor => (bits(a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros), everything),
            Op::Shl if counts_fit => (any, corners(|x, y| x << y, bl, bh)),
            Op::LShr if counts_fit => {
                let known = count.map_or(any, |count| bits(!(!a.zeros >> count), a.ones >> count));
                let (least, most) = a.unsigned(from);
                (known, ((least >> b.hi).into(), (most >> b.lo).into()))
            }
            Op::AShr if counts_fit => {
                let shift = |bits: u64, count| (from.signed(bits) >> count) as u64;
                let known = count.map_or(any, |count| bits(shift(a.zeros, count), shift(a.ones, count)));
                (known, corners(|x, y| x >> y, bl, bh))
            }
            Op::SignExtend => (bits(from.signed(a.zeros) as u64, from.signed(a.ones) as u64), (al, ah)),
            Op::ZeroExtend => (bits(a.zeros, a.ones), (a.unsigned(from).0.into(), a.unsigned(from).1.into())),
            Op::Extract(low) => (bits(a.zeros >> low, a.ones >> low), (al >> low, ah >> low)),
            Op::Concat => {
                let shift = sort.width() - width;
                (bits(!(!a.zeros << shift | !b.zeros), a.ones << shift | b.ones), everything)
            }
            Op::PopCount => (any, (a.ones.count_ones().into(), a.zeros.count_zeros().into())),
            Op::LeadingZeros => {
                let count = |bits: u64| i128::from(bits.leading_zeros() - (64 - u32::from(width)));
                (any, (count(a.unsigned(from).1), count(a.unsigned(from).0)))
            }
            Op::TrailingZeros => {
                let count = |bits: u64| i128::from(bits.trailing_zeros().min(width.into()));
                (any, (count(!a.zeros), count(a.ones)))
            }
            _ => (any, everything),
        };
        // The ends may have wrapped around, which keeps a range if they did so equally often.
        let (wrapped_lo, wrapped_hi) = (sort.signed(lo as u64), sort.signed(hi as u64));
        if hi.checked_sub(lo) == Some(i128::from(wrapped_hi) - i128::from(wrapped_lo)) {
            known.within(sort, wrapped_lo, wrapped_hi)
        } else {
            known.within(sort, any.lo, any.hi)
        }
    }
}
