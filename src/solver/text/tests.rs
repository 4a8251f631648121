use super::holds_only_java_chars;
use crate::job::{Feature, Features};
use crate::solver::lower::lower;
use crate::solver::tests::{check, shared, z3_only};
use crate::solver::{Answer, Answers, Solver};
use crate::term::text::random::Generator;
use crate::term::text::{Notation, TextOp};
use crate::term::{Sort, Term, Terms};

fn theory_only() -> Features {
    z3_only().without(Feature::Cells).without(Feature::Inversion).without(Feature::MemoryCache)
}

/// Confines each variable to its value by two bounds, which unlike an equality no simplifier substitutes.
fn confine(random: &mut Generator) -> Vec<Term> {
    let (terms, mut facts) = (&mut random.terms, Vec::new());
    for id in 0..2 {
        let (string, value) = (terms.var(id, Sort::Str), random.model.get(id, Sort::Str));
        let escaped = String::from_utf16_lossy(value.as_str());
        let (length, count) = (terms.length(string), value.as_str().len() as u32);
        facts.push(terms.is_within(length, count, count));
        for (cell, unit) in terms.cells(string, count as usize).into_iter().zip(escaped.encode_utf16()) {
            facts.push(terms.is_within(cell, unit.into(), unit.into()));
        }
    }
    let (number, value) = (terms.var(2, Sort::INT), random.model.get(2, Sort::INT).as_i64());
    let (shifted, one) = (terms.var(3, Sort::INT), terms.int(1));
    let (mixed, value) = (terms.add(number, shifted), terms.int(value.wrapping_add(1) as i32));
    facts.extend([terms.eq(mixed, value), terms.ule(shifted, one), terms.ule(one, shifted)]);
    facts
}

/// Asks for a random condition's true value and for its false one, on inputs that are confined or free.
/// Returns the share of queries that were decided; none may be decided wrongly.
fn decided(features: Features, seeds: u64, confined: bool) -> f64 {
    let (shared, mut asked, mut answered) = (shared(None), 0, 0);
    for seed in 0..seeds {
        let (mut random, mut solver) =
            (Generator::new(seed, features), Solver::new(shared.clone(), features, Answers::Fastest));
        let ((condition, value), facts) =
            (random.condition(1), if confined { confine(&mut random) } else { Vec::new() });
        for wanted in [value.as_bool(), !value.as_bool()].into_iter().take(1 + usize::from(confined)) {
            let terms = &mut random.terms;
            let side = if wanted { condition } else { terms.not(condition) };
            let goal = terms.all(&[&facts[..], &[side]].concat());
            let answer = check(&mut solver, terms, goal, 0);
            let wrong = matches!((&answer, wanted == value.as_bool()), (Answer::Unsat, true) | (Answer::Sat(_), false));
            assert!(!wrong, "seed {seed}: {}", terms.display(goal, &|id| format!("v{id}"), 900));
            asked += 1;
            answered += u32::from(!matches!(answer, Answer::Unknown));
        }
    }
    f64::from(answered) / f64::from(asked)
}

#[test]
fn cells_agree_with_the_evaluator() {
    assert!(decided(z3_only().without(Feature::Inversion), 60, true) > 0.7);
    assert!(decided(z3_only(), 60, false) > 0.5);
}

#[test]
fn lifted_and_unlifted_queries_agree_with_the_evaluator() {
    for features in
        [theory_only(), theory_only().without(Feature::NarrowRange), theory_only().without(Feature::Lifting)]
    {
        assert!(decided(features, 16, true) > 0.3);
    }
}

fn script(features: Features, build: impl Fn(&mut Terms) -> Term) -> String {
    let mut terms = Terms::new(features);
    let goal = build(&mut terms);
    lower(&terms, &[goal], features.has(Feature::Lifting)).frames.concat()
}

/// The first units of two strings, as ints.
fn codes(terms: &mut Terms) -> [Term; 2] {
    [0, 1].map(|id| {
        let (string, zero) = (terms.var(id, Sort::Str), terms.int(0));
        let unit = terms.char_at(string, zero);
        terms.zero_extend(unit, 32)
    })
}

