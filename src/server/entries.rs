//! Lists a program's entries, which may mean compiling it outside any job.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tonic::Status;

use super::jobs::Jobs;
use super::{request, worker};
use crate::api;
use crate::job::{Cancel, Deadline, Location};

const COMPILE_TIME: Duration = Duration::from_secs(120);

/// Each owner lists one program at a time, so that listings cannot take the threads that jobs need.
#[derive(Clone, Default)]
pub struct Listings(Arc<Mutex<HashMap<String, Arc<tokio::sync::Mutex<()>>>>>);

/// Stops the compiler when the client hangs up.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Listings {
    pub async fn list(
        &self,
        jobs: &Jobs,
        owner: &str,
        request: api::ListEntriesRequest,
    ) -> Result<api::ListEntriesResponse, Status> {
        let api::ListEntriesRequest { program, pattern, stubs, tests } = request;
        request::at_most("bytes of pattern", pattern.len(), request::NAME_BYTES)?;
        request::at_most("bytes of stubs", stubs.iter().map(|stub| stub.len() + 1).sum(), request::OPTIONS_BYTES)?;
        let program = request::program(&mut program.unwrap_or_default(), &jobs.policy)?;
        let (stored, writer) = (program.data.clone(), owner.to_owned());
        jobs.store.write(move |db| db.add_program(&writer, &program)).await?;

        let line = self.0.lock().entry(owner.into()).or_default().clone();
        let turn = line.lock_owned().await;
        let (program, engine) = (jobs.programs.load(&jobs.store, owner, stored).await?, jobs.engine.clone());
        let caller = CancelOnDrop(Cancel::default());
        let deadline = Deadline { at: Instant::now() + COMPILE_TIME, cancel: caller.0.clone() };
        let listed = worker::spawn(move || {
            let _turn = turn;
            let pattern = Some(&*pattern).filter(|pattern| !pattern.is_empty());
            let classpath = program.compile(&engine, &deadline)?;
            if tests { engine.tests(&classpath, pattern) } else { engine.entries(&classpath, pattern, &stubs) }
        });
        let listing = listed.await.map_err(|panic| Status::internal(panic.to_string()))?;
        let listing = listing.map_err(Status::invalid_argument)?;
        let entry = |(name, location): (_, Location)| api::Entry { name, location: Some(location.into()) };
        let entries = listing.entries.into_iter().map(entry).collect();
        Ok(api::ListEntriesResponse { entries, warnings: listing.warnings })
    }
}
