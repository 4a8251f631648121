//! `cupper serve`, through its port.

mod access;
mod downloads;
mod durability;
pub mod harness;
mod jobs;
mod limits;
mod operations;
mod runs;
mod soak;
mod traces;
