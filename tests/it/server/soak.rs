//! A server under load. `CUPPER_SOAK=1` runs these at full size and holds them to their figures.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::harness::*;

fn full() -> bool {
    std::env::var_os("CUPPER_SOAK").is_some()
}

fn size(short: usize, long: usize) -> usize {
    if full() { long } else { short }
}

/// Repeats `call` on the server of the moment until it succeeds.
async fn insist<T>(
    current: &mut watch::Receiver<Option<Client>>,
    mut call: impl AsyncFnMut(Client) -> Result<T, tonic::Status>,
) -> T {
    loop {
        let client = current.wait_for(Option::is_some).await.unwrap().clone().unwrap();
        match call(client).await {
            Ok(answer) => return answer,
            Err(status) => assert_ne!(status.code(), tonic::Code::NotFound, "a job was lost"),
        }
        current.changed().await.unwrap();
    }
}

/// Submits and follows jobs until `stop`. Returns the events it saw, by job.
async fn work(
    name: usize,
    mut current: watch::Receiver<Option<Client>>,
    stop: watch::Receiver<bool>,
) -> Vec<(String, Vec<api::Event>)> {
    let mut seen = Vec::new();
    while !*stop.borrow() {
        let request_id = format!("{name}-{}", seen.len());
        let long = limited("Endless", |limits| limits.timeout_seconds = Some(0.4));
        let spec = if name == 0 { long } else { spec("Small") };
        let id = insist(&mut current, async |client| client.try_submit(spec.clone(), &request_id).await).await.id;
        let mut events = Vec::new();
        insist(&mut current, async |client| client.follow(&id, &mut events, |_| false).await).await;
        seen.push((id, events));
    }
    seen
}

#[tokio::test]
async fn kills_lose_and_double_no_job() {
    let mut server = Server::new(&["--workers", "2", "--max-crashes", "1000"]);
    let (current, stop) = (watch::Sender::new(None), watch::Sender::new(false));
    let (kills, mut random) = (size(4, 50), fastrand::Rng::with_seed(6));
    let clients = tokio::task::LocalSet::new();
    let tasks: Vec<_> =
        (0..6).map(|name| clients.spawn_local(work(name, current.subscribe(), stop.subscribe()))).collect();
    let followed = clients.run_until(async {
        for _ in 0..kills {
            server.spawn();
            sleep(Duration::from_millis(random.u64(0..40))).await;
            server.kill();
            server.start();
            let client = server.client();
            current.send_replace(Some(client.clone()));
            until("a job runs", async || client.stats().await.running_jobs > 0).await;
            sleep(Duration::from_millis(random.u64(0..500))).await;
            current.send_replace(None);
            server.kill();
        }
        stop.send_replace(true);
        server.start();
        current.send_replace(Some(server.client()));
        let mut followed = BTreeMap::new();
        for task in tasks {
            followed.extend(task.await.unwrap());
        }
        followed
    });
    let followed = followed.await;

    let client = server.client();
    let jobs = client.list(Default::default(), 500).await;
    assert_eq!(jobs.len(), followed.len());
    for job in &jobs {
        assert_eq!(client.events(&job.id).await, followed[&job.id]);
        let expected = if job.request_id.starts_with("0-") { Verdict::Unknown } else { Verdict::Safe };
        assert_eq!(job.outcome.as_ref().unwrap().verdict(), expected);
    }
    let restarts: u32 = jobs.iter().map(|job| job.restarts).sum();
    println!("{kills} kills under load and {kills} at start-up: {} jobs, {restarts} restarts", jobs.len());
}

#[tokio::test]
async fn many_clients_finish_past_stalled_watchers_in_steady_memory() {
    let server = Server::started(&["--workers", "2"]);
    let (jobs, clients, watchers) = (size(200, 10_000), size(8, 32), size(20, 200));
    let large = server.client().submit(unmerged(spec("Bushy"))).await;
    let (mut stalled, mut readers) = (Vec::new(), JoinSet::new());
    for watcher in 0..watchers {
        let client = server.client();
        let mut changes = client.rpc().watch_jobs(api::WatchJobsRequest {}).await.unwrap().into_inner();
        match watcher % 10 {
            0 | 1 => stalled.push((changes, client.watch(&large, 0).await.unwrap())),
            _ => drop(readers.spawn(async move { while changes.message().await.unwrap().is_some() {} })),
        }
    }
    assert_eq!(server.client().wait(&large).await.verdict(), Verdict::Safe);

    let (began, mut resident) = (Instant::now(), Vec::new());
    for count in [jobs / 10, jobs - jobs / 10] {
        let mut running = JoinSet::new();
        for first in 0..clients {
            let client = server.client();
            running.spawn(async move {
                for _ in (first..count).step_by(clients) {
                    let events = client.events(&client.submit(spec("Small")).await).await;
                    assert!(
                        matches!(kinds(&events).last(), Some(Kind::Verdict(end)) if end.verdict() == Verdict::Safe)
                    );
                }
            });
        }
        running.join_all().await;
        resident.push(server.client().stats().await.resident_bytes as f64 / f64::from(1 << 20));
    }
    assert!(readers.try_join_next().is_none(), "a watcher was cut off");
    let safe = api::JobFilter { verdict: Verdict::Safe.into(), ..Default::default() };
    assert_eq!(server.client().list(safe, 1000).await.len(), jobs + 1);
    println!("{jobs} jobs in {:.1?}; resident MiB after a tenth and after all: {resident:.1?}", began.elapsed());
    assert!(!full() || resident[1] <= 1.3 * resident[0]);
}

