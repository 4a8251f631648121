//! Strings in the solver: first as lengths and 16-bit cells, then in Z3's theory of strings.

mod alphabet;
pub mod cells;
mod lower;
mod reduce;
mod search;
#[cfg(test)]
mod tests;

pub use self::alphabet::{Alphabet, holds_only_java_chars};
pub use self::lower::{declare, from_model, literal, lower};
pub use self::search::{distance, invert, mutate};
