//! Rules for single string operations.

use super::{TextOp, float};
use crate::job::{Feature, meter};
use crate::term::{Op, Sort, Term, Terms};

/// A concatenation absorbs another up to this size, which keeps a long chain of appends linear.
const MAX_FLAT: usize = 256;

/// The most parts among which reading at a symbolic index chooses at once.
const MAX_CHOICES: usize = 6;

/// The longest string that is taken apart into cells.
pub(super) const MAX_CELLS: usize = 1024;

pub(super) fn operation(terms: &mut Terms, op: TextOp, args: &[Term]) -> Option<Term> {
    let inversion = terms.features().has(Feature::Inversion);
    match (op, args) {
        (TextOp::Length, &[string]) => length(terms, string),
        (TextOp::CharAt, &[string, index]) => char_at(terms, string, index),
        (TextOp::Concat, _) => concat(terms, args),
        (TextOp::Substring, &[string, start, count]) => substring(terms, string, start, count),
        (TextOp::Replace, &[string, old, new]) => (old == new).then_some(string),
        (TextOp::IndexOf, &[string, part, start]) => index_of(terms, string, part, start),
        (TextOp::LastIndexOf, &[string, part]) if inversion => find_separator(terms, string, part, false),
        (TextOp::Mismatch, &[a, b]) if a == b => Some(terms.length(a)),
        (TextOp::Mismatch, &[a, b]) if a > b => Some(terms.text(op, &[b, a])),
        (TextOp::Hash, &[string]) => {
            let cells = fixed_cells(terms, string)?;
            let zero = terms.int(0);
            Some(cells.into_iter().fold(zero, |hash, cell| terms.hash_step(hash, cell)))
        }
        (TextOp::Number(notation), &[value]) => notation.normalise(terms, value),
        (TextOp::IsNumber(notation, width), &[string]) if inversion => Some(notation.reparse(terms, string, width)?.0),
        (TextOp::ParseNumber(notation, width), &[string]) if inversion => {
            Some(notation.reparse(terms, string, width)?.1)
        }
        (TextOp::Decimal, &[value]) => {
            let units = float::decimal(terms, terms.sort(value), terms.as_bits(value)?)?;
            Some(terms.string(&units))
        }
        (TextOp::Matches, &[string, pattern]) if inversion => {
            float::printed(terms, string).filter(|_| pattern == terms.literal_text(float::GRAMMAR)).map(|_| Term::TRUE)
        }
        (TextOp::ParseFloat(sort), &[string]) if inversion => {
            float::printed(terms, string).filter(|&value| terms.sort(value) == sort)
        }
        _ => None,
    }
}

/// The units of a string whose shape fixes its length.
pub(super) fn fixed_cells(terms: &mut Terms, string: Term) -> Option<Vec<Term>> {
    let length = terms.known_length(string).filter(|&length| length <= MAX_CELLS)?;
    terms.features().has(Feature::Cells).then(|| terms.cells(string, length))
}

fn length(terms: &mut Terms, string: Term) -> Option<Term> {
    let args = terms.node(string).args.clone();
    Some(match terms.op(string) {
        Op::Ite => {
            let (a, b) = (terms.length(args[1]), terms.length(args[2]));
            terms.ite(args[0], a, b)
        }
        Op::Text(TextOp::Unit) => terms.int(1),
        Op::Text(TextOp::Substring) => args[2],
        Op::Text(TextOp::Replace) => terms.length(args[0]),
        Op::Text(TextOp::Concat) => args.iter().fold(terms.int(0), |sum, &part| {
            let length = terms.length(part);
            terms.add(sum, length)
        }),
        _ => return None,
    })
}

fn char_at(terms: &mut Terms, string: Term, index: Term) -> Option<Term> {
    let args = terms.node(string).args.clone();
    Some(match terms.op(string) {
        Op::Ite => {
            let (a, b) = (terms.char_at(args[1], index), terms.char_at(args[2], index));
            terms.ite(args[0], a, b)
        }
        Op::Str(_) if terms.features().has(Feature::Cells) => terms.constant_char_at(string, index),
        Op::Text(TextOp::Unit) => args[0],
        Op::Text(TextOp::Substring) => {
            let index = terms.add(args[1], index);
            terms.char_at(args[0], index)
        }
        Op::Text(TextOp::Replace) => {
            let unit = terms.char_at(args[0], index);
            let replaced = terms.eq(unit, args[1]);
            terms.ite(replaced, args[2], unit)
        }
        Op::Text(TextOp::Concat) => return terms.char_among(&args, index, MAX_CHOICES),
        Op::Text(TextOp::Number(notation)) if terms.features().has(Feature::Inversion) => {
            let length = terms.length(string);
            let from_end = terms.sub(length, index);
            notation.unit_from_end(terms, args[0], u32::try_from(terms.as_i64(from_end)? - 1).ok()?)
        }
        _ => return None,
    })
}

