//! Guesses at the clauses of a class's invariant, and how one is weakened when a method breaks it.

use std::collections::BTreeSet;

use crate::program::descriptor::Storage;
use crate::program::{Class, Field, Flags};
use crate::prove::analysis::{Clause, Linear, Range, Term};
use crate::prove::usage::{Container, Kind, Usage};

/// With more terms than these, a class gets no clauses that relate two, or three.
const MOST_PAIRED: usize = 9;
const MOST_SUMMED: usize = 5;
/// With more terms, no field is guessed to be non-null on a condition.
const MOST_CONDITIONS: usize = 4;
/// A bound is first moved exactly as far as it must be, then to the program's constants, and then given up.
const EXACT_MOVES: usize = 2;
const MOST_MOVES: usize = 12;
/// The constant of a bound that nothing meets, which it has until an object has been constructed.
const UNMET: i128 = -(1 << 70);

pub struct Candidate {
    pub clause: Clause,
    moves: usize,
}

impl Candidate {
    fn linear(terms: Vec<(Term, i64)>, constant: i128) -> Self {
        Self { clause: Clause::Holds(Linear { terms, constant }), moves: 0 }
    }

    pub fn is_unmet(&self) -> bool {
        matches!(self.clause, Clause::Holds(Linear { constant: UNMET, .. }))
    }

    /// The next guess, given that the clause's sum may be as low as `margin`.
    pub fn weakened(self, usage: &Usage, margin: i128, constants: &BTreeSet<i128>) -> Option<Self> {
        let Clause::Holds(Linear { terms, constant }) = self.clause else { return None };
        let needed = constant - margin;
        let constant = match terms[..] {
            [(term, sign)] => {
                let stops = constants.iter().map(|stop| -i128::from(sign) * stop).filter(|&stop| stop >= needed);
                let constant = if self.moves < EXACT_MOVES { needed } else { stops.min()? };
                let range = range_of(usage, term);
                let says_something = if sign > 0 { range.lo + constant < 0 } else { constant < range.hi };
                Some(constant).filter(|_| says_something && self.moves < MOST_MOVES)?
            }
            [_, _] => Some(needed).filter(|&needed| needed <= 1)?,
            _ => return None,
        };
        Some(Self { moves: self.moves + 1, ..Self::linear(terms, constant) })
    }

    /// How far the clause is from holding while every field has its default value.
    pub fn margin_at_start(&self) -> i128 {
        match &self.clause {
            Clause::Holds(linear) => linear.constant,
            Clause::NonNull { when: Some(condition), .. } if condition.constant < 0 => 0,
            Clause::NonNull { .. } => -1,
        }
    }
}

pub fn range_of(usage: &Usage, term: Term) -> Range {
    match term {
        Term::Value(field) => Range::of(usage.program.field(field).storage),
        Term::Length(_) => Range::LENGTH,
        Term::Size(_) => Range::new(0, Range::LENGTH.hi - 1),
    }
}

/// The guesses about a class's static fields, or else about those of its instances. Simpler ones come first.
pub fn guess<'p>(usage: &Usage<'p>, class: &'p Class, statics: bool) -> Vec<Candidate> {
    let is_eligible = |field: &&Field| {
        let is_constant = class.constant_value(field).is_some()
            || field.flags.has(Flags::ENUM)
            || matches!(field.name.as_str(), "$assertionsDisabled" | "$VALUES");
        let is_set_by_others = usage.client_writes(field) || class.is_injected(&field.attributes);
        field.is_static() == statics && !is_constant && !is_set_by_others && usage.writes(field).is_some()
    };
    let fields: Vec<_> = class.fields.iter().filter(is_eligible).collect();
    let terms: Vec<_> = fields.iter().filter_map(|field| term_of(usage, field)).collect();
    let mut candidates = Vec::new();
    for field in fields.iter().filter(|field| field.storage == Storage::Ref && usage.field_contents(field).null) {
        let is_conditional = !field.flags.has(Flags::FINAL) && terms.len() <= MOST_CONDITIONS;
        let conditions = terms
            .iter()
            .filter(|term| is_conditional && term.field() != field.id)
            .flat_map(|&it| conditions(usage, it));
        let clauses =
            [None].into_iter().chain(conditions.map(Some)).map(|when| Clause::NonNull { field: field.id, when });
        candidates.extend(clauses.map(|clause| Candidate { clause, moves: 0 }));
    }
    candidates.extend(terms.iter().flat_map(|&term| [1, -1].map(|sign| Candidate::linear(vec![(term, sign)], UNMET))));
    candidates.extend(relations(usage, &terms));
    candidates
}

fn term_of<'p>(usage: &Usage<'p>, field: &'p Field) -> Option<Term> {
    let is_container =
        |kind: &Kind| matches!(*kind, Kind::Exact(it) if Container::of(&usage.program.class(it).name).is_some());
    match field.storage {
        Storage::Float | Storage::Double => None,
        Storage::Ref if field.descriptor.starts_with('[') || field.descriptor == "Ljava/lang/String;" => {
            Some(Term::Length(field.id))
        }
        Storage::Ref => {
            let kinds = usage.field_contents(field).kinds;
            let is_owned =
                !kinds.is_empty() && kinds.iter().all(is_container) && usage.keeping(field).resizers.is_some();
            is_owned.then_some(Term::Size(field.id))
        }
        _ => Some(Term::Value(field.id)),
    }
}

fn is_flag(usage: &Usage, term: Term) -> bool {
    usage.program.field(term.field()).storage == Storage::Boolean
}

/// That a flag is set or clear, or that a number is positive or not negative.
fn conditions(usage: &Usage, term: Term) -> Vec<Linear> {
    let linear = |sign, constant| Linear { terms: vec![(term, sign)], constant };
    match term {
        _ if is_flag(usage, term) => vec![linear(1, -1), linear(-1, 0)],
        Term::Value(_) => vec![linear(1, -1), linear(1, 0)],
        _ => vec![linear(1, -1)],
    }
}

fn relations(usage: &Usage, terms: &[Term]) -> Vec<Candidate> {
    let numbers: Vec<_> = terms.iter().copied().filter(|&term| !is_flag(usage, term)).collect();
    // Flags are related too where there is room: `open <= size` says that an open object is not empty.
    let paired = [terms, &numbers].into_iter().find(|terms| terms.len() <= MOST_PAIRED).unwrap_or_default();
    let mut candidates = Vec::new();
    for (&a, &b) in paired.iter().flat_map(|a| paired.iter().map(move |b| (a, b))).filter(|(a, b)| a != b) {
        candidates.push(Candidate::linear(vec![(a, 1), (b, -1)], -1));
    }
    let summed = if numbers.len() <= MOST_SUMMED { &numbers[..] } else { &[] };
    for (index, &a) in summed.iter().enumerate() {
        for &b in &summed[..index] {
            for (&sum, sign) in summed.iter().filter(|&&sum| sum != a && sum != b).flat_map(|sum| [(sum, 1), (sum, -1)])
            {
                candidates.push(Candidate::linear(vec![(sum, sign), (b, -sign), (a, -sign)], 0));
            }
        }
    }
    candidates
}
