//! The handlers of `cupper.v1.Cupper`.

use std::sync::Arc;

use tonic::{Request, Response, Status};

use super::access::Owner;
use super::artifacts::{Download, Subject};
use super::errands::Errands;
use super::jobs::{Change, Jobs};
use super::runs::Runs;
use super::settings::{self, REQUEST_BYTES};
use super::turns::Turns;
use super::watch::{self, Watcher, Watchers};
use super::{convert, entries, metrics, request, traces};
use crate::api;
use crate::api::cluster_server::Cluster;
use crate::api::cupper_server::{Cupper, CupperServer};
use crate::store::{self, Db, Filter, Upload};

type Answer<T> = Result<Response<T>, Status>;

/// How many calls of one owner hold a program, to show a source or to make a report.
const READERS: usize = 4;

#[derive(Clone)]
pub struct Service {
    pub jobs: Arc<Jobs>,
    runs: Arc<Runs>,
    watchers: Watchers,
    errands: Errands,
    /// By owner.
    readers: Turns,
    /// By blob.
    uploads: Turns,
    warnings: Arc<[String]>,
}

/// The caller's name, and its message.
fn open<T>(request: Request<T>) -> (String, T) {
    (request.extensions().get::<Owner>().map(|owner| owner.0.clone()).unwrap_or_default(), request.into_inner())
}

/// Who the running time of the caller's jobs is charged to. Without tokens, only its connection tells one client from
/// another.
fn client<T>(request: &Request<T>) -> String {
    let owner = request.extensions().get::<Owner>().map(|owner| owner.0.clone()).filter(|owner| !owner.is_empty());
    owner.or_else(|| request.remote_addr().map(|peer| peer.to_string())).unwrap_or_default()
}

impl Service {
    pub fn new(jobs: Arc<Jobs>, runs: Arc<Runs>, warnings: Vec<String>) -> Self {
        Self {
            jobs,
            runs,
            watchers: Watchers::default(),
            errands: Errands::new(),
            readers: Turns::new(READERS),
            uploads: Turns::new(1),
            warnings: warnings.into(),
        }
    }

    pub fn grpc(&self) -> CupperServer<Self> {
        CupperServer::new(self.clone()).max_decoding_message_size(REQUEST_BYTES)
    }

    pub async fn stats(&self) -> Result<api::Stats, Status> {
        let jobs = &self.jobs;
        let store_bytes = jobs.store.read(Db::size).await?;
        let solver = jobs.front().map_or_else(|| metrics::solver_stats(&jobs.engine), |front| front.solver());
        Ok(jobs.metrics.stats(jobs.load(), solver, self.watchers.count(), store_bytes))
    }

    pub fn workers(&self) -> api::ListWorkersResponse {
        self.jobs.front().map(|front| front.workers()).unwrap_or_default()
    }

    fn warnings(&self) -> Vec<String> {
        let jobs = &self.jobs;
        let damage = jobs.store.damaged.is_cancelled().then(|| "the server's job store is damaged; see its log".into());
        let cluster = jobs.front().map(|front| front.warnings()).unwrap_or_default();
        self.warnings.iter().cloned().chain(jobs.engine.solver.cache_warning()).chain(damage).chain(cluster).collect()
    }

    fn watcher(&self, owner: &str) -> Result<Watcher, Status> {
        self.watchers.admit(owner, self.jobs.policy.max_watchers)
    }
}

fn filter(filter: api::JobFilter) -> Filter {
    let (started, finished) = match filter.state() {
        api::JobState::Unspecified => (None, None),
        api::JobState::Queued => (Some(false), Some(false)),
        api::JobState::Running => (Some(true), Some(false)),
        api::JobState::Finished => (None, Some(true)),
    };
    let verdict = Some(filter.verdict).filter(|&verdict| verdict != 0);
    Filter {
        started,
        finished,
        verdict,
        text: filter.text.to_lowercase(),
        labels: filter.labels,
        without_run: filter.without_run,
    }
}

#[tonic::async_trait]
impl Cluster for Service {
    async fn list_workers(&self, _: Request<api::ListWorkersRequest>) -> Answer<api::ListWorkersResponse> {
        Ok(Response::new(self.workers()))
    }
}

#[tonic::async_trait]
impl Cupper for Service {
    async fn submit_job(&self, request: Request<api::SubmitJobRequest>) -> Answer<api::Job> {
        let (client, (owner, request)) = (client(&request), open(request));
        let job = request::job(&owner, request, &self.jobs.policy)?;
        let job = self.jobs.submit(job, client, None).await?;
        self.jobs.get(&owner, &job.id).await.map(Response::new)
    }

    async fn get_job(&self, request: Request<api::GetJobRequest>) -> Answer<api::Job> {
        let (owner, request) = open(request);
        self.jobs.get(&owner, &request.id).await.map(Response::new)
    }

    async fn wait_job(&self, request: Request<api::WaitJobRequest>) -> Answer<api::Job> {
        let (owner, request) = open(request);
        let _watcher = self.watcher(&owner)?;
        self.jobs.wait(&owner, &request.id).await.map(Response::new)
    }

