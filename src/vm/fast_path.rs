//! The inner loop for concrete code. It runs the instructions that touch nothing symbolic, allocate nothing, cannot
//! throw and stay in their frame, and leaves every other case to [`super::step`], which covers these too.
//!
//! It is several times faster for holding the frame and the count in machine registers, and for reading a value by
//! its kind: to copy all 16 bytes of one that was just written in parts stalls the processor.

use super::arithmetic::{concrete_binary, concrete_convert, concrete_test, int_binary};
use super::{Array, Body, Heap, Init, ObjId, State, Thread, Value, Vm};
use crate::job::meter;
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Check, FieldRef, Insn, Number, Pc, Reg, Ty};
use crate::program::{ClassId, Program};

struct FastPath<'a> {
    program: &'a Program,
    class: ClassId,
    registers: &'a mut [Value],
    heap: &'a mut Heap,
    classes: &'a [Init],
    rendezvous: Option<Pc>,
}

impl Vm<'_> {
    /// Returns the first instruction from `pc` on that it has not run. Without `HEAP` that is also any that reads or
    /// writes a field or an element.
    #[inline(never)]
    pub(super) fn fast_path<const HEAP: bool>(
        &mut self,
        insns: &[Insn],
        class: ClassId,
        base: usize,
        mut pc: Pc,
    ) -> Pc {
        let State { thread: Thread { frames, registers, .. }, heap, classes, rendezvous, .. } = &mut *self.state;
        let loops = heap.headroom >= 0 && meter::reading() < self.pause_at && !self.session.mode.stops_at_loops(class);
        let (mut count, limit) = (self.session.instructions, if loops { self.limit } else { 0 });
        let rendezvous = rendezvous.pc.filter(|_| rendezvous.depth == frames.len());
        let (program, registers) = (self.program, &mut registers[base..]);
        let mut fast = FastPath { program, class, registers, heap, classes, rendezvous };
        while let Some(next) = fast.step::<HEAP>(&insns[pc as usize], pc, count < limit) {
            (pc, count) = (next, count + 1);
        }
        self.session.instructions = count;
        pc
    }
}

#[inline(always)]
fn copy(value: &Value) -> Option<Value> {
    match *value {
        Value::Int(value) => Some(Value::Int(value)),
        Value::Ref(id) => Some(Value::Ref(id)),
        Value::Text(_) => None,
        other => Some(other),
    }
}

