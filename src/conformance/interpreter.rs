//! Runs a row in the interpreter, and tells whether some path does what the JVM did.
//!
//! A symbolic argument is a free variable to the interpreter, so the models take their symbolic routes. Only this
//! driver knows its value, and takes each branch as that value would. What is left open then is what a model
//! over-approximates, and there both sides are followed.

use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::arguments::{Hole, show_text};
use super::jvm::{Note, Noted};
use super::{Call, Judgement};
use crate::job::{Features, InputValue, Property};
use crate::program::descriptor::Storage;
use crate::program::{MethodId, Program};
use crate::prove::analysis::Goal;
use crate::solver::{self, Answer, Answers, Effort, Query, Solver};
use crate::term::{Model, PathCondition, Sort, Term, Terms};
use crate::vm::{Booted, Machine, ObjId, OnReturn, Pooling, State, Step, Stop, Thread, Value, Vm};

/// As in `Seen.java`.
const MOST_NOTES: i32 = 2000;
const MOST_INSTRUCTIONS: u64 = 30_000_000;
const MOST_BRANCHES: u32 = 1_500;
const MOST_QUERIES: u32 = 150;

static SOLVERS: LazyLock<Arc<solver::Shared>> = LazyLock::new(|| solver::tests::shared(None));

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    Concrete,
    /// Most arguments are symbolic.
    Symbolic,
    /// The same, and string methods answer with their summaries.
    Summarised,
}

pub struct Interpreter<'a> {
    booted: &'a Booted,
    machine: Machine,
    solver: Solver,
    goal: Goal,
}

/// One call under way.
struct Run {
    /// The array that `Seen.java` writes to.
    notes: ObjId,
    /// The value of each symbolic argument, and of each term that they have been put into.
    values: FxHashMap<Term, Term>,
    paths: Vec<Path>,
    branches: u32,
    queries: u32,
}

#[derive(Clone)]
struct Path {
    state: State,
    /// What the path's branches and notes demand of the variables that models have made.
    open: PathCondition,
    /// Satisfies that, unless the solver has once not answered.
    model: Option<Model>,
    /// How many of its notes have been found possible.
    compared: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(booted: &'a Booted, program: &Arc<Program>, row: MethodId, has_open_world: bool) -> Self {
        let (property, features) = (Property::ValidAssert, Features::default());
        let goal = Goal { program: program.clone(), entry: row, property, intent: Default::default() };
        let mut machine = booted.machine(program.clone(), property, features);
        machine.session.open_world = has_open_world;
        Self { booted, machine, solver: Solver::new(SOLVERS.clone(), features, Answers::Fastest), goal }
    }

    /// The same row, for the static analysis.
    pub fn goal(&self) -> &Goal {
        &self.goal
    }

    pub fn instructions(&self) -> u64 {
        self.machine.session.instructions
    }

    pub fn met_summary(&self) -> bool {
        self.machine.session.met_summary
    }

    pub fn judge(&mut self, call: &Call, holes: &[Hole], real: &Noted, mode: Mode, rng: &mut Rng) -> Judgement {
        let mut run = self.begin(call, holes, mode, rng);
        let (mut gap, mut nearest) = (None, (0, "no path reaches the end".to_owned()));
        while let Some(mut path) = run.paths.pop() {
            let stop = self.advance(&mut path, mode);
            let ended = matches!(stop, Stop::Returned);
            if let Some(what) = path.state.guessed {
                gap = Some(format!("{what} was guessed"));
                continue;
            }
            // A path that has gone wrong is dropped at once, or each open branch would double the paths.
            let stop = match self.compare(&mut run, &mut path, real) {
                Ok(None) if ended && path.compared == real.notes.len() => return Judgement::Agrees,
                Ok(differing) if ended || differing.is_some() => {
                    let (index, own) = (path.compared, differing.unwrap_or("missing".into()));
                    let theirs = real.notes.get(index).map_or("missing".into(), Note::to_string);
                    nearest = nearest.max((index + 1, format!("note {index} is {own}, and the JVM's is {theirs}")));
                    continue;
                }
                Err(needed) if ended => needed,
                Ok(_) | Err(_) => stop,
            };
            gap = self.follow(&mut run, path, stop).err().or(gap);
        }
        let real = real.notes.iter().map(Note::to_string).collect::<Vec<_>>().join(" ");
        gap.map_or_else(|| Judgement::Disagrees(format!("{}\n    the JVM noted {real}", nearest.1)), Judgement::GivesUp)
    }

