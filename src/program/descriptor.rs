//! Field and method descriptors (JVMS 4.3).

use super::ir::Ty;

/// What a field, parameter or array element holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Long,
    Float,
    Double,
    Ref,
}

/// Each primitive type with its descriptor, its keyword and its box.
const PRIMITIVES: [(Storage, &str, &str, &str); 8] = [
    (Storage::Boolean, "Z", "boolean", "java/lang/Boolean"),
    (Storage::Byte, "B", "byte", "java/lang/Byte"),
    (Storage::Char, "C", "char", "java/lang/Character"),
    (Storage::Short, "S", "short", "java/lang/Short"),
    (Storage::Int, "I", "int", "java/lang/Integer"),
    (Storage::Long, "J", "long", "java/lang/Long"),
    (Storage::Float, "F", "float", "java/lang/Float"),
    (Storage::Double, "D", "double", "java/lang/Double"),
];

impl Storage {
    /// Of a well-formed field descriptor.
    pub fn of(descriptor: &str) -> Self {
        PRIMITIVES.iter().find(|row| row.1 == descriptor).map_or(Self::Ref, |row| row.0)
    }

    pub fn of_keyword(keyword: &str) -> Option<Self> {
        PRIMITIVES.iter().find(|row| row.2 == keyword).map(|row| row.0)
    }

    pub fn of_box(class: &str) -> Option<Self> {
        PRIMITIVES.iter().find(|row| row.3 == class).map(|row| row.0)
    }

    pub fn descriptor(self) -> &'static str {
        PRIMITIVES.get(self as usize).map_or("Ljava/lang/Object;", |row| row.1)
    }

    pub fn keyword(self) -> &'static str {
        PRIMITIVES.get(self as usize).map_or("Object", |row| row.2)
    }

    pub fn box_class(self) -> &'static str {
        PRIMITIVES.get(self as usize).map_or("java/lang/Object", |row| row.3)
    }

    /// The type it has in a register.
    pub fn is_narrow(self) -> bool {
        matches!(self, Self::Boolean | Self::Byte | Self::Char | Self::Short)
    }

    pub fn ty(self) -> Ty {
        match self {
            Self::Long => Ty::Long,
            Self::Float => Ty::Float,
            Self::Double => Ty::Double,
            Self::Ref => Ty::Ref,
            _ => Ty::Int,
        }
    }
}

/// Splits the field descriptor at the start of `text` from the rest.
fn split_field(text: &str) -> Option<(&str, &str)> {
    let element = text.trim_start_matches('[');
    let dimensions = text.len() - element.len();
    let is_identifier = |part: &str| !part.is_empty() && !part.contains(['[', '.']);
    let length = match element.bytes().next()? {
        b'L' => element.find(';').filter(|&end| element[1..end].split('/').all(is_identifier))? + 1,
        b'Z' | b'B' | b'C' | b'S' | b'I' | b'J' | b'F' | b'D' => 1,
        _ => return None,
    };
    (dimensions <= 255).then(|| text.split_at(dimensions + length))
}

pub fn is_field(descriptor: &str) -> bool {
    split_field(descriptor).is_some_and(|(_, rest)| rest.is_empty())
}

/// The field descriptors inside a method descriptor.
#[derive(Default)]
pub struct Signature<'a> {
    pub parameters: Vec<&'a str>,
    /// `None` for `void`.
    pub result: Option<&'a str>,
}

impl<'a> Signature<'a> {
    pub fn parse(descriptor: &'a str) -> Option<Self> {
        let mut rest = descriptor.strip_prefix('(')?;
        let mut parameters = Vec::new();
        while !rest.starts_with(')') {
            let (parameter, after) = split_field(rest)?;
            parameters.push(parameter);
            rest = after;
        }
        let result = Some(&rest[1..]).filter(|&result| result != "V");
        (parameters.len() <= 255 && result.is_none_or(is_field)).then_some(Self { parameters, result })
    }
}

/// The name under which the type of a field descriptor is loaded: `java/lang/String`, `[I` or `int`.
pub fn class_name(descriptor: &str) -> &str {
    match Storage::of(descriptor) {
        Storage::Ref => descriptor.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(descriptor),
        primitive => primitive.keyword(),
    }
}

/// The inverse of [`class_name`].
pub fn of_class(name: &str) -> String {
    match Storage::of_keyword(name) {
        Some(primitive) => primitive.descriptor().into(),
        None if name.starts_with('[') => name.into(),
        None => format!("L{name};"),
    }
}
