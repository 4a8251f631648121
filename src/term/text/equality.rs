//! Rules for the equality of strings, and for comparing what is read from one with a constant.

use super::simplify::fixed_cells;
use super::{TextOp, float};
use crate::job::Feature;
use crate::term::{Op, Term, Terms};

/// The most parts for which every way to divide a constant among them is tried.
const MAX_DIVIDED: usize = 12;

pub(super) fn strings(terms: &mut Terms, a: Term, b: Term) -> Option<Term> {
    let (left, right) = (terms.length_range(a), terms.length_range(b));
    if left.1 < right.0 || right.1 < left.0 {
        return Some(Term::FALSE);
    }
    if let Some((a, b)) = without_common_ends(terms, a, b) {
        return Some(terms.eq(a, b));
    }
    let lengths = (terms.length(a), terms.length(b));
    let same_length = terms.eq(lengths.0, lengths.1);
    if same_length == Term::FALSE || left.1 == 0 || right.1 == 0 {
        return Some(same_length);
    }
    if terms.features().has(Feature::Inversion)
        && let Some(inverse) = invert(terms, a, b)
    {
        return Some(inverse);
    }
    if let Some([condition, x, y]) = terms.matches(a, Op::Ite).filter(|_| terms.is_const(b)) {
        let (x, y) = (terms.eq(x, b), terms.eq(y, b));
        return Some(terms.ite(condition, x, y));
    }
    terms.known_length(b)?;
    let (left, right) = (fixed_cells(terms, a)?, fixed_cells(terms, b)?);
    let same: Vec<_> = left.into_iter().zip(right).map(|(x, y)| terms.eq(x, y)).collect();
    Some(terms.all(&same))
}

/// Two shorter strings that are equal exactly when these are.
fn without_common_ends(terms: &mut Terms, a: Term, b: Term) -> Option<(Term, Term)> {
    let (mut left, mut right) = (terms.parts(a), terms.parts(b));
    for at_end in [true, false] {
        while let (Some(&x), Some(&y)) = (left.last(), right.last()) {
            let constants = terms.as_string(x).cloned().zip(terms.as_string(y).cloned());
            if x != y && constants.is_none() {
                break;
            }
            left.pop();
            right.pop();
            let Some((x, y)) = constants else { continue };
            let shared = x.len().min(y.len());
            let [x, y] = [&x, &y].map(|units| {
                let (first, second) = units.split_at(if at_end { units.len() - shared } else { shared });
                if at_end { (second, first) } else { (first, second) }
            });
            if x.0 != y.0 {
                return Some((terms.string(x.0), terms.string(y.0)));
            }
            for (side, rest) in [(&mut left, x.1), (&mut right, y.1)] {
                side.extend((!rest.is_empty()).then(|| terms.string(rest)));
            }
        }
        left.reverse();
        right.reverse();
    }
    let shorter = (terms.join(&left), terms.join(&right));
    (left != terms.parts(a)).then_some(shorter)
}

/// Turns an equality of printed numbers into one of the numbers.
fn invert(terms: &mut Terms, a: Term, b: Term) -> Option<Term> {
    let Op::Text(op) = terms.op(a) else { return None };
    let (value, constant) = (terms.args(a)[0], terms.as_string(b).cloned());
    let sort = terms.sort(value);
    match (op, constant) {
        (TextOp::Number(notation), Some(units)) => {
            let number = notation.parse(&units, sort.width()).filter(|&number| notation.format(number) == *units);
            let Some(number) = number else { return Some(Term::FALSE) };
            let number = terms.scalar(sort, number as u64);
            Some(terms.eq(value, number))
        }
        (TextOp::Number(notation), None) => {
            let (spelt, number) = notation.reparse(terms, b, sort.width())?;
            let same = terms.eq(value, number);
            Some(terms.and(spelt, same))
        }
        // Each text parses back to the value that printed it, so no other value can print it.
        (TextOp::Decimal | TextOp::HexFloat, Some(units)) => {
            let Some(bits) = float::parse(sort, &units) else { return Some(Term::FALSE) };
            let number = terms.scalar(sort, bits);
            let printed = terms.text(op, &[number]);
            terms.is_const(printed).then(|| if printed == b { terms.eq(value, number) } else { Term::FALSE })
        }
        (TextOp::Decimal | TextOp::HexFloat, None) if terms.op(b) == Op::Text(op) => {
            let other = terms.args(b)[0];
            (terms.sort(other) == sort).then(|| terms.eq(value, other))
        }
        (TextOp::Concat, None) => leading_numbers(terms, a, b),
        (TextOp::Concat, Some(units)) => divide(terms, a, &units),
        _ => None,
    }
}

