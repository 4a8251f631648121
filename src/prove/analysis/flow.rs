//! Runs a method's body in the order of its instructions, finding a fixed point for each loop.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use super::analyser::{Analyser, Exits, Note, Step};
use super::domain::{AbstractState, Sym, Value, Widening};
use crate::job::Assumption;
use crate::program::MethodId;
use crate::program::ir::{Code, Insn, Pc};

/// How many times a loop's bounds may stop at one of the program's constants.
const THRESHOLD_ROUNDS: usize = 3;

pub struct Body<'p> {
    pub code: &'p Code,
    /// The end of the loop at each head. Loops are nested, and each jump back stays within the loop of its target.
    loops: BTreeMap<Pc, Pc>,
    pub visited: Vec<Cell<bool>>,
}

impl<'p> Body<'p> {
    pub fn new(code: &'p Code) -> Self {
        let mut loops = BTreeMap::new();
        for pc in 0..code.insns.len() as Pc {
            loops.extend(Self::successors(code, pc).filter(|&head| head <= pc).map(|head| (head, pc + 1)));
        }
        for head in loops.keys().rev().copied().collect::<Vec<_>>() {
            let end = loops.range(head..loops[&head]).map(|inner| *inner.1).max();
            loops.extend(end.map(|end| (head, end)));
        }
        Self { code, loops, visited: vec![Cell::new(false); code.insns.len()] }
    }

    /// Handlers included.
    pub fn successors(code: &Code, pc: Pc) -> impl Iterator<Item = Pc> {
        let handlers = code.insns[pc as usize].may_throw().then(|| code.handlers_at(pc));
        code.successors(pc).chain(handlers.into_iter().flatten().map(|handler| handler.target))
    }
}

/// The states that leave a range of instructions.
#[derive(Default)]
pub struct Outflow {
    pub jumps: Vec<(Pc, AbstractState)>,
    pub exits: Exits,
}

impl Outflow {
    fn absorb(&mut self, mut other: Self) {
        self.jumps.append(&mut other.jumps);
        self.exits.returned.append(&mut other.exits.returned);
        self.exits.thrown.append(&mut other.exits.thrown);
    }

    fn take_jumps_to(&mut self, pc: Pc) -> Vec<AbstractState> {
        self.jumps.extract_if(.., |jump| jump.0 == pc).map(|jump| jump.1).collect()
    }
}

pub fn join_all(states: Vec<AbstractState>) -> Option<AbstractState> {
    states.into_iter().reduce(|all, state| all.join(&state))
}

