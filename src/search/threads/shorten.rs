//! Edits a failing schedule until a replay can force it, and it has as few switches as such edits can give.

use super::rerun::{Failed, Planned, Setup};
use crate::job::{Work, meter};
use crate::strategy::Context;
use crate::vm::threads::Wake;

const EDITING: Work = Work::millis(200);
/// For finding another schedule, if edits leave one that cannot be forced or needs a spurious wake-up.
const SAMPLING: Work = Work::millis(100);
/// The most turns by which a switch is moved, to get it out of a call of the JDK.
const FARTHEST_SHIFT: usize = 12;

/// The less the better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    unforcible: usize,
    spurious: usize,
    switches: usize,
    turns: usize,
}

fn streaks(plan: &[Planned]) -> Vec<&[Planned]> {
    plan.chunk_by(|a, b| a.thread == b.thread).collect()
}

/// How many things a replay cannot force: a switch inside the JDK, and a `notify` of any but the first waiter.
pub fn unforcible(plan: &[Planned]) -> usize {
    let switches = plan.windows(2).filter(|pair| pair[0].thread != pair[1].thread && pair[0].ends_inside);
    switches.count() + plan.iter().filter(|turn| turn.pick > 0).count()
}

fn cost(plan: &[Planned]) -> Cost {
    let spurious = plan.iter().filter(|turn| turn.wake == Wake::Spurious).count();
    Cost {
        unforcible: unforcible(plan),
        spurious,
        switches: streaks(plan).len(),
        turns: plan.iter().map(|it| 1 + it.pauses).sum(),
    }
}

pub fn shorten(cx: &mut Context, setup: &Setup, failed: Failed) -> Failed {
    // A long wait expires only where no other thread can run, which an edit would not keep.
    if failed.plan.iter().any(|turn| turn.wake == Wake::Timeout) {
        return failed;
    }
    let best = edit(cx, setup, failed);
    let is_plain = unforcible(&best.plan) == 0 && cost(&best.plan).spurious == 0;
    match (!is_plain).then(|| sample(cx, setup, best.plan.len())).flatten() {
        Some(other) => std::cmp::min_by_key(best, edit(cx, setup, other), |failed| cost(&failed.plan)),
        None => best,
    }
}

/// Looks for the failure on random schedules of about so many turns.
pub fn sample(cx: &mut Context, setup: &Setup, turns: usize) -> Option<Failed> {
    let (mut rng, ends, mut failed) = (fastrand::Rng::with_seed(1), meter::reading() + SAMPLING, None);
    while failed.is_none() && meter::reading() < ends && !cx.is_spent() {
        failed = setup.run_randomly(cx, &mut rng, turns);
    }
    failed
}

fn edit(cx: &mut Context, setup: &Setup, mut best: Failed) -> Failed {
    let (ends, mut has_improved) = (meter::reading() + EDITING, true);
    while std::mem::take(&mut has_improved) {
        let mut index = 0;
        while index < streaks(&best.plan).len() && meter::reading() < ends && !cx.is_spent() {
            let is_better = |failed: &Failed| cost(&failed.plan) < cost(&best.plan);
            match edits(&best.plan, index).into_iter().find_map(|plan| setup.run(cx, &plan, None).filter(is_better)) {
                Some(better) => (best, has_improved) = (better, true),
                None => index += 1,
            }
        }
    }
    best
}

/// The plans that differ in one streak of a thread.
fn edits(plan: &[Planned], index: usize) -> Vec<Vec<Planned>> {
    let streaks = streaks(plan);
    let (before, own, after) = (streaks[..index].concat(), streaks[index], streaks[index + 1..].concat());
    let thread = own[0].thread;
    let (later, others): (Vec<_>, Vec<_>) = after.iter().partition(|turn| turn.thread == thread);
    let (between, rest) = after.split_at(after.iter().position(|turn| turn.thread == thread).unwrap_or(after.len()));
    let (next, last) = rest.split_at(rest.iter().position(|turn| turn.thread != thread).unwrap_or(rest.len()));
    let mut edits = vec![
        [&before[..], &others].concat(),
        [&before, own, &later, &others].concat(),
        [&before, own, next, between, last].concat(),
        [&before, between, own, rest].concat(),
    ];
    let plain: Vec<_> = own.iter().map(|_| Planned::plain(thread)).collect();
    edits.extend(
        own.iter().any(|it| it.pick > 0 || it.wake != Wake::Normal).then(|| [&before[..], &plain, &after].concat()),
    );
    for shift in (1..=FARTHEST_SHIFT).filter(|_| own[own.len() - 1].ends_inside && !after.is_empty()) {
        let (extra, (kept, moved)) =
            (vec![Planned::plain(thread); shift], own.split_at(own.len().saturating_sub(shift)));
        edits.push([&before, own, &extra, between, &next[shift.min(next.len())..], last].concat());
        edits.extend((shift < own.len()).then(|| [&before, kept, between, moved, rest].concat()));
    }
    edits.retain(|edit| edit != plan);
    edits.dedup();
    edits
}
