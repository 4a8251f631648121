//! Refutation by intervals: propagate them up and down the tape, and split an input when that is not enough.
//!
//! But for `<=`, only [`domain::image`] knows the operations. An argument is narrowed by cutting off, through binary search, an end
//! whose image misses the result.

mod difference;
mod domain;
mod math;
#[cfg(test)]
mod tests;

use smallvec::SmallVec;

use self::difference::Outcome;
pub use self::domain::Domain;
use self::domain::image;
use super::chain::{Layer, Problem};
use super::search::Point;
use super::tape::{Instruction, Kind, Slot};
use super::{Answer, Stats};
use crate::job::meter::{self, cost};
use crate::term::{Const, Op, Term};

/// Narrowing can creep one value at a time, so it stops after this many passes.
const PASSES: usize = 4;

/// Propagates without splitting, and solves the conjuncts that only order integers.
pub struct Intervals;

impl Layer for Intervals {
    fn solve(&mut self, problem: &Problem, _: &mut Stats) -> Option<Answer> {
        let (mut splitter, tape) = (Splitter::new(problem), problem.tape());
        let mut domains = splitter.start.clone();
        let Some(()) = splitter.propagate(&mut domains) else { return Some(Answer::Unsat) };
        let hinted = |slot: Slot| problem.terms.eval(problem.hint, tape.instructions[slot].term).as_i64();
        match difference::solve(tape, &domains, |slot| hinted(slot).clamp(domains[slot].lo, domains[slot].hi)) {
            Outcome::Contradiction => Some(Answer::Unsat),
            Outcome::Values(values) if !values.is_empty() => {
                try_values(problem, values.into_iter().map(|(slot, value)| (slot, value as u64)))
            }
            _ => None,
        }
    }
}

pub struct Splitter<'a> {
    problem: &'a Problem<'a>,
    /// What holds of each slot where every conjunct does, before any split.
    start: Vec<Domain>,
    /// The domains of the inputs in each case that is still open.
    open: Vec<Vec<Domain>>,
    /// Whether a case was left that can be neither refuted nor split.
    stuck: bool,
    /// Counts images, in the units of [`Point::work`].
    work: u64,
}

