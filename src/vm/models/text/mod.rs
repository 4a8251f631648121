//! Strings, builders, characters and numbers as text. `docs/strings.md` describes the three forms of a string.
//!
//! A model here keeps a string as a term where it can. It leaves to the JDK's bytecode whatever is concrete, and
//! whatever has no model reads the `value` field, which pins the length and gives cells.

pub(super) mod builder;
pub(super) mod character;
pub(super) mod compact;
mod concrete;
pub(super) mod form;
pub(super) mod identity;
mod loosen;
pub(super) mod numbers;
pub(super) mod string;
pub(super) mod summaries;

pub(super) use self::builder::is_text;
pub use self::concrete::Concrete;
pub use self::form::reveal;
pub use self::identity::{Pooling, same_string};
pub(super) use self::string::length_of;
use super::{Reply, reply_term};
use crate::term::{Term, Terms};
use crate::vm::{Step, Value, Vm};

/// The arguments as terms, with the characters of each string or builder; null throws.
fn operands<const N: usize>(vm: &mut Vm, args: &[Value]) -> Step<[Term; N]> {
    let mut terms = [Term::FALSE; N];
    for (term, &arg) in terms.iter_mut().zip(args) {
        *term = match arg {
            Value::Ref(_) | Value::Either(_) => vm.text(arg)?,
            number => vm.settled(number)?,
        };
    }
    Ok(terms)
}

/// A method that only computes a number or a condition from its arguments.
fn query<const N: usize>(vm: &mut Vm, args: &[Value], compute: fn(&mut Terms, [Term; N]) -> Term) -> Step<Reply> {
    if vm.all_concrete(args) {
        return Ok(Reply::Bytecode);
    }
    let operands = operands(vm, args)?;
    let result = compute(vm.terms, operands);
    reply_term(vm, result)
}
