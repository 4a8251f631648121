//! No verdict on a method of a generated class may contradict what short sequences of calls do on the real JVM.
//!
//! `CUPPER_STATEFUL=COUNT` or `COUNT,SEED` sets how many classes are made, and from which seed on.
//! The files of a failed run stay in `target/tmp/`.

mod generator;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::support::{self, jvm};

/// Classes for each start of javac and the JVM.
const BATCH: u64 = 500;
/// Classes that are one program to Cupper.
const PROGRAM: usize = 25;
/// The first classes of each batch also go to the search, which costs far more than the prover.
const SEARCHED: usize = 6;
const ALL_BUT_OBJECTS: &str = "exploration,static-analysis,induction,summaries";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    Fails,
    NoFailureSeen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Strategies {
    Prover,
    All,
}

#[test]
fn verdicts_agree_with_call_sequences_on_generated_classes() {
    let setting = std::env::var("CUPPER_STATEFUL").unwrap_or_else(|_| "75".into());
    let (count, first) = setting.split_once(',').unwrap_or((&setting, "0"));
    let (count, first): (u64, u64) = (count.parse().unwrap(), first.parse().unwrap());
    let mut tally = BTreeMap::new();
    for start in (first..first + count).step_by(BATCH as usize) {
        let folder = tempfile::Builder::new().prefix("stateful-").tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let (names, failing) = generate(folder.path(), start..(start + BATCH).min(first + count));
        let programs = names.chunks(PROGRAM).map(|names| (Strategies::Prover, names));
        let mut wrong = Vec::new();
        for (strategies, names) in programs.chain(names.chunks(SEARCHED).take(1).map(|names| (Strategies::All, names)))
        {
            for record in verify(folder.path(), names, strategies) {
                let (entry, verdict) = (record["entry"].as_str().unwrap(), record["verdict"].as_str().unwrap());
                let truth = if failing.contains(entry) { Truth::Fails } else { Truth::NoFailureSeen };
                let is_right = match verdict {
                    "safe" => truth == Truth::NoFailureSeen,
                    // The search may find a longer sequence than the oracle tries.
                    "violation" => truth == Truth::Fails || record["confirmation"] == "jvm",
                    other => other == "unknown",
                };
                wrong.extend((!is_right).then(|| record.to_string()));
                *tally.entry((strategies, truth, verdict.to_owned())).or_insert(0) += 1;
            }
        }
        assert!(wrong.is_empty(), "wrong verdicts in {}:\n{}", folder.keep().display(), wrong.join("\n"));
        eprintln!("{} classes: {tally:?}", (start + BATCH).min(first + count) - first);
    }
    let share = |strategies, truth, verdict: &str| {
        let all = tally.iter().filter(|(key, _)| (key.0, key.1) == (strategies, truth));
        let (some, all) =
            all.fold((0, 0), |sums, (key, count)| (sums.0 + count * i32::from(key.2 == verdict), sums.1 + count));
        f64::from(some) / f64::from(all)
    };
    assert!(share(Strategies::Prover, Truth::NoFailureSeen, "safe") >= 0.5, "too few proofs: {tally:?}");
    assert!(share(Strategies::All, Truth::Fails, "violation") >= 0.5, "too few findings: {tally:?}");
}

/// Compiles the classes into `classes/`. Returns their names, and those of the probes that the oracle sees fail.
fn generate(folder: &Path, seeds: std::ops::Range<u64>) -> (Vec<String>, BTreeSet<String>) {
    let (sources, classes) = (folder.join("sources"), folder.join("classes"));
    std::fs::create_dir_all(&sources).unwrap();
    let names: Vec<_> = seeds.clone().map(|seed| format!("S{seed}")).collect();
    for (name, seed) in names.iter().zip(seeds) {
        std::fs::write(sources.join(format!("{name}.java")), generator::class(name, seed)).unwrap();
    }
    std::fs::copy("tests/fixtures/stateful/Oracle.java", sources.join("Oracle.java")).unwrap();
    jvm::compile(&sources, &classes, "");
    let truths =
        jvm::stdout(jvm::java().args(["-XX:-StackTraceInThrowable", "-cp"]).arg(&classes).arg("Oracle").args(&names));
    assert_eq!(truths.lines().count(), names.len());
    let probes = names
        .iter()
        .zip(truths.lines())
        .flat_map(|(name, line)| line.split_whitespace().map(move |probe| format!("{name}.{probe}")));
    let failing = probes.collect();
    (names, failing)
}

/// The JSON object of each probe of these classes.
fn verify(folder: &Path, names: &[String], strategies: Strategies) -> Vec<serde_json::Value> {
    let program = folder.join(format!("{strategies:?}-{}", names[0]));
    std::fs::create_dir_all(&program).unwrap();
    for name in names {
        for file in ["", "$Rule", "$Node", "$Step", "$Sub"].map(|nested| format!("{name}{nested}.class")) {
            std::fs::copy(folder.join("classes").join(&file), program.join(&file)).unwrap();
        }
    }
    let limits = match strategies {
        Strategies::Prover => ["--disable", ALL_BUT_OBJECTS],
        Strategies::All => ["--effort", "0.5"],
    };
    let records = support::verify_path(
        &program,
        &[&["--entry", "*.probe*", "--property", "no-runtime-exception"][..], &limits].concat(),
    );
    assert_eq!(records.len(), names.len() * generator::PROBES);
    records
}
