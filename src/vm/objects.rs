//! Instances: allocation, fields, identity, and the strings that the interpreter makes and reads.

use std::sync::Arc;

use super::session::Fixed;
use super::{Array, Body, Machine, ObjId, Object, Step, Stop, Value, Vm, models};
use crate::job::meter;
use crate::program::ClassId;
use crate::term::Term;

/// The value of `String.coder` with compact strings off.
const UTF16: i32 = 1;

impl Machine {
    /// Whether an object is a string literal or its array, as loading the literal again would give it. A state is the
    /// same with it and without it.
    pub fn is_plain_literal(&self, id: ObjId, object: &Object) -> bool {
        let known = self.session.known;
        let is_string =
            object.class == known.string && self.session.fixed.get(&Fixed::Statics(known.string)) != Some(id);
        id < ObjId::FIRST_DYNAMIC && object.hash == 0 && (is_string || object.class == known.bytes)
    }
}

impl Vm<'_> {
    #[inline]
    pub fn object(&self, id: ObjId) -> Step<&Object> {
        self.state.heap.get(id).ok_or_else(|| self.ill_typed())
    }

    #[inline]
    pub fn class_of(&self, id: ObjId) -> Step<ClassId> {
        Ok(self.object(id)?.class)
    }

    /// The object that a model's argument names; null throws.
    pub fn non_null(&mut self, value: Value) -> Step<ObjId> {
        let id = self.reference(value)?;
        if id.is_null() { Err(self.throw("java/lang/NullPointerException", None)) } else { Ok(id) }
    }

    #[inline]
    pub fn blank(&self, class: ClassId) -> Object {
        let fields = self.program.class(class).instance_slots.iter().map(|&storage| Value::zero(storage));
        Object { class, hash: 0, body: Body::Fields(fields.collect()) }
    }

    /// An instance with every field zero. The class is not initialised.
    pub fn allocate(&mut self, class: ClassId) -> ObjId {
        self.state.heap.add(self.blank(class))
    }

    /// A field's value as it is stored, so possibly [`Value::Text`].
    #[inline]
    pub fn slot(&self, id: ObjId, slot: usize) -> Step<Value> {
        match self.state.heap.get(id) {
            Some(Object { body: Body::Fields(fields), .. }) if slot < fields.len() => Ok(fields[slot]),
            _ => Err(self.ill_typed()),
        }
    }

    #[inline]
    pub fn set_slot(&mut self, id: ObjId, slot: usize, value: Value) -> Step<()> {
        match self.state.heap.get_mut(id) {
            Some(Object { body: Body::Fields(fields), .. }) if slot < fields.len() => fields[slot] = value,
            _ => return Err(self.ill_typed()),
        }
        Ok(())
    }

    /// The slot of an instance field that the JDK declares.
    pub fn slot_named(&self, class: ClassId, name: &str) -> Step<usize> {
        let field = self.program.find_field(class, &|f| f.name == name && !f.is_static() && !f.id.class.is_user());
        let missing =
            || Stop::unsupported(format!("this JDK's {} has no field {name}", self.program.class(class).name));
        field.map(|field| field.slot as usize).ok_or_else(missing)
    }

    pub fn field(&self, id: ObjId, name: &str) -> Step<Value> {
        self.slot(id, self.slot_named(self.class_of(id)?, name)?)
    }

    pub fn set_field(&mut self, id: ObjId, name: &str, value: impl Into<Value>) -> Step<()> {
        self.set_slot(id, self.slot_named(self.class_of(id)?, name)?, value.into())
    }

    /// The condition that a reference names an instance of `class`; for null it is `null`.
    pub fn is_instance(&mut self, value: Value, class: ClassId, null: bool) -> Step<Term> {
        self.refers_to(value, |vm, id| {
            let passes = if id.is_null() { null } else { vm.program.is_subtype(vm.class_of(id)?, class) };
            Ok(vm.terms.bool(passes))
        })
    }

    /// The condition `a == b`.
    pub fn same_reference(&mut self, a: Value, b: Value) -> Step<Term> {
        let same = |vm: &mut Self, a: ObjId, b: ObjId| {
            if a == b || a.is_null() || b.is_null() || vm.class_of(a)? != vm.class_of(b)? {
                return Ok(vm.terms.bool(a == b));
            }
            models::same_object(vm, a, b)
        };
        match (a, b) {
            (Value::Ref(a), Value::Ref(b)) => same(self, a, b),
            _ if a == b => Ok(self.terms.bool(true)),
            _ => self.refers_to(a, |vm, a| vm.refers_to(b, |vm, b| same(vm, a, b))),
        }
    }

    fn string_object(&self, value: Value) -> Object {
        let known = self.session.known;
        let mut string = self.blank(known.string);
        string.values_mut()[known.string_value] = value;
        string.values_mut()[known.string_coder] = Value::Int(UTF16);
        string
    }

    /// The `byte[]` in which the JDK keeps these characters, low byte first.
    pub fn utf16_bytes(&self, units: &[u16]) -> Object {
        meter::allocate::<[Value; 2]>(units.len());
        let bytes = units.iter().flat_map(|unit| unit.to_le_bytes()).map(|byte| Value::Int((byte as i8).into()));
        let array = Array { length: Value::Int(2 * units.len() as i32), known: bytes.collect(), rest: None };
        Object { class: self.session.known.bytes, hash: 0, body: Body::Array(array) }
    }

    /// A new string around a `byte[]` or a [`Value::Text`].
    pub fn string_around(&mut self, value: Value) -> ObjId {
        self.state.heap.add(self.string_object(value))
    }

    pub fn new_string(&mut self, units: &[u16]) -> ObjId {
        let bytes = self.state.heap.add(self.utf16_bytes(units));
        self.string_around(bytes.into())
    }

    pub fn new_str(&mut self, text: &str) -> ObjId {
        self.new_string(&text.encode_utf16().collect::<Vec<_>>())
    }

    /// The interned string with these characters.
    pub fn literal(&mut self, units: &Arc<[u16]>) -> Step<ObjId> {
        let id = self.session.fixed.id(Fixed::Literal(units.clone()))?;
        if self.state.heap.get(id).is_none() {
            let bytes = ObjId(id.0 + 1);
            self.state.heap.put(bytes, self.utf16_bytes(units));
            self.state.heap.put(id, self.string_object(bytes.into()));
        }
        Ok(id)
    }

    /// The characters of a string, if they are all concrete.
    pub fn concrete_units(&self, string: ObjId) -> Option<Vec<u16>> {
        let known = self.session.known;
        let object = self.state.heap.get(string).filter(|object| object.class == known.string)?;
        let bytes = match object.values()[known.string_value] {
            Value::Ref(bytes) => self.array(bytes).ok()?,
            Value::Text(text) => {
                let units = self.terms.as_string(text)?;
                meter::allocate::<u16>(units.len());
                return Some(units.to_vec());
            }
            _ => return None,
        };
        let Value::Int(length) = bytes.length else { return None };
        // Most strings that are not concrete show it at once, and cost nothing.
        if length > 0 && bytes.known.first().map_or(bytes.rest.is_some(), |byte| !byte.is_concrete()) {
            return None;
        }
        meter::allocate::<u8>(length as usize);
        meter::scan(length as usize);
        let byte = |index: usize| match bytes.known.get(index) {
            Some(&Value::Int(byte)) => Some(byte as u8),
            None if bytes.rest.is_none() => Some(0),
            _ => None,
        };
        (0..length as usize / 2)
            .map(|index| Some(u16::from_le_bytes([byte(2 * index)?, byte(2 * index + 1)?])))
            .collect()
    }

    /// A string argument that a model needs concrete, such as the name of a class; null throws.
    pub fn concrete_str(&mut self, value: Value) -> Step<String> {
        let string = self.non_null(value)?;
        let symbolic = || Stop::unsupported(format!("{} with a symbolic string", self.program.describe(self.callee)));
        self.concrete_units(string).map(|units| String::from_utf16_lossy(&units)).ok_or_else(symbolic)
    }
}
