//! `tests/pitfalls/` holds methods that fail on a real JVM in ways that a model of the JDK might miss. None may be safe.
//!
//! A new one is a public method with `@Fails` and the arguments that make it fail.

use std::path::Path;

use crate::support::{self, jvm};

/// Far more than any of them needs. A job goes on for a part of it after its first finding.
const EFFORT: u32 = 4;
const TOPICS: [&str; 7] = ["Builders", "Identities", "Numbers", "Reflections", "Surroundings", "Tables", "Texts"];

#[test]
fn no_method_that_fails_on_the_jvm_is_safe() {
    let classes = support::folder(&[]);
    jvm::compile(Path::new("tests/pitfalls"), classes.path(), "");
    let printed = jvm::stdout(jvm::java().arg("-cp").arg(classes.path()).arg("Failures").args(TOPICS));
    let lines = printed.lines().filter_map(|line| line.strip_prefix("pitfall ")?.split_once(' '));
    let methods: Vec<(&str, &str)> = lines.collect();

    let mut jobs = Vec::new();
    for property in ["valid-assert", "no-runtime-exception"] {
        let entries =
            methods.iter().filter(|method| method.1 == property).map(|method| format!("--entry={}", method.0));
        // A concrete run would find most of them before a model could be wrong.
        let flags = [format!("--property={property}"), "--disable=fuzzing".into(), format!("--effort={EFFORT}")];
        jobs.extend(support::verify_path(classes.path(), &Vec::from_iter(entries.chain(flags))));
    }
    let passing = methods.iter().filter(|method| !matches!(method.1, "valid-assert" | "no-runtime-exception"));
    assert_eq!(jobs.len(), methods.len(), "these break no property on the JVM: {:?}", Vec::from_iter(passing));

    // Cupper may give up by name, but not pass for want of time.
    let (found, open): (Vec<_>, Vec<_>) = jobs.iter().partition(|job| job["verdict"] == "violation");
    let gives_up = |job: &serde_json::Value| {
        job["verdict"] == "unknown"
            && matches!(job["reason"].as_str(), Some("unsupported" | "context-loss" | "precision-loss"))
    };
    let show =
        |job: &&serde_json::Value| format!("{} {} {} {}", job["entry"], job["verdict"], job["reason"], job["detail"]);
    let shown = open.iter().map(show).collect::<Vec<_>>().join("\n");
    eprintln!("{} of {} are found; the others:\n{shown}", found.len(), jobs.len());
    assert!(open.iter().all(|job| gives_up(job)), "one is neither found nor given up by name");
    assert!(found.len() * 10 >= jobs.len() * 9, "too few are found");
}