/// Two strings that each begin with a number and then something that is no digit agree on where the number ends.
fn leading_numbers(terms: &mut Terms, a: Term, b: Term) -> Option<Term> {
    let sides = [a, b].map(|string| terms.parts(string));
    let Op::Text(TextOp::Number(notation)) = terms.op(sides[0][0]) else { return None };
    let delimited = |parts: &Vec<Term>| {
        let next = parts.get(1).and_then(|&part| terms.as_string(part)?.first());
        next.is_some_and(|&unit| !notation.prints(unit)) && terms.op(parts[0]) == terms.op(sides[0][0])
    };
    sides.iter().all(delimited).then(|| {
        let [left, right] = sides.each_ref().map(|parts| terms.join(&parts[1..]));
        let same = [terms.eq(sides[0][0], sides[1][0]), terms.eq(left, right)];
        terms.all(&same)
    })
}

/// Tries each length for the part at one end, if that is a number or a choice of constants and so takes few of them.
fn divide(terms: &mut Terms, string: Term, units: &[u16]) -> Option<Term> {
    let mut parts = terms.parts(string);
    let selective = |&position: &usize| match terms.op(parts[position]) {
        Op::Text(op) => matches!(op, TextOp::Number(_) | TextOp::Decimal | TextOp::HexFloat | TextOp::Unit),
        _ => terms.leaves(parts[position]) > 0,
    };
    let position = [0, parts.len() - 1].into_iter().find(selective).filter(|_| parts.len() <= MAX_DIVIDED)?;
    let part = parts.remove(position);
    let (rest, (lo, hi)) = (terms.join(&parts), terms.length_range(part));
    let mut ways = Vec::new();
    for length in lo as usize..=units.len().min(hi as usize) {
        let (head, tail) = units.split_at(if position == 0 { length } else { units.len() - length });
        let (own, others) = if position == 0 { (head, tail) } else { (tail, head) };
        let own = terms.string(own);
        let fits = terms.eq(part, own);
        if fits != Term::FALSE {
            let others = terms.string(others);
            let rest_fits = terms.eq(rest, others);
            ways.push(terms.and(fits, rest_fits));
        }
    }
    Some(terms.any(&ways))
}

pub(super) fn comparison(terms: &mut Terms, op: Op, term: Term, k: i64) -> Option<Term> {
    let args = terms.node(term).args.clone();
    let Op::Text(TextOp::Number(notation)) = terms.op(args[0]) else { return None };
    let value = terms.args(args[0])[0];
    if !terms.features().has(Feature::Inversion) {
        return None;
    }
    match (terms.op(term), op) {
        (Op::Text(TextOp::Length), Op::Sle) => Some(notation.fits_in(terms, value, k)),
        (Op::Text(TextOp::Length), _) => {
            let (fits, shorter) = (notation.fits_in(terms, value, k), notation.fits_in(terms, value, k - 1));
            let no_shorter = terms.not(shorter);
            Some(terms.and(fits, no_shorter))
        }
        (Op::Text(TextOp::CharAt), Op::Eq) if k == i64::from(b'-') => {
            let (first, negative) = (terms.is_within(args[1], 0, 0), notation.is_negative(terms, value));
            Some(terms.and(first, negative))
        }
        (Op::Text(TextOp::CharAt), Op::Eq) => (!notation.prints(k as u16)).then_some(Term::FALSE),
        _ => None,
    }
}
