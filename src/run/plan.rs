//! The jobs of a run.

use std::collections::HashSet;

use rustc_hash::FxHashSet;

use super::changes::source_of;
use super::graph::Graph;
use super::{Build, Changes, Closeness, Code};
use crate::entry::Selection;
use crate::job::Property;
use crate::program::{Class, Flags};

/// What a run is to check.
pub struct Scope<'a> {
    pub selection: Selection<'a>,
    /// Such as `com/acme/Parser.java`.
    pub generated_sources: HashSet<&'a str>,
    /// Without one, each entry gets those that apply to it.
    pub property: Option<Property>,
    pub changes: Changes,
}

pub struct Target {
    pub entry: String,
    pub property: Property,
    pub closeness: Closeness,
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
        let mut entries = scope.selection.entries(program)?;
        entries.methods.retain(|(_, method)| {
            let class = program.class(method.id.class);
            !class.is_generated(method) && !scope.generated_sources.contains(&*source_of(class))
        });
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

        let mut targets = Vec::new();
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
            let properties = match scope.property {
                Some(property) => vec![property],
                None if asserting.contains(&class) => vec![Property::ValidAssert, Property::NoRuntimeException],
                None => vec![Property::NoRuntimeException],
            };
            targets.extend(properties.into_iter().map(|property| Target { entry: entry.clone(), property, closeness }));
        }
        Ok(Self { targets, code: compared.code, warnings: entries.warnings })
    }
}

fn is_assertion(build: &Build, class: &str) -> bool {
    let is_error = |above: &Class| above.name == "java/lang/AssertionError";
    (class.ends_with("Error") || class.ends_with("Failure"))
        && build.class(class).is_some_and(|class| build.program().lineage(class.id).any(is_error))
}
