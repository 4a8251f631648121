//! The evaluator. It remembers each term's value under the last model that reached it, so a new condition
//! over old terms costs only its new nodes.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{ArrayValue, Const, Model, Op, Sort, Term, Terms, scalar, text};
use crate::job::meter::{self, cost};

#[derive(Default)]
pub(super) struct Memo {
    /// By term: one more than the model's stamp, and a scalar's bits.
    words: Vec<(u64, u64)>,
    others: FxHashMap<Term, Const>,
}

impl Terms {
    pub fn eval(&self, model: &Model, term: Term) -> Const {
        let mut memo = self.values.borrow_mut();
        let mut evaluator = Evaluator { terms: self, model, stamp: model.stamp() + 1, memo: &mut memo };
        evaluator.run(term);
        evaluator.value(term)
    }

    pub fn holds(&self, model: &Model, condition: Term) -> bool {
        self.eval(model, condition).as_bool()
    }

    /// The value of a term that has arguments, from theirs.
    pub fn eval_node(&self, term: Term, args: &[Const]) -> Const {
        let index = |i: usize| args[i].bits() as u32;
        let changed = |change: &dyn Fn(&mut ArrayValue)| {
            meter::allocate::<(u32, Const)>(args[0].as_array().runs().len());
            let mut array = args[0].as_array().clone();
            change(&mut array);
            Const::Array(Arc::new(array))
        };
        match self.op(term) {
            Op::And => Const::bool(args.iter().all(Const::as_bool)),
            Op::Eq => Const::bool(args[0] == args[1]),
            Op::Ite => args[if args[0].as_bool() { 1 } else { 2 }].clone(),
            Op::ConstArray | Op::Table => {
                let mut array = ArrayValue::filled(args[args.len() - 1].clone());
                (0..).zip(args).for_each(|(i, element)| array.set(i, element.clone()));
                Const::Array(Arc::new(array))
            }
            Op::Store => changed(&|array| array.set(index(1), args[2].clone())),
            Op::Copy => changed(&|array| array.copy(index(1), args[2].as_array(), index(3), index(4))),
            Op::Select => args[0].as_array().get(index(1)).clone(),
            Op::Text(op) => text::eval(self, op, args),
            op => {
                let bits = std::array::from_fn(|i| args.get(i).map_or(0, Const::bits));
                Const::Scalar(self.sort(term), scalar::apply(op, self.sort(term), args[0].sort(), bits))
            }
        }
    }
}

struct Evaluator<'a> {
    terms: &'a Terms,
    model: &'a Model,
    stamp: u64,
    memo: &'a mut Memo,
}

impl Evaluator<'_> {
    fn run(&mut self, root: Term) {
        if self.memo.words.len() <= root.index() {
            self.memo.words.resize(root.index() + 1, (0, 0));
        }
        // Each term waits with the position of the first argument that it has not seen yet.
        let mut stack: SmallVec<[(Term, usize); 32]> = SmallVec::new();
        stack.push((root, 0));
        while let Some((term, position)) = stack.last_mut() {
            let term = *term;
            meter::charge(cost::TERM_VISIT / 2);
            match if self.word(term).is_ok() { Ok(()) } else { self.step(term, position) } {
                Ok(()) => drop(stack.pop()),
                Err(needed) => stack.push((needed, 0)),
            }
        }
    }

    /// The bits of a term, or the term if it is not evaluated yet.
    fn word(&self, term: Term) -> Result<u64, Term> {
        let (stamp, bits) = self.memo.words[term.index()];
        if stamp == self.stamp { Ok(bits) } else { Err(term) }
    }

    fn value(&self, term: Term) -> Const {
        match self.terms.sort(term) {
            Sort::Str | Sort::Array(_) => self.memo.others[&term].clone(),
            sort => Const::Scalar(sort, self.memo.words[term.index()].1),
        }
    }

    /// Evaluates a term, or names an argument that must come first. Arguments that cannot matter are skipped.
    fn step(&mut self, term: Term, position: &mut usize) -> Result<(), Term> {
        let terms = self.terms;
        let (sort, args) = (terms.sort(term), terms.args(term));
        let chosen = |term| self.word(term).map(|_| self.value(term));
        let value = match terms.op(term) {
            Op::Const(bits) => Const::Scalar(sort, bits),
            Op::Str(_) => terms.as_const(term).expect("a string constant"),
            Op::Var(id) => self.model.get(id, sort),
            Op::Ite => chosen(args[if self.word(args[0])? != 0 { 1 } else { 2 }])?,
            Op::And => {
                while *position < args.len() && self.word(args[*position])? != 0 {
                    *position += 1;
                }
                Const::bool(*position == args.len())
            }
            Op::Select if terms.op(args[0]) == Op::Table => {
                let elements = terms.args(args[0]);
                chosen(elements[(self.word(args[1])? as usize).min(elements.len() - 1)])?
            }
            _ => {
                while *position < args.len() {
                    self.word(args[*position])?;
                    *position += 1;
                }
                terms.eval_node(term, &args.iter().map(|&arg| self.value(arg)).collect::<SmallVec<[Const; 3]>>())
            }
        };
        self.memo.words[term.index()] = (self.stamp, if sort.is_scalar() { value.bits() } else { 0 });
        if !sort.is_scalar() {
            self.memo.others.insert(term, value);
        }
        Ok(())
    }
}
