//! The inner loop for concrete code. It runs the instructions that touch nothing symbolic, allocate nothing, cannot
//! throw and stay in their frame, and leaves every other case to [`super::step`], which covers these too.
//!
//! It is several times faster for holding the frame and the count in machine registers, and for reading a value by
//! its kind: to copy all 16 bytes of one that was just written in parts stalls the processor.

use super::arithmetic::{concrete_binary, concrete_convert, concrete_test, int_binary};
use super::{Array, Body, Frame, Heap, Init, ObjId, Probe, State, Thread, Value, Vm};
use crate::job::meter;
use crate::program::descriptor::Storage;
use crate::program::fused::Op;
use crate::program::ir::{Arg, Check, Code, Cond, FieldRef, Insn, Number, Pc, Reg, Switch, Ty};
use crate::program::{ClassId, Program, Shape};

struct FastPath<'a> {
    program: &'a Program,
    class: ClassId,
    insns: &'a [Insn],
    registers: &'a mut [Value],
    heap: &'a mut Heap,
    classes: &'a [Init],
    rendezvous: Option<Pc>,
    probe: Option<&'a mut Probe>,
    salt: u32,
    /// The instructions that have run, and the number at which loops stop.
    count: u64,
    limit: u64,
}

impl Vm<'_> {
    /// Returns the first instruction from the frame's pc on that it has not run. Without `HEAP` that is also any that
    /// reads or writes a field or an element.
    #[inline(never)]
    pub(super) fn fast_path<const HEAP: bool>(&mut self, code: &Code, frame: Frame) -> Pc {
        self.fast_frame::<HEAP>(code, frame, self.fast_limit())
    }

    /// The count of instructions at which [`Vm::housekeeping`] has something to do.
    #[inline(always)]
    pub(super) fn fast_limit(&self) -> u64 {
        if self.state.heap.headroom >= 0 && meter::reading() < self.pause_at { self.limit } else { 0 }
    }

    #[inline(always)]
    pub(super) fn fast_frame<const HEAP: bool>(&mut self, code: &Code, frame: Frame, limit: u64) -> Pc {
        let State { thread: Thread { frames, registers, .. }, heap, classes, rendezvous, .. } = &mut *self.state;
        let (fused, class, mut pc) = (code.fused(), frame.method.class, frame.pc);
        let mut fast = FastPath {
            program: self.program,
            class,
            insns: &code.insns,
            registers: &mut registers[frame.base as usize..],
            heap,
            classes,
            rendezvous: rendezvous.pc.filter(|_| rendezvous.depth == frames.len()),
            salt: fused.salt,
            count: self.session.instructions,
            limit: if self.session.mode.stops_at_loops(class) { 0 } else { limit },
            probe: self.session.probe.as_deref_mut(),
        };
        let ops = &fused.ops[..];
        while let Some(next) = fast.op::<HEAP>(&ops[pc as usize], pc) {
            (pc, fast.count) = (next, fast.count + 1);
        }
        self.session.instructions = fast.count;
        pc
    }
}

#[inline(always)]
pub(super) fn copy(value: &Value) -> Option<Value> {
    match *value {
        Value::Int(value) => Some(Value::Int(value)),
        Value::Ref(id) => Some(Value::Ref(id)),
        Value::Text(_) => None,
        other => Some(other),
    }
}

/// The index, if the array is known to have it.
#[inline(always)]
fn within(array: &Array, index: i32) -> Option<usize> {
    matches!(array.length, Value::Int(length) if (index as u32) < length as u32).then_some(index as usize)
}

