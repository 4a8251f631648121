//! From a failing path to a finding: small inputs, confirmed on a real JVM.

use super::{Context, names};
use crate::intent::Origin;
use crate::jdk::{Divergence, Replay, Replayed};
use crate::job::meter::{self, cost};
use crate::job::{Confirmation, Finding, Input, InputValue, Location, Property, Rank, Reason, Unknown, Witness};
use crate::program::{Class, Program};
use crate::solver::{Answer, Effort};
use crate::term::{Const, Model, Op, Sort, Term, Var};
use crate::vm::{ObjId, Site, State, Value};

/// Bounds the evaluations that shrinking may spend, in terms visited.
const SHRINK_WORK: usize = 400_000;
/// An int beyond this may be an array's length that a JVM with default flags cannot allocate.
const LARGE: i128 = 1 << 16;
const MATH_RETRIES: usize = 8;
/// How many pieces of one size are tried, to shorten a string.
const MOST_CUTS: usize = 32;

/// A failure as the JVM or the interpreter has seen it.
pub(super) struct Observed {
    pub exception: String,
    pub message: Option<String>,
    pub stack: Vec<Location>,
}

impl Context {
    /// Turns a violation on a feasible path into a finding, or says why it is none.
    pub fn confirm(&mut self, state: &State, model: &Model, throwable: ObjId) -> Result<(), Unknown> {
        if self.is_found(state, throwable) {
            return Ok(());
        }
        let compared =
            (self.spec.property == Property::SameBehaviour).then(|| self.with_same_chance(state, model)).transpose()?;
        let (state, model) = match &compared {
            Some(Some((state, model))) => (state, model.clone()),
            Some(None) => return Ok(()),
            None => (state, model.clone()),
        };
        let (mut model, mut untried) = (self.shrink(state, model), Term::TRUE);
        if let Some((shorter, thrown)) = self.shorten(state, &model, throwable)
            && self.confirm_model(&shorter, &Model::default(), thrown).is_ok()
        {
            return Ok(());
        }
        for _ in 0..MATH_RETRIES {
            let Err(unknown) = self.confirm_model(state, &model, throwable) else { return Ok(()) };
            model = self.vary_math(state, &model, &mut untried).ok_or(unknown)?;
        }
        self.confirm_model(state, &model, throwable)
    }

    /// Another model, in which the path's `Math` functions get other arguments: a JVM's results can differ from the
    /// evaluator's in the last place. `untried` gathers what rules out the earlier models.
    fn vary_math(&mut self, state: &State, model: &Model, untried: &mut Term) -> Option<Model> {
        let (terms, conjuncts) = (&mut self.machine.terms, state.path.conjuncts().collect::<Vec<_>>());
        let calls = terms.post_order(&conjuncts, |term| terms.has_math(term));
        let calls = calls.into_iter().filter(|&term| matches!(terms.op(term), Op::Math(_)));
        let arguments: Vec<Term> =
            calls.flat_map(|call| terms.args(call)).copied().filter(|&arg| terms.has_variables(arg)).collect();
        let differs = |argument| {
            let value = terms.constant(&terms.eval(model, argument));
            terms.ne(argument, value)
        };
        let changes: Vec<Term> = arguments.into_iter().map(differs).collect();
        let (every, some) = (terms.all(&changes), terms.any(&changes));
        *untried = terms.and(*untried, some);
        [(terms.and(*untried, every), 0), (*untried, 1)].into_iter().find_map(|(goal, effort)| {
            let Answer::Sat(other) = self.check(&state.path, goal, model, true, Effort(effort)) else { return None };
            Some(other)
        })
    }

    fn confirm_model(&mut self, state: &State, model: &Model, throwable: ObjId) -> Result<(), Unknown> {
        self.check_length(state, model)?;
        let witness = self.witness(state, model);
        let (observed, confirmation) = match self.replay(&witness) {
            Replayed::Failed { exception, message, stack } => {
                (Observed { exception, message, stack }, Confirmation::Jvm)
            }
            Replayed::Unavailable if self.fails_exactly(self.values(state, model)) => {
                (self.thrown(state, throwable), Confirmation::Interpreter)
            }
            Replayed::Unavailable => {
                return Err(self.diverged(state, &Divergence::Other("its replay cannot be confined".into())));
            }
            Replayed::Diverged(how) => return Err(self.diverged(state, &how)),
        };
        let finding = match self.spec.property.needs_no_specification() {
            true => self.finding_of_fault(state, model, observed, witness),
            false => self.finding_of_thrown(state, model, throwable, observed, witness),
        }?;
        let code = self.code_run(finding.script.clone());
        self.add_finding(Finding { confirmation, code, ..finding });
        Ok(())
    }

