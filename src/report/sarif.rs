//! SARIF 2.1.0, for code review tools, within the limits of GitHub's code scanning.

use std::path::Path;

use serde_json::{Value, json};

use super::findings::{self, Found, Standing};
use super::{Context, Finished, Sources, Verdict, property_name, schedule, sentence};
use crate::api::{self, Property};

/// GitHub shows no more results than this, and takes a file of at most 10 MB once compressed.
const MOST_RESULTS: usize = 5000;
const MOST_FRAMES: usize = 100;
const MOST_NOTIFICATIONS: usize = 1000;
const MOST_MESSAGE_CHARS: usize = 1000;

/// Each with its name, and what breaks it.
const RULES: &[(Property, &str, &str)] = &[
    (Property::ValidAssert, "FailingAssertion", "An assertion can fail."),
    (Property::NoRuntimeException, "UncaughtRuntimeException", "A RuntimeException can leave the method."),
    (Property::TestPasses, "FailingTest", "A test can fail."),
    (Property::NoDeadlock, "Deadlock", "Threads can wait for ever."),
    (Property::NoDataRace, "DataRace", "Two threads can access a variable in no order, and one writes it."),
    (Property::ThreadSafe, "NotThreadSafe", "Calls from two threads can give results that no order of them gives."),
    (Property::Termination, "NeverEnds", "A loop or a recursion can go on without end."),
    (Property::ObjectLaws, "BrokenLaw", "equals, hashCode, compareTo or compare can break its contract."),
    (Property::SameBehaviour, "ChangedBehaviour", "The method can behave differently from its old version."),
];
const HELP: &str = "The message has the inputs and calls that fail. Fix the code, or reject such inputs on purpose. \
    If they cannot occur, `cupper check` heeds the comment `// cupper: ignore REASON` on the line or the method.";

pub fn log(jobs: &[Finished], context: &Context) -> String {
    let found = findings::distinct(jobs, context).into_iter().filter(|found| found.standing <= Standing::Unchanged);
    let results: Value = found.take(MOST_RESULTS).map(|found| result(&found, context)).collect();
    let notifications: Value =
        jobs.iter().filter_map(|job| notification(job, context)).take(MOST_NOTIFICATIONS).collect();
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Cupper",
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().map(rule).collect::<Value>(),
            } },
            "invocations": [{
                "executionSuccessful": jobs.iter().all(|job| job.verdict() != Verdict::Error),
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
        }],
    });
    format!("{log:#}\n")
}

fn rule(&(property, name, text): &(Property, &str, &str)) -> Value {
    json!({
        "id": property_name(property),
        "name": name,
        "shortDescription": { "text": text },
        "fullDescription": { "text": format!("{text} Cupper has found inputs for which it does.") },
        "help": { "text": HELP, "markdown": HELP },
        "defaultConfiguration": { "level": "error" },
        "properties": { "tags": ["correctness"], "precision": "very-high", "problem.severity": "error" },
    })
}

fn result(&Found { job, finding, standing }: &Found, context: &Context) -> Value {
    let frames = finding.stack.iter().take(MOST_FRAMES).map(|frame| json!({ "location": location(frame, context) }));
    let fingerprint = context.fingerprint(finding);
    let mut result = json!({
        "ruleId": job.property(),
        "level": if standing == Standing::New { "error" } else { "note" },
        "message": message(&sentence(finding, &job.outcome.entry)),
        "locations": finding.location.iter().map(|place| file_location(place, context)).collect::<Value>(),
        "stacks": [{ "frames": frames.collect::<Value>() }],
        "partialFingerprints": { "cupper/v1": fingerprint, "primaryLocationLineHash": format!("{fingerprint}:1") },
    });
    if let Some(schedule) = schedule::of(finding) {
        result["codeFlows"] = json!([{ "threadFlows": thread_flows(schedule, context) }]);
    } else if let steps @ [_, ..] = &flow(finding, context)[..] {
        result["codeFlows"] = json!([{ "threadFlows": [{ "locations": steps }] }]);
    }
    result
}

