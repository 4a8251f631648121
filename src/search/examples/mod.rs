//! From the runs that a job's search has met to its tests: varies them to cover more, keeps the fewest, makes those
//! simple, and has a real JVM say what each must assert.

mod assertions;
mod vary;

use crate::job::{Test, Work, limits, meter};
use crate::strategy::Context;

/// The tests of a job that has its verdict, or what it has of them and why that is not all.
/// Varying and simplifying each get about `work`.
pub fn tests(cx: &mut Context, work: Work) -> (Vec<Test>, Option<String>) {
    within(cx, |cx| {
        cx.initialise_classes();
        cx.repeat_examples();
        vary::cover_more(cx, meter::reading() + work);
    });
    if cx.examples.kept.is_empty() && cx.examples.shares_statics {
        let why = "it gets tests only for its findings, since it uses static state that other tests would share";
        return (Vec::new(), Some(why.into()));
    }
    cx.examples.keep_fewest();
    let mut examples = std::mem::take(&mut cx.examples.kept);
    within(cx, |cx| {
        cx.initialise_classes();
        let until = meter::reading() + work;
        for example in examples.iter_mut().take_while(|_| meter::reading() < until) {
            *example = cx.simplify_example(example.clone());
        }
    });
    let runs = within(cx, |cx| examples.iter().map(|example| cx.witness_of(example)).collect());
    assertions::write(cx, examples, runs.unwrap_or_default())
}

/// Holds `action` to the job's time and memory. It has a new machine, since a limit may have cut the last one's step.
fn within<T>(cx: &mut Context, action: impl FnOnce(&mut Context) -> T) -> Option<T> {
    cx.memory.clone().count(|| cx.start_over());
    limits::enforce(cx.limits(), || action(cx)).ok()
}
