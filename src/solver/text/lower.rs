//! String operations in SMT-LIB's theory of strings.

use super::Alphabet;
use crate::solver::lower::{Int, Lowered, Lowering, sort_name};
use crate::term::text::regex::{self, Class, SURROGATES, Tree};
use crate::term::text::{MAX_LENGTH, Notation, TextOp, float, units};
use crate::term::{Const, Sort, Term};

/// Lowers `term`, which is `op(args)`. The arguments are lowered already.
pub fn lower(cx: &mut Lowering, term: Term, op: TextOp, args: &[Term]) -> Lowered {
    let sort = cx.terms.sort(term);
    let s = if cx.terms.sort(args[0]) == Sort::Str { cx.native(args[0]) } else { String::new() };
    let place = |expression| {
        let (lo, hi) = cx.terms.range(term);
        Lowered::Int(expression, lo, hi)
    };
    Lowered::Native(match op {
        TextOp::Length => return place(format!("(str.len {s})")),
        TextOp::CharAt => {
            let index = cx.int(args[1]);
            let unit = code(cx, &format!("(str.at {s} {index})"));
            cx.set_unsigned(term, unit.clone());
            return cx.wrap(unit, sort);
        }
        TextOp::Chars => unreachable!("arrays are lowered by their reads"),
        TextOp::Unit => character(cx, args[0]),
        TextOp::Concat => format!("(str.++ {})", args.iter().map(|&arg| cx.native(arg)).collect::<Vec<_>>().join(" ")),
        TextOp::Substring => format!("(str.substr {s} {} {})", cx.int(args[1]), cx.int(args[2])),
        TextOp::Replace => {
            let (old, new, result) = (character(cx, args[1]), character(cx, args[2]), cx.fresh("String"));
            cx.assert(&format!("(= (str.len {result}) (str.len {s}))"));
            cx.assert(&format!(
                "(ite (and (distinct {old} {new}) (str.contains {s} {old})) \
                 (and (str.contains {result} {new}) (not (str.contains {result} {old}))) (= {result} {s}))"
            ));
            result
        }
        TextOp::IndexOf => {
            let (part, start) = (cx.native(args[1]), cx.int(args[2]));
            let at = cx.define("Int", &format!("(str.indexof {s} {part} {start})"));
            if cx.terms.is_const(args[1]) && start.text == "0" && cx.matched.contains(&args[0]) {
                // Z3 intersects regular languages well, but hardly connects them with an index.
                let begins = format!("(re.++ (str.to_re {part}) re.all)");
                cx.assert(&format!("(= (>= {at} 0) (str.in_re {s} (re.++ re.all {begins})))"));
                cx.assert(&format!("(= (= {at} 0) (str.in_re {s} {begins}))"));
            }
            return Lowered::Int(at, -1, MAX_LENGTH);
        }
        TextOp::LastIndexOf => {
            let (part, at) = (cx.native(args[1]), cx.fresh("Int"));
            let found = format!(
                "(and (<= 0 {at}) (= {part} (str.substr {s} {at} (str.len {part}))) \
                 (not (str.contains (str.substr {s} (+ {at} 1) (str.len {s})) {part})))"
            );
            cx.assert(&format!(
                "(ite (= {part} \"\") (= {at} (str.len {s})) (ite (str.contains {s} {part}) {found} (= {at} (- 1))))"
            ));
            return Lowered::Int(at, -1, MAX_LENGTH);
        }
        TextOp::Mismatch => {
            let (other, at) = (cx.native(args[1]), cx.fresh("Int"));
            cx.assert(&format!("(and (<= 0 {at} (str.len {s})) (<= {at} (str.len {other})))"));
            cx.assert(&format!("(= (str.substr {s} 0 {at}) (str.substr {other} 0 {at}))"));
            cx.assert(&format!("(or (= {s} {other}) (distinct (str.at {s} {at}) (str.at {other} {at})))"));
            return Lowered::Int(at, 0, MAX_LENGTH);
        }
        TextOp::FirstVisible | TextOp::LastVisible => {
            let (at, blank) = (cx.fresh("Int"), format!("(re.* {})", class(&[(0, 0x20)])));
            let skipped =
                if op == TextOp::FirstVisible { format!("0 {at}") } else { format!("(+ {at} 1) (str.len {s})") };
            let found =
                format!("(and (> (str.to_code (str.at {s} {at})) 32) (str.in_re (str.substr {s} {skipped}) {blank}))");
            cx.assert(&format!("(ite (str.in_re {s} {blank}) (= {at} (- 1)) {found})"));
            return Lowered::Int(at, -1, MAX_LENGTH - 1);
        }
        TextOp::Hash => return any_integer(cx, sort),
        TextOp::Matches => match cx.terms.as_string(args[1]).and_then(|pattern| cx.terms.regex(pattern)) {
            Some(regex) if !regex.tree.is_wide() => format!("(str.in_re {s} {})", language(&regex.tree, false)),
            Some(regex) => {
                let [surely, possibly] =
                    [false, true].map(|lone| format!("(str.in_re {s} {})", language(&regex.tree, lone)));
                between(cx, &surely, &possibly)
            }
            None => "false".into(),
        },
        TextOp::Number(notation) => number(cx, notation, args[0]),
        TextOp::IsNumber(notation, width) => {
            let runs: Class = notation.digit_runs().map(|run| (run.0, run.1)).collect();
            let possibly = format!("(str.in_re {s} {})", numeral(notation, &runs));
            if notation.radix != 10 {
                return Lowered::Native(between(cx, "false", &possibly));
            }
            let ((plain, value), (min, max)) = (decimal_value(cx, notation, &s), notation.limits(width));
            let fits = format!("(<= {} {value} {max})", Int::constant(min));
            between(cx, &format!("(and {plain} {fits})"), &format!("(ite {plain} {fits} {possibly})"))
        }
        TextOp::ParseNumber(notation, width) => {
            let result = any_integer(cx, sort);
            if let (Lowered::Int(name, ..), 10) = (&result, notation.radix) {
                let ((plain, value), (min, max)) = (decimal_value(cx, notation, &s), notation.limits(width));
                let (min, size) = (Int::constant(min), 1i128 << width);
                let wrapped = format!("(ite (> {value} {}) (- {value} {size}) {value})", size / 2 - 1);
                cx.assert(&format!("(=> (and {plain} (<= {min} {value} {max})) (= {name} {wrapped}))"));
            }
            return result;
        }
        TextOp::Decimal | TextOp::HexFloat => {
            let (text, (lo, hi)) = (cx.fresh("String"), cx.terms.length_range(term));
            cx.assert_within(&format!("(str.len {text})"), lo, hi);
            if let Some(shape) = cx.terms.regex(&units(float::shape(op))) {
                cx.assert(&format!("(str.in_re {text} {})", language(&shape.tree, false)));
            }
            text
        }
        TextOp::ParseFloat(_) => cx.fresh(&sort_name(sort)),
    })
}

