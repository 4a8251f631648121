//! Who may join a cluster, and brokers that will not do.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use nkeys::KeyPair;
use serde_json::{Value, json};

use super::rig::*;
use crate::server::harness::*;
use crate::support;

fn refusal(mut worker: Worker) -> String {
    assert_eq!(worker.process.exit_code(), Some(2), "{}", worker.process.log());
    worker.process.log()
}

#[tokio::test]
async fn another_jdk_another_build_and_a_second_front_are_refused_by_name() {
    let broker = Broker::started();
    let (front, folder) = (front(&broker.url(), &[]), tempfile::tempdir().unwrap());
    let info = async || front.client().rpc().get_server_info(api::GetServerInfoRequest {}).await.unwrap().into_inner();
    let version = info().await.versions.unwrap().jdk;

    // The same JDK, under another version.
    for part in ["bin", "conf", "lib"] {
        std::os::unix::fs::symlink(support::jvm::HOME.join(part), folder.path().join(part)).unwrap();
    }
    std::fs::write(folder.path().join("release"), format!("JAVA_VERSION=\"{version}.99\"")).unwrap();
    let message = refusal(Worker::started(&broker.url(), &["--jdk", folder.path().to_str().unwrap()]));
    let difference = format!("it has JDK {version}.99, and the front has JDK {version};");
    assert!(message.contains(&difference) && info().await.warnings.concat().contains(&difference), "{message}");

    // Beside the original, where it finds Z3. Another process writes it: a file that this one has had open for writing
    // may still be so in a child that another test is starting, and could not be run.
    let original = std::path::Path::new(env!("CARGO_BIN_EXE_cupper"));
    let copy =
        tempfile::Builder::new().prefix("other-").tempfile_in(original.parent().unwrap()).unwrap().into_temp_path();
    let script = "rm \"$1\" && cp \"$0\" \"$1\" && echo >> \"$1\"";
    assert!(support::command("sh").args(["-c", script]).arg(original).arg(&copy).status().unwrap().success());
    let message = refusal(Worker::started_as(support::command(&copy), &broker.url(), &[]));
    assert!(message.contains("it has the Cupper build") && workers(&front).await.workers.is_empty(), "{message}");

    assert!(Server::new(&["--nats", &broker.url()]).refusal().contains("another `cupper serve` is using this broker"));
}

#[test]
fn a_bad_url_and_a_broker_without_jetstream_are_explained() {
    let mut broker = Broker::new();
    broker.start("");
    for (url, advice) in [(&*broker.url(), "--jetstream"), ("http://user:secret@[", "needs a URL such as")] {
        for message in [Server::new(&["--nats", url]).refusal(), refusal(Worker::started(url, &[]))] {
            assert!(message.contains(advice) && !message.contains("secret"), "{message}");
        }
    }
}

async fn runs_a_job(url: &str, flags: &[&str]) -> String {
    let flags = [flags, &["--log", "trace"]].concat();
    let (front, worker) = (front(url, &flags), Worker::started(url, &flags));
    until_joined(&front, 1).await;
    assert_eq!(front.client().run(spec("Small")).await.verdict(), Verdict::Safe);
    front.log() + &worker.process.log()
}

#[tokio::test]
async fn a_broker_may_ask_for_a_password_and_for_tls_both_ways() {
    let mut broker = Broker::new();
    ["broker", "client"].into_iter().for_each(|name| certify(broker.process.folder.path(), name, false));
    let settings = "tls { cert_file: broker.pem, key_file: broker.key, ca_file: client.pem, verify: true }\n\
                    authorization { user: cupper, password: \"open/sesame\" }";
    broker.start(&[Broker::JETSTREAM, settings].concat());
    let url = |password| broker.url().replace("nats://", &format!("tls://cupper:{password}@"));
    let [authority, certificate, key] =
        ["broker.pem", "client.pem", "client.key"].map(|name| broker.path(name).display().to_string());
    let flags = ["--nats-ca-cert", &authority, "--nats-cert", &certificate, "--nats-key", &key];
    for (password, flags, advice) in [
        ("wrong", &flags[..], "--nats-creds"),
        ("open%2Fsesame", &flags[2..], "--nats-ca-cert"),
        ("open%2Fsesame", &flags[..2], "--nats-cert"),
    ] {
        let message = refusal(Worker::started(&url(password), flags));
        assert!(message.contains(advice), "{message}");
    }
    assert!(!runs_a_job(&url("open%2Fsesame"), &flags).await.contains("sesame"));
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut claims: Value) -> String {
    claims["version"] = 2.into();
    let body = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "iat": 1, "nats": claims});
    let signed =
        [json!({"typ": "JWT", "alg": "ed25519-nkey"}), body].map(|part| BASE64.encode(part.to_string())).join(".");
    format!("{signed}.{}", BASE64.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[tokio::test]
async fn a_broker_may_ask_for_a_credentials_file() {
    let (operator, user) = (KeyPair::new_operator(), KeyPair::new_user());
    let (system, account) = (KeyPair::new_account(), KeyPair::new_account());
    let limits = json!({"subs": -1, "data": -1, "payload": -1, "conn": -1, "imports": -1, "mem_storage": -1,
                        "disk_storage": -1, "streams": -1, "consumer": -1});
    let settings = format!(
        "operator: {}\nsystem_account: {system_key}\nresolver: MEMORY\nresolver_preload {{ {system_key}: {}, {}: {} }}",
        jwt(&operator, &operator, json!({"type": "operator"})),
        jwt(&operator, &system, json!({"type": "account"})),
        account.public_key(),
        jwt(&operator, &account, json!({"type": "account", "limits": limits})),
        system_key = system.public_key(),
    );
    let mut broker = Broker::new();
    broker.start(&[Broker::JETSTREAM, &settings].concat());
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let token = jwt(&account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
    for (kind, text) in [("NATS USER JWT", token), ("USER NKEY SEED", user.seed().unwrap())] {
        writeln!(file, "-----BEGIN {kind}-----\n{text}\n------END {kind}------\n").unwrap();
    }
    assert!(refusal(Worker::started(&broker.url(), &[])).contains("--nats-creds"));
    let log = runs_a_job(&broker.url(), &["--nats-creds", file.path().to_str().unwrap()]).await;
    assert!(!log.contains(&user.seed().unwrap()));
}
