//! Integers as text, concretely and as arithmetic.

use super::TextOp;
use crate::term::{Op, Sort, Term, Terms};

/// The zero of each run of ten decimal digits in Unicode's basic plane.
const ZEROS: [u16; 37] = [
    0x0030, 0x0660, 0x06F0, 0x07C0, 0x0966, 0x09E6, 0x0A66, 0x0AE6, 0x0B66, 0x0BE6, 0x0C66, 0x0CE6, 0x0D66, 0x0DE6,
    0x0E50, 0x0ED0, 0x0F20, 0x1040, 0x1090, 0x17E0, 0x1810, 0x1946, 0x19D0, 0x1A80, 0x1A90, 0x1B50, 0x1BB0, 0x1C40,
    0x1C50, 0xA620, 0xA8D0, 0xA900, 0xA9D0, 0xA9F0, 0xAA50, 0xABF0, 0xFF10,
];

/// The letter A in both cases, plain and full-width.
const LETTERS: [u16; 4] = [0x41, 0x61, 0xFF21, 0xFF41];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Notation {
    /// In `2..=36`.
    pub radix: u8,
    pub signed: bool,
}

impl Notation {
    pub const DECIMAL: Notation = Notation { radix: 10, signed: true };

    pub fn value(self, sort: Sort, bits: u64) -> i128 {
        if self.signed { sort.signed(bits).into() } else { bits.into() }
    }

    /// The least and greatest numbers of this many bits.
    pub fn limits(self, width: u8) -> (i128, i128) {
        if self.signed { (-1 << (width - 1), (1 << (width - 1)) - 1) } else { (0, (1 << width) - 1) }
    }

    pub fn format(self, number: i128) -> Vec<u16> {
        let (mut units, mut rest, radix) = (Vec::new(), number.unsigned_abs() as u64, u64::from(self.radix));
        while rest > 0 || units.is_empty() {
            let digit = (rest % radix) as u16;
            units.push(digit + if digit < 10 { 0x30 } else { 0x61 - 10 });
            rest /= radix;
        }
        units.extend((number < 0).then_some(u16::from(b'-')));
        units.reverse();
        units
    }

    /// The runs of units that parse as digits: the first, the last, and the value of the first.
    pub fn digit_runs(self) -> impl Iterator<Item = (u16, u16, u16)> {
        let radix = u16::from(self.radix);
        let letters = LETTERS.iter().filter(move |_| radix > 10).map(move |&a| (a, a + radix - 11, 10));
        ZEROS.iter().map(move |&zero| (zero, zero + radix.min(10) - 1, 0)).chain(letters)
    }

    pub fn parse(self, units: &[u16], width: u8) -> Option<i128> {
        let (negative, digits) = match units {
            [0x2D, digits @ ..] if self.signed => (true, digits),
            [0x2B, digits @ ..] | digits => (false, digits),
        };
        let magnitude = digits.iter().try_fold(0i128, |sum, &unit| {
            let (first, _, value) = self.digit_runs().find(|run| (run.0..=run.1).contains(&unit))?;
            sum.checked_mul(self.radix.into())?.checked_add((unit - first + value).into())
        })?;
        let (number, (min, max)) = (if negative { -magnitude } else { magnitude }, self.limits(width));
        (!digits.is_empty() && (min..=max).contains(&number)).then_some(number)
    }

    /// Whether some number is printed with this unit as a digit.
    pub(super) fn prints(self, unit: u16) -> bool {
        (0..self.radix).any(|digit| self.format(digit.into()) == [unit])
    }

    /// Bounds on the number that a term stands for.
    pub fn range(self, terms: &Terms, value: Term) -> (i128, i128) {
        let facts = terms.facts(value);
        let (least, most) = facts.unsigned(terms.sort(value));
        if self.signed { (facts.lo.into(), facts.hi.into()) } else { (least.into(), most.into()) }
    }

    pub(super) fn length_range(self, terms: &Terms, value: Term) -> (i64, i64) {
        let (lo, hi) = self.range(terms, value);
        let length = |number| self.format(number).len() as i64;
        (length(0.clamp(lo, hi)), length(lo).max(length(hi)))
    }

