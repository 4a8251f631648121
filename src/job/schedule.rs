//! The order in which the threads of a failing run take their turns.

use super::Location;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schedule {
    /// The names of those that have a turn.
    pub threads: Vec<String>,
    pub turns: Vec<Turn>,
    /// The lines by which `cupper.schedule.Schedule` forces it.
    pub gates: Vec<String>,
}

/// What one thread does between two switches.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    pub thread: usize,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub location: Location,
    /// Such as `reads count = 1`.
    pub text: String,
}

impl Schedule {
    /// The last place of the first turn whose thread has another later, or else of the first turn.
    pub fn first_preemption(&self) -> Option<&Location> {
        let goes_on =
            |(index, turn): &(usize, &Turn)| self.turns[index + 1..].iter().any(|it| it.thread == turn.thread);
        let started = || self.turns.iter().enumerate().filter(|(_, turn)| self.threads[turn.thread] != "main");
        started().find(goes_on).or(started().next())?.1.actions.last().map(|action| &action.location)
    }
}
