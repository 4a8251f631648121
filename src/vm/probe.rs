//! Watches the branches of a concrete run, in the program and in the JDK, cheaply enough for every run of the fuzzer.
//!
//! It sees only what the fast path runs, and two branches may share a counter. So it suggests inputs, and no more.

use crate::program::ir::Pc;

pub const EDGES: usize = 1 << 15;
const COMPARISONS: usize = 1 << 8;

pub struct Probe {
    counts: Box<[u8; EDGES]>,
    /// The edges whose count is not zero.
    taken: Vec<u16>,
    /// Two numbers that a branch found to differ: the last of each, unless a later branch has taken its place.
    compared: Box<[(i64, i64); COMPARISONS]>,
}

impl Default for Probe {
    fn default() -> Self {
        Self { counts: Box::new([0; EDGES]), taken: Vec::new(), compared: Box::new([(0, 0); COMPARISONS]) }
    }
}

impl Probe {
    /// A branch at `from`, in the method with this salt, has led to `to`.
    #[inline]
    pub(super) fn branch(&mut self, salt: u32, [from, to]: [Pc; 2], a: i64, b: i64) {
        let hash = (salt ^ from << 16 ^ to).wrapping_mul(0x9E37_79B1);
        let edge = (hash >> 17) as usize;
        if self.counts[edge] == 0 {
            self.taken.push(edge as u16);
        }
        self.counts[edge] = self.counts[edge].saturating_add(1);
        if a != b {
            self.compared[edge % COMPARISONS] = (a, b);
        }
    }

    /// Each edge that was taken, with how often.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = (usize, u8)> {
        self.taken.iter().map(|&edge| (edge.into(), self.counts[usize::from(edge)]))
    }

    pub fn compared(&self) -> Vec<(i64, i64)> {
        self.compared.iter().copied().filter(|(a, b)| a != b).collect()
    }

    pub fn clear(&mut self) {
        self.taken.drain(..).for_each(|edge| self.counts[usize::from(edge)] = 0);
        self.compared.fill((0, 0));
    }
}
