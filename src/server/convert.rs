//! Turns the engine's results and the store's rows into the API's messages.

use prost::Message;
use prost_types::Timestamp;
use tonic::Status;

use crate::api;
use crate::{job, store, trace};

/// Matches each listed variant of an engine enum to the API's variant of the same name.
macro_rules! same_variant {
    ($value:expr, $from:ident => $to:ident: $($variant:ident),+) => {
        match $value { $(job::$from::$variant => api::$to::$variant as i32),+ }
    };
}

fn each<A, B: From<A>>(items: Vec<A>) -> Vec<B> {
    items.into_iter().map(B::from).collect()
}

impl From<job::Location> for api::Location {
    fn from(job::Location { class, method, file, line }: job::Location) -> Self {
        Self { class_name: class, method, file, line }
    }
}

impl From<api::Location> for job::Location {
    fn from(api::Location { class_name, method, file, line }: api::Location) -> Self {
        Self { class: class_name, method, file, line }
    }
}

impl From<api::value::Kind> for job::InputValue {
    fn from(kind: api::value::Kind) -> Self {
        use api::value::Kind;
        match kind {
            Kind::BooleanValue(value) => Self::Boolean(value),
            Kind::ByteValue(value) => Self::Byte(value as i8),
            Kind::CharValue(value) => Self::Char(value as u16),
            Kind::ShortValue(value) => Self::Short(value as i16),
            Kind::IntValue(value) => Self::Int(value),
            Kind::LongValue(value) => Self::Long(value),
            Kind::FloatBits(bits) => Self::Float(f32::from_bits(bits)),
            Kind::DoubleBits(bits) => Self::Double(f64::from_bits(bits)),
            Kind::StringValue(text) => Self::String(text.units.into_iter().map(|unit| unit as u16).collect()),
        }
    }
}

impl From<job::InputValue> for api::Value {
    fn from(value: job::InputValue) -> Self {
        use api::value::Kind;
        let kind = match value {
            job::InputValue::Boolean(value) => Kind::BooleanValue(value),
            job::InputValue::Byte(value) => Kind::ByteValue(value.into()),
            job::InputValue::Char(value) => Kind::CharValue(value.into()),
            job::InputValue::Short(value) => Kind::ShortValue(value.into()),
            job::InputValue::Int(value) => Kind::IntValue(value),
            job::InputValue::Long(value) => Kind::LongValue(value),
            job::InputValue::Float(value) => Kind::FloatBits(value.to_bits()),
            job::InputValue::Double(value) => Kind::DoubleBits(value.to_bits()),
            job::InputValue::String(units) => Kind::StringValue(api::Utf16 { units: each(units) }),
        };
        Self { kind: Some(kind) }
    }
}

impl From<job::Input> for api::Input {
    fn from(job::Input { name, value, source, location }: job::Input) -> Self {
        let source = match source {
            job::InputSource::Nondet => api::InputSource::Nondet.into(),
            job::InputSource::Clock => api::InputSource::Clock.into(),
            job::InputSource::Random => api::InputSource::Random.into(),
            job::InputSource::Setting(kind, _) => {
                same_variant!(kind, SettingKind => InputSource: Environment, SystemProperty, File, Folder)
            }
        };
        let (java, location) = (job::literal::java(&value), Some(location.into()));
        Self { name, java, value: Some(value.into()), source, location }
    }
}

impl From<job::Setting> for api::Input {
    fn from(job::Setting { kind, name, value, location }: job::Setting) -> Self {
        let (exists, source) = (value.is_some(), job::InputSource::Setting(kind, job::SettingPart::Value));
        let value = job::InputValue::String(value.unwrap_or_default());
        let input = job::Input { name, value, source, location }.into();
        if exists { input } else { Self { value: None, java: "null".into(), ..input } }
    }
}

