//! The life of a job through each call of the API.

use api::get_artifact_request::Artifact;
use tonic::Code;

use super::harness::*;

#[tokio::test]
async fn a_source_is_compiled_explored_and_reported() {
    let server = Server::started(&[]);
    let client = server.client();
    let broken = client.run(spec_of(vec![file("src/Broken.java", "class Broken { int x = ; }")])).await.error.unwrap();
    assert!(broken.kind() == api::ErrorKind::Input && broken.message.contains("Broken.java"), "{broken:?}");

    let source = std::fs::read(fixture("jobs/Failing.java")).unwrap();
    let id = client.submit(unmerged(spec_of(vec![file("-Jsrc/Failing.java", source.clone())]))).await;
    let events = client.events(&id).await;
    assert!(matches!(kinds(&events).collect::<Vec<_>>()[..2], [Kind::Queued(_), Kind::Started(_)]));
    assert!(kinds(&events).any(|kind| matches!(kind, Kind::Branch(b) if b.location.as_ref().unwrap().line == 7)));
    let outcome = client.get(&id).await.outcome.unwrap();
    assert_eq!(kinds(&events).last(), Some(&Kind::Verdict(outcome.clone().into())));
    let input = &outcome.findings[0].witness.as_ref().unwrap().inputs[0];
    assert_eq!((&*input.name, &*input.java), ("answer", "42"));
    assert_eq!(input.value.clone().unwrap().kind, Some(api::value::Kind::IntValue(42)));

    for after in 1..=events.len() {
        let mut resumed = events[..after].to_vec();
        client.follow(&id, &mut resumed, |_| false).await.unwrap();
        assert_eq!(resumed, events);
    }
    assert_eq!(code(client.watch(&id, events.len() as u64 + 1).await), Code::OutOfRange);

    assert_eq!(client.artifact(&id, Artifact::File("-Jsrc/Failing.java".into())).await.unwrap(), source);
    assert_eq!(code(client.artifact(&id, Artifact::File("jobs.sqlite".into())).await), Code::NotFound);
    let report = client.artifact(&id, Artifact::Report(api::Report::Json.into())).await.unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&report).unwrap()["verdict"], "violation");
}

#[tokio::test]
async fn jobs_are_listed_filtered_followed_and_deleted() {
    let server = Server::started(&[]);
    let client = server.client();
    let mut changes = client.rpc().watch_jobs(api::WatchJobsRequest {}).await.unwrap().into_inner();
    assert!(changes.message().await.unwrap().unwrap().resync);
    let label = |value: &str| [("team".to_string(), value.to_string())].into();
    let mut ids = Vec::new();
    for team in ["Éclair", "100%", "Éclair"] {
        ids.push(client.submit(api::JobSpec { labels: label(team), ..spec("Small") }).await);
    }
    ids.push(client.submit(spec_of(vec![file("Torn.class", &class("Small")[..50])])).await);
    for id in &ids {
        client.wait(id).await;
    }
    let all = api::JobFilter::default;
    for (filter, expected) in [
        (all(), vec![3, 2, 1, 0]),
        (api::JobFilter { labels: label("Éclair"), ..all() }, vec![2, 0]),
        (api::JobFilter { text: "éCL".into(), ..all() }, vec![2, 0]),
        (api::JobFilter { text: "%".into(), ..all() }, vec![1]),
        (api::JobFilter { text: "torn".into(), ..all() }, vec![3]),
        (api::JobFilter { verdict: Verdict::Safe.into(), ..all() }, vec![2, 1, 0]),
        (api::JobFilter { state: JobState::Queued.into(), ..all() }, vec![]),
    ] {
        let listed: Vec<_> = client.list(filter, 2).await.into_iter().map(|job| job.id).collect();
        assert_eq!(listed, expected.into_iter().map(|index| &*ids[index]).collect::<Vec<_>>());
    }

    client.rpc().delete_job(api::DeleteJobRequest { id: ids[0].clone() }).await.unwrap();
    assert_eq!(code(client.watch(&ids[0], 0).await), Code::NotFound);
    let (mut states, mut deleted) = (Vec::new(), Vec::new());
    while deleted.is_empty() {
        let answer = changes.message().await.unwrap().unwrap();
        states.extend(answer.jobs.iter().filter(|job| job.id == ids[0]).map(api::Job::state));
        deleted = answer.deleted_ids;
    }
    assert_eq!(states, [JobState::Queued, JobState::Running, JobState::Finished]);
    assert_eq!(deleted, ids[..1]);
}

