//! Dynamic partial-order reduction, with source sets and sleep sets.
//!
//! The search goes depth first and takes one thread at each point. When a turn conflicts with an earlier one of another
//! thread, and nothing else orders the two, it notes at the earlier point a thread that begins the opposite order.
//! A thread that has been tried at a point sleeps in that point's other subtrees until a turn conflicts with its own.
//! What a turn touches can depend on what it reads, so a woken thread's turn also counts as touching what it would have.
//!
//! A turn that is blocked counts as a read of what it waits for, and is then dropped. So the orders in which a
//! thread could have got a lock earlier are found like any others, one holder after another.

use super::Tally;
use super::races::Clock;
use super::run::{self, Attempt, Cause, Effect, Footprint, LONGEST_STREAK, Point, Run, Side, Taken};
use super::visited::{Future, Key, Visited};
use crate::job::meter;
use crate::strategy::Context;
use crate::vm::threads::{Cell, Part, ThreadId, Wait, Wake};

/// The most turns of one round of a loop that is recognised as spinning.
const LONGEST_SPIN: usize = 32;

pub struct ReducedSearch {
    /// The points of the current run. Each but the last has an event.
    nodes: Vec<Node>,
    events: Vec<Event>,
    run: Run,
    visited: Visited,
}

struct Node {
    point: Point,
    is_new: bool,
    /// The threads to take from here, and how many of them have been.
    wanted: Vec<(ThreadId, Wake)>,
    tried: usize,
    sleeping: Vec<Sleeper>,
    /// Those that have slept since their last turn.
    woken: Vec<Sleeper>,
    /// The turn whose sides are being followed.
    current: Option<(Taken, Vec<Side>)>,
    /// What has come after it so far, and what to keep that under.
    future: Future,
    key: Option<Key>,
}

#[derive(Clone)]
struct Sleeper {
    thread: ThreadId,
    footprint: Footprint,
    /// Whether its turn was a spurious wake-up, which need never come.
    is_optional: bool,
}

struct Event {
    thread: ThreadId,
    effect: Effect,
    /// For each thread, one more than the index of its last event that this one comes after, or is.
    clock: Clock,
}

impl Node {
    fn new(point: Point, sleeping: Vec<Sleeper>, woken: Vec<Sleeper>, key: Option<Key>) -> Self {
        Self {
            point,
            is_new: true,
            wanted: Vec::new(),
            tried: 0,
            sleeping,
            woken,
            current: None,
            future: Future::default(),
            key,
        }
    }

    fn sleeps(&self, thread: ThreadId) -> bool {
        self.sleeping.iter().any(|sleeper| sleeper.thread == thread)
    }

    fn add_slept_through(&self, thread: ThreadId, footprint: &mut Footprint) {
        self.woken.iter().filter(|it| it.thread == thread).for_each(|it| footprint.extend(&it.footprint));
    }

    /// The threads that sleep on after a turn, and those that have been woken.
    fn sleepers_after(&self, thread: ThreadId, turn: &Footprint) -> (Vec<Sleeper>, Vec<Sleeper>) {
        let is_other = |it: &&Sleeper| it.thread != thread;
        let (mut woken, sleeping): (Vec<_>, _) =
            self.sleeping.iter().filter(is_other).cloned().partition(|it| it.footprint.conflicts(turn));
        woken.iter_mut().for_each(|it| it.footprint.drop_written_by(turn));
        woken.extend(self.woken.iter().filter(is_other).cloned());
        (sleeping, woken)
    }

    /// An interrupt ends a wait without a look at what is awaited, so no conflict tells who else could have ended it.
    fn has_interrupted_waiter(&self) -> bool {
        self.point.stalls.iter().any(|(thread, stall)| {
            let is_own =
                |cell: &Cell| cell.object == self.point.threads().object(thread) && matches!(cell.part, Part::Field(_));
            let is_written = |cell: Cell| {
                self.sleeping
                    .iter()
                    .any(|it| self.wants(it.thread) && it.footprint.cells().any(|it| it == (cell, true)))
            };
            stall.footprint.cells().map(|(cell, _)| cell).filter(is_own).any(is_written)
        })
    }

    fn want_all(&mut self) {
        for thread in self.point.threads().ids() {
            let is_new = !self.wants(thread) && self.point.threads().is_active(thread);
            self.wanted.extend(is_new.then_some((thread, Wake::Normal)));
        }
    }

    fn wants(&self, thread: ThreadId) -> bool {
        self.wanted.iter().any(|wanted| wanted.0 == thread)
    }
}

impl ReducedSearch {
    pub fn new(root: Point) -> Self {
        let visited = Visited::new(root.path.state.clone());
        Self {
            nodes: vec![Node::new(root, Vec::new(), Vec::new(), None)],
            events: Vec::new(),
            run: Run::default(),
            visited,
        }
    }

