//! Joins two states. Where they hold different values, a new symbol stands for the one or the other.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::numbers::{Numbers, Range};
use super::poly::{Poly, Sym};
use super::relate::{Choice, Relations};
use super::state::{AbstractState, Cells, Initialised, Key, Target, Value, hull};

/// How a join at the head of a loop or recursion generalises.
#[derive(Clone, Copy)]
pub struct Widening<'a> {
    /// Earlier symbols come from outside and are kept. Each later one is replaced.
    pub mark: Sym,
    /// Where a growing bound may stop. `None` on the first trip round, when bounds are only joined.
    pub thresholds: Option<&'a BTreeSet<i128>>,
}

struct Joiner<'a> {
    sides: [&'a AbstractState; 2],
    widening: Option<Widening<'a>>,
    mark: Sym,
    chosen: FxHashMap<(&'a Value, &'a Value), Sym>,
    choices: Vec<Choice>,
    ranges: Vec<(Sym, Range)>,
    targets: Vec<(Sym, Target)>,
    /// The new name of each replaced symbol that the first state holds as a whole value.
    successors: FxHashMap<Sym, Sym>,
    /// Whether the result may say less than the first state.
    grew: bool,
}

impl AbstractState {
    pub fn join(&self, other: &Self) -> Self {
        let mut joined = Joiner::new(self, other, None).join().0;
        if joined.symbols() > 2 * joined.survivors + 16 {
            joined.collect_symbols();
        }
        joined
    }

    /// A state that covers both, or `None` if this one already covers `other`.
    pub fn widen(&self, other: &Self, widening: Widening) -> Option<Self> {
        let (mut widened, grew) = Joiner::new(self, other, Some(widening)).join();
        grew.then(|| {
            widened.collect_symbols();
            widened
        })
    }

    /// Shrinks the ranges of a loop's invariant to those of the states that enter it and come round, both of which it
    /// covers. False if none shrinks.
    pub fn narrow(&mut self, entry: &Self, back: &Self, mark: Sym) -> bool {
        let [entering, returning] = [entry, back].map(|other| {
            let mut joiner = Joiner::new(self, other, Some(Widening { mark, thresholds: None }));
            joiner.places();
            let bounds = |Choice { values: [own, theirs], .. }: &Choice| {
                Some((own.as_ref()?.as_symbol()?, other.numbers.bounds(theirs.as_ref()?)))
            };
            joiner.choices.iter().filter_map(bounds).collect::<FxHashMap<_, _>>()
        });
        let before = self.numbers.ranges.clone();
        for (symbol, range) in entering.into_iter().filter(|entry| entry.0 >= mark) {
            if let Some(&other) = returning.get(&symbol) {
                self.numbers.confine(&symbol.into(), range.hull(other));
            }
        }
        before != self.numbers.ranges
    }
}

impl<'a> Joiner<'a> {
    fn new(a: &'a AbstractState, b: &'a AbstractState, widening: Option<Widening<'a>>) -> Self {
        let (chosen, choices, ranges, targets, successors) = Default::default();
        let mark = widening.map_or(Sym::LAST, |widening| widening.mark);
        Self { sides: [a, b], widening, mark, chosen, choices, ranges, targets, successors, grew: false }
    }

    fn join(mut self) -> (AbstractState, bool) {
        let [a, b] = self.sides;
        let mut joined = self.places();
        joined.numbers.supply.spend(12 + (a.symbols() + b.symbols()) / 4);
        joined.numbers.ranges = self.table(&a.numbers.ranges, &b.numbers.ranges, |a, b| a.hull(*b));
        joined.numbers.ranges.append(&mut self.ranges);
        joined.targets = self.table(&a.targets, &b.targets, Target::union);
        joined.targets.append(&mut self.targets);
        let relations = Relations {
            sides: [&a.numbers, &b.numbers],
            choices: &self.choices,
            successors: &self.successors,
            widening: self.widening,
            anchors: if self.widening.is_some() { anchors(&joined, self.mark) } else { tested(&a.numbers, &b.numbers) },
        };
        let lost = relations.establish(&mut joined.numbers);
        (joined, self.grew || lost)
    }

    /// Joins everything but what is known of the symbols.
    fn places(&mut self) -> AbstractState {
        let [a, b] = self.sides;
        let result = self.value(&a.result, &b.result);
        // Innermost first, since only the first few choices are related to each other.
        let mut frames: Vec<_> = a.frames.iter().zip(&b.frames).rev().map(|(a, b)| self.cells(a, b)).collect();
        frames.reverse();
        let mut heap = BTreeMap::new();
        for (&object, cells) in &a.heap {
            let cells = match b.heap.get(&object) {
                Some(others) => self.cells(cells, others),
                None => self.lone(0, cells),
            };
            heap.insert(object, cells);
        }
        for (&object, cells) in b.heap.iter().filter(|entry| !a.heap.contains_key(entry.0)) {
            self.grew = true;
            heap.insert(object, self.lone(1, cells));
        }
        let stages = |&class| (class, Initialised(a.initialised(class).0 | b.initialised(class).0));
        let classes: BTreeMap<_, _> = a.classes.keys().chain(b.classes.keys()).map(stages).collect();
        self.grew |= classes != a.classes;
        let remembered = self.remembered();
        let (numbers, flag) = (Numbers::new(a.numbers.supply.clone()), a.flag.filter(|_| a.flag == b.flag));
        let (targets, marks, survivors) = (Vec::new(), Vec::new(), a.survivors);
        let mut joined =
            AbstractState { numbers, targets, frames, heap, remembered, classes, marks, result, flag, survivors };
        a.marks.iter().chain(&b.marks).for_each(|mark| joined.add_mark(mark.before(self.mark)));
        self.grew |= joined.marks != a.marks;
        joined
    }

