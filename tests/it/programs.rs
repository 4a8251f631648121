//! Verifies each `tests/programs/**/*.java`, which states its own verdicts in the comments at its top:
//!
//! ```text
//! // valid-assert: safe                    or `safe METHOD`, such as `safe induction`
//! // no-runtime-exception: violation       or `violation EXCEPTION`, `unknown REASON`, `error TEXT`
//! // entry: Dates.parse                    optional, as are the rest
//! // disable: merging,steering
//! // timeout: 1
//! // flags: --nullable --allow java.lang.ArithmeticException
//! // jdk: 21                               the oldest JDK that it runs on
//! ```
//!
//! `CUPPER_PROGRAMS` keeps the programs whose path contains it, and `CUPPER_JDK` picks the JDK.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use serde_json::Value;

use crate::support::{jvm, verify_path};

const PROPERTIES: [&str; 2] = ["valid-assert", "no-runtime-exception"];

#[test]
fn programs_get_the_verdicts_they_state() {
    let filter = std::env::var("CUPPER_PROGRAMS").unwrap_or_default();
    let entries = walkdir::WalkDir::new("tests/programs").sort_by_file_name().into_iter();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().into_path()).collect();
    paths.retain(|path| path.to_str().is_some_and(|path| path.ends_with(".java") && path.contains(&filter)));
    assert!(!paths.is_empty(), "no program's path contains {filter:?}");

    let waiting = Mutex::new(paths.iter());
    let next = || waiting.lock().unwrap().next();
    let failures: Vec<String> = std::thread::scope(|scope| {
        let workers =
            [(); 2].map(|()| scope.spawn(|| std::iter::from_fn(next).flat_map(|path| check(path)).collect::<Vec<_>>()));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(failures.is_empty(), "{} unexpected verdicts:\n{}", failures.len(), failures.join("\n"));
}

/// What went wrong with one program.
fn check(path: &Path) -> Vec<String> {
    let source = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let comments = source.lines().filter(|line| !line.trim().is_empty()).map_while(|line| line.strip_prefix("//"));
    let header: BTreeMap<&str, &str> =
        comments.filter_map(|line| line.split_once(':')).map(|(key, value)| (key.trim(), value.trim())).collect();
    if header.get("jdk").is_some_and(|oldest| jvm::release() < oldest.parse().unwrap()) {
        return Vec::new();
    }
    let mut args: Vec<String> = header.get("flags").unwrap_or(&"").split_whitespace().map(String::from).collect();
    for key in ["entry", "timeout"] {
        args.extend(header.get(key).map(|value| format!("--{key}={value}")));
    }
    args.extend(header.get("disable").map(|names| format!("--disable={}", names.replace(", ", ",").replace(' ', ","))));
    match PROPERTIES.iter().filter(|&property| header.contains_key(property)).collect::<Vec<_>>()[..] {
        [] => return vec![format!("{}: states no verdict", path.display())],
        [property] => args.push(format!("--property={property}")),
        _ => {}
    }
    let failure = |record: Value| {
        let property = record["property"].as_str().unwrap();
        let (expected, actual) = (header[property], outcome(&record));
        let (verdict, detail) = expected.split_once(' ').unwrap_or((expected, ""));
        let matches = record["verdict"] == verdict && actual.contains(detail);
        (!matches).then(|| format!("{} {property}: expected {expected}, got {actual}", path.display()))
    };
    verify_path(path, &args).into_iter().filter_map(failure).collect()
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
