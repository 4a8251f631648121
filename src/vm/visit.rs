//! The one walk of a state, which merging, fingerprints, garbage collection and induction's snapshots share.
//!
//! [`State::visit`] names every field, and [`Visitor`] has no default methods. So a new field does not compile until
//! it has a method here, and each of the four has said what it does with it.

use std::sync::Arc;

use super::state::Implied;
use super::threads::Threads;
use super::{Frame, Heap, Init, Inputs, State, Thread, Value};
use crate::program::ir::Reg;
use crate::program::{Flags, Program};
use crate::term::PathCondition;

/// Gets the parts of a state in the order of its methods. `None` ends the walk.
pub trait Visitor {
    fn classes(&mut self, classes: &Arc<Vec<Init>>) -> Option<()>;
    fn heap(&mut self, heap: &Heap) -> Option<()>;
    fn hashes(&mut self, count: u32) -> Option<()>;
    fn frame(&mut self, frame: &Frame, registers: Registers) -> Option<()>;
    fn monitors(&mut self, monitors: &[Value]) -> Option<()>;
    fn result(&mut self, result: Option<Value>) -> Option<()>;
    fn threads(&mut self, threads: Option<&Threads>) -> Option<()>;
    fn path(&mut self, path: &PathCondition, implied: &Implied) -> Option<()>;
    fn inputs(&mut self, inputs: &Inputs, variables: u32) -> Option<()>;
    fn precision(&mut self, approximated: Option<&'static str>, guessed: Option<&'static str>) -> Option<()>;
}

/// The registers of one frame.
#[derive(Clone, Copy)]
pub struct Registers<'a> {
    program: &'a Program,
    frame: &'a Frame,
    pub values: &'a [Value],
}

impl<'a> Registers<'a> {
    /// Each value, with its index in [`Thread::registers`].
    pub fn indexed(self) -> impl Iterator<Item = (usize, Value)> + 'a {
        (self.frame.base as usize..).zip(self.values.iter().copied())
    }

    /// Whether anything may yet read the register with this index.
    pub fn is_live(self, index: usize) -> bool {
        let (method, register) = (self.program.method(self.frame.method), Reg(index as u32 - self.frame.base));
        // A synchronized method holds the monitor of its receiver to the end.
        let is_locked = register == Reg(0) && method.flags.has(Flags::SYNCHRONIZED) && !method.is_static();
        is_locked || self.program.code(method).map_or(true, |code| code.flow().is_live(self.frame.pc, register))
    }
}

impl State {
    pub fn visit(&self, program: &Program, visitor: &mut impl Visitor) -> Option<()> {
        // The rendezvous is an order to the interpreter, which its giver sets before each run.
        let Self {
            thread,
            threads,
            heap,
            classes,
            hashes,
            path,
            implied,
            variables,
            inputs,
            approximated,
            guessed,
            rendezvous: _,
        } = self;
        visitor.classes(classes)?;
        visitor.heap(heap)?;
        visitor.hashes(*hashes)?;
        thread.visit(program, visitor)?;
        visitor.threads(threads.as_deref())?;
        visitor.path(path, implied)?;
        visitor.inputs(inputs, *variables)?;
        visitor.precision(*approximated, *guessed)
    }
}

impl Thread {
    pub(super) fn visit(&self, program: &Program, visitor: &mut impl Visitor) -> Option<()> {
        let Self { frames: _, registers: _, monitors, result } = self;
        self.frames_with_registers(program).try_for_each(|(frame, registers)| visitor.frame(frame, registers))?;
        visitor.monitors(monitors)?;
        visitor.result(*result)
    }

    pub(super) fn frames_with_registers<'a>(
        &'a self,
        program: &'a Program,
    ) -> impl Iterator<Item = (&'a Frame, Registers<'a>)> {
        let ends = self.frames.iter().skip(1).map(|callee| callee.base as usize).chain([self.registers.len()]);
        let values = |frame: &Frame, end| &self.registers[frame.base as usize..end];
        self.frames
            .iter()
            .zip(ends)
            .map(move |(frame, end)| (frame, Registers { program, frame, values: values(frame, end) }))
    }
}
