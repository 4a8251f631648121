//! Keeps something for each of the programs that were used last, as a project's jobs come one per method.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Linked, digest_of};
use crate::job::{Classpath, meter};

const MOST_PROGRAMS: usize = 4;

type Slot<T> = Arc<OnceLock<Linked<Arc<T>>>>;

pub struct Recent<T>(Mutex<VecDeque<(blake3::Hash, Slot<T>)>>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Recent<T> {
    /// Like loading a class, `make` is not charged to the job that happens to come first.
    pub fn get(&self, classpath: &Classpath, make: impl FnOnce() -> Linked<T>) -> Linked<Arc<T>> {
        meter::unmetered(|| self.slot(digest(classpath)).get_or_init(|| make().map(Arc::new)).clone())
    }

    fn slot(&self, key: blake3::Hash) -> Slot<T> {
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
