//! Reads the structure of a class file (JVMS 4). Constants and attributes stay as bytes until they are needed.

use std::ops::Range;
use std::sync::Arc;

use super::bytecode::{self, Raw};
use super::reliance::{self, Question};
use super::{Flags, Parsed};

/// Java 25.
const NEWEST_VERSION: u16 = 69;

#[derive(Clone)]
pub struct Reader<'a> {
    bytes: &'a [u8],
    pub at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.bytes.len()
    }

    pub fn left(&self) -> usize {
        self.bytes.len().saturating_sub(self.at)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    pub fn take(&mut self, length: usize) -> Parsed<&'a [u8]> {
        let taken = self.bytes.get(self.at..self.at + length).ok_or("the class file is truncated")?;
        self.at += length;
        Ok(taken)
    }

    pub fn u8(&mut self) -> Parsed<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn u16(&mut self) -> Parsed<u16> {
        self.take(2).map(|bytes| u16::from_be_bytes([bytes[0], bytes[1]]))
    }

    pub fn u32(&mut self) -> Parsed<u32> {
        Ok(u32::from(self.u16()?) << 16 | u32::from(self.u16()?))
    }

    fn u64(&mut self) -> Parsed<u64> {
        Ok(u64::from(self.u32()?) << 32 | u64::from(self.u32()?))
    }

    /// A 16-bit count and that many items.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        (0..self.u16()?).map(|_| item(self)).collect()
    }

    /// Attributes, with ranges into the class file.
    pub fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        self.list(|reader| {
            let (name, length) = (reader.u16()?, reader.u32()? as usize);
            reader.take(length)?;
            Ok(Attribute { name, range: reader.at - length..reader.at })
        })
    }
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: u16,
    pub range: Range<usize>,
}

pub struct RawMember {
    pub flags: u16,
    pub name: String,
    pub descriptor: String,
    pub attributes: Vec<Attribute>,
}

/// A method's `Code` attribute.
pub struct Body<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    pub bytes: &'a [u8],
    pub raws: Vec<Raw>,
    /// The start and end of what each handler covers, its own offset, and the index of its class.
    pub catches: Vec<[u16; 4]>,
    pub attributes: Vec<Attribute>,
}

impl Body<'_> {
    pub fn raw_at(&self, at: u32) -> Option<&Raw> {
        self.raws.binary_search_by_key(&at, |raw| raw.at).ok().map(|index| &self.raws[index])
    }
}

/// A field or method as the constant pool names it.
#[derive(Clone, Debug)]
pub struct MemberName {
    pub class: String,
    pub name: String,
    pub descriptor: String,
}

/// A loadable constant.
#[derive(Clone, Debug)]
pub enum Constant {
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Text(Vec<u16>),
    Class(String),
    MethodType(String),
    /// A reference kind (JVMS 5.4.3.5) and its member.
    MethodHandle(u8, MemberName),
    /// The index of its bootstrap method.
    Dynamic(u16),
}

/// What a class file declares.
pub struct Declaration {
    pub flags: u16,
    pub name: String,
    pub superclass: Option<String>,
    pub interfaces: Vec<String>,
    pub fields: Vec<RawMember>,
    pub methods: Vec<RawMember>,
}

impl Declaration {
    /// The superclass and the interfaces.
    pub fn parents(&self) -> impl Iterator<Item = &String> {
        self.superclass.iter().chain(&self.interfaces)
    }
}

#[derive(Default)]
pub struct ClassFile {
    pub(super) bytes: Arc<[u8]>,
    /// The offset of each constant's tag; zero where an index is unusable.
    pub(super) pool: Vec<u32>,
    pub(super) pool_end: usize,
    pub(super) attributes: Vec<Attribute>,
}

impl ClassFile {
    pub fn parse(bytes: Arc<[u8]>) -> Parsed<(Self, Declaration)> {
        let mut reader = Reader::new(&bytes);
        if reader.u32()? != 0xCAFE_BABE {
            return Err("not a class file".into());
        }
        let (_minor, major) = (reader.u16()?, reader.u16()?);
        if major > NEWEST_VERSION {
            let (found, newest) = (major - 44, NEWEST_VERSION - 44);
            return Err(format!(
                "class file version {major} (Java {found}) is too new; compile with --release {newest} or lower"
            ));
        }
        let pool = index_pool(&mut reader)?;
        let mut file = Self { bytes: bytes.clone(), pool, pool_end: reader.at, attributes: Vec::new() };
        let member = |reader: &mut Reader| {
            let (flags, name, descriptor) = (reader.u16()?, file.name(reader.u16()?)?, file.name(reader.u16()?)?);
            // The JVM ignores an initialiser's other modifiers.
            let flags = if name == "<clinit>" && descriptor == "()V" { flags & Flags::STATIC } else { flags };
            Ok(RawMember { flags, name, descriptor, attributes: reader.attributes()? })
        };
        let declaration = Declaration {
            flags: reader.u16()?,
            name: file.class(reader.u16()?)?,
            superclass: file.optional_class(reader.u16()?)?,
            interfaces: reader.list(|reader| file.class(reader.u16()?))?,
            fields: reader.list(member)?,
            methods: reader.list(member)?,
        };
        file.attributes = reader.attributes()?;
        if !reader.is_done() {
            return Err("the class file has extra bytes at its end".into());
        }
        Ok((file, declaration))
    }

