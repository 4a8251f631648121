//! JUnit 5 tests that reproduce findings, and assert what the other runs do.

mod imports;
mod names;
mod seal;

use std::collections::{BTreeMap, BTreeSet, HashSet};

pub use seal::is_unedited;

use super::{Finished, frame, java_escape};
use crate::api::{self, InputSource, value::Kind};
use crate::job::{self, Fault};

const VERIFIER: &str = "org.sosy_lab.sv_benchmarks.Verifier";

/// How often a test repeats a call whose failure may depend on random numbers.
const ATTEMPTS: u32 = 1000;

/// What tests need to run a program that reads `Verifier` inputs.
const SUPPORT: [(&str, &str); 2] = [
    ("org/sosy_lab/sv_benchmarks/Verifier.java", include_str!("junit/Verifier.java")),
    (
        "org/sosy_lab/sv_benchmarks/ObjectFactory.java",
        include_str!("../../java/verifier/org/sosy_lab/sv_benchmarks/ObjectFactory.java"),
    ),
];

/// What tests need to force a schedule, and to call a class from two threads.
const SCHEDULE_SUPPORT: [(&str, &str); 5] = [
    ("cupper/schedule/Gates.java", include_str!("../../java/host/cupper/schedule/Gates.java")),
    ("cupper/schedule/Insertions.java", include_str!("../../java/host/cupper/schedule/Insertions.java")),
    ("cupper/schedule/Reproduction.java", include_str!("junit/Reproduction.java")),
    ("cupper/schedule/Runner.java", include_str!("../../java/host/cupper/schedule/Runner.java")),
    ("cupper/schedule/Schedule.java", include_str!("../../java/host/cupper/schedule/Schedule.java")),
];
const CLASS_SUPPORT: [(&str, &str); 2] = [
    ("cupper/Linearizable.java", include_str!("../../java/verifier/cupper/Linearizable.java")),
    ("cupper/NotLinearizable.java", include_str!("../../java/verifier/cupper/NotLinearizable.java")),
];

/// What tests need whose statements name these classes.
const NAMED_SUPPORT: [(&str, &(&str, &str)); 2] = [
    ("cupper.Laws.", &("cupper/Laws.java", include_str!("../../java/verifier/cupper/Laws.java"))),
    ("cupper.Shown.", &("cupper/Shown.java", include_str!("../../java/verifier/cupper/Shown.java"))),
];

const ASSERTIONS: &str = "assertArrayEquals assertDoesNotThrow assertEquals assertFalse assertNotNull assertNull \
    assertSame assertThrows assertTrue";

const PASSING: &str = "With assertions on, every test passes on the code as it was verified.
 * A test with the tag \"finding\" reproduces a bug, and fails once that bug is fixed.";
const AS_BEFORE: &str = "Every test passes on the old version, and fails on the new one.";
const FAILING: &str = "With assertions on, this fails until the bug is fixed.";

/// The name of a test class.
struct Class {
    package: Vec<String>,
    name: String,
}

impl Class {
    fn of(owner: &str, suffix: &str) -> Self {
        let mut package: Vec<String> = owner.split('.').map(names::identifier).collect();
        Self { name: package.pop().unwrap_or_default() + suffix, package }
    }
}

struct Test<'a> {
    /// The method under test.
    method: &'a str,
    run: &'a api::Witness,
    shows: String,
    statements: Vec<String>,
    is_finding: bool,
}

