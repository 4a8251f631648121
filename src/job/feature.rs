//! The mechanisms that `--disable` can switch off.

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Feature {
    Slicing,
    KnownModels,
    MemoryCache,
    DiskCache,
    Search,
    Intervals,
    Lifting,
    NarrowRange,
    Inversion,
    Cells,
    LazyBranches,
    Merging,
    Subsumption,
    Steering,
    Fuzzing,
    StaticAnalysis,
    Induction,
    Summaries,
    Horn,
    ClassInvariants,
    /// Following paths one by one; without it only the provers run.
    Exploration,
}

/// The features a job runs with; all of them by default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    disabled: u32,
}

impl Features {
    pub fn without(self, feature: Feature) -> Self {
        Self { disabled: self.disabled | 1 << feature as u32 }
    }

    pub fn has(self, feature: Feature) -> bool {
        self.disabled & 1 << feature as u32 == 0
    }
}
