//! Where class bytes come from: the JDK's image, Cupper's embedded classes, and a job's class files and jars.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::{Arc, OnceLock};

use jimage_rs::JImage;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::classfile::ClassFile;
use super::{Linked, malformed};
use crate::job::{Classpath, File};

/// Far above any real class; it stops a jar entry that inflates without end.
const LARGEST_CLASS: u64 = 64 << 20;

const EMBEDDED: [&[(&str, &[u8])]; 2] =
    [include!(concat!(env!("OUT_DIR"), "/java_models.rs")), include!(concat!(env!("OUT_DIR"), "/java_verifier.rs"))];

pub struct Image {
    image: JImage,
    /// The module of each package. Built at the first miss in a package that may be the JDK's.
    modules: OnceLock<FxHashMap<String, String>>,
}

impl Image {
    pub fn open(home: &Path) -> Result<Self, String> {
        let path = home.join("lib/modules");
        let image = JImage::open(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Self { image, modules: OnceLock::new() })
    }

    pub fn class(&self, name: &str) -> Option<File> {
        let embedded = EMBEDDED.iter().copied().flatten().find(|class| class.0 == name);
        let path = format!("{name}.class");
        let bytes = embedded.map(|class| class.1.into()).or_else(|| self.resource(&path))?;
        Some(File { name: path, bytes })
    }

    pub fn resource(&self, path: &str) -> Option<Arc<[u8]>> {
        let read = |module: &str| Some(self.image.find_resource(&format!("/{module}/{path}")).ok()??.into());
        let (package, _) = path.rsplit_once('/')?;
        read("java.base").or_else(|| read(self.module_of(package)?))
    }

    /// Primitive types and Cupper's own classes count as part of `java.base`.
    pub fn module_of_class(&self, name: &str) -> &str {
        let in_base = matches!(self.image.find_resource(&format!("/java.base/{name}.class")), Ok(Some(_)));
        let package = name.rsplit_once('/').filter(|_| !in_base);
        package.and_then(|(package, _)| self.module_of(package)).unwrap_or("java.base")
    }

    pub fn module_of(&self, package: &str) -> Option<&str> {
        // The image lists its packages, so the program's own cost no scan.
        self.image.find_resource(&format!("/packages/{}", package.replace('/', "."))).ok()??;
        let modules = self.modules.get_or_init(|| {
            let mut modules = FxHashMap::default();
            for name in self.image.resource_names_iter().flatten().filter(|name| name.extension == "class") {
                if !modules.contains_key(name.parent.as_ref()) {
                    modules.insert(name.parent.into_owned(), name.module.into_owned());
                }
            }
            modules
        });
        modules.get(package).map(String::as_str)
    }
}

struct Jar {
    name: String,
    archive: Mutex<ZipArchive<Cursor<Arc<[u8]>>>>,
}

/// A job's own classes.
pub struct Files {
    classes: FxHashMap<String, File>,
    /// The names of `classes`, in the job's order.
    pub loose: Vec<String>,
    jars: Vec<Jar>,
    /// The Java release that picks the entries of multi-release jars.
    release: u16,
}

impl Files {
    pub fn open(classpath: &Classpath, release: u16) -> Linked<Self> {
        let mut files = Self { classes: FxHashMap::default(), loose: Vec::new(), jars: Vec::new(), release };
        for file in &classpath.classes {
            let (_, class) = ClassFile::parse(file.bytes.clone()).map_err(|cause| malformed(&file.name, cause))?;
            if class.name != "module-info" && !files.classes.contains_key(&class.name) {
                files.loose.push(class.name.clone());
                files.classes.insert(class.name, file.clone());
            }
        }
        for File { name, bytes } in &classpath.jars {
            let archive = ZipArchive::new(Cursor::new(bytes.clone())).map_err(|cause| malformed(name, cause))?;
            files.jars.push(Jar { name: name.clone(), archive: Mutex::new(archive) });
        }
        Ok(files)
    }

    pub fn class(&self, name: &str) -> Linked<Option<File>> {
        if let Some(file) = self.classes.get(name) {
            return Ok(Some(file.clone()));
        }
        for jar in &self.jars {
            for release in (9..=self.release).rev() {
                if let Some(file) = jar.read(&format!("META-INF/versions/{release}/{name}.class"))?
                    && jar.manifest("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
                {
                    return Ok(Some(file));
                }
            }
            if let Some(file) = jar.read(&format!("{name}.class"))? {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// The classes of the first `jars` jars, in order.
    pub fn in_jars(&self, jars: usize) -> Vec<String> {
        let mut names = Vec::new();
        for jar in self.jars.iter().take(jars) {
            let archive = jar.archive.lock();
            let paths = archive.file_names().flatten().filter(|path| !path.starts_with("META-INF/"));
            names.extend(paths.filter_map(|path| path.strip_suffix(".class").map(String::from)));
        }
        names.retain(|name| !name.ends_with("-info"));
        names
    }

    /// The `Main-Class` of the first jar.
    pub fn main_class(&self) -> Option<String> {
        Some(self.jars.first()?.manifest("Main-Class")?.replace('.', "/"))
    }
}

impl Jar {
    fn read(&self, path: &str) -> Linked<Option<File>> {
        let mut archive = self.archive.lock();
        let Some(index) = archive.index_for_name(path) else { return Ok(None) };
        let name = format!("{}!/{path}", self.name);
        let entry = archive.by_index(index).map_err(|cause| malformed(&name, cause))?;
        let mut bytes = Vec::new();
        entry.take(LARGEST_CLASS + 1).read_to_end(&mut bytes).map_err(|cause| malformed(&name, cause))?;
        if bytes.len() as u64 > LARGEST_CLASS {
            return Err(malformed(&name, format!("it inflates to more than {} MiB", LARGEST_CLASS >> 20)));
        }
        Ok(Some(File { name, bytes: bytes.into() }))
    }

    fn manifest(&self, key: &str) -> Option<String> {
        let file = self.read("META-INF/MANIFEST.MF").ok()??;
        // A line that starts with a space continues the one before.
        let text = String::from_utf8_lossy(&file.bytes).replace("\r\n", "\n").replace("\n ", "");
        let mut pairs = text.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_once(':'));
        pairs.find(|pair| pair.0.eq_ignore_ascii_case(key)).map(|pair| pair.1.trim().into())
    }
}
