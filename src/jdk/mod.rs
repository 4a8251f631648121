//! Child JVMs: the warm compiler and the confined replay.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::job::{Classpath, Deadline, File, Input, Location, Property};

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub struct Jdk {
    pub home: PathBuf,
    /// Such as `17.0.15`.
    pub version: String,
}

impl Jdk {
    /// The JDK in `home`, or else the installed one.
    pub fn find(_home: Option<&Path>) -> Result<Self, Error> {
        todo!()
    }
}

pub struct Compiler {}

impl Compiler {
    /// Starts no JVM until one is needed. `cache` is a folder for compiled classes.
    pub fn new(_jdk: Arc<Jdk>, _cache: Option<PathBuf>) -> Self {
        Self {}
    }

    /// Returns the class files of `sources`. The error is fit to show to the user.
    pub fn compile(
        &self,
        _sources: &[File],
        _classpath: &Classpath,
        _encoding: Option<&str>,
        _deadline: &Deadline,
    ) -> Result<Vec<File>, Error> {
        todo!()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confinement {
    /// A server: no replay unless it can be confined.
    Required,
    /// The user's own code: confined where possible.
    Preferred,
}

pub struct Replay<'a> {
    pub classpath: &'a Classpath,
    /// The binary name of the entry's class.
    pub class: &'a str,
    /// A static method without parameters, or a `main`.
    pub method: &'a str,
    pub property: Property,
    pub inputs: &'a [Input],
}

pub enum Replayed {
    /// The property was broken by this throwable.
    Failed { exception: String, message: Option<String>, stack: Vec<Location> },
    /// The run ended without breaking the property, or not at all; the text says how.
    Diverged(String),
    /// Confinement is required and this machine has none.
    Unavailable,
}

pub struct Replayer {}

impl Replayer {
    pub fn new(_jdk: Arc<Jdk>, _confinement: Confinement) -> Self {
        Self {}
    }

    pub fn replay(&self, _replay: &Replay, _deadline: &Deadline) -> Replayed {
        todo!()
    }
}
