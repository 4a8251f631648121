//! Names classes and methods by what they do, whatever the order of their constants and the numbers of their lines.

mod declaration;
mod method;

use std::fmt::Debug;
use std::io::Write;
use std::sync::Arc;

pub use self::method::without_numbers;
use super::Parsed;
use super::classfile::{ClassFile, Constant};

/// Covers the declarations, the constant fields and the instructions; annotations are left out.
pub fn code_digest(bytes: &Arc<[u8]>) -> Parsed<blake3::Hash> {
    let (file, class) = ClassFile::parse(bytes.clone())?;
    let mut digest = Digest::of(&file);
    digest.add((class.flags, &class.name, &class.superclass, &class.interfaces));
    for member in class.fields.iter().chain(&class.methods) {
        digest.add((member.flags, &member.name, &member.descriptor));
        if let Some(mut value) = file.attribute_in(&member.attributes, "ConstantValue") {
            digest.constant(value.u16()?)?;
        }
        if let Some(body) = file.body(&member.attributes)? {
            digest.instructions(&body)?;
        }
    }
    Ok(digest.finish())
}

struct Digest<'a> {
    file: &'a ClassFile,
    text: Vec<u8>,
    /// Whether to leave out the numbers that javac gives to lambdas and anonymous classes.
    is_lenient: bool,
    /// The classes that the instructions name.
    named: Vec<String>,
}

impl<'a> Digest<'a> {
    fn of(file: &'a ClassFile) -> Self {
        Self { file, text: Vec::new(), is_lenient: false, named: Vec::new() }
    }

    fn add(&mut self, part: impl Debug) {
        writeln!(self.text, "{part:?}").expect("a vector takes any bytes");
    }

    fn add_name(&mut self, name: &str) {
        if self.is_lenient { self.add(without_numbers(name)) } else { self.add(name) }
    }

    fn constant(&mut self, index: u16) -> Parsed<()> {
        match self.file.constant(index)? {
            Constant::Dynamic(bootstrap) => self.bootstrap(bootstrap)?,
            constant => self.value(constant),
        }
        Ok(())
    }

    fn finish(&self) -> blake3::Hash {
        blake3::hash(&self.text)
    }
}
