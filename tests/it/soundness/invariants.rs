//! Every invariant that a proof prints is asserted, where it is said to hold, on every run of its program.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::Value;

use super::{ORACLE, generator, scratch, write};
use crate::support::{self, jvm};

const RETURNING: &str = "on return, ";
const FOR_ALL: &str = "IntStream.range(0, Integer.MAX_VALUE).allMatch(k$ -> ";

/// The invariants of each program, by class name, with their lines.
#[derive(Default)]
pub struct Printed(BTreeMap<String, BTreeSet<(usize, String)>>);

impl Printed {
    pub fn add(&mut self, record: &Value) {
        for invariant in record["proof"]["invariants"].as_array().into_iter().flatten() {
            let (at, text) = (&invariant["location"], invariant["text"].as_str().unwrap());
            let claims = self.0.entry(at["class"].as_str().unwrap().into()).or_default();
            claims.insert((at["line"].as_u64().unwrap() as usize, text.into()));
        }
    }

    /// Runs the programs, whose sources are in `sources`, with the assertions added. Returns how many those are.
    pub fn assert_on_every_run(&self, sources: &Path) -> usize {
        let folder = scratch();
        for (name, claims) in &self.0 {
            let source = std::fs::read_to_string(sources.join(format!("{name}.java"))).unwrap();
            write(&folder.path().join(format!("{name}.java")), with_assertions(name, &source, claims));
        }
        for name in ["Oracle.java", "Probe.java", "Verifier.java"] {
            std::fs::copy(Path::new(ORACLE).join(name), folder.path().join(name)).unwrap();
        }
        let names = folder.path().join("names");
        write(&names, self.0.keys().map(|name| format!("{name}\n")).collect::<String>());
        jvm::compile(folder.path(), folder.path(), "");
        jvm::stdout(jvm::java().arg("-cp").arg(folder.path()).arg("Oracle").arg(names));
        self.0.values().map(BTreeSet::len).sum()
    }
}

/// Each loop and each method's header begins a line of the source.
fn with_assertions(name: &str, source: &str, claims: &BTreeSet<(usize, String)>) -> String {
    let mut lines: Vec<String> = source.lines().map(|line| line.trim().into()).collect();
    let mut on_return: BTreeMap<usize, String> = BTreeMap::new();
    for (number, claim) in claims {
        let label = format!("{name}:{number}: {claim}");
        let line = &mut lines[number - 1];
        let check = |claim| format!("Oracle.holds({}, {label:?})", in_java(claim));
        if let Some(claim) = claim.strip_prefix(RETURNING) {
            *on_return.entry(number - 2).or_default() += &format!("{};", check(claim));
        } else if let Some(start) = ["for (", "while ("].into_iter().find(|start| line.starts_with(start)) {
            let condition = if start == "for (" { line.find(';').unwrap() + 1 } else { start.len() };
            line.insert_str(condition, &format!("{} && ", check(claim)));
        } else {
            line.insert_str(0, &format!("{}; ", check(claim)));
        }
    }
    for (header, checks) in on_return {
        lines[header] = with_wrapper(&lines[header], &checks);
    }
    lines.join("\n")
}

/// Renames the method, and puts one in its place that calls it and then runs the checks.
fn with_wrapper(header: &str, checks: &str) -> String {
    let (front, rest) = header.split_once('(').unwrap();
    let parameters = rest.split(')').next().unwrap().split(',');
    let arguments: Vec<_> = parameters.map(|parameter| parameter.rsplit(' ').next().unwrap()).collect();
    let (mut checks, mut olds) = (checks.to_owned(), String::new());
    while let Some(at) = checks.find("old(") {
        let (place, copy) = (enclosed(&checks[at + 4..]).to_owned(), format!("old${}", olds.len()));
        olds += &format!("var {copy} = Oracle.copy({place}); ");
        checks = checks.replace(&format!("old({place})"), &copy);
    }
    let call = format!("{}$({})", front.rsplit(' ').next().unwrap(), arguments.join(","));
    format!("{header} {olds} var result = {call}; {checks} return result; }} {front}$({rest}")
}

fn in_java(claim: &str) -> String {
    let mut claim = claim.to_owned();
    for (index, input) in generator::INPUTS.iter().enumerate() {
        claim = claim.replace(&format!("old({input})"), &format!("Verifier.inputs[{index}]"));
    }
    // A lambda could not read the loop's variables, and no array here is long.
    while let Some(at) = claim.find(FOR_ALL) {
        let body = enclosed(&claim[at + FOR_ALL.len()..]);
        let all = format!("boolean all$ = true; for (int k$ = 0; k$ < 32; k$++) all$ &= {body}; yield all$;");
        claim
            .replace_range(at..=at + FOR_ALL.len() + body.len(), &format!("(switch (0) {{ default -> {{ {all} }} }})"));
    }
    claim
}

/// The text before the bracket that closes one already open.
fn enclosed(text: &str) -> &str {
    let mut depth = 1;
    let end = text.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth == 0
    });
    &text[..end.unwrap()]
}

#[test]
fn the_invariants_of_programs_written_to_mislead_hold() {
    let (folder, mut printed) = (Path::new("tests/fixtures/invariants"), Printed::default());
    for source in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let proofs = ["exploration,static-analysis", "exploration,induction,summaries"].map(|disabled| {
            support::verify_path(&source, &["--property", "valid-assert", "--effort", "5", "--disable", disabled])
        });
        assert!(proofs.iter().any(|records| records[0]["verdict"] == "safe"), "{}", source.display());
        proofs.iter().for_each(|records| printed.add(&records[0]));
    }
    assert!(printed.assert_on_every_run(folder) >= 5);
}

#[test]
fn no_invariant_is_about_the_driver() {
    let source = "class Main { static int count(String[] all) { int n = 0; for (String it : all) n++; return n; } }";
    let record = support::verify(source, "no-runtime-exception", &["--entry", "Main.count"]);
    assert_eq!(record["verdict"], "safe");
    let invariants = record["proof"]["invariants"].as_array().unwrap();
    assert!(invariants.iter().all(|invariant| invariant["location"]["class"] == "Main"), "{invariants:?}");
}
