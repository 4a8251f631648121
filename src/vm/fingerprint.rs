//! A digest of all that decides a state's future. It leaves out dead registers, garbage, the ids of new objects,
//! the names of variables, and constraints on variables that nothing holds any more.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::threads::Threads;
use super::{Body, Frame, Heap, Implied, Init, Inputs, Machine, ObjId, Registers, State, Value, Visitor};
use crate::job::meter;
use crate::term::{PathCondition, Term};

/// A state with more values or terms than this is not worth comparing.
const LARGEST: usize = 4096;
/// Each state that is recognised there saves all its schedules.
const LARGEST_WITH_THREADS: usize = 8 * LARGEST;
/// To hash a value takes as long as to read this many.
const VALUE_COST: usize = 30;
const LONGEST_PATH: usize = 128;

/// Collects what is hashed, for one strong digest at the end.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Hasher for Bytes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.len() as u64
    }
}

struct Walk<'a> {
    machine: &'a Machine,
    start: &'a State,
    out: Bytes,
    /// The objects of the start state that have changed.
    changed: Vec<ObjId>,
    /// The later objects, numbered in the order they are reached.
    numbers: FxHashMap<ObjId, usize>,
    objects: Vec<ObjId>,
    terms: Vec<Term>,
    conjuncts: Vec<Term>,
    values: usize,
    most_values: usize,
}

impl Machine {
    /// Equal only for states, both descended from `start` and with feasible paths, that can do the same from here on.
    pub fn fingerprint(&self, state: &State, start: &State) -> Option<blake3::Hash> {
        self.fingerprint_with_objects(state, start).map(|(digest, _)| digest)
    }

    /// With the objects made since `start`, in an order that is the same for states with the same fingerprint.
    pub fn fingerprint_with_objects(&self, state: &State, start: &State) -> Option<(blake3::Hash, Vec<ObjId>)> {
        if state.path.len() > LONGEST_PATH || state.thread.registers.len() > LARGEST {
            return None;
        }
        let (out, changed, numbers, objects, terms, conjuncts) = Default::default();
        let most_values = if state.threads.is_some() { LARGEST_WITH_THREADS } else { LARGEST };
        let mut walk =
            Walk { machine: self, start, out, changed, numbers, objects, terms, conjuncts, values: 0, most_values };
        let walked =
            state.visit(&self.program, &mut walk).and_then(|()| walk.objects(&state.heap)).and_then(|()| walk.terms());
        meter::scan(VALUE_COST * walk.values * usize::from(state.threads.is_some()));
        walked.map(|()| (blake3::hash(&walk.out.0), walk.objects))
    }
}

impl Visitor for Walk<'_> {
    fn classes(&mut self, classes: &Arc<Vec<Init>>) -> Option<()> {
        let own = if Arc::ptr_eq(classes, &self.start.classes) { &[] } else { &classes[..] };
        let is_new =
            |&(index, init): &(usize, &Init)| *init != self.start.classes.get(index).copied().unwrap_or_default();
        self.add(own.iter().enumerate().filter(is_new).collect::<Vec<_>>())
    }

    fn heap(&mut self, heap: &Heap) -> Option<()> {
        let mut changed = heap.differences_below(&self.start.heap, self.start.heap.next);
        let differs =
            |id, object| !self.machine.is_plain_literal(id, object) && self.start.heap.get(id) != Some(object);
        changed.retain(|&id| heap.get(id).is_some_and(|object| differs(id, object)));
        self.add(&changed)?;
        self.changed = changed;
        Some(())
    }

    fn hashes(&mut self, count: u32) -> Option<()> {
        self.add(count)
    }

    fn frame(&mut self, frame: &Frame, registers: Registers) -> Option<()> {
        // The flag tells a frame from the monitors that follow the last.
        self.add((true, frame.site(), std::mem::discriminant(&frame.on_return)))?;
        frame.throwable().into_iter().try_for_each(|throwable| self.value(throwable.into()))?;
        registers.indexed().filter(|&(index, _)| registers.is_live(index)).try_for_each(|(_, value)| self.value(value))
    }

    fn monitors(&mut self, monitors: &[Value]) -> Option<()> {
        self.add((false, monitors.len()))?;
        monitors.iter().try_for_each(|&monitor| self.value(monitor))
    }

    fn result(&mut self, result: Option<Value>) -> Option<()> {
        self.value(result.unwrap_or(Value::Unset))
    }

    /// What happens before what is the explorer's to compare.
    fn threads(&mut self, threads: Option<&Threads>) -> Option<()> {
        let program = &self.machine.program;
        for (stack, others) in threads.into_iter().flat_map(Threads::parts) {
            stack.visit(program, self)?;
            self.monitors(&others)?;
        }
        Some(())
    }

    /// What is implied adds nothing to the path.
    fn path(&mut self, path: &PathCondition, _: &Implied) -> Option<()> {
        self.conjuncts.extend(path.conjuncts());
        Some(())
    }

    /// What was read is past, and what will be read is new whatever its name.
    fn inputs(&mut self, _: &Inputs, _: u32) -> Option<()> {
        Some(())
    }

    fn precision(&mut self, approximated: Option<&'static str>, guessed: Option<&'static str>) -> Option<()> {
        self.add((approximated, guessed))
    }
}

