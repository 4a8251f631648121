//! Names a test for what it shows, as `clampReturns3`, and if that is not enough for what it is given.

use std::collections::HashSet;

use super::Test;
use crate::job::{InputValue, literal};

/// In characters, of a value in a title and of the words that one adds to a name.
const LONGEST_VALUE: usize = 24;
const LONGEST_PHRASE: usize = 48;
const LONGEST_TITLE: usize = 120;

/// A class file may use nearly any character in a name.
pub fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_alphanumeric(), "_");
    if name.starts_with(char::is_alphabetic) { name } else { format!("_{name}") }
}

/// A Java string, such as `"clamp(5, 0, 3) returns 3"`.
pub fn title(test: &Test) -> String {
    let arguments = test.run.arguments.iter().filter(|argument| argument.name != "this");
    let shown: Vec<_> = arguments.map(|it| if is_short_literal(&it.java) { &*it.java } else { &it.name }).collect();
    let mut title = format!("{}({}) {}", test.method, shown.join(", "), test.shows);
    if let Some((end, _)) = title.char_indices().nth(LONGEST_TITLE) {
        title.replace_range(end.., "...");
    }
    literal::java(&InputValue::String(title.encode_utf16().collect()))
}

/// A different name for each test of a class.
pub fn of(tests: &[Test]) -> Vec<String> {
    let stem = |test: &Test| identifier(test.method) + &words(test.shows.split(": ").next().unwrap_or_default());
    let stems: Vec<_> = tests.iter().map(stem).collect();
    let mut taken = HashSet::new();
    let name = |(test, own): (&Test, &String)| {
        let rivals = tests.iter().zip(&stems).filter(|&(other, stem)| stem == own && !std::ptr::eq(other, test));
        let rivals: Vec<_> = rivals.map(|(other, _)| other).collect();
        let name =
            format!("{own}{}", if rivals.is_empty() { None } else { condition(test, &rivals) }.unwrap_or_default());
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        [name.clone()].into_iter().chain(numbered).find(|name| taken.insert(name.clone())).unwrap_or_default()
    };
    tests.iter().zip(&stems).map(name).collect()
}

/// The argument that tells a test from most of the others, or else its exception's message.
fn condition(test: &Test, rivals: &[&Test]) -> Option<String> {
    let literals = test.run.arguments.iter().filter(|argument| is_short_literal(&argument.java));
    let sharing = literals.map(|it| (rivals.iter().filter(|rival| rival.run.arguments.contains(it)).count(), it));
    match sharing.filter(|&(shared, _)| shared < rivals.len()).min_by_key(|&(shared, _)| shared) {
        // Without debug information, parameters have no names worth reading.
        Some((_, it)) if it.name.starts_with("arg") => Some(format!("For{}", words(&it.java))),
        Some((_, it)) => Some(format!("When{}Is{}", words(&it.name), words(&it.java))),
        None => test.shows.split_once(": ").filter(|_| !test.is_finding).map(|(_, why)| format!("As{}", words(why))),
    }
}

fn is_short_literal(java: &str) -> bool {
    let is_number = java.starts_with(|c: char| c.is_ascii_digit() || c == '-') && !java.contains(' ');
    let is_cast = java.starts_with("(byte) ") || java.starts_with("(short) ");
    let is_word = matches!(java, "true" | "false" | "null");
    java.len() <= LONGEST_VALUE && (is_number || is_cast || is_word || java.starts_with(['"', '\'']))
}

/// `returns -1.5` as `ReturnsMinus1_5`.
pub fn words(text: &str) -> String {
    let text = text.replace("\"\"", "empty").replace("(byte)", "").replace("(short)", "");
    let (mut name, mut previous, mut characters) = (String::new(), ' ', text.chars().peekable());
    while let Some(c) = characters.next().filter(|_| name.len() < LONGEST_PHRASE) {
        let next = characters.peek().copied().unwrap_or(' ');
        match c {
            '\\' => _ = characters.nth(if next == 'u' { 4 } else { 0 }),
            '-' if next.is_ascii_digit() && !previous.is_ascii_alphanumeric() => name += "Minus",
            'L' | 'f' if previous.is_ascii_digit() && !next.is_ascii_alphanumeric() => {}
            _ if !c.is_ascii_alphanumeric() => {}
            _ if previous.is_ascii_alphanumeric() => name.push(c),
            _ if c.is_ascii_digit() && name.ends_with(|last: char| last.is_ascii_digit()) => name.extend(['_', c]),
            _ => name.push(c.to_ascii_uppercase()),
        }
        previous = c;
    }
    name
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_become_words() {
        for (text, expected) in [
            ("returns -1.5f", "ReturnsMinus1_5"),
            ("returns \"\"", "ReturnsEmpty"),
            ("changes total to \"2000-01-31\"", "ChangesTotalTo2000_01_31"),
            (r#"returns "a\u00e9\"); //""#, "ReturnsA"),
        ] {
            assert_eq!(super::words(text), expected);
        }
    }
}
