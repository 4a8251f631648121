//! Damaged and mismatched files, through the binary. `CUPPER_SEEDS` multiplies the number of damaged ones.

use std::io::{Cursor, Write};
use std::path::Path;

use fastrand::Rng;
use serde_json::Value;

use crate::support::terminal::run;
use crate::support::{folder, jvm};

const TASK: &str = "format_version: '2.0'
input_files: [Modern.class]
properties:
  - {property_file: assert.prp, expected_verdict: true} # a comment
";
const PROPERTY: &str = "CHECK( init(Modern.main()), LTL(G assert) )\n";

fn mutants(original: &[u8], usual: u64) -> Vec<Vec<u8>> {
    let mutant = |seed| {
        let (mut bytes, mut rng) = (original.to_vec(), Rng::with_seed(seed));
        let at = rng.usize(..bytes.len());
        bytes[at] = [rng.u8(..), bytes[at].wrapping_add(1), bytes[rng.usize(..bytes.len())]][rng.usize(..3)];
        bytes
    };
    (0..usual * std::env::var("CUPPER_SEEDS").map_or(1, |factor| factor.parse().unwrap())).map(mutant).collect()
}

/// The record of each program's job, in order.
fn verify_all(root: &Path, extension: &str, programs: &[Vec<u8>]) -> Vec<Value> {
    let tasks = root.join(extension);
    std::fs::create_dir(&tasks).unwrap();
    for (index, bytes) in programs.iter().enumerate() {
        std::fs::write(tasks.join(format!("{index}.{extension}")), bytes).unwrap();
        let task = format!("{{input_files: {index}.{extension}, properties: [property_file: ../assert.prp]}}");
        std::fs::write(tasks.join(format!("{index:09}.yml")), task).unwrap();
    }
    // A damaged loop may never end.
    run(root, &["batch", extension, "--timeout", "1", "--out", "out.jsonl"]).expect(0, &["Not scored"]);
    let lines = std::fs::read_to_string(root.join("out.jsonl")).unwrap();
    let mut records: Vec<Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    records.sort_by_key(|record| record["task"].to_string());
    assert_eq!(records.len(), programs.len());
    records.iter().for_each(|record| assert_ne!(record["reason"], "internal", "{record}"));
    records
}

#[test]
fn damaged_files_cause_no_crash_and_malformed_ones_get_no_verdict() {
    let files = folder(&[
        ("Modern.java", include_str!("../fixtures/verify/Modern.java")),
        ("Judge.java", include_str!("../fixtures/verify/Judge.java")),
        ("assert.prp", PROPERTY),
        ("task.yml", TASK),
    ]);
    let root = files.path();
    jvm::compile(root, root, "");
    let class = std::fs::read(root.join("Modern.class")).unwrap();

    let classes = mutants(&class, 200);
    std::fs::write(root.join("mutants"), classes.concat()).unwrap();
    let judge = ["-cp", ".", "Judge", "mutants", &class.len().to_string(), "Modern"];
    let verdicts = jvm::stdout(jvm::java().current_dir(root).args(judge));
    let records = verify_all(root, "class", &classes);
    let malformed: Vec<_> = verdicts.lines().zip(&records).filter(|pair| pair.0.contains("ClassFormatError")).collect();
    assert!(!malformed.is_empty() && records.iter().any(|record| record["verdict"] == "safe"));
    for (verdict, record) in malformed {
        assert!(record["verdict"] == "error" || record["reason"] == "timeout", "{verdict}\n{record}");
    }

    let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
    jar.start_file("Modern.class", zip::write::SimpleFileOptions::default()).unwrap();
    jar.write_all(&class).unwrap();
    for record in verify_all(root, "jar", &mutants(&jar.finish().unwrap().into_inner(), 60)) {
        assert_ne!(record["verdict"], "violation", "the checksum lets no changed class through: {record}");
    }

    for (name, text) in [("task.yml", TASK), ("assert.prp", PROPERTY), ("all.set", "# tasks\nt*.yml\n")] {
        std::fs::write(root.join("all.set"), "task.yml").unwrap();
        for bytes in mutants(text.as_bytes(), 20) {
            std::fs::write(root.join(name), &bytes).unwrap();
            let ran = run(root, &["batch", "all.set"]);
            let is_answer = ran.code == 0 || ran.code == 2 && ran.text.contains("error: ");
            assert!(is_answer, "{}\n{}", String::from_utf8_lossy(&bytes), ran.text);
        }
        std::fs::write(root.join(name), text).unwrap();
    }
}

#[test]
fn classes_that_no_longer_fit_their_library_are_errors() {
    // What a class `C` of the program does, its library before and after a change, and the error.
    let cases = [
        ("", "int x = L.x;", "public static int x;", "private static int x;", "has no access to p0.L.x"),
        ("", "L.f();", "public static void f() {}", "static void f() {}", "has no access to p1.L.f"),
        ("", "new L();", "public L() {}", "protected L() {}", "has no access to p2.L.<init>"),
        ("", "new L.I();", "public static class I {}", "static class I {}", "has no access to p3.L$I"),
        ("extends L", "", "public void run() {}", "public final void run() {}", "the final method p4.L.run"),
        (
            "implements L.I",
            "",
            "public interface I {}",
            "public sealed interface I {} enum E implements I {}",
            "permit",
        ),
    ];
    let files = folder(&[]);
    let write = |name: String, text: String| {
        std::fs::create_dir_all(files.path().join(&name).parent().unwrap()).unwrap();
        std::fs::write(files.path().join(name), text).unwrap();
    };
    for (n, (parents, body, before, after, _)) in cases.iter().enumerate() {
        let members =
            format!("public void run() {{}} public static void main(String[] args) {{ {body} assert false; }}");
        write(format!("old/C{n}.java"), format!("import p{n}.L; class C{n} {parents} {{ {members} }}"));
        for (version, members) in [("old", before), ("new", after)] {
            write(format!("{version}/p{n}/L.java"), format!("package p{n}; public class L {{ {members} }}"));
        }
    }
    for version in ["old", "new"].map(|version| files.path().join(version)) {
        jvm::compile(&version, &version, "");
    }
    for (n, (.., error)) in cases.iter().enumerate() {
        let class = format!("old/C{n}.class");
        let verify =
            |library| run(files.path(), &["verify", &class, "--property=valid-assert", "--classpath", library]);
        verify("old").expect(1, &["AssertionError"]);
        verify("new").expect(2, &[error]);
    }
    run(files.path(), &["verify", "old/C4.class"]).expect(2, &["class p4.L is not among"]);
}
