//! Clients get from a cluster what they get from one machine.

use super::rig::*;
use crate::server::harness::*;

async fn warnings(front: &Server) -> String {
    front.client().rpc().get_server_info(api::GetServerInfoRequest {}).await.unwrap().into_inner().warnings.concat()
}

/// Without what the clock decides.
async fn story(client: &Client, spec: api::JobSpec) -> Vec<Kind> {
    let events = client.events(&client.submit(spec).await).await.into_iter().filter_map(|event| event.kind);
    let lasting = |kind| match kind {
        Kind::Progress(_) => None,
        Kind::Verdict(outcome) => Some(Kind::Verdict(essence(*outcome).into())),
        kind => Some(kind),
    };
    events.filter_map(lasting).collect()
}

#[tokio::test]
async fn jobs_wait_for_a_worker_and_then_end_as_on_one_machine() {
    let broker = Broker::started();
    let front = front(&broker.url(), &[]);
    let client = front.client();
    let (early, cancelled) = (client.submit(spec("Small")).await, client.submit(spec("Small")).await);
    assert!(warnings(&front).await.contains("no worker"));
    assert_eq!(reason(&client.cancel(&cancelled).await), api::Reason::Cancelled);
    assert!(front.http("/metrics", &[]).1.contains("\ncupper_queued_jobs 1\n"));

    let worker = Worker::started(&broker.url(), &[]);
    assert_eq!(client.wait(&early).await.verdict(), Verdict::Safe);
    assert_eq!(warnings(&front).await, "");
    for spec in assortment() {
        assert_eq!(story(&client, spec.clone()).await, story(&Client::shared(), spec).await);
    }
    let name = workers(&front).await.workers.remove(0).name;
    assert!(name.ends_with(&format!("/{}", worker.process.pid())), "{name}");
    let metrics = front.http("/metrics", &[]).1;
    for line in ["cupper_workers 1", &format!("cupper_worker_finished_jobs_total{{worker=\"{name}\"}} 7")] {
        assert!(metrics.lines().any(|found| found == line), "{line} is not in {metrics}");
    }
    until("its queries are counted", async || client.stats().await.solver.unwrap().queries_total > 0).await;
}

#[tokio::test]
async fn a_blob_crosses_to_a_worker_once_whatever_programs_and_restarts_follow() {
    const SIZE: u64 = 3 << 20;
    let broker = Broker::started();
    let (front, mut worker) = (front(&broker.url(), &[]), Worker::started(&broker.url(), &[]));
    let program = |number: u8| {
        let shared = with_file(spec("Small"), "Large.java", vec![b' '; SIZE as usize]);
        with_file(with_file(shared, "Empty.java", ""), "Own.java", [number])
    };
    let run_three = async |first: u8| {
        let mut ids = Vec::new();
        for number in first..first + 3 {
            ids.push(front.client().submit(program(number)).await);
        }
        for id in ids {
            assert_eq!(front.client().wait(&id).await.verdict(), Verdict::Safe);
        }
    };
    // A draining worker says so in a heartbeat that comes after everything that it has fetched.
    let fetched_when_stopped = async |worker: &mut Worker| {
        let endless = front.client().submit(spec("Endless")).await;
        front.client().until_running(&endless).await;
        worker.process.terminate();
        until("it drains", async || workers(&front).await.workers.iter().any(|worker| worker.draining)).await;
        let fetched = workers(&front).await.workers[0].fetched_bytes_total;
        front.client().cancel(&endless).await;
        assert_eq!(worker.process.exit_code(), Some(0));
        fetched
    };
    run_three(0).await;
    assert!((SIZE..SIZE + 10_000).contains(&fetched_when_stopped(&mut worker).await));
    worker.restart();
    run_three(3).await;
    assert!((1..10_000).contains(&fetched_when_stopped(&mut worker).await));
}

#[tokio::test]
async fn a_full_cluster_starts_interactive_jobs_and_those_of_other_clients() {
    let broker = Broker::started();
    let (front, _worker) = (front(&broker.url(), &[]), Worker::started(&broker.url(), &[]));
    let (client, mut batch) = (front.client(), Vec::new());
    let with_priority = |name, priority: api::Priority| api::JobSpec { priority: priority.into(), ..spec(name) };
    for _ in 0..20 {
        batch.push(client.submit(with_priority("Endless", api::Priority::Batch)).await);
    }
    client.follow(&batch[0], &mut Vec::new(), |kind| matches!(kind, Kind::Progress(_))).await.unwrap();
    assert_eq!(client.run(with_priority("Small", api::Priority::Interactive)).await.verdict(), Verdict::Safe);
    assert_eq!(front.client().run(with_priority("Small", api::Priority::Batch)).await.verdict(), Verdict::Safe);
    let stats = client.stats().await;
    assert_eq!((stats.running_jobs, stats.queued_jobs, stats.busy_workers), (1, 19, 1));
    assert_eq!(reason(&client.cancel(&batch[0]).await), api::Reason::Cancelled);
    client.until_running(&batch[1]).await;
}

#[tokio::test]
async fn a_run_reuses_the_verdicts_that_workers_reached_on_unchanged_code() {
    const PAGES: &str = include_str!("../../../../examples/Pages.java");
    let broker = Broker::started();
    let (front, _worker) = (front(&broker.url(), &[]), Worker::started(&broker.url(), &[]));
    let client = front.client();
    let totals = async |source: &str| {
        let job = api::JobSpec { property: 0, allow_own: true, ..spec_of(vec![file("Pages.java", source)]) };
        let run =
            client.submit_run(api::RunSpec { job: Some(job), budget: Some(0.01), ..Default::default() }, "").await;
        let totals = client.finished_run(&run.unwrap().id).await.totals.unwrap();
        (totals.violation, totals.jobs - totals.safe, totals.reused)
    };
    assert_eq!(totals(PAGES).await, (1, 1, 0));
    assert_eq!(totals(&PAGES.replace("pageSize < 0", "pageSize < 1")).await, (0, 0, 2));
}
