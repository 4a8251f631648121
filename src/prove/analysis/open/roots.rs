//! Where an analysis of the open world begins: with any state that the invariants allow.

use super::inputs::{Home, Input, Provenance};
use crate::job::Property;
use crate::program::descriptor::{self, Storage};
use crate::program::{Flags, Method, MethodId};
use crate::prove::analysis::analyser::{Analyser, Exits, Note, Step};
use crate::prove::analysis::domain::{AbstractState, Mark, Object, Target, Value};
use crate::prove::analysis::sites::{Context, Origin};
use crate::prove::usage::Generic;

impl<'p> Analyser<'p> {
    /// Tells whether the entry may return; the rest of the result is in the notes.
    pub fn prove_openly(&mut self, entry: MethodId) -> Step<bool> {
        loop {
            let effects = self.world().effects.len();
            let returns = self.prove_entry(entry)?;
            // The calls that are proved apart were taken to have fewer effects than they turned out to have.
            if self.world().effects.len() == effects || self.has_violation() {
                return Ok(returns);
            }
            self.notes.clear();
            let open = self.world_mut();
            (open.obligations, open.outer) = Default::default();
        }
    }

    /// Runs the entry for all that a client may pass, and then the calls that are proved apart.
    fn prove_entry(&mut self, entry: MethodId) -> Step<bool> {
        let (method, mut state) = (self.program.method(entry), self.begin()?);
        let mut arguments = Vec::from_iter(self.receiver(&mut state, method)?);
        for (index, parameter) in method.signature().parameters.into_iter().enumerate() {
            let any = match (Storage::of(parameter), Generic::of_parameter(self.program, method, index)) {
                (Storage::Ref, Some(ty)) => {
                    let given = self.given(&mut state, &ty, Home::Client)?;
                    Value::Refs(Target { null: self.usage().client_passes_null(method, index), ..given })
                }
                (Storage::Ref, None) => return self.decline("the class of a parameter is missing"),
                (primitive, _) => Value::any(primitive),
            };
            arguments.push(state.pick(any));
        }
        if method.is_static() || method.name == "<init>" {
            self.initialise_if_new(&mut state, entry.class, &mut Vec::new())?;
            // The client's arguments are as it gives them, whatever the initialiser has done.
            state.marks.clear();
        }
        let returns = !self.prove_call(state, entry, &arguments)?.is_empty();
        let mut next = 0;
        while let Some(obligation) = self.world().obligations.get(next).cloned().filter(|_| !self.has_violation()) {
            next += 1;
            self.world_mut().outer = obligation.outer;
            let mut state = self.begin()?;
            let mut arguments = Vec::new();
            for argument in obligation.arguments {
                // The cells of an array belong to a state.
                for object in state.target(&argument).unwrap_or_default().objects {
                    if let Some(input) = self.input_of(object).cloned() {
                        self.input(&mut state, self.sites.of(object).class, input)?;
                    }
                }
                arguments.push(state.pick(argument));
            }
            for mut state in self.prove_call(state, obligation.method, &arguments)? {
                self.leave(&mut state)?;
            }
        }
        Ok(returns)
    }

    pub fn has_violation(&self) -> bool {
        self.notes.iter().any(|note| matches!(note, Note::Violation(..)))
    }

    fn prove_call(&mut self, state: AbstractState, method: MethodId, arguments: &[Value]) -> Step<Vec<AbstractState>> {
        let exits = self.run_root(state, method, arguments)?;
        for state in &exits.thrown {
            if self.property == Property::NoRuntimeException && !self.may_leave(state, &state.result)? {
                self.notes.push(Note::Violation(method, 0));
            }
        }
        Ok(exits.returned)
    }

