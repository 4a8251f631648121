//! Moves the line numbers in a reused outcome to where their code is today.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::api;
use crate::program::reliance::{MethodName, Question, Questions};
use crate::run::Build;

/// Ties a line that an outcome names to a method, whose code is the same whenever the outcome is reused.
#[derive(Serialize, Deserialize)]
pub struct Anchor {
    file: String,
    line: u32,
    method: MethodName,
    /// How many of the method's lines come before it.
    rank: usize,
}

/// A line of a source. Prose names only the file, and a location its class too.
#[derive(Clone, Copy)]
struct Place<'a> {
    class: Option<&'a str>,
    file: &'a str,
    line: u32,
}

pub fn anchors(build: &Build, questions: &Questions, outcome: &mut api::Outcome) -> Vec<Anchor> {
    let mut named: FxHashMap<String, BTreeSet<u32>> = FxHashMap::default();
    renumber(outcome, &mut |place| {
        named.entry(place.file.into()).or_default().insert(place.line);
        place.line
    });
    let mut anchors = Vec::new();
    for question in questions {
        let Question::Code(method) = question else { continue };
        let Some(wanted) = build.source_file(&method.class).and_then(|file| named.get(&file)) else { continue };
        let (file, lines) = build.lines(method).unwrap_or_default();
        let found = lines.into_iter().enumerate().filter(|(_, line)| wanted.contains(line));
        anchors.extend(found.map(|(rank, line)| Anchor { file: file.clone(), line, method: method.clone(), rank }));
    }
    anchors
}

/// Fails if a line's code now lies on several lines. One without an anchor is the JDK's, and stays.
pub fn move_to(build: &Build, anchors: &[Anchor], outcome: &mut api::Outcome) -> Option<()> {
    let today = |anchor: &Anchor| build.lines(&anchor.method)?.1.get(anchor.rank).copied();
    let moved: Vec<(&Anchor, u32)> = anchors.iter().map(|it| Some((it, today(it)?))).collect::<Option<_>>()?;
    let mut is_certain = true;
    renumber(outcome, &mut |place| {
        let is_there = |anchor: &Anchor| {
            (&*anchor.file, anchor.line) == (place.file, place.line)
                && place.class.is_none_or(|class| class.replace('.', "/") == anchor.method.class)
        };
        let lines: BTreeSet<u32> = moved.iter().filter(|(anchor, _)| is_there(anchor)).map(|&(_, line)| line).collect();
        is_certain &= lines.len() <= 1;
        lines.first().copied().unwrap_or(place.line)
    });
    is_certain.then_some(())
}

fn renumber(outcome: &mut api::Outcome, line_of: &mut dyn FnMut(Place) -> u32) {
    let api::Outcome { proof, findings, unknown, assumptions, warnings, examples, .. } = outcome;
    let mut locations: Vec<&mut api::Location> = Vec::new();
    let mut witnesses: Vec<&mut api::Witness> = examples.iter_mut().collect();
    let mut prose: Vec<&mut String> = assumptions.iter_mut().chain(warnings).collect();
    for api::Finding { location, stack, witness, message, .. } in findings {
        // That of a race names its places.
        prose.extend(message.as_mut().filter(|_| witness.as_ref().is_some_and(|it| it.schedule.is_some())));
        locations.extend(location.iter_mut().chain(stack));
        witnesses.extend(witness);
    }
    if let Some(api::Unknown { detail, location, .. }) = unknown {
        prose.push(detail);
        locations.extend(location);
    }
    locations.extend(proof.iter_mut().flat_map(|proof| &mut proof.invariants).flat_map(|it| &mut it.location));
    for api::Witness { inputs, schedule, .. } in witnesses {
        let actions = schedule.iter_mut().flat_map(|it| &mut it.turns).flat_map(|turn| &mut turn.actions);
        locations
            .extend(inputs.iter_mut().flat_map(|it| &mut it.location).chain(actions.flat_map(|it| &mut it.location)));
    }
    for api::Location { class_name, file, line, .. } in locations {
        *line = line_of(Place { class: Some(class_name), file, line: *line });
    }
    prose.into_iter().for_each(|text| *text = renumber_prose(text, line_of));
}

/// Finds places such as `Dates.java:12`.
fn renumber_prose(text: &str, line_of: &mut dyn FnMut(Place) -> u32) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once(':') {
        let file = before.rsplit([' ', '(']).next().unwrap_or_default();
        let (digits, after) = after.split_at(after.find(|c: char| !c.is_ascii_digit()).unwrap_or(after.len()));
        let line = digits.parse().ok().filter(|_| file.contains('.'));
        let line = line.map(|line| line_of(Place { class: None, file, line }).to_string());
        result.extend([before, ":", line.as_deref().unwrap_or(digits)]);
        rest = after;
    }
    result + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_places_in_prose_are_renumbered() {
        let text = "a gap: at 12:05, A.java:9 (needed at B.kt:10) and A.java:";
        let moved = renumber_prose(text, &mut |place| place.line + place.file.len() as u32);
        assert_eq!(moved, "a gap: at 12:05, A.java:15 (needed at B.kt:14) and A.java:");
    }
}
