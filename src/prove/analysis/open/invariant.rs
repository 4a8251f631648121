//! Assumes and checks the clauses of class invariants.
//!
//! A write *unsettles* the clauses that mention the field, for that object, until they are proved of it again. While a
//! clause is unsettled for one object it is assumed of none, since any other reference may be to the same object.

use super::inputs::Home;
use super::{Clause, Linear, Purpose, Term};
use crate::job::Assumption;
use crate::program::{ClassId, Field, FieldId};
use crate::prove::analysis::analyser::{Analyser, Step};
use crate::prove::analysis::domain::{AbstractState, Mark, Poly, Range, Value};

/// A lower bound that says nothing.
const NO_BOUND: i128 = -(1 << 100);

impl<'p> Analyser<'p> {
    pub(super) fn load_invariant(&mut self, class: ClassId) -> Step {
        let is_new = class.is_user() && !self.program.class(class).hidden && self.world_mut().classes.insert(class);
        if let (true, &Purpose::Proof(invariants)) = (is_new, &self.world().purpose) {
            self.world_mut().clauses.extend(invariants(class));
        }
        self.tick()
    }

    fn clause_indices(&self, chosen: impl Fn(&Clause) -> bool) -> Vec<usize> {
        let clauses = &self.world().clauses;
        self.supply.spend(clauses.len() / 8);
        (0..clauses.len()).filter(|&index| chosen(&clauses[index])).collect()
    }

    fn is_trusted(state: &AbstractState, index: usize) -> bool {
        let doubts = |mark: &Mark| matches!(*mark, Mark::Unsettled { clause, .. } if clause == index);
        !state.marks.iter().any(|mark| *mark == Mark::Disordered || doubts(mark))
    }

