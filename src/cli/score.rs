//! SV-COMP's scoring, and the table of a batch.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::results::Row;
use crate::report::Verdict;
use crate::report::text::count;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Label {
    Safe,
    Violation,
    /// Labelled safe, and known to fail.
    Disputed,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Judgement {
    Right,
    Wrong,
    /// A real JVM fails where the label says safe.
    Disputed,
    Undecided,
    Unlabelled,
}

impl Judgement {
    pub fn of(verdict: Verdict, replayed: bool, label: Option<Label>) -> Self {
        match (verdict, label) {
            (Verdict::Unknown | Verdict::Error, _) => Self::Undecided,
            (_, None) => Self::Unlabelled,
            (Verdict::Safe, Some(Label::Safe)) | (Verdict::Violation, Some(Label::Violation)) => Self::Right,
            (Verdict::Violation, Some(label)) if replayed || label == Label::Disputed => Self::Disputed,
            _ => Self::Wrong,
        }
    }

    pub fn points(self, verdict: Verdict) -> i64 {
        match (self, verdict) {
            (Self::Right, Verdict::Safe) => 2,
            (Self::Right | Self::Disputed, _) => 1,
            (Self::Wrong, Verdict::Safe) => -32,
            (Self::Wrong, _) => -16,
            (Self::Undecided | Self::Unlabelled, _) => 0,
        }
    }

    /// Whether the job has an answer that is not known to be wrong.
    pub fn is_solved(self) -> bool {
        !matches!(self, Self::Wrong | Self::Undecided)
    }
}

/// Lists the jobs that need a look, and then the score of each family.
pub fn report(rows: &[Row]) -> String {
    let judged = |judgement| rows.iter().filter(move |row| row.judgement() == judgement);
    let mut text = String::new();
    for (title, judgement) in
        [("Undecided", Judgement::Undecided), ("Disputed", Judgement::Disputed), ("Wrong", Judgement::Wrong)]
    {
        text += &section(title, judged(judgement).map(|row| format!("{}  {}", row.name(), row.describe())).collect());
    }
    let mut causes: BTreeMap<String, usize> = BTreeMap::new();
    judged(Judgement::Undecided).for_each(|row| *causes.entry(row.cause()).or_default() += 1);
    if !causes.is_empty() {
        let causes: Vec<_> = causes.iter().map(|(cause, jobs)| format!("{jobs} {cause}")).collect();
        text += &format!("Undecided by cause: {}\n\n", causes.join(", "));
    }

    if let unlabelled @ 1.. = rows.iter().filter(|row| row.expected.is_none()).count() {
        text += &format!("Not scored: {} without an expected_verdict\n\n", count(unlabelled, "job"));
    }

    let families = families(rows);
    let width = families.keys().map(|name| name.chars().count()).max().unwrap_or(0).max("family".len());
    text += &format!("{:<width$}   jobs  right  disputed  wrong  undecided  points     of   seconds\n", "family");
    let all = ("all".to_owned(), rows.iter().collect());
    text.extend(families.into_iter().chain([all]).map(|(name, rows)| format!("{name:<width$}{}\n", totals(&rows))));
    text
}

/// Nothing if there are no lines.
pub fn section(title: &str, mut lines: Vec<String>) -> String {
    lines.sort();
    if lines.is_empty() { String::new() } else { format!("{title} ({}):\n  {}\n\n", lines.len(), lines.join("\n  ")) }
}

fn totals(rows: &[&Row]) -> String {
    let [right, disputed, wrong, undecided] =
        [Judgement::Right, Judgement::Disputed, Judgement::Wrong, Judgement::Undecided]
            .map(|judgement| rows.iter().filter(|row| row.judgement() == judgement).count());
    let points: i64 = rows.iter().map(|row| row.points()).sum();
    let most: i64 =
        rows.iter().filter_map(|row| row.expected).map(|label| if label == Label::Safe { 2 } else { 1 }).sum();
    let seconds: f64 = rows.iter().map(|row| row.wall_seconds).sum();
    format!("{:>7}{right:>7}{disputed:>10}{wrong:>7}{undecided:>11}{points:>8}{most:>7}{seconds:>10.1}", rows.len())
}

/// A family is the first folder beneath the one that holds all the tasks.
fn families(rows: &[Row]) -> BTreeMap<String, Vec<&Row>> {
    let folder = |row: &Row| {
        let task = Path::new(row.task.as_deref().unwrap_or_default());
        task.canonicalize().unwrap_or_else(|_| task.into()).with_file_name("")
    };
    let folders: Vec<PathBuf> = rows.iter().map(folder).collect();
    let holds_all = |root: &&Path| folders.iter().all(|folder| folder.starts_with(root));
    let root = folders.first().and_then(|first| first.ancestors().find(holds_all)).unwrap_or(Path::new(""));
    let mut families: BTreeMap<String, Vec<&Row>> = BTreeMap::new();
    for (row, folder) in rows.iter().zip(&folders) {
        let name = folder.iter().nth(root.iter().count()).or(root.file_name()).unwrap_or_default();
        families.entry(name.to_string_lossy().into_owned()).or_default().push(row);
    }
    families
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_as_the_competition_does() {
        for (verdict, replayed, label, points) in [
            (Verdict::Safe, false, Some(Label::Safe), 2),
            (Verdict::Violation, true, Some(Label::Violation), 1),
            (Verdict::Violation, true, Some(Label::Safe), 1),
            (Verdict::Violation, false, Some(Label::Safe), -16),
            (Verdict::Safe, false, Some(Label::Violation), -32),
            (Verdict::Safe, false, Some(Label::Disputed), -32),
            (Verdict::Error, false, Some(Label::Safe), 0),
            (Verdict::Safe, false, None, 0),
        ] {
            assert_eq!(Judgement::of(verdict, replayed, label).points(verdict), points, "{verdict} {label:?}");
        }
    }
}
