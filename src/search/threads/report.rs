//! From a failing run of threads to a finding: concrete inputs, a short schedule, its story, and a replay.

use super::deadlock::Deadlock;
use super::gates::is_written;
use super::races::{Race, Stamped};
use super::rerun::{Failed, Planned, Setup};
use super::run::{Move, threads};
use super::story::Story;
use super::{Tally, shorten, words};
use crate::job::{Fault, InputValue, Location, Property, Reason, Schedule, Unknown};
use crate::program::Site;
use crate::solver::{Answer, Effort};
use crate::strategy::fork::Path;
use crate::strategy::{Context, Scheduled, Shown};
use crate::term::Model;
use crate::vm::threads::{Awaited, Part, ThreadId};
use crate::vm::{Init, ObjId, State};

const MOST_EFFORT: u8 = 2;
/// How often a failure that was not confirmed is tried again, on other schedules.
const MOST_TRIES: usize = 3;

pub enum Failure {
    /// By the state's current thread.
    Thrown(ObjId),
    Deadlock(Deadlock),
    Race(Box<Race>),
}

/// What tells one failure from another: a finding's exception and location.
pub type Signature = (String, Option<Location>);

impl Failure {
    pub fn signature(&self, cx: &mut Context, state: &State) -> Signature {
        match self {
            Self::Thrown(throwable) => cx.failure(state, *throwable),
            Self::Race(race) => (Fault::DataRace.to_string(), place_of_race(cx, race)),
            Self::Deadlock(deadlock) => (Fault::Deadlock.to_string(), first_waiter(cx, state, deadlock).map(|it| it.1)),
        }
    }
}

fn locate(cx: &Context, site: Site) -> Location {
    cx.machine.program.location(site.method, site.pc)
}

fn earliest(at: &Location) -> (String, u32) {
    (at.class.clone(), at.line)
}

/// The place of a deadlock must not depend on which thread is where. A `join` only follows from the other waits.
fn first_waiter(cx: &Context, state: &State, Deadlock(waits): &Deadlock) -> Option<(ThreadId, Location)> {
    let program = &cx.machine.program;
    let places = waits.iter().filter_map(|&(thread, awaited)| {
        let site = state.stack_of(thread).visible_sites(program).find(|site| is_written(program, site.method.class))?;
        Some((matches!(awaited, Awaited::End(_)), thread, locate(cx, site)))
    });
    places.min_by_key(|(joins, _, at)| (*joins, earliest(at))).map(|(_, thread, at)| (thread, at))
}

/// That of its write.
pub fn place_of_race(cx: &Context, race: &Race) -> Option<Location> {
    let places = [race.first, race.second].map(|it| Some((!it.access.is_write, locate(cx, it.access.program_site?))));
    places.into_iter().flatten().min_by_key(|(reads, at)| (*reads, earliest(at))).map(|it| it.1)
}

pub fn describe_race(cx: &Context, state: &State, race: &Race) -> String {
    let (program, cell) = (&cx.machine.program, race.second.access.cell);
    let class = state.heap.get(cell.object).map(|object| object.class);
    let what = match (cell.part, class) {
        (Part::Field(slot), Some(class)) => {
            let is_static = state.init(class) == Init::Begun(cell.object);
            let field = program.find_field(class, &|it| it.slot == slot && it.is_static() == is_static);
            format!("{}.{}", program.class(class).simple_name(), field.map_or("?", |field| &field.name))
        }
        (Part::Element(index), _) => format!("element {index} of an array"),
        _ => "an array".into(),
    };
    let [first, second] = [race.first, race.second].map(|Stamped { thread, access, .. }| {
        let at = access.program_site.or(access.site).map(|site| locate(cx, site)).unwrap_or_default();
        let verb = if access.is_write { "writes" } else { "reads" };
        (words::name_of(program, state, thread), verb, format!("{}:{}", at.file, at.line))
    });
    format!(
        "{} {} {what} at {} and {} {} it at {}, and nothing orders the two",
        first.0, first.1, first.2, second.0, second.1, second.2
    )
}

/// Makes a finding of a failure on a path, or notes why it is none.
pub fn report(cx: &mut Context, tally: &mut Tally, path: &Path, moves: &[Move], failure: &Failure) {
    let signature = failure.signature(cx, &path.state);
    let extent = cx.entry.extent(&path.state);
    let is_same = |known: &(Signature, usize)| known.0 == signature && known.1 <= extent;
    if tally.found.iter().any(is_same) || tally.unconfirmed.iter().filter(|it| is_same(it)).count() >= MOST_TRIES {
        return;
    }
    let model = match feasible(cx, path) {
        Answer::Sat(model) => cx.shrink(&path.state, model),
        Answer::Unsat => return,
        Answer::Unknown => {
            return tally.note_gap(
                cx,
                path,
                Reason::Solver,
                "the solver could not tell whether a failing path is feasible",
            );
        }
    };
    match confirm(cx, &path.state, &model, moves, signature.clone()) {
        Ok(()) => tally.found.push((signature, extent)),
        Err(unknown) => {
            tally.unconfirmed.push((signature, extent));
            tally.gap.get_or_insert(unknown);
        }
    }
}

