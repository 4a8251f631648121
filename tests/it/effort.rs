//! With `--effort`, a job's outcome depends on nothing but the job.

use std::path::Path;

use serde_json::Value;

use crate::support;

const JOBS: [&str; 8] =
    ["verify", "tests/fixtures/Mixed.java", "--entry", "Mixed.*", "--effort", "0.4", "--format", "json"];

/// All that must repeat, by job. The counts show the least difference in what was done.
fn outcomes(data: &Path, flags: &[&str]) -> Vec<String> {
    let mut command = support::cupper();
    command.args(JOBS).args(["--property", "no-runtime-exception", "--timeout", "600", "--data-dir"]);
    let outcome = |record: &Value| {
        let counts = ["effort", "instructions", "queries", "paths"].map(|count| &record["statistics"][count]);
        let parts = ["entry", "verdict", "detail", "findings", "proof", "assumptions"].map(|part| &record[part]);
        serde_json::to_string(&(parts, counts)).unwrap()
    };
    let mut outcomes: Vec<_> =
        support::records(&command.arg(data).args(flags).output().unwrap()).iter().map(outcome).collect();
    outcomes.sort();
    outcomes
}

#[test]
fn outcomes_repeat_with_any_cache_and_any_number_of_workers() {
    let data = tempfile::tempdir().unwrap();
    let cold = outcomes(data.path(), &["--workers", "1"]);
    for kind in ["\"safe\"", "\"violation\"", "the effort ran out"] {
        assert!(cold.iter().any(|outcome| outcome.contains(kind)), "none has {kind}: {cold:#?}");
    }
    assert_eq!(outcomes(data.path(), &["--workers", "3"]), cold);
    assert_eq!(outcomes(tempfile::tempdir().unwrap().path(), &["--workers", "2"]), cold);
}
