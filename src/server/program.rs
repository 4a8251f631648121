//! A program's files, read from the store and sorted by kind.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio::sync::OnceCell;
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
    old: Option<Box<OldVersion>>,
}

struct OldVersion {
    program: Program,
    renames: BTreeMap<String, String>,
    /// The class path with both versions, which the first job makes.
    paired: Mutex<Option<Classpath>>,
}

impl Program {
    /// Drops the files that nothing reads, and returns the digests of the others.
    pub fn needed(stored: &mut api::Program) -> Vec<String> {
        stored.files.retain(|file| !file.display_only || file.name.ends_with(".java"));
        stored.files.iter().map(|file| digest(file).into()).collect()
    }

    /// `blobs` are the contents of its files, in their order.
    pub fn new(stored: api::Program, blobs: Vec<impl Into<Arc<[u8]>>>) -> Self {
        let api::Program { files, encoding, renames } = stored;
        let (old, new): (Vec<_>, _) =
            files.into_iter().zip(blobs.into_iter().map(Into::into)).partition(|it| it.0.old_version);
        let renames = renames.into_iter().map(|rename| (rename.old, rename.new)).collect();
        let old = (!old.is_empty()).then(|| OldVersion {
            program: Self::of(old, &encoding),
            renames,
            paired: Mutex::default(),
        });
        Self { old: old.map(Box::new), ..Self::of(new, &encoding) }
    }

    fn of(files: Vec<(api::File, Arc<[u8]>)>, encoding: &str) -> Self {
        let mut program = Self { encoding: (!encoding.is_empty()).then(|| encoding.into()), ..Self::default() };
        let only_jars = files.iter().all(|(file, _)| is_jar(file) || file.display_only);
        for (stored, bytes) in files {
            let role = match stored.role() {
                api::JarRole::Own => JarRole::Own,
                api::JarRole::Library => JarRole::Library,
                api::JarRole::Unspecified if only_jars && program.jars.is_empty() => JarRole::Own,
                api::JarRole::Unspecified => JarRole::Bundled,
            };
            let file = File { name: stored.name.clone(), bytes };
            if stored.display_only {
                program.shown.push(file);
            } else if is_jar(&stored) {
                program.jars.push(Jar { file, role });
            } else if file.name.ends_with(".java") {
                program.sources.push(file);
            } else {
                program.classes.push(file);
            }
        }
        program
    }

    pub fn all_sources(&self) -> Vec<File> {
        [&self.sources[..], &self.shown].concat()
    }

    /// The error is fit to show to the user.
    pub fn compile(&self, engine: &Engine, deadline: &Deadline) -> Result<Classpath, String> {
        self.compile_for("", engine, deadline)
    }

    /// The same, within the share of the compiler that `client` has.
    pub fn compile_for(&self, client: &str, engine: &Engine, deadline: &Deadline) -> Result<Classpath, String> {
        let Some(old) = &self.old else { return self.compile_with(&[], client, engine, deadline) };
        if let Some(paired) = old.paired.lock().clone() {
            return Ok(paired);
        }
        let newer = self.compile_with(&[], client, engine, deadline)?;
        let libraries: Vec<_> = newer.jars.iter().filter(|jar| jar.role != JarRole::Own).cloned().collect();
        let older = old.program.compile_with(&libraries, client, engine, deadline)?;
        Ok(old.paired.lock().insert(engine.pair(&newer, &older, &old.renames)?).clone())
    }

    pub fn has_old_version(&self) -> bool {
        self.old.is_some()
    }

    /// `libraries` come after its own jars, unless they are among those.
    fn compile_with(
        &self,
        libraries: &[Jar],
        client: &str,
        engine: &Engine,
        deadline: &Deadline,
    ) -> Result<Classpath, String> {
        let mut jars = self.unpacked.get_or_init(|| self.unpack()).clone().map_err(|error| error.to_string())?;
        jars.extend(
            libraries
                .iter()
                .filter(|it| jars.iter().all(|own| own.file.bytes != it.file.bytes))
                .cloned()
                .collect::<Vec<_>>(),
        );
        let mut classpath = Classpath { classes: self.classes.clone(), jars };
        if !self.sources.is_empty() {
            let compiler = engine.compiler.for_client(client);
            let classes = compiler.compile(&self.sources, &classpath, self.encoding.as_deref(), deadline);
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
pub struct Programs(Mutex<VecDeque<(String, Slot)>>);

/// Whoever needs a program first reads it, and the others wait.
type Slot = Arc<OnceCell<Arc<Program>>>;

impl Programs {
    const KEPT: usize = 4;

    /// `digest` is that of the program as it is stored.
    pub fn slot(&self, digest: &str) -> Slot {
        let mut kept = self.0.lock();
        if let Some((_, slot)) = kept.iter().find(|(known, _)| known == digest) {
            return slot.clone();
        }
        kept.truncate(Self::KEPT - 1);
        kept.push_front((digest.into(), Slot::default()));
        kept[0].1.clone()
    }

    /// `stored` is the program as `owner` has it in the store, which names every file by its digest.
    pub async fn load(&self, store: &Store, owner: &str, stored: Vec<u8>) -> Result<Arc<Program>, Status> {
        let read = || async {
            let mut files = convert::decode(&stored)?;
            let blobs = store.blobs(owner, &Program::needed(&mut files)).await?;
            // Copying a large jar would hold up other calls.
            let program = tokio::task::spawn_blocking(|| Program::new(files, blobs)).await;
            program.map(Arc::new).map_err(|panic| Status::internal(panic.to_string()))
        };
        self.slot(&api::digest(&stored)).get_or_try_init(read).await.cloned()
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
