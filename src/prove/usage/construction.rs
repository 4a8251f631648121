//! Whether a field is always assigned before anything can read it.

use rustc_hash::FxHashSet;

use super::Usage;
use super::sources::{Source, Sources};
use crate::program::ir::{Arg, Code, Insn, Pc};
use crate::program::{ClassId, Field, Method, MethodId, Site};

const THIS: Source = Source::Parameter(0);

/// What an instruction of a constructor or initialiser means for a field that has not been assigned yet.
enum Effect {
    Assigns,
    Exposes,
    Neither,
}

/// How an object relates to the instances of some class.
pub enum Relation {
    /// It is the method's receiver, which may be one.
    This,
    /// It is none.
    Other,
    Unknown,
}

/// How many calls of `this(...)` and `super(...)` are followed back.
const DEEPEST: usize = 8;

impl Usage<'_> {
    pub(super) fn relation(&self, site: Site, object: Arg, class: ClassId) -> Relation {
        let (program, own) = (self.program, site.method.class);
        let Some(sources) = self.sources(site.method) else { return Relation::Unknown };
        let [only] = sources.at(site.pc, object) else { return Relation::Unknown };
        let is_interface = |class| program.class(class).is_interface();
        match only.source {
            THIS if !program.method(site.method).is_static() => {
                let is_related = program.is_subtype(own, class) || program.is_subtype(class, own);
                if is_related || is_interface(own) || is_interface(class) { Relation::This } else { Relation::Other }
            }
            Source::Made(pc) => match self.instruction(Site { pc, ..site }) {
                Some(Insn::New { class: made, .. })
                    if program.resolve_class(own, made).is_ok_and(|it| !program.is_subtype(it, class)) =>
                {
                    Relation::Other
                }
                _ => Relation::Unknown,
            },
            _ => Relation::Unknown,
        }
    }

    /// Whether a constructor may run for an instance of `class`.
    fn may_construct(&self, constructor: &Method, class: ClassId, depth: usize) -> bool {
        let runs = |call: &Site| match self.instruction(*call) {
            Some(Insn::Invoke(invoke)) => match self.relation(*call, invoke.args[0], class) {
                Relation::This => self.may_construct(self.program.method(call.method), class, depth - 1),
                Relation::Other => false,
                Relation::Unknown => true,
            },
            _ => true,
        };
        depth == 0
            || self.client_calls_on(constructor, Some(class))
            || self.has_unseen_callers(constructor)
            || self.callers(constructor).is_none_or(|callers| callers.iter().any(runs))
    }

    /// Whether some code may see the null that a field starts with.
    pub(super) fn shows_default(&self, field: &Field, owner: Option<ClassId>) -> bool {
        if field.is_static() {
            let class = field.id.class;
            let is_read_early = || self.initialiser(class).is_none_or(|it| it.read_elsewhere.contains(&field.id));
            return !self.initialiser_assigns(field)
                || self.program.class(class).constant_value(field).is_none() && is_read_early();
        }
        let class = self.program.class(field.id.class);
        // The site of a lambda fills in what it captures at once.
        !class.hidden
            && !class
                .methods
                .iter()
                .filter(|it| it.name == "<init>")
                .all(|it| self.assigns_first(it, field) || !self.may_construct(it, owner.unwrap_or(class.id), DEEPEST))
    }

    /// Whether a static field has been assigned once its class is initialised.
    pub(super) fn initialiser_assigns(&self, field: &Field) -> bool {
        let class = self.program.class(field.id.class);
        let code = class.initialiser().and_then(|initialiser| self.code(initialiser.id));
        class.constant_value(field).is_some()
            || code.is_some_and(|code| {
                self.always_assigns(code, |pc| match &code.insns[pc as usize] {
                    insn @ Insn::PutStatic { .. } if self.names(insn, field) => Effect::Assigns,
                    insn if self.names(insn, field) => Effect::Exposes,
                    _ => Effect::Neither,
                })
            })
    }

    /// For an instruction of the field's own class.
    fn names(&self, insn: &Insn, field: &Field) -> bool {
        let resolved = insn.field().and_then(|named| self.program.resolve_field(field.id.class, named).ok());
        resolved.is_some_and(|(id, _)| id == field.id)
    }

    fn assigns_first(&self, constructor: &Method, field: &Field) -> bool {
        let (Some(code), Some(sources)) = (self.code(constructor.id), self.sources(constructor.id)) else {
            return false;
        };
        self.always_assigns(code, |pc| match &code.insns[pc as usize] {
            insn @ &Insn::PutField { object, .. } if self.names(insn, field) && sources.must_be(pc, object, THIS) => {
                Effect::Assigns
            }
            insn @ &Insn::GetField { object, .. } if self.names(insn, field) && sources.may_be(pc, object, THIS) => {
                Effect::Exposes
            }
            _ if self.delegate(constructor.id, code, &sources, pc).is_some_and(|it| it.class == field.id.class) => {
                Effect::Assigns
            }
            _ if self.leaks_at(constructor.id, code, &sources, pc) => Effect::Exposes,
            _ => Effect::Neither,
        })
    }

    fn always_assigns(&self, code: &Code, effect: impl Fn(Pc) -> Effect) -> bool {
        let (mut pending, mut seen) = (vec![0], FxHashSet::default());
        while let Some(pc) = pending.pop() {
            if !seen.insert(pc) {
                continue;
            }
            self.spend(1);
            pending.extend(code.handlers_at(pc).map(|handler| handler.target));
            match effect(pc) {
                Effect::Assigns => {}
                Effect::Neither if !matches!(code.insns[pc as usize], Insn::Return(_)) => {
                    pending.extend(code.successors(pc));
                }
                _ => return false,
            }
        }
        true
    }

    /// The constructor that `this(...)` or `super(...)` calls here.
    fn delegate(&self, constructor: MethodId, code: &Code, sources: &Sources, pc: Pc) -> Option<MethodId> {
        let Insn::Invoke(call) = &code.insns[pc as usize] else { return None };
        (call.name == "<init>" && sources.must_be(pc, call.args[0], THIS)).then_some(())?;
        self.program.resolve_call(constructor.class, call).ok()
    }

    /// Whether an instruction of a constructor may let other code at the new object.
    fn leaks_at(&self, constructor: MethodId, code: &Code, sources: &Sources, pc: Pc) -> bool {
        let is_this = |operand| sources.may_be(pc, operand, THIS);
        match &code.insns[pc as usize] {
            &Insn::PutField { value, .. }
            | &Insn::PutStatic { value, .. }
            | &Insn::Store { value, .. }
            | &Insn::Throw(value) => is_this(value),
            Insn::Invoke(call) => match self.delegate(constructor, code, sources, pc) {
                // A cycle of `this(...)` calls does not compile, but a class file may have one.
                Some(parent) => parent.class != constructor.class && self.constructors_leak(parent),
                None => call.args.iter().any(|&argument| is_this(argument)),
            },
            _ => false,
        }
    }

    /// Whether a constructor of the same class as this one may leak.
    fn constructors_leak(&self, constructor: MethodId) -> bool {
        let class = self.program.class(constructor.class);
        // It calls only `fillInStackTrace`, before any subclass has assigned a field.
        if class.name == "java/lang/Throwable" {
            return self.subtypes(class.id).iter().any(|&subclass| {
                self.program.class(subclass).methods.iter().any(|method| method.name == "fillInStackTrace")
            });
        }
        class.methods.iter().filter(|method| method.name == "<init>").any(|method| {
            let (Some(code), Some(sources)) = (self.code(method.id), self.sources(method.id)) else { return true };
            (0..code.insns.len() as Pc).any(|pc| self.leaks_at(method.id, code, &sources, pc))
        })
    }
}
