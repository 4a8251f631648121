//! Sums. A short one has a normal form: multiples of atoms by age, then the constant.
//!
//! A long one stays as it was built, so that each addition costs O(1), and is expanded only to compare it.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::{Op, Sort, Term, Terms};

/// The most atoms in a normal form.
pub(super) const MAX_ATOMS: usize = 8;

/// Enough steps to expand two normal forms.
pub(super) const SHORT: usize = 4 * MAX_ATOMS + 4;

/// A sum of multiples, modulo the sort's size. A Boolean atom stands for 1 when true and 0 when false.
#[derive(Default)]
pub(super) struct Sum {
    /// Oldest first.
    pub atoms: SmallVec<[(Term, u64); MAX_ATOMS]>,
    pub constant: u64,
}

impl Terms {
    pub fn add(&mut self, a: Term, b: Term) -> Term {
        self.combine(a, b, 1)
    }

    pub fn sub(&mut self, a: Term, b: Term) -> Term {
        self.combine(a, b, u64::MAX)
    }

    pub fn neg(&mut self, a: Term) -> Term {
        // Negating each multiple would hide from Z3 that the two sums share their multipliers.
        let sort = self.sort(a);
        let multiplies =
            |&(atom, factor): &(Term, u64)| self.sort(atom) == sort && sort.signed(factor).unsigned_abs() > 1;
        if self.op(a) == Op::Add && self.expand(&[(a, 1)], SHORT).is_some_and(|sum| sum.atoms.iter().any(multiplies)) {
            let minus_one = self.scalar(sort, u64::MAX);
            return self.make(Op::Mul, sort, &[a, minus_one]);
        }
        self.scale(a, u64::MAX)
    }

    pub fn mul(&mut self, a: Term, b: Term) -> Term {
        debug_assert_eq!(self.sort(a), self.sort(b));
        let [a, b] = self.ordered(a, b);
        match self.as_bits(b) {
            Some(factor) if factor == self.sort(a).mask() => self.neg(a),
            Some(factor) => self.scale(a, factor),
            None => self.finish(Op::Mul, self.sort(a), &[a, b]),
        }
    }

    pub(super) fn scale(&mut self, a: Term, factor: u64) -> Term {
        let zero = self.scalar(self.sort(a), 0);
        self.combine(zero, a, factor)
    }

    /// The term as a base plus a constant.
    pub fn split_offset(&self, term: Term) -> (Term, i64) {
        let split = self.matches(term, Op::Add).and_then(|[base, offset]| Some((base, self.as_i64(offset)?)));
        split.unwrap_or((term, 0))
    }

