//! The paths that wait, and the order in which they are taken.
//!
//! Three orders take turns: the newest path, which goes deep and keeps the frontier small; a random one, drawn as if
//! by tossing a coin at each fork, which no loop can starve; and the most promising one. The far sides of choice
//! branches wait apart, in the order they were made, until the program's own branches are done or their turn comes.
//! So do the paths that are still in a client's earlier calls, which tries short sequences first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashMap;

use crate::strategy::fork::Path;

/// One pick in this many is a choice, even while the program's own branches wait.
const CHOICE_TURN: u64 = 8;

/// How much a path promises; less is better.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Promise {
    /// The logarithm of how often its side of the branch was reached before.
    pub familiarity: u32,
    pub distance: u32,
}

pub struct Frontier {
    /// By ticket. The orders hold tickets, and skip those that another order has served.
    paths: FxHashMap<u64, Box<Path>>,
    newest: Vec<u64>,
    random: BinaryHeap<Reverse<(i64, u64)>>,
    promising: BinaryHeap<Reverse<(Promise, u64)>>,
    choices: VecDeque<Box<Path>>,
    preparing: VecDeque<Box<Path>>,
    tickets: u64,
    picks: u64,
    prepared_last: bool,
    bytes: usize,
    rng: fastrand::Rng,
}

pub fn bytes(path: &Path) -> usize {
    path.state.stack_bytes() + path.state.heap.grown + 512
}

impl Frontier {
    pub fn new() -> Self {
        let (paths, newest, random, promising, choices, preparing) = Default::default();
        Self {
            paths,
            newest,
            random,
            promising,
            choices,
            preparing,
            tickets: 0,
            picks: 0,
            prepared_last: false,
            bytes: 0,
            rng: fastrand::Rng::with_seed(1),
        }
    }

    pub fn len(&self) -> usize {
        self.paths.len() + self.choices.len() + self.preparing.len()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> + Clone {
        self.paths.values().chain(&self.choices).chain(&self.preparing).map(Box::as_ref)
    }

    pub fn any(&self) -> Option<&Path> {
        self.newest.iter().rev().find_map(|ticket| self.paths.get(ticket)).or(self.choices.front()).map(Box::as_ref)
    }

    pub fn push(&mut self, path: Box<Path>, promise: Promise) {
        self.tickets += 1;
        self.bytes += bytes(&path);
        // The least of these keys falls on a path with a chance in proportion to 2^-depth.
        let key = f64::from(path.depth) + (-self.rng.f64().max(f64::MIN_POSITIVE).ln()).log2();
        self.random.push(Reverse(((key * 1024.0) as i64, self.tickets)));
        self.promising.push(Reverse((promise, self.tickets)));
        self.newest.push(self.tickets);
        self.paths.insert(self.tickets, path);
        if self.newest.len().max(self.random.len()).max(self.promising.len()) > 2 * self.paths.len() + 1024 {
            self.newest.retain(|ticket| self.paths.contains_key(ticket));
            self.random.retain(|entry| self.paths.contains_key(&entry.0.1));
            self.promising.retain(|entry| self.paths.contains_key(&entry.0.1));
        }
    }

    pub fn push_choice(&mut self, path: Box<Path>) {
        self.bytes += bytes(&path);
        self.choices.push_back(path);
    }

    pub fn push_preparing(&mut self, path: Box<Path>) {
        self.bytes += bytes(&path);
        self.preparing.push_back(path);
    }

    pub fn pop(&mut self) -> Option<Box<Path>> {
        self.prepared_last = !self.prepared_last || self.len() == self.preparing.len();
        let path = self.preparing.pop_front_if(|_| self.prepared_last).or_else(|| self.pop_in_entry())?;
        self.bytes -= bytes(&path);
        Some(path)
    }

    fn pop_in_entry(&mut self) -> Option<Box<Path>> {
        self.picks += 1;
        let choice = self.choices.pop_front_if(|_| self.paths.is_empty() || self.picks.is_multiple_of(CHOICE_TURN));
        choice.or_else(|| {
            let next = || match self.picks % 3 {
                0 => self.random.pop().map(|entry| entry.0.1),
                1 => self.promising.pop().map(|entry| entry.0.1),
                _ => self.newest.pop(),
            };
            std::iter::from_fn(next).find_map(|ticket| self.paths.remove(&ticket))
        })
    }
}
