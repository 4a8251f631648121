//! Equality and order. Every comparison with a constant becomes `t <= k`, `t == k` or the negation of one.

use rustc_hash::FxHashMap;

use super::linear::{MAX_ATOMS, SHORT, Sum};
use super::{Op, Sort, Term, Terms, scalar, text};

/// How far sums are expanded in the hope that they cancel.
pub(super) const LONG: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Probe {
    AtMost(i64),
    Equals(i64),
}

/// What each comparison of a term with a constant simplified to. A path condition that has learnt the result can
/// so bound the term, whatever shape the result took.
#[derive(Default)]
pub(super) struct Probes {
    results: FxHashMap<(Term, Probe), Term>,
    /// By term, and by whether the result is the comparison as it was asked.
    by_term: FxHashMap<(Term, bool), Vec<(Probe, Term)>>,
}

impl Probes {
    pub fn of(&self, term: Term, literal: bool) -> &[(Probe, Term)] {
        self.by_term.get(&(term, literal)).map_or(&[], Vec::as_slice)
    }

    pub fn bytes(&self) -> usize {
        self.results.capacity() * 64 + self.by_term.capacity() * 128
    }
}

impl Terms {
    /// Sameness at any sort but arrays. For Java's `==` on floats, see [`Terms::feq`].
    pub fn eq(&mut self, a: Term, b: Term) -> Term {
        let sort = self.sort(a);
        debug_assert!(sort == self.sort(b) && sort == sort.element());
        let [a, b] = self.ordered(a, b);
        if a == b || self.is_const(a) {
            return self.bool(a == b);
        }
        let simpler = match (sort, self.as_i64(b)) {
            (Sort::Bool, _) => return self.iff(a, b),
            (Sort::Bv(_), Some(k)) => return self.probe(a, Probe::Equals(k)),
            (Sort::Bv(_), None) => self.nested(|terms| terms.simplify_eq(a, b)),
            (Sort::Str, _) => self.nested(|terms| text::simplify_eq(terms, a, b)),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.finish(Op::Eq, Sort::Bool, &[a, b]))
    }

    pub fn ne(&mut self, a: Term, b: Term) -> Term {
        let equal = self.eq(a, b);
        self.not(equal)
    }

    pub fn slt(&mut self, a: Term, b: Term) -> Term {
        let reverse = self.sle(b, a);
        self.not(reverse)
    }

    pub fn sle(&mut self, a: Term, b: Term) -> Term {
        debug_assert_eq!(self.sort(a), self.sort(b));
        match (self.as_i64(a), self.as_i64(b)) {
            (Some(a), Some(b)) => self.bool(a <= b),
            (_, Some(k)) => self.at_most(a, k.into()),
            (Some(k), _) => self.at_least(b, k.into()),
            _ => self
                .nested(|terms| terms.simplify_sle(a, b))
                .unwrap_or_else(|| self.finish(Op::Sle, Sort::Bool, &[a, b])),
        }
    }

    pub fn ult(&mut self, a: Term, b: Term) -> Term {
        let reverse = self.ule(b, a);
        self.not(reverse)
    }

    /// Becomes signed comparisons, which intervals understand, when either side's sign is known.
    pub fn ule(&mut self, a: Term, b: Term) -> Term {
        let (left, right) = (self.range(a), self.range(b));
        if a == b {
            return Term::TRUE;
        }
        if left.0 < 0 && left.1 >= 0 && right.0 < 0 && right.1 >= 0 {
            return self.finish(Op::Ule, Sort::Bool, &[a, b]);
        }
        let signed = self.sle(a, b);
        let sign = if right.0 >= 0 || right.1 < 0 { self.at_least(a, 0) } else { self.at_most(b, -1) };
        let both = right.0 >= 0 || (right.1 >= 0 && left.1 < 0);
        if both { self.and(sign, signed) } else { self.or(sign, signed) }
    }

    /// Signed `term <= k`, for any integer `k`.
    pub fn at_most(&mut self, term: Term, k: i128) -> Term {
        let (lo, hi) = self.range(term);
        if k < lo.into() || k >= hi.into() {
            self.bool(k >= hi.into())
        } else {
            self.probe(term, Probe::AtMost(k as i64))
        }
    }

    /// Signed `term >= k`, for any integer `k`.
    pub fn at_least(&mut self, term: Term, k: i128) -> Term {
        let below = self.at_most(term, k - 1);
        self.not(below)
    }

