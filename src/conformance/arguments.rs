//! The holes of a row, and the values that fill them: mostly edge cases, and often related to an earlier one.

use fastrand::Rng;

use crate::job::InputValue;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hole {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    /// An index, count or character that suits a short text.
    Index,
    /// A radix, or a number near one.
    Radix,
    CodePoint,
    /// From 0 to 59, to pick a case by its remainder. It is never symbolic.
    Choice,
    Long,
    Float,
    Double,
    Text,
    /// Text that is nearly a number.
    Numeral,
    /// Text that is nearly a regular expression. It is never symbolic.
    Pattern,
}

/// The holes that stand for a call of `Make.java`. Most of these may be null, or an object that the row already has.
pub const COMPOUNDS: [(char, &str); 12] = [
    ('B', "builder($s)"),
    ('C', "chars($k, $s)"),
    ('E', "charset($k)"),
    ('F', "buffer($s)"),
    ('I', "ints($k, $p, $n)"),
    ('K', "key($k, $n, $n)"),
    ('L', "locale($k)"),
    ('O', "object($k, $s, $n)"),
    ('Q', "sequence($k, $s)"),
    ('S', "string($k, $s)"),
    ('V', "boxed($k, $l)"),
    ('Y', "bytes($k, $s)"),
];

const LETTERS: &[&str] = &["a", "a", "b", "b", "ab", "A", " ", ",", "1", "\n", "\u{e9}"];
#[rustfmt::skip]
const ODD_UNITS: &[u16] = &[
    0, 0x09, 0x0D, 0x1F, 0x25, 0x2B, 0x49, 0x4B, 0x69, 0x7F, 0x85, 0xA0, 0xB5, 0xDF, 0xFF, 0x100, 0x130, 0x131, 0x17F,
    0x1C5, 0x307, 0x3A3, 0x3C2, 0x663, 0x2003, 0x2028, 0x212A, 0x4E2D, 0xD83D, 0xDE80, 0xFF41, 0xFFFF,
];
const PAIRS: &[&str] = &["\u{1F680}", "\u{10400}", "\u{10428}"];
#[rustfmt::skip]
const NUMERALS: &[&str] = &[
    "0", "1", "7", "12", "-", "+", "f", "Z", ".", "e", "0x", "p", " ", "\u{663}", "NaN", "Infinity", "127", "128",
    "32768", "2147483647", "2147483648", "4294967296", "9223372036854775808", "18446744073709551615",
];
#[rustfmt::skip]
const PATTERNS: &[&str] = &[
    "a", "b", ",", " ", ".", "*", "+", "?", "|", "(a|b)", "(?:ab)", "[^a]", "[a-c]", "\\s", "\\W", "\\b", "\\A", "{2}",
    "^", "$", "(", "[", "\\", "(?=a)",
];
#[rustfmt::skip]
const WHOLES: &[i64] = &[
    0, 1, -1, 127, 128, -128, -129, 255, 0x7FFF, 0xFFFF, 0x1_0000, 0x7FFF_FFFF, -0x8000_0000, 0xFFFF_FFFF, 1 << 53,
    i64::MAX, i64::MIN,
];
#[rustfmt::skip]
const REALS: &[f64] = &[
    0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 2.5, 0.499_999_999_999_999_94, 0.1, 1e7, 1e-3, 1e23, 4_503_599_627_370_497.0,
    2_147_483_647.5, 5e-324, 1e-45, f64::MAX, f64::NAN, f64::INFINITY, f64::NEG_INFINITY,
];

impl Hole {
    pub fn named(letter: char) -> Option<Self> {
        Some(match letter {
            'z' => Self::Boolean,
            'b' => Self::Byte,
            'c' => Self::Char,
            'h' => Self::Short,
            'i' => Self::Int,
            'n' => Self::Index,
            'r' => Self::Radix,
            'p' => Self::CodePoint,
            'k' => Self::Choice,
            'l' => Self::Long,
            'f' => Self::Float,
            'd' => Self::Double,
            's' => Self::Text,
            't' => Self::Numeral,
            'x' => Self::Pattern,
            _ => return None,
        })
    }

