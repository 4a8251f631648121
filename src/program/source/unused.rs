//! Finds the program's own class files that the JVM would never load, so that the user can be told.

use rustc_hash::FxHashMap;

use super::Files;
use super::jar::OpenJar;
use crate::job::{File, JarRole};
use crate::program::digest::code_digest;

pub struct Unused {
    pub class: String,
    /// The class file, or the jar that holds it.
    pub file: String,
    pub why: Disuse,
}

pub enum Disuse {
    /// This class file or jar comes first, and has a class of the same name with other code.
    Hidden { by: String },
    /// It lies in `META-INF/versions`, in the folder of a release that this JDK does not read.
    OtherRelease(u16),
    /// It lies in `META-INF/versions` of a jar whose manifest lacks `Multi-Release: true`.
    NotMultiRelease,
}

impl Files {
    pub fn unused(&self) -> Vec<Unused> {
        let mut unused = self.unused_loose();
        let mut earlier: FxHashMap<String, &OpenJar> = FxHashMap::default();
        let last_own = self.jars.iter().rposition(|jar| jar.role == JarRole::Own);
        for jar in &self.jars[..last_own.map_or(0, |last| last + 1)] {
            let names = jar.class_names();
            if jar.role == JarRole::Own {
                unused.extend(other_versions(jar));
                unused.extend(names.iter().filter_map(|name| self.hidden_in(jar, name, earlier.get(name).copied())));
            }
            names.into_iter().for_each(|name| _ = earlier.entry(name).or_insert(jar));
        }
        unused
    }

    fn unused_loose(&self) -> Vec<Unused> {
        let unused = self.loose.iter().filter_map(|loose| {
            let why = match loose.version {
                Some(version) if version > self.release => Disuse::OtherRelease(version),
                _ => {
                    let used = &self.loose[self.used[&loose.class]];
                    let is_rival = used.version == loose.version && differ(&used.file, &loose.file);
                    is_rival.then(|| Disuse::Hidden { by: used.file.name.clone() })?
                }
            };
            Some(Unused { class: loose.class.clone(), file: loose.file.name.clone(), why })
        });
        unused.collect()
    }

    /// `earlier` is the first jar before this one that has the class.
    fn hidden_in(&self, jar: &OpenJar, class: &str, earlier: Option<&OpenJar>) -> Option<Unused> {
        let by = self.used.get(class).map(|&index| &self.loose[index].file).or(earlier.map(|jar| &jar.file))?;
        let why = Disuse::Hidden { by: by.name.clone() };
        let is_rival = differ(&self.class(class).ok()??, &jar.class(class).ok()??);
        is_rival.then(|| Unused { class: class.into(), file: jar.file.name.clone(), why })
    }
}

fn other_versions(jar: &OpenJar) -> impl Iterator<Item = Unused> {
    jar.entries().into_iter().filter(|entry| !jar.offers(entry)).filter_map(|entry| {
        let why = if jar.is_multi_release() { Disuse::OtherRelease(entry.version?) } else { Disuse::NotMultiRelease };
        Some(Unused { class: entry.class, file: jar.file.name.clone(), why })
    })
}

fn differ(a: &File, b: &File) -> bool {
    a.bytes != b.bytes && code_digest(&a.bytes).ok().is_none_or(|digest| Ok(digest) != code_digest(&b.bytes))
}
