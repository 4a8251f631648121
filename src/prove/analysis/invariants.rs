//! Puts the states at the heads of loops into Java syntax.

use std::collections::BTreeMap;

use super::analyser::Note;
use super::domain::{AbstractState, LENGTH, Poly, Range, Sym, Value};
use crate::job::Invariant;
use crate::program::Program;
use crate::program::descriptor::Storage;
use crate::program::ir::{Code, Pc, Reg};

struct Variable<'a> {
    name: &'a str,
    range: Range,
}

/// For each loop of the program's own code, what holds in every state noted at its head. Loops are told apart by line,
/// since one in a `finally` has several copies.
pub fn describe(program: &Program, notes: &[Note]) -> Vec<Invariant> {
    let mut loops: BTreeMap<_, (Pc, Vec<String>)> = BTreeMap::new();
    for note in notes {
        if let Note::Loop(method, pc, state) = note
            && method.class.is_user()
            && let Ok(code) = program.code(program.method(*method))
            && let place = (*method, code.line(*pc))
            && loops.get(&place).is_none_or(|(_, known)| !known.is_empty())
        {
            let claims = claims(code, *pc, state);
            let (_, known) = loops.entry(place).or_insert_with(|| (*pc, claims.clone()));
            known.retain(|claim| claims.contains(claim));
        }
    }
    loops.retain(|_, (_, claims)| !claims.is_empty());
    let invariant = |((method, _), (pc, claims)): (_, (_, Vec<String>))| Invariant {
        location: program.location(method, pc),
        text: claims.join(" && "),
    };
    loops.into_iter().map(invariant).collect()
}

fn claims(code: &Code, pc: Pc, state: &AbstractState) -> Vec<String> {
    let (mut claims, mut integers) = (Vec::new(), Vec::new());
    for (value, register) in state.registers().iter().zip(0..) {
        let Some(variable) = code.variable(pc, Reg(register)) else { continue };
        let (name, storage) = (&variable.name, Storage::of(&variable.descriptor));
        match value {
            Value::Int(value) if storage != Storage::Boolean => {
                integers.push((name.clone(), value, Range::of(storage)))
            }
            Value::Ref(_) if name != "this" && state.target(value).is_some_and(|target| !target.null) => {
                claims.push(format!("{name} != null"));
                if let Some(Value::Int(length)) =
                    state.peek(value, LENGTH).filter(|_| variable.descriptor.starts_with('['))
                {
                    integers.push((format!("{name}.length"), length, Range::LENGTH));
                }
            }
            _ => {}
        }
    }
    // Variables are numbered like symbols. The first to hold a symbol, give or take a constant, speaks for it.
    let variable = |index: usize| Poly::from(Sym(index as u32 + 1));
    let spell = |value: &Poly| {
        value.substitute(|symbol| {
            let index = integers.iter().position(|entry| entry.1.terms == Poly::from(symbol).terms)?;
            Some(variable(index) - integers[index].1.constant)
        })
    };
    let variables = integers.iter().map(|(name, value, _)| Variable { name, range: state.numbers.range(value) });
    let variables: Vec<_> = variables.collect();
    for (index, (name, value, all)) in integers.iter().enumerate() {
        match spell(value).filter(|spelled| *spelled != variable(index)).and_then(|it| sum(&it, &variables)) {
            Some(spelled) => claims.push(format!("{name} == {spelled}")),
            None => {
                let range = state.numbers.range(value);
                claims.extend((range.lo > all.lo).then(|| format!("{name} >= {}", literal(range.lo))));
                claims.extend((range.hi < all.hi).then(|| format!("{name} <= {}", literal(range.hi))));
            }
        }
    }
    let facts: Vec<_> = state.numbers.facts().iter().filter_map(spell).collect();
    for (index, fact) in facts.iter().enumerate().filter(|(index, fact)| !facts[..*index].contains(&-*fact)) {
        let side = |sign: i64, constant: i128| {
            let terms = fact.terms.iter().map(|&(monomial, k)| (monomial, k * sign)).filter(|term| term.1 > 0);
            sum(&Poly { terms: terms.collect(), constant: constant.max(0) }, &variables)
        };
        let (relation, constant) = match fact.constant {
            constant if facts[index..].contains(&-fact) => ("==", constant),
            -1 => ("<", 0),
            constant => ("<=", constant),
        };
        claims.extend(
            side(-1, -constant).zip(side(1, constant)).map(|(left, right)| format!("{left} {relation} {right}")),
        );
    }
    claims
}

fn literal(value: i128) -> String {
    if i32::try_from(value).is_ok() { value.to_string() } else { format!("{value}L") }
}

/// A Java expression with the exact value: in `long` where an `int` could overflow, and `None` where that could too.
fn sum(value: &Poly, variables: &[Variable]) -> Option<String> {
    let factors = |(x, y): (Sym, Sym)| {
        [y, x].into_iter().filter(|&factor| factor != Sym::ONE).map(|factor| &variables[factor.0 as usize - 1])
    };
    let size = |&(monomial, k): &((Sym, Sym), i64)| {
        factors(monomial).map(|it| it.range.hi.max(-it.range.lo)).fold(i128::from(k).abs(), i128::saturating_mul)
    };
    let is_alone = value.constant == 0 && matches!(value.terms[..], [(monomial, 1)] if factors(monomial).count() == 1);
    let largest =
        if is_alone { 0 } else { value.terms.iter().map(size).fold(value.constant.abs(), i128::saturating_add) };
    i64::try_from(largest).ok()?;
    let terms = value.terms.iter().enumerate().map(|(index, &(monomial, k))| {
        let weight = (k.abs() != 1).then(|| literal(k.abs().into()));
        let product: Vec<_> = weight.into_iter().chain(factors(monomial).map(|it| it.name.into())).collect();
        let widens = largest > i32::MAX.into() && (index == 0 || product.len() > 1);
        (k < 0, format!("{}{}", if widens { "(long) " } else { "" }, product.join(" * ")))
    });
    let constant =
        (value.constant != 0 || value.terms.is_empty()).then(|| (value.constant < 0, literal(value.constant.abs())));
    Some(terms.chain(constant).fold(String::new(), |text, (negative, term)| match (text.is_empty(), negative) {
        (true, false) => term,
        (true, true) => format!("-{term}"),
        (false, false) => format!("{text} + {term}"),
        (false, true) => format!("{text} - {term}"),
    }))
}
