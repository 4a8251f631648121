//! Finds a class's subtypes among all of a job's classes, from their headers alone.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classfile::ClassFile;
use super::source::OpenJar;
use super::{Class, ClassId, Linked, Program};

/// How many classes the cached jars may have together.
const CACHED_CLASSES: usize = 200_000;

/// Each class of a jar with its superclass and interfaces.
type Headers = Vec<(String, Vec<String>)>;

/// The headers of the jars that were read last, by their digests, as a project's jobs come one per method.
#[derive(Default)]
pub(super) struct HeaderCache(Mutex<VecDeque<(blake3::Hash, Arc<Headers>)>>);

impl HeaderCache {
    fn of(&self, jar: &OpenJar) -> Arc<Headers> {
        let digest = blake3::hash(&jar.file.bytes);
        if let Some((_, headers)) = self.0.lock().iter().find(|(known, _)| *known == digest) {
            return headers.clone();
        }
        // The JVM could not load a class whose file cannot be read, so it has no instances.
        let header = |name: String| {
            let (_, class) = ClassFile::parse(jar.class(&name).ok()??.bytes).ok()?;
            Some((name, class.parents().cloned().collect()))
        };
        let headers: Arc<Headers> = Arc::new(jar.class_names().into_iter().filter_map(header).collect());
        let mut cached = self.0.lock();
        cached.push_front((digest, headers.clone()));
        let mut classes = 0;
        cached.retain(|(_, headers)| {
            classes += headers.len() + 1;
            classes <= CACHED_CLASSES
        });
        headers
    }
}

pub(super) struct Hierarchy {
    /// The classes that directly extend or implement each.
    children: FxHashMap<String, Vec<String>>,
    /// The parents that are not among the job's files.
    outside: BTreeSet<String>,
    own: FxHashSet<String>,
}

impl Hierarchy {
    fn of(program: &Program) -> Self {
        let files = program.files();
        let jars: Vec<_> = files.jars.iter().map(|jar| program.library.headers.of(jar)).collect();
        let loose = files.used_loose().map(|loose| (&loose.class, &loose.parents));
        let in_jars = jars.iter().flat_map(|headers| headers.iter().map(|(name, parents)| (name, parents)));
        let (mut children, mut defined) = (FxHashMap::<String, Vec<String>>::default(), FxHashSet::default());
        for (name, parents) in loose.chain(in_jars).filter(|&(name, _)| defined.insert(name)) {
            parents.iter().for_each(|parent| children.entry(parent.clone()).or_default().push(name.clone()));
        }
        // A jar may bring its own copy of one of the JDK's classes, which is then not the one that is loaded.
        let is_outside = |name: &&String| !defined.contains(name) || program.library.has_package_of(name);
        let outside = children.keys().filter(is_outside).cloned().collect();
        Self { children, outside, own: files.own_classes().into_iter().collect() }
    }
}

impl Program {
    /// The classes and interfaces below `class` in the job's class files and jars: the program's own first, then its
    /// libraries', each by name. The JDK's are left out, and so are lambdas, which have no class file.
    ///
    /// Each is linked only when the iterator reaches it, and is an error if that fails.
    pub fn subtypes(&self, class: ClassId) -> impl Iterator<Item = Linked<&Class>> {
        let Hierarchy { children, outside, own } = self.hierarchy.get_or_init(|| Hierarchy::of(self));
        let is_below = |name: &&String| self.load(name).is_ok_and(|id| self.is_subtype(id, class));
        let mut waiting: Vec<&String> = match class.is_user() {
            true => vec![&self.class(class).name],
            false => outside.iter().filter(is_below).collect(),
        };
        let mut found = BTreeSet::new();
        while let Some(parent) = waiting.pop() {
            let below = children.get(parent).into_iter().flatten();
            waiting.extend(below.filter(|&name| found.insert((!own.contains(name), name))));
        }
        let linked = found.into_iter().map(|(_, name)| self.load(name).map(|id| self.class(id)));
        linked.filter(|linked| linked.as_ref().map_or(true, |class| class.id.is_user()))
    }
}
