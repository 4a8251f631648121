//! Follows one method: the kinds in its registers, and where it is with respect to the critical section.

use rustc_hash::FxHashMap;

use super::{Declined, Kind, Prover, Section};
use crate::entry::is_value;
use crate::job::meter::{self, cost};
use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Arg, Check, FieldRef, Insn, Pc};
use crate::program::{ClassId, Flags, Method};

const DEEPEST_CALL: usize = 8;
const MOST_REENTRIES: u8 = 4;

/// The classes of the JDK whose objects keep their state to themselves, and run no code but their elements'.
const CONTAINERS: &str = "java/lang/StringBuilder java/util/ArrayDeque java/util/ArrayList java/util/BitSet \
    java/util/HashMap java/util/HashSet java/util/LinkedHashMap java/util/LinkedHashSet java/util/LinkedList \
    java/util/PriorityQueue java/util/TreeMap java/util/TreeSet";

/// The ways in which a call can end.
#[derive(Default)]
pub struct Exits {
    pub returns: Vec<(Section, Kind)>,
    pub throws: Vec<Section>,
}

#[derive(Clone)]
pub struct Frame {
    pub section: Section,
    pub registers: Vec<Kind>,
}

impl Frame {
    pub fn get(&self, arg: Arg) -> Kind {
        if let Arg::Reg(reg) = arg { self.registers[reg.0 as usize] } else { Kind::Value }
    }

    /// Comes before a use of the object's mutable state.
    pub fn need_lock(&self) -> Result<(), Declined> {
        matches!(self.section, Section::Inside(_) | Section::Constructing)
            .then_some(())
            .ok_or("state is used without the lock")
    }
}

