//! Sorts and operations.

use serde::{Deserialize, Serialize};

use super::MathFn;
use super::text::TextOp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Sort {
    Bool,
    /// A bit-vector of 1 to 64 bits.
    Bv(u8),
    F32,
    F64,
    /// A sequence of UTF-16 units.
    Str,
    /// A total map from 32-bit indices; it has no length.
    Array(Element),
}

/// The sorts that an array can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Element {
    Bool,
    Bv(u8),
    F32,
    F64,
    Str,
}

impl Sort {
    pub const INT: Sort = Sort::Bv(32);
    pub const LONG: Sort = Sort::Bv(64);

    pub fn array_of(element: Sort) -> Sort {
        Sort::Array(match element {
            Sort::Bool => Element::Bool,
            Sort::Bv(width) => Element::Bv(width),
            Sort::F32 => Element::F32,
            Sort::F64 => Element::F64,
            Sort::Str => Element::Str,
            Sort::Array(_) => unreachable!("arrays do not nest"),
        })
    }

    /// What an array holds; any other sort is its own element.
    pub fn element(self) -> Sort {
        match self {
            Sort::Array(Element::Bool) => Sort::Bool,
            Sort::Array(Element::Bv(width)) => Sort::Bv(width),
            Sort::Array(Element::F32) => Sort::F32,
            Sort::Array(Element::F64) => Sort::F64,
            Sort::Array(Element::Str) => Sort::Str,
            other => other,
        }
    }

    /// Whether a value fits in one word.
    pub fn is_scalar(self) -> bool {
        !matches!(self, Sort::Str | Sort::Array(_))
    }

    pub fn is_bv(self) -> bool {
        matches!(self, Sort::Bv(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Sort::F32 | Sort::F64)
    }

    /// The number of bits in a scalar.
    pub fn width(self) -> u8 {
        match self {
            Sort::Bool => 1,
            Sort::Bv(width) => width,
            Sort::F32 => 32,
            Sort::F64 | Sort::Str | Sort::Array(_) => 64,
        }
    }

    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    /// Reads the low bits as two's complement; a Boolean is 0 or 1.
    pub fn signed(self, bits: u64) -> i64 {
        if self == Sort::Bool {
            return bits as i64;
        }
        let unused = 64 - self.width();
        (bits << unused) as i64 >> unused
    }

    /// The least and greatest results of [`Sort::signed`].
    pub fn limits(self) -> (i64, i64) {
        if self == Sort::Bool {
            return (0, 1);
        }
        let max = (self.mask() >> 1) as i64;
        (!max, max)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rounding {
    Floor,
    Ceil,
    /// To the nearest integer, ties to even, as `Math.rint`.
    Nearest,
}

/// What is left after simplification: there is no subtraction, `or` or `<`. [`super::scalar::apply`] gives the meanings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits of a scalar, zero-extended. There is one NaN.
    Const(u64),
    /// An index into the table's strings; see [`super::Terms::as_string`].
    Str(u32),
    Var(u32),
    Not,
    /// Two or more arguments.
    And,
    Ite,
    /// Sameness of values: NaN equals itself and the two zeros differ.
    Eq,
    Sle,
    Ule,
    Add,
    Mul,
    SDiv,
    SRem,
    UDiv,
    URem,
    BitAnd,
    BitOr,
    BitXor,
    Shl,
    LShr,
    AShr,
    SignExtend,
    ZeroExtend,
    /// Holds the lowest bit taken; the sort says how many.
    Extract(u8),
    Concat,
    PopCount,
    LeadingZeros,
    TrailingZeros,
    FAdd,
    FSub,
    FMul,
    FDiv,
    FRem,
    FMin,
    FMax,
    FNeg,
    FAbs,
    FSqrt,
    Fma,
    FRound(Rounding),
    FLt,
    FLe,
    FEq,
    IsNan,
    IntToFloat,
    FloatToInt,
    FloatToFloat,
    FromBits,
    ToBits,
    Math(MathFn),
    ConstArray,
    /// The arguments are the elements; an index past the end gives the last.
    Table,
    Store,
    /// Destination, its position, source, its position, length.
    Copy,
    /// Only ever reads a variable or a table.
    Select,
    Text(TextOp),
}
