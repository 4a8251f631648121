//! Division, bitwise operations, shifts and changes of width.
//!
//! The caller masks shift counts and rules out zero divisors, as the JVM does.

use super::{Op, Sort, Term, Terms};

impl Terms {
    pub fn sdiv(&mut self, a: Term, b: Term) -> Term {
        let sort = self.sort(a);
        match self.as_i64(b) {
            Some(1) => a,
            Some(-1) => self.neg(a),
            Some(k) if k > 0 && k.count_ones() == 1 && self.divides_evenly(a, k) => {
                let count = self.scalar(sort, k.trailing_zeros().into());
                self.ashr(a, count)
            }
            _ => self.finish(Op::SDiv, sort, &[a, b]),
        }
    }

    pub fn srem(&mut self, a: Term, b: Term) -> Term {
        let (sort, (lo, hi), least) = (self.sort(a), self.range(a), self.range(b).0);
        match self.as_i64(b) {
            _ if least > 0 && lo > -least && hi < least => a,
            Some(1 | -1) => self.scalar(sort, 0),
            Some(k) if k > 0 && k.count_ones() == 1 && self.divides_evenly(a, k) => {
                let mask = self.scalar(sort, k as u64 - 1);
                self.bit_and(a, mask)
            }
            Some(k) if k > 0 && self.is_multiple(a, k) => self.scalar(sort, 0),
            _ => self.finish(Op::SRem, sort, &[a, b]),
        }
    }

    /// Whether dividing by a power of two rounds the same towards zero and downwards.
    fn divides_evenly(&self, a: Term, power: i64) -> bool {
        self.range(a).0 >= 0 || self.facts(a).zeros.trailing_ones() >= power.trailing_zeros()
    }

    /// Whether `a` is a sum of multiples of `k` that cannot wrap around.
    fn is_multiple(&self, a: Term, k: i64) -> bool {
        let sort = self.sort(a);
        let Some(sum) = self.expand(&[(a, 1)], 4096) else { return false };
        let mut parts =
            sum.atoms.iter().map(|&(atom, factor)| (self.range(atom), factor)).chain([((1, 1), sum.constant)]);
        let reach = parts.try_fold(0i128, |reach, ((lo, hi), factor)| {
            let (factor, most) = (sort.signed(factor), lo.unsigned_abs().max(hi.unsigned_abs()));
            reach.checked_add(i128::from(factor).abs() * i128::from(most)).filter(|_| factor % k == 0)
        });
        reach.is_some_and(|reach| reach <= sort.limits().1.into())
    }

    pub fn udiv(&mut self, a: Term, b: Term) -> Term {
        match self.as_bits(b) {
            Some(k) if k.is_power_of_two() => {
                let count = self.scalar(self.sort(a), k.trailing_zeros().into());
                self.lshr(a, count)
            }
            _ if self.range(a).0 >= 0 && self.range(b).0 > 0 => self.sdiv(a, b),
            _ => self.finish(Op::UDiv, self.sort(a), &[a, b]),
        }
    }

    pub fn urem(&mut self, a: Term, b: Term) -> Term {
        match self.as_bits(b) {
            Some(k) if k.is_power_of_two() => {
                let mask = self.scalar(self.sort(a), k - 1);
                self.bit_and(a, mask)
            }
            _ if self.range(a).0 >= 0 && self.range(b).0 > 0 => self.srem(a, b),
            _ => self.finish(Op::URem, self.sort(a), &[a, b]),
        }
    }

    pub fn bit_and(&mut self, a: Term, b: Term) -> Term {
        self.bitwise(Op::BitAnd, a, b)
    }

    pub fn bit_or(&mut self, a: Term, b: Term) -> Term {
        self.bitwise(Op::BitOr, a, b)
    }

    pub fn bit_xor(&mut self, a: Term, b: Term) -> Term {
        self.bitwise(Op::BitXor, a, b)
    }

    fn bitwise(&mut self, op: Op, a: Term, b: Term) -> Term {
        let sort = self.sort(a);
        debug_assert_eq!(sort, self.sort(b));
        let [a, b] = self.ordered(a, b);
        if a == b {
            return if op == Op::BitXor { self.scalar(sort, 0) } else { a };
        }
        for (x, y) in [(a, b), (b, a)] {
            let (own, other) = (self.facts(x), self.facts(y));
            let unchanged = match op {
                Op::BitAnd => own.zeros | other.ones,
                Op::BitOr => own.ones | other.zeros,
                _ => other.zeros,
            };
            if unchanged == u64::MAX {
                return x;
            }
            match self.matches(x, op) {
                Some([p, q]) if op == Op::BitXor && (p == y || q == y) => return if p == y { q } else { p },
                Some([p, q]) if p == y || q == y => return x,
                Some([p, q]) if self.is_const(q) && self.is_const(y) => {
                    let constant = self.make(op, sort, &[q, y]);
                    return self.bitwise(op, p, constant);
                }
                _ => {}
            }
        }
        self.finish(op, sort, &[a, b])
    }

    /// The count has the sort of the value, as for the other shifts.
    pub fn shl(&mut self, a: Term, count: Term) -> Term {
        debug_assert_eq!(self.sort(a), self.sort(count));
        match self.as_bits(count) {
            Some(count) => self.scale(a, if count < 64 { 1 << count } else { 0 }),
            None => self.finish(Op::Shl, self.sort(a), &[a, count]),
        }
    }

