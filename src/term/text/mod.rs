//! Operations on strings, which are sequences of UTF-16 units.
//!
//! Some operations have a precondition, which the path or an enclosing `ite` must imply. Outside it a term still
//! has a value, but a rule may change which, so nothing may depend on it.

mod build;
mod equality;
mod eval;
pub mod float;
pub mod number;
#[cfg(test)]
pub mod random;
pub mod regex;
mod simplify;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use self::eval::eval;
pub use self::number::Notation;
use self::regex::Regex;
use super::{Op, Sort, Term, Terms};

/// The greatest length of any string.
pub const MAX_LENGTH: i64 = i32::MAX as i64;

/// Its `Hash` goes into the keys of the disk cache, so it must hold nothing that is local to a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextOp {
    /// The number of units, as an int.
    Length,
    /// The 16 bits at an index, which must be in range.
    CharAt,
    /// A string's units as an array of ints. Reading it gives [`TextOp::CharAt`], so no solver sees it.
    Chars,
    /// The string of one 16-bit unit.
    Unit,
    /// Any number of strings, whose lengths must not add up to more than [`MAX_LENGTH`].
    Concat,
    /// A string, a start and a count, which must lie within it.
    Substring,
    /// A string in which every unit equal to the second argument becomes the third.
    Replace,
    /// The first place of the second string in the first, at or after a start in `0..=length`, or -1.
    IndexOf,
    /// The last place of the second string in the first, or -1.
    LastIndexOf,
    /// The length of the longest common prefix.
    Mismatch,
    /// The first index of a unit above U+0020, or -1.
    FirstVisible,
    /// The last index of a unit above U+0020, or -1.
    LastVisible,
    Hash,
    /// Whether all of a string matches a constant pattern that [`Regex::parse`] accepts.
    Matches,
    /// The text of an int or a long.
    Number(Notation),
    /// Whether a string spells an integer of this many bits.
    IsNumber(Notation, u8),
    /// The integer that a string spells; [`TextOp::IsNumber`] must hold.
    ParseNumber(Notation, u8),
    /// The decimal text of a float or a double, which only the [`float::Oracle`] knows.
    Decimal,
    HexFloat,
    /// The float of this sort that a string spells; it must match [`float::GRAMMAR`].
    ParseFloat(Sort),
}

/// What a table of terms remembers about strings.
#[derive(Default)]
pub struct Memory {
    /// Rules descend into both sides of an `ite`, which without this takes exponential time.
    results: FxHashMap<(Op, SmallVec<[Term; 4]>), Term>,
    patterns: RefCell<Patterns>,
    oracle: Option<float::Oracle>,
}

type Patterns = FxHashMap<Box<[u16]>, Option<Arc<Regex>>>;

impl Memory {
    pub fn bytes(&self) -> usize {
        self.results.capacity() * size_of::<((Op, SmallVec<[Term; 4]>), Term)>()
    }
}

pub fn sort(_terms: &Terms, op: TextOp, _args: &[Term]) -> Sort {
    use TextOp::*;
    match op {
        Length | IndexOf | LastIndexOf | Mismatch | FirstVisible | LastVisible | Hash => Sort::INT,
        CharAt => Sort::Bv(16),
        Chars => Sort::array_of(Sort::INT),
        Unit | Concat | Substring | Replace | Number(_) | Decimal | HexFloat => Sort::Str,
        Matches | IsNumber(..) => Sort::Bool,
        ParseNumber(_, width) => Sort::Bv(width),
        ParseFloat(sort) => sort,
    }
}

/// A simpler term equal to `op(args)`, constant folding included.
pub fn simplify(terms: &mut Terms, op: TextOp, args: &[Term]) -> Option<Term> {
    let foldable = !matches!(op, TextOp::Decimal | TextOp::Chars) && args.iter().all(|&arg| terms.is_const(arg));
    if foldable {
        let values = args.iter().map(|&arg| terms.as_const(arg)).collect::<Option<Vec<_>>>()?;
        return Some(terms.constant(&eval(terms, op, &values)));
    }
    remembered(terms, Op::Text(op), args, |terms| simplify::operation(terms, op, args))
}

