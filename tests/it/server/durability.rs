//! Stops, crashes, a full disk and old data folders.

use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;

use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::harness::*;

#[tokio::test]
async fn a_job_that_the_server_keeps_dying_on_is_failed_and_its_neighbour_is_not() {
    let mut server = Server::started(&["--max-crashes", "3"]);
    let culprit = server.client().try_submit(spec("Endless"), "culprit").await.unwrap().id;
    let neighbour = server.client().submit(spec("Endless")).await;
    for crash in 0..3 {
        for id in if crash < 2 { vec![&culprit, &neighbour] } else { vec![&culprit] } {
            server.client().until_running_after(id, crash).await;
        }
        server.kill();
        server.start();
    }
    let client = server.client();
    assert_eq!(client.wait(&culprit).await.error.unwrap().kind(), api::ErrorKind::Internal);
    assert_eq!(kinds(&client.events(&culprit).await).filter(|kind| matches!(kind, Kind::Restarted(_))).count(), 2);
    assert_eq!(client.try_submit(spec("Endless"), "culprit").await.unwrap().id, culprit);
    client.until_running(&neighbour).await;
}

#[tokio::test]
async fn jobs_that_start_over_keep_their_place_before_those_that_waited() {
    let mut server = Server::started(&[]);
    let mut ids = Vec::new();
    for _ in 0..4 {
        ids.push(server.client().submit(spec("Endless")).await);
    }
    for id in &ids[..2] {
        server.client().until_running(id).await;
    }
    server.kill();
    server.start();
    let client = server.client();
    for id in &ids[..2] {
        client.until_running_after(id, 1).await;
    }
    for id in &ids[2..] {
        assert_eq!(client.get(id).await.state(), JobState::Queued);
    }
}

#[tokio::test]
async fn sigterm_lets_running_jobs_finish_and_keeps_queued_ones() {
    let mut server = Server::started(&["--drain-seconds", "600"]);
    let client = server.client();
    let running = [client.submit(spec("Endless")).await, client.submit(spec("Endless")).await];
    let queued = client.submit(spec("Small")).await;
    client.until_running(&running[1]).await;
    server.signal(libc::SIGTERM);
    until("it drains", async || server.http("/healthz", &[]).0 == 503).await;
    assert_eq!(code(client.try_submit(spec("Small"), "").await), Code::Unavailable);
    let mut watcher = client.watch(&queued, 1).await.unwrap();
    for id in &running {
        assert_eq!(reason(&client.cancel(id).await), api::Reason::Cancelled);
    }
    assert_eq!(code(watcher.message().await), Code::Unavailable);
    server.exits_cleanly();
    server.start();
    assert_eq!(server.client().wait(&queued).await.verdict(), Verdict::Safe);
    assert_eq!(server.client().get(&queued).await.restarts, 0);
}

#[tokio::test]
async fn a_job_that_outlasts_the_drain_starts_over_without_blame() {
    let mut server = Server::started(&["--drain-seconds", "0", "--max-crashes", "1"]);
    let id = server.client().submit(spec("Endless")).await;
    let mut events = Vec::new();
    server.client().follow(&id, &mut events, |kind| matches!(kind, Kind::Started(_))).await.unwrap();
    server.signal(libc::SIGTERM);
    server.exits_cleanly();
    server.start();
    let client = server.client();
    client.follow(&id, &mut events, |kind| matches!(kind, Kind::Restarted(_))).await.unwrap();
    assert_eq!(reason(&client.cancel(&id).await), api::Reason::Cancelled);
    assert!(client.events(&id).await.starts_with(&events));
}

