//! `cupper verify`: its inputs, its text and its exit codes.

use std::path::Path;

use crate::support::terminal::{finish, run};
use crate::support::{cupper, folder, free_address, jvm, verify};

const DIVIDES: &str = "import org.sosy_lab.sv_benchmarks.Verifier;
public class Main {
    public static void main(String[] args) {
        int divisor = Verifier.nondetInt();
        int quotient = 100 / (divisor - 7);
    }
}
";

#[test]
fn the_demo_finds_its_bug_without_a_server() {
    let data = folder(&[]);
    let text = finish(cupper().args(["verify", "examples/Shards.java", "--data-dir"]).arg(data.path())).expect(
        1,
        &[
            "java.lang.ArrayIndexOutOfBoundsException: Index -2 out of bounds for length 3",
            "--> examples/Shards.java:14",
            "14 | return hosts[Math.abs(hash) % hosts.length];",
            "customerId = ",
            "at Shards.hostFor(Shards.java:14)\n    at Shards.main(Shards.java:20)\n  confirmed on a real JVM",
        ],
    );
    assert!(text.starts_with("safe       valid-assert "), "{text}");
}

#[test]
fn the_json_report_has_its_promised_keys() {
    let record = verify(DIVIDES, "no-runtime-exception", &["--timeout", "100", "--memory", "1G"]);
    let keys = ["task", "entry", "property", "verdict", "reason", "confirmation", "limits"];
    let expected = serde_json::json!([
        null, "Main.main", "no-runtime-exception", "violation", null, "jvm",
        { "timeout_seconds": 100.0, "effort": null, "memory_bytes": 1 << 30 },
    ]);
    assert_eq!(keys.iter().map(|&key| record.get(key).unwrap().clone()).collect::<serde_json::Value>(), expected);
    assert_eq!(
        (record["inputs"][0]["name"].as_str(), record["inputs"][0]["value"].as_i64()),
        (Some("divisor"), Some(7))
    );
    assert!(record["wall_seconds"].is_f64() && record["solver_calls"].is_u64());
    assert!(record["versions"]["jdk"].as_str().unwrap().starts_with(&jvm::release().to_string()));
    assert!(record["versions"]["z3"].is_string() && record["versions"]["cupper"].is_string());
}

#[test]
fn the_exit_code_tells_the_verdict() {
    let network =
        "class Network { public static void main(String[] args) throws Exception { new java.net.ServerSocket(0); } }";
    let files = folder(&[
        ("Main.java", DIVIDES),
        ("Network.java", network),
        ("p.prp", "CHECK(init(Main.main()),\r\nLTL(G assert))"),
    ]);
    run(files.path(), &["verify", "Main.java", "--property", "p.prp"]).expect(0, &["safe", "proved by"]);
    run(files.path(), &["verify", "Main.java"]).expect(1, &["divisor = 7"]);
    run(files.path(), &["verify", "Network.java", "--property", "valid-assert"]).expect(3, &["unknown"]);
}

#[test]
fn sources_as_people_save_them_give_the_same_report() {
    let files = folder(&[]);
    let saved = DIVIDES.replace("divisor", "diviseur_é").replace('\n', "\r\n");
    let latin: Vec<u8> = saved.chars().map(|c| c as u8).collect();
    for (name, bytes) in [("mes fichiers é", format!("\u{feff}{saved}").into_bytes()), ("-latin", latin)] {
        std::fs::create_dir(files.path().join(name)).unwrap();
        std::fs::write(files.path().join(name).join("Main.java"), bytes).unwrap();
    }
    run(files.path(), &["verify", "mes fichiers é"]).expect(1, &["--> mes fichiers é/Main.java:5", "diviseur_é = 7"]);
    run(files.path(), &["verify", "./-latin", "--encoding", "ISO-8859-1"]).expect(1, &["diviseur_é = 7"]);
    run(files.path(), &["verify", "./-latin"]).expect(2, &["-latin/Main.java:4", "--encoding"]);
}

