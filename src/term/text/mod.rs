//! Operations on strings. The rest of `term` reaches them only through the functions of this file.

use super::{Const, Op, Sort, Term, Terms};

/// Its `Hash` goes into the keys of the disk cache, so it must hold nothing that is local to a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextOp {
    /// The number of units, as an int.
    Length,
}

pub fn sort(_terms: &Terms, op: TextOp, _args: &[Term]) -> Sort {
    match op {
        TextOp::Length => Sort::INT,
    }
}

/// A simpler term equal to `op(args)`, constant folding included.
pub fn simplify(terms: &mut Terms, op: TextOp, args: &[Term]) -> Option<Term> {
    let values = args.iter().map(|&arg| terms.as_const(arg)).collect::<Option<Vec<_>>>()?;
    let value = eval(terms, op, &values);
    Some(terms.constant(&value))
}

/// A simpler form of the equality of two different strings; only `b` may be a constant.
pub fn simplify_eq(_terms: &mut Terms, _a: Term, _b: Term) -> Option<Term> {
    None
}

/// A simpler form of `term == constant` or `term <= constant`, where `term` is a string operation.
pub fn simplify_comparison(_terms: &mut Terms, _op: Op, _term: Term, _constant: Term) -> Option<Term> {
    None
}

pub fn eval(_terms: &Terms, op: TextOp, args: &[Const]) -> Const {
    match op {
        TextOp::Length => Const::bv(32, args[0].as_str().len() as i64),
    }
}

/// Signed bounds of an operation whose result is a bit-vector.
pub fn range(_terms: &Terms, op: TextOp, _args: &[Term]) -> (i64, i64) {
    match op {
        TextOp::Length => (0, i32::MAX.into()),
    }
}

/// Java text in which `$0`, `$1` and so on stand for the arguments.
pub fn display(op: TextOp, _arity: usize) -> String {
    match op {
        TextOp::Length => "$0.length()".into(),
    }
}