    /// Holds the path to the JVM's notes, and shows the first of its own that cannot be the same.
    fn compare(&mut self, run: &mut Run, path: &mut Path, real: &Noted) -> Step<Option<String>> {
        loop {
            let mut vm = self.machine.vm(&mut path.state);
            let Some(&note) = vm.array(run.notes)?.known.get(path.compared) else { return Ok(None) };
            let note = vm.reference(note)?;
            let own = if vm.is_string(note) { vm.text(note.into())? } else { vm.term(vm.slot(note, 0)?)? };
            let own = vm.terms.substitute(own, &mut run.values);
            let theirs = real.notes.get(path.compared).map(|note| match note {
                Note::Number(number) => vm.terms.long(*number),
                Note::Text(units) => vm.terms.string(units),
            });
            let comparable = theirs.filter(|&theirs| vm.terms.sort(theirs) == vm.terms.sort(own));
            let equal = comparable.map_or(Term::FALSE, |theirs| vm.terms.eq(own, theirs));
            if !self.admit(run, path, equal) {
                return Ok(Some(show(&self.machine.terms, own)));
            }
            path.compared += 1;
        }
    }

    /// Whether some path gets to the end of the row without a guess.
    pub fn returns(&mut self, call: &Call, holes: &[Hole], rng: &mut Rng) -> bool {
        let mut run = self.begin(call, holes, Mode::Symbolic, rng);
        while let Some(mut path) = run.paths.pop() {
            match self.advance(&mut path, Mode::Symbolic) {
                _ if path.state.guessed.is_some() => {}
                Stop::Returned => return true,
                stop => drop(self.follow(&mut run, path, stop)),
            }
        }
        false
    }

    fn begin(&mut self, call: &Call, holes: &[Hole], mode: Mode, rng: &mut Rng) -> Run {
        let mut state = self.booted.start(&mut self.machine, self.goal.entry).unwrap();
        state.thread = Thread::default();
        let (mut vm, mut values) = (self.machine.vm(&mut state), FxHashMap::default());
        let notes = vm.new_array(vm.program.load("[Ljava/lang/Object;").unwrap(), &[MOST_NOTES.into()]).unwrap();
        vm.array_mut(notes).unwrap().known.clear();
        let mut arguments = vec![notes.into(), 0_i64.into(), 0_i64.into(), 0_i64.into()];
        let all_symbolic = rng.bool();
        for (value, hole) in call.arguments.iter().zip(holes) {
            let symbolic = mode != Mode::Concrete && hole.may_be_symbolic() && (all_symbolic || rng.u8(..3) > 0);
            let argument = match value {
                _ if !symbolic => concrete(&mut vm, value),
                InputValue::String(units) => symbolic_text(&mut vm, units, rng.u8(..4) == 0, &mut values),
                number => symbolic_number(&mut vm, number, &mut values),
            };
            arguments.push(argument.unwrap());
        }
        vm.push_frame(self.goal.entry, &arguments, OnReturn::Deliver).unwrap();
        let path = Path { state, open: PathCondition::new(), model: Some(Model::default()), compared: 0 };
        Run { notes, values, paths: vec![path], branches: 0, queries: 0 }
    }

    fn advance(&mut self, path: &mut Path, mode: Mode) -> Stop {
        let mut mode = crate::vm::Mode::Search { summaries: mode == Mode::Summarised, stop_at_loops: false };
        if path.state.threads.is_none() {
            match self.machine.run(&mut path.state, &mut mode, MOST_INSTRUCTIONS) {
                Stop::Threads => self.machine.vm(&mut path.state).begin_threads().unwrap(),
                stop => return stop,
            }
        }
        super::threads::run(&mut self.machine, &mut path.state, &mut mode)
    }

