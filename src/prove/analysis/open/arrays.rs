//! Arrays of references that are inputs. The class of one may be below its declared type, and any two may be the same.

use super::apart::Effect;
use super::inputs::{Home, Input, Provenance};
use crate::program::Method;
use crate::program::descriptor::Storage;
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, Key, LENGTH, Mark, Poly, Range, Target, Value};

impl Analyser<'_> {
    pub(super) fn is_input_array(&self, state: &AbstractState, value: &Value) -> bool {
        let holds_references = |it| matches!(self.element(self.sites.of(it).class), Some((_, Storage::Ref)));
        state
            .target(value)
            .is_some_and(|target| target.objects.iter().any(|&it| it.is_foreign() && holds_references(it)))
    }

    /// Prepares for storing a value, or what a cell stands for, in an array. Returns it as it then is.
    pub fn share_element(&mut self, state: &mut AbstractState, array: &Value, value: Value) -> Step<Value> {
        if !self.is_open_world() || !self.is_input_array(state, array) || value == Value::Empty {
            return Ok(value);
        }
        let one = state.pick(value.clone());
        self.publish(state, &one, None)?;
        self.note_effect(Effect::Elements);
        state.add_to_shared_arrays(&one);
        if self.target(state, &one)?.null {
            state.add_mark(Mark::Polluted);
        }
        Ok(if let Value::Refs(_) = value { Value::Refs(self.target(state, &one)?) } else { value })
    }

    /// Drops from a loaded element what was only stored in other arrays. [`Value::Empty`] if nothing is left.
    pub fn fit_element(&mut self, state: &mut AbstractState, array: &Value, element: Value) -> Step<Value> {
        if self.is_open_world()
            && let [array] = self.target(state, array)?.objects[..]
            && let Some((class, Storage::Ref)) = self.element(self.sites.of(array).class).filter(|_| array.is_foreign())
            && !self.narrow(state, &element, class)?
        {
            return Ok(Value::Empty);
        }
        Ok(element)
    }

    /// The JDK's methods that copy from or to such an array. Gives the state back if the call is no such one.
    pub(super) fn copy_input_array(
        &mut self,
        state: AbstractState,
        method: &Method,
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step<Option<AbstractState>> {
        if !arguments.iter().any(|argument| self.is_input_array(&state, argument)) {
            return Ok(Some(state));
        }
        match (self.program.describe(method.id).as_str(), arguments) {
            ("java.lang.Object.clone", [original]) => self.copy(state, original, None, exits),
            ("java.util.Arrays.copyOf", [original, Value::Int(length)]) => {
                self.copy(state, original, Some(length), exits)
            }
            ("java.lang.System.arraycopy", _) => self.array_copy(state, arguments, exits),
            _ => return Ok(Some(state)),
        }
        .map(|()| None)
    }

    /// The copy is an input too, since its class is not known.
    fn copy(&mut self, mut state: AbstractState, original: &Value, length: Option<&Poly>, exits: &mut Exits) -> Step {
        let thrown = &mut exits.thrown;
        if !self.require(&mut state, &Vec::from_iter(length.cloned()), "java/lang/RuntimeException", thrown)?
            || !self.require_non_null(&mut state, original, thrown)?
        {
            return Ok(());
        }
        let own_length = self.length(&mut state, original)?;
        let is_padded = length.is_some_and(|length| !state.numbers.proves(&(&own_length - length)));
        self.publish(&mut state, original, None)?;
        let mut copies = Target::default();
        for array in self.target(&state, original)?.objects {
            let (class, input) = (self.sites.of(array).class, self.input_of(array).cloned());
            let input = input.unwrap_or(Input::new(Provenance::Unknown));
            let home = if is_padded { Home::Elsewhere } else { input.home };
            copies = copies.union(&Target::of(self.input(&mut state, class, Input { home, ..input })?));
        }
        let copy = state.pick(Value::Refs(copies));
        if let Value::Ref(symbol) = copy {
            state.remember(Key::Cell(symbol, LENGTH), Value::Int(length.cloned().unwrap_or(own_length)));
        }
        exits.give(state, copy);
        Ok(())
    }

    fn array_copy(&mut self, mut state: AbstractState, arguments: &[Value], exits: &mut Exits) -> Step {
        let (source, destination, thrown) = (&arguments[0], &arguments[2], &mut exits.thrown);
        let [from, to, count] =
            [1, 3, 4].map(|index| self.as_integer(&mut state, arguments[index].clone(), Range::INT));
        let (from, to, count) = (from?, to?, count?);
        if !self.require_non_null(&mut state, source, thrown)?
            || !self.require_non_null(&mut state, destination, thrown)?
        {
            return Ok(());
        }
        let (sources, destinations) = (self.target(&state, source)?, self.target(&state, destination)?);
        let element = |array| self.element(self.sites.of(array).class).filter(|it| it.1 == Storage::Ref).map(|it| it.0);
        if sources.objects.iter().chain(&destinations.objects).any(|&array| element(array).is_none()) {
            return self.decline("an array's type is unclear");
        }
        let takes = |giving, taking| {
            let fits = element(giving).zip(element(taking)).is_some_and(|(a, b)| self.program.is_subtype(a, b));
            fits && self.has_exact_class(taking)
        };
        if source != destination && !sources.objects.iter().all(|&a| destinations.objects.iter().all(|&b| takes(a, b)))
        {
            return self.decline("arraycopy may meet an element of the wrong type");
        }
        let room = [
            &self.length(&mut state, source)? - &(&from + &count),
            &self.length(&mut state, destination)? - &(&to + &count),
        ];
        let claims: Vec<_> = [from, to, count].into_iter().chain(room).collect();
        if self.require(&mut state, &claims, "java/lang/IndexOutOfBoundsException", thrown)? {
            let elements = state.elements(source, None);
            let elements = self.share_element(&mut state, destination, elements)?;
            state.store(destination, None, elements);
            exits.give(state, Value::Unknown);
        }
        Ok(())
    }
}
