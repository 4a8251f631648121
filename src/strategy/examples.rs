//! Runs that could become tests: what each covers, and which of them are worth keeping.

use std::collections::{BTreeSet, VecDeque};
use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Context;
use super::concrete::constant;
use super::witness::simpler;
use crate::job::{self, Goal, InputSource, InputValue, Property, Witness, meter};
use crate::program::ClassId;
use crate::program::ir::Pc;
use crate::term::Model;
use crate::vm::{Feed, Init, InputType, Mode, RunCoverage, Site, State, Stop};

/// No test takes more instructions than this.
const FUEL: u64 = 2_000_000;
/// A variation of a run may take four times as many instructions as that run, and this many more.
const SPARE_FUEL: u64 = 20_000;
/// In inputs and characters. A larger run is kept only for what no other covers.
const READABLE: usize = 64;
const LARGEST: usize = 1000;
const MOST_KEPT: usize = 256;
const MOST_SIMPLIFICATIONS: usize = 400;

/// The inputs of a run, each with the call that read it.
pub type Reads = Vec<(Option<Site>, InputValue)>;

/// A concrete run, with what it takes to vary it.
#[derive(Clone)]
pub struct Run {
    pub reads: Reads,
    /// See [`RunCoverage::compared`].
    pub compared: Vec<(i64, i64)>,
    /// For a run on similar inputs.
    pub fuel: u64,
}

#[derive(Clone)]
pub struct Example {
    pub run: Run,
    pub throws: bool,
    /// Sorted.
    pub covers: Vec<Goal>,
    /// See [`RunCoverage::sensitive`].
    sensitive: BTreeSet<Goal>,
}

impl Example {
    /// Of two runs that take the same branches, the one with less of this makes the better test.
    fn demerit(&self) -> impl Ord + use<> {
        (size(&self.run.reads) > READABLE, std::cmp::Reverse(self.sensitive.len()), size(&self.run.reads))
    }
}

fn size(reads: &Reads) -> usize {
    reads.iter().map(|(_, value)| if let InputValue::String(units) = value { 1 + units.len() } else { 1 }).sum()
}

/// The best run for each set of goals.
#[derive(Default)]
pub struct Pool {
    pub kept: Vec<Example>,
    covered: FxHashSet<Goal>,
    /// Each was the first to take some branch, if only in an earlier call or on the way to a failure.
    pub leads: Vec<Run>,
    taken: FxHashSet<(Site, Pc)>,
    /// The classes that the leads have initialised.
    classes: FxHashSet<ClassId>,
    /// Whether a run was no example only because of the static state that it used.
    pub shares_statics: bool,
}

impl Pool {
    /// Goes up with each goal that is covered and each branch that is taken.
    pub fn progress(&self) -> usize {
        self.covered.len() + self.taken.len()
    }

    pub fn offer(&mut self, new: Example) {
        let before = self.covered.len();
        self.covered.extend(&new.covers);
        let is_new = self.covered.len() > before;
        match self.kept.iter_mut().find(|known| known.covers == new.covers) {
            Some(known) if new.demerit() < known.demerit() => *known = new,
            None if is_new || size(&new.run.reads) <= READABLE => self.kept.push(new),
            _ => {}
        }
        if self.kept.len() > MOST_KEPT.max(self.covered.len()) {
            self.keep_fewest();
        }
    }

    pub fn keep_fewest(&mut self) {
        self.kept.sort_by_key(Example::demerit);
        let chosen = job::fewest(&self.kept.iter().map(|example| &example.covers[..]).collect::<Vec<_>>());
        self.kept = chosen.into_iter().map(|index| self.kept[index].clone()).collect();
    }
}

/// Gives each call the values that it has in `reads`, and then asks `rest`. So a change to one input, even the size of
/// an array, leaves the others where they were.
pub fn feed(reads: Reads, mut rest: Feed) -> Feed {
    let mut queues: FxHashMap<Option<Site>, VecDeque<InputValue>> = FxHashMap::default();
    reads.into_iter().for_each(|(site, value)| queues.entry(site).or_default().push_back(value));
    Box::new(move |ty, site| {
        let next = queues.get_mut(&site).and_then(VecDeque::pop_front);
        next.filter(|value| InputType::of(value) == ty).unwrap_or_else(|| rest(ty, site))
    })
}