    fn cells(&mut self, a: &'a Cells, b: &'a Cells) -> Cells {
        let supply = &self.sides[0].numbers.supply;
        supply.spend(1);
        if Rc::ptr_eq(a, b) && (self.widening.is_none() || a.iter().all(|cell| cell.predates(self.mark))) {
            return a.clone();
        }
        supply.spend(a.len() / 2);
        Rc::new(a.iter().zip(b.iter()).map(|(a, b)| self.value(a, b)).collect())
    }

    /// The cells of an object that exists on one side only.
    fn lone(&mut self, side: usize, cells: &'a Cells) -> Cells {
        if cells.iter().all(|cell| self.keeps(side, cell)) {
            return cells.clone();
        }
        let pair = |cell| if side == 0 { (cell, &Value::Empty) } else { (&Value::Empty, cell) };
        Rc::new(cells.iter().map(pair).map(|(a, b)| self.value(a, b)).collect())
    }

    /// Whether a value in a place that only `side` has stays as it is. It gets a symbol of its own if the other side
    /// would blur what is known of it, unless it is also a length, whose relations are worth more than its range.
    fn keeps(&self, side: usize, value: &Value) -> bool {
        let (own, other) = (self.sides[side], self.sides[1 - side]);
        let is_blurred = match value {
            Value::Int(number) => {
                let wider = |symbol| {
                    own.numbers.known(symbol).zip(other.numbers.known(symbol)).is_some_and(|(a, b)| !a.covers(b))
                };
                number.symbols().any(wider) && !own.heap.values().any(|cells| cells.first() == Some(value))
            }
            Value::Ref(symbol) => {
                own.target_of(*symbol).zip(other.target_of(*symbol)).is_some_and(|(a, b)| a.union(b) != *a)
            }
            _ => false,
        };
        value.predates(self.mark) && !is_blurred
    }

    fn remembered(&mut self) -> Rc<Vec<(Key, Value)>> {
        let [a, b] = self.sides;
        if Rc::ptr_eq(&a.remembered, &b.remembered) && self.widening.is_none() {
            return a.remembered.clone();
        }
        let mut kept = Vec::new();
        for (key, value) in a.remembered.iter() {
            a.numbers.supply.spend(1 + b.remembered.len() / 8);
            let before = kept.len();
            if let Some(other) = b.recall(key).filter(|_| key.all_symbols(|symbol| symbol < self.mark)) {
                kept.push((key.clone(), self.value(value, other)));
            }
            // What both know of the objects that one new reference stands for.
            if let Key::Cell(object, index) = *key {
                let merged = self.chosen.iter().filter(|entry| *entry.0.0 == Value::Ref(object));
                let mut merged: Vec<_> = merged.map(|(pair, &symbol)| (symbol, pair.1)).collect();
                merged.sort_by_key(|entry| entry.0);
                for (symbol, theirs) in merged {
                    if let Some(other) = b.peek(theirs, index).filter(|cell| is_exact(cell)) {
                        kept.push((Key::Cell(symbol, index), self.value(value, other)));
                    }
                }
            }
            // The first state's entry must survive under the same key, renamed or not.
            let same = match *key {
                Key::Cell(object, index) if object >= self.mark => {
                    self.successors.get(&object).map(|&successor| Key::Cell(successor, index))
                }
                _ => Some(key.clone()),
            };
            self.grew |= !kept[before..].iter().any(|entry| Some(&entry.0) == same.as_ref());
        }
        kept.retain(|entry| is_exact(&entry.1));
        Rc::new(kept)
    }

