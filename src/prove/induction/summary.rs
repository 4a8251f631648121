//! Recursive calls. The callee is followed once, from a node of its own, and each call goes on from its summary.
//!
//! A summary relates the slots at the entry to the result and to the slots that the method changes. A return that
//! has done anything else to what the caller can see must be refuted.

use super::node::Kind;
use super::snapshot::{self, Place, Snapshot};
use super::system::{Atom, Call, PredicateId};
use super::unfold::{GaveUp, Segment, Unfolding};
use crate::job::Feature;
use crate::strategy::Context;
use crate::term::Term;
use crate::vm::{Body, Frame, ObjId, OnReturn, State, Step, Stop, Value};

impl Unfolding {
    pub(super) fn at_call(&mut self, cx: &mut Context, mut segment: Segment) -> Result<(), GaveUp> {
        let state = &segment.path.state;
        let (&callee, callers) = state.thread.frames.split_last().expect("a call has a frame");
        let known = self.recursive.contains(&callee.method);
        if !known && callers.iter().all(|caller| caller.method != callee.method) {
            self.segments.push(segment);
            return Ok(());
        }
        let is_running =
            |state: &State| state.thread.frames.get(callers.len()).is_some_and(|it| it.method == callee.method);
        if let Ok((state, stop)) = self.run_through(cx, state, is_running) {
            segment.path.state = state;
            return self.resume(cx, segment, stop);
        }
        if !cx.has(Feature::Summaries) {
            return Err(GaveUp("recursion"));
        }
        if self.recursive.insert(callee.method) {
            self.restart();
            return Ok(());
        }
        // Whether a string's size can fail depends on the callers' handlers, which the callee's node does not have.
        if cx.machine.vm(&mut segment.path.state).program_catches_errors().unwrap_or(true) {
            return Err(GaveUp("recursion under a handler for errors"));
        }
        let mut alone = segment.path.clone();
        alone.state.thread.frames = vec![Frame { base: 0, on_return: OnReturn::Deliver, ..callee }];
        alone.state.thread.registers.drain(..callee.base as usize);
        let arrival = match Snapshot::loosened(cx, &mut alone.state, &[]) {
            Ok(arrival) => arrival,
            Err(stop) => {
                self.forbid(segment, &stop);
                return Ok(());
            }
        };
        let node = self.join(cx, Kind::Method, None, &segment, &alone, &arrival)?;
        let arguments = self.nodes[node].arguments(cx, &mut alone.state, &arrival);
        let arguments = arguments.map_err(|_| GaveUp("a slot without a term"))?;
        self.conclude(&segment, Some(Atom { predicate: PredicateId::at(node), arguments: arguments.clone().into() }));
        match self.skip(cx, &mut segment, node, &arrival, arguments) {
            Ok(()) => self.segments.push(segment),
            Err(stop) => self.forbid(segment, &stop),
        }
        Ok(())
    }

    /// Returns from a call at once, with new variables for what it leaves behind.
    fn skip(
        &self,
        cx: &mut Context,
        segment: &mut Segment,
        node: usize,
        arrival: &Snapshot,
        mut arguments: Vec<Term>,
    ) -> Step<()> {
        let (guard, method, state) = (self.guard(segment), &self.nodes[node], &mut segment.path.state);
        state.variables = state.variables.max(method.variables());
        for place in method.written.iter().map(|&slot| arrival.slots[slot].0) {
            let before = place.read(&mut cx.machine, state)?;
            let sort = cx.machine.terms.sort(before);
            let after = cx.machine.vm(state).fresh(sort);
            place.write(&mut cx.machine, state, after)?;
            arguments.push(after);
        }
        let result = method.result_sort(cx).map(|sort| cx.machine.vm(state).fresh(sort));
        arguments.extend(result);
        cx.machine.vm(state).leave(result.map_or(Value::Unset, Value::Sym))?;
        let summary = Atom { predicate: PredicateId::after(node), arguments: arguments.into() };
        segment.premises.push(summary.clone());
        segment.calls.push(Call { summary, guard });
        Ok(())
    }

    pub(super) fn at_return(&mut self, cx: &mut Context, mut segment: Segment) {
        let node = self.method().expect("a method is returning");
        match self.outcome(cx, node, &mut segment.path.state) {
            Ok(arguments) => {
                self.conclude(
                    &segment,
                    Some(Atom { predicate: PredicateId::after(node), arguments: arguments.into() }),
                );
            }
            Err(stop) => self.forbid(segment, &stop),
        }
    }

    /// The arguments of the summary for a state that has returned.
    fn outcome(&mut self, cx: &mut Context, node: usize, state: &mut State) -> Step<Vec<Term>> {
        let method = &self.nodes[node];
        let slot = |place| method.snapshot.slots.iter().position(|slot| slot.0 == place);
        let changed: Option<Vec<_>> =
            changes(cx, &method.general, state).and_then(|it| it.into_iter().map(slot).collect());
        let changed = changed.ok_or_else(|| Stop::unsupported("a recursive method that changes the heap's shape"))?;
        if changed.iter().any(|slot| !method.written.contains(slot)) {
            self.nodes[node].written.extend(changed);
            self.mark_stale(node);
        }
        let method = &self.nodes[node];
        let mut arguments = method.parameters(cx)?;
        for &slot in &method.written {
            arguments.push(method.snapshot.slots[slot].0.read(&mut cx.machine, state)?);
        }
        if method.result_sort(cx).is_some() {
            arguments.push(snapshot::term_of(&mut cx.machine, state, state.thread.result.unwrap_or(Value::Unset))?);
        }
        Ok(arguments)
    }
}

/// The places of old objects that differ; `None` if more than numbers has changed. New objects that no old one
/// refers to are garbage.
fn changes(cx: &Context, before: &State, after: &State) -> Option<Vec<Place>> {
    let same_classes = (0..after.classes.len())
        .all(|class| after.classes[class] == before.classes.get(class).copied().unwrap_or_default());
    (same_classes && before.hashes == after.hashes && before.thread.monitors == after.thread.monitors).then_some(())?;
    let mut places = Vec::new();
    for id in after.heap.differences_below(&before.heap, before.heap.next) {
        if after.heap.get(id).is_some_and(|object| cx.machine.is_plain_literal(id, object)) {
            continue;
        }
        let (old, new) = (before.heap.get(id)?, after.heap.get(id)?);
        (old.hash == new.hash).then_some(())?;
        let mut compare = |place: fn(ObjId, usize) -> Place| {
            (old.values().len() == new.values().len()).then_some(())?;
            for (slot, (&old, &new)) in old.values().iter().zip(new.values()).enumerate().filter(|(_, (a, b))| a != b) {
                let sort = snapshot::sort_of(&cx.machine, old)?;
                places.push((snapshot::sort_of(&cx.machine, new) == Some(sort)).then_some(place(id, slot))?);
            }
            Some(())
        };
        match (&old.body, &new.body) {
            _ if old == new => {}
            (Body::Fields(_), Body::Fields(_)) => compare(Place::Field)?,
            (Body::Array(old), Body::Array(new)) if old.length != new.length => return None,
            (Body::Array(_), _) if snapshot::holds_references(&cx.machine, after, id) => compare(Place::Element)?,
            (Body::Array(_), Body::Array(_)) => places.push(Place::Elements(id)),
            _ => return None,
        }
    }
    Some(places)
}