    /// Fails if an array among the inputs is too long for a witness.
    pub fn check_length(&self, state: &State, model: &Model) -> Result<(), Unknown> {
        let Some(length) = state.inputs.iter().find_map(|read| read.excessive_length(&self.machine.terms, model))
        else {
            return Ok(());
        };
        let detail = format!("a failure needs an argument of {length} elements, which is too long to replay");
        Err(Unknown { reason: Reason::Memory, detail, location: self.location(state) })
    }

    pub(super) fn replay(&self, witness: &Witness) -> Replayed {
        self.run_replay(self.replay_of(witness))
    }

    pub(super) fn replay_of<'a>(&'a self, witness: &'a Witness) -> Replay<'a> {
        Replay {
            classpath: &self.spec.classpath,
            class: &self.entry.class,
            method: &self.entry.method,
            runner: self.entry.runner,
            property: self.spec.property,
            witness,
            awaited: None,
        }
    }

    pub(super) fn run_replay(&self, replay: Replay) -> Replayed {
        meter::charge(cost::REPLAY);
        self.engine.replayer.replay(&replay, &self.deadline)
    }

    /// Fails if the exception that was observed is intended.
    pub(super) fn finding_of_thrown(
        &mut self,
        state: &State,
        model: &Model,
        throwable: ObjId,
        observed: Observed,
        witness: Witness,
    ) -> Result<Finding, Unknown> {
        let origin = self.origin_on_jvm(state, throwable, &observed);
        let (program, intent) = (&self.machine.program, &self.entry.intent);
        if self.spec.property == Property::NoRuntimeException
            && origin.as_ref().is_none_or(|origin| intent.excuse(program, origin).is_some())
        {
            let how = format!("the program threw an intended {}", observed.exception);
            return Err(self.diverged(state, &Divergence::Other(how)));
        }
        let is_refusal = origin.is_some_and(|origin| intent.is_refusal(program, &origin));
        Ok(self.finding(state, model, observed, witness, if is_refusal { Rank::Low } else { Rank::Normal }))
    }

    /// The caller has yet to say how it was confirmed, and what code it runs.
    pub(super) fn finding(
        &self,
        state: &State,
        model: &Model,
        observed: Observed,
        witness: Witness,
        rank: Rank,
    ) -> Finding {
        let (Observed { exception, message, mut stack }, program) = (observed, &self.machine.program);
        stack.retain(|at| !self.entry.is_driver(at));
        if self.spec.property == Property::TestPasses {
            let is_programs = |at: &Location| class_at(program, at).is_some_and(|class| !program.is_library(class));
            stack.truncate(stack.iter().rposition(is_programs).map_or(0, |last| last + 1));
        }
        let at_entry = || self.entry.runner.map(|_| program.location(self.entry.target, 0));
        let location = self.place_in(&stack).or_else(at_entry).or_else(|| self.location(state)).unwrap_or_default();
        let witness = Witness { extent: self.entry.extent(state), ..self.entry.present(program, witness) };
        let (confirmation, code, script) = (Confirmation::Interpreter, Vec::new(), self.values(state, model));
        Finding { exception, message, location, stack, witness, confirmation, rank, code, script, difference: None }
    }

    /// Where the exception of a replay comes from. The interpreter knows that exactly if the JVM failed as it did.
    fn origin_on_jvm(&mut self, state: &State, throwable: ObjId, observed: &Observed) -> Option<Origin> {
        let expected = self.thrown(state, throwable);
        if expected.exception == observed.exception && expected.stack.first() == observed.stack.first() {
            return self.machine.vm(&mut state.clone()).origin(throwable).ok();
        }
        Origin::of_trace(&self.machine.program, &observed.exception, &observed.stack)
    }

    /// What tells one failure from another: the class of its throwable, and the innermost place in the program.
    pub fn failure(&mut self, state: &State, throwable: ObjId) -> (String, Option<Location>) {
        let Observed { exception, stack, .. } = self.thrown(state, throwable);
        (exception, self.place_in(&stack))
    }

    /// The innermost frame of the program. A test does not fail in JUnit, but where it calls JUnit.
    pub(super) fn place_in(&self, stack: &[Location]) -> Option<Location> {
        let (program, is_test) = (&self.machine.program, self.entry.runner.is_some());
        let counts = |class: &Class| !is_test || !program.is_library(class);
        stack.iter().find(|at| class_at(program, at).is_some_and(counts) && !self.entry.is_driver(at)).cloned()
    }

