//! Checks the format of the program's own class files, as a JVM does before it defines a class (JVMS 4.8).

use rustc_hash::FxHashSet;

use super::classfile::{Attribute, Body, ClassFile, Constant, Declaration, RawMember, Reader};
use super::descriptor::{self, Signature};
use super::{Flags, Parsed};

// The tags of constants.
const UTF8: u8 = 1;
const CLASS: u8 = 7;
const FIELD: u8 = 9;
const METHOD: u8 = 10;
const INTERFACE_METHOD: u8 = 11;
const NAME_AND_TYPE: u8 = 12;
const HANDLE: u8 = 15;
const LOADABLE: [u8; 9] = [3, 4, 5, 6, CLASS, 8, HANDLE, 16, 17];

const SUPER: u16 = 0x20;
const VOLATILE: u16 = 0x40;
const BRIDGE: u16 = 0x40;
const TRANSIENT: u16 = 0x80;
const STRICT: u16 = 0x800;
const ANNOTATION: u16 = 0x2000;
const MODULE: u16 = 0x8000;
const ACCESS: u16 = Flags::PUBLIC | Flags::PRIVATE | Flags::PROTECTED;

/// Java 5. The JVM forgives older class files some of what their compilers got wrong.
const STRICT_SINCE: u16 = 49;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Parsed<()> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

impl ClassFile {
    pub(super) fn check_format(&self, class: &Declaration) -> Parsed<()> {
        let (major, minor) = (self.major_version(), self.minor_version());
        let exists = major >= 45 && (major < 56 || minor == 0 || minor == u16::MAX);
        require(exists, || format!("there is no class file version {major}.{minor}"))?;
        for index in self.constants() {
            self.check_constant(index).map_err(|cause| format!("constant {index}: {cause}"))?;
        }
        self.check_class_flags(class.flags)?;
        let is_interface = Flags(class.flags).has(Flags::INTERFACE);
        let distinct = class.interfaces.iter().collect::<FxHashSet<_>>().len() == class.interfaces.len();
        let extends_object = class.superclass.as_deref() == Some("java/lang/Object");
        require(distinct && (extends_object || !is_interface), || "its supertypes are not legal".into())?;
        for field in &class.fields {
            self.check_field(field, is_interface).map_err(|cause| format!("field {}: {cause}", field.name))?;
        }
        for method in &class.methods {
            self.check_method(method, is_interface).map_err(|cause| format!("method {}: {cause}", method.name))?;
        }
        self.check_attributes(&self.attributes, |name, content| self.check_class_attribute(name, content))
    }

    fn check_constant(&self, index: u16) -> Parsed<()> {
        let (tag, mut reader) = self.entry(index)?;
        let since = match tag {
            HANDLE | 16 | 18 => 51,
            17 => 55,
            19 | 20 => u16::MAX,
            _ => 0,
        };
        require(self.major_version() >= since, || format!("tag {tag} is not allowed here"))?;
        let is_legal = match tag {
            UTF8 => self.utf8(index)?.iter().all(|byte| (1..0x80).contains(byte)) || self.is_shortest_form(index)?,
            CLASS => {
                let name = self.class(index)?;
                descriptor::is_field(&if name.starts_with('[') { name } else { format!("L{name};") })
            }
            8 => self.utf8(reader.u16()?).map(|_| true)?,
            FIELD => self.member(index).map(|field| descriptor::is_field(&field.descriptor))?,
            METHOD | INTERFACE_METHOD => {
                let method = self.member(index)?;
                let constructs = method.name == "<init>" && method.descriptor.ends_with(")V");
                method.descriptor.starts_with('(') && (constructs || !method.name.starts_with('<'))
            }
            NAME_AND_TYPE => match self.name_and_type(index)? {
                (name, ty) if ty.starts_with('(') => is_method_name(&name) && Signature::parse(&ty).is_some(),
                (name, ty) => is_name(&name) && descriptor::is_field(&ty),
            },
            HANDLE => {
                let (kind, member) = (reader.u8()?, reader.u16()?);
                let fits = matches!(
                    (kind, self.entry(member)?.0),
                    (1..=4, FIELD) | (5..=8, METHOD) | (6 | 7 | 9, INTERFACE_METHOD)
                );
                fits && (kind <= 4 || (kind == 8) == (self.member(member)?.name == "<init>"))
            }
            16 => Signature::parse(&self.name(reader.u16()?)?).is_some(),
            17 | 18 => {
                let known = self.attribute("BootstrapMethods").map_or(Ok(0), |mut table| table.u16())?;
                reader.u16()? < known && self.name_and_type(reader.u16()?)?.1.starts_with('(') == (tag == 18)
            }
            _ => true,
        };
        require(is_legal, || "it is not legal".into())
    }

    fn is_shortest_form(&self, index: u16) -> Parsed<bool> {
        let length = |&unit: &u16| 1 + usize::from(!(1..0x80).contains(&unit)) + usize::from(unit >= 0x800);
        Ok(self.units(index)?.iter().map(length).sum::<usize>() == self.utf8(index)?.len() || self.major_version() < 48)
    }

