//! No verdict may contradict what the real JVM does on every input of a generated program.
//!
//! `CUPPER_SOUNDNESS=COUNT` or `COUNT,SEED` sets how many programs are made, and from which seed on.
//! The files of a failed run stay in `target/tmp/`.

mod generator;
mod invariants;
mod links;
mod mutants;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use self::generator::Style;
use self::invariants::Printed;
use crate::support::{self, jvm};

const PROVERS: [&str; 4] = ["static-analysis", "induction", "summaries", "horn"];
const MECHANISMS: [&str; 5] = ["merging", "subsumption", "steering", "fuzzing", "lazy-branches"];
const ORACLE: &str = "tests/fixtures/soundness/oracle";
const ASSERT: &str = "valid-assert";
const EXCEPTION: &str = "no-runtime-exception";
/// Programs for each start of javac and the JVM.
const BATCH: u64 = 500;
/// With more programs than this, most jobs get little effort.
const LONG_RUN: u64 = 100;

/// Who must reach which verdict, on at least one in how many of the jobs that deserve it. A prover that proves nothing
/// is never wrong, so agreement alone would say nothing of it.
const SHARES: [(&str, &str, u32); 5] = [
    ("static-analysis", "safe", 4),
    ("induction", "safe", 4),
    ("summaries", "safe", 7),
    ("horn", "safe", 4),
    ("search", "violation", 2),
];

/// A task with one property.
struct Job {
    definition: PathBuf,
    safe: bool,
}

/// The features that are switched off so that only `prover` runs. Spacer only serves the two before it.
fn all_but(prover: &str) -> Vec<&'static str> {
    let others = PROVERS.into_iter().filter(|&other| other != prover && (prover != "horn" || other == PROVERS[0]));
    others.chain(["exploration"]).collect()
}