    /// Reads the fields that the invariant relates to `field`, and assumes it. False if it cannot hold.
    pub(super) fn assume_invariant(&mut self, state: &mut AbstractState, owner: &Value, field: &Field) -> Step<bool> {
        self.load_invariant(field.id.class)?;
        if self.clause_indices(|clause| clause.mentions(field.id)).is_empty() {
            return Ok(true);
        }
        self.rely_on(Assumption::NoReflectiveWrites);
        let program = self.program;
        let is_beside =
            |other: FieldId| other.class == field.id.class && program.field(other).is_static() == field.is_static();
        let indices = self.clause_indices(|clause| clause.fields().all(is_beside));
        let clauses: Vec<_> = indices.into_iter().map(|index| (index, self.world().clauses[index].clone())).collect();
        if clauses.iter().flat_map(|it| it.1.fields()).all(|it| self.is_remembered(state, owner, program.field(it))) {
            return Ok(true);
        }
        for (index, clause) in clauses {
            self.tick()?;
            let holds = match clause {
                _ if !Self::is_trusted(state, index) => true,
                Clause::NonNull { field, when } => {
                    let value = self.field_value(state, owner, program.field(field))?;
                    when.is_some() || state.restrict(&value, false, |_| true)
                }
                Clause::Holds(linear) => {
                    let sum = self.sum(state, owner, &linear)?;
                    sum.terms.len() > 1 && state.numbers.proves(&sum) || state.numbers.assume(sum)
                }
            };
            if !holds {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn is_known_non_null(&mut self, state: &mut AbstractState, owner: &Value, field: &Field) -> Step<bool> {
        for index in self.clause_indices(|it| matches!(it, Clause::NonNull { field: own, .. } if *own == field.id)) {
            if let Clause::NonNull { when, .. } = self.world().clauses[index].clone()
                && Self::is_trusted(state, index)
            {
                let condition = when.map(|when| self.sum(state, owner, &when)).transpose()?;
                if condition.is_none_or(|condition| state.numbers.proves(&condition)) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn sum(&mut self, state: &mut AbstractState, owner: &Value, linear: &Linear) -> Step<Poly> {
        let mut sum = Poly::of(linear.constant);
        for &(term, weight) in &linear.terms {
            sum = sum.combine(1, &self.term(state, owner, term)?, weight);
        }
        Ok(sum)
    }

    fn term(&mut self, state: &mut AbstractState, owner: &Value, term: Term) -> Step<Poly> {
        let field = self.program.field(term.field());
        let value = self.field_value(state, owner, field)?;
        let target = state.target(&value).unwrap_or_default();
        match term {
            Term::Value(_) => self.as_integer(state, value, Range::of(field.storage)),
            _ if target.objects.is_empty() => Ok(Poly::of(0)),
            // A literal has its length whether or not the reference is null.
            _ if target.null && target.single().is_some() => Ok(state.numbers.fresh(Range::LENGTH)),
            Term::Length(_) => self.length(state, &value),
            Term::Size(_) => self.size(state, &value),
        }
    }

    pub(super) fn unsettle(&mut self, state: &mut AbstractState, owner: &Value, chosen: impl Fn(&Clause) -> bool) {
        let object = if let Value::Ref(symbol) = *owner { Some(symbol) } else { None };
        self.clause_indices(chosen).into_iter().for_each(|clause| state.add_mark(Mark::Unsettled { clause, object }));
    }

    /// Unsettles what the owner of a collection says of its size.
    pub(super) fn unsettle_owner(&mut self, state: &mut AbstractState, container: &Value) -> Step {
        for object in self.target(state, container)?.objects {
            let Some(Home::Field(field)) = self.input_of(object).map(|input| input.home) else { continue };
            let cell = self.cell_of(self.program.field(field));
            let owner = state.holders(cell, container).first().map_or(Value::Unknown, |&owner| Value::Ref(owner));
            self.unsettle(state, &owner, |clause| clause.terms().any(|term| term == Term::Size(field)));
        }
        Ok(())
    }

    /// How far a clause is from holding: it holds if this lower bound is not negative.
    fn margin(&mut self, state: &mut AbstractState, owner: &Value, index: usize) -> Step<i128> {
        self.tick()?;
        match self.world().clauses[index].clone() {
            Clause::Holds(linear) => {
                let sum = self.sum(state, owner, &linear)?;
                Ok(state.numbers.least(&sum))
            }
            Clause::NonNull { field, when } => {
                let value = self.field_value(state, owner, self.program.field(field))?;
                let condition = when.map(|when| self.sum(state, owner, &when)).transpose()?;
                let holds = state.target(&value).is_some_and(|target| !target.null)
                    || condition.is_some_and(|condition| state.numbers.proves(&(-&condition - 1)));
                Ok(if holds { 0 } else { NO_BOUND })
            }
        }
    }

    /// Takes away the marks of the clauses that hold again.
    pub(super) fn settle(&mut self, state: &mut AbstractState) -> Step {
        for mark in state.marks.clone() {
            if let Mark::Unsettled { clause, object: Some(object) } = mark
                && self.margin(state, &Value::Ref(object), clause)? >= 0
            {
                state.marks.retain(|other| *other != mark);
            }
        }
        Ok(())
    }

    /// Checks that every invariant holds, as it must where other code takes over. A survey notes what does not.
    pub(super) fn require_invariants(&mut self, state: &mut AbstractState) -> Step {
        let mut broken = Vec::new();
        for mark in state.marks.clone() {
            match mark {
                Mark::Unsettled { clause, object } => {
                    let margin = object.map(|object| self.margin(state, &Value::Ref(object), clause)).transpose()?;
                    broken.extend(Some((clause, margin.unwrap_or(NO_BOUND))).filter(|it| it.1 < 0));
                }
                Mark::Disordered if !self.world().clauses.is_empty() => {
                    return self.decline("an exception may have left an object disordered");
                }
                Mark::Disordered | Mark::Polluted => {}
            }
        }
        state.marks.retain(|mark| !matches!(mark, Mark::Unsettled { .. }));
        let Some(survey) = self.survey_mut() else {
            return if broken.is_empty() {
                Ok(())
            } else {
                self.decline("an invariant may not hold where other code runs")
            };
        };
        for (clause, margin) in broken {
            survey.broken.entry(clause).and_modify(|known| *known = margin.min(*known)).or_insert(margin);
        }
        Ok(())
    }
}
