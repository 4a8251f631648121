//! Concrete runs on small changes to the examples so far, each kept if it covers more or makes a better test.

use std::sync::Arc;

use fastrand::Rng;

use crate::entry::{Control, Entry};
use crate::job::{InputValue, Work, meter};
use crate::search::fuzz::values::{Dictionary, Habit, substitute};
use crate::strategy::Context;
use crate::strategy::examples::{Pool, Reads, Run, feed};
use crate::vm::Feed;

/// It ends after this many runs for each example that is kept, if none of them has covered anything new.
const PATIENCE: usize = 500;
/// For a run that is like no other.
const FUEL: u64 = 500_000;

pub fn cover_more(cx: &mut Context, until: Work) {
    let (dictionary, mut rng) = (Arc::new(Dictionary::of(&cx.machine.program)), Rng::with_seed(1));
    let mut fruitless = 0;
    while meter::reading() < until && fruitless < PATIENCE * (2 + cx.examples.kept.len()) && !cx.deadline.passed() {
        let progress = cx.examples.progress();
        let (mut reads, mut fuel) = (Reads::new(), FUEL);
        if let Some(parent) = parent(&cx.examples, &mut rng) {
            (reads, fuel) = (parent.reads.clone(), parent.fuel);
            for _ in 0..[1, 1, 2, 4][rng.usize(..4)] {
                let data =
                    reads.iter_mut().filter(|(site, _)| site.is_none_or(|site| cx.entry.control(site).is_none()));
                if rng.bool() || substitute(&mut rng, data.map(|(_, value)| value), &parent.compared).is_none() {
                    change(&mut reads, &mut rng, &dictionary, &cx.entry);
                }
            }
        }
        if let Some(example) =
            cx.try_example(feed(reads, fresh(rng.fork(), dictionary.clone(), cx.entry.clone())), fuel)
        {
            cx.examples.offer(example);
        }
        fruitless = if cx.examples.progress() > progress { 0 } else { fruitless + 1 };
    }
}

/// The later leads have come further.
fn parent<'a>(pool: &'a Pool, rng: &mut Rng) -> Option<&'a Run> {
    let lead = rng.choice(0..pool.leads.len()).map(|least| &pool.leads[rng.usize(least..pool.leads.len())]);
    let example = rng.choice(&pool.kept).filter(|_| rng.bool()).map(|example| &example.run);
    example.or(lead).filter(|_| rng.u8(..16) != 0)
}

fn change(reads: &mut Reads, rng: &mut Rng, dictionary: &Dictionary, entry: &Entry) {
    let Some(index) = rng.choice(0..reads.len()) else { return };
    let control = reads[index].0.and_then(|site| entry.control(site));
    match (rng.u8(..8), control, &mut reads[index].1) {
        (0, ..) => _ = reads.remove(index),
        (_, Some(Control::Again | Control::More), InputValue::Int(0)) => {
            reads.insert(index, (reads[index].0, InputValue::Int(1)));
        }
        (1..4, Some(Control::Size), InputValue::Int(size)) => *size += 1,
        (_, Some(control), value) => *value = decision(rng, control),
        (1..6, None, InputValue::String(units)) => edit(units, rng, dictionary),
        _ => {
            let values: Vec<_> = reads.iter().map(|(_, value)| value.clone()).collect();
            reads[index].1 = dictionary.mutate(rng, &values, index);
        }
    }
}

/// Replaces at most one character by at most one, or by one of the program's strings.
fn edit(units: &mut Vec<u16>, rng: &mut Rng, dictionary: &Dictionary) {
    let at = [0, units.len(), rng.usize(..=units.len()), rng.usize(..=units.len())][rng.usize(..4)];
    let end = units.len().min(at + usize::from(rng.u8(..3) == 0));
    units.splice(at..end, dictionary.fragment(rng));
}

/// What a client decides who keeps its test short.
fn decision(rng: &mut Rng, control: Control) -> InputValue {
    InputValue::Int(match control {
        Control::Choose => rng.i32(0..),
        Control::Again | Control::More => (rng.u8(..3) == 0).into(),
        Control::Size => rng.i32(0..5),
        _ => 0,
    })
}

/// Makes up the inputs that a run reads beyond those of its parent.
fn fresh(mut rng: Rng, dictionary: Arc<Dictionary>, entry: Arc<Entry>) -> Feed {
    Box::new(move |ty, site| match site.and_then(|site| entry.control(site)) {
        Some(control) => decision(&mut rng, control),
        None => Habit::any(&mut rng).next(&mut rng, &dictionary, ty),
    })
}
