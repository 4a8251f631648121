//! Runs the analysis in the open world, to prove a method or to survey one.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Clause, Invariants, Open, Purpose, Reach, Survey};
use crate::job::{Assumptions, Deadline, Invariant};
use crate::program::{FieldId, MethodId};
use crate::prove::analysis::analyser::{Analyser, Precision, Stop};
use crate::prove::analysis::{Goal, THOROUGH, invariants};
use crate::prove::usage::Usage;

/// Every field of an input is remembered, so a state needs more room than in a closed program.
const MOST_REMEMBERED: usize = 96;
const PLACES_SHOWN: usize = 5;
const SURVEY: Precision = Precision { effort: THOROUGH, budget: 400_000, paths: 6, unrolling: 0, careful_loops: true };

pub struct Proved {
    pub loops: Vec<Invariant>,
    pub clauses: Vec<Clause>,
    /// The fields of inputs that were used.
    pub fields: Vec<FieldId>,
    pub assumptions: Assumptions,
    pub may_return: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The property may be violated at this stack, in a state that may not be reachable.
    #[error("it may fail in {}", .0.join(" in "))]
    Unproved(Vec<String>),
    /// The method does something that the analysis cannot account for.
    #[error("{0}")]
    Declined(String),
    #[error("it takes too much work")]
    Budget,
}

fn analyser<'p>(goal: &'p Goal, precision: Precision, deadline: &'p Deadline, open: Open<'p>) -> Analyser<'p> {
    let mut analyser = Analyser::new(goal, precision, deadline);
    analyser.supply.most_remembered.set(MOST_REMEMBERED);
    analyser.open = Some(open);
    analyser
}

/// Proves the goal's entry, which is any method, for all that a client can bring about.
pub fn prove<'p>(
    goal: &'p Goal,
    usage: &'p Usage<'p>,
    invariants: Invariants<'p>,
    precision: Precision,
    deadline: &'p Deadline,
) -> Result<Proved, Failure> {
    let mut analyser = analyser(goal, precision, deadline, Open::new(usage, Purpose::Proof(invariants), Vec::new()));
    let outcome = analyser.prove_openly(goal.entry);
    let may_return = match outcome {
        _ if analyser.has_violation() => {
            let own = analyser.world().violation.iter().map(|site| goal.program.location(site.method, site.pc));
            let places = own
                .filter(|at| !at.class.ends_with(".Abstract"))
                .map(|at| format!("{}.{}:{}", at.class, at.method, at.line));
            return Err(Failure::Unproved(places.take(PLACES_SHOWN).collect()));
        }
        Err(Stop::Declined(cause)) => return Err(Failure::Declined(cause)),
        Err(Stop::Budget | Stop::Restart) => return Err(Failure::Budget),
        Ok(may_return) => may_return,
    };
    let (loops, mut assumptions) = (invariants::describe(&goal.program, &analyser.notes), analyser.assumptions());
    assumptions.extend(analyser.assumed_by_classes());
    let open = analyser.world();
    assumptions.append(&mut open.assumptions.take());
    Ok(Proved {
        loops,
        clauses: open.clauses.clone(),
        fields: open.cells.keys().copied().collect(),
        assumptions,
        may_return,
    })
}

impl Analyser<'_> {
    /// Jobs share the program, so its loaded classes say nothing of this proof.
    fn assumed_by_classes(&self) -> Assumptions {
        let methods = self.calls.iter().flat_map(|&(caller, _, callee)| [caller, callee]).chain(self.world().root);
        let classes: FxHashSet<_> = methods.map(|method| method.class).filter(|class| class.is_user()).collect();
        classes.into_iter().flat_map(|class| self.program.class(class).assumptions()).collect()
    }
}

pub struct Surveyor<'p> {
    goal: &'p Goal,
    usage: &'p Usage<'p>,
    deadline: &'p Deadline,
    work: u64,
    /// For the roots that have taken too much work.
    reaches: FxHashMap<MethodId, Reach>,
    /// What the surveys so far rest on.
    pub assumptions: Assumptions,
}

impl<'p> Surveyor<'p> {
    pub fn new(goal: &'p Goal, usage: &'p Usage<'p>, deadline: &'p Deadline) -> Self {
        Self { goal, usage, deadline, work: 0, reaches: FxHashMap::default(), assumptions: Assumptions::new() }
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// Which of the clauses a method may break, if they hold when it begins. `None` if it cannot be followed.
    pub fn survey(&mut self, root: MethodId, clauses: Vec<Clause>, inlined: FxHashSet<MethodId>) -> Option<Survey> {
        // The methods of a class tend to share their costly callees.
        let usual = if self.reaches.is_empty() { Reach::Far } else { Reach::Helpers };
        let reach = self.reaches.get(&root).copied().unwrap_or(usual);
        let purpose = Purpose::Survey(Survey { reach, inlined: inlined.clone(), ..Survey::default() });
        let mut analyser = analyser(self.goal, SURVEY, self.deadline, Open::new(self.usage, purpose, clauses.clone()));
        let outcome = analyser.survey(root);
        self.work += analyser.supply.spent();
        tracing::trace!(work = analyser.supply.spent(), "{} is surveyed", self.goal.program.describe(root));
        match (&outcome, reach.shorter()) {
            (Err(Stop::Declined(cause)), _) => tracing::debug!("a survey declines: {cause}"),
            (Err(Stop::Budget), Some(shorter)) if !self.deadline.passed() => {
                self.reaches.insert(root, shorter);
                return self.survey(root, clauses, inlined);
            }
            _ => {}
        }
        self.assumptions.append(&mut analyser.world().assumptions.take());
        self.assumptions.extend(analyser.assumed_by_classes());
        outcome.ok().and_then(|()| analyser.survey_mut().map(std::mem::take))
    }
}
