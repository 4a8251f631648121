//! A server of a test's own, and the jobs of `tests/fixtures/jobs`.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tempfile::TempDir;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Request, Status, Streaming};

pub use api::event::Kind;
pub use api::file::Content;
pub use api::{JobState, Verdict};

pub mod api {
    tonic::include_proto!("cupper.v1");
}

pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

pub struct Server {
    pub folder: TempDir,
    pub flags: Vec<String>,
    pub url: String,
    process: Option<Child>,
}

impl Server {
    /// Does not start it.
    pub fn new(flags: &[&str]) -> Self {
        let flags = flags.iter().map(ToString::to_string).collect();
        Self { folder: tempfile::tempdir().unwrap(), flags, url: String::new(), process: None }
    }

    pub fn started(flags: &[&str]) -> Self {
        let mut server = Self::new(flags);
        server.start();
        server
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self) -> Command {
        let mut command = crate::support::cupper();
        command.args(["serve", "--listen", "127.0.0.1:0", "--data-dir", "."]).args(&self.flags);
        command.current_dir(&self.folder).env("CUPPER_TIMEOUT", "600").env("CUPPER_WORKERS", "1");
        command
    }

    /// Does not wait until it listens.
    pub fn spawn(&mut self) -> &mut Child {
        self.spawn_as(self.command())
    }

    fn spawn_as(&mut self, mut command: Command) -> &mut Child {
        let log = std::fs::File::options().create(true).append(true).open(self.path("log")).unwrap();
        let process = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        self.process.insert(process)
    }

    pub fn start(&mut self) {
        self.start_as(self.command());
    }

    /// `command` is a changed `self.command()`.
    pub fn start_as(&mut self, command: Command) {
        let mut line = String::new();
        BufReader::new(self.spawn_as(command).stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.split_whitespace().last().map(String::from);
        self.url = url.unwrap_or_else(|| panic!("the server did not start: {}", self.log()));
    }

    /// What the server says as it refuses to start.
    pub fn refusal(&self) -> String {
        let mut process = self.command().stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        if !line.is_empty() {
            process.kill().unwrap();
        }
        let output = process.wait_with_output().unwrap();
        assert_eq!(line, "", "the server started");
        assert_eq!(output.status.code(), Some(2));
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn pid(&self) -> i32 {
        self.process.as_ref().unwrap().id() as i32
    }

    pub fn signal(&self, signal: i32) {
        // SAFETY: kill takes plain integers, and the process is a child that has not been reaped.
        assert_eq!(unsafe { libc::kill(self.pid(), signal) }, 0);
    }

    pub fn exits_cleanly(&mut self) {
        assert!(self.process.take().unwrap().wait().unwrap().success(), "{}", self.log());
    }

    pub fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.path("log")).unwrap()
    }

    pub fn channel(&self) -> Channel {
        Endpoint::new(self.url.clone()).unwrap().connect_lazy()
    }

    /// On a connection of its own.
    pub fn client(&self) -> Client {
        Client::new(self.channel(), None)
    }

    /// The status and the body of a request made with curl.
    pub fn http(&self, path: &str, options: &[&str]) -> (u16, String) {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--noproxy", "*", "--write-out", "%{stderr}%{http_code}"]).args(options);
        let output = curl.arg(format!("{}{path}", self.url)).current_dir(&self.folder).output().unwrap();
        (String::from_utf8_lossy(&output.stderr).parse().unwrap(), String::from_utf8_lossy(&output.stdout).into())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

#[derive(Clone)]
pub struct Bearer(Option<&'static str>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(token) = self.0 {
            request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
        }
        Ok(request)
    }
}

type Stub = api::cupper_client::CupperClient<InterceptedService<Channel, Bearer>>;

#[derive(Clone)]
pub struct Client(Stub);

impl Client {
    pub fn new(channel: Channel, token: Option<&'static str>) -> Self {
        Self(api::cupper_client::CupperClient::with_interceptor(channel, Bearer(token)))
    }

