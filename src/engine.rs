//! What all jobs share.

use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::jdk::{Compiler, Jdk, Replayer};
use crate::job::memory::Pool;
use crate::program::Library;
use crate::solver;
use crate::vm::Booted;

/// What all jobs share and keep warm.
pub struct Engine {
    pub jdk: Arc<Jdk>,
    pub z3_version: String,
    pub compiler: Compiler,
    pub replayer: Replayer,
    pub solver: Arc<solver::Shared>,
    pub memory: Arc<Pool>,
    pub library: Arc<Library>,
    booted: OnceLock<Result<Booted, String>>,
    caches: Mutex<FxHashMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

impl Engine {
    /// Fails, with a message for the user, if the JDK's class library or Z3 cannot be loaded.
    pub fn new(
        jdk: Arc<Jdk>,
        compiler: Compiler,
        replayer: Replayer,
        solver: solver::Shared,
        memory: Arc<Pool>,
    ) -> Result<Self, String> {
        let library = Arc::new(Library::open(&jdk.home)?);
        Ok(Self {
            jdk,
            z3_version: solver::z3_version()?,
            compiler,
            replayer,
            solver: Arc::new(solver),
            memory,
            library,
            booted: OnceLock::new(),
            caches: Mutex::default(),
        })
    }

    /// The one value of a type in which a strategy keeps results for later jobs.
    pub fn cache<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let cache = self.caches.lock().entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default())).clone();
        cache.downcast().expect("a cache is kept under its own type")
    }

    pub fn booted(&self) -> Result<&Booted, String> {
        self.booted.get_or_init(|| Booted::new(self.library.clone())).as_ref().map_err(Clone::clone)
    }
}
