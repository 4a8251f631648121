//! JUnit's XML, which most CI systems show: a suite for each class, and a case for each job.

use std::collections::{BTreeMap, HashSet};

use super::findings::{self, Standing};
use super::text::printable;
use super::{Context, Finished, Verdict, frame, headline, sentence};

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Passed,
    Failed,
    Error,
    Skipped,
}

/// A job fails only for a new finding, or if `is_strict` for being unknown.
pub fn report(jobs: &[Finished], context: &Context, is_strict: bool) -> String {
    let new = findings::distinct(jobs, context).into_iter().filter(|found| found.standing == Standing::New);
    let new: HashSet<_> = new.map(|found| findings::identity(found.finding)).collect();
    let mut suites: BTreeMap<&str, Vec<(Status, String)>> = BTreeMap::new();
    for job in jobs {
        let (entry, outcome) = (&job.outcome.entry, &job.outcome);
        let class = entry.split('(').next().and_then(|name| name.rsplit_once('.')).map_or("", |(class, _)| class);
        let is_new = |it: &&_| new.contains(&findings::identity(it)) && context.standing(it) == Standing::New;
        let failures: Vec<_> = outcome.findings.iter().filter(is_new).collect();
        let reason = job.reason().map(|(reason, detail)| escape(&format!("{reason}: {detail}"))).unwrap_or_default();
        let (status, content) = match (job.verdict(), failures.first()) {
            (_, Some(first)) => {
                let lines = failures.iter().flat_map(|finding| {
                    [sentence(finding, entry)]
                        .into_iter()
                        .chain(finding.stack.iter().map(|at| format!("\tat {}", frame(at))))
                });
                let text = lines.map(|line| escape(&line)).collect::<Vec<_>>().join("\n");
                let (message, exception) = (escape(&headline(first)), escape(&first.exception));
                (Status::Failed, format!(r#"<failure message="{message}" type="{exception}">{text}</failure>"#))
            }
            (Verdict::Safe, _) => (Status::Passed, String::new()),
            (Verdict::Violation, _) => (Status::Skipped, r#"<skipped message="its findings are not new"/>"#.into()),
            (Verdict::Error, _) => (Status::Error, format!(r#"<error message="{reason}"/>"#)),
            _ if is_strict && context.fails_strictly(job) => {
                (Status::Failed, format!(r#"<failure message="{reason}"/>"#))
            }
            (Verdict::Unknown, _) => (Status::Skipped, format!(r#"<skipped message="{reason}"/>"#)),
        };
        let name = escape(&format!("{} {}", entry[class.len()..].trim_start_matches('.'), job.property()));
        let attributes = format!(r#"classname="{}" name="{name}" time="{:.3}""#, escape(class), outcome.wall_seconds);
        suites.entry(class).or_default().push((status, format!("    <testcase {attributes}>{content}</testcase>\n")));
    }
    let all = counts(suites.values().flatten());
    let suite = |(class, cases): (&&str, &Vec<(Status, String)>)| {
        let text: String = cases.iter().map(|(_, text)| &**text).collect();
        format!("  <testsuite name=\"{}\" {}>\n{text}  </testsuite>\n", escape(class), counts(cases.iter()))
    };
    let suites: String = suites.iter().map(suite).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"Cupper\" {all}>\n{suites}</testsuites>\n")
}

fn counts<'a>(cases: impl Iterator<Item = &'a (Status, String)> + Clone) -> String {
    let [failures, errors, skipped] = [Status::Failed, Status::Error, Status::Skipped]
        .map(|status| cases.clone().filter(|case| case.0 == status).count());
    format!(r#"tests="{}" failures="{failures}" errors="{errors}" skipped="{skipped}""#, cases.count())
}

/// XML has no form for most control characters, nor for U+FFFE and U+FFFF.
fn escape(text: &str) -> String {
    let escaped =
        printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    escaped.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
