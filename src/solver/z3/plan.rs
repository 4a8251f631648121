//! The ways to put a problem to Z3, and which to try.

use crate::job::Feature;
use crate::solver::chain::Problem;
use crate::solver::lower::fits_integers;
use crate::solver::tape::Kind;
use crate::term::{Op, Sort};

#[derive(Clone, Copy)]
pub struct Plan {
    pub integers: bool,
    /// Without a tactic, the incremental solver runs on frames that the next query can reuse.
    pub tactic: Option<&'static str>,
}

/// Z3 picks its preprocessing by the logic, and for bit-vectors and floats ends in its SAT solver.
const BY_LOGIC: Option<&str> = Some("default");

/// In the order to try them.
pub fn plans(problem: &Problem) -> Vec<Plan> {
    let (tape, first_round) = (problem.tape(), problem.effort.0 == 0);
    if tape.has(|at| at.kind == Kind::Other || at.sort == Sort::Str) {
        return vec![Plan { integers: problem.features.has(Feature::Lifting), tactic: None }];
    }
    if tape.has(|at| at.sort.is_float()) {
        let hopeless = first_round && tape.has_float_arithmetic() && problem.features.has(Feature::Search);
        return if hopeless { Vec::new() } else { vec![Plan { integers: false, tactic: BY_LOGIC }] };
    }
    let bits = Plan { integers: false, tactic: if first_round { None } else { BY_LOGIC } };
    let integers = Plan { integers: true, tactic: None };
    let varies = |slot: usize| tape.instructions[slot].varies;
    let nonlinear = tape.has(|at| matches!(at.op, Op::Mul | Op::SDiv | Op::SRem) && varies(at.args[1]));
    let mut plans = match (tape.has(|at| !fits_integers(problem.terms, at.term)), nonlinear) {
        (true, _) => vec![bits],
        (false, true) => vec![bits, integers],
        (false, false) => vec![integers, bits],
    };
    plans.truncate(if first_round { 1 } else { 2 });
    plans
}
