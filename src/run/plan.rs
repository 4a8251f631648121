//! The jobs of a run.

use std::collections::{BTreeMap, HashSet};

use rustc_hash::FxHashSet;

use super::changes::source_of;
use super::graph::Graph;
use super::loops::Loops;
use super::threads::Starters;
use super::{Build, Changes, Closeness, Code};
use crate::entry::{Client, Entries, Listing, Selection, is_law_method, is_meant_for_threads};
use crate::job::Property;
use crate::program::{Class, Flags, Method, Program};

/// What a run is to check.
pub struct Scope<'a> {
    pub selection: Selection<'a>,
    /// Such as `com/acme/Parser.java`.
    pub generated_sources: HashSet<&'a str>,
    /// The only ones to check, if there are any.
    pub entries: HashSet<&'a str>,
    /// Without one, each entry gets those that apply to it.
    pub property: Option<Property>,
    pub changes: Changes,
}

pub struct Target {
    pub entry: String,
    pub property: Property,
    pub closeness: Closeness,
    /// Whether its search can wait in a large run: it seldom finds what that of another job does not.
    pub is_minor: bool,
}

pub struct Plan {
    pub targets: Vec<Target>,
    pub code: Vec<Code>,
    pub warnings: Vec<String>,
}

impl Plan {
    /// The error is fit to show to the user.
    pub fn of(build: &Build, scope: &Scope) -> Result<Self, String> {
        let program = build.program();
        let mut entries = written(program, &scope.selection, &scope.generated_sources)?;
        let class_of = |method: &Method| program.class(method.id.class).binary_name();
        let listed: HashSet<_> = entries.methods.iter().flat_map(|(name, it)| [name.clone(), class_of(it)]).collect();
        if let Some(unknown) = scope.entries.iter().filter(|&&name| !listed.contains(name)).min() {
            return Err(format!("{unknown} is no entry of this run"));
        }
        let is_named = |name: &str| scope.entries.is_empty() || scope.entries.contains(name);
        entries.methods.retain(|(name, method)| is_named(name) || is_named(&class_of(method)));
        if entries.methods.is_empty() {
            let reasons: String = entries.warnings.iter().map(|warning| format!("\n{warning}")).collect();
            return Err(format!("every public method is excluded or generated, so there is nothing to check{reasons}"));
        }

        let graph = Graph::of(program);
        let asserts = |class: &&&Class| class.file.named_classes().any(|name| is_assertion(build, &name));
        let asserting = graph.reaching(graph.classes.iter().filter(asserts).map(|class| class.id));
        let compared = scope.changes.compare(build, &graph);
        let near = graph.reaching(compared.changed.iter().map(|method| method.class));
        let helpers = compared.changed.iter().filter(|&&method| !program.method(method).flags.has(Flags::PUBLIC));
        let with_changed_helper: FxHashSet<_> = helpers.map(|method| method.class).collect();

        let (starters, mut targets) = (Starters::of(program, &graph), Vec::new());
        let (mut loops, mut classes) = (Loops::of(program), BTreeMap::new());
        for (entry, method) in entries.methods {
            let class = method.id.class;
            let closeness = match &compared.affected {
                Some(affected) if !affected.contains(&class) => continue,
                _ if compared.changed.contains(&method.id) || with_changed_helper.contains(&class) => {
                    Closeness::Changed
                }
                _ if near.contains(&class) => Closeness::Affected,
                _ => Closeness::Apart,
            };
            let mut properties = match scope.property {
                Some(Property::ThreadSafe | Property::ObjectLaws) => Vec::new(),
                Some(property) => vec![property],
                None if asserting.contains(&class) => vec![Property::ValidAssert, Property::NoRuntimeException],
                None => vec![Property::NoRuntimeException],
            };
            if scope.property.is_none() && starters.includes(method) {
                properties.extend([Property::NoDeadlock, Property::NoDataRace]);
            }
            properties.extend(
                (scope.property.is_none() && !starters.includes(method) && loops.includes(method))
                    .then_some(Property::Termination),
            );
            let is_shared = || {
                !method.is_static() && method.name != "<init>" && is_meant_for_threads(program, program.class(class))
            };
            let is_wanted = |property| scope.property.is_none_or(|wanted| wanted == property);
            let of_class = [
                (is_wanted(Property::ThreadSafe) && is_shared()).then_some(Property::ThreadSafe),
                (is_wanted(Property::ObjectLaws) && is_law_method(program, method)).then_some(Property::ObjectLaws),
            ];
            for property in of_class.into_iter().flatten() {
                let (_, closest) = classes.entry((class_of(method), property as u8)).or_insert((property, closeness));
                *closest = closeness.min(*closest);
            }
            properties.retain(|_| is_named(&entry));
            let is_public = Client::Anywhere.can_name(program, program.class(class));
            targets.extend(properties.into_iter().map(|property| {
                let is_minor = property == Property::ValidAssert || property.is_about_throwing() && !is_public;
                Target { entry: entry.clone(), property, closeness, is_minor }
            }));
        }
        targets.extend(classes.into_iter().map(|((entry, _), (property, closeness))| Target {
            entry,
            property,
            closeness,
            is_minor: false,
        }));
        Ok(Self { targets, code: compared.code, warnings: entries.warnings })
    }
}

/// What a run would check.
pub fn entries(build: &Build, selection: &Selection, generated_sources: &HashSet<&str>) -> Result<Listing, String> {
    let Entries { methods, warnings } = written(build.program(), selection, generated_sources)?;
    let entries = methods.into_iter().map(|(name, method)| (name, build.program().location(method.id, 0))).collect();
    Ok(Listing { entries, warnings })
}

/// The selected entries that are not generated.
fn written<'p>(program: &'p Program, selection: &Selection, generated: &HashSet<&str>) -> Result<Entries<'p>, String> {
    let mut entries = selection.entries(program)?;
    entries.methods.retain(|(_, method)| {
        let class = program.class(method.id.class);
        !class.is_generated(method) && !generated.contains(&*source_of(class))
    });
    Ok(entries)
}

fn is_assertion(build: &Build, class: &str) -> bool {
    let is_error = |above: &Class| above.name == "java/lang/AssertionError";
    (class.ends_with("Error") || class.ends_with("Failure"))
        && build.class(class).is_some_and(|class| build.program().lineage(class.id).any(is_error))
}
