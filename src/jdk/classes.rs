//! A job's class files by name, for a child JVM that asks for them one by one.

use std::cell::OnceCell;

use super::{Error, Jdk, VERIFIER_CLASSES};
use crate::job::{Classpath, File};
use crate::program::Files;

pub struct Classes {
    files: Files,
    names: OnceCell<Vec<String>>,
}

impl Classes {
    pub fn new(classpath: &Classpath, jdk: &Jdk) -> Result<Self, Error> {
        let files = Files::open(classpath, jdk.release() as u16).map_err(|error| Error(error.to_string()))?;
        Ok(Self { files, names: OnceCell::new() })
    }

    /// By internal name. Empty if there is no such class, or it cannot be read.
    pub fn find(&self, name: &str) -> Vec<u8> {
        let verifier = VERIFIER_CLASSES.iter().find(|class| class.0 == name).map(|class| class.1.to_vec());
        verifier.or_else(|| Some(self.files.class(name).ok()??.bytes.to_vec())).unwrap_or_default()
    }

    pub fn resources(&self, path: &str) -> Vec<File> {
        self.files.resources(path).unwrap_or_default()
    }

    /// The classes directly in `package`, such as `com/acme`.
    pub fn list(&self, package: &str) -> Vec<&String> {
        let names = self.names.get_or_init(|| {
            let verifier = VERIFIER_CLASSES.iter().map(|class| class.0.to_owned());
            verifier.chain(self.files.all_classes()).collect()
        });
        names.iter().filter(|name| name.rsplit_once('/').map_or("", |(package, _)| package) == package).collect()
    }
}
