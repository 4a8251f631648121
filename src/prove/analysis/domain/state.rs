//! Values, frames, and the bookkeeping of symbols.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::foreign::Mark;
use super::heap::{LENGTH, Object};
use super::numbers::{Numbers, Range, Supply};
use super::poly::{Poly, Sym};
use crate::program::descriptor::Storage;
use crate::program::ir::{BinaryOp, Reg};

/// What a reference may point to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// Sorted.
    pub objects: SmallVec<[Object; 4]>,
    pub null: bool,
}

impl Target {
    pub fn of(object: Object) -> Self {
        Self { objects: smallvec::smallvec![object], null: false }
    }

    pub fn union(&self, other: &Self) -> Self {
        let mut union = Self { objects: self.objects.clone(), null: self.null || other.null };
        for object in &other.objects {
            if let Err(index) = union.objects.binary_search(object) {
                union.objects.insert(index, *object);
            }
        }
        union
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let has_shared = |target: &Self| target.objects.iter().any(|object| object.is_shared());
        self.objects.iter().any(|object| other.objects.contains(object)) || has_shared(self) && has_shared(other)
    }

    /// The one run-time object that it is, if not null.
    pub fn single(&self) -> Option<Object> {
        self.objects.first().copied().filter(|object| self.objects.len() == 1 && object.is_single())
    }
}

/// In a cell that stands for many places, `Int`, `Null` and `Ref` say that all of them hold that same value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    /// Dead or not tracked. To read it is to give up.
    #[default]
    Unknown,
    /// In a cell that stands for no place.
    Empty,
    /// Any float or double.
    Float,
    Int(Poly),
    Null,
    Ref(Sym),
    /// Only in cells: each place holds some value of the range.
    Ints(Range),
    Refs(Target),
}

impl Value {
    pub fn int(value: impl Into<i128>) -> Self {
        Self::Int(Poly::of(value))
    }

    pub fn zero(storage: Storage) -> Self {
        match storage {
            Storage::Float | Storage::Double => Self::Float,
            Storage::Ref => Self::Null,
            _ => Self::int(0),
        }
    }

    /// Any value of a primitive type.
    pub fn any(storage: Storage) -> Self {
        match storage {
            Storage::Float | Storage::Double => Self::Float,
            Storage::Ref => Self::Unknown,
            _ => Self::Ints(Range::of(storage)),
        }
    }

    pub(super) fn predates(&self, mark: Sym) -> bool {
        match self {
            Self::Int(value) => value.predates(mark),
            Self::Ref(symbol) => *symbol < mark,
            _ => true,
        }
    }

    fn mark(&self, live: &mut FxHashSet<Sym>) {
        match self {
            Self::Int(value) => live.extend(value.symbols()),
            Self::Ref(symbol) => drop(live.insert(*symbol)),
            _ => {}
        }
    }

    fn rename(&mut self, rename: impl Fn(Sym) -> Sym) {
        match self {
            Self::Int(value) => value.rename(rename),
            Self::Ref(symbol) => *symbol = rename(*symbol),
            _ => {}
        }
    }
}

/// An expression whose value is remembered, so that reading it twice gives the same symbol.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Key {
    Cell(Sym, usize),
    Element(Sym, Poly),
    /// An overflowing result, reduced to a type.
    Wrapped(Poly, Storage),
    Operation(BinaryOp, Storage, Poly, Poly),
}

impl Key {
    pub(super) fn all_symbols(&self, test: impl Fn(Sym) -> bool) -> bool {
        match self {
            Self::Cell(object, _) => test(*object),
            Self::Element(array, index) => test(*array) && index.symbols().all(test),
            Self::Wrapped(value, _) => value.symbols().all(test),
            Self::Operation(_, _, a, b) => a.symbols().chain(b.symbols()).all(test),
        }
    }
}

/// Which stages of initialisation a class may be in. One that is being initialised counts as done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Initialised(pub u8);

impl Initialised {
    pub const NO: Self = Self(1);
    pub const DONE: Self = Self(2);
    pub const FAILED: Self = Self(4);

    pub fn may_be(self, stage: Self) -> bool {
        self.0 & stage.0 != 0
    }
}

pub(super) type Cells = Rc<Vec<Value>>;

#[derive(Clone, Debug)]
pub struct AbstractState {
    pub numbers: Numbers,
    /// Sorted.
    pub(super) targets: Vec<(Sym, Target)>,
    pub(super) frames: Vec<Cells>,
    pub(super) heap: BTreeMap<Object, Cells>,
    pub(super) remembered: Rc<Vec<(Key, Value)>>,
    /// By the object that holds the class's static fields.
    pub(super) classes: BTreeMap<Object, Initialised>,
    pub marks: Vec<Mark>,
    /// What is being returned or thrown.
    pub result: Value,
    /// The truth value just computed. States that differ in it stay apart until it is tested.
    pub flag: Option<bool>,
    /// How many symbols survived the last collection.
    pub(super) survivors: usize,
}

