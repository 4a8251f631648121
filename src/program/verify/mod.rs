//! Checks the types in the program's own methods, so that nothing after it meets malformed code (JVMS 4.10).
//!
//! It works on the IR, so it does not see code that nothing reaches, nor the type of a value that is only moved.
//! Where control meets, the types are those of the stack map table, or in class files before Java 7 inferred.

mod maps;
#[cfg(test)]
mod tests;
mod types;

use std::collections::{BTreeMap, BTreeSet};

use self::types::{References, Type, is_assignable};
use super::classfile::Body;
use super::decode::{Layout, decode_body};
use super::descriptor::{self, Signature, Storage};
use super::ir::{Arg, BinaryOp, Call, Check, Code, Dispatch, Insn, Number, Pc, Ty};
use super::{Class, LinkError, Linked, Method, Parsed, Program, malformed};

/// Bounds the time and memory for one method, in registers copied.
const MOST_WORK: usize = 30_000_000;
/// Instructions times registers, which is the size in bits of a method's table of live registers.
const LARGEST_METHOD: usize = 1 << 28;
const THROWABLE: &str = "java/lang/Throwable";

impl Program {
    /// Checks every method of one of the program's classes, and of those it inherits from.
    pub(super) fn verify(&self, class: &Class) -> Linked<()> {
        let all = class.supertypes.iter().map(|&id| self.class(id));
        all.filter(|class| class.id.is_user() && !class.hidden)
            .try_for_each(|class| class.verified.get_or_init(|| check_class(self, class)).clone())
    }
}

fn check_class(program: &Program, class: &Class) -> Linked<()> {
    program.check_inheritance(class)?;
    for method in class.methods.iter().filter(|method| method.has_code()) {
        let name = format!("method {}{}", method.name, method.descriptor);
        let blame = |cause| malformed(&class.path, format!("{name}: {cause}"));
        let Some(body) = class.file.body(&method.attributes).map_err(blame)? else { continue };
        let (code, layout) = decode_body(class, method, &body).map_err(blame)?;
        let (references, declared, frames, pending) = Default::default();
        let mut checker = Checker { program, class, method, code: &code, references, declared, frames, pending };
        if !checker.run(&body, &layout).map_err(blame)? {
            return Err(Box::new(LinkError::Unsupported(format!("{}: {name} is too large to check", class.path))));
        }
    }
    Ok(())
}

#[derive(Clone)]
struct Frame {
    registers: Vec<Type>,
    /// Whether a constructor may not yet have called another.
    unconstructed: bool,
}

struct Checker<'a> {
    program: &'a Program,
    class: &'a Class,
    method: &'a Method,
    code: &'a Code,
    references: References,
    /// By the stack map table.
    declared: BTreeMap<Pc, Frame>,
    /// At each place that is jumped to.
    frames: BTreeMap<Pc, Frame>,
    pending: BTreeSet<Pc>,
}

