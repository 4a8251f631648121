//! Turning symbolic values into concrete facts, by branching.

use super::{ObjId, Step, Stop, Value, Vm};
use crate::job::{Assumption, BranchKind};
use crate::term::Term;

impl Vm<'_> {
    /// The condition's value on this path, if that is known without a solver.
    pub fn truth(&mut self, condition: Term) -> Option<bool> {
        let (literal, positive) = self.terms.literal(condition);
        let implied = self.state.implied.get(&literal).map(|&value| value == positive);
        implied.or_else(|| self.state.path.truth(self.terms, condition))
    }

    /// The condition's value, forking if it may have both. Call it before changing the state.
    pub fn decide(&mut self, condition: Term) -> Step<bool> {
        self.truth(condition).ok_or(Stop::Branch(condition, BranchKind::Program))
    }

    /// Like [`Vm::decide`], for a split that the program itself does not make. The true side goes first.
    pub fn choose(&mut self, condition: Term) -> Step<bool> {
        self.state.path.truth(self.terms, condition).ok_or(Stop::Branch(condition, BranchKind::Choice))
    }

    /// Keeps only the inputs for which the condition holds. Call it before changing the state.
    pub fn require(&mut self, condition: Term) -> Step<()> {
        match self.truth(condition) {
            Some(true) => Ok(()),
            Some(false) => Err(Stop::AssumptionFailed),
            None => Err(Stop::Assume(condition)),
        }
    }

    /// Signed bounds of an int or long on this path.
    pub fn range(&mut self, value: Value) -> Step<(i64, i64)> {
        match value {
            Value::Int(value) => Ok((value.into(), value.into())),
            Value::Long(value) => Ok((value, value)),
            Value::Sym(term) => Ok(self.state.path.range(self.terms, term)),
            _ => Err(self.ill_typed()),
        }
    }

    /// The concrete value of an int or long, by choice branches.
    pub fn pin(&mut self, value: Value) -> Step<i64> {
        Ok(self.narrow_range(value, |_, _, _| false)?.0)
    }

    pub fn pin_int(&mut self, value: Value) -> Step<i32> {
        Ok(self.pin(value)? as i32)
    }

    /// Binary search by choice branches, until one value is left or `enough` accepts the range. A wide range is
    /// split near zero, so small values come first and cost few branches.
    pub fn narrow_range(&mut self, value: Value, enough: impl Fn(&Self, i64, i64) -> bool) -> Step<(i64, i64)> {
        let (mut lo, mut hi) = self.range(value)?;
        while lo < hi && !enough(self, lo, hi) {
            let (term, wide) = (self.term(value)?, hi.abs_diff(lo) > 64);
            let middle = (i128::from(lo) + i128::from(hi)).div_euclid(2);
            // The last value of the lower part, and whether the upper part is nearer to zero.
            let (split, upper_first) = match (lo, hi) {
                (..0, 0..) => (-1, true),
                (0.., _) if wide => (middle.min(2 * i128::from(lo) + 3), false),
                (_, ..0) if wide => (middle.max(2 * i128::from(hi) - 3), true),
                _ => (middle, false),
            };
            let lower = self.terms.at_most(term, split);
            let first = if upper_first { self.terms.not(lower) } else { lower };
            if self.choose(first)? != upper_first { hi = split as i64 } else { lo = split as i64 + 1 }
        }
        Ok((lo, hi))
    }

    /// The object that a reference names, or null; a guarded set is split by choice branches.
    #[inline]
    pub fn reference(&mut self, value: Value) -> Step<ObjId> {
        match value {
            Value::Ref(id) => Ok(id),
            _ => self.choose_reference(value),
        }
    }

    fn choose_reference(&mut self, value: Value) -> Step<ObjId> {
        let Value::Either(index) = value else { return Err(self.ill_typed()) };
        let mut open = self.session.alternatives(index).to_vec();
        open.retain(|&(guard, _)| self.truth(guard) != Some(false));
        let (&(_, last), others) = open.split_last().ok_or(Stop::AssumptionFailed)?;
        for &(guard, id) in others {
            if self.truth(guard) == Some(true) || self.choose(guard)? {
                return Ok(id);
            }
        }
        Ok(last)
    }

    /// A reference as guarded objects.
    pub fn guarded(&self, value: Value) -> Step<Vec<(Term, ObjId)>> {
        match value {
            Value::Ref(id) => Ok(vec![(self.terms.bool(true), id)]),
            Value::Either(index) => Ok(self.session.alternatives(index).to_vec()),
            _ => Err(self.ill_typed()),
        }
    }

    /// The condition that a reference names an object that passes `test`.
    pub fn refers_to(&mut self, value: Value, mut test: impl FnMut(&mut Self, ObjId) -> Step<Term>) -> Step<Term> {
        let (mut passing, mut always) = (Vec::new(), true);
        for (guard, id) in self.guarded(value)? {
            let passes = test(self, id)?;
            always &= self.terms.as_bool(passes) == Some(true);
            passing.push(self.terms.and(guard, passes));
        }
        Ok(if always { self.terms.bool(true) } else { self.terms.any(&passing) })
    }

    /// Notes something that a safe verdict will rest on.
    pub fn rely_on(&mut self, assumption: Assumption) {
        self.session.assumptions.insert(assumption);
    }

    /// Notes that this path covers more than the program can do.
    pub fn approximate(&mut self, what: &'static str) {
        self.state.approximated.get_or_insert(what);
    }

    /// Notes that this path was picked from several that are not explored.
    pub fn guess(&mut self, what: &'static str) {
        self.state.guessed.get_or_insert(what);
    }
}
