//! Floats and doubles as text.

use std::sync::Arc;

use super::{TextOp, units};
use crate::term::{Op, Sort, Term, Terms, scalar};

/// Prints a float of a sort, given by its bits, as the JDK in use does. Releases differ in the digits they choose.
pub type Oracle = Arc<dyn Fn(Sort, u64) -> Option<Vec<u16>> + Send + Sync>;

/// The strings that parse, by the specification of `Double.valueOf`.
pub const GRAMMAR: &str = concat!(
    r"[\x00- ]*[-+]?(NaN|Infinity|((\d+\.?\d*|\.\d+)([eE][-+]?\d+)?",
    r"|0[xX](\p{XDigit}+\.?\p{XDigit}*|\.\p{XDigit}+)[pP][-+]?\d+)[fFdD]?)[\x00- ]*"
);

/// A pattern that every result of the operation matches.
pub fn shape(op: TextOp) -> &'static str {
    match op {
        TextOp::Decimal => r"NaN|-?(Infinity|(0|[1-9]\d{0,6})\.\d+|\d\.\d+E-?[1-9]\d{0,2})",
        _ => r"NaN|-?(Infinity|0x[01]\.[0-9a-f]+p-?\d{1,4})",
    }
}

/// Before JDK 19 a decimal text can have more digits than it needs, so these leave room.
pub(super) fn length_range(op: TextOp, sort: Sort) -> (i64, i64) {
    match (op, sort) {
        (TextOp::Decimal, _) => (3, 26),
        (_, Sort::F32) => (3, 16),
        _ => (3, 24),
    }
}

/// The value, if the string is the text of one.
pub fn printed(terms: &Terms, string: Term) -> Option<Term> {
    matches!(terms.op(string), Op::Text(TextOp::Decimal | TextOp::HexFloat)).then(|| terms.args(string)[0])
}

pub(super) fn decimal(terms: &Terms, sort: Sort, bits: u64) -> Option<Vec<u16>> {
    terms.text.oracle.as_ref()?(sort, bits)
}

fn special(value: f64) -> Option<Vec<u16>> {
    let name = if value.is_nan() {
        "NaN"
    } else if value < 0.0 {
        "-Infinity"
    } else {
        "Infinity"
    };
    (!value.is_finite()).then(|| units(name))
}

/// The shortest text that parses to the value, laid out as Java does. It is what the JDK prints for most values.
pub fn shortest(sort: Sort, bits: u64) -> Vec<u16> {
    let value = scalar::to_f64(sort, bits);
    special(value).unwrap_or_else(|| {
        let plain = value == 0.0 || (1e-3..1e7).contains(&value.abs());
        let text = match (sort, plain) {
            (Sort::F32, true) => format!("{}", value as f32),
            (Sort::F32, false) => format!("{:E}", value as f32),
            (_, true) => format!("{value}"),
            (_, false) => format!("{value:E}"),
        };
        let (digits, exponent) = text.split_at(text.find('E').unwrap_or(text.len()));
        units(&format!("{digits}{}{exponent}", if digits.contains('.') { "" } else { ".0" }))
    })
}

/// The number of stored fraction bits, and the exponent's bias.
fn layout(sort: Sort) -> (u32, i64) {
    if sort == Sort::F32 { (23, 127) } else { (52, 1023) }
}

pub(super) fn hexadecimal(sort: Sort, bits: u64) -> Vec<u16> {
    let value = scalar::to_f64(sort, bits);
    special(value).unwrap_or_else(|| {
        let (stored, bias) = layout(sort);
        let (fraction, biased) = (bits & ((1 << stored) - 1), (bits >> stored) as i64 & (2 * bias + 1));
        let digits = format!("{:013x}", fraction << (52 - stored));
        let digits = &digits[..digits.trim_end_matches('0').len().max(1)];
        let exponent = if value == 0.0 { 0 } else { biased.max(1) - bias };
        let sign = if value.is_sign_negative() { "-" } else { "" };
        units(&format!("{sign}0x{}.{digits}p{exponent}", biased.min(1)))
    })
}

/// The bits of the nearest value. It takes every string of [`GRAMMAR`], and a few others.
pub fn parse(sort: Sort, units: &[u16]) -> Option<u64> {
    let text = String::from_utf16(units).ok()?;
    let text = text.trim_matches(|c| c <= ' ');
    let text = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let magnitude = match unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) {
        Some(digits) => parse_hexadecimal(sort, digits)?,
        None if sort == Sort::F32 => unsigned.parse::<f32>().ok()?.to_bits().into(),
        None => unsigned.parse::<f64>().ok()?.to_bits(),
    };
    Some(scalar::canonical(sort, magnitude | u64::from(text.starts_with('-')) << (sort.width() - 1)))
}

fn parse_hexadecimal(sort: Sort, text: &str) -> Option<u64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut exponent = exponent.parse::<f64>().ok()?.clamp(-1e12, 1e12) as i64 - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand >> 100 == 0 {
            significand = significand << 4 | digit;
        } else {
            // All that matters of digits this far down is whether one is set.
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    let Some(top) = significand.checked_ilog2() else { return Some(0) };
    let (stored, bias) = layout(sort);
    let scale = (exponent + i64::from(top)).max(1 - bias);
    let dropped = scale - i64::from(stored) - exponent;
    let rounded = match dropped {
        ..=0 => significand << -dropped,
        1..120 => (significand + (1 << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped,
        _ => 0,
    };
    // The leading bit of a normal value, and any carry out of it, add to the exponent.
    let infinity = ((2 * bias + 1) as u128) << stored;
    Some(((((scale + bias - 1) as u128) << stored) + rounded).min(infinity) as u64)
}
