//! Checks the methods of one file in a run, and shows the verdicts as they come.

use std::sync::Arc;

use tokio::sync::watch;

use super::document::Document;
use super::editor::Progress;
use super::{Session, marks};
use crate::api;
use crate::client::{Result, Service};
use crate::report::Finished;

/// Somebody is waiting, and a save checks every method of a file.
pub const DEFAULT_BUDGET: f64 = 5.0;

#[derive(Default)]
pub struct Request {
    /// Without one, every method.
    pub entry: Option<String>,
    pub budget: Option<f64>,
}

/// A run that is cancelled and deleted when dropped, so that saves do not pile up on a shared server.
pub struct OwnRun {
    service: Arc<Service>,
    id: String,
}

impl OwnRun {
    pub fn made(&self, job: &Finished) -> bool {
        job.spec.labels.get("run") == Some(&self.id)
    }
}

impl Drop for OwnRun {
    fn drop(&mut self) {
        let (service, id) = (self.service.clone(), std::mem::take(&mut self.id));
        tokio::spawn(async move { service.discard_run(&id).await });
    }
}

pub async fn run(session: Arc<Session>, document: Arc<Document>, request: Request, token: String) {
    let editor = &session.editor;
    let title = format!("Verifying {}", request.entry.clone().unwrap_or_else(|| document.file_name()));
    let progress = editor.begin(token, title);
    match check(&session, &document, &request, &progress).await {
        Ok(()) => editor.publish(&document.uri, marks::diagnostics(&document)),
        Err(message) => editor.publish(&document.uri, vec![marks::failure(&document, &message)]),
    }
    if let Some((entry, verdict)) = request.entry.as_ref().and_then(|entry| Some((entry, document.verdict(entry)?))) {
        editor.say(&format!("{entry}: {verdict}"));
    }
    editor.refresh();
}

async fn check(session: &Session, document: &Document, request: &Request, progress: &Progress) -> Result<()> {
    let (service, loaded) = (&session.service, document.load(session).await?);
    let entries = loaded.methods.iter().map(|method| method.entry.clone());
    let entries: Vec<_> = entries.filter(|entry| request.entry.as_ref().is_none_or(|only| only == entry)).collect();
    if entries.is_empty() {
        return Ok(());
    }
    let has_effort = loaded.spec.job.iter().flat_map(|job| job.limits).any(|limits| limits.effort.is_some());
    let spec = api::RunSpec {
        entries,
        budget: request.budget.or(session.args.budget).or((!has_effort).then_some(DEFAULT_BUDGET)),
        // What was edited since the last check goes first.
        known_code: session.code.lock().get(&document.uri).cloned().unwrap_or_default(),
        ..loaded.spec.clone()
    };
    // In a task of its own, so that a run whose check is cancelled before the answer is still discarded.
    let owner = service.clone();
    let submission = tokio::spawn(async move { owner.submit_run(spec).await.map(|id| OwnRun { service: owner, id }) });
    let own = submission.await.map_err(|error| error.to_string())??;

    let record = async || {
        service.run_jobs(&own.id).await?.into_iter().for_each(|job| document.record(Finished::from(job)));
        Ok::<_, String>(())
    };
    let (sender, mut totals) = watch::channel(api::RunTotals::default());
    let show = async {
        while totals.changed().await.is_ok() {
            let api::RunTotals { jobs, safe, violation, unknown, error, .. } = *totals.borrow();
            progress.report(safe + violation + unknown + error, jobs);
            // Until there is an answer, what the last check found stays in view.
            if safe + violation + unknown + error > 0 && record().await.is_ok() {
                session.editor.publish(&document.uri, marks::diagnostics(document));
                session.editor.refresh();
            }
        }
    };
    let (run, ()) = tokio::join!(service.follow_run(&own.id, move |totals| _ = sender.send(totals)), show);
    let run = run?;
    record().await?;
    session.code.lock().insert(document.uri.clone(), run.code);
    document.keep(own);
    run.error.map_or(Ok(()), |error| Err(error.message))
}
