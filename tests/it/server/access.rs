//! Tokens, TLS, and requests that a browser makes for another site.

use api::get_artifact_request::Artifact;
use tonic::Code;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};

use super::harness::*;

const CI: &str = "token-of-the-ci-0123456789";
const IDE: &str = "token-of-the-ide-0123456789";

fn with_tokens(flags: &[&str]) -> Server {
    let server = Server::new(&[&["--tokens-file", "tokens"], flags].concat());
    std::fs::write(server.path("tokens"), format!("ci {CI}\nide {IDE}\n")).unwrap();
    server
}

#[tokio::test]
async fn a_token_sees_its_own_jobs_and_blobs_only_and_stays_out_of_the_log() {
    let mut server = with_tokens(&["--log", "trace"]);
    server.start();
    for token in [None, Some("token-of-nobody-0123456789")] {
        assert_eq!(
            code(Client::new(server.channel(), token).try_submit(spec("Small"), "").await),
            Code::Unauthenticated
        );
    }
    let (ci, ide) = (Client::new(server.channel(), Some(CI)), Client::new(server.channel(), Some(IDE)));
    let mut changes = ide.rpc().watch_jobs(api::WatchJobsRequest {}).await.unwrap().into_inner();
    assert!(changes.message().await.unwrap().unwrap().resync);
    let job = ci.try_submit(spec("Small"), "shared").await.unwrap();
    ci.wait(&job.id).await;

    let id = || job.id.clone();
    let codes = [
        code(ide.rpc().get_job(api::GetJobRequest { id: id() }).await),
        code(ide.rpc().wait_job(api::WaitJobRequest { id: id() }).await),
        code(ide.rpc().cancel_job(api::CancelJobRequest { id: id() }).await),
        code(ide.rpc().delete_job(api::DeleteJobRequest { id: id() }).await),
        code(ide.watch(&id(), 0).await),
        code(ide.artifact(&id(), Artifact::File("Small.class".into())).await),
    ];
    assert_eq!(codes, [Code::NotFound; 6]);
    assert!(ide.list(Default::default(), 10).await.is_empty());
    let digests = vec![sha256(&class("Small"))];
    let missing = ide.rpc().find_missing_blobs(api::FindMissingBlobsRequest { digests: digests.clone() }).await;
    assert_eq!(missing.unwrap().into_inner().missing_digests, digests);
    assert_eq!(code(ide.try_submit(job.spec.clone().unwrap(), "").await), Code::FailedPrecondition);
    let own = ide.try_submit(spec("Small"), "shared").await.unwrap();
    assert_ne!(own.id, job.id);
    assert_eq!(changes.message().await.unwrap().unwrap().jobs[0].id, own.id);

    assert_eq!(server.http("/metrics", &[]).0, 401);
    assert_eq!(server.http("/metrics", &["--header", &format!("Authorization: Bearer {CI}")]).0, 200);
    assert_eq!((server.http("/healthz", &[]).0, server.http("/", &[]).0), (200, 200));
    assert!(server.log().contains(&job.id) && !server.log().contains("token-of"));
}

#[tokio::test]
async fn tls_serves_grpc_and_the_dashboard_and_no_plaintext() {
    let mut server = with_tokens(&["--tls-cert", "cert.pem", "--tls-key", "cert.key"]);
    assert!(server.refusal().contains("cert.pem"));
    certify(server.folder.path(), "cert", false);
    server.start();
    let tls =
        ClientTlsConfig::new().ca_certificate(Certificate::from_pem(std::fs::read(server.path("cert.pem")).unwrap()));
    let channel = Endpoint::from_shared(server.url.clone()).unwrap().tls_config(tls).unwrap().connect_lazy();
    assert_eq!(Client::new(channel, Some(CI)).run(spec("Small")).await.verdict(), Verdict::Safe);
    assert_eq!(server.http("/", &["--cacert", "cert.pem"]).0, 200);
    server.url = server.url.replace("https", "http");
    assert!(Client::new(server.channel(), Some(CI)).try_submit(spec("Small"), "").await.is_err());
}

#[test]
fn a_certificate_that_cannot_work_is_answered_with_a_command_that_makes_one() {
    let mut server = Server::new(&["--tls-cert", "cert.pem", "--tls-key", "cert.key"]);
    let verify = |server: &mut Server| {
        server.start();
        let mut command = crate::support::cupper();
        command.args(["verify", "--server", &server.url.replace("127.0.0.1", "localhost"), "--ca-cert", "cert.pem"]);
        let output = command.arg("Small.class").current_dir(&server.folder).output().unwrap();
        server.kill();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    };
    std::fs::write(server.path("Small.class"), class("Small")).unwrap();
    certify(server.folder.path(), "cert", true);
    let (code, message) = verify(&mut server);
    assert!(code == Some(2) && message.contains("is an authority's"), "{message}");
    let advice = message.lines().last().unwrap().replace("HOST", "localhost").replace("key.pem", "cert.key");
    let made = crate::support::command("sh").args(["-c", &advice]).current_dir(&server.folder).output().unwrap();
    assert!(made.status.success(), "{made:?}");
    assert_eq!(verify(&mut server).0, Some(0));
}

#[test]
fn other_origins_and_rebound_names_get_nothing() {
    let server = Server::started(&[]);
    std::fs::write(server.path("empty-message"), [0; 5]).unwrap();
    let own = format!("Origin: {}", server.url);
    for (headers, allowed) in [
        (&[&*own, "Sec-Fetch-Site: same-origin"][..], true),
        (&["Host: localhost:7878"], true),
        (&["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"], true),
        (&["Host: rebound.example", "Origin: http://rebound.example"], false),
        (&["Host: localhost.rebound.example"], false),
        (&["Origin: http://other.example"], false),
        (&["Origin: http://127.0.0.1:1"], false),
        (&["Origin: null"], false),
        (&["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: script"], false),
    ] {
        let options: Vec<_> = headers.iter().flat_map(|header| ["--header", header]).collect();
        for path in ["/", "/metrics"] {
            assert_eq!(server.http(path, &options).0, if allowed { 200 } else { 403 }, "{path} {headers:?}");
        }
        let call = ["--header", "Content-Type: application/grpc-web+proto", "--data-binary", "@empty-message"];
        let (_, answer) = server.http("/cupper.v1.Cupper/GetServerInfo", &[&options[..], &call].concat());
        assert_eq!(answer.contains(env!("CARGO_PKG_VERSION")), allowed, "{headers:?}");
    }
}

#[test]
fn a_listed_proxy_name_is_let_in() {
    let mut server = with_tokens(&["--allow-host", "cupper.example"]);
    server.start();
    let through =
        |host: &str| server.http("/", &["-H", &format!("Host: {host}"), "-H", &format!("Origin: https://{host}")]).0;
    assert_eq!((through("cupper.example"), through("other.example")), (200, 403));
}
