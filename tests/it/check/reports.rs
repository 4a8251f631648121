//! The reports of a check that other tools read, and the short text of `verify`.

use std::process::Command;

use super::{check, records, write};
use crate::support::terminal::{finish, run};
use crate::support::{cupper, folder, jvm};

const LABELS: &str = r#"public final class Labels {
    private Labels() {}
    public static int width(int n) {
        return pad(n);
    }
    static int pad(int n) {
        assert n != 7 : "<\"&\u0001\uffff";
        return n;
    }
}"#;

#[test]
fn sarif_has_a_code_flow_and_junit_xml_is_well_formed() {
    let files = folder(&[("app/Labels.java", LABELS), (".git/HEAD", "")]);
    let app = files.path().join("app");
    let ran = check(&app, &["--format=sarif"]);
    let log = &records(&ran)[0]["runs"][0];
    let [result] = &log["results"].as_array().unwrap()[..] else { panic!("{log:#}") };
    let rule = log["tool"]["driver"]["rules"].as_array().unwrap().iter().find(|rule| rule["id"] == result["ruleId"]);
    assert!(["shortDescription", "fullDescription", "help"].iter().all(|key| rule.unwrap()[key]["text"].is_string()));
    assert!(result["partialFingerprints"]["primaryLocationLineHash"].is_string());
    let steps = result["codeFlows"][0]["threadFlows"][0]["locations"].as_array().unwrap().iter();
    let places = steps.map(|step| &step["location"]["physicalLocation"]);
    let places: Vec<_> =
        places.map(|it| format!("{} {}", it["artifactLocation"]["uri"], it["region"]["startLine"])).collect();
    assert_eq!(places, ["\"app/Labels.java\" 4", "\"app/Labels.java\" 7"]);

    write(&app, "report.xml", &check(&app, &["--format=junit"]).expect(1, &["tests=\"2\" failures=\"1\""]));
    let read =
        "import xml.etree.ElementTree as x; print(ascii(x.parse('report.xml').find('.//failure').get('message')))";
    let message = jvm::stdout(Command::new("python3").current_dir(&app).args(["-c", read]));
    assert!(message.contains("AssertionError: <\"&"), "{message}");
}

#[test]
fn verify_tells_many_jobs_by_their_findings() {
    let safe: String = (0..10).map(|n| format!("static int safe{n}(int n) {{ return n; }}\n")).collect();
    let source = format!("public interface Many {{ static int inverse(int n) {{ return 1 / n; }}\n{safe} }}");
    let files = folder(&[("Many.java", &source)]);
    let ran = run(files.path(), &["verify", "Many.java", "--property=no-runtime-exception"]);
    let text = ran.expect(1, &["Many.inverse(0);", "11 jobs: 10 safe, 1 violation"]);
    assert_eq!(text.lines().count(), 5, "{text}");
}

#[test]
fn a_large_run_searches_public_classes_and_says_what_it_has_left() {
    let safe: String = (0..100).map(|n| format!("static int safe{n}(int n) {{ return n; }}\n")).collect();
    let inverse = "public static int inverse(int n) { return 1 / n; }";
    let bulk: String = (0..40).map(|n| format!("interface Bulk{n} {{ {safe} }}")).collect();
    let source = format!("public interface Open {{ {inverse} }}\ninterface Inner {{ {inverse} }}\n{bulk}");
    let files = folder(&[("Open.java", &source)]);
    let ran = finish(cupper().current_dir(files.path()).args(["check", "--budget=0.01"]));
    let parts = ["Open.inverse(0);", "4002 jobs: 4000 safe, 1 violation, 1 unknown", "budget ran out before a search"];
    ran.expect(1, &parts);
}
