//! Rewrites a problem so that each free string is a length and 16-bit cells.
//!
//! An operation on strings of bounded length is written out exactly. Any other becomes a variable with some of
//! its laws, stated at the indices that the problem mentions; that keeps every model, so `unsat` carries over.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::term::text::{MAX_LENGTH, TextOp, float};
use crate::term::{Op, Sort, Term, Terms};

/// The longest string on which an operation is written out.
pub const LONGEST: i64 = 320;

/// The most indices at which a law is stated, and the most pairs of operations that are tied by equal arguments.
const MAX_INSTANCES: usize = 16;

/// The variable that stands for a term, or for a string's cells. The program's own have small ids.
pub fn stand_in(terms: &mut Terms, term: Term) -> Term {
    let sort = if terms.sort(term) == Sort::Str { Sort::array_of(Sort::Bv(16)) } else { terms.sort(term) };
    terms.var(1 << 31 | term.index() as u32, sort)
}

/// Whether a term that is no string reads one.
pub fn reads_text(terms: &Terms, term: Term) -> bool {
    terms.sort(term) != Sort::Str && terms.args(term).first().is_some_and(|&arg| terms.sort(arg) == Sort::Str)
}

pub struct Reduction<'a> {
    terms: &'a mut Terms,
    /// Bounds on the lengths of strings, which the caller's conjuncts state.
    lengths: &'a FxHashMap<Term, (i64, i64)>,
    indices: Vec<Term>,
    /// Conditions that are still to be translated.
    pending: Vec<Term>,
    done: FxHashMap<Term, Term>,
    printed: FxHashSet<Term>,
    /// The operations that became variables.
    pub abstracted: Vec<Term>,
    /// Whether one of them did so for want of a bound on a length.
    pub unbounded: bool,
}

/// The first or last index in `start..end` that passes a test, or else `none`, which lies outside.
struct Scan {
    forwards: bool,
    start: Term,
    end: Term,
    none: Term,
    /// A bound on `end`.
    limit: i64,
}

impl<'a> Reduction<'a> {
    /// `nodes` are all the terms of the problem.
    pub fn new(terms: &'a mut Terms, nodes: &[Term], lengths: &'a FxHashMap<Term, (i64, i64)>) -> Self {
        let mut indices = Vec::new();
        for &node in nodes.iter().rev() {
            let index = match (terms.op(node), terms.args(node)) {
                (Op::Text(TextOp::CharAt), &[_, index]) => index,
                (Op::Eq, &[a, b]) if reads_text(terms, node) && terms.known_length(b).is_none() => {
                    terms.text(TextOp::Mismatch, &[a, b])
                }
                (Op::Text(op), _) if is_scan(op) => node,
                _ => continue,
            };
            if indices.len() < MAX_INSTANCES && !indices.contains(&index) {
                indices.push(index);
            }
        }
        let (pending, done, printed) = Default::default();
        Self { terms, lengths, indices, pending, done, printed, abstracted: Vec::new(), unbounded: false }
    }

    /// Conditions without strings, unless a string comes from an array.
    pub fn translate(&mut self, conjuncts: &[Term]) -> Option<Vec<Term>> {
        self.pending.extend(conjuncts.iter().rev());
        let mut result = Vec::new();
        while let Some(condition) = self.pending.pop() {
            let mut stack = vec![(condition, None)];
            while let Some((term, parts)) = stack.pop() {
                match parts {
                    None if self.done.contains_key(&term) => {}
                    None => {
                        let parts: SmallVec<[Term; 4]> = match reads_text(self.terms, term) {
                            true => [self.define(term).filter(|&definition| definition != term)?][..].into(),
                            false => self.terms.args(term).into(),
                        };
                        stack.push((term, Some(parts.clone())));
                        stack.extend(parts.into_iter().map(|part| (part, None)));
                    }
                    Some(parts) => {
                        let args: SmallVec<[Term; 4]> = parts.iter().map(|part| self.done[part]).collect();
                        let rebuilt = match term {
                            _ if reads_text(self.terms, term) => args[0],
                            _ if args == parts => term,
                            _ => self.terms.apply(self.terms.op(term), self.terms.sort(term), &args),
                        };
                        self.done.insert(term, rebuilt);
                    }
                }
            }
            result.push(self.done[&condition]);
        }
        Some(result)
    }