    /// Takes or tries about one turn. False once the search is complete.
    pub fn step(&mut self, cx: &mut Context, tally: &mut Tally) -> bool {
        let Some(depth) = self.nodes.len().checked_sub(1) else { return false };
        self.events.truncate(depth);
        self.run.truncate(depth);
        let node = &mut self.nodes[depth];
        if let Some((taken, mut sides)) = node.current.take() {
            match sides.pop() {
                Some(side) => {
                    self.descend(cx, tally, &taken, side);
                    self.nodes[depth].current = Some((taken, sides));
                }
                None => {
                    let (thread, is_optional) = (taken.thread, taken.wake == Wake::Spurious);
                    node.sleeping.push(Sleeper { thread, footprint: taken.effect.footprint, is_optional });
                }
            }
        } else if std::mem::take(&mut node.is_new) {
            self.choose_first(cx, tally);
        } else if let Some(&(thread, wake)) = node.wanted.get(node.tried) {
            node.tried += 1;
            _ = self.take(cx, tally, thread, wake) || self.take(cx, tally, thread, Wake::Spurious);
        } else {
            if node.has_interrupted_waiter() {
                node.want_all();
            }
            if node.tried == node.wanted.len() {
                self.leave();
            }
        }
        true
    }

    fn leave(&mut self) {
        let Some(Node { point, mut future, key, .. }) = self.nodes.pop() else { return };
        point.stalls.iter().for_each(|(thread, stall)| future.add(thread, &stall.footprint));
        key.into_iter().for_each(|key| self.visited.keep(key, &future));
        if let Some(parent) = self.nodes.last_mut() {
            parent.future.absorb(future, &parent.point.path.state);
        }
    }

    fn top(&mut self) -> &mut Node {
        self.nodes.last_mut().expect("the search is not complete")
    }

    /// Goes on with the last thread, unless that has had a long streak.
    fn choose_first(&mut self, cx: &mut Context, tally: &mut Tally) {
        let was_cut = self.nodes.iter().rev().nth(1).and_then(|it| it.current.as_ref()).is_some_and(|it| it.0.is_cut);
        let last = self.run.moves.last().map_or(0, |last| last.thread.0);
        let first = last + usize::from(was_cut || self.run.streak() >= LONGEST_STREAK);
        let mut ready: Vec<_> = self.top().point.ready().collect();
        ready.sort_by_key(|thread| thread.0 < first);
        let taken = ready.into_iter().find(|&thread| self.take(cx, tally, thread, Wake::Normal));
        let node = self.nodes.last_mut().expect("the search is not complete");
        node.wanted.extend(taken.map(|thread| (thread, Wake::Normal)));
        node.tried = node.wanted.len();
        if taken.is_none() && node.sleeping.iter().all(|sleeper| sleeper.is_optional) {
            node.wanted.extend(self.run.settle(cx, tally, &node.point).into_iter().map(|it| (it, Wake::Timeout)));
        }
        if taken.is_none() {
            node.want_all();
        }
    }

    /// Tries a turn from the last point. False if there is none to follow.
    fn take(&mut self, cx: &mut Context, tally: &mut Tally, thread: ThreadId, wake: Wake) -> bool {
        let node = self.top();
        let (stall, wait) = (node.point.stalls.get(thread).cloned(), node.point.stalls.wait(thread));
        let is_possible = match wake {
            Wake::Normal => stall.is_none() && !node.sleeps(thread),
            Wake::Spurious => wait.is_some_and(|wait| wait.may_be_spurious) && !node.sleeps(thread),
            Wake::Timeout => true,
        };
        if !is_possible {
            return false;
        }
        let (blocked, mut footprint) = match run::attempt(cx, tally, node.point.copy_path(), thread, wake) {
            Attempt::Taken(mut taken, sides) => match &sides[..] {
                [only] if wake == Wake::Spurious && run::has_idled(cx, &node.point.path, &only.path, thread) => {
                    (wait, taken.effect.footprint.as_reads())
                }
                _ => {
                    node.add_slept_through(thread, &mut taken.effect.footprint);
                    node.current = Some((taken, sides));
                    return true;
                }
            },
            Attempt::Blocked(_, blocked, footprint) if wake == Wake::Normal => (Some(blocked), footprint),
            Attempt::Blocked(_, _, footprint) => (wait, footprint),
        };
        node.add_slept_through(thread, &mut footprint);
        self.order(thread, &footprint);
        stall.iter().for_each(|stall| footprint.extend(&stall.footprint));
        if let Some(wait) = blocked {
            let may_be_spurious = wait.may_be_spurious && wake == Wake::Normal;
            self.top().point.stalls.set(thread, Cause::Waits(Wait { may_be_spurious, ..wait }), footprint);
        }
        false
    }

