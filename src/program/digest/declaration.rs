//! The digest of all that a class file says but for the code of its methods.

use super::Digest;
use crate::program::classfile::Reader;
use crate::program::{Attribute, Class, Parsed};

/// Annotations and records nest no deeper than this in any real class.
const DEEPEST: usize = 32;

impl Class {
    /// Leaves out its supertypes.
    pub fn declaration_digest(&self) -> blake3::Hash {
        let mut digest = Digest::of(&self.file);
        // What cannot be understood must stay the same to the byte.
        digest.declaration(self).map_or_else(|_| blake3::hash(&self.file.bytes), |()| digest.finish())
    }
}

impl Digest<'_> {
    fn declaration(&mut self, class: &Class) -> Parsed<()> {
        self.add((&class.name, class.flags.0, self.file.major_version()));
        let fields = class.fields.iter().map(|it| (it.flags.0, &it.name, &it.descriptor, &it.attributes));
        let methods = class.methods.iter().map(|it| (it.flags.0, &it.name, &it.descriptor, &it.attributes));
        for (flags, name, descriptor, attributes) in fields.chain(methods) {
            self.add((flags, name, descriptor));
            self.attributes(class, attributes, 0)?;
        }
        self.attributes(class, &class.file.attributes, 0)
    }

    fn attributes(&mut self, class: &Class, attributes: &[Attribute], depth: usize) -> Parsed<()> {
        for attribute in attributes {
            let (name, mut content) = (self.file.name(attribute.name)?, self.file.content(attribute));
            // These three come and go with the code.
            if !matches!(&*name, "Code" | "BootstrapMethods" | "InnerClasses") {
                self.add(&name);
            }
            self.attribute(class, &name, &mut content, depth)?;
        }
        Ok(())
    }

    /// Neither the JVM nor Cupper reads the content of any other attribute.
    fn attribute(&mut self, class: &Class, name: &str, content: &mut Reader, depth: usize) -> Parsed<()> {
        let file = self.file;
        match name.replace("Invisible", "Visible").as_str() {
            _ if depth > DEEPEST => return Err("attributes nest too deeply".into()),
            "ConstantValue" => self.constant(content.u16()?)?,
            "Signature" | "SourceFile" => self.text(content)?,
            "NestHost" => self.add(file.class(content.u16()?)?),
            "Exceptions" | "NestMembers" | "PermittedSubclasses" => self.add(content.list(|it| file.class(it.u16()?))?),
            "EnclosingMethod" => self.add((file.class(content.u16()?)?, file.name_and_type(content.u16()?).ok())),
            "InnerClasses" => {
                for [inner, outer, name, flags] in
                    content.list(|it| Ok([it.u16()?, it.u16()?, it.u16()?, it.u16()?]))?
                {
                    let (inner, outer) = (file.class(inner)?, file.optional_class(outer)?);
                    if inner == class.name || outer.as_ref() == Some(&class.name) {
                        self.add((inner, outer, file.name(name).ok(), flags));
                    }
                }
            }
            "MethodParameters" => {
                for _ in 0..content.u8()? {
                    self.add((file.name(content.u16()?).ok(), content.u16()?));
                }
            }
            "Record" => {
                for _ in 0..content.u16()? {
                    self.text(content)?;
                    self.text(content)?;
                    self.attributes(class, &content.attributes()?, depth + 1)?;
                }
            }
            "AnnotationDefault" => self.element(content, 0)?,
            "RuntimeVisibleAnnotations" => self.annotations(content)?,
            "RuntimeVisibleParameterAnnotations" => (0..content.u8()?).try_for_each(|_| self.annotations(content))?,
            "RuntimeVisibleTypeAnnotations" => _ = content.list(|content| self.type_annotation(content))?,
            _ => {}
        }
        Ok(())
    }

    fn text(&mut self, content: &mut Reader) -> Parsed<()> {
        self.add(self.file.name(content.u16()?)?);
        Ok(())
    }

    fn annotations(&mut self, content: &mut Reader) -> Parsed<()> {
        let count = content.list(|content| self.annotation(content, 0))?.len();
        self.add(count);
        Ok(())
    }

    /// JVMS 4.7.20, for the targets outside code.
    fn type_annotation(&mut self, content: &mut Reader) -> Parsed<()> {
        let kind = content.u8()?;
        let target = content.take(match kind {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            _ => 2,
        })?;
        let steps = usize::from(content.u8()?);
        self.add((kind, target, content.take(2 * steps)?));
        self.annotation(content, 0)
    }

    fn annotation(&mut self, content: &mut Reader, depth: usize) -> Parsed<()> {
        self.text(content)?;
        content.list(|content| self.text(content).and_then(|()| self.element(content, depth + 1))).map(drop)
    }

    fn element(&mut self, content: &mut Reader, depth: usize) -> Parsed<()> {
        let tag = content.u8()?;
        self.add(tag);
        match tag {
            _ if depth > DEEPEST => Err("annotations nest too deeply".into()),
            b's' | b'c' => self.text(content),
            b'e' => self.text(content).and_then(|()| self.text(content)),
            b'@' => self.annotation(content, depth),
            b'[' => content.list(|content| self.element(content, depth + 1)).map(drop),
            _ => self.constant(content.u16()?),
        }
    }
}
