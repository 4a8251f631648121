//! Joins two states that have reached the same place into one whose values are conditional.
//!
//! The two heaps are separate worlds, so two objects with one id may become one object whatever each stood for.
//! Where their shapes differ and they are new, the second gets another id, and references to it become guarded.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::threads::Threads;
use super::{
    Array, Body, Frame, Heap, Implied, Init, Inputs, Machine, ObjId, Object, Read, Registers, State, Value, Visitor, Vm,
};
use crate::program::ClassId;
use crate::program::descriptor::Storage;
use crate::program::ir::{Arg, Check, Code, Insn, Pc, Reg};
use crate::term::{PathCondition, Term};

/// A reference to more objects than this would fork at each use about as often as the merge saves.
const MOST_ALTERNATIVES: usize = 8;
/// The most values that one merge may make conditional.
const MOST_CHANGES: usize = 1024;

impl Machine {
    /// The state that stands for both, unless they cannot be joined or it would cost more than it saves.
    /// Both descend from `origin`, and their paths are disjoint.
    pub fn merge(&mut self, a: &mut State, b: &mut State, origin: &State) -> Option<State> {
        if a.thread.frames != b.thread.frames {
            return None;
        }
        self.align_classes(a, b)?;
        let (path, guard) = PathCondition::merge(&mut self.terms, &a.path, &b.path);
        let mut merged = State { path, ..a.clone() };
        let vm = self.vm(&mut merged);
        b.visit(vm.program, &mut Merger { vm, origin, guard, moved: FxHashMap::default(), changes: 0 })?;
        Some(merged)
    }

    /// A class that only one side has initialised is no difference if that ran no code.
    fn align_classes(&mut self, a: &mut State, b: &mut State) -> Option<()> {
        let count = if Arc::ptr_eq(&a.classes, &b.classes) { 0 } else { a.classes.len().max(b.classes.len()) };
        for class in (0..count as u32).map(ClassId) {
            match (a.init(class), b.init(class)) {
                (a, b) if a == b => {}
                (Init::Begun(_), Init::NotBegun) => drop(self.vm(b).initialise_without_code(class).ok()??),
                (Init::NotBegun, Init::Begun(_)) => drop(self.vm(a).initialise_without_code(class).ok()??),
                _ => return None,
            }
        }
        Some(())
    }
}

/// Its state starts as the first of the two, which is the one meant where `guard` holds. It visits the second.
struct Merger<'a> {
    vm: Vm<'a>,
    origin: &'a State,
    guard: Term,
    /// The new ids of the other state's objects.
    moved: FxHashMap<ObjId, ObjId>,
    changes: usize,
}

