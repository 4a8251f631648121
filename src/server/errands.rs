//! Work on a program outside any job, such as listing its entries.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tonic::Status;

use super::worker;
use crate::job::{Cancel, Deadline};

/// Each owner has one at a time, so that they cannot take the threads that jobs need.
#[derive(Clone, Default)]
pub struct Errands(Arc<Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>>);

/// Stops the work when the client hangs up.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Errands {
    pub async fn run<T: Send + 'static>(
        &self,
        owner: &str,
        time: Duration,
        work: impl FnOnce(&Deadline) -> T + Send + 'static,
    ) -> Result<T, Status> {
        let line = self.0.lock().entry(owner.into()).or_default().clone();
        let turn = line.lock_owned().await;
        let caller = CancelOnDrop(Cancel::default());
        let deadline = Deadline { at: Instant::now() + time, cancel: caller.0.clone() };
        let done = worker::spawn(move || {
            let _turn = turn;
            work(&deadline)
        });
        done.await.map_err(|panic| Status::internal(panic.to_string()))
    }
}