impl FastPath<'_> {
    /// Changes nothing unless it returns the next instruction.
    #[inline(always)]
    fn op<const HEAP: bool>(&mut self, op: &Op, pc: Pc) -> Option<Pc> {
        let int = |this: &Self, reg| this.int(Arg::Reg(reg));
        match *op {
            Op::Move { dst, src } => self.set(dst, self.get(Arg::Reg(src))?)?,
            Op::Int { dst, value } => self.set(dst, Value::Int(value))?,
            Op::AddConstant { dst, a, b } => self.set(dst, Value::Int(int(self, a)?.wrapping_add(b)))?,
            Op::Binary { op, dst, a, b } => self.set(dst, Value::Int(int_binary(op, int(self, a)?, int(self, b)?)))?,
            Op::BinaryConstant { op, dst, a, b } => self.set(dst, Value::Int(int_binary(op, int(self, a)?, b)))?,
            Op::If { cond, a, b, target } => return self.test(cond, int(self, a)?, int(self, b)?, [pc, target]),
            Op::IfConstant { cond, a, b, target } => return self.test(cond, int(self, a)?, b, [pc, target]),
            Op::IfNull { is_null, a, target } => {
                return self.branch(self.object(Arg::Reg(a))?.is_null() == is_null, [pc, target], 0, 0);
            }
            Op::Goto(target) => return Some(target),
            Op::Meet { looping } => {
                ((!looping || self.count < self.limit) && self.rendezvous != Some(pc)).then_some(())?
            }
            Op::GetField { dst, object } if HEAP && self.get_field(dst, object, pc + 1).is_some() => {
                return self.skip(pc, 2);
            }
            Op::Load { dst, array, index } if HEAP && self.load(dst, array, index).is_some() => {
                return self.skip(pc, 3);
            }
            Op::StoreInt { array, index, value } if HEAP && self.store_int(array, index, value).is_some() => {
                return self.skip(pc, 3);
            }
            // Where the whole cannot be done here, the null check still can.
            Op::NotNull(object)
            | Op::GetField { object, .. }
            | Op::Load { array: object, .. }
            | Op::StoreInt { array: object, .. } => (!self.object(Arg::Reg(object))?.is_null()).then_some(())?,
            Op::Transfer => return None,
            Op::Other => return self.step::<HEAP>(&self.insns[pc as usize], pc),
        }
        Some(pc + 1)
    }

    /// Ends an op that stands for so many instructions.
    #[inline(always)]
    fn skip(&mut self, pc: Pc, instructions: u32) -> Option<Pc> {
        self.count += u64::from(instructions - 1);
        Some(pc + instructions)
    }

    #[inline(always)]
    fn test(&mut self, cond: Cond, a: i32, b: i32, jump: [Pc; 2]) -> Option<Pc> {
        self.branch(cond.holds(a, b), jump, a.into(), b.into())
    }

    /// `a` and `b` are the integers that it has compared, if any.
    #[inline(always)]
    fn branch(&mut self, is_taken: bool, [pc, target]: [Pc; 2], a: i64, b: i64) -> Option<Pc> {
        let next = if is_taken {
            // Keeps this a jump, which the processor predicts, where a conditional move would make it wait.
            std::hint::black_box(());
            target
        } else {
            pc + 1
        };
        if let Some(probe) = &mut self.probe {
            probe.branch(self.salt, [pc, next], a, b);
        }
        Some(next)
    }

    #[inline(always)]
    fn get_field(&mut self, dst: Reg, object: Reg, at: Pc) -> Option<()> {
        let Insn::GetField { field, .. } = &self.insns[at as usize] else { return None };
        let fields = self.heap.get(self.object(Arg::Reg(object))?)?.values();
        self.set(dst, copy(fields.get(self.field(field)?.1)?)?)
    }

    #[inline(always)]
    fn load(&mut self, dst: Reg, array: Reg, index: Reg) -> Option<()> {
        let (array, index) = (self.array(Arg::Reg(array))?, self.int(Arg::Reg(index))?);
        self.set(dst, copy(array.known.get(within(array, index)?)?)?)
    }

    #[inline(always)]
    fn store_int(&mut self, array: Reg, index: Reg, value: Reg) -> Option<()> {
        let (index, value) = (self.int(Arg::Reg(index))?, self.int(Arg::Reg(value))?);
        let array = self.object(Arg::Reg(array))?;
        let Body::Array(array) = &mut self.heap.get_unshared(array)?.body else { return None };
        let index = within(array, index)?;
        *array.known.get_mut(index)? = Value::Int(value);
        Some(())
    }

    /// An instruction that has no op of its own.
    #[inline(always)]
    fn step<const HEAP: bool>(&mut self, insn: &Insn, pc: Pc) -> Option<Pc> {
        match *insn {
            Insn::Load { .. } | Insn::Store { .. } if !HEAP => return None,
            _ if !HEAP && insn.field().is_some() => return None,
            Insn::Move { dst, src } => self.set(dst, self.get(src)?)?,
            Insn::Number { dst, value: Number::Long(value) } => self.set(dst, Value::Long(value))?,
            Insn::Number { dst, value: Number::Float(value) } => self.set(dst, Value::Float(value))?,
            Insn::Number { dst, value: Number::Double(value) } => self.set(dst, Value::Double(value))?,
            Insn::Binary { op, dst, a, b, .. } => self.set(dst, concrete_binary(op, self.get(a)?, self.get(b)?)?)?,
            Insn::Convert { to, dst, a, .. } => self.set(dst, concrete_convert(self.get(a)?, to)?)?,
            Insn::If { cond, a, b, unordered, target, .. } => {
                let (a, b) = (self.get(a)?, self.get(b)?);
                let is_taken = concrete_test(cond, a, b, unordered).or_else(|| self.are_apart(cond, a, b))?;
                let (a, b) = match (a, b) {
                    (Value::Int(a), Value::Int(b)) => (a.into(), b.into()),
                    (Value::Long(a), Value::Long(b)) => (a, b),
                    _ => (0, 0),
                };
                return self.branch(is_taken, [pc, target], a, b);
            }
            Insn::Switch(key, ref switch) => return self.switch(self.int(key)?, switch, pc),
            Insn::Check(ref check) => self.passes(check)?.then_some(())?,
            Insn::InstanceOf { dst, object, ref class } => {
                let object = self.heap.get(self.object(object)?)?;
                let class = self.program.resolve_class(self.class, class).ok()?;
                self.set(dst, self.program.is_subtype(object.class, class).into())?;
            }
            Insn::Length { dst, array } => self.set(dst, copy(&self.array(array)?.length)?)?,
            Insn::Load { dst, array, index, .. } => {
                self.set(dst, copy(self.array(array)?.known.get(self.int(index)? as usize)?)?)?;
            }
            Insn::Store { storage, array, index, value } => {
                // How a byte is narrowed depends on whether the array is of booleans.
                let storage = if storage == Storage::Byte { self.element_type(array)?.1 } else { storage };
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

    /// The result of comparing two objects with different ids, if they cannot be one on a JVM as boxes and strings can.
    #[inline(always)]
    fn are_apart(&self, cond: Cond, a: Value, b: Value) -> Option<bool> {
        let (Value::Ref(a), Value::Ref(b)) = (a, b) else { return None };
        let (a, b) = (self.heap.get(a)?.class, self.heap.get(b)?.class);
        (a != b || a.is_user()).then_some(cond == Cond::Ne)
    }

    #[inline(always)]
    fn switch(&mut self, key: i32, switch: &Switch, pc: Pc) -> Option<Pc> {
        // A probe learns of the cases in turn.
        let other = switch.cases.get(self.count as usize % switch.cases.len().max(1)).map_or(key, |case| case.0);
        self.branch(true, [pc, switch.target(key)], key.into(), other.into())
    }

    #[inline(always)]
    fn element_type(&self, array: Arg) -> Option<(ClassId, Storage)> {
        match self.program.class(self.heap.get(self.object(array)?)?.class).shape {
            Shape::Array { element, storage } => Some((element, storage)),
            _ => None,
        }
    }

    /// Whether it is null, or an instance of the class.
    #[inline(always)]
    fn fits(&self, object: Arg, class: impl FnOnce() -> Option<ClassId>) -> Option<bool> {
        let object = self.object(object)?;
        Some(object.is_null() || self.program.is_subtype(self.heap.get(object)?.class, class()?))
    }

    #[inline(always)]
    fn passes(&self, check: &Check) -> Option<bool> {
        Some(match *check {
            Check::Null(object) => !self.object(object)?.is_null(),
            Check::Bounds { array, index } => within(self.array(array)?, self.int(index)?).is_some(),
            Check::Zero(Ty::Int, divisor) => self.int(divisor)? != 0,
            Check::Zero(_, divisor) => matches!(self.get(divisor)?, Value::Long(divisor) if divisor != 0),
            Check::Size(length) => self.int(length)? >= 0,
            Check::Cast(object, ref class) => {
                self.fits(object, || self.program.resolve_class(self.class, class).ok())?
            }
            Check::Store { array, value } => self.fits(value, || Some(self.element_type(array)?.0))?,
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
