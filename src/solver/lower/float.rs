//! Floating-point operations. `%` and the `Math` functions become free values with some of what is promised of them.

use super::bits::constant;
use super::{Lowering, sort_name};
use crate::term::{MathFn, Op, Rounding, Sort, Term, scalar};

impl Lowering<'_> {
    pub(super) fn float(&mut self, term: Term, args: &[String]) -> String {
        let node = self.terms.node(term);
        let (sort, from) = (node.sort, self.terms.sort(node.args[0]));
        let (a, b) = (&args[0], &args[args.len() - 1]);
        let to_fp = |sort| if sort == Sort::F32 { "(_ to_fp 8 24)" } else { "(_ to_fp 11 53)" };
        let function = match node.op {
            Op::FAdd => "fp.add RNE",
            Op::FSub => "fp.sub RNE",
            Op::FMul => "fp.mul RNE",
            Op::FDiv => "fp.div RNE",
            Op::FSqrt => "fp.sqrt RNE",
            Op::Fma => "fp.fma RNE",
            Op::FNeg => "fp.neg",
            Op::FAbs => "fp.abs",
            Op::FRound(Rounding::Floor) => "fp.roundToIntegral RTN",
            Op::FRound(Rounding::Ceil) => "fp.roundToIntegral RTP",
            Op::FRound(Rounding::Nearest) => "fp.roundToIntegral RNE",
            Op::FLt => "fp.lt",
            Op::FLe => "fp.leq",
            Op::FEq => "fp.eq",
            Op::IsNan => "fp.isNaN",
            Op::IntToFloat | Op::FloatToFloat => &format!("{} RNE", to_fp(sort)),
            Op::FromBits => to_fp(sort),
            Op::FMin | Op::FMax => {
                let (order, sign) = if node.op == Op::FMin { ("lt", "Negative") } else { ("gt", "Positive") };
                let tie = format!("(and (fp.eq {a} {b}) (fp.is{sign} {a}))");
                return format!("(ite (or (fp.isNaN {a}) (fp.{order} {a} {b}) {tie}) {a} {b})");
            }
            Op::FloatToInt => {
                let (min, max) = sort.limits();
                let [low, high] = [min as f64, -(min as f64)].map(|end| real(from, end));
                let [min, max, zero] = [min, max, 0].map(|value| constant(sort, value as u64 & sort.mask()));
                let inside = format!("(ite (fp.isNaN {a}) {zero} ((_ fp.to_sbv {}) RTZ {a}))", sort.width());
                return format!("(ite (fp.leq {a} {low}) {min} (ite (fp.geq {a} {high}) {max} {inside}))");
            }
            Op::ToBits => {
                let (bits, nan) = (self.fresh(&sort_name(sort)), constant(sort, scalar::from_f64(from, f64::NAN)));
                self.assert(&format!("(ite (fp.isNaN {a}) (= {bits} {nan}) (= ({} {bits}) {a}))", to_fp(from)));
                return bits;
            }
            Op::FRem => return self.remainder(sort, a, b),
            Op::Math(function) => return self.math(function, a, b),
            op => unreachable!("{op:?} is lowered elsewhere"),
        };
        format!("({function} {})", args.join(" "))
    }

    /// Z3's circuit for `fp.rem`, from which the exact result could be had, does not fit in memory for doubles.
    fn remainder(&mut self, sort: Sort, a: &str, b: &str) -> String {
        self.exact = false;
        let r = self.fresh(&sort_name(sort));
        let undefined = format!("(or (fp.isNaN {a}) (fp.isNaN {b}) (fp.isInfinite {a}) (fp.isZero {b}))");
        let smaller = format!("(and (fp.lt (fp.abs {r}) (fp.abs {b})) (= (fp.isNegative {r}) (fp.isNegative {a})))");
        let defined = format!("(ite (fp.lt (fp.abs {a}) (fp.abs {b})) (= {r} {a}) {smaller})");
        self.assert(&format!("(ite {undefined} (fp.isNaN {r}) {defined})"));
        r
    }

    fn math(&mut self, function: MathFn, a: &str, b: &str) -> String {
        self.exact = false;
        let r = self.fresh("Float64");
        let (lo, hi) = function.range();
        let [lo, hi] = [lo, hi].map(|end| real(Sort::F64, end));
        self.assert(&format!("(or (fp.isNaN {r}) (fp.leq {lo} {r} {hi}))"));
        if let Some((lo, hi)) = function.domain() {
            let [lo, hi] = [lo, hi].map(|end| real(Sort::F64, end));
            self.assert(&format!("(xor (fp.isNaN {r}) (and (fp.leq {lo} {a} {hi}) (fp.leq {lo} {b} {hi})))"));
        }
        r
    }
}

fn real(sort: Sort, value: f64) -> String {
    constant(sort, scalar::from_f64(sort, value))
}