impl From<job::Witness> for api::Witness {
    fn from(witness: job::Witness) -> Self {
        let job::Witness {
            inputs,
            arguments,
            call,
            steps,
            extent: _,
            settings,
            uses_files,
            beyond_rows,
            shuts_down: _,
            schedule,
        } = witness;
        let arguments = arguments.into_iter().map(|job::Argument { name, java }| api::Argument { name, java });
        let inputs = [each(inputs), each(settings)].concat();
        Self {
            inputs,
            arguments: arguments.collect(),
            call,
            steps,
            uses_files,
            beyond_rows,
            schedule: schedule.map(Into::into),
        }
    }
}

impl From<job::Schedule> for api::Schedule {
    fn from(job::Schedule { threads, turns, gates }: job::Schedule) -> Self {
        let action = |job::Action { location, text }| api::schedule::Action { location: Some(location.into()), text };
        let turn = |job::Turn { thread, actions }| api::schedule::Turn {
            thread: thread as u32,
            actions: actions.into_iter().map(action).collect(),
        };
        Self { threads, turns: turns.into_iter().map(turn).collect(), gates }
    }
}

impl From<job::Finding> for api::Finding {
    fn from(finding: job::Finding) -> Self {
        let job::Finding { exception, message, location, stack, witness, confirmation, rank, code, script, difference } =
            finding;
        Self {
            exception,
            message,
            location: Some(location.into()),
            stack: each(stack),
            witness: Some(witness.into()),
            confirmation: same_variant!(confirmation, Confirmation => Confirmation: Jvm, Interpreter, Unforced),
            rank: same_variant!(rank, Rank => Rank: Normal, Low),
            code,
            script: each(script),
            difference: difference.map(Into::into),
        }
    }
}

impl From<job::Difference> for api::Difference {
    fn from(job::Difference { old, new, seen_in }: job::Difference) -> Self {
        let seen_in = match seen_in {
            job::SeenIn::Outcome => api::difference::SeenIn::Outcome,
            job::SeenIn::Output => api::difference::SeenIn::Output,
            job::SeenIn::Other => api::difference::SeenIn::Other,
        };
        Self { old, new, seen_in: seen_in.into() }
    }
}

impl From<trace::Trace> for api::Trace {
    fn from(trace::Trace { steps, omitted }: trace::Trace) -> Self {
        Self { steps: each(steps), omitted: omitted.end - omitted.start, omitted_at: omitted.start as u32 }
    }
}

impl From<trace::Step> for api::Step {
    fn from(trace::Step { location, callers, omitted_callers, variables, conditions }: trace::Step) -> Self {
        Self {
            location: Some(location.into()),
            callers: each(callers),
            omitted_callers: omitted_callers as u32,
            variables: variables.into_iter().map(|(name, value)| api::Variable { name, value }).collect(),
            conditions,
        }
    }
}

impl From<job::Proof> for api::Proof {
    fn from(job::Proof { method, invariants }: job::Proof) -> Self {
        let invariant = |job::Invariant { location, text }| api::Invariant { location: Some(location.into()), text };
        Self {
            method: same_variant!(method, ProofMethod => ProofMethod: Exploration, StaticAnalysis, Induction, Summaries, ClassInvariants, Confinement),
            invariants: invariants.into_iter().map(invariant).collect(),
        }
    }
}

impl From<job::Unknown> for api::Unknown {
    fn from(job::Unknown { reason, detail, location }: job::Unknown) -> Self {
        let reason = same_variant!(reason, Reason => Reason:
            Timeout, Memory, Solver, ContextLoss, PrecisionLoss, Divergence, Bounded, Unsupported, DataRace);
        Self { location: location.map(Into::into), ..Self::of(reason.try_into().unwrap_or_default(), detail) }
    }
}

impl api::Unknown {
    pub(super) fn of(reason: api::Reason, detail: String) -> Self {
        Self { reason: reason.into(), detail, location: None, next_step: crate::report::next_step(reason).into() }
    }
}