    fn iff(&mut self, a: Term, b: Term) -> Term {
        let ((a, a_positive), (b, b_positive)) = (self.literal(a), self.literal(b));
        let same = match self.as_bool(b) {
            Some(true) => a,
            Some(false) => self.not(a),
            None if a == b => Term::TRUE,
            None => self.make(Op::Eq, Sort::Bool, &self.ordered(a, b)),
        };
        if a_positive == b_positive { same } else { self.not(same) }
    }

    fn probe(&mut self, term: Term, probe: Probe) -> Term {
        if let Some(&result) = self.probes.results.get(&(term, probe)) {
            return result;
        }
        let (op, k) = match probe {
            Probe::AtMost(k) => (Op::Sle, k),
            Probe::Equals(k) => (Op::Eq, k),
        };
        let constant = self.scalar(self.sort(term), k as u64);
        let simpler = self.nested(|terms| match probe {
            _ if matches!(terms.op(term), Op::Text(_)) => text::simplify_comparison(terms, op, term, constant),
            Probe::AtMost(k) => terms.simplify_at_most(term, k.into()),
            Probe::Equals(_) => terms.simplify_equals(term, constant),
        });
        let result = simpler.unwrap_or_else(|| self.finish(op, Sort::Bool, &[term, constant]));
        self.probes.results.insert((term, probe), result);
        let literal = self.matches(result, op) == Some([term, constant]);
        self.probes.by_term.entry((term, literal)).or_default().push((probe, result));
        result
    }

    fn simplify_at_most(&mut self, term: Term, k: i128) -> Option<Term> {
        let sort = self.sort(term);
        if let Some(sum) = self.cancelled(term) {
            return Some(self.at_most(sum, k));
        }
        if let Some(condition) = self.extreme_count(term, Probe::AtMost(k as i64)) {
            return Some(condition);
        }
        if k < 0
            && let Some(condition) = self.overflowing_abs(term, k)
        {
            return Some(condition);
        }
        let &[a, b] = self.args(term) else { return None };
        let (c, (lo, hi), (min, max)) = (i128::from(self.as_i64(b)?), self.range(a), sort.limits());
        let exact =
            |f: &dyn Fn(i128) -> i128| [lo, hi].iter().all(|&x| (min.into()..=max.into()).contains(&f(x.into())));
        match self.op(term) {
            Op::Add if exact(&|x| x + c) => Some(self.at_most(a, k - c)),
            Op::Mul if c > 0 && exact(&|x| x * c) => Some(self.at_most(a, k.div_euclid(c))),
            Op::Mul if c < 0 && exact(&|x| x * c) => Some(self.at_least(a, -k.div_euclid(-c))),
            Op::SDiv if c > 0 => Some(self.at_most(a, if k >= 0 { (k + 1) * c - 1 } else { k * c })),
            Op::AShr if (0..64).contains(&c) => Some(self.at_most(a, ((k + 1) << c) - 1)),
            _ => None,
        }
    }

    /// `term <= k` for a negative `k`, where `term` is an absolute value or a remainder of one. Only the least value
    /// has a negative absolute value, and an equality is far easier to solve.
    fn overflowing_abs(&mut self, term: Term, k: i128) -> Option<Term> {
        let (sort, remainder) = (self.sort(term), self.matches::<2>(term, Op::SRem));
        let [condition, negated, value] = self.matches(remainder.map_or(term, |args| args[0]), Op::Ite)?;
        self.expand(&[(negated, 1), (value, 1)], SHORT).filter(|sum| sum.atoms.is_empty() && sum.constant == 0)?;
        [-1, 0].into_iter().find(|&limit| self.at_most(value, limit) == condition)?;
        let least = self.scalar(sort, sort.limits().0 as u64);
        let result = remainder.map_or(least, |[_, divisor]| self.srem(least, divisor));
        let parts = [self.eq(value, least), self.at_most(result, k)];
        Some(self.all(&parts))
    }

    /// The normal form of a long sum, if nearly all of it cancels.
    fn cancelled(&mut self, term: Term) -> Option<Term> {
        if self.op(term) != Op::Add || self.expand(&[(term, 1)], SHORT).is_some() {
            return None;
        }
        let sum = self.cancel_cases(self.sort(term), self.expand(&[(term, 1)], LONG)?);
        (sum.atoms.len() <= MAX_ATOMS).then(|| self.build(self.sort(term), &sum))
    }

