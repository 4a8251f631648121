//! Candidates from Z3's Spacer, which finds inequalities and cases that no template has.

use super::houdini::{self, Lemmas};
use super::system::{self, Atom, PredicateId, System};
use crate::job::Feature;
use crate::solver::{Effort, Horn, Rule};
use crate::strategy::Context;
use crate::term::{Op, Term, Terms};

/// Spacer gets nowhere with more clauses than this.
const MOST_CLAUSES: usize = 120;

/// What Spacer takes to refute the `open` clauses, given the facts.
pub fn guess(cx: &mut Context, system: &System, facts: &Lemmas, open: &[usize], effort: Effort) -> Option<Lemmas> {
    (cx.has(Feature::Horn) && system.clauses.len() <= MOST_CLAUSES).then_some(())?;
    let terms = &mut cx.machine.terms;
    let signatures: Vec<_> = (0..system.predicates.len()).map(|id| signature(terms, system, PredicateId(id))).collect();
    let apply = |atom: &Atom| {
        let binding = system.binding(atom);
        (atom.predicate.0, signatures[atom.predicate.0].iter().map(|it| *binding.get(it).unwrap_or(it)).collect())
    };
    let (mut facts, mut rules) = (facts.clone(), Vec::new());
    facts.iter_mut().for_each(|facts| facts.retain(|&fact| helps(terms, fact)));
    for (_, clause) in system.clauses.iter().enumerate().filter(|(id, it)| it.head.is_some() || open.contains(id)) {
        let Some(path) = houdini::premises(terms, system, clause, &[&facts], &[]) else { continue };
        let source =
            clause.premises.iter().rfind(|it| it.predicate == clause.source && it.predicate != PredicateId::START);
        let body = source.into_iter().chain(clause.calls.iter().map(|call| &call.summary)).map(apply).collect();
        rules.push(Rule { body, conditions: path.conjuncts().collect(), head: clause.head.as_ref().map(apply) });
    }
    let horn = Horn { signatures, rules, wraps: effort.0 % 2 == 1 };
    let mut guesses = cx.solver.horn(terms, &horn, Effort(effort.0 + 1), &cx.deadline)?;
    // Nothing concludes the start, so nothing would check a guess about it.
    let concluded = system.concluded();
    (0..guesses.len()).filter(|&id| !concluded.contains(&PredicateId(id))).for_each(|id| guesses[id].clear());
    Some(guesses)
}

/// Spacer sees a product as a free variable, and a fact with cases makes it split on them in every step.
fn helps(terms: &Terms, fact: Term) -> bool {
    let has_cases = terms.post_order(&[fact], |_| true).into_iter().any(|term| terms.op(term) == Op::And);
    !houdini::is_nonlinear(terms, fact) && (!has_cases || system::is_quantified(terms, fact))
}

/// The integer parameters of a predicate, and the older variables that the paths from its node use.
fn signature(terms: &Terms, system: &System, id: PredicateId) -> Vec<Term> {
    let predicate = system.predicate(id);
    let mut roots: Vec<_> = predicate.parameters.iter().map(|parameter| parameter.variable).collect();
    roots.extend(&predicate.fixed);
    for clause in system.from(PredicateId::at(id.node())) {
        let atoms = clause.head.iter().chain(&clause.premises);
        roots.extend(atoms.flat_map(|atom| atom.arguments.iter()).chain(&clause.guard));
    }
    let is_known = |&term: &Term| terms.as_var(term).is_some_and(|it| it.sort.is_bv() && it.id < predicate.variables);
    terms.post_order(&roots, |_| true).into_iter().filter(is_known).collect()
}
