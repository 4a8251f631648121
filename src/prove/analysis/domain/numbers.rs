//! What is known of integer symbols: a range for each, and a few polynomial inequalities between them.

use std::cell::Cell;
use std::rc::Rc;

use super::poly::{Poly, Sym, gcd};
use crate::job::meter::{self, cost};
use crate::program::descriptor::Storage;

/// Beyond every bound that matters, and far from overflow.
const HUGE: i128 = 1 << 100;
const MOST_FACTS: usize = 64;
const MOST_DISEQUALITIES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub lo: i128,
    pub hi: i128,
}

impl Range {
    pub const INT: Self = Self::new(i32::MIN as i128, i32::MAX as i128);
    pub const LONG: Self = Self::new(i64::MIN as i128, i64::MAX as i128);
    pub const LENGTH: Self = Self::new(0, i32::MAX as i128);
    const ALL: Self = Self::new(-HUGE, HUGE);

    pub const fn new(lo: i128, hi: i128) -> Self {
        Self { lo, hi }
    }

    /// The values of an integral type.
    pub fn of(storage: Storage) -> Self {
        match storage {
            Storage::Boolean => Self::new(0, 1),
            Storage::Byte => Self::new(-0x80, 0x7F),
            Storage::Char => Self::new(0, 0xFFFF),
            Storage::Short => Self::new(-0x8000, 0x7FFF),
            Storage::Int => Self::INT,
            _ => Self::LONG,
        }
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.lo.min(other.lo), self.hi.max(other.hi))
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.lo.max(other.lo), self.hi.min(other.hi))
    }

    pub fn covers(self, other: Self) -> bool {
        self.lo <= other.lo && other.hi <= self.hi
    }

    pub fn single(self) -> Option<i128> {
        (self.lo == self.hi).then_some(self.lo)
    }

    /// Of two ranges of longs.
    pub fn times(self, other: Self) -> Self {
        let (a, b, c, d) = (self.lo * other.lo, self.lo * other.hi, self.hi * other.lo, self.hi * other.hi);
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}

/// How hard to look for bounds.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// How many facts one derivation may combine.
    pub depth: u32,
    /// How many combinations one question may try.
    pub tries: u32,
    /// How many of the values that differ at a join are related to each other.
    pub related: usize,
    /// How many of the values that two branches tested are related to those that differ at their join.
    pub tested: usize,
}

/// What all states of one analysis share.
#[derive(Debug)]
pub struct Supply {
    pub effort: Effort,
    next: Cell<u32>,
    work: Cell<u64>,
    /// Earlier symbols are never forgotten, since a recursion's summary speaks of them.
    pub pinned: Cell<Sym>,
    /// How many expressions a state remembers the values of.
    pub most_remembered: Cell<usize>,
}

impl Supply {
    pub fn new(effort: Effort) -> Self {
        let most_remembered = Cell::new(32);
        Self { effort, next: Cell::new(1), work: Cell::new(0), pinned: Cell::new(Sym::ONE), most_remembered }
    }

    pub fn fresh(&self) -> Sym {
        Sym(self.next.replace(self.next.get() + 1))
    }

    /// Above every symbol so far.
    pub fn mark(&self) -> Sym {
        Sym(self.next.get())
    }

    pub fn spend(&self, work: usize) {
        self.work.set(self.work.get() + work as u64);
        meter::charge(cost::ANALYSIS_STEP * work as u64);
    }

    pub fn spent(&self) -> u64 {
        self.work.get()
    }
}

#[derive(Clone, Debug)]
pub struct Numbers {
    pub supply: Rc<Supply>,
    /// Sorted. Each range lies within that of long.
    pub(super) ranges: Vec<(Sym, Range)>,
    /// Each is at least zero, and tame.
    pub(super) facts: Rc<Vec<Poly>>,
    pub(super) nonzero: Vec<Poly>,
}