    /// Runs a method for all that the client or the program may pass, and notes which clauses it may break.
    pub fn survey(&mut self, root: MethodId) -> Step {
        let (program, method, mut state) = (self.program, self.program.method(root), self.begin()?);
        let mut arguments = Vec::from_iter(self.receiver(&mut state, method)?);
        for parameter in method.signature().parameters {
            let any = match Storage::of(parameter) {
                Storage::Ref => {
                    let erased = self.class(descriptor::class_name(parameter))?;
                    let contents = self.usage().parameter_contents(root, arguments.len());
                    self.any_of(&mut state, &contents, erased, &Generic::raw(erased), Home::Elsewhere)?
                }
                primitive => Value::any(primitive),
            };
            if any == Value::Empty {
                return Ok(());
            }
            arguments.push(state.pick(any));
        }
        // What is first read inside a branch or a loop is forgotten after it.
        let statics = self.world().statics.clone();
        for field in &program.class(root.class).fields {
            let owner =
                if field.is_static() { Some(&statics) } else { arguments.first().filter(|_| !method.is_static()) };
            if method.name == "<clinit>" && field.is_static() {
                let initial = self.constant_value(&mut state, field)?.unwrap_or(Value::zero(field.storage));
                state.write(&statics, self.cell_of(field), initial);
                self.unsettle(&mut state, &statics, |clause| clause.mentions(field.id));
            } else if let Some(owner) = owner.filter(|owner| self.is_input(&state, owner))
                && !self.assume_invariant(&mut state, owner, field)?
            {
                return Ok(());
            }
        }
        if method.name == "<clinit>" {
            for parent in program.initialised_before(root.class) {
                self.initialise_if_new(&mut state, parent, &mut Vec::new())?;
            }
        }
        let exits = self.run_root(state, root, &arguments)?;
        for mut state in exits.returned {
            if method.name == "<init>" {
                self.publish(&mut state, &arguments[0], None)?;
            }
            self.leave(&mut state)?;
        }
        exits.thrown.into_iter().try_for_each(|state| {
            let throwable = state.result.clone();
            self.leave_by_exception(state, &throwable)
        })
    }

    fn leave(&mut self, state: &mut AbstractState) -> Step {
        self.publish(state, &state.result.clone(), None)?;
        self.require_invariants(state)
    }

    /// In a survey, a throwable leaves the root.
    pub fn leave_by_exception(&mut self, mut state: AbstractState, throwable: &Value) -> Step {
        // No code sees the static fields of a class whose initialiser has failed.
        if self.world().root.is_some_and(|root| self.program.method(root).name == "<clinit>") {
            let Value::Ref(statics) = self.world().statics else { return Ok(()) };
            let (program, clauses, root) = (self.program, &self.world().clauses, self.world().root.map(|it| it.class));
            let is_own = |clause: usize| {
                clauses[clause].fields().all(|it| Some(it.class) == root && program.field(it).is_static())
            };
            state.marks.retain(|mark| !matches!(*mark, Mark::Unsettled { clause, object } if object == Some(statics) && is_own(clause)));
        }
        self.publish(&mut state, throwable, None)?;
        self.require_invariants(&mut state)
    }

    /// Whether an object is that of a surveyed constructor, which a subclass may have called for one of its own.
    pub(super) fn may_be_of_subclass(&self, object: Object) -> bool {
        let (site, usage) = (self.sites.of(object), self.usage());
        let is_extensible =
            !usage.subtypes(site.class).is_empty() || self.program.class(site.class).flags.has(Flags::ABSTRACT);
        self.is_surveying()
            && site.origin == Origin::Allocated(Context::default(), 0)
            && site.class.is_user()
            && is_extensible
    }

    fn begin(&mut self) -> Step<AbstractState> {
        let mut state = AbstractState::new(self.supply.clone());
        self.make_statics(&mut state)?;
        Ok(state)
    }

    fn receiver(&mut self, state: &mut AbstractState, method: &Method) -> Step<Option<Value>> {
        let class = method.id.class;
        Ok(Some(match method.name.as_str() {
            _ if method.is_static() => return Ok(None),
            "<init>" => self.allocate(state, class),
            _ => {
                let this = self.input(state, class, Input::new(Provenance::Given))?;
                state.reference(this)
            }
        }))
    }

    fn run_root(&mut self, mut state: AbstractState, method: MethodId, arguments: &[Value]) -> Step<Exits> {
        self.world_mut().root = Some(method);
        state.push_frame(arguments.iter().chain([&self.world().statics]).cloned().collect());
        let mut exits = Exits::default();
        self.call(state, method, arguments, &mut exits)?;
        Ok(exits)
    }
}
