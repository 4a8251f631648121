//! Recognises a state that has been explored already. That also closes endless loops over finite state.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::strategy::Context;
use crate::strategy::fork::Path;
use crate::vm::Site;

/// Bounds the memory of the digests.
const MOST_STATES: usize = 1 << 21;
const SUSPECT_PAUSES: std::ops::Range<u32> = 1..128;

#[derive(Default)]
struct Record {
    visits: u64,
    misses: u64,
    hits: u64,
}

#[derive(Default)]
pub struct Explored {
    states: FxHashSet<blake3::Hash>,
    loops: FxHashMap<Site, Record>,
}

impl Explored {
    /// Whether an equal state has been at this loop head. If not, this one is remembered, and must be explored.
    pub fn contains(&mut self, cx: &Context, path: &Path) -> bool {
        let Some(frame) = path.state.thread.frames.last().filter(|_| path.feasible) else { return false };
        let record = self.loops.entry(frame.site()).or_default();
        record.visits += 1;
        // At a loop where states seldom repeat, only a sample is compared, and the paths that may have begun to circle.
        if !SUSPECT_PAUSES.contains(&path.pauses) && record.misses > 256 + 16 * record.hits + record.visits / 64 {
            return false;
        }
        let digest = cx.machine.fingerprint(&path.state, &cx.start);
        let known = digest.is_some_and(|digest| self.states.contains(&digest));
        self.states.extend(digest.filter(|_| self.states.len() < MOST_STATES));
        *(if known { &mut record.hits } else { &mut record.misses }) += 1;
        known
    }
}
