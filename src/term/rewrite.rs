//! Rebuilding terms from changed arguments.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::text::{self, TextOp};
use super::{Op, Sort, Term, Terms};
use crate::job::meter::{self, cost};

impl Terms {
    /// A string operation.
    pub fn text(&mut self, op: TextOp, args: &[Term]) -> Term {
        let sort = text::sort(self, op, args);
        self.nested(|terms| text::simplify(terms, op, args)).unwrap_or_else(|| self.finish(Op::Text(op), sort, args))
    }

    /// Calls the constructor of `op`, whose result has sort `sort`.
    pub fn apply(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        let &[a, ..] = args else { return self.intern(op, sort, args) };
        let b = args.get(1).copied().unwrap_or(a);
        match op {
            Op::Const(_) | Op::Str(_) | Op::Var(_) => unreachable!("a leaf has no arguments"),
            Op::Not => self.not(a),
            Op::And => self.all(args),
            Op::Ite => self.ite(a, b, args[2]),
            Op::Eq => self.eq(a, b),
            Op::Sle => self.sle(a, b),
            Op::Ule => self.ule(a, b),
            Op::Add => self.add(a, b),
            Op::Mul => self.mul(a, b),
            Op::SDiv => self.sdiv(a, b),
            Op::SRem => self.srem(a, b),
            Op::UDiv => self.udiv(a, b),
            Op::URem => self.urem(a, b),
            Op::BitAnd => self.bit_and(a, b),
            Op::BitOr => self.bit_or(a, b),
            Op::BitXor => self.bit_xor(a, b),
            Op::Shl => self.shl(a, b),
            Op::LShr => self.lshr(a, b),
            Op::AShr => self.ashr(a, b),
            Op::SignExtend => self.sign_extend(a, sort.width()),
            Op::ZeroExtend => self.zero_extend(a, sort.width()),
            Op::Extract(low) => self.extract(a, low, sort.width()),
            Op::Concat => self.concat(a, b),
            Op::PopCount => self.popcount(a),
            Op::LeadingZeros => self.leading_zeros(a),
            Op::TrailingZeros => self.trailing_zeros(a),
            Op::FAdd => self.fadd(a, b),
            Op::FSub => self.fsub(a, b),
            Op::FMul => self.fmul(a, b),
            Op::FDiv => self.fdiv(a, b),
            Op::FRem => self.frem(a, b),
            Op::FMin => self.fmin(a, b),
            Op::FMax => self.fmax(a, b),
            Op::FNeg => self.fneg(a),
            Op::FAbs => self.fabs(a),
            Op::FSqrt => self.fsqrt(a),
            Op::Fma => self.fma(a, b, args[2]),
            Op::FRound(rounding) => self.fround(rounding, a),
            Op::FLt => self.flt(a, b),
            Op::FLe => self.fle(a, b),
            Op::FEq => self.feq(a, b),
            Op::IsNan => self.is_nan(a),
            Op::IntToFloat => self.int_to_float(a, sort),
            Op::FloatToInt => self.float_to_int(a, sort.width()),
            Op::FloatToFloat => self.float_to_float(a, sort),
            Op::FromBits => self.float_from_bits(a),
            Op::ToBits => self.float_to_bits(a),
            Op::Math(function) => self.math(function, args),
            Op::ConstArray => self.const_array(a),
            Op::Table => self.table(args.to_vec()),
            Op::Store => self.store(a, b, args[2]),
            Op::Copy => self.copy(a, b, args[2], args[3], args[4]),
            Op::Select => self.select(a, b),
            Op::Text(op) => self.text(op, args),
        }
    }

    /// Replaces each key of `map` by its value, all at once, and simplifies. The map gains the result for every
    /// term visited, so passing it again shares the work.
    pub fn substitute(&mut self, term: Term, map: &mut FxHashMap<Term, Term>) -> Term {
        self.rewrite(term, map, |terms, term| (!terms.has_variables(term) && !terms.has_math(term)).then_some(term))
    }

    /// Rebuilds `root` from the leaves up, not looking below a term that `done` or `replace` has a result for.
    pub fn rewrite(
        &mut self,
        root: Term,
        done: &mut FxHashMap<Term, Term>,
        replace: impl Fn(&Terms, Term) -> Option<Term>,
    ) -> Term {
        let mut stack = vec![(root, false)];
        while let Some((term, expanded)) = stack.pop() {
            meter::charge(cost::TERM_VISIT / 2);
            if expanded {
                let args: SmallVec<[Term; 4]> = self.args(term).iter().map(|arg| done[arg]).collect();
                let same = *args == *self.args(term);
                done.insert(term, if same { term } else { self.apply(self.op(term), self.sort(term), &args) });
            } else if let Entry::Vacant(entry) = done.entry(term) {
                if let Some(result) = replace(self, term) {
                    entry.insert(result);
                } else {
                    stack.push((term, true));
                    stack.extend(self.args(term).iter().map(|&arg| (arg, false)));
                }
            }
        }
        done[&root]
    }
}
