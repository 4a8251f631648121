//! Joining two path conditions.

use std::sync::Arc;

use super::path::{Change, Step};
use super::{Op, PathCondition, Sort, Term, Terms};

/// How many case splits may go into showing that two paths cover their ancestor.
const SPLITS: u32 = 48;

impl PathCondition {
    /// The union of two disjoint paths, and a guard that within it holds exactly on `a`.
    pub fn merge(terms: &mut Terms, a: &PathCondition, b: &PathCondition) -> (PathCondition, Term) {
        let mut merged = a.clone();
        let mut other = b.trail.as_ref();
        let mut added = [Vec::new(), Vec::new()];
        while merged.trail.as_ref().map(Arc::as_ptr) != other.map(Arc::as_ptr) {
            let depth = |step: Option<&Arc<Step>>| step.map_or(0, |step| step.depth);
            let side = usize::from(depth(merged.trail.as_ref()) < depth(other));
            let step = [merged.trail.as_ref(), other][side].expect("the deeper trail has a step");
            added[side].extend(step.changes.iter().filter_map(|change| match change {
                Change::Added(conjunct) => Some(*conjunct),
                _ => None,
            }));
            if side == 0 {
                merged.undo();
            } else {
                other = other.and_then(|step| step.parent.as_ref());
            }
        }
        let [mut left, mut right] = added;
        let shared: Vec<_> = left.iter().copied().filter(|&term| a.contains(term) && b.contains(term)).collect();
        left.retain(|&term| a.contains(term) && !b.contains(term));
        right.retain(|&term| b.contains(term) && !a.contains(term));
        let (shared, guard, rest) = (terms.all(&shared), terms.all(&left), terms.all(&right));
        let mut feasible = merged.assume(terms, shared);
        let either = terms.or(guard, rest);
        if feasible && !merged.entails(terms, either, &mut { SPLITS }) {
            feasible = merged.assume(terms, either);
        }
        // Only two infeasible paths get here with a contradiction, and then either stands for both.
        if feasible { (merged, guard) } else { (a.clone(), Term::TRUE) }
    }

    /// Tries to show by cases that a condition holds on the whole path.
    fn entails(&self, terms: &mut Terms, condition: Term, splits: &mut u32) -> bool {
        if let Some(value) = self.truth(terms, condition) {
            return value;
        }
        let Some(left) = splits.checked_sub(1) else { return false };
        *splits = left;
        let Some(atom) = self.open_atom(terms, condition) else { return false };
        [atom, terms.not(atom)].into_iter().all(|case| {
            let mut path = self.clone();
            !path.assume(terms, case) || path.entails(terms, condition, splits)
        })
    }

    /// An undecided part of an undecided condition, with no connective at its top.
    fn open_atom(&self, terms: &mut Terms, mut condition: Term) -> Option<Term> {
        for _ in 0..SPLITS {
            let connective = matches!(terms.op(condition), Op::Not | Op::And | Op::Ite);
            if !connective || terms.sort(condition) != Sort::Bool {
                return Some(condition);
            }
            condition = terms.node(condition).args.clone().into_iter().find(|&arg| self.truth(terms, arg).is_none())?;
        }
        None
    }
}
