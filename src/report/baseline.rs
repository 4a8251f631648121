//! The baseline: the findings that a project lives with, and the digests of the code that it had then.
//!
//! Each line stands by itself and the lines are sorted, so that the changes of two branches merge.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::Deserialize;

use super::findings::{self, Standing};
use super::text::printable;
use super::{Context, Finished, Verdict};
use crate::api;

const HEADER: &str =
    "# Written by `cupper check --write-baseline`. Neither the order of the lines nor repeats matter.\n";

#[derive(Debug, Default, PartialEq)]
pub struct Baseline {
    findings: BTreeSet<Known>,
    /// Names and digests.
    code: BTreeSet<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Known {
    entry: String,
    exception: String,
    fingerprint: String,
}

/// What a baseline needs of a line of JSON results.
#[derive(Deserialize)]
struct Record {
    entry: String,
    #[serde(default)]
    findings: Vec<RecordedFinding>,
    #[serde(default)]
    code: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct RecordedFinding {
    exception: String,
    fingerprint: String,
}

impl Baseline {
    /// Where it is, unless a setting says otherwise.
    pub const FILE: &str = "cupper-baseline.txt";

    /// Reads what `text` gave, or JSON results. `path` is for messages.
    pub fn parse(text: &str, path: &Path) -> Result<Self, String> {
        let mut baseline = Self::default();
        if text.trim_start().starts_with('{') {
            for row in serde_json::Deserializer::from_str(text).into_iter() {
                let row: Record =
                    row.map_err(|error| format!("{} does not hold Cupper's JSON results: {error}", path.display()))?;
                let known = |it: RecordedFinding| Known {
                    entry: row.entry.clone(),
                    exception: it.exception,
                    fingerprint: it.fingerprint,
                };
                baseline.findings.extend(row.findings.into_iter().map(known));
                baseline.code.extend(row.code);
            }
            return Ok(baseline);
        }
        for (number, line) in (1..).zip(text.lines()) {
            let is_digest = |word: &str| word.bytes().all(|digit| digit.is_ascii_hexdigit());
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                [] => {}
                [first, ..] if first.starts_with('#') => {}
                [ref name @ .., "code", digest] if is_digest(digest) => {
                    baseline.code.insert((name.join(" "), digest.into()));
                }
                [ref entry @ .., "finding", exception, fingerprint] if is_digest(fingerprint) => {
                    let (exception, fingerprint) = (exception.into(), fingerprint.into());
                    baseline.findings.insert(Known { entry: entry.join(" "), exception, fingerprint });
                }
                _ => {
                    let advice = "after a merge conflict, keep the lines of both sides";
                    return Err(format!(
                        "{}:{number}: this is no line of a baseline, nor JSON; {advice}",
                        path.display()
                    ));
                }
            }
        }
        Ok(baseline)
    }

    pub fn fingerprints(&self) -> HashSet<String> {
        self.findings.iter().map(|known| known.fingerprint.clone()).collect()
    }

    pub fn code(&self) -> Vec<api::Code> {
        let code = |(name, digest): &(String, String)| api::Code {
            name: name.clone(),
            digest: digest.clone(),
            changed: false,
        };
        self.code.iter().map(code).collect()
    }

    /// The baseline of a run. A finding of this one that the run lacks stays only if a shallower search may have missed
    /// it: its entry is unknown, and its class is as it was.
    pub fn after(&self, run: &api::Run, jobs: &[Finished], context: &Context) -> Self {
        let code: BTreeSet<_> = run.code.iter().map(|code| (code.name.clone(), code.digest.clone())).collect();
        let changed: HashSet<_> = code.symmetric_difference(&self.code).map(|(name, _)| class_of(name)).collect();
        let unknown = jobs.iter().filter(|job| job.verdict() == Verdict::Unknown);
        let unknown: HashSet<_> = unknown.map(|job| &job.outcome.entry).collect();

        let found = findings::distinct(jobs, context).into_iter().filter(|found| found.standing != Standing::Ignored);
        let found = found.map(|found| Known {
            entry: found.job.outcome.entry.clone(),
            exception: found.finding.exception.clone(),
            fingerprint: context.fingerprint(found.finding),
        });
        let mut findings: Vec<_> = found.collect();
        let seen: HashSet<_> = findings.iter().map(|known| known.fingerprint.clone()).collect();
        let may_be_missed =
            |known: &&Known| unknown.contains(&known.entry) && !changed.contains(class_of(&known.entry));
        findings
            .extend(self.findings.iter().filter(|it| !seen.contains(&it.fingerprint)).filter(may_be_missed).cloned());
        Self { findings: findings.into_iter().collect(), code }
    }

    pub fn text(&self) -> String {
        let findings =
            self.findings.iter().map(|it| format!("{} finding {} {}", it.entry, it.exception, it.fingerprint));
        let code = self.code.iter().map(|(name, digest)| format!("{name} code {digest}"));
        let lines: BTreeSet<_> = findings.chain(code).map(|line| printable(&line) + "\n").collect();
        HEADER.to_owned() + &String::from_iter(lines)
    }
}

fn class_of(method: &str) -> &str {
    method.split('(').next().and_then(|name| name.rsplit_once('.')).map_or("", |(class, _)| class)
}
