//! `cupper serve`, through its port.

mod access;
mod cluster;
mod downloads;
mod durability;
mod faults;
pub mod harness;
mod jobs;
mod limits;
mod operations;
mod runs;
mod soak;
mod traces;
