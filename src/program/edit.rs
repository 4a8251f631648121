//! Changes a class file and leaves the rest of it alone.
//!
//! Constants are added at the end of the pool and code at the end of a method, so that no index or offset changes, and
//! jumps, line numbers and stack maps stay right.

use std::ops::Range;

use super::classfile::{Body, ClassFile, RawMember};
use super::{Parsed, frames};

const UTF8: u8 = 1;
const CLASS: u8 = 7;
const METHOD: u8 = 10;
const NAME_AND_TYPE: u8 = 12;
const METHOD_HANDLE: u8 = 15;
const REF_INVOKE_STATIC: u8 = 6;
const REF_NEW_INVOKE_SPECIAL: u8 = 8;

const FULL_FRAME: u8 = 255;
const ITEM_UNINITIALISED_THIS: u8 = 6;
const ITEM_OBJECT: u8 = 7;

const LINES: &str = "LineNumberTable";
/// Where a class file has the size of its constant pool.
const POOL_SIZE: Range<usize> = 8..10;

/// Handles what one instruction throws, before the method's own handlers do, and counts as part of its line.
pub struct Handler {
    pub at: u32,
    /// The index of the class that it catches.
    pub catches: u16,
    /// Instructions that use no variable and only the throwable on the stack, and end by throwing.
    pub code: Vec<u8>,
    /// Whether the instruction is in a constructor, before its call of `super` or `this`.
    pub before_super: bool,
}

pub struct Editor<'a> {
    file: &'a ClassFile,
    /// Each with its tag.
    added: Vec<Vec<u8>>,
    /// Parts of the file, with what takes their place.
    patches: Vec<(Range<usize>, Vec<u8>)>,
}

impl<'a> Editor<'a> {
    pub fn new(file: &'a ClassFile) -> Self {
        Self { file, added: Vec::new(), patches: Vec::new() }
    }

    fn add(&mut self, constant: Vec<u8>) -> Parsed<u16> {
        self.added.push(constant);
        Ok(self.pool_size()? - 1)
    }

    fn pool_size(&self) -> Parsed<u16> {
        fit(self.file.pool.len() + self.added.len())
    }

    fn add_text(&mut self, text: &str) -> Parsed<u16> {
        self.add([&tagged(UTF8, &[fit(text.len())?]), text.as_bytes()].concat())
    }

    pub fn add_class(&mut self, name: &str) -> Parsed<u16> {
        let name = self.add_text(name)?;
        self.add(tagged(CLASS, &[name]))
    }

    pub fn add_method(&mut self, class: &str, name: &str, descriptor: &str) -> Parsed<u16> {
        let method = self.method(class, name, descriptor)?;
        self.add(method)
    }

    fn method(&mut self, class: &str, name: &str, descriptor: &str) -> Parsed<Vec<u8>> {
        let (class, name, descriptor) = (self.add_class(class)?, self.add_text(name)?, self.add_text(descriptor)?);
        Ok(tagged(METHOD, &[class, self.add(tagged(NAME_AND_TYPE, &[name, descriptor]))?]))
    }

    /// Makes the reference to a member at `index` one to this method.
    pub fn redirect_member(&mut self, index: u16, class: &str, name: &str, descriptor: &str) -> Parsed<()> {
        let method = self.method(class, name, descriptor)?;
        self.overwrite_constant(index, method);
        Ok(())
    }

    /// Makes each method handle of a constructor one of a static method.
    pub fn redirect_handles(&mut self, constructor: u16, factory: u16) {
        let handle = |kind, target: u16| [[METHOD_HANDLE, kind], target.to_be_bytes()].concat();
        let (file, original) = (self.file, handle(REF_NEW_INVOKE_SPECIAL, constructor));
        for index in file.constants() {
            if file.bytes[file.pool[usize::from(index)] as usize..].starts_with(&original) {
                self.overwrite_constant(index, handle(REF_INVOKE_STATIC, factory));
            }
        }
    }

    /// Makes the class or the string at `index` one with this text, which no other constant shares.
    pub fn repoint(&mut self, index: u16, text: &str) -> Parsed<()> {
        let (tag, text) = (self.file.entry(index)?.0, self.add_text(text)?);
        self.overwrite_constant(index, tagged(tag, &[text]));
        Ok(())
    }

    pub fn replace_text(&mut self, index: u16, text: &str) -> Parsed<()> {
        let (start, header) = (self.file.pool[usize::from(index)] as usize, tagged(UTF8, &[fit(text.len())?]));
        let end = start + header.len() + self.file.utf8(index)?.len();
        self.patches.push((start..end, [&header, text.as_bytes()].concat()));
        Ok(())
    }

