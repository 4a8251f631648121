//! Boots the JDK once, concretely; every job starts from a fork of that state.
//!
//! A class is initialised in each state that first uses it, so a costly initialiser would run again on every path of
//! every job. For programs that name such a part of the library, there are start states that have it initialised.
//! No program can tell, since those initialisers read nothing that it could have changed.

use std::sync::{Arc, OnceLock};

use super::models::Concrete;
use super::session::{FixedIds, Known};
use super::{Machine, OnReturn, Session, State, Step, Stop};
use crate::job::{Classpath, Features, Property};
use crate::program::{Library, MethodId, Program};
use crate::term::Terms;

/// A method of `cupper.models.Boot`, and the names in a constant pool that call for it.
const PARTS: [(&str, &[&str]); 5] = [
    ("collections", &["java/util/HashMap", "java/util/HashSet", "java/util/ArrayList", "java/util/stream/Stream"]),
    ("formatting", &["printf", "format", "formatted"]),
    ("patterns", &["java/util/regex/Pattern", "matches", "replaceAll", "split"]),
    ("scanning", &["java/util/Scanner"]),
    ("paths", &["java/nio/file/Files"]),
];

#[derive(Clone, Default)]
struct Start {
    fixed: FixedIds,
    state: State,
}

pub struct Booted {
    /// The JDK alone.
    program: Arc<Program>,
    known: Known,
    bare: Start,
    /// By the set of their parts, and made on first use.
    starts: [OnceLock<Option<Start>>; 1 << PARTS.len()],
    concrete: Option<Arc<Concrete>>,
}

/// Terms belong to one job, so a shared state may hold none.
fn is_concrete(state: &State) -> bool {
    let mut objects = state.heap.ids().into_iter().filter_map(|id| state.heap.get(id));
    state.approximated.is_none() && objects.all(|object| object.values().iter().all(|value| value.is_concrete()))
}

impl Booted {
    pub fn new(library: Arc<Library>) -> Result<Self, String> {
        let program = Arc::new(Program::new(library, &Classpath::default()).map_err(|error| error.to_string())?);
        let known = Known::find(&program).map_err(|error| error.to_string())?;
        let mut booted = Self { program, known, bare: Start::default(), starts: Default::default(), concrete: None };
        booted.bare = booted.run("run", &booted.bare)?;
        let machine = booted.own_machine(&booted.bare);
        booted.concrete = Some(Arc::new(Concrete::new(machine, booted.bare.state.clone())));
        Ok(booted)
    }

    fn own_machine(&self, start: &Start) -> Machine {
        let session = Session::new(self.known, start.fixed.clone(), Property::ValidAssert);
        Machine { program: self.program.clone(), terms: Terms::new(Features::default()), session }
    }

    fn run(&self, method: &str, from: &Start) -> Result<Start, String> {
        let (mut machine, mut state) = (self.own_machine(from), from.state.clone());
        let mut vm = machine.vm(&mut state);
        let begun = vm.method_named(&format!("cupper/models/Boot.{method}()V"), 0);
        match begun.and_then(|boot| vm.push_frame(boot.id, &[], OnReturn::Deliver)).map(|()| vm.run(u64::MAX)) {
            Ok(Stop::Returned) if is_concrete(&state) => {}
            Ok(stop) | Err(stop) => {
                let frames =
                    state.thread.frames.iter().rev().map(|frame| machine.program.location(frame.method, frame.pc));
                let stack: String = frames.map(|at| format!("\n  at {}.{}:{}", at.class, at.method, at.line)).collect();
                return Err(format!("Cupper cannot boot this JDK's class library: {stop:?}{stack}"));
            }
        }
        (state.thread, state.heap.grown) = Default::default();
        Ok(Start { fixed: machine.session.fixed.clone(), state })
    }

    /// A part that cannot be initialised ahead is left to the job, which then says what it lacks.
    fn with_parts(&self, parts: usize) -> &Start {
        let Some(last) = parts.checked_ilog2() else { return &self.bare };
        let before = self.with_parts(parts - (1 << last));
        self.starts[parts].get_or_init(|| self.run(PARTS[last as usize].0, before).ok()).as_ref().unwrap_or(before)
    }

    pub fn machine(&self, program: Arc<Program>, property: Property, features: Features) -> Machine {
        let named = |names: &[&str]| program.user_classes().any(|class| class.file.has_any_name(names));
        let parts = PARTS.iter().enumerate().map(|(index, part)| usize::from(named(part.1)) << index).sum();
        let mut session = Session::new(self.known, self.with_parts(parts).fixed.clone(), property);
        (session.parts, session.concrete) = (parts, self.concrete.clone());
        let mut terms = Terms::new(features);
        if let Some(concrete) = self.concrete.clone() {
            terms.set_oracle(Arc::new(move |sort, bits| concrete.print(sort, bits)));
        }
        Machine { program, terms, session }
    }

    /// A state about to run a static method that has no parameters.
    pub fn start(&self, machine: &mut Machine, entry: MethodId) -> Step<State> {
        let mut state = self.with_parts(machine.session.parts).state.clone();
        machine.vm(&mut state).push_frame(entry, &[], OnReturn::Deliver)?;
        Ok(state)
    }
}