/// Paths with their texts: a test class for each class under test, and then any support classes.
pub fn tests(jobs: &[Finished]) -> Vec<(String, String)> {
    let all: Vec<_> = jobs.iter().flat_map(|job| &job.outcome.tests).map(|test| &test.covers[..]).collect();
    let (needed, mut numbers) = (job::fewest(&all), 0..);
    let mut classes: BTreeMap<&str, Vec<Test>> = BTreeMap::new();
    let mut support = BTreeSet::new();
    for job @ Finished { outcome, .. } in jobs {
        let numbered = outcome.tests.iter().zip(&mut numbers);
        let chosen: Vec<_> = numbered.filter(|(_, number)| needed.binary_search(number).is_ok()).collect();
        let Some((owner, method)) = owner_and_method(job) else { continue };
        let findings = outcome.findings.iter().filter_map(|finding| of_finding(method, finding));
        let others = chosen.into_iter().filter_map(|(test, _)| {
            let run = test.run.as_ref()?;
            let statements = supply(&run.inputs).into_iter().chain(test.statements.iter().cloned()).collect();
            Some(Test { method, run, shows: test.shows.clone(), statements, is_finding: false })
        });
        for test in findings.chain(others).filter(|test| can_repeat(test.run)) {
            support.extend(SUPPORT.iter().filter(|_| supply(&test.run.inputs).is_some()));
            support.extend(SCHEDULE_SUPPORT.iter().filter(|_| test.run.schedule.is_some()));
            support.extend(CLASS_SUPPORT.iter().filter(|_| test.run.call.contains("cupper.Linearizable")));
            let is_named = |class: &str| test.statements.iter().any(|statement| statement.contains(class));
            support.extend(NAMED_SUPPORT.iter().filter(|it| is_named(it.0)).map(|it| it.1));
            classes.entry(owner).or_default().push(test);
        }
    }
    let support = support.into_iter().map(|&(path, text)| (path.into(), text.into()));
    let compares = jobs.iter().any(|job| job.spec.property() == api::Property::SameBehaviour);
    let (suffix, comment) = if compares { ("CupperDiffTest", AS_BEFORE) } else { ("CupperTest", PASSING) };
    let files =
        classes.into_iter().map(|(owner, tests)| file(&Class::of(owner, suffix), comment, tests)).chain(support);
    files.map(|(path, text): (String, String)| (path, seal::seal(&text))).collect()
}

/// The name and the text of a class with one test, which fails as the finding does. `is_free` chooses among names.
pub fn failing(job: &Finished, finding: &api::Finding, is_free: impl Fn(&str) -> bool) -> Option<(String, String)> {
    let (owner, method) = owner_and_method(job).filter(|_| finding.exception.parse::<Fault>().is_err())?;
    let run =
        finding.witness.as_ref().filter(|run| can_repeat(run) && run.inputs.is_empty() && run.schedule.is_none())?;
    let statements = if run.steps.is_empty() { vec![format!("{};", run.call)] } else { run.steps.clone() };
    let shows = format!("throws no {}", finding.exception.rsplit(['.', '$']).next()?);
    let numbers = std::iter::once(String::new()).chain((2..).map(|number: u32| number.to_string()));
    let mut classes = numbers.map(|number| Class::of(owner, &format!("{}{number}Test", names::words(method))));
    let class = classes.find(|class| is_free(&class.name))?;
    let text = file(&class, FAILING, vec![Test { method, run, shows, statements, is_finding: false }]).1;
    Some((class.name, text))
}

fn owner_and_method(job: &Finished) -> Option<(&str, &str)> {
    if super::is_about_class(job.spec.property()) {
        return Some((&job.outcome.entry, "calls"));
    }
    let (owner, method) = job.outcome.entry.split('(').next()?.rsplit_once('.')?;
    Some((owner, if method == "<init>" { "constructor" } else { method }))
}

/// A test cannot set the clock or the environment, and must not touch the user's files.
fn can_repeat(run: &api::Witness) -> bool {
    let is_supplied = |input: &api::Input| matches!(input.source(), InputSource::Nondet | InputSource::Random);
    !run.call.is_empty() && !run.uses_files && run.inputs.iter().all(is_supplied)
}

