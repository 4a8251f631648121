//! The job's recent models, one of which often satisfies a sibling path too.

use std::collections::VecDeque;

use super::chain::{Layer, Problem};
use super::{Answer, Stats};
use crate::term::Model;

const CAPACITY: usize = 4;

#[derive(Default)]
pub struct KnownModels {
    recent: VecDeque<Model>,
}

impl Layer for KnownModels {
    fn solve(&mut self, problem: &Problem, _: &mut Stats) -> Option<Answer> {
        let known = self.recent.iter().find(|model| problem.accepts(model))?;
        let mut model = problem.hint.clone();
        for variable in problem.terms.variables(problem.conjuncts) {
            model.set(variable.id, known.get(variable.id, variable.sort));
        }
        Some(Answer::Sat(model))
    }

    fn learn(&mut self, _: &Problem, answer: &Answer) {
        if let Answer::Sat(model) = answer {
            self.recent.truncate(CAPACITY - 1);
            self.recent.push_front(model.clone());
        }
    }
}
