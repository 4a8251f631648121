//! Static fields and class initialisation, when any class may or may not have been initialised before.

use super::fields::Access;
use super::inputs::{Home, Input, Provenance};
use crate::job::Property;
use crate::program::descriptor::{self, Storage};
use crate::program::{ClassId, Field, Flags};
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, Initialised, Value};
use crate::prove::analysis::sites::Origin;
use crate::prove::usage::Generic;

impl<'p> Analyser<'p> {
    /// Accounts for the initialiser of one of the program's classes, which may run now.
    pub fn initialise_if_new(
        &mut self,
        state: &mut AbstractState,
        class: ClassId,
        thrown: &mut Vec<AbstractState>,
    ) -> Step {
        let (program, statics) = (self.program, self.sites.object(class, Origin::Statics));
        let is_running = self.stack.iter().any(|frame| frame.method.class == class);
        if is_running || state.initialised(statics) == Initialised::DONE || !self.has_initialiser(class) {
            return Ok(());
        }
        let initialiser = self.usage().initialiser(class);
        if self.property == Property::ValidAssert && initialiser.as_ref().is_none_or(|it| it.asserts) {
            return self.decline(format_args!(
                "the initialiser of {} may fail an assertion",
                program.class(class).binary_name()
            ));
        }
        if initialiser.is_none_or(|it| it.meddles) {
            self.call_out(state, &[])?;
        }
        self.raise(state, "java/lang/LinkageError", thrown)?;
        state.set_initialised(statics, Initialised::DONE);
        Ok(())
    }

    fn has_initialiser(&self, class: ClassId) -> bool {
        let has_one = |&it: &ClassId| it.is_user() && self.program.class(it).initialiser().is_some();
        self.program.class(class).supertypes.iter().any(has_one)
    }

    /// Accesses a static field of the program, or that in which a lambda's site keeps its one instance.
    pub fn access_open_static(
        &mut self,
        mut state: AbstractState,
        field: &'p Field,
        access: Access,
        next: &mut Vec<AbstractState>,
        thrown: &mut Vec<AbstractState>,
    ) -> Step {
        let class = self.program.class(field.id.class);
        let known = match &access {
            // The site then makes a new instance, which is not taken to differ from others.
            Access::Read(_) if class.hidden => Some(Value::Null),
            Access::Write(_) if class.hidden => Some(Value::Unknown),
            Access::Read(_) if field.name == "$assertionsDisabled" => Some(Value::int(0)),
            Access::Read(_) if field.flags.has(Flags::FINAL) => self.constant_value(&mut state, field)?,
            _ => None,
        };
        if let Some(value) = known {
            return self.finish(state, if let Access::Read(dst) = access { Some(dst) } else { None }, value, next);
        }
        self.initialise_if_new(&mut state, class.id, thrown)?;
        self.access_field(state, &self.world().statics.clone(), field, access, next)
    }

    /// What one of the JDK's constants may be, where no summary says more.
    pub fn library_constant(&mut self, state: &mut AbstractState, field: &Field) -> Step<Option<Value>> {
        if !self.is_open_world() || !self.usage().is_library_constant(field) {
            return Ok(None);
        }
        if field.storage != Storage::Ref {
            return Ok(Some(Value::any(field.storage)));
        }
        let class = self.class(descriptor::class_name(&field.descriptor))?;
        Ok(Some(Value::Refs(self.unknown(state, class)?)))
    }

    /// The result of an enum's `values`, once it is initialised.
    pub(super) fn enum_values(&mut self, state: &mut AbstractState, class: ClassId) -> Step<Value> {
        let count = Value::int(self.constant_count(class).unwrap_or(0) as u64);
        let mut constants = self.given(state, &Generic::raw(class), Home::Elsewhere)?;
        constants.null = self.is_surveying();
        Ok(self.allocate_array(state, self.program.array_of(class)?, count, Value::Refs(constants)))
    }

    /// An enum's `valueOf`, once it is initialised.
    pub(super) fn enum_value_of(
        &mut self,
        mut state: AbstractState,
        class: ClassId,
        name: &Value,
        exits: &mut Exits,
    ) -> Step {
        if self.require_non_null(&mut state, name, &mut exits.thrown)? {
            self.raise(&state, "java/lang/IllegalArgumentException", &mut exits.thrown)?;
            let constants = self.given(&mut state, &Generic::raw(class), Home::Elsewhere)?;
            exits.give(state, Value::Refs(constants));
        }
        Ok(())
    }

    /// Makes the reference that holds the static fields.
    pub(super) fn make_statics(&mut self, state: &mut AbstractState) -> Step<Value> {
        let holder = self.input(state, self.class("java/lang/Object")?, Input::new(Provenance::Exact))?;
        self.world_mut().statics = state.reference(holder);
        Ok(self.world().statics.clone())
    }
}
