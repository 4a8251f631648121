//! How the client of one concrete run behaves: how many calls it makes, and how much it varies them.

use fastrand::Rng;

use crate::entry::Control;

/// About what one step takes, in instructions.
const STEP_COST: u64 = 100;

pub struct Client {
    /// How many more steps, elements and nested values it may have.
    budget: u64,
    /// The chance that it adds another.
    persistence: f32,
    /// The choices that it keeps making; any if there are none. A buffer overruns only if one call is repeated.
    favourites: Vec<i32>,
}

impl Client {
    /// For a run of at most `fuel` instructions.
    pub fn any(rng: &mut Rng, fuel: u64) -> Self {
        Self {
            budget: 1 + rng.u64(..=fuel / STEP_COST) / (1 << rng.u8(..6)),
            persistence: [0.4, 0.6, 0.8, 0.9, 0.97, 1.0][rng.usize(..6)],
            favourites: (0..[0, 0, 0, 1, 2, 3][rng.usize(..6)]).map(|_| rng.i32(0..)).collect(),
        }
    }

    /// One that makes a few small objects, each in any way.
    pub fn brief() -> Self {
        Self { budget: u64::MAX, persistence: 0.1, favourites: Vec::new() }
    }

    /// `None` leaves the input to be made up like any other.
    pub fn answer(&mut self, rng: &mut Rng, control: Control) -> Option<i32> {
        let (has_budget, persists) = (self.budget > 0, rng.f32() < self.persistence);
        let answer = match control {
            Control::Again => i32::from(has_budget && persists),
            Control::More => i32::from(has_budget && persists && rng.u8(..8) != 0),
            Control::Deeper => 1,
            Control::Choose if has_budget => return rng.choice(&self.favourites).copied().or(Some(rng.i32(0..))),
            Control::Size if has_budget => return rng.bool().then(|| rng.i32(0..5)),
            Control::Choose | Control::Size | Control::Stranger | Control::Answer | Control::Threw => 0,
        };
        self.budget = self.budget.saturating_sub(answer as u64);
        Some(answer)
    }
}
