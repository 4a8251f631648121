//! What it means for a job that its runs begin with a client's earlier calls.

use super::Context;
use crate::entry::Coverage;
use crate::job::{Reason, Unknown};
use crate::vm::{State, Stop};

impl Context {
    /// How a run has stopped, as far as the entry is concerned. A failure or a gap in an earlier call drops the run.
    pub fn stop_of_entry(&self, state: &State, stop: Stop) -> Stop {
        if matches!(stop, Stop::Returned) || !self.entry.is_preparing(&self.machine.program, state) {
            self.shared.entered.raise();
            return stop;
        }
        let detail = match stop {
            Stop::Violation(_) => return Stop::AssumptionFailed,
            Stop::Gap(gap) => gap.1,
            Stop::Error(error) => error.to_string(),
            other => return other,
        };
        self.shared.dropped.get_or_init(|| detail);
        Stop::AssumptionFailed
    }

    /// Why a proof about the runs from the launcher would not be one about the entry.
    pub fn shortfall(&self) -> Option<Unknown> {
        let left_out = match (self.entry.coverage(), self.shared.dropped.get()) {
            (Coverage::Uncalled(unknown), _) => return Some(unknown.clone()),
            (_, Some(_)) if !self.shared.entered.is_up() => return self.unreached(),
            (Coverage::Partial(omission), _) => omission.to_string(),
            (Coverage::Complete, Some(gap)) => format!("an earlier call could not be followed: {gap}"),
            (Coverage::Complete, None) => return None,
        };
        Some(self.at_entry(Reason::Bounded, format!("nothing fails on what was tried, but {left_out}")))
    }

    /// Says so if no run has got as far as the entry.
    pub fn unreached(&self) -> Option<Unknown> {
        let cause = self.shared.dropped.get().map(|gap| format!(": {gap}")).unwrap_or_default();
        (!self.shared.entered.is_up()).then(|| self.at_entry(Reason::Unsupported, format!("no call reached it{cause}")))
    }

    fn at_entry(&self, reason: Reason, detail: String) -> Unknown {
        Unknown { reason, detail, location: Some(self.machine.program.location(self.entry.target, 0)) }
    }
}
