//! The files of a job or a run, and the reports on it, which are those that the command line writes.

use std::path::Path;
use std::sync::Arc;

use tonic::Status;

use super::convert;
use super::program::{self, Program};
use super::runs::Runs;
use crate::api::{self, get_artifact_request::Artifact};
use crate::report::download::{self, Results};
use crate::report::findings::ChangedCode;
use crate::report::{Context, Finished, Sources};
use crate::store;

/// A job or a run.
pub struct Subject<'a> {
    runs: &'a Runs,
    owner: &'a str,
    id: &'a str,
    is_run: bool,
    stored: api::Program,
    pub program: Arc<Program>,
}

impl<'a> Subject<'a> {
    pub async fn find(runs: &'a Runs, owner: &'a str, id: &'a str) -> Result<Self, Status> {
        let (number, is_run) = match runs.row(owner, id).await {
            Err(store::Error::NotFound(_)) => (runs.jobs.row(owner, id).await?.program, false),
            run => (run?.program, true),
        };
        let bytes = runs.jobs.store.read(move |db| db.program(number)).await?;
        let stored = convert::decode(&bytes)?;
        let program = runs.jobs.programs.load(&runs.jobs.store, owner, bytes).await?;
        Ok(Self { runs, owner, id, is_run, stored, program })
    }

    /// As `check` has it for a run, and `verify` for a job.
    pub fn context(&self) -> Context {
        let mut sources = Sources::default();
        sources.encoding.clone_from(&self.stored.encoding);
        for source in self.program.all_sources() {
            sources.add(Path::new(&source.name), Some(source.bytes.to_vec()));
        }
        Context { sources, heeds_comments: self.is_run, ..Context::default() }
    }

    /// `None` until it has finished.
    async fn results(&self) -> Result<Option<Results>, Status> {
        if !self.is_run {
            let job = Some(self.runs.jobs.get(self.owner, self.id).await?).filter(|job| job.outcome.is_some());
            return Ok(job.map(|job| Results { jobs: vec![job.into()], run: None, context: self.context() }));
        }
        let run = self.runs.get(self.owner, self.id).await?;
        if run.state() != api::JobState::Finished {
            return Ok(None);
        }
        let jobs = self.runs.all_jobs(self.owner, self.id, api::Verdict::Unspecified).await?;
        let context = Context { changed: ChangedCode::of(&run.code), ..self.context() };
        Ok(Some(Results { jobs: jobs.into_iter().map(Finished::from).collect(), run: Some(run), context }))
    }

    pub async fn list(&self) -> Result<api::ListArtifactsResponse, Status> {
        let reports = self.results().await?.as_ref().map(download::available).unwrap_or_default();
        let files = self.stored.files.iter().map(|file| file.name.clone()).collect();
        Ok(api::ListArtifactsResponse { reports: reports.into_iter().map(Into::into).collect(), files })
    }

    /// With a name to save it under.
    pub async fn get(&self, artifact: Artifact) -> Result<(String, Vec<u8>), Status> {
        let kind = if self.is_run { "run" } else { "job" };
        match artifact {
            Artifact::File(name) => {
                let file = self.stored.files.iter().find(|file| file.name == name);
                let file = file.ok_or_else(|| Status::not_found(format!("the {kind} has no such file")))?;
                let (owner, digest) = (self.owner.to_owned(), program::digest(file).to_owned());
                let bytes = self.runs.jobs.store.read(move |db| db.blob(&owner, &digest)).await?;
                Ok((name.rsplit('/').next().unwrap_or_default().into(), bytes))
            }
            Artifact::Report(report) => {
                let unfinished = || Status::failed_precondition(format!("the {kind} has not finished"));
                let results = self.results().await?.ok_or_else(unfinished)?;
                download::render(report.try_into().unwrap_or_default(), &results)
                    .ok_or_else(|| Status::not_found(format!("the {kind} has nothing for that report")))
            }
        }
    }

    pub fn source(&self, location: &api::Location) -> Result<api::Source, Status> {
        let sources = self.context().sources;
        let source = sources
            .find(&Sources::with_file(location))
            .ok_or_else(|| Status::not_found("the program came without that source"))?;
        Ok(api::Source { name: source.path.display().to_string(), text: sources.shown(source).into_owned() })
    }
}
