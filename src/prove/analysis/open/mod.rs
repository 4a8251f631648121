//! The analysis in an open world: of a method whose receiver, arguments and static state are any that a client can
//! bring about. `docs/objects.md` describes it.
//!
//! Objects that the method makes are *local*, and are tracked as in a closed program. All others are *inputs*, whose
//! fields get a value when they are first read. A local object that an input or unseen code gets hold of is
//! *published*: it becomes an input, so no input ever refers to a local object.

mod apart;
mod arrays;
mod clause;
mod contracts;
mod dispatch;
mod fields;
mod inputs;
mod invariant;
mod primitives;
mod publish;
mod reach;
mod roots;
mod run;
mod self_contained;
mod statics;
mod strangers;
mod summaries;

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::apart::Effect;
use self::apart::Obligation;
pub use self::clause::{Clause, Linear, Term};
pub use self::fields::Access;
pub use self::inputs::Input;
use self::reach::Reach;
pub use self::run::{Failure, Surveyor, prove};
use super::analyser::Analyser;
use super::domain::Value;
use crate::job::{Assumption, Assumptions};
use crate::program::{ClassId, FieldId, MethodId, Site};
use crate::prove::usage::Usage;

/// Gives the clauses that hold of a class.
pub type Invariants<'p> = &'p dyn Fn(ClassId) -> Vec<Clause>;

pub enum Purpose<'p> {
    /// To show that nothing fails. Code that cannot be followed ends the attempt.
    Proof(Invariants<'p>),
    /// To see which clauses a method may break. Code that cannot be followed may do anything.
    Survey(Survey),
}

#[derive(Default)]
pub struct Survey {
    reach: Reach,
    /// The methods that are only surveyed as part of their callers.
    pub inlined: FxHashSet<MethodId>,
    /// Those of them that could not be followed.
    pub missed: Vec<MethodId>,
    /// The clauses that may be broken, each with a lower bound on its sum.
    pub broken: FxHashMap<usize, i128>,
}

pub struct Open<'p> {
    usage: &'p Usage<'p>,
    pub purpose: Purpose<'p>,
    /// The clauses that are relied on, or in a survey tested.
    pub clauses: Vec<Clause>,
    /// The classes whose clauses have been added.
    classes: FxHashSet<ClassId>,
    /// The reference whose fields are all the static ones.
    statics: Value,
    /// The method that the analysis has begun with.
    root: Option<MethodId>,
    /// While a call is proved apart, the two outermost frames that it was made under, the entry's last.
    pub outer: Vec<Site>,
    /// The cell under which each field of an input is remembered.
    cells: FxHashMap<FieldId, usize>,
    /// The calls that are proved apart from their callers.
    obligations: Vec<Obligation>,
    effects: FxHashSet<Effect>,
    /// The stack at the first place where the property may be violated.
    violation: Vec<Site>,
    summaries: FxHashMap<(ClassId, MethodId), Option<MethodId>>,
    pub assumptions: RefCell<Assumptions>,
}

impl<'p> Open<'p> {
    pub fn new(usage: &'p Usage<'p>, purpose: Purpose<'p>, clauses: Vec<Clause>) -> Self {
        let (classes, statics, root, outer, cells, obligations, effects, violation, summaries, assumptions) =
            Default::default();
        Self {
            usage,
            purpose,
            clauses,
            classes,
            statics,
            root,
            outer,
            cells,
            obligations,
            effects,
            violation,
            summaries,
            assumptions,
        }
    }
}

impl<'p> Analyser<'p> {
    pub fn is_open_world(&self) -> bool {
        self.open.is_some()
    }

    fn world(&self) -> &Open<'p> {
        self.open.as_ref().expect("only the open world has inputs")
    }

    fn world_mut(&mut self) -> &mut Open<'p> {
        self.open.as_mut().expect("only the open world has inputs")
    }

    fn usage(&self) -> &'p Usage<'p> {
        let usage = self.world().usage;
        self.supply.spend(usage.take_work() as usize);
        usage
    }

    pub fn is_surveying(&self) -> bool {
        matches!(self.open, Some(Open { purpose: Purpose::Survey(_), .. }))
    }

    fn survey_mut(&mut self) -> Option<&mut Survey> {
        if let Purpose::Survey(survey) = &mut self.open.as_mut()?.purpose { Some(survey) } else { None }
    }

    pub fn note_violation(&mut self) {
        if self.open.as_ref().is_some_and(|open| open.violation.is_empty()) {
            self.world_mut().violation = self.sites_on_stack();
        }
    }

    fn rely_on(&self, assumption: Assumption) {
        self.world().assumptions.borrow_mut().insert(assumption);
    }

    /// Whether a class is at or below the JDK's class of that name.
    fn extends(&self, class: ClassId, name: &str) -> bool {
        self.program.load(name).is_ok_and(|parent| self.program.is_subtype(class, parent))
    }
}