/// A simpler form of the equality of two different strings; only `b` may be a constant.
pub fn simplify_eq(terms: &mut Terms, a: Term, b: Term) -> Option<Term> {
    remembered(terms, Op::Eq, &[a, b], |terms| equality::strings(terms, a, b))
}

/// A simpler form of `term == constant` or `term <= constant`, where `term` is a string operation.
pub fn simplify_comparison(terms: &mut Terms, op: Op, term: Term, constant: Term) -> Option<Term> {
    let k = terms.as_i64(constant)?;
    let (lo, hi) = terms.range(term);
    if op == Op::Eq && !(lo..=hi).contains(&k) {
        return Some(Term::FALSE);
    }
    equality::comparison(terms, op, term, k)
}

fn remembered(terms: &mut Terms, op: Op, args: &[Term], rule: impl FnOnce(&mut Terms) -> Option<Term>) -> Option<Term> {
    let key = (op, SmallVec::from(args));
    if let Some(&result) = terms.text.results.get(&key) {
        return Some(result);
    }
    let result = rule(terms)?;
    terms.text.results.insert(key, result);
    Some(result)
}

/// Signed bounds of an operation whose result is a bit-vector.
pub fn range(terms: &Terms, op: TextOp, args: &[Term]) -> (i64, i64) {
    match op {
        // Of any other shape, the length is a node only where rules were nested too deeply to apply.
        TextOp::Length => match terms.op(args[0]) {
            Op::Text(TextOp::Number(_) | TextOp::Decimal | TextOp::HexFloat) => terms.length_range(args[0]),
            _ => (0, MAX_LENGTH),
        },
        TextOp::Mismatch => (0, MAX_LENGTH),
        TextOp::IndexOf | TextOp::LastIndexOf => (-1, MAX_LENGTH),
        TextOp::FirstVisible | TextOp::LastVisible => (-1, MAX_LENGTH - 1),
        _ => sort(terms, op, args).limits(),
    }
}

/// Java text in which `$0`, `$1` and so on stand for the arguments.
pub fn display(op: TextOp, arity: usize) -> String {
    let unsigned = |notation: Notation| if notation.signed { "" } else { "Unsigned" };
    match op {
        TextOp::Length => "$0.length()".into(),
        TextOp::CharAt => "$0.charAt($1)".into(),
        TextOp::Chars => "$0.toCharArray()".into(),
        TextOp::Unit => "Character.toString($0)".into(),
        TextOp::Concat => format!("({})", (0..arity).map(|i| format!("${i}")).collect::<Vec<_>>().join(" + ")),
        TextOp::Substring => "$0.substring($1).substring(0, $2)".into(),
        TextOp::Replace => "$0.replace($1, $2)".into(),
        TextOp::IndexOf => "$0.indexOf($1, $2)".into(),
        TextOp::LastIndexOf => "$0.lastIndexOf($1)".into(),
        TextOp::Mismatch => "commonPrefixLength($0, $1)".into(),
        TextOp::FirstVisible => "firstNonBlank($0)".into(),
        TextOp::LastVisible => "lastNonBlank($0)".into(),
        TextOp::Hash => "$0.hashCode()".into(),
        TextOp::Matches => "$0.matches($1)".into(),
        TextOp::Number(notation) => format!("to{}String($0, {})", unsigned(notation), notation.radix),
        TextOp::IsNumber(notation, width) | TextOp::ParseNumber(notation, width) => {
            let verb = if matches!(op, TextOp::IsNumber(..)) { "is" } else { "parse" };
            format!("{verb}{}{}($0, {})", unsigned(notation), if width == 32 { "Int" } else { "Long" }, notation.radix)
        }
        TextOp::Decimal => "String.valueOf($0)".into(),
        TextOp::HexFloat => "toHexString($0)".into(),
        TextOp::ParseFloat(Sort::F32) => "Float.parseFloat($0)".into(),
        TextOp::ParseFloat(_) => "Double.parseDouble($0)".into(),
    }
}

pub fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}
