//! One path's whole state. Cloning it is a fork: the stack is copied and all the rest is shared.

use std::sync::Arc;

use rpds::{RedBlackTreeMapSync, VectorSync};

use super::threads::Threads;
use super::{Heap, ObjId, Read, Thread};
use crate::program::ir::Pc;
use crate::program::{ClassId, Program, Site};
use crate::term::{PathCondition, Term};

pub type Implied = RedBlackTreeMapSync<Term, bool>;
pub type Inputs = VectorSync<Read>;

/// How far a class has been initialised (JVMS 5.5).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Init {
    #[default]
    NotBegun,
    /// Done or under way, which only other threads can tell apart. The object holds the static fields.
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
    /// The current thread.
    pub thread: Thread,
    /// `None` until the path first starts a thread or waits.
    pub threads: Option<Box<Threads>>,
    pub heap: Heap,
    /// By class id.
    pub classes: Arc<Vec<Init>>,
    /// How many identity hashes have been handed out.
    pub hashes: u32,
    pub path: PathCondition,
    /// Conditions that the path implies but does not hold, so that they do not get in the way of merging.
    pub implied: Implied,
    /// The id of the next variable. Sibling states may give one id different meanings, as their paths are disjoint.
    pub variables: u32,
    pub inputs: Inputs,
    pub rendezvous: Rendezvous,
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

    /// Whether the path has used the class `cupper.models.NAME`.
    pub fn has_used(&self, program: &Program, name: &str) -> bool {
        program.load(&format!("cupper/models/{name}")).is_ok_and(|class| self.init(class) != Init::NotBegun)
    }

    /// The innermost place in the program's own code.
    pub fn user_site(&self, program: &Program) -> Option<Site> {
        self.thread.visible_sites(program).find(|site| site.method.class.is_user())
    }

    pub fn stack_bytes(&self) -> usize {
        size_of::<Self>() + self.thread.bytes() + self.threads.as_deref().map_or(0, Threads::bytes)
    }
}
