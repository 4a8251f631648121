//! The path condition: a persistent conjunction that keeps an interval for each compared term.
//!
//! Its conjuncts are always equivalent to everything assumed. The rest of its state only restates them.

use std::sync::Arc;

use rpds::{HashTrieMap, RedBlackTreeSetSync};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::compare::Probe;
use super::value::fresh_stamp;
use super::{Facts, Op, Sort, Term, Terms};
use crate::job::meter::{self, cost};

type Map<V> = HashTrieMap<Term, V, archery::ArcTK, FxBuildHasher>;

/// How many nodes of a condition are examined under the path's intervals.
const FUEL: u32 = 128;

/// Substitution goes this far down a deep term, and through all of a term that is at most this deep.
const REACH: u32 = 24;

#[derive(Clone, Default)]
pub struct PathCondition {
    conjuncts: RedBlackTreeSetSync<Term>,
    /// The interval of a bit-vector, which conjuncts state, or the value of a Boolean.
    bounds: Map<(i64, i64)>,
    /// Covers the variables of every bounded term.
    bounded_variables: u64,
    /// Terms known to equal a constant.
    pins: Map<Term>,
    /// Paths with one stamp have the same pins.
    pin_stamp: u64,
    /// Covers the variables of every pinned term.
    pinned_variables: u64,
    pub(super) trail: Option<Arc<Step>>,
}

/// What one assumption changed, so that a merge can go back to a common ancestor.
pub(super) struct Step {
    pub parent: Option<Arc<Step>>,
    pub depth: usize,
    pub changes: Vec<Change>,
}

impl Drop for Step {
    fn drop(&mut self) {
        while let Some(mut parent) = self.parent.take().and_then(Arc::into_inner) {
            self.parent = parent.parent.take();
        }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Change {
    /// Holds the bounds from before.
    Bounded(Term, Option<(i64, i64)>),
    Pinned(Term),
    Added(Term),
    Removed(Term),
}

impl PathCondition {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.conjuncts.size()
    }

    /// Oldest term first.
    pub fn conjuncts(&self) -> impl Iterator<Item = Term> + '_ {
        self.conjuncts.iter().copied()
    }

    pub fn contains(&self, conjunct: Term) -> bool {
        self.conjuncts.contains(&conjunct)
    }

    /// Adds a condition. False means that the path is infeasible and must be dropped; true promises nothing.
    pub fn assume(&mut self, terms: &mut Terms, condition: Term) -> bool {
        let mut update = Update { path: self, terms, changes: Vec::new(), pending: vec![condition] };
        let mut feasible = true;
        while feasible && let Some(condition) = update.pending.pop() {
            feasible = update.assume(condition);
        }
        let changes = update.changes;
        if !changes.is_empty() {
            let depth = self.trail.as_ref().map_or(1, |step| step.depth + 1);
            self.trail = Some(Arc::new(Step { parent: self.trail.take(), depth, changes }));
        }
        feasible
    }

    /// The condition's value on the whole path, if that is cheap to see. It always is for what was assumed.
    pub fn truth(&self, terms: &mut Terms, condition: Term) -> Option<bool> {
        self.recorded(terms, condition).or_else(|| {
            let simpler = self.simplify(terms, condition);
            self.by_intervals(terms, simpler)
                .or_else(|| if simpler == condition { None } else { self.by_intervals(terms, condition) })
        })
    }