impl From<job::Statistics> for api::Statistics {
    fn from(counts: job::Statistics) -> Self {
        Self {
            instructions: counts.instructions,
            branches: counts.branches,
            paths: counts.paths,
            abnormal_paths: counts.abnormal_paths,
            merges: counts.merges,
            pruned: counts.pruned,
            frontier: counts.frontier,
            queries: counts.queries,
            cache_hits: counts.cache_hits,
            solver_calls: counts.solver_calls,
            solver_seconds: counts.solver_seconds,
            effort: counts.work.effort(),
        }
    }
}

impl From<job::Outcome> for api::Outcome {
    fn from(job::Outcome { entry, verdict, assumptions, warnings, examples, statistics }: job::Outcome) -> Self {
        let verdict = match verdict {
            job::Verdict::Safe(proof) => Self { proof: Some(proof.into()), ..Self::of(api::Verdict::Safe) },
            job::Verdict::Violation(findings) => Self { findings: each(findings), ..Self::of(api::Verdict::Violation) },
            job::Verdict::Unknown(why) => Self { unknown: Some(why.into()), ..Self::of(api::Verdict::Unknown) },
            job::Verdict::Error(message) => Self::failed(api::ErrorKind::Input, message),
        };
        let assumptions = assumptions.iter().map(ToString::to_string).collect();
        let returning = examples.iter().filter(|test| !test.throws).map(|test| test.run.clone().into()).collect();
        let tests = examples.into_iter().filter(|test| !test.statements.is_empty()).map(Into::into).collect();
        let statistics = Some(statistics.into());
        Self { entry, assumptions, warnings, examples: returning, tests, statistics, ..verdict }
    }
}

impl From<job::Test> for api::Test {
    fn from(job::Test { run, throws: _, shows, statements, covers }: job::Test) -> Self {
        Self { run: Some(run.into()), shows, statements, covers }
    }
}

impl api::Outcome {
    fn of(verdict: api::Verdict) -> Self {
        Self { verdict: verdict.into(), ..Self::default() }
    }

    pub(super) fn failed(kind: api::ErrorKind, message: String) -> Self {
        Self { error: Some(api::Error { kind: kind.into(), message }), ..Self::of(api::Verdict::Error) }
    }

    pub(super) fn stopped(reason: api::Reason, detail: &str) -> Self {
        let unknown = api::Unknown::of(reason, detail.into());
        Self { unknown: Some(unknown), ..Self::of(api::Verdict::Unknown) }
    }

    /// What a list of jobs shows.
    pub(super) fn abridged(&self) -> Self {
        let mut brief = Self { examples: Vec::new(), tests: Vec::new(), ..self.clone() };
        brief.findings.truncate(1);
        for finding in &mut brief.findings {
            (finding.stack, finding.code, finding.script, finding.witness) = Default::default();
        }
        if let Some(proof) = &mut brief.proof {
            proof.invariants.clear();
        }
        brief
    }
}

impl From<job::Side> for api::Side {
    fn from(job::Side { node, feasibility }: job::Side) -> Self {
        let feasibility = same_variant!(feasibility, Feasibility => Feasibility: Feasible, Infeasible, Possible);
        Self { node: node.0, feasibility }
    }
}

impl From<job::Event> for api::event::Kind {
    fn from(event: job::Event) -> Self {
        match event {
            job::Event::Branch(branch) => Self::Branch(Box::new(api::Branch {
                id: branch.id.0,
                parent: branch.parent.map(|parent| parent.0),
                location: Some(branch.location.into()),
                kind: same_variant!(branch.kind, BranchKind => BranchKind: Program, Choice),
                condition: branch.condition,
                when_true: Some(branch.when_true.into()),
                when_false: Some(branch.when_false.into()),
            })),
            job::Event::PathEnd { node, end, location } => Self::PathEnd(api::PathEnd {
                node: node.0,
                kind: same_variant!(end, PathEnd => PathEndKind:
                    Returned, Threw, Exited, AssumptionFailed, Violation, Unknown),
                location: location.map(Into::into),
            }),
            job::Event::Merged { nodes, into, location } => Self::Merged(api::Merged {
                nodes: nodes.iter().map(|node| node.0).collect(),
                into: into.0,
                location: Some(location.into()),
            }),
            job::Event::Pruned { node, why } => Self::Pruned(api::Pruned {
                node: node.0,
                why: same_variant!(why, Pruning => Pruning: Infeasible, Duplicate, NoTarget),
            }),
        }
    }
}

