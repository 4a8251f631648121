//! Generated tests, and how to choose few of them.

use rustc_hash::FxHashSet;

use super::Witness;

/// Something that a test can cover, such as one side of a branch. It is the same number in every job on a program.
pub type Goal = u64;

/// A run that breaks no property, as a test.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    pub run: Witness,
    /// Whether the entry ends in an intended exception.
    pub throws: bool,
    /// What the entry does, such as `returns 3`.
    pub shows: String,
    /// Java, with JUnit 5's assertions. Empty if the run could not be repeated on a JVM.
    pub statements: Vec<String>,
    pub covers: Vec<Goal>,
}

/// The indices of a few sets that hold all that any of them holds, so that none of those can be left out.
/// Of two that add as much, the earlier is taken.
pub fn fewest(sets: &[&[Goal]]) -> Vec<usize> {
    let (mut covered, mut chosen) = (FxHashSet::<Goal>::default(), Vec::new());
    loop {
        let gains = sets.iter().map(|set| set.iter().filter(|&goal| !covered.contains(goal)).count());
        let Some((best, 1..)) = gains.enumerate().rev().max_by_key(|&(_, gain)| gain) else { break };
        covered.extend(sets[best]);
        chosen.push(best);
    }
    // Later choices may together hold all of an earlier one.
    for index in (0..chosen.len()).rev() {
        let others = chosen.iter().filter(|&&other| other != chosen[index]).flat_map(|&other| sets[other]);
        if others.collect::<FxHashSet<_>>().len() == covered.len() {
            chosen.remove(index);
        }
    }
    chosen.sort_unstable();
    chosen
}

#[cfg(test)]
mod tests {
    use super::fewest;

    #[test]
    fn no_chosen_set_can_be_left_out() {
        assert_eq!(fewest(&[&[1], &[1, 2], &[2, 1], &[]]), [1]);
        assert_eq!(fewest(&[&[1, 2, 3, 4], &[1, 2, 5], &[3, 4, 6]]), [1, 2]);
    }
}
