//! One JSON object per job. Scripts rely on the keys: add to them, and never change one.

use serde_json::{Value, json};

use super::findings::Standing;
use super::{Context, Finished, word};
use crate::api::{self, value::Kind};

/// A line for each job. The first of a run also has its code, so that the lines serve as a baseline.
pub fn lines(jobs: &[Finished], run: Option<&api::Run>, context: &Context) -> String {
    let mut records: Vec<_> = jobs.iter().map(|job| record(job, context)).collect();
    if let Some((first, run)) = records.first_mut().zip(run) {
        first["code"] = run.code.iter().map(|code| json!([code.name, code.digest])).collect();
    }
    records.iter().map(|record| format!("{record}\n")).collect()
}

pub fn record(job: &Finished, context: &Context) -> Value {
    let outcome = &job.outcome;
    let findings: Vec<Value> = outcome.findings.iter().map(|one| finding(one, context)).collect();
    let first = findings.first().cloned().unwrap_or_else(|| json!({ "inputs": [] }));
    let (reason, detail) = job.reason().unzip();
    let place = outcome.unknown.as_ref().and_then(|unknown| unknown.location.as_ref()).map(location);
    let statistics = outcome.statistics.unwrap_or_default();
    let limits = job.spec.limits.unwrap_or_default();
    let versions = outcome.versions.clone().unwrap_or_default();
    json!({
        "task": context.task,
        "entry": outcome.entry,
        "property": job.property(),
        "verdict": job.verdict(),
        "reason": reason,
        "detail": detail,
        "next_step": job.next_step(),
        "location": place.as_ref().unwrap_or(&first["location"]),
        "inputs": first["inputs"],
        "confirmation": first["confirmation"],
        "findings": findings,
        "proof": outcome.proof.as_ref().map(proof),
        "assumptions": outcome.assumptions,
        "warnings": outcome.warnings,
        "wall_seconds": outcome.wall_seconds,
        "compile_seconds": outcome.compile_seconds,
        "solver_calls": statistics.solver_calls,
        "statistics": {
            "instructions": statistics.instructions,
            "branches": statistics.branches,
            "paths": statistics.paths,
            "abnormal_paths": statistics.abnormal_paths,
            "merges": statistics.merges,
            "pruned": statistics.pruned,
            "queries": statistics.queries,
            "cache_hits": statistics.cache_hits,
            "solver_seconds": statistics.solver_seconds,
            "effort": statistics.effort,
        },
        "limits": { "timeout_seconds": limits.timeout_seconds, "effort": limits.effort, "memory_bytes": limits.memory_bytes },
        "disabled": job.spec.disabled_features,
        "versions": { "cupper": versions.cupper, "z3": versions.z3, "jdk": versions.jdk },
    })
}

fn location(location: &api::Location) -> Value {
    json!({ "class": location.class_name, "method": location.method, "file": location.file, "line": location.line })
}

fn proof(proof: &api::Proof) -> Value {
    let invariant = |one: &api::Invariant| json!({ "location": one.location.as_ref().map(location), "text": one.text });
    json!({
        "method": word(proof.method().as_str_name(), "PROOF_METHOD_"),
        "invariants": proof.invariants.iter().map(invariant).collect::<Value>(),
    })
}

fn finding(finding: &api::Finding, context: &Context) -> Value {
    let witness = finding.witness.clone().unwrap_or_default();
    let argument = |one: &api::Argument| json!({ "name": one.name, "java": one.java, "source": "parameter" });
    json!({
        "exception": finding.exception,
        "message": finding.message,
        "location": finding.location.as_ref().map(location),
        "stack": finding.stack.iter().map(location).collect::<Value>(),
        "inputs": witness.arguments.iter().map(argument).chain(witness.inputs.iter().map(input)).collect::<Value>(),
        "call": Some(witness.call).filter(|call| !call.is_empty()),
        "steps": witness.steps,
        "schedule": witness.schedule.as_ref().map(schedule),
        "difference": finding.difference.as_ref().map(|it| json!({ "old": it.old, "new": it.new })),
        "uses_files": witness.uses_files,
        "beyond_rows": witness.beyond_rows,
        "confirmation": word(finding.confirmation().as_str_name(), "CONFIRMATION_"),
        "rank": if finding.rank() == api::Rank::Low { "low" } else { "normal" },
        "fingerprint": context.fingerprint(finding),
        "known": context.is_known(finding),
        "changed": context.changed.bears_on(finding),
        "ignored": context.standing(finding) == Standing::Ignored,
    })
}

fn schedule(schedule: &api::Schedule) -> Value {
    let action =
        |one: &api::schedule::Action| json!({ "location": one.location.as_ref().map(location), "text": one.text });
    let turn = |one: &api::schedule::Turn| json!({ "thread": one.thread, "actions": one.actions.iter().map(action).collect::<Value>() });
    json!({ "threads": schedule.threads, "turns": schedule.turns.iter().map(turn).collect::<Value>() })
}

fn input(input: &api::Input) -> Value {
    let (kind, value) = input.value.as_ref().and_then(|value| value.kind.as_ref()).map(typed).unzip();
    json!({
        "name": input.name,
        "java": input.java,
        "source": word(input.source().as_str_name(), "INPUT_SOURCE_"),
        "type": kind,
        "value": value,
        "location": input.location.as_ref().map(location),
    })
}

/// The value is null where JSON has no form for it: NaN, the infinities and lone surrogates.
fn typed(kind: &Kind) -> (&'static str, Value) {
    match *kind {
        Kind::BooleanValue(value) => ("boolean", json!(value)),
        Kind::ByteValue(value) => ("byte", json!(value)),
        Kind::CharValue(value) => ("char", json!(value)),
        Kind::ShortValue(value) => ("short", json!(value)),
        Kind::IntValue(value) => ("int", json!(value)),
        Kind::LongValue(value) => ("long", json!(value)),
        Kind::FloatBits(bits) => ("float", json!(f32::from_bits(bits))),
        Kind::DoubleBits(bits) => ("double", json!(f64::from_bits(bits))),
        Kind::StringValue(ref text) => {
            let units: Vec<u16> = text.units.iter().map(|&unit| unit as u16).collect();
            ("String", json!(String::from_utf16(&units).ok()))
        }
    }
}
