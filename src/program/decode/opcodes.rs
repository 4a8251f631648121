//! What each opcode means, in IR (JVMS 6.5).

use super::Decoder;
use crate::program::Parsed;
use crate::program::bytecode::Raw;
use crate::program::classfile::Constant;
use crate::program::descriptor::{self, Signature, Storage};
use crate::program::ir::{
    Arg, BinaryOp, Call, CallSite, Check, ClassRef, Cond, Dispatch, FieldRef, Insn, Number, Switch, Ty,
};

// Families of opcodes list their variants in these orders.
const TYPES: [Ty; 5] = [Ty::Int, Ty::Long, Ty::Float, Ty::Double, Ty::Ref];
const CONDS: [Cond; 6] = [Cond::Eq, Cond::Ne, Cond::Lt, Cond::Ge, Cond::Gt, Cond::Le];
const ELEMENTS: [Storage; 8] = {
    use Storage::*;
    [Int, Long, Float, Double, Ref, Byte, Char, Short]
};
const CONVERSIONS: [Storage; 15] = {
    use Storage::*;
    [Long, Float, Double, Int, Float, Double, Int, Long, Double, Int, Long, Float, Byte, Char, Short]
};

impl Decoder<'_> {
    pub(super) fn translate(&mut self, raw: &Raw) -> Parsed<()> {
        let (file, index) = (&self.class.file, raw.operand as u16);
        let nth = |first: u8| usize::from(raw.opcode - first);
        let stack = &mut self.stack;
        match raw.opcode {
            0x00 => {}
            0x01 => stack.push(Ty::Ref, Arg::Null),
            0x02..=0x08 => stack.push(Ty::Int, Arg::Int(nth(0x02) as i32 - 1)),
            0x09..=0x0A => self.constant(Constant::Long(nth(0x09) as i64)),
            0x0B..=0x0D => self.constant(Constant::Float(nth(0x0B) as f32)),
            0x0E..=0x0F => self.constant(Constant::Double(nth(0x0E) as f64)),
            0x10 | 0x11 => stack.push(Ty::Int, Arg::Int(raw.operand)),
            0x12..=0x14 => self.constant(file.constant(index)?),
            0x15..=0x19 => stack.push(TYPES[nth(0x15)], Arg::Reg(stack.local(raw.operand, TYPES[nth(0x15)])?)),
            0x2E..=0x35 => {
                let (storage, (array, index)) = (ELEMENTS[nth(0x2E)], self.element()?);
                self.stack.produce(storage.ty(), |dst| Insn::Load { storage, dst, array, index });
            }
            0x36..=0x3A => stack.store(TYPES[nth(0x36)], stack.local(raw.operand, TYPES[nth(0x36)])?)?,
            0x4F..=0x56 => {
                let storage = ELEMENTS[nth(0x4F)];
                let (value, (array, index)) = (stack.pop(storage.ty())?, self.element()?);
                if storage == Storage::Ref && value != Arg::Null {
                    self.stack.check(Check::Store { array, value });
                }
                self.stack.emit(Insn::Store { storage, array, index, value });
            }
            0x57 | 0x58 => drop(stack.take(nth(0x56) as u32)?),
            0x59..=0x5E => stack.tuck(nth(0x59) as u32 / 3 + 1, nth(0x59) as u32 % 3, true)?,
            0x5F => stack.tuck(1, 1, false)?,
            0x60..=0x73 => {
                use BinaryOp::*;
                self.binary([Add, Sub, Mul, Div, Rem][nth(0x60) / 4], TYPES[nth(0x60) % 4])?;
            }
            0x74..=0x77 => {
                let ty = TYPES[nth(0x74)];
                let a = stack.pop(ty)?;
                stack.produce(ty, |dst| Insn::Neg { ty, dst, a });
            }
            0x78..=0x83 => {
                use BinaryOp::*;
                self.binary([Shl, Shr, Ushr, And, Or, Xor][nth(0x78) / 2], TYPES[nth(0x78) % 2])?;
            }
            0x84 => {
                let dst = stack.overwrite(stack.local(raw.operand, Ty::Int)?);
                stack.emit(Insn::Binary {
                    op: BinaryOp::Add,
                    ty: Ty::Int,
                    dst,
                    a: Arg::Reg(dst),
                    b: Arg::Int(raw.second),
                });
            }
            0x85..=0x93 => {
                let (from, to) = (TYPES[nth(0x85) / 3 % 4], CONVERSIONS[nth(0x85)]);
                let a = stack.pop(from)?;
                stack.produce(to.ty(), |dst| Insn::Convert { from, to, dst, a });
            }
            0x94..=0x98 => {
                let ty = TYPES[nth(0x94).div_ceil(2) + 1];
                let (b, a, unordered) = (stack.pop(ty)?, stack.pop(ty)?, [0, -1, 1, -1, 1][nth(0x94)]);
                stack.produce(Ty::Int, |dst| Insn::Compare { ty, dst, a, b, unordered });
            }
            0x99..=0x9E => {
                let (cond, value) = (CONDS[nth(0x99)], stack.pop(Ty::Int)?);
                let (ty, a, b, unordered) = stack.undo_compare(value).unwrap_or((Ty::Int, value, Arg::Int(0), 0));
                self.branch(raw, cond, ty, [a, b], unordered != 0 && cond.holds(unordered, 0))?;
            }
            0x9F..=0xA6 => {
                let ty = if raw.opcode < 0xA5 { Ty::Int } else { Ty::Ref };
                let (b, a) = (stack.pop(ty)?, stack.pop(ty)?);
                self.branch(raw, CONDS[nth(0x9F) % 6], ty, [a, b], false)?;
            }
            0xC6 | 0xC7 => {
                let a = stack.pop(Ty::Ref)?;
                self.branch(raw, CONDS[nth(0xC6)], Ty::Ref, [a, Arg::Null], false)?;
            }
            0xA7 => {
                let shape = stack.end_block(&mut []);
                let target = self.jump(raw.target.unwrap_or(0), &shape)?;
                self.stack.emit(Insn::Goto(target));
            }
            0xA8 | 0xA9 if file.major_version() > 50 => return Err("jsr and ret are illegal since Java 7".into()),
            0xA8 | 0xA9 => stack.emit(Insn::Unsupported("subroutines (jsr) of old class files; recompile the class")),
            0xAA | 0xAB => {
                let mut key = [stack.pop(Ty::Int)?];
                let shape = stack.end_block(&mut key);
                let default = self.jump(raw.target.unwrap_or(0), &shape)?;
                let cases = raw.cases.iter().filter(|case| Some(case.1) != raw.target);
                let cases = cases.map(|&(key, at)| Ok((key, self.jump(at, &shape)?))).collect::<Parsed<_>>()?;
                self.stack.emit(Insn::Switch(key[0], Box::new(Switch { cases, default })));
            }
            0xAC..=0xB1 => {
                let ty = TYPES.get(nth(0xAC)).copied();
                if ty != self.result.map(Storage::ty) {
                    return Err("the return does not fit the descriptor".into());
                }
                let value = ty.map(|ty| stack.pop(ty)).transpose()?;
                stack.emit(Insn::Return(value));
            }
            0xB2..=0xB5 => self.field(index, raw.opcode < 0xB4, raw.opcode % 2 == 1)?,
            0xB6..=0xB9 => {
                let member = file.member(index)?;
                let dispatch = [Dispatch::Virtual, Dispatch::Special, Dispatch::Static, Dispatch::Virtual][nth(0xB6)];
                if member.name.starts_with('<') && (member.name != "<init>" || dispatch != Dispatch::Special) {
                    return Err(format!("{} cannot be called this way", member.name));
                }
                let mut call = Call::new(dispatch, &member.class, &member.name, &member.descriptor, Vec::new());
                call.is_inserted_check = self.follows_dup && member.name == "requireNonNull";
                self.call(call)?;
            }
            0xBA => {
                let (bootstrap, name, descriptor) = file.call_site(index)?;
                let mut call = Call::new(Dispatch::Static, "", &name, &descriptor, Vec::new());
                call.site = Some(CallSite { bootstrap, method: self.method, at: raw.at });
                self.call(call)?;
            }
            0xBB => {
                let class = ClassRef::new(file.class(index)?);
                stack.produce(Ty::Ref, |dst| Insn::New { dst, class });
            }
            0xBC => {
                let element = "ZCFDBSIJ".chars().nth(usize::from(index.wrapping_sub(4))).ok_or("no such array type")?;
                self.new_array(format!("[{element}"), 1)?;
            }
            0xBD => self.new_array(format!("[{}", descriptor::of_class(&file.class(index)?)), 1)?,
            0xC5 => self.new_array(file.class(index)?, raw.second as usize)?,
            0xBE => {
                let array = self.pop_object()?;
                self.stack.produce(Ty::Int, |dst| Insn::Length { dst, array });
            }
            0xBF => {
                let throwable = self.pop_object()?;
                self.stack.emit(Insn::Throw(throwable));
            }
            0xC0 => {
                let object = stack.pop(Ty::Ref)?;
                stack.check(Check::Cast(object, ClassRef::new(file.class(index)?)));
                stack.push(Ty::Ref, object);
            }
            0xC1 => {
                let (object, class) = (stack.pop(Ty::Ref)?, ClassRef::new(file.class(index)?));
                stack.produce(Ty::Int, |dst| Insn::InstanceOf { dst, object, class });
            }
            0xC2 | 0xC3 => {
                let object = self.pop_object()?;
                self.stack.emit(Insn::Monitor { enter: raw.opcode == 0xC2, object });
            }
            opcode => return Err(format!("opcode {opcode:#x} does not exist")),
        }
        Ok(())
    }

    fn constant(&mut self, constant: Constant) {
        let mut number = |ty, value| self.stack.produce(ty, |dst| Insn::Number { dst, value });
        match constant {
            Constant::Long(value) => number(Ty::Long, Number::Long(value)),
            Constant::Float(value) => number(Ty::Float, Number::Float(value)),
            Constant::Double(value) => number(Ty::Double, Number::Double(value)),
            Constant::Int(value) => self.stack.push(Ty::Int, Arg::Int(value)),
            Constant::Text(units) => self.stack.produce(Ty::Ref, |dst| Insn::Text { dst, units: units.into() }),
            Constant::Class(name) => {
                self.stack.produce(Ty::Ref, |dst| Insn::Mirror { dst, class: ClassRef::new(name) })
            }
            Constant::MethodType(_) | Constant::MethodHandle(..) | Constant::Dynamic(_) => {
                self.stack.emit(Insn::Unsupported("method handles and dynamic constants"));
            }
        }
    }

    fn pop_object(&mut self) -> Parsed<Arg> {
        let object = self.stack.pop(Ty::Ref)?;
        self.stack.check_null(object);
        Ok(object)
    }

    fn element(&mut self) -> Parsed<(Arg, Arg)> {
        let (index, array) = (self.stack.pop(Ty::Int)?, self.pop_object()?);
        self.stack.check(Check::Bounds { array, index });
        Ok((array, index))
    }

    fn binary(&mut self, op: BinaryOp, ty: Ty) -> Parsed<()> {
        let shifts = matches!(op, BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr);
        let (b, a) = (self.stack.pop(if shifts { Ty::Int } else { ty })?, self.stack.pop(ty)?);
        let divides = matches!(op, BinaryOp::Div | BinaryOp::Rem) && matches!(ty, Ty::Int | Ty::Long);
        if divides && !matches!(b, Arg::Int(divisor) if divisor != 0) {
            self.stack.check(Check::Zero(ty, b));
        }
        self.stack.produce(ty, |dst| Insn::Binary { op, ty, dst, a, b });
        Ok(())
    }

    fn branch(&mut self, raw: &Raw, cond: Cond, ty: Ty, mut operands: [Arg; 2], unordered: bool) -> Parsed<()> {
        let shape = self.stack.end_block(&mut operands);
        let ([a, b], target) = (operands, self.jump(raw.target.unwrap_or(0), &shape)?);
        self.stack.emit(Insn::If { cond, ty, a, b, unordered, target });
        self.fall_through(shape)
    }

    fn field(&mut self, index: u16, is_static: bool, writes: bool) -> Parsed<()> {
        let member = self.class.file.member(index)?;
        if !descriptor::is_field(&member.descriptor) {
            return Err(format!("{} is no field descriptor", member.descriptor));
        }
        let field = FieldRef::new(&member.class, &member.name, &member.descriptor, is_static);
        let ty = field.storage.ty();
        let value = writes.then(|| self.stack.pop(ty)).transpose()?;
        let object = (!is_static).then(|| self.pop_object()).transpose()?;
        match (object, value) {
            (None, None) => self.stack.produce(ty, |dst| Insn::GetStatic { dst, field }),
            (None, Some(value)) => self.stack.emit(Insn::PutStatic { value, field }),
            (Some(object), None) => self.stack.produce(ty, |dst| Insn::GetField { dst, object, field }),
            (Some(object), Some(value)) => self.stack.emit(Insn::PutField { object, value, field }),
        }
        Ok(())
    }

    fn call(&mut self, mut call: Box<Call>) -> Parsed<()> {
        let signature = Signature::parse(&call.descriptor).ok_or("a method descriptor is malformed")?;
        let popped = signature.parameters.iter().rev().map(|parameter| self.stack.pop(Storage::of(parameter).ty()));
        let mut args = popped.collect::<Parsed<Vec<_>>>()?;
        if call.dispatch != Dispatch::Static {
            args.push(self.pop_object()?);
        }
        args.reverse();
        let result = signature.result.map(|result| Storage::of(result).ty());
        call.args = args;
        match result {
            Some(ty) => self.stack.produce(ty, |dst| {
                call.dst = Some(dst);
                Insn::Invoke(call)
            }),
            None => self.stack.emit(Insn::Invoke(call)),
        }
        Ok(())
    }

    fn new_array(&mut self, class: String, dimensions: usize) -> Parsed<()> {
        if dimensions == 0 || class.bytes().take_while(|&byte| byte == b'[').count() < dimensions {
            return Err(format!("{class} does not have {dimensions} dimensions"));
        }
        let mut lengths = (0..dimensions).map(|_| self.stack.pop(Ty::Int)).collect::<Parsed<Box<[_]>>>()?;
        lengths.reverse();
        for &length in lengths.iter().filter(|length| !matches!(length, Arg::Int(0..))) {
            self.stack.check(Check::Size(length));
        }
        self.stack.produce(Ty::Ref, |dst| Insn::NewArray { dst, class: ClassRef::new(class), lengths });
        Ok(())
    }
}
