//! Reads a method's stack map table (JVMS 4.7.4).

use super::Parsed;
use super::classfile::{Body, ClassFile, Reader};

pub const ATTRIBUTE: &str = "StackMapTable";

/// The type of a variable or of an operand.
#[derive(Clone, Copy)]
pub enum Item {
    Top,
    Int,
    Float,
    Double,
    Long,
    Null,
    UninitialisedThis,
    /// The index of its class.
    Object(u16),
    /// The offset of the `new` that made it.
    Uninitialised(u16),
}

/// How a frame's variables follow from those of the frame before.
pub enum Locals {
    Dropped(usize),
    Appended(Vec<Item>),
    Replaced(Vec<Item>),
}

pub struct Frame {
    pub at: u32,
    pub locals: Locals,
    pub stack: Vec<Item>,
}

pub fn read(file: &ClassFile, body: &Body) -> Parsed<Vec<Frame>> {
    let Some(mut table) = file.attribute_in(&body.attributes, ATTRIBUTE) else { return Ok(Vec::new()) };
    let mut next = 0;
    let frames = table.list(|table| read_frame(table, next).inspect(|frame| next = frame.at + 1))?;
    if table.is_done() { Ok(frames) } else { Err("there are bytes after the last frame".into()) }
}

/// Its offset counts from `start`.
fn read_frame(table: &mut Reader, start: u32) -> Parsed<Frame> {
    let kind = table.u8()?;
    let at = start + u32::from(if kind < 128 { u16::from(kind % 64) } else { table.u16()? });
    let (locals, stack) = match kind {
        0..=63 => (Locals::Dropped(0), Vec::new()),
        64..=127 | 247 => (Locals::Dropped(0), vec![read_item(table)?]),
        128..=246 => return Err(format!("there is no kind {kind} of frame")),
        248..=251 => (Locals::Dropped(usize::from(251 - kind)), Vec::new()),
        252..=254 => (Locals::Appended((251..kind).map(|_| read_item(table)).collect::<Parsed<_>>()?), Vec::new()),
        255 => (Locals::Replaced(table.list(read_item)?), table.list(read_item)?),
    };
    Ok(Frame { at, locals, stack })
}

fn read_item(table: &mut Reader) -> Parsed<Item> {
    Ok(match table.u8()? {
        0 => Item::Top,
        1 => Item::Int,
        2 => Item::Float,
        3 => Item::Double,
        4 => Item::Long,
        5 => Item::Null,
        6 => Item::UninitialisedThis,
        7 => Item::Object(table.u16()?),
        8 => Item::Uninitialised(table.u16()?),
        tag => return Err(format!("there is no type with tag {tag}")),
    })
}
