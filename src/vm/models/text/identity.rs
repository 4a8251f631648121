//! Which strings are one object on a real JVM.
//!
//! Two objects here are one if both may be the interned string and their characters are equal, or if one is the
//! result of a method that returns its receiver when nothing changes. What is known beyond the default stands in
//! three slots after the declared fields: a [`Pooling`], the condition for being the receiver, and the receiver.

use crate::term::{Sort, Term};
use crate::vm::models::Model::Rust;
use crate::vm::models::{Reply, Row, reply};
use crate::vm::{Attachment, ObjId, Step, Stop, Value, Vm};

pub const MODELS: &[Row] = &[
    ("cupper/Arbitrary.string", Rust(literal_or_copy)),
    ("java/lang/String.intern", Rust(intern)),
    ("java/lang/String.<init>", Rust(|vm, args| constructed(vm, args).map(|()| Reply::Bytecode))),
];

/// Whether an object is the interned string for its characters.
#[derive(Clone, Copy, PartialEq)]
pub enum Pooling {
    /// The JDK often returns the literal for an empty result, and where depends on compact strings.
    MaybeIfEmpty,
    Never,
    Maybe,
    Always,
    /// Made by a summary, so it could be any other object.
    Unknown,
}

const POOLINGS: [Pooling; 5] =
    [Pooling::MaybeIfEmpty, Pooling::Never, Pooling::Maybe, Pooling::Always, Pooling::Unknown];

const MOST_ORIGINS: usize = 1024;

/// Which other objects a string may be.
struct Identity {
    pooling: Pooling,
    /// Where this holds, it is the receiver of the method that returned it.
    unchanged: Value,
    receiver: Value,
}

impl Identity {
    fn of(pooling: Pooling) -> Self {
        Self { pooling, unchanged: false.into(), receiver: Value::NULL }
    }
}

impl Attachment for Identity {
    fn to_values(&self) -> impl IntoIterator<Item = Value> {
        [Value::Int(self.pooling as i32), self.unchanged, self.receiver]
    }

    fn from_values(values: &[Value]) -> Option<Self> {
        let [pooling, unchanged, receiver] = *values else { return None };
        let pooling = if let Value::Int(index) = pooling { POOLINGS[index as usize] } else { Pooling::Maybe };
        Some(Self { pooling, unchanged, receiver })
    }
}

impl Vm<'_> {
    pub fn set_pooling(&mut self, string: ObjId, pooling: Pooling) {
        if let Ok(identity) = self.identity(string) {
            self.attach(string, &Identity { pooling, ..identity });
        }
    }

    /// A string that the JVM itself makes, and does not promise to intern or not to.
    pub fn perhaps_interned(&mut self, text: &str) -> ObjId {
        let string = self.new_str(text);
        self.set_pooling(string, Pooling::Maybe);
        string
    }

    /// Returns whether the string had one.
    pub(super) fn forget_receiver(&mut self, string: ObjId) -> Step<bool> {
        let Identity { pooling, receiver, .. } = self.identity(string)?;
        if receiver != Value::NULL {
            self.attach(string, &Identity::of(pooling));
        }
        Ok(receiver != Value::NULL)
    }

    fn identity(&self, string: ObjId) -> Step<Identity> {
        let pooling = if string < ObjId::FIRST_DYNAMIC { Pooling::Always } else { Pooling::MaybeIfEmpty };
        Ok(self.attachment(string)?.unwrap_or(Identity::of(pooling)))
    }

    /// The result of a method that returns its receiver where `unchanged` holds, and else a new string.
    pub(super) fn changed_string(&mut self, receiver: Value, unchanged: Term, text: Term) -> Step<Reply> {
        let known = self.truth(unchanged);
        if known == Some(true) {
            return reply(receiver);
        }
        let (string, unchanged) = (self.string_from(text), self.value(unchanged));
        if known.is_none() {
            self.attach(string, &Identity { unchanged, receiver, ..self.identity(string)? });
        }
        reply(string)
    }

    /// The condition that an object is the interned string. What is unknown is a variable of the object's own.
    fn is_pooled(&mut self, string: ObjId) -> Step<Term> {
        let (pooling, concrete_run) = (self.identity(string)?.pooling, self.session.mode.is_concrete());
        let unknown =
            |vm: &mut Self| if concrete_run { Term::TRUE } else { vm.terms.var(string.variable(), Sort::Bool) };
        Ok(match pooling {
            Pooling::Never => Term::FALSE,
            Pooling::Always => Term::TRUE,
            Pooling::Maybe => unknown(self),
            Pooling::Unknown => return Err(Stop::unsupported("the identity of a string that a summary made")),
            Pooling::MaybeIfEmpty => match super::string::length_of(self, string.into())? {
                Value::Int(1..) => Term::FALSE,
                length => {
                    let (length, unknown) = (self.term(length)?, unknown(self));
                    let empty = self.terms.at_most(length, 0);
                    self.terms.and(empty, unknown)
                }
            },
        })
    }
}