    pub fn java_type(self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Byte => "byte",
            Self::Char => "char",
            Self::Short => "short",
            Self::Int | Self::Index | Self::Radix | Self::CodePoint | Self::Choice => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Text | Self::Numeral | Self::Pattern => "String",
        }
    }

    pub fn may_be_symbolic(self) -> bool {
        !matches!(self, Self::Choice | Self::Pattern)
    }

    fn draw(self, rng: &mut Rng) -> InputValue {
        match self {
            Self::Boolean => InputValue::Boolean(rng.bool()),
            Self::Byte => InputValue::Byte(whole(rng) as i8),
            Self::Char => InputValue::Char(piece(rng)[0]),
            Self::Short => InputValue::Short(whole(rng) as i16),
            Self::Int => InputValue::Int(whole(rng) as i32),
            Self::Index => InputValue::Int(match rng.u8(..16) {
                0 => pick(rng, &[i32::MIN, i32::MAX, i32::MAX - 1, -2]),
                1 => -1,
                2 => pick(rng, &[0x61, 0x62, 0xE9, 0xD83D, 0x1F680]),
                3..6 => rng.i32(0..20),
                _ => rng.i32(0..4),
            }),
            Self::Radix => InputValue::Int(if rng.bool() { pick(rng, &[2, 8, 10, 16]) } else { rng.i32(-1..39) }),
            Self::CodePoint => InputValue::Int(match rng.u8(..8) {
                0 => pick(rng, &[-1, 0x10000, 0x10400, 0x10428, 0x1D7CE, 0x1F680, 0x10FFFF, 0x110000, i32::MIN]),
                1 => rng.i32(0..0x20000),
                2 => rng.i32(0..40),
                _ => piece(rng)[0].into(),
            }),
            Self::Choice => InputValue::Int(rng.i32(0..60)),
            Self::Long => InputValue::Long(whole(rng)),
            Self::Float => InputValue::Float(real(rng) as f32),
            Self::Double => InputValue::Double(real(rng)),
            Self::Text if rng.u8(..8) == 0 => Self::Numeral.draw(rng),
            Self::Text => InputValue::String((0..rng.usize(..6)).flat_map(|_| piece(rng)).collect()),
            Self::Numeral => InputValue::String(joined(rng, NUMERALS)),
            Self::Pattern => InputValue::String(joined(rng, PATTERNS)),
        }
    }
}

fn pick<T: Copy>(rng: &mut Rng, values: &[T]) -> T {
    values[rng.usize(..values.len())]
}

fn piece(rng: &mut Rng) -> Vec<u16> {
    match rng.u8(..12) {
        0 | 1 => vec![pick(rng, ODD_UNITS)],
        2 => pick(rng, PAIRS).encode_utf16().collect(),
        _ => pick(rng, LETTERS).encode_utf16().collect(),
    }
}

fn joined(rng: &mut Rng, pieces: &[&str]) -> Vec<u16> {
    (0..pick(rng, &[0, 1, 1, 1, 2, 2, 2, 3, 4])).flat_map(|_| pick(rng, pieces).encode_utf16()).collect()
}

fn whole(rng: &mut Rng) -> i64 {
    match rng.u8(..3) {
        0 => pick(rng, WHOLES),
        1 => rng.i64(..) >> rng.u32(..64),
        _ => rng.i64(-3..40),
    }
}

fn real(rng: &mut Rng) -> f64 {
    match rng.u8(..4) {
        0 | 1 => pick(rng, REALS),
        2 => f64::from(rng.i32(-2000..2000)) / 16.0,
        _ => (rng.f64() - 0.5) * 2_f64.powi(rng.i32(-60..70)),
    }
}

/// An earlier value again or, for text, a part of it or the same in another case.
fn related(rng: &mut Rng, earlier: &InputValue) -> InputValue {
    let InputValue::String(units) = earlier else { return earlier.clone() };
    let other_case =
        |&unit: &u16| if u8::try_from(unit).is_ok_and(|it| it.is_ascii_alphabetic()) { unit ^ 32 } else { unit };
    let start = rng.usize(..=units.len());
    InputValue::String(match rng.u8(..4) {
        0 => units.clone(),
        1 => units.iter().map(other_case).collect(),
        _ => units[start..rng.usize(start..=units.len())].to_vec(),
    })
}

pub fn generate(holes: &[Hole], rng: &mut Rng) -> Vec<InputValue> {
    let mut values: Vec<InputValue> = Vec::new();
    for &hole in holes {
        let alike = holes.iter().zip(&values).filter(|(other, _)| **other == hole && hole != Hole::Choice);
        let earlier = rng.choice(alike.map(|(_, value)| value).collect::<Vec<_>>());
        let value = match earlier {
            Some(earlier) if rng.u8(..3) == 0 => related(rng, earlier),
            _ => hole.draw(rng),
        };
        values.push(value);
    }
    values
}

pub fn show_text(units: &[u16]) -> String {
    let shown = char::decode_utf16(units.iter().copied()).map(|unit| match unit {
        Ok(character) => character.escape_default().to_string(),
        Err(lone) => format!("\\u{{{:x}}}", lone.unpaired_surrogate()),
    });
    format!("\"{}\"", shown.collect::<String>())
}

pub fn show(values: &[InputValue]) -> String {
    let one = |value: &InputValue| match value {
        InputValue::String(units) => show_text(units),
        other => format!("{other:?}"),
    };
    format!("({})", values.iter().map(one).collect::<Vec<_>>().join(", "))
}
