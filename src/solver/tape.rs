//! A problem as a straight line of instructions over numbered slots, for the layers that run it many times.

use rustc_hash::FxHashMap;

use crate::job::meter;
use crate::term::{Op, Sort, Term, Terms, Var};

pub type Slot = usize;

pub struct Instruction {
    pub kind: Kind,
    pub op: Op,
    pub sort: Sort,
    /// The sort of the first argument.
    pub from: Sort,
    /// Earlier slots; what they are depends on the kind.
    pub args: smallvec::SmallVec<[Slot; 3]>,
    pub term: Term,
    /// Whether any input lies below.
    pub varies: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Const,
    /// A variable, or the free value of one read of an array variable.
    Input,
    /// An operation on at most three scalars; `And` has two.
    Scalar,
    /// The index, then the elements.
    Table,
    /// A read of an array variable: its index and its input, then the same two of each earlier read that may have
    /// the same index. The first of those that has gives the value.
    Read(Var),
    /// An operation on strings.
    Other,
}

pub struct Tape {
    pub instructions: Vec<Instruction>,
    /// The conjuncts.
    pub roots: Vec<Slot>,
    pub inputs: Vec<Slot>,
}

impl Tape {
    pub fn new(terms: &Terms, conjuncts: &[Term]) -> Self {
        let mut tape = Tape { instructions: Vec::new(), roots: Vec::new(), inputs: Vec::new() };
        let mut slots: FxHashMap<Term, Slot> = FxHashMap::default();
        let mut reads: FxHashMap<Var, Vec<[Slot; 2]>> = FxHashMap::default();
        for term in terms.post_order(conjuncts, |_| true) {
            let node = terms.node(term);
            if matches!(node.sort, Sort::Array(_)) {
                continue;
            }
            let args = || node.args.iter().map(|arg| slots[arg]);
            let slot = match node.op {
                Op::Const(_) | Op::Str(_) => tape.push(terms, term, Kind::Const, []),
                Op::Var(_) => tape.push(terms, term, Kind::Input, []),
                Op::And => args().reduce(|a, b| tape.push(terms, term, Kind::Scalar, [a, b])).expect("two arguments"),
                Op::Select => match (terms.as_var(node.args[0]), slots[&node.args[1]]) {
                    (None, index) => {
                        let elements = terms.args(node.args[0]).iter().map(|element| slots[element]);
                        tape.push(terms, term, Kind::Table, [index].into_iter().chain(elements))
                    }
                    (Some(array), index) => {
                        let own = [index, tape.push(terms, term, Kind::Input, [])];
                        let earlier = reads.entry(array).or_default();
                        let fixed = |slot: Slot| tape.instructions[slot].kind == Kind::Const;
                        let aliases = earlier.iter().filter(|read| !fixed(index) || !fixed(read[0]));
                        let args: Vec<Slot> = own.iter().chain(aliases.flatten()).copied().collect();
                        earlier.push(own);
                        tape.push(terms, term, Kind::Read(array), args)
                    }
                },
                Op::Text(_) => tape.push(terms, term, Kind::Other, args()),
                _ if node.args.iter().any(|&arg| terms.sort(arg) == Sort::Str) => {
                    tape.push(terms, term, Kind::Other, args())
                }
                _ => tape.push(terms, term, Kind::Scalar, args()),
            };
            slots.insert(term, slot);
        }
        tape.roots = conjuncts.iter().map(|conjunct| slots[conjunct]).collect();
        tape
    }

    fn push(&mut self, terms: &Terms, term: Term, kind: Kind, args: impl IntoIterator<Item = Slot>) -> Slot {
        let (slot, sort) = (self.instructions.len(), terms.sort(term));
        let args: smallvec::SmallVec<[Slot; 3]> = args.into_iter().collect();
        meter::allocate::<Slot>(args.len());
        let from = args.first().map_or(sort, |&arg| self.instructions[arg].sort);
        let varies = kind == Kind::Input || args.iter().any(|&arg| self.instructions[arg].varies);
        self.inputs.extend((kind == Kind::Input).then_some(slot));
        self.instructions.push(Instruction { kind, op: terms.op(term), sort, from, args, term, varies });
        slot
    }

    pub fn has(&self, test: impl Fn(&Instruction) -> bool) -> bool {
        self.instructions.iter().any(test)
    }

    /// Whether it rounds, which takes Z3 a circuit of thousands of gates for each operation.
    pub fn has_float_arithmetic(&self) -> bool {
        use Op::*;
        self.has(|instruction| matches!(instruction.op, FAdd | FSub | FMul | FDiv | FRem | FSqrt | Fma | Math(_)))
    }
}

/// A scalar's place in the order of its sort. Neighbouring floats differ by 1, -0.0 is -1, and NaN lies outside.
#[inline]
pub fn ordinal(sort: Sort, bits: u64) -> i64 {
    let signed = sort.signed(bits);
    if sort.is_float() && signed < 0 { signed ^ sort.limits().1 } else { signed }
}

#[inline]
pub fn from_ordinal(sort: Sort, ordinal: i64) -> u64 {
    (if sort.is_float() && ordinal < 0 { ordinal ^ sort.limits().1 } else { ordinal }) as u64 & sort.mask()
}

/// The least and greatest ordinals; for floats, those of the infinities.
pub fn ordinal_limits(sort: Sort) -> (i64, i64) {
    let infinity = match sort {
        Sort::F32 => f32::INFINITY.to_bits().into(),
        Sort::F64 => f64::INFINITY.to_bits() as i64,
        _ => return sort.limits(),
    };
    (!infinity, infinity)
}