    /// The most digits that a term's text can have.
    pub fn max_digits(self, terms: &Terms, value: Term) -> u32 {
        let (lo, hi) = self.range(terms, value);
        self.format(lo.abs().max(hi.abs())).len() as u32
    }

    pub fn is_negative(self, terms: &mut Terms, value: Term) -> Term {
        if self.signed { terms.at_most(value, -1) } else { Term::FALSE }
    }

    /// Whether the number lies in `lo..=hi`, which holds 0.
    fn between(self, terms: &mut Terms, value: Term, lo: i128, hi: i128) -> Term {
        let sort = terms.sort(value);
        if !self.signed {
            let most = terms.scalar(sort, hi.min(sort.mask().into()) as u64);
            return terms.ule(value, most);
        }
        let bounds = [terms.at_least(value, lo), terms.at_most(value, hi)];
        terms.all(&bounds)
    }

    /// The radix to a power, or something above every number if that is too large.
    fn power(self, exponent: u32) -> i128 {
        i128::from(self.radix).checked_pow(exponent).unwrap_or(i128::MAX).min(1 << 65)
    }

    /// Whether the text has at most `length` units.
    pub fn fits_in(self, terms: &mut Terms, value: Term, length: i64) -> Term {
        let Ok(length @ 1..) = u32::try_from(length) else { return Term::FALSE };
        self.between(terms, value, 1 - self.power(length - 1), self.power(length) - 1)
    }

    /// The length of the text, as arithmetic.
    pub fn length(self, terms: &mut Terms, value: Term) -> Term {
        let (lo, hi) = self.length_range(terms, value);
        (lo..hi).rev().fold(terms.int(hi as i32), |longer, length| {
            let (fits, length) = (self.fits_in(terms, value, length), terms.int(length as i32));
            terms.ite(fits, length, longer)
        })
    }

    /// The unit with `place` others after it, which must exist.
    pub fn unit_from_end(self, terms: &mut Terms, value: Term, place: u32) -> Term {
        let (sort, minus, power) = (terms.sort(value), terms.bv(16, b'-'.into()), self.power(place));
        if place >= self.max_digits(terms, value) {
            return minus;
        }
        let negative = self.is_negative(terms, value);
        let (scale, radix) = (terms.scalar(sort, power as u64), terms.scalar(sort, self.radix.into()));
        let digit = if self.signed && !self.radix.is_power_of_two() {
            let quotient = terms.sdiv(value, scale);
            let rest = terms.srem(quotient, radix);
            let (below, negated) = (terms.at_most(rest, -1), terms.neg(rest));
            terms.ite(below, negated, rest)
        } else {
            let negated = terms.neg(value);
            let magnitude = terms.ite(negative, negated, value);
            let quotient = terms.udiv(magnitude, scale);
            terms.urem(quotient, radix)
        };
        let digit = terms.extract(digit, 0, 16);
        let (numeral, letter) = (terms.plus(digit, 0x30), terms.plus(digit, 0x61 - 10));
        let small = if self.radix <= 10 { Term::TRUE } else { terms.at_most(digit, 9) };
        let unit = terms.ite(small, numeral, letter);
        let exhausted =
            if place == 0 || !self.signed { Term::FALSE } else { self.between(terms, value, 1 - power, power - 1) };
        terms.ite(exhausted, minus, unit)
    }

    /// The unit at an index, which must be in range, as arithmetic.
    pub fn char_at(self, terms: &mut Terms, string: Term, value: Term, index: Term) -> Term {
        let length = terms.length(string);
        let from_end = terms.sub(length, index);
        let longest = self.length_range(terms, value).1 as u32;
        (0..longest - 1).rev().fold(self.unit_from_end(terms, value, longest - 1), |other, place| {
            let (here, unit) =
                (terms.is_within(from_end, place + 1, place + 1), self.unit_from_end(terms, value, place));
            terms.ite(here, unit, other)
        })
    }

