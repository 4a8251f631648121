//! Workers, the broker and the front stop, die, and lose each other.

use std::time::Duration;

use super::chaos::{self, Mishap::*, Plan};
use super::rig::*;
use crate::server::harness::*;

#[tokio::test]
async fn every_kind_of_mishap_leaves_each_job_its_one_verdict() {
    let mishaps = vec![WorkerKilled, FrontKilled, BrokerKilled, BrokerKilledAndDiskLost, WorkerCutOff, FrontCutOff];
    let tally = chaos::survive(Plan { jobs: 72, workers: 2, mishaps, seed: 19 }).await;
    println!("{tally:?}");
}

#[tokio::test]
async fn a_job_that_workers_keep_dying_on_is_failed_and_its_neighbour_is_not() {
    let broker = Broker::started();
    let front = front(&broker.url(), &["--max-crashes", "3", "--lease-seconds", "3"]);
    let client = front.client();
    let (culprit, neighbour) = (client.submit(spec("Endless")).await, front.client().submit(spec("Endless")).await);
    let mut worker = Worker::started(&broker.url(), &[]);
    for crash in 0..3 {
        for id in if crash < 2 { vec![&culprit, &neighbour] } else { vec![&culprit] } {
            client.until_running_after(id, crash).await;
        }
        worker.process.kill();
        let is_stopped = async |id| client.get(id).await.state() != JobState::Running;
        until("the leases end", async || is_stopped(&culprit).await && is_stopped(&neighbour).await).await;
        worker.restart();
    }
    assert_eq!(
        client.wait(&culprit).await.error.unwrap().message,
        "a worker died or was cut off 3 times while running this job"
    );
    client.until_running_after(&neighbour, 2).await;
    assert_eq!(workers(&front).await.lost_workers_total, 3);
}

/// With one crash allowed, any blame would fail the job. With this lease, none comes of a slow machine.
#[tokio::test]
async fn a_stopped_worker_and_a_killed_front_blame_no_job() {
    let broker = Broker::started();
    let mut front = front(&broker.url(), &["--max-crashes", "1", "--lease-seconds", "600"]);
    let mut worker = Worker::started(&broker.url(), &["--drain-seconds", "0"]);
    let id = front.client().submit(spec("Endless")).await;
    front.client().until_running(&id).await;
    worker.process.terminate();
    assert_eq!(worker.process.exit_code(), Some(0));
    worker.restart();
    front.client().until_running_after(&id, 1).await;
    front.kill();
    front.start();
    front.client().until_running_after(&id, 2).await;
    until("the worker drops the old attempt", async || worker.process.log().contains("abandoned")).await;
    assert_eq!(reason(&front.client().cancel(&id).await), api::Reason::Cancelled);
}

#[tokio::test]
async fn a_draining_worker_finishes_its_job_and_takes_no_other() {
    let broker = Broker::started();
    let (front, mut worker) = (front(&broker.url(), &[]), Worker::started(&broker.url(), &["--drain-seconds", "600"]));
    let client = front.client();
    let running = client.submit(spec("Endless")).await;
    client.until_running(&running).await;
    worker.process.terminate();
    until("it drains", async || workers(&front).await.workers[0].draining).await;
    let queued = front.client().submit(spec("Small")).await;
    assert_eq!(reason(&client.cancel(&running).await), api::Reason::Cancelled);
    assert_eq!(worker.process.exit_code(), Some(0));
    until_joined(&front, 0).await;
    assert_eq!((client.get(&running).await.restarts, client.get(&queued).await.state()), (0, JobState::Queued));
}

#[tokio::test]
async fn front_and_worker_wait_for_a_broker_and_a_job_runs_on_through_its_outage() {
    let mut broker = Broker::new();
    let url = Link::to(&broker.address).url();
    let (front, _worker) = (front(&url, &["--lease-seconds", "4"]), Worker::started(&url, &[]));
    let client = front.client();
    let id = client.submit(spec("Endless")).await;
    assert!(!workers(&front).await.broker_connected);
    broker.start(Broker::JETSTREAM);
    client.until_running(&id).await;
    broker.kill();
    std::fs::remove_dir_all(broker.path("disk")).unwrap();
    let small = front.client().submit(spec("Small")).await;
    tokio::time::sleep(Duration::from_secs(5)).await;
    broker.start(Broker::JETSTREAM);
    assert_eq!(client.wait(&small).await.verdict(), Verdict::Safe);
    assert_eq!(reason(&client.cancel(&id).await), api::Reason::Cancelled);
    assert_eq!((client.get(&id).await.restarts, workers(&front).await.lost_workers_total), (0, 0));
}
