//! The trace of a finding: its witness runs in the interpreter, and each line that it passes is a step.
//!
//! A search's own path would not do, since a merged state stands for many runs.

mod conditions;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::conditions::Expressions;
use crate::engine::Engine;
use crate::job::{Deadline, InputValue, Location, Spec, Verdict, limits};
use crate::program::{ClassId, MethodId, Site};
use crate::strategy::{Context, script, values};
use crate::vm::{Frame, Stop, Vm};

/// A longer run keeps this many steps at its start and at its end.
const FIRST_STEPS: u64 = 300;
const LAST_STEPS: u64 = 1200;
const MOST_CALLERS: usize = 16;
const INITIALISER: &str = "<clinit>";

#[derive(Default)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// The numbers of the steps that are left out.
    pub omitted: Range<u64>,
}

pub struct Step {
    pub location: Location,
    pub callers: Vec<Location>,
    pub omitted_callers: usize,
    /// Names and values.
    pub variables: Vec<(String, String)>,
    pub conditions: Vec<String>,
}

/// The run to follow, and how it must end.
pub struct Failure {
    pub script: Vec<InputValue>,
    pub exception: String,
    /// Innermost first.
    pub stack: Vec<Location>,
}

/// `spec` is that of the job that found the failure. The error is fit to show to the user.
pub fn of(engine: Arc<Engine>, spec: Spec, failure: &Failure, deadline: &Deadline) -> Result<Trace, String> {
    let [mut cx, _] = Context::pair(engine, spec, deadline).map_err(|verdict| match *verdict {
        Verdict::Error(message) => message,
        _ => "the program cannot be started".into(),
    })?;
    let followed = limits::enforce(cx.limits(), || {
        let count = follow(&mut cx, failure, 0..u64::MAX)?.0;
        let omitted = if count > FIRST_STEPS + LAST_STEPS { FIRST_STEPS..count - LAST_STEPS } else { 0..0 };
        Ok(Trace { steps: follow(&mut cx, failure, omitted.clone())?.1, omitted })
    });
    followed.unwrap_or_else(|_| Err("the failing run is too long to follow".into()))
}

/// The number of the run's steps, and those that are not `omitted`.
fn follow(cx: &mut Context, failure: &Failure, omitted: Range<u64>) -> Result<(u64, Vec<Step>), String> {
    let (program, entry) = (cx.machine.program.clone(), cx.entry.clone());
    let is_own = |method: MethodId| {
        let (class, location) = (program.class(method.class), program.location(method, 0));
        let is_concerned = !program.is_library(class) || failure.stack.iter().any(|at| at.class == location.class);
        !class.hidden && is_concerned && !entry.is_driver(&location)
    };
    let mut recorder =
        Recorder { is_own: &is_own, omitted, known: FxHashMap::default(), progress: Progress::default() };
    let fails_in_initialiser = failure.stack.iter().any(|at| at.method == INITIALISER);
    // The depth of the static initialiser that is running, whose steps would only distract.
    let (mut state, mut initialiser) = (cx.start.clone(), None);
    cx.machine.session.mode = script(failure.script.clone());
    let stop = loop {
        let mut vm = cx.machine.vm(&mut state);
        let (top, depth) = (vm.state.thread.frames.last().copied(), vm.state.thread.frames.len());
        let initialises =
            !fails_in_initialiser && top.is_some_and(|top| program.method(top.method).name == INITIALISER);
        initialiser = initialiser.filter(|&outer| outer <= depth).or(initialises.then_some(depth));
        let shown = top.filter(|frame| initialiser.is_none() && recorder.shows(frame.method));
        if let Some(frame) = shown {
            recorder.note(&vm, frame);
        }
        if let Err(stop) = vm.advance(shown.is_some()) {
            break stop;
        }
    };
    let is_expected = |throwable| {
        let class = state.heap.get(throwable).map(|object| program.class(object.class).binary_name());
        class.as_ref() == Some(&failure.exception)
    };
    match stop {
        Stop::Violation(throwable) if is_expected(throwable) => Ok((recorder.progress.count, recorder.progress.steps)),
        Stop::Threads => Err("the failing run has threads, whose steps are in the finding's schedule".into()),
        _ => Err("the failing run depends on something that the interpreter cannot repeat".into()),
    }
}

struct Recorder<'a> {
    is_own: &'a dyn Fn(MethodId) -> bool,
    known: FxHashMap<ClassId, bool>,
    omitted: Range<u64>,
    progress: Progress,
}

#[derive(Default)]
struct Progress {
    count: u64,
    steps: Vec<Step>,
    /// The last instruction, with the depth of its frame.
    last: Option<(Site, usize)>,
    /// By the depth of their frame.
    expressions: Vec<Expressions>,
}

impl Recorder<'_> {
    fn shows(&mut self, method: MethodId) -> bool {
        method.class.is_user() && *self.known.entry(method.class).or_insert_with(|| (self.is_own)(method))
    }

    /// Comes before each instruction that is shown.
    fn note(&mut self, vm: &Vm, frame: Frame) {
        let Ok(code) = vm.program.code(vm.program.method(frame.method)) else { return };
        let depth = vm.state.thread.frames.len();
        let goes_on = self.progress.last.replace((frame.site(), depth)).is_some_and(|(last, last_depth)| {
            let is_same_line = last.method == frame.method && code.line(last.pc) == code.line(frame.pc);
            last_depth == depth && is_same_line && last.pc <= frame.pc
        });
        self.progress.count += u64::from(!goes_on);
        if self.omitted.contains(&(self.progress.count - 1)) {
            return self.progress.expressions.clear();
        }
        if !goes_on {
            let step = self.step(vm, frame);
            self.progress.steps.push(step);
        }
        let Progress { steps, expressions, .. } = &mut self.progress;
        expressions.resize_with(depth, Expressions::default);
        if frame.pc == 0 {
            expressions[depth - 1] = Expressions::default();
        }
        if let Some((condition, step)) = expressions[depth - 1].follow(vm, code, frame).zip(steps.last_mut()) {
            step.conditions.push(condition);
        }
    }

    fn step(&mut self, vm: &Vm, frame: Frame) -> Step {
        let locate = |frame: &Frame| vm.program.location(frame.method, frame.pc);
        let mut callers = vm.state.thread.frames.iter().rev().skip(1).filter(|caller| self.shows(caller.method));
        Step {
            location: locate(&frame),
            callers: callers.by_ref().take(MOST_CALLERS).map(locate).collect(),
            omitted_callers: callers.count(),
            variables: values::variables(vm, frame),
            conditions: Vec::new(),
        }
    }
}
