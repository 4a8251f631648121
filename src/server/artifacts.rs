//! The files of a job or a run, and the reports on it, which are those that the command line writes.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use tonic::Status;

use super::convert;
use super::jobs::Jobs;
use super::program::{self, Program};
use super::runs::Runs;
use super::turns::{Turn, Turns};
use super::watch::Source;
use crate::api::{self, get_artifact_request::Artifact};
use crate::report::download::{self, Results};
use crate::report::findings::ChangedCode;
use crate::report::{Context, Finished, Sources};
use crate::store;

/// What a download that has stalled holds.
const CHUNK_BYTES: usize = 64 << 10;

/// The program of a job or a run as it is stored, and whether the id is a run's.
async fn stored_program(runs: &Runs, owner: &str, id: &str) -> Result<(Vec<u8>, bool), Status> {
    let (number, is_run) = match runs.row(owner, id).await {
        Err(store::Error::NotFound(_)) => (runs.jobs.row(owner, id).await?.program, false),
        run => (run?.program, true),
    };
    Ok((runs.jobs.store.read(move |db| db.program(number)).await?, is_run))
}

fn kind(is_run: bool) -> &'static str {
    if is_run { "run" } else { "job" }
}

/// An artifact on its way to a client.
pub struct Download {
    /// A name to save it under, until the first chunk has taken it.
    name: Option<String>,
    contents: Contents,
}

enum Contents {
    /// Read from the store as the client takes it.
    File { digest: String, offset: u64, size: u64 },
    /// A report is made whole, so it keeps its turn until it is sent.
    Report { bytes: std::io::Cursor<Vec<u8>>, _turn: Turn },
}

impl Download {
    /// `turns` limits the reports of each owner.
    pub async fn of(runs: &Runs, turns: &Turns, owner: &str, id: &str, artifact: Artifact) -> Result<Self, Status> {
        let (name, contents) = match artifact {
            Artifact::File(name) => {
                let (stored, is_run) = stored_program(runs, owner, id).await?;
                let file = convert::decode::<api::Program>(&stored)?.files.into_iter().find(|file| file.name == name);
                let file = file.ok_or_else(|| Status::not_found(format!("the {} has no such file", kind(is_run))))?;
                let (owner, digest) = (owner.to_owned(), program::digest(&file).to_owned());
                let read = move |db: &store::Db| {
                    Ok(Contents::File { size: db.blob_size(&owner, &digest)?, offset: 0, digest })
                };
                (name.rsplit('/').next().unwrap_or_default().into(), runs.jobs.store.read(read).await?)
            }
            Artifact::Report(report) => {
                let _turn = turns.take(owner).await;
                let (name, bytes) = Subject::find(runs, owner, id).await?.report(report).await?;
                (name, Contents::Report { bytes: std::io::Cursor::new(bytes), _turn })
            }
        };
        Ok(Self { name: Some(name), contents })
    }
}

impl Source for Download {
    type Answer = api::GetArtifactResponse;

    async fn next(&mut self, jobs: &Jobs, owner: &str) -> Result<Option<Self::Answer>, Status> {
        let mut data = Vec::new();
        match &mut self.contents {
            Contents::File { digest, offset, size } if *offset < *size => {
                data = jobs.store.blob_piece(owner, digest, *offset, CHUNK_BYTES).await?;
                *offset += data.len() as u64;
            }
            Contents::File { .. } => {}
            Contents::Report { bytes, .. } => _ = bytes.take(CHUNK_BYTES as u64).read_to_end(&mut data)?,
        }
        let name = self.name.take();
        Ok((name.is_some() || !data.is_empty())
            .then(|| api::GetArtifactResponse { name: name.unwrap_or_default(), data }))
    }
}

/// A job or a run, with its whole program in memory.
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
        let (bytes, is_run) = stored_program(runs, owner, id).await?;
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
    async fn report(&self, report: i32) -> Result<(String, Vec<u8>), Status> {
        let kind = kind(self.is_run);
        let unfinished = || Status::failed_precondition(format!("the {kind} has not finished"));
        let results = self.results().await?.ok_or_else(unfinished)?;
        download::render(report.try_into().unwrap_or_default(), &results)
            .ok_or_else(|| Status::not_found(format!("the {kind} has nothing for that report")))
    }

    pub fn source(&self, location: &api::Location) -> Result<api::Source, Status> {
        let sources = self.context().sources;
        let source = sources
            .find(&Sources::with_file(location))
            .ok_or_else(|| Status::not_found("the program came without that source"))?;
        Ok(api::Source { name: source.path.display().to_string(), text: sources.shown(source).into_owned() })
    }
}
