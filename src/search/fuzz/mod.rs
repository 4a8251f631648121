//! Fast concrete runs on boundary and mutated inputs. They find bugs that lie a thousand iterations deep, or behind a
//! parser.

mod client;
mod concolic;
mod corpus;
pub(super) mod values;
mod warm;

use std::sync::Arc;

use client::Client;
use concolic::Concolic;
use corpus::{Corpus, News, Seed};
use rustc_hash::FxHashMap;
use values::{Dictionary, Habit};

use crate::job::{InputValue, Property, Work, meter};
use crate::strategy::{Context, MOST_LEAD_INPUTS, Progress, Strategy};
use crate::term::Model;
use crate::vm::{Feed, InputType, Mode, ObjId, Probe, Site, State, Stop};

/// The instructions that all runs together may take, each run counting for some too.
const BUDGET: u64 = 400_000_000;
const RUN_COST: u64 = 500;
const SHORTEST_RUN: u64 = 20_000;
/// A run goes on past its fuel while the JDK is setting itself up, but not past this.
const LONGEST_SET_UP: u64 = 20_000_000;
/// Past this, such instructions may be half of all.
const SET_UP_ALLOWANCE: u64 = 2_000_000;
const MOST_WARMINGS: u32 = 16;
const MOST_FALSE_ALARMS: u32 = 8;
/// The solver is asked for help once this many runs have found no new branch, and gets at most this part of the work.
const STALL: u64 = 64;
const SOLVER_SHARE: u64 = 3;

pub struct Fuzzer {
    rng: fastrand::Rng,
    dictionary: Option<Arc<Dictionary>>,
    corpus: Corpus,
    /// `None` while a run has it.
    probe: Option<Box<Probe>>,
    /// The inputs before one that an assumption has just rejected.
    retry: Option<Vec<InputValue>>,
    /// Where runs begin, if not at the job's start; see [`warm`].
    warm: Option<State>,
    warmings: u32,
    /// The instructions that runs have had beyond their fuel.
    set_up: u64,
    /// The instructions of the shortest run from the present start that has left the entry.
    shortest: Option<u64>,
    runs: u64,
    spent: u64,
    false_alarms: u32,
    /// Whether a run of this turn has taken a branch that none took before.
    is_promising: bool,
    /// The last run that has.
    last_promising: u64,
    concolic: Concolic,
    /// All its work, and the part of that which was `concolic`'s.
    work: Work,
    solving: Work,
}

impl Strategy for Fuzzer {
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress {
        self.is_promising = false;
        while meter::reading() < until && !cx.is_over() {
            let budget = if cx.shared.covered.is_up() { BUDGET / 32 } else { BUDGET };
            let crowded = cx.machine.terms.bytes() > cx.spec.memory_bytes as usize / 8;
            if self.spent > budget || self.false_alarms > MOST_FALSE_ALARMS || crowded {
                return Progress::Exhausted;
            }
            let began = meter::reading();
            if self.needs_solver(cx) {
                self.concolic.step(cx, self.warm.as_ref());
                self.solving += meter::reading() - began;
            } else if !self.run(cx) {
                return Progress::Exhausted;
            }
            self.work += meter::reading() - began;
        }
        Progress::Working
    }

    fn is_promising(&self) -> bool {
        self.is_promising
    }
}

impl Fuzzer {
    pub fn new() -> Self {
        Self {
            rng: fastrand::Rng::with_seed(1),
            dictionary: None,
            corpus: Corpus::new(),
            probe: None,
            retry: None,
            warm: None,
            warmings: 0,
            set_up: 0,
            shortest: None,
            runs: 0,
            spent: 0,
            false_alarms: 0,
            is_promising: false,
            last_promising: 0,
            concolic: Concolic::default(),
            work: Work::ZERO,
            solving: Work::ZERO,
        }
    }

    fn needs_solver(&self, cx: &Context) -> bool {
        let is_stalled = self.runs - self.last_promising >= STALL && cx.leads.is_empty();
        is_stalled && self.concolic.has_work() && self.solving * SOLVER_SHARE <= self.work && !cx.shared.covered.is_up()
    }

