//! From a concrete run of threads that fails to a finding, by forcing its schedule on a real JVM.

use super::Context;
use super::witness::Observed;
use crate::jdk::{Divergence, Replayed};
use crate::job::{Confirmation, Fault, InputSource, Location, Property, Rank, Reason, Schedule, Unknown, Witness};
use crate::term::Model;
use crate::vm::{ObjId, State};

pub struct Scheduled {
    pub shown: Shown,
    pub location: Option<Location>,
    pub schedule: Schedule,
    /// Whether its gates leave the JVM no choice, so that a replay which keeps to them must fail.
    pub is_forcible: bool,
    /// What the run executes; see `Finding::code`.
    pub code: Vec<String>,
}

/// How the run has failed.
pub enum Shown {
    Thrown(ObjId),
    Fault { fault: Fault, message: String, stack: Vec<Location> },
}

impl Context {
    pub fn confirm_schedule(&mut self, state: &State, scheduled: Scheduled) -> Result<(), Unknown> {
        let (Scheduled { shown, location, schedule, is_forcible, code }, model) = (scheduled, Model::default());
        let reads_chance = state.inputs.iter().any(|read| read.source != InputSource::Nondet);
        if self.spec.property == Property::ThreadSafe && reads_chance && matches!(shown, Shown::Thrown(_)) {
            let detail = "the results of its calls depend on the clock or on random numbers".into();
            return Err(Unknown { reason: Reason::PrecisionLoss, detail, location });
        }
        // Results that no order gives have no place of their own. The first switch inside a call is the likeliest cause.
        let location = location.or_else(|| Some(schedule.first_preemption()?.clone())).unwrap_or_default();
        let witness = Witness { schedule: Some(schedule), ..self.witness(state, &model) };
        let mut observed = match shown {
            Shown::Thrown(throwable) => self.thrown(state, throwable),
            Shown::Fault { fault, ref message, ref stack } => {
                Observed { exception: fault.to_string(), message: Some(message.clone()), stack: stack.clone() }
            }
        };
        // Only what the interpreter has run exactly is a finding without the JVM's word.
        let is_exact = state.approximated.is_none() || state.path.len() == 0;
        // No run of a JVM shows that two accesses are unordered.
        let is_race = matches!(shown, Shown::Fault { fault: Fault::DataRace, .. });
        let confirmation = match if is_race { Replayed::Unavailable } else { self.replay(&witness) } {
            Replayed::Failed { exception, message, stack } if exception == observed.exception => {
                if let Shown::Thrown(_) = shown {
                    observed = Observed { exception, message, stack };
                }
                Confirmation::Jvm
            }
            Replayed::Unavailable if is_exact => Confirmation::Interpreter,
            Replayed::Diverged(Divergence::Unforced(_)) if is_exact => Confirmation::Unforced,
            _ if is_exact && (!is_forcible || self.deadline.passed()) => Confirmation::Unforced,
            Replayed::Diverged(how) => return Err(self.diverged(state, &how)),
            Replayed::Failed { exception, .. } => {
                return Err(self.diverged(state, &Divergence::Other(format!("the program threw {exception}"))));
            }
            Replayed::Unavailable => {
                return Err(self.diverged(state, &Divergence::Other("it cannot be replayed".into())));
            }
        };
        let mut finding = match shown {
            Shown::Thrown(throwable) => self.finding_of_thrown(state, &model, throwable, observed, witness)?,
            Shown::Fault { .. } => self.finding(state, &model, observed, witness, Rank::Normal),
        };
        if self.spec.property == Property::ThreadSafe || matches!(shown, Shown::Fault { .. }) {
            finding.location = location;
        }
        if let (Property::ThreadSafe, Shown::Thrown(_)) = (self.spec.property, shown) {
            (finding.exception, finding.stack) = (Fault::NotLinearizable.to_string(), vec![finding.location.clone()]);
        }
        self.add_finding(crate::job::Finding { confirmation, code, ..finding });
        Ok(())
    }
}
