//! Finds what an open file needs in order to compile, as javac's source path would.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::client::{Project, Result, Workspace};
use crate::report::Sources;

/// The file as the editor has it, the saved sources that it names, and its project's classes and libraries.
pub fn workspace(path: &Path, text: &str, encoding: Option<&str>) -> Result<Workspace> {
    let project = Project::around(path).unwrap_or_default();
    let depth = Sources::package_of(text).split_terminator('.').count();
    let roots: Vec<&Path> =
        path.ancestors().nth(depth + 1).into_iter().chain(project.sources.iter().map(PathBuf::as_path)).collect();

    let mut workspace = Workspace::default();
    let mut seen = HashSet::from([path.to_owned()]);
    let mut waiting = vec![(path.to_owned(), text.to_owned())];
    while let Some((path, text)) = waiting.pop() {
        for name in class_names(&text) {
            for candidate in roots.iter().map(|root| root.join(name.replace('.', "/") + ".java")) {
                if seen.insert(candidate.clone())
                    && let Ok(bytes) = std::fs::read(&candidate)
                {
                    waiting.push((candidate, Sources::decode(&bytes, encoding.unwrap_or_default()).into_owned()));
                }
            }
        }
        workspace.add_contents(&path, text.into_bytes());
    }
    project.classes.iter().chain(&project.libraries).try_for_each(|library| workspace.add_library(library))?;
    Ok(workspace)
}

/// The qualified names that the capitalised words of a source could stand for.
fn class_names(source: &str) -> HashSet<String> {
    let code =
        source.lines().filter(|line| !["*", "/*", "//"].iter().any(|start| line.trim_start().starts_with(start)));
    let words = code.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_$.".contains(c)));
    let words: HashSet<&str> = words.collect();
    // `import a.b.*;` leaves the word `a.b.`.
    let imported = words.iter().filter(|word| word.ends_with('.') && word.starts_with(char::is_lowercase));
    let own = Some(Sources::package_of(source) + ".").filter(|prefix| prefix != ".").unwrap_or_default();
    let prefixes: Vec<&str> = imported.copied().chain([&*own]).collect();

    let mut names = HashSet::new();
    for word in words.iter().filter(|word| !word.starts_with('.')) {
        let parts: Vec<&str> = word.split('.').collect();
        match parts.iter().position(|part| part.starts_with(char::is_uppercase)) {
            Some(0) => names.extend(prefixes.iter().map(|prefix| format!("{prefix}{}", parts[0]))),
            Some(class) => names.extend([parts[..=class].join(".")]),
            None => {}
        }
    }
    names
}
