//! A finding's schedule as text, with a column for each thread.

use crate::api;

/// With more threads, each turn is headed by the name of its own.
const MOST_COLUMNS: usize = 4;
const COLUMN: usize = 28;

pub fn of(finding: &api::Finding) -> Option<&api::Schedule> {
    finding.witness.as_ref()?.schedule.as_ref().filter(|schedule| !schedule.turns.is_empty())
}

/// Each action in order, with the name of its thread.
pub fn actions(schedule: &api::Schedule) -> impl Iterator<Item = (&str, &api::schedule::Action)> {
    let name = |turn: &api::schedule::Turn| schedule.threads.get(turn.thread as usize).map_or("", String::as_str);
    schedule.turns.iter().flat_map(move |turn| turn.actions.iter().map(move |action| (name(turn), action)))
}

pub fn lines(finding: &api::Finding) -> Vec<String> {
    let Some(schedule) = of(finding) else { return Vec::new() };
    let has_columns = schedule.threads.len() <= MOST_COLUMNS;
    let head: String = schedule.threads.iter().map(|name| format!("{name:<width$} ", width = COLUMN - 1)).collect();
    let mut lines = Vec::from_iter(has_columns.then(|| head.trim_end().to_owned()));
    let own_file = finding.location.as_ref().map(|at| &at.file);
    for turn in &schedule.turns {
        let indent = if has_columns { COLUMN * turn.thread as usize } else { 2 };
        lines.extend(schedule.threads.get(turn.thread as usize).filter(|_| !has_columns).cloned());
        for action in &turn.actions {
            let at = action.location.clone().unwrap_or_default();
            let file = if Some(&at.file) == own_file { String::new() } else { format!("{}:", at.file) };
            lines.push(format!("{:indent$}{file}{}: {}", "", at.line, action.text));
        }
    }
    lines
}

/// How sure a finding is, if no real JVM has failed as it says.
pub fn unconfirmed(finding: &api::Finding) -> Option<&'static str> {
    match finding.confirmation() {
        api::Confirmation::Jvm => None,
        api::Confirmation::Unforced => Some("its schedule could not be forced on a real JVM"),
        _ if finding.exception == crate::job::Fault::DataRace.to_string() => Some("no run of a JVM can show a race"),
        _ => Some("a replay could not be confined"),
    }
}
