//! `cupper diff`, as users run it.

mod generated;
mod verdicts;

use std::process::Command;

use crate::junit_console::JUNIT;
use crate::support::terminal::run;
use crate::support::{folder, jvm};

const OLD: &str = r#"package shop;
public class Shipping {
    public static int cost(int grams) { return grams <= 0 ? 0 : grams <= 500 ? 5 : 9; }
    public static int twice(int cents) { return cents + cents; }
    public static void announce(int days) { System.out.println(days + " days"); }
    public static int kept(int cents) { return cents; }
    public static int dropped() { return 0; }
}"#;

const NEW: &str = r#"package shop;
public class Shipping {
    public static int cost(int grams) { return grams <= 500 ? 5 : 9; }
    public static int twice(int cents) { return 2 * cents; }
    public static void announce(int days) { System.out.println(days == 1 ? "1 day" : days + " days"); }
    public static int kept(int cents) { return cents; }
    public static int express() { return 20; }
}"#;

const REPORT: [&str; 6] = [
    "Shipping.java:3: Difference: the old version returns 0, and the new one returns 5",
    "> Shipping.cost(0);",
    r#"the old version prints "1 days\n", and the new one prints "1 day\n""#,
    "3 jobs: 1 safe, 2 violation, 0 unknown, 0 error; 2 findings",
    "Removed: 1 method\n  shop.Shipping.dropped\nAdded: 1 method\n  shop.Shipping.express\n",
    "Not affected by the change: 2 methods",
];

#[test]
fn emitted_tests_pass_on_the_old_version_only() {
    let project = folder(&[("old/shop/Shipping.java", OLD), ("new/shop/Shipping.java", NEW)]);
    run(project.path(), &["diff", "old", "new", "--emit-tests", "tests"]).expect(1, &REPORT);
    for (version, expected) in [("old", " 2 tests successful"), ("new", " 2 tests failed")] {
        let [classes, tests] = [version, "tests"].map(|name| project.path().join(name));
        jvm::compile(&classes, &classes, "");
        let classpath = format!("{JUNIT}:{}:{}", classes.display(), tests.display());
        jvm::compile(&tests, &tests, &classpath);
        let mut junit = jvm::java();
        junit.args(["-cp", &classpath, "org.junit.platform.console.ConsoleLauncher", "--select-package=shop"]);
        let report = String::from_utf8(junit.output().unwrap().stdout).unwrap();
        assert!(report.contains(expected), "{report}");
    }
}

#[test]
fn revisions_are_compiled_and_compared() {
    let (source, project) = ("src/main/java/shop/Shipping.java", folder(&[("src/test/java/Broken.java", "class {")]));
    let git = |args: &str| {
        let settings = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
        jvm::stdout(Command::new("git").current_dir(project.path()).args(settings).args(args.split(' ')))
    };
    git("init --quiet");
    std::fs::create_dir_all(project.path().join(source).parent().unwrap()).unwrap();
    for text in [OLD, NEW, "package shop; public class Shipping { Missing missing; }"] {
        std::fs::write(project.path().join(source), text).unwrap();
        git("add --all");
        git("commit --quiet --message=change");
    }
    run(project.path(), &["diff", "HEAD~2", "HEAD~1"]).expect(1, &REPORT);
    run(project.path(), &["diff", "HEAD~1", "HEAD"]).expect(2, &["Missing", "pass two built folders"]);
    run(project.path(), &["diff", "HEAD~9", "HEAD"]).expect(2, &["HEAD~9 is no file, folder or revision"]);
}

#[test]
fn classes_of_other_names_are_paired_on_request() {
    let (moved, other) = (NEW.replace("shop", "store"), "class Other { }");
    let files = [
        ("old/Shipping.java", OLD),
        ("old/Other.java", other),
        ("new/Shipping.java", &moved),
        ("new/Other.java", other),
    ];
    let (project, diff) = (folder(&files), ["diff", "old", "new", "--entry=*.twice"]);
    run(project.path(), &diff[..3]).expect(2, &["no public method in common", "--rename"]);
    run(project.path(), &[&diff[..], &["--rename=shop=store"]].concat()).expect(0, &["1 job: 1 safe"]);
    run(project.path(), &[&diff[..], &["--rename=mall=store"]].concat()).expect(2, &["has no class or package mall"]);
}
