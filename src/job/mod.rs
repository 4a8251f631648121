//! Plain data that crosses the layers: what a job asks, what happens while it runs, and how it ends.

mod assumption;
mod event;
mod fault;
mod feature;
pub mod limits;
pub mod literal;
pub mod memory;
pub mod meter;
mod outcome;
mod schedule;
mod spec;
mod test;

pub use assumption::*;
pub use event::*;
pub use fault::*;
pub use feature::*;
pub use meter::Work;
pub use outcome::*;
pub use schedule::{Action, Schedule, Turn};
pub use spec::*;
pub use test::*;
