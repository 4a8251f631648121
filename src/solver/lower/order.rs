//! Floats as integers that keep only their order, which Z3 decides without a circuit.
//!
//! A float is its ordinal, and NaN is one past infinity. Comparisons, signs and bits are exact. The result of an
//! operation that rounds is a free value, bound by what follows from rounding being monotonic.

use super::{Int, Lowered, Lowering};
use crate::solver::interval::Domain;
use crate::solver::tape::{ordinal, ordinal_limits};
use crate::term::{MathFn, Op, Rounding, Sort, Term, scalar};

/// An operation is related to at most this many earlier ones of its kind.
const RELATIVES: usize = 6;

/// Expressions about one number.
#[derive(Clone)]
pub struct Number {
    nan: String,
    /// Ordered as the numbers are: the two zeros are 0, and negation negates it.
    key: String,
    size: String,
}

/// An operation that rounds, as its arguments and its result.
pub type Rounded = [Number; 3];

pub fn nan(sort: Sort) -> i64 {
    ordinal_limits(sort).1 + 1
}

pub fn constant(sort: Sort, bits: u64) -> String {
    Int::constant(if scalar::to_f64(sort, bits).is_nan() { nan(sort) } else { ordinal(sort, bits) }.into()).text
}

fn key_of(sort: Sort, value: f64) -> Int {
    Int::constant(i128::from(scalar::from_f64(sort, value.abs())) * if value < 0.0 { -1 } else { 1 })
}

/// Says that a float is in a domain.
pub fn within(value: &str, sort: Sort, domain: Domain) -> String {
    let [lo, hi] = [domain.lo, domain.hi].map(|end| Int::constant(end.into()));
    format!("(or (<= {lo} {value} {hi}) (and {} (= {value} {})))", domain.nan, nan(sort))
}

impl Lowering<'_> {
    fn number(&mut self, term: Term) -> Number {
        match self.terms.sort(term) {
            Sort::Bv(_) => {
                let key = self.int(term).text;
                Number { nan: "false".into(), size: format!("(abs {key})"), key }
            }
            sort => Self::describe(&self.native(term), sort),
        }
    }

    fn describe(value: &str, sort: Sort) -> Number {
        Number {
            nan: format!("(= {value} {})", nan(sort)),
            key: format!("(ite (< {value} 0) (+ {value} 1) {value})"),
            size: format!("(ite (< {value} 0) (- (- {value}) 1) {value})"),
        }
    }

    pub(super) fn order(&mut self, term: Term) -> Lowered {
        let node = self.terms.node(term);
        let (sort, first, last) = (node.sort, node.args[0], node.args[node.args.len() - 1]);
        let (from, a, b) = (self.terms.sort(first), self.number(first), self.number(last));
        let [x, y] = [first, last].map(|arg| if from.is_float() { self.native(arg) } else { self.int(arg).text });
        let compare = |relation| format!("(and (not {}) (not {}) ({relation} {} {}))", a.nan, b.nan, a.key, b.key);
        let sign_bit = 1u64 << (sort.width() - 1);
        Lowered::Native(match node.op {
            Op::FLt => compare("<"),
            Op::FLe => compare("<="),
            Op::FEq => compare("="),
            Op::IsNan => a.nan,
            Op::FNeg => format!("(ite {} {x} (- (- {x}) 1))", a.nan),
            Op::FAbs => a.size,
            Op::FMax => format!("(ite (< {x} {y}) {y} {x})"),
            Op::FMin => format!("(ite (or {} (and (not {}) (< {x} {y}))) {x} {y})", a.nan, b.nan),
            Op::FromBits => {
                let (size, nan) = (format!("(ite (< {x} 0) (+ {x} {sign_bit}) {x})"), nan(sort));
                format!("(ite (>= {size} {nan}) {nan} (ite (< {x} 0) (- (- {size}) 1) {x}))")
            }
            Op::ToBits => {
                let nan = scalar::from_f64(from, f64::NAN);
                let bits = format!("(ite {} {nan} (ite (< {x} 0) (- {} {sign_bit}) {x}))", a.nan, a.size);
                return Lowered::Int(bits, sort.limits().0, sort.limits().1);
            }
            _ => return self.rounded(term, from, a, b),
        })
    }

    fn rounded(&mut self, term: Term, from: Sort, a: Number, mut b: Number) -> Lowered {
        let (mut op, sort, name) = (self.terms.op(term), self.terms.sort(term), self.fresh("Int"));
        self.exact = false;
        let (min, max) = if sort.is_float() { (ordinal_limits(sort).0, nan(sort)) } else { sort.limits() };
        self.assert_within(&name, min, max);
        let r = match sort {
            Sort::Bv(_) => Number { nan: a.nan.clone(), key: name.clone(), size: String::new() },
            _ => Self::describe(&name, sort),
        };
        if op == Op::FSub {
            (op, b.key) = (Op::FAdd, format!("(- {})", b.key));
        }
        if op == Op::FloatToInt {
            self.assert(&format!("(=> {} (= {name} 0))", a.nan));
        } else if let Some(invalid) = invalid(op, from, &a, &b) {
            self.assert(&format!("(= {} (or {} {} {invalid}))", r.nan, a.nan, b.nan));
        }
        let own = [a, b, r];
        let relatives = self.rounded.entry((op, from, sort)).or_default();
        let related = relatives.iter().rev().take(RELATIVES).flat_map(|other| [(&own, other), (other, &own)]);
        let mut laws: Vec<String> = related.filter_map(|(lesser, greater)| monotonic(op, lesser, greater)).collect();
        laws.push(format!("(or {} (and true {}))", own[2].nan, bounds(op, sort, &own).join(" ")));
        relatives.push(own);
        laws.iter().for_each(|law| self.assert(law));
        if sort.is_float() { Lowered::Native(name) } else { Lowered::Int(name, min, max) }
    }
}

