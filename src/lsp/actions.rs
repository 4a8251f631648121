//! The code actions: insert the failing test, add an ignore comment, and search deeper.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::check::DEFAULT_BUDGET;
use super::document::Document;
use super::marks::{self, Marked};
use super::{Session, VERIFY_COMMAND};
use crate::report::junit;

/// A deeper search gets this many times the effort of the last, which has had about half of its run's budget.
const DEEPER: f64 = 8.0;

/// Those for the findings and the undecided methods on these lines.
pub fn on(session: &Session, document: &Document, lines: RangeInclusive<usize>) -> Vec<Value> {
    let mut actions = Vec::new();
    for marked in marks::findings(document).iter().filter(|marked| lines.contains(&marked.line)) {
        actions.extend(insert_test(document, marked).filter(|_| session.editor.can_create_files()));
        actions.push(ignore(document, marked.line));
    }
    for job in document.jobs() {
        if job.may_go_deeper() && lines.contains(&marks::declaration(document, &job)) {
            let budget = job.spec.limits.unwrap_or_default().effort().max(DEFAULT_BUDGET / 2.0) * DEEPER;
            let (title, arguments) = ("Search deeper", json!([document.uri, job.spec.entry, budget]));
            let command = json!({ "title": title, "command": VERIFY_COMMAND, "arguments": arguments });
            actions.push(json!({ "title": title, "kind": "quickfix", "command": command }));
        }
    }
    actions.dedup_by(|a, b| a["title"] == b["title"]);
    actions
}

fn insertion(line: usize, text: &str) -> Value {
    let start = json!({ "line": line, "character": 0 });
    json!({ "range": { "start": start, "end": start }, "newText": text })
}

fn ignore(document: &Document, line: usize) -> Value {
    let text = document.line(line);
    let indentation = &text[..text.len() - text.trim_start().len()];
    let line_end = if document.text.contains("\r\n") { "\r\n" } else { "\n" };
    let comment = insertion(line, &format!("{indentation}// cupper: ignore callers never cause this{line_end}"));
    json!({ "title": "Ignore this finding", "kind": "quickfix", "edit": { "changes": { &document.uri: [comment] } } })
}

/// A test class of its own, under a name that is free.
fn insert_test(document: &Document, marked: &Marked) -> Option<Value> {
    let folder = test_folder(document.path.parent()?);
    let path = |class: &str| folder.join(format!("{class}.java"));
    let (class, text) = junit::failing(&marked.job, marked.finding(), |class| !path(class).exists())?;
    let uri = url::Url::from_file_path(path(&class)).ok()?.to_string();
    let create = json!({ "kind": "create", "uri": uri });
    let fill = json!({ "textDocument": { "uri": uri, "version": null }, "edits": [insertion(0, &text)] });
    let title = format!("Insert the failing test {class}");
    Some(json!({ "title": title, "kind": "quickfix", "edit": { "documentChanges": [create, fill] } }))
}

/// Where Maven and Gradle look for the tests of the sources in `folder`, or else `folder` itself.
fn test_folder(folder: &Path) -> PathBuf {
    let root = folder.ancestors().find(|root| root.ends_with("src/main/java"));
    let beside = |root: &Path| Some(root.parent()?.with_file_name("test/java").join(folder.strip_prefix(root).ok()?));
    root.and_then(beside).unwrap_or_else(|| folder.into())
}
