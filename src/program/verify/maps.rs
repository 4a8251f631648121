//! Reads a method's stack map table (JVMS 4.7.4): the types that it declares wherever control jumps to.

use std::collections::BTreeSet;

use super::types::Type;
use super::{Checker, Frame, MOST_WORK};
use crate::program::Parsed;
use crate::program::classfile::{Body, Reader};
use crate::program::decode::Layout;
use crate::program::ir::{Insn, Ty};

/// From Java 7 on, the JVM trusts no other types.
pub const REQUIRED_SINCE: u16 = 51;

impl Checker<'_> {
    /// Fills `declared`. `parameters` are the types that the first frame is relative to.
    pub(super) fn read_stack_map(&mut self, body: &Body, layout: &Layout, parameters: Vec<Type>) -> Parsed<()> {
        let mut needed: BTreeSet<u32> = body.catches.iter().map(|catch| catch[2].into()).collect();
        needed.extend(body.raws.iter().flat_map(|raw| raw.targets()));
        let stops = |opcode| matches!(opcode, 0xA7 | 0xAA..=0xB1 | 0xBF);
        needed.extend(body.raws.windows(2).filter(|pair| stops(pair[0].opcode)).map(|pair| pair[1].at));

        let mut table = self.class.file.attribute_in(&body.attributes, "StackMapTable").unwrap_or(Reader::new(&[0, 0]));
        let (mut locals, mut next) = (parameters, 0);
        for _ in 0..table.u16()? {
            let kind = table.u8()?;
            let at = next + u32::from(if kind < 128 { u16::from(kind % 64) } else { table.u16()? });
            let mut item = |table: &mut Reader| self.read_type(table, body, layout);
            let mut stack = Vec::new();
            match kind {
                0..=63 | 251 => {}
                64..=127 | 247 => stack.push(item(&mut table)?),
                128..=246 => return Err(format!("there is no kind {kind} of frame")),
                248..=250 => {
                    let kept = locals.len().checked_sub(usize::from(251 - kind));
                    locals.truncate(kept.ok_or("a frame drops more variables than there are")?);
                }
                252..=254 => (251..kind).try_for_each(|_| item(&mut table).map(|held| locals.push(held)))?,
                255 => (locals, stack) = (table.list(&mut item)?, table.list(&mut item)?),
            }
            let size = |types: &[Type]| types.iter().map(|&held| words(held)).sum::<usize>();
            if body.raw_at(at).is_none()
                || size(&locals) > body.max_locals.into()
                || size(&stack) > body.max_stack.into()
            {
                return Err(format!("the frame at offset {at} does not fit the code"));
            }
            self.references.work += self.code.registers as usize;
            if self.references.work > MOST_WORK {
                return Ok(());
            }
            needed.remove(&at);
            self.declare(at, layout, &locals, &stack)?;
            next = at + 1;
        }
        match needed.first() {
            Some(at) => Err(format!("there is no frame at offset {at}")),
            None if table.is_done() => Ok(()),
            None => Err("there are bytes after the last frame".into()),
        }
    }

    /// Of blocks that share a place because all but the last are empty, the last one's frame stays.
    fn declare(&mut self, at: u32, layout: &Layout, locals: &[Type], stack: &[Type]) -> Parsed<()> {
        let Some(carriers) = layout.stack_at(at) else { return Ok(()) };
        if carriers.len() != stack.len() {
            return Err(format!("the frame at offset {at} has a stack of another depth"));
        }
        let mut registers = vec![Type::Unset; self.code.registers as usize];
        let mut slot = 0;
        for &held in locals {
            registers[slot] = held;
            slot += words(held);
        }
        carriers.iter().zip(stack).for_each(|(carrier, &held)| registers[carrier.0 as usize] = held);
        self.declared.insert(layout.pc(at), Frame { registers, unconstructed: locals.contains(&Type::FreshThis) });
        Ok(())
    }

    fn read_type(&mut self, table: &mut Reader, body: &Body, layout: &Layout) -> Parsed<Type> {
        Ok(match table.u8()? {
            0 => Type::Unset,
            tag @ 1..=4 => Type::Number([Ty::Int, Ty::Float, Ty::Double, Ty::Long][usize::from(tag - 1)]),
            5 => self.references.null(),
            6 => Type::FreshThis,
            7 => self.references.class(&self.class.file.class(table.u16()?)?),
            8 => {
                let at = table.u16()?.into();
                body.raw_at(at).filter(|raw| raw.opcode == 0xBB).ok_or(format!("no object is made at offset {at}"))?;
                let makes = |&pc: &u32| matches!(self.code.insns[pc as usize], Insn::New { .. });
                (layout.pc(at)..layout.pc(at + 1)).find(makes).map_or(Type::Unset, Type::Fresh)
            }
            tag => return Err(format!("there is no type with tag {tag}")),
        })
    }
}

fn words(held: Type) -> usize {
    if let Type::Number(ty) = held { ty.words() as usize } else { 1 }
}