/// A job whose queries are not answered short of the caches and Z3.
pub fn for_z3(spec: api::JobSpec) -> api::JobSpec {
    let mut spec = unmerged(spec);
    spec.disabled_features.extend(["search", "intervals"].map(String::from));
    spec
}

/// The server's living children, with their command lines.
fn children(server: &Server) -> Vec<(i32, String)> {
    let threads = std::fs::read_dir(format!("/proc/{}/task", server.pid())).unwrap().flatten();
    let lists: Vec<_> =
        threads.filter_map(|thread| std::fs::read_to_string(thread.path().join("children")).ok()).collect();
    let pids = lists.iter().flat_map(|list| list.split_whitespace()).map(|pid| pid.parse().unwrap());
    pids.filter_map(|pid| Some((pid, command_line(pid)?))).collect()
}

fn command_line(pid: i32) -> Option<String> {
    std::fs::read_to_string(format!("/proc/{pid}/cmdline")).ok().filter(|line| !line.is_empty())
}

#[tokio::test]
async fn killed_solvers_change_no_verdict_and_no_child_outlives_the_server() {
    let mut server = Server::started(&["--disable", "memory-cache,disk-cache"]);
    let client = server.client();
    let (mut killed, mut busy, mut jobs, mut random) = (0, 0, 0, fastrand::Rng::with_seed(6));
    while killed < size(6, 100) {
        let (name, verdict) =
            if jobs % 3 == 2 { ("Failing", Verdict::Violation) } else { ("Arithmetic", Verdict::Safe) };
        let id = client.submit(for_z3(spec(name))).await;
        sleep(Duration::from_millis(random.u64(0..40))).await;
        busy += client.stats().await.solver.unwrap().busy_members;
        for (pid, _) in children(&server).into_iter().filter(|(_, command)| command.contains("z3-member")) {
            // SAFETY: kill takes plain integers.
            killed += usize::from(unsafe { libc::kill(pid, libc::SIGKILL) } == 0);
        }
        assert_eq!(client.wait(&id).await.verdict(), verdict);
        jobs += 1;
        assert!(jobs < 1000, "no job uses Z3");
    }
    println!("{killed} solvers killed, about {busy} of them in a query, during {jobs} jobs");

    client.run(for_z3(spec("Arithmetic"))).await;
    let orphans = children(&server);
    assert!(!orphans.is_empty());
    server.kill();
    until("its children are gone", async || orphans.iter().all(|&(pid, _)| command_line(pid).is_none())).await;
}

#[tokio::test]
async fn a_small_job_overtakes_long_ones_that_fill_every_worker() {
    let server = Server::started(&["--workers", "2"]);
    let (batch, other) = (server.client(), server.client());
    for _ in 0..20 {
        batch.submit(spec("Endless")).await;
    }
    until("the workers are full", async || batch.stats().await.busy_workers == 2).await;
    let interactive = api::JobSpec { priority: api::Priority::Interactive.into(), ..spec("Small") };
    let mut times = Vec::new();
    for _ in 0..size(1, 50) {
        for (client, spec) in [(&batch, interactive.clone()), (&other, spec("Small"))] {
            sleep(Duration::from_millis(size(0, 100) as u64)).await;
            let began = Instant::now();
            assert_eq!(client.run(spec).await.verdict(), Verdict::Safe);
            times.push(began.elapsed());
        }
    }
    assert_eq!(batch.stats().await.unknown_total, 0, "no long job has ended");
    times.sort();
    println!(
        "{} small jobs: median {:.1?}, slowest {:.1?}",
        times.len(),
        times[times.len() / 2],
        times[times.len() - 1]
    );
    assert!(!full() || times.iter().all(|&time| time < Duration::from_secs(2)));
}
