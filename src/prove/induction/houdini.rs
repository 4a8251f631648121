//! Keeps the candidates that every clause preserves (Flanagan and Leino's Houdini), in machine arithmetic.
//!
//! This is the only place where a guess becomes a fact. A candidate that the solver cannot decide is dropped.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::system::{self, Clause, System};
use crate::solver::{Answer, Effort};
use crate::strategy::Context;
use crate::term::{Model, Op, PathCondition, Sort, Term, Terms};

/// A fact about all elements is used at this many indices of a clause.
const MOST_INDICES: usize = 8;

/// For each predicate, what is known or supposed to hold.
pub type Lemmas = Vec<Vec<Term>>;

/// The check of one clause against the premises that stood when it began.
struct Pass {
    clause: usize,
    premises: PathCondition,
    /// Candidates of the head, each with what it says at the end of the path.
    groups: Vec<Vec<(Term, Term)>>,
    hint: Model,
}

pub struct Houdini {
    candidates: Lemmas,
    pending: BTreeSet<usize>,
    pass: Option<Pass>,
    effort: Effort,
    /// Whether a candidate was dropped without a counterexample.
    pub undecided: bool,
}

impl Houdini {
    pub fn new(system: &System, candidates: Lemmas, effort: Effort) -> Self {
        Self { candidates, pending: (0..system.clauses.len()).collect(), pass: None, effort, undecided: false }
    }

    /// Asks one query at most. Returns the candidates that hold, once they are known.
    pub fn step(&mut self, cx: &mut Context, system: &System, known: &Lemmas) -> Option<Lemmas> {
        let Some(mut pass) = self.pass.take() else {
            let Some(clause) = self.pending.pop_first() else { return Some(std::mem::take(&mut self.candidates)) };
            self.pass = self.begin(&mut cx.machine.terms, system, known, clause);
            return None;
        };
        let mut group = pass.groups.pop()?;
        let claims: Vec<_> = group.iter().map(|claim| claim.1).collect();
        let all = cx.machine.terms.all(&claims);
        let broken = cx.machine.terms.not(all);
        let mut dropped = Vec::new();
        match cx.refute(&pass.premises, broken, &pass.hint, self.effort) {
            Answer::Unsat => group.clear(),
            Answer::Sat(model) => {
                dropped.extend(group.extract_if(.., |claim| !cx.machine.terms.holds(&model, claim.1)));
                for other in &mut pass.groups {
                    dropped.extend(other.extract_if(.., |claim| !cx.machine.terms.holds(&model, claim.1)));
                }
                pass.hint = model;
            }
            Answer::Unknown if group.len() > 1 => pass.groups.push(group.split_off(group.len() / 2)),
            Answer::Unknown => {
                self.undecided = true;
                dropped.append(&mut group);
            }
        }
        pass.groups.push(group);
        pass.groups.retain(|group| !group.is_empty());
        if let Some(head) = system.clauses[pass.clause].head.as_ref().filter(|_| !dropped.is_empty()) {
            self.candidates[head.predicate.0].retain(|&candidate| dropped.iter().all(|claim| claim.0 != candidate));
            let relies = |clause: &Clause| clause.premises.iter().any(|premise| premise.predicate == head.predicate);
            self.pending.extend((0..system.clauses.len()).filter(|&clause| relies(&system.clauses[clause])));
        }
        self.pass = Some(pass);
        None
    }

    fn begin(&self, terms: &mut Terms, system: &System, known: &Lemmas, index: usize) -> Option<Pass> {
        let clause = &system.clauses[index];
        let head = clause.head.as_ref()?;
        let (mut binding, mut claims) = (system.binding(head), Vec::new());
        for &candidate in &self.candidates[head.predicate.0] {
            claims.push((candidate, instance(terms, candidate, &mut binding)));
        }
        claims.retain(|claim| claim.1 != Term::TRUE);
        claims.first()?;
        let goals: Vec<_> = claims.iter().map(|claim| claim.1).collect();
        let premises = premises(terms, system, clause, &[known, &self.candidates], &goals)?;
        claims.retain(|claim| premises.truth(terms, claim.1) != Some(true));
        let (hard, easy): (Vec<_>, Vec<_>) = claims.into_iter().partition(|claim| is_nonlinear(terms, claim.1));
        let groups = [hard, easy].into_iter().filter(|group| !group.is_empty()).collect();
        Some(Pass { clause: index, premises, groups, hint: clause.hint.clone() })
    }
}