impl Visitor for Merger<'_> {
    /// They were made equal before the walk, as that changes both states.
    fn classes(&mut self, _: &Arc<Vec<Init>>) -> Option<()> {
        Some(())
    }

    fn heap(&mut self, other: &Heap) -> Option<()> {
        let heap = &mut self.vm.state.heap;
        heap.next = heap.next.max(other.next);
        heap.grown += other.grown;
        self.heaps(other, &self.origin.heap)
    }

    fn hashes(&mut self, count: u32) -> Option<()> {
        self.vm.state.hashes = self.vm.state.hashes.max(count);
        Some(())
    }

    fn frame(&mut self, frame: &Frame, registers: Registers) -> Option<()> {
        let program = self.vm.program;
        for (index, theirs) in registers.indexed() {
            let (ours, theirs) = (self.vm.state.thread.registers[index], self.rename(theirs));
            let is_index = || {
                let (code, register) = (program.code(program.method(frame.method)), Reg(index as u32 - frame.base));
                code.is_ok_and(|code| indexes_in_loop(code, frame.pc, register))
            };
            self.vm.state.thread.registers[index] = match (ours, theirs) {
                _ if ours == theirs => ours,
                _ if !registers.is_live(index) => Value::Unset,
                (Value::Int(_), Value::Int(_)) if is_index() => return None,
                _ => self.values(ours, theirs)?,
            };
        }
        Some(())
    }

    fn monitors(&mut self, monitors: &[Value]) -> Option<()> {
        (self.vm.state.thread.monitors == monitors).then_some(())
    }

    fn result(&mut self, result: Option<Value>) -> Option<()> {
        (self.vm.state.thread.result.is_none() && result.is_none()).then_some(())
    }

    fn threads(&mut self, threads: Option<&Threads>) -> Option<()> {
        (threads.is_none() && !self.vm.has_threads()).then_some(())
    }

    /// The paths were joined before the walk, which needs their guard.
    fn path(&mut self, _: &PathCondition, _: &Implied) -> Option<()> {
        self.vm.state.implied = self.origin.implied.clone();
        Some(())
    }

    /// What both have read stays as it is; what each read after that is read only under its guard.
    fn inputs(&mut self, other: &Inputs, variables: u32) -> Option<()> {
        let (state, terms) = (&mut *self.vm.state, &mut *self.vm.terms);
        state.variables = state.variables.max(variables);
        let (inputs, from) = (&mut state.inputs, self.origin.inputs.len());
        let shortest = inputs.len().min(other.len());
        let shared = (from..shortest).find(|&index| inputs[index] != other[index]).unwrap_or(shortest);
        let opposite = terms.not(self.guard);
        let mut guarded =
            |read: Read, side| Read { guard: Some(read.guard.map_or(side, |own| terms.and(side, own))), ..read };
        for index in shared..inputs.len() {
            inputs.set_mut(index, guarded(inputs[index], self.guard));
        }
        for index in shared..other.len() {
            inputs.push_back_mut(guarded(other[index], opposite));
        }
        Some(())
    }

    fn precision(&mut self, approximated: Option<&'static str>, guessed: Option<&'static str>) -> Option<()> {
        let state = &mut *self.vm.state;
        (state.approximated, state.guessed) = (state.approximated.or(approximated), state.guessed.or(guessed));
        Some(())
    }
}

