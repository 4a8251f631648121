//! Reads back the JSON lines that `batch`, `check` and `verify` write.

use std::path::Path;

use serde::Deserialize;

use super::score::{Judgement, Label};
use crate::client::{Result, read_text};
use crate::report::Verdict;
use crate::report::text::printable;

/// What is needed again of one job's line.
#[derive(Deserialize)]
pub struct Row {
    pub task: Option<String>,
    pub entry: String,
    pub property: String,
    pub verdict: Verdict,
    pub wall_seconds: f64,
    reason: Option<String>,
    detail: Option<String>,
    confirmation: Option<String>,
    pub expected: Option<Label>,
    #[serde(default)]
    pub findings: Vec<Finding>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub exception: String,
    inputs: Vec<Input>,
}

#[derive(Deserialize)]
struct Input {
    java: String,
}

impl Row {
    /// Names the job, alike in every run.
    pub fn name(&self) -> String {
        format!("{} {}", self.task.as_ref().unwrap_or(&self.entry), self.property)
    }

    pub fn relabelled(self, expected: Option<Label>) -> Self {
        Self { expected, ..self }
    }

    pub fn judgement(&self) -> Judgement {
        Judgement::of(self.verdict, self.confirmation.as_deref() == Some("jvm"), self.expected)
    }

    pub fn points(&self) -> i64 {
        self.judgement().points(self.verdict)
    }

    /// The reason if there is one, or else the verdict.
    pub fn cause(&self) -> String {
        self.reason.clone().filter(|_| self.verdict == Verdict::Unknown).unwrap_or_else(|| self.verdict.to_string())
    }

    /// The outcome on one line.
    pub fn describe(&self) -> String {
        const WIDTH: usize = 200;
        let finding = self.findings.first().map(|finding| {
            let inputs: Vec<_> = finding.inputs.iter().map(|input| &*input.java).collect();
            format!("{} on ({})", finding.exception, inputs.join(", "))
        });
        let detail = finding.as_deref().or(self.detail.as_deref()).and_then(|detail| detail.lines().next());
        let text = detail.map_or(self.cause(), |detail| format!("{}: {}", self.cause(), printable(detail)));
        console::truncate_str(&text, WIDTH, "...").into_owned()
    }
}

pub fn parse(text: &str, path: &Path) -> Result<Vec<Row>> {
    let rows = serde_json::Deserializer::from_str(text).into_iter().collect::<serde_json::Result<_>>();
    rows.map_err(|error| format!("{} does not hold Cupper's JSON results: {error}", path.display()))
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    parse(&read_text(path)?, path)
}