impl Prover<'_> {
    pub fn check_entry(&mut self, method: &Method) -> Result<(), Declined> {
        let receiver = (!method.is_static()).then_some(Kind::This);
        let arguments: Vec<_> =
            receiver.into_iter().chain(method.signature().parameters.iter().map(|ty| self.given(ty))).collect();
        let section = if method.name == "<init>" { Section::Constructing } else { Section::Before };
        let Exits { returns, throws } = self.follow(method, &arguments, section, 0)?;
        if returns.iter().any(|exit| !matches!(exit.1, Kind::Value | Kind::Opaque | Kind::This | Kind::Fresh)) {
            return Err("mutable state is returned");
        }
        let mut sections = returns.iter().map(|exit| exit.0).chain(throws);
        sections.all(|it| !matches!(it, Section::Inside(_))).then_some(()).ok_or("a call may keep the lock")
    }

    /// The kind of what is known only by its type.
    pub fn given(&self, ty: &str) -> Kind {
        let class = self.program.load(descriptor::class_name(ty)).ok().map(|it| self.program.class(it));
        let is_value = Storage::of(ty) != Storage::Ref || class.is_some_and(is_value);
        if is_value { Kind::Value } else { Kind::Opaque }
    }

    pub fn follow(
        &mut self,
        method: &Method,
        arguments: &[Kind],
        section: Section,
        depth: usize,
    ) -> Result<Exits, Declined> {
        let code =
            self.program.code(method).ok().filter(|_| depth < DEEPEST_CALL).ok_or("a call cannot be followed")?;
        let is_synchronized = method.flags.has(Flags::SYNCHRONIZED);
        let monitor = if method.is_static() { Kind::Unknown } else { arguments[0] };
        let section = if is_synchronized { self.enter(section, monitor)? } else { section };
        let mut first = Frame { section, registers: vec![Kind::Value; code.registers as usize] };
        code.parameters.iter().zip(arguments).for_each(|(reg, &kind)| first.registers[reg.0 as usize] = kind);
        let (mut known, mut pending) = (FxHashMap::<(Pc, Section), Vec<Kind>>::default(), vec![(0, first)]);
        let mut exits = Exits::default();
        while let Some((pc, mut frame)) = pending.pop() {
            meter::charge(cost::ANALYSIS_STEP);
            if let Some(old) = known.get(&(pc, frame.section)) {
                frame.registers.iter_mut().zip(old).for_each(|(new, old)| *new = new.join(*old));
                if frame.registers == *old {
                    continue;
                }
            }
            known.insert((pc, frame.section), frame.registers.clone());
            let insn = &code.insns[pc as usize];
            let Exits { returns, throws } = self.step(method, insn, &mut frame, depth)?;
            for section in throws {
                let mut handlers = code.handlers_at(pc);
                let is_caught = handlers.any(|handler| {
                    let mut caught = Frame { section, registers: frame.registers.clone() };
                    caught.registers[handler.dst.0 as usize] = Kind::Fresh;
                    pending.push((handler.target, caught));
                    handler.class.is_none()
                });
                exits.throws.extend((!is_caught).then_some(section));
            }
            for (section, kind) in returns {
                let mut next = Frame { section, registers: frame.registers.clone() };
                insn.dst().into_iter().for_each(|dst| next.registers[dst.0 as usize] = kind);
                exits.returns.extend(matches!(insn, Insn::Return(_)).then_some((section, kind)));
                pending.extend(code.successors(pc).map(|successor| (successor, next.clone())));
            }
        }
        for section in
            exits.returns.iter_mut().map(|exit| &mut exit.0).chain(&mut exits.throws).filter(|_| is_synchronized)
        {
            *section = self.leave(*section, monitor)?;
        }
        exits.returns.dedup();
        exits.throws.dedup();
        Ok(exits)
    }

    pub fn enter(&mut self, section: Section, lock: Kind) -> Result<Section, Declined> {
        if !matches!(lock, Kind::This | Kind::Lock(_)) || *self.lock.get_or_insert(lock) != lock {
            return Err("there is more than one lock");
        }
        match section {
            Section::Before => Ok(Section::Inside(1)),
            Section::Inside(count @ ..MOST_REENTRIES) => Ok(Section::Inside(count + 1)),
            Section::Constructing => Ok(section),
            Section::Inside(_) | Section::After => Err("a call has more than one critical section"),
        }
    }

    pub fn leave(&self, section: Section, lock: Kind) -> Result<Section, Declined> {
        match section {
            _ if self.lock != Some(lock) => Err("another lock is released"),
            Section::Inside(1) => Ok(Section::After),
            Section::Inside(count) => Ok(Section::Inside(count - 1)),
            Section::Constructing => Ok(section),
            Section::Before | Section::After => Err("a lock is released that is not held"),
        }
    }

    fn step(&mut self, method: &Method, insn: &Insn, frame: &mut Frame, depth: usize) -> Result<Exits, Declined> {
        let (program, from) = (self.program, method.id.class);
        let kind = match *insn {
            Insn::Move { src, .. } | Insn::Return(Some(src)) => frame.get(src),
            Insn::Invoke(ref call) => return self.call(from, call, frame, depth),
            Insn::Check(Check::Null(object)) if matches!(frame.get(object), Kind::This | Kind::Lock(_)) => Kind::Value,
            Insn::Check(_) => {
                return Ok(Exits { returns: vec![(frame.section, Kind::Value)], throws: vec![frame.section] });
            }
            Insn::Throw(_) => return Ok(Exits { returns: Vec::new(), throws: vec![frame.section] }),
            Insn::Monitor { enter, object } => {
                let lock = frame.get(object);
                let is_monitor = |field| !program.field(field).descriptor.contains("/locks/");
                if matches!(lock, Kind::Lock(field) if !is_monitor(field)) {
                    return Err("a lock is used as a monitor");
                }
                frame.section = if enter { self.enter(frame.section, lock)? } else { self.leave(frame.section, lock)? };
                Kind::Value
            }
            Insn::New { ref class, .. } => {
                let class = program.class(program.resolve_class(from, class).map_err(|_| "a class is missing")?);
                let is_throwable =
                    !class.id.is_user() && program.lineage(class.id).any(|it| it.name == "java/lang/Throwable");
                match &*class.name {
                    "java/lang/Object" | "java/util/concurrent/locks/ReentrantLock" => Kind::NewLock,
                    _ if class.id == self.class.id => self.other(),
                    _ if is_value(class) => Kind::Value,
                    name if is_throwable || CONTAINERS.split(' ').any(|it| it == name) => Kind::Fresh,
                    _ => return Err("it makes an object of an unknown kind"),
                }
            }
            Insn::NewArray { ref lengths, .. } if lengths.len() == 1 => Kind::Fresh,
            Insn::Load { array, storage, .. } => {
                self.use_container(frame, frame.get(array))?;
                if storage == Storage::Ref { Kind::Opaque } else { Kind::Value }
            }
            Insn::Store { array, value, .. } => {
                self.use_container(frame, frame.get(array))?;
                Some(frame.get(value))
                    .filter(|it| matches!(it, Kind::Value | Kind::Opaque))
                    .ok_or("mutable state is nested")?
            }
            Insn::GetField { object, ref field, .. } => self.read(from, field, frame.get(object), frame)?,
            Insn::PutField { object, value, ref field } => {
                self.write(from, field, [object, value].map(|it| frame.get(it)), frame)?
            }
            Insn::GetStatic { ref field, .. } => {
                let (id, _) = program.resolve_field(from, field).map_err(|_| "a field is missing")?;
                program.field(id).flags.has(Flags::FINAL).then_some(()).ok_or("it reads static state")?;
                let is_constant =
                    self.given(&field.descriptor) == Kind::Value || program.field(id).flags.has(Flags::ENUM);
                if is_constant { self.given(&field.descriptor) } else { Kind::Unknown }
            }
            Insn::PutStatic { .. } | Insn::NewArray { .. } | Insn::Unsupported(_) => {
                return Err("it writes static state");
            }
            _ => Kind::Value,
        };
        Ok(Exits { returns: vec![(frame.section, kind)], throws: Vec::new() })
    }

    pub fn other(&mut self) -> Kind {
        self.uses_others = true;
        Kind::This
    }

    /// A client's array could be written by the client's other calls.
    fn use_container(&self, frame: &Frame, kind: Kind) -> Result<(), Declined> {
        match kind {
            Kind::Owned => frame.need_lock(),
            Kind::Fresh => Ok(()),
            _ => Err("it uses an array that others can reach"),
        }
    }

    fn read(&mut self, from: ClassId, field: &FieldRef, object: Kind, frame: &Frame) -> Result<Kind, Declined> {
        let field = self.program.field(self.program.resolve_field(from, field).map_err(|_| "a field is missing")?.0);
        if !self.program.is_subtype(self.class.id, field.id.class) || !matches!(object, Kind::This | Kind::Opaque) {
            return Err("it reads a field of another class");
        }
        self.uses_others |= object == Kind::Opaque;
        if !field.flags.has(Flags::FINAL) {
            frame.need_lock()?;
        }
        Ok(self.fields.get(&field.id).copied().unwrap_or(Kind::Value))
    }

    fn write(
        &mut self,
        from: ClassId,
        field: &FieldRef,
        [object, value]: [Kind; 2],
        frame: &mut Frame,
    ) -> Result<Kind, Declined> {
        let field = self.program.field(self.program.resolve_field(from, field).map_err(|_| "a field is missing")?.0);
        (object == Kind::This).then_some(()).ok_or("it writes a field of another object")?;
        frame.need_lock()?;
        let stored = match value {
            Kind::NewLock if field.flags.has(Flags::FINAL) => Kind::Lock(field.id),
            Kind::Fresh | Kind::Owned => Kind::Owned,
            Kind::Value | Kind::Opaque => value,
            _ => return Err("a field holds something of an unknown kind"),
        };
        // Any of them may be the one that is stored.
        frame
            .registers
            .iter_mut()
            .filter(|kind| value == Kind::Fresh && **kind == value)
            .for_each(|kind| *kind = Kind::Owned);
        let known = self.fields.entry(field.id).or_insert(stored);
        let is_mixed = matches!((*known, stored), (Kind::Lock(_), Kind::Value) | (Kind::Value, Kind::Lock(_)));
        *known = if is_mixed { Kind::Unknown } else { known.join(stored) };
        Ok(Kind::Value)
    }
}
