//! A job's class files and jars, in the order that the JVM would search them.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::jar::{OpenJar, split_version};
use super::memo;
use crate::job::{Classpath, File, JarRole};
use crate::program::reliance::{self, Question};
use crate::program::{Linked, malformed};

/// A class file outside any jar.
pub(in crate::program) struct Loose {
    pub class: String,
    pub file: File,
    /// The release of the `META-INF/versions` folder that it lies in.
    pub version: Option<u16>,
}

pub struct Files {
    /// With those that others hide, and those for newer releases.
    pub(super) loose: Vec<Loose>,
    /// The place in `loose` of the file that is used for each class.
    pub(super) used: FxHashMap<String, usize>,
    pub(in crate::program) jars: Vec<OpenJar>,
    pub(super) release: u16,
}

impl Files {
    /// `release` picks among the versions of a class.
    pub fn open(classpath: &Classpath, release: u16) -> Linked<Self> {
        let mut loose = classpath.classes.iter().map(Loose::read).collect::<Linked<Vec<_>>>()?;
        loose.retain(|loose| loose.class != "module-info");
        loose.sort_by_key(|loose| Reverse(loose.version));
        let mut used = FxHashMap::default();
        for (index, loose) in loose.iter().enumerate().filter(|(_, loose)| loose.version <= Some(release)) {
            used.entry(loose.class.clone()).or_insert(index);
        }
        let jars = classpath.jars.iter().map(|jar| OpenJar::open(jar, release)).collect::<Linked<_>>()?;
        Ok(Self { loose, used, jars, release })
    }

    pub fn class(&self, name: &str) -> Linked<Option<File>> {
        match self.used.get(name) {
            Some(&index) => Ok(Some(self.loose[index].file.clone())),
            None => self.jars.iter().find_map(|jar| jar.class(name).transpose()).transpose(),
        }
    }

    /// The contents of each resource of that name, in the order of the class path. A class file is one too.
    pub fn resources(&self, path: &str) -> Linked<Vec<File>> {
        reliance::note(|| Question::Resource(path.into()));
        let loose = path.strip_suffix(".class").and_then(|class| self.used.get(class));
        let packed = self.jars.iter().filter_map(|jar| jar.resource(path).transpose());
        loose.map(|&index| Ok(self.loose[index].file.clone())).into_iter().chain(packed).collect()
    }

    pub(in crate::program) fn used_loose(&self) -> impl Iterator<Item = &Loose> {
        let is_used = |(index, loose): &(usize, &Loose)| self.used.get(&loose.class) == Some(index);
        self.loose.iter().enumerate().filter(is_used).map(|(_, loose)| loose)
    }

    fn own_jars(&self) -> impl Iterator<Item = &OpenJar> {
        self.jars.iter().filter(|jar| jar.role == JarRole::Own)
    }

    /// The classes outside jars.
    pub fn loose_classes(&self) -> Vec<String> {
        reliance::note(|| Question::ClassNames);
        self.used_loose().map(|loose| loose.class.clone()).collect()
    }

    pub fn is_loose(&self, class: &str) -> bool {
        reliance::note(|| Question::Class(class.into()));
        self.used.contains_key(class)
    }

    /// The classes to verify, which leaves out libraries; sorted.
    pub fn own_classes(&self) -> Vec<String> {
        self.classes_with(self.own_jars())
    }

    /// Sorted.
    pub fn all_classes(&self) -> Vec<String> {
        self.classes_with(self.jars.iter())
    }

    fn classes_with<'a>(&self, jars: impl Iterator<Item = &'a OpenJar>) -> Vec<String> {
        let mut names = self.loose_classes();
        names.extend(jars.flat_map(OpenJar::class_names));
        names.sort();
        names.dedup();
        names
    }

    pub fn jars(&self) -> &[OpenJar] {
        &self.jars
    }

    /// The jars that are not to be verified.
    pub fn libraries(&self) -> impl Iterator<Item = &OpenJar> {
        self.jars.iter().filter(|jar| jar.role != JarRole::Own)
    }

    pub fn has_loose(&self) -> bool {
        !self.used.is_empty()
    }

    pub fn has_jars(&self) -> bool {
        !self.jars.is_empty()
    }

    /// What the manifests of the program's own jars start, sorted.
    pub fn main_classes(&self) -> Vec<String> {
        let mut names: Vec<_> = self.own_jars().filter_map(OpenJar::main_class).collect();
        names.sort();
        names.dedup();
        names
    }

    /// Whether the program is a Spring Boot jar or a war.
    pub fn is_managed(&self) -> bool {
        self.own_jars().any(OpenJar::is_managed)
    }
}

impl Loose {
    fn read(file: &File) -> Linked<Self> {
        let class = memo::class_in(file).map_err(|cause| malformed(&file.name, cause))?;
        let version = file.name.rfind("META-INF/").and_then(|at| split_version(&file.name[at..]));
        Ok(Self { class, file: file.clone(), version: version.map(|(version, _)| version) })
    }
}
