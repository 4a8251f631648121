//! Two versions of a program as one, for `same-behaviour`: the old one's classes are moved to a name space of their own.

mod affected;
mod changes;
mod names;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

pub use changes::Changes;

use super::source::{CLASS, FORMER_CLASS};
use crate::engine::Engine;
use crate::job::{Classpath, File, Jar, JarRole};
use crate::program::former::{FORMER, PAIRED, RESOURCES_DIFFER};
use crate::program::{Program, rename};

const OLD_JAR: &str = "the old version";
const NOTES_JAR: &str = "what the change can affect";

impl Engine {
    /// `renames` has, for classes and packages of the old version, their names in the new. The error is fit to show.
    pub fn pair(
        &self,
        new: &Classpath,
        old: &Classpath,
        renames: &BTreeMap<String, String>,
    ) -> Result<Classpath, String> {
        let is_shared = |jar: &Jar, others: &Classpath| {
            let is_same = |other: &Jar| other.role != JarRole::Own && other.file.bytes == jar.file.bytes;
            jar.role != JarRole::Own && others.jars.iter().any(is_same)
        };
        let apart = |own: &Classpath, other: &Classpath| Classpath {
            classes: own.classes.clone(),
            jars: own.jars.iter().filter(|jar| !is_shared(jar, other)).cloned().collect(),
        };
        let (older, newer) = (apart(old, new), apart(new, old));
        let moved = self.program(&older)?;
        let names = names::paired(&moved, &self.program(&newer)?, renames)?;
        let mut paired = new.clone();
        paired.jars.push(moved_jar(&moved, &names)?);

        let resources_differ = resources(&older) != resources(&newer);
        let mut notes = affected::notes(&self.program(&paired)?, names.values(), resources_differ);
        notes.extend(
            [PAIRED].into_iter().chain(resources_differ.then_some(RESOURCES_DIFFER)).map(|it| (it.into(), Vec::new())),
        );
        paired.jars.push(jar(NOTES_JAR, notes)?);
        Ok(paired)
    }

    /// A job's class path with a copy of the new version in the place of the old. What differs then is no change's doing.
    pub fn pair_with_itself(&self, paired: &Classpath) -> Result<Classpath, String> {
        let program = self.program(paired)?;
        let has_former = |name: &str| program.files().class(&format!("{FORMER}{name}")).is_ok_and(|it| it.is_some());
        let own: BTreeSet<_> = program.files().own_classes().into_iter().collect();
        let moves = |name: &String| {
            !name.starts_with(FORMER) && !name.contains(CLASS) && (own.contains(name) || has_former(name))
        };
        let names = program.files().all_classes().into_iter().filter(moves).map(|name| (name.clone(), name)).collect();
        let (mut same, copy) = (paired.clone(), moved_jar(&program, &names)?);
        same.jars.iter_mut().filter(|jar| jar.file.name == OLD_JAR).for_each(|jar| *jar = copy.clone());
        Ok(same)
    }
}

/// The classes of a driver that was compiled for the new version, and a copy of each for the old.
pub fn for_both(program: &Program, package: &str, mut driver: Vec<File>) -> Result<Vec<File>, String> {
    let named = |class: &str| format!("{package}/{class}").trim_start_matches('/').to_owned();
    let (own, placeholder) = (named(CLASS), named(FORMER_CLASS));
    driver.retain(|file| !file.name.ends_with(&format!("{FORMER_CLASS}.class")));
    let leading = |name: &str| (name == placeholder).then(|| format!("{FORMER}{own}"));
    let following = |name: &str| {
        let moved = format!("{FORMER}{name}");
        let moves = name.starts_with(&own) || program.files().class(&moved).is_ok_and(|it| it.is_some());
        leading(name).or(moves.then_some(moved))
    };
    let mut both = Vec::new();
    for File { name, bytes } in driver {
        both.push(File { name: format!("{FORMER}{name}"), bytes: rename(bytes.clone(), &following)?.into() });
        both.push(File { name, bytes: rename(bytes, &leading)?.into() });
    }
    Ok(both)
}

/// `names` has the classes to move, each with its name in the new version.
fn moved_jar(program: &Program, names: &BTreeMap<String, String>) -> Result<Jar, String> {
    let mut files = Vec::new();
    for (class, name) in names {
        let Some(file) = program.files().class(class).map_err(|error| error.to_string())? else { continue };
        let renamed = rename(file.bytes, &|class| Some(format!("{FORMER}{}", names.get(class)?)));
        files.push((format!("{FORMER}{name}.class"), renamed.map_err(|cause| format!("{}: {cause}", file.name))?));
    }
    jar(OLD_JAR, files)
}

fn jar(name: &str, files: Vec<(String, Vec<u8>)>) -> Result<Jar, String> {
    let bytes = crate::program::pack(files).map_err(|error| format!("cannot pack {name}: {error}"))?;
    Ok(Jar { file: File { name: name.into(), bytes: bytes.into() }, role: JarRole::Library })
}

/// The path, size and checksum of each, but for what a build says about itself.
fn resources(classpath: &Classpath) -> BTreeSet<(String, u64, u32)> {
    let mut all = BTreeSet::new();
    for mut jar in classpath.jars.iter().filter_map(|jar| zip::ZipArchive::new(Cursor::new(&jar.file.bytes[..])).ok()) {
        for index in 0..jar.len() {
            let Ok(file) = jar.by_index_raw(index) else { continue };
            let name = file.name().unwrap_or_default();
            let is_of_build = name.starts_with("META-INF/") && !name.starts_with("META-INF/services/");
            if file.is_file() && !name.ends_with(".class") && !is_of_build {
                all.insert((name.into_owned(), file.size(), file.crc32()));
            }
        }
    }
    all
}
