//! Solves a problem about strings as one about their lengths and cells, which needs no theory of strings.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::reduce::{LONGEST, Reduction, reads_text, stand_in};
use super::search::FILLER;
use crate::solver::lower::stated_bounds;
use crate::solver::{Answer, Effort};
use crate::term::text::{MAX_LENGTH, TextOp, float};
use crate::term::{ArrayValue, Const, Model, Op, Sort, Term, Terms};

/// Lengths to try in turn when a model's strings are long. None longer than the last is ever built.
const LENGTH_LIMITS: [i64; 3] = [64, 4096, 1 << 22];

/// How often a problem is solved again with the true text of the floats that a wrong model had.
const REFINEMENTS: usize = 2;

type Lengths = FxHashMap<Term, (i64, i64)>;

/// Solves a condition without strings, starting from a hint.
pub type Inner<'a> = dyn FnMut(&mut Terms, Term, &Model) -> Answer + 'a;

pub fn applies(terms: &Terms, conjuncts: &[Term]) -> bool {
    terms.post_order(conjuncts, |_| true).into_iter().any(|term| terms.sort(term) == Sort::Str)
}

/// `None` leaves the problem to the theory of strings.
pub fn solve(terms: &mut Terms, conjuncts: &[Term], hint: &Model, effort: Effort, inner: &mut Inner) -> Option<Answer> {
    let nodes = terms.post_order(conjuncts, |_| true);
    let is_free = |&term: &Term| terms.as_var(term).is_some_and(|variable| variable.sort == Sort::Str);
    let strings: Vec<Term> = nodes.iter().copied().filter(is_free).collect();
    let mut attempt = Attempt {
        lengths: lengths(terms, conjuncts, &nodes),
        terms,
        conjuncts,
        nodes,
        strings,
        hint,
        inner,
        lemmas: Vec::new(),
        refined: false,
    };
    let (mut answer, mut exact) = attempt.run()?;
    for _ in 0..REFINEMENTS + usize::from(effort.0) {
        if matches!(answer, Answer::Unknown) && std::mem::take(&mut attempt.refined) {
            (answer, exact) = attempt.run()?;
        }
    }
    if exact || !matches!(answer, Answer::Unknown) {
        return Some(answer);
    }
    // Short strings make every operation exact. Only a model means anything then.
    let constants = attempt.nodes.iter().filter(|&&node| !is_pattern(attempt.terms, &attempt.nodes, node));
    let spelt = constants.filter_map(|&node| attempt.terms.as_string(node)).map(|units| units.len() as i64).max();
    let room = spelt.unwrap_or(0).min(64) + (6 << effort.0.min(4));
    for string in &attempt.strings {
        let range = attempt.lengths.entry(*string).or_insert((0, MAX_LENGTH));
        range.1 = range.1.min((range.0 + room).min(LONGEST - 1).max(range.0));
    }
    Some(attempt.run()?.0).filter(|answer| matches!(answer, Answer::Sat(_)))
}

fn is_pattern(terms: &Terms, nodes: &[Term], term: Term) -> bool {
    let uses = |&node: &Term| terms.op(node) == Op::Text(TextOp::Matches) && terms.args(node)[1] == term;
    terms.as_string(term).is_some() && nodes.iter().any(uses)
}

/// The bounds on lengths that follow from the conjuncts. Those of free strings must then be asserted.
fn lengths(terms: &mut Terms, conjuncts: &[Term], nodes: &[Term]) -> Lengths {
    let (stated, mut lengths) = (stated_bounds(terms, conjuncts), Lengths::default());
    for &node in nodes {
        if terms.sort(node) == Sort::Str
            && let Some(&(lo, hi)) = stated.get(&terms.length(node))
        {
            lengths.insert(node, (lo.clamp(0, MAX_LENGTH), hi.clamp(0, MAX_LENGTH)));
        }
    }
    for &conjunct in conjuncts.iter().filter(|&&conjunct| reads_text(terms, conjunct)) {
        let &[a, b] = terms.args(conjunct) else { continue };
        for (string, other) in [(a, b), (b, a)].into_iter().filter(|pair| terms.as_var(pair.0).is_some()) {
            let known = |part| lengths.get(&part).copied().unwrap_or((0, MAX_LENGTH));
            let range = match terms.op(conjunct) {
                Op::Eq => Some(terms.length_range_given(other, &known)),
                Op::Text(TextOp::Matches) => terms
                    .as_string(other)
                    .and_then(|pattern| terms.regex(pattern))
                    .map(|regex| regex.tree.length_range()),
                _ => None,
            };
            let (old, new) = (known(string), range.unwrap_or((0, MAX_LENGTH)));
            lengths.insert(string, (old.0.max(new.0), old.1.min(new.1)));
        }
    }
    lengths
}

