//! Names a class by what it does, whatever its debug information and the order of its constants.

use std::fmt::Debug;
use std::io::Write;
use std::sync::Arc;

use super::Parsed;
use super::bytecode::Raw;
use super::classfile::{ClassFile, Constant, RawMember};

/// Covers the declarations, the constant fields and the instructions; annotations are left out.
pub fn code_digest(bytes: &Arc<[u8]>) -> Parsed<blake3::Hash> {
    let (file, class) = ClassFile::parse(bytes.clone())?;
    let mut digest = Digest { file: &file, hasher: blake3::Hasher::new() };
    digest.add((class.flags, &class.name, &class.superclass, &class.interfaces));
    class.fields.iter().chain(&class.methods).try_for_each(|member| digest.member(member))?;
    Ok(digest.hasher.finalize())
}

struct Digest<'a> {
    file: &'a ClassFile,
    hasher: blake3::Hasher,
}

impl Digest<'_> {
    fn add(&mut self, part: impl Debug) {
        writeln!(self.hasher, "{part:?}").expect("a hasher takes any bytes");
    }

    fn member(&mut self, member: &RawMember) -> Parsed<()> {
        let file = self.file;
        self.add((member.flags, &member.name, &member.descriptor));
        if let Some(mut value) = file.attribute_in(&member.attributes, "ConstantValue") {
            self.constant(value.u16()?)?;
        }
        let Some(body) = file.body(&member.attributes)? else { return Ok(()) };
        for &[start, end, handler, class] in &body.catches {
            self.add((start, end, handler, file.optional_class(class)?));
        }
        body.raws.iter().try_for_each(|raw| self.instruction(raw))
    }

    fn instruction(&mut self, raw: &Raw) -> Parsed<()> {
        self.add((raw.opcode, raw.second, raw.target, &raw.cases));
        let index = raw.operand as u16;
        match raw.opcode {
            0x12..=0x14 | 0xBB | 0xBD | 0xC0 | 0xC1 | 0xC5 => self.constant(index)?,
            0xB2..=0xB9 => self.add(self.file.member(index)?),
            0xBA => {
                let (bootstrap, name, descriptor) = self.file.call_site(index)?;
                self.add((self.file.bootstrap(bootstrap)?, name, descriptor));
            }
            _ => self.add(raw.operand),
        }
        Ok(())
    }

    fn constant(&mut self, index: u16) -> Parsed<()> {
        match self.file.constant(index)? {
            Constant::Dynamic(bootstrap) => self.add(self.file.bootstrap(bootstrap)?),
            constant => self.add(constant),
        }
        Ok(())
    }
}
