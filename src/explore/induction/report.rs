//! The invariants of a proof, in Java's syntax.

use rustc_hash::{FxHashMap, FxHashSet};

use super::houdini::Facts;
use super::system::{self, INDEX, Predicate, System};
use crate::job::Invariant;
use crate::term::{PathCondition, Term, Terms};

const LONGEST: usize = 200;
const MOST_AT_ONE_PLACE: usize = 12;
/// The first id of the variables that stand for named terms.
const NAMED: u32 = INDEX - (1 << 20);

pub fn invariants(terms: &mut Terms, system: &System, facts: &Facts) -> Vec<Invariant> {
    let mut invariants = Vec::new();
    for id in system.concluded() {
        let predicate = system.predicate(id);
        // A path condition keeps only the tightest bounds, and leaves out what they imply.
        let mut path = PathCondition::new();
        if facts[id.0].iter().all(|&fact| path.assume(terms, fact)) {
            let mut texts: Vec<_> = path.conjuncts().filter_map(|fact| text(terms, predicate, fact)).collect();
            texts.truncate(MOST_AT_ONE_PLACE);
            invariants.extend(texts.into_iter().map(|text| Invariant { location: predicate.location.clone(), text }));
        }
    }
    let mut seen = FxHashSet::default();
    invariants.retain(|invariant| seen.insert((invariant.location.clone(), invariant.text.clone())));
    invariants.sort_by_key(|invariant| (invariant.location.class.clone(), invariant.location.line));
    invariants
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
    let text = terms.display(fact, &name, LONGEST);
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