impl Terms {
    pub fn hash_step(&mut self, hash: Term, unit: Term) -> Term {
        let (factor, unit) = (self.int(31), self.zero_extend(unit, 32));
        let scaled = self.mul(hash, factor);
        self.add(scaled, unit)
    }

    /// Reads a constant string as a table.
    pub fn constant_char_at(&mut self, string: Term, index: Term) -> Term {
        let units = self.as_string(string).cloned().unwrap_or_default();
        if units.is_empty() {
            return self.bv(16, -1);
        }
        let cells = units.iter().map(|&unit| self.bv(16, unit.into())).collect();
        let table = self.table(cells);
        self.select(table, index)
    }

    /// A unit of the concatenation of `parts`, unless more than `limit` of them might hold it.
    pub fn char_among(&mut self, parts: &[Term], index: Term, limit: usize) -> Option<Term> {
        let (mut choices, mut local) = (Vec::new(), index);
        for &part in parts {
            let (length, (lo, hi)) = (self.length(part), self.range(local));
            if lo >= 0 && hi < self.length_range(part).0 {
                return Some(self.char_at(part, local));
            }
            // Both are in `0..=MAX_LENGTH` if no earlier part holds the unit, so the difference is exact.
            let next = self.sub(local, length);
            let inside = if self.is_const(next) { self.at_most(next, -1) } else { self.slt(local, length) };
            if inside != Term::FALSE {
                choices.push((inside, part, local));
            }
            if inside == Term::TRUE {
                break;
            }
            local = next;
        }
        if choices.len() > limit {
            return None;
        }
        let mut unit = None;
        for (inside, part, local) in choices.into_iter().rev() {
            let own = self.char_at(part, local);
            unit = Some(unit.map_or(own, |later| self.ite(inside, own, later)));
        }
        Some(unit.unwrap_or_else(|| self.bv(16, -1)))
    }
}

fn concat(terms: &mut Terms, args: &[Term]) -> Option<Term> {
    let (mut parts, mut constant) = (Vec::new(), Vec::new());
    for &arg in args {
        for part in if terms.args(arg).len() < MAX_FLAT { terms.parts(arg) } else { vec![arg] } {
            if let Some(units) = terms.as_string(part) {
                meter::allocate::<u16>(units.len());
                constant.extend_from_slice(units);
                continue;
            }
            if !constant.is_empty() {
                parts.push(terms.string(&std::mem::take(&mut constant)));
            }
            match parts.last().and_then(|&last| adjacent(terms, last, part)) {
                Some(both) => drop(parts.splice(parts.len() - 1.., [both])),
                None => parts.push(part),
            }
        }
    }
    if !constant.is_empty() || parts.is_empty() {
        parts.push(terms.string(&constant));
    }
    Some(if let [only] = *parts { only } else { terms.finish(Op::Text(TextOp::Concat), Sort::Str, &parts) })
}

/// Two neighbouring pieces of one string, as one.
fn adjacent(terms: &mut Terms, a: Term, b: Term) -> Option<Term> {
    let [string, start, count] = terms.matches(a, Op::Text(TextOp::Substring))?;
    let [other, next, more] = terms.matches(b, Op::Text(TextOp::Substring))?;
    (string == other && terms.add(start, count) == next).then(|| {
        let count = terms.add(count, more);
        terms.text(TextOp::Substring, &[string, start, count])
    })
}

