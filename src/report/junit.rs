//! JUnit 5 tests that reproduce violations and repeat the runs that returned.

use std::collections::{BTreeMap, HashSet};

use super::{Finished, frame, java_escape};
use crate::api::{self, InputSource, value::Kind};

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

#[derive(Default)]
struct Class {
    methods: Vec<String>,
    /// Both properties often take the same paths.
    bodies: HashSet<String>,
}

impl Class {
    fn add(&mut self, name: &str, title: &str, body: String) {
        if self.bodies.insert(body.clone()) {
            let (title, number) = (java_escape(title.encode_utf16()), self.methods.len() + 1);
            let header =
                format!("    @Test\n    @DisplayName(\"{title}\")\n    void {name}{number}() throws Throwable");
            self.methods.push(format!("{header} {{\n{body}    }}\n"));
        }
    }
}

/// Paths with their texts: a test class for each class under test, and then any support classes.
pub fn tests(jobs: &[Finished]) -> Vec<(String, String)> {
    let mut classes: BTreeMap<&str, Class> = BTreeMap::new();
    let mut reads_verifier = false;
    for outcome in jobs.iter().map(|job| &job.outcome) {
        let Some((owner, method)) = outcome.entry.split('(').next().and_then(|name| name.rsplit_once('.')) else {
            continue;
        };
        let violations = outcome.findings.iter().filter_map(|finding| Some((finding.witness.as_ref()?, Some(finding))));
        for (witness, finding) in violations.chain(outcome.examples.iter().map(|example| (example, None))) {
            let reads = |source| witness.inputs.iter().any(|input| input.source() == source);
            let random = reads(InputSource::Random);
            if witness.call.is_empty() || reads(InputSource::Clock) || random && finding.is_none() {
                continue;
            }
            let mut setup = Vec::from_iter(supply(&witness.inputs));
            reads_verifier |= !setup.is_empty();
            let alone = format!("{};", witness.call);
            let (call, earlier) = witness.steps.split_last().unwrap_or((&alone, &[]));
            setup.extend(earlier.iter().cloned());
            let (name, title, body) = match finding {
                Some(finding) => {
                    let place = finding.location.as_ref().map(frame).unwrap_or_default();
                    let exception = java_escape(finding.exception.encode_utf16());
                    let body = if random { hope(&setup, call, &exception) } else { expect(&setup, call, &exception) };
                    ("Throws", format!("{method} throws {} at {place}", finding.exception), body)
                }
                None => ("Returns", format!("{method} returns"), format!("{}        {call}\n", indented(&setup, 8))),
            };
            classes.entry(owner).or_default().add(&(identifier(method) + name), &title, body);
        }
    }
    let support = SUPPORT.iter().filter(|_| reads_verifier).map(|&(path, text)| (path.into(), text.into()));
    classes.into_iter().map(|(owner, class)| file(owner, &class)).chain(support).collect()
}

fn indented(statements: &[String], width: usize) -> String {
    statements.iter().map(|statement| format!("{:width$}{statement}\n", "")).collect()
}

fn expect(setup: &[String], call: &str, exception: &str) -> String {
    let run = format!("        Throwable thrown = assertThrows(Throwable.class, () -> {{ {call} }});\n");
    let setup = indented(setup, 8);
    format!("{setup}{run}        assertEquals(\"{exception}\", thrown.getClass().getName());\n")
}

/// A test cannot seed the program's random numbers, so it tries many times, and is skipped if it has no luck.
fn hope(setup: &[String], call: &str, exception: &str) -> String {
    let setup = indented(setup, 16);
    format!(
        r#"        boolean reproduced = false;
        for (int attempt = 0; attempt < {ATTEMPTS} && !reproduced; attempt++) {{
            try {{
{setup}                {call}
            }} catch (Throwable thrown) {{
                reproduced = thrown.getClass().getName().equals("{exception}");
            }}
        }}
        org.junit.jupiter.api.Assumptions.assumeTrue(reproduced, "the failure depends on random numbers");
"#
    )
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

/// A class file may use nearly any character in a name.
fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("_{name}") }
}

fn file(owner: &str, class: &Class) -> (String, String) {
    let mut parts: Vec<String> = owner.split('.').map(identifier).collect();
    let name = parts.pop().unwrap_or_default() + "CupperTest";
    let package = if parts.is_empty() { String::new() } else { format!("package {};\n\n", parts.join(".")) };
    let methods = class.methods.join("\n");
    let text = format!(
        "{package}import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Test;

/**
 * Written by Cupper. With assertions on, every test passes on the code as it was verified.
 * A test that expects a throwable reproduces a bug, and fails once that bug is fixed.
 */
class {name} {{
{methods}}}
"
    );
    parts.push(name + ".java");
    (parts.join("/"), text)
}
