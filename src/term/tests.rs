use super::random::{Generator, Theory, seeds, show};
use super::*;

fn ints<const N: usize>() -> (Terms, [Term; N]) {
    let mut terms = Terms::new(Default::default());
    let variables = std::array::from_fn(|id| terms.var(id as u32, Sort::INT));
    (terms, variables)
}

fn theory(seed: u64) -> Theory {
    [Theory::Arithmetic, Theory::Bits, Theory::Bits, Theory::Math][seed as usize % 4]
}

#[test]
fn simplification_keeps_values_and_facts_hold() {
    for seed in seeds(400) {
        let mut random = Generator::new(seed, theory(seed), 6);
        for _ in 0..120 {
            let sample = random.grow();
            let (terms, term) = (&random.terms, sample.term);
            for (model, expected) in random.models.iter().zip(&sample.values) {
                assert_eq!(&terms.eval(model, term), expected, "seed {seed}: {}", show(terms, term));
                if let Const::Scalar(sort, bits) = *expected {
                    let (facts, value) = (terms.facts(term), sort.signed(bits));
                    let fits = (facts.lo..=facts.hi).contains(&value) && bits & facts.zeros | !bits & facts.ones == 0;
                    assert!(fits, "seed {seed}: {value} is outside {facts:?} of {}", show(terms, term));
                }
            }
        }
    }
}

/// Assumes random conditions as they are in one model, and notes which models still satisfy them all.
fn follow(
    random: &mut Generator,
    path: &mut PathCondition,
    alive: &mut [bool],
    model: usize,
    steps: usize,
) -> Vec<Term> {
    let mut assumed = Vec::new();
    for _ in 0..steps {
        let sample = random.condition();
        let value = sample.values[model].as_bool();
        assert_ne!(path.truth(&mut random.terms, sample.term), Some(!value), "{}", show(&random.terms, sample.term));
        let condition = if value { sample.term } else { random.terms.not(sample.term) };
        assert!(path.assume(&mut random.terms, condition), "{}", show(&random.terms, condition));
        alive.iter_mut().zip(&sample.values).for_each(|(alive, other)| *alive &= other.as_bool() == value);
        assumed.push(condition);
    }
    assumed
}

fn satisfies(terms: &Terms, model: &Model, path: &PathCondition) -> bool {
    path.conjuncts().all(|conjunct| terms.holds(model, conjunct))
}

#[test]
fn a_path_condition_says_what_was_assumed_and_no_more() {
    for seed in seeds(200) {
        let mut random = Generator::new(seed, theory(seed), 24);
        let (mut path, mut alive, mut assumed) = (PathCondition::new(), [true; 24], Vec::new());
        for _ in 0..12 {
            assumed.extend(follow(&mut random, &mut path, &mut alive, 0, 1));
            for (model, &alive) in random.models.iter().zip(&alive) {
                assert_eq!(satisfies(&random.terms, model, &path), alive, "seed {seed}");
            }
        }
        for condition in assumed {
            let negation = random.terms.not(condition);
            assert_eq!(path.truth(&mut random.terms, condition), Some(true), "seed {seed}");
            assert_eq!(path.truth(&mut random.terms, negation), Some(false), "seed {seed}");
        }
        for sample in random.samples.iter().filter(|sample| sample.values[0].sort().is_bv()) {
            let (lo, hi) = path.range(&mut random.terms, sample.term);
            assert!(
                (lo..=hi).contains(&sample.values[0].as_i64()),
                "seed {seed}: {}",
                show(&random.terms, sample.term)
            );
        }
    }
}

#[test]
fn binary_search_pins_any_term() {
    for seed in seeds(150) {
        let mut random = Generator::new(seed, theory(seed), 1);
        let mut path = PathCondition::new();
        follow(&mut random, &mut path, &mut [true], 0, 6);
        let sample = random.pick(Sort::INT, 0);
        let (terms, value) = (&mut random.terms, sample.values[0].as_i64());
        for _ in 0..33 {
            let (lo, hi) = path.range(terms, sample.term);
            let low_half = terms.at_most(sample.term, ((lo + hi) >> 1).into());
            let side = if value <= (lo + hi) >> 1 { low_half } else { terms.not(low_half) };
            assert!(path.truth(terms, side).unwrap_or_else(|| path.assume(terms, side)), "seed {seed}");
        }
        assert_eq!(path.range(terms, sample.term), (value, value), "seed {seed}: {}", show(terms, sample.term));
    }
}

