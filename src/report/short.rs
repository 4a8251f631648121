//! The report for people on many jobs: each finding once, the totals, and the commonest reasons for no answer.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use console::{style, truncate_str};

use super::findings::{self, Found, Standing};
use super::text::{count, printable};
use super::{Context, Finished, Verdict, assignments, comments, frame, headline, schedule, sequence};
use crate::api::{self, Reason};

const WIDTH: usize = 200;
const MOST_STATEMENTS: usize = 12;
const MOST_ACTIONS: usize = 16;
const MOST_REASONS: usize = 3;

/// `advice` says what would help a job that is unknown for a reason.
pub fn report(jobs: &[Finished], context: &Context, advice: fn(Reason) -> &'static str) -> String {
    let (found, mut lines) = (findings::distinct(jobs, context), Vec::new());
    let with = |standing| found.iter().filter(move |found| found.standing == standing);
    lines.extend(with(Standing::New).flat_map(|found| finding(found, context)));
    if with(Standing::Unchanged).next().is_some() {
        lines.push(format!("{}\n", style("In code that has not changed, which does not fail the check:").bold()));
        lines.extend(with(Standing::Unchanged).flat_map(|found| finding(found, context)));
    }
    lines.push(style(totals(jobs, &found)).bold().to_string());
    lines.extend(reasons(jobs, advice));
    lines.extend(errors(jobs));
    lines.into_iter().map(|line| line + "\n").collect()
}

/// The warnings that every job has, which are about the settings and not about one proof.
pub fn shared_warnings(jobs: &[Finished]) -> impl Iterator<Item = &String> {
    let begun = || jobs.iter().filter(|job| job.verdict() != Verdict::Error).map(|job| &job.outcome.warnings);
    begun().next().into_iter().flatten().filter(move |warning| begun().all(|warnings| warnings.contains(warning)))
}

pub fn totals(jobs: &[Finished], found: &[Found]) -> String {
    let [safe, violation, unknown, error] = [Verdict::Safe, Verdict::Violation, Verdict::Unknown, Verdict::Error]
        .map(|verdict| jobs.iter().filter(|job| job.verdict() == verdict).count());
    let number = |standing| found.iter().filter(|found| found.standing == standing).count();
    let others = [
        (Standing::Unchanged, "in unchanged code"),
        (Standing::Known, "in the baseline"),
        (Standing::Ignored, "ignored"),
    ];
    let others = others.into_iter().filter(|&(standing, _)| number(standing) > 0);
    let others: Vec<_> = others.map(|(standing, what)| format!("{} {what}", number(standing))).collect();
    let others = match others.split_last() {
        Some((last, rest)) => rest.iter().map(|part| format!(", {part}")).chain([format!(", and {last}")]).collect(),
        None => String::new(),
    };
    let (jobs, findings) = (count(jobs.len(), "job"), count(number(Standing::New), "finding"));
    format!("{jobs}: {safe} safe, {violation} violation, {unknown} unknown, {error} error; {findings}{others}")
}

fn one_line(text: &str) -> String {
    truncate_str(&printable(text), WIDTH, "...").into_owned()
}

fn finding(&Found { job, finding, .. }: &Found, context: &Context) -> Vec<String> {
    let location = finding.location.clone().unwrap_or_default();
    let quoted = context.sources.line(&location);
    let place = match quoted {
        Some(_) => format!("{}:{}", context.sources.path(&location).display(), location.line),
        None => frame(&location),
    };
    let mut lines = vec![format!("{}: {}", printable(&place), style(one_line(&headline(finding))).red().bold())];
    lines.extend(
        quoted.map(|text| format!("{} {}", style(format!("{:>5} |", location.line)).dim(), one_line(text.trim()))),
    );

    let (mut statements, call) = (sequence(finding).to_vec(), finding.witness.as_ref().map_or("", |it| &it.call));
    let (mut given, arguments) = (assignments(finding), finding.witness.as_ref().map_or(0, |it| it.arguments.len()));
    if call.is_empty() {
        statements.push(format!("// then {} runs", job.outcome.entry));
    } else if statements.is_empty() {
        statements.push(format!("{call};"));
        given.drain(..arguments.min(given.len()));
    }
    if let Some(hidden @ 2..) = statements.len().checked_sub(MOST_STATEMENTS) {
        let note = format!("// {hidden} more statements, which --format json lists");
        statements.splice(MOST_STATEMENTS / 2..MOST_STATEMENTS / 2 + hidden, [note]);
    }
    statements.extend((!given.is_empty()).then(|| one_line(&format!("// with {}", given.join(", ")))));
    if finding.confirmation() != api::Confirmation::Jvm {
        statements.push("// not replayed on a real JVM".into());
    }
    lines.extend(
        statements.iter().map(|statement| format!("      > {}", printable(&unqualified(statement, &location)))),
    );
    let mut story = schedule::lines(finding);
    if let Some(hidden @ 2..) = story.len().checked_sub(MOST_ACTIONS) {
        story.splice(1..=hidden, [format!("({hidden} earlier steps, which --format json lists)")]);
    }
    lines.extend(story.iter().map(|line| format!("        {}", one_line(line))));
    lines.push(String::new());
    lines
}

