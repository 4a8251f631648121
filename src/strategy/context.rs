//! What the strategies of one lane share.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use crate::engine::Engine;
use crate::entry::{self, Entry};
use crate::job::limits::Limits;
use crate::job::memory::Share;
use crate::job::{
    Assumptions, Deadline, Event, Feature, Finding, InputSource, InputValue, Location, NodeId, SettingPart, Spec,
    Statistics, Verdict, Work, meter,
};

use crate::program::ir::Pc;
use crate::program::{LinkError, MethodId, Program};
use crate::solver::{Answer, Answers, Effort, Query, Solver};
use crate::term::{Model, PathCondition, Term};
use crate::vm::{Machine, OnReturn, State, Stop, Value};

/// Deeper stacks are not worth copying at every branch.
const DEEPEST_STEERED: usize = 64;

/// How far a single step may go past the effort. The query of a turn may use up what is left twice over.
const OVERSHOOT: Work = Work::millis(2000);

/// How far a stack, outermost frame first, is from something that could break the property, if it can reach any.
type Distance = dyn Fn(&[(MethodId, Pc)]) -> Option<u32> + Send + Sync;

/// What a prover that has failed can tell the searches.
pub struct Steering {
    pub distances: Box<Distance>,
    /// What it rests on, to say that nothing can be reached.
    pub assumptions: Assumptions,
}

/// What both of a job's lanes know at once.
#[derive(Default)]
pub struct Shared {
    pub steering: OnceLock<Steering>,
    /// Whether a prover has shown that no run of the driver fails.
    pub driver_proved: Flag,
    /// Whether a search has followed every path, some to a gap.
    pub covered: Flag,
    /// Whether a path has met something symbolic. Until then every run of the program is the same.
    pub symbolic: Flag,
    /// Whether a run has got through the client's earlier calls to the entry.
    pub entered: Flag,
    /// The first gap that a run has met in those calls.
    pub dropped: OnceLock<String>,
    nodes: AtomicU64,
}

#[derive(Default)]
pub struct Flag(AtomicBool);

