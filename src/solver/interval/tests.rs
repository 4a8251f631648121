use strum::VariantArray;

use super::domain::{Domain, image};
use crate::jdk::Jdk;
use crate::job::{Feature, Features};
use crate::solver::tape::{Kind, Tape, from_ordinal};
use crate::solver::tests::{check, shared};
use crate::solver::{Answer, Answers, Solver};
use crate::term::random::{Generator, Theory, seeds, value};
use crate::term::{Const, MathFn, Model, Sort, Term, Terms, scalar};

#[test]
fn an_image_holds_every_result() {
    for seed in seeds(200) {
        let mut random = Generator::new(seed, Theory::Math, 1);
        let roots: Vec<Term> =
            (0..100).map(|_| random.grow()).filter(|it| it.values[0].sort().is_scalar()).map(|it| it.term).collect();
        let (tape, rng) = (Tape::new(&random.terms, &roots), &mut random.rng);
        for at in tape.instructions.iter().filter(|at| at.kind == Kind::Scalar).flat_map(|at| [at; 20]) {
            let (mut domains, mut bits) = (Vec::<Domain>::new(), [0; 3]);
            for (i, &arg) in at.args.iter().enumerate() {
                let sort = tape.instructions[arg].sort;
                let members: Vec<u64> = (0..rng.usize(1..4)).map(|_| value(sort, rng).bits()).collect();
                let domain = members.iter().fold(Domain::EMPTY, |domain, &bits| domain.join(Domain::point(sort, bits)));
                let inner =
                    (domain.lo < domain.hi && rng.bool()).then(|| from_ordinal(sort, rng.i64(domain.lo..=domain.hi)));
                let first = at.args.iter().position(|&earlier| earlier == arg).filter(|&first| first < i);
                bits[i] = first.map_or(inner.unwrap_or(members[0]), |first| bits[first]);
                domains.push(first.map_or(domain, |first| domains[first]));
            }
            let result = Domain::point(at.sort, scalar::apply(at.op, at.sort, at.from, bits));
            assert_eq!(
                image(at, &domains).meet(result),
                result,
                "seed {seed}: {:?} of {bits:x?} in {domains:x?}",
                at.op
            );
        }
    }
}

/// Three-bit variables wrap around often, and have few enough values to try them all.
#[test]
fn orders_are_decided_as_by_enumeration() {
    let (shared, mut z3_calls) = (shared(None), 0);
    for seed in seeds(300) {
        let (rng, terms) = (&mut fastrand::Rng::with_seed(seed), &mut Terms::new(Features::default()));
        let mut comparison = || {
            let [a, b] = [(); 2].map(|()| {
                let (variable, offset) =
                    (terms.var(rng.u32(..3), Sort::Bv(3)), terms.bv(3, rng.i64(-1..2) * rng.i64(0..2)));
                terms.add(variable, offset)
            });
            [Terms::slt, Terms::sle, Terms::sle, Terms::eq, Terms::ne][rng.usize(..5)](terms, a, b)
        };
        let parts = [(); 4].map(|()| comparison());
        let goal = terms.all(&parts);
        let possible = (0..512).any(|values| {
            let mut model = Model::default();
            (0..3).for_each(|id| model.set(id, Const::bv(3, values >> (3 * id))));
            terms.holds(&model, goal)
        });
        let mut solver = Solver::new(shared.clone(), Features::default().without(Feature::Search), Answers::Fastest);
        let answer = check(&mut solver, terms, goal, 0);
        assert!(!matches!((answer, possible), (Answer::Unsat, true) | (Answer::Sat(_), false)), "seed {seed}");
        z3_calls += solver.stats().z3_calls;
    }
    assert!(z3_calls < seeds(300).end / 3, "{z3_calls}");
}

/// Prints `Math`'s and `StrictMath`'s result for each line of a file, all as bits.
const ORACLE: &str = r#"
public class Oracle {
    public static void main(String[] args) throws Exception {
        var out = new StringBuilder();
        for (String line : java.nio.file.Files.readAllLines(java.nio.file.Path.of(args[0]))) {
            String[] words = line.split(" ");
            var types = new Class<?>[words.length - 1];
            var values = new Object[types.length];
            for (int i = 0; i < types.length; i++) {
                types[i] = double.class;
                values[i] = Double.longBitsToDouble(Long.parseUnsignedLong(words[i + 1]));
            }
            for (Class<?> owner : new Class<?>[] {Math.class, StrictMath.class}) {
                double result = (double) owner.getMethod(words[0], types).invoke(null, values);
                out.append(Double.doubleToLongBits(result)).append('\n');
            }
        }
        System.out.print(out);
    }
}"#;

#[test]
fn the_jvm_stays_within_what_proofs_assume_of_math() {
    let (rng, folder) = (&mut fastrand::Rng::with_seed(1), tempfile::tempdir().unwrap());
    let calls: Vec<(MathFn, Vec<u64>)> = (seeds(1000).flat_map(|_| MathFn::VARIANTS))
        .map(|&function| (function, (0..function.arity()).map(|_| value(Sort::F64, rng).bits()).collect()))
        .collect();
    let line = |(function, args): &(MathFn, Vec<u64>)| {
        args.iter().fold(function.to_string(), |line, arg| format!("{line} {arg}"))
    };
    std::fs::write(folder.path().join("calls"), calls.iter().map(line).collect::<Vec<_>>().join("\n")).unwrap();
    std::fs::write(folder.path().join("Oracle.java"), ORACLE).unwrap();
    let mut java = std::process::Command::new(Jdk::find(None).unwrap().home.join("bin/java"));
    let output = java.args(["Oracle.java", "calls"]).current_dir(&folder).output().unwrap();
    let results: Vec<i64> =
        String::from_utf8(output.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect();
    assert_eq!(results.len(), 2 * calls.len(), "{}", String::from_utf8_lossy(&output.stderr));
    for ((function, args), results) in calls.iter().zip(results.chunks(2)) {
        let [a, b] = [args[0], args[args.len() - 1]];
        let allowed = super::math::image(*function, Domain::point(Sort::F64, a), Domain::point(Sort::F64, b));
        for result in results.iter().map(|&bits| Domain::point(Sort::F64, bits as u64)) {
            assert_eq!(allowed.meet(result), result, "{function} of {:?}", [a, b].map(f64::from_bits));
        }
    }
}

/// Whether `lo <= x && x <= hi && claim(x)` is refuted.
fn refuted(lo: f64, hi: f64, claim: impl Fn(&mut Terms, Term) -> Term) -> bool {
    let mut terms = Terms::new(Features::default());
    let (x, lo, hi) = (terms.var(0, Sort::F64), terms.double(lo), terms.double(hi));
    let parts = [terms.fle(lo, x), terms.fle(x, hi), claim(&mut terms, x)];
    let goal = terms.all(&parts);
    matches!(
        check(&mut Solver::new(shared(None), Features::default(), Answers::Fastest), &mut terms, goal, 0),
        Answer::Unsat
    )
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
