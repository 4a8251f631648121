//! Finds accesses that happens-before does not order, with vector clocks. It can undo, for a search that backtracks.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::job::meter;
use crate::program::ir::Insn;
use crate::program::{Program, Site};
use crate::vm::ObjId;
use crate::vm::threads::{Access, Cell, Order, Part, ThreadId};

/// For each thread, how much of it is in the past.
#[derive(Clone, Default)]
pub struct Clock(SmallVec<[u32; 6]>);

impl Clock {
    pub fn get(&self, thread: ThreadId) -> u32 {
        self.0.get(thread.0).copied().unwrap_or(0)
    }

    pub fn set(&mut self, thread: ThreadId, time: u32) {
        self.0.resize(self.0.len().max(thread.0 + 1), 0);
        self.0[thread.0] = time;
    }

    pub fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, &other)| *own = other.max(*own));
    }
}

#[derive(Clone, Copy)]
pub struct Stamped {
    pub thread: ThreadId,
    pub access: Access,
    /// How many times its thread had released, plus one.
    time: u32,
}

#[derive(Clone, Copy)]
pub struct Race {
    pub first: Stamped,
    pub second: Stamped,
}

impl Race {
    /// False if the two may be of different elements.
    pub fn is_exact(&self) -> bool {
        [self.first, self.second].iter().all(|it| it.access.cell.part != Part::SomeElements)
    }

    /// Whether it is a fault of the program.
    pub fn counts(&self) -> bool {
        let counts = |it: &Stamped| matches!(it.access.order, Order::Plain { counts: true } | Order::Racy);
        self.is_exact() && [self.first, self.second].iter().any(counts)
    }
}

/// The accesses that a later one may race with. Those of all the elements of an array are also kept together.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Record {
    Of(Cell),
    OfAnyElement(ObjId),
}

enum Undo {
    Thread(ThreadId, Clock),
    Released(Cell, Clock),
    Accesses(Record, Vec<Stamped>),
}

#[derive(Default)]
pub struct Races {
    threads: FxHashMap<ThreadId, Clock>,
    /// What the writes of each volatile cell have released.
    released: FxHashMap<Cell, Clock>,
    accesses: FxHashMap<Record, Vec<Stamped>>,
    trail: Vec<Undo>,
}

impl Races {
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn undo(&mut self, mark: usize) {
        for undo in self.trail.drain(mark..).rev() {
            match undo {
                Undo::Thread(thread, clock) => drop(self.threads.insert(thread, clock)),
                Undo::Released(cell, clock) => drop(self.released.insert(cell, clock)),
                Undo::Accesses(record, accesses) => drop(self.accesses.insert(record, accesses)),
            }
        }
    }

    /// Equal for two runs if the same later accesses would race with theirs: for each access that some active thread
    /// is not yet after, it counts the threads that are, and the volatile cells by which one could come to be.
    pub fn digest(&self, program: &Program, active: &[ThreadId], name: &impl Fn(ObjId) -> Option<ObjId>) -> u128 {
        meter::scan(8 * self.accesses.len());
        let named = |cell: Cell| Some(Cell { object: name(cell.object)?, ..cell });
        let knows = |clock: &Clock, it: &Stamped| it.time <= clock.get(it.thread);
        let mut knowers: FxHashMap<(ThreadId, u32), Option<u128>> = FxHashMap::default();
        let mut knowers_of = |it: &Stamped| {
            *knowers.entry((it.thread, it.time)).or_insert_with(|| {
                let threads: Vec<_> = active
                    .iter()
                    .map(|thread| self.threads.get(thread).is_some_and(|clock| knows(clock, it)))
                    .collect();
                let cells =
                    self.released.iter().filter(|(_, clock)| knows(clock, it)).filter_map(|(&cell, _)| named(cell));
                threads.contains(&false).then(|| cells.map(wide_hash).fold(wide_hash(&threads), u128::wrapping_add))
            })
        };
        // Only a handle of the program's can access as volatile what is also accessed plainly, and have that count.
        let may_race = |Access { order, site, .. }: &Access| {
            let is_call =
                |site: Site| site.method.class.is_user() && matches!(program.instruction(site), Some(Insn::Invoke(_)));
            *order != Order::Volatile || site.is_some_and(is_call)
        };
        let mut digest = 0_u128;
        for (record, accesses) in &self.accesses {
            for it in accesses.iter().filter(|it| may_race(&it.access)) {
                if let Some((cell, knowers)) = named(it.access.cell).and_then(|cell| Some((cell, knowers_of(it)?))) {
                    let is_own = matches!(record, Record::Of(_));
                    digest = digest.wrapping_add(wide_hash((cell, is_own, it.access.is_write, knowers)));
                }
            }
        }
        digest
    }

