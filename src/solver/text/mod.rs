//! Strings in the solver. The rest of `solver` reaches them only through the functions of this file.

use fastrand::Rng;

use super::lower::{Lowered, Lowering};
use crate::term::text::TextOp;
use crate::term::{Const, Op, Term};

/// Lowers `term`, which is `op(args)`. The arguments are lowered already.
pub fn lower(cx: &mut Lowering, _term: Term, op: TextOp, args: &[Term]) -> Lowered {
    match op {
        TextOp::Length => {
            let length = format!("(str.len {})", cx.native(args[0]));
            cx.assert(&format!("(<= {length} {})", i32::MAX));
            Lowered::Int(length, 0, i32::MAX.into())
        }
    }
}

/// Asserts what holds of a string that is a variable or an element of an array variable.
pub fn declare(_cx: &mut Lowering, _name: &str) {}

/// A string's SMT-LIB literal.
pub fn literal(units: &[u16]) -> String {
    let escaped = units.iter().map(|&unit| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\u{{{unit:x}}}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// The string for the characters of a literal in Z3's model, which can exceed a UTF-16 unit.
pub fn from_model(characters: &[u32]) -> Const {
    Const::Str(characters.iter().map(|&character| character as u16).collect())
}

/// For search: a string like `old`. The constants are those of the problem, of every sort.
pub fn mutate(old: &[u16], constants: &[Const], rng: &mut Rng) -> Const {
    if let Some(constant @ Const::Str(_)) = rng.choice(constants).filter(|_| rng.bool()) {
        return constant.clone();
    }
    let (mut units, at) = (old.to_vec(), rng.usize(..=old.len()));
    let (end, unit) = ((at + rng.usize(..2)).min(old.len()), rng.alphanumeric() as u16);
    units.splice(at..end, (rng.u8(..4) > 0).then_some(unit));
    Const::Str(units.into())
}

/// For search: a guess at the value of `args[side]` that makes `op` give `wanted`. `op` is `Eq` or a string operation.
pub fn invert(op: Op, args: &[Const], side: usize, wanted: &Const, _rng: &mut Rng) -> Option<Const> {
    (op == Op::Eq && wanted.as_bool()).then(|| args[1 - side].clone())
}

/// For search: how far a condition on strings that is now `value` is from flipping, from 0 to about 64.
pub fn distance(_op: Op, _args: &[Const], _value: bool) -> f64 {
    0.0
}
