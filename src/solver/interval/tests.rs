use super::domain::{Domain, image};
use crate::job::Features;
use crate::solver::tape::{Kind, Tape, from_ordinal};
use crate::solver::tests::{check, shared};
use crate::solver::{Answer, Solver};
use crate::term::random::{Generator, Theory, seeds, value};
use crate::term::{MathFn, Sort, Term, Terms, scalar};

#[test]
fn an_image_holds_every_result() {
    for seed in seeds(200) {
        let mut random = Generator::new(seed, Theory::Math, 1);
        let roots: Vec<Term> = (0..100).map(|_| random.grow()).filter(|it| it.values[0].sort().is_scalar()).map(|it| it.term).collect();
        let (tape, rng) = (Tape::new(&random.terms, &roots), &mut random.rng);
        for at in tape.instructions.iter().filter(|at| at.kind == Kind::Scalar).flat_map(|at| [at; 20]) {
            let (mut domains, mut bits) = (Vec::<Domain>::new(), [0; 3]);
            for (i, &arg) in at.args.iter().enumerate() {
                let sort = tape.instructions[arg].sort;
                let members: Vec<u64> = (0..rng.usize(1..4)).map(|_| value(sort, rng).bits()).collect();
                let domain = members.iter().fold(Domain::EMPTY, |domain, &bits| domain.join(Domain::point(sort, bits)));
                let inner = (domain.lo < domain.hi && rng.bool()).then(|| from_ordinal(sort, rng.i64(domain.lo..=domain.hi)));
                let first = at.args.iter().position(|&earlier| earlier == arg).filter(|&first| first < i);
                bits[i] = first.map_or(inner.unwrap_or(members[0]), |first| bits[first]);
                domains.push(first.map_or(domain, |first| domains[first]));
            }
            let result = Domain::point(at.sort, scalar::apply(at.op, at.sort, at.from, bits));
            assert_eq!(image(at, &domains).meet(result), result, "seed {seed}: {:?} of {bits:x?} in {domains:x?}", at.op);
        }
    }
}

/// Whether `lo <= x && x <= hi && claim(x)` is refuted.
fn refuted(lo: f64, hi: f64, claim: impl Fn(&mut Terms, Term) -> Term) -> bool {
    let mut terms = Terms::new(Features::default());
    let (x, lo, hi) = (terms.var(0, Sort::F64), terms.double(lo), terms.double(hi));
    let parts = [terms.fle(lo, x), terms.fle(x, hi), claim(&mut terms, x)];
    let goal = terms.all(&parts);
    matches!(check(&mut Solver::new(shared(None), Features::default()), &mut terms, goal, 0), Answer::Unsat)
}

fn exceeds(terms: &mut Terms, value: Term, limit: f64) -> Term {
    let limit = terms.double(limit);
    terms.flt(limit, value)
}

#[test]
fn splitting_bounds_a_sum_of_functions() {
    let above = |limit| {
        refuted(-10.0, 10.0, |terms, x| {
            let (sine, cosine) = (terms.math(MathFn::Sin, &[x]), terms.math(MathFn::Cos, &[x]));
            let sum = terms.fadd(sine, cosine);
            exceeds(terms, sum, limit)
        })
    };
    assert_eq!([above(1.42), above(1.41)], [true, false]);
}

#[test]
fn a_proof_leaves_math_its_error() {
    let above = |limit| {
        refuted(0.0, 1.0, |terms, x| {
            let sine = terms.math(MathFn::Sin, &[x]);
            exceeds(terms, sine, limit)
        })
    };
    assert_eq!([above(0.8415), above(libm::sin(1.0))], [true, false]);
}
