//! Where an array, a collection or a new object comes from, and what the program does with it.

use rustc_hash::FxHashSet;

use super::writers::Place;
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Call, Dispatch, Insn, Pc, Reg};
use crate::program::{FieldId, Flags, Method, MethodId, Program};

/// The JDK's methods that neither change nor keep the arrays and collections that they get.
const READERS: &str = "append binarySearch clone contains containsKey containsValue copyOf copyOfRange copyValueOf \
    equals get getClass getOrDefault hasNext hashCode indexOf isEmpty join lastIndexOf next size toArray toString valueOf";
/// Those that give a view of a collection.
const VIEWS: &str = "iterator keySet values";
/// Those that change their receiver or first argument, and do not keep it.
const WRITERS: &str = "<init> add clear fill put putIfAbsent remove set sort";
/// Their constructors copy an array.
const COPYING_CLASSES: &str = "java/lang/String java/math/BigInteger \
    javax/crypto/spec/GCMParameterSpec javax/crypto/spec/IvParameterSpec javax/crypto/spec/SecretKeySpec";
const COPIERS: &str = "clone copyOf copyOfRange getBytes split toCharArray";

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// An empty array, or a plain `Object`.
    Stateless,
    Unmodifiable,
    /// Nobody else has it yet.
    New,
    Unknown,
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

/// The instruction that made an operand of `place`, if it is in the same block.
fn definition<'p>(place: Place<'p>, operand: Arg) -> Option<Place<'p>> {
    let Arg::Reg(register) = operand else { return None };
    let before = (0..place.pc).rev().map(|pc| Place { pc, ..place });
    let found =
        before.take_while(|it| !matches!(it.insn(), Insn::Meet { .. })).find(|it| it.insn().dst() == Some(register))?;
    match found.insn() {
        Insn::Move { src, .. } => definition(found, *src),
        _ => Some(found),
    }
}

/// What a write puts in its field, and the instruction that made it.
pub fn origin<'p>(program: &Program, write: Place<'p>) -> (Origin, Option<Place<'p>>) {
    let (Insn::PutField { value, .. } | Insn::PutStatic { value, .. }) = write.insn() else {
        return (Origin::Unknown, None);
    };
    let made = definition(write, *value);
    (made.map_or(Origin::Unknown, |made| made_by(program, made)), made)
}

fn made_by(program: &Program, made: Place) -> Origin {
    let of_operand = |call: &Call| call.args.first().and_then(|&it| definition(made, it)).map(|it| it.insn());
    match made.insn() {
        Insn::NewArray { lengths, .. } if lengths[0] == Arg::Int(0) => Origin::Stateless,
        Insn::NewArray { .. } => Origin::New,
        Insn::New { class, .. } if class.name == "java/lang/Object" => Origin::Stateless,
        Insn::New { class, .. } if class.name.starts_with("java/util/") => Origin::New,
        Insn::Invoke(call) if program.resolve_call(made.method.id.class, call).is_ok_and(|it| !it.class.is_user()) => {
            let is_collection = matches!(&*call.class, "java/util/List" | "java/util/Set" | "java/util/Map");
            let wraps_new = matches!(of_operand(call), Some(Insn::New { .. }));
            match &*call.name {
                "of" | "copyOf" | "ofEntries" if is_collection => Origin::Unmodifiable,
                name if name.starts_with("empty") || name.starts_with("singleton") => Origin::Unmodifiable,
                name if name.starts_with("unmodifiable") && wraps_new && stores_once(made) => Origin::Unmodifiable,
                name if lists(COPIERS, name) => Origin::New,
                _ => Origin::Unknown,
            }
        }
        _ => Origin::Unknown,
    }
}

/// Whether a method keeps no collection but in one field, so that what it wraps is out of reach afterwards.
fn stores_once(place: Place) -> bool {
    let keeps = |insn: &&Insn| matches!(insn, Insn::PutField { field, .. } | Insn::PutStatic { field, .. } if field.descriptor.starts_with("Ljava/util/"));
    place.code.insns.iter().filter(keeps).count() == 1
}

/// Whether the array or collection that `start` yields may be changed. `None` if it may get anywhere but into `field`.
/// `rows` is how many levels of arrays or collections are inside it.
pub fn is_changed(program: &Program, start: Place, field: FieldId, rows: usize) -> Option<bool> {
    let first = Holder { method: start.method.id, pc: start.pc + 1, register: start.insn().dst()?, rows };
    follow(program, first, Some(field))
}

/// Whether other code may get hold of the object that a constructor is making.
pub fn leaks_receiver(program: &Program, constructor: &Method) -> bool {
    let Ok(code) = program.code(constructor) else { return true };
    follow(program, Holder { method: constructor.id, pc: 0, register: code.parameters[0], rows: 0 }, None).is_none()
}

fn follow(program: &Program, first: Holder, field: Option<FieldId>) -> Option<bool> {
    let mut search = EscapeSearch { program, field, pending: vec![first], is_changed: false };
    let mut seen = FxHashSet::default();
    while let Some(holder) = search.pending.pop() {
        if seen.insert(holder) {
            search.step(holder)?;
        }
    }
    Some(search.is_changed)
}