impl Merger<'_> {
    fn heaps(&mut self, other: &Heap, origin: &Heap) -> Option<()> {
        let mut ids = self.vm.state.heap.differences(other);
        for &id in &ids {
            let (Some(a), Some(b)) = (self.vm.state.heap.get(id), other.get(id)) else { continue };
            if !self.fit(a, b, id >= origin.next) {
                let pinned = self.vm.state.thread.frames.iter().any(|frame| frame.throwable() == Some(id));
                if id < origin.next || pinned || self.vm.state.thread.monitors.contains(&id.into()) {
                    return None;
                }
                self.moved.insert(id, self.vm.state.heap.next);
                self.vm.state.heap.next.0 += 1;
            }
        }
        if !self.moved.is_empty() {
            // Whatever refers to a moved object was written since the origin, though perhaps for both sides.
            ids.extend(other.differences(origin));
            ids.sort_unstable();
            ids.dedup();
        }
        for id in ids {
            let Some(mut theirs) = other.get(id).cloned() else { continue };
            for value in theirs.values_mut() {
                *value = self.rename(*value);
            }
            match (self.moved.get(&id), self.vm.state.heap.get(id)) {
                (None, Some(ours)) if *ours == theirs => {}
                (None, Some(ours)) => {
                    let joined = self.objects(ours.clone(), theirs)?;
                    *self.vm.state.heap.get_mut(id)? = joined;
                }
                (moved, _) => self.vm.state.heap.put(moved.copied().unwrap_or(id), theirs),
            }
        }
        Some(())
    }

    /// Whether two objects should become one.
    fn fit(&self, a: &Object, b: &Object, new: bool) -> bool {
        if a.class != b.class || a.hash != b.hash {
            return false;
        }
        let mut pairs = a.values().iter().zip(b.values()).filter(|(a, b)| a != b);
        match (&a.body, &b.body) {
            (Body::Fields(ours), Body::Fields(theirs)) => {
                // The JDK's sizes and counts steer its loops and indices: symbolic, they fork again at once.
                let class = self.vm.program.class(a.class);
                let is_data = class.id.is_user() || Storage::of_box(&class.name).is_some();
                let fit = |(a, b): (&Value, &Value)| match (a, b) {
                    (Value::Text(_), Value::Text(_)) => true,
                    (Value::Text(_), _) | (_, Value::Text(_)) => false,
                    (Value::Int(_), Value::Int(_)) => is_data,
                    _ => true,
                };
                ours.len() == theirs.len() && pairs.all(fit)
            }
            // New byte arrays are mostly the characters of strings, which are best kept concrete.
            (Body::Array(ours), Body::Array(theirs)) => {
                ours.length == theirs.length
                    && !(new && a.class == self.vm.session.known.bytes && pairs.next().is_some())
            }
            (ours, theirs) => ours == theirs,
        }
    }

    fn objects(&mut self, mut ours: Object, mut theirs: Object) -> Option<Object> {
        if let (Body::Array(a), Body::Array(b)) = (&mut ours.body, &mut theirs.body) {
            self.arrays(ours.class, a, b)?;
        }
        for (a, &b) in ours.values_mut().iter_mut().zip(theirs.values()) {
            *a = self.values(*a, b)?;
        }
        Some(ours)
    }

    /// Gives two arrays as many known elements, and joins the rest.
    fn arrays(&mut self, class: ClassId, a: &mut Array, b: &mut Array) -> Option<()> {
        let (storage, count) = (self.vm.element_type(class).ok()?.1, a.known.len().max(b.known.len()));
        if a.known.len().abs_diff(b.known.len()) > MOST_CHANGES {
            return None;
        }
        for array in [&mut *a, &mut *b] {
            let added = self.vm.unknown_elements(storage, array.rest, array.known.len()..count).ok()?;
            array.known.extend(added);
        }
        if a.rest != b.rest {
            let zero = self.vm.term(Value::zero(storage)).ok()?;
            let zeros = self.vm.terms.const_array(zero);
            a.rest = Some(self.vm.terms.ite(self.guard, a.rest.unwrap_or(zeros), b.rest.unwrap_or(zeros)));
        }
        Some(())
    }

    fn rename(&mut self, value: Value) -> Value {
        let new = |id: ObjId| self.moved.get(&id).copied().unwrap_or(id);
        match value {
            Value::Ref(id) => new(id).into(),
            Value::Either(index) if self.vm.session.alternatives(index).iter().any(|&(_, id)| new(id) != id) => {
                let renamed = self.vm.session.alternatives(index).iter().map(|&(guard, id)| (guard, new(id))).collect();
                self.vm.session.either(renamed)
            }
            other => other,
        }
    }

    fn values(&mut self, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(a);
        }
        self.changes += 1;
        match (a, b) {
            _ if self.changes > MOST_CHANGES => None,
            (Value::Text(a), Value::Text(b)) => Some(Value::Text(self.vm.terms.ite(self.guard, a, b))),
            (Value::Ref(_) | Value::Either(_), _) => self.references(a, b),
            _ => {
                let (a, b) = (self.vm.term(a).ok()?, self.vm.term(b).ok()?);
                let joined =
                    (self.vm.terms.sort(a) == self.vm.terms.sort(b)).then(|| self.vm.terms.ite(self.guard, a, b))?;
                Some(self.vm.value(joined))
            }
        }
    }

    fn references(&mut self, a: Value, b: Value) -> Option<Value> {
        let sides = [self.vm.guarded(a).ok()?, self.vm.guarded(b).ok()?];
        let mut ids: Vec<_> = sides.iter().flatten().map(|alternative| alternative.1).collect();
        ids.sort_unstable();
        ids.dedup();
        let terms = &mut *self.vm.terms;
        let joined = ids.iter().map(|&id| {
            let [a, b] =
                sides.each_ref().map(|side| side.iter().find(|it| it.1 == id).map_or(terms.bool(false), |it| it.0));
            (terms.ite(self.guard, a, b), id)
        });
        let joined = (ids.len() <= MOST_ALTERNATIVES).then(|| joined.collect())?;
        Some(self.vm.session.either(joined))
    }
}

/// Whether the loop around `pc` indexes an array with `reg`: every such access would become a table look-up.
fn indexes_in_loop(code: &Code, pc: Pc, reg: Reg) -> bool {
    code.flow().innermost_loop(pc).is_some_and(|range| {
        let mut body = code.insns[range.start as usize..range.end as usize].iter();
        body.any(|insn| matches!(insn, Insn::Check(Check::Bounds { index, .. }) if *index == Arg::Reg(reg)))
    })
}
