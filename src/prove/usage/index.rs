//! A program with all its classes loaded, and tables of which class extends or mentions what.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::sources::Sources;
use crate::program::ir::Code;
use crate::program::reliance::{self, Question};
use crate::program::{ClassId, Mention, Method, MethodId, Program};

/// The dependencies of a program with more classes are left out.
const MOST_INDEXED: usize = 8000;

/// Every list in it is in the order of the class path.
pub struct Index {
    pub program: Arc<Program>,
    subtypes: FxHashMap<ClassId, Vec<ClassId>>,
    /// By the name of the top-level class.
    nests: FxHashMap<String, Vec<ClassId>>,
    mentions: FxHashMap<Mention, Vec<ClassId>>,
    /// The classes whose `invokedynamic` sites make instances of an interface.
    lambda_hosts: FxHashMap<ClassId, Vec<ClassId>>,
    /// The classes that are not those of a dependency.
    own: FxHashSet<ClassId>,
    /// Whether the classes of the dependencies are in the tables too.
    is_complete: bool,
    sources: Mutex<FxHashMap<MethodId, Arc<Sources>>>,
}

fn top_level(name: &str) -> &str {
    let simple = name.rfind('/').map_or(0, |slash| slash + 1);
    name[simple..].find('$').map_or(name, |dollar| &name[..simple + dollar])
}

fn add<K: std::hash::Hash + Eq>(table: &mut FxHashMap<K, Vec<ClassId>>, key: K, class: ClassId) {
    let classes = table.entry(key).or_default();
    if classes.last() != Some(&class) {
        classes.push(class);
    }
}

impl Index {
    /// A class that cannot be loaded cannot run either, and is left out.
    pub fn new(program: Program) -> Self {
        // A job relies on what it looks up in the tables, and not on all that went into them.
        reliance::record(None, || Self::of(program))
    }

    fn of(program: Program) -> Self {
        let (own, all) = (program.files().own_classes(), program.files().all_classes());
        let is_complete = all.len() <= MOST_INDEXED.max(own.len());
        let names = if is_complete { &all } else { &own };
        let (mut subtypes, mut nests, mut mentions, mut lambda_hosts) = Default::default();
        let mut seen = FxHashSet::default();
        let loaded = names.iter().filter_map(|name| program.load(name).ok());
        for class in loaded.filter(|&class| class.is_user() && seen.insert(class)).map(|class| program.class(class)) {
            for &parent in class.supertypes.iter().filter(|&&parent| parent != class.id) {
                add(&mut subtypes, parent, class.id);
            }
            add(&mut nests, top_level(&class.name).to_owned(), class.id);
            for mention in class.mentions() {
                if let Mention::Made(name) = &mention {
                    let made = program.load(name).map(|made| program.class(made).supertypes.as_slice());
                    made.unwrap_or_default().iter().for_each(|&parent| add(&mut lambda_hosts, parent, class.id));
                } else {
                    add(&mut mentions, mention, class.id);
                }
            }
        }
        let own = own.iter().filter_map(|name| program.load(name).ok()).collect();
        let sources = Mutex::default();
        Self { program: Arc::new(program), subtypes, nests, mentions, lambda_hosts, own, is_complete, sources }
    }

    pub(super) fn is_dependency(&self, class: ClassId) -> bool {
        !self.own.contains(&self.host(class).unwrap_or(class))
    }

    /// Whether the tables have all that extends or uses one of the program's classes. No dependency uses its own.
    pub(super) fn covers(&self, class: ClassId) -> bool {
        self.is_complete || !self.is_dependency(class)
    }

    pub fn has_at_most(&self, own_classes: usize) -> bool {
        reliance::note(|| Question::IsSmall(own_classes));
        self.own.len() <= own_classes
    }

    fn name(&self, class: ClassId) -> String {
        self.program.class(class).name.clone()
    }

    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub fn subtypes(&self, class: ClassId) -> &[ClassId] {
        reliance::note(|| Question::Subtypes(self.name(class)));
        self.subtypes.get(&class).map_or(&[], Vec::as_slice)
    }

    pub(super) fn nest(&self, class: ClassId) -> &[ClassId] {
        self.nest_named(top_level(&self.program.class(class).name))
    }

    pub fn nest_named(&self, top_level: &str) -> &[ClassId] {
        reliance::note(|| Question::Nest(top_level.into()));
        self.nests.get(top_level).map_or(&[], Vec::as_slice)
    }

    pub fn mentioning(&self, mention: &Mention) -> &[ClassId] {
        reliance::note(|| Question::Mentioning(mention.clone()));
        self.mentions.get(mention).map_or(&[], Vec::as_slice)
    }

    pub fn lambda_hosts(&self, interface: ClassId) -> &[ClassId] {
        reliance::note(|| Question::LambdaHosts(self.name(interface)));
        self.lambda_hosts.get(&interface).map_or(&[], Vec::as_slice)
    }

    /// The class that holds the `invokedynamic` site for which a class was made.
    pub(super) fn host(&self, made: ClassId) -> Option<ClassId> {
        self.program.load(self.program.class(made).name.rsplit_once("$$Lambda$")?.0).ok()
    }

    /// Whether a method handle among the constants of `holder` may refer to a method.
    pub(super) fn has_handle_to(&self, holder: ClassId, method: &Method) -> bool {
        reliance::note(|| Question::Mentioning(Mention::Handle(method.name.clone())));
        self.program.class(holder).handles().any(|handle| {
            handle.name == method.name
                && handle.descriptor == method.descriptor
                && (method.name != "<init>" || handle.class == self.program.class(method.id.class).name)
        })
    }

    pub(super) fn sources(&self, method: MethodId, code: &Code) -> Arc<Sources> {
        if let Some(known) = self.sources.lock().get(&method) {
            return known.clone();
        }
        let sources = Arc::new(Sources::of(code));
        self.sources.lock().insert(method, sources.clone());
        sources
    }
}