impl From<store::Error> for Status {
    fn from(error: store::Error) -> Self {
        use store::Error::*;
        let code = match error {
            NotFound(_) => tonic::Code::NotFound,
            MissingBlob(_) => tonic::Code::FailedPrecondition,
            TooLarge(_) => tonic::Code::OutOfRange,
            Full(_) => tonic::Code::ResourceExhausted,
            Closed | Locked => tonic::Code::Unavailable,
            NewerFormat(_) | Sqlite(_) => tonic::Code::Internal,
        };
        Self::new(code, error.to_string())
    }
}

pub fn property(property: api::Property) -> Option<job::Property> {
    match property {
        api::Property::Unspecified => None,
        api::Property::ValidAssert => Some(job::Property::ValidAssert),
        api::Property::NoRuntimeException => Some(job::Property::NoRuntimeException),
        api::Property::TestPasses => Some(job::Property::TestPasses),
        api::Property::NoDeadlock => Some(job::Property::NoDeadlock),
        api::Property::NoDataRace => Some(job::Property::NoDataRace),
        api::Property::ThreadSafe => Some(job::Property::ThreadSafe),
        api::Property::Termination => Some(job::Property::Termination),
        api::Property::ObjectLaws => Some(job::Property::ObjectLaws),
        api::Property::SameBehaviour => Some(job::Property::SameBehaviour),
    }
}

pub fn api_property(property: job::Property) -> i32 {
    same_variant!(property, Property => Property: ValidAssert, NoRuntimeException, TestPasses, NoDeadlock, NoDataRace, ThreadSafe,
        Termination, ObjectLaws, SameBehaviour)
}

pub fn timestamp(microseconds: i64) -> Timestamp {
    Timestamp { seconds: microseconds / 1_000_000, nanos: (microseconds % 1_000_000) as i32 * 1000 }
}

pub fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Status> {
    M::decode(bytes).map_err(|error| Status::data_loss(format!("the job store is damaged: {error}")))
}

/// Events as the store keeps them: without sequence numbers, which follow from the batch's place.
pub fn batch(kinds: impl IntoIterator<Item = api::event::Kind>) -> store::Batch {
    let time = Some(timestamp(store::now()));
    let events: Vec<_> = kinds.into_iter().map(|kind| api::Event { sequence: 0, time, kind: Some(kind) }).collect();
    store::Batch { count: events.len() as u64, data: api::WatchJobResponse { events }.encode_to_vec() }
}

/// The events of a stored batch that ends with the one numbered `last`.
pub fn unbatch(last: u64, data: &[u8]) -> Result<Vec<api::Event>, Status> {
    let mut events = decode::<api::WatchJobResponse>(data)?.events;
    for (event, sequence) in events.iter_mut().rev().zip((1..=last).rev()) {
        event.sequence = sequence;
    }
    Ok(events)
}

pub fn abridged_job(row: &store::Job) -> Result<api::Job, Status> {
    let state = match (row.started, row.finished) {
        (_, Some(_)) => api::JobState::Finished,
        (Some(_), None) => api::JobState::Running,
        (None, None) => api::JobState::Queued,
    };
    Ok(api::Job {
        id: row.id.clone(),
        request_id: row.request_id.clone().unwrap_or_default(),
        spec: Some(decode(&row.spec)?),
        state: state.into(),
        create_time: Some(timestamp(row.created)),
        start_time: row.started.map(timestamp),
        finish_time: row.finished.map(timestamp),
        restarts: row.restarts,
        outcome: row.summary.as_deref().map(decode).transpose()?,
        run_id: row.run.clone().unwrap_or_default(),
    })
}
