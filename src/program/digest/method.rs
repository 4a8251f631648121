//! The digests of a method's code.

use super::Digest;
use crate::program::bytecode::Raw;
use crate::program::classfile::{Body, Constant, MemberName};
use crate::program::former::unmoved;
use crate::program::{Class, Flags, Method, Parsed};

const LDC: u8 = 0x12;

pub struct MethodDigest {
    /// Covers all that Cupper reads of the code, but for the numbers of its lines.
    pub digest: blake3::Hash,
    /// The classes that its instructions name.
    pub named: Vec<String>,
}

impl Class {
    pub fn method_digest(&self, method: &Method) -> Parsed<MethodDigest> {
        let mut digest = Digest::of(&self.file);
        if let Some(body) = self.file.body(&method.attributes)? {
            digest.instructions(&body)?;
            digest.debug_tables(&body)?;
        }
        digest.named.sort();
        digest.named.dedup();
        Ok(MethodDigest { digest: digest.finish(), named: digest.named })
    }

    /// Stays the same when a method is moved or laid out anew, its variables are renamed, or javac renumbers lambdas.
    /// Baselines hold it, so what it covers must not change.
    pub fn behaviour_digest(&self, method: &Method) -> Parsed<blake3::Hash> {
        let mut digest = Digest { is_lenient: true, ..Digest::of(&self.file) };
        digest.add((method.flags.0, self.thrown(method)));
        digest.add((self.is_nullable(&method.attributes), self.nullable_parameters(method)));
        if let Some(body) = self.file.body(&method.attributes)? {
            digest.instructions(&body)?;
        }
        Ok(digest.finish())
    }

    /// The same for a method of the old version and of the new, if their code is.
    pub fn version_digest(&self, method: &Method) -> Parsed<blake3::Hash> {
        let mut digest = Digest::of(&self.file);
        digest.add(method.flags.0 & (Flags::NATIVE | Flags::ABSTRACT | Flags::PRIVATE));
        if let Some(body) = self.file.body(&method.attributes)? {
            digest.instructions(&body)?;
        }
        Ok(blake3::hash(unmoved(&String::from_utf8_lossy(&digest.text)).as_bytes()))
    }

    /// The lines of a method's code, sorted.
    pub fn lines(&self, method: &Method) -> Vec<u32> {
        let body = self.file.body(&method.attributes).ok().flatten();
        body.and_then(|body| Digest::of(&self.file).line_table(&body).ok()).map_or(Vec::new(), |rows| distinct(&rows))
    }
}

/// `Outer$1` as `Outer$`, and `lambda$run$3` as `lambda$run$`.
pub fn without_numbers(name: &str) -> String {
    let parts = name.split('$').map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
    parts.collect::<Vec<_>>().join("$")
}

fn distinct(rows: &[[u16; 2]]) -> Vec<u32> {
    let mut lines: Vec<u32> = rows.iter().map(|row| row[1].into()).collect();
    lines.sort_unstable();
    lines.dedup();
    lines
}

/// Offsets move when a constant's index needs another byte, so instructions are counted.
fn place(body: &Body, offset: impl Into<u32>) -> usize {
    let offset = offset.into();
    body.raws.partition_point(|raw| raw.at < offset)
}

impl Digest<'_> {
    pub(super) fn instructions(&mut self, body: &Body) -> Parsed<()> {
        for &[start, end, handler, class] in &body.catches {
            self.add([start, end, handler].map(|offset| place(body, offset)));
            self.file.optional_class(class)?.into_iter().for_each(|class| self.class(class));
        }
        body.raws.iter().try_for_each(|raw| self.instruction(body, raw))
    }

    fn instruction(&mut self, body: &Body, raw: &Raw) -> Parsed<()> {
        self.add((if raw.opcode == LDC + 1 { LDC } else { raw.opcode }, raw.second));
        raw.targets().for_each(|target| self.add(place(body, target)));
        raw.cases.iter().for_each(|case| self.add(case.0));
        let index = raw.operand as u16;
        match raw.opcode {
            0x12..=0x14 | 0xBB | 0xBD | 0xC0 | 0xC1 | 0xC5 => self.constant(index)?,
            0xB2..=0xB9 => self.member(self.file.member(index)?),
            0xBA => {
                let (bootstrap, name, descriptor) = self.file.call_site(index)?;
                self.bootstrap(bootstrap)?;
                self.add(name);
                self.method_type(&descriptor);
            }
            _ => self.add(raw.operand),
        }
        Ok(())
    }

    pub(super) fn bootstrap(&mut self, index: u16) -> Parsed<()> {
        let (method, arguments) = self.file.bootstrap(index)?;
        self.member(method);
        arguments.into_iter().for_each(|argument| self.value(argument));
        Ok(())
    }

    pub(super) fn value(&mut self, constant: Constant) {
        match constant {
            Constant::Class(class) => self.class(class),
            Constant::MethodType(descriptor) => self.method_type(&descriptor),
            Constant::MethodHandle(kind, member) => {
                self.add(kind);
                self.method_type(&member.descriptor);
                self.member(member);
            }
            Constant::Float(value) => self.add(("float", value.to_bits())),
            Constant::Double(value) => self.add(("double", value.to_bits())),
            Constant::Int(value) => self.add(("int", value)),
            Constant::Long(value) => self.add(("long", value)),
            Constant::Text(units) => self.add(("text", units)),
            // An argument of a bootstrap, which Cupper does not link.
            Constant::Dynamic(_) => self.add("dynamic"),
        }
    }

    fn class(&mut self, name: String) {
        self.add_name(&name);
        self.named.push(name);
    }

    fn member(&mut self, MemberName { class, name, descriptor }: MemberName) {
        self.class(class);
        self.add_name(&name);
        self.add_name(&descriptor);
    }

    /// The class that is made for a call site casts to the types in its descriptors.
    fn method_type(&mut self, descriptor: &str) {
        self.add_name(descriptor);
        self.named.extend(descriptor.split(';').filter_map(|part| Some(part.split_once('L')?.1.to_owned())));
    }

    /// Rows of an offset and a line.
    fn line_table(&self, body: &Body) -> Parsed<Vec<[u16; 2]>> {
        let tables = body.attributes.iter().filter(|attribute| self.file.is_named(attribute, "LineNumberTable"));
        let rows = tables.map(|table| self.file.content(table).list(|row| Ok([row.u16()?, row.u16()?])));
        Ok(rows.collect::<Parsed<Vec<_>>>()?.concat())
    }

    /// Which instructions share a line, and the names of the variables.
    fn debug_tables(&mut self, body: &Body) -> Parsed<()> {
        let (file, rows) = (self.file, self.line_table(body)?);
        let lines = distinct(&rows);
        for [offset, line] in rows {
            self.add((place(body, offset), lines.binary_search(&line.into()).ok()));
        }
        for table in body.attributes.iter().filter(|attribute| file.is_named(attribute, "LocalVariableTable")) {
            file.content(table).list(|row| {
                let (start, length) = (u32::from(row.u16()?), u32::from(row.u16()?));
                self.add((place(body, start), place(body, start + length)));
                self.add((file.name(row.u16()?)?, file.name(row.u16()?)?, row.u16()?));
                Ok(())
            })?;
        }
        Ok(())
    }
}