impl AbstractState {
    pub fn new(supply: Rc<Supply>) -> Self {
        let (targets, frames, heap, remembered, classes, marks, result, flag, survivors) = Default::default();
        let numbers = Numbers::new(supply);
        Self { numbers, targets, frames, heap, remembered, classes, marks, result, flag, survivors }
    }

    /// A copy, charged to the budget.
    pub fn fork(&self) -> Self {
        self.numbers.supply.spend(4 + (self.symbols() + self.heap.len()) / 8);
        self.clone()
    }

    pub(super) fn symbols(&self) -> usize {
        self.numbers.ranges.len() + self.targets.len()
    }

    pub fn depth(&self) -> usize {
        self.frames.len()
    }

    pub fn push_frame(&mut self, registers: Vec<Value>) {
        self.numbers.supply.spend(1 + registers.len() / 4);
        self.frames.push(Rc::new(registers));
    }

    pub fn unwind_to(&mut self, depth: usize) {
        self.frames.truncate(depth);
    }

    pub fn registers(&self) -> &[Value] {
        self.frames.last().map_or(&[], |frame| frame)
    }

    pub fn set(&mut self, register: Reg, value: Value) {
        if let Some(frame) = self.frames.last_mut() {
            Rc::make_mut(frame)[register.0 as usize] = value;
        }
    }

    pub fn clear_registers(&mut self, live: impl Fn(Reg) -> bool) {
        self.numbers.supply.spend(self.registers().len() / 8);
        for index in 0..self.registers().len() {
            if !matches!(self.registers()[index], Value::Unknown) && !live(Reg(index as u32)) {
                self.set(Reg(index as u32), Value::Unknown);
            }
        }
    }

    pub fn initialised(&self, statics: Object) -> Initialised {
        self.classes.get(&statics).copied().unwrap_or(Initialised::NO)
    }

    pub fn set_initialised(&mut self, statics: Object, stage: Initialised) {
        self.classes.insert(statics, stage);
    }

    /// `None` if the value is no reference.
    pub fn target(&self, value: &Value) -> Option<Target> {
        match value {
            Value::Null => Some(Target { null: true, ..Target::default() }),
            Value::Ref(symbol) => self.target_of(*symbol).cloned(),
            Value::Refs(target) => Some(target.clone()),
            _ => None,
        }
    }

    pub(super) fn target_of(&self, symbol: Sym) -> Option<&Target> {
        self.targets.binary_search_by_key(&symbol, |entry| entry.0).ok().map(|index| &self.targets[index].1)
    }

    /// Keeps the objects that pass the test, and null if `null`. False if nothing is left.
    #[must_use]
    pub fn restrict(&mut self, value: &Value, null: bool, keep: impl Fn(Object) -> bool) -> bool {
        let Value::Ref(symbol) = value else { return null };
        let Ok(index) = self.targets.binary_search_by_key(symbol, |entry| entry.0) else { return true };
        let target = &mut self.targets[index].1;
        target.objects.retain(|object| keep(*object));
        target.null &= null;
        target.null || !target.objects.is_empty()
    }

    /// One value out of those that a cell stands for.
    pub fn pick(&mut self, value: Value) -> Value {
        match value {
            Value::Ints(range) => Value::Int(self.numbers.fresh(range)),
            Value::Refs(target) if target.objects.is_empty() => Value::Null,
            Value::Refs(target) => {
                let symbol = self.numbers.supply.fresh();
                self.targets.push((symbol, target));
                Value::Ref(symbol)
            }
            exact => exact,
        }
    }

    pub fn reference(&mut self, object: Object) -> Value {
        self.pick(Value::Refs(Target::of(object)))
    }

    /// The same values, with no symbol in them.
    pub fn blur(&self, value: &Value) -> Value {
        match value {
            Value::Int(value) => Value::Ints(self.numbers.bounds(value)),
            Value::Null | Value::Ref(_) => self.target(value).map_or(Value::Unknown, Value::Refs),
            blurred => blurred.clone(),
        }
    }

    /// A cell that stands for the places of both.
    pub fn mix(&self, a: &Value, b: &Value) -> Value {
        match (a, b) {
            (Value::Empty, other) | (other, Value::Empty) => other.clone(),
            _ if a == b => a.clone(),
            _ => hull(self.blur(a), self.blur(b)),
        }
    }

    pub fn recall(&self, key: &Key) -> Option<&Value> {
        self.remembered.iter().rfind(|entry| entry.0 == *key).map(|entry| &entry.1)
    }

