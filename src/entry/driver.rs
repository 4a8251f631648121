//! A compiled driver, and what the states and inputs of its runs mean.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::plan::{Plan, Step, Way};
use super::source::{self, Control, Optional, Source};
use super::witness::{Story, Token};
use crate::engine::Engine;
use crate::job::{Argument, Classpath, Deadline, File, Input, Location, Reason, Witness};
use crate::program::former::FORMER;
use crate::program::{Class, ClassId, Program, Site};
use crate::vm::threads::ThreadId;
use crate::vm::{State, Value};

/// javac reports errors of one kind at a time.
const MOST_COMPILATIONS: usize = 4;

pub struct Driver {
    pub plan: Plan,
    class: ClassId,
    /// The binary name of its class.
    name: String,
    /// For each method of its class.
    controls: Vec<Option<Control>>,
}

/// Compiles a plan, after taking out of it the ways and steps that javac rejects.
pub fn compile(
    engine: &Engine,
    plan: &mut Plan,
    package: &str,
    classpath: &Classpath,
    deadline: &Deadline,
) -> Result<Vec<File>, (Reason, String)> {
    let mut optional = FxHashMap::<usize, Optional>::default();
    compile_until_accepted(engine, classpath, deadline, |lines| {
        for rejected in lines.iter().map(|line| optional.get(line).copied()).collect::<Option<Vec<_>>>()? {
            match rejected {
                Optional::Way(maker, index) => plan[maker].ways[index] = Way::Rejected,
                Optional::Step(maker, index) => plan.steps_mut(maker)[index] = Step::Rejected,
                Optional::Probe(index) => plan.comparison.as_mut()?.probes[index].call.text.clear(),
                Optional::Look(index) => plan.comparison.as_mut()?.looks[index].member.clear(),
            }
        }
        let source = Source::of(plan, package);
        optional = source.optional;
        Some(source.text)
    })
}

/// `write` gives the driver's source without the lines of its last that javac has rejected, if it can do without them.
pub fn compile_until_accepted(
    engine: &Engine,
    classpath: &Classpath,
    deadline: &Deadline,
    mut write: impl FnMut(&[usize]) -> Option<String>,
) -> Result<Vec<File>, (Reason, String)> {
    let (name, mut errors) = (format!("{}.java", source::CLASS), String::new());
    for attempt in 0..MOST_COMPILATIONS {
        let number = |line: &str| line.strip_prefix(&name)?.split(':').nth(1)?.parse::<usize>().ok();
        let rejected: Vec<_> = errors.lines().filter_map(number).collect();
        let Some(text) = (attempt == 0 || !rejected.is_empty()).then(|| write(&rejected)).flatten() else { break };
        tracing::trace!("{text}");
        let file = File { name: name.clone(), bytes: text.into_bytes().into() };
        errors = match engine.compiler.compile(&[file], classpath, None, deadline) {
            Ok(classes) => return Ok(classes),
            Err(_) if deadline.passed() => {
                return Err((Reason::Timeout, "the time ran out while its call was compiled".into()));
            }
            Err(errors) => errors.to_string(),
        };
        tracing::debug!("javac rejects a driver: {errors}");
    }
    let first = errors.lines().next().unwrap_or_default();
    let cause = first.split_once("error: ").map_or(first, |(_, cause)| cause);
    Err((Reason::Unsupported, format!("Java code cannot call it: {cause}")))
}

impl Driver {
    pub fn new(plan: Plan, class: &Class) -> Self {
        let controls = class.methods.iter().map(|method| method.name.parse().ok()).collect();
        Self { plan, class: class.id, name: class.binary_name(), controls }
    }

    pub fn contains(&self, at: &Location) -> bool {
        let class = at.class.strip_prefix(&FORMER.replace('/', ".")).unwrap_or(&at.class);
        class.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
    }

    pub fn control(&self, site: Site) -> Option<Control> {
        (site.method.class == self.class).then(|| self.controls[site.method.index as usize])?
    }

    /// Whether a state is making a value or changing one, and not running the entry on them.
    pub fn is_preparing(&self, program: &Program, state: &State) -> bool {
        let frames = &state.stack_of(ThreadId::ENTRY).frames;
        if self.plan.comparison.is_some() {
            let own = frames.iter().filter(|frame| program.class(frame.method.class).name.ends_with(source::CLASS));
            let mut names = own.map(|frame| &program.method(frame.method).name);
            return names.any(|name| name == source::PREPARE || name.starts_with(source::MAKE));
        }
        let own = frames.iter().filter(|frame| frame.method.class == self.class);
        let mut names = own.map(|frame| &program.method(frame.method).name);
        !frames.is_empty()
            && (!names.any(|name| name == source::CALL) || names.any(|name| name.starts_with(source::MAKE)))
    }

    /// How many steps, elements of collections and nested values a state has had so far.
    pub fn extent(&self, state: &State) -> usize {
        let extends = |site| matches!(self.control(site), Some(Control::Again | Control::More | Control::Deeper));
        let reads = state.inputs.iter().filter(|read| read.guard.is_none() && read.value == Value::Int(1));
        reads.filter(|read| read.site.is_some_and(extends)).count()
    }

    pub fn story(&self, inputs: &[Input]) -> Story<'_> {
        let own = inputs.iter().enumerate().filter(|(_, input)| self.contains(&input.location));
        let token = |(index, input): (usize, &Input)| {
            let control = input.location.method.parse().ok().filter(|_| input.location.class == self.name);
            Token { index, control, value: input.value.clone() }
        };
        Story::read(&self.plan, own.map(token).collect())
    }

    pub fn optional_inputs(&self, inputs: &[Input]) -> Vec<Range<usize>> {
        self.story(inputs).optional
    }

    /// Replaces the inputs that the driver read by the Java that they stand for.
    pub fn present(&self, mut witness: Witness) -> Witness {
        let story = self.story(&witness.inputs);
        let mut printed = story.print();
        printed.arguments.retain(|_| !story.has_later_calls);
        witness.inputs.retain(|input| !self.contains(&input.location));
        let named = self.plan.names.iter().cloned().zip(printed.arguments);
        let arguments = named.map(|(name, java)| Argument { name, java }).collect();
        let mut steps = printed.setup;
        if self.plan.is_reflective {
            return Witness { arguments, steps, ..witness };
        }
        steps.push(format!("{};", printed.call));
        let call = if steps.len() == 1 { printed.call } else { format!("{{ {} }}", steps.join(" ")) };
        Witness { arguments, call, steps, ..witness }
    }
}