    /// Whether there already is a finding of this kind at this place, with no more earlier calls.
    pub fn is_found(&mut self, state: &State, throwable: ObjId) -> bool {
        !self.findings.is_empty() && {
            let Observed { exception, stack, .. } = self.thrown(state, throwable);
            let extent = self.entry.extent(state);
            self.findings.iter().any(|known| {
                let own = stack.iter().find(|at| at.class == known.location.class);
                known.exception == exception && own == Some(&known.location) && known.witness.extent <= extent
            })
        }
    }

    pub(super) fn diverged(&self, state: &State, how: &Divergence) -> Unknown {
        let (reason, detail) = match state.approximated {
            _ if self.deadline.passed() => (Reason::Timeout, "the time ran out while a failure was replayed".into()),
            _ if matches!(how, Divergence::OutOfMemory(_)) => {
                (Reason::Memory, format!("a failure needs more memory than a JVM has by default: {how}"))
            }
            Some(what) => (Reason::PrecisionLoss, format!("a failure that depends on {what} was not confirmed: {how}")),
            None => (Reason::Divergence, format!("a failure was not confirmed: {how}")),
        };
        Unknown { reason, detail, location: self.location(state) }
    }

    /// The class, message and stack of a throwable as the interpreter has them.
    pub(super) fn thrown(&mut self, state: &State, throwable: ObjId) -> Observed {
        let (mut state, property) = (state.clone(), self.spec.property);
        let vm = self.machine.vm(&mut state);
        let class = vm.class_of(throwable).map(|class| vm.program.class(class).binary_name()).unwrap_or_default();
        let message = match vm.field(throwable, "detailMessage") {
            Ok(Value::Ref(message)) => vm.concrete_units(message).map(|units| String::from_utf16_lossy(&units)),
            _ => None,
        };
        let sites: Vec<Site> = match property {
            Property::ValidAssert => vm.state.thread.visible_sites(vm.program).collect(),
            _ => vm.trace_of(throwable).to_vec(),
        };
        let stack = sites.into_iter().map(|site| vm.program.location(site.method, site.pc)).collect();
        self.restate(Observed { exception: class, message, stack })
    }

    pub(super) fn witness(&self, state: &State, model: &Model) -> Witness {
        let has_used = |model| state.has_used(&self.machine.program, model);
        Witness {
            uses_files: has_used("Disk"),
            shuts_down: has_used("ShutdownHooks"),
            ..Witness::of(self.inputs(state, model))
        }
    }

    pub(super) fn inputs(&self, state: &State, model: &Model) -> Vec<Input> {
        let program = &self.machine.program;
        let inputs = state.inputs.iter().flat_map(|read| {
            let location = read.site.map(|site| program.location(site.method, site.pc)).unwrap_or_default();
            let (name, source) = (names::of_input(program, read), read.source);
            let values = read.evaluate(&self.machine.terms, model).into_iter();
            values.map(move |value| Input { name: name.clone(), value, source, location: location.clone() })
        });
        inputs.collect()
    }

    /// A path's inputs, as a concrete run is fed them.
    pub(super) fn values(&self, state: &State, model: &Model) -> Vec<InputValue> {
        state.inputs.iter().flat_map(|read| read.evaluate(&self.machine.terms, model)).collect()
    }

    /// Another model of the path, with inputs that are as small and plain as a little work makes them.
    pub fn shrink(&mut self, state: &State, model: Model) -> Model {
        let inputs = state.inputs.iter().filter_map(|read| match read.value {
            Value::Sym(term) | Value::Text(term) => Some(term),
            _ => None,
        });
        let variables = self.machine.terms.variables(&inputs.collect::<Vec<_>>());
        let conjuncts: Vec<_> = state.path.conjuncts().collect();
        let model = self.simplify_values(&variables, &conjuncts, model);
        let ints = variables.iter().filter(|var| var.sort == Sort::INT);
        if !ints.clone().any(|var| i128::from(model.get(var.id, var.sort).as_i64()).abs() > LARGE) {
            return model;
        }
        for bound in [100, LARGE] {
            let terms = &mut self.machine.terms;
            let mut small = Vec::new();
            for var in ints.clone().map(|var| terms.var(var.id, var.sort)).collect::<Vec<_>>() {
                let within = [terms.at_most(var, bound), terms.at_least(var, -bound)];
                small.extend(within.into_iter().filter(|&within| state.path.truth(terms, within).is_none()));
            }
            let goal = terms.all(&small);
            if let Answer::Sat(smaller) = self.check(&state.path, goal, &model, true, Effort(0)) {
                return self.simplify_values(&variables, &conjuncts, smaller);
            }
        }
        model
    }

