//! The failures that are no throwable of the program's.

/// What a finding has in the place of an exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
pub enum Fault {
    Deadlock,
    DataRace,
    NotLinearizable,
    EndlessLoop,
    EndlessRecursion,
    BrokenEquals,
    BrokenHashCode,
    BrokenOrder,
    Difference,
}

/// What two versions do on one input, such as `returns 3`.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub old: String,
    pub new: String,
    pub seen_in: SeenIn,
}

/// Where a test can see a difference, of the last call that it makes.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum SeenIn {
    /// What it returns or throws.
    Outcome,
    Output,
    Other,
}

impl std::fmt::Display for Difference {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "the old version {}, and the new one {}", self.old, self.new)
    }
}
