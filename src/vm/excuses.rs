//! What the user has asked to take on trust: exceptions that are no findings, and methods that are not run.

use std::sync::Arc;

use super::{InputType, ObjId, Step, Stop, Value, Vm};
use crate::job::Assumption;
use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Call, Dispatch, Insn};
use crate::program::{ClassId, MethodId};

#[derive(Clone, Default)]
pub struct Excuses {
    /// These and their subclasses.
    pub classes: Vec<ClassId>,
    /// Whether the program's own checks of its arguments are excused too.
    pub argument_checks: bool,
}

/// Tells whether `com.acme.Log.info` is stubbed.
pub type Stubs = Arc<dyn Fn(&str) -> bool + Send + Sync>;

impl Vm<'_> {
    /// Whether a runtime exception that leaves the entry is an assumption; if so it is listed.
    pub(super) fn excuse(&mut self, throwable: ObjId) -> Step<bool> {
        let (program, class, excuses) = (self.program, self.class_of(throwable)?, &self.session.excuses);
        let trace = self.trace_of(throwable);
        let is = |name| program.load(name).is_ok_and(|parent| program.is_subtype(class, parent));
        let made_here = |site: &super::Site| {
            let code = program.code(program.method(site.method));
            code.is_ok_and(|code| matches!(&code.insns[site.pc as usize], Insn::Invoke(call) if call.name == "<init>"))
        };
        let is_check = excuses.argument_checks
            && match trace {
                [top, ..] if top.method.class.is_user() => {
                    is("java/lang/IllegalArgumentException") || is("java/lang/NullPointerException") && made_here(top)
                }
                [top, caller, ..] => {
                    caller.method.class.is_user() && program.describe(top.method) == "java.util.Objects.requireNonNull"
                }
                _ => false,
            };
        if !is_check && !excuses.classes.iter().any(|&excused| program.is_subtype(class, excused)) {
            return Ok(false);
        }
        let site = trace.iter().find(|site| site.method.class.is_user());
        let place = site.map(|site| program.location(site.method, site.pc)).map(|at| (at.file, at.line));
        let name = program.class(class).binary_name();
        self.session.assumptions.insert(Assumption::Intended { exception: name, place });
        Ok(true)
    }

    /// The arbitrary result of a call, if it is stubbed.
    #[cold]
    pub(super) fn stub(
        &mut self,
        stubs: &Stubs,
        call: &Call,
        named: MethodId,
        receiver: Option<Value>,
    ) -> Step<Option<Value>> {
        let program = self.program;
        let mut target = named;
        if let (Dispatch::Virtual, Some(receiver)) = (call.dispatch, receiver) {
            let receiver = self.reference(receiver)?;
            // The result of a stub is an instance of its declared type, even of an interface.
            target = program.select(self.class_of(receiver)?, named).unwrap_or(named);
        }
        let name = program.describe(target);
        let is_hollow = target == named
            && !program.method(named).has_code()
            && call.dispatch == Dispatch::Virtual
            && named.class.is_user();
        if !stubs(&name) && !is_hollow {
            return Ok(None);
        }
        if !stubs(&name) {
            return Err(Stop::unsupported(format!("{name} is called on the result of a stub; stub it too")));
        }
        self.rely_on(Assumption::Stubbed(name.clone()));
        let Some(result) = program.method(target).signature().result else { return Ok(Some(Value::Unset)) };
        self.approximate("the result of a stub");
        Ok(Some(match (Storage::of(result), descriptor::class_name(result)) {
            (Storage::Ref, "java/lang/String") => self.any_message().into(),
            (Storage::Ref, class) if stubs(&format!("{}.*", class.replace('/', "."))) => {
                self.allocate(program.load(class)?).into()
            }
            (Storage::Ref, class) => {
                return Err(Stop::unsupported(format!("the stub {name} returns a {class}; stub that too")));
            }
            (primitive, _) if self.session.mode.is_concrete() => self.draw(InputType::Primitive(primitive)),
            (primitive, _) => self.arbitrary(primitive),
        }))
    }
}