    /// Of the server that all tests share.
    pub fn shared() -> Self {
        Self::new(tonic::transport::Endpoint::new(crate::support::server().to_owned()).unwrap().connect_lazy(), None)
    }

    pub async fn submit_run(&self, spec: api::RunSpec, request_id: &str) -> Result<api::Run, Status> {
        let request = api::SubmitRunRequest { spec: Some(spec), request_id: request_id.into() };
        Ok(self.rpc().submit_run(request).await?.into_inner())
    }

    pub async fn finished_run(&self, id: &str) -> api::Run {
        let mut stream = self.rpc().watch_run(api::WatchRunRequest { id: id.into() }).await.unwrap().into_inner();
        let mut last = None;
        while let Some(run) = stream.message().await.unwrap() {
            last = Some(run);
        }
        last.filter(|run| run.state() == JobState::Finished).unwrap()
    }

    pub fn rpc(&self) -> Stub {
        self.0.clone()
    }

    pub async fn try_submit(&self, spec: api::JobSpec, request_id: &str) -> Result<api::Job, Status> {
        let request = api::SubmitJobRequest { spec: Some(spec), request_id: request_id.into() };
        Ok(self.rpc().submit_job(request).await?.into_inner())
    }

    pub async fn submit(&self, spec: api::JobSpec) -> String {
        self.try_submit(spec, "").await.unwrap().id
    }

    pub async fn get(&self, id: &str) -> api::Job {
        self.rpc().get_job(api::GetJobRequest { id: id.into() }).await.unwrap().into_inner()
    }

    pub async fn wait(&self, id: &str) -> api::Outcome {
        self.rpc().wait_job(api::WaitJobRequest { id: id.into() }).await.unwrap().into_inner().outcome.unwrap()
    }

    pub async fn run(&self, spec: api::JobSpec) -> api::Outcome {
        self.wait(&self.submit(spec).await).await
    }

    pub async fn cancel(&self, id: &str) -> api::Outcome {
        self.rpc().cancel_job(api::CancelJobRequest { id: id.into() }).await.unwrap().into_inner().outcome.unwrap()
    }

    pub async fn list(&self, filter: api::JobFilter, page_size: i32) -> Vec<api::Job> {
        let mut request = api::ListJobsRequest { filter: Some(filter), page_size, page_token: String::new() };
        let mut jobs = Vec::new();
        loop {
            let page = self.rpc().list_jobs(request.clone()).await.unwrap().into_inner();
            assert!(page.jobs.len() <= page_size as usize);
            jobs.extend(page.jobs);
            if page.next_page_token.is_empty() {
                return jobs;
            }
            request.page_token = page.next_page_token;
        }
    }

    pub async fn watch(&self, id: &str, after_sequence: u64) -> Result<Streaming<api::WatchJobResponse>, Status> {
        Ok(self.rpc().watch_job(api::WatchJobRequest { id: id.into(), after_sequence }).await?.into_inner())
    }

    /// Adds to `events` those that follow them, until one is `wanted` or the stream ends.
    pub async fn follow(
        &self,
        id: &str,
        events: &mut Vec<api::Event>,
        wanted: fn(&Kind) -> bool,
    ) -> Result<(), Status> {
        let mut stream = self.watch(id, events.last().map_or(0, |event| event.sequence)).await?;
        while let Some(answer) = stream.message().await? {
            let found = kinds(&answer.events).any(wanted);
            events.extend(answer.events);
            if found {
                break;
            }
        }
        Ok(())
    }

    /// All of a job's events, checked to be numbered without gaps and to end in the only verdict.
    pub async fn events(&self, id: &str) -> Vec<api::Event> {
        let mut events = Vec::new();
        self.follow(id, &mut events, |_| false).await.unwrap();
        assert!(events.iter().map(|event| event.sequence).eq(1..=events.len() as u64));
        assert_eq!(kinds(&events).position(|kind| matches!(kind, Kind::Verdict(_))), Some(events.len() - 1));
        events
    }

    pub async fn until_running(&self, id: &str) {
        until("the job runs", async || self.get(id).await.state() == JobState::Running).await;
    }

