//! `cupper compare`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::results::{self, Row};
use super::score::{Judgement, section};
use super::{EXIT_VIOLATION, print};
use crate::client::Result;
use crate::report::text::count;

#[derive(clap::Args)]
pub struct Args {
    /// What `cupper batch --out` wrote before a change
    old: PathBuf,
    /// And after it
    new: PathBuf,
}

pub fn run(args: &Args) -> Result<u8> {
    let by_name = |path: &Path| -> Result<BTreeMap<String, Row>> {
        Ok(results::read(path)?.into_iter().map(|row| (row.name(), row)).collect())
    };
    let (old, new) = (by_name(&args.old)?, by_name(&args.new)?);
    let pairs: Vec<(&Row, &Row)> = old.iter().filter_map(|(name, old)| Some((old, new.get(name)?))).collect();
    if pairs.is_empty() {
        let (old, new) = (args.old.display(), args.new.display());
        return Err(format!("{old} and {new} have no job in common; name the tasks by the same paths in both runs"));
    }
    let changes = |test: fn(Judgement, Judgement) -> bool| -> Vec<String> {
        let changed = pairs.iter().filter(|(old, new)| test(old.judgement(), new.judgement()));
        changed.map(|(old, new)| format!("{}  {} -> {}", new.name(), old.cause(), new.describe())).collect()
    };
    let gained = changes(|old, new| !old.is_solved() && new.is_solved());
    let lost = changes(|old, new| old.is_solved() && new == Judgement::Undecided);
    let wrong = changes(|old, new| old != Judgement::Wrong && new == Judgement::Wrong);
    let code = if wrong.is_empty() { 0 } else { EXIT_VIOLATION };
    let counts = format!("{} gained, {} lost, {} newly wrong", gained.len(), lost.len(), wrong.len());

    let mut text = section("Gained", gained) + &section("Lost", lost) + &section("Newly wrong", wrong);
    text += &format!("{} in both runs: {counts}\n", count(pairs.len(), "job"));
    if old.len() + new.len() > 2 * pairs.len() {
        let (old, new) = (old.len() - pairs.len(), new.len() - pairs.len());
        text += &format!("Left out: {old} only in the old run, {new} only in the new\n");
    }
    let (before, after) = pairs.iter().fold((0, 0), |sums, (old, new)| (sums.0 + old.points(), sums.1 + new.points()));
    text += &format!("Points: {before} -> {after} ({:+})\n", after - before);

    let decided = pairs.iter().filter(|(old, new)| old.judgement().is_solved() && new.judgement().is_solved());
    let (before, after): (Vec<f64>, Vec<f64>) = decided.map(|(old, new)| (old.wall_seconds, new.wall_seconds)).unzip();
    if !before.is_empty() {
        let (jobs, old_sum, new_sum) =
            (count(before.len(), "job"), before.iter().sum::<f64>(), after.iter().sum::<f64>());
        text += &format!("Time on the {jobs} that both decided: {old_sum:.2} s -> {new_sum:.2} s");
        text += &format!(" (median {:.3} s -> {:.3} s)\n", median(before), median(after));
    }
    print(&text).map(|()| code)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    f64::midpoint(values[(values.len() - 1) / 2], values[values.len() / 2])
}
