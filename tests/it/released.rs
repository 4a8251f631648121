//! What was written against the last release, or stored with it, still works.

use std::collections::{BTreeMap, BTreeSet};

use prost::Message;
use prost_types::FileDescriptorSet;
use serde_json::Value;

use crate::server::harness::{Server, fixture, sha256};
use crate::support::terminal::{finish, run};
use crate::support::{cupper, folder};

/// The client that is generated from the release's `cupper.proto`.
mod old {
    include!(concat!(env!("OUT_DIR"), "/released/cupper.v1.rs"));
}

const SOURCE: &str = include_str!("../fixtures/released/Orders.java");
const BASELINE: &str = include_str!("../fixtures/released/baseline.jsonl");

/// Each RPC, field and value of an API, with all of it that reaches the wire or generated code.
fn declarations(descriptors: &[u8]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for file in FileDescriptorSet::decode(descriptors).unwrap().file.iter().filter(|it| it.package() == "cupper.v1") {
        for service in &file.service {
            found.extend(service.method.iter().map(|method| format!("{} {method:?}", service.name())));
        }
        for values in &file.enum_type {
            found.extend(values.value.iter().map(|it| format!("{} {} {}", values.name(), it.name(), it.number())));
        }
        for message in &file.message_type {
            for field in &message.field {
                let choice = field.oneof_index.map(|index| message.oneof_decl[index as usize].name());
                let shape = (field.number(), field.label(), field.r#type(), field.type_name(), choice);
                found.insert(format!("{} {} {shape:?}", message.name(), field.name()));
            }
        }
    }
    found
}

#[test]
fn the_api_has_only_grown() {
    let before = declarations(include_bytes!(concat!(env!("OUT_DIR"), "/released/cupper.v1.bin")));
    let now = declarations(include_bytes!(concat!(env!("OUT_DIR"), "/cupper.v1.bin")));
    assert!(before.len() > 200);
    assert_eq!(before.difference(&now).collect::<Vec<_>>(), [""; 0]);
}

#[tokio::test]
async fn its_client_reads_its_store_and_runs_a_job() {
    let mut server = Server::new(&["--keep-days", "36500"]);
    std::fs::copy(fixture("data/1/jobs.sqlite"), server.path("jobs.sqlite")).unwrap();
    server.start();
    let mut client = old::cupper_client::CupperClient::new(server.channel());
    assert_eq!(client.get_server_info(old::GetServerInfoRequest {}).await.unwrap().into_inner().workers, 1);

    let mut verdicts = BTreeMap::new();
    for job in client.list_jobs(old::ListJobsRequest::default()).await.unwrap().into_inner().jobs {
        let job = client.wait_job(old::WaitJobRequest { id: job.id }).await.unwrap().into_inner();
        verdicts.insert(job.request_id, job.outcome.unwrap().verdict());
    }
    assert_eq!(verdicts.remove("finished"), Some(old::Verdict::Violation));
    assert_eq!(verdicts.into_values().collect::<Vec<_>>(), [old::Verdict::Safe; 3]);

    let (data, digest) = (SOURCE.as_bytes().to_vec(), sha256(SOURCE.as_bytes()));
    let missing = client.find_missing_blobs(old::FindMissingBlobsRequest { digests: vec![digest.clone()] });
    assert_eq!(missing.await.unwrap().into_inner().missing_digests, std::slice::from_ref(&digest));
    let upload = old::UploadBlobRequest { digest: digest.clone(), size: data.len() as u64, offset: 0, data };
    client.upload_blob(upload).await.unwrap();
    let file = old::File {
        name: "Orders.java".into(),
        content: Some(old::file::Content::Digest(digest)),
        display_only: false,
    };
    let program = Some(old::Program { files: vec![file], encoding: String::new() });
    let listing = old::ListEntriesRequest { program: program.clone(), pattern: "*.perBox".into() };
    let entry = client.list_entries(listing).await.unwrap().into_inner().entries.remove(0).name;

    let spec =
        old::JobSpec { program, entry, property: old::Property::NoRuntimeException.into(), ..Default::default() };
    let request = old::SubmitJobRequest { spec: Some(spec), request_id: "new".into() };
    let id = client.submit_job(request).await.unwrap().into_inner().id;
    let mut stream =
        client.watch_job(old::WatchJobRequest { id: id.clone(), after_sequence: 0 }).await.unwrap().into_inner();
    let mut kinds = Vec::new();
    while let Some(answer) = stream.message().await.unwrap() {
        kinds.extend(answer.events.into_iter().map(|event| event.kind.expect("a kind that the release has")));
    }
    let Some(old::event::Kind::Verdict(outcome)) = kinds.last() else { panic!("{kinds:?}") };
    let finding = &outcome.findings[0];
    assert_eq!(
        (&*finding.exception, finding.confirmation()),
        ("java.lang.ArithmeticException", old::Confirmation::Jvm)
    );
    let witness = finding.witness.as_ref().unwrap();
    assert_eq!((&*witness.call, &*witness.arguments[1].name), ("shop.Orders.perBox(0, 0)", "boxes"));

    let artifact = Some(old::get_artifact_request::Artifact::Report(old::Report::Junit.into()));
    let mut chunks =
        client.get_artifact(old::GetArtifactRequest { id: id.clone(), artifact }).await.unwrap().into_inner();
    assert!(String::from_utf8_lossy(&chunks.message().await.unwrap().unwrap().data).contains("perBox(0, 0)"));
    client.delete_job(old::DeleteJobRequest { id: id.clone() }).await.unwrap();
    assert_eq!(client.get_job(old::GetJobRequest { id }).await.unwrap_err().code(), tonic::Code::NotFound);
}

#[test]
fn its_baseline_hides_what_it_found_and_nothing_else() {
    let files = folder(&[("Orders.java", SOURCE), ("known.jsonl", BASELINE)]);
    run(files.path(), &["verify", "Orders.java"]).expect(1, &["5 findings"]);
    for command in ["verify", "check"] {
        run(files.path(), &[command, ".", "--baseline=known.jsonl"]).expect(0, &["0 findings, and 5 in the baseline"]);
    }
    std::fs::write(files.path().join("Orders.java"), SOURCE.replace("items / 2", "2 / items")).unwrap();
    run(files.path(), &["verify", ".", "--baseline=known.jsonl"]).expect(1, &["1 finding, and 5 in the baseline"]);
}

/// The path of every value, with its kind. Arrays count as their first element.
fn shape(value: &Value, path: &str) -> Vec<String> {
    match value {
        Value::Object(fields) => {
            fields.iter().flat_map(|(key, value)| shape(value, &format!("{path}.{key}"))).collect()
        }
        Value::Array(elements) => elements.first().map(|first| shape(first, &format!("{path}[]"))).unwrap_or_default(),
        scalar => vec![format!("{path}: {:?}", std::mem::discriminant(scalar))],
    }
}

#[test]
fn its_json_has_every_field_still() {
    let files = folder(&[("Orders.java", SOURCE)]);
    let now = run(files.path(), &["verify", "Orders.java", "--format=json"]).expect(1, &[]);
    let records = |text: &str| text.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    let (before, now) = (records(BASELINE), records(&now));
    for old in &before {
        let new =
            now.iter().find(|new| ["entry", "property", "verdict"].iter().all(|key| new[key] == old[key])).unwrap();
        // What a proof needs, and so lists, is no part of the format.
        let is_kept = |part: &String| part.contains("invariants[]") || shape(new, "").contains(part);
        assert_eq!(shape(old, "").into_iter().filter(|part| !is_kept(part)).collect::<Vec<_>>(), [""; 0], "{new}");
    }
}

#[test]
fn its_flags_are_all_there() {
    for line in include_str!("../fixtures/released/flags.txt").lines() {
        let (command, flags) = line.split_once(' ').unwrap();
        let help = finish(cupper().args([command, "--help"])).expect(0, &[]);
        let words: BTreeSet<_> = help.split([' ', ',', ']', '\n']).collect();
        assert_eq!(flags.split(' ').filter(|flag| !words.contains(flag)).collect::<Vec<_>>(), [""; 0], "{command}");
    }
}
