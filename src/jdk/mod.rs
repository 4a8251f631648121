//! Child JVMs: the warm compiler and the confined replay. Their Java side is in `java/host/`.

mod child;
mod classes;
mod compile_cache;
mod compiler;
mod instrument;
mod isolation;
mod observe;
mod replay;
mod sandbox;
mod scratch;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use compiler::Compiler;
pub use observe::{About, Fact, Observation, PROBE};
pub use replay::{Confinement, Divergence, Replay, Replayed, Replayer};

/// Cupper's own `Verifier` and what drivers and tests need, by internal name. They replace a job's.
pub const VERIFIER_CLASSES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/java_verifier.rs"));

const OLDEST_RELEASE: u32 = 17;

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

pub struct Jdk {
    pub home: PathBuf,
    /// Such as `17.0.15`.
    pub version: String,
}

impl Jdk {
    /// The JDK in `home`, or else the installed one: that of `JAVA_HOME`, of `javac` or `java` on the path, or the
    /// one that `make` built with.
    pub fn find(home: Option<&Path>) -> Result<Self, Error> {
        if let Some(home) = home {
            return Self::at(home);
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let tools = ["javac", "java"].into_iter().flat_map(|tool| {
            std::env::split_paths(&path).filter_map(move |folder| folder.join(tool).canonicalize().ok())
        });
        let homes = (std::env::var_os("JAVA_HOME").filter(|home| !home.is_empty()).map(PathBuf::from).into_iter())
            .chain(tools.filter_map(|tool| Some(tool.parent()?.parent()?.to_owned())))
            .chain(option_env!("CUPPER_FALLBACK_JDK").map(PathBuf::from));
        let mut first_error = None;
        for home in homes {
            match Self::at(&home) {
                Ok(jdk) => return Ok(jdk),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.unwrap_or_else(|| {
            Error(format!("no JDK found; install JDK {OLDEST_RELEASE} or later, or name its folder with --jdk"))
        }))
    }

    fn at(home: &Path) -> Result<Self, Error> {
        let unusable = |why: &str| {
            Error(format!("{} {why}; name the folder of JDK {OLDEST_RELEASE} or later with --jdk", home.display()))
        };
        let home = home.canonicalize().map_err(|_| unusable("does not exist"))?;
        let release = std::fs::read_to_string(home.join("release")).unwrap_or_default();
        let version = release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="));
        let version = version.ok_or_else(|| unusable("is not a JDK"))?.trim_matches('"').to_owned();
        let jdk = Self { home, version };
        if jdk.release() < OLDEST_RELEASE {
            return Err(unusable(&format!("holds Java {}, which is too old", jdk.version)));
        }
        if !jdk.java().is_file() || !jdk.home.join("lib/modules").is_file() {
            return Err(unusable("lacks bin/java or lib/modules"));
        }
        Ok(jdk)
    }

    /// The feature release, such as 17.
    pub fn release(&self) -> u32 {
        self.version.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    fn java(&self) -> PathBuf {
        self.home.join("bin/java")
    }
}
