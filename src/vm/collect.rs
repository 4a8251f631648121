//! Garbage collection, so that a long concrete run needs no more memory than it would on a JVM.

use super::{Heap, ObjId, OnReturn, Step, Stop, Value, Vm};
use crate::job::Reason;

/// A bit for each id. Pages that hold no live object are never touched.
struct Marks(Vec<u64>);

impl Marks {
    fn insert(&mut self, id: ObjId) -> bool {
        let (word, bit) = (&mut self.0[id.0 as usize / 64], 1 << (id.0 % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }
}

impl Vm<'_> {
    #[cold]
    pub(super) fn collect_garbage(&mut self) -> Step<()> {
        let state = &mut *self.state;
        if state.heap.next.0 > u32::MAX / 2 {
            return Err(Stop::gap(Reason::Memory, "one path allocated two billion objects"));
        }
        let ids = state.heap.ids();
        let thrown = state.frames.iter().filter_map(|frame| match frame.on_return {
            OnReturn::Throw(throwable) => Some(throwable),
            _ => None,
        });
        let fixed = ids.iter().copied().take_while(|&id| id < ObjId::FIRST_DYNAMIC);
        let mut pending: Vec<_> = fixed.chain(thrown).collect();
        let mut live = Marks(vec![0; state.heap.next.0 as usize / 64 + 1]);
        pending.retain(|&id| live.insert(id));
        let mut reach = |values: &[Value], pending: &mut Vec<ObjId>| {
            for &value in values {
                self.session.for_each_object(value, |id| pending.extend(live.insert(id).then_some(id)));
            }
        };
        reach(&state.registers, &mut pending);
        reach(&state.monitors, &mut pending);
        let mut kept = state.stack_bytes();
        while let Some(id) = pending.pop() {
            if let Some(object) = state.heap.get(id) {
                kept += object.bytes();
                reach(object.values(), &mut pending);
            }
        }
        ids.into_iter().filter(|id| live.insert(*id)).for_each(|id| state.heap.remove(id));
        state.heap.trim();
        state.heap.grown = state.heap.grown.min(kept);
        state.heap.headroom = Heap::LEAST_HEADROOM.max(kept as isize);
        Ok(())
    }
}
