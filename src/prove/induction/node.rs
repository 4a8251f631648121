//! A place where paths are cut, with one state that stands for all that arrive there.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::snapshot::{Content, Place, Snapshot};
use super::system::{Atom, Parameter, Predicate, PredicateId};
use crate::strategy::Context;
use crate::strategy::fork::Path;
use crate::term::{PathCondition, Sort, Term};
use crate::vm::{ObjId, Site, State, Step, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Start,
    Loop,
    /// The entry of a recursive method; its state has that one frame.
    Method,
}

pub struct Node {
    pub kind: Kind,
    /// The method node whose body it is in.
    pub owner: Option<usize>,
    /// The first arrival.
    pub first: Box<Path>,
    pub snapshot: Snapshot,
    /// The slots in which arrivals differ. Each is a parameter.
    pub forgotten: BTreeSet<usize>,
    /// The slots that a method changes.
    pub written: BTreeSet<usize>,
    /// The conjuncts and premises that every arrival has. They speak of older variables only.
    pub conjuncts: Vec<Term>,
    pub premises: Vec<Atom>,
    hunches: Vec<Term>,
    /// If slots that agree in every arrival are to be one parameter: the arrivals that have widened it.
    pub widened_by: Option<Vec<Snapshot>>,
    /// For a forgotten slot, an earlier one that it agrees with.
    twins: BTreeMap<usize, usize>,
    /// The state from which its paths were last followed.
    pub general: State,
}

impl Node {
    pub fn new(kind: Kind, owner: Option<usize>, first: Box<Path>, snapshot: Snapshot, premises: Vec<Atom>) -> Self {
        let conjuncts = first.state.path.conjuncts().collect();
        let (forgotten, written, hunches, widened_by, twins, general) = Default::default();
        Self {
            kind,
            owner,
            first,
            snapshot,
            forgotten,
            written,
            conjuncts,
            premises,
            hunches,
            widened_by,
            twins,
            general,
        }
    }

    pub fn sites(&self) -> impl Iterator<Item = Site> {
        self.first.state.thread.frames.iter().map(|frame| frame.site())
    }

    pub fn objects(&self) -> Vec<ObjId> {
        self.snapshot.objects.iter().map(|object| object.0).collect()
    }

    /// Each slot has an id for its value here and one for its value after a call; the last id is the result's.
    pub fn variables(&self) -> u32 {
        self.first.state.variables + 2 * self.snapshot.slots.len() as u32 + 1
    }

    fn initial(&self, cx: &mut Context, slot: usize) -> Step<Term> {
        self.snapshot.slots[slot].0.read(&mut cx.machine, &mut self.first.state.clone())
    }

    fn variable(&self, cx: &mut Context, slot: usize, after: bool) -> Step<Term> {
        let initial = self.initial(cx, slot)?;
        let offset = if after { slot + self.snapshot.slots.len() } else { *self.twins.get(&slot).unwrap_or(&slot) };
        Ok(cx.machine.terms.var(self.first.state.variables + offset as u32, cx.machine.terms.sort(initial)))
    }

    fn parameter_slots(&self) -> impl Iterator<Item = &usize> {
        self.forgotten.iter().filter(|slot| !self.twins.contains_key(slot))
    }

    pub fn parameters(&self, cx: &mut Context) -> Step<Vec<Term>> {
        self.parameter_slots().map(|&slot| self.variable(cx, slot, false)).collect()
    }

    pub fn differing<'a>(&'a self, arrival: &'a Snapshot) -> impl Iterator<Item = usize> + 'a {
        let differs = |slot: &usize| arrival.slots[*slot].1 != self.snapshot.slots[*slot].1;
        (0..arrival.slots.len()).filter(|slot| !self.forgotten.contains(slot)).filter(differs)
    }