fn feed_then_zeros(reads: Reads) -> Feed {
    feed(reads, Box::new(|ty, _| ty.zero()))
}

impl Context {
    /// Offers the pool a run along a path that has ended.
    pub fn note_example(&mut self, state: &State, model: &Model) {
        if !self.spec.examples || state.approximated.is_some() {
            return;
        }
        let mut reads = self.reads(state, model);
        if size(&reads) > LARGEST {
            let smaller = self.shrink(state, model.clone());
            reads = self.reads(state, &smaller);
        }
        if size(&reads) <= LARGEST
            && let Some(example) = self.try_example(feed_then_zeros(reads), FUEL)
        {
            self.examples.offer(example);
        }
    }

    /// Has runs start with the classes initialised that earlier ones needed, which is most of the work of a short run.
    /// No verdict may come of such a start: initialisers can depend on their order.
    pub fn initialise_classes(&mut self) {
        let program = self.machine.program.clone();
        let mut classes: Vec<_> = self.examples.classes.iter().map(|&class| program.class(class)).collect();
        classes.sort_by_key(|class| &class.name);
        for class in classes {
            let mut state = State { thread: Default::default(), ..self.start.clone() };
            let is_done = match self.machine.vm(&mut state).initialised(class.id) {
                Err(Stop::Redirected) => {
                    let mut mode = Mode::Concrete(feed_then_zeros(Reads::new()));
                    matches!(self.machine.run(&mut state, &mut mode, FUEL), Stop::Returned)
                }
                other => other.is_ok(),
            };
            if is_done && state.inputs.is_empty() && state.approximated.is_none() && state.guessed.is_none() {
                self.start = State { thread: self.start.thread.clone(), ..state };
            }
        }
    }

    /// Fills the pool anew from its own runs, so that nothing counts as covered which only an initialiser took.
    pub fn repeat_examples(&mut self) {
        self.examples.keep_fewest();
        let Pool { kept, leads, classes, .. } = std::mem::take(&mut self.examples);
        self.examples.classes = classes;
        for run in kept.into_iter().map(|example| example.run).chain(leads) {
            if let Some(example) = self.try_example(feed_then_zeros(run.reads), run.fuel) {
                self.examples.offer(example);
            }
        }
    }

    fn reads(&self, state: &State, model: &Model) -> Reads {
        let values = state.inputs.iter().map(|read| (read.site, read.evaluate(&self.machine.terms, model)));
        values.flat_map(|(site, values)| values.into_iter().map(move |value| (site, value))).collect()
    }

    /// The run on these inputs, if a test could repeat it.
    pub fn try_example(&mut self, feed: Feed, fuel: u64) -> Option<Example> {
        meter::charge(meter::cost::FORK);
        let (mut state, before) = (self.start.clone(), self.machine.session.instructions);
        self.machine.session.coverage =
            Some(RunCoverage::from(self.entry.calling_method(&self.machine.program)).into());
        let stop = self.machine.run(&mut state, &mut Mode::Concrete(feed), fuel);
        let coverage = self.machine.session.coverage.take()?;
        let reads = Some(self.reads(&state, &Model::default())).filter(|reads| size(reads) <= LARGEST)?;
        let fuel = FUEL.min(4 * (self.machine.session.instructions - before) + SPARE_FUEL);
        let run = Run { reads, compared: Vec::from_iter(coverage.compared), fuel };
        let (pool, known) = (&mut self.examples, coverage.edges.union(&coverage.earlier).copied());
        if known.filter(|&edge| pool.taken.insert(edge)).count() > 0 && !matches!(stop, Stop::Paused) {
            pool.leads.push(run.clone());
            let classes = (0..state.classes.len() as u32).map(ClassId);
            pool.classes.extend(classes.filter(|&class| matches!(state.init(class), Init::Begun(_))));
        }

        let throws = match stop {
            Stop::Returned => false,
            // Under another property, the exception may be a bug.
            Stop::Uncaught if self.spec.property == Property::NoRuntimeException => true,
            _ => return None,
        };
        let is_exact = state.approximated.is_none() && state.guessed.is_none();
        let is_closed = state.inputs.iter().all(|read| read.source == InputSource::Nondet);
        if !is_exact || !is_closed {
            return None;
        }
        if self.entry.shares_statics(&self.machine.program, &state, &coverage.statics) {
            self.examples.shares_statics = true;
            return None;
        }
        let (target, outcome) = (self.entry.target, goal((&self.entry.name, throws)));
        let edges = coverage.edges.iter().filter_map(|&(site, to)| Some((site.method, goal((self.place(site)?, to)))));
        // Another method's tests may take the entry's branches too, but its own tests should.
        let own = edges.clone().filter(|&(method, _)| method == target).map(|(_, edge)| goal((&self.entry.name, edge)));
        let covers: BTreeSet<_> = edges.map(|(_, edge)| edge).chain(own).chain([outcome]).collect();
        let sensitive = coverage.sensitive.iter().filter_map(|&site| self.place(site)).map(goal).collect();
        Some(Example { run, throws, covers: Vec::from_iter(covers), sensitive })
    }

