//! Work on a program outside any job, such as listing its entries.

use std::time::{Duration, Instant};

use tonic::Status;

use super::turns::{Turn, Turns};
use super::worker;
use crate::job::{Cancel, Deadline};

/// Each owner has one at a time, so that they cannot take the threads and the memory that jobs need.
#[derive(Clone)]
pub struct Errands {
    programs: Turns,
    /// A thread may outlast the call that it works for.
    threads: Turns,
}

/// Stops the work when the client hangs up.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Errands {
    pub fn new() -> Self {
        Self { programs: Turns::new(1), threads: Turns::new(1) }
    }

    /// To be taken before the program is read, and kept to the end of the call.
    pub async fn turn(&self, owner: &str) -> Turn {
        self.programs.take(owner).await
    }

    pub async fn run<T: Send + 'static>(
        &self,
        owner: &str,
        time: Duration,
        work: impl FnOnce(&Deadline) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let turn = self.threads.take(owner).await;
        let caller = CancelOnDrop(Cancel::default());
        let deadline = Deadline { at: Instant::now() + time, cancel: caller.0.clone() };
        let done = worker::spawn(move || {
            let _turn = turn;
            work(&deadline)
        });
        done.await.map_err(|panic| Status::internal(panic.to_string()))
    }
}
