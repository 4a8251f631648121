//! Prepares a class for a replay: its sources of input call `cupper.host.Hooks`, which also sees each
//! `AssertionError` that it throws.
//!
//! No instruction moves, so jumps, line numbers and stack maps stay right.

use super::classfile::{
    Attribute, ClassFile, METHOD_HANDLE, Member, Pool, Reader, instruction_length, put, put_attributes,
};
use crate::job::Property;

const HOOKS: &str = "cupper/host/Hooks";
const VERIFIER: &[u8] = b"org/sosy_lab/sv_benchmarks/Verifier";

const NOP: u8 = 0x00;
const DUP: u8 = 0x59;
const INVOKESPECIAL: u8 = 0xb7;
const INVOKESTATIC: u8 = 0xb8;
const NEW: u8 = 0xbb;
const ATHROW: u8 = 0xbf;
const REF_INVOKE_STATIC: u8 = 6;
const REF_NEW_INVOKE_SPECIAL: u8 = 8;

/// Static methods without parameters: owner, name and hook.
const STATIC_SOURCES: &[(&str, &str, &str)] = &[
    ("java/lang/System", "currentTimeMillis", "clock"),
    ("java/lang/System", "nanoTime", "clock"),
    ("java/lang/Math", "random", "random"),
    ("java/lang/StrictMath", "random", "random"),
    ("java/time/Instant", "now", "instant"),
    ("java/time/LocalDate", "now", "localDate"),
    ("java/time/LocalTime", "now", "localTime"),
    ("java/time/LocalDateTime", "now", "localDateTime"),
    ("java/time/OffsetDateTime", "now", "offsetDateTime"),
    ("java/time/ZonedDateTime", "now", "zonedDateTime"),
];

/// Constructors without parameters: owner and hook.
const CONSTRUCTED_SOURCES: &[(&str, &str)] = &[("java/util/Random", "newRandom"), ("java/util/Date", "newDate")];

/// `None` if the class is malformed, or has no room for the changes.
pub fn instrument(class: ClassFile, property: Property) -> Option<Vec<u8>> {
    let mut editor = Editor::new(class.pool, property)?;
    let mut reader = Reader(class.rest);
    reader.take(6)?;
    let interfaces = reader.u16()?;
    reader.take(2 * usize::from(interfaces))?;
    for _ in 0..reader.u16()? {
        reader.take(6)?;
        reader.attributes()?;
    }
    let methods = reader.u16()?;
    let mut rest = class.rest[..class.rest.len() - reader.0.len()].to_vec();
    for _ in 0..methods {
        let header = [reader.u16()?, reader.u16()?, reader.u16()?];
        let mut attributes = reader.attributes()?;
        for code in attributes.iter_mut().filter(|attribute| editor.is_named(attribute, "Code")) {
            code.body = editor.edit_code(&code.body, editor.pool.utf8(header[1])? == b"<init>")?;
        }
        put(&mut rest, &header);
        put_attributes(&mut rest, &attributes);
    }
    editor.redirect_constructor_handles();
    let count = (editor.pool.0.len() as u16).to_be_bytes();
    Some([class.preamble, &count, &editor.pool.0.concat(), &rest, reader.0].concat())
}

/// The constants that handlers for `AssertionError` need.
struct Watch {
    error_class: u16,
    hook: u16,
    stack_map: u16,
    line_table: u16,
}

struct Throw {
    pc: u16,
    /// In a constructor, before its call of `super` or `this`.
    early: bool,
}

struct Code {
    max_stack: u16,
    max_locals: u16,
    bytes: Vec<u8>,
    handlers: Vec<u8>,
    attributes: Vec<Attribute>,
}

struct Editor {
    pool: Pool,
    /// Constructors with the hooks that stand in for them.
    factories: Vec<(u16, u16)>,
    watch: Option<Watch>,
}

