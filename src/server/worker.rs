//! The thread that compiles and explores one job.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::program::Program;
use super::scheduler::Scheduler;
use crate::api::{self, event::Kind};
use crate::engine::Engine;
use crate::job::{Cancel, Classpath, Deadline, Event, Features, Property, Spec};
use crate::portfolio::Portfolio;

const SLICE: Duration = Duration::from_millis(25);

/// Runs `work` on a thread with a large stack, which is address space only until it is used.
pub fn spawn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    static THREADS: LazyLock<Runtime> = LazyLock::new(|| {
        tokio::runtime::Builder::new_current_thread()
            .thread_name("worker")
            .thread_stack_size(512 << 20)
            // A child process that dies with its parent also dies with the thread that started it.
            .thread_keep_alive(Duration::from_secs(u32::MAX.into()))
            .build()
            .expect("a runtime without drivers needs no resources")
    });
    let span = tracing::Span::current();
    THREADS.spawn_blocking(move || span.in_scope(work))
}

/// What a worker has found out and the store has not been told.
#[derive(Default)]
pub struct Outbox {
    pub events: Vec<Kind>,
    pub statistics: api::Statistics,
    pub compile_time: Duration,
}

pub struct Work {
    pub engine: Arc<Engine>,
    pub scheduler: Arc<Scheduler>,
    pub job: i64,
    pub spec: api::JobSpec,
    pub program: Arc<Program>,
    pub cancel: Cancel,
    pub outbox: Arc<Mutex<Outbox>>,
}

impl Work {
    /// Sends the outcome, unless the scheduler releases the job first.
    pub fn run(self, done: oneshot::Sender<api::Outcome>) {
        let limits = self.spec.limits.unwrap_or_default();
        let time = Duration::from_secs_f64(limits.timeout_seconds());
        if !self.scheduler.take_turn(self.job) {
            return;
        }
        let began = Instant::now();
        let deadline = Deadline { at: began + time, cancel: self.cancel.clone() };
        let compiled = self.program.compile_for(&self.scheduler.lane_name(self.job), &self.engine, &deadline);
        let compile_time = began.elapsed();
        self.scheduler.compiled(self.job);
        self.outbox.lock().compile_time = compile_time;
        let classpath = match compiled {
            _ if deadline.passed() => Err(api::Outcome::stopped(api::Reason::Timeout, "time ran out while compiling")),
            compiled => compiled.map_err(|message| api::Outcome::failed(api::ErrorKind::Input, message)),
        };
        let spec = match classpath {
            Ok(classpath) => engine_spec(&self.spec, &self.program, classpath),
            Err(outcome) => return drop(done.send(outcome)),
        };
        let (time, spare) = (time.saturating_sub(compile_time), self.scheduler.spare.clone());
        let mut portfolio = Portfolio::new(self.engine.clone(), spec, time, &self.cancel, spare);
        let mut room = Some(limits.tree_events()).filter(|&room| room > 0);
        let mut events = Vec::new();
        loop {
            let outcome = portfolio.advance(SLICE, room.and(Some(&mut events)));
            self.post(&portfolio, &mut events, &mut room);
            if let Some(outcome) = outcome {
                // The client need not wait while the job's memory is freed.
                return drop(done.send(outcome.into()));
            }
            if !self.scheduler.take_turn(self.job) {
                return;
            }
        }
    }

    /// `room` is how many more tree events may be kept, or `None` when the tree is no longer recorded.
    fn post(&self, portfolio: &Portfolio, events: &mut Vec<Event>, room: &mut Option<u64>) {
        let mut outbox = self.outbox.lock();
        outbox.statistics = portfolio.statistics().into();
        for event in events.drain(..) {
            let Some(left) = *room else { break };
            outbox.events.push(if left == 0 { Kind::Truncated(api::Truncated {}) } else { event.into() });
            *room = left.checked_sub(1);
        }
    }
}

pub fn engine_spec(spec: &api::JobSpec, program: &Program, classpath: Classpath) -> Spec {
    let disabled = spec.disabled_features.iter().filter_map(|name| name.parse().ok());
    Spec {
        classpath,
        entry: Some(spec.entry.clone()).filter(|entry| !entry.is_empty()),
        property: super::convert::property(spec.property()).unwrap_or(Property::ValidAssert),
        features: disabled.fold(Features::default(), Features::without),
        memory_bytes: spec.limits.unwrap_or_default().memory_bytes(),
        effort: spec.limits.unwrap_or_default().effort.map(crate::job::Work::of_effort),
        allow: spec.allowed_exceptions.clone(),
        allow_own: spec.allow_own,
        sources: program.all_sources(),
        stubs: spec.stubs.clone(),
        nullable_parameters: spec.nullable_parameters,
        open_world: spec.open_world,
        examples: spec.examples,
    }
}
