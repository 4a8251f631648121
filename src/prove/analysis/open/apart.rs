//! Calls that are proved apart from their callers: recursive ones, and those with many implementations.
//!
//! The caller shows that all invariants hold, and then assumes that they hold again. It keeps what it knows of the
//! fields that no such call writes. The callee is proved once for each kind of arguments, which may be assumed while it is being proved.

use super::inputs::{Home, Input};
use crate::program::descriptor::{self, Storage};
use crate::program::{MethodId, Site};
use crate::prove::analysis::analyser::{Analyser, Exits, Step};
use crate::prove::analysis::domain::{AbstractState, COUNTS, Mark, Object, Range, Target, Value};
use crate::prove::usage::Generic;

const MOST_OBLIGATIONS: usize = 400;

#[derive(Clone, PartialEq)]
pub struct Obligation {
    pub method: MethodId,
    /// Cells without symbols or local objects.
    pub arguments: Vec<Value>,
    pub outer: Vec<Site>,
}

/// What such a call may change. All of them are taken to have the effects of any.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effect {
    /// By its cell.
    Field(usize),
    /// What some collection holds.
    Contents,
    /// The length of some builder, or the state of an iterator or a matcher.
    Counts,
    /// The elements of some array of references.
    Elements,
    Anything,
}

impl Analyser<'_> {
    pub fn note_effect(&mut self, effect: Effect) {
        if !self.world().outer.is_empty() {
            self.world_mut().effects.insert(effect);
        }
    }

    /// Forgets what the effects that are known so far may change.
    fn forget_effects(&mut self, state: &mut AbstractState) -> Step {
        let effects = self.world().effects.clone();
        if effects.contains(&Effect::Anything) {
            return self.forget_what_may_change(state);
        }
        let is_container = |object: &Object| {
            ["java/lang/Iterable", "java/util/Map"].iter().any(|name| self.extends(self.sites.of(*object).class, name))
        };
        let may_change =
            |object: &Object| object.is_foreign() && (effects.contains(&Effect::Contents) || !is_container(object));
        // The length of one of the program's texts may rest on any field.
        let changes_counts = !effects.is_empty();
        // Arrays of numbers are changed without a note.
        state.forget_about(
            |it| it.objects.iter().any(may_change),
            |cell| changes_counts && COUNTS.contains(&cell),
            true,
        );
        state.forget_about(|_| true, |cell| effects.contains(&Effect::Field(cell)), false);
        if effects.contains(&Effect::Contents) {
            state.add_mark(Mark::Polluted);
        }
        if effects.contains(&Effect::Elements) { self.scramble_arrays(state) } else { Ok(()) }
    }

    /// Each callee may come with the receivers that it is for.
    pub(super) fn call_apart(
        &mut self,
        mut state: AbstractState,
        callees: &[(MethodId, Option<Target>)],
        arguments: &[Value],
        exits: &mut Exits,
    ) -> Step {
        if self.is_surveying() {
            return self.decline("a call is recursive or has many implementations");
        }
        for argument in arguments {
            self.publish(&mut state, argument, None)?;
        }
        let general =
            arguments.iter().map(|argument| self.generalised(&mut state, argument)).collect::<Step<Vec<_>>>()?;
        // Whether an exception is intended may depend on what the entry itself has called.
        let stack = self.sites_on_stack();
        let outer = stack[stack.len().saturating_sub(2)..].to_vec();
        for (method, receivers) in callees {
            let mut obligation = Obligation { method: *method, arguments: general.clone(), outer: outer.clone() };
            if let Some(receivers) = receivers.as_ref().filter(|it| it.objects.iter().all(|it| it.is_foreign())) {
                obligation.arguments[0] = Value::Refs(receivers.clone());
            }
            self.supply.spend(self.world().obligations.len() / 4);
            if !self.world().obligations.contains(&obligation) {
                self.world_mut().obligations.push(obligation);
            }
        }
        if self.world().obligations.len() > MOST_OBLIGATIONS {
            return self.decline("too many methods may be called");
        }
        self.require_invariants(&mut state)?;
        self.forget_effects(&mut state)?;
        if self.is_sheltered() {
            let mut thrown = state.fork();
            thrown.add_mark(Mark::Disordered);
            self.throw_permitted(thrown, self.class("java/lang/Throwable")?, &mut exits.thrown)?;
        }
        let result = self.any_result(&mut state, callees)?;
        exits.give(state, result);
        Ok(())
    }

    /// One of finitely many cells that covers an argument.
    fn generalised(&mut self, state: &mut AbstractState, argument: &Value) -> Step<Value> {
        Ok(match (argument, state.target(argument)) {
            (Value::Int(number), _) => {
                let range = state.numbers.bounds(number);
                let classes = [Range::new(0, 1), Range::LENGTH, Range::INT, Range::new(0, Range::LONG.hi)];
                Value::Ints(classes.into_iter().find(|class| class.covers(range)).unwrap_or(Range::LONG))
            }
            (_, Some(target)) => {
                let mut general = Target { null: target.null, ..Target::default() };
                for mut object in target.objects {
                    // The callee would take its elements to be as the client gave them.
                    let class = self.sites.of(object).class;
                    if let Some(input) = self.input_of(object).filter(|input| input.home == Home::Client)
                        && (state.marks.contains(&Mark::Polluted) || self.element(class).is_some())
                    {
                        object = self.input(state, class, Input { home: Home::Elsewhere, ..input.clone() })?;
                    }
                    general = general.union(&Target::of(object));
                }
                Value::Refs(general)
            }
            _ => argument.clone(),
        })
    }

    fn any_result(&mut self, state: &mut AbstractState, callees: &[(MethodId, Option<Target>)]) -> Step<Value> {
        let mut all = Value::Empty;
        for method in callees.iter().map(|callee| self.program.method(callee.0)) {
            let Some(result) = method.signature().result else { return Ok(Value::Unknown) };
            if Storage::of(result) != Storage::Ref {
                return Ok(Value::any(Storage::of(result)));
            }
            let (erased, contents) =
                (self.class(descriptor::class_name(result))?, self.usage().result_contents(method.id));
            let own = self.any_of(state, &contents, erased, &Generic::raw(erased), Home::Elsewhere)?;
            all = state.mix(&all, &own);
        }
        Ok(all)
    }
}
