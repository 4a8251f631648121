//! Local search for a model, on the evaluator. It is seeded by the problem and timed in instructions, so it repeats.
//!
//! Each move takes a false conjunct and changes one input below it: by inverting the operations between them, by
//! descending the distance to truth, or at random.

mod invert;
mod point;

use fastrand::Rng;

pub use self::point::Point;
use super::chain::{Layer, Problem};
use super::tape::{Kind, Slot, from_ordinal, ordinal, ordinal_limits};
use super::{Answer, Stats, text};
use crate::job::meter::{self, cost};
use crate::term::{Const, Model, Op, Sort, scalar};

/// The instructions run before a problem goes on to Z3; they take about as long as its quickest answer.
const QUICK_WORK: u64 = 12_000;

/// The same where floats are rounded, which Z3 is far slower at.
const QUICK_FLOAT_WORK: u64 = 300_000;

pub struct QuickSearch;

impl Layer for QuickSearch {
    fn solve(&mut self, problem: &Problem, _: &mut Stats) -> Option<Answer> {
        let tape = problem.tape();
        let work = if tape.has_float_arithmetic() { QUICK_FLOAT_WORK } else { QUICK_WORK };
        LocalSearch::new(problem, 0).run(work + 8 * tape.instructions.len() as u64).map(Answer::Sat)
    }
}

pub struct LocalSearch<'a> {
    problem: &'a Problem<'a>,
    point: Point<'a>,
    rng: Rng,
    constants: Vec<Const>,
    /// By conjunct; one that stays false grows heavier, which lifts the search out of a local minimum.
    weights: Vec<f64>,
    /// The least cost since the last restart, without weights, and how many moves have not lowered it.
    best: f64,
    stalled: usize,
    restarts: u32,
}

impl<'a> LocalSearch<'a> {
    pub fn new(problem: &'a Problem<'a>, round: u64) -> Self {
        let point = Point::new(problem);
        let slots = point.tape.instructions.iter().enumerate();
        let constants = slots.filter(|(_, at)| at.kind == Kind::Const).map(|(slot, _)| point.value(slot)).collect();
        let (rng, weights) = (Rng::with_seed(problem.key().seed ^ round), vec![1.0; point.tape.roots.len()]);
        Self { problem, point, rng, constants, weights, best: f64::INFINITY, stalled: 0, restarts: 0 }
    }

    /// Goes on for about `work` instructions.
    pub fn run(&mut self, work: u64) -> Option<Model> {
        let before = self.point.work;
        let found = self.run_until(before + work);
        meter::charge(cost::SEARCH_STEP * (self.point.work - before));
        found
    }

    fn run_until(&mut self, end: u64) -> Option<Model> {
        let (tape, mut failing) = (self.point.tape, Vec::new());
        while self.point.work < end && !tape.inputs.is_empty() && !self.problem.deadline.passed() {
            self.point.work += 16 + tape.roots.len() as u64 / 2;
            failing.clear();
            failing.extend((0..tape.roots.len()).filter(|&i| self.point.bits[tape.roots[i]] == 0));
            let Some(&conjunct) = self.rng.choice(&failing) else {
                return Some(self.point.model()).filter(|model| self.problem.accepts(model));
            };
            let cost = tape.roots.iter().map(|&root| self.point.cost(root)).sum();
            self.stalled += 1;
            if cost < self.best - 0.5 {
                (self.best, self.stalled) = (cost, 0);
            } else if self.stalled > (16 + 4 * tape.inputs.len()) << self.restarts.trailing_zeros().min(4) {
                self.restart();
                continue;
            }
            self.improve(conjunct, end);
        }
        None
    }

    fn cost(&self) -> f64 {
        self.point.tape.roots.iter().zip(&self.weights).map(|(&root, weight)| self.point.cost(root) * weight).sum()
    }

    fn restart(&mut self) {
        let share = if self.rng.bool() { 1.0 } else { self.rng.f64() };
        let style = self.rng.bool().then(|| self.rng.u8(..STYLES));
        for &input in &self.point.tape.inputs {
            if self.rng.f64() < share {
                let value = self.guess(input, style);
                self.point.put(input, value);
            }
        }
        self.point.absolute = self.rng.bool();
        self.point.run_all();
        self.weights.fill(1.0);
        (self.best, self.stalled, self.restarts) = (f64::INFINITY, 0, self.restarts + 1);
    }

