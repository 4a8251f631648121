//! JUnit tests as entries. They are found here, and run by `java/verifier/cupper/Tests.java`.

mod arguments;
mod expected;

use std::collections::BTreeSet;

pub use self::arguments::present;
use super::list::{Listing, Pattern};
use super::select;
use crate::program::{Class, Flags, Method, Program};

const MARKERS: [&str; 7] = [
    "org/junit/Test",
    "org/junit/jupiter/api/Test",
    "org/junit/jupiter/api/TestFactory",
    "org/junit/jupiter/api/TestTemplate",
    "net/jqwik/api/Example",
    "net/jqwik/api/Property",
    "com/code_intelligence/jazzer/junit/FuzzTest",
];
const SWITCHED_OFF: [&str; 3] = ["org/junit/Ignore", "org/junit/jupiter/api/Disabled", "net/jqwik/api/Disabled"];
/// How far annotations on annotations are followed.
const DEEPEST: usize = 3;

#[derive(Clone, Copy)]
pub struct Test<'p> {
    /// The class that is instantiated, which may inherit the method.
    pub class: &'p Class,
    pub method: &'p Method,
}

impl Test<'_> {
    pub fn name(&self, program: &Program) -> String {
        let (declared, owner) = (select::name(program, self.method), program.class(self.method.id.class));
        self.class.binary_name() + &declared[owner.name.len()..]
    }

    /// The method of `cupper.Tests` that runs it.
    pub fn runner(&self, program: &Program) -> &'static str {
        if expected::is_a_parameter(program, self.method) { "runRows" } else { "run" }
    }

    /// Reflection passes over an annotation whose class is missing, and the test would then run differently.
    pub fn check_annotations(&self, program: &Program) -> Result<(), String> {
        let mut names = program.class(self.method.id.class).annotations(&self.method.attributes).into_iter();
        names.try_for_each(|name| program.load(&name).map(drop).map_err(|error| error.to_string()))
    }
}

fn has_one_of(program: &Program, annotations: Vec<String>, wanted: &[&str], depth: usize) -> bool {
    let is_composed = |name: &str| {
        let above = |id| has_one_of(program, program.class(id).own_annotations(), wanted, depth - 1);
        depth > 0 && !name.starts_with("java/") && program.load(name).is_ok_and(above)
    };
    annotations.iter().any(|name| wanted.contains(&&**name) || is_composed(name))
}

fn tests_of<'p>(program: &'p Program, class: &'p Class) -> Vec<Test<'p>> {
    let is_off = |annotations| has_one_of(program, annotations, &SWITCHED_OFF, DEEPEST);
    let is_member = class.nesting().is_none_or(|nesting| nesting.outer.is_some());
    if class.flags.has(Flags::ABSTRACT) || !is_member || is_off(class.own_annotations()) {
        return Vec::new();
    }
    let is_junit3 = program.lineage(class.id).any(|above| above.name == "junit/framework/TestCase");
    let interfaces = class.supertypes.iter().map(|&above| program.class(above)).filter(|above| above.is_interface());
    let (mut seen, mut tests) = (BTreeSet::new(), Vec::new());
    for owner in program.lineage(class.id).chain(interfaces).filter(|owner| owner.id.is_user()) {
        for method in
            owner.methods.iter().filter(|it| select::is_callable(it) && seen.insert((&it.name, &it.descriptor)))
        {
            let by_name =
                method.name.starts_with("test") && method.descriptor == "()V" && method.flags.has(Flags::PUBLIC);
            let annotations = || owner.annotations(&method.attributes);
            let is_test = is_junit3 && by_name || has_one_of(program, annotations(), &MARKERS, DEEPEST);
            if is_test && !method.flags.has(Flags::STATIC | Flags::PRIVATE) && !is_off(annotations()) {
                tests.push(Test { class, method });
            }
        }
    }
    tests
}

/// The tests that a name or a pattern stands for; without one, all of the program's own.
pub fn list(program: &Program, wanted: Option<&str>) -> Result<Listing, String> {
    let (text, mut listing) = (wanted.unwrap_or("*"), Listing { entries: Vec::new(), warnings: Vec::new() });
    let (pattern, is_wanted) = (Pattern::new(text.split('(').next().unwrap_or(text)), select::wildcard(text));
    for name in program.files().own_classes().iter().filter(|name| pattern.may_match_in(name)) {
        match program.load(name) {
            Ok(class) => {
                for test in tests_of(program, program.class(class)) {
                    let (name, owner) = (test.name(program), test.class.binary_name());
                    if is_wanted(&name) || is_wanted(&owner) || is_wanted(&format!("{owner}.{}", test.method.name)) {
                        listing.entries.push((name, program.location(test.method.id, 0)));
                    }
                }
            }
            Err(error) => listing.warnings.push(format!("skipped {}: {error}", name.replace('/', "."))),
        }
    }
    if listing.entries.is_empty() {
        let reasons: String = listing.warnings.iter().map(|warning| format!("\n{warning}")).collect();
        return Err(format!("no test matches {text}; is JUnit on the class path?{reasons}"));
    }
    Ok(listing)
}

pub fn one<'p>(program: &'p Program, wanted: Option<&str>) -> Result<Test<'p>, String> {
    let wanted = wanted.ok_or("the property test-passes needs a test as its entry")?;
    let path = wanted.split('(').next().unwrap_or(wanted);
    let (class, _) = path.rsplit_once('.').ok_or(format!("the entry {wanted} is not of the form CLASS.METHOD"))?;
    let (class, is_wanted) = (select::class_named(program, class)?, select::wildcard(wanted));
    let found = tests_of(program, class).into_iter().find(|test| is_wanted(&test.name(program)));
    found.ok_or(format!("{wanted} is no test, or it is switched off"))
}