impl Numbers {
    pub fn new(supply: Rc<Supply>) -> Self {
        Self { supply, ranges: Vec::new(), facts: Rc::default(), nonzero: Vec::new() }
    }

    pub fn fresh(&mut self, range: Range) -> Poly {
        if let Some(value) = range.single() {
            return Poly::of(value);
        }
        let symbol = self.supply.fresh();
        self.ranges.push((symbol, range.meet(Range::LONG)));
        symbol.into()
    }

    pub fn facts(&self) -> &[Poly] {
        &self.facts
    }

    pub(super) fn known(&self, symbol: Sym) -> Option<Range> {
        self.ranges.binary_search_by_key(&symbol, |entry| entry.0).ok().map(|index| self.ranges[index].1)
    }

    /// From the ranges of the symbols alone.
    pub fn range(&self, value: &Poly) -> Range {
        let of = |symbol| self.known(symbol).unwrap_or(Range::LONG);
        let mut sum = Range::new(value.constant, value.constant);
        for &((x, y), k) in &value.terms {
            let mut term = if y == Sym::ONE { of(x) } else { of(x).times(of(y)) };
            if x == y {
                term.lo = term.lo.max(0);
            }
            if !Range::LONG.covers(term) {
                return Range::ALL;
            }
            let (a, b) = (term.lo * i128::from(k), term.hi * i128::from(k));
            sum = Range::new(sum.lo + a.min(b), sum.hi + a.max(b));
        }
        sum
    }

    /// Like [`range`](Self::range), with a short look at the facts. For a value that a program holds.
    pub fn bounds(&self, value: &Poly) -> Range {
        let Range { lo, hi } = self.range(value);
        let [lo, hi] = [lo, hi].map(|bound| bound.clamp(Range::LONG.lo, Range::LONG.hi));
        let range = Range::new(lo, hi);
        if value.terms.len() < 2 && value.is_linear() {
            return range;
        }
        let lo = self.lower(value, hi, 2).clamp(lo, hi);
        Range::new(lo, (-self.lower(&-value, -lo, 2)).clamp(lo, hi))
    }

    /// A lower bound, which is sought no further once it is zero.
    pub fn least(&self, value: &Poly) -> i128 {
        self.lower(value, 0, self.supply.effort.depth)
    }

    pub fn proves(&self, claim: &Poly) -> bool {
        self.least(claim) >= 0
    }

    pub fn proves_nonzero(&self, value: &Poly) -> bool {
        self.nonzero.contains(value)
            || self.nonzero.contains(&-value)
            || self.proves(&(value.clone() - 1))
            || self.proves(&(-value - 1))
    }

    /// A lower bound, from up to `depth` facts. The search stops once it reaches `goal`.
    pub(super) fn lower(&self, value: &Poly, goal: i128, depth: u32) -> i128 {
        let range = self.range(value);
        if range.lo >= goal.min(range.hi) || self.facts.is_empty() || value.clone().tame().is_none() {
            return range.lo;
        }
        let with_products = (!value.is_linear()).then(|| self.multiplied(value));
        let facts = with_products.as_ref().unwrap_or(&self.facts);
        let (mut best, mut tries) = (range.lo, self.supply.effort.tries);
        for depth in 1..=depth {
            let mut search = Combination { numbers: self, facts, tries, cut_short: false };
            best = best.max(search.lower(value, goal, depth, 0));
            tries = search.tries;
            if best >= goal || !search.cut_short {
                break;
            }
        }
        best
    }

