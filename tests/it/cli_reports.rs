//! The reports that other tools read: SARIF, GraphML and JUnit.

use std::path::Path;

use serde_json::{Value, json};

use crate::junit_console::JUNIT;
use crate::support::terminal::run;
use crate::support::{folder, jvm};

const EVERY_TYPE: &str = r#"package demo;
import org.sosy_lab.sv_benchmarks.Verifier;
public class Main {
    public static void main(String[] args) {
        boolean flag = Verifier.nondetBoolean();
        byte small = Verifier.nondetByte();
        char letter = Verifier.nondetChar();
        long wide = Verifier.nondetLong();
        float ratio = Verifier.nondetFloat();
        double limit = Verifier.nondetDouble();
        String text = Verifier.nondetString();
        if (flag && small == -3 && letter == '<' && wide == 1L << 40 && ratio == 0.5f && limit < -Double.MAX_VALUE) {
            assert !text.equals("<\"\n\u20ac;");
        }
    }
}
"#;

#[test]
fn sarif_points_at_the_line() {
    let files =
        folder(&[("my src/Main.java", "class Main {\n public static void main(String[] a) { a[0] = \"\"; } }")]);
    let log: Value =
        serde_json::from_str(&run(files.path(), &["verify", ".", "--format", "sarif"]).expect(1, &[])).unwrap();
    assert_eq!(log["version"], "2.1.0");
    let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log:#}") };
    assert_eq!(result["ruleId"], "no-runtime-exception");
    let place = json!({ "artifactLocation": { "uri": "my%20src/Main.java" }, "region": { "startLine": 2 } });
    assert_eq!(result["locations"][0]["physicalLocation"], place);

    std::fs::write(files.path().join("Broken.java"), "class").unwrap();
    run(files.path(), &["verify", ".", "--format", "sarif"])
        .expect(2, &["\"executionSuccessful\": false", "Broken.java:1"]);
}

#[test]
fn a_witness_has_an_edge_for_each_input() {
    let files = folder(&[("Main.java", EVERY_TYPE)]);
    run(files.path(), &["verify", "Main.java", "--property", "valid-assert", "--witness", "out/w.graphml"])
        .expect(1, &[]);
    let witness = std::fs::read_to_string(files.path().join("out/w.graphml")).unwrap();
    let values = |key: &str| -> Vec<&str> {
        let start = format!("<data key=\"{key}\">");
        witness.lines().filter_map(|line| line.trim().strip_prefix(&start)?.strip_suffix("</data>")).collect()
    };
    let assumptions = [
        "flag == true",
        "small == -3",
        "letter == 60",
        "wide == 1099511627776",
        "ratio==Float.parseFloat(\"0.5\")",
        "limit==Double.parseDouble(\"-Infinity\")",
        r#"text.equals("&lt;\042\012\u20ac\073")"#,
    ];
    assert_eq!(values("assumption"), assumptions);
    assert_eq!(values("startline"), ["5", "6", "7", "8", "9", "10", "11", "13"]);
}

/// One failure comes every other call, and the other once in 2^53.
const DICE: &str = "public class Dice {
    public static int often(int n) { return n / (Math.random() < 0.5 ? 0 : 1); }
    public static int seldom(int n) { return n / (Math.random() == 0.5 ? 0 : 1); }
}";

/// Of its methods without parameters, only `total` and `items` are fit to look at it with.
const TILL: &str = r#"package shop;
import java.util.*;
public class Till {
    private final List<Integer> items = new ArrayList<>();
    private int total;
    public void add(int price) {
        if (price < 0) throw new IllegalArgumentException("\"less\" than\\nothing");
        items.add(price);
        total += price;
    }
    public int total() { return total; }
    public List<Integer> items() { return new ArrayList<>(items); }
    public int empty() { int all = total; total = 0; return all; }
    public long day() { return System.currentTimeMillis() / 86_400_000 + total; }
    public String id() { return super.toString() + total; }
    public String label() { return "title".toUpperCase() + total; }
    private static int opened;
    public static int open() { return ++opened; }
    public static int sign(int n) { return Optional.of(n).map(m -> m < 0 ? -1 : m > 0 ? 1 : 0).get(); }
}"#;

fn emit_for_till(folder: &Path) -> String {
    let entries = ["--entry=*.add", "--entry=*.label", "--entry=*.open", "--entry=*.sign"];
    let ran = run(folder, &[&["verify", "Till.java", "--effort=0.2", "--emit-tests=tests"], &entries[..]].concat());
    std::fs::read_to_string(folder.join("tests/shop/TillCupperTest.java")).unwrap_or_else(|_| panic!("{}", ran.text))
}

#[test]
fn an_edited_test_is_kept() {
    let files = folder(&[("One.java", "public class One { public static int get() { return 1; } }")]);
    let (source, test) = (files.path().join("One.java"), files.path().join("OneCupperTest.java"));
    let emit = |parts: &[&str]| {
        run(files.path(), &["verify", "One.java", "--emit-tests=."]).expect(0, parts);
        std::fs::read_to_string(&test).unwrap()
    };
    assert!(emit(&[]).contains("assertEquals(1, One.get());"));
    std::fs::write(&source, "public class One { public static int get() { return 2; } }").unwrap();
    let replaced = emit(&[]);
    assert!(replaced.contains("assertEquals(2, One.get());"), "{replaced}");
    let edited = replaced.replace("getReturns2", "isTwo");
    std::fs::write(&test, &edited).unwrap();
    assert_eq!(emit(&["OneCupperTest.java has been edited, so it is kept"]), edited);
}

#[test]
fn emitted_tests_pass_under_junit() {
    let pages = include_str!("../../examples/Pages.java");
    let files = folder(&[("Main.java", EVERY_TYPE), ("Pages.java", pages), ("Dice.java", DICE), ("Till.java", TILL)]);
    for source in ["Main.java", "Pages.java", "Dice.java"] {
        run(files.path(), &["verify", source, "--emit-tests", "tests"]).expect(1, &[]);
    }
    let till = emit_for_till(files.path());
    let classes = files.path().join("classes");
    jvm::compile(files.path(), &classes, JUNIT);
    let mut junit = jvm::java();
    junit.arg("-cp").arg(format!("{JUNIT}:{}", classes.display())).arg("org.junit.platform.console.ConsoleLauncher");
    junit.args(["-c", "demo.MainCupperTest", "-c", "PagesCupperTest", "-c", "DiceCupperTest"]);
    junit.args(["-c", "shop.TillCupperTest"]);
    let report = jvm::stdout(junit.arg("--details=flat"));
    for title in [
        "main() fails with AssertionError",
        ") fails with ArithmeticException: at Pages.count",
        "often(0) fails with",
        "seldom(0) fails with",
        "add(-1) throws IllegalArgumentException: \"less\" than\\nothing",
    ] {
        assert!(report.contains(title), "no {title:?} in:\n{report}");
    }
    assert!(report.contains(" 0 tests failed") && report.contains(" 1 tests aborted"), "{report}");

    for part in
        ["void signReturnsMinus1()", "assertEquals(1, Till.sign(1));", ", till1.total());", "), till1.items());"]
    {
        assert!(till.contains(part), "no {part:?} in:\n{till}");
    }
    assert_eq!(till.matches("Till.sign(").count(), 3, "{till}");
    for part in [".open()", ".empty()", ".day()", ".id()", "TITLE"] {
        assert!(!till.contains(part), "{part:?} in:\n{till}");
    }
}
