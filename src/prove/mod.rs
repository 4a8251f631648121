//! The provers: strategies that can show a job safe without following each of its paths. Only `endless` finds a violation,
//! which takes a proof too.

pub mod analysis;
pub mod confinement;
pub mod endless;
pub mod induction;
pub mod objects;
pub mod unaffected;
mod usage;

pub use usage::Index;
