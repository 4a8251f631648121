//! A connection to the service, remote or in this process, that rides out a restart.

use std::collections::HashSet;
use std::error::Error;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Response, Status};

use super::{Result, read_text};
use crate::api::cupper_client::CupperClient;
use crate::api::{self, event, file::Content};
use crate::server::{self, Embedded, Settings};

/// How long a server that has answered before may be away.
const OUTAGE: Duration = Duration::from_secs(300);
const CHUNK_BYTES: usize = 1 << 20;
/// A program is sent inline if all the jobs that use it carry no more than this together.
const INLINE_BYTES: usize = 4 << 20;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Service")]
pub struct Connection {
    /// Use this server, such as http://127.0.0.1:7878 [default: a service inside this process]
    #[arg(long, env = "CUPPER_SERVER", value_name = "URL")]
    pub server: Option<String>,
    /// The bearer token for --server
    #[arg(long, env = "CUPPER_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// Trust this PEM certificate for an https server
    #[arg(long, env = "CUPPER_CA_CERT", value_name = "FILE")]
    ca_cert: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
}

#[derive(Clone)]
pub(super) struct Bearer(Option<AsciiMetadataValue>);

impl tonic::service::Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> std::result::Result<Request<()>, Status> {
        if let Some(token) = &self.0 {
            request.metadata_mut().insert("authorization", token.clone());
        }
        Ok(request)
    }
}

type Client = CupperClient<InterceptedService<Channel, Bearer>>;

pub struct Service {
    client: Client,
    pub info: api::ServerInfo,
    embedded: Mutex<Option<Embedded>>,
    /// Jobs that were submitted here and have not been seen to finish.
    unfinished: Mutex<HashSet<String>>,
}

/// Cancels a job that nobody waits for any more.
struct Submitted {
    service: Arc<Service>,
    job: api::Job,
}

impl Drop for Submitted {
    fn drop(&mut self) {
        let (service, id) = (self.service.clone(), self.job.id.clone());
        if service.unfinished.lock().contains(&id) {
            tokio::spawn(async move { service.cancel(id).await });
        }
    }
}

impl Service {
    pub async fn connect(connection: Connection) -> Result<Arc<Self>> {
        let (channel, embedded) = match &connection.server {
            Some(url) => (remote(url, connection.ca_cert).await?, None),
            None => server::embedded(connection.settings).await.map(|embedded| (embedded.channel(), Some(embedded)))?,
        };
        let token = connection.token.map(|token| format!("Bearer {}", token.trim()).parse()).transpose();
        let bearer = Bearer(token.map_err(|_| "the token has characters that a header cannot carry")?);
        let mut client = CupperClient::with_interceptor(channel, bearer).max_decoding_message_size(64 << 20);
        let info = client.get_server_info(api::GetServerInfoRequest {}).await.map_err(describe)?.into_inner();
        Ok(Arc::new(Self { client, info, embedded: Mutex::new(embedded), unfinished: Mutex::default() }))
    }

    /// Cancels the jobs that were left unfinished, and lets an embedded service save its cache.
    pub async fn close(&self) {
        let embedded = self.embedded.lock().take();
        if let Some(embedded) = embedded {
            return embedded.shutdown().await;
        }
        self.cancel_unfinished().await;
    }

    /// Whoever waits for one of these jobs gets what it had found.
    pub async fn cancel_unfinished(&self) {
        let unfinished: Vec<String> = self.unfinished.lock().iter().cloned().collect();
        for id in unfinished {
            self.cancel(id).await;
        }
    }

    async fn cancel(&self, id: String) {
        let mut client = self.client.clone();
        let request = api::CancelJobRequest { id: id.clone() };
        let _ = tokio::time::timeout(Duration::from_secs(5), client.cancel_job(request)).await;
        self.unfinished.lock().remove(&id);
    }

    /// Readies a program for `uses` requests: a large one is uploaded once, and named by digests from then on.
    pub async fn share(&self, mut program: api::Program, uses: usize) -> Result<api::Program> {
        let size: usize = program.files.iter().filter_map(data).map(<[u8]>::len).sum();
        if size * uses <= INLINE_BYTES {
            return Ok(program);
        }
        if size as u64 > self.info.max_program_bytes {
            let limit = self.info.max_program_bytes >> 20;
            return Err(format!("the program has {} MiB, and the server takes at most {limit} MiB", size >> 20));
        }
        let digests: Vec<_> = program.files.iter().map(|file| data(file).map(api::digest)).collect();
        let request = api::FindMissingBlobsRequest { digests: digests.iter().flatten().cloned().collect() };
        let missing = self.call(request, |mut client, request| async move { client.find_missing_blobs(request).await });
        let mut missing: HashSet<String> = missing.await?.missing_digests.into_iter().collect();
        for (file, digest) in program.files.iter_mut().zip(digests) {
            let Some((bytes, digest)) = data(file).filter(|bytes| !bytes.is_empty()).zip(digest) else { continue };
            if missing.remove(&digest) {
                self.upload(&digest, bytes).await?;
            }
            file.content = Some(Content::Digest(digest));
        }
        Ok(program)
    }

    async fn upload(&self, digest: &str, bytes: &[u8]) -> Result<()> {
        let mut offset = 0;
        while offset < bytes.len() {
            let data = bytes[offset..bytes.len().min(offset + CHUNK_BYTES)].to_vec();
            let chunk =
                api::UploadBlobRequest { digest: digest.into(), size: bytes.len() as u64, offset: offset as u64, data };
            let answer = self.call(chunk, |mut client, chunk| async move { client.upload_blob(chunk).await });
            offset = answer.await?.received as usize;
        }
        Ok(())
    }

