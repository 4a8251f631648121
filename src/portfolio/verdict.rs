//! The one place where the results of a job's strategies become its verdict.

use super::lane::Lane;
use super::strategies::Scope;
use crate::job::{Assumptions, Feature, Outcome, Proof, Reason, Statistics, Unknown, Verdict};
use crate::program::Class;
use crate::strategy::Context;

const NEVER_RETURNS: &str = "no path returns normally from the entry, so the verdict may hold vacuously";

/// A strategy's claim that none of the runs in its scope breaks the property.
pub struct Proved {
    pub scope: Scope,
    pub proof: Proof,
    pub may_return: bool,
    pub assumptions: Assumptions,
}

impl Proved {
    /// Whether it makes the job safe: it is about every run, and no run has shown otherwise.
    pub fn settles(&self, cx: &Context) -> bool {
        let is_about_all = match self.scope {
            Scope::AllClients => true,
            Scope::Driver => cx.left_out().is_none() && (self.may_return || cx.is_reached()),
        };
        is_about_all && cx.findings.is_empty() && cx.error.is_none()
    }
}

/// `second` is `None` if that lane is still at work, though the first has settled the job.
pub fn outcome(first: &mut Lane, second: Option<&mut Lane>, statistics: Statistics) -> Outcome {
    let (entry, program) = (first.cx.entry.clone(), first.cx.machine.program.clone());
    let mut lanes: Vec<_> = [first].into_iter().chain(second).collect();
    let mut proofs: Vec<_> = lanes.iter_mut().flat_map(|lane| std::mem::take(&mut lane.proofs)).collect();
    proofs.retain(|proved| proved.settles(&lanes[0].cx));

    let (mut warnings, mut assumptions) = (entry.warnings.clone(), entry.assumptions.clone());
    let uses_files = lanes.iter().any(|lane| lane.uses_files());
    let mut verdict = match proofs.into_iter().next() {
        Some(mut proved) => {
            warnings.extend((!proved.may_return).then(|| NEVER_RETURNS.into()));
            assumptions.extend(proved.assumptions);
            proved.proof.invariants.retain(|invariant| !entry.is_driver(&invariant.location));
            Verdict::Safe(proved.proof)
        }
        None => {
            assumptions.extend(lanes.iter().flat_map(|lane| lane.assumptions()));
            without_proof(&mut lanes)
        }
    };
    assumptions.extend(program.user_classes().flat_map(Class::assumptions));
    if matches!(verdict, Verdict::Violation(_) | Verdict::Error(_)) && !entry.is_driven() {
        assumptions.clear();
    }
    // What one run does to files, another may do once its bug is fixed.
    if let Verdict::Violation(findings) = &mut verdict {
        findings.iter_mut().for_each(|finding| finding.witness.uses_files |= uses_files);
    }
    Outcome { entry: entry.name.clone(), verdict, assumptions, warnings, examples: Vec::new(), statistics }
}

fn without_proof(lanes: &mut [&mut Lane]) -> Verdict {
    let cx = &mut lanes[0].cx;
    if !cx.findings.is_empty() {
        return Verdict::Violation(std::mem::take(&mut cx.findings));
    }
    if let Some(error) = cx.error.take() {
        return Verdict::Error(error);
    }
    let (reason, detail) = match cx.deadline.passed() || cx.has(Feature::Exploration) {
        true => (Reason::Timeout, format!("the {} ran out", cx.limit())),
        false => (Reason::Unsupported, "exploration is disabled, and no prover that is left succeeded".into()),
    };
    let obstacle = lanes.iter_mut().find_map(|lane| lane.obstacle());
    Verdict::Unknown(lanes[0].cx.explain(obstacle.unwrap_or(Unknown { reason, detail, location: None })))
}
