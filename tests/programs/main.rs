//! Verifies each `tests/programs/**/*.java`, which states its own verdicts in the comments at its top:
//!
//! ```text
//! // valid-assert: safe                    or `safe METHOD`, such as `safe induction`
//! // no-runtime-exception: violation       or `violation EXCEPTION`, `unknown REASON`, `error TEXT`
//! // entry: Dates.parse                    optional, as are the rest
//! // disable: merging,steering
//! // effort: 0.5                           for a job that does not end by itself
//! // flags: --nullable --allow java.lang.ArithmeticException
//! // assumes: finaliser                    part of an assumption that the verdict must list
//! // jdk: 21                               the oldest JDK that it runs on
//! ```
//!
//! An `unknown` names a refusal and never `timeout`. To test that the provers refuse, disable `exploration`.
//!
//! Each is a test named by its path, so `cargo test --test programs -- proofs/` runs one folder. `CUPPER_JDK` picks the
//! JDK, and a program that needs a newer one is reported as ignored.

#[expect(dead_code, reason = "the rest of it serves tests/it")]
#[path = "../it/support/mod.rs"]
mod support;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

use crate::support::{jvm, verify_path};

const PROPERTIES: [&str; 7] = [
    "termination",
    "object-laws",
    "valid-assert",
    "no-runtime-exception",
    "no-deadlock",
    "no-data-race",
    "thread-safe",
];

fn main() -> ExitCode {
    let entries = walkdir::WalkDir::new("tests/programs").sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let programs = paths.filter(|path| path.extension().is_some_and(|it| it == "java")).map(Program::read);
    let trials = programs.map(|program| {
        let needs_newer_jdk = program.header.get("jdk").is_some_and(|oldest| jvm::release() < oldest.parse().unwrap());
        Trial::test(program.path.display().to_string(), move || program.check()).with_ignored_flag(needs_newer_jdk)
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

struct Program {
    path: PathBuf,
    header: BTreeMap<String, String>,
}

impl Program {
    fn read(path: PathBuf) -> Self {
        let source = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let comments = source.lines().filter(|line| !line.trim().is_empty()).map_while(|line| line.strip_prefix("//"));
        let pairs = comments.filter_map(|line| line.split_once(':'));
        Self { path, header: pairs.map(|(key, value)| (key.trim().into(), value.trim().into())).collect() }
    }

    fn check(&self) -> Result<(), Failed> {
        let stated: Vec<_> = PROPERTIES.into_iter().filter(|&property| self.header.contains_key(property)).collect();
        let flags = match stated[..] {
            [] => return Err("the program states no verdict".into()),
            ["valid-assert", "no-runtime-exception"] => vec![None],
            _ => stated.iter().map(|property| Some(format!("--property={property}"))).collect(),
        };
        let run = |flag: Option<String>| verify_path(&self.path, &[self.arguments(), Vec::from_iter(flag)].concat());
        let records: Vec<_> = flags.into_iter().flat_map(run).collect();
        let failures: Vec<_> = records.iter().filter_map(|record| self.failure(record)).collect();
        if failures.is_empty() { Ok(()) } else { Err(failures.join("\n").into()) }
    }

    fn arguments(&self) -> Vec<String> {
        let header = &self.header;
        let flags = header.get("flags").into_iter().flat_map(|flags| flags.split_whitespace());
        let mut args: Vec<String> = flags.map(String::from).collect();
        for key in ["entry", "effort", "timeout"] {
            args.extend(header.get(key).map(|value| format!("--{key}={value}")));
        }
        let disabled = header.get("disable").map(|names| names.replace(", ", ",").replace(' ', ","));
        args.extend(disabled.map(|names| format!("--disable={names}")));
        args
    }

    fn failure(&self, record: &Value) -> Option<String> {
        let property = record["property"].as_str().unwrap();
        let (expected, actual) = (&self.header[property], outcome(record));
        let (verdict, detail) = expected.split_once(' ').unwrap_or((expected, ""));
        if verdict == "unknown" && (detail.is_empty() || detail.starts_with("timeout")) {
            return Some(format!("{property}: state a reason other than time, which a slower wrong proof would pass"));
        }
        if let Some(wanted) = self.header.get("assumes").filter(|it| !record["assumptions"].to_string().contains(*it)) {
            return Some(format!("{property}: no assumption mentions {wanted}"));
        }
        let matches = record["verdict"] == verdict && actual.contains(detail);
        (!matches).then(|| format!("{property}: expected {expected}, got {actual}"))
    }
}

fn outcome(record: &Value) -> String {
    let finding = &record["findings"][0];
    let words = [&record["verdict"], &record["proof"]["method"], &record["reason"], &record["detail"]];
    let words = words.into_iter().chain([&finding["exception"], &finding["message"]]);
    let inputs = record["inputs"].as_array().unwrap().iter().map(|input| &input["java"]);
    let words: Vec<_> = words.chain(inputs).filter_map(Value::as_str).collect();
    let line = record["location"]["line"]
        .as_u64()
        .map(|line| format!(" at {}:{line}", record["location"]["file"].as_str().unwrap()));
    words.join(" ") + &line.unwrap_or_default()
}
