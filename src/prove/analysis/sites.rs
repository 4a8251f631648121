//! Abstract objects: where each comes from, and what type it has.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::analyser::Analyser;
use super::domain::{AbstractState, Object, Poly, Target, Value};
use super::library;
use super::open::Input;
use crate::program::descriptor::Storage;
use crate::program::ir::Pc;
use crate::program::{ClassId, Flags, MethodId, Shape};

/// A chain of calls from the entry or from a class initialiser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Context(usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Allocated(Context, Pc),
    /// Holds the static fields of the class.
    Statics,
    Literal(Arc<[u16]>),
    /// The `Class` object of a class.
    Mirror(ClassId),
    /// Any instance that a summarised method returns; its fields are unknown.
    Library,
    /// A throwable from the JVM or a summarised method, of the class or one of the JDK's subclasses of it.
    Raised,
    /// In the open world, an object that other code can reach.
    Input(Input),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub class: ClassId,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Sites {
    sites: Vec<Site>,
    numbers: FxHashMap<Site, usize>,
    /// The caller of each context but the default one.
    callers: Vec<Context>,
    contexts: FxHashMap<(Context, Pc, MethodId), Context>,
}

impl Sites {
    pub fn object(&mut self, class: ClassId, origin: Origin) -> Object {
        Object::latest(*self.numbers.entry(Site { class, origin }).or_insert_with_key(|site| {
            self.sites.push(site.clone());
            self.sites.len() - 1
        }))
    }

    pub fn raised(&mut self, class: ClassId) -> Object {
        self.object(class, Origin::Raised).older()
    }

    pub fn of(&self, object: Object) -> &Site {
        &self.sites[object.site()]
    }

    pub fn all(&self) -> &[Site] {
        &self.sites
    }

    pub fn enter(&mut self, caller: Context, pc: Pc, callee: MethodId) -> Context {
        *self.contexts.entry((caller, pc, callee)).or_insert_with(|| {
            self.callers.push(caller);
            Context(self.callers.len())
        })
    }

    /// Whether `object` is allocated in `context` or by what it calls.
    pub fn is_within(&self, object: Object, context: Context) -> bool {
        let Origin::Allocated(start, _) = self.of(object).origin else { return false };
        let caller = |callee: &Context| callee.0.checked_sub(1).map(|index| self.callers[index]);
        std::iter::successors(Some(start), caller).any(|ancestor| ancestor == context)
    }
}

impl Analyser<'_> {
    /// The latest object of a class that the current instruction allocates.
    pub fn here(&mut self, class: ClassId) -> Object {
        let (context, pc) = self.stack.last().map_or_else(Default::default, |frame| (frame.context, frame.pc));
        self.sites.object(class, Origin::Allocated(context, pc))
    }

    /// An instance with the default value in each field.
    pub fn allocate(&mut self, state: &mut AbstractState, class: ClassId) -> Value {
        let linked = self.program.class(class);
        let object = self.here(class);
        let cells = if self.is_container(object) {
            Self::container_cells()
        } else if library::is_opaque(&linked.name) {
            vec![Value::Unknown; 2]
        } else {
            let fields = linked.instance_slots.iter().map(|&slot| Value::zero(slot));
            [Value::Unknown].into_iter().chain(fields).chain(self.link_cells(class)).collect()
        };
        state.allocate(object, cells)
    }

    pub fn allocate_array(
        &mut self,
        state: &mut AbstractState,
        class: ClassId,
        length: Value,
        elements: Value,
    ) -> Value {
        state.allocate(self.here(class), array_cells(length, elements))
    }

    /// An array of `class` with a length for each of its outer dimensions.
    pub fn allocate_arrays(&mut self, state: &mut AbstractState, class: ClassId, lengths: &[Poly]) -> Value {
        let element = |&class: &ClassId| self.element(class).map(|element| element.0);
        let classes: Vec<_> = std::iter::successors(Some(class), element).take(lengths.len()).collect();
        let innermost = classes.last().and_then(|&class| self.element(class));
        let mut elements = innermost.map_or(Value::Unknown, |element| Value::zero(element.1));
        for (&class, length) in classes.iter().zip(lengths).skip(1).rev() {
            let rows = self.here(class).older();
            state.absorb(rows, array_cells(Value::Int(length.clone()), elements));
            elements = Value::Refs(Target::of(rows));
        }
        self.allocate_array(state, class, Value::Int(lengths[0].clone()), elements)
    }

    pub fn element(&self, array: ClassId) -> Option<(ClassId, Storage)> {
        match self.program.class(array).shape {
            Shape::Array { element, storage } => Some((element, storage)),
            _ => None,
        }
    }

    /// Whether `object` is an instance of `class`; `None` if it may or may not be.
    pub fn is_instance(&self, object: Object, class: ClassId) -> Option<bool> {
        if !self.has_exact_class(object) {
            return self.is_inexact_instance(object, class);
        }
        let (program, site) = (self.program, self.sites.of(object));
        let is = program.is_subtype(site.class, class);
        let below = || program.is_subtype(class, site.class) || program.class(class).is_interface();
        (is || !self.is_open(object) || class.is_user() || !below()).then_some(is)
    }

    /// Whether the object may be of one of the JDK's subclasses of its site's class.
    pub fn is_open(&self, object: Object) -> bool {
        let site = self.sites.of(object);
        site.origin == Origin::Raised
            || site.origin == Origin::Library && self.program.class(site.class).flags.has(Flags::ABSTRACT)
    }

    pub fn may_be(&self, state: &AbstractState, value: &Value, class: ClassId) -> bool {
        let may = |&object: &Object| self.is_instance(object, class) != Some(false);
        state.target(value).is_none_or(|target| target.objects.iter().any(may))
    }

    /// Whether two abstract objects of this class may be one object at run time, as cached boxes and strings are.
    pub fn is_shareable(&self, object: Object) -> bool {
        let site = self.sites.of(object);
        let name = &self.program.class(site.class).name;
        name == "java/lang/String" || Storage::of_box(name).is_some() || site.origin == Origin::Library
    }
}

pub fn array_cells(length: Value, elements: Value) -> Vec<Value> {
    vec![length, Value::int(0), Value::Empty, elements]
}
