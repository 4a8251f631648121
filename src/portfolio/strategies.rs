//! The table of strategies: where each runs, from when, and with what share of the work.

use crate::entry::Coverage;
use crate::job::{Feature, Property, Work};
use crate::prove::analysis::{Analysis, Tier};
use crate::prove::confinement::Confinement;
use crate::prove::endless::EndlessRuns;
use crate::prove::induction::Induction;
use crate::prove::objects::Objects;
use crate::prove::unaffected::Unaffected;
use crate::search::{Fuzzer, PathSearch};
use crate::strategy::{Context, Strategy};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneId {
    /// Settles most jobs before the second begins.
    First,
    /// May move to the core of an idle worker.
    Second,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Prover,
    /// A prover that has nothing to add until a path meets a method with a summary.
    SummaryProver,
    /// Of no use once the paths are covered.
    Search,
    /// Like the fuzzer, also of no use while the program has only one path.
    SecondSearch,
    Fuzzer,
    /// Of use while a search has left it inputs on which a run may never end.
    Examiner,
}

/// The runs that a strategy looks at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// Those of the entry's launcher: a `main`, or the calls that its driver makes.
    Driver,
    /// Those of the entry on anything that any client can bring about.
    AllClients,
}

pub struct Row {
    pub lane: LaneId,
    /// The job's work before which it gets no turn, unless nothing else is left.
    pub start: Work,
    pub weight: u64,
    pub role: Role,
    pub scope: Scope,
    pub is_wanted: fn(&Context) -> bool,
    pub make: fn() -> Box<dyn Strategy>,
}

pub const STRATEGIES: &[Row] = &[
    Row {
        lane: LaneId::First,
        start: Work::ZERO,
        weight: 1,
        role: Role::Prover,
        scope: Scope::AllClients,
        is_wanted: |cx| cx.spec.property == Property::SameBehaviour && cx.has(Feature::StaticAnalysis),
        make: || Box::new(Unaffected),
    },
    Row {
        lane: LaneId::First,
        start: Work::ZERO,
        weight: 2,
        role: Role::Examiner,
        scope: Scope::Driver,
        is_wanted: |cx| cx.spec.property.is_about_ending() && cx.has(Feature::Induction),
        make: || Box::new(EndlessRuns::default()),
    },
    Row {
        lane: LaneId::First,
        start: Work::ZERO,
        weight: 1,
        role: Role::Prover,
        scope: Scope::AllClients,
        is_wanted: |cx| cx.spec.property == Property::ThreadSafe && cx.has(Feature::StaticAnalysis),
        make: || Box::new(Confinement),
    },
    Row {
        lane: LaneId::First,
        start: Work::ZERO,
        weight: 4,
        role: Role::Prover,
        scope: Scope::AllClients,
        is_wanted: |cx| cx.has(Feature::ClassInvariants) && can_analyse(cx) && cx.entry.client.is_some(),
        make: || Box::new(Objects::default()),
    },
    Row {
        lane: LaneId::First,
        start: Work::ZERO,
        weight: 1,
        role: Role::Prover,
        scope: Scope::Driver,
        is_wanted: analyses,
        make: || Box::new(Analysis::new(Tier::Quick)),
    },
    Row {
        lane: LaneId::First,
        start: Work::ZERO,
        weight: 4,
        role: Role::Search,
        scope: Scope::Driver,
        is_wanted: |cx| cx.has(Feature::Exploration),
        make: || Box::new(PathSearch::new(false)),
    },
    Row {
        lane: LaneId::First,
        start: Work::millis(10),
        weight: 1,
        role: Role::Fuzzer,
        scope: Scope::Driver,
        is_wanted: |cx| fuzzes(cx) && !relies_on_fuzzing(cx),
        make: || Box::new(Fuzzer::new()),
    },
    Row {
        lane: LaneId::First,
        start: Work::millis(10),
        weight: 4,
        role: Role::Fuzzer,
        scope: Scope::Driver,
        is_wanted: |cx| fuzzes(cx) && relies_on_fuzzing(cx),
        make: || Box::new(Fuzzer::new()),
    },
    Row {
        lane: LaneId::First,
        start: Work::millis(60),
        weight: 1,
        role: Role::Prover,
        scope: Scope::Driver,
        is_wanted: |cx| analyses(cx) && is_covered(cx),
        make: || Box::new(Analysis::new(Tier::Thorough)),
    },
    // It knows less of a whole program than the analysis above, but takes a collection of any size in one step.
    Row {
        lane: LaneId::First,
        start: Work::millis(150),
        weight: 2,
        role: Role::Prover,
        scope: Scope::AllClients,
        is_wanted: |cx| cx.has(Feature::ClassInvariants) && analyses(cx) && is_static_main(cx),
        make: || Box::new(Objects::default()),
    },
    Row {
        lane: LaneId::First,
        start: Work::ZERO,
        weight: 2,
        role: Role::SummaryProver,
        scope: Scope::Driver,
        is_wanted: |cx| cx.has(Feature::Exploration) && cx.has(Feature::Summaries) && is_covered(cx),
        make: || Box::new(PathSearch::summarising()),
    },
    Row {
        lane: LaneId::Second,
        start: Work::millis(20),
        weight: 4,
        role: Role::SecondSearch,
        scope: Scope::Driver,
        is_wanted: |cx| cx.has(Feature::Exploration) && cx.has(Feature::Merging),
        make: || Box::new(PathSearch::new(true)),
    },
    Row {
        lane: LaneId::Second,
        start: Work::millis(30),
        weight: 3,
        role: Role::Prover,
        scope: Scope::Driver,
        is_wanted: |cx| inducts(cx) && cx.spec.property != Property::SameBehaviour,
        make: || Box::new(Induction::default()),
    },
    // Most changes keep the loops as they were, and no search can cover those.
    Row {
        lane: LaneId::Second,
        start: Work::millis(15),
        weight: 12,
        role: Role::Prover,
        scope: Scope::Driver,
        is_wanted: |cx| inducts(cx) && cx.spec.property == Property::SameBehaviour,
        make: || Box::new(Induction::default()),
    },
];

