//! The ways to put a problem to Z3, and which to try.

use crate::job::Feature;
use crate::solver::chain::Problem;
use crate::solver::interval::Splitter;
use crate::solver::lower::{Script, fits_integers, lower, lower_to_order};
use crate::solver::tape::Kind;
use crate::term::Sort;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Plan {
    Integers,
    /// Integers, and floats as their order.
    Order,
    Bits,
    /// Bits, for Z3's preprocessing and SAT solver. They start slower than the incremental solver and get further.
    Circuit,
}

impl Plan {
    /// The script and the command that decides it.
    pub fn script(self, problem: &Problem) -> (Script, &'static str) {
        let Problem { terms, conjuncts, .. } = *problem;
        let mut script = match self {
            Plan::Order if problem.features.has(Feature::Intervals) => {
                lower_to_order(terms, conjuncts, &Splitter::new(problem).float_domains())
            }
            Plan::Order => lower_to_order(terms, conjuncts, &[]),
            _ => lower(terms, conjuncts, self == Plan::Integers),
        };
        if self != Plan::Circuit {
            return (script, "(check-sat)");
        }
        // Opening a scope makes the incremental solver encode what came before it, which a tactic never uses.
        script.frames = vec![script.frames.concat()];
        (script, "(check-sat-using default)")
    }
}

/// In the order to try them.
pub fn plans(problem: &Problem) -> &'static [Plan] {
    let (tape, first_round) = (problem.tape(), problem.effort.0 == 0);
    if tape.has(|at| at.kind == Kind::Other || at.sort == Sort::Str) {
        return if problem.features.has(Feature::Lifting) { &[Plan::Integers] } else { &[Plan::Bits] };
    }
    let bitwise = tape.has(|at| !fits_integers(problem.terms, at.term));
    match (tape.has(|at| at.sort.is_float()), bitwise) {
        (true, _) if first_round && tape.has_float_arithmetic() => &[Plan::Order],
        (true, _) => &[Plan::Order, Plan::Circuit],
        (_, true) if first_round => &[Plan::Bits],
        (_, true) => &[Plan::Circuit, Plan::Integers],
        _ if first_round => &[Plan::Integers],
        _ => &[Plan::Integers, Plan::Circuit],
    }
}
