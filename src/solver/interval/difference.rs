//! Conjuncts that only order integers, such as `x < y` and `y <= z + 1`, as a shortest-path problem.
//!
//! Intervals cannot see that `x < y && y < x` is false, and sorting and searching ask little else.

use rustc_hash::FxHashMap;

use super::Domain;
use crate::job::meter::{self, cost};
use crate::solver::tape::{Kind, Slot, Tape};
use crate::term::Op;

/// Bounds the relaxations, which can take the number of values times the number of constraints.
const WORK: usize = 50_000;

pub enum Outcome {
    Contradiction,
    /// Values that satisfy the conjuncts which were understood.
    Values(Vec<(Slot, i64)>),
    Nothing,
}

/// A value plus a constant. Value 0 is zero.
type Point = (usize, i128);

struct Graph<'a> {
    tape: &'a Tape,
    domains: &'a [Domain],
    slots: Vec<Slot>,
    numbers: FxHashMap<Slot, usize>,
    /// `(a, b, k)` says that `a <= b + k`.
    edges: Vec<(usize, usize, i128)>,
}

/// `domains` hold in every model, and `start` gives the value that a slot keeps if it can.
pub fn solve(tape: &Tape, domains: &[Domain], start: impl Fn(Slot) -> i64) -> Outcome {
    let mut graph = Graph { tape, domains, slots: vec![0], numbers: FxHashMap::default(), edges: Vec::new() };
    let mut distinct = Vec::new();
    for root in tape.roots.iter().map(|&root| &tape.instructions[root]) {
        let (at, holds) = if root.op == Op::Not { (&tape.instructions[root.args[0]], false) } else { (root, true) };
        if !at.from.is_bv() || !matches!(at.op, Op::Sle | Op::Eq) {
            continue;
        }
        let (a, b) = (graph.point(at.args[0]), graph.point(at.args[1]));
        match (at.op, holds) {
            (Op::Sle, true) => graph.edges.push(edge(a, b, 0)),
            (Op::Sle, false) => graph.edges.push(edge(b, a, -1)),
            (_, true) => graph.edges.extend([edge(a, b, 0), edge(b, a, 0)]),
            (_, false) => distinct.extend([edge(a, b, 0), edge(b, a, 0)]),
        }
    }
    meter::charge(cost::TERM_LOOKUP * (2 * graph.edges.len() as u64));
    distinct.sort_unstable();
    graph.edges.iter_mut().filter(|edge| distinct.binary_search(edge).is_ok()).for_each(|edge| edge.2 -= 1);
    let mut values: Vec<i128> =
        [0].into_iter().chain(graph.slots[1..].iter().map(|&slot| start(slot).into())).collect();
    for round in 0..WORK / graph.edges.len().max(1) {
        meter::scan(4 * graph.edges.len());
        let mut changed = false;
        for &(a, b, k) in &graph.edges {
            changed |= values[a] > values[b] + k;
            values[a] = values[a].min(values[b] + k);
        }
        if !changed {
            let found = graph.slots.iter().zip(&values).skip(1);
            return Outcome::Values(found.map(|(&slot, value)| (slot, (value - values[0]) as i64)).collect());
        } else if round > values.len() {
            return Outcome::Contradiction;
        }
    }
    Outcome::Nothing
}

/// `a <= b + slack`.
fn edge(a: Point, b: Point, slack: i128) -> (usize, usize, i128) {
    (a.0, b.0, b.1 - a.1 + slack)
}

impl Graph<'_> {
    fn point(&mut self, slot: Slot) -> Point {
        let at = &self.tape.instructions[slot];
        if at.kind == Kind::Const {
            return (0, self.domains[slot].lo.into());
        }
        if at.op == Op::Add && self.tape.instructions[at.args[1]].kind == Kind::Const {
            let (base, offset, (min, max)) = (self.domains[at.args[0]], self.domains[at.args[1]].lo, at.sort.limits());
            let fits = |end: i64| end.checked_add(offset).is_some_and(|sum| (min..=max).contains(&sum));
            if fits(base.lo) && fits(base.hi) {
                return (self.value(at.args[0]), offset.into());
            }
        }
        (self.value(slot), 0)
    }

    fn value(&mut self, slot: Slot) -> usize {
        *self.numbers.entry(slot).or_insert_with(|| {
            let (number, Domain { lo, hi, .. }) = (self.slots.len(), self.domains[slot]);
            self.slots.push(slot);
            self.edges.extend([(number, 0, hi.into()), (0, number, -i128::from(lo))]);
            number
        })
    }
}
