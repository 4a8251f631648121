//! What a method's declaration says beyond its descriptor: generic types, names, `throws` and nullability.

use super::classfile::Reader;
use super::descriptor;
use super::{Class, Method, Parsed};

/// Annotations and type arguments nest no deeper than this in any real class.
const DEEPEST: usize = 32;

/// A type as source code has it.
#[derive(Clone, Debug, Default)]
pub struct Type {
    /// The erasure, as a field descriptor; empty for a type variable or an unbounded wildcard.
    pub descriptor: String,
    /// Of the class, or of an array's innermost elements. A bounded wildcard stands for its bound.
    pub arguments: Vec<Type>,
}

impl Type {
    pub fn of(descriptor: &str) -> Self {
        Self { descriptor: descriptor.into(), arguments: Vec::new() }
    }
}

pub struct Parameter {
    pub ty: Type,
    pub nullable: bool,
}

impl Class {
    pub fn parameters(&self, method: &Method) -> Vec<Parameter> {
        let erased = method.signature().parameters;
        let generic = self.generic_parameters(method).unwrap_or_default();
        let nullable = self.nullable_parameters(method, erased.len());
        // A signature leaves out the parameters that the compiler adds in front.
        let added = erased.len().checked_sub(generic.len());
        let parameter = |(index, descriptor): (usize, &&str)| {
            let generic = added.and_then(|added| generic.get(index.checked_sub(added)?));
            let arguments = generic.map(|ty| ty.arguments.clone()).unwrap_or_default();
            Parameter { ty: Type { arguments, ..Type::of(descriptor) }, nullable: nullable.contains(&index) }
        };
        erased.iter().enumerate().map(parameter).collect()
    }

    /// The classes in the method's `throws` clause.
    pub fn thrown(&self, method: &Method) -> Vec<String> {
        let reader = self.file.attribute_in(&method.attributes, "Exceptions");
        reader.and_then(|mut reader| reader.list(|row| self.file.class(row.u16()?)).ok()).unwrap_or_default()
    }

    fn generic_parameters(&self, method: &Method) -> Option<Vec<Type>> {
        let signature = self.file.name(self.file.attribute_in(&method.attributes, "Signature")?.u16().ok()?).ok()?;
        let mut rest = signature.split_once('(')?.1;
        let mut types = Vec::new();
        while !rest.starts_with(')') {
            types.push(read_type(&mut rest, 0)?);
        }
        Some(types)
    }

    fn nullable_parameters(&self, method: &Method, count: usize) -> Vec<usize> {
        let mut found = Vec::new();
        for visibility in ["Visible", "Invisible"] {
            let attribute =
                |kind| self.file.attribute_in(&method.attributes, &format!("Runtime{visibility}{kind}Annotations"));
            // A damaged attribute only leaves parameters non-null, which the verdict lists as an assumption.
            attribute("Parameter").map(|reader| self.declarations(reader, count, &mut found));
            attribute("Type").map(|reader| self.type_uses(reader, &mut found));
        }
        found
    }

    fn declarations(&self, mut reader: Reader, count: usize, found: &mut Vec<usize>) -> Parsed<()> {
        let listed = usize::from(reader.u8()?);
        for index in count.saturating_sub(listed)..count {
            found.extend(reader.list(|reader| self.says_nullable(reader, 0))?.contains(&true).then_some(index));
        }
        Ok(())
    }

    /// JVMS 4.7.20, for the targets that a method's own attribute can have.
    fn type_uses(&self, mut reader: Reader, found: &mut Vec<usize>) -> Parsed<()> {
        const PARAMETER: u8 = 0x16;
        for _ in 0..reader.u16()? {
            let kind = reader.u8()?;
            let target = reader.take(match kind {
                0x14 | 0x15 => 0,
                0x01 | PARAMETER => 1,
                _ => 2,
            })?;
            let steps = usize::from(reader.u8()?);
            reader.take(2 * steps)?;
            if self.says_nullable(&mut reader, 0)? && kind == PARAMETER && steps == 0 {
                found.push(target[0].into());
            }
        }
        Ok(())
    }

    /// Reads one annotation. Every library calls this one by the same simple name.
    fn says_nullable(&self, reader: &mut Reader, depth: usize) -> Parsed<bool> {
        let name = self.file.name(reader.u16()?)?;
        reader.list(|reader| reader.u16().and_then(|_| self.skip_element(reader, depth + 1)))?;
        let simple = descriptor::class_name(&name).rsplit(['/', '$']).next();
        Ok(matches!(simple, Some("Nullable" | "CheckForNull" | "NullableDecl")))
    }

    fn skip_element(&self, reader: &mut Reader, depth: usize) -> Parsed<()> {
        match reader.u8()? {
            _ if depth > DEEPEST => Err("annotations nest too deeply".into()),
            b'e' => reader.u32().map(drop),
            b'@' => self.says_nullable(reader, depth).map(drop),
            b'[' => reader.list(|reader| self.skip_element(reader, depth + 1)).map(drop),
            _ => reader.u16().map(drop),
        }
    }
}

/// Reads one type of a generic signature (JVMS 4.7.9.1).
fn read_type(rest: &mut &str, depth: usize) -> Option<Type> {
    let (first, tail) = rest.split_at_checked(1).filter(|_| depth < DEEPEST)?;
    *rest = tail;
    match first {
        "+" | "-" => read_type(rest, depth + 1),
        "*" => Some(Type::default()),
        "T" => {
            *rest = rest.split_once(';')?.1;
            Some(Type::default())
        }
        "[" => {
            let element = read_type(rest, depth + 1)?;
            let known = if element.descriptor.is_empty() { "Ljava/lang/Object;" } else { &element.descriptor };
            Some(Type { descriptor: format!("[{known}"), ..element })
        }
        "L" => {
            let mut ty = Type::of("L");
            loop {
                let end = rest.find([';', '<'])?;
                ty.descriptor += &rest[..end].replace('.', "$");
                *rest = &rest[end..];
                if let Some(after) = rest.strip_prefix(';') {
                    (*rest, ty.descriptor) = (after, ty.descriptor + ";");
                    return Some(ty);
                }
                (*rest, ty.arguments) = (&rest[1..], Vec::new());
                while !rest.starts_with('>') {
                    ty.arguments.push(read_type(rest, depth + 1)?);
                }
                *rest = &rest[1..];
            }
        }
        primitive => Some(Type::of(primitive)),
    }
}
