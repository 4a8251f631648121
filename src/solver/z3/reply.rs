//! Reading a model from Z3's reply to `get-value`.

use std::fmt;
use std::sync::Arc;

use crate::solver::lower::Unknown;
use crate::solver::tape::from_ordinal;
use crate::solver::text;
use crate::term::{Const, Model, Sort, scalar};

pub enum Expression<'a> {
    Atom(&'a str),
    List(Vec<Expression<'a>>),
}

use Expression::{Atom, List};

impl fmt::Display for Expression<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Atom(atom) => formatter.write_str(atom),
            List(items) => write!(formatter, "({})", items.iter().map(Self::to_string).collect::<Vec<_>>().join(" ")),
        }
    }
}

/// The values in `((expression value) ...)`.
pub fn values(reply: &str) -> Option<Vec<Expression<'_>>> {
    list(reply)?.into_iter().map(|pair| if let List(mut pair) = pair { pair.pop() } else { None }).collect()
}

/// The items of the list that a reply begins with.
pub fn list(mut reply: &str) -> Option<Vec<Expression<'_>>> {
    let mut open: Vec<Vec<Expression>> = Vec::new();
    loop {
        reply = reply.trim_start();
        let length = match reply.chars().next()? {
            '(' | ')' => 1,
            '"' => string_length(reply)?,
            _ => reply.find(|c: char| c.is_whitespace() || c == '(' || c == ')')?,
        };
        let token;
        (token, reply) = reply.split_at(length);
        let item = match token {
            "(" => {
                open.push(Vec::new());
                continue;
            }
            ")" if open.len() == 1 => break,
            ")" => List(open.pop()?),
            _ => Atom(token),
        };
        open.last_mut()?.push(item);
    }
    open.pop()
}

/// The length of the literal at the start, in which `""` is a quote.
fn string_length(text: &str) -> Option<usize> {
    let mut end = 0;
    while text[end..].starts_with('"') {
        end += text[end + 1..].find('"')? + 2;
    }
    Some(end)
}

/// The hint with the unknowns set. `values` has each one's index, if it has one, and then its value.
pub fn model(hint: &Model, unknowns: &[Unknown], values: &[Expression]) -> Option<Model> {
    let (mut model, mut values) = (hint.clone(), values.iter());
    for Unknown { variable, index, .. } in unknowns {
        let index = if index.is_some() { Some(number(values.next()?)?.0 as u32) } else { None };
        let mut value = constant(values.next()?, variable.sort.element())?;
        if let Some(index) = index {
            let mut array = model.get(variable.id, variable.sort).as_array().clone();
            array.set(index, value);
            value = Const::Array(Arc::new(array));
        }
        model.set(variable.id, value);
    }
    Some(model)
}

fn constant(value: &Expression, sort: Sort) -> Option<Const> {
    let special = |value| Some(Const::scalar(sort, scalar::from_f64(sort, value)));
    match value {
        Atom(literal) if sort == Sort::Str => Some(text::from_model(&characters(literal)?)),
        _ if sort == Sort::Str => None,
        Atom(truth) if sort == Sort::Bool => Some(Const::bool(*truth == "true")),
        _ if sort.is_float() && number(value).is_some() => {
            Some(Const::scalar(sort, from_ordinal(sort, number(value)?.0 as i64)))
        }
        List(items) if sort.is_float() => match items.as_slice() {
            [Atom("fp"), fields @ ..] => {
                let bits =
                    fields.iter().try_fold(0, |bits, field| number(field).map(|(low, width)| bits << width | low));
                Some(Const::scalar(sort, bits?))
            }
            [_, Atom("+zero"), ..] => special(0.0),
            [_, Atom("-zero"), ..] => special(-0.0),
            [_, Atom("+oo"), ..] => special(f64::INFINITY),
            [_, Atom("-oo"), ..] => special(f64::NEG_INFINITY),
            [_, Atom("NaN"), ..] => special(f64::NAN),
            _ => None,
        },
        _ => Some(Const::scalar(sort, number(value)?.0)),
    }
}

/// The bits of an integer or a bit-vector, and the width of the latter.
fn number(value: &Expression) -> Option<(u64, usize)> {
    match value {
        Atom(atom) => match atom.split_at_checked(2) {
            Some(("#x", digits)) => Some((u64::from_str_radix(digits, 16).ok()?, 4 * digits.len())),
            Some(("#b", digits)) => Some((u64::from_str_radix(digits, 2).ok()?, digits.len())),
            _ => Some((atom.parse().ok()?, 0)),
        },
        List(items) => match items.as_slice() {
            [Atom("-"), magnitude] => Some((number(magnitude)?.0.wrapping_neg(), 0)),
            _ => None,
        },
    }
}

/// Z3 writes `\u{...}` for what is not printable ASCII, and for a backslash before a `u`.
fn characters(literal: &str) -> Option<Vec<u32>> {
    let (mut rest, mut characters) = (literal.strip_prefix('"')?.strip_suffix('"')?, Vec::new());
    while let Some(first) = rest.chars().next() {
        if let Some((digits, after)) = rest.strip_prefix("\\u{").and_then(|escape| escape.split_once('}')) {
            characters.push(u32::from_str_radix(digits, 16).ok()?);
            rest = after;
        } else {
            characters.push(first.into());
            rest = rest.get(if first == '"' { 2 } else { first.len_utf8() }..)?;
        }
    }
    Some(characters)
}