    fn simplify_equals(&mut self, term: Term, constant: Term) -> Option<Term> {
        let (sort, k) = (self.sort(term), self.as_i64(constant)?);
        let facts = self.facts(term).within(sort, k, k);
        if facts.is_empty() {
            return Some(Term::FALSE);
        }
        if let Some(condition) = self.extreme_count(term, Probe::Equals(k)) {
            return Some(condition);
        }
        match (self.op(term), self.args(term)) {
            (Op::Add | Op::Mul, _) => self.simplify_eq(term, constant),
            (Op::BitXor, &[a, b]) if k == 0 || self.is_const(b) => {
                let other = self.bit_xor(b, constant);
                Some(self.eq(a, other))
            }
            (Op::SDiv, &[_, b]) if self.as_i64(b)? > 0 => {
                let bounds = [self.at_least(term, k.into()), self.at_most(term, k.into())];
                Some(self.all(&bounds))
            }
            (Op::Ite, &[condition, a, b]) if self.is_const(a) || self.is_const(b) => {
                let (a, b) = (self.eq(a, constant), self.eq(b, constant));
                Some(self.ite(condition, a, b))
            }
            _ => None,
        }
    }

    fn simplify_eq(&mut self, a: Term, b: Term) -> Option<Term> {
        let sort = self.sort(a);
        for op in [Op::ZeroExtend, Op::SignExtend] {
            if let (Some([a]), Some([b])) = (self.matches(a, op), self.matches(b, op))
                && self.sort(a) == self.sort(b)
            {
                return Some(self.eq(a, b));
            }
        }
        if self.leaves(a) > 0 && self.leaves(b) > 0 {
            return None;
        }
        let mut sum = self.cancel_cases(sort, self.expand(&[(a, 1), (b, u64::MAX)], LONG)?);
        let target = std::mem::take(&mut sum.constant).wrapping_neg() & sort.mask();
        let twos = sum.atoms.iter().map(|atom| atom.1.trailing_zeros()).min().unwrap_or(64);
        if target.trailing_zeros() < twos {
            return Some(Term::FALSE);
        }
        let (left, right) = match *sum.atoms {
            [] => return Some(Term::TRUE),
            [(atom, factor)] if self.sort(atom) == Sort::Bool => {
                return Some(self.ite(atom, self.bool(factor == target), self.bool(target == 0)));
            }
            [(atom, factor)] if twos == 0 => (atom, self.scalar(sort, target.wrapping_mul(scalar::inverse(factor)))),
            [(x, f), (y, g)] if !self.is_const(b) && f.min(g) == 1 && f.max(g) == sort.mask() => {
                let constant = if f == 1 { target } else { target.wrapping_neg() };
                let left = self.build(sort, &Sum { atoms: [(x, 1)][..].into(), constant: 0 });
                let right = self.build(sort, &Sum { atoms: [(y, 1)][..].into(), constant });
                return Some(self.finish(Op::Eq, Sort::Bool, &self.ordered(left, right)));
            }
            _ if sum.atoms.len() <= MAX_ATOMS => {
                let flip = !self.is_const(b) && sort.signed(sum.atoms[0].1) < 0;
                let sign = if flip { u64::MAX } else { 1 };
                sum.atoms.iter_mut().for_each(|atom| atom.1 = atom.1.wrapping_mul(sign));
                (self.build(sort, &sum), self.scalar(sort, target.wrapping_mul(sign)))
            }
            _ => return None,
        };
        ((left, right) != (a, b)).then(|| self.eq(left, right))
    }

    fn simplify_sle(&mut self, a: Term, b: Term) -> Option<Term> {
        let sort = self.sort(a);
        let (min, max) = (i128::from(sort.limits().0), i128::from(sort.limits().1));
        let (left, right) = (self.range(a), self.range(b));
        let exact = i128::from(left.0) - i128::from(right.1) >= min && i128::from(left.1) - i128::from(right.0) <= max;
        let sum = self.expand(&[(a, 1), (b, u64::MAX)], if exact { LONG } else { SHORT })?;
        let offset = i128::from(sort.signed(sum.constant));
        if sum.atoms.is_empty() {
            // b + offset <= b is a matter of whether the sum wraps around.
            return Some(if offset > 0 { self.at_least(b, max - offset + 1) } else { self.at_least(b, min - offset) });
        }
        if !exact {
            return None;
        }
        let (mut lo, mut hi) = (offset, offset);
        for &(atom, factor) in &sum.atoms {
            let (range, factor) = (self.range(atom), i128::from(sort.signed(factor)));
            let ends = [range.0, range.1].map(|end| i128::from(end) * factor);
            (lo, hi) = (lo.checked_add(ends[0].min(ends[1]))?, hi.checked_add(ends[0].max(ends[1]))?);
        }
        (lo >= min && hi <= max && (hi <= 0 || lo > 0)).then(|| self.bool(hi <= 0))
    }
}
