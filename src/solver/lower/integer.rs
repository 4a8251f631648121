//! Bit-vector arithmetic as integer arithmetic, with a wrap-around only where the operands' ranges allow one.
//!
//! An operand's range may come from a conjunct. That is exact because the conjunct is asserted too, and a term's own
//! expression never depends on the bounds stated for that term.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lowered, Lowering, is_float_operation};
use crate::term::{Op, Sort, Term, Terms};

/// An `Int` expression and bounds on it. It displays as the expression.
#[derive(Clone)]
pub struct Int {
    pub text: String,
    pub lo: i128,
    pub hi: i128,
}

impl Int {
    pub fn constant(value: i128) -> Self {
        let text = if value < 0 { format!("(- {})", value.unsigned_abs()) } else { value.to_string() };
        Self { text, lo: value, hi: value }
    }

    fn shifted(&self, count: u64) -> Self {
        let text = if count == 0 { self.text.clone() } else { format!("(div {self} {})", 1u128 << count) };
        Self { text, lo: self.lo >> count, hi: self.hi >> count }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// Whether a term reads no bit-vector, or has an integer form.
pub fn fits_integers(terms: &Terms, term: Term) -> bool {
    let args = terms.args(term);
    let constant = || terms.as_bits(args[1]);
    match terms.op(term) {
        Op::AShr | Op::LShr => constant().is_some_and(|count| count < 64),
        Op::BitAnd => constant().is_some_and(|mask| (mask | mask.wrapping_sub(1)).wrapping_add(1).count_ones() <= 1),
        Op::BitOr => terms.facts(args[0]).zeros | terms.facts(args[1]).zeros == u64::MAX,
        Op::BitXor => terms.as_i64(args[1]) == Some(-1),
        Op::Shl | Op::UDiv | Op::URem | Op::PopCount | Op::LeadingZeros | Op::TrailingZeros => false,
        Op::IntToFloat | Op::FloatToInt | Op::FromBits | Op::ToBits => false,
        _ => true,
    }
}

/// The terms that an operation without an integer form is computed from; converting them would cost more than
/// integers gain. `order` has arguments first.
pub fn bitwise(terms: &Terms, order: &[Term], ordinals: bool) -> FxHashSet<Term> {
    let mut found = FxHashSet::default();
    for &term in order.iter().rev().filter(|&&term| !(ordinals && is_float_operation(terms, term))) {
        if !fits_integers(terms, term) || (found.contains(&term) && !matches!(terms.op(term), Op::Text(_))) {
            let operands = if terms.op(term) == Op::Select { &terms.args(term)[..1] } else { terms.args(term) };
            found.extend(operands.iter().filter(|&&arg| terms.sort(arg).element().is_bv()));
        }
    }
    found
}

pub fn stated_bounds(terms: &Terms, conjuncts: &[Term]) -> FxHashMap<Term, (i64, i64)> {
    let mut bounds: FxHashMap<Term, (i64, i64)> = FxHashMap::default();
    for &conjunct in conjuncts {
        let (atom, positive) = terms.literal(conjunct);
        let &[term, limit] = terms.args(atom) else { continue };
        let (lo, hi) = match (terms.op(atom), positive, terms.as_i64(limit)) {
            (Op::Sle, true, Some(k)) => (i64::MIN, k),
            (Op::Sle, false, Some(k)) => (k.saturating_add(1), i64::MAX),
            (Op::Eq, true, Some(k)) if terms.sort(term).is_bv() => (k, k),
            _ => continue,
        };
        let known = bounds.entry(term).or_insert((lo, hi));
        *known = (known.0.max(lo), known.1.min(hi));
    }
    bounds
}

impl Lowering<'_> {
    /// The signed value of a bit-vector argument.
    pub fn int(&mut self, term: Term) -> Int {
        if let Some(value) = self.terms.as_i64(term) {
            return Int::constant(value.into());
        }
        if !self.ints.contains_key(&term) {
            let (bits, (lo, hi)) = (self.native(term), self.terms.range(term));
            let function = if lo >= 0 { "ubv_to_int" } else { "sbv_to_int" };
            self.set_int(term, &format!("({function} {bits})"), lo, hi);
        }
        self.ints[&term].clone()
    }

    /// The unsigned value of a bit-vector argument.
    pub fn unsigned(&mut self, term: Term) -> Int {
        if let Some(code) = self.codes.get(&term).filter(|_| self.integers) {
            return code.clone();
        }
        let (value, size) = (self.int(term), 1i128 << self.terms.sort(term).width());
        match value {
            Int { lo: 0.., .. } => value,
            _ if value.lo == value.hi => Int::constant(value.lo + size),
            _ => Int { text: format!("(ite (< {value} 0) (+ {value} {size}) {value})"), lo: 0, hi: size - 1 },
        }
    }

    pub fn set_unsigned(&mut self, term: Term, code: Int) {
        self.codes.insert(term, code);
    }

    /// Bounds that hold in every model of the problem.
    pub fn range(&self, term: Term) -> (i64, i64) {
        let always = self.terms.range(term);
        let stated = self.bounds.get(&term).map_or(always, |&(lo, hi)| (lo.max(always.0), hi.min(always.1)));
        if stated.0 <= stated.1 { stated } else { always }
    }

    pub(super) fn set_int(&mut self, term: Term, expression: &str, lo: i64, hi: i64) {
        let (text, stated) = (self.define("Int", expression), self.range(term));
        let narrowed = (lo.max(stated.0), hi.min(stated.1));
        let (lo, hi) = if narrowed.0 <= narrowed.1 { narrowed } else { (lo, hi) };
        self.ints.insert(term, Int { text, lo: lo.into(), hi: hi.into() });
    }

    pub fn assert_within(&mut self, value: &str, lo: i64, hi: i64) {
        self.assert(&format!("(<= {} {value} {})", Int::constant(lo.into()), Int::constant(hi.into())));
    }

    /// Whether to lower an operation through [`Lowering::integer`].
    pub(super) fn lifts(&self, term: Term) -> bool {
        let args = self.terms.args(term);
        let on_integers = args.iter().any(|arg| self.lifted.contains(arg));
        let chooses = self.terms.op(term) == Op::Ite && self.is_integer(term);
        self.integers && fits_integers(self.terms, term) && (on_integers || chooses)
    }

    pub(super) fn integer(&mut self, term: Term) -> Lowered {
        let node = self.terms.node(term);
        let (x, y) = (node.args[0], node.args[node.args.len() - 1]);
        if node.op == Op::Ite {
            let (condition, a, b) = (self.native(x), self.int(node.args[1]), self.int(y));
            return Lowered::Int(format!("(ite {condition} {a} {b})"), a.lo.min(b.lo) as i64, a.hi.max(b.hi) as i64);
        }
        let [a, b] = [x, y].map(|arg| self.unwrapped.get(&arg).cloned().unwrap_or_else(|| self.int(arg)));
        let most = a.lo.abs().max(a.hi.abs());
        // SMT-LIB rounds so that the remainder is never negative; Java rounds towards zero.
        let truncated = |function: &str, by_zero: &str| {
            let text = match a.lo {
                0.. => format!("({function} {a} {b})"),
                _ => format!("(ite (>= {a} 0) ({function} {a} {b}) (- ({function} (- {a}) {b})))"),
            };
            if b.lo <= 0 && b.hi >= 0 { format!("(ite (= {b} 0) {by_zero} {text})") } else { text }
        };
        let exact = match node.op {
            Op::Eq => return Lowered::Native(format!("(= {a} {b})")),
            Op::Sle => return Lowered::Native(format!("(<= {a} {b})")),
            Op::Ule => return Lowered::Native(format!("(<= {} {})", self.unsigned(x), self.unsigned(y))),
            Op::Add | Op::BitOr => Int { text: format!("(+ {a} {b})"), lo: a.lo + b.lo, hi: a.hi + b.hi },
            Op::Mul => {
                let mut corners = [a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi];
                corners.sort_unstable();
                Int { text: format!("(* {a} {b})"), lo: corners[0], hi: corners[3] }
            }
            Op::SDiv => {
                let text = truncated("div", &format!("(ite (< {a} 0) 1 (- 1))"));
                match b.lo {
                    1.. => Int { text, lo: (a.lo / b.lo).min(a.lo / b.hi), hi: (a.hi / b.lo).max(a.hi / b.hi) },
                    _ => Int { text, lo: -most.max(1), hi: most.max(1) },
                }
            }
            Op::SRem => {
                let below = if b.lo > 0 { b.hi - 1 } else { most };
                Int { text: truncated("mod", &a.text), lo: a.lo.clamp(-below, 0), hi: a.hi.clamp(0, below) }
            }
            Op::BitXor => Int { text: format!("(- (- {a}) 1)"), lo: !a.hi, hi: !a.lo },
            Op::BitAnd => {
                let mask = self.terms.as_bits(y).expect("a constant mask");
                let (low, field) = (mask.trailing_zeros(), a.shifted(mask.trailing_zeros().into()));
                let text = format!("(* {} (mod {field} {}))", 1u128 << low, 1u128 << mask.count_ones());
                Int { text, lo: 0, hi: mask.into() }
            }
            Op::AShr => a.shifted(b.lo as u64),
            Op::LShr => self.unsigned(x).shifted(b.lo as u64),
            Op::SignExtend => a,
            Op::ZeroExtend => self.unsigned(x),
            Op::Extract(low) => a.shifted(low.into()),
            Op::Concat => {
                let size = 1i128 << self.terms.sort(y).width();
                Int {
                    text: format!("(+ (* {size} {a}) {})", self.unsigned(y)),
                    lo: a.lo * size,
                    hi: (a.hi + 1) * size - 1,
                }
            }
            op => unreachable!("{op:?} has no integer form"),
        };
        if !self.read.contains(&term) && exact.lo.abs().max(exact.hi.abs()) < 1 << 100 {
            let text = self.define("Int", &exact.text);
            self.unwrapped.insert(term, Int { text, ..exact });
        }
        self.wrap(exact, node.sort)
    }

    /// The bit-vector with the low bits of an integer.
    pub fn wrap(&mut self, value: Int, sort: Sort) -> Lowered {
        let (min, max) = sort.limits();
        let size = 1i128 << sort.width();
        let turns = |end: i128| (end - i128::from(min)).div_euclid(size);
        let (first, last) = (turns(value.lo), turns(value.hi));
        if first == last {
            let text = if first == 0 { value.text } else { format!("(- {value} {})", Int::constant(first * size)) };
            return Lowered::Int(text, (value.lo - first * size) as i64, (value.hi - first * size) as i64);
        }
        let name = self.define("Int", &value.text);
        let text = if first >= -1 && last <= 1 {
            let low = Int::constant(min.into());
            let below =
                if first < 0 { format!("(ite (< {name} {low}) (+ {name} {size}) {name})") } else { name.clone() };
            if last > 0 { format!("(ite (> {name} {max}) (- {name} {size}) {below})") } else { below }
        } else {
            // The test is redundant, but where nothing wraps it lets Z3 see so without reasoning about `mod`.
            let (low, half) = (Int::constant(min.into()), size / 2);
            format!("(ite (<= {low} {name} {max}) {name} (- (mod (+ {name} {half}) {size}) {half}))")
        };
        Lowered::Int(text, min, max)
    }
}