struct Attempt<'a, 'b> {
    terms: &'a mut Terms,
    conjuncts: &'a [Term],
    nodes: Vec<Term>,
    /// The variables that are strings.
    strings: Vec<Term>,
    lengths: Lengths,
    hint: &'a Model,
    inner: &'a mut Inner<'b>,
    /// Facts about single floats and their texts, and whether the last run added one.
    lemmas: Vec<Term>,
    refined: bool,
}

impl Attempt<'_, '_> {
    /// The answer under the current bounds, and whether they were enough for every operation that needs one.
    fn run(&mut self) -> Option<(Answer, bool)> {
        let mut conjuncts = [self.conjuncts, &self.lemmas].concat();
        for string in &self.strings {
            let (length, (lo, hi)) =
                (self.terms.length(*string), self.lengths.get(string).copied().unwrap_or((0, MAX_LENGTH)));
            conjuncts.extend([self.terms.at_least(length, lo.into()), self.terms.at_most(length, hi.into())]);
        }
        let mut reduction = Reduction::new(self.terms, &self.nodes, &self.lengths);
        let reduced = reduction.translate(&conjuncts)?;
        let (abstracted, bounded) = (reduction.abstracted, !reduction.unbounded);
        let (goal, cells) = self.separate_cells(&reduced);
        let hint = self.encode(&cells, &abstracted);
        let mut answer = (self.inner)(self.terms, goal, &hint);
        for limit in LENGTH_LIMITS {
            let short = self.no_longer_than(limit);
            match &answer {
                Answer::Sat(model) if !self.terms.holds(model, short) => {
                    let goal = self.terms.and(goal, short);
                    match (self.inner)(self.terms, goal, &hint) {
                        shorter @ Answer::Sat(_) => answer = shorter,
                        _ if limit == LENGTH_LIMITS[2] => return Some((Answer::Unknown, true)),
                        _ => {}
                    }
                }
                _ => break,
            }
        }
        let Answer::Sat(reduced) = answer else { return Some((answer, bounded)) };
        let mut model = self.decode(&reduced, &cells);
        if !self.accepts(&model) {
            self.refine(&model);
            self.repair(&mut model, &reduced, &cells, &abstracted);
        }
        Some((if self.accepts(&model) { Answer::Sat(model) } else { Answer::Unknown }, bounded))
    }

    fn accepts(&self, model: &Model) -> bool {
        self.conjuncts.iter().all(|&conjunct| self.terms.holds(model, conjunct))
    }

    fn length_variable(&mut self, string: Term) -> Term {
        let length = self.terms.length(string);
        stand_in(self.terms, length)
    }

    /// Whether no free string is more than `limit` longer than its least length, up to the longest that is built.
    fn no_longer_than(&mut self, limit: i64) -> Term {
        let checks = self.strings.clone().into_iter().map(|string| {
            let (length, least) = (self.length_variable(string), self.lengths.get(&string).map_or(0, |range| range.0));
            self.terms.is_within(length, 0, (least + limit).min(LENGTH_LIMITS[2]) as u32)
        });
        let checks: Vec<Term> = checks.collect();
        self.terms.all(&checks)
    }

    /// Gives each cell a variable of its own where a string is read at constant indices only, so that the
    /// problem falls apart into slices. Returns the whole condition, and the cells with their indices by array.
    fn separate_cells(&mut self, reduced: &[Term]) -> (Term, Cells) {
        let texts = self.nodes.iter().copied().filter(|&node| self.terms.sort(node) == Sort::Str).collect::<Vec<_>>();
        let mut cells: Cells = texts.into_iter().map(|text| (stand_in(self.terms, text), Some(Vec::new()))).collect();
        for read in self.terms.post_order(reduced, |_| true) {
            let Some([array, index]) = self.terms.matches(read, Op::Select) else { continue };
            let Some(reads) = cells.get_mut(&array) else { continue };
            match (self.terms.as_bits(index), &mut *reads) {
                (Some(index), Some(reads)) => reads.push((index as usize, read)),
                _ => *reads = None,
            }
        }
        let mut renamed = FxHashMap::default();
        for (_, read) in cells.values_mut().flatten().flatten() {
            let variable = stand_in(self.terms, *read);
            renamed.insert(std::mem::replace(read, variable), variable);
        }
        let conditions: Vec<Term> =
            reduced.iter().map(|&condition| self.terms.substitute(condition, &mut renamed)).collect();
        (self.terms.all(&conditions), cells)
    }

