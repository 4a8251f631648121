//! What the jobs on one program share: its index, and the invariants of its classes.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::job::{Assumptions, Classpath, Work, meter};
use crate::program::reliance::Questions;
use crate::program::{ClassId, Library, Linked, Program, digest_of};
use crate::prove::analysis::Clause;
use crate::prove::usage::{Client, Index};

const MOST_PROGRAMS: usize = 4;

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

type Slot = Arc<OnceLock<Linked<Arc<Studied>>>>;

/// The programs that were studied last.
#[derive(Default)]
pub struct Programs(Mutex<VecDeque<(blake3::Hash, Slot)>>);

impl Programs {
    pub fn get(&self, library: &Arc<Library>, classpath: &Classpath) -> Linked<Arc<Studied>> {
        let study = || {
            let index = Index::new(Program::new(library.clone(), classpath)?);
            Ok(Arc::new(Studied { index, invariants: Mutex::default() }))
        };
        // Like loading a class, this is not charged to the job that happens to come first.
        meter::unmetered(|| self.slot(digest(classpath)).get_or_init(study).clone())
    }

    fn slot(&self, key: blake3::Hash) -> Slot {
        let mut kept = self.0.lock();
        let known = kept.iter().position(|entry| entry.0 == key).and_then(|index| kept.remove(index));
        let (_, slot) = known.unwrap_or((key, Slot::default()));
        kept.push_front((key, slot.clone()));
        kept.truncate(MOST_PROGRAMS);
        slot
    }
}

/// The names of files count too, since they tell the program's own code from a library's.
fn digest(classpath: &Classpath) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    let jars = classpath.jars.iter().map(|jar| (&jar.file, 1 + jar.role as u8));
    for (file, role) in classpath.classes.iter().map(|file| (file, 0)).chain(jars) {
        hasher.update(&[role]).update(&file.name.len().to_le_bytes()).update(file.name.as_bytes());
        hasher.update(digest_of(file).as_bytes());
    }
    hasher.finalize()
}
