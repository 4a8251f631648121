//! Clients submit and watch jobs while the parts of a cluster are killed and cut off.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::sleep;
use tonic::transport::Endpoint;
use tonic::{Code, Status};

use super::rig::*;
use crate::server::harness::*;

const LEASE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mishap {
    WorkerKilled,
    FrontKilled,
    BrokerKilled,
    BrokerKilledAndDiskLost,
    WorkerCutOff,
    FrontCutOff,
}

pub struct Plan {
    pub jobs: usize,
    pub workers: usize,
    pub mishaps: Vec<Mishap>,
    pub seed: u64,
}

#[derive(Debug, Default)]
pub struct Tally {
    /// Only those that struck while a job was running.
    pub mishaps_under_load: BTreeMap<Mishap, usize>,
    pub jobs: usize,
    pub restarts: u32,
    pub events: usize,
}

async fn insist<T, F: Future<Output = Result<T, Status>>>(mut call: impl FnMut() -> F) -> T {
    loop {
        match call().await {
            Ok(answer) => return answer,
            Err(status) => pause_after(&status).await,
        }
    }
}

async fn pause_after(status: &Status) {
    assert!(![Code::NotFound, Code::OutOfRange].contains(&status.code()), "a job or an event was lost: {status}");
    sleep(Duration::from_millis(200)).await;
}

/// Returns the job's id, and the events that its watcher saw over all its calls.
async fn submit_and_watch(client: Client, number: usize, spec: api::JobSpec) -> (usize, String, Vec<api::Event>) {
    let (request_id, mut events) = (number.to_string(), Vec::new());
    let id = insist(|| client.try_submit(spec.clone(), &request_id)).await.id;
    while let Err(status) = client.follow(&id, &mut events, |_| false).await {
        pause_after(&status).await;
    }
    (number, id, events)
}

/// Panics unless every job has one outcome, that of one undisturbed machine, and every watcher saw each event once.
pub async fn survive(plan: Plan) -> Tally {
    let (specs, mut expected) = (assortment(), Vec::new());
    let alone = Server::started(&[]);
    for spec in &specs {
        expected.push(essence(alone.client().run(spec.clone()).await));
    }
    drop(alone);

    let mut broker = Broker::started();
    let (front_link, address) = (Link::to(&broker.address), Target::default());
    let mut front = front(&front_link.url(), &["--lease-seconds", &LEASE.as_secs().to_string()]);
    let point_at = |front: &Server| *address.lock() = front.url.trim_start_matches("http://").parse().ok();
    point_at(&front);
    let entrance = Endpoint::new(format!("http://{}", Link::to(&address).address)).unwrap();
    let clients: Vec<_> = (0..3).map(|_| Client::new(entrance.connect_lazy(), None)).collect();
    let links: Vec<_> = (0..plan.workers).map(|_| Link::to(&broker.address)).collect();
    let mut workers: Vec<_> = links.iter().map(|link| Worker::started(&link.url(), &[])).collect();
    until_joined(&front, plan.workers).await;

    let (mut random, mut tally, mut watchers) = (fastrand::Rng::with_seed(plan.seed), Tally::default(), JoinSet::new());
    let (mut mishaps, mut seen) = (plan.mishaps.clone(), Vec::new());
    random.shuffle(&mut mishaps);
    for (round, &mishap) in mishaps.iter().enumerate() {
        for number in plan.jobs * round / mishaps.len()..plan.jobs * (round + 1) / mishaps.len() {
            // Each round has new programs, so that blobs are on their way too.
            let spec = with_file(specs[number % specs.len()].clone(), "Round.java", format!("// {round}"));
            watchers.spawn(submit_and_watch(clients[random.usize(..clients.len())].clone(), number, spec));
        }
        sleep(Duration::from_millis(random.u64(0..100))).await;
        let mut is_loaded = false;
        until("a job runs", async || {
            seen.extend(std::iter::from_fn(|| watchers.try_join_next()).map(Result::unwrap));
            is_loaded = front.client().stats().await.running_jobs > 0;
            is_loaded || watchers.is_empty()
        })
        .await;
        *tally.mishaps_under_load.entry(mishap).or_default() += usize::from(is_loaded);

        let (victim, outage) = (random.usize(..plan.workers), Duration::from_millis(random.u64(0..500)));
        match mishap {
            Mishap::WorkerKilled => workers[victim].restart(),
            Mishap::FrontKilled => {
                *address.lock() = None;
                front.kill();
                sleep(outage).await;
                front.start();
                point_at(&front);
            }
            Mishap::BrokerKilled | Mishap::BrokerKilledAndDiskLost => {
                broker.kill();
                if mishap == Mishap::BrokerKilledAndDiskLost {
                    std::fs::remove_dir_all(broker.path("disk")).unwrap();
                }
                sleep(outage).await;
                broker.start(Broker::JETSTREAM);
            }
            Mishap::WorkerCutOff | Mishap::FrontCutOff => {
                let link = if mishap == Mishap::FrontCutOff { &front_link } else { &links[victim] };
                link.set_cut(true);
                sleep(LEASE + 2 * outage).await;
                link.set_cut(false);
            }
        }
        // The next mishap may strike before the cluster has recovered from this one, but it does not fall behind.
        until("the queue is short", async || {
            seen.extend(std::iter::from_fn(|| watchers.try_join_next()).map(Result::unwrap));
            watchers.len() <= plan.jobs / mishaps.len()
        })
        .await;
    }
    seen.extend(tokio::time::timeout(Duration::from_secs(120), watchers.join_all()).await.expect("a job is stuck"));

    let client = front.client();
    for (number, id, events) in seen {
        assert!(client.events(&id).await == events, "the watcher of {id} saw other events than are stored");
        let job = client.get(&id).await;
        assert_eq!(essence(job.outcome.unwrap()), expected[number % specs.len()], "{id}");
        let count = |wanted: fn(&Kind) -> bool| kinds(&events).filter(|kind| wanted(kind)).count() as u32;
        let starts = (count(|kind| matches!(kind, Kind::Started(_))), count(|kind| matches!(kind, Kind::Restarted(_))));
        assert_eq!(starts, (job.restarts + 1, job.restarts), "{id}");
        (tally.jobs, tally.restarts, tally.events) =
            (tally.jobs + 1, tally.restarts + job.restarts, tally.events + events.len());
    }
    assert_eq!([tally.jobs, client.list(Default::default(), 1000).await.len()], [plan.jobs; 2]);
    tally
}