    /// Adds the accesses of a turn, and returns their races, one for each pair of instructions.
    pub fn check(&mut self, thread: ThreadId, accesses: &[Access]) -> Vec<Race> {
        let mut clock = self.threads.remove(&thread).unwrap_or_default();
        self.trail.push(Undo::Thread(thread, clock.clone()));
        clock.set(thread, clock.get(thread).max(1));
        let mut races: Vec<Race> = Vec::new();
        for &access in accesses.iter().filter(|access| access.order != Order::Relaxed) {
            let is_volatile = access.order == Order::Volatile;
            if let Some(released) = self.released.get(&access.cell).filter(|_| is_volatile && !access.is_write) {
                clock.join(released);
            }
            let second = Stamped { thread, access, time: clock.get(thread) };
            for first in self.record(second, &clock) {
                let sites = |race: &Race| (race.first.access.site, race.second.access.site);
                let race = Race { first, second };
                races.extend(races.iter().all(|known| sites(known) != sites(&race)).then_some(race));
            }
            if is_volatile && access.is_write {
                let released = self.released.entry(access.cell).or_default();
                self.trail.push(Undo::Released(access.cell, released.clone()));
                released.join(&clock);
                clock.set(thread, clock.get(thread) + 1);
            }
        }
        self.threads.insert(thread, clock);
        races
    }

    /// Returns the earlier accesses that it races with.
    fn record(&mut self, new: Stamped, clock: &Clock) -> SmallVec<[Stamped; 1]> {
        let cell = new.access.cell;
        let (own, any) = (Record::Of(cell), Record::OfAnyElement(cell.object));
        let vague = Record::Of(Cell { part: Part::SomeElements, ..cell });
        let (checked, kept): (&[Record], &[Record]) = match cell.part {
            Part::Field(_) => (&[own], &[own]),
            Part::Element(_) => (&[own, vague], &[own, any]),
            Part::SomeElements => (&[own, any], &[own]),
            _ => return SmallVec::new(),
        };
        let is_past = |old: &Stamped| old.time <= clock.get(old.thread);
        let is_volatile = |it: &Stamped| it.access.order == Order::Volatile;
        let races = |old: &&Stamped| {
            !is_past(old) && (old.access.is_write || new.access.is_write) && !(is_volatile(old) && is_volatile(&new))
        };
        let racing = checked.iter().filter_map(|it| self.accesses.get(it)).flatten().filter(races).copied().collect();
        // Whatever would race with an access that this one covers races with this one too.
        let covers = |later: &Stamped, earlier: &Stamped| {
            (later.access.is_write || !earlier.access.is_write) && (!is_volatile(later) || is_volatile(earlier))
        };
        for &record in kept {
            let known = self.accesses.entry(record).or_default();
            if !known.iter().any(|old| (old.thread, old.time) == (new.thread, new.time) && covers(old, &new)) {
                let others = known.iter().filter(|old| !is_past(old) || !covers(&new, old)).copied();
                let now = others.chain([new]).collect();
                self.trail.push(Undo::Accesses(record, std::mem::replace(known, now)));
            }
        }
        racing
    }
}

/// Sums of these tell sets apart.
fn wide_hash(value: impl Hash) -> u128 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    let low = hasher.finish();
    hasher.write_u8(0);
    u128::from(hasher.finish()) << 64 | u128::from(low)
}
