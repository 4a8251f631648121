//! Proves a method for every receiver, argument and static state that a client can reach, with no driver.
//!
//! The static analysis runs it in an open world, on objects that are known only by the invariants of their classes.
//! A failure there may be in a state that no client can reach, so it is never a finding. `docs/objects.md` says more.

mod candidates;
mod describe;
mod infer;
mod shared;
mod strategy;
mod writers;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::shared::{Inferred, Studied};
pub use self::strategy::Objects;
use super::analysis::{self, Clause, Failure, Goal, Precision, QUICK, Surveyor, THOROUGH};
use super::usage::{Client, Usage};
use crate::intent::Intent;
use crate::job::meter::{self, cost};
use crate::job::{Assumptions, Deadline, Proof, ProofMethod, Property};
use crate::program::{ClassId, reliance};

struct Attempt {
    uses_invariants: bool,
    precision: Precision,
}

/// Tried in order until one proves the entry. Most small methods need no invariant that has to be inferred.
const ATTEMPTS: [Attempt; 3] = [
    Attempt {
        uses_invariants: false,
        precision: Precision { effort: QUICK, budget: 600_000, paths: 3, unrolling: 0, careful_loops: false },
    },
    Attempt {
        uses_invariants: true,
        precision: Precision { effort: THOROUGH, budget: 8_000_000, paths: 6, unrolling: 0, careful_loops: false },
    },
    Attempt {
        uses_invariants: true,
        precision: Precision { effort: THOROUGH, budget: 8_000_000, paths: 12, unrolling: 8, careful_loops: true },
    },
];

struct Proved {
    proof: Proof,
    assumptions: Assumptions,
    may_return: bool,
}

struct Prover<'a> {
    studied: &'a Studied,
    client: &'a Client,
    goal: &'a Goal,
    deadline: &'a Deadline,
    /// The invariants that this job has asked for, by the first class of their group.
    inferred: RefCell<FxHashMap<ClassId, Arc<Inferred>>>,
}

fn prove(studied: &Studied, client: &Client, goal: &Goal, deadline: &Deadline) -> Result<Proved, Failure> {
    let prover = Prover { studied, client, goal, deadline, inferred: RefCell::default() };
    let usage = Usage::new(&studied.index, client);
    let mut failure = Failure::Budget;
    for attempt in ATTEMPTS {
        let invariants = |class| if attempt.uses_invariants { prover.clauses(&usage, class) } else { Vec::new() };
        match analysis::prove_openly(goal, &usage, &invariants, attempt.precision, deadline) {
            Ok(mut proved) => {
                let mut invariants = describe::invariants(&usage, &proved.clauses, &proved.fields);
                invariants.append(&mut proved.loops);
                let inferred = prover.inferred.take().into_values().filter(|inferred| !inferred.clauses.is_empty());
                proved.assumptions.extend(inferred.flat_map(|inferred| inferred.assumptions.clone()));
                proved.assumptions.append(&mut usage.assumptions.take());
                let proof = Proof { method: ProofMethod::ClassInvariants, invariants };
                return Ok(Proved { proof, assumptions: proved.assumptions, may_return: proved.may_return });
            }
            Err(Failure::Declined(cause)) if attempt.uses_invariants => return Err(Failure::Declined(cause)),
            Err(other) => failure = other,
        }
    }
    Err(failure)
}

impl Prover<'_> {
    fn clauses(&self, usage: &Usage, class: ClassId) -> Vec<Clause> {
        let group = infer::group(usage, class);
        let inferred = self.inferred.borrow_mut().entry(group[0]).or_insert_with(|| self.invariant(&group)).clone();
        inferred.clauses.iter().filter(|clause| clause.fields().all(|field| field.class == class)).cloned().collect()
    }

    /// Takes the same work from the job whether or not another has inferred it before.
    fn invariant(&self, group: &[ClassId]) -> Arc<Inferred> {
        let key = (group[0], self.client.clone());
        let known = self.studied.invariants.lock().get(&key).cloned();
        let inferred = known.unwrap_or_else(|| Arc::new(meter::unmetered(|| self.infer(group))));
        // An inference that was cut short has found less than the next will.
        if !self.deadline.passed() {
            self.studied.invariants.lock().insert(key, inferred.clone());
        }
        reliance::note_all(&inferred.questions);
        meter::charge(inferred.work);
        inferred
    }

    fn infer(&self, group: &[ClassId]) -> Inferred {
        let usage = Usage::new(&self.studied.index, self.client);
        // What a survey finds depends on neither the entry nor the property.
        let (program, entry) = (self.goal.program.clone(), self.goal.entry);
        let goal = Goal { program, entry, property: Property::NoRuntimeException, intent: Intent::default() };
        let mut surveyor = Surveyor::new(&goal, &usage, self.deadline);
        let (clauses, questions) = reliance::apart(|| infer::infer(&usage, &mut surveyor, group));
        tracing::debug!(work = surveyor.work(), "{} has {} clauses", usage.program.class(group[0]).name, clauses.len());
        surveyor.assumptions.append(&mut usage.assumptions.take());
        Inferred { clauses, work: cost::ANALYSIS_STEP * surveyor.work(), assumptions: surveyor.assumptions, questions }
    }
}
