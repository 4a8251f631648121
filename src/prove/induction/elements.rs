//! Guesses at what holds of all the elements in a range of an array.

use super::candidates::{Guesser, is_number};
use super::system::{self, PredicateId, replace};
use crate::term::{Op, Sort, Term};

const MOST_PROPERTIES: usize = 60;

pub fn guess(guesser: &mut Guesser) -> Vec<Term> {
    let (index, mut facts) = (system::index(guesser.terms), Vec::new());
    let predicate = guesser.predicate;
    for &(array, length) in &predicate.arrays {
        let changes = |it: &system::Parameter| it.variable == array && it.is_output == guesser.id.is_summary();
        if !predicate.parameters.iter().any(changes) {
            continue;
        }
        let properties = properties(guesser, array);
        let (zero, one) = (guesser.terms.int(0), guesser.terms.int(1));
        let mut ranges = vec![(zero, length)];
        for subject in
            guesser.subjects().into_iter().filter(|&it| guesser.terms.sort(it) == Sort::INT).collect::<Vec<_>>()
        {
            let next = guesser.terms.add(subject, one);
            ranges.extend([(zero, subject), (subject, length), (next, length)]);
            let initial = predicate.parameters.iter().find(|it| it.variable == subject).and_then(|it| it.initial);
            ranges.extend(initial.filter(|&initial| initial != zero).map(|initial| (initial, subject)));
        }
        for (position, (from, to)) in ranges.into_iter().enumerate() {
            let within = [guesser.terms.sle(zero, index), guesser.terms.sle(from, index), guesser.terms.slt(index, to)];
            let within = guesser.terms.all(&within);
            let mut guesses = Vec::new();
            for &(property, reads_previous) in &properties {
                let after_first = if reads_previous { guesser.terms.slt(from, index) } else { Term::TRUE };
                let within = guesser.terms.and(within, after_first);
                guesses.push(guesser.terms.implies(within, property));
            }
            // What holds of a whole array need not be said of its parts, unless the guess turns out wrong.
            let guesses = guesser.weed(guesses);
            facts.extend(guesses.into_iter().take(if position == 0 { 24 } else { 16 }));
        }
    }
    facts
}

/// Conditions on the element at the index, and whether each reads the one before it too.
fn properties(guesser: &mut Guesser, array: Term) -> Vec<(Term, bool)> {
    let (index, predicate) = (system::index(guesser.terms), guesser.predicate);
    let element = guesser.terms.select(array, index);
    let mut found = stored(guesser, array);
    found.extend(tested(guesser, array));
    let initial = predicate.parameters.iter().find(|it| it.variable == array).and_then(|it| it.initial);
    for other in predicate.arrays.iter().map(|other| other.0).chain(initial) {
        if other != array && guesser.terms.sort(other) == guesser.terms.sort(array) {
            let other = guesser.terms.select(other, index);
            found.push(guesser.terms.eq(element, other));
        }
    }
    let mut ordered = Vec::new();
    if is_number(guesser.terms, element) {
        for other in [guesser.subjects(), guesser.others()].concat() {
            if guesser.terms.sort(other) == guesser.terms.sort(element) {
                let terms = &mut *guesser.terms;
                found.extend([terms.slt(element, other), terms.sle(element, other), terms.sle(other, element)]);
            }
        }
        found.extend(guesser.bounds(element, (i64::MAX, i64::MIN), 4));
        let one = guesser.terms.int(1);
        let before = guesser.terms.sub(index, one);
        let previous = guesser.terms.select(array, before);
        ordered.extend([guesser.terms.sle(previous, element), guesser.terms.sle(element, previous)]);
    }
    found.retain(|&property| predicate.may_mention(guesser.terms, property));
    found.truncate(MOST_PROPERTIES);
    found.into_iter().map(|it| (it, false)).chain(ordered.into_iter().map(|it| (it, true))).collect()
}

/// A term in which `at` has become the index, by way of the variable that `at` is an offset from.
fn at_index(guesser: &mut Guesser, term: Term, at: Term) -> Term {
    let (index, (base, offset)) = (system::index(guesser.terms), guesser.terms.split_offset(at));
    if !guesser.terms.has_variables(at) {
        return term;
    }
    let offset = guesser.terms.int(offset as i32);
    let shifted = guesser.terms.sub(index, offset);
    replace(guesser.terms, term, base, shifted)
}

/// That the element is what a path from here stores, or passes the tests that the stored value did.
fn stored(guesser: &mut Guesser, array: Term) -> Vec<Term> {
    let (index, mut found) = (system::index(guesser.terms), Vec::new());
    let element = guesser.terms.select(array, index);
    for clause in guesser.system.from(PredicateId::at(guesser.id.node())) {
        for &argument in clause.head.iter().flat_map(|head| head.arguments.iter()) {
            let mut written = argument;
            while let Some([below, at, value]) = guesser.terms.matches(written, Op::Store)
                && guesser.terms.sort(written) == guesser.terms.sort(array)
            {
                let general = at_index(guesser, value, at);
                found.push(guesser.terms.eq(element, general));
                for &conjunct in clause.guard.iter().filter(|_| guesser.terms.has_variables(value)).collect::<Vec<_>>()
                {
                    let about_element = replace(guesser.terms, conjunct, value, element);
                    found.extend((about_element != conjunct).then_some(about_element));
                }
                written = below;
            }
        }
    }
    found
}

/// That the element avoids each forbidden path of the program that reads one like it.
fn tested(guesser: &mut Guesser, array: Term) -> Vec<Term> {
    let mut found = Vec::new();
    for clause in guesser.system.clauses.iter().filter(|clause| clause.head.is_none()) {
        let terms = &*guesser.terms;
        let reads =
            terms.post_order(&clause.guard, |_| true).into_iter().filter_map(|it| terms.matches(it, Op::Select));
        let reads: Vec<_> = reads.filter(|&[read, _]| terms.sort(read) == terms.sort(array)).take(4).collect();
        for [read, at] in reads {
            let mentions = |conjunct: &Term| guesser.terms.post_order(&[*conjunct], |_| true).contains(&read);
            let about: Vec<_> = clause.guard.iter().copied().filter(mentions).collect();
            let failure = guesser.terms.all(&about);
            let (index, select) = (system::index(guesser.terms), guesser.terms.select(read, at));
            let element = guesser.terms.select(array, index);
            let failure = replace(guesser.terms, failure, select, element);
            let failure = replace(guesser.terms, failure, read, array);
            let failure = at_index(guesser, failure, at);
            found.push(guesser.terms.not(failure));
        }
    }
    found
}
