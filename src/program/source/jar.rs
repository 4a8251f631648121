//! The classes of one archive: a plain or multi-release jar, a Spring Boot jar or a war.

use std::io::{Cursor, Read};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use zip::ZipArchive;

use super::Manifest;
use crate::job::{File, Jar, JarRole};
use crate::program::{Linked, malformed};

/// Far above any real class or resource; it stops an entry that inflates without end.
const LARGEST_ENTRY: u64 = 64 << 20;
/// The most that the jars inside one archive may unpack to.
const LARGEST_NESTED: u64 = 4 << 30;

/// Where Spring Boot jars and wars keep an application's classes, and its libraries.
const CLASS_FOLDERS: [&str; 2] = ["BOOT-INF/classes/", "WEB-INF/classes/"];
const LIBRARY_FOLDERS: [&str; 3] = ["BOOT-INF/lib/", "WEB-INF/lib/", "WEB-INF/lib-provided/"];
/// What Spring Boot adds to start an application is no part of it.
const BOOT_LOADER: &str = "org/springframework/boot/loader/";

const VERSIONS: &str = "META-INF/versions/";
/// The JVM reads no folder of an older release.
const OLDEST_VERSION: u16 = 8;

pub struct OpenJar {
    pub file: File,
    pub role: JarRole,
    archive: Mutex<ZipArchive<Cursor<Arc<[u8]>>>>,
    manifest: OnceLock<Manifest>,
    /// The Java release that picks the entries of a multi-release jar.
    release: u16,
}

/// A class file in an archive.
pub struct Entry {
    pub class: String,
    /// The release whose folder it lies in.
    pub version: Option<u16>,
}

impl OpenJar {
    pub fn open(jar: &Jar, release: u16) -> Linked<Self> {
        let Jar { file, role } = jar.clone();
        let archive = ZipArchive::new(Cursor::new(file.bytes.clone())).map_err(|cause| malformed(&file.name, cause))?;
        Ok(Self { file, role, archive: Mutex::new(archive), manifest: OnceLock::new(), release })
    }

    fn manifest(&self) -> &Manifest {
        self.manifest.get_or_init(|| Manifest::read(&mut self.archive.lock()))
    }

