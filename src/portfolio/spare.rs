//! The workers that have no job, which a hard job may borrow.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// A worker that has been idle for less than this is only between two jobs of a batch.
const SETTLED: Duration = Duration::from_millis(30);

#[derive(Default)]
struct Count {
    idle: usize,
    lent: usize,
    /// When `idle` last rose.
    since: Option<Instant>,
}

#[derive(Clone, Default)]
pub struct SpareWorkers(Arc<Mutex<Count>>);

pub struct Loan(SpareWorkers);

impl SpareWorkers {
    pub fn set(&self, idle: usize) {
        let mut count = self.0.lock();
        if idle > count.idle {
            count.since = Some(Instant::now());
        }
        count.idle = idle;
    }

    pub(super) fn borrow(&self) -> Option<Loan> {
        let mut count = self.0.lock();
        let free = count.lent < count.idle && count.since.is_some_and(|since| since.elapsed() >= SETTLED);
        count.lent += usize::from(free);
        free.then(|| Loan(self.clone()))
    }
}

impl Loan {
    /// Whether a job needs the worker back.
    pub fn is_due(&self) -> bool {
        let count = self.0.0.lock();
        count.lent > count.idle
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.0.0.lock().lent -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_is_lent_once_and_due_when_a_job_needs_it() {
        let spare = SpareWorkers::default();
        assert!(spare.borrow().is_none());
        spare.set(1);
        std::thread::sleep(SETTLED);
        let loan = spare.borrow().unwrap();
        assert!(spare.borrow().is_none() && !loan.is_due());
        spare.set(0);
        assert!(loan.is_due());
        drop(loan);
        assert!(spare.borrow().is_none());
    }
}
