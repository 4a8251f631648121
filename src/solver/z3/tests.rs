use std::os::unix::net::UnixStream;

use std::time::Duration;

use super::{Pool, member};
use crate::solver::lower::{lower, lower_to_order};
use crate::solver::tests::{check, deadline, shared};
use crate::solver::{Answer, Answers, Solver};
use crate::term::random::{Generator, Theory, seeds, value};
use crate::term::{MathFn, Model, Op, Rounding, Sort, Term, Terms};

/// Unit tests have no `cupper` binary, so the pool runs this test in a copy of the test binary, with this variable set.
pub const MEMBER_TEST: &str = "solver::z3::tests::a_member_keeps_its_assertions";
pub const MEMBER_VARIABLE: &str = "CUPPER_TEST_MEMBER";

#[test]
fn a_member_keeps_its_assertions() {
    if std::env::var_os(MEMBER_VARIABLE).is_some() {
        member::run_member();
    }
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    std::thread::spawn(|| member::serve(theirs));
    for (commands, expected) in [
        ("(declare-const x Int)(assert (> x 0))(check-sat)", "sat"),
        ("(assert (< x 0))(check-sat)", "unsat"),
        ("(assert y)", "(error "),
    ] {
        member::send(&mut ours, commands).unwrap();
        assert!(member::receive(&mut ours).unwrap().starts_with(expected));
    }
}

/// With every variable fixed, Z3 must allow the evaluator's value and, unless the term is approximated, no other.
#[test]
fn z3_agrees_with_the_evaluator() {
    let pool = Pool::new(1);
    let ask = |frames: &[String]| {
        let mut lease =
            pool.start(&[frames.concat()], "(check-sat-using default)", Answers::Fastest, &deadline()).unwrap();
        lease.receive(Duration::MAX).unwrap().unwrap()
    };
    for seed in seeds(60) {
        let theory = [Theory::Arithmetic, Theory::Bits, Theory::Floats, Theory::Math][seed as usize % 4];
        let mut random = Generator::new(seed, theory, 1);
        let samples: Vec<_> = (0..40).map(|_| random.grow()).filter(|it| it.values[0].sort().is_scalar()).collect();
        let (terms, model) = (&mut random.terms, &random.models[0]);
        let roots: Vec<Term> = samples.iter().map(|sample| sample.term).collect();
        let equals_its_value = |terms: &mut Terms, term| {
            let value = terms.constant(&terms.eval(model, term));
            terms.eq(term, value)
        };
        let mut inputs = terms.post_order(&roots, |_| true);
        inputs.retain(|&term| matches!(terms.op(term), Op::Var(_) | Op::Select) && terms.sort(term).is_scalar());
        inputs.retain(|&term| terms.args(term).first().is_none_or(|&array| terms.op(array) != Op::Table));
        let pins: Vec<Term> = inputs.into_iter().map(|input| equals_its_value(terms, input)).collect();
        let claims: Vec<Term> = roots.into_iter().map(|root| equals_its_value(terms, root)).collect();
        let right = terms.all(&claims);
        for (goal, expected) in [(right, "sat"), (terms.not(right), "unsat")] {
            // As one conjunct, the pins give the integer form no ranges.
            let conjuncts = [if seed % 8 < 4 { vec![terms.all(&pins)] } else { pins.clone() }, vec![goal]].concat();
            for script in [lower(terms, &conjuncts, false), lower_to_order(terms, &conjuncts, &[])] {
                if script.exact || expected == "sat" {
                    assert_eq!(ask(&script.frames).trim(), expected, "seed {seed}:\n{}", script.frames.concat());
                }
            }
        }
    }
}

/// Pairs of like operations on edge values, which is where a law of their order would fail.
#[test]
fn the_laws_of_rounding_allow_every_result() {
    use MathFn::*;
    let pool = Pool::new(1);
    let functions = [Exp, Expm1, Log, Log10, Log1p, Asin, Acos, Atan, Atan2, Sin].map(Op::Math);
    let roundings = [Rounding::Floor, Rounding::Ceil, Rounding::Nearest].map(Op::FRound);
    let ops =
        [&[Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FRem, Op::FSqrt, Op::FloatToInt][..], &functions, &roundings];
    for (seed, &op) in seeds(120).zip(ops.concat().iter().cycle()) {
        let (rng, terms) = (&mut fastrand::Rng::with_seed(seed), &mut Terms::new(Default::default()));
        let (mut model, mut conjuncts) = (Model::default(), Vec::new());
        for id in (0..12).step_by(2) {
            let args = [id, id + 1].map(|id| terms.var(id, Sort::F64));
            [id, id + 1].into_iter().for_each(|id| model.set(id, value(Sort::F64, rng)));
            let arity = if let Op::Math(function) = op { function.arity() } else { 2 };
            let result = terms.apply(op, if op == Op::FloatToInt { Sort::INT } else { Sort::F64 }, &args[..arity]);
            for term in [args[0], args[1], result] {
                let value = terms.constant(&terms.eval(&model, term));
                conjuncts.push(terms.eq(term, value));
            }
        }
        let frames = [lower_to_order(terms, &conjuncts, &[]).frames.concat()];
        let answer =
            pool.start(&frames, "(check-sat)", Answers::Fastest, &deadline()).unwrap().receive(Duration::MAX).unwrap();
        assert_eq!(answer.unwrap().trim(), "sat", "seed {seed}, {op:?}:\n{}", frames[0]);
    }
}

#[test]
fn the_first_round_proves_what_follows_from_order() {
    let mut terms = Terms::new(Default::default());
    let [x, y, scale] = [0, 1, 2].map(|id| terms.var(id, Sort::F64));
    let (zero, one) = (terms.double(0.0), terms.double(1.0));
    let (lesser, greater) = (terms.fmul(x, scale), terms.math(MathFn::Exp, &[y]));
    let lesser = terms.math(MathFn::Exp, &[lesser]);
    let parts = [(zero, x), (x, y), (zero, scale), (scale, one)].map(|(a, b)| terms.fle(a, b));
    let (given, reversed) = (terms.all(&parts), terms.flt(greater, lesser));
    let goal = terms.and(given, reversed);
    assert!(matches!(
        check(&mut Solver::new(shared(None), Default::default(), Answers::Fastest), &mut terms, goal, 0),
        Answer::Unsat
    ));
}