fn of_finding<'a>(method: &'a str, finding: &'a api::Finding) -> Option<Test<'a>> {
    let run = finding.witness.as_ref()?;
    let alone = format!("{};", run.call);
    let (call, earlier) = run.steps.split_last().unwrap_or((&alone, &[]));
    let setup = supply(&run.inputs).into_iter().chain(earlier.iter().cloned()).collect();
    let exception = java_escape(finding.exception.encode_utf16());
    let is_random = run.inputs.iter().any(|input| input.source() == InputSource::Random);
    let statements = match &run.schedule {
        // Nothing makes a test fail every time on a schedule that cannot be forced.
        Some(_) if is_random || finding.confirmation() != api::Confirmation::Jvm => return None,
        Some(schedule) => force(run, schedule, &exception),
        None => match finding.exception.parse() {
            Ok(Fault::Difference) => return of_difference(method, finding, setup, call),
            // Nothing could stop the loop.
            Ok(Fault::EndlessLoop) => return None,
            Ok(Fault::EndlessRecursion) => expect(setup, call, "java.lang.StackOverflowError"),
            Ok(law) => expect(setup, call, &format!("cupper.Laws${law}")),
            Err(_) if is_random => hope(setup, call, &exception),
            Err(_) => expect(setup, call, &exception),
        },
    };
    let simple = finding.exception.rsplit(['.', '$']).next().unwrap_or_default();
    let shows = format!("fails with {simple}: at {}", finding.location.as_ref().map(frame).unwrap_or_default());
    Some(Test { method, run, shows, statements, is_finding: true })
}

/// It passes on the old version, and fails on the new.
fn of_difference<'a>(
    method: &'a str,
    finding: &'a api::Finding,
    mut statements: Vec<String>,
    call: &str,
) -> Option<Test<'a>> {
    let (run, difference) =
        (finding.witness.as_ref().filter(|run| run.inputs.is_empty())?, finding.difference.as_ref()?);
    let shown = match difference.seen_in() {
        api::difference::SeenIn::Outcome => "outcome",
        api::difference::SeenIn::Output => "output",
        api::difference::SeenIn::Other | api::difference::SeenIn::Unspecified => return None,
    };
    let (expected, call) = (java_escape(difference.old.encode_utf16()), call.trim_end_matches(';'));
    statements.push(format!("assertEquals(\"{expected}\", cupper.Shown.{shown}(() -> {call}));"));
    Some(Test { method, run, shows: format!("is as before: {}", difference.old), statements, is_finding: false })
}

/// The test may have no access to an exception of the program, so it compares that one's name.
fn expect(mut setup: Vec<String>, call: &str, exception: &str) -> Vec<String> {
    let is_standard = exception.starts_with("java.") && exception.chars().all(|c| c.is_alphanumeric() || c == '.');
    let call = call.trim_end_matches(';');
    if is_standard {
        setup.push(format!("assertThrows({exception}.class, () -> {call});"));
    } else {
        setup.push(format!("Throwable thrown = assertThrows(Throwable.class, () -> {call});"));
        setup.push(format!("assertEquals(\"{exception}\", thrown.getClass().getName());"));
    }
    setup
}

/// The calls are in a class of their own, which is loaded afresh with the program's.
fn force(run: &api::Witness, schedule: &api::Schedule, exception: &str) -> Vec<String> {
    let exception = if run.call.contains("cupper.Linearizable") && exception != "Deadlock" {
        "cupper.NotLinearizable"
    } else {
        exception
    };
    let alone = run.steps.is_empty() || run.call.contains("cupper.Linearizable");
    let calls =
        supply(&run.inputs).into_iter().chain(if alone { vec![format!("{};", run.call)] } else { run.steps.clone() });
    let story = super::schedule::actions(schedule).map(|(thread, action)| {
        let line = action.location.as_ref().map_or(0, |at| at.line);
        format!(
            "// {}",
            java_escape(format!("{thread}, line {line}: {}", action.text.replace('"', "'")).encode_utf16())
        )
    });
    let gates = schedule
        .gates
        .iter()
        .map(|line| format!("        \"{}\",", java_escape(line.encode_utf16()).replace("\\073", ";")));
    let mut statements: Vec<_> = story.collect();
    statements.extend(["class Calls {".into(), "    void run() throws Throwable {".into()]);
    statements.extend(calls.map(|statement| format!("        {statement}")));
    statements.extend(["    }", "}", "String[] schedule = {"].map(String::from));
    statements.extend(gates);
    statements.push("};".into());
    statements
        .push(format!("assertEquals(\"{exception}\", cupper.schedule.Reproduction.failureOf(Calls.class, schedule));"));
    statements
}