    /// Whether it already stands for an arrival of its shape.
    pub fn covers(&self, cx: &mut Context, state: &State, arrival: &Snapshot, premises: &[Atom]) -> bool {
        self.differing(arrival).next().is_none()
            && self.twins.iter().all(|(&slot, &twin)| arrival.slots[slot].1 == arrival.slots[twin].1)
            && self.premises.iter().all(|premise| premises.contains(premise))
            && self.conjuncts.iter().all(|&conjunct| implies(cx, &state.path, conjunct))
    }

    /// Forgets what an arrival of its shape does not share.
    pub fn widen(&mut self, cx: &mut Context, state: &State, arrival: &Snapshot, premises: &[Atom]) {
        let differing: Vec<_> = self.differing(arrival).collect();
        self.forgotten.extend(differing);
        if let Some(arrivals) = &mut self.widened_by {
            arrivals.push(arrival.clone());
            let all = || [&self.snapshot].into_iter().chain(arrivals.iter());
            let twin = |&slot: &usize| {
                let agrees = |&&other: &&usize| all().all(|it| it.slots[slot].1 == it.slots[other].1);
                crate::job::meter::scan(self.forgotten.len());
                Some((slot, *self.forgotten.range(..slot).find(agrees)?))
            };
            self.twins = self.forgotten.iter().filter_map(twin).collect();
        }
        self.premises.retain(|premise| premises.contains(premise));
        self.hunches.extend(self.conjuncts.extract_if(.., |conjunct| !implies(cx, &state.path, *conjunct)));
    }

    /// The values that an arrival gives the parameters.
    pub fn arguments(&self, cx: &mut Context, state: &mut State, arrival: &Snapshot) -> Step<Vec<Term>> {
        self.parameter_slots().map(|&slot| arrival.slots[slot].0.read(&mut cx.machine, state)).collect()
    }

    /// A path from a state that stands for every arrival.
    pub fn generalise(&mut self, cx: &mut Context) -> Step<Box<Path>> {
        let mut path = self.first.clone();
        for &slot in &self.forgotten {
            let (variable, initial) = (self.variable(cx, slot, false)?, self.initial(cx, slot)?);
            self.snapshot.slots[slot].0.write(&mut cx.machine, &mut path.state, variable)?;
            let value = cx.machine.terms.eval(&path.model, initial);
            path.model.set(self.first.state.variables + slot as u32, value);
        }
        let state = &mut path.state;
        self.snapshot.dead.iter().for_each(|&register| state.thread.registers[register] = Value::Unset);
        if !self.hunches.is_empty() {
            state.path = PathCondition::new();
            // Leaving out a conjunct only adds states.
            for &conjunct in &self.conjuncts {
                let mut stronger = state.path.clone();
                if stronger.assume(&mut cx.machine.terms, conjunct) {
                    state.path = stronger;
                }
            }
        }
        if self.kind != Kind::Start {
            (state.implied, state.inputs, state.variables) = (Default::default(), Default::default(), self.variables());
        }
        path.doubt = None;
        self.general = path.state.clone();
        Ok(path)
    }

    pub fn atom(&self, cx: &mut Context, index: usize) -> Step<Atom> {
        Ok(Atom { predicate: PredicateId::at(index), arguments: self.parameters(cx)?.into() })
    }

    /// The sort of a method's result, if it has one.
    pub fn result_sort(&self, cx: &Context) -> Option<Sort> {
        let descriptor = &cx.machine.program.method(self.first.state.thread.frames.last()?.method).descriptor;
        match descriptor.rsplit(')').next()? {
            "V" => None,
            "J" => Some(Sort::LONG),
            "F" => Some(Sort::F32),
            "D" => Some(Sort::F64),
            _ => Some(Sort::INT),
        }
    }

