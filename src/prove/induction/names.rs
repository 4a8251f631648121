//! What the program calls the values at a node, as Java that is valid on the node's line.

use super::node::Node;
use super::snapshot::Place;
use crate::program::Program;
use crate::program::descriptor::{self, Storage};
use crate::program::ir::Reg;
use crate::strategy::{Context, names};
use crate::term::Term;
use crate::vm::{Init, InputType, ObjId, Value};

impl Node {
    /// An expression for the number, text or elements in a place.
    pub fn name(&self, program: &Program, place: Place) -> Option<String> {
        let heap = &self.first.state.heap;
        if let Place::Field(id, slot) = place
            && let Some(Value::Text(_)) = heap.get(id)?.values().get(slot)
        {
            let is_string = program.class(heap.get(id)?.class).name == "java/lang/String";
            return Some(self.object(program, id)?.0 + if is_string { "" } else { ".toString()" });
        }
        let (expression, descriptor) = self.expression(program, place)?;
        match &*descriptor {
            // In a term, a boolean is a number.
            "Z" => Some(format!("({expression} ? 1 : 0)")),
            "[Z" => None,
            _ => Some(expression),
        }
    }

    /// `old(x)` for each input that the program put in a variable `x`, unless it put several there.
    pub fn input_names(&self, cx: &Context) -> Vec<(Term, String)> {
        let (program, inputs) = (&cx.machine.program, &self.first.state.inputs);
        let all: Vec<_> = inputs.iter().map(|read| names::of_input(program, read)).collect();
        let named = inputs.iter().zip(&all).filter_map(|(read, name)| {
            let (Value::Sym(term) | Value::Text(term), site) = (read.value, read.site?) else { return None };
            let is_variable = !name.ends_with([')', ']']) && all.iter().filter(|other| *other == name).count() == 1;
            let is_own = !cx.entry.is_driver(&program.location(site.method, site.pc));
            let is_number_or_text = read.ty != InputType::Primitive(Storage::Boolean);
            (is_variable && is_own && is_number_or_text).then(|| (term, format!("old({name})")))
        });
        named.collect()
    }

    /// An expression with its declared type.
    fn expression(&self, program: &Program, place: Place) -> Option<(String, String)> {
        let state = &self.first.state;
        match place {
            Place::Register(at) => {
                // The variables of the callers are out of scope.
                let frame = state.thread.frames.last()?;
                let register = Reg((at as u32).checked_sub(frame.base)?);
                let variable = program.code(program.method(frame.method)).ok()?.variable(frame.pc, register)?;
                Some((variable.name.clone(), variable.descriptor.clone()))
            }
            Place::Field(id, slot) => {
                let class = state.heap.get(id)?.class;
                let is_static = state.init(class) == Init::Begun(id);
                let field = program.find_field(class, &|it| it.is_static() == is_static && it.slot as usize == slot)?;
                let holder = if is_static { program.class(class).simple_name() } else { self.object(program, id)?.0 };
                field.id.class.is_user().then(|| (format!("{holder}.{}", field.name), field.descriptor.clone()))
            }
            Place::Length(id) => Some((format!("{}.length", self.object(program, id)?.0), "I".into())),
            Place::Elements(id) => self.object(program, id),
            Place::Element(id, index) => {
                let (array, descriptor) = self.object(program, id)?;
                Some((format!("{array}[{index}]"), descriptor.strip_prefix('[')?.into()))
            }
        }
    }

    /// Through a variable that holds it, or else the way that the snapshot came to it.
    fn object(&self, program: &Program, id: ObjId) -> Option<(String, String)> {
        let (state, snapshot) = (&self.first.state, &self.snapshot);
        let holders = state.thread.registers.iter().enumerate();
        let holders = holders.filter(|&(at, &value)| value == id.into() && !snapshot.dead.contains(&at));
        let first = snapshot.objects.iter().find(|object| object.0 == id)?.1;
        let mut places = holders.map(|(at, _)| Place::Register(at)).chain(first).filter(|&place| self.holds(place, id));
        let (expression, declared) = places.find_map(|place| self.expression(program, place))?;
        let class = program.class(state.heap.get(id)?.class);
        match descriptor::class_name(&declared) == class.name || declared == class.name {
            true => Some((expression, declared)),
            false if class.name.starts_with('[') => None,
            false => Some((format!("(({}) {expression})", class.simple_name()), declared)),
        }
    }

    /// False where the place holds one of several objects, as a guard decides.
    fn holds(&self, place: Place, id: ObjId) -> bool {
        let state = &self.first.state;
        let held = match place {
            Place::Register(at) => state.thread.registers.get(at),
            Place::Field(holder, at) | Place::Element(holder, at) => {
                state.heap.get(holder).and_then(|holder| holder.values().get(at))
            }
            Place::Length(_) | Place::Elements(_) => None,
        };
        held == Some(&id.into())
    }
}
