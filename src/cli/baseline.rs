//! The baseline: the findings that a project lives with, and the digests of the code that it had then.
//!
//! Each line stands by itself and the lines are sorted, so that the changes of two branches merge.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use super::results;
use crate::api;
use crate::client::{Result, about, read_text};
use crate::report::findings::{self, Standing};
use crate::report::text::printable;
use crate::report::{Context, Finished, Verdict};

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

impl Baseline {
    /// Reads what `write` wrote, or JSON results.
    pub fn read(path: &Path) -> Result<Self> {
        let (text, mut baseline) = (read_text(path)?, Self::default());
        if text.trim_start().starts_with('{') {
            for row in results::parse(&text, path)? {
                let known = |it: results::Finding| Known {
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

    pub fn write(&self, path: &Path) -> Result<()> {
        let findings =
            self.findings.iter().map(|it| format!("{} finding {} {}", it.entry, it.exception, it.fingerprint));
        let code = self.code.iter().map(|(name, digest)| format!("{name} code {digest}"));
        let lines: BTreeSet<_> = findings.chain(code).map(|line| printable(&line) + "\n").collect();
        std::fs::write(path, HEADER.to_owned() + &String::from_iter(lines)).map_err(about(path))
    }
}

fn class_of(method: &str) -> &str {
    method.split('(').next().and_then(|name| name.rsplit_once('.')).map_or("", |(class, _)| class)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_back_however_it_was_saved_or_merged() {
        let known = Known { entry: "a.B.does it(int)".into(), exception: "a.E".into(), fingerprint: "0f".into() };
        let baseline = Baseline { findings: [known].into(), code: [("a.B.code(I)V".into(), "12ab".into())].into() };
        let file = tempfile::NamedTempFile::new().unwrap();
        baseline.write(file.path()).unwrap();
        let text = std::fs::read_to_string(&file).unwrap();
        for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', " \r\n\r\n")), text.repeat(2)] {
            std::fs::write(&file, saved).unwrap();
            assert_eq!(Baseline::read(file.path()).unwrap(), baseline);
        }
        std::fs::write(&file, format!("{text}<<<<<<< HEAD\n")).unwrap();
        assert!(Baseline::read(file.path()).unwrap_err().contains(":4: "));
    }
}
