//! The abstract heap. Each allocation site has two objects: its latest, which a write updates exactly, and one that
//! stands for all the older ones.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::numbers::Range;
use super::poly::{Poly, Sym};
use super::state::{AbstractState, Key, Target, Value};

/// The cell that holds the length of an array or string. It never changes. Fields follow it.
pub const LENGTH: usize = 0;
/// An array is cut in two at this index, which follows a loop that fills it from the start.
const FILLED: usize = 1;
/// The elements before the cut.
const PREFIX: usize = 2;
/// The elements from the cut on.
const REST: usize = 3;
/// The cells that hold a number from zero up in any foreign object, such as the size of a collection.
pub const COUNTS: [usize; 3] = [1, 4, 5];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Object(u32);

impl Object {
    const MANY: u32 = 1;
    const FOREIGN: u32 = 2;
    const SHARED: u32 = 4;
    const FLAG_BITS: u32 = 3;

    pub fn latest(site: usize) -> Self {
        Self((site as u32) << Self::FLAG_BITS)
    }

    pub fn older(self) -> Self {
        Self(self.0 | Self::MANY)
    }

    /// Stands for objects that other code can reach. A shared one may be any other shared one.
    pub fn foreign(self, is_shared: bool) -> Self {
        Self(self.0 | Self::MANY | Self::FOREIGN | if is_shared { Self::SHARED } else { 0 })
    }

    pub fn site(self) -> usize {
        (self.0 >> Self::FLAG_BITS) as usize
    }

    pub fn is_foreign(self) -> bool {
        self.0 & Self::FOREIGN != 0
    }

    pub fn is_shared(self) -> bool {
        self.0 & Self::SHARED != 0
    }

    /// Whether it stands for one run-time object at most.
    pub fn is_single(self) -> bool {
        self.0 & Self::MANY == 0
    }
}

impl AbstractState {
    /// Makes `object`, the latest of its site, and returns a reference to it.
    pub fn allocate(&mut self, object: Object, mut cells: Vec<Value>) -> Value {
        self.age(object);
        cells.iter_mut().for_each(|cell| age_in_cell(cell, object));
        self.replace(object, cells);
        self.reference(object)
    }

    /// Makes `object` a copy of what `original` refers to, which has the same class.
    pub fn duplicate(&mut self, original: &Value, object: Object) -> Value {
        let sources = self.target(original).unwrap_or_default().objects;
        let all = sources.iter().filter_map(|source| self.heap.get(source)).map(|cells| cells.to_vec());
        let cells = all.reduce(|all, cells| all.iter().zip(&cells).map(|(a, b)| self.mix(a, b)).collect());
        let mut cells = cells.unwrap_or_default();
        if let Some(length @ Value::Ints(_)) = cells.first_mut() {
            *length = self.read(original, LENGTH);
        }
        self.allocate(object, cells)
    }

    pub fn replace(&mut self, object: Object, cells: Vec<Value>) {
        self.numbers.supply.spend(2 + cells.len() / 4);
        self.heap.insert(object, Rc::new(cells));
    }

    /// Adds any number of objects with these cells to those that `older` stands for.
    pub fn absorb(&mut self, older: Object, mut cells: Vec<Value>) {
        if let Some(known) = self.heap.get(&older) {
            cells.iter_mut().zip(known.iter()).for_each(|(cell, known)| *cell = self.mix(cell, known));
        }
        self.replace(older, cells);
    }

    /// Moves the latest object of a site in with the older ones.
    fn age(&mut self, object: Object) {
        let Some(cells) = self.heap.remove(&object) else { return };
        let mut cells = Rc::unwrap_or_clone(cells);
        // Only arrays and strings have a length.
        if let [Value::Int(length), Value::Int(filled), _, rest] = &mut cells[..]
            && self.numbers.proves(&(&*filled - length))
        {
            *rest = Value::Empty;
        }
        self.absorb(object.older(), cells);
        self.targets.iter_mut().for_each(|entry| age_in(&mut entry.1, object));
        self.numbers.supply.spend(self.targets.len() / 4 + self.heap.len());
        for cells in self.heap.values_mut() {
            if cells.iter().any(|cell| matches!(cell, Value::Refs(target) if target.objects.contains(&object))) {
                Rc::make_mut(cells).iter_mut().for_each(|cell| age_in_cell(cell, object));
            }
        }
    }

