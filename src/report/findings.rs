//! The findings of many jobs: each once, with whether it is new, the likeliest bugs first.

use std::collections::{BTreeMap, HashMap};

use super::{Context, Finished};
use crate::api;
use crate::program::reliance::LIBRARIES;

/// Exceptions that hardly anybody means to let out.
const SLIPS: [&str; 13] = [
    "EndlessLoop",
    "EndlessRecursion",
    "BrokenEquals",
    "BrokenHashCode",
    "Deadlock",
    "NotLinearizable",
    "AssertionError",
    "NullPointerException",
    "IndexOutOfBoundsException",
    "ArithmeticException",
    "ClassCastException",
    "NoSuchElementException",
    "ConcurrentModificationException",
];
/// An input with a number of so many digits is one that few callers pass.
const EXTREME_DIGITS: usize = 7;

/// In the order that reports show them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    New,
    /// It is not in the baseline, but the code that fails is as it was.
    Unchanged,
    /// It is in the baseline.
    Known,
    /// A comment silences it.
    Ignored,
}

/// For each of a run's methods, whether it has changed. Without any, all code counts as changed.
#[derive(Default)]
pub struct ChangedCode(HashMap<String, bool>);

impl ChangedCode {
    pub fn of(code: &[api::Code]) -> Self {
        let mut changed = HashMap::new();
        code.iter().for_each(|code| *changed.entry(code.name.clone()).or_default() |= code.changed);
        Self(changed)
    }

    /// Whether the finding's failing run may use changed code.
    pub fn bears_on(&self, finding: &api::Finding) -> bool {
        let Some(libraries) = self.0.get(LIBRARIES) else { return true };
        match finding.code.is_empty() {
            true => self.0.values().any(|&changed| changed),
            false => finding.code.iter().any(|name| *self.0.get(name).unwrap_or(libraries)),
        }
    }
}

pub struct Found<'a> {
    /// The job that shows it most simply.
    pub job: &'a Finished,
    pub finding: &'a api::Finding,
    pub standing: Standing,
}

impl Context {
    /// Whether a job has no answer, and no comment excuses that.
    pub fn fails_strictly(&self, job: &Finished) -> bool {
        let place = job.outcome.unknown.iter().flat_map(|unknown| &unknown.location);
        job.reason().is_some() && !job.is_as_far_as_can_be() && !self.is_ignored(place)
    }

    pub fn standing(&self, finding: &api::Finding) -> Standing {
        if self.is_ignored(finding.location.iter().chain(&finding.stack)) {
            Standing::Ignored
        } else if self.is_known(finding) {
            Standing::Known
        } else if self.changed.bears_on(finding) {
            Standing::New
        } else {
            Standing::Unchanged
        }
    }
}

/// Findings of one exception at one place are the same.
pub fn identity(finding: &api::Finding) -> (Option<(&str, u32, &str)>, &str) {
    (finding.location.as_ref().map(|at| (&*at.class_name, at.line, &*at.method)), &finding.exception)
}

pub fn distinct<'a>(jobs: &'a [Finished], context: &Context) -> Vec<Found<'a>> {
    // If unchanged code fails there, a new way to the same place is no new bug.
    let preference = |found: &Found| {
        let standing = (found.standing == Standing::Ignored, found.standing == Standing::New);
        (standing, unlikelihood(found.finding), found.finding.stack.len())
    };
    let mut best = BTreeMap::new();
    for (job, finding) in jobs.iter().flat_map(|job| job.outcome.findings.iter().map(move |finding| (job, finding))) {
        let found = Found { job, finding, standing: context.standing(finding) };
        if best.get(&identity(finding)).is_none_or(|other| preference(&found) < preference(other)) {
            best.insert(identity(finding), found);
        }
    }
    let mut found: Vec<_> = best.into_values().collect();
    found.sort_by_key(|found| (found.standing, unlikelihood(found.finding)));
    found
}

/// Orders findings by how much it takes to bring them about, and how likely the exception is to be meant.
fn unlikelihood(finding: &api::Finding) -> (bool, bool, bool, usize) {
    let witness = finding.witness.iter();
    let mut java = witness.clone().flat_map(|it| it.inputs.iter().map(|input| &input.java).chain([&it.call]));
    let is_extreme = |java: &String| {
        java.contains("_VALUE")
            || java.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() >= EXTREME_DIGITS)
    };
    let is_slip = SLIPS.iter().any(|slip| finding.exception.ends_with(slip));
    (finding.rank() == api::Rank::Low, java.any(is_extreme), !is_slip, witness.map(|it| it.steps.len()).sum())
}
