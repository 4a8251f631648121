//! The operand stack during decoding. It holds names of values, so loading a local or a constant emits nothing.

use super::Parsed;
use super::ir::{Arg, Check, Insn, Reg, Ty};

type Entry = (Ty, Arg);

pub struct Operands {
    stack: Vec<Entry>,
    /// The block's instructions so far, each with the offset of the bytecode it came from.
    pub out: Vec<(u32, Insn)>,
    pub at: u32,
    pub registers: u32,
    locals: u32,
    /// The register that carries each stack position from one block to the next.
    carriers: Vec<Reg>,
    temporaries: Vec<Reg>,
    non_null: Vec<Reg>,
}

impl Operands {
    pub fn new(locals: u32) -> Self {
        let (stack, out, carriers, temporaries, non_null) = Default::default();
        Self { stack, out, at: 0, registers: locals, locals, carriers, temporaries, non_null }
    }

    pub fn begin_block(&mut self, shape: &[Ty], non_null: Option<Reg>) {
        self.stack = shape.iter().enumerate().map(|(index, &ty)| (ty, Arg::Reg(self.carrier(index)))).collect();
        self.non_null = non_null.into_iter().collect();
    }

    /// Moves the stack into its carriers and returns its shape. `operands` are those of the jump that follows.
    pub fn end_block(&mut self, operands: &mut [Arg]) -> Vec<Ty> {
        let shape: Vec<_> = self.stack.iter().map(|entry| entry.0).collect();
        self.stack.extend(operands.iter().map(|&arg| (Ty::Int, arg)));
        for index in 0..shape.len() {
            let dst = self.carrier(index);
            if self.stack[index].1 != Arg::Reg(dst) {
                self.preserve(dst);
                self.emit(Insn::Move { dst, src: self.stack[index].1 });
                self.stack[index].1 = Arg::Reg(dst);
            }
        }
        operands.iter_mut().zip(self.stack.drain(shape.len()..)).for_each(|(arg, entry)| *arg = entry.1);
        shape
    }

    pub fn carrier(&mut self, index: usize) -> Reg {
        while self.carriers.len() <= index {
            self.carriers.push(Reg(self.registers));
            self.registers += 1;
        }
        self.carriers[index]
    }

    fn holds(&self, reg: Reg) -> bool {
        self.stack.iter().any(|entry| entry.1 == Arg::Reg(reg))
    }

    fn temporary(&mut self) -> Reg {
        self.temporaries.iter().copied().find(|&reg| !self.holds(reg)).unwrap_or_else(|| {
            self.temporaries.push(Reg(self.registers));
            self.registers += 1;
            Reg(self.registers - 1)
        })
    }

    /// Copies `reg` aside if the stack still names it, since it is about to be overwritten.
    fn preserve(&mut self, reg: Reg) {
        if self.holds(reg) {
            let dst = self.temporary();
            self.emit(Insn::Move { dst, src: Arg::Reg(reg) });
            self.stack.iter_mut().filter(|entry| entry.1 == Arg::Reg(reg)).for_each(|entry| entry.1 = Arg::Reg(dst));
        }
    }

    pub fn emit(&mut self, insn: Insn) {
        if let Some(dst) = insn.dst() {
            self.non_null.retain(|&reg| reg != dst);
            if matches!(insn, Insn::New { .. } | Insn::NewArray { .. } | Insn::Text { .. }) {
                self.non_null.push(dst);
            }
        }
        self.out.push((self.at, insn));
    }

    /// Emits an instruction whose result goes on the stack.
    pub fn produce(&mut self, ty: Ty, insn: impl FnOnce(Reg) -> Insn) {
        let dst = self.temporary();
        self.emit(insn(dst));
        self.push(ty, Arg::Reg(dst));
    }

    pub fn check(&mut self, check: Check) {
        self.emit(Insn::Check(check));
    }

    pub fn check_null(&mut self, arg: Arg) {
        if let Arg::Reg(reg) = arg {
            if self.non_null.contains(&reg) {
                return;
            }
            self.non_null.push(reg);
        }
        self.check(Check::Null(arg));
    }

    pub fn push(&mut self, ty: Ty, arg: Arg) {
        self.stack.push((ty, arg));
    }

    pub fn words(&self) -> u32 {
        self.stack.iter().map(|entry| entry.0.words()).sum()
    }

    pub fn pop(&mut self, ty: Ty) -> Parsed<Arg> {
        match self.stack.pop() {
            Some((found, arg)) if found == ty => Ok(arg),
            Some((found, _)) => Err(format!("the stack holds {found:?} where {ty:?} is needed")),
            None => Err("the stack is empty".into()),
        }
    }

    /// Takes the entries that make up the top `words` words, bottom first.
    pub fn take(&mut self, mut words: u32) -> Parsed<Vec<Entry>> {
        let mut taken = Vec::new();
        while words > 0 {
            let entry = self.stack.pop().ok_or("the stack is empty")?;
            words = words.checked_sub(entry.0.words()).ok_or("a long or double is split")?;
            taken.insert(0, entry);
        }
        Ok(taken)
    }

    /// Puts the top `top` words beneath the `under` words below them; with `keep`, they also stay on top.
    pub fn tuck(&mut self, top: u32, under: u32, keep: bool) -> Parsed<()> {
        let (top, under) = (self.take(top)?, self.take(under)?);
        self.stack.extend(top.iter().chain(&under).chain(top.iter().filter(|_| keep)));
        Ok(())
    }

    pub fn local(&self, index: i32, ty: Ty) -> Parsed<Reg> {
        let fits = index as u32 + ty.words() <= self.locals;
        if fits { Ok(Reg(index as u32)) } else { Err(format!("local variable {index} does not exist")) }
    }

    /// Prepares for a write to a local variable.
    pub fn overwrite(&mut self, local: Reg) -> Reg {
        self.preserve(local);
        local
    }

    pub fn store(&mut self, ty: Ty, local: Reg) -> Parsed<()> {
        let src = self.pop(ty)?;
        // Have the instruction that made the value write the local itself.
        if let Arg::Reg(made) = src
            && self.temporaries.contains(&made)
            && !self.holds(made)
            && !self.holds(local)
            && let Some(dst) = self.out.last_mut().and_then(|last| last.1.dst_mut()).filter(|dst| **dst == made)
        {
            *dst = local;
            self.non_null.retain(|&reg| reg != local && reg != made);
            return Ok(());
        }
        // The value stays on the stack meanwhile, so that its register is not taken for the copy.
        self.push(ty, src);
        self.preserve(local);
        let src = self.pop(ty)?;
        self.emit(Insn::Move { dst: local, src });
        Ok(())
    }

    /// Takes back the `Compare` just emitted, if `result` is its result and nothing else needs that.
    pub fn undo_compare(&mut self, result: Arg) -> Option<(Ty, Arg, Arg, i8)> {
        let &(_, Insn::Compare { ty, dst, a, b, unordered }) = self.out.last()? else { return None };
        if result != Arg::Reg(dst) || self.holds(dst) || !self.temporaries.contains(&dst) {
            return None;
        }
        self.out.pop();
        Some((ty, a, b, unordered))
    }
}
