//! The provers: strategies that can show a job safe without following each of its paths, and never find a violation.

pub mod analysis;
pub mod confinement;
pub mod induction;
pub mod objects;
mod usage;

pub use usage::Index;
