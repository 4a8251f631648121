//! A program's files, read from the store and sorted by kind.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use tonic::Status;

use super::convert;
use crate::api;
use crate::api::file::Content;
use crate::engine::Engine;
use crate::job::{Classpath, Deadline, File};
use crate::store::Store;

#[derive(Default)]
pub struct Program {
    sources: Vec<File>,
    classpath: Classpath,
    encoding: Option<String>,
}

impl Program {
    /// The error is fit to show to the user.
    pub fn compile(&self, engine: &Engine, deadline: &Deadline) -> Result<Classpath, String> {
        let mut classpath = self.classpath.clone();
        if !self.sources.is_empty() {
            let classes = engine.compiler.compile(&self.sources, &classpath, self.encoding.as_deref(), deadline);
            classpath.classes.splice(0..0, classes.map_err(|error| error.to_string())?);
        }
        Ok(classpath)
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
        files.retain(|file| !file.display_only);
        let mut program = Program { encoding: Some(encoding).filter(|name| !name.is_empty()), ..Program::default() };
        // A few at a time, so that a large program does not hold up the store.
        for files in files.chunks(32) {
            let (owner, digests) =
                (owner.to_owned(), files.iter().map(|file| digest(file).into()).collect::<Vec<String>>());
            let blobs: Vec<_> =
                store.read(move |db| digests.iter().map(|blob| db.blob(&owner, blob)).collect()).await?;
            for (file, bytes) in files.iter().zip(blobs) {
                let kind = match file.name.rsplit('.').next() {
                    Some("java") => &mut program.sources,
                    Some("jar") => &mut program.classpath.jars,
                    _ => &mut program.classpath.classes,
                };
                kind.push(File { name: file.name.clone(), bytes: bytes.into() });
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
    }
}

/// Of a file in a stored program.
pub fn digest(file: &api::File) -> &str {
    match &file.content {
        Some(Content::Digest(digest)) => digest,
        _ => "",
    }
}
