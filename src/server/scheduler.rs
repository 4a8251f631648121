//! Decides which jobs start, and which of those run now.
//!
//! A started job holds memory, so only a few are started at a time; each has a thread. A job that has just started
//! runs at once, without waiting for another to reach the end of its slice. The others take turns on the workers in
//! order of virtual time, which gives each client an equal share and divides that share by priority.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use crate::api::Priority;
use crate::portfolio::SpareWorkers;

/// How long a job of weight 1 explores before it must take turns.
const HEAD_START: Duration = Duration::from_millis(125);
const INTERACTIVE_WEIGHT: u32 = 16;

/// The most jobs that are started at a time.
pub fn most_started(workers: usize) -> usize {
    4 * workers + 8
}

/// Jobs that start in the order of their numbers.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lane {
    Client {
        client: Arc<str>,
        weight: u32,
    },
    /// Jobs that were running when the server died, repeatedly. They start one at a time, so that only the culprit
    /// is blamed again.
    Suspects,
}

impl Lane {
    pub fn of(client: &str, priority: Priority) -> Self {
        let weight = match priority {
            Priority::Interactive => INTERACTIVE_WEIGHT,
            Priority::Normal | Priority::Unspecified => 4,
            Priority::Batch => 1,
        };
        Self::Client { client: client.into(), weight }
    }

    pub fn is_interactive(&self) -> bool {
        self.weight() == INTERACTIVE_WEIGHT
    }

    pub fn client(&self) -> Option<&str> {
        match self {
            Self::Client { client, .. } => Some(client),
            Self::Suspects => None,
        }
    }

    pub fn weight(&self) -> u32 {
        match *self {
            Self::Client { weight, .. } => weight,
            Self::Suspects => 1,
        }
    }
}

#[derive(Default)]
struct Queue {
    jobs: BTreeSet<i64>,
    /// When a job last left it, counted in starts.
    served: u64,
}

struct Started {
    lane: Lane,
    spent: Duration,
    /// The running time at which its head start ends.
    fresh_until: Duration,
    virtual_time: Duration,
    /// When its slice began, if it is in one.
    running: Option<Instant>,
    wants_turn: bool,
}

impl Started {
    fn time(&self) -> Duration {
        self.spent + self.running.map_or(Duration::ZERO, |since| since.elapsed())
    }

    fn is_fresh(&self) -> bool {
        self.time() < self.fresh_until
    }
}

#[derive(Default)]
struct Schedule {
    queues: BTreeMap<Lane, Queue>,
    started: BTreeMap<i64, Started>,
    starts: u64,
    /// The virtual time of the latest turn, where a job joins in when its head start ends.
    clock: Duration,
    closed: bool,
}

pub struct Load {
    pub workers: usize,
    pub queued: usize,
    pub started: usize,
    pub running: usize,
}

pub struct Scheduler {
    workers: usize,
    state: Mutex<Schedule>,
    turns: Condvar,
    pub spare: SpareWorkers,
}

impl Scheduler {
    pub fn new(workers: usize) -> Self {
        Self { workers, state: Mutex::default(), turns: Condvar::new(), spare: SpareWorkers::default() }
    }

    pub fn enqueue(&self, job: i64, lane: Lane) {
        self.state.lock().queues.entry(lane).or_default().jobs.insert(job);
    }

    /// Returns whether the job was still queued.
    pub fn withdraw(&self, job: i64) -> bool {
        let mut state = self.state.lock();
        let found = state.queues.values_mut().any(|queue| queue.jobs.remove(&job));
        state.queues.retain(|_, queue| !queue.jobs.is_empty());
        found
    }

    /// Starts no more jobs.
    pub fn close(&self) {
        self.state.lock().closed = true;
    }