#[test]
fn a_merged_path_is_the_union_and_its_guard_tells_the_sides_apart() {
    for seed in seeds(300) {
        let mut random = Generator::new(seed, theory(seed), 32);
        let (mut ancestor, mut alive) = (PathCondition::new(), [true; 32]);
        follow(&mut random, &mut ancestor, &mut alive, 0, seed as usize % 3);
        let fork = random.condition();
        let Some(other) = (0..32).find(|&i| alive[i] && fork.values[i] != fork.values[0]) else { continue };
        let [(a, in_a), (b, in_b)] = [0, other].map(|model| {
            let (mut path, value) = (ancestor.clone(), &fork.values[model]);
            let mut alive: [bool; 32] = std::array::from_fn(|i| alive[i] && fork.values[i] == *value);
            let side = if value.as_bool() { fork.term } else { random.terms.not(fork.term) };
            assert!(path.assume(&mut random.terms, side));
            let steps = random.rng.usize(..3);
            follow(&mut random, &mut path, &mut alive, model, steps);
            (path, alive)
        });
        let (merged, guard) = PathCondition::merge(&mut random.terms, &a, &b);
        for (i, model) in random.models.iter().enumerate() {
            assert_eq!(satisfies(&random.terms, model, &merged), in_a[i] || in_b[i], "seed {seed}");
            assert!(!(in_a[i] || in_b[i]) || random.terms.holds(model, guard) == in_a[i], "seed {seed}");
        }
    }
}

#[test]
fn merging_every_case_gives_back_the_ancestor() {
    let (mut terms, [x, y]) = ints();
    let mut ancestor = PathCondition::new();
    let known = terms.at_least(x, -5);
    ancestor.assume(&mut terms, known);
    let three = terms.int(3);
    let tests = [terms.eq(x, three), terms.at_most(x, 7), terms.slt(x, y)];
    let mut paths = Vec::new();
    let mut rest = ancestor.clone();
    for test in tests {
        paths.push(rest.clone());
        paths.last_mut().unwrap().assume(&mut terms, test);
        let negation = terms.not(test);
        rest.assume(&mut terms, negation);
    }
    let merged = [1, 0, 2].iter().fold(rest, |merged, &i| PathCondition::merge(&mut terms, &merged, &paths[i]).0);
    assert!(merged.len() == 1 && merged.conjuncts().eq(ancestor.conjuncts()));
}

#[test]
fn a_loop_leaves_one_bound() {
    let (mut terms, [n, m]) = ints();
    let (mut up, mut down) = (PathCondition::new(), PathCondition::new());
    for i in 0..5000 {
        let i = terms.int(i);
        let left = terms.sub(m, i);
        let (below, positive) = (terms.slt(i, n), terms.at_least(left, 1));
        assert!(up.assume(&mut terms, below) && down.assume(&mut terms, positive));
    }
    assert_eq!((up.len(), up.range(&mut terms, n).0), (1, 5000));
    assert_eq!((down.len(), down.range(&mut terms, m).0), (1, 5000));
}

#[test]
fn counters_over_many_merged_branches_are_decided_by_the_simplifier() {
    let (mut terms, inputs) = ints::<300>();
    let [zero, one, two, total] = [0, 1, 2, 300].map(|value| terms.int(value));
    let [mut taken, mut skipped, mut double] = [zero; 3];
    for input in inputs {
        let condition = terms.slt(zero, input);
        let more = [terms.add(taken, one), terms.add(skipped, one), terms.add(double, two)];
        taken = terms.ite(condition, more[0], taken);
        skipped = terms.ite(condition, skipped, more[1]);
        double = terms.ite(condition, more[2], double);
    }
    let (sum, twice, parity) = (terms.add(taken, skipped), terms.mul(taken, two), terms.srem(double, two));
    let claims = [
        terms.sle(taken, total),
        terms.eq(sum, total),
        terms.eq(twice, double),
        terms.eq(parity, zero),
        terms.sle(taken, double),
    ];
    assert_eq!(claims, [Term::TRUE; 5]);
}

#[test]
fn tallies_of_exclusive_cases_add_up() {
    let (mut terms, inputs) = ints::<40>();
    let [zero, one, total] = [0, 1, 40].map(|value| terms.int(value));
    let mut tally = [zero; 3];
    for input in inputs {
        let (negative, nothing) = (terms.slt(input, zero), terms.eq(input, zero));
        tally = std::array::from_fn(|i| {
            let more = terms.add(tally[i], one);
            let case = |case| if case == i { more } else { tally[i] };
            let rest = terms.ite(nothing, case(1), case(2));
            terms.ite(negative, case(0), rest)
        });
    }
    let sum = tally.into_iter().fold(zero, |sum, count| terms.add(sum, count));
    assert_eq!([terms.eq(sum, total), terms.sle(sum, total)], [Term::TRUE; 2]);
}