    fn check_class_flags(&self, flags: u16) -> Parsed<()> {
        let (has, major) = (|wanted| Flags(flags).has(wanted), self.major_version());
        let is_legal = match has(Flags::INTERFACE) {
            true if major >= STRICT_SINCE && has(SUPER | Flags::ENUM) => false,
            true => !has(Flags::FINAL) && (has(Flags::ABSTRACT) || major < 50),
            false => !(has(Flags::FINAL) && has(Flags::ABSTRACT) || major >= STRICT_SINCE && has(ANNOTATION)),
        };
        require(is_legal && !(major >= 53 && has(MODULE)), || format!("a class has the illegal modifiers {flags:#x}"))
    }

    fn check_field(&self, field: &RawMember, in_interface: bool) -> Parsed<()> {
        const CONSTANT: u16 = Flags::PUBLIC | Flags::STATIC | Flags::FINAL;
        let has = |wanted| Flags(field.flags).has(wanted);
        let is_legal = (field.flags & ACCESS).count_ones() <= 1
            && !(has(Flags::FINAL) && has(VOLATILE))
            && (!in_interface || field.flags & (CONSTANT | TRANSIENT) == CONSTANT);
        require(is_legal && is_name(&field.name), || "its name or its modifiers are not legal".into())?;
        self.check_attributes(&field.attributes, |name, content| match name {
            "ConstantValue" if has(Flags::STATIC) => {
                let fits = matches!(
                    (self.constant(content.u16()?)?, &*field.descriptor),
                    (Constant::Int(_), "Z" | "B" | "C" | "S" | "I")
                        | (Constant::Long(_), "J")
                        | (Constant::Float(_), "F")
                        | (Constant::Double(_), "D")
                        | (Constant::Text(_), "Ljava/lang/String;")
                );
                require(fits, || "it is of another type than the field".into()).map(|()| true)
            }
            _ => self.check_common_attribute(name, content),
        })
    }

    fn check_method(&self, method: &RawMember, in_interface: bool) -> Parsed<()> {
        let (has, major) = (|wanted| Flags(method.flags).has(wanted), self.major_version());
        let needs_code = Flags::FINAL | Flags::NATIVE | Flags::PRIVATE | Flags::STATIC;
        let since = |version, flags| if major >= version { flags } else { 0 };
        let needs_code = needs_code | since(STRICT_SINCE, Flags::SYNCHRONIZED | STRICT) & !since(61, STRICT);
        let is_legal = match &*method.name {
            "<clinit>" => has(Flags::STATIC) || major < 51,
            _ if (method.flags & ACCESS).count_ones() > 1 || has(Flags::ABSTRACT) && has(needs_code) => false,
            "<init>" => {
                let others = Flags::STATIC | Flags::FINAL | Flags::SYNCHRONIZED | Flags::NATIVE | Flags::ABSTRACT;
                !in_interface && !has(others | since(STRICT_SINCE, BRIDGE))
            }
            _ if in_interface && major < 52 => has(Flags::PUBLIC) && has(Flags::ABSTRACT),
            _ if in_interface => {
                has(Flags::PUBLIC | Flags::PRIVATE) && !has(Flags::FINAL | Flags::SYNCHRONIZED | Flags::NATIVE)
            }
            _ => true,
        };
        require(is_legal && is_method_name(&method.name), || "its name or its modifiers are not legal".into())?;
        let body = self.body(&method.attributes)?;
        let has_code = !has(Flags::NATIVE | Flags::ABSTRACT);
        require(body.is_some() == has_code, || "its modifiers disagree on whether it has code".into())?;
        body.map_or(Ok(()), |body| self.check_body(&body))?;
        self.check_attributes(&method.attributes, |name, content| match name {
            "Code" => content.take(content.left()).map(|_| true),
            "Exceptions" => self.indices(content, &[CLASS]),
            "MethodParameters" => content.u8().and_then(|count| content.take(4 * usize::from(count))).map(|_| true),
            _ => self.check_common_attribute(name, content),
        })
    }