    /// Whether its constant pool has one of these names.
    pub fn has_any_name(&self, names: &[&str]) -> bool {
        reliance::note(|| {
            let this = Reader { bytes: &self.bytes, at: self.pool_end + 2 }.u16().and_then(|this| self.class(this));
            Question::HasName(this.unwrap_or_default(), names.iter().map(ToString::to_string).collect())
        });
        (0..self.pool.len() as u16).any(|index| self.name(index).is_ok_and(|name| names.contains(&name.as_str())))
    }

    /// The classes in its constant pool.
    pub fn named_classes(&self) -> impl Iterator<Item = String> {
        self.constants().filter_map(|index| self.class(index).ok())
    }

    /// The fields and methods in its constant pool, with their indices.
    pub fn named_members(&self) -> impl Iterator<Item = (u16, MemberName)> {
        self.constants().filter_map(|index| Some((index, self.member(index).ok()?)))
    }

    pub fn major_version(&self) -> u16 {
        Reader { bytes: &self.bytes, at: 6 }.u16().unwrap_or(0)
    }

    pub(super) fn minor_version(&self) -> u16 {
        Reader { bytes: &self.bytes, at: 4 }.u16().unwrap_or(0)
    }

    /// The usable indices of the constant pool.
    pub(super) fn constants(&self) -> impl Iterator<Item = u16> {
        self.pool.iter().zip(0..=u16::MAX).filter(|&(&at, _)| at != 0).map(|(_, index)| index)
    }

    /// The tag of a constant, and a reader of what follows it.
    pub(super) fn entry(&self, index: u16) -> Parsed<(u8, Reader<'_>)> {
        let at = self.pool.get(usize::from(index)).filter(|&&at| at != 0);
        let at = *at.ok_or_else(|| format!("constant pool index {index} is not valid"))?;
        let mut reader = Reader { bytes: &self.bytes, at: at as usize };
        Ok((reader.u8()?, reader))
    }

