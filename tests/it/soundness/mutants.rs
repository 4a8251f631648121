//! Small faults put into the safe programs of `tests/programs/`. Where the search finds an input that fails on the
//! JVM, no prover may call the program safe.
//!
//! `CUPPER_MUTANTS=COUNT` sets how many are tried, from the same shuffled list.

use std::path::Path;

use super::{ASSERT, EXCEPTION, Job, PROVERS, all_but, define, run, scratch, write};

/// Off by one, a flipped comparison, a dropped guard.
const FAULTS: [(&str, &str); 14] = [
    (" < ", " <= "),
    (" <= ", " < "),
    (" > ", " >= "),
    (" >= ", " > "),
    (" + 1", " + 2"),
    (" - 1", ""),
    (" = 0;", " = -1;"),
    (" == ", " != "),
    (" != ", " == "),
    (" < ", " > "),
    (" && ", " || "),
    ("if (", "if (true || "),
    ("if (", "if (false && "),
    ("assume(", "assume(true || "),
];

#[test]
fn no_prover_calls_a_failing_mutant_safe() {
    let mut mutants = Vec::new();
    for entry in walkdir::WalkDir::new("tests/programs").sort_by_file_name().into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            mutants.extend(mutate(entry.path()));
        }
    }
    fastrand::Rng::with_seed(0).shuffle(&mut mutants);
    mutants.truncate(std::env::var("CUPPER_MUTANTS").map_or(12, |count| count.parse().unwrap()));

    let folder = scratch();
    let job = |(index, (name, property, source)): (usize, (String, &str, String))| {
        let file = folder.path().join(index.to_string()).join(name);
        write(&file, source);
        Job {
            definition: define(file.parent().unwrap(), std::slice::from_ref(&file), property, "a mutant"),
            safe: false,
        }
    };
    let jobs: Vec<_> = mutants.into_iter().enumerate().map(job).collect();
    let searched = run(folder.path(), &Vec::from_iter(&jobs), &PROVERS, "0.4");
    let failing = jobs.iter().zip(searched).filter(|(_, record)| record["confirmation"] == "jvm");
    let failing: Vec<_> = failing.map(|(job, _)| job).collect();
    assert!(!failing.is_empty(), "no mutant fails");
    for prover in PROVERS {
        let mut proved = run(folder.path(), &failing, &all_but(prover), "0.4");
        proved.retain(|record| record["verdict"] == "safe");
        assert!(proved.is_empty(), "{prover} proves failing mutants in {}: {proved:#?}", folder.keep().display());
    }
    eprintln!("{} of {} mutants fail, and none of those is proved", failing.len(), jobs.len());
}

/// The file name, property and source of each mutant of a program that a prover shows safe from its `main`.
fn mutate(path: &Path) -> Vec<(String, &'static str, String)> {
    let source = std::fs::read_to_string(path).unwrap_or_default();
    let name = path.file_name().unwrap().to_string_lossy();
    let is_proved =
        |property: &&str| PROVERS.iter().any(|prover| source.contains(&format!("// {property}: safe {prover}")));
    let needs_more = ["// entry:", "// flags:", "// jdk:"].iter().any(|header| source.contains(header));
    let mut mutants = Vec::new();
    for property in [ASSERT, EXCEPTION].into_iter().filter(is_proved).filter(|_| !needs_more) {
        for (before, after) in FAULTS {
            let in_code = |&(at, _): &(usize, &str)| !source[..at].rsplit('\n').next().unwrap().contains(['/', '"']);
            for (at, _) in source.match_indices(before).filter(in_code) {
                mutants.push((
                    name.to_string(),
                    property,
                    [&source[..at], after, &source[at + before.len()..]].concat(),
                ));
            }
        }
    }
    mutants
}
