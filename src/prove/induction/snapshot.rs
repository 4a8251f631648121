//! A state taken apart into its shape, which must match exactly, and its slots, which a proof may forget.
//!
//! Objects are numbered in the order they are reached, so garbage and allocation order do not count. Two states of
//! one shape whose slots agree behave alike.

use std::mem::Discriminant;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::program::descriptor::Storage;
use crate::strategy::Context;
use crate::term::{PathCondition, Sort, Term};
use crate::vm::threads::Threads;
use crate::vm::{
    Body, Frame, Heap, Implied, Init, Inputs, Machine, ObjId, OnReturn, Registers, Site, State, Step, Stop, Value,
    Visitor,
};

/// Larger states are not worth taking apart at every loop head.
const MOST_SLOTS: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Register(usize),
    Field(ObjId, usize),
    Length(ObjId),
    /// All the elements of a primitive array.
    Elements(ObjId),
    /// One element of an array of references.
    Element(ObjId, usize),
}

#[derive(Clone, PartialEq)]
pub enum Content {
    Value(Value),
    Elements(Vec<Value>, Option<Term>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Token {
    Frame(Site, Discriminant<OnReturn>),
    Dead,
    Slot(Sort),
    /// An object by its number.
    Reference(usize),
    /// Null, or an object that has one id in all states.
    Permanent(ObjId),
    Guard(Term),
    Object {
        class: u32,
        hash: i32,
        size: usize,
    },
    Trace(Site),
    Class(usize, Init),
    Count(usize),
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape(Vec<Token>);

#[derive(Clone, Default)]
pub struct Snapshot {
    pub shape: Shape,
    pub slots: Vec<(Place, Content)>,
    /// Each object, with the place that first referred to it.
    pub objects: Vec<(ObjId, Option<Place>)>,
    /// The registers that nothing will read.
    pub dead: Vec<usize>,
}

struct Walk<'a> {
    machine: &'a Machine,
    start: &'a State,
    state: &'a State,
    numbers: FxHashMap<ObjId, usize>,
    /// The objects of the start state that have changed.
    changed: Vec<ObjId>,
    conjuncts: Vec<Term>,
    snapshot: Snapshot,
}

impl Snapshot {
    /// The `kept` objects count as reachable, and keep their order.
    pub fn of(machine: &Machine, start: &State, state: &State, kept: &[ObjId]) -> Step<Self> {
        let (numbers, changed, conjuncts, snapshot) = Default::default();
        let mut walk = Walk { machine, start, state, numbers, changed, conjuncts, snapshot };
        kept.iter().for_each(|&id| walk.object(id, None));
        state.visit(&machine.program, &mut walk);
        for id in std::mem::take(&mut walk.changed) {
            walk.push(Token::Permanent(id));
            walk.number(id, None);
        }
        let mut next = 0;
        while let Some(&(id, _)) = walk.snapshot.objects.get(next) {
            walk.contents(id)?;
            next += 1;
        }
        // Such a variable belongs to an object's id, and a shape does not tell ids apart.
        if machine.terms.variables(&walk.snapshot.terms(walk.conjuncts)).iter().any(|it| it.id >= ObjId::FIRST_VARIABLE)
        {
            return Err(Stop::unsupported("a proof about which strings are one object"));
        }
        Ok(walk.snapshot)
    }

    /// Like [`Snapshot::of`], after putting strings and builders in the form that later rounds will give them.
    pub fn loosened(cx: &mut Context, state: &mut State, kept: &[ObjId]) -> Step<Self> {
        let snapshot = Self::of(&cx.machine, &cx.start, state, kept)?;
        // The JDK's code may be in the middle of changing one.
        let is_jdks = |frame: &Frame| {
            !frame.method.class.is_user() && cx.machine.program.class(frame.method.class).name != "cupper/Versions"
        };
        if state.thread.frames.iter().any(is_jdks) {
            return Ok(snapshot);
        }
        for &(id, _) in snapshot.objects[kept.len()..].iter().filter(|object| object.0 >= cx.start.heap.next) {
            cx.machine.vm(state).loosen_text(id)?;
        }
        Self::of(&cx.machine, &cx.start, state, kept)
    }

    /// Adds its own terms to these.
    fn terms(&self, mut terms: Vec<Term>) -> Vec<Term> {
        terms
            .extend(self.shape.0.iter().filter_map(|it| if let Token::Guard(guard) = it { Some(guard) } else { None }));
        for (_, content) in &self.slots {
            let (values, rest) = match content {
                Content::Value(value) => (std::slice::from_ref(value), None),
                Content::Elements(known, rest) => (&known[..], *rest),
            };
            let term =
                |value: &Value| if let Value::Sym(term) | Value::Text(term) = value { Some(*term) } else { None };
            terms.extend(values.iter().filter_map(term).chain(rest));
        }
        terms
    }
}

impl Visitor for Walk<'_> {
    fn classes(&mut self, classes: &Arc<Vec<Init>>) -> Option<()> {
        for (class, &init) in classes.iter().enumerate() {
            if init != self.start.classes.get(class).copied().unwrap_or_default() {
                self.push(Token::Class(class, init));
            }
        }
        Some(())
    }

    fn heap(&mut self, heap: &Heap) -> Option<()> {
        let start = &self.start.heap;
        let has_changed = |id, object| Some(object) != start.get(id) && !self.machine.is_plain_literal(id, object);
        let mut changed = heap.differences_below(start, start.next);
        changed.retain(|&id| heap.get(id).is_some_and(|object| has_changed(id, object)));
        self.changed = changed;
        Some(())
    }

    fn hashes(&mut self, count: u32) -> Option<()> {
        self.push(Token::Count(count as usize));
        Some(())
    }

    fn frame(&mut self, frame: &Frame, registers: Registers) -> Option<()> {
        frame.throwable().into_iter().for_each(|throwable| self.object(throwable, None));
        self.push(Token::Frame(frame.site(), std::mem::discriminant(&frame.on_return)));
        for (index, value) in registers.indexed() {
            match registers.is_live(index) {
                true => self.value(value, Some(Place::Register(index))),
                false => self.snapshot.dead.push(index),
            }
        }
        Some(())
    }

    fn monitors(&mut self, monitors: &[Value]) -> Option<()> {
        self.push(Token::Count(monitors.len()));
        monitors.iter().for_each(|&monitor| self.value(monitor, None));
        Some(())
    }

    /// A proof ends where a second thread would begin.
    fn threads(&mut self, threads: Option<&Threads>) -> Option<()> {
        threads.is_none().then_some(())
    }

    /// A path is cut only while it runs, and a summary takes the result itself.
    fn result(&mut self, _: Option<Value>) -> Option<()> {
        Some(())
    }

    /// A node keeps the conjuncts that all its arrivals share, and nothing that was implied.
    fn path(&mut self, path: &PathCondition, _: &Implied) -> Option<()> {
        self.conjuncts.extend(path.conjuncts());
        Some(())
    }

    /// A node starts a log of its own, with variables after those of its slots.
    fn inputs(&mut self, _: &Inputs, _: u32) -> Option<()> {
        Some(())
    }

    /// A proof may over-approximate, and a path with a guess must be refuted before it is cut.
    fn precision(&mut self, _: Option<&'static str>, _: Option<&'static str>) -> Option<()> {
        Some(())
    }
}

impl Walk<'_> {
    fn push(&mut self, token: Token) {
        self.snapshot.shape.0.push(token);
    }

