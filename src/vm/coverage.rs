//! Records what a concrete run covers of the program's own code, to choose tests by.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Site, Vm};
use crate::program::MethodId;
use crate::program::ir::{BinaryOp, Cond, Insn, Pc, Ty};

const MOST_COMPARED: usize = 512;

#[derive(Default)]
pub struct RunCoverage {
    /// The method that the run is about, if something comes before it.
    start: Option<MethodId>,
    /// The edges from before that method began.
    pub earlier: FxHashSet<(Site, Pc)>,
    /// Integers that a branch found to differ. An input that is one of them may be worth changing to the other.
    pub compared: BTreeSet<(i64, i64)>,
    /// Each branch that was taken, with where it led. Each handler, return and throw that was reached leads to itself.
    pub edges: FxHashSet<(Site, Pc)>,
    /// The instructions that met values on which a slip in them would show: the two sides of `<` equal, or operands
    /// and results that are not zero.
    pub sensitive: FxHashSet<Site>,
    /// The instructions that read or wrote a static field, before that method began too.
    pub statics: FxHashSet<Site>,
    /// The branch that the next instruction follows.
    branch: Option<Site>,
}

impl RunCoverage {
    pub fn from(start: Option<MethodId>) -> Self {
        Self { start, ..Self::default() }
    }
}

impl Vm<'_> {
    /// Comes before each instruction of the program's own code.
    #[cold]
    pub(super) fn cover(&mut self, site: Site, insn: &Insn, base: usize) {
        let bits = |arg| self.get(base, arg).key().1;
        let is_sensitive = match *insn {
            Insn::If { cond: Cond::Lt | Cond::Le | Cond::Gt | Cond::Ge, a, b, .. } => bits(a) == bits(b),
            Insn::Binary { op: BinaryOp::Mul | BinaryOp::Div | BinaryOp::Rem, a, b, .. } => bits(a) > 1 && bits(b) > 1,
            Insn::Binary { a, b, .. } => bits(a) != 0 && bits(b) != 0,
            Insn::Neg { a, .. }
            | Insn::Return(Some(a))
            | Insn::PutField { value: a, .. }
            | Insn::Store { value: a, .. } => bits(a) != 0,
            _ => false,
        };
        let compared = match *insn {
            Insn::If { ty: Ty::Int | Ty::Long, a, b, .. } => vec![(bits(a) as i64, bits(b) as i64)],
            Insn::Switch(key, ref switch) => {
                switch.cases.iter().map(|case| (bits(key) as i64, case.0.into())).collect()
            }
            _ => Vec::new(),
        };
        let Some(coverage) = &mut self.session.coverage else { return };
        if site.pc == 0 && coverage.start == Some(site.method) {
            coverage.earlier = std::mem::take(&mut coverage.edges);
            coverage.sensitive.clear();
        }
        if coverage.compared.len() < MOST_COMPARED {
            coverage.compared.extend(compared.into_iter().filter(|(a, b)| a != b));
        }
        coverage.edges.extend(coverage.branch.take().map(|branch| (branch, site.pc)));
        coverage.sensitive.extend(is_sensitive.then_some(site));
        match insn {
            Insn::If { .. } | Insn::Switch(..) => coverage.branch = Some(site),
            Insn::Meet { .. } | Insn::Return(_) | Insn::Throw(_) => _ = coverage.edges.insert((site, site.pc)),
            Insn::GetStatic { .. } | Insn::PutStatic { .. } => _ = coverage.statics.insert(site),
            _ => {}
        }
    }
}