    fn descend(&mut self, cx: &mut Context, tally: &mut Tally, taken: &Taken, side: Side) {
        let (thread, index) = (taken.thread, self.events.len());
        let mut clock = match taken.wake {
            // It cannot come before any of the earlier turns.
            Wake::Timeout => self.events.iter().fold(Clock::default(), |mut all, event| {
                all.join(&event.clock);
                all
            }),
            Wake::Normal | Wake::Spurious => self.order(thread, &taken.effect.footprint),
        };
        clock.set(thread, index as u32 + 1);
        self.events.push(Event { thread, effect: taken.effect.clone(), clock });
        self.nodes[index].future.add(thread, &taken.effect.footprint);
        let node = &self.nodes[index];
        let Some(mut point) = self.run.commit(cx, tally, (taken, side), node.point.stalls.clone()) else { return };
        let (sleeping, woken) = node.sleepers_after(thread, &taken.effect.footprint);
        for first in (0..=index).rev().take(self.run.streak().min(LONGEST_SPIN)) {
            if self.run.note_idling(cx, &self.nodes[first].point, &mut point, || effect_of(&self.events[first..])) {
                break;
            }
        }
        let spinning = point.stalls.iter().filter(|(_, stall)| matches!(stall.cause, Cause::Spins { .. }));
        let asleep = sleeping.iter().map(|sleeper| sleeper.thread).chain(spinning.map(|(thread, _)| thread)).collect();
        match self.visited.look_up(cx, &mut point, &self.run.races, asleep) {
            Ok(future) => self.skip(&point, future),
            Err(key) => self.nodes.push(Node::new(point, sleeping, woken, key)),
        }
    }

    /// In the place of following a known state. It is not kept what else its turns come after, so wherever one of
    /// them could come before an earlier turn, every thread is tried.
    fn skip(&mut self, point: &Point, future: Future) {
        for (thread, footprint) in future.by_thread() {
            meter::scan(4 * self.events.len());
            let has_started = point.threads().ids().any(|it| it == thread);
            let clock = if has_started { self.clock_of(thread) } else { Clock::default() };
            for (index, event) in self.events.iter().enumerate() {
                if !is_after(&clock, event, index) && event.effect.footprint.conflicts(&footprint) {
                    self.nodes[index].want_all();
                }
            }
        }
        let parent = self.top();
        parent.future.absorb(future, &parent.point.path.state);
    }

    /// That of its last event, or of the one that has started it.
    fn clock_of(&self, thread: ThreadId) -> Clock {
        let own = self.events.iter().rposition(|event| event.thread == thread);
        let start = || self.nodes.iter().rposition(|node| node.point.threads().ids().all(|it| it != thread));
        own.or_else(start).map(|index| self.events[index].clock.clone()).unwrap_or_default()
    }

    /// The clock of a turn that comes next. For each earlier turn that it could have come before, has that order tried.
    fn order(&mut self, thread: ThreadId, footprint: &Footprint) -> Clock {
        meter::scan(4 * self.events.len());
        let mut clock = self.clock_of(thread);
        for index in (0..self.events.len()).rev() {
            let event = &self.events[index];
            if !is_after(&clock, event, index) && event.effect.footprint.conflicts(footprint) {
                self.reverse(index, thread, &clock);
                clock.join(&self.events[index].clock);
            }
        }
        clock
    }

    /// Makes sure that, at the point before an event, a thread is tried that can lead to the next turn of `thread`
    /// without that event. `clock` has what that turn comes after, of the later events.
    fn reverse(&mut self, index: usize, thread: ThreadId, clock: &Clock) {
        let (passed, mut firsts, mut beginners) = (&self.events[index], Vec::new(), Vec::new());
        let later = self.events.iter().zip(0..).skip(index + 1).filter(|(it, _)| !is_after(&it.clock, passed, index));
        let later = later.map(|(event, at)| (event.thread, &event.clock, at));
        for (own, clock, at) in later.chain([(thread, clock, self.events.len())]) {
            if firsts.iter().all(|&(other, _)| other != own) {
                let is_free =
                    firsts.iter().all(|&(other, first): &(ThreadId, usize)| clock.get(other) as usize <= first);
                beginners.extend(is_free.then_some(own));
                firsts.push((own, at));
            }
        }
        let node = &mut self.nodes[index];
        if !beginners.iter().any(|&beginner| node.wants(beginner) || node.sleeps(beginner)) {
            let chosen = beginners.iter().find(|&&beginner| beginner == thread).or(beginners.first());
            node.wanted.extend(chosen.map(|&chosen| (chosen, Wake::Normal)));
        }
    }
}

fn is_after(clock: &Clock, event: &Event, index: usize) -> bool {
    clock.get(event.thread) as usize > index
}

fn effect_of(events: &[Event]) -> Effect {
    let mut effect = Effect::default();
    events.iter().for_each(|event| effect.extend(&event.effect));
    effect
}
