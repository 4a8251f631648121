//! `cupper batch` and `cupper compare`.

use std::path::Path;
use std::process::Stdio;

use tempfile::TempDir;

use crate::support::terminal::run;
use crate::support::{cupper, folder, free_address, serve, wait_until};

fn task(program: &str, expected: bool) -> String {
    format!(
        "format_version: '2.0'\ninput_files: ../{program}/\nproperties:\n  - property_file: ../assert.prp\n    expected_verdict: {expected}\n"
    )
}

fn suite() -> TempDir {
    folder(&[
        ("assert.prp", "CHECK( init(Main.main()), LTL(G assert) )\n"),
        ("holds/Main.java", "class Main { public static void main(String[] args) { assert args.length == 0; } }"),
        ("fails/Main.java", "class Main { public static void main(String[] args) { assert args.length > 0; } }"),
        ("broken/Main.java", "class"),
        ("good/safe.yml", &task("holds", true)),
        ("good/violation.yml", &task("fails", false)),
        ("odd/disputed.yml", &task("fails", true)),
        ("odd/error.yml", &task("broken", true)),
        ("bad/wrong.yml", &task("holds", false)),
        ("some.set", "\u{feff}# A comment\r\ngood/*.yml\r\n\r\n  odd/*.yml\r\ngood/safe.yml"),
        ("known.txt", "# task property\rgood/safe.yml valid-assert AssertionError 1,2\n"),
    ])
}

/// The table's row for a family, without its time.
fn row(text: &str, family: &str) -> String {
    let line = text.lines().find(|line| line.starts_with(family)).unwrap_or_else(|| panic!("{text}"));
    line.split_whitespace().skip(1).take(7).collect::<Vec<_>>().join(" ")
}

fn lines(path: &Path) -> Vec<String> {
    std::fs::read_to_string(path).unwrap_or_default().lines().map(String::from).collect()
}

#[test]
fn a_batch_is_scored_by_family() {
    let suite = suite();
    let listed =
        ["Disputed (1):\n  odd/disputed.yml valid-assert", "odd/error.yml valid-assert  error: broken/Main.java:1"];
    let text = run(suite.path(), &["batch", "some.set"]).expect(0, &listed);
    assert_eq!(
        [row(&text, "good"), row(&text, "odd"), row(&text, "all")],
        ["2 2 0 0 0 3 3", "2 0 1 0 1 1 4", "4 2 1 0 1 4 7"]
    );

    let text = run(suite.path(), &["batch", "bad"]).expect(1, &["Wrong (1):\n  bad/wrong.yml valid-assert  safe"]);
    assert_eq!(row(&text, "bad"), "1 0 0 1 0 -32 1");
    run(suite.path(), &["batch", "good", "--disputed", "known.txt"]).expect(1, &["Wrong (1):\n  good/safe.yml"]);
    run(suite.path(), &["batch", "good", "--property", "no-runtime-exception"]).expect(2, &["no job"]);
}

#[test]
fn compare_lists_what_changed() {
    let suite = suite();
    run(suite.path(), &["batch", "some.set", "--out", "old.jsonl"]).expect(0, &[]);
    let path = |program: &str| suite.path().join(program).join("Main.java");
    std::fs::copy(path("holds"), path("broken")).unwrap();
    std::fs::copy(path("holds"), path("fails")).unwrap();
    std::fs::write(path("holds"), "class").unwrap();
    run(suite.path(), &["batch", "some.set", "--out", "new.jsonl"]).expect(1, &[]);
    let changes = [
        "Gained (1):\n  odd/error.yml valid-assert  error -> safe",
        "Lost (1):\n  good/safe.yml",
        "Newly wrong (1):\n  good/violation.yml",
        "Points: 4 -> -28 (-32)",
        "Time on the 1 job that both decided",
    ];
    run(suite.path(), &["compare", "old.jsonl", "new.jsonl"]).expect(1, &changes);
    run(suite.path(), &["compare", "old.jsonl", "old.jsonl"]).expect(0, &["0 gained, 0 lost"]);
}

#[test]
fn resume_skips_whole_lines_and_repeats_a_torn_one() {
    let suite = suite();
    let out = suite.path().join("out.jsonl");
    let batch = || run(suite.path(), &["batch", "some.set", "--out", "out.jsonl", "--resume"]);
    batch().expect(0, &[]);
    let before = lines(&out);
    std::fs::write(&out, format!("{}\n{}\n{}", before[0], before[1], &before[2][..40])).unwrap();
    assert_eq!(row(&batch().expect(0, &[]), "all"), "4 2 1 0 1 4 7");
    let after = lines(&out);
    assert_eq!((after.len(), &after[..2]), (4, &before[..2]));

    std::fs::write(&out, "my notes").unwrap();
    batch().expect(2, &["out.jsonl does not hold"]);
    run(suite.path(), &["batch", "gone", "--out", "out.jsonl"]).expect(2, &["gone"]);
    assert_eq!(lines(&out), ["my notes"]);
}

#[test]
fn a_batch_rides_out_a_restart() {
    const JOBS: usize = 200;
    let suite = suite();
    for number in 2..JOBS {
        std::fs::write(suite.path().join(format!("good/{number}.yml")), task("holds", true)).unwrap();
    }
    let (address, data, out) = (free_address(), suite.path().join("data"), suite.path().join("out.jsonl"));
    let mut server = serve(&address, &data);
    let mut batch = cupper();
    batch.current_dir(suite.path()).args(["batch", "good", "--out", "out.jsonl", "--server", &address]);
    let batch = batch.stdout(Stdio::piped()).spawn().unwrap();
    wait_until("a job has finished", || !lines(&out).is_empty());
    server.kill().and_then(|()| server.wait()).unwrap();

    let mut server = serve(&address, &data);
    let output = batch.wait_with_output().unwrap();
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(row(&String::from_utf8_lossy(&output.stdout), "all"), "200 200 0 0 0 399 399");
    assert_eq!(lines(&out).len(), JOBS);
}
