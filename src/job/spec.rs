//! What a job asks of the engine.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::{Features, Work};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Property {
    ValidAssert,
    NoRuntimeException,
    TestPasses,
    NoDeadlock,
    NoDataRace,
    ThreadSafe,
    Termination,
    ObjectLaws,
    SameBehaviour,
}

impl Property {
    /// Whether it is broken by a throwable alone, which is all that the static analysis can rule out.
    pub fn is_about_throwing(self) -> bool {
        matches!(self, Self::ValidAssert | Self::NoRuntimeException)
    }

    /// Whether it is checked on programs with one thread only, and a job ends at its first finding.
    pub fn needs_no_specification(self) -> bool {
        matches!(self, Self::Termination | Self::ObjectLaws | Self::SameBehaviour)
    }

    /// Whether a run that never ends can break it.
    pub fn is_about_ending(self) -> bool {
        matches!(self, Self::Termination | Self::SameBehaviour)
    }
}

/// A file of a job, under the name that messages call it by.
#[derive(Clone, Debug)]
pub struct File {
    pub name: String,
    pub bytes: Arc<[u8]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JarRole {
    /// Code to verify.
    Own,
    Library,
    /// It came with the program, and is taken as a library though the user has not said so.
    Bundled,
}

/// Also a war.
#[derive(Clone, Debug)]
pub struct Jar {
    pub file: File,
    pub role: JarRole,
}

/// Compiled code. A class is found under the name it declares; class files come first, then jars in order.
#[derive(Clone, Debug, Default)]
pub struct Classpath {
    pub classes: Vec<File>,
    pub jars: Vec<Jar>,
}

#[derive(Clone, Debug)]
pub struct Spec {
    pub classpath: Classpath,
    /// `CLASS.METHOD`, or `None` for the program's `main`.
    pub entry: Option<String>,
    pub property: Property,
    pub features: Features,
    pub memory_bytes: u64,
    /// The work that ends the job. With one, nothing but the time limit depends on the clock or on other jobs.
    pub effort: Option<Work>,
    /// Exceptions, by binary name, that are assumptions and not findings.
    pub allow: Vec<String>,
    /// Whether everything that the program throws on purpose is intended too.
    pub allow_own: bool,
    /// The Java files that came with the job, for their Javadoc.
    pub sources: Vec<File>,
    /// Patterns for methods whose results are arbitrary.
    pub stubs: Vec<String>,
    /// Whether every reference parameter of the entry may be null.
    pub nullable_parameters: bool,
    /// Whether a `main`'s arguments and standard input, the environment, system properties and files are inputs.
    pub open_world: bool,
    /// Whether to report inputs for the paths that end normally, for generated tests.
    pub examples: bool,
}

/// Asks a running job to stop; anything that blocks for long polls it.
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    own: Arc<AtomicBool>,
    parent: Option<Arc<Self>>,
}

impl Cancel {
    pub fn cancel(&self) {
        self.own.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.own.load(Ordering::Relaxed) || self.parent.as_deref().is_some_and(Self::is_cancelled)
    }

    /// One that is cancelled with this one, and can be cancelled without it.
    pub fn child(&self) -> Self {
        Self { own: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }
}

/// When blocking work must give up.
#[derive(Clone, Debug)]
pub struct Deadline {
    pub at: Instant,
    pub cancel: Cancel,
}

impl Deadline {
    pub fn passed(&self) -> bool {
        self.cancel.is_cancelled() || Instant::now() >= self.at
    }
}
