//! What a model keeps about an object beyond its declared fields.
//!
//! An attachment is stored as further fields, so whatever walks, merges or copies objects handles it with no code of
//! its own. The objects of one class have attachments of one type.

use smallvec::SmallVec;

use super::{Body, ObjId, Object, Step, Value, Vm};
use crate::program::Program;

pub trait Attachment: Sized {
    fn to_values(&self) -> impl IntoIterator<Item = Value>;
    /// After a merge or a proof's generalisation, a number may come back symbolic and a reference guarded.
    fn from_values(values: &[Value]) -> Option<Self>;
}

/// Declares an attachment that is one value.
macro_rules! attachment {
    ($(#[$comment:meta])* $visibility:vis struct $name:ident;) => {
        $(#[$comment])*
        $visibility struct $name(pub $crate::vm::Value);

        impl $crate::vm::Attachment for $name {
            fn to_values(&self) -> impl IntoIterator<Item = $crate::vm::Value> {
                [self.0]
            }

            fn from_values(values: &[$crate::vm::Value]) -> Option<Self> {
                values.first().copied().map(Self)
            }
        }
    };
}
pub(super) use attachment;

impl Object {
    pub fn attachment<T: Attachment>(&self, program: &Program) -> Option<T> {
        let Body::Fields(fields) = &self.body else { return None };
        T::from_values(fields.get(program.class(self.class).instance_slots.len()..)?)
    }

    /// Replaces what it had. An array has no room for one.
    pub fn attach(&mut self, program: &Program, attachment: &impl Attachment) {
        if let Some(fields) = self.declared_fields(program) {
            fields.extend(attachment.to_values());
        }
    }

    /// Drops the attachment.
    fn declared_fields(&mut self, program: &Program) -> Option<&mut SmallVec<[Value; 4]>> {
        let Body::Fields(fields) = &mut self.body else { return None };
        fields.truncate(program.class(self.class).instance_slots.len());
        Some(fields)
    }
}

impl Vm<'_> {
    pub fn attachment<T: Attachment>(&self, id: ObjId) -> Step<Option<T>> {
        Ok(self.object(id)?.attachment(self.program))
    }

    pub fn attach(&mut self, id: ObjId, attachment: &impl Attachment) {
        if let Some(object) = self.state.heap.get_mut(id) {
            object.attach(self.program, attachment);
        }
    }

    pub fn detach(&mut self, id: ObjId) {
        if let Some(object) = self.state.heap.get_mut(id) {
            object.declared_fields(self.program);
        }
    }
}
