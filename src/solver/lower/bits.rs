//! Connectives and bit-vector operations.

use super::Lowering;
use crate::term::{Op, Sort, Term};

pub fn constant(sort: Sort, bits: u64) -> String {
    match sort {
        Sort::Bool => (bits == 1).to_string(),
        Sort::F32 => format!("((_ to_fp 8 24) #x{bits:08x})"),
        Sort::F64 => format!("((_ to_fp 11 53) #x{bits:016x})"),
        _ => format!("(_ bv{bits} {})", sort.width()),
    }
}

impl Lowering<'_> {
    pub(super) fn bits(&self, term: Term, args: &[String]) -> String {
        let node = self.terms.node(term);
        let (sort, a) = (node.sort, &args[0]);
        let (width, from) = (sort.width(), self.terms.sort(node.args[0]).width());
        let bit = |i: u8| format!("((_ extract {i} {i}) {a})");
        // The number of bits, taken in this order, before the first one that is set.
        let count_until_set = |order: Vec<u8>| {
            let tests =
                (0..).zip(order).map(|(count, i)| format!("(ite (= {} #b1) {} ", bit(i), constant(sort, count)));
            tests.collect::<String>() + &constant(sort, width.into()) + &")".repeat(width.into())
        };
        let function = match node.op {
            Op::Not => "not",
            Op::And => "and",
            Op::Ite => "ite",
            Op::Eq => "=",
            Op::Sle => "bvsle",
            Op::Ule => "bvule",
            Op::Add => "bvadd",
            Op::Mul => "bvmul",
            Op::SDiv => "bvsdiv",
            Op::SRem => "bvsrem",
            Op::UDiv => "bvudiv",
            Op::URem => "bvurem",
            Op::BitAnd => "bvand",
            Op::BitOr => "bvor",
            Op::BitXor => "bvxor",
            Op::Shl => "bvshl",
            Op::LShr => "bvlshr",
            Op::AShr => "bvashr",
            Op::Concat => "concat",
            Op::SignExtend => &format!("(_ sign_extend {})", width - from),
            Op::ZeroExtend => &format!("(_ zero_extend {})", width - from),
            Op::Extract(low) => &format!("(_ extract {} {low})", low + width - 1),
            Op::PopCount => {
                let bits = (0..width).map(|i| format!(" ((_ zero_extend {}) {})", width - 1, bit(i)));
                return format!("(bvadd {}{})", constant(sort, 0), bits.collect::<String>());
            }
            Op::LeadingZeros => return count_until_set((0..width).rev().collect()),
            Op::TrailingZeros => return count_until_set((0..width).collect()),
            op => unreachable!("{op:?} is lowered elsewhere"),
        };
        format!("({function} {})", args.join(" "))
    }
}