#[test]
fn bad_input_names_the_file_and_the_cause() {
    let files = folder(&[
        ("Main.java", DIVIDES),
        ("Broken.java", "class Broken {\n int x = ; }"),
        ("notes.txt", ""),
        ("fake.jar", "not a zip"),
        ("empty/.keep", ""),
        ("unbuilt/pom.xml", ""),
        ("deadlock.prp", "CHECK( init(Main.main()), LTL(G !deadlock) )"),
        ("task.yml", "input_files: [gone/]"),
    ]);
    std::fs::write(files.path().join("Cut.class"), b"\xca\xfe\xba\xbe\0\0\0\x3d\0").unwrap();
    let address = free_address();
    let cases: &[(&[&str], &[&str])] = &[
        (&["Gone.java"], &["Gone.java: No such file"]),
        (&["Broken.java"], &["Broken.java:2: error: illegal start of expression"]),
        (&["notes.txt"], &["notes.txt: expected a .java"]),
        (&["Cut.class"], &["Cut.class"]),
        (&["fake.jar"], &["fake.jar"]),
        (&["empty"], &["empty: the folder has no"]),
        (&["unbuilt"], &["unbuilt: this project has no compiled classes"]),
        (&["task.yml"], &["task.yml: no file matches gone/"]),
        (&["Main.java", "--entry", "Main.absent"], &["absent"]),
        (&["Main.java", "--entry", "Absent.main"], &["Absent"]),
        (&["Main.java", "--entry", "Main"], &["did you mean --entry 'Main.*'"]),
        (&["Main.java", "--entry", "main"], &["did you mean --entry 'Main.main'"]),
        (&["Main.java", "--classpath", "gone.jar"], &["gone.jar: No such file"]),
        (&["Main.java", "--property", "deadlock.prp"], &["does not check this property"]),
        (&["Main.java", "--baseline", "Main.java"], &["Main.java:1: this is no line of a baseline, nor JSON"]),
        (&["Main.java", "--encoding", "klingon"], &["no encoding called klingon"]),
        (&["Main.java", "--memory", "512"], &["such as 512M"]),
        (&["Main.java", "--server", &address], &["cannot reach the server", &address]),
    ];
    for (args, parts) in cases {
        run(files.path(), &[&["verify"], *args].concat()).expect(2, parts);
    }
    let mut no_jdk = cupper();
    no_jdk.current_dir(files.path()).args(["verify", "Main.java", "--data-dir", "data", "--jdk", "empty"]);
    finish(&mut no_jdk).expect(2, &["empty is not a JDK"]);
}

/// Built once, since javac is slow: a Maven project whose library lies elsewhere.
#[test]
fn compiled_code_is_verified_wherever_it_lies() {
    let main = "package app;
        public class App {
            static class Inner { static int scale(int x) { return lib.Scale.unit() / x; } }
            public static void main(String[] args) { Inner.scale(args.length); }
        }";
    let library = "package lib; public class Scale { public static int unit() { return 1; } }";
    let files = folder(&[("shop/pom.xml", ""), ("shop/src/main/java/app/App.java", main), ("Scale.java", library)]);
    let path = |name: &str| files.path().join(name);
    jvm::compile(files.path(), &path("shop/target/classes"), "");
    let quoted = ["java.lang.ArithmeticException", "at app.App$Inner.scale(App.java:3)"];
    run(files.path(), &["verify", "shop"]).expect(1, &["--> shop/src/main/java/app/App.java:3", "unit() / x"]);

    std::fs::create_dir(path("library")).unwrap();
    std::fs::rename(path("shop/target/classes/lib"), path("library/lib")).unwrap();
    run(files.path(), &["verify", "shop", "--property", "no-runtime-exception"]).expect(2, &["class lib.Scale is not"]);
    for program in ["shop/target/classes", "shop/target/classes/app/App.class", "shop/src"] {
        run(files.path(), &["verify", program, "--classpath", "library"]).expect(1, &quoted);
    }

    let class = path("shop/target/classes/app/App.class");
    let mut bytes = std::fs::read(&class).unwrap();
    bytes[7] = 200;
    std::fs::write(&class, bytes).unwrap();
    run(files.path(), &["verify", "shop"]).expect(2, &["App.class", "version"]);
}

#[test]
fn a_large_program_is_uploaded_in_chunks() {
    let padded = format!("{DIVIDES}/*{}*/", " ".repeat(5 << 20));
    assert_eq!(verify(&padded, "no-runtime-exception", &[])["verdict"], "violation");
}

#[test]
fn without_a_main_every_public_method_is_checked() {
    let parts = ["Pages.count", "java.lang.ArithmeticException", "pageSize = 0", "4 jobs: 3 safe, 1 violation"];
    run(Path::new("."), &["verify", "examples/Pages.java"]).expect(1, &parts);
    run(Path::new("."), &["verify", "examples/Pages.java", "--allow", "java.lang.ArithmeticException"])
        .expect(0, &["assumed"]);
    run(Path::new("."), &["verify", "examples/Pages.java", "--entry", "com.*"]).expect(2, &["com.*"]);
}

#[test]
fn a_baseline_hides_known_findings_across_edits() {
    let files = folder(&[("Main.java", DIVIDES)]);
    let write = |name, text: &str| std::fs::write(files.path().join(name), text).unwrap();
    write("known.jsonl", &run(files.path(), &["verify", "Main.java", "--format", "json"]).expect(1, &[]));
    let check = || run(files.path(), &["verify", "Main.java", "--baseline", "known.jsonl"]);

    write("Main.java", &format!("// A new first line.\n{}", DIVIDES.replace("    ", "\t")));
    check().expect(0, &["in the baseline"]);
    write("Main.java", &DIVIDES.replace("int quotient", "int other = 1 % divisor;\nint quotient"));
    check().expect(1, &["divisor = 0"]);
}

#[test]
fn a_damaged_z3_is_named() {
    let files = folder(&[("libz3.so", "torn"), ("Main.java", "class Main { public static void main(String[] a) {} }")]);
    let mut verify = cupper();
    verify.current_dir(&files).env("LD_LIBRARY_PATH", files.path()).args(["verify", "Main.java", "--data-dir=data"]);
    let output = verify.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(message.contains("cannot load Z3") && message.contains("libz3.so"), "{message}");
    assert_eq!(output.status.code(), Some(2));
}
