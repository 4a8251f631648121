//! Writes an input as a Java expression in ASCII.

use super::InputValue;

pub fn java(value: &InputValue) -> String {
    match *value {
        InputValue::Boolean(value) => value.to_string(),
        InputValue::Byte(value) => format!("(byte) {value}"),
        InputValue::Short(value) => format!("(short) {value}"),
        InputValue::Int(value) => value.to_string(),
        InputValue::Long(value) => format!("{value}L"),
        InputValue::Char(unit) => quoted('\'', &[unit]),
        InputValue::String(ref units) => quoted('"', units),
        InputValue::Float(value) => match value.to_bits() {
            0x7fc0_0000 => "Float.NaN".into(),
            bits if value.is_nan() => format!("Float.intBitsToFloat({bits:#x})"),
            _ if value.is_infinite() => infinity("Float", value > 0.0),
            _ => format!("{value:?}f"),
        },
        InputValue::Double(value) => match value.to_bits() {
            0x7ff8_0000_0000_0000 => "Double.NaN".into(),
            bits if value.is_nan() => format!("Double.longBitsToDouble({bits:#x}L)"),
            _ if value.is_infinite() => infinity("Double", value > 0.0),
            _ => format!("{value:?}"),
        },
    }
}

fn infinity(class: &str, positive: bool) -> String {
    format!("{class}.{}_INFINITY", if positive { "POSITIVE" } else { "NEGATIVE" })
}

fn quoted(quote: char, units: &[u16]) -> String {
    let mut text = String::from(quote);
    for &unit in units {
        // javac reads `\u` escapes before literals, so line ends, quotes and backslashes cannot be written that way.
        match u8::try_from(unit).map(char::from) {
            Ok('\n') => text.push_str("\\n"),
            Ok('\r') => text.push_str("\\r"),
            Ok('\t') => text.push_str("\\t"),
            Ok(special) if special == quote || special == '\\' => text.extend(['\\', special]),
            Ok(plain @ ' '..='~') => text.push(plain),
            _ => text.push_str(&format!("\\u{unit:04x}")),
        }
    }
    text.push(quote);
    text
}

#[cfg(test)]
mod tests {
    use super::InputValue::*;

    #[test]
    fn awkward_values_are_exact() {
        for (value, expected) in [
            (Byte(-128), "(byte) -128"),
            (Long(i64::MIN), "-9223372036854775808L"),
            (Char(b'\''.into()), r"'\''"),
            (Char(b'"'.into()), "'\"'"),
            (String(vec![0x22, 0x5c, 0x75, 0x0a, 0, 0xe9, 0xd800]), r#""\"\\u\n\u0000\u00e9\ud800""#),
            (Float(-0.0), "-0.0f"),
            (Float(f32::from_bits(1)), "1e-45f"),
            (Float(f32::from_bits(0xffc0_0001)), "Float.intBitsToFloat(0xffc00001)"),
            (Double(1e21), "1e21"),
            (Double(f64::from_bits(0x7ff8 << 48)), "Double.NaN"),
            (Double(f64::NEG_INFINITY), "Double.NEGATIVE_INFINITY"),
        ] {
            assert_eq!(super::java(&value), expected);
        }
    }
}