    pub async fn entries(
        &self,
        program: &api::Program,
        pattern: &str,
        stubs: &[String],
    ) -> Result<api::ListEntriesResponse> {
        let (program, pattern, stubs) = (Some(program.clone()), pattern.into(), stubs.into());
        self.list(api::ListEntriesRequest { program, pattern, stubs, ..Default::default() }).await
    }

    pub async fn tests(&self, program: &api::Program, pattern: &str) -> Result<api::ListEntriesResponse> {
        let (program, pattern) = (Some(program.clone()), pattern.into());
        self.list(api::ListEntriesRequest { program, pattern, tests: true, ..Default::default() }).await
    }

    pub async fn list(&self, request: api::ListEntriesRequest) -> Result<api::ListEntriesResponse> {
        self.call(request, |mut client, request| async move { client.list_entries(request).await }).await
    }

    /// Runs a job and returns it finished. Dropping the future cancels the job.
    pub async fn run(self: Arc<Self>, spec: api::JobSpec) -> Result<api::Job> {
        let submitted = self.submit(spec).await?;
        self.wait(&submitted).await
    }

    /// As `run`, and passes on the job's progress.
    pub async fn follow(self: Arc<Self>, spec: api::JobSpec, progress: impl Fn(api::Progress)) -> Result<api::Job> {
        let submitted = self.submit(spec).await?;
        let request = api::WatchJobRequest { id: submitted.job.id.clone(), after_sequence: 0 };
        // Progress is a courtesy: if the stream breaks, the verdict is still awaited.
        if let Ok(mut stream) = self.client.clone().watch_job(request).await.map(Response::into_inner) {
            while let Ok(Some(answer)) = stream.message().await {
                for event in answer.events {
                    if let Some(event::Kind::Progress(state)) = event.kind {
                        progress(state);
                    }
                }
            }
        }
        self.wait(&submitted).await
    }

    async fn submit(self: &Arc<Self>, spec: api::JobSpec) -> Result<Submitted> {
        let service = self.clone();
        // In a task of its own, so that a job whose caller leaves before the answer is still cancelled.
        let submission = tokio::spawn(async move {
            let request = api::SubmitJobRequest { spec: Some(spec), request_id: uuid::Uuid::new_v4().to_string() };
            let job = service.call(request, |mut client, request| async move { client.submit_job(request).await });
            let job = job.await?;
            service.unfinished.lock().insert(job.id.clone());
            Ok(Submitted { service, job })
        });
        submission.await.map_err(|error| error.to_string())?
    }

    async fn wait(&self, submitted: &Submitted) -> Result<api::Job> {
        let request = api::WaitJobRequest { id: submitted.job.id.clone() };
        let job = self.call(request, |mut client, request| async move { client.wait_job(request).await }).await?;
        self.unfinished.lock().remove(&job.id);
        Ok(job)
    }

    /// Repeats a request, which must be safe to repeat, while the server is away.
    pub(super) async fn call<Q: Clone, A, F>(&self, request: Q, send: impl Fn(Client, Q) -> F) -> Result<A>
    where
        F: Future<Output = std::result::Result<Response<A>, Status>>,
    {
        let mut away_since: Option<Instant> = None;
        loop {
            let sent = Instant::now();
            let status = match send(self.client.clone(), request.clone()).await {
                Ok(answer) => return Ok(answer.into_inner()),
                Err(status) => status,
            };
            if sent.elapsed() > OUTAGE {
                away_since = None;
            }
            if !is_outage(&status) || away_since.get_or_insert_with(Instant::now).elapsed() > OUTAGE {
                return Err(describe(status));
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    }
}

fn causes<'a>(error: &'a (dyn Error + 'static)) -> impl Iterator<Item = &'a (dyn Error + 'static)> {
    std::iter::successors(error.source(), |&error| error.source())
}

/// Whether the server answered, but with something that HTTP/2 refuses. It would do so again.
fn is_unreadable(status: &Status) -> bool {
    causes(status).any(|cause| cause.downcast_ref().is_some_and(h2::Error::is_library))
}

fn is_outage(status: &Status) -> bool {
    // A status that the transport made up has a source; one that the server sent has none.
    !is_unreadable(status) && (status.code() == Code::Unavailable || status.source().is_some())
}

fn data(file: &api::File) -> Option<&[u8]> {
    match &file.content {
        Some(Content::Data(bytes)) => Some(bytes),
        _ => None,
    }
}

async fn remote(address: &str, ca_cert: Option<PathBuf>) -> Result<Channel> {
    let url = if address.contains("://") { address.to_owned() } else { format!("http://{address}") };
    let failed = |error: tonic::transport::Error| {
        let cause = causes(&error).last().unwrap_or(&error).to_string();
        format!("cannot reach the server at {url}: {cause}{}", server::certificate_advice(&cause, "--ca-cert"))
    };
    let mut endpoint = Endpoint::from_shared(url.clone()).map_err(failed)?;
    if url.starts_with("https:") {
        let tls = match ca_cert {
            Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read_text(&path)?)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        endpoint = endpoint.tls_config(tls).map_err(failed)?;
    }
    let endpoint = endpoint.connect_timeout(Duration::from_secs(10)).tcp_keepalive(Some(Duration::from_secs(30)));
    endpoint.connect().await.map_err(failed)
}

fn describe(status: Status) -> String {
    match status.code() {
        _ if is_unreadable(&status) => {
            let cause = causes(&status).last().unwrap_or(&status);
            format!("the server's answer cannot be read ({cause}); check that it is Cupper, of this release or later")
        }
        Code::Unauthenticated => format!("{}; give a token with --token or CUPPER_TOKEN", status.message()),
        Code::Unavailable | Code::Unknown => format!("the server does not answer: {}", status.message()),
        _ => status.message().to_owned(),
    }
}
