//! Plain data that crosses the layers: what a job asks, what happens while it runs, and how it ends.

mod assumption;
mod event;
mod feature;
pub mod literal;
mod outcome;
mod spec;

pub use assumption::*;
pub use event::*;
pub use feature::*;
pub use outcome::*;
pub use spec::*;
