//! One run of the abstract interpreter: what it knows so far, and where it is.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Goal;
use super::domain::{AbstractState, Effort, Supply, Sym, Value};
use super::flow::Body;
use super::library::Summary;
use super::open::Open;
use super::recursion::Recursion;
use super::sites::{Context, Sites};
use crate::intent::Intent;
use crate::job::{Assumption, Deadline, Property};
use crate::program::ir::Pc;
use crate::program::{ClassId, LinkError, MethodId, Program, Site};

#[derive(Clone, Copy, Debug)]
pub struct Precision {
    pub effort: Effort,
    /// In units of about one simple instruction.
    pub budget: u64,
    /// How many states may pass an instruction without being joined.
    pub paths: usize,
    /// How many trips round a loop are taken one by one while none can leave it.
    pub unrolling: usize,
    /// Whether to widen to the program's constants, and to narrow afterwards.
    pub careful_loops: bool,
}

pub enum Stop {
    /// The program does something that the analysis cannot account for.
    Declined(String),
    Budget,
    /// A method has turned out to be recursive.
    Restart,
}

impl From<Box<LinkError>> for Stop {
    fn from(error: Box<LinkError>) -> Self {
        Self::Declined(error.to_string())
    }
}

pub type Step<T = ()> = Result<T, Stop>;

/// Something seen on the way. The notes of a trip that does not end in a fixed point are taken back.
pub enum Note {
    Violation(MethodId, Pc),
    /// A place that every violating run passes, at or after the throw that makes it one.
    Target(MethodId, Pc),
    /// Something that a proof rests on, such as that an exception is intended.
    Assumed(Assumption),
    /// A state at the head of a loop.
    Loop(MethodId, Pc, AbstractState),
    /// A recursive call, by the index of its recursion, with its arguments as the top frame.
    Reentry(usize, AbstractState),
}

/// How a call or an instruction ends; each state holds its result.
#[derive(Default)]
pub struct Exits {
    pub returned: Vec<AbstractState>,
    pub thrown: Vec<AbstractState>,
}

impl Exits {
    pub fn give(&mut self, mut state: AbstractState, result: Value) {
        state.result = state.pick(result);
        self.returned.push(state);
    }

    pub fn give_truth(&mut self, mut state: AbstractState, truth: bool) {
        state.flag = Some(truth);
        self.give(state, Value::int(truth));
    }
}

pub struct Activation<'p> {
    pub method: MethodId,
    pub body: Rc<Body<'p>>,
    pub context: Context,
    pub pc: Pc,
    /// Whether anything outside it may catch what it throws.
    pub sheltered: bool,
}

pub struct Analyser<'p> {
    pub program: &'p Program,
    pub property: Property,
    pub intent: &'p Intent,
    /// The stack of each allocation site of a throwable.
    pub constructions: FxHashMap<usize, Vec<Site>>,
    pub precision: Precision,
    pub supply: Rc<Supply>,
    pub sites: Sites,
    pub stack: Vec<Activation<'p>>,
    pub notes: Vec<Note>,
    pub bodies: FxHashMap<MethodId, Rc<Body<'p>>>,
    /// The callees of each call site, class initialisers included.
    pub calls: FxHashSet<(MethodId, Pc, MethodId)>,
    pub summaries: FxHashMap<MethodId, Option<Summary>>,
    pub recursive: FxHashSet<MethodId>,
    /// The recursions whose summaries are being sought, outermost first.
    pub recursions: Vec<Recursion>,
    /// Constants that the program compares with.
    pub thresholds: BTreeSet<i128>,
    /// How many class initialisers are running.
    pub initialising: usize,
    /// `None` for a closed program.
    pub open: Option<Open<'p>>,
    /// How many calls and loops enclose the current instruction.
    pub nesting: usize,
    deadline: &'p Deadline,
    next_look_at_clock: u64,
}

/// Bounds the analysis's own stack.
const DEEPEST_NESTING: usize = 80;

impl<'p> Analyser<'p> {
    pub fn new(goal: &'p Goal, precision: Precision, deadline: &'p Deadline) -> Self {
        Self {
            program: &goal.program,
            property: goal.property,
            intent: &goal.intent,
            constructions: FxHashMap::default(),
            precision,
            supply: Rc::new(Supply::new(precision.effort)),
            sites: Sites::default(),
            stack: Vec::new(),
            notes: Vec::new(),
            bodies: FxHashMap::default(),
            calls: FxHashSet::default(),
            summaries: FxHashMap::default(),
            recursive: FxHashSet::default(),
            recursions: Vec::new(),
            thresholds: BTreeSet::new(),
            initialising: 0,
            open: None,
            nesting: 0,
            deadline,
            next_look_at_clock: 0,
        }
    }

