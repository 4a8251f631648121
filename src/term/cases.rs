//! Sums of choices, as when each of many inputs adds one to exactly one of several tallies.
//!
//! With a condition read as 1 or 0, `!c` is `1 - c`, `c && d` is `c * d` and `c ? x : y` is `c * x + (1 - c) * y`.
//! Multiplied out, equal sums have the same products.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use super::compare::{LONG, Probe};
use super::linear::{MAX_ATOMS, SHORT, Sum};
use super::{Op, Sort, Term, Terms};

/// Sorted factors: conditions, and at most one bit-vector.
type Product = SmallVec<[Term; 4]>;

/// The steps allowed for multiplying out one atom.
const STEPS: usize = 96;

impl Terms {
    /// An equal sum with fewer atoms if multiplying out leaves one, or else the sum as it is.
    pub(super) fn cancel_cases(&self, sort: Sort, sum: Sum) -> Sum {
        if sum.atoms.iter().filter(|atom| matches!(self.op(atom.0), Op::And | Op::Ite)).count() < 2 {
            return sum;
        }
        let mut total = BTreeMap::from([(Product::new(), sum.constant)]);
        for &(atom, factor) in &sum.atoms {
            let Some(products) = self.multiply_out(atom, factor) else { return sum };
            for (product, factor) in products {
                let entry = total.entry(product).or_default();
                *entry = entry.wrapping_add(factor);
            }
        }
        let constant = total.remove(&Product::new()).unwrap_or(0) & sort.mask();
        total.retain(|_, factor| *factor & sort.mask() != 0);
        if total.len() >= sum.atoms.len() || total.keys().any(|product| product.len() > 1) {
            return sum;
        }
        Sum { atoms: total.into_iter().map(|(product, factor)| (product[0], factor & sort.mask())).collect(), constant }
    }

    /// A long count of conditions has its least or greatest value in one way only, so comparing with that is a
    /// conjunction. Z3 takes seconds to see this through an adder.
    pub(super) fn extreme_count(&mut self, term: Term, probe: Probe) -> Option<Term> {
        let (sort, (least, most)) = (self.sort(term), self.range(term));
        let (highest, holds) = match probe {
            Probe::Equals(k) | Probe::AtMost(k) if k == least => (false, true),
            Probe::Equals(k) if k == most => (true, true),
            Probe::AtMost(k) if k == most - 1 => (true, false),
            _ => return None,
        };
        if self.op(term) != Op::Add || self.expand(&[(term, 1)], SHORT).is_some_and(|it| it.atoms.len() <= MAX_ATOMS) {
            return None;
        }
        let sum = self.expand(&[(term, 1)], LONG)?;
        sum.atoms.iter().all(|atom| self.sort(atom.0) == Sort::Bool).then_some(())?;
        let steps = || sum.atoms.iter().map(|atom| i128::from(sort.signed(atom.1)));
        let end = |pick: fn(i128, i128) -> i128| {
            i128::from(sort.signed(sum.constant)) + steps().map(|step| pick(step, 0)).sum::<i128>()
        };
        // Equal ends also show that the sum never wraps around.
        ((end(i128::min), end(i128::max)) == (least.into(), most.into())).then_some(())?;
        let side = |(atom, step): (&(Term, u64), i128)| if (step > 0) == highest { atom.0 } else { self.not(atom.0) };
        let sides: Vec<_> = sum.atoms.iter().zip(steps()).map(side).collect();
        let all = self.all(&sides);
        Some(if holds { all } else { self.not(all) })
    }

    fn multiply_out(&self, atom: Term, factor: u64) -> Option<Vec<(Product, u64)>> {
        // Each entry is a coefficient, the factors that are final, and those still to open.
        let (mut products, mut pending) = (Vec::new(), vec![(factor, Product::new(), Product::from_elem(atom, 1))]);
        for _ in 0..STEPS {
            let Some((factor, mut done, mut open)) = pending.pop() else { return Some(products) };
            let Some(term) = open.pop() else {
                done.sort_unstable();
                done.dedup();
                products.push((done, factor));
                continue;
            };
            let mut add = |times: u64, more: &[Term]| {
                if times != 0 {
                    pending.push((
                        factor.wrapping_mul(times),
                        done.clone(),
                        open.iter().chain(more).copied().collect(),
                    ));
                }
            };
            match (self.op(term), self.args(term)) {
                (Op::Const(bits), _) => add(bits, &[]),
                (Op::Not, condition) => {
                    [(1, &[][..]), (u64::MAX, condition)].into_iter().for_each(|(times, more)| add(times, more))
                }
                (Op::And, conditions) => add(1, conditions),
                (Op::Ite, &[condition, x, y]) => {
                    add(1, &[condition, x]);
                    add(u64::MAX, &[condition, y]);
                    add(1, &[y]);
                }
                (Op::Add, &[x, y]) => [x, y].into_iter().for_each(|part| add(1, &[part])),
                (Op::Mul, &[x, y]) if self.is_const(y) => add(self.as_bits(y)?, &[x]),
                _ => {
                    done.push(term);
                    pending.push((factor, done, open));
                }
            }
        }
        None
    }
}