impl FastPath<'_> {
    /// Changes nothing unless it returns the next instruction.
    #[inline(always)]
    fn step<const HEAP: bool>(&mut self, insn: &Insn, pc: Pc, may_loop: bool) -> Option<Pc> {
        match *insn {
            Insn::Load { .. } | Insn::Store { .. } if !HEAP => return None,
            _ if !HEAP && insn.field().is_some() => return None,
            Insn::Move { dst, src } => self.set(dst, self.get(src)?)?,
            Insn::Number { dst, value: Number::Long(value) } => self.set(dst, Value::Long(value))?,
            Insn::Binary { op, ty: Ty::Int, dst, a, b } => {
                self.set(dst, Value::Int(int_binary(op, self.int(a)?, self.int(b)?)))?;
            }
            Insn::Binary { op, dst, a, b, .. } => self.set(dst, concrete_binary(op, self.get(a)?, self.get(b)?)?)?,
            Insn::Convert { to, dst, a, .. } => self.set(dst, concrete_convert(self.get(a)?, to)?)?,
            Insn::If { cond, ty, a, b, unordered, target } => {
                let taken = match ty {
                    Ty::Int => cond.holds(self.int(a)?, self.int(b)?),
                    _ => concrete_test(cond, self.get(a)?, self.get(b)?, unordered)?,
                };
                if taken {
                    return Some(target);
                }
            }
            Insn::Goto(target) => return Some(target),
            Insn::Meet { looping } if (may_loop || !looping) && self.rendezvous != Some(pc) => {}
            Insn::Check(ref check) => self.passes(check)?.then_some(())?,
            Insn::Length { dst, array } => self.set(dst, copy(&self.array(array)?.length)?)?,
            Insn::Load { dst, array, index, .. } => {
                self.set(dst, copy(self.array(array)?.known.get(self.int(index)? as usize)?)?)?;
            }
            // How a byte is narrowed depends on whether the array is of booleans.
            Insn::Store { storage, array, index, value } if storage != Storage::Byte => {
                self.write(self.object(array)?, self.int(index)? as usize, value, storage)?;
            }
            Insn::GetField { dst, object, ref field } => {
                self.set(dst, self.read(self.object(object)?, self.field(field)?.1)?)?;
            }
            Insn::PutField { object, value, ref field } => {
                self.write(self.object(object)?, self.field(field)?.1, value, field.storage)?;
            }
            Insn::GetStatic { dst, ref field } => {
                let (class, slot) = self.field(field)?;
                self.set(dst, self.read(self.statics(class)?, slot)?)?;
            }
            Insn::PutStatic { value, ref field } => {
                let (class, slot) = self.field(field)?;
                self.write(self.statics(class)?, slot, value, field.storage)?;
            }
            _ => return None,
        }
        Some(pc + 1)
    }

    #[inline(always)]
    fn passes(&self, check: &Check) -> Option<bool> {
        Some(match *check {
            Check::Null(object) => !self.object(object)?.is_null(),
            Check::Bounds { array, index } => match self.array(array)?.length {
                Value::Int(length) => (self.int(index)? as u32) < length as u32,
                _ => false,
            },
            Check::Zero(Ty::Int, divisor) => self.int(divisor)? != 0,
            Check::Cast(object, ref class) => {
                self.heap.get(self.object(object)?)?.class == self.program.resolve_class(self.class, class).ok()?
            }
            _ => false,
        })
    }

    #[inline(always)]
    fn get(&self, arg: Arg) -> Option<Value> {
        match arg {
            Arg::Reg(reg) => copy(self.registers.get(reg.0 as usize)?),
            Arg::Int(value) => Some(Value::Int(value)),
            Arg::Null => Some(Value::NULL),
        }
    }

    #[inline(always)]
    fn int(&self, arg: Arg) -> Option<i32> {
        match arg {
            Arg::Reg(reg) if let Some(&Value::Int(value)) = self.registers.get(reg.0 as usize) => Some(value),
            Arg::Int(value) => Some(value),
            _ => None,
        }
    }

    #[inline(always)]
    fn object(&self, arg: Arg) -> Option<ObjId> {
        match arg {
            Arg::Reg(reg) if let Some(&Value::Ref(id)) = self.registers.get(reg.0 as usize) => Some(id),
            _ => None,
        }
    }

    #[inline(always)]
    fn set(&mut self, dst: Reg, value: Value) -> Option<()> {
        *self.registers.get_mut(dst.0 as usize)? = value;
        Some(())
    }

    #[inline(always)]
    fn array(&self, arg: Arg) -> Option<&Array> {
        if let Body::Array(array) = &self.heap.get(self.object(arg)?)?.body { Some(array) } else { None }
    }

    #[inline(always)]
    fn field(&self, field: &FieldRef) -> Option<(ClassId, usize)> {
        let (id, slot) = self.program.resolve_field(self.class, field).ok()?;
        Some((id.class, slot as usize))
    }

    #[inline(always)]
    fn statics(&self, class: ClassId) -> Option<ObjId> {
        if let Init::Begun(statics) = *self.classes.get(class.0 as usize)? { Some(statics) } else { None }
    }

    #[inline(always)]
    fn read(&self, object: ObjId, slot: usize) -> Option<Value> {
        copy(self.heap.get(object)?.values().get(slot)?)
    }

    #[inline(always)]
    fn write(&mut self, object: ObjId, slot: usize, value: Arg, storage: Storage) -> Option<()> {
        let value = self.get(value)?;
        let value = if storage.is_narrow() { concrete_convert(value, storage)? } else { value };
        *self.heap.get_unshared(object)?.values_mut().get_mut(slot)? = value;
        Some(())
    }
}
