//! After each of a series of random edits, reused verdicts must be those of a fresh run.
//!
//! `CUPPER_EDITS` sets how many edits there are, and `CUPPER_SEED` which.

use std::path::Path;

use serde_json::{Value, json};

use super::{check, records, write};
use crate::support::{folder, jvm};

/// `«name»` stands for one of a choice's texts. A file that is then blank is left out.
const FILES: &[(&str, &str)] = &[
    (
        "Calc.java",
        "«moved»public final class Calc {
            private Calc() {}
            @interface Nullable {}
            public static int body(int n) { return n / Parts.rate(); }
            public static int constant(int n) { return (new int[Parts.SIZE])[n & 3]; }«spread»
            public static int overload(int n) { return n / Parts.weigh(n); }
            public static int subclass(Shape shape) { return 6 / shape.sides(); }
            public static int override() { return 6 / new Parts.Sub().value(); }
            public static int library(int n) { return n / lib.Lib.value(); }
            public static int lookUp() {
                try { Class.forName(\"Plugin\"); } catch (ClassNotFoundException e) { return 0; }
                return (new int[0])[0];
            }
            public static int resource() throws Exception {
                try (var in = Calc.class.getResourceAsStream(\"rate.txt\")) { return in == null ? 0 : 6 / (in.read() - '0'); }
            }
            /** «javadoc» */
            public static int documented(int n) { return 1 / n; }
            public static int annotated(«nullable» int[] values) { return values.length; }
            public static void refuses(int n) { if (n < 0) throw new IllegalStateException(); }
        }",
    ),
    (
        "Parts.java",
        "final class Parts {«moved»
            static final int SIZE = «size»;
            static int rate() { return «rate»; }
            static int weigh(long n) { return 1; }
            «overload»
            static class Base { int value() { return 0; } }
            static class Sub extends Base { «override» }
        }",
    ),
    ("Shape.java", "public class Shape { public Shape() {} int sides() { return 3; } }"),
    ("Dot.java", "«subclass»"),
    ("Plugin.java", "«plugin»"),
    ("resources/rate.txt", "«resource»"),
    ("resources/other.txt", "unread"),
    (
        "Counter.java",
        "public final class Counter {
            int step = 1;
            public void slow() { step = «step»; }«spread»
            public int next() { return 10 / step; }
            public int last() { return 20 / step; }
        }",
    ),
    ("Reset.java", "public final class Reset { private Reset() {} public static void of(Counter c) { «writer» } }"),
];

/// With the first text of each, nothing fails.
const CHOICES: &[(&str, &[&str])] = &[
    ("moved", &["", "\n", "\n// A comment.\n\n"]),
    ("spread", &["", "\n\n"]),
    ("rate", &["1", "0", "2"]),
    ("size", &["4", "2", "8"]),
    ("overload", &["", "static int weigh(int n) { return 0; }"]),
    ("override", &["int value() { return 2; }", ""]),
    ("subclass", &["", "public class Dot extends Shape { int sides() { return 0; } }", "public class Dot {}"]),
    ("plugin", &["", "class Plugin {}"]),
    ("javadoc", &["@throws ArithmeticException for zero", "Nothing."]),
    ("nullable", &["", "@Nullable"]),
    ("step", &["2", "0", "5"]),
    ("writer", &["", "c.step = 0;", "c.step = 3;"]),
    ("resource", &["", "0", "2"]),
    ("library", &["1", "0"]),
];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn save(root: &Path, chosen: &[usize]) {
    for (name, template) in FILES {
        let fill = |text: String, ((choice, texts), &index): (&(&str, &[&str]), &usize)| {
            text.replace(&format!("«{choice}»"), texts[index])
        };
        match &*CHOICES.iter().zip(chosen).fold(template.to_string(), fill) {
            "" => _ = std::fs::remove_file(root.join(name)),
            text => write(root, name, text),
        }
    }
}

/// What must be the same, and how many jobs were reused.
fn outcomes(ran: &crate::support::terminal::Ran) -> (Vec<Value>, usize) {
    let records = records(ran);
    let keys = ["entry", "property", "verdict", "reason", "findings", "proof", "assumptions"];
    let reused = records.iter().filter(|record| record["wall_seconds"] == 0.0).count();
    (records.iter().map(|record| json!(keys.map(|key| &record[key]))).collect(), reused)
}

#[test]
fn reused_verdicts_equal_fresh_ones_after_random_edits() {
    let (project, libraries) = (folder(&[]), folder(&[]));
    let versions = CHOICES[CHOICES.len() - 1].1.iter().map(|value| {
        let classes = libraries.path().join(value);
        write(
            &classes,
            "Lib.java",
            &format!("package lib; public class Lib {{ public static int value() {{ return {value}; }} }}"),
        );
        jvm::compile(&classes, &classes, "");
        std::fs::remove_file(classes.join("Lib.java")).unwrap();
        format!("--classpath=resources:{}", classes.display())
    });
    let versions: Vec<_> = versions.collect();
    let run = |chosen: &[usize], more: &[&str]| {
        outcomes(&check(project.path(), &[&["--format=json", &versions[chosen[chosen.len() - 1]]], more].concat()))
    };

    let (mut random, mut chosen) = (fastrand::Rng::with_seed(setting("CUPPER_SEED", 1)), vec![0; CHOICES.len()]);
    save(project.path(), &chosen);
    let (mut last, mut reused, mut jobs, mut changes) = (run(&chosen, &[]).0, 0, 0, 0);
    for edit in 1..=setting("CUPPER_EDITS", 4) {
        let choice = random.usize(..CHOICES.len());
        let (name, texts) = CHOICES[choice];
        chosen[choice] = (chosen[choice] + random.usize(1..texts.len())) % texts.len();
        save(project.path(), &chosen);
        let ((warm, count), (fresh, none)) = (run(&chosen, &[]), run(&chosen, &["--fresh"]));
        assert_eq!((warm.len(), none), (fresh.len(), 0));
        for (warm, fresh) in warm.iter().zip(&fresh) {
            assert_eq!(warm, fresh, "edit {edit}, of {name}, leads to {chosen:?}");
        }
        (reused, jobs, changes) = (reused + count, jobs + fresh.len(), changes + usize::from(fresh != last));
        last = fresh;
    }
    println!("{reused} of {jobs} jobs were reused, and {changes} edits changed an outcome");
    assert!(2 * reused > jobs && changes > 0, "{reused} of {jobs} reused, {changes} changes");
}