/// A register that holds the object before an instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Holder {
    method: MethodId,
    pc: Pc,
    register: Reg,
    rows: usize,
}

struct EscapeSearch<'p> {
    program: &'p Program,
    /// The one field that may hold the object.
    field: Option<FieldId>,
    pending: Vec<Holder>,
    is_changed: bool,
}

impl EscapeSearch<'_> {
    fn step(&mut self, holder: Holder) -> Option<()> {
        let (program, it) = (self.program, Arg::Reg(holder.register));
        let code = program.code(program.method(holder.method)).ok()?;
        let insn = code.insns.get(holder.pc as usize)?;
        let into = |register, rows| Holder { pc: holder.pc + 1, register, rows, ..holder };
        let mut is_used = false;
        insn.for_each_use(|register| is_used |= register == holder.register);
        match insn {
            _ if !is_used => {}
            Insn::Check(_) | Insn::Length { .. } | Insn::InstanceOf { .. } | Insn::Monitor { .. } | Insn::If { .. } => {
            }
            Insn::Move { dst, .. } => self.pending.push(into(*dst, holder.rows)),
            Insn::Load { storage: Storage::Ref, dst, .. } if holder.rows > 0 => {
                self.pending.push(into(*dst, holder.rows - 1))
            }
            Insn::Load { .. } | Insn::GetField { .. } => {}
            Insn::Store { value, .. } | Insn::PutField { value, .. } if *value != it => self.is_changed = true,
            Insn::PutField { field, .. } | Insn::PutStatic { field, .. } => {
                (program.resolve_field(holder.method.class, field).ok()?.0 == self.field?).then_some(())?;
            }
            Insn::Invoke(call) => self.call(holder, call)?,
            _ => return None,
        }
        let onwards = code.successors(holder.pc).filter(|_| insn.dst() != Some(holder.register));
        let handlers = code.handlers_at(holder.pc).filter(|it| it.dst != holder.register).map(|it| it.target);
        self.pending.extend(onwards.chain(handlers).map(|pc| Holder { pc, ..holder }));
        Some(())
    }

    /// A call on a collection of collections.
    fn call_on_nest(&mut self, holder: Holder, call: &Call) -> Option<()> {
        let row = |register| Holder { pc: holder.pc + 1, register, rows: holder.rows - 1, ..holder };
        match &*call.name {
            "containsKey" | "isEmpty" | "size" => {}
            "<init>" if !call.descriptor.contains("Ljava/util/") => {}
            "get" => self.pending.extend(call.dst.map(row)),
            "add" | "put" => {
                self.is_changed = true;
                self.pending.push(row(self.made_just_before(holder, *call.args.last()?)?));
                // What `put` replaces is one of the rows.
                self.pending.extend(call.dst.filter(|_| call.name == "put").map(row));
            }
            _ => return None,
        }
        Some(())
    }

    /// The register of an operand that one of the JDK's factories of collections has just made.
    fn made_just_before(&self, holder: Holder, operand: Arg) -> Option<Reg> {
        let code = self.program.code(self.program.method(holder.method)).ok()?;
        let before = code.insns[..holder.pc as usize].iter().rfind(|insn| !matches!(insn, Insn::Check(_)));
        let Insn::Invoke(made) = before? else { return None };
        let is_factory = made.dispatch == Dispatch::Static
            && matches!(&*made.class, "java/util/EnumSet" | "java/util/List" | "java/util/Set" | "java/util/Map");
        made.dst.filter(|&register| is_factory && operand == Arg::Reg(register))
    }

    fn call(&mut self, holder: Holder, call: &Call) -> Option<()> {
        let callee = self.program.method(self.program.resolve_call(holder.method.class, call).ok()?);
        let positions = (0..call.args.len()).filter(|&index| call.args[index] == Arg::Reg(holder.register));
        if callee.id.class.is_user() {
            (call.dispatch != Dispatch::Virtual || callee.flags.has(Flags::PRIVATE | Flags::FINAL)).then_some(())?;
            let parameters = &self.program.code(callee).ok()?.parameters;
            let inside = |index: usize| Holder { method: callee.id, pc: 0, register: parameters[index], ..holder };
            self.pending.extend(positions.map(inside));
            return Some(());
        }
        // A copy of an array of arrays still has its rows, and a subclass could keep what its methods get.
        let is_final = call.dispatch != Dispatch::Virtual || call.class.starts_with("java/lang/String");
        for position in positions {
            if holder.rows > 0 && position == 0 && call.dispatch != Dispatch::Static {
                self.call_on_nest(holder, call)?;
                continue;
            }
            (holder.rows == 0 && (position == 0 || is_final)).then_some(())?;
            match (&*call.class, &*call.name, position) {
                ("java/lang/System", "arraycopy", _) => self.is_changed |= position != 0,
                (class, "<init>", 1..) if lists(COPYING_CLASSES, class) => {}
                (_, name, _) if lists(READERS, name) => {}
                (_, name, 0) if lists(VIEWS, name) => {
                    self.pending.extend(call.dst.map(|register| Holder { pc: holder.pc + 1, register, ..holder }));
                }
                (_, name, 0) if lists(WRITERS, name) => self.is_changed = true,
                _ => return None,
            }
        }
        Some(())
    }
}
