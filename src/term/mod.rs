//! Hash-consed terms, their simplifier and evaluator, and path conditions over them.
//!
//! Every constructor on [`Terms`] simplifies, so it may return a term of any shape. Bit-vectors carry no
//! signedness; operations do. No traversal recurses on the depth of a term.

mod array;
mod bits;
mod cases;
mod compare;
mod display;
mod eval;
mod facts;
mod float;
mod linear;
mod logic;
mod math;
mod merge;
mod op;
mod path;
#[cfg(test)]
pub mod random;
mod rewrite;
pub mod scalar;
mod table;
#[cfg(test)]
mod tests;
pub mod text;
mod value;

pub use facts::Facts;
pub use math::MathFn;
pub use op::{Op, Rounding, Sort};
pub use path::PathCondition;
pub use table::{Term, Terms};
pub use value::{ArrayValue, Const, Model, Var};
