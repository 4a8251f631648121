use std::os::unix::net::UnixStream;

use std::time::Duration;

use super::{Pool, member};
use crate::solver::lower::lower;
use crate::solver::tests::deadline;
use crate::term::random::{Generator, Theory, seeds};
use crate::term::{Op, Term, Terms};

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
        let mut lease = pool.start(&[frames.concat()], "(check-sat-using default)", &deadline()).unwrap();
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
            for integers in [false, true] {
                // The pins are one conjunct, so that the integer form cannot use them as ranges.
                let pinned = if seed % 8 < 4 { vec![terms.all(&pins)] } else { pins.clone() };
                let script = lower(terms, &[pinned, vec![goal]].concat(), integers);
                if (theory < Theory::Math || expected == "sat") && (theory < Theory::Floats || !integers) {
                    assert_eq!(ask(&script.frames).trim(), expected, "seed {seed}:\n{}", script.frames.concat());
                }
            }
        }
    }
}
