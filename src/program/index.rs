//! Which of a job's classes extend, use or hand out a class. It is read from class files without linking them, one
//! jar at a time, so that jobs share it.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::classfile::ClassFile;
use super::reliance::{self, Question};
use super::{Class, Flags, Program, descriptor, digest_of};
use crate::job::File;

/// How many classes the cached parts may have together.
const CACHED_CLASSES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub enum Relation {
    /// Names it as its superclass or as an interface.
    Extends,
    /// Names it in its constant pool, as any code must that makes one or uses a member.
    Uses,
    /// Has a method or field of that type which is not private.
    Yields,
    /// Has a lambda or method reference of that type.
    HasLambda,
}

/// The index of one jar, or of a job's class files.
#[derive(Default)]
pub(super) struct Part {
    names: Vec<String>,
    related: FxHashMap<String, Vec<(Relation, u32)>>,
}

impl Part {
    /// The JVM could not load a class whose file cannot be read, so that is left out.
    fn of(files: impl Iterator<Item = File>) -> Self {
        let mut part = Self::default();
        for (file, class) in files.filter_map(|file| ClassFile::parse(file.bytes).ok()) {
            let result = |descriptor: &str| descriptor::class_name(descriptor.rsplit(')').next().unwrap_or("")).into();
            let members = class.methods.iter().chain(&class.fields).filter(|it| !Flags(it.flags).has(Flags::PRIVATE));
            let sites =
                file.constants().filter(|&index| file.entry(index).is_ok_and(|entry| entry.0 == INVOKE_DYNAMIC));
            let mut related: FxHashSet<(Relation, String)> = FxHashSet::default();
            related.extend(class.parents().map(|parent| (Relation::Extends, parent.clone())));
            related.extend(file.named_classes().map(|named| (Relation::Uses, named)));
            related.extend(members.map(|member| (Relation::Yields, result(&member.descriptor))));
            related.extend(sites.flat_map(|it| file.call_site(it)).map(|site| (Relation::HasLambda, result(&site.2))));
            for (relation, other) in related {
                part.related.entry(other).or_default().push((relation, part.names.len() as u32));
            }
            part.names.push(class.name);
        }
        part
    }
}

const INVOKE_DYNAMIC: u8 = 18;

/// The parts that were used last, by the digests of their files, as a project's jobs come one per method.
#[derive(Default)]
pub(super) struct IndexCache(Mutex<VecDeque<(blake3::Hash, Arc<Part>)>>);

impl IndexCache {
    fn get(&self, digest: blake3::Hash, read: impl FnOnce() -> Part) -> Arc<Part> {
        let known = self.0.lock().iter().find(|cached| cached.0 == digest).map(|cached| cached.1.clone());
        let (part, mut classes) = (known.unwrap_or_else(|| Arc::new(read())), 0);
        let mut cached = self.0.lock();
        cached.retain(|cached| cached.0 != digest);
        cached.push_front((digest, part.clone()));
        cached.retain(|(_, part)| {
            classes += part.names.len() + 1;
            classes <= CACHED_CLASSES
        });
        part
    }
}

impl Program {
    /// The classes of the job that are so related to `class`, in the order of the class path. Each is linked when the
    /// iterator reaches it, and is left out if that fails, as it could then have no instances and run no code.
    pub fn related<'p>(&'p self, relation: Relation, class: &'p Class) -> impl Iterator<Item = &'p Class> {
        reliance::note(|| Question::Related(relation, class.name.clone()));
        let names = self.index.get_or_init(|| self.read_index()).iter().flat_map(move |part| {
            let rows = part.related.get(&class.name).into_iter().flatten().filter(move |row| row.0 == relation);
            rows.map(|row| &part.names[row.1 as usize])
        });
        names.filter_map(|name| self.load(name).ok()).filter(|id| id.is_user()).map(|id| self.class(id))
    }

    /// The job's classes and interfaces below one of its own, nearest first. Lambdas are not among them.
    pub fn subtypes<'p>(&'p self, class: &'p Class) -> Vec<&'p Class> {
        let (mut found, mut seen, mut next) = (vec![class], FxHashSet::default(), 0);
        while let Some(&parent) = found.get(next) {
            if !parent.flags.has(Flags::FINAL) {
                let below = self.related(Relation::Extends, parent);
                found.extend(below.filter(|it| self.is_subtype(it.id, class.id) && seen.insert(it.id)));
            }
            next += 1;
        }
        found.split_off(1)
    }

    fn read_index(&self) -> Vec<Arc<Part>> {
        let (files, cache) = (self.files(), &self.library.index);
        let mut digest = blake3::Hasher::new();
        files.used_loose().for_each(|loose| _ = digest.update(digest_of(&loose.file).as_bytes()));
        let loose = cache.get(digest.finalize(), || Part::of(files.used_loose().map(|loose| loose.file.clone())));
        let jars = files.jars.iter().map(|jar| {
            let classes = || jar.class_names().into_iter().filter_map(|name| jar.class(&name).ok()?);
            cache.get(digest_of(&jar.file), || Part::of(classes()))
        });
        std::iter::once(loose).chain(jars).collect()
    }
}
