//! The states whose schedules have all been followed, so that the search need not follow them again.
//!
//! Two states are the same if their heaps, stacks and paths are, and if the same accesses can still be raced with. What
//! the threads went on to touch is kept, since on another way to the state it conflicts with other turns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::races::Races;
use super::run::{Footprint, Point};
use crate::program::Site;
use crate::strategy::Context;
use crate::vm::threads::{Cell, ThreadId};
use crate::vm::{ObjId, State};

/// Bounds the memory, in accesses that are kept.
const MOST_KEPT: usize = 1 << 22;

/// What each thread touches in some run from a point on, and whether it writes that.
#[derive(Default)]
pub struct Future(FxHashSet<(ThreadId, Cell, bool)>);

impl Future {
    pub fn add(&mut self, thread: ThreadId, footprint: &Footprint) {
        self.0.extend(footprint.cells().map(|(cell, is_write)| (thread, cell, is_write)));
    }

    /// Objects that `state` has yet to make are in no earlier turn's footprint.
    pub fn absorb(&mut self, mut later: Self, state: &State) {
        later.0.retain(|(_, cell, _)| cell.object < state.heap.next);
        if later.0.len() > self.0.len() {
            std::mem::swap(self, &mut later);
        }
        self.0.extend(later.0);
    }

    pub fn by_thread(&self) -> Vec<(ThreadId, Footprint)> {
        let mut all: FxHashMap<ThreadId, Footprint> = FxHashMap::default();
        self.0.iter().for_each(|&(thread, cell, is_write)| all.entry(thread).or_default().add(cell, is_write));
        all.into_iter().collect()
    }
}

pub struct Key {
    digest: (blake3::Hash, u128),
    /// The objects that were made since the threads began, in an order that is the same for the same state.
    objects: Vec<ObjId>,
    /// The threads that are not taken from there.
    asleep: Vec<ThreadId>,
}

struct Entry {
    asleep: Vec<ThreadId>,
    /// With each new object's place in [`Key::objects`] for its id.
    future: Vec<(ThreadId, Cell, bool)>,
}

#[derive(Default)]
struct Record {
    misses: u64,
    hits: u64,
    visits: u64,
}

pub struct Visited {
    start: State,
    entries: FxHashMap<(blake3::Hash, u128), Vec<Entry>>,
    kept: usize,
    /// By the place at which the last turn ended.
    places: FxHashMap<Option<Site>, Record>,
}

impl Visited {
    pub fn new(start: State) -> Self {
        Self { start, entries: FxHashMap::default(), kept: 0, places: FxHashMap::default() }
    }

    /// What came after a point if that is known, and else the key by which to keep it, if that is worth while.
    pub fn look_up(
        &mut self,
        cx: &Context,
        point: &mut Point,
        races: &Races,
        asleep: Vec<ThreadId>,
    ) -> Result<Future, Option<Key>> {
        let record = self.places.entry(point.path.state.thread.frames.last().map(|frame| frame.site())).or_default();
        record.visits += 1;
        // Where states seldom repeat, only a sample is compared.
        if !point.path.feasible || record.misses > 32 + 8 * record.hits + record.visits / 64 {
            return Err(None);
        }
        record.misses += 1;
        point.path.state.switch_to(ThreadId::ENTRY);
        let (state, objects) = cx.machine.fingerprint_with_objects(&point.path.state, &self.start).ok_or(None)?;
        let active: Vec<_> = point.threads().ids().filter(|&thread| point.threads().is_active(thread)).collect();
        let first = self.start.heap.next;
        let digest = (state, races.digest(&cx.machine.program, &active, &names(first, &objects)));
        let covers = |entry: &&Entry| entry.asleep.iter().all(|thread| asleep.contains(thread));
        let Some(entry) = self.entries.get(&digest).and_then(|entries| entries.iter().find(covers)) else {
            return Err(Some(Key { digest, objects, asleep }));
        };
        (record.hits, record.misses) = (record.hits + 1, record.misses - 1);
        let object = |name: ObjId| name.0.checked_sub(first.0).map_or(name, |place| objects[place as usize]);
        let renamed = |&(thread, cell, is_write): &(ThreadId, Cell, bool)| {
            (thread, Cell { object: object(cell.object), ..cell }, is_write)
        };
        Ok(Future(entry.future.iter().map(renamed).collect()))
    }

    pub fn keep(&mut self, Key { digest, objects, asleep }: Key, future: &Future) {
        let name = names(self.start.heap.next, &objects);
        let named = |&(thread, cell, is_write): &(ThreadId, Cell, bool)| {
            Some((thread, Cell { object: name(cell.object)?, ..cell }, is_write))
        };
        if self.kept < MOST_KEPT {
            let future: Vec<_> = future.0.iter().filter_map(named).collect();
            self.kept += future.len() + 8;
            self.entries.entry(digest).or_default().push(Entry { asleep, future });
        }
    }
}

/// Gives objects ids that do not depend on the order in which they were made. Garbage has none.
fn names(first: ObjId, objects: &[ObjId]) -> impl Fn(ObjId) -> Option<ObjId> + use<> {
    let names: FxHashMap<_, _> = objects.iter().copied().zip((first.0..).map(ObjId)).collect();
    move |object| if object < first { Some(object) } else { names.get(&object).copied() }
}
