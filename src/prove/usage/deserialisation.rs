//! The protected members that an abstract class has only so that its subclasses can be deserialised.

use super::Usage;
use crate::entry::leaves_work_to_subclass;
use crate::job::Assumption;
use crate::program::ir::Insn;
use crate::program::{Class, Flags, Method};

impl Usage<'_> {
    /// Whether a method is a constructor that leaves its object empty, or a plain setter that fills such an object.
    pub(super) fn is_for_deserialisation(&self, method: &Method) -> bool {
        let class = self.program.class(method.id.class);
        let is_setter = || {
            let only_stores = |insn: &Insn| {
                matches!(insn, Insn::PutField { .. } | Insn::Move { .. } | Insn::Check(_) | Insn::Return(None))
            };
            method.descriptor.ends_with(";)V")
                && self.code(method.id).is_some_and(|it| it.insns.iter().all(only_stores))
        };
        let is_it = method.flags.has(Flags::PROTECTED)
            && !self.is_in_clients_package(class)
            && self
                .empty_constructor(class)
                .is_some_and(|it| it.id == method.id || method.name != "<init>" && is_setter());
        if is_it {
            self.rely_on(Assumption::NoSerialConstructors);
        }
        is_it
    }

    fn empty_constructor<'c>(&self, class: &'c Class) -> Option<&'c Method> {
        let (program, constructor) = (self.program, class.method("<init>", "()V")?);
        let serialisable = program.load("java/io/Serializable").ok()?;
        let is_full = |it: &Method| {
            it.name == "<init>" && it.id != constructor.id && it.flags.has(Flags::PUBLIC | Flags::PROTECTED)
        };
        let is_it = class.flags.has(Flags::ABSTRACT)
            && constructor.flags.has(Flags::PROTECTED)
            && leaves_work_to_subclass(program, constructor)
            && self.subtypes(class.id).iter().any(|&subclass| program.is_subtype(subclass, serialisable))
            && class.methods.iter().any(is_full);
        is_it.then_some(constructor)
    }
}