/// A test cannot seed the program's random numbers, so it tries many times, and is skipped if it has no luck.
fn hope(setup: Vec<String>, call: &str, exception: &str) -> Vec<String> {
    let setup: String = setup.iter().map(|statement| format!("        {statement}\n")).collect();
    let text = format!(
        r#"boolean reproduced = false;
for (int attempt = 0; attempt < {ATTEMPTS} && !reproduced; attempt++) {{
    try {{
{setup}        {call}
    }} catch (Throwable thrown) {{
        reproduced = thrown.getClass().getName().equals("{exception}");
    }}
}}
org.junit.jupiter.api.Assumptions.assumeTrue(reproduced, "the failure depends on random numbers");"#
    );
    text.lines().map(String::from).collect()
}

/// The statement that queues the `Verifier`'s inputs, if there are any.
fn supply(inputs: &[api::Input]) -> Option<String> {
    let boxed = |input: &api::Input| match input.value.as_ref().and_then(|value| value.kind.as_ref()) {
        Some(Kind::ByteValue(value)) => format!("(byte) {value}"),
        Some(Kind::ShortValue(value)) => format!("(short) {value}"),
        _ => input.java.clone(),
    };
    let values: Vec<_> = inputs.iter().filter(|input| input.source() == InputSource::Nondet).map(boxed).collect();
    (!values.is_empty()).then(|| format!("{VERIFIER}.supply({});", values.join(", ")))
}

fn file(Class { package: parts, name }: &Class, comment: &str, mut tests: Vec<Test>) -> (String, String) {
    // Both properties often have the same finding.
    let mut seen = HashSet::new();
    tests.retain(|test| seen.insert(test.statements.clone()));
    let method = |(test, name): (&Test, String)| {
        let title = names::title(test);
        let tag = if test.is_finding { "    @Tag(\"finding\")\n" } else { "" };
        let body: String = test.statements.iter().map(|statement| format!("        {statement}\n")).collect();
        format!("    @Test\n{tag}    @DisplayName({title})\n    void {name}() throws Throwable {{\n{body}    }}\n")
    };
    let methods = tests.iter().zip(names::of(&tests)).map(method).collect::<Vec<_>>().join("\n");

    let (methods, mut imported) = imports::shorten(&methods, &parts.join("."));
    let annotations = ["DisplayName", "Tag", "Test"].into_iter().filter(|name| methods.contains(&format!("@{name}")));
    imported.extend(annotations.map(|name| format!("org.junit.jupiter.api.{name}")));
    let imported: String = imported.iter().map(|class| format!("import {class};\n")).collect();
    let assertions = ASSERTIONS.split(' ').filter(|name| methods.contains(&format!("{name}(")));
    let assertions: String =
        assertions.map(|name| format!("import static org.junit.jupiter.api.Assertions.{name};\n")).collect();
    let package = if parts.is_empty() { String::new() } else { format!("package {};\n\n", parts.join(".")) };
    let text = format!(
        r#"{package}{assertions}
{imported}
/**
 * {comment}
 */
@SuppressWarnings({{"rawtypes", "unchecked"}})
class {name} {{
{methods}}}
"#
    );
    ([parts.as_slice(), &[format!("{name}.java")]].concat().join("/"), text)
}
