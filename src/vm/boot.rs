//! Boots the JDK once, concretely; every job starts from a fork of that state.

use std::sync::Arc;

use super::models::Concrete;
use super::session::{FixedIds, Known};
use super::{Machine, OnReturn, Session, State, Step, Stop};
use crate::job::{Classpath, Features, Property};
use crate::program::{Library, MethodId, Program};
use crate::term::Terms;

pub struct Booted {
    known: Known,
    fixed: FixedIds,
    state: State,
    concrete: Option<Arc<Concrete>>,
}

impl Booted {
    pub fn new(library: Arc<Library>) -> Result<Self, String> {
        let program = Arc::new(Program::new(library, &Classpath::default()).map_err(|error| error.to_string())?);
        let known = Known::find(&program).map_err(|error| error.to_string())?;
        let blank = Self { known, fixed: FixedIds::default(), state: State::default(), concrete: None };
        let (mut machine, mut state) =
            (blank.machine(program, Property::ValidAssert, Features::default()), blank.state);
        let mut vm = machine.vm(&mut state);
        let begun = vm.method_named("cupper/models/Boot.run()V", 0);
        match begun.and_then(|boot| vm.push_frame(boot.id, &[], OnReturn::Deliver)).map(|()| vm.run(u64::MAX)) {
            Ok(Stop::Returned) => {}
            Ok(stop) | Err(stop) => {
                let frames = state.frames.iter().rev().map(|frame| machine.program.location(frame.method, frame.pc));
                let stack: String = frames.map(|at| format!("\n  at {}.{}:{}", at.class, at.method, at.line)).collect();
                return Err(format!("Cupper cannot boot this JDK's class library: {stop:?}{stack}"));
            }
        }
        (state.frames, state.registers, state.result, state.heap.grown) = (Vec::new(), Vec::new(), None, 0);
        let fixed = machine.session.fixed.clone();
        Ok(Self { known, fixed, concrete: Some(Arc::new(Concrete::new(machine, state.clone()))), state })
    }

    pub fn machine(&self, program: Arc<Program>, property: Property, features: Features) -> Machine {
        let (mut terms, mut session) = (Terms::new(features), Session::new(self.known, self.fixed.clone(), property));
        session.concrete = self.concrete.clone();
        if let Some(concrete) = self.concrete.clone() {
            terms.set_oracle(Arc::new(move |sort, bits| concrete.print(sort, bits)));
        }
        Machine { program, terms, session }
    }

    /// A state about to run a static method that has no parameters.
    pub fn start(&self, machine: &mut Machine, entry: MethodId) -> Step<State> {
        let mut state = self.state.clone();
        machine.vm(&mut state).push_frame(entry, &[], OnReturn::Deliver)?;
        Ok(state)
    }
}