/// The unit of a string of at most one character, or -1.
fn code(cx: &mut Lowering, character: &str) -> Int {
    let (text, last) = (cx.define("Int", &format!("(str.to_code {character})")), Alphabet::Narrow.last());
    if cx.alphabet == Alphabet::Full {
        return Int { text: cx.define("Int", &format!("(mod {text} {})", last + 1)), lo: 0, hi: last };
    }
    cx.assert(&format!("(<= {text} {last})"));
    Int { text, lo: -1, hi: last }
}

fn character(cx: &mut Lowering, unit: Term) -> String {
    let code = cx.unsigned(unit);
    from_code(cx, &code)
}

fn from_code(cx: &mut Lowering, code: &Int) -> String {
    cx.greatest_code = cx.greatest_code.max(code.hi);
    cx.define("String", &format!("(str.from_code {code})"))
}

fn any_integer(cx: &mut Lowering, sort: Sort) -> Lowered {
    let (name, (min, max)) = (cx.fresh("Int"), sort.limits());
    cx.assert_within(&name, min, max);
    Lowered::Int(name, min, max)
}

/// A condition that follows from one and implies another; in between, the evaluator judges Z3's choice.
fn between(cx: &mut Lowering, surely: &str, possibly: &str) -> String {
    let name = cx.fresh("Bool");
    cx.assert(&format!("(and (=> {surely} {name}) (=> {name} {possibly}))"));
    name
}

