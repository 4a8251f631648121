//! Turns a method's `Code` attribute into IR, block by block.

mod opcodes;

use std::ops::Range;

use super::bytecode::Raw;
use super::classfile::{Attribute, Body};
use super::descriptor::Storage;
use super::ir::{ClassRef, Code, Handler, Insn, Pc, Reg, Ty, Variable};
use super::operands::Operands;
use super::{Class, Method, Parsed};

const DUP: u8 = 0x59;

#[derive(Default)]
struct Block {
    /// Its instructions, as indices of `Raw`s.
    raws: Range<usize>,
    /// The stack on entry; `None` while no way in is known.
    shape: Option<Vec<Ty>>,
    ways_in: u32,
    looping: bool,
    out: Vec<(u32, Insn)>,
}

struct Decoder<'a> {
    class: &'a Class,
    /// The index of the method.
    method: u32,
    result: Option<Storage>,
    stack: Operands,
    /// The bytecode offset of each block. Jumps name blocks by index until they are laid out.
    starts: Vec<u32>,
    blocks: Vec<Block>,
    current: usize,
    pending: Vec<usize>,
    /// Whether the instruction before the one being translated is a `dup`.
    follows_dup: bool,
}

pub fn decode(class: &Class, method: &Method) -> Parsed<Code> {
    let body = class.file.body(&method.attributes)?.ok_or("it has no code")?;
    decode_body(class, method, &body).map(|(code, _)| code)
}

impl super::Program {
    /// The offset of the bytecode that an instruction comes from.
    pub fn bytecode_offset(&self, site: super::Site) -> Option<u32> {
        let (class, method) = (self.class(site.method.class), self.method(site.method));
        let body = class.file.body(&method.attributes).ok()??;
        decode_body(class, method, &body).ok()?.1.offsets.get(site.pc as usize).copied()
    }
}

pub fn decode_body(class: &Class, method: &Method, body: &Body) -> Parsed<(Code, Layout)> {
    let Body { max_stack, max_locals, bytes, ref raws, ref catches, ref attributes } = *body;
    let after_jumps = raws.windows(2).filter(|pair| pair[0].ends_block()).map(|pair| pair[1].at);
    let mut starts: Vec<_> = raws.iter().flat_map(Raw::targets).chain(after_jumps).chain([0]).collect();
    starts.extend(catches.iter().map(|catch| u32::from(catch[2])));
    starts.sort_unstable();
    starts.dedup();
    let index_of =
        |at: u32| raws.binary_search_by_key(&at, |raw| raw.at).map_err(|_| format!("no instruction is at {at}"));
    let bounds: Vec<_> = starts.iter().map(|&at| index_of(at)).chain([Ok(raws.len())]).collect::<Parsed<_>>()?;
    let blocks = bounds.windows(2).map(|pair| Block { raws: pair[0]..pair[1], ..Block::default() }).collect();

    let signature = method.signature();
    let (result, stack) = (signature.result.map(Storage::of), Operands::new(max_locals.into()));
    let mut decoder = Decoder {
        class,
        method: method.id.index,
        result,
        stack,
        starts,
        blocks,
        current: 0,
        pending: Vec::new(),
        follows_dup: false,
    };
    let mut code = Code::default();
    let mut next = 0;
    let receiver = (!method.is_static()).then_some(Ty::Ref);
    for ty in receiver.into_iter().chain(signature.parameters.iter().map(|descriptor| Storage::of(descriptor).ty())) {
        code.parameters.push(decoder.stack.local(next, ty)?);
        next += ty.words() as i32;
    }

    decoder.enter(0, Vec::new())?;
    for &[start, end, handler, _] in catches {
        index_of(start.into())?;
        if start >= end || usize::from(end) != bytes.len() && index_of(end.into()).is_err() {
            return Err("an exception handler covers no valid range".into());
        }
        let block = decoder.enter(handler.into(), vec![Ty::Ref])?;
        decoder.blocks[block].ways_in += 1;
        decoder.blocks[block].looping |= handler < end;
    }
    let keeps_this = !raws.iter().any(|raw| matches!(raw.opcode, 0x36..=0x3A) && raw.operand == 0);
    let this = receiver.filter(|_| keeps_this).map(|_| Reg(0));
    while let Some(block) = decoder.pending.pop() {
        decoder.translate_block(block, raws, this, max_stack.into())?;
    }

    let layout = decoder.lay_out(&mut code);
    for &[start, end, handler, class_index] in catches {
        code.handlers.push(Handler {
            covers: layout.pc(start.into())..layout.pc(end.into()),
            class: class.file.optional_class(class_index)?.map(ClassRef::new),
            target: layout.pc(handler.into()),
            dst: decoder.stack.carrier(0),
        });
    }
    code.registers = decoder.stack.registers;
    read_debug_tables(class, attributes, &layout, &mut code)?;
    Ok((code, layout))
}

