//! The fields of inputs. One gets a value when it is first read, and keeps it until something may have written it.

use super::apart::Effect;
use super::inputs::{Home, Provenance};
use crate::job::Assumption;
use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Arg, FieldRef, Reg};
use crate::program::{ClassId, Field, Flags};
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::{AbstractState, Key, LENGTH, Range, Value};
use crate::prove::analysis::library;
use crate::prove::analysis::step::operand;
use crate::prove::usage::{Contents, Generic, Kind};

/// The cells of fields begin above those of any local object.
const FIRST_FIELD: usize = 1 << 20;

/// Who can write a field of an object that has been constructed. The cell of a field tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Writers {
    Nobody = 0,
    Program = 1,
    Clients = 2,
}

impl Writers {
    pub fn of_cell(cell: usize) -> Option<Self> {
        cell.checked_sub(FIRST_FIELD).map(|number| [Self::Nobody, Self::Program, Self::Clients][number % 3])
    }
}

#[derive(Clone, Copy)]
pub enum Access {
    Read(Reg),
    Write(Arg),
}

impl<'p> Analyser<'p> {
    pub(super) fn cell_of(&mut self, field: &Field) -> usize {
        if let Some(&cell) = self.world().cells.get(&field.id) {
            return cell;
        }
        let writers = match field.flags.has(Flags::FINAL) {
            true => Writers::Nobody,
            false if field.id.class.is_user() && self.usage().client_writes(field) => Writers::Clients,
            false => Writers::Program,
        };
        let cells = &mut self.world_mut().cells;
        let cell = FIRST_FIELD + 3 * cells.len() + writers as usize;
        cells.insert(field.id, cell);
        cell
    }

    /// Accesses a field of the inputs among some objects. Returns the state for the local ones, if there are any.
    pub fn access_input(
        &mut self,
        mut state: AbstractState,
        object: Arg,
        field: &FieldRef,
        access: Access,
        next: &mut Vec<AbstractState>,
    ) -> Step<Option<AbstractState>> {
        if !self.is_open_world() {
            return Ok(Some(state));
        }
        let (object, program) = (operand(&state, object), self.program);
        let field = program.field(program.resolve_field(self.current().class, field)?.0);
        let objects = self.target(&state, &object)?.objects;
        let is_summarised =
            |&it| self.is_container(it) || library::is_opaque(&program.class(self.sites.of(it).class).name);
        if objects.iter().any(is_summarised) && !field.id.class.is_user() || self.has_untracked_state(field.id.class) {
            return self.decline(format_args!("field {} of a summarised object is used", field.name));
        }
        if !self.is_input(&state, &object) {
            return Ok(Some(state));
        }
        let mut local = objects.iter().any(|it| !it.is_foreign()).then(|| state.fork());
        local.take_if(|local| !local.restrict(&object, false, |it| !it.is_foreign()));
        if state.restrict(&object, false, |it| it.is_foreign()) {
            self.access_field(state, &object, field, access, next)?;
        }
        Ok(local)
    }

    pub(super) fn access_field(
        &mut self,
        mut state: AbstractState,
        owner: &Value,
        field: &'p Field,
        access: Access,
        next: &mut Vec<AbstractState>,
    ) -> Step {
        match access {
            Access::Read(dst) => {
                let value = self.read_field(&mut state, owner, field)?;
                self.finish(state, Some(dst), value, next)
            }
            Access::Write(value) => {
                let value = self.narrowed(&mut state, value, field.storage)?;
                if self.write_field(&mut state, owner, field, value)? {
                    next.push(state);
                }
                Ok(())
            }
        }
    }

    /// [`Value::Empty`] if no such object can exist.
    fn read_field(&mut self, state: &mut AbstractState, owner: &Value, field: &'p Field) -> Step<Value> {
        if !self.is_remembered(state, owner, field) && !self.assume_invariant(state, owner, field)? {
            return Ok(Value::Empty);
        }
        let value = self.field_value(state, owner, field)?;
        let is_nullable = state.target(&value).is_some_and(|target| target.null);
        if is_nullable && self.is_known_non_null(state, owner, field)? && !state.restrict(&value, false, |_| true) {
            return Ok(Value::Empty);
        }
        Ok(value)
    }