    /// One form for the texts that are always equal.
    pub(super) fn normalise(self, terms: &mut Terms, value: Term) -> Option<Term> {
        let (lo, hi) = terms.range(value);
        if !self.signed && lo >= 0 {
            return Some(terms.text(TextOp::Number(Notation { signed: true, ..self }), &[value]));
        }
        let signed = self.signed && lo >= i32::MIN.into() && hi <= i32::MAX.into();
        let narrow = terms.sort(value) == Sort::LONG && (signed || (lo >= 0 && hi <= u32::MAX.into()));
        narrow.then(|| {
            let value = terms.extract(value, 0, 32);
            terms.text(TextOp::Number(Notation { signed, ..self }), &[value])
        })
    }

    /// If the string is a number's text in this radix: whether it parses, and to what.
    pub(super) fn reparse(self, terms: &mut Terms, string: Term, width: u8) -> Option<(Term, Term)> {
        let Op::Text(TextOp::Number(printed)) = terms.op(string) else { return None };
        let (value, (min, max)) = (terms.args(string)[0], self.limits(width));
        (printed.radix == self.radix).then(|| {
            let number = match (terms.sort(value).width() > width, printed.signed) {
                (true, _) => terms.extract(value, 0, width),
                (false, true) => terms.sign_extend(value, width),
                (false, false) => terms.zero_extend(value, width),
            };
            (printed.between(terms, value, min, max), number)
        })
    }

    /// Whether a unit is a digit, and its value in 16 bits.
    pub fn digit(self, terms: &mut Terms, unit: Term) -> (Term, Term) {
        let (mut tests, mut base) = (Vec::new(), terms.bv(16, 0x30));
        for (first, last, value) in self.digit_runs() {
            let (inside, own) =
                (terms.is_within(unit, first.into(), last.into()), terms.bv(16, (first - value).into()));
            base = terms.ite(inside, own, base);
            tests.push(inside);
        }
        (terms.any(&tests), terms.sub(unit, base))
    }

    /// Whether the first `length` of these units parse, and to what.
    pub fn parse_cells(self, terms: &mut Terms, cells: &[Term], length: Term, width: u8) -> (Term, Term) {
        let sort = Sort::Bv(width);
        let mut sum = terms.scalar(sort, 0);
        let Some(&first) = cells.first() else { return (Term::FALSE, sum) };
        let negative = if self.signed { terms.is_within(first, 0x2D, 0x2D) } else { Term::FALSE };
        let plus = terms.is_within(first, 0x2B, 0x2B);
        let (sign, long) = (terms.or(plus, negative), terms.at_least(length, 2));
        let mut checks = vec![terms.at_least(length, 1), terms.implies(sign, long)];
        let [radix, roomy] = [self.radix.into(), sort.mask() / u64::from(self.radix)].map(|k| terms.scalar(sort, k));
        for (i, &cell) in cells.iter().enumerate() {
            let mut counts = terms.at_least(length, i as i128 + 1);
            if i == 0 {
                let unsigned = terms.not(sign);
                counts = terms.and(counts, unsigned);
            }
            let (mut valid, digit) = self.digit(terms, cell);
            let digit = terms.extract(digit, 0, 6);
            let (scaled, digit) = (terms.mul(sum, radix), terms.zero_extend(digit, width));
            let next = terms.add(scaled, digit);
            if self.power(i as u32 + 1) > sort.mask().into() {
                let exact = [valid, terms.ule(sum, roomy), terms.ule(scaled, next)];
                valid = terms.all(&exact);
            }
            checks.push(terms.implies(counts, valid));
            sum = terms.ite(counts, next, sum);
        }
        let (min, max) = self.limits(width);
        let [below, above] = [-min, max].map(|limit| terms.scalar(sort, limit as u64));
        let limit = terms.ite(negative, below, above);
        checks.push(terms.ule(sum, limit));
        let negated = terms.neg(sum);
        (terms.all(&checks), terms.ite(negative, negated, sum))
    }
}