    pub fn age_all(&mut self, chosen: impl Fn(Object) -> bool) {
        let latest: Vec<_> = self.heap.keys().copied().filter(|&object| object.is_single() && chosen(object)).collect();
        latest.into_iter().for_each(|object| self.age(object));
    }

    /// Drops the objects that nothing reaches.
    pub fn collect_objects(&mut self) {
        let remembered = self.remembered.iter().map(|entry| &entry.1);
        let roots = self.frames.iter().flat_map(|frame| frame.iter()).chain(remembered).chain([&self.result]);
        let objects = |value| self.target(value).into_iter().flat_map(|target| target.objects);
        let mut pending: Vec<_> = roots.flat_map(objects).chain(self.classes.keys().copied()).collect();
        let mut reached = FxHashSet::default();
        while let Some(object) = pending.pop() {
            if let Some(cells) = self.heap.get(&object).filter(|_| reached.insert(object)) {
                self.numbers.supply.spend(1 + cells.len() / 4);
                pending.extend(cells.iter().flat_map(objects));
            }
        }
        self.heap.retain(|object, _| reached.contains(object));
        self.collect_symbols();
    }

    /// Objects that the analysis did not allocate, such as strings, have no cells but a length.
    pub fn cell(&self, object: Object, index: usize) -> &Value {
        match self.heap.get(&object) {
            Some(cells) => cells.get(index).unwrap_or(&Value::Unknown),
            None if index == LENGTH || object.is_foreign() && COUNTS.contains(&index) => &Value::Ints(Range::LENGTH),
            None => &Value::Unknown,
        }
    }

    pub fn set_cell(&mut self, object: Object, index: usize, value: Value) {
        if let Some(cells) = self.heap.get_mut(&object).filter(|cells| index < cells.len()) {
            if Rc::strong_count(cells) > 1 {
                self.numbers.supply.spend(cells.len() / 4);
            }
            Rc::make_mut(cells)[index] = value;
        }
    }

    fn mix_into(&mut self, object: Object, index: usize, value: &Value) {
        let mixed = self.mix(self.cell(object, index), value);
        self.set_cell(object, index, mixed);
    }

    /// Reads a cell of a single object.
    pub fn read_single(&mut self, object: Object, index: usize) -> Value {
        let cell = self.cell(object, index).clone();
        if !matches!(cell, Value::Ints(_) | Value::Refs(_)) {
            return cell;
        }
        let value = self.pick(cell);
        self.set_cell(object, index, value.clone());
        value
    }

    fn pointee(&self, reference: &Value) -> Option<(Sym, Target)> {
        let Value::Ref(symbol) = reference else { return None };
        let target = self.target_of(*symbol)?;
        self.numbers.supply.spend(target.objects.len());
        Some((*symbol, target.clone()))
    }

    /// The value of a cell, if the state has it without making a symbol.
    pub fn peek(&self, reference: &Value, index: usize) -> Option<&Value> {
        let (symbol, target) = self.pointee(reference)?;
        let first = self.cell(*target.objects.first()?, index);
        let agreed = target.objects.iter().all(|&object| self.cell(object, index) == first);
        self.recall(&Key::Cell(symbol, index)).or(agreed.then_some(first))
    }

    pub fn read(&mut self, reference: &Value, index: usize) -> Value {
        let Some((symbol, target)) = self.pointee(reference) else { return Value::Unknown };
        let key = Key::Cell(symbol, index);
        if let Some(known) = self.recall(&key) {
            return known.clone();
        }
        if let Some(object) = target.single().filter(|object| self.heap.contains_key(object)) {
            return self.read_single(object, index);
        }
        let cell = target.objects.iter().fold(Value::Empty, |all, &object| self.mix(&all, self.cell(object, index)));
        self.pick_and_remember(key, cell)
    }