    fn improve(&mut self, conjunct: usize, end: u64) {
        let (root, before) = (self.point.tape.roots[conjunct], self.cost());
        let Some((input, inverted)) = self.trace(root) else { return };
        let old = self.point.value(input);
        // Inversion is cheapest and keeps values plain, so it has the first turns.
        match if self.restarts == 0 && self.stalled < 6 { 0 } else { self.rng.u8(..8) } {
            4 | 5 if old.sort().is_scalar() => self.descend(input, None, end),
            6 if old.sort().is_scalar() => self.descend(input, Some(root), end),
            choice => {
                let value = inverted.filter(|_| choice < 4).unwrap_or_else(|| self.guess(input, None));
                self.point.set(input, value);
            }
        }
        let after = self.cost();
        if after >= before {
            self.weights[conjunct] += 0.25;
        }
        if after > before && !(self.point.cost(root) == 0.0 && self.rng.u8(..4) == 0) {
            self.point.set(input, old);
        }
    }

    /// Walks from a false condition down to an input that bears on it, with a value that may make it true.
    fn trace(&mut self, root: Slot) -> Option<(Slot, Option<Const>)> {
        let (point, rng) = (&mut self.point, &mut self.rng);
        let instructions = &point.tape.instructions;
        let (mut slot, mut wanted) = (root, Some(Const::bool(true)));
        loop {
            point.work += 2;
            let at = &instructions[slot];
            let bits = |i: usize| at.args.get(i).map_or(0, |&arg| point.bits[arg]);
            let varies = |i: usize| instructions[at.args[i]].varies;
            (slot, wanted) = match at.kind {
                _ if !at.varies => return None,
                Kind::Const | Kind::Input => return Some((slot, wanted)),
                Kind::Table | Kind::Read(_) => {
                    let source = point.source(at);
                    if instructions[source].varies && (!varies(0) || rng.u8(..4) > 0) {
                        (source, wanted)
                    } else {
                        let (count, start) = (at.args.len() - 1, rng.usize(..at.args.len() - 1));
                        let mut indices = (start..count).chain(0..start).filter(|_| at.kind == Kind::Table);
                        let index = indices.find(|&i| Some(point.value(at.args[i + 1])) == wanted).unwrap_or(start);
                        point.work += count as u64 / 4;
                        (at.args[0], Some(Const::bv(32, index as i64)))
                    }
                }
                _ if at.op == Op::Ite => {
                    let (taken, other) = if bits(0) == 1 { (1, 2) } else { (2, 1) };
                    let odds = if Some(point.value(at.args[other])) == wanted { 7 } else { 3 };
                    if varies(0) && (!varies(taken) || rng.u8(..8) < odds) {
                        (at.args[0], Some(Const::bool(bits(0) == 0)))
                    } else {
                        (at.args[taken], wanted)
                    }
                }
                kind => {
                    let settled =
                        |i| at.op == Op::And && wanted.as_ref().is_some_and(|wanted| wanted.bits() == bits(i));
                    let poisoned = |i: usize| at.from.is_float() && scalar::to_f64(at.from, bits(i)).is_nan();
                    let rank = |&i: &usize| (varies(i), !settled(i), poisoned(i), rng.u32(..));
                    let side = (0..at.args.len()).max_by_key(rank)?;
                    let sort = instructions[at.args[side]].sort;
                    let value = wanted.and_then(|wanted| match kind {
                        Kind::Other => {
                            let args: Vec<Const> = at.args.iter().map(|&arg| point.value(arg)).collect();
                            text::invert(at.op, &args, side, &wanted, rng)
                        }
                        _ => invert::argument(at, side, bits(side), bits(usize::from(side == 0)), wanted.bits(), rng)
                            .map(|bits| Const::scalar(sort, bits)),
                    });
                    // Where nothing inverts, a changed argument is still a better aim than none.
                    let random = || sort.is_scalar().then(|| Const::scalar(sort, plain(sort, rng)));
                    let value = value.or_else(random);
                    // Overflows hide at the boundaries of computed values, as much as of inputs.
                    let extreme = self.restarts > 0 && sort.is_bv() && rng.u8(..16) == 0;
                    (at.args[side], if extreme { Some(Const::scalar(sort, boundary(sort, rng))) } else { value })
                }
            };
        }
    }