/// Stands in for a full disk, which only root can make.
fn limit_file_size(server: &Server, bytes: u64) {
    let limit = libc::rlimit { rlim_cur: bytes, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: `limit` outlives the call, and the old limit is not asked for.
    assert_eq!(unsafe { libc::prlimit(server.pid(), libc::RLIMIT_FSIZE, &limit, std::ptr::null_mut()) }, 0);
}

#[tokio::test]
async fn a_disk_that_takes_no_writes_refuses_new_jobs_and_loses_no_verdict() {
    let server = Server::started(&[]);
    let client = server.client();
    let id = client.submit(spec("Endless")).await;
    client.until_running(&id).await;
    limit_file_size(&server, 0);
    let refusal = client.try_submit(spec("Small"), "again").await.unwrap_err();
    assert!(refusal.code() == Code::ResourceExhausted && refusal.message().contains("disk is full"), "{refusal}");
    let free_space = async {
        until("the job has stopped", async || client.stats().await.running_jobs == 0).await;
        assert!(client.get(&id).await.outcome.is_none(), "a verdict is shown only once it is stored");
        limit_file_size(&server, libc::RLIM_INFINITY);
    };
    assert_eq!(reason(&tokio::join!(client.cancel(&id), free_space).0), api::Reason::Cancelled);
    client.events(&id).await;
    let id = client.try_submit(spec("Small"), "again").await.unwrap().id;
    assert_eq!(client.wait(&id).await.verdict(), Verdict::Safe);
}

#[tokio::test]
async fn a_server_starts_on_a_disk_that_takes_no_writes() {
    let mut server = Server::started(&[]);
    let id = server.client().submit(spec("Small")).await;
    server.client().wait(&id).await;
    // A server that was killed leaves a log to recover from, and one that was stopped leaves none.
    for signal in [libc::SIGKILL, libc::SIGINT] {
        limit_file_size(&server, libc::RLIM_INFINITY);
        if signal == libc::SIGINT {
            server.signal(signal);
            server.exits_cleanly();
        }
        server.kill();
        let (mut command, limit) = (server.command(), libc::rlimit { rlim_cur: 0, rlim_max: libc::RLIM_INFINITY });
        // SAFETY: setrlimit is safe between fork and exec, and `limit` outlives the call.
        unsafe { command.pre_exec(move || Ok(_ = libc::setrlimit(libc::RLIMIT_FSIZE, &limit))) };
        server.start_as(command);
        assert_eq!(server.client().wait(&id).await.verdict(), Verdict::Safe);
        assert_eq!(code(server.client().try_submit(spec("Small"), "").await), Code::ResourceExhausted);
    }
    limit_file_size(&server, libc::RLIM_INFINITY);
    server.client().rpc().delete_job(api::DeleteJobRequest { id }).await.unwrap();
}

#[tokio::test]
async fn a_backup_of_a_running_server_restores_its_jobs() {
    let (server, mut restored) = (Server::started(&[]), Server::new(&[]));
    let (finished, running) =
        (server.client().submit(spec("Small")).await, server.client().submit(spec("Endless")).await);
    let events = server.client().events(&finished).await;
    server.client().until_running(&running).await;
    let back_up = || {
        let mut command = crate::support::cupper();
        command
            .arg("backup")
            .arg(restored.path("jobs.sqlite"))
            .arg("--data-dir")
            .arg(server.folder.path())
            .output()
            .unwrap()
    };
    assert!(back_up().status.success());
    assert!(String::from_utf8(back_up().stderr).unwrap().contains("exists; name a new file"));
    assert_eq!(server.client().get(&running).await.restarts, 0);
    drop(server);
    restored.start();
    assert_eq!(restored.client().events(&finished).await, events);
    restored.client().until_running_after(&running, 1).await;
}

#[tokio::test]
async fn a_damaged_store_turns_health_to_not_serving_before_any_client_reads_it() {
    let mut server = Server::started(&[]);
    let id = server.client().submit(spec("Small")).await;
    server.client().wait(&id).await;
    server.signal(libc::SIGINT);
    server.exits_cleanly();
    let sql = "SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = 'outcomes'";
    let offset = rusqlite::Connection::open(server.path("jobs.sqlite")).unwrap().query_row(sql, [], |row| row.get(0));
    let file = std::fs::File::options().write(true).open(server.path("jobs.sqlite")).unwrap();
    file.write_all_at(&[7; 999], offset.unwrap()).unwrap();
    server.start();
    let mut health = HealthClient::new(server.channel());
    let mut status = async || health.check(HealthCheckRequest::default()).await.unwrap().get_ref().status();
    until("health turns", async || status().await == ServingStatus::NotServing).await;
    assert_eq!(server.http("/healthz", &[]).0, 503);
    let refusal = server.client().rpc().get_job(api::GetJobRequest { id }).await.unwrap_err();
    assert!(refusal.message().contains("damaged") && refusal.message().contains("backup"), "{refusal}");
}

/// Each folder holds the jobs `finished` (Failing), `running` and `queued` (both Small), by request id.
#[tokio::test]
async fn the_data_folder_of_every_format_opens_and_its_jobs_go_on() {
    for folder in std::fs::read_dir(fixture("data")).unwrap() {
        let mut server = Server::new(&["--keep-days", "36500"]);
        std::fs::copy(folder.unwrap().path().join("jobs.sqlite"), server.path("jobs.sqlite")).unwrap();
        server.start();
        let client = server.client();
        for (request_id, verdict, restarts) in
            [("finished", Verdict::Violation, 0), ("running", Verdict::Safe, 1), ("queued", Verdict::Safe, 0)]
        {
            let id = client.try_submit(spec("Endless"), request_id).await.unwrap().id;
            client.events(&id).await;
            let job = client.get(&id).await;
            assert_eq!((job.outcome.unwrap().verdict(), job.restarts), (verdict, restarts), "{request_id}");
        }
    }
}

#[tokio::test]
async fn a_store_that_is_in_use_or_newer_is_refused_untouched() {
    let mut server = Server::started(&[]);
    assert!(server.refusal().contains("another server"));
    server.signal(libc::SIGINT);
    server.exits_cleanly();
    let file = server.path("jobs.sqlite");
    rusqlite::Connection::open(&file).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    let before = std::fs::read(&file).unwrap();
    assert!(server.refusal().contains("newer Cupper"));
    assert_eq!(std::fs::read(&file).unwrap(), before);
}

#[tokio::test]
async fn a_restarted_server_asks_z3_nothing_again_and_survives_a_corrupt_cache() {
    let mut server = Server::new(&[]);
    let mut calls = Vec::new();
    for corrupt in [false, false, true, false] {
        if corrupt {
            let files = walkdir::WalkDir::new(server.path("queries")).into_iter().flatten();
            files.filter(|file| file.path().is_file()).for_each(|file| std::fs::write(file.path(), [7; 999]).unwrap());
        }
        server.start();
        let outcome = server.client().run(super::soak::for_z3(spec("Arithmetic"))).await;
        assert_eq!(outcome.verdict(), Verdict::Safe);
        calls.push(outcome.statistics.unwrap().solver_calls > 0);
        server.signal(libc::SIGTERM);
        server.exits_cleanly();
    }
    assert_eq!(calls, [true, false, true, false]);
}
