//! The entries of a comparison, and the methods that only one version has.

use std::collections::BTreeSet;

use crate::engine::Engine;
use crate::entry::api::{Client, is_concrete};
use crate::entry::options::stub_of;
use crate::entry::{Listing, select};
use crate::job::Classpath;
use crate::program::former::FORMER;
use crate::program::{Class, Flags, Method, Program};

const SERIALISATION_HOOKS: [&str; 5] = ["readObject", "readObjectNoData", "readResolve", "writeObject", "writeReplace"];

#[derive(Default)]
pub struct Changes {
    pub added: Vec<String>,
    pub removed: Vec<String>,
    /// How many methods need no job.
    pub unaffected: usize,
}

impl Engine {
    /// The methods of both versions that the change can affect. `patterns` are for classes and methods.
    pub fn changes(&self, paired: &Classpath, patterns: &[String]) -> Result<(Listing, Changes), String> {
        let program = self.program(paired)?;
        let (mut changes, mut entries, mut warnings) = (Changes::default(), Vec::new(), Vec::new());
        let (own, mut classes) = (program.files().own_classes(), Vec::new());
        let packages: BTreeSet<_> = own.iter().map(|name| name.split('/').take(2).collect::<Vec<_>>()).collect();
        // The old version's libraries are moved with it.
        let is_own = |name: &str| match program.load(name) {
            Ok(id) => !program.is_library(program.class(id)),
            Err(_) => !name.contains('/') || packages.iter().any(|it| name.starts_with(it[0])),
        };
        let former =
            program.files().all_classes().into_iter().filter(|name| name.strip_prefix(FORMER).is_some_and(is_own));
        for name in own.iter().cloned().chain(former) {
            match program.load(&name) {
                Ok(id) => classes.extend(id.is_user().then(|| program.class(id))),
                Err(error) => {
                    warnings.extend((!name.contains('$')).then(|| format!("skipped {}: {error}", shown(&name))))
                }
            }
        }
        let is_public = |method: &Method| can_call(&program, &Client::Anywhere, method);
        let has_public = classes.iter().flat_map(|it| &it.methods).any(|it| it.name != "<init>" && is_public(it));
        // Code without a public method has its clients in its own package.
        let is_asked_for =
            |method: &Method| patterns.iter().any(|it| is_exactly(it, &shown(&select::name(&program, method))));
        let is_entry = |method: &Method| match has_public && !is_asked_for(method) {
            true => is_public(method),
            false => can_call(&program, &Client::InPackage(program.class(method.id.class).package().into()), method),
        };
        let called =
            classes.iter().flat_map(|class| class.file.named_members()).map(|(_, it)| (it.name, it.descriptor));
        let called: BTreeSet<_> = called.collect();
        // A framework may call it, and no other job shows what it does.
        let is_uncalled = |method: &Method| {
            let class = program.class(method.id.class);
            let is_own = select::is_callable(method) && !method.flags.has(Flags::PUBLIC | Flags::PROTECTED);
            let is_hook = SERIALISATION_HOOKS.contains(&&*method.name) || method.name == select::CONSTRUCTOR;
            is_own
                && !is_hook
                && !class.is_former()
                && !called.contains(&(method.name.clone(), method.descriptor.clone()))
                && Client::InPackage(class.package().into()).can_name(&program, class)
                && program.is_affected(method)
                && program.counterpart_of_method(method).is_some()
        };
        for method in classes.iter().flat_map(|class| &class.methods).filter(|it| is_entry(it) || is_uncalled(it)) {
            let (class, name) = (program.class(method.id.class), shown(&select::name(&program, method)));
            let is_named = |name: &str| stub_of(patterns, name).is_some();
            if !patterns.is_empty() && !is_named(&name) && !is_named(&shown(&program.describe(method.id))) {
                continue;
            }
            let other = program.counterpart_of_method(method);
            let is_public = |other: &Method| other.flags.has(Flags::PUBLIC);
            match other.filter(|other| is_public(other) || is_entry(other) || !is_entry(method)) {
                Some(newer) if class.is_former() && newer.flags.has(Flags::SYNTHETIC) => {
                    warnings
                        .push(format!("skipped {name}: the new version inherits it from a class that is not public"));
                }
                None if class.is_former() => changes.removed.push(name),
                None => changes.added.push(name),
                // One that the new version inherits is compared where that declares it.
                Some(newer) if class.is_former() => {
                    let is_lost = !newer.id.class.is_user()
                        || program.counterpart_of_method(newer).is_none_or(|it| it.id != method.id);
                    changes.removed.extend(is_lost.then_some(name));
                }
                Some(_) if program.is_affected(method) || is_asked_for(method) => {
                    entries.push((name, program.location(method.id, 0)))
                }
                Some(_) => changes.unaffected += 1,
            }
        }
        if entries.is_empty() && changes.unaffected == 0 {
            return Err(match patterns {
                [] => "the two versions have no public method in common; pair their classes or packages with --rename OLD=NEW".into(),
                _ => format!("no method that both versions have matches {}", patterns.join(", ")),
            });
        }
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        Ok((Listing { entries, warnings }, changes))
    }
}

/// A method that is asked for by name gets a job, so that it has a verdict.
fn is_exactly(pattern: &str, name: &str) -> bool {
    [name, name.split('(').next().unwrap_or(name)].iter().any(|it| it.replace('$', ".") == pattern.replace('$', "."))
}

fn shown(name: &str) -> String {
    name.replace('/', ".").replace(&FORMER.replace('/', "."), "")
}

fn can_call(program: &Program, client: &Client, method: &Method) -> bool {
    let class: &Class = program.class(method.id.class);
    let is_made_by_javac = match &*method.name {
        "<init>" => !is_concrete(class),
        "values" | "valueOf" => class.flags.has(Flags::ENUM) && method.is_static(),
        _ => false,
    };
    select::is_callable(method)
        && !is_made_by_javac
        && client.can_use(class, method.flags)
        && client.can_name(program, class)
}
