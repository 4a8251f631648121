//! Whether a driver makes all the calls by which the program creates a class's instances and writes a field.

use rustc_hash::FxHashSet;

use super::{Checked, Checker, Omission, require, uses};
use crate::entry::api::share_nest;
use crate::entry::plan::{MakerId, Member, Step, Template};
use crate::entry::reach::THIS;
use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Arg, Code, Insn, Pc};
use crate::program::{Class, ClassId, Flags, Method, MethodId, Relation};

/// How many methods are searched for the uses of one member.
const MOST_METHODS: usize = 1500;

/// An instruction of the program.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    pub method: &'p Method,
    pub code: &'p Code,
    pub pc: Pc,
}

impl<'p> Place<'p> {
    pub fn insn(&self) -> &'p Insn {
        &self.code.insns[self.pc as usize]
    }

    /// Whether it works on the receiver of its own method.
    pub fn is_on_this(&self) -> bool {
        !self.method.is_static()
            && match self.insn() {
                Insn::GetField { object, .. } | Insn::PutField { object, .. } => self.holds_this(*object),
                Insn::Invoke(call) => call.args.first().is_some_and(|&receiver| self.holds_this(receiver)),
                _ => false,
            }
    }

    /// The receiver of `this.x = a ? b : c` waits in a register of its own while the branches run.
    fn holds_this(&self, operand: Arg) -> bool {
        let (mut pending, mut seen) = (vec![(self.pc, operand)], FxHashSet::default());
        while let Some((pc, operand)) = pending.pop() {
            let Arg::Reg(register) = operand else { return false };
            if operand == THIS || !seen.insert((pc, register)) {
                continue;
            }
            if pc == 0 || self.code.handlers.iter().any(|handler| handler.target == pc) {
                return false;
            }
            for before in (0..self.code.insns.len() as Pc).filter(|&it| self.code.successors(it).any(|next| next == pc))
            {
                match &self.code.insns[before as usize] {
                    insn if insn.dst() != Some(register) => pending.push((before, operand)),
                    Insn::Move { src, .. } => pending.push((before, *src)),
                    _ => return false,
                }
            }
        }
        true
    }
}

/// What a method is to be covered by.
#[derive(Clone, Copy)]
pub enum Role {
    /// A way of a maker.
    Creates(MakerId),
    /// A step of a maker.
    Changes(MakerId),
    /// A static step.
    ChangesStatic(ClassId),
}