    /// Signed bounds of a bit-vector on this path. They reflect each comparison of this very term with a constant
    /// whose [`PathCondition::truth`] is known.
    pub fn range(&self, terms: &mut Terms, term: Term) -> (i64, i64) {
        let simpler = self.simplify(terms, term);
        let own = self.facts(terms, term);
        let other = if simpler == term { own } else { self.facts(terms, simpler) };
        let (mut lo, mut hi) = (own.lo.max(other.lo), own.hi.min(other.hi));
        // A literal comparison is in the bounds already, unless substitution has changed it.
        let counts = [false, true]
            .map(|literal| if literal && simpler == term { 0 } else { terms.probes.of(term, literal).len() });
        for (literal, i) in [false, true]
            .into_iter()
            .flat_map(|literal| (0..counts[usize::from(literal)]).rev().map(move |i| (literal, i)))
        {
            match terms.probes.of(term, literal)[i] {
                _ if lo >= hi => break,
                (Probe::AtMost(k), condition) if (lo..hi).contains(&k) => match self.truth(terms, condition) {
                    Some(true) => hi = k,
                    Some(false) => lo = k + 1,
                    None => {}
                },
                (Probe::Equals(k), condition) if (lo..=hi).contains(&k) => match self.truth(terms, condition) {
                    Some(true) => (lo, hi) = (k, k),
                    Some(false) if k == lo => lo += 1,
                    Some(false) if k == hi => hi -= 1,
                    _ => {}
                },
                _ => {}
            }
        }
        // Bounds cross only on an infeasible path, where any answer is right.
        (lo.min(hi), hi)
    }

    /// An equal term on this path, with constants in place of the terms known to equal them.
    pub fn simplify(&self, terms: &mut Terms, term: Term) -> Term {
        if terms.variable_bits(term) & self.pinned_variables == 0 {
            return term;
        }
        let (stamp, mut done) = std::mem::take(&mut terms.pinned);
        if stamp != self.pin_stamp {
            done = FxHashMap::default();
        }
        let skipped = REACH + 1..terms.depth(term).saturating_sub(REACH);
        let result = terms.rewrite(term, &mut done, |terms, term| {
            let untouched = terms.variable_bits(term) & self.pinned_variables == 0;
            if untouched {
                Some(term)
            } else {
                self.pins.get(&term).copied().or(skipped.contains(&terms.depth(term)).then_some(term))
            }
        });
        terms.pinned = (self.pin_stamp, done);
        result
    }

    fn recorded(&self, terms: &Terms, condition: Term) -> Option<bool> {
        let (atom, positive) = terms.literal(condition);
        terms.as_bool(condition).or_else(|| self.bounds.get(&atom).map(|&(value, _)| (value == 1) == positive))
    }

    fn by_intervals(&self, terms: &Terms, condition: Term) -> Option<bool> {
        self.facts(terms, condition).constant(Sort::Bool).map(|bit| bit == 1)
    }

    fn facts(&self, terms: &Terms, term: Term) -> Facts {
        let mut fuel = FUEL;
        let facts = self.facts_within(terms, term, 32, &mut fuel);
        meter::charge(cost::TERM_VISIT * 2 * u64::from(1 + FUEL - fuel));
        facts
    }

    fn facts_within(&self, terms: &Terms, term: Term, depth: u8, fuel: &mut u32) -> Facts {
        let (node, mut facts) = (terms.node(term), terms.facts(term));
        let relevant = terms.variable_bits(term) & self.bounded_variables != 0 || terms.has_math(term);
        if !relevant || !node.sort.is_scalar() {
            return facts;
        }
        let bounds = if terms.was_bounded(term) { self.bounds.get(&term) } else { None };
        let opaque = node.args.is_empty() || matches!(node.op, Op::Text(_) | Op::Math(_) | Op::Select);
        if !opaque && depth > 0 && *fuel > 0 && bounds.is_none_or(|(lo, hi)| lo < hi) {
            *fuel -= 1;
            let (mut args, mut changed) = (SmallVec::<[Facts; 4]>::new(), false);
            for &arg in &node.args {
                let within = self.facts_within(terms, arg, depth - 1, fuel);
                changed |= within != terms.facts(arg);
                args.push(within);
            }
            if changed {
                let derived = Facts::of(node.op, node.sort, terms.sort(node.args[0]), &args);
                facts =
                    Some(derived.within(node.sort, facts.lo, facts.hi)).filter(|it| !it.is_empty()).unwrap_or(facts);
            }
        }
        // An infeasible path may leave no value; the stated bounds alone are then as good as any.
        bounds.map_or(facts, |&(lo, hi)| {
            Some(facts.within(node.sort, lo, hi))
                .filter(|facts| !facts.is_empty())
                .unwrap_or_else(|| Facts::between(node.sort, lo, hi))
        })
    }