    /// With one of the same length.
    fn overwrite_constant(&mut self, index: u16, constant: Vec<u8>) {
        let start = self.file.pool[usize::from(index)] as usize;
        self.patches.push((start..start + constant.len(), constant));
    }

    /// Gives a method `code`, whose instructions lie where those of its `body` do, and then `handlers`.
    pub fn set_code(&mut self, method: &RawMember, body: &Body, mut code: Vec<u8>, handlers: &[Handler]) -> Parsed<()> {
        let file = self.file;
        let mut places = Vec::new();
        for handler in handlers {
            places.push((handler, fit(code.len())?));
            code.extend(&handler.code);
        }
        let kept = body.attributes.iter().filter(|it| handlers.is_empty() || !file.is_named(it, frames::ATTRIBUTE));
        let mut attributes: Vec<_> = kept.map(|it| attribute(it.name, &file.bytes[it.range.clone()])).collect();
        if !handlers.is_empty() {
            attributes.push(attribute(self.add_text(frames::ATTRIBUTE)?, &stack_map(file, body, &places)?));
            attributes.push(attribute(self.add_text(LINES)?, &line_table(file, body, &places)?));
        }

        let mut out = numbers(&[body.max_stack, body.max_locals, 0, fit(code.len())?]);
        out.extend(code);
        out.extend(numbers(&[fit(handlers.len() + body.catches.len())?]));
        for &(handler, start) in &places {
            out.extend(numbers(&[handler.at as u16, handler.at as u16 + 1, start, handler.catches]));
        }
        out.extend(numbers(body.catches.as_flattened()));
        out.extend(numbers(&[fit(attributes.len())?]));
        out.extend(attributes.concat());

        let old = method.attributes.iter().find(|it| file.is_named(it, "Code")).ok_or("the method has no code")?;
        self.patches.push((old.range.start - attribute(0, &[]).len()..old.range.end, attribute(old.name, &out)));
        Ok(())
    }

    pub fn finish(mut self) -> Parsed<Vec<u8>> {
        let (bytes, pool_end) = (&self.file.bytes, self.file.pool_end);
        self.patches.extend([(POOL_SIZE, numbers(&[self.pool_size()?])), (pool_end..pool_end, self.added.concat())]);
        self.patches.sort_by_key(|(range, _)| range.start);
        let (mut out, mut done) = (Vec::new(), 0);
        for (range, patch) in self.patches {
            out.extend(&bytes[done..range.start]);
            out.extend(patch);
            done = range.end;
        }
        out.extend(&bytes[done..]);
        Ok(out)
    }
}

/// The method's frames, followed by one at the start of each handler.
fn stack_map(file: &ClassFile, body: &Body, handlers: &[(&Handler, u16)]) -> Parsed<Vec<u8>> {
    let frames = frames::read(file, body)?;
    let mut map = numbers(&[fit(frames.len() + handlers.len())?]);
    if let Some(old) = body.attributes.iter().find(|it| file.is_named(it, frames::ATTRIBUTE)) {
        map.extend(&file.bytes[old.range.start + size_of::<u16>()..old.range.end]);
    }
    let mut next = frames.last().map_or(0, |last| last.at + 1);
    for &(handler, start) in handlers {
        let delta = u32::from(start).checked_sub(next).ok_or("a frame lies beyond the code")?;
        map.extend(tagged(FULL_FRAME, &[delta as u16, handler.before_super.into()]));
        map.extend(handler.before_super.then_some(ITEM_UNINITIALISED_THIS));
        map.extend(numbers(&[1]));
        map.extend(tagged(ITEM_OBJECT, &[handler.catches]));
        next = u32::from(start) + 1;
    }
    Ok(map)
}

/// A method may have several tables, so this one holds only the handlers.
fn line_table(file: &ClassFile, body: &Body, handlers: &[(&Handler, u16)]) -> Parsed<Vec<u8>> {
    let mut lines = Vec::new();
    for table in body.attributes.iter().filter(|it| file.is_named(it, LINES)) {
        lines.extend(file.content(table).list(|row| Ok((u32::from(row.u16()?), row.u16()?)))?);
    }
    let mut table = numbers(&[fit(handlers.len())?]);
    for &(handler, start) in handlers {
        let line = lines.iter().filter(|&&(from, _)| from <= handler.at).max().map_or(0, |&(_, line)| line);
        table.extend(numbers(&[start, line]));
    }
    Ok(table)
}

fn fit(count: usize) -> Parsed<u16> {
    count.try_into().map_err(|_| "the class has no room for the changes".into())
}

fn numbers(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn tagged(tag: u8, values: &[u16]) -> Vec<u8> {
    [vec![tag], numbers(values)].concat()
}

fn attribute(name: u16, content: &[u8]) -> Vec<u8> {
    [&name.to_be_bytes()[..], &(content.len() as u32).to_be_bytes(), content].concat()
}