impl<'a> Splitter<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let tape = problem.tape();
        let known = |at: &Instruction| match (at.op, problem.terms.range(at.term)) {
            (Op::Const(bits), _) => Domain::point(at.sort, bits),
            (_, (lo, hi)) if at.sort.is_bv() => Domain::between(lo, hi),
            _ => Domain::any(at.sort),
        };
        let mut start: Vec<Domain> = tape.instructions.iter().map(known).collect();
        tape.roots.iter().for_each(|&root| start[root] = start[root].meet(Domain::between(1, 1)));
        let open = vec![tape.inputs.iter().map(|&input| start[input]).collect()];
        Self { problem, start, open, stuck: false, work: 0 }
    }

    /// What propagation tells of the floats that are computed; nothing if it refutes the problem.
    pub fn float_domains(mut self) -> Vec<(Term, Domain)> {
        let mut domains = self.start.clone();
        let Some(()) = self.propagate(&mut domains) else { return Vec::new() };
        let slots = self.problem.tape().instructions.iter().zip(domains);
        let telling = |(at, domain): &(&Instruction, Domain)| {
            at.sort.is_float() && at.kind == Kind::Scalar && *domain != Domain::any(at.sort)
        };
        slots.filter(telling).map(|(at, domain)| (at.term, domain)).collect()
    }

    /// Whether going on can still lead to a refutation.
    pub fn is_promising(&self) -> bool {
        !self.stuck
    }

    fn spend(&mut self, steps: u64) {
        self.work += steps;
        meter::charge(cost::SEARCH_STEP * steps);
    }

    /// Goes on for about `work` instructions.
    pub fn run(&mut self, work: u64) -> Option<Answer> {
        let (tape, end) = (self.problem.tape(), self.work + work);
        while !self.stuck && self.work < end {
            let Some(case) = self.open.pop() else { return Some(Answer::Unsat) };
            let mut domains = self.start.clone();
            tape.inputs.iter().zip(case).for_each(|(&input, domain)| domains[input] = domain);
            if self.propagate(&mut domains).is_none() {
                continue;
            }
            let case: Vec<Domain> = tape.inputs.iter().map(|&input| domains[input]).collect();
            let splittable = |&i: &usize| !case[i].is_point() && tape.instructions[tape.inputs[i]].sort.is_scalar();
            let Some(widest) =
                (0..case.len()).filter(splittable).max_by_key(|&i| (case[i].nan, case[i].hi.abs_diff(case[i].lo)))
            else {
                self.stuck = true;
                let inputs = tape.inputs.iter().map(|&input| (input, tape.instructions[input].sort));
                return try_values(
                    self.problem,
                    inputs.zip(case).map(|((input, sort), domain)| (input, domain.ends(sort)[0])),
                );
            };
            let Domain { lo, hi, nan } = case[widest];
            let middle = if lo < 0 && hi >= 0 { -1 } else { middle(lo, hi) };
            let halves = match nan {
                true => [Domain::NAN, case[widest].numbers()],
                false if hi < 0 => [Domain::between(lo, middle), Domain::between(middle + 1, hi)],
                false => [Domain::between(middle + 1, hi), Domain::between(lo, middle)],
            };
            for half in halves {
                let mut case = case.clone();
                case[widest] = half;
                self.open.push(case);
            }
        }
        (!self.stuck && self.open.is_empty()).then_some(Answer::Unsat)
    }

    /// `None` if some slot has no value left.
    fn propagate(&mut self, domains: &mut [Domain]) -> Option<()> {
        let instructions = &self.problem.tape().instructions;
        // Whether a slot's domain says more than its arguments' do.
        let mut demanding = vec![false; domains.len()];
        for _ in 0..PASSES {
            for (slot, at) in instructions.iter().enumerate() {
                let result = self.forward(at, domains).unwrap_or(domains[slot]);
                domains[slot] = Some(domains[slot].meet(result)).filter(|domain| !domain.is_empty())?;
                demanding[slot] = domains[slot] != result;
            }
            let mut changed = false;
            for (slot, at) in instructions.iter().enumerate().rev().filter(|(_, at)| at.kind == Kind::Scalar) {
                for side in (0..at.args.len()).filter(|_| demanding[slot]).collect::<SmallVec<[usize; 3]>>() {
                    let (arg, narrowed) = (at.args[side], self.backward(at, side, domains, slot)?);
                    if narrowed != domains[arg] {
                        (domains[arg], demanding[arg], changed) = (narrowed, true, true);
                    }
                }
            }
            if !changed {
                break;
            }
        }
        Some(())
    }

    fn forward(&mut self, at: &Instruction, domains: &[Domain]) -> Option<Domain> {
        self.spend(1);
        match at.kind {
            Kind::Scalar => {
                Some(self.image(at, &at.args.iter().map(|&arg| domains[arg]).collect::<SmallVec<[_; 3]>>()))
            }
            Kind::Table => {
                let (Domain { lo, hi, .. }, elements) = (domains[at.args[0]], &at.args[1..]);
                let position = |index: i64| (index as u32 as usize).min(elements.len() - 1);
                let reached = if lo < 0 && hi >= 0 { elements } else { &elements[position(lo)..=position(hi)] };
                self.spend(reached.len() as u64 / 4);
                reached.iter().map(|&element| domains[element]).reduce(Domain::join)
            }
            _ => None,
        }
    }

    fn image(&mut self, at: &Instruction, args: &[Domain]) -> Domain {
        self.spend(if matches!(at.op, Op::Math(_)) { 24 } else { 6 });
        image(at, args)
    }

    /// What is left of one argument, given the result; `None` if nothing is.
    fn backward(&mut self, at: &Instruction, side: usize, domains: &[Domain], slot: Slot) -> Option<Domain> {
        let own = domains[at.args[side]];
        if own.is_point() {
            return Some(own);
        }
        if at.op == Op::Sle && domains[slot].is_point() {
            let (other, strict) = (domains[at.args[1 - side]], 1 - domains[slot].lo);
            let left = if (side == 0) == (strict == 0) {
                Domain::between(i64::MIN, other.hi.checked_sub(strict)?)
            } else {
                Domain::between(other.lo.checked_add(strict)?, i64::MAX)
            };
            return Some(own.meet(left)).filter(|domain| !domain.is_empty());
        }
        let mut possible = |part: Domain| {
            let args: SmallVec<[_; 3]> =
                at.args.iter().map(|&arg| if arg == at.args[side] { part } else { domains[arg] }).collect();
            !part.is_empty() && !self.image(at, &args).meet(domains[slot]).is_empty()
        };
        let nan = own.nan && possible(Domain::NAN);
        if !possible(own.numbers()) {
            return nan.then_some(Domain::NAN);
        }
        let lo = first_possible(own.lo, own.hi, |end| possible(Domain::between(own.lo, end)));
        // Complementing reverses the order.
        let hi = !first_possible(!own.hi, !lo, |end| possible(Domain::between(!end, own.hi)));
        Some(Domain { lo, hi, nan })
    }
}

/// The hint with some scalar slots changed, if that is a model.
fn try_values(problem: &Problem, values: impl Iterator<Item = (Slot, u64)>) -> Option<Answer> {
    let mut point = Point::new(problem);
    for (slot, bits) in values {
        let at = &point.tape.instructions[slot];
        match at.kind {
            Kind::Input if at.sort.is_scalar() => point.put(slot, Const::Scalar(at.sort, bits)),
            Kind::Read(_) => point.put(at.args[1], Const::Scalar(at.sort, bits)),
            _ => {}
        }
    }
    point.run_all();
    let holds = point.tape.roots.iter().all(|&root| point.bits[root] == 1);
    holds.then(|| point.model()).filter(|model| problem.accepts(model)).map(Answer::Sat)
}

fn middle(lo: i64, hi: i64) -> i64 {
    lo.wrapping_add_unsigned(hi.abs_diff(lo) / 2)
}

/// A point in `lo..=hi` that is `lo`, or whose predecessor `possible` denied.
fn first_possible(mut lo: i64, mut hi: i64, mut possible: impl FnMut(i64) -> bool) -> i64 {
    if possible(lo) {
        return lo;
    }
    while lo < hi {
        let middle = middle(lo, hi);
        if possible(middle) {
            hi = middle;
        } else {
            lo = middle + 1;
        }
    }
    lo
}