/// Where the bytecode went in the IR.
pub struct Layout {
    /// The offset that each IR instruction came from, in order.
    offsets: Vec<u32>,
    /// The offset of each block that can be reached, and the registers that hold its stack.
    stacks: Vec<(u32, Vec<Reg>)>,
}

impl Layout {
    pub fn pc(&self, offset: u32) -> Pc {
        self.offsets.partition_point(|&at| at < offset) as Pc
    }

    pub fn stack_at(&self, offset: u32) -> Option<&[Reg]> {
        self.stacks.binary_search_by_key(&offset, |block| block.0).ok().map(|index| &*self.stacks[index].1)
    }
}

impl Decoder<'_> {
    /// Records a way into the block at `offset` and returns the block's index.
    fn enter(&mut self, offset: u32, shape: Vec<Ty>) -> Parsed<usize> {
        let index = self.starts.partition_point(|&start| start < offset);
        let block = &mut self.blocks[index];
        block.ways_in += 1;
        match &block.shape {
            Some(known) if *known != shape => return Err(format!("the stack differs between the ways into {offset}")),
            Some(_) => {}
            None => {
                block.shape = Some(shape);
                self.pending.push(index);
            }
        }
        Ok(index)
    }

    fn jump(&mut self, offset: u32, shape: &[Ty]) -> Parsed<Pc> {
        let index = self.enter(offset, shape.to_vec())?;
        self.blocks[index].looping |= index <= self.current;
        Ok(index as Pc)
    }

    fn fall_through(&mut self, shape: Vec<Ty>) -> Parsed<()> {
        let next = *self.starts.get(self.current + 1).ok_or("control runs off the end of the code")?;
        self.enter(next, shape).map(drop)
    }

    fn translate_block(&mut self, index: usize, raws: &[Raw], this: Option<Reg>, max_stack: u32) -> Parsed<()> {
        self.current = index;
        self.stack.begin_block(self.blocks[index].shape.as_deref().unwrap_or_default(), this);
        self.follows_dup = false;
        for raw in &raws[self.blocks[index].raws.clone()] {
            self.stack.at = raw.at;
            self.translate(raw).map_err(|cause| format!("at offset {}, {cause}", raw.at))?;
            self.follows_dup = raw.opcode == DUP;
            if self.stack.words() > max_stack {
                return Err(format!("at offset {}, the stack overflows", raw.at));
            }
            if self.stack.out.last().is_some_and(|last| !last.1.falls_through()) {
                break;
            }
        }
        if self.stack.out.last().is_none_or(|last| last.1.falls_through() && !matches!(last.1, Insn::If { .. })) {
            let shape = self.stack.end_block(&mut []);
            self.fall_through(shape)?;
        }
        self.blocks[index].out = std::mem::take(&mut self.stack.out);
        Ok(())
    }

    fn lay_out(&mut self, code: &mut Code) -> Layout {
        let (mut offsets, mut pcs, mut stacks) = (Vec::new(), Vec::new(), Vec::new());
        for (block, &start) in self.blocks.iter_mut().zip(&self.starts) {
            pcs.push(code.insns.len() as Pc);
            if let Some(shape) = &block.shape {
                stacks.push((start, (0..shape.len()).map(|index| self.stack.carrier(index)).collect()));
            }
            let meet = (block.ways_in > 1 || block.looping).then_some((start, Insn::Meet { looping: block.looping }));
            for (at, insn) in meet.into_iter().chain(block.out.drain(..)) {
                offsets.push(at);
                code.insns.push(insn);
            }
        }
        for insn in &mut code.insns {
            insn.for_each_target(|target| *target = pcs[*target as usize]);
        }
        Layout { offsets, stacks }
    }
}

fn read_debug_tables(class: &Class, attributes: &[Attribute], layout: &Layout, code: &mut Code) -> Parsed<()> {
    let mut lines = Vec::new();
    for attribute in attributes {
        let mut table = class.file.content(attribute);
        if class.file.is_named(attribute, "LineNumberTable") {
            lines.extend(table.list(|row| Ok((row.u16()?, row.u16()?)))?);
        } else if class.file.is_named(attribute, "LocalVariableTable") {
            code.variables.extend(table.list(|row| {
                let (start, length) = (u32::from(row.u16()?), u32::from(row.u16()?));
                let (name, descriptor) = (class.file.name(row.u16()?)?, class.file.name(row.u16()?)?);
                let scope = layout.pc(start)..layout.pc(start + length);
                Ok(Variable { scope, name, descriptor, reg: Reg(row.u16()?.into()) })
            })?);
        }
    }
    lines.sort_by_key(|line| line.0);
    code.lines = lines.into_iter().map(|(at, line)| (layout.pc(at.into()), line.into())).collect();
    Ok(())
}
