//! Boolean connectives and `ite`. A disjunction is a negated conjunction, so De Morgan's forms coincide.

use smallvec::SmallVec;

use super::{Op, Sort, Term, Terms};

/// A conjunction absorbs another up to this size, which keeps a long chain linear.
const MAX_FLAT: usize = 24;

/// The most constants in a tree of `ite` that an operation is pushed down to.
const MAX_LEAVES: u8 = 24;

type List = SmallVec<[Term; 8]>;

impl Terms {
    pub fn not(&mut self, a: Term) -> Term {
        match (self.as_bool(a), self.matches(a, Op::Not)) {
            (Some(value), _) => self.bool(!value),
            (_, Some([inner])) => inner,
            _ => self.intern(Op::Not, Sort::Bool, &[a]),
        }
    }

    /// The condition without an outer negation, and whether it had none.
    pub fn literal(&self, condition: Term) -> (Term, bool) {
        self.matches(condition, Op::Not).map_or((condition, true), |[inner]| (inner, false))
    }

    pub fn and(&mut self, a: Term, b: Term) -> Term {
        self.all(&[a, b])
    }

    pub fn or(&mut self, a: Term, b: Term) -> Term {
        self.any(&[a, b])
    }

    pub fn implies(&mut self, a: Term, b: Term) -> Term {
        let not_a = self.not(a);
        self.or(not_a, b)
    }

    pub fn any(&mut self, conditions: &[Term]) -> Term {
        let negated: List = conditions.iter().map(|&condition| self.not(condition)).collect();
        let none = self.all(&negated);
        self.not(none)
    }

    pub fn all(&mut self, conditions: &[Term]) -> Term {
        let mut parts = List::new();
        for &condition in conditions {
            match self.op(condition) {
                Op::Const(0) => return Term::FALSE,
                Op::Const(_) => {}
                Op::And if self.args(condition).len() < MAX_FLAT => parts.extend_from_slice(self.args(condition)),
                _ => parts.push(condition),
            }
        }
        parts.sort_unstable();
        parts.dedup();
        if parts.iter().any(|&part| self.denies(&parts, part)) {
            return Term::FALSE;
        }
        match *parts {
            [] => Term::TRUE,
            [only] => only,
            _ => self.nested(|terms| terms.resolve(&parts)).unwrap_or_else(|| self.make(Op::And, Sort::Bool, &parts)),
        }
    }

    /// Whether the sorted `parts` hold the negation of `condition`.
    fn denies(&self, parts: &[Term], condition: Term) -> bool {
        let negation = match self.literal(condition) {
            (_, true) => self.find(Op::Not, Sort::Bool, &[condition]),
            (inner, false) => Some(inner),
        };
        negation.is_some_and(|negation| parts.binary_search(&negation).is_ok())
    }

    /// The conditions that `term` says are not all true.
    fn clause(&self, term: Term) -> Option<&[Term]> {
        let [inner] = self.matches(term, Op::Not)?;
        (self.op(inner) == Op::And).then(|| self.args(inner))
    }

    /// Shortens or drops one clause of a conjunction by what the other parts say.
    fn resolve(&mut self, parts: &[Term]) -> Option<Term> {
        for (i, &part) in parts.iter().enumerate() {
            let Some(clause) = self.clause(part) else { continue };
            let open: List = clause.iter().copied().filter(|term| parts.binary_search(term).is_err()).collect();
            let replacement = if clause.iter().any(|&term| self.denies(parts, term)) {
                Term::TRUE
            } else if open.len() < clause.len() {
                let all = self.all(&open);
                self.not(all)
            } else {
                continue;
            };
            let mut parts = List::from(parts);
            parts[i] = replacement;
            return Some(self.all(&parts));
        }
        // !(p && c) && !(p && !c) is !p.
        let &[a, b] = parts else { return None };
        let (a, b) = (self.clause(a)?, self.clause(b)?);
        let (shared, own): (List, List) = a.iter().copied().partition(|term| b.binary_search(term).is_ok());
        if a.len() != b.len() || own.len() != 1 || !self.denies(b, own[0]) {
            return None;
        }
        let shared = self.all(&shared);
        Some(self.not(shared))
    }