/// The new objects that a string may really be, each under a condition, and the condition that it is interned.
fn origins(vm: &mut Vm, string: ObjId) -> Step<(Vec<(Term, ObjId)>, Term)> {
    let (mut pending, mut origins, mut pooled) = (vec![(Term::TRUE, string)], Vec::new(), Vec::new());
    while let Some((guard, string)) = pending.pop() {
        if origins.len() == MOST_ORIGINS {
            return Err(Stop::unsupported("the identity of a string that was derived in very many steps"));
        }
        let (Identity { unchanged, receiver, .. }, mut own) = (vm.identity(string)?, guard);
        if unchanged != false.into() {
            let unchanged = vm.condition(unchanged)?;
            for (chosen, receiver) in vm.guarded(receiver)? {
                pending.extend(vm.is_string(receiver).then(|| (vm.terms.all(&[guard, unchanged, chosen]), receiver)));
            }
            let changed = vm.terms.not(unchanged);
            own = vm.terms.and(guard, changed);
        }
        let interned = vm.is_pooled(string)?;
        pooled.push(vm.terms.and(own, interned));
        origins.push((own, string));
    }
    Ok((origins, vm.terms.any(&pooled)))
}

/// The condition that two string objects are one on a real JVM.
pub fn same_string(vm: &mut Vm, a: ObjId, b: ObjId) -> Step<Term> {
    if a.max(b) < ObjId::FIRST_DYNAMIC {
        return Ok(Term::FALSE);
    }
    let ((left, left_pooled), (right, right_pooled)) = (origins(vm, a)?, origins(vm, b)?);
    let mut ways = Vec::new();
    for (guard, origin) in left {
        ways.extend(right.iter().filter(|other| other.1 == origin).map(|other| vm.terms.and(guard, other.0)));
    }
    let both = vm.terms.and(left_pooled, right_pooled);
    if both != Term::FALSE {
        let (a, b) = (vm.text(a.into())?, vm.text(b.into())?);
        let equal = vm.terms.eq(a, b);
        ways.push(vm.terms.and(both, equal));
    }
    Ok(vm.terms.any(&ways))
}

/// The object that a string really is, by choice branches.
fn origin(vm: &mut Vm, mut string: ObjId) -> Step<ObjId> {
    loop {
        let Identity { unchanged, receiver, .. } = vm.identity(string)?;
        let unchanged = vm.condition(unchanged)?;
        if !vm.choose(unchanged)? {
            return Ok(string);
        }
        string = vm.reference(receiver)?;
    }
}

/// The object that holds the identity hash for all that count as the same as this string.
pub fn representative(vm: &mut Vm, string: ObjId) -> Step<ObjId> {
    let string = origin(vm, string)?;
    let pooled = vm.is_pooled(string)?;
    if !vm.choose(pooled)? {
        return Ok(string);
    }
    let (text, mut units) = (vm.text(string.into())?, Vec::new());
    for cell in vm.pin_cells(text)? {
        let unit = vm.terms.zero_extend(cell, 32);
        let unit = vm.value(unit);
        units.push(vm.pin(unit)? as u16);
    }
    vm.literal(&units.into())
}

/// A string that the program itself constructs is a new object.
pub(super) fn constructed(vm: &mut Vm, args: &[Value]) -> Step<()> {
    if let (Value::Ref(string), true) = (args[0], vm.called_by_program()) {
        vm.set_pooling(string, Pooling::Never);
    }
    Ok(())
}

fn literal_or_copy(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    if vm.session.mode.is_concrete() {
        return Ok(Reply::Bytecode);
    }
    let (text, is_copy) = (vm.text(args[0])?, vm.condition(args[1])?);
    let (literal, string, is_literal) = (vm.string_from(text), vm.string_from(text), vm.terms.not(is_copy));
    vm.set_pooling(literal, Pooling::Always);
    let unchanged = vm.value(is_literal);
    vm.attach(string, &Identity { pooling: Pooling::Never, unchanged, receiver: literal.into() });
    reply(string)
}

/// The receiver becomes the interned string unless there is one, and the JVM interns strings of its own.
fn intern(vm: &mut Vm, args: &[Value]) -> Step<Reply> {
    let string = vm.non_null(args[0])?;
    let string = origin(vm, string)?;
    let (text, pooling) = (vm.text(string.into())?, vm.identity(string)?.pooling);
    let (interned, taken) = match vm.terms.as_string(text).cloned() {
        _ if pooling == Pooling::Always => return reply(string),
        Some(units) => {
            let id = vm.session.fixed.id(crate::vm::session::Fixed::Literal(units.clone()))?;
            // A proof's state stands for others that may not have loaded the literal.
            let taken = vm.state.heap.get(id).is_some() && !vm.session.mode.is_proof();
            (vm.literal(&units)?, taken)
        }
        None => {
            let interned = vm.string_from(text);
            vm.set_pooling(interned, Pooling::Always);
            (interned, false)
        }
    };
    if !taken && pooling != Pooling::Unknown {
        vm.set_pooling(string, Pooling::Maybe);
    }
    reply(interned)
}
