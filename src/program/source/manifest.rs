//! The main section of a jar's manifest, as the JAR File Specification defines it.

use std::io::{Cursor, Read};

use zip::ZipArchive;

const PATH: &str = "META-INF/MANIFEST.MF";
/// The JVM's own limit.
const LARGEST: u64 = 16_000_000;

#[derive(Default)]
pub struct Manifest {
    attributes: Vec<(String, String)>,
}

impl Manifest {
    /// Empty if the bytes are no jar, or the jar has no manifest.
    pub fn of_jar(bytes: &[u8]) -> Self {
        ZipArchive::new(Cursor::new(bytes)).map(|mut archive| Self::read(&mut archive)).unwrap_or_default()
    }

    pub(super) fn read(archive: &mut ZipArchive<Cursor<impl AsRef<[u8]>>>) -> Self {
        let path = archive.file_names().flatten().find(|path| path.eq_ignore_ascii_case(PATH)).map(String::from);
        let mut bytes = Vec::new();
        match path.and_then(|path| archive.by_name(&path).ok()?.take(LARGEST).read_to_end(&mut bytes).ok()) {
            Some(_) => Self::parse(&bytes),
            None => Self::default(),
        }
    }

    fn parse(bytes: &[u8]) -> Self {
        // Lines are joined as bytes, since a writer may break one inside a character.
        let mut joined: Vec<Vec<u8>> = Vec::new();
        for line in lines(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)) {
            match (line, joined.last_mut()) {
                ([], _) => break,
                ([b' ', rest @ ..], Some(last)) => last.extend(rest),
                _ => joined.push(line.into()),
            }
        }
        let attribute = |line: &Vec<u8>| {
            String::from_utf8_lossy(line).split_once(':').map(|(key, value)| (key.into(), value.trim().into()))
        };
        Self { attributes: joined.iter().filter_map(attribute).collect() }
    }

    /// Of an attribute that is repeated, the last value counts.
    pub fn get(&self, key: &str) -> Option<&str> {
        let found = self.attributes.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key));
        found.map(|(_, value)| value.as_str())
    }
}

/// A line ends in CR LF, LF or CR.
fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = bytes.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line));
    lines.flat_map(|line| line.split(|&byte| byte == b'\r'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_end_gives_the_same_attributes() {
        let lines: [&[u8]; 6] =
            [b"Main-Class: old", b"main-class: app.Caf\xc3", b" \xa9 ", b"", b"Name: a", b"Multi-Release: true"];
        for end in [&b"\n"[..], b"\r\n", b"\r"] {
            let manifest = Manifest::parse(&lines.join(end));
            assert_eq!((manifest.get("Main-Class"), manifest.get("Multi-Release")), (Some("app.Café"), None));
        }
    }
}
