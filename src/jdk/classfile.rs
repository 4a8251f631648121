//! As much of the class file format (JVMS chapter 4) as it takes to edit a class and leave the rest of it alone.

pub const UTF8: u8 = 1;
pub const CLASS: u8 = 7;
pub const METHOD: u8 = 10;
pub const NAME_AND_TYPE: u8 = 12;
pub const METHOD_HANDLE: u8 = 15;

pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    pub fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    pub fn u32(&mut self) -> Option<u32> {
        Some(u32::from_be_bytes(self.take(4)?.try_into().ok()?))
    }

    pub fn attributes(&mut self) -> Option<Vec<Attribute>> {
        let attribute = |reader: &mut Self| {
            let (name, length) = (reader.u16()?, reader.u32()?);
            Some(Attribute { name, body: reader.take(length as usize)?.to_vec() })
        };
        (0..self.u16()?).map(|_| attribute(self)).collect()
    }
}

pub struct Attribute {
    pub name: u16,
    pub body: Vec<u8>,
}

pub fn put(out: &mut Vec<u8>, values: &[u16]) {
    out.extend(values.iter().flat_map(|value| value.to_be_bytes()));
}

pub fn put_attributes(out: &mut Vec<u8>, attributes: &[Attribute]) {
    put(out, &[attributes.len() as u16]);
    for attribute in attributes {
        put(out, &[attribute.name]);
        out.extend((attribute.body.len() as u32).to_be_bytes());
        out.extend(&attribute.body);
    }
}

/// A field or method that the constant pool refers to.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub owner: &'a [u8],
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
}

/// Each constant with its tag. The slots that hold none are empty.
pub struct Pool(pub Vec<Vec<u8>>);

impl Pool {
    fn read(reader: &mut Reader) -> Option<Self> {
        let count = usize::from(reader.u16()?);
        let mut constants = vec![Vec::new()];
        while constants.len() < count {
            let (&tag, rest) = reader.0.split_first()?;
            let length = match tag {
                UTF8 => 2 + usize::from(Reader(rest).u16()?),
                CLASS | 8 | 16 | 19 | 20 => 2,
                METHOD_HANDLE => 3,
                3 | 4 | 9..=12 | 17 | 18 => 4,
                5 | 6 => 8,
                _ => return None,
            };
            constants.push(reader.take(1 + length)?.to_vec());
            if matches!(tag, 5 | 6) {
                constants.push(Vec::new());
            }
        }
        Some(Self(constants))
    }

    pub fn indices(&self) -> std::ops::Range<u16> {
        1..self.0.len() as u16
    }

    /// What follows the tag of a constant, if it has that tag.
    pub fn body(&self, index: u16, tag: u8) -> Option<Reader<'_>> {
        self.0.get(usize::from(index))?.strip_prefix(&[tag]).map(Reader)
    }

    pub fn utf8(&self, index: u16) -> Option<&[u8]> {
        self.body(index, UTF8)?.0.get(2..)
    }

    pub fn class(&self, index: u16) -> Option<&[u8]> {
        self.utf8(self.body(index, CLASS)?.u16()?)
    }

    pub fn member(&self, index: u16) -> Option<Member<'_>> {
        let mut member = (9..=11).find_map(|tag| self.body(index, tag))?;
        let owner = self.class(member.u16()?)?;
        let mut signature = self.body(member.u16()?, NAME_AND_TYPE)?;
        Some(Member { owner, name: self.utf8(signature.u16()?)?, descriptor: self.utf8(signature.u16()?)? })
    }

    /// Adds a constant made of indices; `None` if the pool is full.
    pub fn add(&mut self, tag: u8, parts: &[u16]) -> Option<u16> {
        let index = u16::try_from(self.0.len() + 1).ok()? - 1;
        let mut constant = vec![tag];
        put(&mut constant, parts);
        self.0.push(constant);
        Some(index)
    }

    pub fn add_utf8(&mut self, text: &str) -> Option<u16> {
        let index = self.add(UTF8, &[text.len() as u16])?;
        self.0[usize::from(index)].extend(text.as_bytes());
        Some(index)
    }

    pub fn add_class(&mut self, name: &str) -> Option<u16> {
        let name = self.add_utf8(name)?;
        self.add(CLASS, &[name])
    }

    pub fn add_method(&mut self, owner: &str, name: &str, descriptor: &str) -> Option<u16> {
        let (owner, name, descriptor) = (self.add_class(owner)?, self.add_utf8(name)?, self.add_utf8(descriptor)?);
        let signature = self.add(NAME_AND_TYPE, &[name, descriptor])?;
        self.add(METHOD, &[owner, signature])
    }
}

pub struct ClassFile<'a> {
    /// The magic number and the version.
    pub preamble: &'a [u8],
    pub pool: Pool,
    /// All that follows the constant pool, from the access flags on.
    pub rest: &'a [u8],
}

impl<'a> ClassFile<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let mut reader = Reader(bytes);
        Some(Self { preamble: reader.take(8)?, pool: Pool::read(&mut reader)?, rest: reader.0 })
    }

    /// The superclass and the interfaces.
    pub fn supertypes(&self) -> Option<Vec<&[u8]>> {
        let mut reader = Reader(self.rest.get(4..)?);
        let superclass = self.pool.class(reader.u16()?);
        (0..reader.u16()?).map(|_| self.pool.class(reader.u16()?)).chain([superclass]).collect()
    }
}

/// The length of the instruction at `pc`.
pub fn instruction_length(code: &[u8], pc: usize) -> Option<usize> {
    let operands = (pc + 4) & !3;
    let operand = |number: usize| Some(i64::from(Reader(code.get(operands + 4 * number..)?).u32()? as i32));
    Some(match *code.get(pc)? {
        0x10 | 0x12 | 0x15..=0x19 | 0x36..=0x3a | 0xa9 | 0xbc => 2,
        0x11 | 0x13 | 0x14 | 0x84 | 0x99..=0xa8 | 0xb2..=0xb8 | 0xbb | 0xbd | 0xc0 | 0xc1 | 0xc6 | 0xc7 => 3,
        0xc5 => 4,
        0xb9 | 0xba | 0xc8 | 0xc9 => 5,
        0xc4 if *code.get(pc + 1)? == 0x84 => 6,
        0xc4 => 4,
        0xaa => operands - pc + 12 + 4 * usize::try_from(operand(2)? - operand(1)? + 1).ok()?,
        0xab => operands - pc + 8 + 8 * usize::try_from(operand(1)?).ok()?,
        _ => 1,
    })
}