impl Editor {
    fn new(mut pool: Pool, property: Property) -> Option<Self> {
        let mut factories = Vec::new();
        for index in pool.indices() {
            let Some(member) = pool.member(index) else { continue };
            let constructor = member.name == b"<init>";
            let Some((name, descriptor)) = hook_for(member) else { continue };
            let hook = pool.add_method(HOOKS, &name, &descriptor)?;
            if constructor {
                factories.push((index, hook));
            } else {
                pool.0[usize::from(index)] = pool.0[usize::from(hook)].clone();
            }
        }
        let watch = match property {
            Property::NoRuntimeException => None,
            Property::ValidAssert => Some(Watch {
                error_class: pool.add_class("java/lang/AssertionError")?,
                hook: pool.add_method(HOOKS, "thrown", "(Ljava/lang/AssertionError;)Ljava/lang/Throwable;")?,
                stack_map: pool.add_utf8("StackMapTable")?,
                line_table: pool.add_utf8("LineNumberTable")?,
            }),
        };
        Some(Self { pool, factories, watch })
    }

    fn is_named(&self, attribute: &Attribute, name: &str) -> bool {
        self.pool.utf8(attribute.name) == Some(name.as_bytes())
    }

    /// Turns `Random::new` into `Hooks::newRandom`.
    fn redirect_constructor_handles(&mut self) {
        for &(constructor, hook) in &self.factories {
            let handle = |kind, target: u16| [[METHOD_HANDLE, kind], target.to_be_bytes()].concat();
            let original = handle(REF_NEW_INVOKE_SPECIAL, constructor);
            for constant in self.pool.0.iter_mut().filter(|constant| **constant == original) {
                *constant = handle(REF_INVOKE_STATIC, hook);
            }
        }
    }

    fn edit_code(&self, body: &[u8], constructor: bool) -> Option<Vec<u8>> {
        let mut reader = Reader(body);
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        let bytes = reader.take(length as usize)?.to_vec();
        let handlers = reader.u16()?;
        let handlers = reader.take(8 * usize::from(handlers))?.to_vec();
        let mut code = Code { max_stack, max_locals, bytes, handlers, attributes: reader.attributes()? };

        let throws = self.scan(&mut code.bytes, constructor)?;
        if let Some(watch) = self.watch.as_ref().filter(|_| !throws.is_empty()) {
            self.watch_throws(&mut code, &throws, watch)?;
        }
        let mut out = Vec::new();
        put(&mut out, &[code.max_stack, code.max_locals, 0, u16::try_from(code.bytes.len()).ok()?]);
        out.extend(&code.bytes);
        put(&mut out, &[u16::try_from(code.handlers.len() / 8).ok()?]);
        out.extend(&code.handlers);
        put_attributes(&mut out, &code.attributes);
        Some(out)
    }

    /// Replaces `new Random()` and its like by calls of hooks, and finds the throws.
    fn scan(&self, code: &mut [u8], constructor: bool) -> Option<Vec<Throw>> {
        let (mut pc, mut early, mut unconstructed, mut throws) = (0, constructor, 0, Vec::new());
        while pc < code.len() {
            if let [NEW, _, _, DUP, INVOKESPECIAL, high, low, ..] = code[pc..]
                && let Some((_, hook)) = self.factories.iter().find(|(index, _)| index.to_be_bytes() == [high, low])
            {
                let [high, low] = hook.to_be_bytes();
                code[pc..pc + 7].copy_from_slice(&[INVOKESTATIC, high, low, NOP, NOP, NOP, NOP]);
            }
            match code[pc..] {
                [ATHROW, ..] => throws.push(Throw { pc: u16::try_from(pc).ok()?, early }),
                [NEW, ..] => unconstructed += 1,
                [INVOKESPECIAL, high, low, ..]
                    if self.pool.member(u16::from_be_bytes([high, low]))?.name == b"<init>" =>
                {
                    early &= unconstructed > 0;
                    unconstructed -= 1;
                }
                _ => {}
            }
            pc += instruction_length(code, pc)?;
        }
        Some(throws)
    }