    /// False if the program reads no input, so that another run would be the same.
    fn run(&mut self, cx: &mut Context) -> bool {
        self.runs += 1;
        meter::charge(meter::cost::FORK);
        let seed = self.seed(cx);
        // Runs four times as long are a quarter as frequent, so each length gets the same share.
        let fuel = SHORTEST_RUN << (self.runs.trailing_zeros() / 2 * 2).min(10);
        let fuel = fuel.max(2 * self.shortest.unwrap_or(0).max(seed.length).min(LONGEST_SET_UP));
        let start = self.warm.as_ref().unwrap_or(&cx.start).clone();
        let (mut state, mode) = (start.clone(), Mode::Concrete(self.feed(cx, seed.inputs, fuel)));
        state.heap.grown = 0;
        let (stop, length) = self.execute(cx, &mut state, mode, fuel);
        self.spent += length + RUN_COST + state.heap.grown as u64 / 16;
        tracing::trace!(run = self.runs, is_warm = self.warm.is_some(), length, ?stop, inputs = ?cx.fed(&state));
        match stop {
            Stop::Violation(throwable) if !cx.is_found(&state, throwable) => {
                self.report(cx, (state.clone(), throwable), length);
            }
            Stop::Paused if !cx.is_preparing(&state) => cx.suspect(&state, &Model::default(), false),
            // The search of schedules takes such a run from here on.
            Stop::Threads => self.spent += BUDGET / 256,
            Stop::Returned | Stop::Uncaught => self.learn_start(cx, &start, &state, length),
            _ => {}
        }
        self.remember(cx, &state, &stop, length);
        !state.inputs.is_empty() || matches!(stop, Stop::Paused)
    }

    /// Returns how the run has stopped, after how many instructions.
    fn execute(&mut self, cx: &mut Context, state: &mut State, mut mode: Mode, fuel: u64) -> (Stop, u64) {
        let (before, mut earlier) = (cx.machine.session.instructions, state.clone());
        let mut probe = self.probe.take().unwrap_or_default();
        probe.clear();
        cx.machine.session.probe = Some(probe);
        let mut stop = cx.run_on(state, &mut mode, fuel);
        let (program, fuelled) = (cx.machine.program.clone(), cx.machine.session.instructions);
        let may_set_up = self.warmings < MOST_WARMINGS && self.set_up <= SET_UP_ALLOWANCE + self.spent / 2;
        while may_set_up && matches!(stop, Stop::Paused) && warm::is_setting_up(&program, &earlier, state) {
            let length = cx.machine.session.instructions - before;
            let Some(left @ 1..) = LONGEST_SET_UP.checked_sub(length) else { break };
            earlier = state.clone();
            stop = cx.run_on(state, &mut mode, length.max(warm::WORTHWHILE).min(left));
        }
        self.set_up += cx.machine.session.instructions - fuelled;
        self.probe = cx.machine.session.probe.take();
        (cx.stop_of_entry(state, stop), cx.machine.session.instructions - before)
    }

    /// Takes the JDK of a run that has left the entry for the next runs, if it has spent long on setting it up.
    fn learn_start(&mut self, cx: &Context, start: &State, ended: &State, length: u64) {
        let classes = |state| warm::jdk_classes(&cx.machine.program, state);
        if length >= warm::WORTHWHILE && self.warmings < MOST_WARMINGS && classes(ended) > classes(start) {
            (self.warm, self.shortest) = (Some(warm::start_after(cx, ended)), Some(warm::WORTHWHILE));
            self.warmings += 1;
        } else {
            self.shortest = Some(self.shortest.map_or(length, |shortest| shortest.min(length)));
        }
    }

