//! What it means for a job that its runs begin with a client's earlier calls.

use super::Context;
use crate::entry::Coverage;
use crate::job::{Reason, Unknown};
use crate::vm::{State, Stop};

impl Context {
    pub fn is_preparing(&self, state: &State) -> bool {
        self.entry.is_preparing(&self.machine.program, state)
    }

    /// Whether the entry is known to be reached. If it never is, every proof about the driver holds vacuously.
    pub fn is_reached(&self) -> bool {
        !self.entry.has_driver() || self.shared.entered.is_up()
    }

    /// How a run has stopped, as far as the entry is concerned. A failure or a gap in an earlier call drops the run.
    pub fn stop_of_entry(&self, state: &State, stop: Stop) -> Stop {
        if matches!(stop, Stop::Returned) || !self.is_preparing(state) {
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

    /// What a client can do that no run from the launcher does, if there is anything.
    pub fn left_out(&self) -> Option<String> {
        match (self.entry.coverage(), self.shared.dropped.get()) {
            (Coverage::Uncalled(unknown), _) => Some(unknown.detail.clone()),
            (Coverage::Partial(omission), _) => Some(omission.to_string()),
            (Coverage::Bounded(bound), _) => Some((*bound).into()),
            (Coverage::Complete, gap) => gap.map(|gap| format!("an earlier call could not be followed: {gap}")),
        }
    }

    /// Why a job has no verdict, given why its strategies have stopped.
    pub fn explain(&self, stopped: Unknown) -> Unknown {
        let at_entry = |reason, detail| Unknown {
            reason,
            detail,
            location: Some(self.machine.program.location(self.entry.target, 0)),
        };
        let (paths, is_proved) = (self.statistics.paths, self.shared.driver_proved.is_up());
        let is_finished = is_proved || self.shared.covered.is_up();
        let ran_out = paths > 0 && !is_finished && matches!(stopped.reason, Reason::Timeout | Reason::Bounded);
        match (self.entry.coverage(), self.left_out()) {
            (Coverage::Uncalled(unknown), _) => unknown.clone(),
            _ if !self.is_reached() && ran_out && self.shared.dropped.get().is_none() => {
                at_entry(Reason::Timeout, format!("the {} ran out before a call reached it", self.limit()))
            }
            _ if !self.is_reached() && paths > 0 => {
                let cause = self.shared.dropped.get().map(|gap| format!(": {gap}")).unwrap_or_default();
                at_entry(Reason::Unsupported, format!("no call reached it{cause}"))
            }
            (_, Some(rest)) if is_proved => {
                at_entry(Reason::Bounded, format!("nothing fails on what was tried, but {rest}"))
            }
            (_, Some(rest)) if stopped.reason == Reason::Bounded => {
                Unknown { detail: format!("{}, but {rest}", stopped.detail), ..stopped }
            }
            (_, Some(rest)) if stopped.reason == Reason::Timeout && paths > 0 => {
                at_entry(Reason::Bounded, format!("nothing fails on {paths} paths, but {}, and {rest}", stopped.detail))
            }
            _ => stopped,
        }
    }
}