#[test]
fn verdicts_agree_with_every_run_of_generated_programs() {
    let setting = std::env::var("CUPPER_SOUNDNESS").unwrap_or_else(|_| "18".into());
    let (count, first) = setting.split_once(',').unwrap_or((&setting, "0"));
    let (count, first): (u64, u64) = (count.parse().unwrap(), first.parse().unwrap());
    // A long run buys its number of programs with less effort for each.
    let (brief, searches_apart) = if count > LONG_RUN { ("0.1", 24) } else { ("0.4", 6) };
    let (mut tally, mut seconds) = (BTreeMap::new(), BTreeMap::new());
    for start in (first..first + count).step_by(BATCH as usize) {
        let mut folder = scratch();
        folder.disable_cleanup(true);
        let programs = generate(folder.path(), start..(start + BATCH).min(first + count));
        let (mut wrong, mut printed) = (Vec::new(), Printed::default());
        let mut check = |name: String, disabled: &[&str], effort, jobs: Vec<&Job>| {
            for (job, record) in jobs.iter().zip(run(folder.path(), &jobs, disabled, effort)) {
                *seconds.entry(name.clone()).or_insert(0.0) += record["wall_seconds"].as_f64().unwrap();
                let verdict = record["verdict"].as_str().unwrap().to_owned();
                printed.add(&record);
                let diverged = record["reason"].to_string().contains("divergence");
                if diverged || verdict != "unknown" && verdict != if job.safe { "safe" } else { "violation" } {
                    wrong.push(format!("{} --disable {}: {record}", job.definition.display(), disabled.join(",")));
                }
                *tally.entry((name.clone(), job.safe, verdict)).or_insert(0) += 1;
            }
        };
        let (mut thorough, mut hurried) = (Vec::new(), Vec::new());
        for (jobs, seed) in programs.iter().zip(start..) {
            match count <= LONG_RUN || seed % 49 == 0 {
                true => thorough.extend(jobs),
                false => hurried.extend(jobs.iter().take(1).chain(jobs[1..].last())),
            }
        }
        check(PROVERS[0].into(), &all_but(PROVERS[0]), "2", thorough);
        check(PROVERS[0].into(), &all_but(PROVERS[0]), "0.02", hurried);
        // The rest cost far more, so each program goes to one of them, with some of its jobs.
        let share = |style| programs.iter().zip(start..).filter(move |(_, seed)| Style::of(*seed) == style);
        let styles = [Style::Loops, Style::Recursion, Style::LoopsAndRecursion];
        for (prover, style) in PROVERS[1..].iter().zip(styles) {
            // One job that fails must not be proved, and those that are safe show how far the prover gets.
            let jobs = share(style).flat_map(|(jobs, seed)| {
                let wants_safe = count <= LONG_RUN || seed / 6 % 3 == 0;
                let safe = jobs.iter().filter(move |job| job.safe && wants_safe);
                jobs.iter().find(|job| !job.safe).into_iter().chain(safe)
            });
            check(prover.to_string(), &all_but(prover), brief, jobs.collect());
        }
        for (turn, off) in [None].into_iter().chain(MECHANISMS.map(Some)).enumerate() {
            // With every mechanism on, the static analysis stays too, since it is what the search steers by.
            let disabled: Vec<_> = PROVERS[usize::from(off.is_none())..].iter().copied().chain(off).collect();
            let programs = share(Style::Everything).skip(turn).step_by(searches_apart);
            let jobs = programs.zip(0..).map(|((jobs, _), index)| &jobs[(index + turn) % jobs.len()]);
            check(format!("search without {}", off.unwrap_or("nothing")), &disabled, "1", jobs.collect());
        }
        assert!(wrong.is_empty(), "wrong verdicts in {}:\n{}", folder.path().display(), wrong.join("\n"));
        let asserted = printed.assert_on_every_run(&folder.path().join("sources"));
        assert!(asserted > 0, "no proof printed an invariant");
        folder.disable_cleanup(false);
        eprintln!("{asserted} printed invariants hold");
        eprintln!("{} programs: {tally:?}\nseconds: {seconds:.1?}", (start + BATCH).min(first + count) - first);
    }
    for (name, verdict, one_in) in SHARES {
        let deserving =
            tally.iter().filter(|((who, safe, _), _)| who.starts_with(name) && *safe == (verdict == "safe"));
        let all: u32 = deserving.clone().map(|(_, count)| count).sum();
        let reached: u32 = deserving.filter(|((.., got), _)| got == verdict).map(|(_, count)| count).sum();
        assert!(reached > 0 && reached * one_in >= all, "{name} calls only {reached} of {all} jobs {verdict}");
    }
}

