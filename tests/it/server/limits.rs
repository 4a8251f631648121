//! What is refused, and with which code.

use tonic::Code;

use super::harness::*;

#[tokio::test]
async fn bad_and_oversized_jobs_are_refused_and_leave_nothing() {
    let server = Server::started(&["--max-files", "2", "--max-program-size", "1", "--max-timeout", "100"]);
    let client = server.client();
    let named = |name: &str| spec_of(vec![file(name, [])]);
    let timed = |seconds| limited("Small", |limits| limits.timeout_seconds = Some(seconds));
    let encoded =
        |name: &str| api::Program { files: vec![file("A.java", [])], encoding: name.into(), renames: Vec::new() };
    let invalid = [
        named("../A.java"),
        named("/A.java"),
        named("a/./A.java"),
        named("A\n.java"),
        named("A.txt"),
        spec_of(Vec::new()),
        spec_of(vec![file("A.java", []), file("A.java", [])]),
        spec_of(vec![api::File { content: Some(Content::Digest("../x".into())), ..file("A.java", []) }]),
        api::JobSpec { property: 0, ..spec("Small") },
        api::JobSpec { disabled_features: vec!["gravity".into()], ..spec("Small") },
        api::JobSpec { program: Some(encoded("-Xplugin")), ..spec("Small") },
        timed(f64::NAN),
        timed(0.0),
    ];
    let oversized = [
        timed(101.0),
        timed(f64::INFINITY),
        limited("Small", |limits| limits.memory_bytes = Some(u64::MAX)),
        limited("Small", |limits| limits.tree_events = Some(u64::MAX)),
        api::JobSpec { entry: "x".repeat(100_000), ..spec("Small") },
        spec_of(["A.java", "B.java", "C.java"].map(|name| file(name, [])).into()),
        spec_of(vec![file("A.java", vec![1; 600_000]), file("B.java", vec![2; 600_000])]),
        spec_of(vec![file("A.java", vec![0; 17 << 20])]),
    ];
    for (expected, specs) in [(Code::InvalidArgument, Vec::from(invalid)), (Code::OutOfRange, oversized.into())] {
        for (index, spec) in specs.into_iter().enumerate() {
            assert_eq!(code(client.try_submit(spec, "").await), expected, "case {index}");
        }
    }
    let blob = api::UploadBlobRequest { digest: sha256(b""), size: 2 << 20, offset: 0, data: vec![0] };
    assert_eq!(code(client.rpc().upload_blob(blob).await), Code::OutOfRange);
    assert_eq!(client.stats().await.store_bytes, 0);
}

#[tokio::test]
async fn a_full_queue_and_too_many_watchers_refuse_until_there_is_room() {
    let server = Server::started(&["--max-queued-jobs", "1", "--max-watchers", "1"]);
    let client = server.client();
    let id = client.try_submit(spec("Endless"), "first").await.unwrap().id;
    assert_eq!(code(client.try_submit(spec("Small"), "second").await), Code::ResourceExhausted);
    assert_eq!(client.try_submit(spec("Endless"), "first").await.unwrap().id, id);

    let watcher = client.watch(&id, 0).await.unwrap();
    assert_eq!(code(client.watch(&id, 0).await), Code::ResourceExhausted);
    drop(watcher);
    until("the watcher is gone", async || client.stats().await.watchers == 0).await;
    client.cancel(&id).await;
    assert_eq!(client.run(spec("Small")).await.verdict(), Verdict::Safe);
}

#[tokio::test]
async fn the_disks_reserve_is_not_given_to_new_jobs() {
    let server = Server::started(&["--min-free-space", &u32::MAX.to_string()]);
    let refusal = server.client().try_submit(spec("Small"), "").await.unwrap_err();
    assert!(refusal.code() == Code::ResourceExhausted && refusal.message().contains("disk is full"), "{refusal}");
}
