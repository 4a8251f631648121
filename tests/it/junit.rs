//! JUnit tests as entries, with the real JUnit, AssertJ and Hamcrest. Each test in `tests/fixtures/junit/` states its
//! verdict in its name.

use std::path::Path;

use serde_json::Value;

use crate::support::{self, jvm};

const JARS: [&str; 9] = [
    "junit4",
    "junit-jupiter-api",
    "junit-jupiter-params",
    "junit-platform-commons",
    "opentest4j",
    "apiguardian-api",
    "hamcrest",
    "assertj-core",
    "byte-buddy",
];

/// Cupper knows the annotations of jqwik and Jazzer by name, so their declarations are enough.
const ANNOTATIONS: [(&str, &str); 6] = [
    ("net.jqwik.api.Property", ""),
    ("net.jqwik.api.ForAll", "String value() default \"\";"),
    ("net.jqwik.api.IntRange", "int min() default 0; int max() default Integer.MAX_VALUE;"),
    ("net.jqwik.api.StringLength", "int value() default 0; int min() default 0; int max() default 0;"),
    ("net.jqwik.api.AlphaChars", ""),
    ("com.code_intelligence.jazzer.junit.FuzzTest", ""),
];

fn check(fixture: &str) -> Vec<Value> {
    let declare = |(name, elements): (&str, &str)| {
        let (package, simple) = name.rsplit_once('.').unwrap();
        let text = format!(
            "package {package}; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) \
             @Target({{ElementType.METHOD, ElementType.PARAMETER, ElementType.TYPE_USE}}) \
             public @interface {simple} {{ {elements} }}"
        );
        (format!("{simple}.java"), text)
    };
    let mut files = Vec::from(ANNOTATIONS.map(declare));
    let provider = "package com.code_intelligence.jazzer.api; \
                    public interface FuzzedDataProvider { int consumeInt(int min, int max); }";
    files.push(("FuzzedDataProvider.java".into(), provider.into()));
    let source = std::fs::read_to_string(Path::new("tests/fixtures/junit").join(fixture)).unwrap();
    files.push((fixture.into(), source.clone()));
    let folder = support::folder(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));

    let jobs = support::verify_path(folder.path(), &["--tests".into(), format!("--classpath={}", jvm::debian(&JARS))]);
    for job in &jobs {
        let method = job["entry"].as_str().unwrap().split('(').next().unwrap().rsplit('.').next().unwrap();
        assert!(method.starts_with(job["verdict"].as_str().unwrap()), "{job}");
        assert!(job["verdict"] != "unknown" || job["reason"] == "unsupported", "{job}");
        assert!(job["verdict"] != "violation" || job["confirmation"] == "jvm", "{job}");
    }
    let stated = [" safe", " violation", " unknown"].map(|verdict| {
        source.lines().filter(|line| line.trim_start().starts_with('@') && line.contains(verdict)).count()
    });
    assert_eq!(jobs.len(), stated.iter().sum::<usize>());
    jobs
}

fn finding<'a>(jobs: &'a [Value], method: &str) -> &'a Value {
    &jobs.iter().find(|job| job["entry"].as_str().unwrap().ends_with(method)).unwrap()["findings"][0]
}

fn inputs(finding: &Value) -> Vec<String> {
    let show = |input: &Value| format!("{} = {}", input["name"].as_str().unwrap(), input["java"].as_str().unwrap());
    finding["inputs"].as_array().unwrap().iter().map(show).collect()
}

#[test]
fn junit_5_tests_run_with_their_life_cycle_and_beyond_their_rows() {
    let jobs = check("JupiterTest.java");
    let (beyond, row) = (finding(&jobs, "violationBeyondRows"), finding(&jobs, "violationInRow"));
    assert_eq!((inputs(beyond), &beyond["beyond_rows"]), (vec!["number = -2147483648".into()], &true.into()));
    assert_eq!((inputs(row), &row["beyond_rows"]), (vec!["row = 2".into()], &false.into()));
    assert_eq!(finding(&jobs, "violationAssertJ")["location"]["method"], "violationAssertJ");
}

#[test]
fn junit_4_tests_run_with_their_rules() {
    check("VintageTest.java");
}

#[test]
fn properties_become_proofs_or_counterexamples() {
    let jobs = check("PropertyTest.java");
    assert_eq!(inputs(finding(&jobs, "violationOverflow")), ["number = 2147483647"]);
    assert_eq!(inputs(finding(&jobs, "violationList")), ["digits = {7}"]);
    assert_eq!(inputs(finding(&jobs, "violationNull")), ["text = null"]);
}
