//! Takes from a method's stack map table the types that it declares wherever control jumps to.

use std::collections::BTreeSet;

use super::types::Type;
use super::{Checker, Frame, MOST_WORK};
use crate::program::Parsed;
use crate::program::classfile::Body;
use crate::program::decode::Layout;
use crate::program::frames::{self, Item, Locals};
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

        let mut locals = parameters;
        for frame in frames::read(&self.class.file, body)? {
            let mut types = |items: &[Item]| -> Parsed<Vec<Type>> {
                items.iter().map(|&item| self.type_of(item, body, layout)).collect()
            };
            match frame.locals {
                Locals::Dropped(count) => {
                    let kept = locals.len().checked_sub(count);
                    locals.truncate(kept.ok_or("a frame drops more variables than there are")?);
                }
                Locals::Appended(items) => locals.extend(types(&items)?),
                Locals::Replaced(items) => locals = types(&items)?,
            }
            let (at, stack) = (frame.at, types(&frame.stack)?);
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
        }
        needed.first().map_or(Ok(()), |at| Err(format!("there is no frame at offset {at}")))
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

    fn type_of(&mut self, item: Item, body: &Body, layout: &Layout) -> Parsed<Type> {
        Ok(match item {
            Item::Top => Type::Unset,
            Item::Int => Type::Number(Ty::Int),
            Item::Float => Type::Number(Ty::Float),
            Item::Double => Type::Number(Ty::Double),
            Item::Long => Type::Number(Ty::Long),
            Item::Null => self.references.null(),
            Item::UninitialisedThis => Type::FreshThis,
            Item::Object(class) => self.references.class(&self.class.file.class(class)?),
            Item::Uninitialised(at) => {
                let at = at.into();
                body.raw_at(at).filter(|raw| raw.opcode == 0xBB).ok_or(format!("no object is made at offset {at}"))?;
                let makes = |&pc: &u32| matches!(self.code.insns[pc as usize], Insn::New { .. });
                (layout.pc(at)..layout.pc(at + 1)).find(makes).map_or(Type::Unset, Type::Fresh)
            }
        })
    }
}

fn words(held: Type) -> usize {
    if let Type::Number(ty) = held { ty.words() as usize } else { 1 }
}