/// Exactly when an operation on numbers gives NaN, if NaN arguments always do.
fn invalid(op: Op, from: Sort, a: &Number, b: &Number) -> Option<String> {
    let infinity = ordinal_limits(from).1;
    let sizes = |x: i64, y: i64| format!("(and (= {} {x}) (= {} {y}))", a.size, b.size);
    Some(match op {
        Op::FAdd => format!("(and {} (distinct {} {}))", sizes(infinity, infinity), a.key, b.key),
        Op::FMul => format!("{} {}", sizes(0, infinity), sizes(infinity, 0)),
        Op::FDiv => format!("{} {}", sizes(0, 0), sizes(infinity, infinity)),
        Op::FRem => format!("(= {} {infinity}) (= {} 0)", a.size, b.size),
        Op::FSqrt => format!("(< {} 0)", a.key),
        Op::Math(function) => {
            let (lo, hi) = function.domain()?;
            format!("(not (<= {} {} {}))", key_of(from, lo), a.key, key_of(from, hi))
        }
        Op::Fma => return None,
        _ => String::new(),
    })
}

/// What holds of a result that is not NaN.
fn bounds(op: Op, sort: Sort, [a, b, r]: &Rounded) -> Vec<String> {
    let one = key_of(sort, 1.0);
    // If `x` is on one side of `pivot`, then `y` is on that side of `base`.
    let follows = |x: &str, pivot: &str, y: &str, base: &str| {
        format!("(=> (<= {x} {pivot}) (<= {y} {base})) (=> (>= {x} {pivot}) (>= {y} {base}))")
    };
    let signs = format!("(or (= {} 0) (= {} 0) (= (< {0} 0) (xor (< {} 0) (< {1} 0))))", r.key, b.key, a.key);
    match op {
        Op::FAdd => {
            // A sum too small to be normal is exact, so no sum underflows to zero.
            let opposite = format!("(- {})", b.key);
            let zero = [follows(&a.key, &opposite, &r.key, "0"), follows(&r.key, "0", &a.key, &opposite)];
            [[follows(&b.key, "0", &r.key, &a.key), follows(&a.key, "0", &r.key, &b.key)], zero].concat()
        }
        Op::FMul => {
            vec![signs, follows(&b.size, &one.text, &r.size, &a.size), follows(&a.size, &one.text, &r.size, &b.size)]
        }
        Op::FDiv => {
            vec![signs, follows(&one.text, &b.size, &r.size, &a.size), follows(&a.size, &b.size, &r.size, &one.text)]
        }
        Op::FRem => vec![
            follows(&a.key, "0", &r.key, "0"),
            format!("(ite (< {} {}) (= {} {}) (< {} {1}))", a.size, b.size, r.key, a.key, r.size),
        ],
        Op::FSqrt => vec![follows(&a.key, &one.text, &r.key, &one.text), follows(&one.text, &a.key, &r.key, &a.key)],
        Op::FRound(Rounding::Floor) => vec![follows(&a.key, "0", &r.key, "0"), format!("(<= {} {})", r.key, a.key)],
        Op::FRound(Rounding::Ceil) => vec![follows(&a.key, "0", &r.key, "0"), format!("(>= {} {})", r.key, a.key)],
        Op::FRound(_) | Op::IntToFloat | Op::FloatToInt | Op::FloatToFloat => vec![follows(&a.key, "0", &r.key, "0")],
        _ => Vec::new(),
    }
}

/// How the order of two operations' arguments carries over to their results.
fn monotonic(op: Op, [a, b, r]: &Rounded, [c, d, s]: &Rounded) -> Option<String> {
    use MathFn::*;
    let keys = |x: &Number, y: &Number| format!("(<= {} {})", x.key, y.key);
    let sizes = |x: &Number, y: &Number| format!("(<= {} {})", x.size, y.size);
    let either_way = |order: &dyn Fn(&Number, &Number) -> String| {
        (format!("(or (and {} {}) (and {} {}))", order(a, c), order(b, d), order(a, d), order(b, c)), order(r, s))
    };
    let (given, then) = match op {
        Op::FAdd => either_way(&keys),
        Op::FMul => either_way(&sizes),
        Op::FDiv => (format!("(and {} {})", sizes(a, c), sizes(d, b)), sizes(r, s)),
        Op::FSqrt | Op::FRound(_) | Op::IntToFloat | Op::FloatToInt | Op::FloatToFloat => (keys(a, c), keys(r, s)),
        Op::Math(Exp | Expm1 | Log | Log10 | Log1p | Asin | Atan) => (keys(a, c), keys(r, s)),
        Op::Math(Acos) => (keys(a, c), keys(s, r)),
        _ => return None,
    };
    Some(format!("(or {} {} (=> {given} {then}))", r.nan, s.nan))
}
