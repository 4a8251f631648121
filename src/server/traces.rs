//! Makes the trace of a finding, when a client asks for it.

use std::time::Duration;

use tonic::Status;

use super::artifacts::Subject;
use super::errands::Errands;
use super::runs::Runs;
use super::worker;
use crate::api::{self, InputSource};
use crate::trace::{self, Failure};

const TIME: Duration = Duration::from_secs(60);

pub async fn of(
    runs: &Runs,
    errands: &Errands,
    owner: &str,
    request: api::GetTraceRequest,
) -> Result<api::Trace, Status> {
    let job = runs.jobs.get(owner, &request.id).await?;
    let program = Subject::find(runs, owner, &request.id).await?.program;
    let finding = job.outcome.unwrap_or_default().findings.into_iter().nth(request.index as usize);
    let failure = failure(finding.ok_or_else(|| Status::not_found("the job has no such finding"))?);

    let (engine, spec) = (runs.jobs.engine.clone(), job.spec.unwrap_or_default());
    let traced = errands.run(owner, TIME, move |deadline| {
        let spec = worker::engine_spec(&spec, &program, program.compile(&engine, deadline)?);
        trace::of(engine, spec, &failure, deadline)
    });
    traced.await?.map(Into::into).map_err(Status::failed_precondition)
}

fn failure(finding: api::Finding) -> Failure {
    // A finding that an earlier version stored has no script.
    let inputs = finding.witness.unwrap_or_default().inputs.into_iter();
    let read =
        inputs.filter(|it| matches!(it.source(), InputSource::Nondet | InputSource::Clock | InputSource::Random));
    let script = if finding.script.is_empty() { read.filter_map(|it| it.value).collect() } else { finding.script };
    Failure {
        script: script.into_iter().filter_map(|value| value.kind).map(Into::into).collect(),
        exception: finding.exception,
        stack: finding.stack.into_iter().map(Into::into).collect(),
    }
}
