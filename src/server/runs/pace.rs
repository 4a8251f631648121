//! Estimates how long a run will still take, from the jobs that it has really run.

use std::time::Duration;

use crate::job::Work;

/// How long jobs must have run before their pace says anything.
const PACE_KNOWN: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Pace {
    pub time: Duration,
    pub cost: Work,
    /// The sum of their prices, which few jobs reach.
    pub price: Work,
    /// The price of the first attempts that have no answer yet.
    pub first_price_left: Work,
}

impl Pace {
    pub fn seconds_left(&self, budget_left: Work) -> Option<f64> {
        (self.time >= PACE_KNOWN && self.cost > Work::ZERO).then(|| {
            let work = self.first_price_left.effort() * self.cost.effort() / self.price.effort() + budget_left.effort();
            work * self.time.as_secs_f64() / self.cost.effort()
        })
    }
}