    /// The hint, with values for the variables that stand in.
    fn encode(&mut self, cells: &Cells, abstracted: &[Term]) -> Model {
        let mut model = self.hint.clone();
        let mut set = |terms: &Terms, variable, value| {
            if let Some(variable) = terms.as_var(variable) {
                model.set(variable.id, value);
            }
        };
        for string in self.strings.clone() {
            let (value, length, array) =
                (self.terms.eval(self.hint, string), self.length_variable(string), stand_in(self.terms, string));
            let unit = |index: usize| Const::bv(16, value.as_str().get(index).copied().unwrap_or(FILLER).into());
            set(self.terms, length, Const::bv(32, value.as_str().len() as i64));
            if let Some(reads) = &cells[&array] {
                reads.iter().for_each(|&(index, cell)| set(self.terms, cell, unit(index)));
            } else {
                let mut contents = ArrayValue::filled(unit(usize::MAX));
                (0..value.as_str().len().min(LONGEST as usize))
                    .for_each(|index| contents.set(index as u32, unit(index)));
                set(self.terms, array, Const::Array(Arc::new(contents)));
            }
        }
        for &term in abstracted.iter().filter(|term| self.nodes.contains(term)) {
            let variable = stand_in(self.terms, term);
            set(self.terms, variable, self.terms.eval(self.hint, term));
        }
        model
    }

    /// The units that a reduced model gives a free string or a float's text.
    fn spell(&mut self, string: Term, reduced: &Model, cells: &Cells) -> Vec<u16> {
        let (length, array) = (self.length_variable(string), stand_in(self.terms, string));
        let mut units = self.terms.eval(self.hint, string).as_str().to_vec();
        units.resize(self.terms.eval(reduced, length).bits() as usize, FILLER);
        if let Some(reads) = &cells[&array] {
            for &(index, cell) in reads {
                units.get_mut(index).into_iter().for_each(|unit| *unit = self.terms.eval(reduced, cell).bits() as u16);
            }
        } else {
            let contents = self.terms.eval(reduced, array);
            (0..).zip(&mut units).for_each(|(index, unit)| *unit = contents.as_array().get(index).bits() as u16);
        }
        units
    }

    fn decode(&mut self, reduced: &Model, cells: &Cells) -> Model {
        let mut model = self.hint.clone();
        for node in self.nodes.clone() {
            let Some(variable) = self.terms.as_var(node) else { continue };
            let value = match variable.sort {
                Sort::Str => Const::Str(self.spell(node, reduced, cells).into()),
                sort => reduced.get(variable.id, sort),
            };
            model.set(variable.id, value);
        }
        model
    }

    /// States what each float in a model prints as, and what each string parses to.
    fn refine(&mut self, model: &Model) {
        for &node in &self.nodes {
            let terms = &mut *self.terms;
            let Op::Text(TextOp::Decimal | TextOp::HexFloat | TextOp::ParseFloat(_)) = terms.op(node) else { continue };
            let argument = terms.args(node)[0];
            let given = terms.constant(&terms.eval(model, argument));
            // Without the oracle this stays a term, as the evaluator's text is only a guess.
            let result = terms.apply(terms.op(node), terms.sort(node), &[given]);
            if !terms.is_const(result) {
                continue;
            }
            // An equality of the text would be inverted back into one of the float.
            let pairs = match terms.as_string(result).map(|units| units.len()) {
                Some(count) => {
                    let lengths = (terms.length(node), terms.length(result));
                    terms.cells(node, count).into_iter().zip(terms.cells(result, count)).chain([lengths]).collect()
                }
                None => vec![(node, result)],
            };
            let same: Vec<Term> = pairs.into_iter().map(|(a, b)| terms.eq(a, b)).collect();
            let (this_argument, this_result) = (terms.eq(argument, given), terms.all(&same));
            self.lemmas.push(terms.implies(this_argument, this_result));
            self.refined = true;
        }
    }

    /// Where the solver chose both a number and its text, makes the one that is a variable follow the other.
    fn repair(&mut self, model: &mut Model, reduced: &Model, cells: &Cells, abstracted: &[Term]) {
        for node in self.nodes.clone() {
            let (Op::Text(op), Some(&argument)) = (self.terms.op(node), self.terms.args(node).first()) else {
                continue;
            };
            let Some(variable) = self.terms.as_var(argument) else { continue };
            if matches!(op, TextOp::Decimal | TextOp::HexFloat) {
                let bits = float::parse(variable.sort, &self.spell(node, reduced, cells));
                bits.into_iter().for_each(|bits| model.set(variable.id, Const::scalar(variable.sort, bits)));
            } else if abstracted.contains(&node) {
                let chosen = stand_in(self.terms, node);
                let bits = self.terms.eval(reduced, chosen).bits();
                let units = match op {
                    TextOp::ParseFloat(sort) => float::shortest(sort, bits),
                    TextOp::ParseNumber(notation, width) => notation.format(notation.value(Sort::Bv(width), bits)),
                    _ => continue,
                };
                model.set(variable.id, Const::Str(units.into()));
            }
        }
    }
}

/// By the array that stands for a string: its cells with their indices, or `None` if it stays an array.
type Cells = FxHashMap<Term, Option<Vec<(usize, Term)>>>;
