//! What the editor shows in a document: lenses, diagnostics, and the failing values inline.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Value, json};

use super::document::{Document, Method};
use super::{Session, VERIFY_COMMAND};
use crate::api;
use crate::report::findings::Standing;
use crate::report::schedule;
use crate::report::{Finished, Verdict, assignments, sentence};

const ERROR: u8 = 1;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;
const LONGEST_INLINE: usize = 100;

/// A finding on a line of the document.
pub struct Marked {
    pub job: Arc<Finished>,
    /// Among the job's findings.
    pub index: usize,
    /// From zero.
    pub line: usize,
    is_known: bool,
}

impl Marked {
    pub fn finding(&self) -> &api::Finding {
        &self.job.outcome.findings[self.index]
    }
}

/// The line that declares a job's entry.
pub fn declaration(document: &Document, job: &Finished) -> usize {
    let mut methods = document.loaded.get().into_iter().flat_map(|loaded| &loaded.methods);
    methods.find(|method| method.entry == job.spec.entry).map_or(0, |method| method.line)
}

/// Each once, without those that a comment silences.
pub fn findings(document: &Document) -> Vec<Marked> {
    let Some(loaded) = document.loaded.get() else { return Vec::new() };
    let mut all = Vec::new();
    for job in document.jobs() {
        for (index, finding) in job.outcome.findings.iter().enumerate() {
            let place = finding.location.iter().chain(&finding.stack).find(|frame| document.holds(frame));
            let line = place.map_or_else(|| declaration(document, &job), |place| place.line as usize - 1);
            match loaded.context.standing(finding) {
                Standing::Ignored => {}
                standing => all.push(Marked { job: job.clone(), index, line, is_known: standing == Standing::Known }),
            }
        }
    }
    all.sort_by_key(|marked| (marked.is_known, marked.finding().stack.len()));
    let mut told = HashSet::new();
    all.retain(|marked| told.insert((marked.line, marked.finding().exception.clone())));
    all
}

/// None while the file does not compile. A lens's `data` has the verdict, for an editor's own marks.
pub async fn lenses(session: &Session, document: &Document) -> Vec<Value> {
    let lens = |method: &Method| {
        let verdict = document.verdict(&method.entry);
        let title = verdict.map_or("Verify".into(), |verdict| format!("Verify ({verdict})"));
        let command = json!({ "title": title, "command": VERIFY_COMMAND, "arguments": [document.uri, method.entry] });
        json!({ "range": document.range(method.line), "command": command, "data": { "verdict": verdict } })
    };
    document.load(session).await.map(|loaded| loaded.methods.iter().map(lens).collect()).unwrap_or_default()
}

pub fn diagnostics(document: &Document) -> Vec<Value> {
    let of_finding = |marked: Marked| {
        let (severity, note) = if marked.is_known { (INFORMATION, " (in the baseline)") } else { (ERROR, "") };
        let message = sentence(marked.finding(), &marked.job.spec.entry) + note;
        let mut diagnostic = diagnostic(document, marked.line, severity, &marked.job.property(), &message);
        if let Some(schedule) = schedule::of(marked.finding()) {
            diagnostic["relatedInformation"] = turns(document, schedule);
        }
        diagnostic
    };
    let mut told = HashSet::new();
    let of_unknown = |job: Arc<Finished>| {
        let line = declaration(document, &job);
        let (reason, detail) =
            job.reason().filter(|(reason, _)| !job.is_as_far_as_can_be() && told.insert((line, reason.clone())))?;
        let next = match job.next_step() {
            _ if job.may_go_deeper() => ". Next: search deeper, which is a code action".into(),
            step => step.map(|step| format!(". Next: {step}")).unwrap_or_default(),
        };
        let severity = if job.verdict() == Verdict::Error { INFORMATION } else { HINT };
        Some(diagnostic(document, line, severity, &reason, &format!("Undecided ({reason}): {detail}{next}")))
    };
    findings(document).into_iter().map(of_finding).chain(document.jobs().into_iter().filter_map(of_unknown)).collect()
}

/// The actions of a schedule that are in this document, in order.
fn turns(document: &Document, schedule: &api::Schedule) -> Value {
    let related = |((thread, action), number): ((&str, &api::schedule::Action), usize)| {
        let line = action.location.as_ref().filter(|at| document.holds(at))?.line.saturating_sub(1);
        let position = json!({ "line": line, "character": 0 });
        let location = json!({ "uri": document.uri, "range": { "start": position, "end": position } });
        Some(json!({ "location": location, "message": format!("{number}. {thread} {}", action.text) }))
    };
    schedule::actions(schedule).zip(1..).filter_map(related).collect()
}

/// Says why the file could not be checked at all.
pub fn failure(document: &Document, message: &str) -> Value {
    diagnostic(document, 0, INFORMATION, "input", &format!("Not verified: {message}"))
}

fn diagnostic(document: &Document, line: usize, severity: u8, code: &str, message: &str) -> Value {
    json!({ "range": document.range(line), "severity": severity, "source": "cupper", "code": code, "message": message })
}

/// An inlay hint at the end of each failing line.
pub async fn inline_values(session: &Session, document: &Document) -> Vec<Value> {
    let (mut hints, mut lines) = (Vec::new(), HashSet::new());
    for marked in findings(document).into_iter().filter(|marked| lines.insert(marked.line)) {
        let trace = session.service.trace(&marked.job.id, marked.index).await.unwrap_or_default();
        let mut values = variables_of_line(document, marked.line, trace);
        if values.is_empty() {
            values = assignments(marked.finding());
        }
        if !values.is_empty() {
            let label = console::truncate_str(&values.join(", "), LONGEST_INLINE, "…").into_owned();
            hints.push(json!({ "position": document.range(marked.line)["end"], "label": label, "paddingLeft": true }));
        }
    }
    hints
}

/// The variables that a line names, as they are when the failing run is last there.
fn variables_of_line(document: &Document, line: usize, trace: api::Trace) -> Vec<String> {
    let is_there = |at: &api::Location| document.holds(at) && at.line as usize == line + 1;
    let step = trace.steps.into_iter().rfind(|step| step.location.as_ref().is_some_and(is_there));
    let words: HashSet<_> = document.line(line).split(|c: char| !c.is_alphanumeric() && c != '_').collect();
    // A line may name a field without `this`.
    let names_field = |value: &str| words.iter().any(|word| !word.is_empty() && value.contains(&format!("{word} = ")));
    let is_named = |it: &api::Variable| words.contains(&*it.name) || it.name == "this" && names_field(&it.value);
    let mut named: Vec<_> = step.into_iter().flat_map(|step| step.variables).filter(is_named).collect();
    named.sort_by_key(|variable| variable.name == "this");
    named.iter().map(|variable| format!("{} = {}", variable.name, variable.value)).collect()
}