    /// Whether the entry may return. The rest of the result is in the notes.
    pub fn run(&mut self, entry: MethodId) -> Step<bool> {
        loop {
            match self.attempt(entry) {
                Err(Stop::Restart) => {
                    (self.stack, self.notes, self.recursions, self.initialising, self.nesting) = Default::default();
                    self.supply.pinned.set(Sym::ONE);
                }
                outcome => return outcome,
            }
        }
    }

    fn attempt(&mut self, entry: MethodId) -> Step<bool> {
        let mut exits = Exits::default();
        self.call(AbstractState::new(self.supply.clone()), entry, &[], &mut exits)?;
        for state in &exits.thrown {
            if self.property == Property::NoRuntimeException && !self.may_leave(state, &state.result)? {
                self.notes.push(Note::Violation(entry, 0));
            }
        }
        Ok(!exits.returned.is_empty())
    }

    pub fn class(&self, name: &str) -> Step<ClassId> {
        Ok(self.program.load(name)?)
    }

    pub fn decline<T>(&self, cause: impl std::fmt::Display) -> Step<T> {
        let callers =
            self.stack.iter().rev().take(4).map(|frame| format!(" in {}", self.program.describe(frame.method)));
        Err(Stop::Declined(format!("{cause}{}", callers.collect::<String>())))
    }

    pub fn tick(&mut self) -> Step {
        self.supply.spend(2);
        let spent = self.supply.spent();
        if spent >= self.next_look_at_clock {
            self.next_look_at_clock = spent + 20_000;
            if self.deadline.passed() {
                return Err(Stop::Budget);
            }
        }
        if spent > self.precision.budget { Err(Stop::Budget) } else { Ok(()) }
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        if self.nesting == DEEPEST_NESTING {
            return Err(Stop::Budget);
        }
        self.nesting += 1;
        let result = work(self)?;
        self.nesting -= 1;
        Ok(result)
    }

    /// Whether what the current instruction throws may be caught, or turned into something else.
    pub fn is_sheltered(&self) -> bool {
        let handled = |frame: &Activation| frame.sheltered || frame.body.code.handlers_at(frame.pc).next().is_some();
        self.initialising > 0 || !self.recursions.is_empty() || self.stack.last().is_none_or(handled)
    }

    /// Notes that the current instruction is a target; `violates` if nothing can undo the violation.
    pub fn note_target(&mut self, violates: bool) {
        if let Some(&Activation { method, pc, .. }) = self.stack.last() {
            self.notes.push(Note::Target(method, pc));
            if violates {
                self.notes.push(Note::Violation(method, pc));
                self.note_violation();
            }
        }
    }

    /// Has the JVM or a summarised method throw `class` or one of the JDK's subclasses of it, from a copy of `state`.
    pub fn raise(&mut self, state: &AbstractState, class: &str, thrown: &mut Vec<AbstractState>) -> Step {
        let class = self.class(class)?;
        let sheltered = self.is_sheltered();
        if self.property == Property::NoRuntimeException
            && self.program.is_subtype(class, self.class("java/lang/RuntimeException")?)
        {
            let excuse = self.excuse(class).filter(|_| !sheltered);
            self.note_target(!sheltered && excuse.is_none());
            self.notes.extend(excuse.map(Note::Assumed));
        }
        if sheltered {
            let mut state = state.fork();
            state.result = state.reference(self.sites.raised(class));
            thrown.push(state);
        } else if self.is_surveying() && !self.program.is_subtype(class, self.class("java/lang/Error")?) {
            self.leave_by_exception(state.fork(), &Value::Null)?;
        }
        Ok(())
    }

    pub fn throw(&mut self, mut state: AbstractState, throwable: Value, thrown: &mut Vec<AbstractState>) -> Step {
        let sheltered = self.is_sheltered();
        let own_code = self.stack.last().is_some_and(|frame| frame.method.class.is_user());
        let (class, counts, violates) = match self.property {
            Property::ValidAssert => ("java/lang/AssertionError", own_code || !self.are_jdks(&state, &throwable), true),
            Property::NoRuntimeException => {
                ("java/lang/RuntimeException", true, !sheltered && !self.may_leave(&state, &throwable)?)
            }
            _ => return self.decline("it knows only of exceptions and assertions"),
        };
        if counts && self.may_be(&state, &throwable, self.class(class)?) {
            self.note_target(violates);
        }
        if sheltered {
            state.result = throwable;
            thrown.push(state);
        } else if self.is_surveying() {
            self.leave_by_exception(state, &throwable)?;
        }
        Ok(())
    }
}