    fn pick_and_remember(&mut self, key: Key, cell: Value) -> Value {
        if !matches!(cell, Value::Ints(_) | Value::Refs(_)) {
            return cell;
        }
        let value = self.pick(cell);
        self.remember(key, value.clone());
        value
    }

    fn may_alias(&self, symbol: Sym, target: &Target) -> bool {
        self.target_of(symbol).is_none_or(|other| other.overlaps(target))
    }

    pub fn write(&mut self, reference: &Value, index: usize, value: Value) {
        let Some((symbol, target)) = self.pointee(reference) else { return };
        self.forget(
            |state, key| matches!(*key, Key::Cell(other, at) if at == index && state.may_alias(other, &target)),
        );
        match target.single() {
            Some(object) => self.set_cell(object, index, value),
            None => {
                target.objects.iter().for_each(|&object| self.mix_into(object, index, &value));
                self.remember(Key::Cell(symbol, index), value);
            }
        }
    }

    /// The parts of an array in which `index`, or without one any index, may lie.
    fn parts(&self, array: Object, index: Option<&Poly>) -> &'static [usize] {
        match (self.cell(array, FILLED), index) {
            (Value::Int(cut), Some(index)) if self.cell(array, PREFIX) != &Value::Empty => {
                let past = index - cut;
                if self.numbers.proves(&(-&past - 1)) {
                    &[PREFIX]
                } else if self.numbers.range(&past).lo >= 0 {
                    &[REST]
                } else {
                    &[PREFIX, REST]
                }
            }
            _ => &[PREFIX, REST],
        }
    }

    /// A cell that stands for the elements at `index`, or for all.
    pub fn elements(&self, array: &Value, index: Option<&Poly>) -> Value {
        let Some((_, target)) = self.pointee(array) else { return Value::Unknown };
        let cells = |&array: &Object| self.parts(array, index).iter().map(move |&part| self.cell(array, part));
        target.objects.iter().flat_map(cells).fold(Value::Empty, |all, cell| self.mix(&all, cell))
    }

    /// [`Value::Empty`] if the array has no such element.
    pub fn load(&mut self, array: &Value, index: &Poly) -> Value {
        let &Value::Ref(symbol) = array else { return Value::Unknown };
        let key = Key::Element(symbol, index.clone());
        match self.recall(&key) {
            Some(known) => known.clone(),
            None => self.pick_and_remember(key, self.elements(array, Some(index))),
        }
    }

    /// Writes `value` at `index`, or without one to any elements. In that case `value` may be a cell.
    pub fn store(&mut self, array: &Value, index: Option<&Poly>, value: Value) {
        let Some((symbol, target)) = self.pointee(array) else { return };
        let apart = |at: &Poly| index.is_some_and(|index| index.terms == at.terms && index.constant != at.constant);
        self.forget(
            |state, key| matches!(key, Key::Element(other, at) if !apart(at) && state.may_alias(*other, &target)),
        );
        if let Some(index) = index {
            self.remember(Key::Element(symbol, index.clone()), value.clone());
        }
        if let (Some(object), Some(index)) = (target.single(), index)
            && let Value::Int(cut) = self.cell(object, FILLED)
            && self.numbers.proves(&(cut - index))
            && self.numbers.proves(&(index - cut))
        {
            let cut = Value::Int(index.clone() + 1);
            self.mix_into(object, PREFIX, &value);
            if *self.cell(object, LENGTH) == cut {
                self.set_cell(object, REST, Value::Empty);
            }
            return self.set_cell(object, FILLED, cut);
        }
        for &object in &target.objects {
            for &part in self.parts(object, index) {
                if *self.cell(object, part) != Value::Empty {
                    self.mix_into(object, part, &value);
                }
            }
        }
    }
}

fn age_in(target: &mut Target, object: Object) {
    if let Ok(index) = target.objects.binary_search(&object) {
        target.objects[index] = object.older();
        target.objects.dedup();
    }
}

fn age_in_cell(cell: &mut Value, object: Object) {
    if let Value::Refs(target) = cell {
        age_in(target, object);
    }
}
