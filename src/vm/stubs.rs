//! Methods that the user has asked not to run.

use std::sync::Arc;

use super::{InputType, Step, Stop, Value, Vm};
use crate::job::{Assumption, Reason};
use crate::program::descriptor::{self, Storage};
use crate::program::ir::{Call, Dispatch, Insn};
use crate::program::{ClassId, MethodId};

/// Tells whether `com.acme.Log.info` is stubbed.
pub type Stubs = Arc<dyn Fn(&str) -> bool + Send + Sync>;

impl Vm<'_> {
    /// For a path that has stopped in a call of the JDK, the flag that leaves that call out.
    pub(super) fn way_past(&self, reason: Reason) -> Option<String> {
        let frames = self.state.thread.frames.iter();
        let site = frames.rev().find(|frame| frame.method.class.is_user())?.site();
        let (callee, name) = match self.program.instruction(site)? {
            Insn::Invoke(call) => (self.program.resolve_call(site.method.class, call).ok()?.class, &*call.name),
            Insn::New { class, .. } => (self.program.resolve_class(site.method.class, class).ok()?, "*"),
            _ => return None,
        };
        let callee = self.program.class(callee);
        let helps = reason == Reason::ContextLoss && !callee.id.is_user() && !callee.hidden;
        let is_core = matches!(callee.package(), "java/lang" | "java/util");
        let pattern = if is_core { format!("{}.{name}", callee.binary_name()) } else { callee.binary_name() };
        helps.then(|| format!("; --stub '{pattern}' gets past it"))
    }

    /// Whether code of `from` runs nothing of a class, not even its initialiser.
    #[inline]
    pub(super) fn is_stubbed(&self, from: ClassId, class: ClassId) -> bool {
        let whole = || format!("{}.*", self.program.class(class).binary_name());
        self.session.stubs.as_ref().is_some_and(|stubs| from.is_user() && stubs(&whole()))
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
                let class = class.replace('/', ".");
                return Err(Stop::unsupported(format!("the stub {name} returns a {class}; add --stub '{class}.*'")));
            }
            (primitive, _) if self.session.mode.is_concrete() => self.draw(InputType::Primitive(primitive)),
            (primitive, _) => self.arbitrary(primitive),
        }))
    }
}