    /// What decoding does not look at.
    fn check_body(&self, body: &Body) -> Parsed<()> {
        for raw in body.raws.iter().filter(|raw| matches!(raw.opcode, 0x12..=0x14 | 0xB2..=0xBA)) {
            let (index, tag) = (raw.operand as u16, self.entry(raw.operand as u16)?.0);
            let padding = || &body.bytes[raw.at as usize + 3..][..2];
            let fits = match raw.opcode {
                0x12..=0x14 => tag == 17 || matches!(tag, 5 | 6) == (raw.opcode == 0x14),
                0xB2..=0xB5 => tag == FIELD,
                0xB6 => tag == METHOD,
                0xB7 | 0xB8 => tag == METHOD || tag == INTERFACE_METHOD && self.major_version() >= 52,
                0xB9 => {
                    let descriptor = self.member(index)?.descriptor;
                    let parameters = Signature::parse(&descriptor).unwrap_or_default().parameters;
                    let words = parameters.len() + parameters.iter().filter(|&&ty| ty == "J" || ty == "D").count();
                    tag == INTERFACE_METHOD && usize::from(padding()[0]) == words + 1 && padding()[1] == 0
                }
                _ => padding() == [0, 0],
            };
            require(fits, || format!("the operands at offset {} do not fit their instruction", raw.at))?;
        }
        let is_inside = |at: u16| usize::from(at) < body.bytes.len();
        let is_boundary = |at: u32| body.raw_at(at).is_some() || at as usize == body.bytes.len();
        self.check_attributes(&body.attributes, |name, content| {
            let rows = match name {
                "LineNumberTable" => content.list(|row| Ok(is_inside(row.u16()?) & row.u16().is_ok()))?,
                "LocalVariableTable" => content.list(|row| {
                    let (start, length) = (row.u16()?, row.u16()?);
                    let (name, ty, slot) = (self.name(row.u16()?)?, self.name(row.u16()?)?, u32::from(row.u16()?));
                    let ends = [u32::from(start), u32::from(start) + u32::from(length)];
                    let covers = is_inside(start) && (self.major_version() < 51 || ends.into_iter().all(is_boundary));
                    let exists = slot + u32::from(ty == "J" || ty == "D") < body.max_locals.into();
                    Ok(covers && exists && is_name(&name) && descriptor::is_field(&ty))
                })?,
                _ => return Ok(false),
            };
            // These two may come in several parts.
            require(content.is_done() && !rows.contains(&false), || "it does not fit the code".into()).map(|()| false)
        })
    }

    fn check_class_attribute(&self, name: &str, content: &mut Reader) -> Parsed<bool> {
        let optional = |content: &mut Reader, tag| match content.u16()? {
            0 => Ok(true),
            index => self.tagged(index, &[tag]).map(|_| true),
        };
        match (name, self.major_version()) {
            ("SourceFile", _) => self.index(content, &[UTF8]),
            ("InnerClasses", _) => {
                let rows = content.list(|row| {
                    self.index(row, &[CLASS]).and_then(|_| optional(row, CLASS)).and_then(|_| optional(row, UTF8))?;
                    self.check_class_flags(row.u16()?)
                });
                rows.map(|_| true)
            }
            ("EnclosingMethod", STRICT_SINCE..) => {
                self.index(content, &[CLASS]).and_then(|_| optional(content, NAME_AND_TYPE))
            }
            ("BootstrapMethods", 51..) => {
                content.list(|row| self.index(row, &[HANDLE]).and_then(|_| self.indices(row, &LOADABLE))).map(|_| true)
            }
            ("NestHost", 55..) => self.index(content, &[CLASS]),
            ("NestMembers", 55..) | ("PermittedSubclasses", 61..) => self.indices(content, &[CLASS]),
            ("Record", 60..) => {
                let components = content.list(|row| {
                    let (name, ty) = (self.name(row.u16()?)?, self.name(row.u16()?)?);
                    require(is_name(&name) && descriptor::is_field(&ty), || format!("{name} is no legal component"))?;
                    self.check_attributes(&row.attributes()?, |name, content| {
                        self.check_common_attribute(name, content)
                    })
                });
                components.map(|_| true)
            }
            _ => self.check_common_attribute(name, content),
        }
    }

    fn check_common_attribute(&self, name: &str, content: &mut Reader) -> Parsed<bool> {
        match name {
            "Signature" if self.major_version() >= STRICT_SINCE => self.index(content, &[UTF8]),
            _ => Ok(false),
        }
    }

    /// `read` says whether it knows an attribute; one that it knows comes once, and has no bytes to spare.
    fn check_attributes(&self, all: &[Attribute], read: impl Fn(&str, &mut Reader) -> Parsed<bool>) -> Parsed<()> {
        let mut seen = FxHashSet::default();
        for attribute in all {
            let (name, mut content) = (self.name(attribute.name)?, self.content(attribute));
            if read(&name, &mut content).map_err(|cause| format!("attribute {name}: {cause}"))? {
                let is_whole = content.is_done() && seen.insert(name.clone());
                require(is_whole, || format!("attribute {name} is too long, or comes twice"))?;
            }
        }
        Ok(())
    }

    fn index(&self, content: &mut Reader, tags: &[u8]) -> Parsed<bool> {
        self.tagged(content.u16()?, tags).map(|_| true)
    }

    fn indices(&self, content: &mut Reader, tags: &[u8]) -> Parsed<bool> {
        content.list(|row| self.index(row, tags)).map(|_| true)
    }
}

/// JVMS 4.2.2.
fn is_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(['.', ';', '[', '/'])
}

fn is_method_name(name: &str) -> bool {
    matches!(name, "<init>" | "<clinit>") || is_name(name) && !name.contains(['<', '>'])
}
