//! Floating-point operations with Java's meaning. Few identities survive NaN, -0.0 and rounding.

use super::{MathFn, Op, Rounding, Sort, Term, Terms};

impl Terms {
    pub fn fadd(&mut self, a: Term, b: Term) -> Term {
        self.arithmetic(Op::FAdd, self.ordered(a, b), Some(-0.0))
    }

    pub fn fsub(&mut self, a: Term, b: Term) -> Term {
        self.arithmetic(Op::FSub, [a, b], Some(0.0))
    }

    pub fn fmul(&mut self, a: Term, b: Term) -> Term {
        self.arithmetic(Op::FMul, self.ordered(a, b), Some(1.0))
    }

    pub fn fdiv(&mut self, a: Term, b: Term) -> Term {
        self.arithmetic(Op::FDiv, [a, b], Some(1.0))
    }

    /// Java's `%`, which truncates the quotient.
    pub fn frem(&mut self, a: Term, b: Term) -> Term {
        self.arithmetic(Op::FRem, [a, b], None)
    }

    /// As `Math.min`: NaN wins, and -0.0 is below 0.0.
    pub fn fmin(&mut self, a: Term, b: Term) -> Term {
        if a == b { a } else { self.arithmetic(Op::FMin, self.ordered(a, b), Some(f64::INFINITY)) }
    }

    pub fn fmax(&mut self, a: Term, b: Term) -> Term {
        if a == b { a } else { self.arithmetic(Op::FMax, self.ordered(a, b), Some(f64::NEG_INFINITY)) }
    }

    fn arithmetic(&mut self, op: Op, [a, b]: [Term; 2], identity: Option<f64>) -> Term {
        debug_assert_eq!(self.sort(a), self.sort(b));
        if identity.is_some() && self.as_f64(b).map(f64::to_bits) == identity.map(f64::to_bits) {
            return a;
        }
        let nan = [a, b].into_iter().find(|&term| self.as_f64(term).is_some_and(f64::is_nan));
        nan.unwrap_or_else(|| self.finish(op, self.sort(a), &[a, b]))
    }

    pub fn fneg(&mut self, a: Term) -> Term {
        self.matches(a, Op::FNeg).map_or_else(|| self.finish(Op::FNeg, self.sort(a), &[a]), |[inner]| inner)
    }

    pub fn fabs(&mut self, a: Term) -> Term {
        match self.op(a) {
            Op::FAbs => a,
            Op::FNeg => self.fabs(self.args(a)[0]),
            _ => self.finish(Op::FAbs, self.sort(a), &[a]),
        }
    }

    pub fn fsqrt(&mut self, a: Term) -> Term {
        self.finish(Op::FSqrt, self.sort(a), &[a])
    }

    /// `a * b + c`, rounded once.
    pub fn fma(&mut self, a: Term, b: Term, c: Term) -> Term {
        self.finish(Op::Fma, self.sort(a), &[a, b, c])
    }

    pub fn fround(&mut self, rounding: Rounding, a: Term) -> Term {
        let whole = matches!(self.op(a), Op::FRound(_) | Op::IntToFloat);
        if whole { a } else { self.finish(Op::FRound(rounding), self.sort(a), &[a]) }
    }

    pub fn flt(&mut self, a: Term, b: Term) -> Term {
        if a == b { Term::FALSE } else { self.compare_floats(Op::FLt, [a, b]) }
    }

    pub fn fle(&mut self, a: Term, b: Term) -> Term {
        self.compare_floats(Op::FLe, [a, b])
    }

    /// Java's `==`: false for NaN, true for the two zeros.
    pub fn feq(&mut self, a: Term, b: Term) -> Term {
        self.compare_floats(Op::FEq, self.ordered(a, b))
    }

    fn compare_floats(&mut self, op: Op, [a, b]: [Term; 2]) -> Term {
        debug_assert_eq!(self.sort(a), self.sort(b));
        if a == b {
            let nan = self.is_nan(a);
            return self.not(nan);
        }
        if [a, b].into_iter().any(|term| self.as_f64(term).is_some_and(f64::is_nan)) {
            return Term::FALSE;
        }
        self.compare_integers(op, a, b).unwrap_or_else(|| self.finish(op, Sort::Bool, &[a, b]))
    }