    fn report(&mut self, cx: &mut Context, failed: (State, ObjId), length: u64) {
        let (state, throwable) = match self.warm.clone() {
            None => {
                let failed = cx.shorten(&failed.0, &Model::default(), failed.1).unwrap_or(failed);
                cx.shrink_run(&cx.start.clone(), failed, length)
            }
            Some(warm) => {
                let (shrunk, _) = cx.shrink_run(&warm, failed, length);
                let inputs = cx.fed(&shrunk);
                let Some(failed) = cx.failing_run(inputs, length + 2 * LONGEST_SET_UP) else {
                    // What an earlier run left behind matters to this program.
                    (self.warm, self.warmings, self.shortest) = (None, MOST_WARMINGS, None);
                    return;
                };
                failed
            }
        };
        self.false_alarms += u32::from(cx.confirm(&state, &Model::default(), throwable).is_err());
    }

    fn remember(&mut self, cx: &Context, state: &State, stop: &Stop, length: u64) {
        let Some(probe) = self.probe.as_deref().filter(|_| state.inputs.len() <= MOST_LEAD_INPUTS) else { return };
        if matches!(stop, Stop::AssumptionFailed) && self.rng.u8(..8) != 0 {
            self.retry = cx.fed(state).split_last().map(|(_, before)| before.to_vec());
        }
        let ending = (state.user_site(&cx.machine.program), state.inputs.len());
        if !matches!(stop, Stop::Paused)
            && let Some(news) = self.corpus.news(probe, ending)
        {
            let seed = Seed { inputs: cx.fed(state), compared: probe.compared(), length };
            if news == News::Branch {
                (self.is_promising, self.last_promising) = (true, self.runs);
                self.concolic.add(seed.clone());
            }
            self.corpus.add(&mut self.rng, seed);
        }
    }

    /// The first inputs of the next run; the rest are made up as it asks for them.
    fn seed(&mut self, cx: &mut Context) -> Seed {
        let (dictionary, rng) = (self.dictionary(cx), &mut self.rng);
        if let Some(inputs) = self.retry.take().or_else(|| cx.leads.pop_front()) {
            return Seed { inputs, ..Seed::default() };
        }
        let is_fresh = rng.bool() || cx.spec.property == Property::ObjectLaws && rng.u8(..32) != 0;
        let Some(parent) = self.corpus.choose(rng).filter(|_| !is_fresh) else { return Seed::default() };
        let mut inputs = parent.inputs.clone();
        for _ in 0..inputs.len().min(1 << rng.u8(..3)) {
            if rng.u8(..3) != 0 || values::substitute(rng, inputs.iter_mut(), &parent.compared).is_none() {
                let index = rng.usize(..inputs.len());
                inputs[index] = dictionary.mutate(rng, &inputs, index);
            }
        }
        Seed { inputs, compared: Vec::new(), length: parent.length.min(4 * warm::WORTHWHILE) }
    }

    fn dictionary(&mut self, cx: &Context) -> Arc<Dictionary> {
        self.dictionary.get_or_insert_with(|| Arc::new(Dictionary::of(&cx.machine.program))).clone()
    }

    fn feed(&mut self, cx: &Context, mut script: Vec<InputValue>, fuel: u64) -> Feed {
        let (dictionary, mut rng) = (self.dictionary(cx), self.rng.fork());
        // The laws are about objects that are equal, or nearly. Such runs are short, so most may be of that kind.
        let are_alike = cx.spec.property == Property::ObjectLaws && script.is_empty() && rng.u8(..32) != 0;
        script.reverse();
        let mut habits: FxHashMap<Option<Site>, Habit> = FxHashMap::default();
        let common = Habit::any(&mut rng);
        let entry = cx.entry.clone();
        let mut client =
            entry.has_driver().then(|| if are_alike { Client::brief() } else { Client::any(&mut rng, fuel) });
        Box::new(move |ty, site| {
            let habit =
                habits.entry(site).or_insert_with(|| if rng.bool() { common.clone() } else { Habit::any(&mut rng) });
            let value = script.pop().filter(|value| InputType::of(value) == ty);
            let of_client = || client.as_mut()?.answer(&mut rng, entry.control(site?)?).map(InputValue::Int);
            let value = value.or_else(of_client).or_else(|| are_alike.then(|| values::alike(&mut rng, ty)));
            let value = value.unwrap_or_else(|| habit.next(&mut rng, &dictionary, ty));
            habit.last = Some(value.clone());
            value
        })
    }
}