fn number(cx: &mut Lowering, notation: Notation, value: Term) -> String {
    let (radix, count) = (u128::from(notation.radix), notation.max_digits(cx.terms, value));
    let number = if notation.signed { cx.int(value) } else { cx.unsigned(value) };
    let magnitude = cx.define("Int", &if number.lo < 0 { format!("(abs {number})") } else { number.text.clone() });
    let mut quotient = magnitude.clone();
    let mut digit = |cx: &mut Lowering, place: u32| {
        if place > 0 {
            // For a power of two each digit is a bit field of its own.
            let (dividend, divisor) =
                if radix.is_power_of_two() { (&magnitude, radix.pow(place)) } else { (&quotient, radix) };
            quotient = cx.define("Int", &format!("(div {dividend} {divisor})"));
        }
        cx.define("Int", &format!("(mod {quotient} {radix})"))
    };
    let digits = match radix {
        10 => format!("(str.from_int {magnitude})"),
        // The integer whose decimal digits are these digits prints as they do, with no leading zero.
        ..10 => {
            let places = (0..count).map(|place| format!(" (* 1{} {})", "0".repeat(place as usize), digit(cx, place)));
            format!("(str.from_int (+ 0{}))", places.collect::<String>())
        }
        _ => {
            let places = (0..count).map(|place| {
                let digit = digit(cx, place);
                let text = format!("(+ {digit} (ite (< {digit} 10) 48 87))");
                let character = from_code(cx, &Int { text, lo: b'0'.into(), hi: b'z'.into() });
                if place == 0 {
                    character
                } else {
                    format!("(ite (< {magnitude} {}) \"\" {character})", radix.pow(place))
                }
            });
            let mut places: Vec<String> = places.collect();
            places.reverse();
            format!("(str.++ \"\" {})", places.join(" "))
        }
    };
    let digits = cx.define("String", &digits);
    if number.lo < 0 { format!("(ite (< {number} 0) (str.++ \"-\" {digits}) {digits})") } else { digits }
}

fn numeral(notation: Notation, digits: &[(u16, u16)]) -> String {
    let signs = [(0x2B, 0x2B), (0x2D, 0x2D)];
    format!("(re.++ (re.opt {}) (re.+ {}))", class(&signs[..1 + usize::from(notation.signed)]), class(digits))
}

/// Whether a string is a decimal numeral in ASCII, and if so its value.
fn decimal_value(cx: &mut Lowering, notation: Notation, s: &str) -> (String, String) {
    let plain = cx.define("Bool", &format!("(str.in_re {s} {})", numeral(notation, &[(0x30, 0x39)])));
    let rest = format!("(str.to_int (str.substr {s} 1 (- (str.len {s}) 1)))");
    let value =
        format!("(ite (str.prefixof \"-\" {s}) (- {rest}) (ite (str.prefixof \"+\" {s}) {rest} (str.to_int {s})))");
    (plain, cx.define("Int", &value))
}

fn class(runs: &[(u16, u16)]) -> String {
    let ranges = runs.iter().map(|&(lo, hi)| format!(" (re.range {} {})", literal(&[lo]), literal(&[hi])));
    format!("(re.union re.none re.none{})", ranges.collect::<String>())
}

/// Java never splits a surrogate pair, which takes a look ahead. With `lone`, a first half may match alone and the
/// language is too large; without, it never does and the language is too small.
fn language(tree: &Tree, lone: bool) -> String {
    let all = |items: &[Tree]| items.iter().map(|item| format!(" {}", language(item, lone))).collect::<String>();
    match tree {
        Tree::Class(runs) if regex::is_wide(runs) => {
            let (high, low) = (class(&[(SURROGATES.0, 0xDBFF)]), class(&[(0xDC00, SURROGATES.1)]));
            let single = if lone { class(runs) } else { format!("(re.diff {} {high})", class(runs)) };
            format!("(re.union {single} (re.++ {high} {low}))")
        }
        Tree::Class(runs) => class(runs),
        Tree::Sequence(items) | Tree::Choice(items) if items.len() == 1 => language(&items[0], lone),
        Tree::Sequence(items) => format!("(re.++ (str.to_re \"\") (str.to_re \"\"){})", all(items)),
        Tree::Choice(items) => format!("(re.union{})", all(items)),
        Tree::Repeat(item, min, Some(max)) => format!("((_ re.loop {min} {max}) {})", language(item, lone)),
        Tree::Repeat(item, 0, None) => format!("(re.* {})", language(item, lone)),
        Tree::Repeat(item, 1, None) => format!("(re.+ {})", language(item, lone)),
        Tree::Repeat(item, min, None) => format!("((_ re.loop {min}) {})", language(item, lone)),
    }
}

/// Asserts what holds of a string that is a variable or an element of an array variable.
pub fn declare(cx: &mut Lowering, name: &str) {
    cx.assert(&format!("(<= (str.len {name}) {MAX_LENGTH})"));
}

/// A string's SMT-LIB literal.
pub fn literal(units: &[u16]) -> String {
    let escaped = units.iter().map(|&unit| match u8::try_from(unit) {
        Ok(byte @ b' '..=b'~') if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\u{{{unit:x}}}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// The string for the characters of a literal in Z3's model, which can exceed a UTF-16 unit.
pub fn from_model(characters: &[u32]) -> Const {
    Const::Str(characters.iter().map(|&character| character as u16).collect())
}