    /// Compares integers that were converted without rounding as integers.
    fn compare_integers(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        let (at_most, at_least) = match (self.exact_integer(a), self.exact_integer(b)) {
            (Some(x), Some(y)) if self.sort(x) == self.sort(y) => (self.sle(x, y), self.sle(y, x)),
            (Some(x), None) => self.integer_bounds(x, self.as_f64(b)?),
            (None, Some(y)) => {
                let (at_least, at_most) = self.integer_bounds(y, self.as_f64(a)?);
                (at_most, at_least)
            }
            _ => return None,
        };
        Some(match op {
            Op::FLe => at_most,
            Op::FLt => self.not(at_least),
            _ => self.and(at_most, at_least),
        })
    }

    /// `x <= k` and `x >= k`.
    fn integer_bounds(&mut self, x: Term, k: f64) -> (Term, Term) {
        let k = k.clamp(-1e30, 1e30);
        (self.at_most(x, k.floor() as i128), self.at_least(x, k.ceil() as i128))
    }

    fn exact_integer(&self, a: Term) -> Option<Term> {
        let [x] = self.matches(a, Op::IntToFloat)?;
        let ((lo, hi), limit) = (self.range(x), if self.sort(a) == Sort::F32 { 1 << 24 } else { 1 << 53 });
        (-limit <= lo && hi <= limit).then_some(x)
    }

    pub fn is_nan(&mut self, mut a: Term) -> Term {
        while matches!(self.op(a), Op::FNeg | Op::FAbs | Op::FRound(_) | Op::FloatToFloat) {
            a = self.args(a)[0];
        }
        if self.op(a) == Op::IntToFloat { Term::FALSE } else { self.finish(Op::IsNan, Sort::Bool, &[a]) }
    }

    /// Converts a signed bit-vector to the float sort `to`.
    pub fn int_to_float(&mut self, a: Term, to: Sort) -> Term {
        let a = self.matches(a, Op::SignExtend).map_or(a, |[inner]| inner);
        self.finish(Op::IntToFloat, to, &[a])
    }

    /// Java's cast to an integer of `width` bits: towards zero, saturating, and 0 for NaN.
    pub fn float_to_int(&mut self, a: Term, width: u8) -> Term {
        match self.exact_integer(a) {
            Some(x) if self.sort(x).width() <= width => self.sign_extend(x, width),
            _ => self.finish(Op::FloatToInt, Sort::Bv(width), &[a]),
        }
    }

    pub fn float_to_float(&mut self, a: Term, to: Sort) -> Term {
        match (self.matches(a, Op::FloatToFloat), self.exact_integer(a)) {
            _ if self.sort(a) == to => a,
            (Some([inner]), _) if to == Sort::F32 => inner,
            (_, Some(x)) => self.int_to_float(x, to),
            _ => self.finish(Op::FloatToFloat, to, &[a]),
        }
    }

    /// The float with these 32 or 64 bits. A NaN's payload is lost.
    pub fn float_from_bits(&mut self, a: Term) -> Term {
        let sort = if self.sort(a) == Sort::INT { Sort::F32 } else { Sort::F64 };
        self.matches(a, Op::ToBits).map_or_else(|| self.finish(Op::FromBits, sort, &[a]), |[inner]| inner)
    }

    /// As `doubleToLongBits` and `floatToIntBits`: every NaN gives the same bits.
    pub fn float_to_bits(&mut self, a: Term) -> Term {
        self.finish(Op::ToBits, Sort::Bv(self.sort(a).width()), &[a])
    }

    /// A `Math` function of doubles. Constants fold only where the specification fixes the result.
    pub fn math(&mut self, function: MathFn, args: &[Term]) -> Term {
        debug_assert!(args.len() == function.arity() && args.iter().all(|&arg| self.sort(arg) == Sort::F64));
        let exact = match (self.as_f64(args[0]), self.as_f64(args[args.len() - 1])) {
            (Some(x), Some(y)) => function.exact(x, y),
            (_, Some(1.0)) if function == MathFn::Pow => return args[0],
            (_, Some(0.0)) if function == MathFn::Pow => Some(1.0),
            _ => None,
        };
        match exact {
            Some(value) => self.double(value),
            None => self.finish(Op::Math(function), Sort::F64, args),
        }
    }
}
