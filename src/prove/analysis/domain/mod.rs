//! The abstract state. Registers and heap cells hold expressions over symbols, and a symbol never changes its value,
//! so what a branch learns about one holds wherever it was copied.

mod foreign;
mod heap;
mod join;
mod numbers;
mod poly;
mod relate;
mod state;

pub use foreign::Mark;
pub use heap::{COUNTS, LENGTH, Object};
pub use join::Widening;
pub use numbers::{Effort, Numbers, Range, Supply};
pub use poly::{Poly, Sym};
pub use state::{AbstractState, Initialised, Key, Target, Value};
