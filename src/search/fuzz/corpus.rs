//! The inputs that are worth changing: those whose runs took a branch, or took it about as often, as none before.

use fastrand::Rng;
use rustc_hash::FxHashSet;

use crate::job::{InputValue, meter};
use crate::vm::{EDGES, Probe, Site};

const SIZE: usize = 512;

#[derive(Clone, Default)]
pub struct Seed {
    pub inputs: Vec<InputValue>,
    /// Numbers that its run found to differ.
    pub compared: Vec<(i64, i64)>,
    /// The instructions of its run.
    pub length: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    /// How often a branch was taken, or how many inputs were read.
    Count,
    Branch,
}

pub struct Corpus {
    /// Oldest first.
    seeds: Vec<Seed>,
    /// For each edge, a bit for each power of two that its count in a run has been near.
    counts: Vec<u8>,
    /// Where runs have ended, after how many inputs.
    endings: FxHashSet<(Option<Site>, usize)>,
}

impl Corpus {
    pub fn new() -> Self {
        Self { seeds: Vec::new(), counts: vec![0; EDGES], endings: FxHashSet::default() }
    }

    /// Notes what a run has done, and tells what of it is new.
    pub fn news(&mut self, probe: &Probe, ending: (Option<Site>, usize)) -> Option<News> {
        meter::scan(4 * probe.edges().len());
        let mut news = self.endings.insert(ending).then_some(News::Count);
        for (edge, count) in probe.edges() {
            let (known, bit) = (self.counts[edge], 1 << count.ilog2());
            news = news.max((known & bit == 0).then_some(if known == 0 { News::Branch } else { News::Count }));
            self.counts[edge] |= bit;
        }
        news
    }

    pub fn add(&mut self, rng: &mut Rng, seed: Seed) {
        if self.seeds.len() >= SIZE {
            self.seeds.remove(rng.usize(..SIZE / 2));
        }
        self.seeds.push(seed);
    }

    /// Prefers the later seeds, which have come further, and those whose runs are short.
    pub fn choose(&self, rng: &mut Rng) -> Option<&Seed> {
        let mut late = || rng.choice(0..self.seeds.len()).map(|least| &self.seeds[rng.usize(least..self.seeds.len())]);
        let (one, other) = (late()?, late()?);
        Some(if other.length < one.length / 2 { other } else { one })
    }
}
