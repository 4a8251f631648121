//! Records what a job asks about its program, so that its verdict can be reused while the answers stay the same.
//!
//! Every way to learn something of the job's own classes notes a [`Question`]. A cache that jobs share must keep the
//! questions behind each of its entries, and [`note_all`] of them for every job that uses the entry.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Class, Mention, Method, Relation, without_numbers};

/// Among the names of a program's methods, these stand for all the classes of its libraries, and for its resources.
pub const LIBRARIES: &str = "libraries";
pub const RESOURCES: &str = "resources";

/// A method, by names that mean the same in every build.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct MethodName {
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

impl MethodName {
    pub fn of(class: &Class, method: &Method) -> Self {
        Self { class: class.name.clone(), name: method.name.clone(), descriptor: method.descriptor.clone() }
    }

    /// `com.acme.Dates.parse(I)V`, without the numbers that javac gives to lambdas and anonymous classes.
    pub fn lasting(&self) -> String {
        without_numbers(&format!("{}.{}{}", self.class.replace('/', "."), self.name, self.descriptor))
    }
}

/// Classes go by their internal names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Question {
    /// Whether there is such a class, where it comes from, and all that it and its supertypes declare.
    Class(String),
    /// A method's instructions, and the classes that they name.
    Code(MethodName),
    /// The numbers of a method's lines, which a program can read from a stack trace.
    Lines(MethodName),
    /// The exceptions that a method's Javadoc names.
    Documented(MethodName),
    /// Whether the constant pool of a class has one of these names.
    HasName(String, Vec<String>),
    /// The fields and methods in the constant pool of a class.
    Members(String),
    /// Which methods of a class have an instruction that uses a member of this name.
    Using(String, String),
    Related(Relation, String),
    Subtypes(String),
    Nest(String),
    LambdaHosts(String),
    Mentioning(Mention),
    /// Which classes there are.
    ClassNames,
    /// Whether the program has no more classes of its own than this.
    IsSmall(usize),
    Resource(String),
}

pub type Questions = BTreeSet<Question>;

/// The questions of one job, from all its threads.
#[derive(Clone, Default)]
pub struct Recording(Arc<Mutex<Questions>>);

/// Tells a `Program` from all others, since each numbers its classes in its own way.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct ProgramId(u64);

struct Listener {
    recording: Recording,
    /// The classes and methods that this thread has noted, which spares it their names and the lock.
    seen: FxHashSet<(ProgramId, u32, Option<u32>)>,
}

thread_local! {
    static IS_RECORDING: Cell<bool> = const { Cell::new(false) };
    static LISTENER: RefCell<Option<Listener>> = const { RefCell::new(None) };
}

/// Puts the thread's earlier listener back, also when a limit unwinds the job.
struct Restore(Option<Listener>);

impl Drop for Restore {
    fn drop(&mut self) {
        IS_RECORDING.set(self.0.is_some());
        LISTENER.set(self.0.take());
    }
}

impl Recording {
    /// The one that this thread adds to. A thread that works for a job must be given it.
    pub fn current() -> Option<Self> {
        LISTENER.with_borrow(|listener| listener.as_ref().map(|listener| listener.recording.clone()))
    }

    pub fn take(&self) -> Questions {
        std::mem::take(&mut self.0.lock())
    }
}

/// Does `work` with its questions going to `recording`, or without one nowhere.
pub fn record<T>(recording: Option<Recording>, work: impl FnOnce() -> T) -> T {
    IS_RECORDING.set(recording.is_some());
    let _restore =
        Restore(LISTENER.replace(recording.map(|recording| Listener { recording, seen: Default::default() })));
    work()
}

/// Does `work`, and returns its questions in place of noting them.
pub fn apart<T>(work: impl FnOnce() -> T) -> (T, Questions) {
    let recording = Recording::default();
    (record(Some(recording.clone()), work), recording.take())
}

pub fn note(question: impl FnOnce() -> Question) {
    if let Some(recording) = IS_RECORDING.get().then(Recording::current).flatten() {
        let question = question();
        recording.0.lock().insert(question);
    }
}

pub fn note_all(questions: &Questions) {
    if let Some(recording) = Recording::current() {
        recording.0.lock().extend(questions.iter().cloned());
    }
}

impl ProgramId {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }

    /// Notes that a class was looked at, or the code of one of its methods.
    #[inline]
    pub fn note(self, class: &Class, method: Option<&Method>) {
        if class.id.is_user() && IS_RECORDING.get() {
            self.note_once(class, method);
        }
    }

    #[inline(never)]
    fn note_once(self, class: &Class, method: Option<&Method>) {
        let key = (self, class.id.0, method.map(|method| method.id.index));
        let is_new = LISTENER.with_borrow_mut(|listener| listener.as_mut().is_some_and(|it| it.seen.insert(key)));
        // A hidden class follows from the code of the call site that it was made for.
        if is_new && !class.hidden {
            note(|| match method {
                Some(method) => Question::Code(MethodName::of(class, method)),
                None => Question::Class(class.name.clone()),
            });
        }
    }
}