impl<'p> Analyser<'p> {
    pub fn body(&mut self, method: MethodId) -> Step<Rc<Body<'p>>> {
        if let Some(body) = self.bodies.get(&method) {
            return Ok(body.clone());
        }
        let code = self.program.code(self.program.method(method))?;
        self.supply.spend(code.insns.len() * (1 + code.handlers.len() / 8));
        self.tick()?;
        Ok(self.bodies.entry(method).or_insert(Rc::new(Body::new(code))).clone())
    }

    /// Joins states until few enough are left, keeping apart those that have just computed different truth values.
    pub fn reduce(&mut self, states: &mut Vec<AbstractState>) -> Step {
        if states.len() > self.precision.paths {
            let mut groups: Vec<AbstractState> = Vec::new();
            for state in states.drain(..) {
                self.tick()?;
                match groups.iter_mut().find(|group| group.flag == state.flag) {
                    Some(group) => *group = group.join(&state),
                    None => groups.push(state),
                }
            }
            *states = groups;
        }
        Ok(())
    }

    /// Takes each state forwards until it leaves `range` or jumps back. A loop whose head is `inside` is not repeated.
    pub fn sweep(
        &mut self,
        body: &Body<'p>,
        range: Range<Pc>,
        inside: Option<Pc>,
        jumps: Vec<(Pc, AbstractState)>,
    ) -> Step<Outflow> {
        let mut pending: BTreeMap<Pc, Vec<AbstractState>> = BTreeMap::new();
        jumps.into_iter().for_each(|(pc, state)| pending.entry(pc).or_default().push(state));
        let (mut out, mut local) = (Outflow::default(), Outflow::default());
        let (mut states, mut next, mut pc) = (Vec::new(), Vec::new(), range.start);
        loop {
            if states.is_empty() {
                let Some(&first) = pending.keys().next() else { return Ok(out) };
                // A jump into the middle of a loop enters that loop.
                let around = |(head, end): &(&Pc, &Pc)| **end > first && Some(**head) != inside;
                pc = body.loops.range(pc.min(first)..first).find(around).map_or(first, |(head, _)| *head);
            }
            states.extend(pending.remove(&pc).into_iter().flatten());
            if let Some(&end) = body.loops.get(&pc).filter(|_| inside != Some(pc)) {
                let later = pending.split_off(&end);
                let within = std::mem::replace(&mut pending, later).into_iter();
                let within = within.flat_map(|(pc, states)| states.into_iter().map(move |state| (pc, state)));
                let entries = states.drain(..).map(|state| (pc, state)).chain(within).collect();
                local = self.nested(|this| this.repeat(body, pc..end, entries))?;
                pc = end;
            } else {
                self.advance(body, pc, &mut states, &mut next, &mut local)?;
                std::mem::swap(&mut states, &mut next);
                pc += 1;
            }
            if pc == range.end {
                local.jumps.extend(states.drain(..).map(|state| (pc, state)));
            }
            for (target, state) in local.jumps.extract_if(.., |jump| (pc..range.end).contains(&jump.0)) {
                pending.entry(target).or_default().push(state);
            }
            out.absorb(std::mem::take(&mut local));
        }
    }

    /// Runs one instruction on `states`.
    fn advance(
        &mut self,
        body: &Body<'p>,
        pc: Pc,
        states: &mut Vec<AbstractState>,
        next: &mut Vec<AbstractState>,
        out: &mut Outflow,
    ) -> Step {
        let insn = &body.code.insns[pc as usize];
        body.visited[pc as usize].set(true);
        if matches!(insn, Insn::Invoke(call) if !call.descriptor.contains('Z')) {
            states.iter_mut().for_each(|state| state.flag = None);
        }
        if states.len() > 1 || matches!(insn, Insn::Invoke(_)) {
            states.iter_mut().for_each(|state| state.clear_registers(|reg| body.code.flow().is_live(pc, reg)));
            self.reduce(states)?;
        }
        for state in states.drain(..) {
            self.tick()?;
            if let Some(frame) = self.stack.last_mut() {
                frame.pc = pc;
            }
            self.step(insn, state, next, out)?;
        }
        for state in std::mem::take(&mut out.exits.thrown) {
            self.catch(body.code, pc, state, out)?;
        }
        Ok(())
    }

    fn catch(&mut self, code: &Code, pc: Pc, mut state: AbstractState, out: &mut Outflow) -> Step {
        let (throwable, mut escapes, mut is_inspected) = (state.result.clone(), true, false);
        state.flag = None;
        for handler in code.handlers_at(pc) {
            let class = handler.class.as_ref().map(|class| self.program.resolve_class(self.current().class, class));
            let class = class.transpose()?;
            let fits = |this: &Self, object| class.map_or(Some(true), |class| this.is_instance(object, class));
            let mut caught = state.fork();
            if caught.restrict(&throwable, false, |object| fits(self, object) != Some(false))
                && class.map_or(Ok(true), |class| self.narrow(&mut caught, &throwable, class))?
            {
                let throwable = std::mem::take(&mut caught.result);
                is_inspected |= self.is_inspected(&caught, &throwable, code, handler);
                caught.set(handler.dst, throwable);
                out.jumps.push((handler.target, caught));
            }
            escapes = state.restrict(&throwable, false, |object| fits(self, object) != Some(true));
            if !escapes {
                break;
            }
        }
        self.notes.extend(is_inspected.then_some(Note::Assumed(Assumption::ExceptionsKeepMessages)));
        out.exits.thrown.extend(escapes.then_some(state));
        Ok(())
    }

    fn repeat(&mut self, body: &Body<'p>, range: Range<Pc>, mut entries: Vec<(Pc, AbstractState)>) -> Step<Outflow> {
        let (head, mut out) = (range.start, Outflow::default());
        if entries.iter().any(|entry| entry.0 != head) {
            out = self.sweep(body, range.clone(), Some(head), entries)?;
            entries = out.jumps.extract_if(.., |jump| jump.0 == head).collect();
        }
        let Some(mut entry) = self.gather(body, head, entries.into_iter().map(|entry| entry.1).collect()) else {
            return Ok(out);
        };
        let mut unrolled = 0;
        let (mark, kept_notes, mut back) = loop {
            entry.collect_symbols();
            let (mark, kept_notes) = (self.supply.mark(), self.notes.len());
            match self.trip(body, &range, &entry)? {
                (None, left) => {
                    out.absorb(left);
                    return Ok(out);
                }
                (Some(back), left) if unrolled < self.precision.unrolling && left.jumps.is_empty() => {
                    out.absorb(left);
                    (entry, unrolled) = (back, unrolled + 1);
                }
                (Some(back), _) => break (mark, kept_notes, back),
            }
        };
        let mut invariant = self.generalise(&entry, &back, mark, 0).unwrap_or_else(|| entry.fork());
        for round in 1.. {
            self.notes.truncate(kept_notes);
            let (again, mut left) = self.trip(body, &range, &invariant)?;
            if let Some(again) = again {
                back = again;
                if let Some(wider) = self.generalise(&invariant, &back, mark, round) {
                    invariant = wider;
                    continue;
                }
                if self.precision.careful_loops && invariant.narrow(&entry, &back, mark) {
                    self.notes.truncate(kept_notes);
                    left = self.trip(body, &range, &invariant)?.1;
                }
            }
            out.absorb(left);
            break;
        }
        Ok(out)
    }

    /// One trip from the head of a loop: the state that comes round, and those that leave.
    fn trip(
        &mut self,
        body: &Body<'p>,
        range: &Range<Pc>,
        state: &AbstractState,
    ) -> Step<(Option<AbstractState>, Outflow)> {
        self.notes.push(Note::Loop(self.current(), range.start, state.fork()));
        let mut left = self.sweep(body, range.clone(), Some(range.start), vec![(range.start, state.fork())])?;
        Ok((self.gather(body, range.start, left.take_jumps_to(range.start)), left))
    }

    fn gather(&self, body: &Body, head: Pc, mut states: Vec<AbstractState>) -> Option<AbstractState> {
        states.iter_mut().for_each(|state| state.clear_registers(|reg| body.code.flow().is_live(head, reg)));
        let mut state = join_all(states)?;
        (state.flag, state.result) = (None, Value::Unknown);
        // A recursion's summary must describe the objects that only the frames it leaves out can reach.
        if self.recursions.is_empty() {
            state.collect_objects();
        }
        Some(state)
    }

    /// The next guess at an invariant, or `None` if `guess` covers `next`.
    pub fn generalise(
        &self,
        guess: &AbstractState,
        next: &AbstractState,
        mark: Sym,
        round: usize,
    ) -> Option<AbstractState> {
        let none = BTreeSet::new();
        let thresholds = match round {
            0 => None,
            1..=THRESHOLD_ROUNDS if self.precision.careful_loops => Some(&self.thresholds),
            _ => Some(&none),
        };
        guess.widen(next, Widening { mark, thresholds })
    }

    /// The method being run.
    pub fn current(&self) -> MethodId {
        self.stack[self.stack.len() - 1].method
    }
}
