//! Proves `same-behaviour` of a method that the change cannot affect.

use crate::job::{Proof, ProofMethod, Work};
use crate::strategy::{Context, Progress, Strategy};

pub struct Unaffected;

impl Strategy for Unaffected {
    fn work(&mut self, cx: &mut Context, _: Work) -> Progress {
        let program = &cx.machine.program;
        match program.is_affected(program.method(cx.entry.target)) {
            true => Progress::Exhausted,
            false => Progress::Proved {
                proof: Proof { method: ProofMethod::StaticAnalysis, invariants: Vec::new() },
                may_return: true,
            },
        }
    }
}