    pub fn lshr(&mut self, a: Term, count: Term) -> Term {
        self.shift_right(if self.range(a).0 >= 0 { Op::AShr } else { Op::LShr }, a, count)
    }

    pub fn ashr(&mut self, a: Term, count: Term) -> Term {
        self.shift_right(Op::AShr, a, count)
    }

    fn shift_right(&mut self, op: Op, a: Term, count: Term) -> Term {
        let sort = self.sort(a);
        debug_assert_eq!(sort, self.sort(count));
        let Some(k) = self.as_bits(count) else { return self.finish(op, sort, &[a, count]) };
        let earlier = self.matches(a, op).and_then(|[inner, count]| Some((inner, self.as_bits(count)?)));
        let (a, k) = earlier.map_or((a, k), |(inner, earlier)| (inner, earlier.saturating_add(k)));
        let last = u64::from(sort.width() - 1);
        if op == Op::LShr && k > last {
            return self.scalar(sort, 0);
        }
        let count = self.scalar(sort, k.min(last));
        if k == 0 { a } else { self.finish(op, sort, &[a, count]) }
    }

    /// Widens to `width` bits in all.
    pub fn sign_extend(&mut self, a: Term, width: u8) -> Term {
        self.extend(if self.range(a).0 >= 0 { Op::ZeroExtend } else { Op::SignExtend }, a, width)
    }

    /// Widens to `width` bits in all.
    pub fn zero_extend(&mut self, a: Term, width: u8) -> Term {
        self.extend(Op::ZeroExtend, a, width)
    }

    fn extend(&mut self, op: Op, a: Term, width: u8) -> Term {
        let from = self.sort(a);
        debug_assert!(from.is_bv() && from.width() <= width);
        if from.width() == width {
            return a;
        }
        if let Some([inner]) = self.matches(a, op) {
            return self.extend(op, inner, width);
        }
        if let Some([whole]) = self.matches(a, Op::Extract(0)) {
            let (lo, hi) = self.range(whole);
            let (min, max) = if op == Op::SignExtend { from.limits() } else { (0, from.mask() as i64) };
            if min <= lo && hi <= max {
                let wider = self.sort(whole).width() > width;
                return if wider { self.extract(whole, 0, width) } else { self.sign_extend(whole, width) };
            }
        }
        self.finish(op, Sort::Bv(width), &[a])
    }

    /// The `width` bits from bit `low` upwards.
    pub fn extract(&mut self, a: Term, low: u8, width: u8) -> Term {
        let whole = self.sort(a).width();
        debug_assert!(self.sort(a).is_bv() && width > 0 && low + width <= whole);
        if width == whole {
            return a;
        }
        self.nested(|terms| terms.simplify_extract(a, low, width))
            .unwrap_or_else(|| self.finish(Op::Extract(low), Sort::Bv(width), &[a]))
    }

    fn simplify_extract(&mut self, a: Term, low: u8, width: u8) -> Option<Term> {
        let bits = |term| self.sort(term).width();
        let taken = Sort::Bv(width).mask() << low;
        Some(match (self.op(a), self.args(a)) {
            (Op::Extract(below), &[x]) => self.extract(x, below + low, width),
            (Op::SignExtend | Op::ZeroExtend, &[x]) if low + width <= bits(x) => self.extract(x, low, width),
            (Op::SignExtend, &[x]) if low == 0 => self.sign_extend(x, width),
            (Op::ZeroExtend, &[x]) if low == 0 => self.zero_extend(x, width),
            (Op::Concat, &[_, y]) if low + width <= bits(y) => self.extract(y, low, width),
            (Op::Concat, &[x, y]) if low >= bits(y) => self.extract(x, low - bits(y), width),
            (Op::AShr | Op::LShr, &[x, count]) if self.as_bits(count)? <= (bits(x) - low - width).into() => {
                self.extract(x, low + self.as_bits(count)? as u8, width)
            }
            (Op::BitAnd, &[x, y]) if self.facts(y).ones & taken == taken => self.extract(x, low, width),
            (Op::BitOr, &[x, y]) if self.facts(y).zeros & taken == taken => self.extract(x, low, width),
            (Op::BitOr, &[x, y]) if self.facts(x).zeros & taken == taken => self.extract(y, low, width),
            (Op::Mul, &[x, y]) if low > 0 && self.as_bits(y)? == 1 << low => self.extract(x, 0, width),
            _ => return None,
        })
    }

    pub fn concat(&mut self, high: Term, low: Term) -> Term {
        let width = self.sort(high).width() + self.sort(low).width();
        if self.as_bits(high) == Some(0) {
            return self.zero_extend(low, width);
        }
        if let (Op::Extract(upper), Op::Extract(lower)) = (self.op(high), self.op(low))
            && self.args(high) == self.args(low)
            && upper == lower + self.sort(low).width()
        {
            return self.extract(self.args(low)[0], lower, width);
        }
        self.finish(Op::Concat, Sort::Bv(width), &[high, low])
    }

    /// The result has the argument's sort, as for the other two counts.
    pub fn popcount(&mut self, a: Term) -> Term {
        self.finish(Op::PopCount, self.sort(a), &[a])
    }

    pub fn leading_zeros(&mut self, a: Term) -> Term {
        self.finish(Op::LeadingZeros, self.sort(a), &[a])
    }

    pub fn trailing_zeros(&mut self, a: Term) -> Term {
        self.finish(Op::TrailingZeros, self.sort(a), &[a])
    }
}
