//! Which characters a script's strings range over. `docs/strings.md` argues why the narrow range is sound.

/// The greatest UTF-16 unit.
const LAST_UNIT: u32 = 0xFFFF;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alphabet {
    /// Every code that is read is asserted to be a UTF-16 unit, so arithmetic on it needs no wrap-around.
    Narrow,
    /// A code may be any code point, and is cut to 16 bits.
    Full,
}

impl Alphabet {
    pub fn last(self) -> i128 {
        if self == Alphabet::Narrow { LAST_UNIT.into() } else { 0x10FFFF }
    }
}

/// Whether nothing in a script can force a character above [`LAST_UNIT`] into a string. `greatest_code` bounds the
/// arguments of `str.from_code`. A script names each shared term once, so one pass sees each once.
pub fn holds_only_java_chars(script: &str, greatest_code: i128) -> bool {
    let is_unit = |escape: &str| {
        let code = escape.split_once('}').and_then(|(digits, _)| u32::from_str_radix(digits, 16).ok());
        code.is_some_and(|code| code <= LAST_UNIT)
    };
    let is_foreign =
        |word: &str| matches!(word, "forall" | "exists" | "Unicode" | "Char" | "char") || word.starts_with("char.");
    // Literals hold no bare quote, so the pieces between quotes are code and literals in turn.
    let admits = |(position, piece): (usize, &str)| match position % 2 {
        0 => !piece.split(['(', ')', ' ', '\n']).any(is_foreign),
        _ => piece.split("\\u{").skip(1).all(is_unit),
    };
    greatest_code <= LAST_UNIT.into() && script.split('"').enumerate().all(admits)
}