    /// Adds what a stopped path leads to. Fails with the reason if it cannot be followed.
    fn follow(&mut self, run: &mut Run, path: Path, stop: Stop) -> Result<(), String> {
        run.branches += 1;
        let sides = match stop {
            _ if run.branches > MOST_BRANCHES || run.queries > MOST_QUERIES => return Err("too many branches".into()),
            Stop::Branch(condition, _) => vec![self.machine.terms.not(condition), condition],
            Stop::Assume(condition) => vec![condition],
            Stop::AssumptionFailed | Stop::Exited => Vec::new(),
            Stop::Gap(_) | Stop::Paused => return Err(format!("{stop:?}")),
            other => panic!("{} ends in {other:?}", self.machine.program.describe(self.goal.entry)),
        };
        for side in sides {
            let open = self.machine.terms.substitute(side, &mut run.values);
            if open == Term::FALSE {
                continue;
            }
            let mut path = path.clone();
            if self.admit(run, &mut path, open) && path.state.path.assume(&mut self.machine.terms, side) {
                run.paths.push(path);
            }
        }
        Ok(())
    }

    /// Adds a condition on the open variables, unless it is refuted. Only a refutation counts against a model, as
    /// only that could make a verdict safe.
    fn admit(&mut self, run: &mut Run, path: &mut Path, goal: Term) -> bool {
        if let Some(truth) = self.machine.terms.as_bool(goal) {
            return truth;
        }
        if !path.model.as_ref().is_some_and(|model| self.machine.terms.holds(model, goal)) {
            run.queries += 1;
            let (hint_holds, hint) = (path.model.is_some(), &path.model.take().unwrap_or_default());
            let query = Query { path: &path.open, goal, hint, hint_holds, effort: Effort(0) };
            match self.solver.check(&mut self.machine.terms, query, &solver::tests::deadline()) {
                Answer::Sat(model) => path.model = Some(model),
                Answer::Unsat => return false,
                Answer::Unknown => {}
            }
        }
        path.open.assume(&mut self.machine.terms, goal)
    }
}

fn concrete(vm: &mut Vm, value: &InputValue) -> Step<Value> {
    Ok(match *value {
        InputValue::Boolean(value) => value.into(),
        InputValue::Byte(value) => Value::Int(value.into()),
        InputValue::Char(value) => Value::Int(value.into()),
        InputValue::Short(value) => Value::Int(value.into()),
        InputValue::Int(value) => Value::Int(value),
        InputValue::Long(value) => Value::Long(value),
        InputValue::Float(value) => Value::Float(value),
        InputValue::Double(value) => Value::Double(value),
        InputValue::String(ref units) => vm.literal(&units[..].into())?.into(),
    })
}

fn variable_for(vm: &mut Vm, constant: Term, values: &mut FxHashMap<Term, Term>) -> Term {
    let variable = vm.fresh(vm.terms.sort(constant));
    values.insert(variable, constant);
    variable
}

fn symbolic_number(vm: &mut Vm, number: &InputValue, values: &mut FxHashMap<Term, Term>) -> Step<Value> {
    let constant = concrete(vm, number)?;
    let constant = vm.term(constant)?;
    let variable = Value::Sym(variable_for(vm, constant, values));
    match number {
        InputValue::Boolean(_) => vm.narrow(variable, Storage::Boolean),
        InputValue::Byte(_) => vm.narrow(variable, Storage::Byte),
        InputValue::Char(_) => vm.narrow(variable, Storage::Char),
        InputValue::Short(_) => vm.narrow(variable, Storage::Short),
        _ => Ok(variable),
    }
}

/// An interned string, as the JVM gets: one term of unknown length, or in cells.
fn symbolic_text(vm: &mut Vm, units: &[u16], in_cells: bool, values: &mut FxHashMap<Term, Term>) -> Step<Value> {
    let text = if in_cells {
        let cell = |&unit: &u16| {
            let constant = vm.terms.bv(16, unit.into());
            variable_for(vm, constant, values)
        };
        let cells: Vec<_> = units.iter().map(cell).collect();
        vm.terms.string_of(&cells)
    } else {
        let constant = vm.terms.string(units);
        variable_for(vm, constant, values)
    };
    let string = vm.string_from(text);
    vm.set_pooling(string, Pooling::Always);
    if in_cells {
        crate::vm::reveal_text(vm, string, vm.session.known.string_value, text)?;
    }
    Ok(string.into())
}

fn show(terms: &Terms, term: Term) -> String {
    match (terms.sort(term), terms.as_const(term)) {
        (Sort::Str, Some(text)) => show_text(text.as_str()),
        (_, Some(number)) => number.as_i64().to_string(),
        (_, None) => crate::term::random::show(terms, term),
    }
}
