//! Finished jobs as text, JSON, SARIF, GraphML, JUnit XML and JUnit tests.

pub mod baseline;
pub mod comments;
pub mod download;
pub mod findings;
pub mod graphml;
pub mod json;
pub mod junit;
pub mod junit_xml;
pub mod sarif;
pub mod schedule;
pub mod short;
mod sources;
pub mod text;

use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;

use findings::ChangedCode;
pub use sources::Sources;

use crate::api::{self, Property};
use crate::program::without_numbers;

pub const PROPERTIES: [Property; 2] = [Property::ValidAssert, Property::NoRuntimeException];

/// What reports know besides the jobs.
#[derive(Default)]
pub struct Context {
    pub sources: Sources,
    /// The fingerprints of known findings.
    pub baseline: HashSet<String>,
    /// The path of the task definition.
    pub task: Option<String>,
    pub changed: ChangedCode,
    /// Whether a `// cupper: ignore` comment silences findings.
    pub heeds_comments: bool,
    /// The folder that SARIF's paths start from, if not the current one.
    pub repository: Option<PathBuf>,
}

impl Context {
    /// Names a finding by its method, its exception and the text of its line, so that edits elsewhere keep the name.
    pub fn fingerprint(&self, finding: &api::Finding) -> String {
        let location = finding.location.clone().unwrap_or_default();
        let line: String = self.sources.raw_line(&location).unwrap_or_default().split_whitespace().collect();
        // javac numbers lambdas and anonymous classes in the order it meets them.
        let name = without_numbers(&format!("{}.{}", location.class_name, location.method));
        blake3::hash(format!("{name}\n{}\n{line}", finding.exception).as_bytes()).to_hex()[..16].to_owned()
    }

    pub fn is_known(&self, finding: &api::Finding) -> bool {
        !self.baseline.is_empty() && self.baseline.contains(&self.fingerprint(finding))
    }

    /// Whether a comment silences one of these places.
    pub fn is_ignored<'a>(&self, places: impl IntoIterator<Item = &'a api::Location>) -> bool {
        let is_silenced = |place: &api::Location| {
            let silences = self.sources.find(place).map_or(&[][..], |source| source.silences());
            silences.iter().any(|silence| silence.has_reason && silence.lines.contains(&place.line))
        };
        self.heeds_comments && places.into_iter().any(is_silenced)
    }
}

/// A job that has finished.
pub struct Finished {
    pub id: String,
    /// Without its program.
    pub spec: api::JobSpec,
    pub outcome: api::Outcome,
    pub finish_time: prost_types::Timestamp,
}

impl From<api::Job> for Finished {
    fn from(job: api::Job) -> Self {
        let spec = api::JobSpec { program: None, ..job.spec.unwrap_or_default() };
        let mut outcome = job.outcome.unwrap_or_default();
        if outcome.entry.is_empty() {
            outcome.entry = spec.entry.clone();
        }
        Self { id: job.id, spec, outcome, finish_time: job.finish_time.unwrap_or_default() }
    }
}

impl Finished {
    pub fn property(&self) -> String {
        property_name(self.spec.property())
    }

    pub fn verdict(&self) -> Verdict {
        match self.outcome.verdict() {
            api::Verdict::Safe => Verdict::Safe,
            api::Verdict::Violation => Verdict::Violation,
            api::Verdict::Error => Verdict::Error,
            api::Verdict::Unknown | api::Verdict::Unspecified => Verdict::Unknown,
        }
    }

    /// Why there is no answer: a word, and the details.
    pub fn reason(&self) -> Option<(String, &str)> {
        let unknown =
            self.outcome.unknown.as_ref().map(|why| (word(why.reason().as_str_name(), "REASON_"), &*why.detail));
        let error =
            self.outcome.error.as_ref().map(|why| (word(why.kind().as_str_name(), "ERROR_KIND_"), &*why.message));
        unknown.or(error)
    }

    /// Whether it is unknown for a reason that more effort may overcome.
    pub fn may_go_deeper(&self) -> bool {
        let reason = self.outcome.unknown.as_ref().map(api::Unknown::reason);
        matches!(reason, Some(api::Reason::Timeout | api::Reason::Solver | api::Reason::Bounded))
    }

    /// Whether it is a search of a class's calls that has found nothing. None covers every number of threads and calls.
    pub fn is_as_far_as_can_be(&self) -> bool {
        let is_bounded = self.outcome.unknown.as_ref().is_some_and(|unknown| unknown.reason() == api::Reason::Bounded);
        is_bounded && self.spec.property() == Property::ThreadSafe
    }