impl Walk<'_> {
    fn add(&mut self, part: impl Hash) -> Option<()> {
        part.hash(&mut self.out);
        Some(())
    }

    fn value(&mut self, value: Value) -> Option<()> {
        self.values += 1;
        match value {
            _ if self.values > self.most_values => None,
            Value::Either(_) => None,
            Value::Sym(term) | Value::Text(term) => {
                self.terms.push(term);
                self.add(value.key().0)
            }
            Value::Ref(id) if id >= self.start.heap.next => {
                let number = *self.numbers.entry(id).or_insert_with(|| {
                    self.objects.push(id);
                    self.objects.len()
                });
                self.add((u8::MAX, number))
            }
            concrete => self.add(concrete.key()),
        }
    }

    fn objects(&mut self, heap: &Heap) -> Option<()> {
        let mut next = 0;
        while let Some(id) = self.changed.pop().or_else(|| self.objects.get(next).copied().inspect(|_| next += 1)) {
            let object = heap.get(id)?;
            (object.class, object.hash, object.values().len()).hash(&mut self.out);
            match &object.body {
                Body::Fields(_) => {}
                Body::Trace(sites) => sites.hash(&mut self.out),
                Body::Array(array) => {
                    self.value(array.length)?;
                    self.value(array.rest.map_or(Value::Unset, Value::Sym))?;
                }
            }
            object.values().iter().try_for_each(|&value| self.value(value))?;
        }
        Some(())
    }

    fn terms(&mut self) -> Option<()> {
        let terms = &self.machine.terms;
        let small = |term: &Term| terms.depth(*term) as usize <= LONGEST_PATH;
        if !self.terms.iter().chain(&self.conjuncts).all(small) {
            return None;
        }
        let held = self.terms.len();
        let mut live: FxHashSet<_> = terms.variables(&self.terms).into_iter().collect();
        let mut unrelated: Vec<_> = self.conjuncts.iter().map(|&term| (term, terms.variables(&[term]))).collect();
        if unrelated.iter().flat_map(|(_, own)| own).any(|variable| variable.id >= ObjId::FIRST_VARIABLE) {
            return None;
        }
        // A `Math` function of constants is as unknown as a variable, so constraints on one always count.
        while let Some(index) =
            unrelated.iter().position(|(term, own)| terms.has_math(*term) || own.iter().any(|var| live.contains(var)))
        {
            let (conjunct, variables) = unrelated.remove(index);
            live.extend(variables);
            self.terms.push(conjunct);
        }
        let order = terms.post_order(&self.terms, |_| true);
        let numbers: FxHashMap<_, _> = order.iter().copied().zip(0_u32..).collect();
        for &term in order.iter().filter(|_| order.len() <= LARGEST) {
            let args: Vec<_> = terms.args(term).iter().map(|arg| numbers[arg]).collect();
            let op = terms.as_var(term).is_none().then(|| terms.op(term));
            (op, terms.sort(term), args, terms.is_const(term).then_some(term)).hash(&mut self.out);
        }
        (held, self.terms.iter().map(|term| numbers[term]).collect::<Vec<_>>()).hash(&mut self.out);
        (order.len() <= LARGEST).then_some(())
    }
}