#[test]
fn an_absolute_value_is_negative_only_for_the_least_int() {
    let (mut terms, [x]) = ints();
    let [factor, offset, least] = [0x45d_9f3b, 17, i32::MIN].map(|value| terms.int(value));
    let product = terms.mul(x, factor);
    let hash = terms.add(product, offset);
    let (negative, negated, overflows) = (terms.at_most(hash, -1), terms.neg(hash), terms.eq(hash, least));
    let absolute = terms.ite(negative, negated, hash);
    let mut bucket_below = |count, limit| {
        let count = terms.int(count);
        let bucket = terms.srem(absolute, count);
        terms.at_most(bucket, limit)
    };
    assert_eq!([bucket_below(3, -1), bucket_below(4, -1), bucket_below(7, -3)], [overflows, Term::FALSE, Term::FALSE]);
    assert_eq!((terms.at_most(absolute, -1), terms.neg(negated)), (overflows, hash));
}

#[test]
fn no_traversal_recurses_on_depth() {
    let (mut terms, [x, y]) = ints();
    let (mut term, mut expected) = (x, 1i32);
    for _ in 0..50_000 {
        let product = terms.mul(term, y);
        (term, expected) = (terms.bit_xor(product, x), expected.wrapping_mul(7) ^ 1);
    }
    let mut model = Model::default();
    model.set(0, Const::bv(32, 1));
    model.set(1, Const::bv(32, 7));
    assert_eq!(terms.eval(&model, term).as_i64(), i64::from(expected));
    assert_eq!(terms.variables(&[term]).len(), 2);
    assert!(show(&terms, term).contains("..."));
    let mut pins = [(x, terms.int(1)), (y, terms.int(7))].into_iter().collect();
    assert_eq!(terms.substitute(term, &mut pins), terms.int(expected));
}

#[test]
fn terms_read_as_java() {
    let (mut terms, [x, y]) = ints();
    let [zero, one, three] = [0, 1, 3].map(|value| terms.int(value));
    let (difference, tripled) = (terms.sub(x, y), terms.mul(y, three));
    let sum = terms.add(x, tripled);
    let (negative, large) = (terms.slt(x, zero), terms.slt(three, y));
    let (flag, real) = (terms.ite(negative, one, zero), terms.int_to_float(difference, Sort::F64));
    let cases = [
        (terms.sub(sum, x), "v1 * 3"),
        (terms.mul(difference, sum), "(v0 - v1) * (v0 + v1 * 3)"),
        (terms.eq(flag, zero), "v0 >= 0"),
        (terms.and(negative, large), "v0 < 0 && v1 > 3"),
        (terms.math(MathFn::Sin, &[real]), "Math.sin((double) (v0 - v1))"),
        (terms.string(&[b'"'.into(), b'$'.into(), 0xd800]), r#""\"$\ud800""#),
    ];
    for (term, expected) in cases {
        assert_eq!(show(&terms, term), expected);
    }
}

#[test]
fn math_folds_only_where_the_result_is_specified() {
    use MathFn::*;
    let cases = [
        (Sin, 1.0, 0.0, None),
        (Sin, -0.0, 0.0, Some(-0.0)),
        (Log10, 1000.0, 0.0, Some(3.0)),
        (Pow, -3.0, 3.0, Some(-27.0)),
        (Pow, 2.0, -1074.0, Some(5e-324)),
        (Pow, 10.0, 22.0, Some(1e22)),
        (Pow, 10.0, 23.0, None),
        (Pow, 10.0, -1.0, None),
        (Pow, 1.5, 2.0, None),
        (Hypot, 3.0, 4.0, None),
    ];
    for (function, x, y, expected) in cases {
        assert_eq!(function.exact(x, y).map(f64::to_bits), expected.map(f64::to_bits), "{function}({x}, {y})");
    }
    assert!(Pow.exact(1.0, f64::INFINITY).unwrap().is_nan());
}

#[test]
fn a_long_count_at_its_extreme_is_a_conjunction() {
    let mut terms = Terms::new(Default::default());
    let flags: Vec<_> = (0..10).map(|id| terms.var(id, Sort::Bool)).collect();
    let mut count = terms.int(5);
    for (&flag, step) in flags.iter().zip([1, -2, 3].into_iter().cycle()) {
        let (step, zero) = (terms.int(step), terms.int(0));
        let added = terms.ite(flag, step, zero);
        count = terms.add(count, added);
    }
    let (least, most) = terms.range(count);
    for k in [least, least + 1, most - 1, most] {
        let constant = terms.int(k as i32);
        let (equal, at_most) = (terms.eq(count, constant), terms.sle(count, constant));
        assert_eq!(terms.op(equal) == Op::And, k == least || k == most);
        for bits in 0..1 << flags.len() {
            let mut model = Model::default();
            for id in 0..flags.len() as u32 {
                model.set(id, Const::bool(bits >> id & 1 == 1));
            }
            let value = terms.eval(&model, count).as_i64();
            assert_eq!((terms.holds(&model, equal), terms.holds(&model, at_most)), (value == k, value <= k));
        }
    }
}
