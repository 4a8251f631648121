//! The figures of docs/cluster.md: `cargo bench --bench cluster -- chaos|latency|scaling|throughput`.

#[path = "../../tests/it/server/cluster/chaos.rs"]
mod chaos;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/server/cluster/rig.rs"]
mod rig;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/server"]
mod server {
    pub mod harness;
}
mod simulated;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/it/support/mod.rs"]
mod support;

use std::time::{Duration, Instant};

use chaos::Mishap::*;
use clap::Parser;
use rig::*;
use server::harness::*;
use tokio::task::JoinSet;

#[derive(Parser)]
struct Args {
    #[command(subcommand)]
    measure: Measure,
    /// Cargo passes this
    #[arg(long, global = true, hide = true)]
    bench: bool,
}

#[derive(clap::Subcommand)]
enum Measure {
    /// Kills and cuts off the parts of a cluster, and checks every verdict and event
    Chaos {
        #[arg(long, default_value = "5000")]
        jobs: usize,
        #[arg(long, default_value = "100")]
        kills: usize,
        #[arg(long, default_value = "1")]
        seed: u64,
    },
    /// A small job on a cluster and on one machine, and an interactive job on a full cluster
    Latency,
    /// Two workers against one, each pinned to a core
    Scaling {
        #[arg(long, default_value = "20")]
        jobs: usize,
        /// Of each job, which then takes about a second
        #[arg(long, default_value = "0.65")]
        effort: f64,
    },
    /// The front alone, with workers that answer without running anything
    Throughput {
        #[arg(long, default_value = "500")]
        workers: usize,
        #[arg(long, default_value = "30")]
        seconds: u64,
        /// How long a worker keeps each job
        #[arg(long, default_value = "100")]
        job_milliseconds: u64,
    },
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    match Args::parse().measure {
        Measure::Chaos { jobs, kills, seed } => {
            let kinds = [WorkerKilled, FrontKilled, WorkerKilled, BrokerKilled, WorkerKilled, BrokerKilledAndDiskLost];
            let cuts = [WorkerCutOff, FrontCutOff].into_iter().cycle().take(kills / 10);
            let mishaps = kinds.into_iter().cycle().take(kills).chain(cuts).collect();
            println!("{:#?}", chaos::survive(chaos::Plan { jobs, workers: 4, mishaps, seed }).await);
        }
        Measure::Latency => latency().await,
        Measure::Scaling { jobs, effort } => scaling(jobs, effort).await,
        Measure::Throughput { workers, seconds, job_milliseconds } => {
            throughput(workers, Duration::from_secs(seconds), Duration::from_millis(job_milliseconds)).await;
        }
    }
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let [median, high, most] = [50, 95, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    format!("median {median:.1?}, 95th percentile {high:.1?}, at most {most:.1?}")
}

async fn latency() {
    let (broker, alone) = (Broker::started(), Server::started(&[]));
    let (front, _worker) = (front(&broker.url(), &[]), Worker::started(&broker.url(), &[]));
    let (clients, mut times) = ([alone.client(), front.client()], [(); 4].map(|()| Vec::new()));
    for round in 0..520 {
        let small = limited("Small", |limits| limits.effort = Some(1.0));
        for (program, spec) in [small.clone(), with_file(small, "New.java", format!("// {round}"))].iter().enumerate() {
            for (place, client) in clients.iter().enumerate() {
                let began = Instant::now();
                assert_eq!(client.run(spec.clone()).await.verdict(), Verdict::Safe);
                times[2 * program + place].extend((round >= 20).then(|| began.elapsed()));
            }
        }
    }
    let cases = ["one machine", "cluster", "a new program, one machine", "a new program, cluster"];
    cases.iter().zip(times).for_each(|(case, times)| println!("{case}: {}", spread(times)));

    for _ in 0..8 {
        let client = front.client();
        for _ in 0..10 {
            client.submit(spec("Endless")).await;
        }
    }
    let mut times = Vec::new();
    for _ in 0..100 {
        tokio::time::sleep(Duration::from_millis(50)).await;
        let began = Instant::now();
        clients[1].run(api::JobSpec { priority: api::Priority::Interactive.into(), ..spec("Small") }).await;
        times.push(began.elapsed());
    }
    println!("to an interactive job's verdict, behind 80 endless jobs of 8 clients: {}", spread(times));
}

async fn run_all(client: &Client, spec: &api::JobSpec, jobs: usize) -> Duration {
    let (began, mut ids) = (Instant::now(), Vec::new());
    for _ in 0..jobs {
        ids.push(client.submit(spec.clone()).await);
    }
    for id in ids {
        assert_eq!(client.wait(&id).await.verdict(), Verdict::Unknown);
    }
    began.elapsed()
}

async fn scaling(jobs: usize, effort: f64) {
    let broker = Broker::started();
    let (front, mut workers, mut times) = (front(&broker.url(), &[]), Vec::new(), Vec::new());
    // With one strategy, its time grows evenly with its effort.
    let spec = unmerged(limited("Endless", |limits| limits.effort = Some(effort)));
    let cores = std::fs::read_to_string("/proc/self/status").unwrap();
    let cores = cores.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap().trim();
    for core in cores.split([',', '-']).take(2) {
        let mut command = support::command("taskset");
        command.args(["--cpu-list", core, env!("CARGO_BIN_EXE_cupper")]);
        workers.push(Worker::started_as(command, &broker.url(), &[]));
        until_joined(&front, workers.len()).await;
        run_all(&front.client(), &spec, 2 * workers.len()).await;
        times.push(run_all(&front.client(), &spec, jobs).await);
        println!("{} pinned: {jobs} jobs in {:.2?}", workers.len(), times[workers.len() - 1]);
    }
    println!("ratio: {:.2}", times[0].div_duration_f64(*times.get(1).expect("this needs two cores")));
}

/// User and system time.
fn processor_time(process: u32) -> Duration {
    let stat = std::fs::read_to_string(format!("/proc/{process}/stat")).unwrap();
    let ticks =
        stat.rsplit(") ").next().unwrap().split(' ').skip(11).take(2).map(|ticks| ticks.parse::<u64>().unwrap());
    Duration::from_millis(10 * ticks.sum::<u64>())
}

/// The processor time of the process's busiest thread, which in a front is the store's.
fn busiest_thread(process: u32) -> Duration {
    let time = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse().ok()
    };
    let threads = std::fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    Duration::from_nanos(threads.filter_map(time).max().unwrap_or(0))
}

