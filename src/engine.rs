//! What all jobs share.

use std::sync::{Arc, OnceLock};

use crate::jdk::{Compiler, Jdk, Replayer};
use crate::program::Library;
use crate::solver;
use crate::vm::Booted;

/// What all jobs share and keep warm.
pub struct Engine {
    pub jdk: Arc<Jdk>,
    pub compiler: Compiler,
    pub replayer: Replayer,
    pub solver: Arc<solver::Shared>,
    pub library: Arc<Library>,
    booted: OnceLock<Result<Booted, String>>,
}

impl Engine {
    /// Fails, with a message for the user, if the JDK's class library cannot be read.
    pub fn new(jdk: Arc<Jdk>, compiler: Compiler, replayer: Replayer, solver: solver::Shared) -> Result<Self, String> {
        let library = Arc::new(Library::open(&jdk.home)?);
        Ok(Self { jdk, compiler, replayer, solver: Arc::new(solver), library, booted: OnceLock::new() })
    }

    pub fn booted(&self) -> Result<&Booted, String> {
        self.booted.get_or_init(|| Booted::new(self.library.clone())).as_ref().map_err(Clone::clone)
    }
}