    /// Names an instruction without an id, if it is in the entry's package. Code elsewhere is for other tests.
    fn place(&self, site: Site) -> Option<impl Hash> {
        let program = &self.machine.program;
        let (class, own) = (program.class(site.method.class), program.class(self.entry.target.class));
        let counts = class.package() == own.package()
            && !class.hidden
            && !class.name.contains(crate::entry::DRIVER)
            && program.method(site.method).name != "<clinit>";
        counts.then_some((&class.name, site.method.index, site.pc))
    }

    /// An example's inputs, as its run reads them.
    pub fn witness_of(&mut self, example: &Example) -> Witness {
        let mut state = self.start.clone();
        self.machine.run(&mut state, &mut Mode::Concrete(feed_then_zeros(example.run.reads.clone())), FUEL);
        self.witness(&state, &Model::default())
    }

    /// A run that covers as much, with fewer earlier calls and plainer values.
    pub fn simplify_example(&mut self, mut best: Example) -> Example {
        let mut tries = MOST_SIMPLIFICATIONS;
        let mut attempt = |cx: &mut Self, best: &Example, reads: Reads| {
            tries = tries.checked_sub(1)?;
            let new = cx.try_example(feed_then_zeros(reads), best.run.fuel)?;
            let covers_as_much = best.covers.iter().all(|goal| new.covers.binary_search(goal).is_ok());
            let is_simpler = new.run.reads != best.run.reads && size(&new.run.reads) <= size(&best.run.reads);
            (covers_as_much && is_simpler && new.sensitive.is_superset(&best.sensitive)).then_some(new)
        };
        loop {
            let inputs = self.witness_of(&best).inputs;
            let mut optional = self.entry.optional_inputs(&inputs).into_iter().rev();
            let without =
                |cut: std::ops::Range<usize>| [&best.run.reads[..cut.start], &best.run.reads[cut.end..]].concat();
            let Some(shorter) = optional.find_map(|cut| attempt(self, &best, without(cut))) else { break };
            best = shorter;
        }
        let mut index = 0;
        while let Some((_, value)) = best.run.reads.get(index) {
            let better = plainer(value).into_iter().find_map(|value| {
                let mut reads = best.run.reads.clone();
                reads[index].1 = value;
                attempt(self, &best, reads)
            });
            match better {
                Some(better) => best = better,
                None => index += 1,
            }
        }
        best
    }
}

fn goal(what: impl Hash) -> Goal {
    FxBuildHasher.hash_one(what)
}

fn plainer(value: &InputValue) -> Vec<InputValue> {
    match *value {
        InputValue::Char(0x20..0x7F) => Vec::new(),
        InputValue::Char(_) => b"aA0 ".map(|letter| InputValue::Char(letter.into())).into(),
        _ => simpler(&constant(value)).iter().map(|simple| InputType::of(value).value(simple)).collect(),
    }
}
