//! The report for people.

use std::collections::HashSet;

use console::style;

use super::{Context, Finished, Verdict, assignments, frame, headline, schedule, sequence, word};
use crate::api;

const MAX_INPUTS: usize = 40;
const MAX_ACTIONS: usize = 80;
const MAX_FRAMES: usize = 16;

/// Reports job after job, and tells each finding and each error once.
pub struct Printer<'a> {
    context: &'a Context,
    told: HashSet<String>,
    lines: Vec<String>,
}

impl<'a> Printer<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self { context, told: HashSet::new(), lines: Vec::new() }
    }

    pub fn job(&mut self, job: &Finished) -> String {
        let outcome = &job.outcome;
        let verdict = style(format!("{:<9}", job.verdict().to_string())).bold();
        let verdict = match job.verdict() {
            Verdict::Safe => verdict.green(),
            Verdict::Unknown => verdict.yellow(),
            Verdict::Violation | Verdict::Error => verdict.red(),
        };
        let time = style(format!("{:.2} s", outcome.wall_seconds)).dim();
        self.lines.push(format!("{verdict}  {:<20}  {}  {time}", job.property(), printable(&outcome.entry)));

        outcome.findings.iter().for_each(|finding| self.finding(finding));
        if let Some(proof) = &outcome.proof {
            self.proof(proof, outcome.statistics.unwrap_or_default());
        }
        match job.reason() {
            Some((_, message)) if job.verdict() == Verdict::Error => {
                let repeated = !self.told.insert(message.into());
                self.say(if repeated { "as above" } else { message });
            }
            Some((reason, "")) => self.say(&reason),
            Some((reason, detail)) => self.say(&format!("{reason}: {detail}")),
            None => {}
        }
        if let Some(location) = outcome.unknown.as_ref().and_then(|unknown| unknown.location.as_ref()) {
            self.quote(location);
        }
        job.next_step().into_iter().for_each(|step| self.say(&format!("next: {step}")));
        outcome.assumptions.iter().for_each(|assumption| self.say(&format!("assumed: {assumption}")));
        outcome.warnings.iter().for_each(|warning| self.say(&format!("warning: {warning}")));
        self.lines.drain(..).map(|line| line + "\n").collect()
    }

    fn say(&mut self, text: &str) {
        self.lines.extend(text.lines().map(|line| format!("  {}", printable(line))));
    }

    fn proof(&mut self, proof: &api::Proof, statistics: api::Statistics) {
        let paths = count(statistics.paths as usize, "path");
        self.say(&match (proof.method(), statistics.abnormal_paths) {
            (api::ProofMethod::Exploration, 0) => format!("proved by exploring {paths}"),
            (api::ProofMethod::Exploration, abnormal) => {
                format!("proved by exploring {paths}; {abnormal} did not return")
            }
            (method, _) => format!("proved by {}", word(method.as_str_name(), "PROOF_METHOD_").replace('-', " ")),
        });
        for invariant in &proof.invariants {
            let location = invariant.location.clone().unwrap_or_default();
            self.say(&format!("invariant at {}:{}: {}", location.file, location.line, invariant.text));
        }
    }

    fn finding(&mut self, finding: &api::Finding) {
        let location = finding.location.clone().unwrap_or_default();
        let place = format!("{} at {}", finding.exception, frame(&location));
        if self.context.is_known(finding) {
            return self.say("a finding in the baseline");
        }
        if !self.told.insert(place.clone()) {
            return self.say(&format!("as above: {place}"));
        }
        self.lines.extend(headline(finding).lines().map(|line| format!("  {}", style(printable(line)).bold())));
        self.quote(&location);
        self.list("calls:", sequence(finding).to_vec(), MAX_INPUTS);
        self.list("inputs:", assignments(finding), MAX_INPUTS);
        self.list("schedule:", schedule::lines(finding), MAX_ACTIONS);
        self.list("stack:", finding.stack.iter().map(|one| format!("at {}", frame(one))).collect(), MAX_FRAMES);
        if finding.rank() == api::Rank::Low {
            self.say("low rank: it is thrown on purpose, for a value that the entry computes");
        }
        if finding.witness.as_ref().is_some_and(|witness| witness.beyond_rows) {
            self.say("these values are none of the test's own rows");
        }
        self.say(&match schedule::unconfirmed(finding) {
            None => "confirmed on a real JVM".into(),
            Some(cause) => format!("checked by the interpreter only: {cause}"),
        });
        self.lines.push(String::new());
    }

    fn quote(&mut self, location: &api::Location) {
        let Some(text) = self.context.sources.line(location) else {
            return self.say(&format!("--> {}", frame(location)));
        };
        self.say(&format!("--> {}:{}", self.context.sources.path(location).display(), location.line));
        self.lines.push(format!("  {} {}", style(format!("{:>5} |", location.line)).dim(), printable(text.trim())));
    }

    fn list(&mut self, title: &str, items: Vec<String>, most: usize) {
        if !items.is_empty() {
            self.say(title);
        }
        items.iter().take(most).for_each(|item| self.say(&format!("  {item}")));
        if items.len() > most {
            self.say(&format!("  ... {} more, which --format json lists", items.len() - most));
        }
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Keeps a program's text from driving the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\t' { c.escape_default().to_string() } else { c.into() }).collect()
}
