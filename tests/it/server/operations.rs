//! Health, reflection, metrics, logs and settings.

use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::v1::ServerReflectionRequest;
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;
use tonic_reflection::pb::v1::server_reflection_request::MessageRequest;
use tonic_reflection::pb::v1::server_reflection_response::MessageResponse;

use super::harness::*;

#[tokio::test]
async fn a_server_reports_its_health_its_api_and_its_work() {
    let server = Server::started(&["--log-format", "json", "--disable", "merging"]);
    let health = HealthClient::new(server.channel()).check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(health.get_ref().status(), ServingStatus::Serving);

    let message_request = Some(MessageRequest::FileContainingSymbol("cupper.v1.Cupper".into()));
    let question = tokio_stream::once(ServerReflectionRequest { host: String::new(), message_request });
    let answers = ServerReflectionClient::new(server.channel()).server_reflection_info(question).await;
    let answer = answers.unwrap().get_mut().message().await.unwrap().unwrap();
    assert!(matches!(answer.message_response, Some(MessageResponse::FileDescriptorResponse(_))));

    let job = server.client().try_submit(spec("Small"), "").await.unwrap();
    assert_eq!(job.spec.unwrap().disabled_features, ["merging"]);
    server.client().wait(&job.id).await;
    until("the job is counted", async || server.client().stats().await.safe_total == 1).await;
    let (_, metrics) = server.http("/metrics", &[]);
    for line in ["cupper_verdicts_total{verdict=\"safe\"} 1", "cupper_queued_jobs 0", "cupper_job_seconds_count 1"] {
        assert!(metrics.lines().any(|found| found == line), "{line} is not in {metrics}");
    }
    let log: Vec<serde_json::Value> = server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(log.iter().any(|line| line["job"] == job.id && line["verdict"] == "safe"), "{log:?}");
}

#[test]
fn every_setting_has_a_variable_and_is_in_the_manual() {
    let manual = ["server", "cluster"].map(|page| std::fs::read_to_string(fixture(&format!("../../docs/{page}.md"))));
    let manual = manual.map(Result::unwrap).concat();
    for command in ["serve", "worker"] {
        let help = String::from_utf8(crate::support::cupper().args([command, "-h"]).output().unwrap().stdout).unwrap();
        let flags: Vec<_> = help.lines().filter_map(|line| line.trim().strip_prefix("--")?.split(' ').next()).collect();
        assert!(flags.contains(&"nats"));
        for flag in flags {
            let variable = format!("CUPPER_{}", flag.to_uppercase().replace('-', "_"));
            assert!(help.contains(&format!("{variable}=")) || help.contains(&format!("{variable}]")), "--{flag}");
            assert!(manual.contains(&format!("`--{flag}`")), "--{flag}");
        }
    }
}