    async fn list_jobs(&self, request: Request<api::ListJobsRequest>) -> Answer<api::ListJobsResponse> {
        let (owner, request) = open(request);
        let (size, before) = request::page(request.page_size, &request.page_token)?;
        let before = before.unwrap_or(i64::MAX);
        let filter = filter(request.filter.unwrap_or_default());
        let rows = self.jobs.store.read(move |db| db.list_jobs(&owner, &filter, before, size + 1)).await?;
        Ok(Response::new(api::ListJobsResponse {
            jobs: rows.iter().take(size).map(convert::abridged_job).collect::<Result<_, _>>()?,
            next_page_token: if rows.len() > size { rows[size - 1].number.to_string() } else { String::new() },
        }))
    }

    async fn cancel_job(&self, request: Request<api::CancelJobRequest>) -> Answer<api::Job> {
        let (owner, request) = open(request);
        self.jobs.cancel(&self.jobs.row(&owner, &request.id).await?);
        self.jobs.wait(&owner, &request.id).await.map(Response::new)
    }

    async fn delete_job(&self, request: Request<api::DeleteJobRequest>) -> Answer<api::DeleteJobResponse> {
        let (owner, api::DeleteJobRequest { id }) = open(request);
        let change = Change::Deleted { owner: owner.clone(), id: id.clone() };
        if !self.jobs.store.write(move |db| db.delete_job(&owner, &id)).await? {
            return Err(Status::failed_precondition("the job has not finished; cancel it first"));
        }
        let _ = self.jobs.changes.send(Arc::new(change));
        Ok(Response::new(api::DeleteJobResponse {}))
    }

    type WatchJobStream = watch::Stream<api::WatchJobResponse>;

    async fn watch_job(&self, request: Request<api::WatchJobRequest>) -> Answer<Self::WatchJobStream> {
        let (owner, request) = open(request);
        watch::events(self.jobs.clone(), self.watcher(&owner)?, request).await.map(Response::new)
    }

    type WatchJobsStream = watch::Stream<api::WatchJobsResponse>;

    async fn watch_jobs(&self, request: Request<api::WatchJobsRequest>) -> Answer<Self::WatchJobsStream> {
        let (owner, _) = open(request);
        Ok(Response::new(watch::changes(self.jobs.clone(), self.watcher(&owner)?)))
    }

    type GetArtifactStream = watch::Stream<api::GetArtifactResponse>;

    async fn get_artifact(&self, request: Request<api::GetArtifactRequest>) -> Answer<Self::GetArtifactStream> {
        let (owner, request) = open(request);
        let artifact = request.artifact.ok_or_else(|| Status::invalid_argument("name a file or a report"))?;
        let watcher = self.watcher(&owner)?;
        let download = Download::of(&self.runs, &self.readers, &owner, &request.id, artifact).await?;
        Ok(Response::new(watch::stream(self.jobs.clone(), watcher, download)))
    }

    async fn list_artifacts(&self, request: Request<api::ListArtifactsRequest>) -> Answer<api::ListArtifactsResponse> {
        let (owner, request) = open(request);
        let _turn = self.readers.take(&owner).await;
        Subject::find(&self.runs, &owner, &request.id).await?.list().await.map(Response::new)
    }

    async fn get_source(&self, request: Request<api::GetSourceRequest>) -> Answer<api::Source> {
        let (owner, request) = open(request);
        let _turn = self.readers.take(&owner).await;
        let subject = Subject::find(&self.runs, &owner, &request.id).await?;
        subject.source(&request.location.unwrap_or_default()).map(Response::new)
    }

    async fn get_trace(&self, request: Request<api::GetTraceRequest>) -> Answer<api::Trace> {
        let (client, (owner, request)) = (client(&request), open(request));
        let _turn = self.errands.turn(&owner, &client).await;
        traces::of(&self.runs, &self.errands, &owner, request).await.map(Response::new)
    }

    async fn find_missing_blobs(
        &self,
        request: Request<api::FindMissingBlobsRequest>,
    ) -> Answer<api::FindMissingBlobsResponse> {
        let (owner, api::FindMissingBlobsRequest { digests }) = open(request);
        request::at_most("digests", digests.len() as u64, self.jobs.policy.max_files)?;
        digests.iter().try_for_each(|digest| request::check_digest(digest))?;
        let missing = move |db: &Db| {
            let unless_stored = |digest: &String| Ok((!db.claim_blob(&owner, digest)?).then(|| digest.clone()));
            digests.iter().map(unless_stored).filter_map(store::Result::transpose).collect()
        };
        Ok(Response::new(api::FindMissingBlobsResponse { missing_digests: self.jobs.store.write(missing).await? }))
    }

