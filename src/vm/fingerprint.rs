//! A digest of all that decides a state's future. It leaves out dead registers, garbage, the ids of new objects,
//! the names of variables, and constraints on variables that nothing holds any more.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Body, Machine, ObjId, OnReturn, State, Value};
use crate::program::ir::Reg;
use crate::term::Term;

/// A state with more values or terms than this is not worth comparing.
const LARGEST: usize = 4096;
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

struct Walk {
    out: Bytes,
    /// Objects from this id on are numbered in the order they are reached.
    first_new: ObjId,
    numbers: FxHashMap<ObjId, usize>,
    objects: Vec<ObjId>,
    terms: Vec<Term>,
    values: usize,
}

impl Walk {
    fn value(&mut self, value: Value) -> Option<()> {
        self.values += 1;
        match value {
            Value::Either(_) => return None,
            Value::Sym(term) | Value::Text(term) => {
                self.terms.push(term);
                value.key().0.hash(&mut self.out);
            }
            Value::Ref(id) if id >= self.first_new => {
                let number = *self.numbers.entry(id).or_insert_with(|| {
                    self.objects.push(id);
                    self.objects.len()
                });
                (u8::MAX, number).hash(&mut self.out);
            }
            concrete => concrete.key().hash(&mut self.out),
        }
        (self.values <= LARGEST).then_some(())
    }
}

impl Machine {
    /// Equal only for states, both descended from `start` and with feasible paths, that can do the same from here on.
    pub fn fingerprint(&self, state: &State, start: &State) -> Option<blake3::Hash> {
        if state.path.len() > LONGEST_PATH || state.registers.len() > LARGEST {
            return None;
        }
        let (out, numbers, objects, terms) = Default::default();
        let mut walk = Walk { out, first_new: start.heap.next, numbers, objects, terms, values: 0 };
        (&state.classes, state.hashes, state.approximated, state.frames.len(), state.monitors.len())
            .hash(&mut walk.out);

        for frame in &state.frames {
            (frame.site(), std::mem::discriminant(&frame.on_return)).hash(&mut walk.out);
            if let OnReturn::Throw(throwable) = frame.on_return {
                walk.value(throwable.into())?;
            }
            let method = self.program.method(frame.method);
            let code = self.program.code(method).ok()?;
            // A synchronized method holds the monitor of its receiver to the end.
            let locks = |reg| reg == 0 && method.flags.has(crate::program::Flags::SYNCHRONIZED);
            for reg in (0..code.registers).filter(|&reg| locks(reg) || code.flow().is_live(frame.pc, Reg(reg))) {
                walk.value(state.registers[(frame.base + reg) as usize])?;
            }
        }
        for value in state.monitors.iter().copied() {
            walk.value(value)?;
        }
        self.walk_heap(&mut walk, state, start)?;
        self.walk_terms(&mut walk, state)?;
        Some(blake3::hash(&walk.out.0))
    }

    fn walk_heap(&self, walk: &mut Walk, state: &State, start: &State) -> Option<()> {
        let known = self.session.known;
        // A literal is the same whether or not a state has loaded it yet.
        let is_literal = |id: ObjId| {
            id < ObjId::FIRST_DYNAMIC
                && state
                    .heap
                    .get(id)
                    .is_some_and(|object| [known.bytes, known.string].contains(&object.class) && object.hash == 0)
        };
        let mut old = state.heap.differences_below(&start.heap, start.heap.next);
        old.retain(|&id| !is_literal(id) && state.heap.get(id).is_some());
        old.hash(&mut walk.out);
        let mut next = 0;
        while let Some(id) = old.pop().or_else(|| walk.objects.get(next).copied().inspect(|_| next += 1)) {
            let object = state.heap.get(id)?;
            (object.class, object.hash, object.values().len()).hash(&mut walk.out);
            match &object.body {
                Body::Fields(_) => {}
                Body::Trace(sites) => sites.hash(&mut walk.out),
                Body::Array(array) => {
                    walk.value(array.length)?;
                    walk.value(array.rest.map_or(Value::Unset, Value::Sym))?;
                }
            }
            object.values().iter().try_for_each(|&value| walk.value(value))?;
        }
        Some(())
    }

    fn walk_terms(&self, walk: &mut Walk, state: &State) -> Option<()> {
        let terms = &self.terms;
        let small = |term: &Term| terms.depth(*term) as usize <= LONGEST_PATH;
        if !walk.terms.iter().copied().chain(state.path.conjuncts()).all(|term| small(&term)) {
            return None;
        }
        let held = walk.terms.len();
        let mut live: FxHashSet<_> = terms.variables(&walk.terms).into_iter().collect();
        let mut unrelated: Vec<_> = state.path.conjuncts().map(|term| (term, terms.variables(&[term]))).collect();
        if unrelated.iter().flat_map(|(_, own)| own).any(|variable| variable.id >= ObjId::FIRST_VARIABLE) {
            return None;
        }
        // A `Math` function of constants is as unknown as a variable, so constraints on one always count.
        while let Some(index) =
            unrelated.iter().position(|(term, own)| terms.has_math(*term) || own.iter().any(|var| live.contains(var)))
        {
            let (conjunct, variables) = unrelated.remove(index);
            live.extend(variables);
            walk.terms.push(conjunct);
        }
        let order = terms.post_order(&walk.terms, |_| true);
        let numbers: FxHashMap<_, _> = order.iter().copied().zip(0_u32..).collect();
        for &term in order.iter().filter(|_| order.len() <= LARGEST) {
            let args: Vec<_> = terms.args(term).iter().map(|arg| numbers[arg]).collect();
            let op = terms.as_var(term).is_none().then(|| terms.op(term));
            (op, terms.sort(term), args, terms.is_const(term).then_some(term)).hash(&mut walk.out);
        }
        (held, walk.terms.iter().map(|term| numbers[term]).collect::<Vec<_>>()).hash(&mut walk.out);
        (order.len() <= LARGEST).then_some(())
    }
}
