//! A state taken apart into its shape, which must match exactly, and its slots, which a proof may forget.
//!
//! Objects are numbered in the order they are reached, so garbage and allocation order do not count. Two states of
//! one shape whose slots agree behave alike.

use rustc_hash::FxHashMap;

use crate::program::descriptor::Storage;
use crate::program::ir::Reg;
use crate::strategy::Context;
use crate::term::{Sort, Term};
use crate::vm::{Body, Frame, Init, Machine, ObjId, OnReturn, Site, State, Step, Stop, Value};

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
    Frame(Site, u8),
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
    cx: &'a Context,
    state: &'a State,
    numbers: FxHashMap<ObjId, usize>,
    snapshot: Snapshot,
}

/// Whether an object is a string literal or its array, as loading the literal again would give it.
pub fn is_plain_literal(machine: &Machine, state: &State, id: ObjId) -> bool {
    let known = machine.session.known;
    let is_literal = |class| class == known.bytes || class == known.string && state.init(class) != Init::Begun(id);
    id < ObjId::FIRST_DYNAMIC && state.heap.get(id).is_some_and(|object| object.hash == 0 && is_literal(object.class))
}

impl Snapshot {
    /// The `kept` objects count as reachable, and keep their order.
    pub fn of(cx: &Context, state: &State, kept: &[ObjId]) -> Step<Self> {
        // Naming every field makes a new one a compile error here, where it must be compared or reset.
        let State {
            frames,
            registers: _,
            heap,
            classes,
            summarises: _,
            monitors,
            hashes,
            path: _,
            implied: _,
            variables: _,
            inputs: _,
            rendezvous: _,
            result: _,
            approximated: _,
            guessed: _,
        } = state;
        let start = &cx.start;
        let mut walk = Walk { cx, state, numbers: FxHashMap::default(), snapshot: Self::default() };
        kept.iter().for_each(|&id| walk.object(id, None));
        for frame in frames {
            walk.frame(frame)?;
        }
        monitors.iter().for_each(|&monitor| walk.value(monitor, None));
        walk.push(Token::Count(*hashes as usize));
        for (class, &init) in classes.iter().enumerate() {
            if init != start.classes.get(class).copied().unwrap_or_default() {
                walk.push(Token::Class(class, init));
            }
        }
        for id in heap.differences_below(&start.heap, start.heap.next) {
            let changed = heap.get(id).is_some_and(|object| Some(object) != start.heap.get(id));
            if changed && !is_plain_literal(&cx.machine, state, id) {
                walk.push(Token::Permanent(id));
                walk.number(id, None);
            }
        }
        let mut next = 0;
        while let Some(&(id, _)) = walk.snapshot.objects.get(next) {
            walk.contents(id)?;
            next += 1;
        }
        // Such a variable belongs to an object's id, and a shape does not tell ids apart.
        if cx.machine.terms.variables(&walk.snapshot.terms(state)).iter().any(|it| it.id >= ObjId::FIRST_VARIABLE) {
            return Err(Stop::unsupported("a proof about which strings are one object"));
        }
        Ok(walk.snapshot)
    }

    /// Like [`Snapshot::of`], after putting strings and builders in the form that later rounds will give them.
    pub fn loosened(cx: &mut Context, state: &mut State, kept: &[ObjId]) -> Step<Self> {
        let snapshot = Self::of(cx, state, kept)?;
        // The JDK's code may be in the middle of changing one.
        if state.frames.iter().any(|frame| !frame.method.class.is_user()) {
            return Ok(snapshot);
        }
        for &(id, _) in snapshot.objects[kept.len()..].iter().filter(|object| object.0 >= cx.start.heap.next) {
            cx.machine.vm(state).loosen_text(id)?;
        }
        Self::of(cx, state, kept)
    }

    fn terms(&self, state: &State) -> Vec<Term> {
        let mut terms: Vec<_> = state.path.conjuncts().collect();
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

impl Walk<'_> {
    fn push(&mut self, token: Token) {
        self.snapshot.shape.0.push(token);
    }

    fn frame(&mut self, frame: &Frame) -> Step<()> {
        let program = &self.cx.machine.program;
        let code = program.code(program.method(frame.method))?;
        let on_return = match frame.on_return {
            OnReturn::Deliver => 0,
            OnReturn::Retry => 1,
            OnReturn::Throw(throwable) => {
                self.object(throwable, None);
                2
            }
        };
        self.push(Token::Frame(frame.site(), on_return));
        for register in 0..code.registers {
            let at = (frame.base + register) as usize;
            if code.flow().is_live(frame.pc, Reg(register)) {
                self.value(self.state.registers[at], Some(Place::Register(at)));
            } else {
                self.snapshot.dead.push(at);
            }
        }
        Ok(())
    }

    fn number(&mut self, id: ObjId, place: Option<Place>) -> usize {
        *self.numbers.entry(id).or_insert_with(|| {
            self.snapshot.objects.push((id, place));
            self.snapshot.objects.len() - 1
        })
    }

    fn object(&mut self, id: ObjId, place: Option<Place>) {
        let permanent = id < self.cx.start.heap.next;
        let token = if permanent { Token::Permanent(id) } else { Token::Reference(self.number(id, place)) };
        self.push(token);
    }

    fn value(&mut self, value: Value, place: Option<Place>) {
        let machine = &self.cx.machine;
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
                let machine = &self.cx.machine;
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
                if holds_references(&self.cx.machine, self.state, id) {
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
            Self::Register(at) => vm.state.registers[at],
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
            Self::Register(at) => vm.state.registers[at] = value,
            Self::Field(id, slot) => vm.set_slot(id, slot, value)?,
            Self::Length(id) => vm.array_mut(id)?.length = value,
            Self::Element(id, index) => vm.array_mut(id)?.known[index] = value,
            Self::Elements(id) => vm.set_contents(id, term)?,
        }
        Ok(())
    }
}