    fn longest(&self, string: Term) -> i64 {
        self.terms.length_range_given(string, &|part| self.lengths.get(&part).copied().unwrap_or((0, MAX_LENGTH))).1
    }

    /// As many cells as the string can have, if that is few enough.
    fn cells(&mut self, string: Term) -> Option<Vec<Term>> {
        let longest = self.longest(string);
        (longest <= LONGEST).then(|| self.terms.cells(string, longest as usize))
    }

    /// An equal term that is nearer to having no strings.
    fn define(&mut self, term: Term) -> Option<Term> {
        let args = self.terms.node(term).args.clone();
        let (string, length) = (args[0], self.terms.length(args[0]));
        let Op::Text(op) = self.terms.op(term) else { return Some(self.equal(string, args[1])) };
        if matches!(op, TextOp::Length | TextOp::CharAt) {
            return self.read(term, op, &args);
        }
        if is_scan(op) {
            return Some(self.scan(term, op, &args));
        }
        let regex = args.get(1).and_then(|&pattern| self.terms.regex(self.terms.as_string(pattern)?));
        let cells = if matches!(op, TextOp::ParseFloat(_)) { None } else { self.cells(string) };
        let terms = &mut *self.terms;
        let mut implied = Vec::new();
        match (op, cells) {
            (TextOp::Hash, Some(cells)) => {
                return Some((1..).zip(cells).fold(terms.int(0), |hash, (count, cell)| {
                    let (counts, next) = (terms.at_least(length, count), terms.hash_step(hash, cell));
                    terms.ite(counts, next, hash)
                }));
            }
            (TextOp::Matches, Some(cells)) => return Some(regex?.matches_cells(terms, &cells, length)),
            (TextOp::IsNumber(notation, width), Some(cells)) => {
                return Some(notation.parse_cells(terms, &cells, length, width).0);
            }
            (TextOp::ParseNumber(notation, width), Some(cells)) => {
                return Some(notation.parse_cells(terms, &cells, length, width).1);
            }
            (TextOp::Matches, None) => {
                let regex = regex?;
                let (lo, hi) = regex.tree.length_range();
                implied.push(terms.is_within(length, lo as u32, hi as u32));
                for &index in &self.indices {
                    let (inside, unit) = (terms.ult(index, length), terms.char_at(string, index));
                    let mentioned = regex.mentions(terms, unit);
                    implied.push(terms.implies(inside, mentioned));
                }
            }
            (TextOp::IsNumber(notation, width), None) => {
                let (zero, last) = (terms.int(0), terms.plus(length, -1));
                let (first, number) =
                    (terms.char_at(string, zero), terms.text(TextOp::ParseNumber(notation, width), &[string]));
                let [plus, minus] = [b'+', b'-'].map(|sign| terms.is_within(first, sign.into(), sign.into()));
                let (sign, long, negative) =
                    (terms.or(plus, minus), terms.at_least(length, 2), notation.is_negative(terms, number));
                implied.extend([terms.at_least(length, 1), terms.implies(negative, minus)]);
                for &index in [zero, last].iter().chain(&self.indices) {
                    let (inside, unit) = (terms.ult(index, length), terms.char_at(string, index));
                    let signs = [terms.eq(index, zero), sign, long];
                    let (signs, digit) = (terms.all(&signs), notation.digit(terms, unit).0);
                    let allowed = terms.or(signs, digit);
                    implied.push(terms.implies(inside, allowed));
                }
            }
            _ => {}
        }
        if !implied.is_empty() {
            let all = terms.all(&implied);
            self.pending.push(terms.implies(term, all));
        }
        self.unbounded |= !matches!(op, TextOp::ParseFloat(_));
        Some(self.opaque(term))
    }

