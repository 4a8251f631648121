//! What a proof needs of strings at a loop head: one form however many rounds have passed.

use super::builder;
use super::identity::Pooling;
use crate::job::Property;
use crate::vm::{Machine, ObjId, Object, Step, Value, Vm};

impl Vm<'_> {
    /// Puts a builder or a symbolic string in term form. It forgets the capacity, and which string it may be the same
    /// object as. Any other object is left alone.
    pub fn loosen_text(&mut self, id: ObjId) -> Step<()> {
        if self.is_string(id) {
            if self.forget_receiver(id)? {
                self.set_pooling(id, Pooling::Unknown);
            }
            // Without a `value` its constructor is still running.
            // Two versions' strings must have one form, to be seen to agree.
            let is_compared = self.session.property == Property::SameBehaviour;
            if self.storage_of(id)?.0 != Value::NULL && (is_compared || !self.all_concrete(&[id.into()])) {
                let text = self.text(id.into())?;
                self.set_slot(id, self.session.known.string_value, Value::Text(text))?;
            }
        } else if builder::is_text(self, id)? && self.storage_of(id)?.0 != Value::NULL {
            let (text, lost) = (self.text(id.into())?, self.terms.int(builder::LOST));
            builder::assign(self, id, text, lost)?;
        }
        Ok(())
    }
}

impl Machine {
    /// The slot of a builder in term form that only repeats the length of its text.
    pub fn length_slot(&self, object: &Object) -> Option<usize> {
        object.values().iter().find(|value| matches!(value, Value::Text(_)))?;
        Some(self.program.find_field(object.class, &|field| field.name == "count")?.slot as usize)
    }
}
