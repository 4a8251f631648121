//! Work on a program outside any job, such as listing its entries.

use std::time::{Duration, Instant};

use tonic::Status;

use super::turns::{Turn, Turns};
use super::worker;
use crate::job::{Cancel, Deadline};

/// Without tokens, one owner has many clients.
const CLIENTS_AT_ONCE: usize = 4;

/// Each client has one at a time, so that they cannot take the threads and the memory that jobs need.
#[derive(Clone)]
pub struct Errands {
    clients: Turns,
    owners: Turns,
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
        Self { clients: Turns::new(1), owners: Turns::new(CLIENTS_AT_ONCE), threads: Turns::new(1) }
    }

    /// To be taken before the program is read, and kept to the end of the call.
    pub async fn turn(&self, owner: &str, client: &str) -> [Turn; 2] {
        [self.clients.take(client).await, self.owners.take(owner).await]
    }

    pub async fn run<T: Send + 'static>(
        &self,
        client: &str,
        time: Duration,
        work: impl FnOnce(&Deadline) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let turn = self.threads.take(client).await;
        let caller = CancelOnDrop(Cancel::default());
        let deadline = Deadline { at: Instant::now() + time, cancel: caller.0.clone() };
        let done = worker::spawn(move || {
            let _turn = turn;
            work(&deadline)
        });
        done.await.map_err(|panic| Status::internal(panic.to_string()))
    }
}
