//! Fast concrete runs on boundary and mutated inputs. They find bugs that lie a thousand iterations deep.

mod client;
pub(super) mod values;

use std::sync::Arc;

use client::Client;
use rustc_hash::{FxHashMap, FxHashSet};
use values::{Dictionary, Habit};

use crate::job::{InputValue, Property, Work, meter};
use crate::strategy::{Context, Progress, Strategy};
use crate::term::Model;
use crate::vm::{Feed, InputType, Mode, Site, State, Stop};

/// The instructions that all runs together may take, each run counting for some too.
const BUDGET: u64 = 400_000_000;
const RUN_COST: u64 = 500;
const SHORTEST_RUN: u64 = 20_000;
const CORPUS: usize = 512;
/// Longer input sequences are not kept for mutation.
const LONGEST_KEPT: usize = 256;
const MOST_FALSE_ALARMS: u32 = 8;

pub struct Fuzzer {
    rng: fastrand::Rng,
    dictionary: Option<Arc<Dictionary>>,
    /// Inputs that ended in a way not seen before.
    corpus: Vec<Vec<InputValue>>,
    endings: FxHashSet<(Option<Site>, usize, u64)>,
    /// The inputs before one that an assumption has just rejected.
    retry: Option<Vec<InputValue>>,
    runs: u64,
    spent: u64,
    false_alarms: u32,
}

impl Strategy for Fuzzer {
    fn work(&mut self, cx: &mut Context, until: Work) -> Progress {
        while meter::reading() < until && !cx.is_over() {
            let budget = if cx.shared.covered.is_up() { BUDGET / 32 } else { BUDGET };
            let crowded = cx.machine.terms.bytes() > cx.spec.memory_bytes as usize / 8;
            if self.spent > budget || self.false_alarms > MOST_FALSE_ALARMS || crowded || !self.run(cx) {
                return Progress::Exhausted;
            }
        }
        Progress::Working
    }
}

impl Fuzzer {
    pub fn new() -> Self {
        let (corpus, endings) = Default::default();
        Self {
            rng: fastrand::Rng::with_seed(1),
            dictionary: None,
            corpus,
            endings,
            retry: None,
            runs: 0,
            spent: 0,
            false_alarms: 0,
        }
    }

    /// False if the program reads no input, so that another run would be the same.
    fn run(&mut self, cx: &mut Context) -> bool {
        self.runs += 1;
        meter::charge(meter::cost::FORK);
        // Runs four times as long are a quarter as frequent, so each length gets the same share.
        let fuel = SHORTEST_RUN << (self.runs.trailing_zeros() / 2 * 2).min(10);
        let (mut state, mut mode, before) =
            (cx.start.clone(), Mode::Concrete(self.feed(cx, fuel)), cx.machine.session.instructions);
        let stop = cx.machine.run(&mut state, &mut mode, fuel);
        let stop = cx.stop_of_entry(&state, stop);
        let length = cx.machine.session.instructions - before;
        self.spent += length + RUN_COST + state.heap.grown as u64 / 16;
        if let Stop::Violation(throwable) = stop
            && !cx.is_found(&state, throwable)
        {
            let failed = cx.shorten(&state, &Model::default(), throwable).unwrap_or((state.clone(), throwable));
            let (state, throwable) = cx.shrink_run(failed, length);
            self.false_alarms += u32::from(cx.confirm(&state, &Model::default(), throwable).is_err());
        }
        if matches!(stop, Stop::Paused) && !cx.is_preparing(&state) {
            cx.suspect(&state, &Model::default(), false);
        }
        // The search of schedules takes such a run from here on.
        self.spent += if matches!(stop, Stop::Threads) { BUDGET / 256 } else { 0 };
        self.remember(cx, &state, &stop, length);
        !state.inputs.is_empty() || matches!(stop, Stop::Paused)
    }

    /// The number of instructions stands in for coverage: runs that take different branches seldom agree on it.
    fn remember(&mut self, cx: &Context, state: &State, stop: &Stop, length: u64) {
        if state.inputs.len() > LONGEST_KEPT {
            return;
        }
        if matches!(stop, Stop::AssumptionFailed) && self.rng.u8(..8) != 0 {
            self.retry = cx.fed(state).split_last().map(|(_, before)| before.to_vec());
        }
        let ending = (state.user_site(&cx.machine.program), state.inputs.len(), length);
        if !matches!(stop, Stop::Paused) && self.endings.insert(ending) {
            if self.corpus.len() >= CORPUS {
                self.corpus.swap_remove(self.rng.usize(..CORPUS));
            }
            self.corpus.push(cx.fed(state));
        }
    }

    fn feed(&mut self, cx: &Context, fuel: u64) -> Feed {
        let dictionary = self.dictionary.get_or_insert_with(|| Arc::new(Dictionary::of(&cx.machine.program))).clone();
        let mut rng = self.rng.fork();
        // The laws are about objects that are equal, or nearly. Such runs are short, so most may be of that kind.
        let are_alike = cx.spec.property == Property::ObjectLaws && rng.u8(..32) != 0;
        let mut script = self.retry.take().unwrap_or_else(|| {
            let mut script = rng.choice(&self.corpus).filter(|_| rng.bool() && !are_alike).cloned().unwrap_or_default();
            for _ in 0..script.len().min(1 << rng.u8(..3)) {
                let index = rng.usize(..script.len());
                script[index] = dictionary.mutate(&mut rng, &script, index);
            }
            script
        });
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