    /// The facts, and their products with the non-negative factors in `value`: `i < n` gives `i * w + w <= n * w`.
    fn multiplied(&self, value: &Poly) -> Vec<Poly> {
        let mut facts = self.facts.to_vec();
        let products = value.terms.iter().map(|term| term.0).filter(|monomial| monomial.1 != Sym::ONE);
        for (x, y) in products.flat_map(|(x, y)| [(x, y), (y, x)]) {
            if self.known(y).is_some_and(|range| range.lo >= 0) {
                let about_x = self.facts.iter().filter(|fact| fact.coefficient((x, Sym::ONE)) != 0);
                let least = self.known(x).map(|range| Poly::from(x) - range.lo);
                for product in about_x.chain(&least).filter_map(|fact| fact.times(&y.into())) {
                    if !facts.contains(&product) && facts.len() < u128::BITS as usize {
                        facts.push(product);
                    }
                }
            }
        }
        facts
    }

    /// Adds `claim >= 0`. False if that is impossible.
    #[must_use]
    pub fn assume(&mut self, claim: Poly) -> bool {
        let claim = claim.reduced();
        let range = self.range(&claim);
        if range.lo >= 0 || range.hi < 0 {
            return range.lo >= 0;
        }
        let Some(claim) = claim.tame() else { return true };
        if self.proves(&(-&claim - 1)) {
            return false;
        }
        let mut narrowed = Vec::new();
        if !self.tighten(&claim, &mut narrowed) {
            return false;
        }
        self.add(claim);
        let facts = self.facts.clone();
        for _ in 0..2 {
            let changed = std::mem::take(&mut narrowed);
            let mut affected = facts.iter().filter(|fact| fact.symbols().any(|symbol| changed.contains(&symbol)));
            if !changed.is_empty() && !affected.all(|fact| self.tighten(fact, &mut narrowed)) {
                return false;
            }
        }
        true
    }

    #[must_use]
    pub fn assume_zero(&mut self, value: &Poly) -> bool {
        !self.nonzero.iter().any(|known| known == value || *known == -value)
            && self.assume(value.clone())
            && self.assume(-value)
    }

    #[must_use]
    pub fn assume_nonzero(&mut self, value: &Poly) -> bool {
        if self.proves(value) {
            return self.assume(value.clone() - 1);
        }
        if self.proves(&-value) {
            return self.assume(-value - 1);
        }
        if !self.nonzero.contains(value) {
            if self.nonzero.len() == MOST_DISEQUALITIES {
                self.nonzero.remove(0);
            }
            self.nonzero.extend(value.clone().tame());
        }
        true
    }

    /// Records that a symbol lies within `range`, which its type or origin guarantees.
    pub fn confine(&mut self, value: &Poly, range: Range) {
        let index =
            value.as_symbol().and_then(|symbol| self.ranges.binary_search_by_key(&symbol, |entry| entry.0).ok());
        if let Some(known) = index.map(|index| &mut self.ranges[index].1)
            && known.lo <= range.hi
            && range.lo <= known.hi
        {
            *known = known.meet(range);
        }
    }

    /// Records a tame fact, unless ranges can express it. Past the limit the oldest is forgotten.
    pub(super) fn add(&mut self, fact: Poly) {
        if fact.terms.len() < 2 && fact.is_linear() {
            return;
        }
        let facts = Rc::make_mut(&mut self.facts);
        match facts.iter_mut().find(|known| known.terms == fact.terms) {
            Some(known) => known.constant = known.constant.min(fact.constant),
            None => facts.push(fact),
        }
        if facts.len() > MOST_FACTS {
            facts.remove(0);
        }
    }

    /// Narrows each symbol of a fact by the ranges of the others. False if a range becomes empty.
    fn tighten(&mut self, fact: &Poly, narrowed: &mut Vec<Sym>) -> bool {
        self.supply.spend(1);
        for &(monomial, k) in fact.terms.iter().filter(|term| term.0.1 == Sym::ONE) {
            let Ok(index) = self.ranges.binary_search_by_key(&monomial.0, |entry| entry.0) else { continue };
            let most = self.range(&(fact - &Poly::term(monomial, k))).hi;
            let (range, limit) = (&mut self.ranges[index].1, most.div_euclid(k.abs().into()));
            let allowed = if k > 0 { Range::new(-limit, HUGE) } else { Range::new(-HUGE, limit) };
            if most < HUGE && !allowed.covers(*range) {
                *range = range.meet(allowed);
                narrowed.push(monomial.0);
            }
            if range.lo > range.hi {
                return false;
            }
        }
        true
    }

