//! What the interpreter is being run for, which decides where it stops and what its models may answer.

use super::Feed;
use crate::program::ClassId;

pub enum Mode {
    /// Following a path on symbolic inputs.
    Search {
        /// Whether string methods may answer with their summaries.
        summaries: bool,
        /// Whether to hand the state back at each loop head of the program's own code.
        stop_at_loops: bool,
    },
    /// A run on the inputs that the feed supplies.
    Concrete(Feed),
    /// Hands the state back wherever a proof may cut its path: at every loop head, the JDK's too, and on entering a
    /// method of the program.
    Proof {
        summaries: bool,
        /// False where the state is a recursive method's alone, without the frames of its callers.
        whole_stack: bool,
    },
}

impl Default for Mode {
    fn default() -> Self {
        Self::Search { summaries: false, stop_at_loops: false }
    }
}

impl Mode {
    pub fn is_concrete(&self) -> bool {
        matches!(self, Self::Concrete(_))
    }

    #[inline]
    pub fn is_proof(&self) -> bool {
        matches!(self, Self::Proof { .. })
    }

    pub fn takes_summaries(&self) -> bool {
        matches!(self, Self::Search { summaries: true, .. } | Self::Proof { summaries: true, .. })
    }

    /// Whether a state stops at each loop head in this class.
    #[inline]
    pub fn stops_at_loops(&self, class: ClassId) -> bool {
        match *self {
            Self::Search { stop_at_loops, .. } => stop_at_loops && class.is_user(),
            Self::Concrete(_) => false,
            Self::Proof { .. } => true,
        }
    }
}