    /// `a + factor * b`.
    fn combine(&mut self, a: Term, b: Term, factor: u64) -> Term {
        let sort = self.sort(a);
        debug_assert_eq!(sort, self.sort(b));
        if let Some(sum) = self.expand(&[(a, 1), (b, factor)], SHORT).filter(|sum| sum.atoms.len() <= MAX_ATOMS) {
            return self.build(sort, &sum);
        }
        let mut sum = Sum::default();
        for (term, factor) in [(a, 1), (b, factor & sort.mask())] {
            let (base, offset) = self.as_i64(term).map_or(self.split_offset(term), |value| (term, value));
            sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(offset as u64));
            if !self.is_const(base) {
                sum.atoms.push((base, factor));
            }
        }
        sum.atoms.sort_unstable();
        self.build(sort, &sum)
    }

    /// One step of expansion: the term as a sum of older terms, unless it is an atom.
    fn summands(&self, term: Term) -> Option<Sum> {
        let node = self.node(term);
        let (atoms, constant): (&[(Term, u64)], u64) = match (node.op, node.args.as_slice()) {
            _ if node.sort == Sort::Bool => return None,
            (Op::Const(bits), _) => (&[], bits),
            (Op::Add, &[a, b]) => match self.as_bits(b) {
                Some(bits) => (&[(a, 1)], bits),
                None => (&[(a, 1), (b, 1)], 0),
            },
            (Op::Mul, &[a, b]) => (&[(a, self.as_bits(b)?)], 0),
            (Op::Ite, &[c, a, b]) => (&[(c, self.as_bits(a)?.wrapping_sub(self.as_bits(b)?))], self.as_bits(b)?),
            _ => return None,
        };
        Some(Sum { atoms: atoms.into(), constant })
    }

    /// Adds up multiples of terms in at most `steps` steps. The newest term goes first, so what two operands
    /// share cancels before it is opened.
    pub(super) fn expand(&self, parts: &[(Term, u64)], mut steps: usize) -> Option<Sum> {
        let mask = self.sort(parts[0].0).mask();
        let mut sum = Sum::default();
        let mut pending: std::collections::BinaryHeap<_> = parts.iter().copied().collect();
        while let Some((term, mut factor)) = pending.pop() {
            while let Some(&(_, more)) = pending.peek().filter(|next| next.0 == term) {
                factor = factor.wrapping_add(more);
                pending.pop();
            }
            if factor & mask == 0 {
                continue;
            }
            let Some(inner) = self.summands(term) else {
                sum.atoms.push((term, factor & mask));
                continue;
            };
            steps = steps.checked_sub(1)?;
            sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(inner.constant)) & mask;
            pending.extend(inner.atoms.iter().map(|&(atom, inner)| (atom, factor.wrapping_mul(inner))));
        }
        sum.atoms.reverse();
        Some(sum)
    }

    pub(super) fn build(&mut self, sort: Sort, sum: &Sum) -> Term {
        let choice = |terms: &mut Self, condition, step: u64, base: u64| {
            let sides = [base.wrapping_add(step), base].map(|bits| terms.scalar(sort, bits));
            terms.make(Op::Ite, sort, &[condition, sides[0], sides[1]])
        };
        if let [(atom, factor)] = *sum.atoms
            && self.sort(atom) == Sort::Bool
        {
            return choice(self, atom, factor, sum.constant);
        }
        let mut total = None;
        for &(atom, factor) in &sum.atoms {
            let multiple = if self.sort(atom) == Sort::Bool {
                choice(self, atom, factor, 0)
            } else if factor & sort.mask() == 1 {
                atom
            } else {
                let factor = self.scalar(sort, factor);
                self.make(Op::Mul, sort, &[atom, factor])
            };
            total = Some(total.map_or(multiple, |total| self.make(Op::Add, sort, &self.ordered(total, multiple))));
        }
        let constant = self.scalar(sort, sum.constant);
        match total {
            None => constant,
            Some(total) if sum.constant & sort.mask() == 0 => total,
            Some(total) => self.make(Op::Add, sort, &[total, constant]),
        }
    }

    /// Rewrites `c ? t + x : t + y` to `t + (c ? x : y)`, so that a counter in merged states stays a sum.
    pub(super) fn factor_ite(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        let sort = self.sort(a);
        let [mut shared, mut left, mut right] = <[Sum; 3]>::default();
        let mut pending = BTreeMap::from([(a, [1, 0]), (b, [0, 1])]);
        let mut steps = 2 * SHORT;
        while let Some((term, factors)) = pending.pop_last() {
            let factors = factors.map(|factor: u64| factor & sort.mask());
            if factors[0] == factors[1] && !self.is_const(term) {
                shared.atoms.extend((factors[0] != 0).then_some((term, factors[0])));
                continue;
            }
            let inner = self.summands(term);
            steps = steps.checked_sub(1)?;
            for (side, sum) in [&mut left, &mut right].into_iter().enumerate() {
                let Some(inner) = &inner else {
                    sum.atoms.insert_many(0, (factors[side] != 0).then_some((term, factors[side])));
                    continue;
                };
                sum.constant = sum.constant.wrapping_add(factors[side].wrapping_mul(inner.constant));
                for &(atom, factor) in &inner.atoms {
                    let total = &mut pending.entry(atom).or_default()[side];
                    *total = total.wrapping_add(factors[side].wrapping_mul(factor));
                }
            }
        }
        if shared.atoms.is_empty() || left.atoms.len() + right.atoms.len() > 4 {
            return None;
        }
        shared.atoms.reverse();
        let [shared, left, right] = [shared, left, right].map(|sum| self.build(sort, &sum));
        let choice = self.ite(condition, left, right);
        Some(self.add(shared, choice))
    }
}
