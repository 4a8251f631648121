//! A job's class files by name, for a child JVM that asks for them one by one.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use super::classfile::ClassFile;
use super::{Error, Jdk, VERIFIER_CLASSES};
use crate::job::Classpath;

const MAX_CLASS_BYTES: u64 = 16 << 20;

type Jar<'a> = ZipArchive<Cursor<&'a [u8]>>;

#[derive(Clone, Copy)]
enum Place<'a> {
    Loose(&'a [u8]),
    InJar { jar: usize, entry: usize },
}

pub struct Classes<'a> {
    /// By internal name.
    places: BTreeMap<String, Place<'a>>,
    jars: Vec<Jar<'a>>,
}

impl<'a> Classes<'a> {
    pub fn new(classpath: &'a Classpath, jdk: &Jdk) -> Result<Self, Error> {
        let mut places: BTreeMap<_, _> =
            VERIFIER_CLASSES.iter().map(|&(name, bytes)| (name.to_owned(), Place::Loose(bytes))).collect();
        for file in &classpath.classes {
            let name = ClassFile::read(&file.bytes).and_then(|class| class.name());
            let name = name.ok_or_else(|| Error(format!("{} is truncated, or is not a class file", file.name)))?;
            places.entry(name).or_insert(Place::Loose(&file.bytes));
        }
        let mut jars = Vec::new();
        for file in &classpath.jars {
            let jar = ZipArchive::new(Cursor::new(&file.bytes[..]));
            let mut jar = jar.map_err(|error| Error(format!("{} is not a jar: {error}", file.name)))?;
            for (name, entry) in class_entries(&mut jar, jdk.release()) {
                places.entry(name).or_insert(Place::InJar { jar: jars.len(), entry });
            }
            jars.push(jar);
        }
        Ok(Self { places, jars })
    }

    pub fn find(&mut self, name: &str) -> Option<Vec<u8>> {
        match *self.places.get(name)? {
            Place::Loose(bytes) => Some(bytes.to_vec()),
            Place::InJar { jar, entry } => inflate(self.jars[jar].by_index(entry).ok()?),
        }
    }

    /// The classes directly in `package`, such as `com/acme`.
    pub fn list(&self, package: &str) -> Vec<&str> {
        let prefix = if package.is_empty() { String::new() } else { format!("{package}/") };
        let names = self.places.range(prefix.clone()..).map(|(name, _)| name.as_str());
        names.take_while(|name| name.starts_with(&prefix)).filter(|name| !name[prefix.len()..].contains('/')).collect()
    }
}

fn inflate(entry: impl Read) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    entry.take(MAX_CLASS_BYTES).read_to_end(&mut bytes).ok().map(|_| bytes)
}

/// Names with entry numbers; of a multi-release jar, those of the newest release that applies come first.
fn class_entries(jar: &mut Jar, release: u32) -> Vec<(String, usize)> {
    let manifest = jar.by_name("META-INF/MANIFEST.MF").ok().and_then(inflate).unwrap_or_default();
    let multi_release =
        String::from_utf8_lossy(&manifest).lines().any(|line| line.eq_ignore_ascii_case("Multi-Release: true"));
    let versioned = |entry: usize| {
        let path = jar.name_for_index(entry)?.ok()?;
        let path = path.strip_suffix(".class")?;
        let Some(path) = path.strip_prefix("META-INF/versions/") else { return Some((0, path.to_owned(), entry)) };
        let (version, name) = path.split_once('/')?;
        let version = version.parse().ok().filter(|&version| multi_release && version <= release)?;
        Some((version, name.to_owned(), entry))
    };
    let mut entries: Vec<(u32, String, usize)> = (0..jar.len()).filter_map(versioned).collect();
    entries.sort_by_key(|&(version, ..)| std::cmp::Reverse(version));
    entries.into_iter().map(|(_, name, entry)| (name, entry)).collect()
}