    /// What holds here, and what holds once its method has returned.
    pub fn predicates(&self, cx: &mut Context, passed: &FxHashSet<Site>) -> Step<[Predicate; 2]> {
        // A loop in a `finally` has several copies on one line.
        let line = |site: &Site| cx.machine.program.location(site.method, site.pc).line;
        let is_passed = |site: &Site| passed.iter().any(|it| it.method == site.method && line(it) == line(site));
        let is_shown = |site: Site| site.method.class.is_user() && !is_passed(&site);
        let location = self.sites().last().filter(|&site| is_shown(site)).and_then(|_| cx.location(&self.first.state));
        let mut here =
            Predicate { hunches: self.hunches.clone(), variables: self.variables(), location, ..Predicate::default() };
        let mut general = self.general.clone();
        for (slot, (place, content)) in self.snapshot.slots.iter().enumerate() {
            let concrete = match content {
                Content::Value(value) => value.is_concrete(),
                Content::Elements(_, rest) => rest.is_none(),
            };
            if cx.spec.property.is_about_ending()
                && (!concrete || self.forgotten.contains(&slot) || matches!(place, Place::Register(_)))
            {
                let (term, terms) = (place.read(&mut cx.machine, &mut general)?, &mut cx.machine.terms);
                let number = if terms.sort(term) == Sort::Str { terms.length(term) } else { term };
                here.numbers.extend((!matches!(place, Place::Elements(_))).then_some((*place, number)));
                here.moving.extend(self.forgotten.contains(&slot).then_some(*place));
            }
            if concrete && !self.forgotten.contains(&slot) || self.twins.contains_key(&slot) {
                continue;
            }
            let term = place.read(&mut cx.machine, &mut general)?;
            let length = (cx.machine.terms.sort(term) == Sort::Str).then(|| cx.machine.terms.length(term));
            if self.forgotten.contains(&slot) {
                here.lengths.extend(length);
                let initial = Some(self.initial(cx, slot)?);
                here.parameters.push(Parameter { variable: term, initial, is_output: false });
            } else if !here.fixed.contains(&term) {
                here.fixed.extend([term].into_iter().chain(length));
            }
            if let Place::Elements(id) = *place {
                here.arrays.push((term, Place::Length(id).read(&mut cx.machine, &mut general)?));
            }
            here.names.extend(self.name(&cx.machine.program, *place).map(|name| (term, name)));
        }
        here.names.extend(self.input_names(cx));
        let (program, state) = (&cx.machine.program, &self.first.state);
        let is_clients = |site: Site| cx.entry.is_driver(&program.location(site.method, site.pc));
        let innermost = self.sites().filter(|site| program.class(site.method.class).name != "cupper/Versions").last();
        here.may_recur = self.kind == Kind::Loop
            && (innermost.is_some_and(is_clients) || super::lockstep::have_both_advanced(program, state));
        let mut after = Predicate { lengths: Vec::new(), ..here.clone() };
        after.fixed.extend(&here.lengths);
        for &slot in &self.written {
            let (place, variable) = (self.snapshot.slots[slot].0, self.variable(cx, slot, true)?);
            let before = place.read(&mut cx.machine, &mut general)?;
            after.parameters.push(Parameter { variable, initial: Some(before), is_output: true });
            if let Place::Elements(id) = place {
                after.arrays.push((variable, Place::Length(id).read(&mut cx.machine, &mut general)?));
            }
            if let Some(name) = self.name(&cx.machine.program, place) {
                after.names.splice(..0, [(before, format!("old({name})")), (variable, name)]);
            }
        }
        if let Some(sort) = self.result_sort(cx).filter(|_| self.kind == Kind::Method) {
            let variable = cx.machine.terms.var(self.variables() - 1, sort);
            after.parameters.push(Parameter { variable, initial: None, is_output: true });
            let is_boolean =
                self.sites().last().is_some_and(|it| cx.machine.program.method(it.method).descriptor.ends_with('Z'));
            after.names.push((variable, if is_boolean { "(result ? 1 : 0)" } else { "result" }.into()));
        }
        Ok([here, after])
    }
}

fn implies(cx: &mut Context, path: &PathCondition, conjunct: Term) -> bool {
    path.contains(conjunct) || path.truth(&mut cx.machine.terms, conjunct) == Some(true)
}
