//! One path's whole state. Cloning it is a fork: the stack is copied and all the rest is shared.

use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, VectorSync};

use super::{Heap, ObjId, Read, Value};
use crate::program::ir::Pc;
use crate::program::{ClassId, MethodId, Program};
use crate::term::{PathCondition, Term};

/// An instruction of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub method: MethodId,
    pub pc: Pc,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Frame {
    pub method: MethodId,
    /// The instruction to run next; in a caller, the one that is waiting.
    pub pc: Pc,
    /// Where its registers begin in [`State::registers`].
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
}

/// How far a class has been initialised (JVMS 5.5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Init {
    #[default]
    NotBegun,
    /// Done or under way, which with one thread is the same. The object holds the static fields.
    Begun(ObjId),
    Failed,
}

/// A place at which the explorer wants a state back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rendezvous {
    /// The number of frames there; zero for no rendezvous. A state also arrives when it has fewer.
    pub depth: usize,
    /// A `Meet` instruction, or `None` to wait until the frame is left.
    pub pc: Option<Pc>,
}

#[derive(Clone, Default)]
pub struct State {
    pub frames: Vec<Frame>,
    pub registers: Vec<Value>,
    pub heap: Heap,
    /// By class id.
    pub classes: Arc<Vec<Init>>,
    /// Whether string methods may answer with their summaries.
    pub summarises: bool,
    /// The monitors entered by `synchronized` blocks.
    pub monitors: Vec<Value>,
    /// How many identity hashes have been handed out.
    pub hashes: u32,
    pub path: PathCondition,
    /// Conditions that the path implies but does not hold, so that they do not get in the way of merging.
    pub implied: RedBlackTreeMapSync<Term, bool>,
    /// The id of the next variable. Sibling states may give one id different meanings, as their paths are disjoint.
    pub variables: u32,
    pub inputs: VectorSync<Read>,
    pub rendezvous: Rendezvous,
    /// What the outermost frame returned.
    pub result: Option<Value>,
    /// What was first over-approximated: a violation on this path may be none.
    pub approximated: Option<&'static str>,
    /// What was guessed: paths were left out, so the job cannot be safe. The explorer takes it.
    pub guessed: Option<&'static str>,
}

impl State {
    pub fn init(&self, class: ClassId) -> Init {
        self.classes.get(class.0 as usize).copied().unwrap_or_default()
    }

    pub fn set_init(&mut self, class: ClassId, init: Init) {
        let classes = Arc::make_mut(&mut self.classes);
        classes.resize(classes.len().max(class.0 as usize + 1), Init::NotBegun);
        classes[class.0 as usize] = init;
    }

    /// The frames that a stack trace shows, innermost first.
    pub fn visible_sites<'a>(&'a self, program: &'a Program) -> impl Iterator<Item = Site> + 'a {
        self.frames.iter().rev().filter(|frame| !program.class(frame.method.class).hidden).map(Frame::site)
    }

    /// The innermost place in the program's own code.
    pub fn user_site(&self, program: &Program) -> Option<Site> {
        self.visible_sites(program).find(|site| site.method.class.is_user())
    }

    pub fn stack_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.frames[..]) + size_of_val(&self.registers[..])
    }
}
