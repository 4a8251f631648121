//! Linked classes and their members.

use std::sync::OnceLock;

use super::Linked;
pub use super::classfile::Constant;
use super::classfile::{Attribute, ClassFile};
use super::descriptor::{Signature, Storage};
use super::ir::{Code, Pc};

/// Even for the JDK's classes, odd for a job's own; small enough to index a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ClassId(pub u32);

impl ClassId {
    /// Whether the class is the program's own, and not the JDK's or a model.
    pub fn is_user(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MethodId {
    pub class: ClassId,
    pub index: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FieldId {
    pub class: ClassId,
    pub index: u32,
}

/// An instruction of a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    pub method: MethodId,
    pub pc: Pc,
}

/// Access and property flags (JVMS 4.1, 4.5, 4.6).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Flags(pub u16);

impl Flags {
    pub const PUBLIC: u16 = 0x1;
    pub const PRIVATE: u16 = 0x2;
    pub const PROTECTED: u16 = 0x4;
    pub const STATIC: u16 = 0x8;
    pub const FINAL: u16 = 0x10;
    pub const SYNCHRONIZED: u16 = 0x20;
    pub const VOLATILE: u16 = 0x40;
    pub const NATIVE: u16 = 0x100;
    pub const INTERFACE: u16 = 0x200;
    pub const ABSTRACT: u16 = 0x400;
    pub const SYNTHETIC: u16 = 0x1000;
    pub const ENUM: u16 = 0x4000;

    /// Whether any of `flags` is set.
    pub fn has(self, flags: u16) -> bool {
        self.0 & flags != 0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Object,
    Array {
        element: ClassId,
        storage: Storage,
    },
    /// Also `void`.
    Primitive,
}

pub struct Class {
    pub id: ClassId,
    /// `java/lang/String`, `[I` or `int`.
    pub name: String,
    pub flags: Flags,
    pub shape: Shape,
    pub superclass: Option<ClassId>,
    pub interfaces: Vec<ClassId>,
    /// Every class and interface above this one, and then itself. They are in the order of their names, since that
    /// of their ids depends on what earlier jobs loaded.
    pub supertypes: Vec<ClassId>,
    pub fields: Vec<Field>,
    pub methods: Vec<Method>,
    /// The slots of an instance, inherited ones first.
    pub instance_slots: Vec<Storage>,
    pub static_slots: Vec<Storage>,
    /// Made for an `invokedynamic` site or written as a model: left out of stack traces.
    pub hidden: bool,
    /// The file that messages name.
    pub path: String,
    pub file: ClassFile,
    pub(super) verified: OnceLock<Linked<()>>,
}

pub struct Field {
    pub id: FieldId,
    pub name: String,
    pub descriptor: String,
    pub flags: Flags,
    pub storage: Storage,
    /// The index among the instance's slots, or the class's static ones.
    pub slot: u32,
    pub attributes: Vec<Attribute>,
}

pub struct Method {
    pub id: MethodId,
    pub name: String,
    pub descriptor: String,
    pub flags: Flags,
    pub attributes: Vec<Attribute>,
    /// Where the interpreter remembers which model, if any, stands for this method.
    pub model: OnceLock<Option<u32>>,
    /// The same for its contract.
    pub contract: OnceLock<Option<u32>>,
    pub(super) code: OnceLock<Linked<Code>>,
}

/// A class's own entry in its `InnerClasses` attribute.
pub struct Nesting {
    /// `None` for local and anonymous classes.
    pub outer: Option<String>,
    /// `None` for anonymous classes.
    pub simple_name: Option<String>,
    pub flags: Flags,
}

impl Class {
    /// As `Class.getName` gives it.
    pub fn binary_name(&self) -> String {
        self.name.replace('/', ".")
    }

    pub fn package(&self) -> &str {
        self.name.rsplit_once('/').map_or("", |(package, _)| package)
    }

    /// The name of the jar that it comes from.
    pub fn jar(&self) -> Option<&str> {
        self.path.rsplit_once("!/").map(|(jar, _)| jar)
    }

    pub fn is_interface(&self) -> bool {
        self.flags.has(Flags::INTERFACE)
    }

    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods.iter().find(|method| method.name == name && method.descriptor == descriptor)
    }

    pub fn initialiser(&self) -> Option<&Method> {
        self.method("<clinit>", "()V")
    }

    pub fn source_file(&self) -> Option<String> {
        self.file.name(self.file.attribute("SourceFile")?.u16().ok()?).ok()
    }

    /// The `ConstantValue` that a static field holds before the initialiser runs.
    pub fn constant_value(&self, field: &Field) -> Option<Constant> {
        let mut reader = self.file.attribute_in(&field.attributes, "ConstantValue").filter(|_| field.is_static())?;
        self.file.constant(reader.u16().ok()?).ok()
    }

    pub fn nesting(&self) -> Option<Nesting> {
        let file = &self.file;
        let rows = file.attribute("InnerClasses")?.list(|row| Ok([row.u16()?, row.u16()?, row.u16()?, row.u16()?]));
        let [_, outer, name, flags] =
            rows.ok()?.into_iter().find(|row| file.class(row[0]).is_ok_and(|inner| inner == self.name))?;
        Some(Nesting { outer: file.class(outer).ok(), simple_name: file.name(name).ok(), flags: Flags(flags) })
    }

    /// Of a class that is no array, as `Class.getSimpleName` gives it.
    pub fn simple_name(&self) -> String {
        match self.nesting() {
            Some(nesting) => nesting.simple_name.unwrap_or_default(),
            None => self.name.rsplit('/').next().unwrap_or_default().into(),
        }
    }
}

impl Field {
    pub fn is_static(&self) -> bool {
        self.flags.has(Flags::STATIC)
    }
}

impl Method {
    pub fn is_static(&self) -> bool {
        self.flags.has(Flags::STATIC)
    }

    pub fn has_code(&self) -> bool {
        !self.flags.has(Flags::NATIVE | Flags::ABSTRACT)
    }

    pub fn signature(&self) -> Signature<'_> {
        // The loader has checked the descriptor.
        Signature::parse(&self.descriptor).unwrap_or_default()
    }
}