    async fn upload_blob(&self, request: Request<api::UploadBlobRequest>) -> Answer<api::UploadBlobResponse> {
        let (owner, request) = open(request);
        let chunk = request::chunk(request, &self.jobs.policy)?;
        // Nothing may change the blob between its hashing and its acceptance, even if this client hangs up.
        let turn = self.uploads.take(&format!("{}{owner}", chunk.digest)).await;
        let store = self.jobs.store.clone();
        let upload = tokio::spawn(async move {
            let (_turn, writer, digest) = (turn, owner.clone(), chunk.digest.clone());
            store::Result::Ok(match store.write(move |db| db.add_chunk(&writer, &chunk)).await? {
                Upload::Received(size) => Some(size),
                Upload::Unchecked(size) => store.check_upload(&owner, &digest, size).await?.then_some(size),
                Upload::WrongSize => None,
            })
        });
        let received = upload.await.map_err(|panic| Status::internal(panic.to_string()))??;
        let received =
            received.ok_or_else(|| Status::invalid_argument("the blob does not have that digest and size"))?;
        Ok(Response::new(api::UploadBlobResponse { received }))
    }

    async fn list_entries(&self, request: Request<api::ListEntriesRequest>) -> Answer<api::ListEntriesResponse> {
        let (client, (owner, request)) = (client(&request), open(request));
        entries::list(&self.jobs, &self.errands, &owner, &client, request).await.map(Response::new)
    }

    async fn get_stats(&self, _: Request<api::GetStatsRequest>) -> Answer<api::Stats> {
        self.stats().await.map(Response::new)
    }

    async fn get_server_info(&self, request: Request<api::GetServerInfoRequest>) -> Answer<api::ServerInfo> {
        let policy = &self.jobs.policy;
        Ok(Response::new(api::ServerInfo {
            versions: Some(self.jobs.versions.clone()),
            default_limits: Some(request::limits(api::Limits::default(), policy)?),
            max_limits: Some(api::Limits {
                timeout_seconds: Some(policy.max_timeout.as_secs_f64()),
                memory_bytes: Some(policy.max_memory),
                tree_events: Some(policy.max_tree_events),
                effort: None,
            }),
            workers: self.jobs.load().workers as u32,
            features: settings::feature_names(),
            max_request_bytes: REQUEST_BYTES as u64,
            max_program_bytes: policy.max_program_size,
            max_files: policy.max_files,
            max_queued_jobs: policy.max_queued_jobs,
            warnings: self.warnings(),
            caller: open(request).0,
        }))
    }

    async fn submit_run(&self, request: Request<api::SubmitRunRequest>) -> Answer<api::Run> {
        let (client, (owner, request)) = (client(&request), open(request));
        let run = self.runs.submit(request::run(&owner, request, &self.jobs.policy)?, client).await?;
        self.runs.get(&owner, &run.id).await.map(Response::new)
    }

    async fn get_run(&self, request: Request<api::GetRunRequest>) -> Answer<api::Run> {
        let (owner, request) = open(request);
        let mut run = self.runs.get(&owner, &request.id).await?;
        if request.whole_spec {
            run.spec = Some(self.runs.whole_spec(&owner, &request.id).await?);
        }
        Ok(Response::new(run))
    }

    type WatchRunStream = watch::Stream<api::Run>;

    async fn watch_run(&self, request: Request<api::WatchRunRequest>) -> Answer<Self::WatchRunStream> {
        let (owner, request) = open(request);
        watch::run(self.runs.clone(), self.watcher(&owner)?, request.id).await.map(Response::new)
    }

    async fn list_runs(&self, request: Request<api::ListRunsRequest>) -> Answer<api::ListRunsResponse> {
        let (owner, request) = open(request);
        self.runs.list(owner, request).await.map(Response::new)
    }

    async fn cancel_run(&self, request: Request<api::CancelRunRequest>) -> Answer<api::Run> {
        let (owner, request) = open(request);
        self.runs.cancel(&owner, &request.id).await.map(Response::new)
    }

    async fn delete_run(&self, request: Request<api::DeleteRunRequest>) -> Answer<api::DeleteRunResponse> {
        let (owner, request) = open(request);
        let run = self.runs.row(&owner, &request.id).await?.number;
        if !self.jobs.store.write(move |db| db.delete_run(run)).await? {
            return Err(Status::failed_precondition("the run has not finished; cancel it first"));
        }
        Ok(Response::new(api::DeleteRunResponse {}))
    }

    async fn list_run_jobs(&self, request: Request<api::ListRunJobsRequest>) -> Answer<api::ListRunJobsResponse> {
        let (owner, request) = open(request);
        self.runs.list_jobs(&owner, request).await.map(Response::new)
    }

    async fn list_findings(&self, request: Request<api::ListFindingsRequest>) -> Answer<api::ListFindingsResponse> {
        let (owner, request) = open(request);
        self.runs.list_findings(&owner, request).await.map(Response::new)
    }

    async fn compare_runs(&self, request: Request<api::CompareRunsRequest>) -> Answer<api::CompareRunsResponse> {
        let (owner, request) = open(request);
        self.runs.compare(&owner, request).await.map(Response::new)
    }
}