pub fn is_nonlinear(terms: &Terms, term: Term) -> bool {
    let is_hard = |&it: &Term| {
        matches!(terms.op(it), Op::Mul | Op::SDiv | Op::SRem | Op::Shl) && !terms.is_const(terms.args(it)[1])
    };
    terms.post_order(&[term], |_| true).iter().any(is_hard)
}

/// A fact about an atom's arguments. In an equality products are multiplied out, so that like terms meet.
fn instance(terms: &mut Terms, fact: Term, binding: &mut FxHashMap<Term, Term>) -> Term {
    let mut instance = terms.substitute(fact, binding);
    let is_product = |terms: &Terms, it: Term| terms.matches(it, Op::Mul).is_some_and(|[_, b]| !terms.is_const(b));
    if terms.post_order(&[fact], |_| true).into_iter().any(|it| is_product(terms, it) && binding.get(&it) != Some(&it))
    {
        let mut expanded = FxHashMap::default();
        for term in terms.post_order(&[instance], |_| true) {
            if let Some([a, b]) = terms.matches(term, Op::Mul).filter(|_| is_product(terms, term)) {
                expanded.insert(term, distribute(terms, a, b));
            }
        }
        instance = terms.substitute(instance, &mut expanded);
    }
    instance
}

fn distribute(terms: &mut Terms, a: Term, b: Term) -> Term {
    const LARGEST: u32 = 12;
    for (sum, other) in [(a, b), (b, a)] {
        match (terms.op(sum), terms.args(sum)) {
            _ if terms.size(sum) > LARGEST => {}
            (Op::Add, &[left, right]) => {
                let (left, right) = (distribute(terms, left, other), distribute(terms, right, other));
                return terms.add(left, right);
            }
            (Op::Mul, &[inner, factor]) if terms.is_const(factor) => {
                let product = distribute(terms, inner, other);
                return terms.mul(product, factor);
            }
            _ => {}
        }
    }
    terms.mul(a, b)
}

/// A clause's path condition with the facts of its premises; `None` if they plainly contradict each other.
///
/// A fact about all elements is stated for the indices at which the path and the goals read arrays.
pub fn premises(
    terms: &mut Terms,
    system: &System,
    clause: &Clause,
    facts: &[&Lemmas],
    goals: &[Term],
) -> Option<PathCondition> {
    let (mut path, mut quantified) = (clause.path.clone(), Vec::new());
    for premise in &clause.premises {
        let mut binding = system.binding(premise);
        for &fact in facts.iter().flat_map(|facts| &facts[premise.predicate.0]) {
            let instance = instance(terms, fact, &mut binding);
            if system::is_quantified(terms, fact) {
                quantified.push(instance);
            } else if !path.assume(terms, instance) {
                return None;
            }
        }
    }
    if quantified.is_empty() {
        return Some(path);
    }
    let roots: Vec<_> = clause.path.conjuncts().chain(goals.iter().copied()).collect();
    let reads = terms.post_order(&roots, |_| true).into_iter().filter_map(|term| terms.matches(term, Op::Select));
    let mut indices: Vec<_> = reads.map(|[_, at]| at).filter(|&at| terms.sort(at) == Sort::INT).collect();
    let (index, mut seen) = (system::index(terms), BTreeSet::new());
    indices.reverse();
    indices.retain(|&at| seen.insert(at));
    for at in indices.into_iter().take(MOST_INDICES) {
        let mut binding = FxHashMap::from_iter([(index, at)]);
        for &fact in &quantified {
            let instance = terms.substitute(fact, &mut binding);
            path.assume(terms, instance).then_some(())?;
        }
    }
    Some(path)
}