impl<'p> Checker<'_, 'p> {
    /// The instructions that pass `test`, in all code that can use a member of `class` with these flags.
    pub(super) fn places(
        &self,
        class: &'p Class,
        flags: Flags,
        test: impl Fn(&Method, &Insn) -> bool,
    ) -> Result<Vec<Place<'p>>, Omission> {
        let (program, is_private) = (self.program, flags.has(Flags::PRIVATE));
        let mut names = vec![class];
        if !is_private {
            names.extend(self.program.subtypes(class));
            names.extend(self.api.supertypes(class.id).into_iter().filter(|it| it.id.is_user()));
        }
        let mut seen = FxHashSet::default();
        let users = names.iter().flat_map(|name| self.program.related(Relation::Uses, name));
        let users = users.filter(|user| (!is_private || share_nest(user, class)) && seen.insert(user.id));
        let mut methods: Vec<_> = users.flat_map(|user| &user.methods).take(MOST_METHODS + 1).collect();
        let mut places = Vec::new();
        while let Some(method) = methods.pop() {
            require(methods.len() < MOST_METHODS, || Omission::UnscannedCode)?;
            let Some(code) = method.has_code().then(|| program.code(method)) else { continue };
            let code = code.map_err(|_| Omission::UnscannedCode)?;
            for (insn, pc) in code.insns.iter().zip(0..) {
                places.extend(test(method, insn).then_some(Place { method, code, pc }));
                // A method reference calls its target from a class of its own.
                if let Insn::Invoke(call) = insn
                    && call.is_dynamic()
                    && let Ok(site) = program.resolve_call(method.id.class, call)
                    && seen.insert(site.class)
                {
                    methods.extend(&program.class(site.class).methods);
                }
            }
        }
        Ok(places)
    }

    /// The instances of a concrete class, as they are made and as they are changed.
    pub(super) fn instances(&mut self, id: MakerId) -> Checked {
        let (program, maker, class) = (self.program, &self.plan[id], self.class_of(id));
        let values = || Omission::Values(maker.name.clone());
        let is_root = |it: &Class| it.id.is_user() || matches!(&*it.name, "java/lang/Object" | "java/lang/Record");
        require(program.lineage(class.id).all(is_root) && self.effects.instantiated.contains(&class.id), values)?;
        let fields = self.instance_fields(class);
        if fields.is_empty() {
            return Ok(());
        }
        require(program.type_variables(class.id).is_empty(), values)?;
        maker.injections.iter().try_for_each(|injection| self.operands(injection))?;
        for constructor in class.methods.iter().filter(|method| method.name == "<init>") {
            // A client could get an object whose constructor has not ended, or has thrown.
            require(!uses::leaks_receiver(program, constructor), values)?;
            self.covered(constructor, Role::Creates(id), &mut FxHashSet::default())?;
        }
        fields.into_iter().try_for_each(|field| self.instance_field(id, field))
    }

    fn calls(&self, method: &Method) -> Omission {
        let name = self.program.describe(method.id);
        Omission::Calls(name.split_once("$$Lambda").map_or(name.clone(), |(host, _)| format!("a lambda in {host}")))
    }

    fn offered(&self, method: MethodId, role: Role) -> Option<&Template> {
        let mut templates: Box<dyn Iterator<Item = _>> = match role {
            Role::Creates(id) => Box::new(self.plan[id].ways.iter().filter_map(|way| way.template())),
            Role::Changes(id) => Box::new(self.plan[id].steps.iter().filter_map(Step::statement)),
            Role::ChangesStatic(_) => Box::new(self.plan.static_steps.iter().filter_map(Step::statement)),
        };
        let member = self.member(Member::Method(method))?;
        templates.find(|template| template.member == Some(member))
    }

    /// Whether the driver makes every call of a method: by itself, or through the callers that the program has.
    pub(super) fn covered(&mut self, method: &'p Method, role: Role, seen: &mut FxHashSet<MethodId>) -> Checked {
        let (program, class) = (self.program, self.program.class(method.id.class));
        let calls = || self.calls(method);
        let is_constructor = method.name == "<init>";
        let is_overridden = |id| program.select(self.class_of(id).id, method.id).is_ok_and(|it| it != method.id);
        let is_public = match role {
            _ if !seen.insert(method.id) => return Ok(()),
            Role::ChangesStatic(owner) if method.name == "<clinit>" && class.id == owner => return Ok(()),
            Role::Changes(_) if is_constructor => return Ok(()),
            Role::Changes(id) if is_overridden(id) => false,
            _ => self.api.can_call(method),
        };
        let is_usable = match role {
            Role::Creates(id) => {
                let code = program.code(method).map_err(|_| calls())?;
                let keeps_it = code.insns.iter().any(|insn| matches!(insn, Insn::PutStatic { .. }));
                let is_own = class.id == self.class_of(id).id && is_constructor;
                let made = descriptor::of_class(&self.class_of(id).name);
                let returns_it = method.signature().result == Some(&made);
                is_own || !keeps_it && returns_it && self.has_all_ways(id) && (is_public || method.is_static())
            }
            Role::Changes(_) => true,
            Role::ChangesStatic(_) => method.is_static(),
        };
        require(is_usable && !class.hidden && method.name != "<clinit>", calls)?;
        if is_public {
            let template = self.offered(method.id, role).ok_or_else(calls)?.clone();
            self.operands(&template)?;
            // The program may pass what a client does not, such as null.
            if method.signature().parameters.iter().all(|ty| Storage::of(ty) != Storage::Ref) {
                return Ok(());
            }
        }
        let is_call = |from: &Method, insn: &Insn| {
            matches!(insn, Insn::Invoke(call) if call.name == method.name && call.descriptor == method.descriptor
                && program.resolve_call(from.id.class, call).is_ok_and(|it| it == method.id
                    || !is_constructor && !method.is_static() && program.is_subtype(class.id, it.class)))
        };
        for caller in self.places(class, method.flags, is_call)? {
            match role {
                // A subclass's instances have a maker of their own.
                Role::Creates(_) if is_constructor && caller.is_on_this() && caller.method.id.class != class.id => {}
                Role::Changes(id) => self.writer(id, caller, seen)?,
                _ => self.covered(caller.method, role, seen)?,
            }
        }
        Ok(())
    }

    /// Whether the driver covers an instruction that changes an instance of a maker's class.
    pub(super) fn writer(&mut self, id: MakerId, place: Place<'p>, seen: &mut FxHashSet<MethodId>) -> Checked {
        let (program, class) = (self.program, self.class_of(id));
        if place.is_on_this() {
            let applies = program.is_subtype(class.id, place.method.id.class);
            return if applies { self.covered(place.method, Role::Changes(id), seen) } else { Ok(()) };
        }
        // A factory that gets no object and reads no static field can only change what it has made.
        let is_plain = |ty: &&str| Storage::of(ty) != Storage::Ref || *ty == "Ljava/lang/String;";
        let gets_other = |insn: &Insn| match insn {
            Insn::GetStatic { field, .. } => field.storage == Storage::Ref,
            Insn::Invoke(call) => call.descriptor.ends_with(';') && !call.descriptor.ends_with("Ljava/lang/String;"),
            _ => false,
        };
        let is_factory = place.method.is_static()
            && place.method.signature().parameters.iter().all(is_plain)
            && !place.code.insns.iter().any(gets_other);
        require(is_factory, || self.calls(place.method))?;
        self.covered(place.method, Role::Creates(id), &mut FxHashSet::default())
    }
}