    pub(super) fn tagged(&self, index: u16, tags: &[u8]) -> Parsed<Reader<'_>> {
        let (tag, reader) = self.entry(index)?;
        if tags.contains(&tag) { Ok(reader) } else { Err(format!("constant {index} has the wrong type")) }
    }

    pub(super) fn utf8(&self, index: u16) -> Parsed<&[u8]> {
        let mut reader = self.tagged(index, &[1])?;
        let length = reader.u16()?;
        reader.take(length.into())
    }

    /// Modified UTF-8 encodes UTF-16 units one by one, so lone surrogates survive.
    pub fn units(&self, index: u16) -> Parsed<Vec<u16>> {
        let mut reader = Reader::new(self.utf8(index)?);
        let mut units = Vec::new();
        let invalid = || format!("constant {index} is not valid modified UTF-8");
        while !reader.is_done() {
            let (mut unit, more) = match reader.u8()? {
                first @ 0x01..=0x7F => (u16::from(first), 0),
                first @ 0xC0..=0xDF => (u16::from(first & 0x1F), 1),
                first @ 0xE0..=0xEF => (u16::from(first & 0x0F), 2),
                _ => return Err(invalid()),
            };
            for _ in 0..more {
                let next = reader.u8().ok().filter(|next| next & 0xC0 == 0x80).ok_or_else(invalid)?;
                unit = unit << 6 | u16::from(next & 0x3F);
            }
            units.push(unit);
        }
        Ok(units)
    }

    pub fn name(&self, index: u16) -> Parsed<String> {
        match std::str::from_utf8(self.utf8(index)?) {
            Ok(name) => Ok(name.into()),
            Err(_) => Ok(String::from_utf16_lossy(&self.units(index)?)),
        }
    }

    pub fn class(&self, index: u16) -> Parsed<String> {
        self.name(self.tagged(index, &[7])?.u16()?)
    }

    pub fn optional_class(&self, index: u16) -> Parsed<Option<String>> {
        (index != 0).then(|| self.class(index)).transpose()
    }

    pub fn name_and_type(&self, index: u16) -> Parsed<(String, String)> {
        let mut reader = self.tagged(index, &[12])?;
        Ok((self.name(reader.u16()?)?, self.name(reader.u16()?)?))
    }

    pub fn member(&self, index: u16) -> Parsed<MemberName> {
        let mut reader = self.tagged(index, &[9, 10, 11])?;
        let class = self.class(reader.u16()?)?;
        let (name, descriptor) = self.name_and_type(reader.u16()?)?;
        Ok(MemberName { class, name, descriptor })
    }

    /// The bootstrap index, name and descriptor of an `invokedynamic` site.
    pub fn call_site(&self, index: u16) -> Parsed<(u16, String, String)> {
        let mut reader = self.tagged(index, &[18])?;
        let bootstrap = reader.u16()?;
        let (name, descriptor) = self.name_and_type(reader.u16()?)?;
        Ok((bootstrap, name, descriptor))
    }

    pub fn constant(&self, index: u16) -> Parsed<Constant> {
        let (tag, mut reader) = self.entry(index)?;
        Ok(match tag {
            3 => Constant::Int(reader.u32()? as i32),
            4 => Constant::Float(f32::from_bits(reader.u32()?)),
            5 => Constant::Long(reader.u64()? as i64),
            6 => Constant::Double(f64::from_bits(reader.u64()?)),
            7 => Constant::Class(self.name(reader.u16()?)?),
            8 => Constant::Text(self.units(reader.u16()?)?),
            15 => Constant::MethodHandle(reader.u8()?, self.member(reader.u16()?)?),
            16 => Constant::MethodType(self.name(reader.u16()?)?),
            17 => Constant::Dynamic(reader.u16()?),
            _ => return Err(format!("constant {index} cannot be loaded")),
        })
    }

    pub fn is_named(&self, attribute: &Attribute, name: &str) -> bool {
        self.utf8(attribute.name).is_ok_and(|found| found == name.as_bytes())
    }

    /// The content of the named attribute among those of a field or method.
    pub fn attribute_in(&self, attributes: &[Attribute], name: &str) -> Option<Reader<'_>> {
        attributes.iter().find(|attribute| self.is_named(attribute, name)).map(|found| self.content(found))
    }

    pub(super) fn content(&self, attribute: &Attribute) -> Reader<'_> {
        Reader { bytes: &self.bytes[..attribute.range.end], at: attribute.range.start }
    }

    /// The code of the method with these attributes.
    pub fn body(&self, attributes: &[Attribute]) -> Parsed<Option<Body<'_>>> {
        let Some(mut reader) = self.attribute_in(attributes, "Code") else { return Ok(None) };
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        if !(1..=0xFFFF).contains(&length) {
            return Err(format!("its code is {length} bytes long"));
        }
        let bytes = reader.take(length as usize)?;
        let catches = reader.list(|row| Ok([row.u16()?, row.u16()?, row.u16()?, row.u16()?]))?;
        let (raws, attributes) = (bytecode::read(bytes)?, reader.attributes()?);
        let body = Body { max_stack, max_locals, bytes, raws, catches, attributes };
        if reader.is_done() { Ok(Some(body)) } else { Err("its code has extra bytes at its end".into()) }
    }

    /// The content of one of the class's own attributes.
    pub fn attribute(&self, name: &str) -> Option<Reader<'_>> {
        self.attribute_in(&self.attributes, name)
    }

    /// A bootstrap method and its static arguments.
    pub fn bootstrap(&self, index: u16) -> Parsed<(MemberName, Vec<Constant>)> {
        let mut reader = self.attribute("BootstrapMethods").ok_or("the BootstrapMethods attribute is missing")?;
        if index >= reader.u16()? {
            return Err(format!("bootstrap method {index} is missing"));
        }
        for _ in 0..index {
            let (_handle, arguments) = (reader.u16()?, reader.u16()?);
            reader.take(2 * usize::from(arguments))?;
        }
        let Constant::MethodHandle(_, method) = self.constant(reader.u16()?)? else {
            return Err(format!("bootstrap method {index} is not a method handle"));
        };
        Ok((method, reader.list(|reader| self.constant(reader.u16()?))?))
    }
}

fn index_pool(reader: &mut Reader) -> Parsed<Vec<u32>> {
    let count = usize::from(reader.u16()?);
    let mut pool = vec![0];
    while pool.len() < count {
        pool.push(reader.at as u32);
        let length = match reader.u8()? {
            1 => reader.u16()?.into(),
            7 | 8 | 16 | 19 | 20 => 2,
            15 => 3,
            3 | 4 | 9..=12 | 17 | 18 => 4,
            5 | 6 => {
                pool.push(0);
                8
            }
            tag => return Err(format!("the constant pool has an unknown tag, {tag}")),
        };
        reader.take(length)?;
    }
    if pool.len() == count { Ok(pool) } else { Err("the constant pool has a wrong size".into()) }
}
