//! Replaces the qualified names of classes by simple ones, where that cannot change what they mean.

use std::collections::{BTreeSet, HashMap};

/// The code with the classes of `package` and of the JDK named simply, and the classes to import for that.
pub fn shorten(code: &str, package: &str) -> (String, BTreeSet<String>) {
    let mut packages: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for (package, class, _) in pieces(code).filter_map(split) {
        packages.entry(class).or_default().insert(package);
    }
    let mut imports = BTreeSet::new();
    let shortened = pieces(code).map(|piece| match split(piece) {
        Some((_, class, _)) if packages[class].len() > 1 => piece,
        Some((own, _, rest)) if own == package => rest,
        // A class of the test's package would hide one of `java.lang`, unless that is imported or an exception.
        Some(("java.lang", class, rest)) if class.ends_with("Exception") || class.ends_with("Error") => rest,
        Some((other, class, rest)) if other.starts_with("java.") && other != "java.lang" => {
            imports.insert(format!("{other}.{class}"));
            rest
        }
        _ => piece,
    });
    (shortened.collect(), imports)
}

/// A name's package, its outermost class, and the name from that class on.
fn split(name: &str) -> Option<(&str, &str, &str)> {
    let is_package = |part: &&str| !part.starts_with(char::is_uppercase);
    let length: usize = name.split('.').take_while(is_package).map(|part| part.len() + 1).sum();
    let rest = name.get(length..).filter(|_| name.starts_with(char::is_alphabetic))?;
    Some((&name[..length.saturating_sub(1)], rest.split('.').next()?, rest))
}

/// Cuts code into literals, names with their dots, and single other characters.
fn pieces(mut code: &str) -> impl Iterator<Item = &str> {
    let is_of_name = |c: char| c.is_alphanumeric() || "_$.".contains(c);
    std::iter::from_fn(move || {
        let first = code.chars().next()?;
        let mut is_escaped = true;
        let closes = |c: char| {
            let was_escaped = is_escaped;
            is_escaped = c == '\\' && !was_escaped;
            c == first && !was_escaped
        };
        let end = match first {
            '"' | '\'' => code.find(closes).map(|end| end + 1),
            _ if is_of_name(first) => code.find(|c| !is_of_name(c)),
            _ => Some(first.len_utf8()),
        };
        let piece;
        (piece, code) = code.split_at(end.unwrap_or(code.len()));
        Some(piece)
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn literals_and_clashing_names_are_left_alone() {
        let code =
            r#"@Test a.Test t = a.Box.of('"', "\\\" a.Box", java.util.List.of(), new a.Date(), new java.util.Date());"#;
        let short = r#"@Test a.Test t = Box.of('"', "\\\" a.Box", List.of(), new a.Date(), new java.util.Date());"#;
        assert_eq!(super::shorten(code, "a"), (short.into(), ["java.util.List".to_owned()].into()));
    }
}
