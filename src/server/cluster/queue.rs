//! Decides which job is offered to the workers next.
//!
//! A job waits at the front until a core is free, so that it goes to whichever worker has one first. But on one
//! machine a new job gets its share at once, by taking turns with those that run. So a lane that has less than its
//! share of the cores also gets spare places, where a job takes turns with a worker's others.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::server::scheduler::{Lane, most_started};

/// Of the spare places, these last ones are for interactive jobs alone.
const INTERACTIVE_PLACES: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Place {
    Core,
    Spare,
}

impl Place {
    pub const ALL: [Self; 2] = [Self::Core, Self::Spare];

    /// How many jobs a worker may have before it stops pulling for such a place.
    pub fn limit(self, cores: usize) -> usize {
        match self {
            Self::Core => cores,
            Self::Spare => most_started(cores),
        }
    }
}

/// Of the workers that take jobs.
#[derive(Clone, Copy, Default)]
pub struct Capacity {
    pub workers: usize,
    pub cores: usize,
    /// Those that neither run a job nor have one on offer.
    pub free_cores: usize,
}

#[derive(Default)]
struct Queue {
    waiting: BTreeSet<i64>,
    /// Its jobs that are on offer or running.
    placed: usize,
    /// When a job last left it, counted in offers.
    served: u64,
}

#[derive(Default)]
pub struct FairQueue {
    queues: BTreeMap<Lane, Queue>,
    offers: u64,
}

impl FairQueue {
    pub fn push(&mut self, job: i64, lane: Lane) {
        self.queues.entry(lane).or_default().waiting.insert(job);
    }

    /// Returns whether the job was waiting.
    pub fn withdraw(&mut self, job: i64) -> bool {
        let found = self.queues.values_mut().any(|queue| queue.waiting.remove(&job));
        self.queues.retain(|_, queue| queue.placed > 0 || !queue.waiting.is_empty());
        found
    }

    /// Gives back the place of a job that `next` returned.
    pub fn vacate(&mut self, lane: &Lane) {
        let Some(queue) = self.queues.get_mut(lane) else { return };
        queue.placed -= 1;
        if queue.placed == 0 && queue.waiting.is_empty() {
            self.queues.remove(lane);
        }
    }

    pub fn waiting(&self) -> usize {
        self.queues.values().map(|queue| queue.waiting.len()).sum()
    }

    pub fn next(&mut self, capacity: Capacity) -> Option<(i64, Lane, Place)> {
        let place = if capacity.free_cores > 0 { Place::Core } else { Place::Spare };
        let mut weights: HashMap<Option<&str>, u32> = HashMap::new();
        self.queues.keys().for_each(|lane| *weights.entry(lane.client()).or_default() += lane.weight());
        // Clients have equal shares, and priorities divide a share. This is the part of its own that a lane has.
        let used = |lane: &Lane, queue: &Queue| {
            let divisor = weights.len() * weights[&lane.client()] as usize;
            (queue.placed * divisor) as f64 / (capacity.cores * lane.weight() as usize) as f64
        };
        let placed: usize = self.queues.values().map(|queue| queue.placed).sum();
        let has_room = |lane: &Lane, queue: &Queue| {
            let reserved = if lane.is_interactive() { 0 } else { INTERACTIVE_PLACES };
            let is_owed = used(lane, queue) < 1.0 && placed + reserved < most_started(capacity.cores);
            // No worker takes two suspects.
            capacity.workers > if *lane == Lane::Suspects { queue.placed } else { 0 }
                && (place == Place::Core || is_owed)
        };
        let candidates = self.queues.iter().filter(|(lane, queue)| !queue.waiting.is_empty() && has_room(lane, queue));
        // The bits of floats that are not negative are in the floats' order.
        let rank = |&(lane, queue): &(&Lane, &Queue)| {
            (used(lane, queue).to_bits(), queue.served, queue.waiting.first().copied())
        };
        let lane = candidates.min_by_key(rank)?.0.clone();
        let queue = self.queues.get_mut(&lane)?;
        self.offers += 1;
        (queue.served, queue.placed) = (self.offers, queue.placed + 1);
        Some((queue.waiting.pop_first()?, lane, place))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lane(client: &str, weight: u32) -> Lane {
        Lane::Client { client: client.into(), weight }
    }

    /// The jobs that get a core, and those that get a spare place, on two workers of four cores.
    fn offered(queue: &mut FairQueue, free_cores: usize) -> [Vec<i64>; 2] {
        let (mut capacity, mut offered) = (Capacity { workers: 2, cores: 8, free_cores }, [Vec::new(), Vec::new()]);
        while let Some((job, _, place)) = queue.next(capacity) {
            capacity.free_cores -= usize::from(place == Place::Core);
            offered[place as usize].push(job);
        }
        offered
    }

    #[test]
    fn a_batch_fills_the_cores_and_latecomers_get_their_shares_in_spare_places() {
        let mut queue = FairQueue::default();
        (0..100).for_each(|job| queue.push(job, lane("a", 1)));
        assert_eq!(offered(&mut queue, 8), [(0..8).collect(), vec![]]);
        (200..300).for_each(|job| queue.push(job, lane("b", 1)));
        assert_eq!(offered(&mut queue, 0), [vec![], vec![200, 201, 202, 203]]);
        queue.push(100, lane("a", 16));
        assert_eq!(offered(&mut queue, 0), [vec![], vec![100]]);
        queue.vacate(&lane("a", 1));
        assert_eq!(offered(&mut queue, 1), [vec![204], vec![]]);
    }

    #[test]
    fn priorities_divide_a_share() {
        let mut queue = FairQueue::default();
        (0..100).for_each(|job| queue.push(job, lane("a", if job < 50 { 1 } else { 4 })));
        let [cores, _] = offered(&mut queue, 10);
        assert_eq!(cores.iter().filter(|&&job| job < 50).count(), 2);
    }

    #[test]
    fn the_last_places_are_kept_for_interactive_jobs() {
        let mut queue = FairQueue::default();
        (0..100).for_each(|job| queue.push(job, lane(&job.to_string(), 4)));
        assert_eq!(offered(&mut queue, 8).concat().len(), most_started(8) - INTERACTIVE_PLACES);
        queue.push(100, lane("late", 16));
        assert_eq!(offered(&mut queue, 0), [vec![], vec![100]]);
    }

    #[test]
    fn there_is_one_suspect_for_each_worker_and_no_offer_without_workers() {
        let mut queue = FairQueue::default();
        (0..5).for_each(|job| queue.push(job, Lane::Suspects));
        assert_eq!(offered(&mut queue, 8), [vec![0, 1], vec![]]);
        queue.push(5, lane("a", 16));
        assert!(queue.next(Capacity::default()).is_none());
    }
}
