//! SARIF 2.1.0, for code review tools.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{Context, Finished, Verdict, frame, property_name, sentence};
use crate::api::{self, Property};

pub fn log(jobs: &[Finished], context: &Context) -> String {
    let mut told = HashSet::new();
    let (mut results, mut notifications) = (Vec::new(), Vec::new());
    for job in jobs {
        let new =
            job.outcome.findings.iter().filter(|&one| told.insert((one.location.as_ref().map(frame), &one.exception)));
        results.extend(new.filter(|one| !context.is_known(one)).map(|one| result(job, one, context)));
        notifications.extend(notification(job, context));
    }
    let rule = |property, text| json!({ "id": property_name(property), "shortDescription": { "text": text } });
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "Cupper",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": [
                    rule(Property::ValidAssert, "An assertion can fail."),
                    rule(Property::NoRuntimeException, "A RuntimeException can leave the method."),
                ],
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

fn result(job: &Finished, finding: &api::Finding, context: &Context) -> Value {
    let frames = finding.stack.iter().map(|frame| json!({ "location": location(frame, context) }));
    json!({
        "ruleId": job.property(),
        "level": "error",
        "message": message(&sentence(finding, &job.outcome.entry)),
        "locations": finding.location.iter().map(|place| location(place, context)).collect::<Value>(),
        "stacks": [{ "frames": frames.collect::<Value>() }],
        "partialFingerprints": { "cupper/v1": context.fingerprint(finding) },
    })
}

/// A job without an answer is no finding, but must not pass for a clean result.
fn notification(job: &Finished, context: &Context) -> Option<Value> {
    let (reason, detail) = job.reason()?;
    let places = job.outcome.unknown.iter().flat_map(|unknown| &unknown.location);
    Some(json!({
        "level": if job.verdict() == Verdict::Error { "error" } else { "warning" },
        "message": message(&format!("{} of {} is undecided ({reason}): {detail}", job.property(), job.outcome.entry)),
        "locations": places.map(|place| location(place, context)).collect::<Value>(),
    }))
}

/// In a message, brackets would begin a link (section 3.11.6 of the standard).
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "\\](") })
}

fn location(location: &api::Location, context: &Context) -> Value {
    let name = format!("{}.{}", location.class_name, location.method);
    let mut value = json!({ "logicalLocations": [{ "fullyQualifiedName": name, "kind": "member" }] });
    let path = context.sources.path(location);
    if let Ok(url) = url::Url::from_file_path(std::path::Path::new("/").join(&path))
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
