//! Checks a job's `--stub` and `--allow` against its program: a slip in one must not pass in silence.

use super::list::Pattern;
use super::select::wildcard;
use crate::intent::exception_class;
use crate::job::Spec;
use crate::program::{Class, Method, Program};

/// Whether a `--stub` pattern names a class or a method; a class stands for its methods.
fn covers(pattern: &str, name: &str) -> bool {
    let class = pattern.strip_suffix(".*").unwrap_or(pattern);
    wildcard(class)(name) || wildcard(&format!("{class}.*"))(name)
}

/// The pattern that stubs `com.acme.Log.info`, if any does.
pub fn stub_of<'a>(stubs: &'a [String], method: &str) -> Option<&'a str> {
    stubs.iter().map(String::as_str).find(|stub| covers(stub, method))
}

/// Returns the warnings. A stubbed entry is an error, since nothing of it would be checked.
pub fn check(program: &Program, spec: &Spec, entry: &Method) -> Result<Vec<String>, String> {
    let name = program.describe(entry.id);
    if let Some(stub) = stub_of(&spec.stubs, &name) {
        return Err(format!("--stub {stub} matches the entry {name}, so nothing would be checked; narrow the pattern"));
    }
    let idle = spec.stubs.iter().filter(|stub| !matches_something(program, stub));
    let mut warnings: Vec<_> =
        idle.map(|stub| format!("--stub {stub} matches no class or method that the program has or names")).collect();
    let throwable = program.load("java/lang/Throwable").map_err(|error| error.to_string())?;
    for allowed in &spec.allow {
        if !program.is_subtype(exception_class(program, allowed)?, throwable) {
            warnings.push(format!("--allow {allowed} has no effect: the class is no exception"));
        }
    }
    Ok(warnings)
}

fn matches_something(program: &Program, stub: &str) -> bool {
    let pattern = Pattern::new(stub);
    let load = |name: &String| program.load(name).ok().map(|id| program.class(id));
    let has_match = |class: &Class| {
        covers(stub, &class.binary_name()) || class.methods.iter().any(|it| covers(stub, &program.describe(it.id)))
    };
    let matches_in = |name: &String| pattern.may_match_in(name) && load(name).is_some_and(has_match);
    let classes = program.files().all_classes();
    // The JDK has too many classes to try, so only those that the program names are.
    classes.iter().any(matches_in)
        || classes.iter().filter_map(load).any(|class| class.file.named_classes().any(|name| matches_in(&name)))
}
