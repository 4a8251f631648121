//! Random terms for property tests, each with the values that its unsimplified form has in a few models.

use std::sync::Arc;

use fastrand::Rng;
use strum::VariantArray;

use super::{ArrayValue, Const, MathFn, Model, Op, Rounding, Sort, Term, Terms, scalar};

#[derive(Clone)]
pub struct Sample {
    pub term: Term,
    /// One for each of the generator's models.
    pub values: Vec<Const>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Theory {
    /// What has an integer form.
    Arithmetic,
    Bits,
    Floats,
    /// With the operations that Z3 only approximates.
    Math,
}

pub struct Generator {
    pub terms: Terms,
    pub models: Vec<Model>,
    pub rng: Rng,
    pub samples: Vec<Sample>,
    sorts: Vec<Sort>,
    theory: Theory,
}

impl Generator {
    pub fn new(seed: u64, theory: Theory, models: usize) -> Self {
        let mut rng = Rng::with_seed(seed);
        let mut sorts = vec![Sort::Bool, Sort::INT, Sort::Bv([1, 3, 8, 16, 64, 64][rng.usize(..6)])];
        if theory >= Theory::Floats {
            sorts.extend([Sort::F32, Sort::F64, Sort::F64, Sort::LONG]);
        }
        let (terms, models) = (Terms::new(Default::default()), vec![Model::default(); models]);
        let mut generator = Self { terms, models, rng, samples: Vec::new(), sorts, theory };
        for sort in generator.sorts.clone().into_iter().chain([Sort::array_of(Sort::INT)]) {
            for id in 0..2 {
                for model in &mut generator.models {
                    model.set(id, value(sort, &mut generator.rng));
                }
            }
        }
        let sorts = generator.sorts.clone().into_iter().chain([Sort::array_of(Sort::INT)]);
        for (sort, id) in sorts.flat_map(|sort| [(sort, 0), (sort, 1)]) {
            let values = generator.models.iter().map(|model| model.get(id, sort)).collect();
            generator.samples.push(Sample { term: generator.terms.var(id, sort), values });
        }
        generator
    }

    /// A constant, or an earlier sample with a liking for recent ones.
    pub fn pick(&mut self, sort: Sort, constants: u8) -> Sample {
        let fitting: Vec<_> = self.samples.iter().filter(|sample| sample.values[0].sort() == sort).collect();
        if fitting.is_empty() || self.rng.u8(..8) < constants {
            let near = self.rng.choice(&fitting).filter(|_| self.rng.bool()).map(|sample| sample.values[0].clone());
            let value = near.unwrap_or_else(|| value(sort, &mut self.rng));
            return Sample { term: self.terms.constant(&value), values: vec![value; self.models.len()] };
        }
        let oldest = if self.rng.bool() { fitting.len().saturating_sub(3) } else { 0 };
        fitting[self.rng.usize(oldest..fitting.len())].clone()
    }

    /// Applies a random operation to earlier samples.
    pub fn grow(&mut self) -> Sample {
        let (op, sort, sorts) = self.signature();
        let mut args: Vec<Sample> =
            (0..).zip(sorts).map(|(i, sort)| self.pick(sort, if i == 0 { 1 } else { 4 })).collect();
        if matches!(op, Op::Shl | Op::AShr | Op::LShr) && (self.theory == Theory::Arithmetic || self.rng.bool()) {
            let count = Const::scalar(sort, self.rng.u8(..sort.width()).into());
            args[1] = Sample { term: self.terms.constant(&count), values: vec![count; self.models.len()] };
        }
        let terms: Vec<Term> = args.iter().map(|arg| arg.term).collect();
        let reference = self.terms.intern(op, sort, &terms);
        let in_model = |i: usize| args.iter().map(|arg| arg.values[i].clone()).collect::<Vec<_>>();
        let values = (0..self.models.len()).map(|i| self.terms.eval_node(reference, &in_model(i))).collect();
        let sample = Sample { term: self.terms.apply(op, sort, &terms), values };
        self.samples.push(sample.clone());
        sample
    }

    pub fn condition(&mut self) -> Sample {
        std::iter::repeat_with(|| self.grow()).find(|sample| sample.values[0].sort() == Sort::Bool).unwrap()
    }

