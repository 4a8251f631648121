//! `cupper serve`, through its port.

mod access;
mod durability;
pub mod harness;
mod jobs;
mod limits;
mod operations;
mod runs;
mod soak;
