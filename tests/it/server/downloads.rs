//! Sources and reports, as a dashboard gets them of what the command line has sent.

use api::get_artifact_request::Artifact;
use tonic::Code;

use super::harness::*;
use crate::support::{cupper, folder, jvm, server};

/// In ISO 8859-1.
const UTIL: &[u8] = b"package com.acme;\npublic class Util {\n    public static int share(int n) {\n        \
    return 100 / n; // \xe9t\xe9\n    }\n}\n";

/// A built Maven project.
fn project() -> tempfile::TempDir {
    let files = folder(&[("pom.xml", ""), ("src/main/java/com/acme/Util.java", "")]);
    let source = files.path().join("src/main/java/com/acme/Util.java");
    std::fs::write(&source, UTIL).unwrap();
    jvm::stdout(
        jvm::tool("javac")
            .args(["-g", "-encoding", "ISO8859_1", "-d"])
            .arg(files.path().join("target/classes"))
            .arg(source),
    );
    files
}

fn output(project: &tempfile::TempDir, args: &[&str]) -> String {
    let mut command = cupper();
    command.current_dir(project).args(args).args(["--encoding", "ISO8859_1", "--server", server()]).arg(project.path());
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

async fn text(client: &Client, id: &str, report: api::Report) -> String {
    String::from_utf8(client.artifact(id, Artifact::Report(report.into())).await.unwrap()).unwrap()
}

#[tokio::test]
async fn a_job_has_its_source_and_the_command_lines_reports() {
    let (client, project) = (Client::shared(), project());
    let verify = ["verify", "--entry=com.acme.Util.share", "--property=no-runtime-exception"];
    let labels = [("name".into(), project.path().display().to_string())].into();
    let filter = api::JobFilter { labels, text: "ARITHMETICexception".into(), without_run: true, ..Default::default() };
    for (format, report) in [("--format=json", api::Report::Json), ("--format=sarif", api::Report::Sarif)] {
        let printed = output(&project, &[&verify[..], &[format]].concat());
        assert_eq!(text(&client, &client.list(filter.clone(), 9).await[0].id, report).await, printed);
    }
    assert!(output(&project, &verify).contains("// été"));

    let id = client.list(filter, 9).await.remove(0).id;
    let source = async |class: &str| {
        let location = Some(api::Location { class_name: class.into(), ..Default::default() });
        client.rpc().get_source(api::GetSourceRequest { id: id.clone(), location }).await
    };
    assert!(source("com.acme.Util").await.unwrap().into_inner().text.contains("// été"));
    assert_eq!(code(source("org.dep.Util").await), Code::NotFound);
}

#[tokio::test]
async fn a_run_has_the_command_lines_reports_and_can_be_repeated_and_deleted() {
    let (client, project) = (Client::shared(), project());
    let printed = output(&project, &["check", "--effort=0.2", "--format=json"]);
    let labels = [("name".into(), project.path().file_name().unwrap().display().to_string())].into();
    let filter = api::JobFilter { labels, ..Default::default() };
    let id = client.list(filter.clone(), 9).await.remove(0).run_id;
    assert!(client.list(api::JobFilter { without_run: true, ..filter.clone() }, 9).await.is_empty());
    assert_eq!(text(&client, &id, api::Report::Json).await, printed);
    let listed = client.rpc().list_artifacts(api::ListArtifactsRequest { id: id.clone() }).await.unwrap().into_inner();
    assert!(listed.reports().any(|report| report == api::Report::JunitZip));
    assert!(listed.reports().all(|report| report != api::Report::Graphml));
    let baseline = text(&client, &id, api::Report::Baseline).await;

    let whole = api::GetRunRequest { id: id.clone(), whole_spec: true };
    let spec = client.rpc().get_run(whole.clone()).await.unwrap().into_inner().spec.unwrap();
    client.rpc().delete_run(api::DeleteRunRequest { id }).await.unwrap();
    assert_eq!(code(client.rpc().get_run(whole).await), Code::NotFound);
    assert!(client.list(filter, 9).await.is_empty());
    for (entry, jobs) in [("com.acme.Util.share", 1), ("com.acme.Util.none", 0)] {
        let again = client.submit_run(api::RunSpec { entries: vec![entry.into()], ..spec.clone() }, "").await.unwrap();
        let run = client.finished_run(&again.id).await;
        assert_eq!((run.totals.unwrap().jobs, run.error.is_some()), (jobs, jobs == 0));
    }

    output(&project, &["check", "--effort=0.2", "--write-baseline"]);
    assert_eq!(std::fs::read_to_string(project.path().join("cupper-baseline.txt")).unwrap(), baseline);
}