    fn value(&mut self, a: &'a Value, b: &'a Value) -> Value {
        if a == b && a.predates(self.mark) || *b == Value::Empty && self.keeps(0, a) {
            return a.clone();
        }
        if *a == Value::Empty && self.keeps(1, b) {
            self.grew = true;
            return b.clone();
        }
        let exact = [a, b].iter().all(|value| is_exact(value) || **value == Value::Empty);
        let chosen = self.chosen.get(&(a, b)).copied();
        if let Some(symbol) = chosen {
            return if matches!((a, b), (Value::Int(_), _) | (_, Value::Int(_))) {
                Value::Int(symbol.into())
            } else {
                Value::Ref(symbol)
            };
        }
        let supply = &self.sides[0].numbers.supply;
        supply.spend(4);
        let old = self.sides[0].blur(a);
        let mut all = match (old.clone(), self.sides[1].blur(b)) {
            (Value::Empty, only) | (only, Value::Empty) => only,
            (a, b) => hull(a, b),
        };
        if let (Value::Ints(old), Value::Ints(new)) = (&old, &mut all) {
            *new = self.stretch(*old, *new, b);
        }
        self.grew |= all != old;
        if !exact || all == Value::Unknown {
            self.grew |= is_exact(a);
            return all;
        }
        let symbol = supply.fresh();
        self.chosen.insert((a, b), symbol);
        let own = match a {
            Value::Int(value) => value.as_symbol(),
            Value::Ref(own) => Some(*own),
            _ => None,
        };
        let renames =
            own.is_some_and(|own| own >= self.mark && *self.successors.entry(own).or_insert(symbol) == symbol);
        self.grew |= !renames;
        match all {
            Value::Ints(range) => {
                let values = [a, b].map(|value| if let Value::Int(value) = value { Some(value.clone()) } else { None });
                self.choices.push(Choice { symbol, values, new: !renames });
                self.ranges.push((symbol, range));
                Value::Int(symbol.into())
            }
            Value::Refs(target) => {
                self.targets.push((symbol, target));
                Value::Ref(symbol)
            }
            other => other,
        }
    }

    /// Widens `old` to cover `new`, which covers `value` of the second state.
    fn stretch(&self, old: Range, mut new: Range, value: &Value) -> Range {
        let Some(thresholds) = self.widening.and_then(|widening| widening.thresholds) else { return new };
        let numbers = &self.sides[1].numbers;
        let holds =
            |claim: fn(&Poly, Range) -> Poly| matches!(value, Value::Int(value) if numbers.proves(&claim(value, old)));
        let stops = thresholds.iter().copied().chain([Range::INT.lo, -1, 0, 1, Range::INT.hi]);
        if new.lo < old.lo {
            let stop = stops.clone().filter(|&stop| stop <= new.lo).max().unwrap_or(Range::LONG.lo);
            new.lo = if holds(|value, old| value.clone() - old.lo) { old.lo } else { stop };
        }
        if new.hi > old.hi {
            let stop = stops.filter(|&stop| stop >= new.hi).min().unwrap_or(Range::LONG.hi);
            new.hi = if holds(|value, old| -value + old.hi) { old.hi } else { stop };
        }
        new.meet(Range::LONG)
    }

    /// Merges two sorted tables of the symbols that are kept. A symbol that one side lacks is held by nothing there.
    fn table<T: Clone + PartialEq>(&mut self, a: &[(Sym, T)], b: &[(Sym, T)], both: fn(&T, &T) -> T) -> Vec<(Sym, T)> {
        let mut merged = Vec::with_capacity(a.len().max(b.len()));
        let mut others = b.iter().take_while(|entry| entry.0 < self.mark).peekable();
        for (symbol, known) in a.iter().take_while(|entry| entry.0 < self.mark) {
            merged.extend(std::iter::from_fn(|| others.next_if(|other| other.0 < *symbol)).cloned());
            let all = others.next_if(|other| other.0 == *symbol).map_or_else(|| known.clone(), |b| both(known, &b.1));
            self.grew |= all != *known;
            merged.push((*symbol, all));
        }
        merged.extend(others.cloned());
        merged
    }
}

fn is_exact(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::Null | Value::Ref(_))
}

/// The values from outside a loop that its counters are most likely to be bounded by: the integers and lengths that
/// the innermost frame holds, or reaches through two fields.
fn anchors(state: &AbstractState, mark: Sym) -> Vec<Poly> {
    const MOST_VISITED: usize = 64;
    let mut anchors = Vec::new();
    let mut pending: std::collections::VecDeque<_> = state.registers().iter().map(|value| (value, 0)).collect();
    let mut visited = 0;
    while let Some((value, depth)) = pending.pop_front().filter(|_| visited < MOST_VISITED) {
        match value {
            Value::Int(value) if value.predates(mark) && !value.terms.is_empty() && !anchors.contains(value) => {
                anchors.push(value.clone());
            }
            Value::Ref(symbol) if depth < 2 => {
                visited += 1;
                let objects = state.target_of(*symbol).into_iter().flat_map(|target| &target.objects);
                let cells = objects.filter_map(|object| state.heap.get(object)).flat_map(|cells| cells.iter());
                let remembered =
                    state.remembered.iter().filter(|entry| matches!(entry.0, Key::Cell(of, _) if of == *symbol));
                pending.extend(cells.chain(remembered.map(|entry| &entry.1)).map(|cell| (cell, depth + 1)));
            }
            _ => {}
        }
    }
    anchors.truncate(state.numbers.supply.effort.related);
    anchors
}

/// The latest symbols whose ranges differ between two branches, and so may be what they tested.
fn tested(a: &Numbers, b: &Numbers) -> Vec<Poly> {
    let differing =
        a.ranges.iter().rev().take(32).filter(|&&(symbol, range)| b.known(symbol).is_some_and(|other| other != range));
    differing.take(a.supply.effort.tested).map(|entry| entry.0.into()).collect()
}