impl Checker<'_> {
    /// False if the method is too large to check.
    fn run(&mut self, body: &Body, layout: &Layout) -> Parsed<bool> {
        let (code, signature, constructs) = (self.code, self.method.signature(), self.method.name == "<init>");
        let initialises = self.method.name == "<clinit>";
        if (constructs || initialises) && (signature.result.is_some() || self.method.is_static() == constructs) {
            return Err("its declaration does not fit its name".into());
        }
        if code.insns.len() * code.registers as usize > LARGEST_METHOD {
            return Ok(false);
        }
        let mut frame = Frame { registers: vec![Type::Unset; code.registers as usize], unconstructed: constructs };
        let this = if constructs { Type::FreshThis } else { self.references.class(&self.class.name) };
        let declared = signature.parameters.iter().map(|parameter| self.references.of_descriptor(parameter));
        let parameters: Vec<_> = (!self.method.is_static()).then_some(this).into_iter().chain(declared).collect();
        for (register, &given) in code.parameters.iter().zip(&parameters) {
            frame.registers[register.0 as usize] = given;
        }
        if self.class.file.major_version() >= maps::REQUIRED_SINCE {
            self.read_stack_map(body, layout, parameters)
                .map_err(|cause| format!("in its stack map table, {cause}"))?;
        }
        let mut caught = code.handlers.iter().filter_map(|handler| handler.class.as_ref());
        if let Some(class) = caught.find(|class| !is_assignable(self.program, self.class.id, &class.name, THROWABLE)) {
            return Err(format!("it catches {}, which is no throwable", class.name));
        }
        self.reach(0, &frame)?;
        while let Some(start) = self.pending.pop_first() {
            let mut frame = self.frames[&start].clone();
            for pc in start.. {
                let insn = code.insns.get(pc as usize).ok_or("control runs off the end of the code")?;
                if pc > start && matches!(insn, Insn::Meet { .. }) {
                    self.reach(pc, &frame)?;
                    break;
                }
                self.advance(pc, insn, &mut frame).map_err(|cause| match code.line(pc) {
                    0 => cause,
                    line => format!("at line {line}, {cause}"),
                })?;
                if self.references.work > MOST_WORK {
                    return Ok(false);
                }
                if !insn.falls_through() {
                    break;
                }
            }
        }
        Ok(self.references.work <= MOST_WORK)
    }

    fn advance(&mut self, pc: Pc, insn: &Insn, frame: &mut Frame) -> Parsed<()> {
        let code = self.code;
        self.references.work += 1;
        if insn.may_throw() {
            self.references.work += code.handlers.len() / 8;
            for handler in code.handlers_at(pc) {
                let caught = self.references.class(handler.class.as_ref().map_or(THROWABLE, |class| &class.name));
                let before = std::mem::replace(&mut frame.registers[handler.dst.0 as usize], caught);
                self.reach(handler.target, frame)?;
                frame.registers[handler.dst.0 as usize] = before;
            }
        }
        let result = self.step(pc, insn, frame)?;
        if let Some(dst) = insn.dst() {
            frame.registers[dst.0 as usize] = result;
        }
        code.successors(pc).skip(usize::from(insn.falls_through())).try_for_each(|target| self.reach(target, frame))
    }

    fn reach(&mut self, pc: Pc, frame: &Frame) -> Parsed<()> {
        self.references.work += 1 + frame.registers.len();
        if self.references.work > MOST_WORK {
            return Ok(());
        }
        let mut changed = !self.frames.contains_key(&pc);
        if let Some(declared) = self.declared.get(&pc) {
            let is_a = |from: &str, to: &str| is_assignable(self.program, self.class.id, from, to);
            let mut pairs = frame.registers.iter().zip(&declared.registers);
            if frame.unconstructed && !declared.unconstructed
                || !pairs.all(|(&held, &wanted)| self.references.fits(held, wanted, is_a))
            {
                return Err("the types at a jump are not those of its stack map table".into());
            }
            if changed {
                self.frames.insert(pc, declared.clone());
                self.pending.insert(pc);
            }
            return Ok(());
        }
        let known = self.frames.entry(pc).or_insert_with(|| frame.clone());
        changed |= frame.unconstructed && !std::mem::replace(&mut known.unconstructed, true);
        for (known, &other) in known.registers.iter_mut().zip(&frame.registers) {
            let merged = self.references.merge(*known, other);
            changed |= std::mem::replace(known, merged) != merged;
        }
        if changed {
            self.pending.insert(pc);
        }
        Ok(())
    }

    /// Checks the operands, and returns the type of the result if there is one.
    fn step(&mut self, pc: Pc, insn: &Insn, frame: &mut Frame) -> Parsed<Type> {
        const INT: Type = Type::Number(Ty::Int);
        let nothing = |()| Type::Unset;
        match *insn {
            Insn::Move { src, .. } => self.operand(frame, src),
            Insn::Number { value: Number::Long(_), .. } => Ok(Type::Number(Ty::Long)),
            Insn::Number { value: Number::Float(_), .. } => Ok(Type::Number(Ty::Float)),
            Insn::Number { value: Number::Double(_), .. } => Ok(Type::Number(Ty::Double)),
            Insn::Text { .. } => Ok(self.references.class("java/lang/String")),
            Insn::Mirror { .. } => Ok(self.references.class("java/lang/Class")),
            Insn::Neg { ty, a, .. } => self.all_of(frame, &[a], ty).map(|()| Type::Number(ty)),
            Insn::Convert { from, to, a, .. } => self.all_of(frame, &[a], from).map(|()| Type::Number(to.ty())),
            Insn::Binary { op: BinaryOp::Shl | BinaryOp::Shr | BinaryOp::Ushr, ty, a, b, .. } => {
                self.all_of(frame, &[b], Ty::Int)?;
                self.all_of(frame, &[a], ty).map(|()| Type::Number(ty))
            }
            Insn::Binary { ty, a, b, .. } => self.all_of(frame, &[a, b], ty).map(|()| Type::Number(ty)),
            Insn::Compare { ty, a, b, .. } | Insn::If { ty, a, b, .. } => self.all_of(frame, &[a, b], ty).map(|()| INT),
            Insn::Switch(key, _) | Insn::Check(Check::Size(key)) => self.all_of(frame, &[key], Ty::Int).map(nothing),
            Insn::Goto(_) | Insn::Meet { .. } | Insn::Unsupported(_) => Ok(Type::Unset),
            Insn::Check(Check::Null(object)) | Insn::Monitor { object, .. } => {
                self.all_of(frame, &[object], Ty::Ref).map(nothing)
            }
            Insn::Check(Check::Zero(ty, divisor)) => self.all_of(frame, &[divisor], ty).map(nothing),
            Insn::Check(Check::Bounds { array, index }) => {
                self.all_of(frame, &[index], Ty::Int)?;
                self.array(frame, array, None).map(|_| Type::Unset)
            }
            Insn::Check(Check::Store { array, value }) => {
                self.array(frame, array, Some(Storage::Ref))?;
                self.object(frame, value).map(|_| Type::Unset)
            }
            Insn::Check(Check::Cast(object, ref class)) => {
                let known = self.object(frame, object)?;
                if let Arg::Reg(register) = object {
                    frame.registers[register.0 as usize] = self.references.cast(known, &class.name);
                }
                Ok(Type::Unset)
            }
            Insn::New { ref class, .. } if class.name.starts_with('[') => Err("an array is made like an object".into()),
            Insn::New { .. } => {
                self.replace(frame, Type::Fresh(pc), Type::Unset);
                Ok(Type::Fresh(pc))
            }
            Insn::NewArray { ref class, .. } if !descriptor::is_field(&class.name) => {
                Err(format!("{} is no array type", class.name))
            }
            Insn::NewArray { ref class, ref lengths, .. } => {
                self.all_of(frame, lengths, Ty::Int).map(|()| self.references.class(&class.name))
            }
            Insn::Length { array, .. } => self.array(frame, array, None).map(|_| INT),
            Insn::Load { storage: Storage::Ref, array, .. } => {
                self.array(frame, array, Some(Storage::Ref)).map(|array| self.references.elements(array))
            }
            Insn::Load { storage, array, .. } => {
                self.array(frame, array, Some(storage)).map(|_| Type::Number(storage.ty()))
            }
            Insn::Store { storage, array, value, .. } => {
                self.array(frame, array, Some(storage))?;
                self.value(frame, value, storage.descriptor()).map(nothing)
            }
            Insn::GetField { object, ref field, .. } => {
                self.instance(frame, object, &field.class).map(|()| self.references.of_descriptor(&field.descriptor))
            }
            Insn::PutField { object, value, ref field } => {
                // A constructor may set its own class's fields before it calls another.
                let is_own =
                    field.class == self.class.name && self.class.fields.iter().any(|own| own.name == field.name);
                if !(is_own && self.operand(frame, object)? == Type::FreshThis) {
                    self.instance(frame, object, &field.class)?;
                }
                self.value(frame, value, &field.descriptor).map(nothing)
            }
            Insn::GetStatic { ref field, .. } => Ok(self.references.of_descriptor(&field.descriptor)),
            Insn::PutStatic { value, ref field } => self.value(frame, value, &field.descriptor).map(nothing),
            Insn::InstanceOf { object, .. } => self.object(frame, object).map(|_| INT),
            Insn::Invoke(ref call) => self.call(frame, call),
            Insn::Return(_) if frame.unconstructed => Err("a constructor returns without calling another".into()),
            Insn::Return(value) => match value.zip(self.method.signature().result) {
                Some((value, declared)) => self.value(frame, value, declared).map(nothing),
                None => Ok(Type::Unset),
            },
            Insn::Throw(throwable) => self.instance(frame, throwable, THROWABLE).map(nothing),
        }
    }

    fn call(&mut self, frame: &mut Frame, call: &Call) -> Parsed<Type> {
        let signature = Signature::parse(&call.descriptor).unwrap_or_default();
        for (&argument, declared) in call.args.iter().rev().zip(signature.parameters.iter().rev()) {
            self.value(frame, argument, declared)?;
        }
        match call.dispatch {
            Dispatch::Static => {}
            Dispatch::Virtual => self.instance(frame, call.args[0], &call.class)?,
            Dispatch::Special if call.name == "<init>" => self.construct(frame, call)?,
            Dispatch::Special if is_assignable(self.program, self.class.id, &self.class.name, &call.class) => {
                self.instance(frame, call.args[0], &self.class.name)?;
            }
            Dispatch::Special => return Err(format!("{} is not a superclass", call.class)),
        }
        Ok(signature.result.map_or(Type::Unset, |result| self.references.of_descriptor(result)))
    }

    fn construct(&mut self, frame: &mut Frame, call: &Call) -> Parsed<()> {
        let receiver = self.operand(frame, call.args[0])?;
        let is_parent = self.class.superclass.is_some_and(|parent| self.program.class(parent).name == call.class);
        let made = match receiver {
            _ if call.dst.is_some() => return Err("a constructor returns a value".into()),
            Type::FreshThis if is_parent || call.class == self.class.name => &self.class.name,
            Type::Fresh(pc) if matches!(&self.code.insns[pc as usize], Insn::New { class, .. } if class.name == call.class) => {
                &call.class
            }
            _ => return Err(format!("a constructor of {} is called on something else than a new one", call.class)),
        };
        frame.unconstructed &= receiver != Type::FreshThis;
        let made = self.references.class(made);
        self.replace(frame, receiver, made);
        Ok(())
    }

    fn replace(&mut self, frame: &mut Frame, old: Type, new: Type) {
        self.references.work += frame.registers.len() / 4;
        frame.registers.iter_mut().filter(|held| **held == old).for_each(|held| *held = new);
    }

    fn operand(&mut self, frame: &Frame, arg: Arg) -> Parsed<Type> {
        match arg {
            Arg::Int(_) => Ok(Type::Number(Ty::Int)),
            Arg::Null => Ok(self.references.null()),
            Arg::Reg(register) => match frame.registers[register.0 as usize] {
                Type::Unset => Err("a variable is read that may not be set, or whose type is unclear".into()),
                held => Ok(held),
            },
        }
    }

    /// An object counts even before its constructor has run.
    fn all_of(&mut self, frame: &Frame, args: &[Arg], wanted: Ty) -> Parsed<()> {
        args.iter().try_for_each(|&arg| {
            let found = if let Type::Number(found) = self.operand(frame, arg)? { found } else { Ty::Ref };
            if found == wanted { Ok(()) } else { Err(format!("a variable holds {found:?} where {wanted:?} is needed")) }
        })
    }

    fn object(&mut self, frame: &Frame, arg: Arg) -> Parsed<u32> {
        self.all_of(frame, &[arg], Ty::Ref)?;
        let Type::Reference(known) = self.operand(frame, arg)? else {
            return Err("an object is used before its constructor has run".into());
        };
        Ok(known)
    }

    fn instance(&mut self, frame: &Frame, arg: Arg, class: &str) -> Parsed<()> {
        let known = self.object(frame, arg)?;
        let fits = self.references.is(known, |name| is_assignable(self.program, self.class.id, name, class));
        if fits { Ok(()) } else { Err(format!("a value may not be the {class} that is needed")) }
    }

    fn value(&mut self, frame: &Frame, arg: Arg, descriptor: &str) -> Parsed<()> {
        match Storage::of(descriptor) {
            Storage::Ref => self.instance(frame, arg, descriptor::class_name(descriptor)),
            primitive => self.all_of(frame, &[arg], primitive.ty()),
        }
    }

    /// An array of `wanted`, or without that of anything.
    fn array(&mut self, frame: &Frame, arg: Arg, wanted: Option<Storage>) -> Parsed<u32> {
        let known = self.object(frame, arg)?;
        let holds =
            |found| wanted.is_none_or(|wanted| found == wanted || (found, wanted) == (Storage::Boolean, Storage::Byte));
        let fits =
            self.references.is(known, |name| name.strip_prefix('[').is_some_and(|element| holds(Storage::of(element))));
        if fits { Ok(known) } else { Err("a value may not be the kind of array that is needed".into()) }
    }
}
