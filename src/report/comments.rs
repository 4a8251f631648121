//! Tells a Java source's code from its comments, and reads `// cupper: ignore REASON`.

use std::ops::RangeInclusive;

use super::Sources;

const MARK: &str = "cupper:";
/// A block that begins with one of these is no method.
const STATEMENTS: [&str; 12] =
    ["if", "else", "for", "while", "do", "switch", "case", "try", "catch", "finally", "return", "throw"];

#[derive(Default)]
pub struct Line {
    /// Without its comments.
    pub code: String,
    /// The same, with `"` for each character of a literal.
    pub bare: String,
    /// What follows `//`.
    comment: Option<String>,
}

/// What one comment silences.
#[derive(Debug, PartialEq)]
pub struct Silence {
    pub comment_line: u32,
    pub lines: RangeInclusive<u32>,
    /// Without one it has no effect.
    pub has_reason: bool,
}

pub fn lines(text: &str) -> Vec<Line> {
    // What ends the comment or the literal that the scan is in.
    let mut closing: Option<&str> = None;
    let scan = |mut rest: &str| {
        let mut line = Line::default();
        while let Some(next) = rest.chars().next() {
            let (was_in, mut length) = (closing, next.len_utf8());
            match closing {
                None if rest.starts_with("//") => {
                    line.comment = Some(rest[2..].into());
                    break;
                }
                None if rest.starts_with("/*") => (closing, length) = (Some("*/"), 2),
                None => {
                    closing = ["\"\"\"", "\"", "'"].into_iter().find(|quote| rest.starts_with(quote));
                    length = closing.map_or(length, str::len);
                }
                Some(end) if rest.starts_with(end) => (closing, length) = (None, end.len()),
                Some(end) if end != "*/" && next == '\\' => {
                    length += rest[1..].chars().next().map_or(0, char::len_utf8)
                }
                Some(_) => {}
            }
            let inside = was_in.or(closing);
            if inside != Some("*/") {
                line.code += &rest[..length];
                line.bare.push(if inside.is_some() { '"' } else { next });
            }
            rest = &rest[length..];
        }
        closing = closing.filter(|end| end.len() > 1);
        line
    };
    Sources::lines(text).map(scan).collect()
}

pub fn silences(text: &str) -> Vec<Silence> {
    let lines = if text.contains(MARK) { lines(text) } else { Vec::new() };
    let silence = |(index, line): (usize, &Line)| {
        let reason = line.comment.as_ref()?.trim().strip_prefix(MARK)?.trim_start().strip_prefix("ignore")?;
        if reason.starts_with(char::is_alphanumeric) {
            return None;
        }
        let first = index + lines[index..].iter().position(|line| !line.bare.trim().is_empty())?;
        let more = declaration_length(&lines[first..])
            .unwrap_or_else(|| if first == index { 0 } else { statement_length(&lines[first..]) });
        let [comment_line, first, last] = [index, first, first + more].map(|index| index as u32 + 1);
        Some(Silence { comment_line, lines: first..=last, has_reason: reason.contains(char::is_alphanumeric) })
    };
    lines.iter().enumerate().filter_map(silence).collect()
}

/// Each character with the index of its line, and with how many brackets of any kind are open around it.
fn nested(lines: &[Line]) -> impl Iterator<Item = (usize, char, i32)> {
    let characters =
        lines.iter().enumerate().flat_map(|(at, line)| line.bare.chars().chain([' ']).map(move |c| (at, c)));
    characters.scan(0, |depth, (at, c)| {
        *depth -= i32::from(matches!(c, ')' | '}' | ']'));
        let around = *depth;
        *depth += i32::from(matches!(c, '(' | '{' | '['));
        Some((at, c, around))
    })
}

/// How many more lines the statement that begins here has before it ends or opens a block.
fn statement_length(lines: &[Line]) -> usize {
    nested(lines).find(|&(_, c, depth)| depth <= 0 && matches!(c, ';' | '{')).map_or(0, |(at, ..)| at)
}

/// How many more lines the method or class has, if one begins here.
fn declaration_length(lines: &[Line]) -> Option<usize> {
    // The last line of a header may close the parameters that an earlier one opened.
    let closes_parameters = lines.first()?.bare.matches(')').count() > lines.first()?.bare.matches('(').count();
    let top = -i32::from(closes_parameters);
    let (mut outermost, mut header) = (nested(lines).filter(|&(.., depth)| depth <= top), String::new());
    let end = outermost.by_ref().map(|(_, c, _)| c).inspect(|&c| header.push(c)).find(|c| ";{}=".contains(*c))?;
    let mut words = header.split(|c: char| !c.is_alphanumeric() && c != '_');
    let is_statement = header.contains("->") || words.any(|word| word == "new" || STATEMENTS.contains(&word));
    let is_lock = header.split_whitespace().collect::<String>() == "synchronized(){";
    (end == '{' && !is_statement && !is_lock).then(|| outermost.next())?.map(|(at, ..)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"class A {
    // cupper: ignore callers check it
    @SuppressWarnings(value = {"a"})
    int whole(int a) throws X {
        String s = "} // cupper: ignore in a literal"; char c = '\'';
        /* } // cupper: ignore in a comment */
    }
    int lines(int a) {
        if (a > 0) { // cupper: ignore only the test
            a++;
        }
        //cupper:ignore -- the next statement
        return f(a,
            () -> { g(); });
    }
    int other(int a,
            int b) { // cupper: ignore a long header
        return a / b; // cupper: ignore
    }
    // cupper: ignored is another word
}"#;

    #[test]
    fn a_comment_silences_a_line_a_statement_or_a_method_however_the_file_was_saved() {
        for text in [SOURCE.into(), format!("\u{feff}{}", SOURCE.replace('\n', "\r\n")), SOURCE.replace('\n', "\r")] {
            let found: Vec<_> = silences(&text).into_iter().map(|it| (it.lines, it.has_reason)).collect();
            assert_eq!(found, [(3..=7, true), (9..=9, true), (13..=14, true), (17..=19, true), (18..=18, false)]);
        }
    }

    #[test]
    fn code_keeps_its_literals_and_loses_its_comments() {
        let code: Vec<_> = lines("a /* b\nc */ \"\"\"\n // d\n\"\"\" // e").into_iter().map(|it| it.code).collect();
        assert_eq!(code, ["a ", " \"\"\"", " // d", "\"\"\" "]);
    }
}
