//! A program as Horn clauses: one predicate for each place where paths are cut, and one clause for each path between.
//!
//! A predicate speaks of its parameters and of older variables, which keep their values from clause to clause.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::snapshot::Place;
use crate::job::Location;
use crate::term::{Model, PathCondition, Sort, Term, Terms};

/// The variable that stands for every index in a fact about the elements of an array.
pub const INDEX: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PredicateId(pub usize);

impl PredicateId {
    pub const START: Self = Self(0);

    /// What holds whenever a path reaches a node.
    pub fn at(node: usize) -> Self {
        Self(2 * node)
    }

    /// What holds when the method that a node enters has returned.
    pub fn after(node: usize) -> Self {
        Self(2 * node + 1)
    }

    pub fn node(self) -> usize {
        self.0 / 2
    }

    pub fn is_summary(self) -> bool {
        self.0 % 2 == 1
    }
}

#[derive(Clone)]
pub struct Parameter {
    pub variable: Term,
    /// Its value on the first arrival; in a summary, the parameter that holds its value before the call.
    pub initial: Option<Term>,
    /// Whether it is something that a call leaves behind.
    pub is_output: bool,
}

#[derive(Clone, Default)]
pub struct Predicate {
    pub parameters: Vec<Parameter>,
    /// The symbolic values in the state that are no parameters.
    pub fixed: Vec<Term>,
    /// The lengths of the strings among the parameters. A summary has them as `fixed`.
    pub lengths: Vec<Term>,
    /// The arrays in the state that are terms, each with its length.
    pub arrays: Vec<(Term, Term)>,
    /// Conditions that held on some arrivals but were not seen to hold on all.
    pub hunches: Vec<Term>,
    /// It may speak of the variables below this id, and of no others: paths from here give those new meanings.
    pub variables: u32,
    /// What the program calls the terms.
    pub names: Vec<(Term, String)>,
    /// Where its facts hold on every visit, if there is such a place.
    pub location: Option<Location>,
    /// For a ranking function: the numbers in the state and the lengths of its strings, and which of them are parameters.
    pub numbers: Vec<(Place, Term)>,
    pub moving: Vec<Place>,
    /// Whether a run may come here without end and break no property: at a client's loop, or with two versions at theirs.
    pub may_recur: bool,
}

impl Predicate {
    pub fn number(&self, place: Place) -> Option<Term> {
        self.numbers.iter().find(|number| number.0 == place).map(|number| number.1)
    }

    pub fn may_mention(&self, terms: &Terms, term: Term) -> bool {
        terms.variables(&[term]).iter().all(|variable| variable.id < self.variables || variable.id == INDEX)
    }

    pub fn is_parameter(&self, term: Term) -> bool {
        self.parameters.iter().any(|parameter| parameter.variable == term)
    }

    pub fn depends_on_parameters(&self, terms: &Terms, term: Term) -> bool {
        terms.post_order(&[term], |term| terms.has_variables(term)).into_iter().any(|term| self.is_parameter(term))
    }
}

/// A predicate with a term for each of its parameters.
#[derive(Clone, PartialEq, Eq)]
pub struct Atom {
    pub predicate: PredicateId,
    pub arguments: Arc<[Term]>,
}

#[derive(Clone)]
pub struct Call {
    pub summary: Atom,
    /// What the path had decided before the call.
    pub guard: Vec<Term>,
}

/// If the premises and the path condition hold, so does the head. Without a head, they must never hold.
pub struct Clause {
    pub source: PredicateId,
    pub premises: Vec<Atom>,
    /// The premises that this path added, in order.
    pub calls: Vec<Call>,
    pub path: PathCondition,
    /// The conjuncts that this path added.
    pub guard: Vec<Term>,
    pub head: Option<Atom>,
    /// Whether the head is the entry of a method, from which the path does not come back.
    pub enters_call: bool,
    pub hint: Model,
}

pub struct System {
    pub predicates: Vec<Predicate>,
    pub clauses: Vec<Clause>,
    /// Whether some path returns normally from the entry.
    pub may_return: bool,
}

impl System {
    pub fn predicate(&self, id: PredicateId) -> &Predicate {
        &self.predicates[id.0]
    }

    /// The predicates that some clause concludes.
    pub fn concluded(&self) -> Vec<PredicateId> {
        let mut ids: Vec<_> = self.clauses.iter().filter_map(|clause| Some(clause.head.as_ref()?.predicate)).collect();
        ids.sort();
        ids.dedup();
        ids
    }

    pub fn from(&self, source: PredicateId) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().filter(move |clause| clause.source == source)
    }

    /// The substitution that turns a fact about the predicate into one about the atom's arguments.
    pub fn binding(&self, atom: &Atom) -> FxHashMap<Term, Term> {
        let parameters = self.predicate(atom.predicate).parameters.iter().map(|parameter| parameter.variable);
        parameters.zip(atom.arguments.iter().copied()).collect()
    }

    /// The model in which the predicate's parameters have the values of the atom's arguments.
    pub fn bind(&self, terms: &Terms, atom: &Atom, model: &Model) -> Model {
        let mut bound = model.clone();
        for (parameter, &argument) in self.predicate(atom.predicate).parameters.iter().zip(&*atom.arguments) {
            if let Some(variable) = terms.as_var(parameter.variable).filter(|_| argument != parameter.variable) {
                bound.set(variable.id, terms.eval(model, argument));
            }
        }
        bound
    }
}

pub fn index(terms: &mut Terms) -> Term {
    terms.var(INDEX, Sort::INT)
}

pub fn is_quantified(terms: &Terms, fact: Term) -> bool {
    terms.variables(&[fact]).iter().any(|variable| variable.id == INDEX)
}

pub fn replace(terms: &mut Terms, term: Term, from: Term, to: Term) -> Term {
    // Unlike `substitute`, this also finds a constant.
    terms.rewrite(term, &mut FxHashMap::from_iter([(from, to)]), |_, _| None)
}