    pub fn is_multi_release(&self) -> bool {
        self.manifest().get("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// Whether a framework calls its classes, so that its `main` reaches few of them.
    pub fn is_managed(&self) -> bool {
        let archive = self.archive.lock();
        archive.file_names().flatten().any(|path| CLASS_FOLDERS.iter().any(|folder| path.starts_with(folder)))
    }

    pub fn main_class(&self) -> Option<String> {
        let name = self.manifest().get("Start-Class").or(self.manifest().get("Main-Class"))?.replace('.', "/");
        Some(name).filter(|name| !name.is_empty() && !name.starts_with(BOOT_LOADER))
    }

    pub fn class(&self, name: &str) -> Linked<Option<File>> {
        self.resource(&format!("{name}.class"))
    }

    pub fn resource(&self, path: &str) -> Linked<Option<File>> {
        let releases = (OLDEST_VERSION..=self.release).rev().take_while(|_| self.is_multi_release());
        let versions: Vec<_> = releases.map(|release| format!("{VERSIONS}{release}/")).collect();
        for root in CLASS_FOLDERS.into_iter().chain([""]) {
            for version in versions.iter().map(String::as_str).chain([""]) {
                if let Some(file) = self.read(&format!("{root}{version}{path}"), LARGEST_ENTRY)? {
                    return Ok(Some(file));
                }
            }
        }
        Ok(None)
    }

    /// Every class file, whichever release it is for.
    pub fn entries(&self) -> Vec<Entry> {
        let is_managed = self.is_managed();
        let entry = |path: &str| {
            let rooted = CLASS_FOLDERS.iter().find_map(|folder| path.strip_prefix(folder)).unwrap_or(path);
            let (version, rest) = split_version(rooted).map_or((None, rooted), |(version, rest)| (Some(version), rest));
            let class = rest.strip_suffix(".class")?;
            let is_code = !class.ends_with("-info") && !class.starts_with("__MACOSX/");
            let is_loader = is_managed && path.starts_with(BOOT_LOADER);
            (is_code && !is_loader).then(|| Entry { class: class.into(), version })
        };
        self.archive.lock().file_names().flatten().filter_map(|path| entry(&path)).collect()
    }

    /// Whether the JVM would consider this entry.
    pub fn offers(&self, entry: &Entry) -> bool {
        let is_readable = |version| (OLDEST_VERSION..=self.release).contains(&version) && self.is_multi_release();
        entry.version.is_none_or(is_readable)
    }

    /// The names that [`class`](Self::class) finds, sorted.
    pub fn class_names(&self) -> Vec<String> {
        let offered = self.entries().into_iter().filter(|entry| self.offers(entry));
        let mut names: Vec<_> = offered.map(|entry| entry.class).collect();
        names.sort();
        names.dedup();
        names
    }

    fn read(&self, path: &str, largest: u64) -> Linked<Option<File>> {
        let mut archive = self.archive.lock();
        let Some(index) = archive.index_for_name(path) else { return Ok(None) };
        let name = format!("{}!/{path}", self.file.name);
        let entry = archive.by_index(index).map_err(|cause| malformed(&name, cause))?;
        let size = entry.size();
        if size > largest {
            return Err(malformed(&name, format!("it inflates to more than {} MiB", largest >> 20)));
        }
        // A server limits the sizes that an archive declares, so an entry is held to its own.
        let mut bytes = Vec::new();
        entry.take(size + 1).read_to_end(&mut bytes).map_err(|cause| malformed(&name, cause))?;
        if bytes.len() as u64 > size {
            return Err(malformed(&name, "it inflates to more than its declared size"));
        }
        Ok(Some(File { name, bytes: bytes.into() }))
    }
}

/// The release and the rest of a path that begins with `META-INF/versions/RELEASE/`.
pub fn split_version(path: &str) -> Option<(u16, &str)> {
    let (version, rest) = path.strip_prefix(VERSIONS)?.split_once('/')?;
    Some((version.parse().ok()?, rest))
}

/// The libraries inside a Spring Boot jar or a war, in the archive's order.
pub fn nested_jars(outer: &Jar) -> Linked<Vec<Jar>> {
    let open = OpenJar::open(outer, 0)?;
    let is_library = |path: &str| {
        let name = LIBRARY_FOLDERS.iter().find_map(|folder| path.strip_prefix(folder));
        name.is_some_and(|name| name.ends_with(".jar"))
    };
    let paths: Vec<String> =
        open.archive.lock().file_names().flatten().filter(|path| is_library(path)).map(String::from).collect();
    let role = if outer.role == JarRole::Library { JarRole::Library } else { JarRole::Bundled };
    let (mut jars, mut inflated) = (Vec::new(), 0);
    for path in paths {
        let Some(file) = open.read(&path, LARGEST_NESTED)? else { continue };
        let jar = Jar { file, role };
        inflated += OpenJar::open(&jar, 0)?.archive.lock().decompressed_size().unwrap_or(0);
        if inflated > LARGEST_NESTED.into() {
            let cause = format!("the jars inside it unpack to more than {} MiB", LARGEST_NESTED >> 20);
            return Err(malformed(&outer.file.name, cause));
        }
        jars.push(jar);
    }
    Ok(jars)
}

/// A jar of these paths and contents. The same files give the same bytes.
pub fn pack(files: Vec<(String, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let mut jar = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
    for (name, bytes) in files {
        jar.start_file(name, stored)?;
        std::io::Write::write_all(&mut jar, &bytes)?;
    }
    Ok(jar.finish()?.into_inner())
}
