//! Entries with a client: what it can build and do first, how that is shown, and when it is all that there is.

use std::path::Path;

use serde_json::Value;

use crate::support::{folder, jvm, verify, verify_path};

const FIXTURES: &str = "tests/fixtures/clients";

fn check(file: &str, method: &str, flags: &[&str]) -> Vec<Value> {
    let (path, entry) = (Path::new(FIXTURES).join(file), format!("--entry=*.{method}"));
    let records = verify_path(&path, &[&[&*entry, "--property=no-runtime-exception"], flags].concat());
    assert_eq!(records.len(), std::fs::read_to_string(path).unwrap().matches(&format!(" {method}(")).count());
    records
}

fn assert_all(records: &[Value], holds: impl Fn(&Value) -> bool) {
    let describe = |it: &Value| format!("{}: {} {} {}", it["entry"], it["verdict"], it["reason"], it["detail"]);
    assert_eq!(records.iter().filter(|it| !holds(it)).map(describe).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn each_fault_is_found_and_its_call_reproduces_it() {
    let records = check("Faults.java", "fails", &["--effort=4"]);
    assert_all(&records, |record| record["verdict"] == "violation");

    let findings: Vec<_> = records.iter().flat_map(|record| record["findings"].as_array().unwrap()).collect();
    let attempt = |finding: &&Value| {
        let call = finding["call"].as_str().unwrap();
        format!("try {{ {call}; }} catch (RuntimeException e) {{ System.out.println(e.getClass().getName()); }}\n")
    };
    let attempts: String = findings.iter().map(attempt).collect();
    let main = format!("class Main {{ public static void main(String[] args) throws Throwable {{\n{attempts}}} }}");
    let files = folder(&[("Main.java", &main), ("Faults.java", include_str!("../fixtures/clients/Faults.java"))]);
    jvm::compile(files.path(), files.path(), "");
    let thrown = jvm::stdout(jvm::java().arg("-cp").arg(files.path()).arg("Main"));
    let expected: Vec<_> = findings.iter().map(|finding| finding["exception"].as_str().unwrap()).collect();
    assert_eq!(thrown.lines().collect::<Vec<_>>(), expected, "{main}");

    let steps = |class: &str| {
        let record = records.iter().find(|it| it["entry"] == format!("shop.Faults${class}.fails")).unwrap();
        record["findings"][0]["steps"].as_array().unwrap().iter().map(|it| it.as_str().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(steps("Stack")[0], "shop.Faults.Stack stack1 = new shop.Faults.Stack();");
    assert_eq!(steps("Stack")[1..], ["stack1.fails(0);"; 4]);
    assert_eq!(steps("LongSequence")[1..].len(), 70 + 1);
    assert_eq!(
        steps("Lambda"),
        ["shop.Faults.Lambda.fails((java.util.function.Function) (x1) -> Integer.valueOf(0));"]
    );
}

#[test]
fn a_driver_that_covers_every_client_proves_it() {
    let records = check("Covered.java", "holds", &["--disable=static-analysis,class-invariants"]);
    assert_all(&records, |record| record["verdict"] == "safe");
}

#[test]
fn what_a_driver_leaves_out_is_never_safe() {
    let records = check("Uncovered.java", "escapes", &["--effort=0.5"]);
    assert_all(&records, |record| record["verdict"] == "violation" || record["reason"] == "bounded");
}

#[test]
fn an_entry_that_no_call_reaches_is_unsupported() {
    let source = "public class Main {
        private final int share;
        public Main(int share) { this.share = share; throw new IllegalStateException(); }
        public int part() { return 6 / share; }
    }";
    let record =
        verify(source, "no-runtime-exception", &["--entry=Main.part", "--disable=static-analysis,class-invariants"]);
    assert_eq!((&record["reason"], &record["detail"]), (&"unsupported".into(), &"no call reached it".into()));
}

#[test]
fn an_entry_that_no_call_has_reached_yet_has_run_out_of_effort() {
    let source = "public class Main {
        private final int share;
        public Main(int share) {
            if (share < 0) throw new IllegalArgumentException();
            for (int i = 0; i < 1_000_000_000; i++) share ^= i;
            this.share = share;
        }
        public int part() { return 6 / share; }
    }";
    let flags =
        ["--entry=Main.part", "--disable=static-analysis,class-invariants,induction,summaries", "--effort=0.05"];
    assert_eq!(verify(source, "no-runtime-exception", &flags)["detail"], "the effort ran out before a call reached it");
}

#[test]
fn a_main_has_inputs_unless_it_is_a_task() {
    let source = "public class Main { public static void main(String[] args) throws Exception {
        assert args.length != 1 || !args[0].equals(\"-v\") || System.in.read() != '!';
    } }";
    let record = verify(source, "valid-assert", &[]);
    assert_eq!(record["findings"][0]["inputs"][0]["java"], "strings1");
    assert_eq!(record["findings"][0]["steps"][0], "String[] strings1 = new String[] {new String(\"-v\")};");

    let files = folder(&[("assert.prp", "CHECK( init(Main.main()), LTL(G assert) )")]);
    assert_eq!(verify(source, files.path().join("assert.prp").to_str().unwrap(), &[])["verdict"], "safe");
}

#[test]
fn a_field_that_the_program_sets_by_reflection_is_not_trusted_however_large_the_program() {
    let others: String = (0..60).map(|number| format!("class Other{number} {{}}\n")).collect();
    let source = "public class Main {
        private String name = \"a\";
        public void close() { Cleaner.clean(this); }
        public int fails() { return name.length(); }
        public static final class Kept {
            private String name = \"a\";
            public int holds() { return name.length(); }
        }
    }
    class Cleaner { static void clean(Object object) { Fields.clear(object); } }
    class Fields {
        static void clear(Object object) {
            for (var field : object.getClass().getDeclaredFields()) {
                field.setAccessible(true);
                try { field.set(object, null); } catch (IllegalAccessException refused) { }
            }
        }
    }";
    let prove = |entry| {
        let only_from_above = "--disable=exploration,static-analysis,induction,summaries";
        verify(&format!("{source}{others}"), "no-runtime-exception", &[entry, only_from_above])
    };
    assert_eq!(prove("--entry=Main.Kept.holds")["verdict"], "safe");
    assert_eq!(prove("--entry=Main.fails")["verdict"], "unknown");
}

#[test]
fn a_cast_limits_whose_fields_are_set_by_reflection_unless_its_failure_is_caught() {
    let others: String = (0..60).map(|number| format!("class Other{number} {{}}\n")).collect();
    let verdict = |statements: &str| {
        let source = format!(
            "public class Main {{
                private String name = \"a\";
                public int size() {{ return name.length(); }}
            }}
            class Fields {{
                static void clear(java.lang.reflect.Constructor<?> maker, String name) throws Exception {{
                    var field = maker.getDeclaringClass().getDeclaredField(name);
                    {statements}
                }}
            }} {others}"
        );
        let only_the_proof = "--disable=exploration,static-analysis,induction,summaries";
        verify(&source, "no-runtime-exception", &["--entry=Main.size", only_the_proof])["verdict"].clone()
    };
    assert_eq!(verdict("field.set((Thread) maker.newInstance(), null);"), "safe");
    assert_eq!(verdict("field.set((Main) maker.newInstance(), null);"), "unknown");
    assert_eq!(verdict("field.set(maker.newInstance(), null);"), "unknown");
    let caught = "Object made = maker.newInstance();
        try { ((Thread) made).start(); } catch (ClassCastException other) { field.set(made, null); }";
    assert_eq!(verdict(caught), "unknown");
}