fn scratch() -> tempfile::TempDir {
    tempfile::Builder::new().prefix("soundness-").tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// The jobs of each program. Those that fail do so by the narrowest margin: only the least or only the greatest
/// value that some probe ever sees breaks the assertion.
fn generate(folder: &Path, seeds: std::ops::Range<u64>) -> Vec<Vec<Job>> {
    let [sources, classes, checking] = ["sources", "classes", "checking"].map(|name| folder.join(name));
    let names: Vec<_> = seeds.clone().map(|seed| format!("P{seed}")).collect();
    for (name, seed) in names.iter().zip(seeds.clone()) {
        write(&sources.join(format!("{name}.java")), generator::program(name, seed));
    }
    let fixtures = Path::new("tests/fixtures/soundness");
    for name in ["Oracle.java", "Probe.java", "Verifier.java"] {
        std::fs::copy(Path::new(ORACLE).join(name), sources.join(name)).unwrap();
    }
    jvm::compile(&sources, &classes, "");
    jvm::compile(&fixtures.join("Probe.java"), &checking, "");
    write(&folder.join("names"), names.join("\n"));
    let mut oracle = jvm::java();
    oracle.args(["-XX:-StackTraceInThrowable", "-cp"]).arg(&classes).arg("Oracle").arg(folder.join("names"));
    let truths = jvm::stdout(&mut oracle);
    assert_eq!(truths.lines().count(), names.len());

    let probe = std::fs::read(checking.join("Probe.class")).unwrap();
    let jobs = |((name, seed), truth): ((&String, u64), &str)| {
        let numbers: Vec<i32> = truth.split(' ').map(|number| number.parse().unwrap()).collect();
        let (mut rng, mut seen) = (fastrand::Rng::with_seed(seed), Vec::from_iter(numbers[1..].chunks(3)));
        rng.shuffle(&mut seen);
        let mut wanted = Vec::new();
        for probe in seen.iter().take(2) {
            let (place, least, most) = (probe[0], probe[1], probe[2]);
            let too_tight = [
                least.checked_add(1).map(|low| [place, low, i32::MAX]),
                most.checked_sub(1).map(|high| [place, i32::MIN, high]),
            ];
            wanted.extend(too_tight[rng.usize(..2)].map(|limits| (ASSERT, limits, false)));
        }
        wanted.extend(seen.first().map(|probe| (ASSERT, [probe[0], probe[1], probe[2]], true)));
        wanted.push((EXCEPTION, [-1, 0, 0], numbers[0] == 0));
        let job = |(index, (property, limits, safe)): (usize, (&str, [i32; 3], bool))| {
            let task = folder.join(format!("{name}-{index}"));
            write(&task.join("Probe.class"), patched(&probe, limits));
            let own = ["", "$Node", "$Leaf"].map(|nested| classes.join(format!("{name}{nested}.class")));
            let note = format!("place, least and most: {limits:?}");
            Job { definition: define(&task, &[&own[..], &[task.join("Probe.class")]].concat(), property, &note), safe }
        };
        wanted.into_iter().enumerate().map(job).collect()
    };
    names.iter().zip(seeds).zip(truths.lines()).map(jobs).collect()
}

/// The class file with these numbers for its three placeholders.
fn patched(class: &[u8], numbers: [i32; 3]) -> Vec<u8> {
    let mut bytes = class.to_vec();
    for (placeholder, number) in (0x5EED_0001_i32..).zip(numbers) {
        let at = class.windows(4).position(|window| window == placeholder.to_be_bytes()).unwrap();
        bytes[at..at + 4].copy_from_slice(&number.to_be_bytes());
    }
    bytes
}

fn write(path: &Path, contents: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, contents).unwrap();
}

/// Writes a task definition in `folder` and returns its path.
fn define(folder: &Path, inputs: &[PathBuf], property: &str, note: &str) -> PathBuf {
    let formula = if property == ASSERT { "G assert" } else { "G ! uncaught(java.lang.RuntimeException)" };
    let main = inputs[0].file_stem().unwrap().display();
    write(&folder.join("property.prp"), format!("CHECK( init({main}.main()), LTL({formula}) )\n"));
    let definition = folder.join("task.yml");
    let properties = "properties:\n  - property_file: property.prp";
    write(&definition, format!("# {note}\nformat_version: \"2.0\"\ninput_files: {inputs:?}\n{properties}\n"));
    definition
}

/// The JSON object of each job, in order.
fn run(folder: &Path, jobs: &[&Job], disabled: &[&str], effort: &str) -> Vec<Value> {
    if jobs.is_empty() {
        return Vec::new();
    }
    let out = folder.join("results.jsonl");
    let _ = std::fs::remove_file(&out);
    let mut batch = support::cupper();
    batch.args(["batch", "--server", support::server(), "--effort", effort, "--out"]).arg(&out);
    batch.args(disabled.iter().flat_map(|feature| ["--disable", feature]));
    jvm::stdout(batch.args(jobs.iter().map(|job| &job.definition)));
    let records = std::fs::read_to_string(out).unwrap();
    let records = records.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut by_task: BTreeMap<_, _> =
        records.map(|record| (PathBuf::from(record["task"].as_str().unwrap()), record)).collect();
    jobs.iter().map(|job| by_task.remove(&job.definition).unwrap()).collect()
}
