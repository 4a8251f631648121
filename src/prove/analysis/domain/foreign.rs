//! What a state keeps about foreign objects: those that were there before the analysis began, or that other code can
//! reach. They have no fields on the heap. What is known of one is remembered for the reference that it was read by.

use std::rc::Rc;

use super::heap::Object;
use super::poly::Sym;
use super::state::{AbstractState, Key, Target, Value};

/// Something that has been done to foreign objects. A join keeps the marks of both sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// A clause of an invariant, by its index, may not hold of this object; without one, of any.
    Unsettled { clause: usize, object: Option<Sym> },
    /// No invariant need hold of any object.
    Disordered,
    /// A client's collection may have been given an element that no client would provide.
    Polluted,
}

impl Mark {
    pub(super) fn object(self) -> Option<Sym> {
        if let Self::Unsettled { object, .. } = self { object } else { None }
    }

    /// The mark once the symbols from `first` on have been replaced.
    pub(super) fn before(self, first: Sym) -> Self {
        match self {
            Self::Unsettled { clause, object } => Self::Unsettled { clause, object: object.filter(|&it| it < first) },
            other => other,
        }
    }
}

impl AbstractState {
    pub fn add_mark(&mut self, mark: Mark) {
        if !self.marks.contains(&mark) {
            self.marks.push(mark);
        }
    }

    /// Says anew what a reference may point to. False if that is nothing.
    #[must_use]
    pub fn retarget(&mut self, value: &Value, target: Target) -> bool {
        let is_possible = target.null || !target.objects.is_empty();
        if let Value::Ref(symbol) = value
            && let Ok(index) = self.targets.binary_search_by_key(symbol, |entry| entry.0)
        {
            self.targets[index].1 = target;
        }
        is_possible
    }

    pub fn cells(&self, object: Object) -> &[Value] {
        self.heap.get(&object).map_or(&[], |cells| cells)
    }

    /// The references that can only be to `object`.
    pub fn references_to(&self, object: Object) -> Vec<Value> {
        let only = self.targets.iter().filter(|entry| entry.1 == Target::of(object));
        only.map(|entry| Value::Ref(entry.0)).collect()
    }

    /// Makes all that points to `local` point to `foreign`. The cells of `local` stay until they are taken.
    pub fn redirect(&mut self, local: Object, foreign: Object) {
        let points = |state: &Self, symbol| state.target_of(symbol).is_some_and(|it| it.objects.contains(&local));
        self.forget(|state, key| matches!(*key, Key::Cell(of, 1..) | Key::Element(of, _) if points(state, of)));
        let redirect = |target: &mut Target| {
            if let Ok(index) = target.objects.binary_search(&local) {
                target.objects.remove(index);
                *target = target.union(&Target::of(foreign));
            }
        };
        self.numbers.supply.spend(self.targets.len() / 4 + self.heap.len());
        self.targets.iter_mut().for_each(|entry| redirect(&mut entry.1));
        for cells in self.heap.values_mut() {
            if cells.iter().any(|cell| matches!(cell, Value::Refs(target) if target.objects.contains(&local))) {
                for cell in Rc::make_mut(cells) {
                    if let Value::Refs(target) = cell {
                        redirect(target);
                    }
                }
            }
        }
    }

    pub fn take_cells(&mut self, object: Object) -> Vec<Value> {
        self.heap.remove(&object).map(Rc::unwrap_or_clone).unwrap_or_default()
    }

    /// Forgets the chosen cells, and with `elements` the elements, of whatever may be one of the chosen objects.
    pub fn forget_about(&mut self, objects: impl Fn(&Target) -> bool, cells: impl Fn(usize) -> bool, elements: bool) {
        self.forget(|state, key| match *key {
            Key::Cell(of, cell) => cells(cell) && state.target_of(of).is_none_or(&objects),
            Key::Element(of, _) => elements && state.target_of(of).is_none_or(&objects),
            _ => false,
        });
    }

    pub fn forget_key(&mut self, forgotten: &Key) {
        self.forget(|_, key| key == forgotten);
    }

    /// The references whose `cell` is remembered to hold `value`.
    pub fn holders(&self, cell: usize, value: &Value) -> Vec<Sym> {
        let holder = |(key, held): &(Key, Value)| match *key {
            Key::Cell(holder, index) if index == cell && held == value => Some(holder),
            _ => None,
        };
        self.remembered.iter().filter_map(holder).collect()
    }

    /// Whether `value` is remembered to be an element of `array`.
    pub fn is_element(&self, array: &Value, value: &Value) -> bool {
        let is_it = |(key, held): &(Key, Value)| {
            matches!(key, Key::Element(of, _) if Value::Ref(*of) == *array) && held == value
        };
        self.remembered.iter().any(is_it)
    }

    /// Adds what a cell stands for to the elements of each shared array of references.
    pub fn add_to_shared_arrays(&mut self, value: &Value) {
        let Some(added) = self.target(value) else { return };
        for (_, cells) in self.heap.iter_mut().filter(|entry| entry.0.is_shared()) {
            if let Some(Value::Refs(known)) = cells.last()
                && let all = known.union(&added)
                && all != *known
            {
                Rc::make_mut(cells).pop();
                Rc::make_mut(cells).push(Value::Refs(all));
            }
        }
    }
}
