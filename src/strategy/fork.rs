//! A path under exploration, and how it splits at a branch.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Context, names};
use crate::job::meter::{self, cost};
use crate::job::{Branch, BranchKind, Event, Feasibility, Feature, NodeId, Side};
use crate::solver::{Answer, Effort};
use crate::term::{Model, PathCondition, Term};
use crate::vm::State;

#[derive(Clone)]
pub struct Path {
    pub state: State,
    /// Satisfies the path condition if `feasible`; otherwise only a hint.
    pub model: Model,
    pub feasible: bool,
    /// The first branch on this path that the solver could not settle.
    pub doubt: Option<Arc<Mutex<Doubt>>>,
    pub node: NodeId,
    pub parent: Option<NodeId>,
    /// The number of forks behind it.
    pub depth: u32,
    /// Whether it is due to be compared with the states explored, at the next loop head.
    pub compare: bool,
    /// How often it has used up its turn since its last fork.
    pub pauses: u32,
}

/// A side that may be infeasible. It is tried again as the work behind it grows, so that work is bounded.
pub struct Doubt {
    path: PathCondition,
    effort: Effort,
    visits: u64,
    answer: Answer,
}

/// How a branch is to be treated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    Checked,
    /// A side that must be taken is noted beside the path condition, not in it, so the path still merges.
    CheckedAside,
    /// Both sides are taken without a query, as they are about to be merged.
    Unchecked,
}

impl Path {
    pub fn root(cx: &mut Context) -> Box<Self> {
        let (state, model) = (cx.start.clone(), Model::default());
        Box::new(Self {
            state,
            model,
            feasible: true,
            doubt: None,
            node: cx.node(),
            parent: None,
            depth: 0,
            compare: false,
            pauses: 0,
        })
    }

    /// Counts work done behind a doubtful branch. False once that branch is known to be infeasible.
    pub fn visit(&mut self, cx: &mut Context) -> bool {
        let Some(shared) = self.doubt.clone() else { return true };
        let mut doubt = shared.lock();
        doubt.visits += 1;
        if matches!(doubt.answer, Answer::Unknown) && doubt.visits >= 16 << (2 * doubt.effort.0) {
            doubt.effort.0 += 1;
            doubt.answer = cx.settle(&doubt.path, &self.model, doubt.effort);
        }
        if let Answer::Sat(model) = &doubt.answer {
            (self.model, self.doubt) = (model.clone(), None);
        }
        !matches!(doubt.answer, Answer::Unsat)
    }

    /// Whether this path can go on with the condition true. `None` means that nobody asked.
    fn ask(&self, cx: &mut Context, condition: Term, manner: Manner) -> Option<Answer> {
        if self.feasible && cx.machine.terms.holds(&self.model, condition) {
            return Some(Answer::Sat(self.model.clone()));
        }
        if manner == Manner::Unchecked {
            return None;
        }
        let mut effort = Effort(0);
        loop {
            match cx.check(&self.state.path, condition, &self.model, self.feasible, effort) {
                Answer::Unknown if !cx.has(Feature::LazyBranches) && !cx.is_spent() => {
                    effort.0 = effort.0.saturating_add(1);
                }
                answer => return Some(answer),
            }
        }
    }

    /// Takes a side that is not known to be infeasible. False if it turns out so.
    fn enter(&mut self, cx: &mut Context, condition: Term, answer: Option<Answer>) -> bool {
        let consistent = self.state.path.assume(&mut cx.machine.terms, condition);
        self.learn(answer);
        consistent
    }

    fn learn(&mut self, answer: Option<Answer>) {
        self.feasible = matches!(answer, Some(Answer::Sat(_)));
        match answer {
            Some(Answer::Sat(model)) => (self.model, self.doubt) = (model, None),
            Some(answer) if self.doubt.is_none() => {
                let doubt = Doubt { path: self.state.path.clone(), effort: Effort(0), visits: 0, answer };
                self.doubt = Some(Arc::new(Mutex::new(doubt)));
            }
            _ => {}
        }
    }

    /// Keeps the inputs that satisfy the condition. False if there are none.
    pub fn assume(&mut self, cx: &mut Context, condition: Term) -> bool {
        let answer = self.ask(cx, condition, Manner::Checked);
        !matches!(answer, Some(Answer::Unsat)) && self.enter(cx, condition, answer)
    }

    /// The path on each side that may be feasible: the true one, then the false one.
    pub fn fork(
        mut self: Box<Self>,
        cx: &mut Context,
        condition: Term,
        kind: BranchKind,
        manner: Manner,
    ) -> [Option<Box<Self>>; 2] {
        let conditions = [condition, cx.machine.terms.not(condition)];
        let answers = conditions.map(|condition| self.ask(cx, condition, manner));
        let open = answers.each_ref().map(|answer| !matches!(answer, Some(Answer::Unsat)));
        let (id, parent, nodes) = (self.node, self.parent, [cx.node(), cx.node()]);
        let described = cx.events.is_some().then(|| {
            let text = meter::unmetered(|| names::describe(&cx.machine, &self.state, condition));
            (cx.location(&self.state).unwrap_or_default(), text)
        });
        let forks = open == [true, true];
        cx.statistics.branches += 1;
        meter::charge(cost::FORK + cost::HEAP_WORD * (self.state.stack_bytes() as u64 / 8));
        self.parent = Some(id);
        self.depth += u32::from(forks);
        self.pauses = if forks { 0 } else { self.pauses };
        let mut sides = match open {
            [true, true] => [Some(self.clone()), Some(self)],
            [true, false] => [Some(self), None],
            [false, open] => [None, open.then_some(self)],
        };
        for (index, answer) in answers.into_iter().enumerate() {
            sides[index].take_if(|side| {
                side.node = nodes[index];
                if !forks && manner == Manner::CheckedAside && kind == BranchKind::Program {
                    let (literal, positive) = cx.machine.terms.literal(conditions[index]);
                    side.state.implied.insert_mut(literal, positive);
                    side.learn(answer);
                    return false;
                }
                !side.enter(cx, conditions[index], answer)
            });
        }
        if let [Some(copy), Some(_)] = &mut sides {
            // What the two share is counted once.
            copy.state.heap.grown = 0;
        }
        if let Some((location, condition)) = described {
            let [when_true, when_false] = [0, 1].map(|index| {
                let feasibility = match &sides[index] {
                    Some(side) if side.feasible => Feasibility::Feasible,
                    Some(_) => Feasibility::Possible,
                    None => Feasibility::Infeasible,
                };
                Side { node: nodes[index], feasibility }
            });
            cx.emit(|_| Event::Branch(Branch { id, parent, location, kind, condition, when_true, when_false }));
        }
        sides
    }
}