    pub fn next_step(&self) -> Option<&'static str> {
        self.outcome.unknown.as_ref().map(|why| next_step(why.reason()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Verdict {
    Safe,
    Violation,
    Unknown,
    Error,
}

/// Whether the entry of such a job is a class, and not a method.
pub fn is_about_class(property: Property) -> bool {
    matches!(property, Property::ThreadSafe | Property::ObjectLaws)
}

pub fn property_name(property: Property) -> String {
    word(property.as_str_name(), "PROPERTY_")
}

/// A property as its file states it.
pub fn specification(property: Property, entry: &str) -> String {
    match property {
        Property::NoRuntimeException => {
            format!("CHECK(init({entry}()), LTL(G ! uncaught(java.lang.RuntimeException)))")
        }
        _ => format!("CHECK( init({entry}()), LTL(G assert) )"),
    }
}

/// `REASON_CONTEXT_LOSS` as `context-loss`.
fn word(name: &str, prefix: &str) -> String {
    name.trim_start_matches(prefix).to_lowercase().replace('_', "-")
}

/// What the user can do about a job without an answer.
pub fn next_step(reason: api::Reason) -> &'static str {
    match reason {
        api::Reason::Timeout | api::Reason::Solver | api::Reason::Unspecified => {
            "raise --timeout or --effort, or check a smaller method with --entry"
        }
        api::Reason::Memory => "raise --memory, or have the method reject very large sizes",
        api::Reason::Bounded => "raise --timeout or --effort to look further, or have the method bound its inputs",
        api::Reason::ContextLoss | api::Reason::Unsupported => {
            "pass --stub with the method that makes this call, or check the code around it with --entry"
        }
        api::Reason::PrecisionLoss => "pass the value in as a parameter, or leave its source out with --stub",
        api::Reason::Divergence => "report this as a bug in Cupper, and meanwhile leave the call out with --stub",
        api::Reason::DataRace => "fix the race, which --property no-data-race shows step by step",
        api::Reason::Cancelled => "submit the job again",
    }
}

/// A location as a stack trace prints it.
fn frame(location: &api::Location) -> String {
    let api::Location { class_name, method, file, line } = location;
    match (file.as_str(), line) {
        ("", _) => format!("{class_name}.{method}(Unknown Source)"),
        (_, 0) => format!("{class_name}.{method}({file})"),
        _ => format!("{class_name}.{method}({file}:{line})"),
    }
}

/// The throwable as `toString` prints it.
pub fn headline(finding: &api::Finding) -> String {
    finding.message.as_ref().map_or(finding.exception.clone(), |message| format!("{}: {message}", finding.exception))
}

/// The statements that lead to a finding, if the call of the entry is not the only one.
fn sequence(finding: &api::Finding) -> &[String] {
    let has_earlier_calls = |witness: &&api::Witness| witness.steps.len() > usize::from(!witness.call.is_empty());
    finding.witness.as_ref().filter(has_earlier_calls).map_or(&[], |witness| &witness.steps)
}

/// The parameters, unless a sequence shows them, and then the other inputs, each as `name = value`.
pub fn assignments(finding: &api::Finding) -> Vec<String> {
    let is_shown = |witness: &&api::Witness| !sequence(finding).is_empty() && !witness.call.is_empty();
    let arguments = finding.witness.iter().filter(|witness| !is_shown(witness)).flat_map(|witness| &witness.arguments);
    let inputs = finding.witness.iter().flat_map(|witness| &witness.inputs).map(assignment);
    arguments.map(|one| format!("{} = {}", one.name, one.java)).chain(inputs).collect()
}

fn assignment(input: &api::Input) -> String {
    let api::Input { name, java, .. } = input;
    match (input.source(), input.value.is_some()) {
        (api::InputSource::Environment, true) => format!("the environment variable {name:?} = {java}"),
        (api::InputSource::Environment, false) => format!("the environment variable {name:?} is not set"),
        (api::InputSource::SystemProperty, true) => format!("the system property {name:?} = {java}"),
        (api::InputSource::SystemProperty, false) => format!("the system property {name:?} is not set"),
        (api::InputSource::File, true) => format!("the file {name:?} holds {java}"),
        (api::InputSource::File, false) => format!("the file {name:?} does not exist"),
        (api::InputSource::Folder, _) => format!("{name:?} is a folder"),
        _ => format!("{name} = {java}"),
    }
}

/// A finding in one sentence, for editors and code review.
pub fn sentence(finding: &api::Finding, entry: &str) -> String {
    const SHOWN: usize = 12;
    let mut inputs = assignments(finding);
    if inputs.len() > SHOWN {
        inputs.splice(SHOWN.., [format!("and {} more", inputs.len() - SHOWN)]);
    }
    let inputs = if inputs.is_empty() { String::new() } else { format!(" with {}", inputs.join(", ")) };
    let calls = match sequence(finding) {
        [] => String::new(),
        calls if calls.len() > SHOWN => format!(" after {} statements", calls.len() - 1),
        calls => format!(" in: {}", calls.join(" ")),
    };
    let turns = schedule::of(finding).map(|schedule| schedule.turns.len()).filter(|&turns| turns > 1);
    let turns = turns.map(|turns| format!(", on a schedule of {turns} turns"));
    format!("{}, when {entry} runs{inputs}{calls}{}", headline(finding), turns.unwrap_or_default())
}

/// What goes between the quotes of a Java string, in ASCII.
fn java_escape(units: impl IntoIterator<Item = u16>) -> String {
    let mut text = String::new();
    for unit in units {
        let _ = match u8::try_from(unit) {
            // Witness validators cut a semicolon off the end.
            Ok(byte @ b' '..=b'~') if !b"\"\\;".contains(&byte) => write!(text, "{}", char::from(byte)),
            // A Unicode escape would be read as a real quote or line break.
            Ok(byte) => write!(text, "\\{byte:03o}"),
            Err(_) => write!(text, "\\u{unit:04x}"),
        };
    }
    text
}