#[test]
fn arithmetic_on_codes_wraps_only_where_it_can() {
    let scaled = |features, factor| {
        script(features, |terms| {
            let ([a, b], factor) = (codes(terms), terms.int(factor));
            let product = terms.mul(a, factor);
            terms.eq(product, b)
        })
    };
    let narrow = scaled(theory_only(), 31);
    assert!(narrow.contains("str.to_code") && !narrow.contains("mod") && !narrow.contains("int2bv"), "{narrow}");
    assert!(scaled(theory_only(), 1_000_003).contains("4294967296"));
    assert!(scaled(theory_only().without(Feature::NarrowRange), 31).contains("65536"));
    assert!(scaled(theory_only().without(Feature::Lifting), 31).contains("int2bv"));
}

/// Without its bound a code can be any of Z3's characters, and those satisfy this in more ways than are retried.
#[test]
fn the_narrow_range_is_asserted() {
    let mut terms = Terms::new(theory_only());
    let ([a, b], gap) = (codes(&mut terms), terms.var(2, Sort::INT));
    let (sum, length) = (terms.add(b, gap), terms.var(1, Sort::Str));
    let length = terms.length(length);
    let parts = [terms.at_least(length, 1), terms.is_within(gap, 0x10000, 0x11000), terms.sle(sum, a)];
    let goal = terms.all(&parts);
    let answer = check(&mut Solver::new(shared(None), theory_only(), Answers::Fastest), &mut terms, goal, 3);
    assert!(matches!(answer, Answer::Unsat), "{answer:?}");
}

#[test]
fn the_guard_refuses_what_can_force_a_wider_character() {
    assert!(holds_only_java_chars(
        r#"(assert (str.in_re s (re.range "\u{0}" "\u{ffff}")))(assert (= s "forall Char"))"#,
        0xFFFF
    ));
    assert!(!holds_only_java_chars("(assert (= s (str.from_code n)))", 0x10000));
    for script in [
        r#"(assert (= s "a\u{10000}"))"#,
        r#"(assert (str.in_re s (re.range "a" "\u{2ffff}")))"#,
        "(declare-const c Unicode)",
        "(assert (= s (seq.unit (_ Char 70000))))",
        "(assert (char.<= c d))",
        "(assert (forall ((t String)) (distinct s t)))",
        "(assert (not (exists ((t String)) (= s t))))",
    ] {
        assert!(!holds_only_java_chars(script, 0), "{script}");
    }
}

#[test]
fn each_radix_has_its_encoding() {
    let encoding = |radix| {
        script(theory_only(), |terms| {
            let (number, other) = (terms.var(0, Sort::INT), terms.var(1, Sort::Str));
            let text = terms.text(TextOp::Number(Notation { radix, signed: true }), &[number]);
            terms.eq(text, other)
        })
    };
    for radix in 2..=36 {
        let script = encoding(radix);
        assert_eq!((script.contains("str.from_int"), script.contains("str.from_code")), (radix <= 10, radix > 10));
    }
    assert!(encoding(8).contains(" 512))"), "bit fields");
    assert!(!encoding(7).contains(" 49))"), "repeated division");
}

#[test]
fn the_encodings_print_edge_values() {
    let shared = shared(None);
    for (radix, signed, value) in
        [(2, false, -1), (3, true, i32::MIN), (8, true, 0), (10, true, -37), (36, true, i32::MAX)]
    {
        let (mut terms, notation) = (Terms::new(theory_only()), Notation { radix, signed });
        let (number, expected) = (terms.var(0, Sort::INT), terms.int(value));
        let [text, printed] = [number, expected].map(|number| terms.text(TextOp::Number(notation), &[number]));
        let (offset, zero) = (terms.var(1, Sort::INT), terms.int(0));
        let shifted = terms.add(number, offset);
        let parts = [terms.eq(shifted, expected), terms.eq(offset, zero), terms.ne(text, printed)];
        let goal = terms.all(&parts);
        let answer = check(&mut Solver::new(shared.clone(), theory_only(), Answers::Fastest), &mut terms, goal, 4);
        assert!(matches!(answer, Answer::Unsat), "radix {radix}: {answer:?}");
    }
}
