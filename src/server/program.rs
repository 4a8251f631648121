//! A program's files, read from the store and sorted by kind.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tonic::Status;

use super::convert;
use crate::api;
use crate::api::file::Content;
use crate::engine::Engine;
use crate::job::{Classpath, Deadline, File, Jar, JarRole};
use crate::program::{Linked, forget_unused_files, nested_jars};
use crate::store::Store;

#[derive(Default)]
pub struct Program {
    sources: Vec<File>,
    classes: Vec<File>,
    jars: Vec<Jar>,
    /// The sources that come with compiled classes.
    shown: Vec<File>,
    encoding: Option<String>,
    /// The jars, each followed by those inside it. The first job that needs them unpacks them.
    unpacked: OnceLock<Linked<Vec<Jar>>>,
}

impl Program {
    pub fn all_sources(&self) -> Vec<File> {
        [&self.sources[..], &self.shown].concat()
    }

    /// The error is fit to show to the user.
    pub fn compile(&self, engine: &Engine, deadline: &Deadline) -> Result<Classpath, String> {
        let jars = self.unpacked.get_or_init(|| self.unpack()).clone().map_err(|error| error.to_string())?;
        let mut classpath = Classpath { classes: self.classes.clone(), jars };
        if !self.sources.is_empty() {
            let classes = engine.compiler.compile(&self.sources, &classpath, self.encoding.as_deref(), deadline);
            let classes = classes.map_err(|error| error.to_string())?.into_iter();
            // Messages must tell these from the user's own class files.
            let renamed = classes.map(|class| File { name: format!("{} (from source)", class.name), ..class });
            classpath.classes.splice(0..0, renamed);
        }
        Ok(classpath)
    }

    fn unpack(&self) -> Linked<Vec<Jar>> {
        let mut jars = Vec::new();
        for jar in &self.jars {
            jars.push(jar.clone());
            jars.extend(nested_jars(jar)?);
        }
        Ok(jars)
    }
}

/// The programs read last, as a project's jobs come one per method.
#[derive(Default)]
pub struct Programs(Mutex<VecDeque<(Vec<u8>, Arc<Program>)>>);

impl Programs {
    const KEPT: usize = 4;

    /// `stored` is the program as `owner` has it in the store, which names every file by its digest.
    pub async fn load(&self, store: &Store, owner: &str, stored: Vec<u8>) -> Result<Arc<Program>, Status> {
        if let Some((_, program)) = self.0.lock().iter().find(|(known, _)| *known == stored) {
            return Ok(program.clone());
        }
        let api::Program { mut files, encoding } = convert::decode(&stored)?;
        files.retain(|file| !file.display_only || file.name.ends_with(".java"));
        let mut program = Program { encoding: Some(encoding).filter(|name| !name.is_empty()), ..Program::default() };
        let only_jars = files.iter().all(|file| is_jar(file) || file.display_only);
        // A few at a time, so that a large program does not hold up the store.
        for files in files.chunks(32) {
            let (owner, digests) =
                (owner.to_owned(), files.iter().map(|file| digest(file).into()).collect::<Vec<String>>());
            let blobs: Vec<_> =
                store.read(move |db| digests.iter().map(|blob| db.blob(&owner, blob)).collect()).await?;
            for (stored, bytes) in files.iter().zip(blobs) {
                let role = match stored.role() {
                    api::JarRole::Own => JarRole::Own,
                    api::JarRole::Library => JarRole::Library,
                    api::JarRole::Unspecified if only_jars && program.jars.is_empty() => JarRole::Own,
                    api::JarRole::Unspecified => JarRole::Bundled,
                };
                let file = File { name: stored.name.clone(), bytes: bytes.into() };
                if stored.display_only {
                    program.shown.push(file);
                } else if is_jar(stored) {
                    program.jars.push(Jar { file, role });
                } else if file.name.ends_with(".java") {
                    program.sources.push(file);
                } else {
                    program.classes.push(file);
                }
            }
        }
        let program = Arc::new(program);
        let mut kept = self.0.lock();
        kept.truncate(Self::KEPT - 1);
        kept.push_front((stored, program.clone()));
        Ok(program)
    }

    pub fn clear(&self) {
        self.0.lock().clear();
        forget_unused_files();
    }
}

fn is_jar(file: &api::File) -> bool {
    file.name.ends_with(".jar") || file.name.ends_with(".war")
}

/// Of a file in a stored program.
pub fn digest(file: &api::File) -> &str {
    match &file.content {
        Some(Content::Digest(digest)) => digest,
        _ => "",
    }
}
