//! The calls for a run, which ride out a restart of the server as those for a job do.

use super::{Result, Service};
use crate::api;

const PAGE: i32 = 1000;

impl Service {
    /// Returns the run's id.
    pub async fn submit_run(&self, spec: api::RunSpec) -> Result<String> {
        let request = api::SubmitRunRequest { spec: Some(spec), request_id: uuid::Uuid::new_v4().to_string() };
        Ok(self.call(request, |mut client, request| async move { client.submit_run(request).await }).await?.id)
    }

    /// Passes on the run's totals until it has finished, and then returns it.
    pub async fn follow_run(&self, id: &str, progress: impl Fn(api::RunTotals)) -> Result<api::Run> {
        let mut is_finished = false;
        while !is_finished {
            let request = api::WatchRunRequest { id: id.into() };
            let mut stream =
                self.call(request, |mut client, request| async move { client.watch_run(request).await }).await?;
            while let Ok(Some(run)) = stream.message().await {
                is_finished = run.state() == api::JobState::Finished;
                progress(run.totals.unwrap_or_default());
            }
            if !is_finished {
                tokio::time::sleep(std::time::Duration::from_millis(200)).await;
            }
        }
        let request = api::GetRunRequest { id: id.into(), whole_spec: false };
        self.call(request, |mut client, request| async move { client.get_run(request).await }).await
    }

    pub async fn cancel_run(&self, id: &str) -> Result<api::Run> {
        let request = api::CancelRunRequest { id: id.into() };
        self.call(request, |mut client, request| async move { client.cancel_run(request).await }).await
    }

    /// Cancels a run and deletes it.
    pub async fn discard_run(&self, id: &str) -> Result<()> {
        self.cancel_run(id).await?;
        let request = api::DeleteRunRequest { id: id.into() };
        self.call(request, |mut client, request| async move { client.delete_run(request).await }).await.map(drop)
    }

    pub async fn trace(&self, job: &str, finding: usize) -> Result<api::Trace> {
        let request = api::GetTraceRequest { id: job.into(), index: finding as u32 };
        self.call(request, |mut client, request| async move { client.get_trace(request).await }).await
    }

    pub async fn run_jobs(&self, id: &str) -> Result<Vec<api::Job>> {
        let mut request = api::ListRunJobsRequest { id: id.into(), page_size: PAGE, ..Default::default() };
        let mut jobs = Vec::new();
        loop {
            let page =
                self.call(request.clone(), |mut client, request| async move { client.list_run_jobs(request).await });
            let page = page.await?;
            jobs.extend(page.jobs);
            if page.next_page_token.is_empty() {
                return Ok(jobs);
            }
            request.page_token = page.next_page_token;
        }
    }
}