    /// The next job that may start. It keeps its place until `release`.
    pub fn admit(&self) -> Option<i64> {
        let state = &mut *self.state.lock();
        let count = |test: &dyn Fn(&Lane) -> bool| state.started.values().filter(|job| test(&job.lane)).count();
        let has_room = |lane: &Lane| match (count(&|other| other == lane), lane) {
            _ if state.closed => false,
            // Places are held back for lanes that have none.
            (0, _) => state.started.len() < most_started(self.workers),
            (_, Lane::Suspects) => false,
            (own, _) => own < 2 * self.workers && state.started.len() < 4 * self.workers,
        };
        let (lane, _) = state.queues.iter().filter(|(lane, _)| has_room(lane)).min_by_key(|(lane, queue)| {
            (count(&|other| other.client() == lane.client()), queue.served, queue.jobs.first().copied())
        })?;
        let lane = lane.clone();
        let queue = state.queues.get_mut(&lane)?;
        let job = queue.jobs.pop_first()?;
        state.starts += 1;
        queue.served = state.starts;
        if queue.jobs.is_empty() {
            state.queues.remove(&lane);
        }
        state.start(job, lane);
        Some(job)
    }

    /// Starts a job that a front has admitted. It keeps its place until `release`.
    pub fn start(&self, job: i64, lane: Lane) {
        self.state.lock().start(job, lane);
    }

    /// Names the job's client and priority.
    pub fn lane_name(&self, job: i64) -> String {
        self.state.lock().started.get(&job).map(|job| format!("{:?}", job.lane)).unwrap_or_default()
    }

    /// Ends the job's slice, if it is in one, and blocks until its next. Returns false once it has been released.
    pub fn take_turn(&self, job: i64) -> bool {
        let mut state = self.state.lock();
        let slice = state.started.get(&job).and_then(|job| job.running).map(|since| since.elapsed());
        state.end_slice(job, slice.unwrap_or_default());
        self.deal(&mut state);
        self.turns.wait_while(&mut state, |state| state.started.get(&job).is_some_and(|job| job.wants_turn));
        state.started.contains_key(&job)
    }

    /// The job's running time so far.
    pub fn spent(&self, job: i64) -> Duration {
        self.state.lock().started.get(&job).map_or(Duration::ZERO, Started::time)
    }

    /// Starts the clock of the job's head start; until now it only waited for the compiler.
    pub fn compiled(&self, job: i64) {
        if let Some(job) = self.state.lock().started.get_mut(&job) {
            job.fresh_until = job.time() + HEAD_START * job.lane.weight();
        }
    }

    /// Lets a job that is to end run at once, and until it has.
    pub fn hurry(&self, job: i64) {
        let mut state = self.state.lock();
        state.started.get_mut(&job).into_iter().for_each(|job| job.fresh_until = Duration::MAX);
        self.deal(&mut state);
    }

    pub fn release(&self, job: i64) {
        let mut state = self.state.lock();
        state.started.remove(&job);
        self.deal(&mut state);
        self.turns.notify_all();
    }

    fn deal(&self, state: &mut Schedule) {
        while let Some(job) = state.next_turn(self.workers).and_then(|job| state.started.get_mut(&job)) {
            (job.running, job.wants_turn) = (Some(Instant::now()), false);
            state.clock = state.clock.max(job.virtual_time);
            self.turns.notify_all();
        }
        self.spare.set(self.workers.saturating_sub(state.running()));
    }

    pub fn load(&self) -> Load {
        let state = self.state.lock();
        Load {
            workers: self.workers,
            queued: state.queues.values().map(|queue| queue.jobs.len()).sum(),
            started: state.started.len(),
            running: state.running(),
        }
    }
}

impl Schedule {
    fn start(&mut self, job: i64, lane: Lane) {
        let (spent, fresh_until, virtual_time) = (Duration::ZERO, Duration::MAX, self.clock);
        self.started.insert(job, Started { lane, spent, fresh_until, virtual_time, running: None, wants_turn: false });
    }

    fn running(&self) -> usize {
        self.started.values().filter(|job| job.running.is_some()).count()
    }

    fn end_slice(&mut self, job: i64, slice: Duration) {
        let Some(client) = self.started.get(&job).map(|job| job.lane.client()) else { return };
        let siblings = self.started.values().filter(|other| other.lane.client() == client);
        let weights: u32 = siblings.map(|other| other.lane.weight()).sum();
        let Some(job) = self.started.get_mut(&job) else { return };
        job.virtual_time = match job.spent < job.fresh_until {
            true => self.clock,
            false => job.virtual_time + slice * weights / job.lane.weight(),
        };
        job.spent += slice;
        (job.running, job.wants_turn) = (None, true);
    }

