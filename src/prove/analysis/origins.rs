//! Where abstract exceptions come from, for the rule on intended exceptions, and what else a proof assumes of them.

use super::analyser::{Analyser, Note, Step};
use super::domain::{AbstractState, Object, Poly, Value};
use crate::intent::Origin;
use crate::job::{Assumption, Assumptions};
use crate::program::ir::{Code, Handler};
use crate::program::{ClassId, Site};
use crate::vm::{LARGE_ARRAY, LONGEST_ARRAY, is_implicit};

/// The most causes that are followed from one exception. Those that may wrap each other have exponentially many chains.
const MOST_CAUSES: usize = 2000;

impl Analyser<'_> {
    pub fn sites_on_stack(&self) -> Vec<Site> {
        let own = self.stack.iter().rev().map(|frame| Site { method: frame.method, pc: frame.pc });
        own.chain(self.open.iter().flat_map(|open| open.outer.iter().copied())).collect()
    }

    /// The assumption that excuses an exception of this class or a subclass, raised by the current instruction.
    pub fn excuse(&self, class: ClassId) -> Option<Assumption> {
        let origin = Origin { class, is_constructed: false, stack: self.sites_on_stack(), causes: Vec::new() };
        self.intent.excuse(self.program, &origin)
    }

    /// Notes the stack of the current `new`, if it makes a throwable.
    pub fn note_construction(&mut self, class: ClassId) -> Step {
        if self.program.is_subtype(class, self.class("java/lang/Throwable")?) {
            let site = self.here(class).site();
            self.constructions.insert(site, self.sites_on_stack());
        }
        Ok(())
    }

    /// `None` if its causes are not tracked, or are too many.
    fn origin(&self, state: &AbstractState, object: Object, depth: usize) -> Option<Origin> {
        let mut left = MOST_CAUSES;
        self.origin_within(state, object, depth, &mut left)
    }

    fn origin_within(&self, state: &AbstractState, object: Object, depth: usize, left: &mut usize) -> Option<Origin> {
        *left = left.checked_sub(1)?;
        let (class, construction) = (self.sites.of(object).class, self.constructions.get(&object.site()));
        let mut causes = Vec::new();
        let field =
            |name: &&str| self.program.find_field(class, &|field| field.name == *name && !field.id.class.is_user());
        for cause in Origin::CAUSE_FIELDS.iter().filter(|_| construction.is_some() && depth > 0).filter_map(field) {
            let others = state.target(state.cell(object, cause.slot as usize + 1))?.objects;
            for other in others.into_iter().filter(|other| other.site() != object.site()) {
                self.is_known_cause(other).then_some(())?;
                causes.push(self.origin_within(state, other, depth - 1, left)?);
            }
        }
        let stack = construction.cloned().unwrap_or_default();
        Some(Origin { class, is_constructed: construction.is_some(), stack, causes })
    }

    /// Whether all the runtime exceptions among these objects are excused as they leave the entry.
    pub fn may_leave(&mut self, state: &AbstractState, throwable: &Value) -> Step<bool> {
        let (runtime, Some(target)) = (self.class("java/lang/RuntimeException")?, state.target(throwable)) else {
            return Ok(false);
        };
        let counted = target
            .objects
            .iter()
            .filter(|&&object| self.is_instance(object, runtime) != Some(false) && !self.is_permitted(object));
        let excuse = |&object| self.intent.excuse(self.program, &self.origin(state, object, Origin::LONGEST_CHAIN)?);
        let excuses: Option<Vec<_>> = counted.map(excuse).collect();
        Ok(excuses.map(|excuses| self.notes.extend(excuses.into_iter().map(Note::Assumed))).is_some())
    }

    /// Whether the JDK made each of these objects for reasons of its own.
    pub fn are_jdks(&self, state: &AbstractState, throwable: &Value) -> bool {
        let is_jdks = |&object: &Object| {
            !object.is_foreign() && self.origin(state, object, 0).is_some_and(|it| it.is_jdks() || !it.is_constructed)
        };
        state.target(throwable).is_some_and(|target| target.objects.iter().all(is_jdks))
    }

    /// Whether a handler of the program may look at an exception that the JIT can strip.
    pub fn is_inspected(&self, state: &AbstractState, throwable: &Value, code: &Code, handler: &Handler) -> bool {
        let is_raised = |&object: &Object| {
            !self.constructions.contains_key(&object.site()) && is_implicit(self.program, self.sites.of(object).class)
        };
        let may_be_raised = state.target(throwable).is_none_or(|target| target.objects.iter().any(is_raised));
        self.current().class.is_user() && code.reads_caught(handler) && may_be_raised
    }

    /// Whether arrays of these lengths can be made at all.
    pub fn can_allocate(
        &mut self,
        state: &AbstractState,
        lengths: &[Poly],
        thrown: &mut Vec<AbstractState>,
    ) -> Step<bool> {
        const ERROR: &str = "java/lang/OutOfMemoryError";
        if state.numbers.range(&lengths[0]).lo > LONGEST_ARRAY.into() {
            return self.raise(state, ERROR, thrown).map(|()| false);
        }
        let may_be_large = lengths.iter().any(|length| state.numbers.range(length).hi > LARGE_ARRAY.into());
        if may_be_large && self.program.catches(self.sites_on_stack(), self.class(ERROR)?) {
            self.notes.push(Note::Assumed(Assumption::UnlimitedMemory));
        }
        Ok(true)
    }

    pub fn assumptions(&self) -> Assumptions {
        self.notes
            .iter()
            .filter_map(|note| if let Note::Assumed(it) = note { Some(it.clone()) } else { None })
            .collect()
    }
}
