//! The static analysis's part in the conformance test: what the JVM did must lie inside the abstract outcome.

use std::collections::BTreeSet;

use super::analyser::{Analyser, Exits, Step, Stop};
use super::domain::{AbstractState, Value};
use super::{Goal, Tier};
use crate::conformance::Judgement;
use crate::job::InputValue;
use crate::program::MethodId;
use crate::program::descriptor::Storage;
use crate::solver::tests::deadline;

/// A row's argument, and whether the analysis knows its value.
type Argument<'a> = (&'a InputValue, bool);

/// The row assumes that it ends as `summary` says, so it must be able to return. Also gives the methods whose
/// summaries were used.
pub fn judge<'a>(
    goal: &Goal,
    arguments: impl Iterator<Item = Argument<'a>>,
    summary: [i64; 3],
) -> (Judgement, BTreeSet<MethodId>) {
    match analyse(goal, arguments, Some(summary)) {
        Ok((true, summarised)) => (Judgement::Agrees, summarised),
        Ok((false, summarised)) => (Judgement::Disagrees(format!("it rules out the summary {summary:?}")), summarised),
        Err(Stop::Declined(cause)) => (Judgement::GivesUp(cause), BTreeSet::new()),
        Err(Stop::Budget | Stop::Restart) => (Judgement::GivesUp("too much work".into()), BTreeSet::new()),
    }
}

/// The methods whose summaries show that the row never returns; none if it may.
pub fn never_returns<'a>(goal: &Goal, arguments: impl Iterator<Item = Argument<'a>>) -> BTreeSet<MethodId> {
    match analyse(goal, arguments, None) {
        Ok((false, summarised)) => summarised,
        Ok((true, _)) | Err(_) => BTreeSet::new(),
    }
}

fn analyse<'a>(
    goal: &Goal,
    arguments: impl Iterator<Item = Argument<'a>>,
    summary: Option<[i64; 3]>,
) -> Step<(bool, BTreeSet<MethodId>)> {
    let deadline = deadline();
    let mut analyser = Analyser::new(goal, Tier::Quick.precisions()[0], &deadline);
    let (mut state, mut exits) = (AbstractState::new(analyser.supply.clone()), Exits::default());
    let mut values = vec![Value::Null];
    values.extend(
        summary
            .map_or([(); 3].map(|()| Value::any(Storage::Long)), |summary| summary.map(Value::int))
            .map(|value| state.pick(value)),
    );
    for (value, known) in arguments {
        let value = abstraction(&mut analyser, &mut state, value, known)?;
        values.push(state.pick(value));
    }
    analyser.call(state, goal.entry, &values, &mut exits)?;
    let summarised = analyser.summaries.iter().filter(|(_, summary)| summary.is_some()).map(|(&method, _)| method);
    Ok((!exits.returned.is_empty(), summarised.collect()))
}

fn abstraction(analyser: &mut Analyser, state: &mut AbstractState, value: &InputValue, known: bool) -> Step<Value> {
    let (number, storage): (i64, _) = match *value {
        InputValue::Boolean(value) => (value.into(), Storage::Boolean),
        InputValue::Byte(value) => (value.into(), Storage::Byte),
        InputValue::Char(value) => (value.into(), Storage::Char),
        InputValue::Short(value) => (value.into(), Storage::Short),
        InputValue::Int(value) => (value.into(), Storage::Int),
        InputValue::Long(value) => (value, Storage::Long),
        InputValue::Float(_) | InputValue::Double(_) => return Ok(Value::Float),
        InputValue::String(ref units) if known => return analyser.literal(state, units),
        InputValue::String(_) => return Ok(Value::Refs(analyser.library_object(analyser.class("java/lang/String")?))),
    };
    Ok(if known { Value::int(number) } else { Value::any(storage) })
}
