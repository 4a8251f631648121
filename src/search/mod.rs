//! The strategies that run the program: symbolic execution of its paths, and concrete runs.

pub mod examples;
mod fixed_points;
mod frontier;
mod fuzz;
mod merging;
mod paths;
mod subsume;
mod threads;

pub use fuzz::Fuzzer;
pub use paths::PathSearch;
