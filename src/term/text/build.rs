//! Constructors of string terms, and the operations that are made of others.

use std::sync::Arc;

use super::regex::Regex;
use super::{MAX_LENGTH, TextOp, float, units};
use crate::job::meter;
use crate::term::{Op, Sort, Term, Terms};

impl Terms {
    pub fn literal_text(&mut self, text: &str) -> Term {
        self.string(&units(text))
    }

    pub fn length(&mut self, string: Term) -> Term {
        self.text(TextOp::Length, &[string])
    }

    pub fn char_at(&mut self, string: Term, index: Term) -> Term {
        self.text(TextOp::CharAt, &[string, index])
    }

    pub fn join(&mut self, parts: &[Term]) -> Term {
        if parts.is_empty() { self.string(&[]) } else { self.text(TextOp::Concat, parts) }
    }

    /// The string of these 16-bit terms.
    pub fn string_of(&mut self, cells: &[Term]) -> Term {
        let parts: Vec<_> = cells.iter().map(|&cell| self.text(TextOp::Unit, &[cell])).collect();
        self.join(&parts)
    }

    /// The units from `start` up to `end`, which must lie within the string.
    pub fn slice(&mut self, string: Term, start: Term, end: Term) -> Term {
        let count = self.sub(end, start);
        self.text(TextOp::Substring, &[string, start, count])
    }

    /// Whether `0 <= start <= end <= length`.
    pub fn is_span(&mut self, start: Term, end: Term, length: Term) -> Term {
        let checks = [self.at_least(start, 0), self.sle(start, end), self.sle(end, length)];
        self.all(&checks)
    }

    /// Whether `part` stands in `string` at `offset`, which may be any int.
    pub fn occurs_at(&mut self, string: Term, part: Term, offset: Term) -> Term {
        let (length, count) = (self.length(string), self.length(part));
        let room = self.sub(length, count);
        let window = self.text(TextOp::Substring, &[string, offset, count]);
        let checks = [self.at_least(offset, 0), self.sle(offset, room), self.eq(window, part)];
        self.all(&checks)
    }

    /// The difference of the first units that differ, or else of the lengths.
    pub fn compare_strings(&mut self, a: Term, b: Term) -> Term {
        let at = self.text(TextOp::Mismatch, &[a, b]);
        let [(left, left_length), (right, right_length)] = [a, b].map(|string| {
            let unit = self.char_at(string, at);
            (self.zero_extend(unit, 32), self.length(string))
        });
        let inside = [self.slt(at, left_length), self.slt(at, right_length)];
        let (inside, units, lengths) = (self.all(&inside), self.sub(left, right), self.sub(left_length, right_length));
        self.ite(inside, units, lengths)
    }

    /// The string without the units up to U+0020 at its ends.
    pub fn trim(&mut self, string: Term) -> Term {
        let (first, last) = (self.text(TextOp::FirstVisible, &[string]), self.text(TextOp::LastVisible, &[string]));
        let (zero, one, blank) = (self.int(0), self.int(1), self.at_most(first, -1));
        let (start, end) = (self.ite(blank, zero, first), self.add(last, one));
        self.slice(string, start, end)
    }

    /// Whether a bit-vector, read as unsigned, lies in `lo..=hi`.
    pub fn is_within(&mut self, term: Term, lo: u32, hi: u32) -> Term {
        let wide = if self.sort(term).width() < 32 { self.zero_extend(term, 32) } else { term };
        if lo == hi {
            let value = self.scalar(self.sort(term), lo.into());
            return self.eq(term, value);
        }
        let bounds = [self.at_least(wide, lo.into()), self.at_most(wide, hi.into())];
        self.all(&bounds)
    }

    pub fn is_surrogate_pair(&mut self, high: Term, low: Term) -> Term {
        let halves = [self.is_within(high, 0xD800, 0xDBFF), self.is_within(low, 0xDC00, 0xDFFF)];
        self.all(&halves)
    }

    pub fn smaller(&mut self, a: Term, b: Term) -> Term {
        let first = self.sle(a, b);
        self.ite(first, a, b)
    }

    pub fn larger(&mut self, a: Term, b: Term) -> Term {
        let first = self.sle(a, b);
        self.ite(first, b, a)
    }

    pub fn plus(&mut self, term: Term, offset: i64) -> Term {
        let offset = self.scalar(self.sort(term), offset as u64);
        self.add(term, offset)
    }