impl Flag {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn is_up(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

pub struct Context {
    pub engine: Arc<Engine>,
    pub spec: Arc<Spec>,
    pub entry: Arc<Entry>,
    pub machine: Machine,
    /// The state before the entry's first instruction.
    pub start: State,
    pub solver: Solver,
    pub deadline: Deadline,
    /// The reading of the meter at which the job's effort is spent; set for each turn.
    pub effort_ends: Work,
    pub shared: Arc<Shared>,
    pub findings: Vec<Finding>,
    pub examples: super::examples::Pool,
    /// Inputs that a search has found, for the fuzzer to go on from.
    pub leads: VecDeque<Vec<InputValue>>,
    /// The inputs of runs that may never end, and the digests of all that have been among them.
    pub suspects: VecDeque<Vec<InputValue>>,
    pub(super) suspected: FxHashSet<blake3::Hash>,
    /// A class that some run needs is missing or malformed.
    pub error: Option<String>,
    pub statistics: Statistics,
    /// `None` while nobody is watching.
    pub events: Option<Vec<Event>>,
    /// The last field, so that the memory is given back once the others have freed it.
    pub memory: Arc<Share>,
}

impl Context {
    /// A context for each of a job's lanes. Fails with the verdict of a job that cannot begin.
    pub fn pair(engine: Arc<Engine>, mut spec: Spec, deadline: &Deadline) -> Result<[Self; 2], Box<Verdict>> {
        let (program, entry) = Entry::prepare(&engine, &mut spec, deadline)?;
        let (entry, spec) = (Arc::new(entry), Arc::new(spec));
        let (shared, account) = (Arc::default(), engine.memory.account(spec.memory_bytes));
        let context = || -> Result<Self, Box<Verdict>> {
            let (machine, start) = boot(&engine, &spec, &entry, &program).map_err(Verdict::Error)?;
            Ok(Self {
                solver: solver(&engine, &spec),
                engine: engine.clone(),
                spec: spec.clone(),
                entry: entry.clone(),
                machine,
                start,
                deadline: deadline.clone(),
                shared: Arc::clone(&shared),
                effort_ends: Work::UNLIMITED,
                findings: Vec::new(),
                examples: Default::default(),
                leads: VecDeque::new(),
                suspects: VecDeque::new(),
                suspected: FxHashSet::default(),
                error: None,
                statistics: Statistics::default(),
                events: None,
                memory: account.share(),
            })
        };
        Ok([context()?, context()?])
    }

    /// Throws away every term, with all that holds one. The states of the lane's strategies must go too.
    pub fn start_over(&mut self) {
        match meter::unmetered(|| boot(&self.engine, &self.spec, &self.entry, &self.machine.program)) {
            Ok((machine, start)) => {
                self.statistics = self.statistics();
                (self.machine, self.start, self.solver) = (machine, start, solver(&self.engine, &self.spec));
            }
            Err(error) => unreachable!("the same job has started before: {error}"),
        }
    }

    /// What a turn that begins now is held to.
    pub fn limits(&self) -> Limits {
        let last_reading = self.effort_ends + (self.effort_ends - meter::reading()) + OVERSHOOT;
        Limits { deadline: self.deadline.clone(), last_reading, memory: self.memory.clone() }
    }

    /// Tells each of a job's contexts what the other has found out.
    pub fn exchange(&mut self, other: &mut Self) {
        if self.findings != other.findings {
            std::mem::take(&mut other.findings).into_iter().for_each(|finding| self.add_finding(finding));
            other.findings.clone_from(&self.findings);
        }
        self.error = self.error.take().or(other.error.take());
        other.error.clone_from(&self.error);
    }

    /// Findings of one kind at one place are reported once, with the fewest earlier calls.
    pub fn add_finding(&mut self, new: Finding) {
        let is_same = |known: &Finding| known.exception == new.exception && known.location == new.location;
        self.findings.retain(|known| !is_same(known) || known.witness.extent <= new.witness.extent);
        if !self.findings.iter().any(is_same) {
            self.findings.insert(self.findings.partition_point(|known| known.rank <= new.rank), new);
        }
    }

    pub fn note_error(&mut self, state: &State, error: &LinkError) {
        let place = self.location(state).map(|at| format!(" (needed at {}:{})", at.file, at.line));
        self.error.get_or_insert(format!("{error}{}", place.unwrap_or_default()));
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.spec.features.has(feature)
    }

    /// Whether there is a finding, and no other is wanted.
    pub fn is_refuted(&self) -> bool {
        !self.findings.is_empty() && (!self.entry.is_driven() || self.spec.property.needs_no_specification())
    }

    /// Whether the job has its verdict, or nothing left to find one with.
    pub fn is_over(&self) -> bool {
        self.is_refuted() || self.is_spent()
    }

    pub fn is_spent(&self) -> bool {
        meter::reading() >= self.effort_ends || self.deadline.passed()
    }

    /// The limit that ends the job, for messages.
    pub fn limit(&self) -> &'static str {
        if self.spec.effort.is_some() && !self.deadline.passed() { "effort" } else { "time" }
    }

    /// How far a state is from something that could break the property; `None` if it can reach nothing of the kind.
    pub fn distance(&mut self, state: &State) -> Option<u32> {
        let frames = &state.thread.frames;
        let plain = frames.len() <= DEEPEST_STEERED
            && frames.iter().all(|frame| frame.method.class.is_user() && frame.on_return == OnReturn::Deliver);
        let Some(steering) = self.shared.steering.get().filter(|_| plain && self.has(Feature::Steering)) else {
            return Some(0);
        };
        let distance = (steering.distances)(&frames.iter().map(|frame| (frame.method, frame.pc)).collect::<Vec<_>>());
        if distance.is_none() {
            self.machine.session.assumptions.extend(steering.assumptions.iter().cloned());
        }
        distance
    }

    pub fn node(&mut self) -> NodeId {
        NodeId(self.shared.nodes.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub fn emit(&mut self, event: impl FnOnce(&Self) -> Event) {
        if let Some(event) = self.events.is_some().then(|| meter::unmetered(|| event(self))) {
            self.events.get_or_insert_default().push(event);
        }
    }

    /// Where a state is in the program's own code.
    pub fn location(&self, state: &State) -> Option<Location> {
        let program = &self.machine.program;
        state
            .user_site(program)
            .map(|site| program.location(site.method, site.pc))
            .filter(|at| !self.entry.is_driver(at))
    }

    /// Whether the path and the goal can hold together. `hint_holds` says that the hint satisfies the path.
    pub fn check(
        &mut self,
        path: &PathCondition,
        goal: Term,
        hint: &Model,
        hint_holds: bool,
        effort: Effort,
    ) -> Answer {
        // A query cannot be cut short at a point that repeats, so a long one must fit what is left.
        let left = self.effort_ends - meter::reading();
        if effort > Effort(1) && effort.work() / 2 > left {
            meter::charge(left);
            return Answer::Unknown;
        }
        self.solver.check(&mut self.machine.terms, Query { path, goal, hint, hint_holds, effort }, &self.deadline)
    }

    /// Whether a path is feasible at all.
    pub fn settle(&mut self, path: &PathCondition, hint: &Model, effort: Effort) -> Answer {
        self.check(path, self.machine.terms.bool(true), hint, false, effort)
    }

    /// A lower bound on the size of the largest string, array or collection among a path's inputs.
    pub fn input_size(&mut self, state: &State) -> i64 {
        let terms = &mut self.machine.terms;
        let sizes = state.inputs.iter().filter(|read| read.guard.is_none()).filter_map(|read| {
            let size = match read.value {
                _ if matches!(read.source, InputSource::Setting(_, SettingPart::Name)) => return None,
                Value::Text(text) => terms.length(text),
                Value::Sym(size) if self.entry.control(read.site?) == Some(entry::Control::Size) => size,
                _ => return None,
            };
            Some(state.path.range(terms, size).0)
        });
        sizes.max().unwrap_or(0).max(self.entry.extent(state) as i64)
    }

    pub fn statistics(&self) -> Statistics {
        let solver = self.solver.stats();
        let since_start = Statistics {
            instructions: self.machine.session.instructions,
            queries: solver.queries,
            cache_hits: solver.cache_hits,
            solver_calls: solver.z3_calls,
            solver_seconds: solver.z3_seconds,
            ..Statistics::default()
        };
        self.statistics + since_start
    }
}

/// A machine for the job, and the state before the entry's first instruction.
fn boot(engine: &Engine, spec: &Spec, entry: &Entry, program: &Arc<Program>) -> Result<(Machine, State), String> {
    let booted = engine.booted()?;
    let mut machine = booted.machine(program.clone(), spec.property, spec.features);
    (machine.session.intent, machine.session.stubs) = (entry.intent.clone(), entry::stubs(&spec.stubs));
    machine.session.open_world = entry.has_open_world;
    if let Some(entry::Client::InPackage(package)) = &entry.client {
        machine.session.client_package = Some(package.clone());
    }
    match booted.start(&mut machine, entry.launcher) {
        Ok(start) => Ok((machine, start)),
        Err(Stop::Error(error)) => Err(error.to_string()),
        Err(other) => Err(format!("{} cannot be started: {other:?}", entry.name)),
    }
}

fn solver(engine: &Engine, spec: &Spec) -> Solver {
    let answers = if spec.effort.is_some() { Answers::Repeatable } else { Answers::Fastest };
    Solver::new(engine.solver.clone(), spec.features, answers)
}
