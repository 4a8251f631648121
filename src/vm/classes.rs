//! Classes at run time: initialisation, static fields and `Class` objects.

use super::session::Fixed;
use super::{Attachment, Body, Init, ObjId, Object, OnReturn, Step, Stop, Value, Vm};
use crate::program::{ClassId, Constant, Program, Shape};

/// The class that a `Class` object stands for.
struct Mirrored(ClassId);

impl Attachment for Mirrored {
    fn to_values(&self) -> impl IntoIterator<Item = Value> {
        [Value::Int(self.0.0 as i32)]
    }

    fn from_values(values: &[Value]) -> Option<Self> {
        if let [Value::Int(id)] = *values { Some(Self(ClassId(id as u32))) } else { None }
    }
}

impl Object {
    /// The class that it stands for, if it is a `Class` object.
    pub fn mirrored(&self, program: &Program) -> Option<ClassId> {
        let Mirrored(class) =
            self.attachment(program).filter(|_| program.class(self.class).name == "java/lang/Class")?;
        Some(class)
    }
}

impl Vm<'_> {
    /// The object that holds a class's static fields. If the class must first be initialised, that begins and the
    /// instruction runs again afterwards, so call it before changing the state.
    #[inline]
    pub fn initialised(&mut self, class: ClassId) -> Step<ObjId> {
        if self.has_threads() && class.is_user() {
            self.await_class(class)?;
        }
        match self.state.init(class) {
            Init::Begun(statics) => Ok(statics),
            _ => self.initialise(class),
        }
    }

    #[inline(never)]
    fn initialise(&mut self, class: ClassId) -> Step<ObjId> {
        if self.state.init(class) == Init::Failed {
            let refuse = self.method_named("cupper/models/Classes.refuse", 1)?.id;
            self.push_frame(refuse, &[Value::Int(class.0 as i32)], OnReturn::Retry)?;
            return Err(Stop::Redirected);
        }
        if let Some(statics) = self.initialise_without_code(class)? {
            return Ok(statics);
        }
        self.prepare(class)?;
        self.push_frame(self.session.known.initialise, &[Value::Int(class.0 as i32)], OnReturn::Retry)?;
        if self.has_threads() {
            self.hold_class(class, self.state.thread.frames.len());
        }
        Err(Stop::Redirected)
    }

    /// Initialises a class if that runs no code.
    pub fn initialise_without_code(&mut self, class: ClassId) -> Step<Option<ObjId>> {
        match self.state.init(class) {
            Init::Begun(statics) => return Ok(Some(statics)),
            Init::NotBegun if self.program.class(class).initialiser().is_none() => {}
            _ => return Ok(None),
        }
        for parent in self.program.initialised_before(class) {
            if self.is_late(parent) || self.initialise_without_code(parent)?.is_none() {
                return Ok(None);
            }
        }
        self.prepare(class).map(Some)
    }

    /// Gives the static fields their zeros and constants, and marks the initialisation as begun.
    fn prepare(&mut self, id: ClassId) -> Step<ObjId> {
        let class = self.program.class(id);
        let mut fields: smallvec::SmallVec<_> =
            class.static_slots.iter().map(|&storage| Value::zero(storage)).collect();
        for field in &class.fields {
            let value = match class.constant_value(field) {
                Some(Constant::Int(value)) => Value::Int(value),
                Some(Constant::Long(value)) => Value::Long(value),
                Some(Constant::Float(value)) => Value::Float(value),
                Some(Constant::Double(value)) => Value::Double(value),
                Some(Constant::Text(units)) => self.literal(&units.into())?.into(),
                _ => continue,
            };
            fields[field.slot as usize] = value;
        }
        let statics = self.session.fixed.id(Fixed::Statics(id))?;
        self.state.heap.put(statics, Object { class: id, hash: 0, body: Body::Fields(fields) });
        self.state.set_init(id, Init::Begun(statics));
        Ok(statics)
    }

    /// The holder and slot of a static field, its class initialised.
    pub fn static_field(&mut self, class: &str, name: &str) -> Step<(ObjId, usize)> {
        let field =
            self.program.find_field(self.program.load(class)?, &|field| field.name == name && field.is_static());
        let field = field.ok_or_else(|| Stop::unsupported(format!("this JDK's {class} has no field {name}")))?;
        Ok((self.initialised(field.id.class)?, field.slot as usize))
    }

    /// The `Class` object.
    pub fn mirror(&mut self, id: ClassId) -> Step<ObjId> {
        let mirror = self.session.fixed.id(Fixed::Mirror(id))?;
        if self.state.heap.get(mirror).is_some() {
            return Ok(mirror);
        }
        let class = self.program.class(id);
        let component = match class.shape {
            Shape::Array { element, .. } => self.mirror(element)?,
            _ => ObjId::NULL,
        };
        let mut object = self.blank(self.session.known.class);
        // Newer JDKs keep in fields what older ones ask the VM for.
        let given = [
            ("componentType", component.into()),
            ("primitive", (class.shape == Shape::Primitive).into()),
            ("modifiers", Value::Int(self.modifiers(id))),
        ];
        for (name, value) in given {
            if let Ok(slot) = self.slot_named(object.class, name) {
                object.values_mut()[slot] = value;
            }
        }
        object.attach(self.program, &Mirrored(id));
        self.state.heap.put(mirror, object);
        Ok(mirror)
    }

    /// As `Class.getModifiers` gives them.
    pub fn modifiers(&self, id: ClassId) -> i32 {
        const VISIBILITY: i32 = 0x7;
        const SUPER: i32 = 0x20;
        let class = self.program.class(id);
        let own = i32::from(class.nesting().map_or(class.flags, |nesting| nesting.flags).0) & !SUPER;
        match class.shape {
            Shape::Array { element, .. } => own & !VISIBILITY | self.modifiers(element) & VISIBILITY,
            _ => own,
        }
    }

    /// The class that a `Class` object stands for; null throws.
    pub fn mirrored(&mut self, mirror: Value) -> Step<ClassId> {
        let mirror = self.non_null(mirror)?;
        self.object(mirror)?.mirrored(self.program).ok_or_else(|| self.ill_typed())
    }
}