fn substring(terms: &mut Terms, string: Term, mut start: Term, count: Term) -> Option<Term> {
    if terms.as_i64(count) == Some(0) {
        return Some(terms.string(&[]));
    }
    let length = terms.length(string);
    // A constant count may reach past the end in a term that checks for that beside it.
    if count == length && terms.as_i64(start) == Some(0) {
        return Some(string);
    }
    if let Some([whole, offset, _]) = terms.matches(string, Op::Text(TextOp::Substring)) {
        let start = terms.add(offset, start);
        return Some(terms.text(TextOp::Substring, &[whole, start, count]));
    }
    if terms.op(string) != Op::Text(TextOp::Concat) {
        return None;
    }
    let end = terms.add(start, count);
    let mut after = terms.sub(length, end);
    let mut parts = terms.parts(string);
    for skipped in [&mut after, &mut start] {
        while let Some(&part) = parts.last() {
            let length = terms.length(part);
            let rest = terms.sub(*skipped, length);
            if terms.range(rest).0 < 0 {
                break;
            }
            parts.pop();
            *skipped = rest;
        }
        parts.reverse();
    }
    if let (Some(&last), Some(cut @ 1..)) = (parts.last(), terms.as_i64(after))
        && let Some(units) = terms.as_string(last).cloned()
    {
        parts.pop();
        parts.push(terms.string(&units[..units.len().saturating_sub(cut as usize)]));
    }
    if let (Some(&first), Some(cut @ 1..)) = (parts.first(), terms.as_i64(start))
        && let Some(units) = terms.as_string(first).cloned()
    {
        parts[0] = terms.string(units.get(cut as usize..).unwrap_or_default());
        start = terms.int(0);
    }
    let shorter = terms.join(&parts);
    (shorter != string).then(|| terms.text(TextOp::Substring, &[shorter, start, count]))
}

fn index_of(terms: &mut Terms, string: Term, part: Term, start: Term) -> Option<Term> {
    if terms.length_range(part).1 == 0 || (string == part && terms.as_i64(start) == Some(0)) {
        return Some(start);
    }
    if terms.length_range(part).0 > terms.length_range(string).1 {
        return Some(terms.int(-1));
    }
    if terms.as_i64(start) == Some(0)
        && terms.features().has(Feature::Inversion)
        && let Some(found) = find_separator(terms, string, part, true)
    {
        return Some(found);
    }
    if terms.as_i64(start) == Some(0)
        && let Some(found) = find_unit_in_tail(terms, string, part)
    {
        return Some(found);
    }
    // A match that lies within a constant beginning is the first.
    let head = *terms.parts(string).first()?;
    let found = [head, part, start].iter().all(|&term| terms.is_const(term));
    let found = found.then(|| terms.text(TextOp::IndexOf, &[head, part, start]))?;
    (terms.as_i64(found)? >= 0).then_some(found)
}

/// The first place of one constant unit in a string that ends in a constant or in one unit, as a builder's does after
/// a round of a loop. It is stated in terms of its place in what came before.
fn find_unit_in_tail(terms: &mut Terms, string: Term, sought: Term) -> Option<Term> {
    let (&[unit], parts) = (&**terms.as_string(sought)?, terms.parts(string)) else { return None };
    let (&last, before) = parts.split_last().filter(|_| parts.len() <= MAX_CHOICES)?;
    let (zero, absent, before) = (terms.int(0), terms.int(-1), terms.join(before));
    let length = terms.length(before);
    let in_last = if let Some([own]) = terms.matches(last, Op::Text(TextOp::Unit)) {
        let unit = terms.bv(16, unit.into());
        let is_it = terms.eq(own, unit);
        terms.ite(is_it, length, absent)
    } else {
        let place = terms.as_string(last)?.iter().position(|&other| other == unit);
        place.map_or(absent, |place| terms.plus(length, place as i64))
    };
    let earlier = terms.text(TextOp::IndexOf, &[before, sought, zero]);
    let is_earlier = terms.at_least(earlier, 0);
    Some(terms.ite(is_earlier, earlier, in_last))
}

/// The first or last place of one constant unit, if only constants and numbers that cannot hold it are in the way.
fn find_separator(terms: &mut Terms, string: Term, separator: Term, forwards: bool) -> Option<Term> {
    let (&[unit], parts) = (&**terms.as_string(separator)?, terms.parts(string)) else { return None };
    for step in 0..parts.len() {
        let position = if forwards { step } else { parts.len() - 1 - step };
        let found = match (terms.op(parts[position]), terms.as_string(parts[position])) {
            (Op::Text(TextOp::Number(notation)), _) if unit != u16::from(b'-') && !notation.prints(unit) => None,
            (_, Some(units)) if forwards => units.iter().position(|&other| other == unit),
            (_, Some(units)) => units.iter().rposition(|&other| other == unit),
            _ => return None,
        };
        if let Some(offset) = found {
            let before = terms.join(&parts[..position]);
            let length = terms.length(before);
            return Some(terms.plus(length, offset as i64));
        }
    }
    Some(terms.int(-1))
}