    pub async fn until_running_after(&self, id: &str, restarts: u32) {
        let running = |job: api::Job| job.state() == JobState::Running && job.restarts == restarts;
        until("the job runs again", async || running(self.get(id).await)).await;
    }

    pub async fn artifact(&self, id: &str, what: api::get_artifact_request::Artifact) -> Result<Vec<u8>, Status> {
        let request = api::GetArtifactRequest { id: id.into(), artifact: Some(what) };
        let (mut chunks, mut bytes) = (self.rpc().get_artifact(request).await?.into_inner(), Vec::new());
        while let Some(chunk) = chunks.message().await? {
            bytes.extend(chunk.data);
        }
        Ok(bytes)
    }

    pub async fn stats(&self) -> api::Stats {
        self.rpc().get_stats(api::GetStatsRequest {}).await.unwrap().into_inner()
    }
}

pub async fn until(what: &str, mut condition: impl AsyncFnMut() -> bool) {
    let start = Instant::now();
    while !condition().await {
        assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Writes NAME.pem and NAME.key, a certificate for 127.0.0.1 that signs itself.
pub fn certify(folder: &Path, name: &str, is_authority: bool) {
    let request = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.pem -subj /CN={name} \
         -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:{is_authority} -config /dev/null"
    );
    let made = Command::new("openssl").args(request.split_whitespace()).current_dir(folder).output();
    assert!(made.as_ref().unwrap().status.success(), "{made:?}");
}

pub fn kinds(events: &[api::Event]) -> impl Iterator<Item = &Kind> {
    events.iter().filter_map(|event| event.kind.as_ref())
}

pub fn code<T>(answer: Result<T, Status>) -> Code {
    answer.err().map_or(Code::Ok, |status| status.code())
}

pub fn reason(outcome: &api::Outcome) -> api::Reason {
    outcome.unknown.as_ref().unwrap_or_else(|| panic!("not unknown: {outcome:?}")).reason()
}

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(ring::digest::digest(&ring::digest::SHA256, bytes))
}

pub fn file(name: &str, data: impl Into<Vec<u8>>) -> api::File {
    api::File { name: name.into(), content: Some(Content::Data(data.into())), ..Default::default() }
}

pub fn spec_of(files: Vec<api::File>) -> api::JobSpec {
    let program = Some(api::Program { files, ..Default::default() });
    api::JobSpec { program, property: api::Property::ValidAssert.into(), ..Default::default() }
}

/// Compiled once, so that most tests' servers never start a compiler.
pub fn class(name: &str) -> Vec<u8> {
    static CLASSES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
        let folder = tempfile::tempdir().unwrap();
        let files = |folder: &Path| std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut javac = Command::new(
            std::env::var_os("JAVA_HOME").map_or("javac".into(), |home| Path::new(&home).join("bin/javac")),
        );
        javac.args(["-J-XX:TieredStopAtLevel=1", "--release", "17", "-g", "-implicit:none", "-sourcepath"]);
        javac.arg(fixture("../../java/verifier")).arg("-d").arg(folder.path()).args(files(&fixture("jobs")));
        assert!(javac.status().unwrap().success());
        files(folder.path()).map(|path| (path.clone(), std::fs::read(path).unwrap())).collect()
    });
    CLASSES.iter().find(|(path, _)| path.ends_with(format!("{name}.class"))).unwrap().1.clone()
}

pub fn spec(name: &str) -> api::JobSpec {
    spec_of(vec![file(&format!("{name}.class"), class(name))])
}

pub fn limited(name: &str, limit: impl FnOnce(&mut api::Limits)) -> api::JobSpec {
    let mut spec = spec(name);
    limit(spec.limits.get_or_insert_default());
    spec
}

/// A job whose every path is explored on its own.
pub fn unmerged(mut spec: api::JobSpec) -> api::JobSpec {
    spec.disabled_features.extend(["merging", "static-analysis", "fuzzing", "induction"].map(String::from));
    spec
}