    /// The pattern, if it lies in the subset that [`TextOp::Matches`] takes.
    pub fn regex(&self, pattern: &[u16]) -> Option<Arc<Regex>> {
        let mut patterns = self.text.patterns.borrow_mut();
        if let Some(known) = patterns.get(pattern) {
            return known.clone();
        }
        patterns.entry(pattern.into()).or_insert(Regex::parse(pattern).map(Arc::new)).clone()
    }

    pub fn set_oracle(&mut self, oracle: float::Oracle) {
        self.text.oracle = Some(oracle);
    }

    /// Bounds on a string's length that its shape gives.
    pub fn length_range(&self, string: Term) -> (i64, i64) {
        self.length_range_given(string, &|_| (0, MAX_LENGTH))
    }

    /// As [`Terms::length_range`], with `known` bounding any string further.
    pub fn length_range_given(&self, string: Term, known: &dyn Fn(Term) -> (i64, i64)) -> (i64, i64) {
        self.measure(string, known, &mut 64)
    }

    fn measure(&self, string: Term, known: &dyn Fn(Term) -> (i64, i64), fuel: &mut u32) -> (i64, i64) {
        let args = self.args(string);
        let mut of = |part| self.measure(part, known, fuel);
        let (lo, hi) = match self.op(string) {
            Op::Str(_) => self.as_string(string).map_or((0, 0), |units| (units.len() as i64, units.len() as i64)),
            Op::Text(TextOp::Unit) => (1, 1),
            Op::Text(TextOp::Number(notation)) => notation.length_range(self, args[0]),
            Op::Text(op @ (TextOp::Decimal | TextOp::HexFloat)) => float::length_range(op, self.sort(args[0])),
            Op::Text(TextOp::Replace) => of(args[0]),
            Op::Text(TextOp::Substring) => {
                let (lo, hi) = self.range(args[2]);
                (lo.max(0), if lo == hi { hi } else { hi.min(of(args[0]).1) }.max(lo).max(0))
            }
            Op::Ite | Op::Text(TextOp::Concat) if *fuel > 0 => {
                *fuel -= 1;
                let parts = args.iter().filter(|&&arg| self.sort(arg) == Sort::Str);
                let ranges = parts.map(|&part| self.measure(part, known, fuel));
                let chosen = self.op(string) == Op::Ite;
                let whole =
                    ranges.reduce(|a, b| if chosen { (a.0.min(b.0), a.1.max(b.1)) } else { (a.0 + b.0, a.1 + b.1) });
                whole.unwrap_or((0, 0))
            }
            _ => (0, MAX_LENGTH),
        };
        let outer = known(string);
        (lo.max(outer.0).min(MAX_LENGTH), hi.min(outer.1))
    }

    /// The length, if the string's shape fixes it.
    pub fn known_length(&self, string: Term) -> Option<usize> {
        let (lo, hi) = self.length_range(string);
        (lo == hi).then_some(lo as usize)
    }

    /// The first `count` units, which the string must have.
    pub fn cells(&mut self, string: Term, count: usize) -> Vec<Term> {
        meter::allocate::<Term>(count);
        let mut cells = Vec::with_capacity(count);
        let mut parts = self.parts(string);
        parts.reverse();
        // Walking the parts keeps this linear in their number.
        while let Some(length) = parts.last().and_then(|&part| self.known_length(part)) {
            let Some(part) = parts.pop().filter(|_| cells.len() < count) else { break };
            self.push_cells(part, length.min(count - cells.len()), &mut cells);
        }
        parts.reverse();
        let rest = self.join(&parts);
        self.push_cells(rest, count - cells.len(), &mut cells);
        cells
    }

    fn push_cells(&mut self, string: Term, count: usize, cells: &mut Vec<Term>) {
        for i in 0..count {
            let index = self.int(i as i32);
            cells.push(self.char_at(string, index));
        }
    }

    /// The strings that a concatenation joins; any other string is its own only part, and the empty one has none.
    pub fn parts(&self, string: Term) -> Vec<Term> {
        match self.op(string) {
            Op::Text(TextOp::Concat) => self.args(string).to_vec(),
            _ if self.as_string(string).is_some_and(|units| units.is_empty()) => Vec::new(),
            _ => vec![string],
        }
    }
}
