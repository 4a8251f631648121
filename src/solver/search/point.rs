//! One assignment of a tape's inputs, with every slot's value and each condition's distance from flipping.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::solver::chain::Problem;
use crate::solver::tape::{Instruction, Kind, Slot, Tape, ordinal};
use crate::solver::text;
use crate::term::{Const, Model, Op, Sort, scalar};

/// What a false comparison costs before any distance is added. Distances are logarithms, up to about 64.
const MISS: f64 = 4.0;

/// A comparison with NaN is further from true than any other.
const NAN_DISTANCE: f64 = 100.0;

pub struct Point<'a> {
    problem: &'a Problem<'a>,
    pub tape: &'a Tape,
    pub bits: Vec<u64>,
    /// The value of each string slot; empty if there is none.
    strings: Vec<Const>,
    /// For a Boolean slot, the cost of giving it the other value.
    flip: Vec<f64>,
    /// By input slot, the slots that depend on it; filled when first needed.
    cones: Vec<Option<Box<[Slot]>>>,
    /// Whether floats are as far apart as their difference, or as the number of floats between them.
    pub absolute: bool,
    /// Instructions run so far: the clock of a search that must be repeatable.
    pub work: u64,
}

impl<'a> Point<'a> {
    /// Starts at the problem's hint.
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let tape = problem.tape();
        let slots = tape.instructions.len();
        let strings =
            if tape.has(|at| at.sort == Sort::Str) { vec![Const::zero(Sort::Str); slots] } else { Vec::new() };
        let (bits, flip, cones) = (vec![0; slots], vec![MISS; slots], vec![None; slots]);
        let mut point = Self { problem, tape, bits, strings, flip, cones, absolute: false, work: 0 };
        for (slot, instruction) in tape.instructions.iter().enumerate() {
            if matches!(instruction.kind, Kind::Const | Kind::Input) {
                point.put(slot, problem.terms.eval(problem.hint, instruction.term));
            }
        }
        point.run_all();
        point
    }

    pub fn value(&self, slot: Slot) -> Const {
        match self.tape.instructions[slot].sort {
            Sort::Str => self.strings[slot].clone(),
            sort => Const::Scalar(sort, self.bits[slot]),
        }
    }

    /// Sets a slot and leaves those that depend on it stale.
    pub fn put(&mut self, slot: Slot, value: Const) {
        match value {
            Const::Scalar(sort, bits) => self.bits[slot] = scalar::canonical(sort, bits),
            _ => self.strings[slot] = value,
        }
    }

    pub fn run_all(&mut self) {
        (0..self.bits.len()).for_each(|slot| self.run(slot));
    }

    pub fn set(&mut self, input: Slot, value: Const) {
        self.put(input, value);
        let cone = self.cones[input].take().unwrap_or_else(|| self.cone(input));
        cone.iter().for_each(|&slot| self.run(slot));
        self.cones[input] = Some(cone);
        self.work += 4 + self.tape.roots.len() as u64 / 4;
    }

    fn cone(&mut self, input: Slot) -> Box<[Slot]> {
        let mut reached = vec![false; self.bits.len()];
        reached[input] = true;
        self.work += (self.bits.len() - input) as u64 / 2;
        let later = (input + 1..self.bits.len()).filter(|&slot| {
            reached[slot] = self.tape.instructions[slot].args.iter().any(|&arg| reached[arg]);
            reached[slot]
        });
        later.collect()
    }

    /// The slot whose value a read or a table gives.
    pub fn source(&self, instruction: &Instruction) -> Slot {
        let (args, index) = (&instruction.args, self.bits[instruction.args[0]]);
        match instruction.kind {
            Kind::Table => args[(1 + index as usize).min(args.len() - 1)],
            _ => args[2..].chunks(2).find(|read| self.bits[read[0]] == index).map_or(args[1], |read| read[1]),
        }
    }

    #[inline]
    fn run(&mut self, slot: Slot) {
        let at = &self.tape.instructions[slot];
        self.work += if matches!(at.op, Op::Math(_) | Op::FRem) { 4 } else { 1 };
        match at.kind {
            Kind::Const | Kind::Input => {}
            Kind::Scalar => {
                let args = std::array::from_fn(|i| at.args.get(i).map_or(0, |&arg| self.bits[arg]));
                self.bits[slot] = scalar::apply(at.op, at.sort, at.from, args);
                if at.sort == Sort::Bool {
                    self.flip[slot] = self.flip_cost(at, args, self.bits[slot] == 1);
                }
            }
            Kind::Table | Kind::Read(_) => self.put(slot, self.value(self.source(at))),
            Kind::Other => {
                let args: SmallVec<[Const; 3]> = at.args.iter().map(|&arg| self.value(arg)).collect();
                let units = args.iter().map(|arg| if let Const::Str(units) = arg { units.len() } else { 0 });
                self.work += 8 + units.sum::<usize>() as u64 / 4;
                self.put(slot, self.problem.terms.eval_node(at.term, &args));
                if at.sort == Sort::Bool {
                    self.flip[slot] = MISS + text::distance(at.op, &args, self.bits[slot] == 1);
                }
            }
        }
    }

    fn flip_cost(&self, at: &Instruction, [a, b, c]: [u64; 3], value: bool) -> f64 {
        let flip = |i: usize| if self.tape.instructions[at.args[i]].varies { self.flip[at.args[i]] } else { 1e3 };
        match at.op {
            Op::Not => flip(0),
            Op::And if !value => (1 - a) as f64 * flip(0) + (1 - b) as f64 * flip(1),
            Op::And => flip(0).min(flip(1)),
            Op::Ite => {
                let (taken, other) = if a == 1 { (1, 2) } else { (2, 1) };
                flip(taken).min(flip(0) + if b == c { flip(other) } else { 0.0 })
            }
            Op::Eq if at.from == Sort::Bool => flip(0).min(flip(1)),
            Op::IsNan => {
                if value {
                    NAN_DISTANCE
                } else {
                    MISS
                }
            }
            Op::Eq | Op::FEq if value => MISS,
            Op::Ule => MISS + rough_log2(1.0 + a.abs_diff(b) as f64),
            _ => MISS + self.distance(at.from, a, b),
        }
    }

    fn distance(&self, sort: Sort, a: u64, b: u64) -> f64 {
        if sort.is_float() {
            let (x, y) = (scalar::to_f64(sort, a), scalar::to_f64(sort, b));
            if x.is_nan() || y.is_nan() {
                return NAN_DISTANCE;
            } else if self.absolute && x != y {
                return rough_log2(1.0 + (x - y).abs().min(1e280) * 1e16)
                    .min(64.0 + rough_log2(1.0 + (x - y).abs()) / 32.0);
            }
        }
        rough_log2(1.0 + ordinal(sort, a).abs_diff(ordinal(sort, b)) as f64)
    }

    /// Zero if the condition holds.
    pub fn cost(&self, condition: Slot) -> f64 {
        if self.bits[condition] == 1 { 0.0 } else { self.flip[condition] }
    }

    pub fn model(&self) -> Model {
        let mut model = self.problem.hint.clone();
        for (slot, instruction) in self.tape.instructions.iter().enumerate() {
            match (instruction.kind, instruction.op) {
                (Kind::Input, Op::Var(id)) => model.set(id, self.value(slot)),
                (Kind::Read(variable), _) => {
                    let mut array = model.get(variable.id, variable.sort).as_array().clone();
                    array.set(self.bits[instruction.args[0]] as u32, self.value(slot));
                    model.set(variable.id, Const::Array(Arc::new(array)));
                }
                _ => {}
            }
        }
        model
    }
}

/// Within 0.09 of the logarithm and as monotonic, at the price of reading the bits.
fn rough_log2(value: f64) -> f64 {
    (value.to_bits() - 1f64.to_bits()) as f64 / (1u64 << 52) as f64
}
