//! The properties of a symbolic character as one term, from a table that the JDK's own code fills.

use crate::term::text::Notation;
use crate::term::{Term, Terms};
use crate::vm::models::Model::Rust;
use crate::vm::models::{Model, Reply, Row, reply_term};
use crate::vm::{Step, Value, Vm};

const PROPERTY: Model = Rust(|vm, args| look_up(vm, args[0], false));
const MAPPING: Model = Rust(|vm, args| look_up(vm, args[0], true));

pub const MODELS: &[Row] = &[
    ("java/lang/Character.digit", Rust(digit)),
    ("java/lang/Character.getDirectionality", PROPERTY),
    ("java/lang/Character.getNumericValue", PROPERTY),
    ("java/lang/Character.getType", PROPERTY),
    ("java/lang/Character.isAlphabetic", PROPERTY),
    ("java/lang/Character.isDefined", PROPERTY),
    ("java/lang/Character.isDigit", PROPERTY),
    ("java/lang/Character.isIdentifierIgnorable", PROPERTY),
    ("java/lang/Character.isIdeographic", PROPERTY),
    ("java/lang/Character.isJavaIdentifierPart", PROPERTY),
    ("java/lang/Character.isJavaIdentifierStart", PROPERTY),
    ("java/lang/Character.isLetter", PROPERTY),
    ("java/lang/Character.isLetterOrDigit", PROPERTY),
    ("java/lang/Character.isLowerCase", PROPERTY),
    ("java/lang/Character.isMirrored", PROPERTY),
    ("java/lang/Character.isSpaceChar", PROPERTY),
    ("java/lang/Character.isTitleCase", PROPERTY),
    ("java/lang/Character.isUnicodeIdentifierPart", PROPERTY),
    ("java/lang/Character.isUnicodeIdentifierStart", PROPERTY),
    ("java/lang/Character.isUpperCase", PROPERTY),
    ("java/lang/Character.isWhitespace", PROPERTY),
    ("java/lang/Character.toLowerCase", MAPPING),
    ("java/lang/Character.toTitleCase", MAPPING),
    ("java/lang/Character.toUpperCase", MAPPING),
    ("java/lang/Character.toUpperCaseEx", MAPPING),
];

/// A symbolic argument, if it lies in the basic plane. The JDK's tables for the other planes are left to fork.
fn basic(vm: &mut Vm, code: Value) -> Step<Option<Term>> {
    let code = vm.settled(code)?;
    let inside = vm.terms.is_within(code, 0, 0xFFFF);
    Ok((vm.truth(inside) == Some(true) || vm.choose(inside)?).then_some(code))
}

/// A mapping is tabulated as the distance it moves a character, which is the same over long runs.
fn look_up(vm: &mut Vm, code: Value, mapping: bool) -> Step<Reply> {
    let Some(term) = (if code.is_concrete() { None } else { basic(vm, code)? }) else { return Ok(Reply::Bytecode) };
    let (lo, hi) = vm.range(code)?;
    let (lo, hi) = (lo.clamp(0, 0xFFFF) as u16, hi.clamp(0, 0xFFFF) as u16);
    let concrete = vm.session.concrete.clone();
    let Some(results) = concrete.and_then(|concrete| concrete.tabulate(vm.callee, lo, hi)) else {
        return Ok(Reply::Bytecode);
    };
    let mut runs: Vec<(i32, i32)> =
        (lo.into()..).zip(results).map(|(code, result)| (code, if mapping { result - code } else { result })).collect();
    runs.dedup_by_key(|run| run.1);
    let boolean = vm.program.method(vm.callee).descriptor.ends_with('Z');
    let found = search_tree(vm.terms, term, &runs, boolean);
    let result = if mapping { vm.terms.add(term, found) } else { found };
    reply_term(vm, result)
}

/// The value of the last run that begins at or before the code.
fn search_tree(terms: &mut Terms, code: Term, runs: &[(i32, i32)], boolean: bool) -> Term {
    if let [(_, value)] = *runs {
        return if boolean { terms.bool(value != 0) } else { terms.int(value) };
    }
    let (below, above) = runs.split_at(runs.len() / 2);
    let [when_below, when_above] = [below, above].map(|runs| search_tree(terms, code, runs, boolean));
    let is_above = terms.at_least(code, above[0].0.into());
    terms.ite(is_above, when_above, when_below)
}

fn digit(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let Some(code) = (if vm.all_concrete(args) { None } else { basic(vm, args[0])? }) else {
        return Ok(Reply::Bytecode);
    };
    let (radix, terms) = (vm.settled(args[1])?, &mut *vm.terms);
    let (unit, widest) = (terms.extract(code, 0, 16), terms.range(radix).1.clamp(2, 36) as u8);
    let (is_digit, value) = Notation { radix: widest, signed: true }.digit(terms, unit);
    let (value, none) = (terms.zero_extend(value, 32), terms.int(-1));
    let valid = [is_digit, terms.slt(value, radix), terms.is_within(radix, 2, 36)];
    let valid = terms.all(&valid);
    let result = terms.ite(valid, value, none);
    reply_term(vm, result)
}

/// Whether a text begins with a constant but for case. Surrogates are compared as pairs, so it must have none.
pub(super) fn equal_ignoring_case(vm: &mut Vm, text: Term, constant: Term) -> Step<Option<Term>> {
    let units = vm.terms.as_string(constant).filter(|units| !units.iter().any(|unit| (0xD800..0xE000).contains(unit)));
    let (Some(units), Some(concrete)) = (units.cloned(), vm.session.concrete.clone()) else { return Ok(None) };
    let table = |name| vm.method_named(name, 1).map(|method| concrete.tabulate(method.id, 0, 0xFFFF));
    let Some((upper, lower)) =
        table("java/lang/Character.toUpperCase(I)I")?.zip(table("java/lang/Character.toLowerCase(I)I")?)
    else {
        return Ok(None);
    };
    let folded: Vec<i32> = upper.iter().map(|&upper| lower.get(upper as usize).copied().unwrap_or(upper)).collect();
    let mut checks = Vec::new();
    for (cell, &unit) in vm.terms.cells(text, units.len()).into_iter().zip(&*units) {
        let alike = (0..).zip(&folded).filter(|&(_, &other)| other == folded[usize::from(unit)]);
        let alike: Vec<Term> = alike.map(|(code, _)| vm.terms.is_within(cell, code, code)).collect();
        checks.push(vm.terms.any(&alike));
    }
    Ok(Some(vm.terms.all(&checks)))
}