    /// A variable for an operation, which agrees with the same operation on an equal string.
    fn opaque(&mut self, term: Term) -> Term {
        for &other in self.abstracted.iter().rev().take(MAX_INSTANCES) {
            let (own, theirs) = (self.terms.node(term), self.terms.node(other));
            if own.op == theirs.op && own.args[1..] == theirs.args[1..] && own.op != Op::Text(TextOp::Mismatch) {
                let strings = (own.args[0], theirs.args[0]);
                let (same, agree) = (self.terms.eq(strings.0, strings.1), self.terms.eq(term, other));
                self.pending.push(self.terms.implies(same, agree));
            }
        }
        self.abstracted.push(term);
        stand_in(self.terms, term)
    }

    fn equal(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = if self.longest(a) < self.longest(b) { (a, b) } else { (b, a) };
        let (length, other_length) = (self.terms.length(a), self.terms.length(b));
        let mut checks = vec![self.terms.eq(length, other_length)];
        // A constant is written out however long it is, since that costs no more than it did to read.
        let cells = self.terms.known_length(a).map(|count| self.terms.cells(a, count)).or_else(|| self.cells(a));
        let terms = &mut *self.terms;
        let Some(cells) = cells else {
            let common = terms.text(TextOp::Mismatch, &[a, b]);
            checks.push(terms.eq(common, length));
            return terms.all(&checks);
        };
        for ((count, x), y) in (1..).zip(&cells).zip(terms.cells(b, cells.len())) {
            let (counts, same) = (terms.at_least(length, count), terms.eq(*x, y));
            checks.push(terms.implies(counts, same));
        }
        terms.all(&checks)
    }

    /// The length of a string, or one of its units.
    fn read(&mut self, term: Term, op: TextOp, args: &[Term]) -> Option<Term> {
        let (terms, string) = (&mut *self.terms, args[0]);
        let inner = terms.node(string).args.clone();
        Some(match (terms.op(string), args.get(1)) {
            (Op::Text(TextOp::Number(notation)), None) => notation.length(terms, inner[0]),
            (Op::Text(TextOp::Number(notation)), Some(&index)) => notation.char_at(terms, string, inner[0], index),
            (Op::Text(TextOp::Concat), Some(&index)) => terms.char_among(&inner, index, usize::MAX)?,
            (Op::Var(_) | Op::Text(TextOp::Decimal | TextOp::HexFloat), None) => {
                let (length, (lo, hi)) = (stand_in(terms, term), terms.length_range(string));
                self.pending.push(terms.is_within(length, lo as u32, hi as u32));
                length
            }
            (kind @ (Op::Var(_) | Op::Text(TextOp::Decimal | TextOp::HexFloat)), Some(&index)) => {
                if let Op::Text(op) = kind
                    && self.printed.insert(string)
                {
                    self.pending.extend(float_laws(terms, op, string, inner[0]));
                }
                let cells = stand_in(terms, string);
                terms.select(cells, index)
            }
            _ => terms.text(op, args),
        })
    }