#[tokio::test]
async fn a_file_uploaded_in_chunks_can_be_named_by_digest() {
    let server = Server::started(&[]);
    let client = server.client();
    let bytes = class("Small");
    let digest = sha256(&bytes);
    let named = spec_of(vec![api::File { content: Some(Content::Digest(digest.clone())), ..file("Small.class", []) }]);
    let question = api::FindMissingBlobsRequest { digests: vec![digest.clone()] };
    let missing =
        async || client.rpc().find_missing_blobs(question.clone()).await.unwrap().into_inner().missing_digests;
    let upload = async |offset: usize, data: &[u8]| {
        let (digest, size) = (digest.clone(), bytes.len() as u64);
        client
            .rpc()
            .upload_blob(api::UploadBlobRequest { digest, size, offset: offset as u64, data: data.into() })
            .await
    };
    assert_eq!(code(upload(0, &vec![0; bytes.len()]).await), Code::InvalidArgument);
    assert_eq!(upload(0, &bytes[..100]).await.unwrap().get_ref().received, 100);
    assert_eq!(missing().await, question.digests);
    assert_eq!(code(client.try_submit(named.clone(), "").await), Code::FailedPrecondition);
    assert_eq!(upload(100, &bytes[100..]).await.unwrap().get_ref().received, bytes.len() as u64);
    assert!(missing().await.is_empty());
    assert_eq!(client.run(named).await.verdict(), Verdict::Safe);
}

#[tokio::test]
async fn cancelling_ends_queued_and_running_jobs_and_frees_their_workers() {
    let server = Server::started(&[]);
    let client = server.client();
    let mut ids = Vec::new();
    for _ in 0..3 {
        ids.push(client.submit(spec("Endless")).await);
    }
    client.until_running(&ids[0]).await;
    assert_eq!(client.get(&ids[2]).await.state(), JobState::Queued);
    let deleted = client.rpc().delete_job(api::DeleteJobRequest { id: ids[0].clone() }).await;
    assert_eq!(code(deleted), Code::FailedPrecondition);
    for id in ids.iter().rev() {
        assert_eq!(reason(&client.cancel(id).await), api::Reason::Cancelled);
    }
    assert_eq!(client.events(&ids[2]).await.len(), 2, "it never started");
    let threads = || std::fs::read_dir(format!("/proc/{}/task", server.pid())).unwrap().flatten();
    let state = |thread: std::fs::DirEntry| std::fs::read_to_string(thread.path().join("stat")).unwrap_or_default();
    until("no worker runs", async || !threads().any(|thread| state(thread).contains("(worker) R"))).await;

    let finished = client.submit(spec("Small")).await;
    assert_eq!(client.wait(&finished).await, client.cancel(&finished).await);
}

/// Its time limit leaves the search three minutes after each finding.
async fn until_it_has_a_finding(client: &Client) -> String {
    until("there is a job", async || !client.list(Default::default(), 1).await.is_empty()).await;
    let id = client.list(Default::default(), 1).await.remove(0).id;
    let fails = |kind: &Kind| matches!(kind, Kind::PathEnd(end) if end.kind() == api::PathEndKind::Violation);
    client.follow(&id, &mut Vec::new(), fails).await.unwrap();
    id
}

#[tokio::test]
async fn a_cancelled_job_keeps_its_findings() {
    let server = Server::started(&[]);
    let client = server.client();
    let spec = limited("Unfinished", |limits| limits.timeout_seconds = Some(3600.0));
    client.submit(unmerged(api::JobSpec { entry: "Unfinished.check".into(), ..spec })).await;
    let outcome = client.cancel(&until_it_has_a_finding(&client).await).await;
    assert_eq!(outcome.verdict(), Verdict::Violation, "{outcome:?}");
    assert_eq!(outcome.findings[0].confirmation(), api::Confirmation::Jvm);
    assert_eq!(outcome.warnings, ["the job was cancelled, so there may be more to find"]);
}