    /// False if no such object can exist.
    fn write_field(&mut self, state: &mut AbstractState, owner: &Value, field: &'p Field, value: Value) -> Step<bool> {
        if !self.assume_invariant(state, owner, field)? {
            return Ok(false);
        }
        self.publish(state, &value, Some(field.id))?;
        let cell = self.cell_of(field);
        self.note_effect(Effect::Field(cell));
        state.write(owner, cell, value);
        if ["java/lang/Iterable", "java/util/Map"].iter().any(|&name| self.extends(field.id.class, name)) {
            // Another reference to the same object may be known as one to a collection only.
            self.forget_shared_contents(state);
        }
        self.unsettle(state, owner, |clause| clause.mentions(field.id));
        self.settle(state).map(|()| true)
    }

    pub(super) fn is_remembered(&mut self, state: &AbstractState, owner: &Value, field: &Field) -> bool {
        matches!(*owner, Value::Ref(symbol) if state.recall(&Key::Cell(symbol, self.cell_of(field))).is_some())
    }

    /// The value of a field, without regard to the invariant.
    pub(super) fn field_value(&mut self, state: &mut AbstractState, owner: &Value, field: &'p Field) -> Step<Value> {
        let &Value::Ref(symbol) = owner else { return self.decline("a reference is not tracked") };
        let key = Key::Cell(symbol, self.cell_of(field));
        if let Some(known) = state.recall(&key) {
            return Ok(known.clone());
        }
        let any = self.any_value(state, owner, field)?;
        let value = state.pick(any);
        if value != Value::Empty {
            state.remember(key, value.clone());
        }
        // An invariant takes the length of null to be zero.
        if let Value::Ref(array) = value
            && state.target(&value).is_some_and(|target| !target.null)
            && let Some(length) = self.usage().table_length(field)
        {
            state.remember(Key::Cell(array, LENGTH), Value::int(length));
        }
        Ok(value)
    }

    fn any_value(&mut self, state: &mut AbstractState, owner: &Value, field: &'p Field) -> Step<Value> {
        let (program, owners) = (self.program, self.target(state, owner)?.objects);
        let is_of_enum = program.class(field.id.class).name == "java/lang/Enum";
        if is_of_enum && field.name == "ordinal" {
            let counts =
                owners.iter().map(|&it| self.constant_count(self.sites.of(it).class).unwrap_or(i32::MAX as usize));
            return Ok(Value::Ints(Range::new(0, counts.max().unwrap_or(1).max(1) as i128 - 1)));
        }
        if field.id.class.is_user() && !field.flags.has(Flags::FINAL) && self.usage().starts_threads(field.id.class) {
            return self.decline(format_args!("another thread may write {}", field.name));
        }
        if field.storage != Storage::Ref {
            return Ok(Value::any(field.storage));
        }
        let owner_type = if let [only] = owners[..] { self.given_type(only) } else { None };
        let erased = program.load_from(field.id.class, descriptor::class_name(&field.descriptor))?;
        let declared = Generic::of_field(program, field, owner_type.as_ref()).unwrap_or(Generic::raw(erased));
        if field.id.class.is_user() {
            self.rely_on(Assumption::NoReflectiveWrites);
            self.rely_on(Assumption::NoOtherSubclasses);
            let classes: Vec<_> = owners.iter().map(|&owner| self.sites.of(owner).class).collect();
            let above_all =
                classes.iter().find(|&&bound| classes.iter().all(|&class| program.is_subtype(class, bound)));
            let mut contents = self.usage().contents_in(field, *above_all.unwrap_or(&field.id.class));
            // An object that nothing is seen to make has been made in some other way.
            if contents == Contents::default() {
                contents = Contents::anything();
            }
            contents.null &= !(field.is_static() && !self.is_surveying() && self.usage().is_set_by_initialiser(field));
            if self.usage().is_injected(field) {
                self.rely_on(Assumption::Injected);
            }
            return self.any_of(state, &contents, erased, &declared, Home::Field(field.id));
        }
        let is_given = program.class(field.id.class).name == "java/util/Optional"
            && owners.iter().all(|&it| self.provenance(it) == Provenance::Given);
        let kind = if is_given { Kind::Given(declared.clone()) } else { Kind::Unknown };
        self.any_of(state, &Contents { kinds: vec![kind], null: !is_of_enum }, erased, &declared, Home::Elsewhere)
    }

    /// How many constants an enum has.
    pub(super) fn constant_count(&self, class: ClassId) -> Option<usize> {
        let program = self.program;
        let is_enum = |parent: Option<ClassId>| parent.is_some_and(|it| program.class(it).name == "java/lang/Enum");
        let declared = program.lineage(class).find(|class| is_enum(class.superclass))?;
        Some(declared.fields.iter().filter(|field| field.flags.has(Flags::ENUM)).count())
    }
}