    fn scan(&mut self, term: Term, op: TextOp, args: &[Term]) -> Term {
        let limit = self.longest(args[0]);
        let (zero, none, end) = (self.terms.int(0), self.terms.int(-1), self.terms.length(args[0]));
        let forwards = !matches!(op, TextOp::LastIndexOf | TextOp::LastVisible);
        let mut scan = Scan { forwards, start: zero, end, none, limit };
        if let Some(&other) = args.get(1) {
            let other_length = self.terms.length(other);
            if op == TextOp::Mismatch {
                let end = self.terms.smaller(end, other_length);
                (scan.end, scan.none, scan.limit) = (end, end, limit.min(self.longest(other)));
            } else {
                // The end itself can be a match, so the test is left to say where matches stop.
                (scan.start, scan.limit) = (args.get(2).copied().unwrap_or(zero), limit + 1);
            }
        }
        if scan.limit <= LONGEST {
            let mut order: Vec<i32> = (0..scan.limit as i32).collect();
            if scan.forwards {
                order.reverse();
            }
            return order.into_iter().fold(scan.none, |otherwise, index| {
                let index = self.terms.int(index);
                let found = self.passes(op, args, &scan, index);
                self.terms.ite(found, index, otherwise)
            });
        }
        // The laws are about the variable, since the term's own range would simplify some of them away.
        let at = self.opaque(term);
        let (missing, found) = (self.terms.eq(at, scan.none), self.passes(op, args, &scan, at));
        self.pending.push(self.terms.or(missing, found));
        let last = self.terms.plus(scan.end, -1);
        let mut indices = [&[scan.start, last][..], &self.indices].concat();
        for &string in args.iter().filter(|&&arg| self.terms.sort(arg) == Sort::Str).collect::<Vec<_>>() {
            let mut offset = zero;
            for part in self.terms.parts(string).into_iter().take(4) {
                indices.push(offset);
                let length = self.terms.length(part);
                offset = self.terms.add(offset, length);
            }
        }
        indices.sort_unstable();
        indices.dedup();
        for index in indices.into_iter().filter(|&index| index != term) {
            let passes = self.passes(op, args, &scan, index);
            let sooner = if scan.forwards { self.terms.sle(at, index) } else { self.terms.sle(index, at) };
            let present = self.terms.not(missing);
            let met = self.terms.and(present, sooner);
            self.pending.push(self.terms.implies(passes, met));
        }
        self.unbounded = true;
        at
    }

    /// Whether a scan that came to this index would stop there.
    fn passes(&mut self, op: TextOp, args: &[Term], scan: &Scan, index: Term) -> Term {
        let terms = &mut *self.terms;
        let begun = terms.sle(scan.start, index);
        if matches!(op, TextOp::IndexOf | TextOp::LastIndexOf) {
            let occurs = terms.occurs_at(args[0], args[1], index);
            return terms.and(begun, occurs);
        }
        let (inside, unit) = (terms.slt(index, scan.end), terms.char_at(args[0], index));
        let test = if op == TextOp::Mismatch {
            let other = terms.char_at(args[1], index);
            terms.ne(unit, other)
        } else {
            terms.is_within(unit, 0x21, 0xFFFF)
        };
        terms.all(&[begun, inside, test])
    }
}

fn is_scan(op: TextOp) -> bool {
    use TextOp::*;
    matches!(op, IndexOf | LastIndexOf | Mismatch | FirstVisible | LastVisible)
}

/// What is known of a float's text without printing it.
fn float_laws(terms: &mut Terms, op: TextOp, text: Term, value: Term) -> [Term; 4] {
    let (sort, length, shape) = (terms.sort(value), terms.length(text), terms.literal_text(float::shape(op)));
    let [first, last] = [terms.int(0), terms.plus(length, -1)].map(|index| terms.char_at(text, index));
    let (bits, size) = (terms.float_to_bits(value), terms.fabs(value));
    let infinity = terms.scalar(sort, crate::term::scalar::from_f64(sort, f64::INFINITY));
    let signs = [
        (first, b'-', terms.at_most(bits, -1)),
        (first, b'N', terms.is_nan(value)),
        (last, b'y', terms.eq(size, infinity)),
    ];
    let [negative, nan, infinite] = signs.map(|(unit, letter, condition)| {
        let shown = terms.is_within(unit, letter.into(), letter.into());
        terms.eq(shown, condition)
    });
    [terms.text(TextOp::Matches, &[text, shape]), negative, nan, infinite]
}
