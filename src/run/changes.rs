//! Which methods differ from those of an earlier version, which is known by its digests or by the lines that differ.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Build;
use super::graph::Graph;
use crate::job::{File, JarRole};
use crate::program::reliance::{LIBRARIES, MethodName, RESOURCES};
use crate::program::{Class, ClassId, Flags, Method, MethodId, digest_of, without_numbers};

const DIGEST_DIGITS: usize = 12;

/// A method, [`LIBRARIES`] or [`RESOURCES`].
pub struct Code {
    /// Several lambdas may share one.
    pub name: String,
    pub digest: String,
    pub is_changed: bool,
}

/// Lines of a source that differ from an earlier version.
pub struct Edit {
    /// Such as `com/acme/Dates.java`.
    pub source: String,
    pub lines: RangeInclusive<u32>,
}

/// What is known of an earlier version. Code is unchanged if either part says so.
#[derive(Default)]
pub struct Changes {
    /// Its names and digests.
    pub known: HashSet<(String, String)>,
    pub edits: Option<Vec<Edit>>,
    /// Whether the edits go beyond the sources, to the build or the resources.
    pub edits_libraries: bool,
}

pub(super) struct Compared {
    pub code: Vec<Code>,
    /// Empty if no earlier version is known.
    pub changed: FxHashSet<MethodId>,
    /// The classes that the edits can affect, unless that is all of them.
    pub affected: Option<FxHashSet<ClassId>>,
}

/// Such as `com/acme/Dates.java`.
pub(super) fn source_of(class: &Class) -> String {
    let file = class.source_file().unwrap_or_default();
    if class.package().is_empty() { file } else { format!("{}/{file}", class.package()) }
}

fn short(digest: blake3::Hash) -> String {
    digest.to_hex()[..DIGEST_DIGITS].into()
}

impl Changes {
    pub(super) fn compare(&self, build: &Build, graph: &Graph) -> Compared {
        let edited = self.edits.as_ref().map(|edits| edited_methods(edits, graph));
        let methods = graph.classes.iter().flat_map(|&class| class.methods.iter().map(move |method| (class, method)));
        let describe = |(class, method): (&Class, &Method)| {
            let digest = class.behaviour_digest(method).map(short).unwrap_or_default();
            (method.id, (MethodName::of(class, method).lasting(), digest))
        };
        let methods: Vec<_> = methods.filter(|(_, method)| method.has_code()).map(describe).collect();
        let uncovered = self.no_longer_overridden(build, graph, methods.iter().map(|(_, (name, _))| &**name).collect());

        let (mut code, mut changed) = (BTreeMap::<_, bool>::new(), FxHashSet::default());
        for (id, named) in methods {
            let is_known = self.known.contains(&named) && !uncovered.contains(&id);
            let is_changed = !is_known && edited.as_ref().is_none_or(|edited| edited.contains(&id));
            changed.extend((is_changed && (edited.is_some() || !self.known.is_empty())).then_some(id));
            *code.entry(named).or_default() |= is_changed;
        }
        // The resources of a folder of classes come as a jar without classes.
        let jars = build.program().files().jars().iter();
        let (libraries, others): (Vec<_>, Vec<_>) =
            jars.partition(|jar| jar.role != JarRole::Own && !jar.entries().is_empty());
        for (name, jars) in [(LIBRARIES, libraries), (RESOURCES, others)] {
            let named = (name.to_owned(), files_digest(jars.iter().map(|jar| &jar.file)));
            let is_changed = !self.known.contains(&named) && (edited.is_none() || self.edits_libraries);
            code.insert(named, is_changed);
        }

        let affected = edited.filter(|_| !self.edits_libraries).map(|edited| {
            let classes: FxHashSet<_> = edited.iter().map(|method| method.class).collect();
            // Code can also leave a neighbour in a new state, through members that no client sees.
            let neighbours = classes.iter().map(|&class| build.program().class(class)).flat_map(|class| {
                graph.named_by(class).iter().filter(|other| other.package() == class.package()).map(|other| other.id)
            });
            graph.reaching(classes.iter().copied()).into_iter().chain(neighbours).collect()
        });
        let code = code.into_iter().map(|((name, digest), is_changed)| Code { name, digest, is_changed });
        Compared { code: code.collect(), changed, affected }
    }

    /// The methods that now run in place of one that was removed.
    fn no_longer_overridden(&self, build: &Build, graph: &Graph, present: HashSet<&str>) -> FxHashSet<MethodId> {
        let mut removed: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for (name, _) in self.known.iter().filter(|(name, _)| !present.contains(&**name)) {
            let Some((class, member)) = name.rsplit_once('.') else { continue };
            removed.entry(class).or_default().extend((!member.starts_with('<')).then_some(member));
        }
        let mut uncovered = FxHashSet::default();
        for class in &graph.classes {
            let Some(members) = removed.get(&*without_numbers(&class.binary_name())) else { continue };
            let inherited = class.supertypes.iter().flat_map(|&above| &build.program().class(above).methods);
            let is_removed = |it: &&Method| members.contains(&&*format!("{}{}", it.name, it.descriptor));
            uncovered.extend(inherited.filter(is_removed).map(|method| method.id));
        }
        uncovered
    }
}

fn files_digest<'a>(files: impl Iterator<Item = &'a File>) -> String {
    let mut digests: Vec<_> = files.map(|file| *digest_of(file).as_bytes()).collect();
    digests.sort_unstable();
    short(blake3::hash(digests.as_flattened()))
}

/// An edit outside all methods, as of a declaration or a constant, may change any method of its file, and any into
/// which javac has copied one of its constants.
fn edited_methods(edits: &[Edit], graph: &Graph) -> FxHashSet<MethodId> {
    let mut by_source: FxHashMap<String, Vec<&Class>> = FxHashMap::default();
    graph.classes.iter().for_each(|&class| by_source.entry(source_of(class)).or_default().push(class));
    let (mut edited, mut whole) = (FxHashSet::default(), FxHashMap::default());
    for edit in edits {
        let classes = by_source.get(&edit.source).map_or(&[][..], Vec::as_slice);
        let methods = classes.iter().flat_map(|class| class.methods.iter().map(|it| (it, class.lines(it))));
        let is_touched = |(method, lines): &(&Method, Vec<u32>)| match lines[..] {
            // Initialisers of fields lie anywhere in a class.
            _ if method.name.starts_with('<') => lines.iter().any(|line| edit.lines.contains(line)),
            [first, .., last] | [first @ last] => first <= *edit.lines.end() && *edit.lines.start() <= last,
            [] => false,
        };
        let touched: Vec<_> = methods.filter(is_touched).map(|(method, _)| method).collect();
        if touched.iter().all(|method| method.name.starts_with('<')) {
            whole.extend(classes.iter().map(|&class| (class.id, shares_constants(class))));
        }
        edited.extend(touched.iter().map(|method| method.id));
    }
    let copies_constants = |class: &Class| graph.named_by(class).iter().any(|it| whole.get(&it.id) == Some(&true));
    let classes = graph.classes.iter().filter(|class| whole.contains_key(&class.id) || copies_constants(class));
    edited.extend(classes.flat_map(|class| &class.methods).map(|method| method.id));
    edited
}

fn shares_constants(class: &Class) -> bool {
    class.fields.iter().any(|field| !field.flags.has(Flags::PRIVATE) && class.constant_value(field).is_some())
}
