//! Garbage collection, so that a long concrete run needs no more memory than it would on a JVM.

use std::sync::Arc;

use super::state::Implied;
use super::threads::Threads;
use super::{Frame, Heap, Init, Inputs, ObjId, Registers, Session, Step, Stop, Value, Visitor, Vm};
use crate::job::{Reason, limits, meter};
use crate::program::Program;
use crate::term::PathCondition;

/// To find an object and mark it takes as long as to read this many of its values.
const MARK_COST: usize = 30;

struct Marker<'a> {
    program: &'a Program,
    session: &'a Session,
    /// A bit for each id. Pages that hold no live object are never touched.
    marks: Vec<u64>,
    pending: Vec<ObjId>,
}

impl Marker<'_> {
    fn is_marked(&self, id: ObjId) -> bool {
        self.marks[id.0 as usize / 64] & 1 << (id.0 % 64) != 0
    }

    fn mark(&mut self, id: ObjId) {
        if !self.is_marked(id) {
            self.marks[id.0 as usize / 64] |= 1 << (id.0 % 64);
            self.pending.push(id);
        }
    }

    fn reach(&mut self, values: &[Value]) -> Option<()> {
        let session = self.session;
        values.iter().for_each(|&value| session.for_each_object(value, |id| self.mark(id)));
        Some(())
    }
}

impl Visitor for Marker<'_> {
    /// The holders of static fields have fixed ids.
    fn classes(&mut self, _: &Arc<Vec<Init>>) -> Option<()> {
        Some(())
    }

    fn heap(&mut self, heap: &Heap) -> Option<()> {
        self.marks = vec![0; heap.next.0 as usize / 64 + 1];
        heap.differences_below(&Heap::default(), ObjId::FIRST_DYNAMIC).into_iter().for_each(|id| self.mark(id));
        Some(())
    }

    fn hashes(&mut self, _: u32) -> Option<()> {
        Some(())
    }

    /// Dead registers count too, which spares the liveness analysis of every method on the stack.
    fn frame(&mut self, frame: &Frame, registers: Registers) -> Option<()> {
        frame.throwable().into_iter().for_each(|id| self.mark(id));
        self.reach(registers.values)
    }

    fn monitors(&mut self, monitors: &[Value]) -> Option<()> {
        self.reach(monitors)
    }

    fn result(&mut self, result: Option<Value>) -> Option<()> {
        self.reach(result.as_slice())
    }

    fn threads(&mut self, threads: Option<&Threads>) -> Option<()> {
        let program = self.program;
        threads
            .into_iter()
            .flat_map(Threads::parts)
            .try_for_each(|(stack, others)| stack.visit(program, self).and(self.reach(&others)))
    }

    fn path(&mut self, _: &PathCondition, _: &Implied) -> Option<()> {
        Some(())
    }

    /// They are numbers and text, never references.
    fn inputs(&mut self, _: &Inputs, _: u32) -> Option<()> {
        Some(())
    }

    fn precision(&mut self, _: Option<&'static str>, _: Option<&'static str>) -> Option<()> {
        Some(())
    }
}

impl Vm<'_> {
    #[cold]
    pub fn collect_garbage(&mut self) -> Step<()> {
        let state = &mut *self.state;
        if state.heap.next.0 > u32::MAX / 2 {
            return Err(Stop::gap(Reason::Memory, "one path allocated two billion objects"));
        }
        let mut marker =
            Marker { program: self.program, session: self.session, marks: Vec::new(), pending: Vec::new() };
        state.visit(self.program, &mut marker);
        let mut kept = state.stack_bytes();
        while let Some(id) = marker.pending.pop() {
            if let Some(object) = state.heap.get(id) {
                meter::scan(MARK_COST + object.values().len());
                kept += object.bytes();
                marker.reach(object.values());
            }
        }
        state.heap.retain(|id| marker.is_marked(id));
        state.heap.grown = state.heap.grown.min(kept);
        // A path may have half of the job's memory, and needs a part of that for garbage.
        let most = limits::memory() / 2;
        if kept > most / 4 * 3 {
            return Err(Stop::gap(Reason::Memory, "one path filled the job's memory"));
        }
        state.heap.headroom = (Heap::LEAST_HEADROOM as usize).max(2 * kept).min(most - kept) as isize;
        Ok(())
    }
}
