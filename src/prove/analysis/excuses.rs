//! The exceptions that a job takes as intended, by the rules of `docs/methods.md`.

use super::analyser::{Activation, Analyser, Note, Step};
use super::domain::{Object, State, Value};
use crate::job::{Assumption, Assumptions};
use crate::program::ClassId;

impl Analyser<'_> {
    /// The assumption that excuses an exception of this class or a subclass, made by the current instruction.
    pub fn excuse(&self, class: ClassId) -> Option<Assumption> {
        let program = self.program;
        self.excuses.classes.iter().any(|&excused| program.is_subtype(class, excused)).then(|| self.intended(class))
    }

    fn intended(&self, class: ClassId) -> Assumption {
        let program = self.program;
        let frame = self.stack.iter().rfind(|frame| self.is_own(frame));
        let place = frame.map(|frame| program.location(frame.method, frame.pc));
        Assumption::Intended {
            exception: program.class(class).binary_name(),
            place: place.map(|at| (at.file, at.line)),
        }
    }

    fn is_own(&self, frame: &Activation) -> bool {
        frame.method.class.is_user() && !self.program.class(frame.method.class).hidden
    }

    /// Notes whether the objects that the current `new` makes are excused.
    pub fn consider_excusing(&mut self, class: ClassId) -> Step {
        if self.excuses.classes.is_empty() && !self.excuses.argument_checks {
            return Ok(());
        }
        let is = |name| self.class(name).map(|parent| self.program.is_subtype(class, parent));
        let is_check = self.excuses.argument_checks
            && match &self.stack[..] {
                [.., top] if self.is_own(top) => {
                    is("java/lang/IllegalArgumentException")? || is("java/lang/NullPointerException")?
                }
                [.., caller, top] => {
                    is("java/lang/NullPointerException")?
                        && self.is_own(caller)
                        && self.program.describe(top.method) == "java.util.Objects.requireNonNull"
                }
                _ => false,
            };
        if let Some(excuse) = if is_check { Some(self.intended(class)) } else { self.excuse(class) } {
            let site = self.here(class).site();
            self.excused.insert(site, excuse);
        }
        Ok(())
    }

    fn excuse_of(&self, object: Object) -> Option<Assumption> {
        self.excused.get(&object.site()).cloned().or_else(|| self.excuse(self.sites.of(object).class))
    }

    /// Whether all the runtime exceptions among these objects are excused as they leave the entry.
    pub fn may_leave(&mut self, state: &State, throwable: &Value) -> Step<bool> {
        let (runtime, Some(target)) = (self.class("java/lang/RuntimeException")?, state.target(throwable)) else {
            return Ok(false);
        };
        let counted = target.objects.iter().filter(|&&object| self.is_instance(object, runtime) != Some(false));
        let excuses: Option<Vec<_>> = counted.map(|&object| self.excuse_of(object)).collect();
        Ok(excuses.map(|excuses| self.notes.extend(excuses.into_iter().map(Note::Assumed))).is_some())
    }

    pub fn assumptions(&self) -> Assumptions {
        self.notes
            .iter()
            .filter_map(|note| if let Note::Assumed(text) = note { Some(text.clone()) } else { None })
            .collect()
    }
}
