//! The invariants of a proof, in Java's syntax.

use rustc_hash::FxHashMap;

use super::houdini::{self, Lemmas};
use super::system::{self, INDEX, Predicate, System};
use crate::job::{Invariant, Location, Work, meter};
use crate::solver::{Answer, Effort};
use crate::strategy::Context;
use crate::term::{Model, Op, PathCondition, Term, Terms};

const LONGEST: usize = 200;
/// What may be spent on leaving out facts that follow from others.
const PRUNING: Work = Work::millis(25);
const MOST_AT_ONE_PLACE: usize = 12;
/// The first id of the variables that stand for named terms.
const NAMED: u32 = INDEX - (1 << 20);

/// One for each loop, and for a recursive method one on entry and one on return.
pub fn invariants(cx: &mut Context, system: &System, facts: &Lemmas) -> Vec<Invariant> {
    let (mut places, until) = (Vec::<(_, Vec<String>)>::new(), meter::reading() + PRUNING);
    for id in system.concluded() {
        let predicate = system.predicate(id);
        let Some(location) = &predicate.location else { continue };
        let Some(claims) = claims(cx, predicate, &facts[id.0], until) else { continue };
        // A place may have several nodes, of which a state belongs to one.
        let (place, case) = ((location, id.is_summary()), claims.join(" && "));
        match places.iter_mut().find(|known| known.0 == place) {
            Some((_, cases)) if cases.contains(&case) => {}
            Some((_, cases)) => cases.push(case),
            None => places.push((place, vec![case])),
        }
    }
    places.retain(|((location, _), cases)| location.line > 0 && !cases.contains(&String::new()));
    places.sort_by_key(|((location, _), _)| (&location.class, location.line));
    let invariant = |((location, is_summary), cases): ((&Location, bool), Vec<String>)| {
        let when = if is_summary { "on return, " } else { "" };
        Invariant { location: location.clone(), text: format!("{when}{}", cases.join(" || ")) }
    };
    places.into_iter().map(invariant).collect()
}

/// The facts that have names and follow from no earlier ones; `None` if no state satisfies them.
fn claims(cx: &mut Context, predicate: &Predicate, facts: &[Term], until: Work) -> Option<Vec<String>> {
    // A path condition keeps only the tightest bounds.
    let (terms, mut all) = (&mut cx.machine.terms, PathCondition::new());
    facts.iter().all(|&fact| all.assume(terms, fact)).then_some(())?;
    let mut named: Vec<_> = all.conjuncts().filter_map(|fact| Some((fact, text(terms, predicate, fact)?))).collect();
    named.sort_by_key(|&(fact, _)| (terms.op(fact) != Op::Eq, terms.size(fact)));
    let (mut stated, mut claims) = (PathCondition::new(), Vec::new());
    for (fact, text) in named {
        let denial = cx.machine.terms.not(fact);
        // The verdict waits for this, so the solver gets nothing that may take it long.
        let is_easy = !houdini::is_nonlinear(&cx.machine.terms, fact);
        let follows = stated.truth(&mut cx.machine.terms, fact) == Some(true)
            || is_easy
                && meter::reading() < until
                && matches!(cx.refute(&stated, denial, &Model::default(), Effort(0)), Answer::Unsat);
        if !follows && claims.len() < MOST_AT_ONE_PLACE && (!is_easy || stated.assume(&mut cx.machine.terms, fact)) {
            claims.push(if text.contains("||") || text.contains('?') { format!("({text})") } else { text });
        }
    }
    Some(claims)
}

/// `None` if the fact speaks of something that the program has no name for.
fn text(terms: &mut Terms, predicate: &Predicate, fact: Term) -> Option<String> {
    let mut named = FxHashMap::default();
    for ((term, _), id) in
        predicate.names.iter().zip(NAMED..).filter(|(it, _)| terms.has_variables(it.0)).collect::<Vec<_>>()
    {
        let variable = terms.var(id, terms.sort(*term));
        named.entry(*term).or_insert(variable);
    }
    let fact = terms.substitute(fact, &mut named);
    terms.variables(&[fact]).iter().all(|variable| variable.id >= NAMED).then_some(())?;
    let name = |id: u32| predicate.names.get((id - NAMED) as usize).map_or("k$".into(), |name| name.1.clone());
    let text = Some(terms.display(fact, &name, LONGEST)).filter(|text| !text.contains("..."))?;
    Some(if system::is_quantified(terms, fact) {
        format!("IntStream.range(0, Integer.MAX_VALUE).allMatch(k$ -> {text})")
    } else {
        text
    })
}

/// A fact with its variables by number, for the log.
pub fn raw(terms: &Terms, fact: Term) -> String {
    terms.display(fact, &|id| if id == INDEX { "k".into() } else { format!("v{id}") }, LONGEST)
}
