//! The inequalities that survive a join. Candidates are guesses; one is kept only as far as both sides prove it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::join::Widening;
use super::numbers::Numbers;
use super::poly::{Poly, Sym, gcd};

/// A candidate that holds only if weakened by more than this is not worth its cost.
const SLACK: i128 = 16;

/// A new integer symbol, and what it stands for on each side where its place exists.
pub struct Choice {
    pub symbol: Sym,
    pub values: [Option<Poly>; 2],
    /// Whether it is more than a new name for a symbol of the first side.
    pub new: bool,
}

pub struct Relations<'a> {
    pub sides: [&'a Numbers; 2],
    /// Sorted by symbol.
    pub choices: &'a [Choice],
    pub successors: &'a FxHashMap<Sym, Sym>,
    pub widening: Option<Widening<'a>>,
    pub anchors: Vec<Poly>,
}

impl Relations<'_> {
    /// Adds facts to `joined`, which has its ranges. True if a fact of the first side is lost or weakened.
    pub fn establish(&self, joined: &mut Numbers) -> bool {
        let [a, b] = self.sides;
        let mut lost = false;
        let mut candidates = Vec::new();
        if Rc::ptr_eq(&a.facts, &b.facts) && self.widening.is_none() {
            joined.facts = a.facts.clone();
        } else {
            a.supply.spend(a.facts.len() * (1 + b.facts.len() / 16));
            for fact in a.facts.iter() {
                if fact.predates(self.mark()) && b.facts.contains(fact) {
                    joined.add(fact.clone());
                } else if self.widening.is_some_and(|widening| widening.thresholds.is_some()) {
                    lost |= !self.carry_over(fact, joined);
                } else {
                    lost = true;
                    candidates.extend(self.renamed(fact));
                }
            }
        }
        if self.widening.is_none_or(|widening| widening.thresholds.is_none()) {
            let only_theirs = b.facts.iter().filter(|fact| fact.predates(self.mark()) && !a.facts.contains(fact));
            candidates.extend(only_theirs.cloned());
        }
        self.guess(&mut candidates);
        let mut seen = FxHashSet::default();
        for candidate in candidates.into_iter().map(Poly::reduced).filter_map(Poly::tame) {
            if (candidate.terms.len() > 1 || !candidate.is_linear()) && seen.insert(candidate.clone()) {
                self.admit(candidate, joined);
            }
        }
        for value in &a.nonzero {
            let renamed = self.renamed(value);
            match renamed.filter(|value| self.on_side(1, value).is_some_and(|value| b.proves_nonzero(&value))) {
                Some(value) => joined.nonzero.push(value),
                None => lost = true,
            }
        }
        lost
    }

    fn mark(&self) -> Sym {
        self.widening.map_or(Sym::LAST, |widening| widening.mark)
    }

    fn choice(&self, symbol: Sym) -> Option<&Choice> {
        self.choices.binary_search_by_key(&symbol, |choice| choice.symbol).ok().map(|index| &self.choices[index])
    }

    /// A polynomial of the first side, in the symbols of the result.
    fn renamed(&self, value: &Poly) -> Option<Poly> {
        value.substitute(|symbol| {
            if symbol < self.mark() { Some(symbol) } else { self.successors.get(&symbol).copied() }.map(Poly::from)
        })
    }

    /// What a polynomial of the result stands for on one side.
    fn on_side(&self, side: usize, value: &Poly) -> Option<Poly> {
        self.sides[side].supply.spend(2);
        value.substitute(|symbol| match self.choice(symbol) {
            Some(choice) => choice.values[side].clone(),
            None => self.sides[side].known(symbol).filter(|_| symbol < self.mark()).map(|_| symbol.into()),
        })
    }

    /// Keeps a fact of a loop's invariant, or else the nearest of `x < y`, `x <= y` and `x <= y + 1` that holds.
    /// True if it is kept as it was.
    fn carry_over(&self, fact: &Poly, joined: &mut Numbers) -> bool {
        let Some(fact) = self.renamed(fact) else { return false };
        let Some(theirs) = self.on_side(1, &fact) else { return false };
        let bound = self.sides[1].lower(&theirs, 0, joined.supply.effort.depth);
        let needed = fact.constant - bound;
        if bound >= 0 {
            joined.add(fact);
        } else if needed <= 1 {
            joined.add(Poly { constant: needed.max(-1), ..fact });
        }
        bound >= 0
    }

    fn admit(&self, candidate: Poly, joined: &mut Numbers) {
        let depth = joined.supply.effort.depth - 1;
        let mut bound = 1;
        for side in 0..2 {
            let Some(value) = self.on_side(side, &candidate) else { return };
            bound = bound.min(self.sides[side].lower(&value, bound, depth));
            if bound < -SLACK {
                return;
            }
        }
        // A loop's ranges are about to be widened, so there a fact is of use even if they imply it now.
        let fact = candidate - bound;
        if joined.range(&fact).lo < 0 || self.widening.is_some() && bound >= 0 {
            joined.add(fact);
        }
    }

    fn guess(&self, candidates: &mut Vec<Poly>) {
        let limit = self.sides[0].supply.effort.related;
        let two_sided = self.choices.iter().filter_map(|choice| match &choice.values {
            [Some(a), Some(b)] => Some((Poly::from(choice.symbol), [a, b], choice.new)),
            _ => None,
        });
        // Outside loops, a choice between two constants is related only to what the branches tested.
        let (mut choices, constants): (Vec<_>, Vec<_>) =
            two_sided.partition(|(_, [a, b], _)| self.widening.is_some() || a.terms.len() + b.terms.len() > 0);
        choices.truncate(limit);
        let constants = constants.iter().take(limit / 2);
        let mut both_ways: Vec<_> =
            constants.flat_map(|(x, ..)| self.anchors.iter().map(move |value| x - value)).collect();
        for (index, (x, values, new)) in choices.iter().enumerate() {
            if *new {
                let outer = values.iter().copied().filter(|value| value.predates(self.mark()));
                both_ways.extend(outer.chain(&self.anchors).map(|value| x - value));
            }
            for (y, others, _) in choices[..index].iter().filter(|other| *new || other.2) {
                // Two values that move in proportion keep a weighted sum constant.
                let steps =
                    [values, others].map(|[a, b]| (*b - a).as_constant().and_then(|step| i32::try_from(step).ok()));
                let weights = match steps.map(|step| step.map(i64::from)) {
                    [Some(p), Some(q)] if p != 0 && q != 0 && p.abs().max(q.abs()) < 1 << 20 => {
                        vec![(q / gcd(p, q), -p / gcd(p, q)), (1, -1)]
                    }
                    _ => vec![(1, -1), (1, 1)],
                };
                for (k, l) in weights {
                    let (sum, first) = (x.combine(k, y, l), values[0].combine(k, others[0], l));
                    if first.predates(self.mark()) && first != Poly::default() {
                        both_ways.push(&sum - &first);
                    }
                    if k + l == 0 || first == Poly::default() {
                        both_ways.push(sum);
                    }
                }
            }
        }
        candidates.extend(both_ways.iter().flat_map(|form| [form.clone(), -form]));
        for side in 0..2 {
            let solved = choices.iter().filter_map(|(x, values, new)| Some((solve(x, values[side])?, *new)));
            self.restate(side, &solved.collect::<Vec<_>>(), candidates);
        }
    }

    /// Guesses that what one side knows of the values it contributes holds of the choices.
    fn restate(&self, side: usize, solved: &[((Sym, Poly), bool)], candidates: &mut Vec<Poly>) {
        for fact in self.sides[side].facts.iter() {
            let relevant = |entry: &&((Sym, Poly), bool)| fact.symbols().any(|symbol| symbol == entry.0.0);
            for ((replaced, by), _) in solved.iter().filter(|entry| entry.1).filter(relevant) {
                for everything in [false, true] {
                    candidates.extend(fact.substitute(|symbol| {
                        let other = solved.iter().find(|entry| entry.0.0 == symbol).map(|entry| entry.0.1.clone());
                        let other = other.filter(|_| everything || symbol >= self.mark());
                        Some(if symbol == *replaced { by.clone() } else { other.unwrap_or_else(|| symbol.into()) })
                    }));
                }
            }
        }
    }
}

/// Solves `choice = value` for the latest symbol of `value`.
fn solve(choice: &Poly, value: &Poly) -> Option<(Sym, Poly)> {
    let &((symbol, Sym::ONE), sign @ (1 | -1)) = value.terms.last()? else { return None };
    let rest = value - &Poly::term((symbol, Sym::ONE), sign);
    Some((symbol, choice.combine(sign, &rest, -sign).tame()?))
}
