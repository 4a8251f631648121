//! Turns local objects into inputs, once an input or unseen code may refer to them, and forgets what such code may change.

use super::apart::Effect;
use super::fields::Writers;
use super::inputs::{Home, Input, Provenance};
use super::primitives::{SIZE, VERSION};
use crate::program::FieldId;
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, COUNTS, Key, LENGTH, Mark, Object, Target, Value};
use crate::prove::analysis::library;
use crate::prove::analysis::sites::Origin;

struct Published {
    local: Object,
    /// The field through which it was reached.
    field: Option<FieldId>,
    /// The references that keep what is known of it. For many objects, one reference to any of them.
    references: Vec<Value>,
}

impl Analyser<'_> {
    /// Publishes all that `value` leads to. `field` is where it is being stored.
    pub(super) fn publish(&mut self, state: &mut AbstractState, value: &Value, field: Option<FieldId>) -> Step {
        let all = self.reachable(state, value, field)?;
        for &Published { local, field, .. } in &all {
            // A container that no summary has initialised has a comparator, say.
            let is_plain = (!self.is_container(local) || *state.cell(local, SIZE) != Value::Unknown)
                && !self.may_be_of_subclass(local);
            let input = Input::new(if is_plain { Provenance::Exact } else { Provenance::Unknown });
            let home = field.map_or(Home::Elsewhere, Home::Field);
            let foreign = self.input(state, self.sites.of(local).class, Input { home, ..input })?;
            state.redirect(local, foreign);
        }
        for published in &all {
            self.remember_cells(state, published)?;
        }
        if all.is_empty() { Ok(()) } else { self.settle(state) }
    }

    fn reachable(&mut self, state: &mut AbstractState, value: &Value, field: Option<FieldId>) -> Step<Vec<Published>> {
        let (mut pending, mut all) = (vec![(value.clone(), field)], Vec::<Published>::new());
        while let Some((value, field)) = pending.pop() {
            self.tick()?;
            for local in state.target(&value).unwrap_or_default().objects {
                if let (Some(field), Some(input)) = (field, self.input_of(local))
                    && self.is_container(local)
                    && input.home != Home::Field(field)
                    && field.class.is_user()
                    && self.usage().keeping(self.program.field(field)).resizers.is_some()
                {
                    return self.decline("an owned collection has been published on its own");
                }
                if !matches!(self.sites.of(local).origin, Origin::Allocated(..))
                    || all.iter().any(|it| it.local == local)
                {
                    continue;
                }
                let fields = self.fields_of(local);
                let field_at =
                    |cell: usize| fields.iter().find(|it| self.program.field(**it).slot as usize + 1 == cell);
                let cells = state.cells(local).iter().enumerate();
                pending.extend(cells.map(|(cell, value)| (value.clone(), field_at(cell).copied())));
                let mut references = if local.is_single() { state.references_to(local) } else { Vec::new() };
                if references.is_empty() {
                    references.push(state.reference(local));
                }
                all.push(Published { local, field, references });
            }
        }
        Ok(all)
    }

    /// The fields that the cells of a local object stand for.
    fn fields_of(&self, local: Object) -> Vec<FieldId> {
        let class = self.program.class(self.sites.of(local).class);
        if self.is_container(local) || library::is_opaque(&class.name) {
            return Vec::new();
        }
        let fields = self.program.lineage(class.id).flat_map(|class| &class.fields);
        fields.filter(|field| !field.is_static()).map(|field| field.id).collect()
    }

    fn remember_cells(&mut self, state: &mut AbstractState, published: &Published) -> Step {
        let (program, local, fields) = (self.program, published.local, self.fields_of(published.local));
        let mut moves = vec![(LENGTH, LENGTH)];
        if self.is_container(local) {
            moves.extend([(SIZE, SIZE), (VERSION, VERSION)]);
        } else if library::is_opaque(&program.class(self.sites.of(local).class).name) {
            moves.push((SIZE, SIZE));
        }
        moves.extend(fields.iter().map(|&it| (program.field(it).slot as usize + 1, self.cell_of(program.field(it)))));
        let cells = state.take_cells(local);
        for (from, to) in moves {
            let value = state.pick(cells.get(from).cloned().unwrap_or_default());
            for reference in published.references.iter().filter(|_| !matches!(value, Value::Unknown | Value::Empty)) {
                if let Value::Ref(symbol) = *reference
                    && state.recall(&Key::Cell(symbol, to)).is_none()
                {
                    state.remember(Key::Cell(symbol, to), value.clone());
                }
            }
        }
        for field in &fields {
            self.load_invariant(field.class)?;
        }
        self.unsettle(state, &published.references[0], |clause| clause.fields().all(|it| fields.contains(&it)));
        Ok(())
    }

    /// A clone is one more object of its original's class, with fields that the same invariant allows.
    pub(super) fn clone_input(&mut self, mut state: AbstractState, original: &Value, exits: &mut Exits) -> Step {
        self.publish(&mut state, original, None)?;
        self.require_invariants(&mut state)?;
        let (cloneable, originals) = (self.class("java/lang/Cloneable")?, self.target(&state, original)?);
        if originals.objects.iter().any(|&it| self.is_instance(it, cloneable) != Some(true)) {
            self.raise(&state, "java/lang/CloneNotSupportedException", &mut exits.thrown)?;
        }
        exits.give(state, Value::Refs(Target { null: false, ..originals }));
        Ok(())
    }

    pub(super) fn forget_shared_contents(&mut self, state: &mut AbstractState) {
        self.forget_contents(state, |target| target.objects.iter().any(|object| object.is_shared()));
    }

    pub(super) fn forget_contents(&mut self, state: &mut AbstractState, chosen: impl Fn(&Target) -> bool) {
        self.note_effect(Effect::Contents);
        state.forget_about(chosen, |cell| COUNTS.contains(&cell), true);
    }

    /// Any array of references that is an input may now hold anything.
    pub(super) fn scramble_arrays(&mut self, state: &mut AbstractState) -> Step {
        self.note_effect(Effect::Elements);
        let anything = Target { null: true, ..self.unknown(state, self.class("java/lang/Object")?)? };
        state.add_to_shared_arrays(&Value::Refs(anything));
        state.forget_about(|target| target.objects.iter().any(|object| object.is_shared()), |_| false, true);
        state.add_mark(Mark::Polluted);
        Ok(())
    }

    /// Accounts for a call of code that may do whatever the program and its clients can, with these arguments.
    pub(super) fn call_out(&mut self, state: &mut AbstractState, arguments: &[Value]) -> Step {
        for argument in arguments {
            self.publish(state, argument, None)?;
        }
        self.require_invariants(state)?;
        self.forget_what_may_change(state)
    }

    pub(super) fn forget_what_may_change(&mut self, state: &mut AbstractState) -> Step {
        let is_foreign = |target: &Target| target.objects.iter().any(|object| object.is_foreign());
        let may_change =
            |cell| COUNTS.contains(&cell) || Writers::of_cell(cell).is_some_and(|it| it != Writers::Nobody);
        state.forget_about(is_foreign, may_change, true);
        self.note_effect(Effect::Anything);
        self.scramble_arrays(state)
    }
}