    /// Takes back the last assumption.
    pub(super) fn undo(&mut self) {
        let Some(step) = self.trail.take() else { return };
        for &change in step.changes.iter().rev() {
            match change {
                Change::Bounded(term, Some(bounds)) => self.bounds.insert_mut(term, bounds),
                Change::Bounded(term, None) => drop(self.bounds.remove_mut(&term)),
                Change::Pinned(term) => {
                    self.pins.remove_mut(&term);
                    self.pin_stamp = fresh_stamp();
                }
                Change::Added(conjunct) => drop(self.conjuncts.remove_mut(&conjunct)),
                Change::Removed(conjunct) => self.conjuncts.insert_mut(conjunct),
            }
        }
        if self.pins.is_empty() {
            self.pinned_variables = 0;
        }
        self.trail = step.parent.clone();
    }
}

/// One call of [`PathCondition::assume`]. Its methods return false on a contradiction.
struct Update<'a> {
    path: &'a mut PathCondition,
    terms: &'a mut Terms,
    changes: Vec<Change>,
    pending: Vec<Term>,
}

impl Update<'_> {
    fn assume(&mut self, original: Term) -> bool {
        if let Some(value) = self.path.recorded(self.terms, original) {
            return value;
        }
        let condition = self.path.simplify(self.terms, original);
        let feasible = self.path.truth(self.terms, original).unwrap_or_else(|| self.constrain(condition));
        // Recording comes last, or the condition would look redundant.
        for condition in [original, condition] {
            let (atom, positive) = self.terms.literal(condition);
            if feasible && self.path.recorded(self.terms, condition).is_none() {
                self.set_bounds(atom, (positive.into(), positive.into()));
            }
        }
        feasible
    }

    fn constrain(&mut self, condition: Term) -> bool {
        let (atom, positive) = self.terms.literal(condition);
        let node = self.terms.node(atom).clone();
        let constant = node.args.last().and_then(|&last| self.terms.as_i64(last));
        match (node.op, node.args.as_slice(), constant) {
            (Op::And, parts, _) if positive => self.pending.extend(parts.iter().rev()),
            (Op::And, parts, _) => {
                let mut open = parts.iter().filter(|&&part| self.path.truth(self.terms, part) != Some(true));
                match (open.next(), open.next()) {
                    (None, _) => return false,
                    (Some(&only), None) => self.pending.push(self.terms.not(only)),
                    _ => self.add(condition),
                }
            }
            (Op::Sle, &[term, _], Some(k)) if positive => return self.confine(term, i64::MIN, k),
            (Op::Sle, &[term, _], Some(k)) => return self.confine(term, k + 1, i64::MAX),
            (Op::Eq, &[term, _], Some(k)) if self.terms.sort(term).is_bv() => {
                let Facts { lo, hi, .. } = self.path.facts(self.terms, term);
                match positive {
                    true => return self.bound(term, k, k),
                    false if k == lo && k < hi => return self.bound(term, k + 1, i64::MAX),
                    false if k == hi && k > lo => return self.bound(term, i64::MIN, k - 1),
                    false => self.add(condition),
                }
            }
            (op, args, _) => {
                self.add(condition);
                match (op, args) {
                    (Op::Var(_), _) => self.pin(atom, self.terms.bool(positive)),
                    (Op::Eq, &[term, value]) if positive && self.terms.is_const(value) => self.pin(term, value),
                    (Op::FEq, &[term, value]) if positive && self.terms.as_f64(value).is_some_and(|k| k != 0.0) => {
                        self.pin(term, value);
                    }
                    _ => {}
                }
            }
        }
        true
    }

    /// Bounds a term, or better its base, so that `n - 1 > 0` and `n - 2 > 0` replace each other.
    fn confine(&mut self, term: Term, lo: i64, hi: i64) -> bool {
        let (base, offset) = self.terms.split_offset(term);
        if offset == 0 {
            return self.bound(term, lo, hi);
        }
        let sort = self.terms.sort(term);
        let (min, max) = sort.limits();
        let [first, last] = [lo.max(min), hi.min(max)].map(|end| sort.signed(end.wrapping_sub(offset) as u64));
        // When the base's values wrap around, they are `first..=max` and `min..=last`.
        match self.path.facts(self.terms, base) {
            _ if first <= last => self.bound(base, first, last),
            facts if facts.lo > last => self.bound(base, first, max),
            facts if facts.hi < first => self.bound(base, min, last),
            _ => self.bound(term, lo, hi),
        }
    }

    fn bound(&mut self, term: Term, lo: i64, hi: i64) -> bool {
        let sort = self.terms.sort(term);
        let old = self.path.bounds.get(&term).copied().unwrap_or(self.terms.range(term));
        let (mut lo, mut hi) = (lo.max(old.0), hi.min(old.1));
        let mut stale = self.statements(term, old);
        for step in [1, -1] {
            while lo < hi
                && let Some(hole) = self.hole(term, if step == 1 { lo } else { hi })
            {
                stale.push(hole);
                *(if step == 1 { &mut lo } else { &mut hi }) += step;
            }
        }
        if lo > hi || (lo == hi && self.hole(term, lo).is_some()) {
            return false;
        }
        let fresh = self.statements(term, (lo, hi));
        for conjunct in stale {
            if !fresh.contains(&conjunct) && self.path.contains(conjunct) {
                self.path.conjuncts.remove_mut(&conjunct);
                self.changes.push(Change::Removed(conjunct));
            }
        }
        fresh.into_iter().for_each(|conjunct| self.add(conjunct));
        self.set_bounds(term, (lo, hi));
        if lo == hi {
            let value = self.terms.scalar(sort, lo as u64);
            self.pin(term, value);
        }
        true
    }

    /// The conjunct `term != k`, if there is one.
    fn hole(&self, term: Term, k: i64) -> Option<Term> {
        let sort = self.terms.sort(term);
        let k = self.terms.find(Op::Const(k as u64 & sort.mask()), sort, &[])?;
        let equal = self.terms.find(Op::Eq, Sort::Bool, &[term, k])?;
        self.terms.find(Op::Not, Sort::Bool, &[equal]).filter(|&hole| self.path.contains(hole))
    }

    /// The conjuncts that state an interval.
    fn statements(&mut self, term: Term, (lo, hi): (i64, i64)) -> SmallVec<[Term; 2]> {
        let (sort, (min, max)) = (self.terms.sort(term), self.terms.range(term));
        let compare = |terms: &mut Terms, op, k: i64| {
            let k = terms.scalar(sort, k as u64);
            terms.intern(op, Sort::Bool, &[term, k])
        };
        let mut statements = SmallVec::new();
        if lo == hi {
            statements.push(compare(self.terms, Op::Eq, lo));
            return statements;
        }
        if lo > min {
            let below = compare(self.terms, Op::Sle, lo - 1);
            statements.push(self.terms.not(below));
        }
        if hi < max {
            statements.push(compare(self.terms, Op::Sle, hi));
        }
        statements
    }

    fn pin(&mut self, term: Term, value: Term) {
        if self.path.pins.contains_key(&term) {
            return;
        }
        self.path.pins.insert_mut(term, value);
        self.path.pin_stamp = fresh_stamp();
        self.path.pinned_variables |= self.terms.variable_bits(term);
        self.changes.push(Change::Pinned(term));
        if let (Op::SignExtend | Op::ZeroExtend, &[inner]) = (self.terms.op(term), self.terms.args(term)) {
            let value = self.terms.extract(value, 0, self.terms.sort(inner).width());
            self.pin(inner, value);
        }
    }

    fn set_bounds(&mut self, term: Term, bounds: (i64, i64)) {
        self.changes.push(Change::Bounded(term, self.path.bounds.get(&term).copied()));
        self.path.bounds.insert_mut(term, bounds);
        self.path.bounded_variables |= self.terms.variable_bits(term);
        self.terms.note_bounded(term);
    }

    fn add(&mut self, conjunct: Term) {
        if !self.path.contains(conjunct) {
            self.path.conjuncts.insert_mut(conjunct);
            self.changes.push(Change::Added(conjunct));
        }
    }
}