    /// Pattern search along one input, on one conjunct's cost or the whole: the step doubles while it helps.
    fn descend(&mut self, input: Slot, focus: Option<Slot>, end: u64) {
        let sort = self.point.tape.instructions[input].sort;
        let (min, max) = ordinal_limits(sort);
        let cost = |search: &Self| focus.map_or_else(|| search.cost(), |root| search.point.cost(root));
        let (mut at, mut best) = (ordinal(sort, self.point.bits[input]).clamp(min, max), cost(self));
        let widest = if sort == Sort::F64 { 56 } else { sort.width().min(62) };
        let reach = if self.rng.bool() { widest - self.rng.u8(..widest.min(8)) } else { self.rng.u8(1..=widest) };
        let mut step = self.rng.i64(1..=1 << reach) * if self.rng.bool() { 1 } else { -1 };
        let (mut turned, mut misses) = (false, 0);
        for _ in 0..400 {
            if step == 0 || best == 0.0 || self.point.work > end {
                break;
            }
            let next = at.saturating_add(step).clamp(min, max);
            self.point.set(input, Const::Scalar(sort, from_ordinal(sort, next)));
            let cost = cost(self);
            if cost < best {
                (at, best, turned) = (next, cost, false);
                step = if misses == 0 { step.saturating_mul(2).max(-i64::MAX) } else { step };
                misses = 0;
            } else {
                // Steps shrink faster the longer nothing helps.
                misses += u32::from(turned);
                step = if turned { -step / (1 << misses.min(6)).min(step.abs().max(2)) } else { -step };
                turned = !turned;
            }
        }
        self.point.set(input, Const::Scalar(sort, from_ordinal(sort, at)));
    }

    /// A value for an input, of one of the [`STYLES`].
    fn guess(&mut self, input: Slot, style: Option<u8>) -> Const {
        let (rng, old) = (&mut self.rng, self.point.value(input));
        let Const::Scalar(sort, bits) = old else { return text::mutate(old.as_str(), &self.constants, rng) };
        let (min, max) = ordinal_limits(sort);
        let near = |bits, rng: &mut Rng| {
            from_ordinal(sort, ordinal(sort, bits).saturating_add(rng.i64(-2..=2)).clamp(min, max))
        };
        let convert = |value: &Const| match *value {
            Const::Scalar(from, bits) if from.is_float() == sort.is_float() && from.is_float() => {
                Some(scalar::from_f64(sort, scalar::to_f64(from, bits)))
            }
            Const::Scalar(from, bits) if from.is_float() => Some(scalar::to_f64(from, bits) as i64 as u64),
            Const::Scalar(from, bits) if sort.is_float() => Some(scalar::from_f64(sort, from.signed(bits) as f64)),
            Const::Scalar(from, bits) => Some(from.signed(bits) as u64),
            _ => None,
        };
        let guess = match style.unwrap_or_else(|| rng.u8(..STYLES)) {
            _ if sort == Sort::Bool => Some(style.map_or(bits ^ 1, |_| rng.u64(..2))),
            0 => rng
                .choice(&self.constants)
                .and_then(convert)
                .map(|bits| if rng.bool() { bits } else { near(bits, rng) }),
            1 => rng.choice(&self.point.tape.inputs).and_then(|&other| convert(&self.point.value(other))),
            2 => Some(near(bits, rng)),
            3 => Some(boundary(sort, rng)),
            4 => Some(rng.u64(..)),
            5 if sort.is_float() => Some(scalar::from_f64(sort, rng.i8(-4..=12).into())),
            5 => Some(bits ^ 1 << rng.u8(..sort.width())),
            6 if sort.is_float() => Some(scalar::from_f64(sort, rng.f64() * f64::from(1 << rng.u8(..8)))),
            6 => Some((rng.i64(..) >> rng.u8(64 - sort.width()..64)) as u64),
            _ => None,
        };
        Const::scalar(sort, guess.unwrap_or_else(|| plain(sort, rng)))
    }
}

/// Constants of the problem, other inputs, neighbours, boundaries, any bits, and values of modest size.
const STYLES: u8 = 9;

/// A value of the size that programs mostly deal in.
fn plain(sort: Sort, rng: &mut Rng) -> u64 {
    let size = 1 << rng.u8(..8);
    if sort.is_float() {
        scalar::from_f64(sort, (2.0 * rng.f64() - 1.0) * size as f64)
    } else {
        rng.i64(-size..=size) as u64
    }
}

fn boundary(sort: Sort, rng: &mut Rng) -> u64 {
    let (min, max) = ordinal_limits(sort);
    match rng.u8(..4) {
        0 if sort.is_float() => scalar::from_f64(sort, [1.0, -1.0, 0.5, f64::NAN][rng.usize(..4)]),
        0 => (1u64 << rng.u8(..sort.width())).wrapping_sub(rng.u64(..2)),
        _ => from_ordinal(sort, [min, min + 1, -2, -1, 0, 1, max - 1, max][rng.usize(..8)]),
    }
}