fn feasible(cx: &mut Context, path: &Path) -> Answer {
    if path.feasible {
        return Answer::Sat(path.model.clone());
    }
    let mut answers = (0..=MOST_EFFORT).map(|effort| cx.settle(&path.state.path, &path.model, Effort(effort)));
    answers.find(|answer| !matches!(answer, Answer::Unknown)).unwrap_or(Answer::Unknown)
}

/// What each thread reads. The first move is the entry's, as is all that comes before it.
fn inputs_by_thread(cx: &Context, state: &State, model: &Model, moves: &[Move]) -> Vec<Vec<InputValue>> {
    let mut inputs = vec![Vec::new(); threads(state).ids().count()];
    for (index, read) in state.inputs.iter().enumerate() {
        let reader = moves.iter().find(|it| index < it.inputs).map_or(ThreadId::ENTRY, |it| it.thread);
        inputs[reader.0].extend(read.evaluate(&cx.machine.terms, model));
    }
    inputs
}

fn confirm(cx: &mut Context, state: &State, model: &Model, moves: &[Move], wanted: Signature) -> Result<(), Unknown> {
    cx.check_length(state, model)?;
    let location = wanted.1.clone();
    let unrepeatable = |cx: &Context| {
        let (reason, detail) = match state.approximated {
            _ if cx.is_spent() => {
                (Reason::Timeout, format!("the {} ran out while a failure was run again", cx.limit()))
            }
            Some(what) => (Reason::PrecisionLoss, format!("a failure that depends on {what} could not be run again")),
            None => (Reason::Divergence, "a failure could not be run again on concrete inputs".into()),
        };
        Unknown { reason, detail, location: location.clone() }
    };
    let (inputs, planned) = (inputs_by_thread(cx, state, model, moves), Planned::of(moves));
    // Most failures of a schedule need no particular input, and read better with none.
    let plain = Setup::new(cx, vec![Vec::new()], wanted.clone()).filter(|_| inputs.iter().any(|it| !it.is_empty()));
    let (setup, failed) = match plain.and_then(|setup| setup.run(cx, &planned, None).map(|failed| (setup, failed))) {
        Some(plain) => plain,
        None => {
            let setup = Setup::new(cx, inputs, wanted).ok_or_else(|| unrepeatable(cx))?;
            // A model may take other turns on symbolic values than the JDK's code does on concrete ones.
            let failed = setup.run(cx, &planned, None).or_else(|| shorten::sample(cx, &setup, planned.len()));
            (setup, failed.ok_or_else(|| unrepeatable(cx))?)
        }
    };
    let plan = shorten::shorten(cx, &setup, failed).plan;
    let mut story = Story::new(cx.machine.program.clone());
    let (failed, code) = cx.with_code(|cx| setup.run(cx, &plan, Some(&mut story)));
    let Failed { state, failure, plan } = failed.ok_or_else(|| unrepeatable(cx))?;

    let shown = conclude(cx, &state, &failure, &setup.wanted, &mut story);
    let is_forcible = shorten::unforcible(&plan) == 0 && !story.gates.has_free_streak;
    let schedule = Schedule { gates: story.gates.lines(&state, &failure), ..story.tell(&state) };
    tracing::debug!(is_forcible, "the schedule is:\n{}", schedule.gates.join("\n"));
    cx.confirm_schedule(&state, Scheduled { shown, location, schedule, is_forcible, code })
}

/// Ends the story with the failure.
fn conclude(
    cx: &Context,
    state: &State,
    failure: &Failure,
    (exception, location): &Signature,
    story: &mut Story,
) -> Shown {
    let program = &cx.machine.program;
    match failure {
        // The entry's thread only makes the same calls again, one after another.
        Failure::Thrown(_) if cx.spec.property == Property::ThreadSafe => story.leave_out(ThreadId::ENTRY),
        Failure::Thrown(_) => {
            let name = exception.rsplit(['.', '$']).next().unwrap_or_default();
            story.end_with(state, threads(state).current(), format!("throws {name}"));
        }
        Failure::Race(race) => story.end_at_race(race),
        Failure::Deadlock(_) => {}
    }
    match failure {
        Failure::Thrown(throwable) => Shown::Thrown(*throwable),
        Failure::Race(race) => {
            let (message, stack) = (describe_race(cx, state, race), Vec::from_iter(location.clone()));
            Shown::Fault { fault: Fault::DataRace, message, stack }
        }
        Failure::Deadlock(deadlock) => {
            let mut say = |&(thread, awaited): &(ThreadId, Awaited)| {
                let text = story.words.wait(program, state, thread, awaited);
                story.end_with(state, thread, text.clone());
                format!("{} {text}", words::name_of(program, state, thread))
            };
            let message = deadlock.0.iter().map(&mut say).collect::<Vec<_>>().join("; ");
            let sites =
                first_waiter(cx, state, deadlock).map(|(thread, _)| state.stack_of(thread).visible_sites(program));
            Shown::Fault {
                fault: Fault::Deadlock,
                message,
                stack: sites.into_iter().flatten().map(|it| locate(cx, it)).collect(),
            }
        }
    }
}
