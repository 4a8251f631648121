//! Independent slices: conjuncts that share no variable can be solved apart.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::job::meter::{self, cost};
use crate::term::{Term, Terms, Var};

/// Remembers the variables of each conjunct.
#[derive(Default)]
pub struct Slicer {
    variables: FxHashMap<Term, Box<[Var]>>,
}

impl Slicer {
    /// The groups of connected conjuncts that hold a wanted one, each in the given order.
    pub fn groups(&mut self, terms: &Terms, conjuncts: &[Term], wanted: impl Fn(Term) -> bool) -> Vec<Vec<Term>> {
        meter::charge(cost::TERM_LOOKUP * (3 * conjuncts.len() as u64));
        let mut users: FxHashMap<Var, SmallVec<[usize; 4]>> = FxHashMap::default();
        for (position, &conjunct) in conjuncts.iter().enumerate() {
            for &variable in
                self.variables.entry(conjunct).or_insert_with(|| terms.variables(&[conjunct]).into()).iter()
            {
                users.entry(variable).or_default().push(position);
            }
        }
        let (mut groups, mut taken) = (Vec::new(), vec![false; conjuncts.len()]);
        for start in (0..conjuncts.len()).rev() {
            if taken[start] || !wanted(conjuncts[start]) {
                continue;
            }
            let (mut group, mut pending) = (Vec::new(), vec![start]);
            while let Some(position) = pending.pop() {
                if !std::mem::replace(&mut taken[position], true) {
                    group.push(position);
                    let variables = self.variables[&conjuncts[position]].iter();
                    pending.extend(variables.filter_map(|variable| users.remove(variable)).flatten());
                }
            }
            group.sort_unstable();
            groups.push(group.into_iter().map(|position| conjuncts[position]).collect());
        }
        groups
    }
}