    /// Forgets the symbols that are not `live`, keeping what a few facts about one imply for the others.
    pub(super) fn retain(&mut self, live: impl Fn(Sym) -> bool) {
        let first_dead = |facts: &[Poly]| facts.iter().flat_map(Poly::symbols).find(|&symbol| !live(symbol));
        while let Some(dead) = first_dead(&self.facts) {
            let facts = Rc::unwrap_or_clone(std::mem::take(&mut self.facts));
            let (about, others): (Vec<_>, _) = facts.into_iter().partition(|fact| fact.symbols().any(|x| x == dead));
            self.facts = Rc::new(others);
            self.supply.spend(about.len() * 2 + self.facts.len() / 4);
            let range = self.known(dead).unwrap_or(Range::LONG);
            let limits = [Poly::from(dead) - range.lo, -&Poly::from(dead) + range.hi];
            let weight = |fact: &Poly| fact.coefficient((dead, Sym::ONE));
            let linear = about.iter().filter(|fact| fact.is_linear()).chain(&limits);
            let (below, above): (Vec<_>, Vec<_>) = linear.partition(|fact| weight(fact) > 0);
            let pairs = below.iter().flat_map(|low| above.iter().map(move |high| (low, high)));
            let mut implied: Vec<_> = pairs
                .filter_map(|(low, high)| low.combine(-weight(high), high, weight(low)).reduced().tame())
                .filter(|fact| fact.terms.len() > 1 && self.range(fact).lo < 0)
                .collect();
            implied.sort_by_key(|fact| (fact.terms.len(), fact.constant.abs()));
            implied.into_iter().take(about.len()).for_each(|fact| self.add(fact));
        }
        self.nonzero.retain(|value| value.symbols().all(&live));
        self.ranges.retain(|entry| live(entry.0));
    }
}

/// A search for a non-negative combination of facts that bounds a polynomial from below.
struct Combination<'a> {
    numbers: &'a Numbers,
    facts: &'a [Poly],
    tries: u32,
    /// Whether a deeper search could find more.
    cut_short: bool,
}

impl Combination<'_> {
    fn lower(&mut self, value: &Poly, goal: i128, depth: u32, mut used: u128) -> i128 {
        let mut best = self.numbers.range(value).lo;
        if depth == 0 || value.terms.is_empty() {
            self.cut_short |= !value.terms.is_empty();
            return best;
        }
        self.numbers.supply.spend(1 + self.facts.len() / 8);
        for (index, fact) in self.facts.iter().enumerate().rev() {
            if best >= goal || self.tries == 0 {
                break;
            }
            let weights = |&(monomial, k): &(_, i64)| Some((k, fact.coefficient(monomial))).filter(|(k, l)| k * l > 0);
            let Some((k, l)) = value.terms.iter().rev().find_map(weights).filter(|_| used >> index & 1 == 0) else {
                continue;
            };
            // Later siblings leave this fact out too, so each set of facts is tried in one order only.
            used |= 1 << index;
            self.tries -= 1;
            self.numbers.supply.spend(2);
            let (scale, times) = (l.abs() / gcd(k, l), k.abs() / gcd(k, l));
            // scale * value = rest + times * fact, which is at least rest.
            let rest = value.combine(scale, fact, -times).tame();
            let Some(rest) = rest.filter(|rest| rest.terms.len() <= value.terms.len() + 1) else { continue };
            let scale = i128::from(scale);
            let bound = self.lower(&rest, (goal.clamp(-1 << 90, 1 << 90) - 1) * scale + 1, depth - 1, used);
            if bound > -HUGE {
                best = best.max(-(-bound).div_euclid(scale));
            }
        }
        best
    }
}
