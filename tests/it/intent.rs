//! Which exceptions are intended. The name of each method in `tests/fixtures/intent` says its verdict, and every
//! strategy must agree with it.

use std::path::Path;

use serde_json::Value;

use crate::support::{self, jvm};

const FIXTURES: &str = "tests/fixtures/intent";

/// Verifies the methods of a class, with the classes of `library/` in a jar.
fn verify(class: &str, flags: &[&str]) -> Vec<Value> {
    static LIBRARY: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("intent-library");
        jvm::compile(&Path::new(FIXTURES).join("library"), &folder, "");
        let jar = folder.with_extension("jar");
        jvm::stdout(jvm::tool("jar").arg("cf").arg(&jar).arg("-C").arg(folder).arg("."));
        jar.display().to_string()
    });
    let (source, entries) = (Path::new(FIXTURES).join(format!("{class}.java")), format!("{class}.*"));
    support::verify_path(&source, &[&["--entry", &entries, "--classpath", &LIBRARY, "--effort", "1"], flags].concat())
}

fn check(class: &str, flags: &[&str]) {
    let strategies = [None, Some("--disable=static-analysis,induction"), Some("--disable=exploration")];
    let mut wrong = Vec::new();
    for disabled in strategies {
        for record in verify(class, &[flags, disabled.as_slice()].concat()) {
            let method = record["entry"].as_str().unwrap().rsplit('.').next().unwrap();
            let expected = match method {
                _ if method.starts_with("intended") => "safe",
                _ if method.starts_with("finding") => "violation",
                _ => continue,
            };
            let may_be_open = disabled == strategies[2] && record["verdict"] == "unknown";
            let lists_it = expected != "safe" || record["assumptions"].to_string().contains("is intended");
            let ranks = record["findings"].as_array().unwrap().iter().map(|finding| &finding["rank"]);
            let has_rank = ranks.into_iter().all(|rank| (rank == "low") == method.ends_with("OfLowRank"));
            if !(may_be_open || record["verdict"] == expected && lists_it && has_rank) {
                wrong.push(format!(
                    "{method} {disabled:?}: {} {} {}",
                    record["verdict"], record["detail"], record["assumptions"]
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn only_the_programs_own_argument_checks_are_intended_by_default() {
    check("Checks", &["--property", "no-runtime-exception"]);
}

#[test]
fn allow_own_takes_what_is_thrown_on_purpose_or_documented() {
    check("Purposes", &["--property", "no-runtime-exception", "--allow-own"]);
}

#[test]
fn an_assertion_error_is_the_programs_whoever_throws_it() {
    check("Assertions", &["--property", "valid-assert", "--allow-own"]);
}

#[test]
fn an_overriding_method_may_throw_what_the_jdk_documents() {
    let source = "import java.util.*; public final class Main implements CharSequence {
        public char charAt(int at) { return \"abc\".charAt(at); }
        public char charAt(long at) { return \"abc\".charAt((int) at); }
        public int length() { return 3; }
        public CharSequence subSequence(int from, int to) { return this; } }";
    for (entry, verdict) in [("Main.charAt(int)", "safe"), ("Main.charAt(long)", "violation")] {
        let record = support::verify(source, "no-runtime-exception", &["--allow-own", "--entry", entry]);
        assert_eq!(record["verdict"], verdict, "{entry}");
    }
}

#[test]
fn a_replay_does_not_confirm_an_intended_exception() {
    let record = verify("Columns", &["--property", "no-runtime-exception"]).remove(0);
    let findings = record["findings"].as_array().unwrap();
    assert!(!findings.is_empty());
    assert!(
        findings.iter().all(|finding| finding["exception"] != "java.lang.IllegalArgumentException"),
        "{findings:?}"
    );
}

#[test]
fn what_the_jvm_may_do_unasked_is_listed() {
    for (body, listed) in [
        ("new Object() { protected void finalize() { n = 1; } };", "finaliser"),
        ("try { n = 1 / n; } catch (ArithmeticException e) { n = e.getMessage() == null ? 0 : 1; }", "message"),
        ("try { n = new int[1 << 30].length; } catch (Throwable e) { throw new IllegalStateException(); }", "heap"),
    ] {
        let source = format!("class Main {{ static int n; public static void main(String[] args) {{ {body} }} }}");
        for disabled in ["--disable=static-analysis", "--disable=exploration"] {
            let record = support::verify(&source, "no-runtime-exception", &[disabled]);
            assert!(record["verdict"] == "safe" && record["assumptions"].to_string().contains(listed), "{record}");
        }
    }
}

#[test]
fn a_string_is_shrunk_wherever_it_has_more_than_it_needs() {
    let source = "class Main { static void check(String text) {
        if (text.startsWith(\"[\") && text.endsWith(\"]\") && text.indexOf('=') > 0) throw new IllegalStateException(); } }";
    let record = support::verify(source, "no-runtime-exception", &["--entry", "Main.check"]);
    assert_eq!(record["inputs"][0]["java"], "\"[=]\"");
}

#[test]
fn the_javadoc_beside_a_class_file_is_read() {
    let source =
        "public class Main {\n/** @throws ArithmeticException for zero */\nstatic int f(int n) { return 1 / n; } }";
    let folder = support::folder(&[("Main.java", source)]);
    jvm::compile(folder.path(), folder.path(), "");
    let flags = ["--property", "no-runtime-exception", "--entry", "Main.f", "--allow-own"];
    assert_eq!(support::verify_path(&folder.path().join("Main.class"), &flags)[0]["verdict"], "safe");
}
