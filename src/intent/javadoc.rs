//! The exceptions that a method's Javadoc names, where the job has its source.

use crate::job::File;
use crate::program::reliance::{self, MethodName, Question};
use crate::program::{Method, Program};

/// The classes that `@throws` and `@exception` may stand for; some of the names need not exist.
pub fn thrown(program: &Program, method: &Method, sources: &[File]) -> Vec<String> {
    let class = program.class(method.id.class);
    reliance::note(|| Question::Documented(MethodName::of(class, method)));
    let Some(file) = class.source_file() else { return Vec::new() };
    let in_package = format!("{}/{file}", class.package());
    let by_folder = sources.iter().find(|source| format!("/{}", source.name).ends_with(&in_package));
    let mut by_name = sources.iter().filter(|source| source.name.rsplit('/').next() == Some(&file));
    let Some(source) = by_folder.or_else(|| by_name.next().filter(|_| by_name.next().is_none())) else {
        return Vec::new();
    };
    let text = String::from_utf8_lossy(&source.bytes);
    let name = if method.name == "<init>" { class.simple_name() } else { method.name.clone() };
    let comment = comment_of(&text, &name, program.location(method.id, 0).line).unwrap_or_default();

    let words: Vec<_> = comment.split(|c: char| c.is_whitespace() || c == '*').filter(|it| !it.is_empty()).collect();
    let named = words.windows(2).filter(|pair| matches!(pair[0], "@throws" | "@exception")).map(|pair| pair[1]);
    let imports: Vec<_> = text.lines().filter_map(|line| line.trim().strip_prefix("import ")).collect();
    let resolve = |name: &str| {
        let imported = imports.iter().filter_map(|import| {
            let import = import.split(';').next()?.trim().replace('*', name);
            import.ends_with(&format!(".{name}")).then_some(import)
        });
        let nested = [&*class.name, class.name.split('$').next().unwrap_or_default()].map(|it| format!("{it}${name}"));
        let others = [format!("{}/{name}", class.package()), format!("java/lang/{name}"), name.into()];
        let spellings = nested.into_iter().chain(imported).chain(others).map(|name| name.replace('.', "/"));
        spellings.into_iter().find(|name| program.load(name).is_ok())
    };
    named.filter_map(resolve).collect()
}

/// The documentation comment of the method whose first instruction is on `line`.
fn comment_of<'a>(text: &'a str, name: &str, line: u32) -> Option<&'a str> {
    let mut ends = text.match_indices(['\n', '\r']).filter(|&(at, _)| !text[at..].starts_with("\r\n"));
    let end = ends.nth(line.checked_sub(1)? as usize).map_or(text.len(), |(at, _)| at);
    let (comment, after) = text[..end].rsplit_once("/**")?.1.split_once("*/")?;
    // It is this method's if its header follows, and no other member has ended since.
    let (modifiers, rest) = after.split_once(&format!("{name}(")).or_else(|| after.split_once(&format!("{name} (")))?;
    let body = rest.split_once('{')?.1;
    let earlier_lines = body.rsplit_once(['\n', '\r']).map_or("", |(earlier, _)| earlier);
    let mut depth = 1;
    let has_ended = earlier_lines.chars().any(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    });
    let is_whole_name = modifiers.ends_with(char::is_whitespace);
    (is_whole_name && !modifiers.contains(';') && !has_ended).then_some(comment)
}

#[cfg(test)]
mod tests {
    use super::comment_of;

    #[test]
    fn a_comment_belongs_to_the_method_that_follows_it() {
        let lines = [
            "/** One. */",
            "@SuppressWarnings({\"a\"}) int get(int a) {",
            "    return a;",
            "}",
            "int get(long a) {",
            "    return 0;",
            "}",
            "/** Two. */ int field;",
            "int size() { return 1; }",
            "/** Three. */ int forget() { return 1; }",
        ];
        for line_end in ["\n", "\r\n", "\r"] {
            let text = lines.join(line_end);
            assert_eq!(comment_of(&text, "get", 3), Some(" One. "));
            assert_eq!(comment_of(&text, "get", 6), None);
            assert_eq!(comment_of(&text, "size", 9), None);
            assert_eq!(comment_of(&text, "forget", 10), Some(" Three. "));
            assert_eq!(comment_of(&text, "get", 10), None);
        }
    }
}
