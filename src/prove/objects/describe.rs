//! Puts what a proof has assumed of fields into Java's terms.

use std::rc::Rc;

use super::candidates::range_of;
use crate::job::{Invariant, Location};
use crate::program::descriptor::{self, Storage};
use crate::program::{ClassId, FieldId, Program};
use crate::prove::analysis::{Clause, Linear, Numbers, Poly, Supply, THOROUGH, Term};
use crate::prove::usage::{Kind, Usage};

/// An invariant for each class of which the proof has read the `fields`.
pub fn invariants(usage: &Usage, clauses: &[Clause], fields: &[FieldId]) -> Vec<Invariant> {
    let program = usage.program;
    let mut classes: Vec<_> = fields.iter().map(|field| program.class(field.class)).collect();
    classes.retain(|class| class.id.is_user() && !class.hidden);
    classes.sort_by_key(|class| &class.name);
    classes.dedup_by_key(|class| class.id);
    let describe = |class: ClassId| {
        let is_used = |field: FieldId| field.class == class && fields.contains(&field);
        let own: Vec<_> = clauses.iter().filter(|clause| clause.fields().all(is_used)).collect();
        let references = program.class(class).fields.iter().filter(|field| is_used(field.id));
        let mut claims: Vec<_> = references.flat_map(|field| reference(usage, field.id, &own)).collect();
        claims.extend(numeric(usage, &own));
        (!claims.is_empty()).then(|| Invariant { location: location(program, class), text: claims.join(" && ") })
    };
    classes.into_iter().filter_map(|class| describe(class.id)).collect()
}

/// Where a class's first constructor is.
fn location(program: &Program, class: ClassId) -> Location {
    let methods = &program.class(class).methods;
    let first = methods.iter().find(|method| method.name == "<init>").or(methods.first());
    first.map(|method| program.location(method.id, 0)).unwrap_or_default()
}

fn reference(usage: &Usage, id: FieldId, clauses: &[&Clause]) -> Vec<String> {
    let (program, field) = (usage.program, usage.program.field(id));
    if field.storage != Storage::Ref || field.name.contains('$') {
        return Vec::new();
    }
    let (name, contents) = (&field.name, usage.field_contents(field));
    let conditions = clauses.iter().filter_map(|clause| match clause {
        Clause::NonNull { field, when } if *field == id => Some(when.as_ref()),
        _ => None,
    });
    let Some(conditions) = conditions.collect::<Option<Vec<_>>>().filter(|_| contents.null) else {
        let declared = descriptor::class_name(&field.descriptor);
        return vec![match contents.kinds[..] {
            [Kind::Exact(class)] if is_nameable(program, class) && program.class(class).name != declared => {
                format!("{name} instanceof {}", program.class(class).simple_name())
            }
            _ => format!("{name} != null"),
        }];
    };
    let opposite = |linear: &Linear| Linear {
        terms: linear.terms.iter().map(|&(term, weight)| (term, -weight)).collect(),
        constant: -linear.constant - 1,
    };
    conditions
        .into_iter()
        .map(|when| format!("({} || {name} != null)", comparison(program, &opposite(when), false)))
        .collect()
}

fn is_nameable(program: &Program, class: ClassId) -> bool {
    let class = program.class(class);
    !class.hidden
        && !class.name.starts_with('[')
        && !class.simple_name().is_empty()
        && (class.id.is_user() || !class.name.contains('$'))
}

/// The linear clauses, without those that follow from the others.
fn numeric(usage: &Usage, clauses: &[&Clause]) -> Vec<String> {
    let linear =
        clauses.iter().filter_map(|clause| if let Clause::Holds(linear) = clause { Some(linear) } else { None });
    let mut kept: Vec<_> = linear.collect();
    for index in (0..kept.len()).rev() {
        let clause = kept.remove(index);
        if !follows(usage, clause, &kept) {
            kept.insert(index, clause);
        }
    }
    let are_opposite = |a: &Linear, b: &Linear| {
        a.constant == -b.constant
            && a.terms.len() == b.terms.len()
            && a.terms.iter().all(|&(term, k)| b.terms.contains(&(term, -k)))
    };
    let first_of_each =
        kept.iter().enumerate().filter(|(index, it)| !kept[..*index].iter().any(|other| are_opposite(it, other)));
    first_of_each
        .map(|(_, it)| comparison(usage.program, it, kept.iter().any(|other| are_opposite(it, other))))
        .collect()
}

fn follows(usage: &Usage, claim: &Linear, premises: &[&Linear]) -> bool {
    let mut numbers = Numbers::new(Rc::new(Supply::new(THOROUGH)));
    let mut symbols: Vec<(Term, Poly)> = Vec::new();
    for &(term, _) in premises.iter().chain([&claim]).flat_map(|linear| &linear.terms) {
        if symbols.iter().all(|known| known.0 != term) {
            symbols.push((term, numbers.fresh(range_of(usage, term))));
        }
    }
    let sum = |linear: &Linear| {
        let weight = |term: &Term| linear.terms.iter().find(|it| it.0 == *term).map_or(0, |it| it.1);
        symbols.iter().fold(Poly::of(linear.constant), |sum, (term, symbol)| sum.combine(1, symbol, weight(term)))
    };
    premises.iter().all(|premise| numbers.assume(sum(premise))) && numbers.proves(&sum(claim))
}

fn comparison(program: &Program, linear: &Linear, is_equation: bool) -> String {
    let spell = |term: Term| {
        let field = program.field(term.field());
        match term {
            Term::Value(_) if field.storage == Storage::Boolean => format!("({} ? 1 : 0)", field.name),
            Term::Value(_) => field.name.clone(),
            Term::Length(_) if field.descriptor.starts_with('[') => format!("{}.length", field.name),
            Term::Length(_) => format!("{}.length()", field.name),
            Term::Size(_) => format!("{}.size()", field.name),
        }
    };
    let number = |value: i128| if i32::try_from(value).is_ok() { value.to_string() } else { format!("{value}L") };
    let side = |sign: i64| -> Vec<_> { linear.terms.iter().filter(|it| it.1 == sign).map(|it| spell(it.0)).collect() };
    let (mut small, mut large) = (side(-1), side(1));
    match (&linear.terms[..], linear.constant) {
        (&[(term, sign)], _) if program.field(term.field()).storage == Storage::Boolean => {
            format!("{}{}", if sign > 0 { "" } else { "!" }, program.field(term.field()).name)
        }
        (&[(term, sign)], constant) => {
            let relation = if is_equation {
                "=="
            } else if sign > 0 {
                ">="
            } else {
                "<="
            };
            format!("{} {relation} {}", spell(term), number(-i128::from(sign) * constant))
        }
        (_, -1) if !is_equation => format!("{} < {}", small.join(" + "), large.join(" + ")),
        (_, constant) => {
            small.extend((constant < 0).then(|| number(-constant)));
            large.extend((constant > 0).then(|| number(constant)));
            format!("{} {} {}", small.join(" + "), if is_equation { "==" } else { "<=" }, large.join(" + "))
        }
    }
}
