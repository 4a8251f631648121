//! What belongs to one Java thread: its stack and the monitors that it holds.

use super::{ObjId, Value};
use crate::program::ir::Pc;
use crate::program::{MethodId, Program, Site};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub method: MethodId,
    /// The instruction to run next; in a caller, the one that is waiting.
    pub pc: Pc,
    /// Where its registers begin in [`Thread::registers`].
    pub base: u32,
    pub on_return: OnReturn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OnReturn {
    /// Completes the caller's call with the result.
    Deliver,
    /// Runs the caller's instruction again, as after initialising a class.
    Retry,
    /// Throws the object that the frame constructs.
    Throw(ObjId),
}

impl Frame {
    pub fn site(&self) -> Site {
        Site { method: self.method, pc: self.pc }
    }

    /// The throwable that it is constructing for the JVM, which no register need hold.
    pub fn throwable(&self) -> Option<ObjId> {
        if let OnReturn::Throw(throwable) = self.on_return { Some(throwable) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct Thread {
    /// Outermost first.
    pub frames: Vec<Frame>,
    pub registers: Vec<Value>,
    /// The monitors entered by `synchronized` blocks.
    pub monitors: Vec<Value>,
    /// What the outermost frame returned.
    pub result: Option<Value>,
}

impl Thread {
    /// The frames that a stack trace shows, innermost first.
    pub fn visible_sites<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = Site> + 'a {
        self.frames.iter().rev().filter(|frame| !program.class(frame.method.class).hidden).map(Frame::site)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.frames[..]) + size_of_val(&self.registers[..])
    }
}
