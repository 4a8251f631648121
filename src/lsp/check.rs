//! Verifies the methods of one file, and shows the verdicts as they come.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::Session;
use super::document::Document;
use crate::api;
use crate::client::Result;
use crate::report::{Finished, PROPERTIES};

/// Checks `entry`, or else every method.
pub async fn run(session: Arc<Session>, document: Arc<Document>, entry: Option<String>, token: String) {
    let editor = &session.editor;
    let progress = editor.begin(token, &format!("Verifying {}", entry.clone().unwrap_or_else(|| document.file_name())));
    let checked = check(&session, &document, entry.as_deref(), |done, total| progress.report(done, total)).await;
    match checked {
        Ok(()) => editor.publish(&document.uri, document.diagnostics()),
        Err(message) => editor.publish(&document.uri, vec![document.failure(&message)]),
    }
    if let Some((entry, verdict)) = entry.as_ref().and_then(|entry| Some((entry, document.verdict(entry)?))) {
        editor.say(&format!("{entry}: {verdict}"));
    }
    editor.refresh_lenses();
}

async fn check(
    session: &Session,
    document: &Document,
    only: Option<&str>,
    report: impl Fn(usize, usize),
) -> Result<()> {
    let loaded = document.load(session).await?;
    let methods = loaded.methods.iter().filter(|method| only.is_none_or(|only| only == method.entry));
    let wanted: Vec<_> = methods.flat_map(|method| PROPERTIES.map(|property| (method, property))).collect();
    let mut spec = session.args.code.apply(session.args.limits.spec(api::Priority::Interactive));
    spec.program = Some(session.service.share(loaded.program.clone(), wanted.len()).await?);
    spec.labels.insert("name".into(), document.file_name());

    // Enough at once that a hard method does not hold up the easy ones.
    let at_once = 4 * session.service.info.workers.max(1) as usize;
    let (mut waiting, mut running) = (wanted.iter(), JoinSet::new());
    for done in 1.. {
        for &(method, property) in waiting.by_ref().take(at_once - running.len()) {
            let spec = api::JobSpec { entry: method.entry.clone(), property: property.into(), ..spec.clone() };
            running.spawn(session.service.clone().run(spec));
        }
        let Some(job) = running.join_next().await else { break };
        document.record(Finished::from(job.map_err(|error| error.to_string())??));
        session.editor.publish(&document.uri, document.diagnostics());
        report(done, wanted.len());
    }
    Ok(())
}