    fn next_turn(&self, workers: usize) -> Option<i64> {
        let waiting = || self.started.iter().filter(|(_, job)| job.wants_turn);
        if let Some((&number, _)) = waiting().find(|(_, job)| job.is_fresh()) {
            return Some(number);
        }
        let running = || self.started.values().filter(|job| job.running.is_some());
        // A stream of fresh jobs must not starve the rest.
        let free = running().count() < workers || running().all(Started::is_fresh);
        waiting().min_by_key(|(_, job)| job.virtual_time).filter(|_| free).map(|(&number, _)| number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lane(client: &str, weight: u32) -> Lane {
        Lane::Client { client: client.into(), weight }
    }

    fn admitted(scheduler: &Scheduler) -> Vec<i64> {
        std::iter::from_fn(|| scheduler.admit()).collect()
    }

    #[test]
    fn a_long_batch_leaves_room_for_other_priorities_and_clients() {
        let scheduler = Scheduler::new(1);
        (0..100).for_each(|job| scheduler.enqueue(job, lane("a", 1)));
        assert_eq!(admitted(&scheduler), [0, 1]);
        scheduler.enqueue(100, lane("a", 16));
        (200..300).for_each(|job| scheduler.enqueue(job, lane("b", 1)));
        assert_eq!(admitted(&scheduler), [200, 201, 100]);
        scheduler.enqueue(300, lane("c", 1));
        assert_eq!(admitted(&scheduler), [300]);
    }

    #[test]
    fn more_clients_than_places_all_get_a_start() {
        let scheduler = Scheduler::new(1);
        (0..400).for_each(|job| scheduler.enqueue(job, lane(&(job / 10).to_string(), 1)));
        let mut clients = BTreeSet::new();
        for _ in 0..4 {
            for job in admitted(&scheduler) {
                clients.insert(job / 10);
                scheduler.release(job);
            }
        }
        assert_eq!(clients.len(), 40);
    }

    #[test]
    fn suspects_start_one_at_a_time() {
        let scheduler = Scheduler::new(4);
        (0..3).for_each(|job| scheduler.enqueue(job, Lane::Suspects));
        assert_eq!(admitted(&scheduler), [0]);
        assert!(scheduler.withdraw(1) && !scheduler.withdraw(0));
        scheduler.release(0);
        assert_eq!(admitted(&scheduler), [2]);
    }

    #[test]
    fn clients_share_equally_and_priorities_divide_a_share() {
        let scheduler = Scheduler::new(1);
        for (job, lane) in (0..).zip([lane("a", 1), lane("a", 4), lane("b", 1)]) {
            scheduler.enqueue(job, lane);
        }
        admitted(&scheduler).into_iter().for_each(|job| scheduler.compiled(job));
        let state = &mut *scheduler.state.lock();
        (0..3).for_each(|job| state.end_slice(job, 4 * HEAD_START));
        let mut turns = [0; 3];
        for _ in 0..1000 {
            let job = state.next_turn(1).unwrap();
            turns[job as usize] += 1;
            state.end_slice(job, HEAD_START);
        }
        assert_eq!(turns, [100, 400, 500]);
    }

    #[test]
    fn a_fresh_job_does_not_wait_for_a_slice_to_end() {
        let scheduler = Scheduler::new(1);
        (0..3).for_each(|job| scheduler.enqueue(job, lane(&job.to_string(), 1)));
        admitted(&scheduler).into_iter().for_each(|job| scheduler.compiled(job));
        let state = &mut *scheduler.state.lock();
        (0..2).for_each(|job| state.end_slice(job, HEAD_START));
        scheduler.deal(state);
        assert_eq!(state.next_turn(1), None);
        state.started.get_mut(&2).unwrap().fresh_until = Duration::MAX;
        state.end_slice(2, Duration::ZERO);
        assert_eq!(state.next_turn(1), Some(2));
    }
}