/// A proof about a driver that leaves something out could not make the job safe.
fn is_covered(cx: &Context) -> bool {
    *cx.entry.coverage() == Coverage::Complete
}

fn is_static_main(cx: &Context) -> bool {
    !cx.entry.is_driven() && cx.machine.program.method(cx.entry.target).is_static()
}

fn inducts(cx: &Context) -> bool {
    (cx.has(Feature::Induction) || cx.has(Feature::Summaries)) && is_covered(cx)
}

fn fuzzes(cx: &Context) -> bool {
    cx.has(Feature::Exploration) && cx.has(Feature::Fuzzing)
}

/// Only concrete runs get far into the sequences of a client's calls, or into the ways to make several objects.
fn relies_on_fuzzing(cx: &Context) -> bool {
    cx.entry.has_earlier_calls() || cx.spec.property == Property::ObjectLaws
}

fn analyses(cx: &Context) -> bool {
    cx.has(Feature::StaticAnalysis) && can_analyse(cx)
}

/// The analysis knows nothing of stubs, tests and threads.
fn can_analyse(cx: &Context) -> bool {
    cx.spec.stubs.is_empty() && cx.spec.property.is_about_throwing()
}

impl Row {
    pub fn is_prover(&self) -> bool {
        matches!(self.role, Role::Prover | Role::SummaryProver)
    }

    pub fn is_useful(&self, cx: &Context) -> bool {
        let (covered, symbolic) = (cx.shared.covered.is_up(), cx.shared.symbolic.is_up());
        let is_done = self.scope == Scope::Driver && cx.shared.driver_proved.is_up();
        // The search has yet to show that the proof is not vacuous.
        let is_done = is_done && (cx.is_reached() || self.role != Role::Search);
        !is_done
            && match self.role {
                Role::Prover => true,
                Role::SummaryProver => cx.machine.session.met_summary,
                Role::Search => !covered,
                Role::SecondSearch => !covered && symbolic,
                Role::Fuzzer => symbolic,
                Role::Examiner => !cx.suspects.is_empty(),
            }
    }
}