    fn number(&mut self, id: ObjId, place: Option<Place>) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.snapshot.objects.push((id, place));
            self.snapshot.objects.len() - 1
        })
    }

    fn object(&mut self, id: ObjId, place: Option<Place>) {
        let permanent = id < self.start.heap.next;
        let token = if permanent { Token::Permanent(id) } else { Token::Reference(self.number(id, place)) };
        self.push(token);
    }

    fn value(&mut self, value: Value, place: Option<Place>) {
        let machine = self.machine;
        match (value, place.zip(sort_of(machine, value))) {
            (_, Some((place, sort))) => {
                self.push(Token::Slot(sort));
                self.snapshot.slots.push((place, Content::Value(value)));
            }
            (Value::Ref(id), _) => self.object(id, place),
            (Value::Either(alternatives), _) => {
                for &(guard, id) in machine.session.alternatives(alternatives).iter() {
                    self.push(Token::Guard(guard));
                    self.object(id, place);
                }
            }
            _ => self.push(Token::Dead),
        }
    }

    fn contents(&mut self, id: ObjId) -> Step<()> {
        let object = self.state.heap.get(id).ok_or_else(|| Stop::unsupported("an object that was collected"))?;
        if self.snapshot.slots.len() > MOST_SLOTS {
            return Err(Stop::unsupported("a proof about so large a heap"));
        }
        let header = |size| Token::Object { class: object.class.0, hash: object.hash, size };
        match &object.body {
            Body::Fields(fields) => {
                self.push(header(fields.len()));
                let machine = self.machine;
                let length = machine.length_slot(object);
                let is_string = object.class == machine.session.known.string && id >= ObjId::FIRST_DYNAMIC;
                // A string's first extra slot says whether it is interned, in a code that has no symbolic form.
                let pooling = is_string.then(|| machine.program.class(object.class).instance_slots.len());
                for (slot, &value) in fields.iter().enumerate().filter(|&(slot, _)| Some(slot) != length) {
                    match Some(slot) == pooling {
                        true => self.push(Token::Count(value.key().1 as usize)),
                        false => self.value(value, Some(Place::Field(id, slot))),
                    }
                }
            }
            Body::Array(array) => {
                self.value(array.length, Some(Place::Length(id)));
                if holds_references(self.machine, self.state, id) {
                    self.push(header(array.known.len()));
                    self.push(Token::Count(array.rest.is_some().into()));
                    let elements = array.known.iter().enumerate();
                    elements.for_each(|(index, &value)| self.value(value, Some(Place::Element(id, index))));
                } else {
                    self.push(header(0));
                    self.snapshot.slots.push((Place::Elements(id), Content::Elements(array.known.clone(), array.rest)));
                }
            }
            Body::Trace(sites) => {
                self.push(header(sites.len()));
                sites.iter().for_each(|&site| self.push(Token::Trace(site)));
            }
        }
        Ok(())
    }
}