    /// Tries simpler values for one variable at a time, on the evaluator alone.
    fn simplify_values(&self, variables: &[Var], conjuncts: &[Term], mut model: Model) -> Model {
        let terms = &self.machine.terms;
        let mut tries = SHRINK_WORK / terms.post_order(conjuncts, |_| true).len().max(200);
        for var in variables {
            'smaller: while tries > 0 {
                for candidate in simpler(&model.get(var.id, var.sort)).into_iter().take(tries) {
                    tries -= 1;
                    let mut changed = model.clone();
                    changed.set(var.id, candidate);
                    if conjuncts.iter().all(|&conjunct| terms.holds(&changed, conjunct)) {
                        model = changed;
                        continue 'smaller;
                    }
                }
                break;
            }
        }
        model
    }
}

/// The class of a frame, unless it is the JDK's.
fn class_at<'p>(program: &'p Program, at: &Location) -> Option<&'p Class> {
    program.load(&at.class.replace('.', "/")).ok().filter(|class| class.is_user()).map(|class| program.class(class))
}

/// Values that read more easily than `value`, simplest first.
pub fn simpler(value: &Const) -> Vec<Const> {
    match value.sort() {
        Sort::Bv(width) => {
            let value = value.as_i64();
            let steps = std::iter::successors(Some(value), |step| Some(step / 2)).take_while(|&step| step != 0);
            let few = [0, 1, 2, -1].into_iter().filter(|few: &i64| few.unsigned_abs() < value.unsigned_abs());
            few.chain(steps.skip(1).map(|step| value - step)).map(|value| Const::bv(width, value)).collect()
        }
        sort @ (Sort::F32 | Sort::F64) => {
            let length = |value: f64| format!("{value:e}").len() + usize::from(value != 0.0);
            let number = value.as_f64();
            let rounded = (0..16).filter_map(|digits| format!("{number:.digits$e}").parse().ok());
            let all = [0.0, 1.0, -1.0]
                .into_iter()
                .chain(rounded)
                .map(|v| if sort == Sort::F32 { (v as f32).into() } else { v });
            let shorter = all.filter(|&candidate| length(candidate) < length(number));
            shorter.map(|v| if sort == Sort::F32 { Const::float(v as f32) } else { Const::double(v) }).collect()
        }
        Sort::Str => {
            let units = value.as_str();
            let sizes = std::iter::successors(Some(units.len()), |size| Some(size / 2)).take_while(|&size| size > 0);
            let mut all: Vec<Vec<u16>> = Vec::new();
            for size in sizes {
                meter::allocate::<u16>(MOST_CUTS * units.len());
                // Pieces of each size are cut out, the last first, and at last the one at the very start.
                let starts = (0..=units.len() - size).rev().step_by(size).take(MOST_CUTS).chain([0]);
                all.extend(starts.map(|start| [&units[..start], &units[start + size..]].concat()));
            }
            all.dedup();
            let odd = |unit: &u16| !(0x20..0x7F).contains(unit);
            let plain = |only: Option<usize>| {
                let unit =
                    |(at, unit)| if odd(unit) && only.is_none_or(|only| only == at) { u16::from(b'a') } else { *unit };
                units.iter().enumerate().map(unit).collect()
            };
            all.extend(units.iter().any(odd).then(|| plain(None)));
            all.extend((0..units.len()).filter(|&at| odd(&units[at])).take(32).map(Some).map(plain));
            all.into_iter().map(|units| Const::Str(units.into())).collect()
        }
        Sort::Array(_) => {
            let array = value.as_array();
            let mut all = Vec::from_iter(Some(Const::zero(value.sort())).filter(|zero| zero != value));
            for (run, (first, element)) in array.runs().iter().enumerate().take(32) {
                let last = array.runs().get(run + 1).map_or(u32::MAX, |next| next.0 - 1);
                all.extend(simpler(element).into_iter().take(4).map(|element| {
                    let mut changed = array.clone();
                    changed.fill(*first, last, element);
                    Const::Array(changed.into())
                }));
            }
            all
        }
        Sort::Bool => Vec::from_iter(value.as_bool().then(|| Const::bool(false))),
    }
}
