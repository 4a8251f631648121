//! The outside world: loggers, resources and services, and the user's own files, which checking must not touch.

use std::collections::BTreeMap;
use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::{self, jvm};

#[test]
fn loggers_need_no_flag_and_evaluate_their_arguments() {
    let loggers = [
        (
            "org.slf4j.Logger",
            "org.slf4j.LoggerFactory.getLogger",
            &["slf4j-api", "logback-core", "logback-classic"][..],
        ),
        ("org.apache.logging.log4j.Logger", "org.apache.logging.log4j.LogManager.getLogger", &["log4j-api"]),
        ("org.apache.commons.logging.Log", "org.apache.commons.logging.LogFactory.getLog", &["commons-logging"]),
    ];
    for (ty, factory, jars) in loggers {
        let source = format!(
            r#"public class Shop {{
                private static final {ty} LOG = {factory}(Shop.class);
                public int safe(int count) {{ if (LOG.isDebugEnabled()) LOG.debug("n " + count); return count / 2; }}
                public void violation(int count) {{ LOG.error("each " + 100 / count); }}
            }}"#
        );
        let folder = support::folder(&[("Shop.java", &source)]);
        let flags = ["--property=no-runtime-exception".into(), format!("--classpath={}", jvm::debian(jars))];
        let jobs = support::verify_path(folder.path(), &flags);
        assert_eq!(Vec::from_iter(jobs.iter().map(|job| &job["verdict"])), ["safe", "violation"], "{jobs:?}");
        assert!(jobs[0]["assumptions"].to_string().contains("loggers"), "{}", jobs[0]);
    }
}

#[test]
fn resources_bundles_and_services_come_from_the_class_folder() {
    let source = r#"import java.util.*;
        public class Main {
            public interface Rate { int percent(); }
            public static class Free implements Rate { public int percent() { return 0; } }
            public static void main(String[] args) throws Exception {
                assert ResourceBundle.getBundle("texts").getString("greeting").equals("hello");
                assert Main.class.getResourceAsStream("/missing.txt") == null;
                for (Rate rate : ServiceLoader.load(Rate.class)) System.out.println(100 / rate.percent());
            }
        }"#;
    let sources = support::folder(&[("Main.java", source)]);
    let classes = support::folder(&[
        ("texts.properties", "greeting = hello\r\n"),
        ("META-INF/services/Main$Rate", "# the only one\nMain$Free\n"),
    ]);
    jvm::compile(sources.path(), classes.path(), "");
    let jobs = support::verify_path(classes.path(), &["--entry=Main.main"]);
    assert_eq!((&jobs[0]["verdict"], &jobs[1]["confirmation"]), (&"safe".into(), &"jvm".into()), "{jobs:?}");
}

/// To the command and its children, the kernel has no Landlock.
fn hide_landlock(command: &mut Command) {
    let calls = BTreeMap::from([(libc::SYS_landlock_create_ruleset, Vec::new())]);
    let (missing, architecture) =
        (SeccompAction::Errno(libc::ENOSYS as u32), std::env::consts::ARCH.try_into().unwrap());
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, missing, architecture).unwrap();
    let filter: BpfProgram = filter.try_into().unwrap();
    // SAFETY: applying a filter only makes system calls.
    unsafe {
        command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(|_| std::io::Error::last_os_error()))
    };
}

#[test]
fn a_method_that_deletes_a_folder_leaves_it_whole() {
    for has_landlock in [true, false] {
        let precious = support::folder(&[("kept.txt", "kept"), ("empty/.keep", "")]);
        let source = format!(
            r#"import java.io.File;
            public class Cleaner {{
                public static int clean(int runs) {{
                    if (runs != 0) delete(new File({path:?}));
                    return 10 / runs + 10 / (runs - 1);
                }}
                public static int scratch(int runs) throws Exception {{
                    File.createTempFile("abc", null).delete();
                    new File("kept.txt").delete();
                    return 10 / runs;
                }}
                private static void delete(File folder) {{
                    new File(folder, "kept.txt").delete();
                    folder.delete();
                }}
            }}"#,
            path = precious.path()
        );
        let (folder, tests) = (support::folder(&[("Cleaner.java", &source)]), support::folder(&[]));
        let mut command = support::cupper();
        command.arg("verify").arg(folder.path()).args(["--property=no-runtime-exception", "--format=json"]);
        command.args(["--effort=4", "--emit-tests"]).arg(tests.path()).current_dir(precious.path());
        if !has_landlock {
            hide_landlock(&mut command);
        }
        let printed = String::from_utf8(command.output().unwrap().stdout).unwrap();
        let jobs: Vec<serde_json::Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let findings = Vec::from_iter(jobs.iter().flat_map(|job| job["findings"].as_array().unwrap()));
        assert!(jobs.len() == 2 && findings.len() >= 2, "{printed}");
        assert!(findings.iter().all(|finding| finding["uses_files"] == true), "{printed}");
        assert!(has_landlock || jobs[1]["confirmation"] == "interpreter", "{printed}");
        assert_eq!(std::fs::read_dir(tests.path()).unwrap().count(), 0, "a test of such a run was written");
        assert_eq!(std::fs::read_to_string(precious.path().join("kept.txt")).unwrap(), "kept");
    }
}

#[test]
fn class_files_with_preview_features_are_replayed() {
    let sources =
        support::folder(&[("Main.java", "class Main { public static void main(String[] a) { assert false; } }")]);
    let classes = support::folder(&[]);
    jvm::compile(sources.path(), classes.path(), "");
    let path = classes.path().join("Main.class");
    let mut bytes = std::fs::read(&path).unwrap();
    bytes[4..8].copy_from_slice(&[0xFF, 0xFF, 0, 44 + jvm::release() as u8]);
    std::fs::write(path, bytes).unwrap();
    assert_eq!(support::verify_path(classes.path(), &["--property=valid-assert"])[0]["confirmation"], "jvm");
}
