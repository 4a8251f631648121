//! Finds the source file of a location in a class.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};

use super::comments::{self, Silence};
use crate::api::Location;

pub struct Source {
    pub path: PathBuf,
    contents: OnceLock<Option<Vec<u8>>>,
    package: OnceLock<Option<String>>,
    silences: OnceLock<Vec<Silence>>,
}

impl Source {
    fn new(path: PathBuf, contents: OnceLock<Option<Vec<u8>>>) -> Self {
        Self { path, contents, package: OnceLock::new(), silences: OnceLock::new() }
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.contents().unwrap_or_default())
    }

    pub fn silences(&self) -> &[Silence] {
        self.silences.get_or_init(|| comments::silences(&self.text()))
    }

    pub fn contents(&self) -> Option<&[u8]> {
        self.contents.get_or_init(|| std::fs::read(&self.path).ok()).as_deref()
    }

    fn is_in(&self, package: &str) -> bool {
        match self.package.get_or_init(|| self.contents().map(|_| Sources::package_of(&self.text()))) {
            Some(declared) => declared == package,
            None => package.is_empty() || self.path.with_file_name("").ends_with(package.replace('.', "/")),
        }
    }
}

#[derive(Default)]
pub struct Sources {
    by_file_name: HashMap<String, Vec<Source>>,
    pub encoding: String,
}

impl Sources {
    /// `encoding` is as javac names it. An empty name is UTF-8, and so is one that is not known here.
    pub fn decode<'a>(bytes: &'a [u8], encoding: &str) -> Cow<'a, str> {
        let labels = [encoding.to_owned(), encoding.replace('_', "-")];
        labels.iter().find_map(|label| Encoding::for_label(label.as_bytes())).unwrap_or(UTF_8).decode(bytes).0
    }

    pub fn shown<'a>(&self, source: &'a Source) -> Cow<'a, str> {
        Self::decode(source.contents().unwrap_or_default(), &self.encoding)
    }

    /// A place that names no file is given the likeliest.
    pub fn with_file(at: &Location) -> Location {
        let top_level = at.class_name.rsplit('.').next().and_then(|name| name.split('$').next()).unwrap_or_default();
        Location { file: if at.file.is_empty() { format!("{top_level}.java") } else { at.file.clone() }, ..at.clone() }
    }

    /// Without `contents`, the file is read when it is first quoted.
    pub fn add(&mut self, path: &Path, contents: Option<Vec<u8>>) {
        let here = std::env::current_dir().unwrap_or_default();
        let path = path.strip_prefix(here).or_else(|_| path.strip_prefix(".")).unwrap_or(path).into();
        let source = Source::new(path, contents.map_or_else(OnceLock::new, |bytes| Some(bytes).into()));
        let name = source.path.with_extension("java").file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.by_file_name.entry(name).or_default().push(source);
    }

    /// In the order of their paths.
    pub fn all(&self) -> Vec<&Source> {
        let mut all: Vec<_> = self.by_file_name.values().flatten().collect();
        all.sort_by_key(|source| &source.path);
        all
    }

    pub fn find(&self, location: &Location) -> Option<&Source> {
        let package = location.class_name.rsplit_once('.').map_or("", |(package, _)| package);
        self.by_file_name.get(&location.file)?.iter().find(|source| source.is_in(package))
    }

    /// The source's path, or else the one that its package implies.
    pub fn path(&self, location: &Location) -> PathBuf {
        let implied = || Path::new(&location.class_name.replace('.', "/")).with_file_name(&location.file);
        self.find(location).map_or_else(implied, |source| source.path.clone())
    }

    pub fn line(&self, location: &Location) -> Option<String> {
        line_of(&self.shown(self.find(location)?), location)
    }

    /// The line read as UTF-8 whatever its encoding, as the fingerprints in stored baselines have it.
    pub fn raw_line(&self, location: &Location) -> Option<String> {
        line_of(&self.find(location)?.text(), location)
    }

    /// Lines as Java counts them: a lone carriage return ends one too.
    pub fn lines(text: &str) -> impl Iterator<Item = &str> {
        text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'))
    }

    /// The name that a run knows a source by, such as `com/acme/Dates.java`.
    pub fn name_in_run(path: &Path, text: &str) -> String {
        let folder = Self::package_of(text).replace('.', "/");
        Path::new(&folder).join(path.file_name().unwrap_or_default()).to_string_lossy().into_owned()
    }

    /// The package that a source declares; empty for the unnamed one.
    pub fn package_of(source: &str) -> String {
        let mut rest = source.trim_start_matches('\u{feff}').trim_start();
        loop {
            let after_comment = match rest.split_at_checked(2) {
                Some(("//", comment)) => comment.split_once(['\n', '\r']),
                Some(("/*", comment)) => comment.split_once("*/"),
                _ => break,
            };
            rest = after_comment.unwrap_or_default().1.trim_start();
        }
        let declaration = rest.strip_prefix("package").and_then(|rest| rest.split_once(';'));
        declaration.unwrap_or_default().0.split_whitespace().collect()
    }
}

fn line_of(text: &str, location: &Location) -> Option<String> {
    Sources::lines(text).nth((location.line as usize).checked_sub(1)?).map(String::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_is_found_by_the_package_it_declares() {
        let mut sources = Sources::default();
        sources.add(Path::new("a/Util.java"), Some(b"/* package b; */ // package b;\rpackage a . c;\rsecond".into()));
        sources.add(Path::new("Util.java"), Some(b"package b;\r\n\r\nthird".into()));
        let line = |class: &str| {
            sources.line(&Location { class_name: class.into(), method: "f".into(), file: "Util.java".into(), line: 3 })
        };
        assert_eq!(
            [line("a.c.Util$1"), line("b.Util"), line("Util")],
            [Some("second".into()), Some("third".into()), None]
        );
    }
}