/// A flow for each thread, whose steps are numbered across all of them.
fn thread_flows(schedule: &api::Schedule, context: &Context) -> Value {
    let actions: Vec<_> = schedule::actions(schedule).zip(1..).take(MOST_FRAMES).collect();
    let flow = |name: &String| {
        let step = |&((_, action), order): &((&str, &api::schedule::Action), usize)| {
            let mut place = file_location(&action.location.clone().unwrap_or_default(), context);
            place["message"] = message(&format!("{name} {}", action.text));
            json!({ "location": place, "executionOrder": order })
        };
        let steps: Vec<_> = actions.iter().filter(|((thread, _), _)| thread == name).map(step).collect();
        (!steps.is_empty()).then(|| json!({ "id": name, "locations": steps }))
    };
    schedule.threads.iter().collect::<std::collections::BTreeSet<_>>().into_iter().filter_map(flow).collect()
}

/// The calls from the entry to the failure, as far as they lie in the program's sources.
fn flow(finding: &api::Finding, context: &Context) -> Vec<Value> {
    let is_shown = |at: &api::Location| context.sources.find(at).is_some() || Some(at) == finding.location.as_ref();
    let frames = finding.stack.iter().enumerate().filter(|(_, at)| is_shown(at)).take(MOST_FRAMES);
    let step = |(depth, at): (usize, &api::Location)| {
        let text = match depth.checked_sub(1).map(|inner| &finding.stack[inner]) {
            Some(callee) => format!("{} calls {}.{}", at.method, callee.class_name, callee.method),
            None => format!("{} throws {}", at.method, finding.exception),
        };
        let mut place = file_location(at, context);
        place["message"] = message(&text);
        json!({ "location": place })
    };
    let mut steps: Vec<_> = frames.map(step).collect();
    steps.reverse();
    steps
}

/// GitHub refuses a result without a file, so a class without debug information is given the likeliest.
fn file_location(at: &api::Location, context: &Context) -> Value {
    location(&api::Location { line: at.line.max(1), ..Sources::with_file(at) }, context)
}

/// A job without an answer is no finding, but must not pass for a clean result.
fn notification(job: &Finished, context: &Context) -> Option<Value> {
    let (reason, detail) = job.reason()?;
    let detail = job.next_step().map_or(detail.into(), |step| format!("{detail}. Next: {step}"));
    let places = job.outcome.unknown.iter().flat_map(|unknown| &unknown.location);
    Some(json!({
        "level": if job.verdict() == Verdict::Error { "error" } else { "warning" },
        "message": message(&format!("{} of {} is undecided ({reason}): {detail}", job.property(), job.outcome.entry)),
        "locations": places.map(|place| location(place, context)).collect::<Value>(),
    }))
}

/// In a message, brackets would begin a link (section 3.11.6 of the standard).
fn message(text: &str) -> Value {
    let text = console::truncate_str(text, MOST_MESSAGE_CHARS, "...");
    json!({ "text": text.replace("](", "\\](") })
}

fn location(location: &api::Location, context: &Context) -> Value {
    let name = format!("{}.{}", location.class_name, location.method);
    let mut value = json!({ "logicalLocations": [{ "fullyQualifiedName": name, "kind": "member" }] });
    let in_repository = |root: &Path| {
        Some(context.sources.find(location)?.path.canonicalize().ok()?.strip_prefix(root).ok()?.to_owned())
    };
    let path = context.repository.as_deref().and_then(in_repository).unwrap_or_else(|| context.sources.path(location));
    if let Ok(url) = url::Url::from_file_path(Path::new("/").join(&path))
        && !location.file.is_empty()
    {
        let uri = if path.is_absolute() { url.as_str() } else { &url.path()[1..] };
        value["physicalLocation"] =
            json!({ "artifactLocation": { "uri": uri.replace('[', "%5B").replace(']', "%5D") } });
        if location.line > 0 {
            value["physicalLocation"]["region"] = json!({ "startLine": location.line });
        }
    }
    value
}