/// As code in the package of `place` would write it.
fn unqualified(statement: &str, place: &api::Location) -> String {
    let Some((package, _)) = place.class_name.rsplit_once('.') else { return statement.into() };
    let (prefix, mut pieces) = (format!("{package}."), Vec::new());
    // A literal that has the name, and a package beneath this one, must stay as they are.
    let is_plain = comments::lines(statement)
        .iter()
        .all(|line| line.bare.matches(&prefix).count() == statement.matches(&prefix).count());
    for (index, piece) in statement.split(&prefix).enumerate() {
        let continues_name =
            pieces.last().is_some_and(|it: &&str| it.ends_with(|c: char| c.is_alphanumeric() || c == '.'));
        let is_kept = !is_plain || continues_name || !piece.starts_with(char::is_uppercase);
        pieces.extend((index > 0 && is_kept).then_some(&*prefix));
        pieces.push(piece);
    }
    pieces.concat()
}

fn reasons(jobs: &[Finished], advice: fn(Reason) -> &'static str) -> Vec<String> {
    let mut groups: BTreeMap<(Reason, &str), Vec<&Finished>> = BTreeMap::new();
    for (job, unknown) in jobs.iter().filter_map(|job| Some((job, job.outcome.unknown.as_ref()?))) {
        // These name a call, and each call needs a setting of its own.
        let detail = if unknown.reason() == Reason::ContextLoss { &*unknown.detail } else { "" };
        groups.entry((unknown.reason(), detail)).or_default().push(job);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, jobs)| Reverse(jobs.len()));
    let describe = |((reason, _), jobs): ((Reason, &str), Vec<&Finished>)| {
        let (word, detail) = jobs[0].reason().unwrap_or_default();
        let example = format!("  {} unknown ({word}), such as {}", jobs.len(), printable(&jobs[0].outcome.entry));
        [example, format!("    {}", style(one_line(detail)).dim()), format!("    next: {}", advice(reason))]
    };
    groups.into_iter().take(MOST_REASONS).flat_map(describe).collect()
}

fn errors(jobs: &[Finished]) -> Vec<String> {
    let mut groups: BTreeMap<&str, Vec<&Finished>> = BTreeMap::new();
    for (job, error) in jobs.iter().filter_map(|job| Some((job, job.outcome.error.as_ref()?))) {
        groups.entry(&error.message).or_default().push(job);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(_, jobs)| Reverse(jobs.len()));
    let describe = |(message, jobs): (&str, Vec<&Finished>)| {
        let text = format!("{}, such as {}: {message}", count(jobs.len(), "error"), jobs[0].outcome.entry);
        text.lines().map(|line| format!("  {}", printable(line))).collect::<Vec<_>>()
    };
    groups.into_iter().take(MOST_REASONS).flat_map(describe).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_classes_of_the_same_package_lose_its_name() {
        let place = api::Location { class_name: "a.b.C".into(), ..api::Location::default() };
        assert_eq!(
            unqualified("a.b.C.f(new a.b.D(), a.b.c.E.X, x.a.b.F.X);", &place),
            "C.f(new D(), a.b.c.E.X, x.a.b.F.X);"
        );
        assert_eq!(unqualified("a.b.C.f(\"a.b.C\");", &place), "a.b.C.f(\"a.b.C\");");
    }
}