    /// The exact result that overflowed to give `value`.
    pub fn before_wrapping(&self, value: &Poly, storage: Storage) -> Option<Poly> {
        self.remembered.iter().find_map(|entry| match entry {
            (Key::Wrapped(exact, to), Value::Int(wrapped)) if wrapped == value && *to == storage => Some(exact.clone()),
            _ => None,
        })
    }

    pub fn remember(&mut self, key: Key, value: Value) {
        self.numbers.supply.spend(1 + self.remembered.len() / 4);
        let remembered = Rc::make_mut(&mut self.remembered);
        if remembered.len() >= self.numbers.supply.most_remembered.get() {
            let expendable = remembered.iter().position(|entry| !matches!(entry.0, Key::Cell(_, LENGTH)));
            remembered.remove(expendable.unwrap_or(0));
        }
        remembered.push((key, value));
    }

    pub(super) fn forget(&mut self, stale: impl Fn(&Self, &Key) -> bool) {
        if self.remembered.iter().any(|entry| stale(self, &entry.0)) {
            self.remembered = Rc::new(self.remembered.iter().filter(|entry| !stale(self, &entry.0)).cloned().collect());
        }
    }

    /// Drops the symbols that nothing holds.
    pub fn collect_symbols(&mut self) {
        let mut live = FxHashSet::default();
        for cells in self.frames.iter().chain(self.heap.values()) {
            self.numbers.supply.spend(1 + cells.len() / 8);
            cells.iter().for_each(|value| value.mark(&mut live));
        }
        self.result.mark(&mut live);
        live.extend(self.marks.iter().filter_map(|mark| mark.object()));
        let pinned = self.numbers.supply.pinned.get();
        let mut remembered = Vec::new();
        for (key, value) in self.remembered.iter() {
            if key.all_symbols(|symbol| symbol < pinned || live.contains(&symbol)) {
                value.mark(&mut live);
                remembered.push((key.clone(), value.clone()));
            }
        }
        self.remembered = Rc::new(remembered);
        let is_live = |symbol| symbol < pinned || live.contains(&symbol);
        self.numbers.retain(is_live);
        self.targets.retain(|entry| is_live(entry.0));
        self.survivors = self.symbols();
    }

    /// The state after a recursive call with `arguments` that ends as `exit` does, whose top frame holds its own
    /// arguments. Symbols before `mark` mean the same in both; the other symbols of `exit` are its own.
    pub fn after_call(&self, arguments: &[Value], exit: &Self, mark: Sym) -> Option<Self> {
        let mut after = self.fork();
        let supply = &self.numbers.supply;
        let symbols = exit.numbers.ranges.iter().map(|entry| entry.0).chain(exit.targets.iter().map(|entry| entry.0));
        let mut own: Vec<_> = symbols.filter(|&symbol| symbol >= mark).collect();
        own.sort_unstable();
        let copies: Vec<_> = own.iter().map(|_| supply.fresh()).collect();
        let rename = |symbol| own.binary_search(&symbol).map_or(symbol, |index| copies[index]);
        let renamed = |value: &Value| {
            let mut value = value.clone();
            value.rename(rename);
            value
        };
        let ranges = exit.numbers.ranges.iter().filter(|entry| entry.0 >= mark);
        after.numbers.ranges.extend(ranges.map(|&(symbol, range)| (rename(symbol), range)));
        let targets = exit.targets.iter().filter(|entry| entry.0 >= mark);
        after.targets.extend(targets.map(|(symbol, target)| (rename(*symbol), target.clone())));
        for mut fact in exit.numbers.facts.iter().cloned() {
            fact.rename(rename);
            after.numbers.add(fact);
        }
        for (&object, cells) in &exit.heap {
            supply.spend(1 + cells.len() / 2);
            after.heap.insert(object, Rc::new(cells.iter().map(renamed).collect()));
        }
        after.forget(|_, key| matches!(key, Key::Cell(_, 1..) | Key::Element(..)));
        (after.classes, after.result, after.flag) = (exit.classes.clone(), renamed(&exit.result), None);
        let mut pairs = arguments.iter().zip(exit.registers().iter().map(renamed));
        let agree = pairs.all(|pair| match pair {
            (Value::Int(given), Value::Int(taken)) => after.numbers.assume_zero(&(given - &taken)),
            _ => true,
        });
        agree.then_some(after)
    }
}

/// Of two blurred values.
pub(super) fn hull(a: Value, b: Value) -> Value {
    match (a, b) {
        (Value::Ints(a), Value::Ints(b)) => Value::Ints(a.hull(b)),
        (Value::Refs(a), Value::Refs(b)) => Value::Refs(a.union(&b)),
        (Value::Float, Value::Float) => Value::Float,
        _ => Value::Unknown,
    }
}
