//! Calls that are too long, too late or too large, and what they may cost other clients.

use api::get_artifact_request::Artifact;
use tonic::Code;

use super::harness::*;

#[tokio::test]
async fn a_compile_error_on_a_long_line_shows_its_place() {
    let line = format!("class A {{ int x = {0} missing + {0} 1; }}", "1 + ".repeat(40) + &" ".repeat(10_000));
    let folder = crate::support::folder(&[("A.java", &line)]);
    let mut command = crate::support::cupper();
    command.args(["verify", "A.java", "--entry", "A.*", "--server", crate::support::server()]);
    let output = command.current_dir(&folder).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(2) && message.len() < 2000, "{message}");
    let column = |text: &str| message.lines().find_map(|line| line.find(text)).unwrap();
    assert_eq!(column("missing +"), column("^"), "{message}");
}

#[tokio::test]
async fn a_status_message_is_cut_to_what_a_header_holds() {
    let spec = api::JobSpec { disabled_features: vec!["é".repeat(20_000)], ..spec("Small") };
    let refusal = Client::shared().try_submit(spec, "").await.unwrap_err();
    assert_eq!(refusal.code(), Code::InvalidArgument);
    assert!(refusal.message().starts_with("no feature is called") && refusal.message().ends_with("left out)"));
}

/// Through curl, since a gRPC client would give up by itself.
#[tokio::test]
async fn a_call_past_its_deadline_ends_as_deadline_exceeded() {
    let server = Server::started(&[]);
    let id = server.client().submit(spec("Endless")).await;
    let message = prost::Message::encode_to_vec(&api::WaitJobRequest { id });
    std::fs::write(server.path("call"), [&[0, 0, 0, 0, message.len() as u8], &message[..]].concat()).unwrap();
    // Over HTTP/2, curl drops an answer that comes before it has sent its request.
    for (timeout, kind, version) in [
        ("1S", "grpc", "--http2-prior-knowledge"),
        ("50m", "grpc-web+proto", "--http1.1"),
        ("30000u", "grpc-web+proto", "--http1.1"),
    ] {
        let headers = [format!("grpc-timeout: {timeout}"), format!("content-type: application/{kind}")];
        let call = [version, "--include", "-H", &headers[0], "-H", &headers[1], "--data-binary", "@call"];
        let (_, answer) = server.http("/cupper.v1.Cupper/WaitJob", &call);
        assert!(answer.contains(&format!("grpc-status: {}\r", Code::DeadlineExceeded as i32)), "{timeout}: {answer}");
    }
}

#[tokio::test]
async fn events_stop_short_of_a_tokens_quota() {
    let server = Server::started(&["--max-store-size", "1"]);
    let client = server.client();
    // It leaves about 100 KiB.
    let mut bushy = unmerged(limited("Bushy", |limits| limits.effort = Some(0.5)));
    let padding = api::File { display_only: true, ..file("Padding.java", vec![b' '; 920 << 10]) };
    bushy.program.as_mut().unwrap().files.push(padding);
    let events = client.events(&client.submit(bushy).await).await;
    assert!(matches!(kinds(&events).nth(events.len() - 2), Some(Kind::Truncated(_))) && events.len() < 20_000);
    assert!(client.stats().await.store_bytes < 1 << 20);
    assert_eq!(client.run(spec("Small")).await.verdict(), Verdict::Safe);
}

#[tokio::test]
async fn stalled_downloads_hold_no_file_and_count_as_watchers() {
    const MIB: usize = 1 << 20;
    let server = Server::started(&["--max-watchers", "20"]);
    let (client, data): (_, Vec<u8>) = (server.client(), (0..15 * MIB).map(|index| (index / 999) as u8).collect());
    let mut spec = spec("Small");
    spec.program.as_mut().unwrap().files.push(api::File { display_only: true, ..file("Large.jar", data.clone()) });
    let id = client.submit(spec).await;
    client.wait(&id).await;
    let large = || Artifact::File("Large.jar".into());
    assert!(client.artifact(&id, large()).await.unwrap() == data);
    until("its watcher is gone", async || client.stats().await.watchers == 0).await;

    let (before, mut stalled) = (client.stats().await.resident_bytes, Vec::new());
    for _ in 0..20 {
        let request = api::GetArtifactRequest { id: id.clone(), artifact: Some(large()) };
        let mut chunks = server.client().rpc().get_artifact(request).await.unwrap().into_inner();
        assert_eq!(chunks.message().await.unwrap().unwrap().name, "Large.jar");
        stalled.push(chunks);
    }
    assert_eq!(code(client.artifact(&id, large()).await), Code::ResourceExhausted);
    assert!(client.stats().await.resident_bytes < before + 100 * MIB as u64, "the files would take 300 MiB");
}

/// Javac infers the types of all these arguments together, which is very slow.
fn slow_to_compile(arguments: usize) -> api::JobSpec {
    let arguments = vec!["f(1)"; arguments].join(", ");
    let source =
        format!("class A {{ static <T> T f(T t) {{ return t; }} Object x = java.util.List.of({arguments}); }}");
    spec_of(vec![file("A.java", source)])
}

fn compilers(server: &Server) -> usize {
    let read = |path: String| std::fs::read_to_string(path).unwrap_or_default();
    let threads = std::fs::read_dir(format!("/proc/{}/task", server.pid())).unwrap().flatten();
    let children: String = threads.map(|thread| read(format!("{}/children", thread.path().display()))).collect();
    children.split_whitespace().filter(|pid| read(format!("/proc/{pid}/cmdline")).contains("CompilerHost")).count()
}

#[tokio::test]
async fn a_client_lists_one_program_at_a_time_and_holds_up_no_other_client() {
    let server = Server::started(&[]);
    let list = |client: &Client, spec: api::JobSpec| {
        let (mut rpc, request) =
            (client.rpc(), api::ListEntriesRequest { program: spec.program, ..Default::default() });
        tokio::spawn(async move { rpc.list_entries(request).await.unwrap().into_inner().entries })
    };
    let client = server.client();
    let slow = list(&client, slow_to_compile(3000));
    until("it compiles", async || compilers(&server) > 0).await;
    let next = list(&client, spec("Small"));
    let entries = list(&server.client(), spec("Small")).await.unwrap();
    assert!(!entries.is_empty() && !slow.is_finished() && !next.is_finished());
    slow.abort();
    assert_eq!(next.await.unwrap(), entries);
}

#[tokio::test]
async fn two_slow_compilations_do_not_hold_up_another_client() {
    let server = Server::started(&[]);
    let slow = server.client();
    let ids = [slow.submit(slow_to_compile(3000)).await, slow.submit(slow_to_compile(3001)).await];
    until("both compile", async || compilers(&server) >= 2).await;
    let source = std::fs::read(fixture("jobs/Small.java")).unwrap();
    assert_eq!(server.client().run(spec_of(vec![file("Small.java", source)])).await.verdict(), Verdict::Safe);
    for id in ids {
        assert_eq!(slow.get(&id).await.state(), JobState::Running);
    }
}
