//! What the jobs on one program share: its index, and the invariants of its classes.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::engine::Engine;
use crate::job::{Assumptions, Classpath, Work};
use crate::program::reliance::Questions;
use crate::program::{ClassId, Linked, Program, Recent};
use crate::prove::analysis::Clause;
use crate::prove::usage::{Client, Index};

/// The invariant of a group of classes.
pub struct Inferred {
    pub clauses: Vec<Clause>,
    pub assumptions: Assumptions,
    /// What inferring it took, which every job that uses it is charged.
    pub work: Work,
    /// What it was inferred from, which every job that uses it relies on.
    pub questions: Questions,
}

pub struct Studied {
    pub index: Index,
    /// By the first class of the group.
    pub invariants: Mutex<FxHashMap<(ClassId, Client), Arc<Inferred>>>,
}

impl Studied {
    pub fn of(engine: &Engine, classpath: &Classpath) -> Linked<Arc<Self>> {
        engine.cache::<Recent<Self>>().get(classpath, || {
            let index = Index::new(Program::new(engine.library.clone(), classpath)?);
            Ok(Self { index, invariants: Mutex::default() })
        })
    }
}