async fn throughput(count: usize, time: Duration, job_time: Duration) {
    let small = limited("Small", |limits| limits.tree_events = Some(0));
    let outcome = Server::started(&[]).client().run(small.clone()).await;
    let broker = Broker::started();
    let front = front(&broker.url(), &[]);
    simulated::start(&broker.url(), count, outcome, job_time).await;
    until_joined(&front, count).await;

    let (client, mut callers) = (front.client(), JoinSet::new());
    let connections: Vec<_> = (0..16).map(|_| front.client()).collect();
    for client in connections.iter().cycle().take(2 * count) {
        let (client, small) = (client.clone(), small.clone());
        callers.spawn(async move { while client.run(small.clone()).await.verdict() == Verdict::Safe {} });
    }
    tokio::time::sleep(Duration::from_secs(3)).await;
    let processes = [front.pid() as u32, broker.process.pid(), std::process::id()];
    let (first, used, store) = (client.stats().await, processes.map(processor_time), busiest_thread(processes[0]));
    let (mut last, mut slowest) = (first, f64::MAX);
    let rate = |from: api::Stats, to: api::Stats| {
        (to.safe_total - from.safe_total) as f64 / (to.uptime_seconds - from.uptime_seconds)
    };
    while last.uptime_seconds - first.uptime_seconds < time.as_secs_f64() {
        tokio::time::sleep(Duration::from_secs(5)).await;
        let before = std::mem::replace(&mut last, client.stats().await);
        slowest = slowest.min(rate(before, last));
    }
    assert!(callers.try_join_next().is_none(), "a job failed");
    let jobs = (last.safe_total - first.safe_total) as u32;
    println!("{jobs} jobs at {:.0} a second, and {slowest:.0} in the slowest 5 s", rate(first, last));
    println!("workers lost: {}", workers(&front).await.lost_workers_total);
    for ((name, process), used) in ["front", "broker", "clients and workers"].iter().zip(processes).zip(used) {
        println!("processor time of a job, {name}: {:.0?}", (processor_time(process) - used) / jobs);
    }
    println!("in the front's busiest thread: {:.0?}", (busiest_thread(processes[0]) - store) / jobs);
    println!("stored bytes of a job: {}", (last.store_bytes - first.store_bytes) / u64::from(jobs));
}