pub fn holds_references(machine: &Machine, state: &State, array: ObjId) -> bool {
    let shape = state.heap.get(array).map(|array| machine.program.class(array.class).shape);
    matches!(shape, Some(crate::program::Shape::Array { storage: Storage::Ref, .. }))
}

/// The sort of the term that a slot with this value has; `None` for what is part of the shape.
pub fn sort_of(machine: &Machine, value: Value) -> Option<Sort> {
    match value {
        Value::Int(_) => Some(Sort::INT),
        Value::Long(_) => Some(Sort::LONG),
        Value::Float(_) => Some(Sort::F32),
        Value::Double(_) => Some(Sort::F64),
        Value::Sym(term) | Value::Text(term) => Some(machine.terms.sort(term)),
        Value::Unset | Value::Ref(_) | Value::Either(_) => None,
    }
}

pub fn term_of(machine: &mut Machine, state: &mut State, value: Value) -> Step<Term> {
    if let Value::Text(text) = value { Ok(text) } else { machine.vm(state).term(value) }
}

pub fn value_of(machine: &Machine, term: Term) -> Value {
    if machine.terms.sort(term) == Sort::Str { Value::Text(term) } else { Value::Sym(term) }
}

impl Place {
    pub fn read(self, machine: &mut Machine, state: &mut State) -> Step<Term> {
        let mut vm = machine.vm(state);
        let value = match self {
            Self::Register(at) => vm.state.thread.registers[at],
            Self::Field(id, slot) => vm.slot(id, slot)?,
            Self::Length(id) => vm.array(id)?.length,
            Self::Element(id, index) => vm.array(id)?.known[index],
            Self::Elements(id) => return vm.contents(id, 0, i32::MAX.into()),
        };
        term_of(machine, state, value)
    }

    pub fn write(self, machine: &mut Machine, state: &mut State, term: Term) -> Step<()> {
        let value = value_of(machine, term);
        if let (Self::Field(id, _), Value::Text(text)) = (self, value)
            && let Some(slot) = state.heap.get(id).and_then(|object| machine.length_slot(object))
        {
            let length = machine.terms.length(text);
            machine.vm(state).set_slot(id, slot, Value::Sym(length))?;
        }
        let mut vm = machine.vm(state);
        match self {
            Self::Register(at) => vm.state.thread.registers[at] = value,
            Self::Field(id, slot) => vm.set_slot(id, slot, value)?,
            Self::Length(id) => vm.array_mut(id)?.length = value,
            Self::Element(id, index) => vm.array_mut(id)?.known[index] = value,
            Self::Elements(id) => vm.set_contents(id, term)?,
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::random::seeds;
    use crate::vm::random::{Blueprint, Change, World};

    #[test]
    fn snapshots_agree_exactly_where_states_behave_alike() {
        let mut world = World::new();
        for seed in seeds(200) {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let blueprint = Blueprint::any(rng);
            let (change, changed) = blueprint.changed(rng);
            let [first, again, other] = [&blueprint, &blueprint, &changed].map(|blueprint| {
                let state = world.build(blueprint, rng);
                let snapshot = Snapshot::of(&world.machine, &world.start, &state, &[]).unwrap();
                (snapshot.shape, snapshot.slots.into_iter().map(|slot| slot.1).collect::<Vec<_>>())
            });
            assert!(first == again, "seed {seed}");
            assert_eq!(first == other, change == Change::Approximation, "seed {seed}: {change:?}");
        }
    }
}
