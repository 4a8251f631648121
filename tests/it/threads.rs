//! What users get of a finding with threads. The verdicts themselves are in `tests/programs/threads/`.

use std::path::Path;

use serde_json::Value;

use crate::junit_console::JUNIT;
use crate::support::terminal::run;
use crate::support::{folder, jvm};

/// A switch, a try and a long put other offsets around the gates.
const TALLY: &str = r#"package shop;
import java.util.concurrent.*;
public class Tally {
    static volatile long count;
    static void add(int kind) {
        try {
            switch (kind) { case 1, 2, 3 -> count++; case 100 -> count--; default -> count = new Long[kind].length; }
        } catch (RuntimeException refused) { count = -1; }
    }
    public static void twice() throws Exception {
        count = 0; ExecutorService pool = Executors.newSingleThreadExecutor();
        Future<?> other = pool.submit(() -> add(1));
        add(2);
        other.get();
        pool.shutdown();
        assert count == 2;
    }
}"#;

const PAIR: &str = r#"package shop;
public class Pair {
    synchronized void swapWith(Pair other) { other.touch(); }
    synchronized void touch() { }
    public static void cross(int key) {
        Pair a = new Pair(), b = new Pair();
        new Thread(() -> a.swapWith(b), "other").start();
        b.swapWith(key == 7 ? a : b);
    }
}"#;

const STOCK: &str = r#"package shop;
public class Stock {
    private int left = 1;
    public synchronized int left() { return left; }
    private synchronized void take() { left--; }
    public boolean reserve() {
        if (left() <= 0) return false;
        take();
        return true;
    }
}"#;

fn project() -> tempfile::TempDir {
    folder(&[("shop/Tally.java", TALLY), ("shop/Pair.java", PAIR), ("shop/Stock.java", STOCK)])
}

fn cupper(folder: &Path, args: &str) -> String {
    run(folder, &args.split(' ').collect::<Vec<_>>()).text
}

#[test]
fn check_finds_what_applies_to_threads_and_tells_it() {
    let project = project();
    let text = cupper(project.path(), "check --effort=0.5");
    for expected in [
        "Deadlock: main waits for Pair#",
        "shop/Tally.java:16: java.lang.AssertionError",
        "reads count = 0",
        "NotLinearizable: no order of the calls gives these results: reserve returns true, reserve returns true",
        "it.reserve(); // in the second thread",
        "3 findings",
    ] {
        assert!(text.contains(expected), "no {expected:?} in:\n{text}");
    }
}

#[test]
fn json_and_sarif_have_the_turns() {
    let (project, verify) = (project(), "verify shop/Pair.java --entry shop.Pair.cross --property no-deadlock");
    let job: Value = serde_json::from_str(&cupper(project.path(), &format!("{verify} --format json"))).unwrap();
    let schedule = &job["findings"][0]["schedule"];
    assert_eq!((&job["confirmation"], &job["inputs"][0]["java"]), (&"jvm".into(), &"7".into()));
    assert_eq!(schedule["threads"].as_array().unwrap().len(), 2);
    assert_eq!(schedule["turns"][0]["actions"][0]["text"], "enters the synchronized swapWith");

    let log: Value = serde_json::from_str(&cupper(project.path(), &format!("{verify} --format sarif"))).unwrap();
    let flows = log["runs"][0]["results"][0]["codeFlows"][0]["threadFlows"].as_array().unwrap();
    assert_eq!(flows.iter().map(|flow| flow["id"].as_str().unwrap()).collect::<Vec<_>>(), ["main", "other"]);
    assert!(flows.iter().all(|flow| flow["locations"][0]["executionOrder"].is_u64()));
}

#[test]
fn emitted_tests_force_the_schedule_until_the_bug_is_fixed() {
    let project = project();
    for (entry, property) in [("Tally.twice", "valid-assert"), ("Pair.cross", "no-deadlock"), ("Stock", "thread-safe")]
    {
        cupper(project.path(), &format!("verify shop --entry shop.{entry} --property {property} --emit-tests tests"));
    }
    let report_of = |classes: &str| {
        let classes = project.path().join(classes);
        jvm::compile(project.path(), &classes, JUNIT);
        let mut junit = jvm::java();
        junit.arg("-cp").arg(format!("{}:{}", JUNIT, classes.display()));
        junit.args(["org.junit.platform.console.ConsoleLauncher", "--select-package=shop", "--include-tag=finding"]);
        String::from_utf8(junit.output().unwrap().stdout).unwrap()
    };
    let report = report_of("buggy");
    assert!(report.contains(" 3 tests successful") && report.contains(" 0 tests failed"), "{report}");

    let fixed = STOCK.replace("public boolean reserve", "public synchronized boolean reserve");
    std::fs::write(project.path().join("shop/Stock.java"), fixed).unwrap();
    let report = report_of("fixed");
    assert!(report.contains(" 2 tests successful") && report.contains(" 1 tests failed"), "{report}");
}