#[tokio::test]
async fn an_interrupted_command_reports_what_it_had_found() {
    let server = Server::started(&[]);
    std::fs::write(server.path("Unfinished.class"), class("Unfinished")).unwrap();
    let mut command = crate::support::cupper();
    command.args(["verify", "--property=valid-assert", "--timeout=3600", "--disable=merging,fuzzing", "--server"]);
    command.arg(&server.url).arg(server.path("Unfinished.class"));
    let command = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    until_it_has_a_finding(&server.client()).await;
    // SAFETY: kill takes plain integers, and the process is a child that has not been reaped.
    assert_eq!(unsafe { libc::kill(command.id() as i32, libc::SIGINT) }, 0);
    let output = command.wait_with_output().unwrap();
    let text = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.code() == Some(130) && text.contains("rounds = 0") && text.contains("cancelled"), "{text}");
}

#[tokio::test]
async fn a_runaway_job_ends_alone() {
    let server = Server::started(&[]);
    let client = server.client();
    let endless = client.submit(limited("Endless", |limits| limits.timeout_seconds = Some(0.6))).await;
    for greedy in ["Hoarder", "Abyss"] {
        let outcome = client.run(limited(greedy, |limits| limits.memory_bytes = Some(4 << 20))).await;
        assert_eq!(reason(&outcome), api::Reason::Memory, "{greedy}");
    }
    assert_eq!(reason(&client.wait(&endless).await), api::Reason::Timeout);
    assert_eq!(client.run(spec("Small")).await.verdict(), Verdict::Safe);
}

#[tokio::test]
async fn a_full_server_ends_its_greedy_jobs_and_answers_the_rest() {
    let server = Server::started(&["--total-memory", "32"]);
    let client = server.client();
    let hoarder = || unmerged(limited("Hoarder", |limits| limits.memory_bytes = Some(1 << 30)));
    let ids = [client.submit(hoarder()).await, client.submit(hoarder()).await];
    assert_eq!(server.client().run(spec("Small")).await.verdict(), Verdict::Safe);
    for id in ids {
        let unknown = client.wait(&id).await.unknown.unwrap();
        assert!(unknown.reason() == api::Reason::Memory && unknown.detail.contains("the server's"), "{unknown:?}");
    }
}

#[tokio::test]
async fn memory_goes_back_to_the_system_after_a_large_job() {
    let server = Server::started(&[]);
    let client = server.client();
    client.run(spec("Small")).await;
    let before = client.stats().await.resident_bytes;
    let outcome = client.run(unmerged(limited("Hoarder", |limits| limits.memory_bytes = Some(256 << 20)))).await;
    assert_eq!(reason(&outcome), api::Reason::Memory);
    until("the memory is back", async || client.stats().await.resident_bytes < before + (32 << 20)).await;
}

#[tokio::test]
async fn past_its_cap_a_tree_is_only_counted() {
    let server = Server::started(&[]);
    let client = server.client();
    let id = client.submit(unmerged(limited("Bushy", |limits| limits.tree_events = Some(1200)))).await;
    let events = client.events(&id).await;
    let is_tree = |kind: &&Kind| matches!(kind, Kind::Branch(_) | Kind::PathEnd(_) | Kind::Merged(_) | Kind::Pruned(_));
    assert_eq!(kinds(&events).filter(is_tree).count(), 1200);
    assert_eq!(kinds(&events).filter(|kind| matches!(kind, Kind::Truncated(_))).count(), 1);
    assert!(client.wait(&id).await.statistics.unwrap().branches >= 8191);

    let id = client.submit(limited("Endless", |limits| limits.tree_events = Some(0))).await;
    let counted = |kind: &Kind| matches!(kind, Kind::Progress(now) if now.statistics.unwrap().instructions > 0);
    let mut events = Vec::new();
    client.follow(&id, &mut events, counted).await.unwrap();
    assert!(kinds(&events).any(counted));
}

#[tokio::test]
async fn entries_are_listed_for_many_callers_at_once() {
    let server = Server::started(&[]);
    let list = |spec: api::JobSpec| {
        let mut rpc = server.client().rpc();
        let request = api::ListEntriesRequest { program: spec.program, ..Default::default() };
        async move { rpc.list_entries(request).await }
    };
    let listings: tokio::task::JoinSet<_> = (0..8).map(|_| list(spec("Small"))).collect();
    for listing in listings.join_all().await {
        let entries = listing.unwrap().into_inner().entries;
        assert_eq!(entries.iter().map(|entry| &*entry.name).collect::<Vec<_>>(), ["Small.main"]);
    }
    assert_eq!(code(list(spec_of(vec![file("Torn.class", &class("Small")[..50])])).await), Code::InvalidArgument);
}