    /// Gives each throw a handler of its own, on the same line, that comes before the program's and calls the hook.
    fn watch_throws(&self, code: &mut Code, throws: &[Throw], watch: &Watch) -> Option<()> {
        let tables = code.attributes.iter().filter(|attribute| self.is_named(attribute, "LineNumberTable"));
        let lines: Vec<(u16, u16)> = (tables.flat_map(|table| table.body.get(2..).unwrap_or_default().chunks(4)))
            .filter_map(|row| Some((Reader(row).u16()?, Reader(row.get(2..)?).u16()?)))
            .collect();
        let old_map = code.attributes.extract_if(.., |attribute| self.is_named(attribute, "StackMapTable")).next();
        let mut map = old_map.map_or(vec![0, 0], |map| map.body);
        let mut next_offset = offset_after_frames(&map)?;
        let frames = Reader(&map).u16()?.checked_add(throws.len() as u16)?;
        map[..2].copy_from_slice(&frames.to_be_bytes());

        let (mut handlers, mut line_table) = (Vec::new(), Vec::new());
        put(&mut line_table, &[throws.len() as u16]);
        for throw in throws {
            let handler = u16::try_from(code.bytes.len() + 4).ok()? - 4;
            let [high, low] = watch.hook.to_be_bytes();
            code.bytes.extend([INVOKESTATIC, high, low, ATHROW]);
            put(&mut handlers, &[throw.pc, throw.pc + 1, handler, watch.error_class]);
            let line = lines.iter().filter(|(start, _)| *start <= throw.pc).max().map_or(0, |&(_, line)| line);
            put(&mut line_table, &[handler, line]);

            map.push(FULL_FRAME);
            put(&mut map, &[handler.checked_sub(next_offset)?, u16::from(throw.early)]);
            map.extend(throw.early.then_some(ITEM_UNINITIALIZED_THIS));
            put(&mut map, &[1]);
            map.push(ITEM_OBJECT);
            put(&mut map, &[watch.error_class]);
            next_offset = handler + 1;
        }
        code.handlers.splice(0..0, handlers);
        code.attributes.push(Attribute { name: watch.stack_map, body: map });
        code.attributes.push(Attribute { name: watch.line_table, body: line_table });
        Some(())
    }
}

/// The name and descriptor of the hook that stands in for `member`.
fn hook_for(member: Member) -> Option<(String, String)> {
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if member.owner == VERIFIER {
        let native = member.name != b"<init>" && member.name != b"nondetObject";
        return native.then(|| (text(member.name), text(member.descriptor)));
    }
    if member.name == b"<init>" && member.descriptor == b"()V" {
        let (owner, hook) = CONSTRUCTED_SOURCES.iter().find(|(owner, _)| owner.as_bytes() == member.owner)?;
        return Some(((*hook).into(), format!("()L{owner};")));
    }
    let called = |(owner, name, _): &&(&str, &str, &str)| {
        owner.as_bytes() == member.owner && name.as_bytes() == member.name && member.descriptor.starts_with(b"()")
    };
    STATIC_SOURCES.iter().find(called).map(|(_, _, hook)| ((*hook).into(), text(member.descriptor)))
}

const FULL_FRAME: u8 = 255;
const ITEM_UNINITIALIZED_THIS: u8 = 6;
const ITEM_OBJECT: u8 = 7;

/// The offset from which the delta of a frame added to this `StackMapTable` counts (JVMS 4.7.4).
fn offset_after_frames(map: &[u8]) -> Option<u16> {
    fn skip_types(reader: &mut Reader, count: u16) -> Option<()> {
        for _ in 0..count {
            if reader.take(1)?[0] >= ITEM_OBJECT {
                reader.take(2)?;
            }
        }
        Some(())
    }
    let (mut reader, mut offset) = (Reader(map), 0u16);
    for _ in 0..reader.u16()? {
        let kind = reader.take(1)?[0];
        let delta = if kind < 128 { u16::from(kind % 64) } else { reader.u16()? };
        offset = offset.checked_add(delta)?.checked_add(1)?;
        match kind {
            64..=127 | 247 => skip_types(&mut reader, 1)?,
            252..=254 => skip_types(&mut reader, u16::from(kind - 251))?,
            FULL_FRAME => {
                for _locals_then_stack in 0..2 {
                    let count = reader.u16()?;
                    skip_types(&mut reader, count)?;
                }
            }
            _ => {}
        }
    }
    Some(offset)
}
