//! A run as a test writes it: with a variable for the receiver and each other object, to look at after the call.

use rustc_hash::FxHashSet;

use super::api::{Api, is_logger, is_value};
use super::{Entry, source};
use crate::job::Input;
use crate::program::ir::{FieldRef, Insn};
use crate::program::{Field, Flags, MethodId, Program, Site, descriptor};
use crate::vm::{State, Value};

const TRANSIENT: u16 = 0x80;

pub struct Script {
    /// The statements before the call.
    pub setup: Vec<String>,
    /// The type and the name of each variable that the call is given.
    pub operands: Vec<(String, String)>,
    /// Without a semicolon.
    pub call: String,
    /// The erased type of the call, or `void`.
    pub result: String,
}

impl Entry {
    /// `None` for a `main`, and for an entry that only reflection can call.
    pub fn script(&self, program: &Program, inputs: &[Input]) -> Option<Script> {
        let driver = self.driver().filter(|driver| {
            self.is_driven() && !driver.plan.is_reflective && driver.plan.comparison.is_none() && !self.is_about_class
        })?;
        let entry = program.method(self.target);
        let api = Api::new(program, entry);
        let result = match entry.signature().result {
            None if entry.name == "<init>" => api.spell(entry.id.class)?,
            None => "void".into(),
            Some(descriptor) => api.spell_descriptor(descriptor)?,
        };
        let (printed, operands) = driver.story(inputs).print_with_variables();
        Some(Script { setup: printed.setup, operands, call: printed.call, result })
    }

    /// Whether a run changes static state, or reads some that a client can change. Tests run in any order in one JVM, so
    /// it then makes no good test. `uses` are its instructions that name a static field.
    pub fn shares_statics(&self, program: &Program, state: &State, uses: &FxHashSet<Site>) -> bool {
        let can_change = self.driver().is_some_and(|driver| !driver.plan.static_steps.is_empty());
        // The driver's first input decides whether it begins with a step on static state.
        let takes_step = can_change && state.inputs.iter().next().is_some_and(|read| read.value != Value::Int(0));
        let shares = |&site: &Site| match program.instruction(site) {
            Some(insn) if insn.field().is_some_and(|field| field.class.contains(source::CLASS)) => false,
            // A hidden class keeps the one instance of a lambda that captures nothing.
            _ if program.class(site.method.class).hidden || program.method(site.method).name == "<clinit>" => false,
            Some(Insn::GetStatic { field, .. }) => can_change && !is_constant(program, site, field),
            _ => true,
        };
        takes_step || uses.iter().any(shares)
    }

    /// The driver's method that calls the entry, once the earlier calls are made.
    pub fn calling_method(&self, program: &Program) -> Option<MethodId> {
        let class = program.load(&self.class.replace('.', "/")).ok().filter(|_| self.has_driver())?;
        program.class(class).methods.iter().find(|method| method.name == source::CALL).map(|method| method.id)
    }
}

/// An array in a final field is taken for a table.
fn is_constant(program: &Program, site: Site, field: &FieldRef) -> bool {
    let resolved = program.resolve_field(site.method.class, field);
    resolved.is_ok_and(|(id, _)| program.field(id).flags.has(Flags::FINAL))
        && (field.descriptor.starts_with('[') || is_unchanging(program, &field.descriptor))
}

/// A transient field of one of the program's classes is taken for a cache.
fn is_unchanging(program: &Program, descriptor: &str) -> bool {
    let class_of = |descriptor: &str| program.load(descriptor::class_name(descriptor)).ok().map(|id| program.class(id));
    let is_fixed = |field: &Field| {
        field.is_static()
            || field.flags.has(Flags::FINAL | TRANSIENT) && class_of(&field.descriptor).is_some_and(is_value)
    };
    class_of(descriptor).is_some_and(|class| {
        let is_plain = class.id.is_user() && !class.flags.has(Flags::ABSTRACT);
        is_value(class)
            || is_logger(class)
            || class.flags.has(Flags::ENUM)
            || is_plain && program.lineage(class.id).flat_map(|class| &class.fields).all(is_fixed)
    })
}