    fn signature(&mut self) -> (Op, Sort, Vec<Sort>) {
        use Op::*;
        let rng = &mut self.rng;
        let (int, array) = (Sort::INT, Sort::array_of(Sort::INT));
        loop {
            let (s, t) = (*rng.choice(&self.sorts).unwrap(), *rng.choice(&self.sorts).unwrap());
            let function = *rng.choice(MathFn::VARIANTS).unwrap();
            let rounding = [Rounding::Floor, Rounding::Ceil, Rounding::Nearest][rng.usize(..3)];
            let (ops, sort, args): (&[Op], _, _) = match (rng.u8(..26), s) {
                (0 | 1, _) => (&[Ite], s, vec![Sort::Bool, s, s]),
                (2 | 3, _) => (&[Eq], Sort::Bool, vec![s, s]),
                (4..8, Sort::Bool) => (&[Not], s, vec![s]),
                (8..14, Sort::Bool) => (&[And], s, vec![s; rng.usize(2..4)]),
                (14, Sort::Bool) => (&[Store], array, vec![array, int, int]),
                (15, Sort::Bool) => (&[Copy], array, vec![array, int, array, int, int]),
                (16, Sort::Bool) => (&[Table], array, vec![int; rng.usize(1..6)]),
                (17, Sort::Bool) => (&[Ite], array, vec![s, array, array]),
                (18..22, Sort::Bool) => (&[Select], int, vec![array, int]),
                (4..8, Sort::Bv(_)) => (&[Sle, Sle, Ule], Sort::Bool, vec![s, s]),
                (8..15, Sort::Bv(_)) => (&[Add, Add, Add, Add, Mul, Mul, SDiv, SRem, Shl, LShr, AShr], s, vec![s, s]),
                (15..18, Sort::Bv(_)) if self.theory >= Theory::Bits => {
                    (&[BitAnd, BitAnd, BitOr, BitOr, BitXor, BitXor, UDiv, URem], s, vec![s, s])
                }
                (18, Sort::Bv(_)) if self.theory >= Theory::Bits => {
                    (&[PopCount, LeadingZeros, TrailingZeros], s, vec![s])
                }
                (19..22, Sort::Bv(from)) if t.is_bv() && from < t.width() => (&[SignExtend, ZeroExtend], t, vec![s]),
                (19..22, Sort::Bv(from)) if t.is_bv() && from > t.width() => {
                    (&[Extract(0), Extract(rng.u8(..=from - t.width()))], t, vec![s])
                }
                (22, Sort::Bv(from)) if t.is_bv() && from + t.width() <= 64 => {
                    (&[Concat], Sort::Bv(from + t.width()), vec![s, t])
                }
                (23 | 24, Sort::Bv(_)) if t.is_float() => (&[IntToFloat], t, vec![s]),
                (25, Sort::Bv(width)) if t.is_float() && t.width() == width => (&[FromBits], t, vec![s]),
                _ if !s.is_float() => continue,
                (4..8, _) => (&[FLt, FLe, FEq], Sort::Bool, vec![s, s]),
                (8, _) => (&[IsNan], Sort::Bool, vec![s]),
                (9..15, _) => (&[FAdd, FSub, FMul, FDiv, FMin, FMax], s, vec![s, s]),
                (15..18, _) => (&[FNeg, FAbs, FSqrt, FRound(rounding)], s, vec![s]),
                (18, _) => (&[Fma], s, vec![s; 3]),
                (19 | 20, _) if t.is_float() => (&[FloatToFloat], t, vec![s]),
                (19 | 20, _) if t == int || t == Sort::LONG => (&[FloatToInt], t, vec![s]),
                (21, _) => (&[ToBits], Sort::Bv(s.width()), vec![s]),
                _ if self.theory < Theory::Math => continue,
                (22, _) => (&[FRem], s, vec![s, s]),
                (_, Sort::F64) => (&[Math(function)], s, vec![s; function.arity()]),
                _ => continue,
            };
            return (*rng.choice(ops).unwrap(), sort, args);
        }
    }
}

/// Mostly small or at an edge.
pub fn value(sort: Sort, rng: &mut Rng) -> Const {
    if sort != sort.element() {
        let mut array = ArrayValue::filled(value(sort.element(), rng));
        (0..4).for_each(|_| array.set(rng.u32(..6), value(sort.element(), rng)));
        return Const::Array(Arc::new(array));
    }
    let bits = match rng.u8(..8) {
        0 => rng.u64(..),
        1 | 2 if sort.is_float() => {
            let edges = [0.0, 0.5, 1.0, f64::INFINITY, f64::NAN, f64::MAX, 5e-324, 2147483648.0, 9.223372036854776e18];
            scalar::from_f64(sort, rng.choice(edges).unwrap() * if rng.bool() { 1.0 } else { -1.0 })
        }
        3 | 4 if sort.is_float() => scalar::from_f64(sort, (rng.f64() - 0.5) * f64::from(1 << rng.u8(..12))),
        _ if sort.is_float() => scalar::from_f64(sort, f64::from(rng.i8(-8..=8)) / 2.0),
        1 => sort.limits().1.wrapping_add(rng.i64(-2..=3)) as u64,
        2 | 3 => (1u64 << rng.u8(..sort.width())).wrapping_sub(rng.u64(..2)),
        _ => rng.i64(-4..=6) as u64,
    };
    Const::scalar(sort, bits)
}

/// The seeds of a property test; `CUPPER_SEEDS=50` makes it fifty times as long.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("CUPPER_SEEDS").map_or(1, |factor| factor.parse().unwrap())
}

pub fn show(terms: &Terms, term: Term) -> String {
    terms.display(term, &|id| format!("v{id}"), 600)
}