    /// `condition ? a : b`, at any sort.
    pub fn ite(&mut self, condition: Term, a: Term, b: Term) -> Term {
        debug_assert_eq!((self.sort(condition), self.sort(a)), (Sort::Bool, self.sort(b)));
        if let Some(value) = self.as_bool(condition) {
            return if value { a } else { b };
        }
        let (condition, positive) = self.literal(condition);
        let (a, b) = if positive { (a, b) } else { (b, a) };
        let side = |term, side: usize| match self.matches::<3>(term, Op::Ite) {
            Some(args) if args[0] == condition => args[side],
            _ if term == condition => self.bool(side == 1),
            _ if self.literal(term).0 == condition => self.bool(side == 2),
            _ => term,
        };
        let (a, b) = (side(a, 1), side(b, 2));
        if a == b {
            return a;
        }
        self.nested(|terms| terms.simplify_ite(condition, a, b))
            .unwrap_or_else(|| self.make(Op::Ite, self.sort(a), &[condition, a, b]))
    }

    fn simplify_ite(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        if self.sort(a) == Sort::Bool {
            let negated = self.not(condition);
            return match (self.as_bool(a), self.as_bool(b)) {
                (Some(true), _) => Some(self.or(condition, b)),
                (Some(false), _) => Some(self.and(negated, b)),
                (_, Some(true)) => Some(self.or(negated, a)),
                (_, Some(false)) => Some(self.and(condition, a)),
                _ => (self.literal(a).0 == self.literal(b).0).then(|| self.eq(condition, a)),
            };
        }
        if self.matches(condition, Op::Eq).is_some_and(|sides| sides == [a, b] || sides == [b, a]) {
            return Some(b);
        }
        let (left, right) = (self.matches(a, Op::Ite), self.matches(b, Op::Ite));
        if let (Some([c, x, y]), Some(right)) = (left, right)
            && right == [c, y, x]
        {
            let same = self.eq(condition, c);
            return Some(self.ite(same, x, y));
        }
        for (inner, other, positive) in [(left, b, true), (right, a, false)] {
            let Some([c, x, y]) = inner.filter(|args| args[1..].contains(&other)) else { continue };
            let outer = if positive { condition } else { self.not(condition) };
            let (c, value) = if y == other { (c, x) } else { (self.not(c), y) };
            let both = self.and(outer, c);
            return Some(self.ite(both, value, other));
        }
        if self.sort(a).is_bv() { self.factor_ite(condition, a, b) } else { None }
    }

    /// Applies `op` at the leaves when the arguments choose among a few constants.
    pub(super) fn distribute(&mut self, op: Op, sort: Sort, args: &[Term]) -> Option<Term> {
        let leaves = args.iter().fold(1u8, |product, &arg| product.saturating_mul(self.leaves(arg)));
        if !(2..=MAX_LEAVES).contains(&leaves) {
            return None;
        }
        let position = args.iter().position(|&arg| self.leaves(arg) > 1)?;
        let [condition, a, b] = self.matches(args[position], Op::Ite)?;
        self.nested(|terms| {
            let [a, b] = [a, b].map(|side| {
                let mut args = List::from(args);
                args[position] = side;
                terms.apply(op, sort, &args)
            });
            Some(terms.ite(condition, a, b))
        })
    }

    /// [`Terms::make`], after trying [`Terms::distribute`].
    pub(super) fn finish(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        self.distribute(op, sort, args).unwrap_or_else(|| self.make(op, sort, args))
    }

    /// The arguments of a commutative operation in their normal order: by age, with a constant last.
    pub(super) fn ordered(&self, a: Term, b: Term) -> [Term; 2] {
        if (self.is_const(a), a) <= (self.is_const(b), b) { [a, b] } else { [b, a] }
    }
}
