//! Infers class invariants: guesses many clauses, and weakens those that a method may break until none does.

use std::collections::BTreeSet;

use super::candidates::{self, Candidate};
use super::writers::{Root, Writers};
use crate::program::ir::{Arg, Insn, Number};
use crate::program::{ClassId, MethodId};
use crate::prove::analysis::{Clause, Surveyor};
use crate::prove::usage::Usage;

/// A top-level class and those nested in it share one inference, if they are no more than this.
const LARGEST_GROUP: usize = 6;
/// In units of the analysis. With more work than this, the classes get no invariant.
const BUDGET: u64 = 6_000_000;

/// The classes whose invariants are inferred together with that of `class`, so that each may rest on the others.
pub fn group(usage: &Usage, class: ClassId) -> Vec<ClassId> {
    let nest = usage.nest(class);
    if nest.len() <= LARGEST_GROUP && nest.contains(&class) { nest.to_vec() } else { vec![class] }
}

struct Inference<'a, 'p> {
    usage: &'a Usage<'p>,
    surveyor: &'a mut Surveyor<'p>,
    candidates: Vec<Candidate>,
    /// The helpers that could not be followed from their callers.
    alone: Vec<MethodId>,
}

/// The clauses that hold of a group of classes.
pub fn infer<'p>(usage: &'p Usage<'p>, surveyor: &mut Surveyor<'p>, classes: &[ClassId]) -> Vec<Clause> {
    let mut candidates = Vec::new();
    for class in classes.iter().map(|&class| usage.program.class(class)) {
        candidates.extend(candidates::guess(usage, class, false));
        let statics = candidates::guess(usage, class, true).into_iter();
        candidates.extend(statics.filter_map(|candidate| match candidate.margin_at_start() {
            margin if margin < 0 && class.initialiser().is_none() => {
                candidate.weakened(usage, margin, &BTreeSet::new())
            }
            _ => Some(candidate),
        }));
    }
    let mut inference = Inference { usage, surveyor, candidates, alone: Vec::new() };
    while inference.round() {
        if inference.surveyor.work() > BUDGET {
            return Vec::new();
        }
    }
    // Nothing is said of a class of which no object was seen to be made.
    let side = |candidate: &Candidate| {
        candidate.clause.fields().next().map(|it| (it.class, usage.program.field(it).is_static()))
    };
    let unmet: Vec<_> = inference.candidates.iter().filter(|candidate| candidate.is_unmet()).map(side).collect();
    inference.candidates.into_iter().filter(|it| !unmet.contains(&side(it))).map(|it| it.clause).collect()
}

impl Inference<'_, '_> {
    /// Surveys each root until it keeps the candidates. False if none had to change.
    fn round(&mut self) -> bool {
        let writers = Writers::of(self.usage, self.candidates.iter().map(|it| &it.clause), &self.alone);
        let (constants, mut changed) = (self.constants(&writers), false);
        for root in &writers.roots {
            while self.surveyor.work() <= BUDGET && self.weaken(root, &writers, &constants) {
                changed = true;
                if self.alone.iter().any(|helper| writers.inlined.contains(helper)) {
                    return true;
                }
            }
        }
        changed || self.surveyor.work() > BUDGET
    }

    /// Surveys one root. False if it keeps the candidates.
    fn weaken(&mut self, root: &Root, writers: &Writers, constants: &BTreeSet<i128>) -> bool {
        let concerns = |candidate: &Candidate| root.fields.iter().any(|&field| candidate.clause.mentions(field));
        if !self.candidates.iter().any(concerns) {
            return false;
        }
        let clauses = self.candidates.iter().map(|candidate| candidate.clause.clone()).collect();
        let Some(survey) = self.surveyor.survey(root.method, clauses, writers.inlined.clone()) else {
            tracing::debug!("{} cannot be surveyed", self.usage.program.describe(root.method));
            self.candidates.retain(|candidate| !concerns(candidate));
            return true;
        };
        if !survey.missed.is_empty() {
            self.alone.extend(survey.missed);
            return true;
        }
        let all = std::mem::take(&mut self.candidates).into_iter().enumerate();
        self.candidates.extend(all.filter_map(|(index, candidate)| match survey.broken.get(&index) {
            Some(&margin) => candidate.weakened(self.usage, margin, constants),
            None => Some(candidate),
        }));
        !survey.broken.is_empty()
    }

    /// The numbers at which a bound may stop: those that the writers compare with or make arrays of.
    fn constants(&self, writers: &Writers) -> BTreeSet<i128> {
        let methods = writers.roots.iter().map(|root| root.method).chain(writers.inlined.iter().copied());
        let mut constants = BTreeSet::from([0]);
        for insn in methods.filter_map(|method| self.usage.code(method)).flat_map(|code| &code.insns) {
            let operands = match insn {
                Insn::If { a, b, .. } | Insn::Binary { a, b, .. } => &[*a, *b][..],
                Insn::PutField { value, .. } | Insn::PutStatic { value, .. } => &[*value],
                Insn::NewArray { lengths, .. } => lengths,
                &Insn::Number { value: Number::Long(value), .. } => {
                    constants.insert(value.into());
                    &[]
                }
                _ => &[],
            };
            constants.extend(
                operands.iter().filter_map(|it| if let Arg::Int(value) = *it { Some(i128::from(value)) } else { None }),
            );
        }
        constants.iter().flat_map(|constant| [constant - 1, *constant, constant + 1]).collect()
    }
}
