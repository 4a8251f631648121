//! Turns the paths that a user names into a program for the service.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::{Project, Result, about, git, resources};
use crate::api::{self, JarRole, file::Content};
use crate::program::Manifest;
use crate::report::Sources;

const ARCHIVES: [&str; 2] = ["jar", "war"];

/// A program, with the sources that reports quote from.
#[derive(Default)]
pub struct Workspace {
    pub program: api::Program,
    pub sources: Sources,
    pub warnings: Vec<String>,
    /// The sources of classes that come compiled.
    beside: Vec<PathBuf>,
    /// The real path of each file and library folder, with its place in the program.
    seen: HashMap<PathBuf, usize>,
}

impl Workspace {
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        let mut workspace = Self::default();
        paths.iter().try_for_each(|path| workspace.add(path))?;
        Ok(workspace)
    }

    /// A path, or else a git revision of the current folder, with the libraries that the project there has now.
    pub fn of_version(version: &Path) -> Result<Self> {
        if version.exists() {
            return Self::of(&[version.into()]);
        }
        let sources = git::sources_at(&version.to_string_lossy());
        let sources =
            sources.map_err(|error| format!("{} is no file, folder or revision here; {error}", version.display()))?;
        if sources.is_empty() {
            return Err(format!("the revision {} has no .java file beneath this folder", version.display()));
        }
        let mut workspace = Self::default();
        sources.into_iter().for_each(|(path, bytes)| workspace.add_contents(&path, bytes));
        Project::at(Path::new("."))
            .unwrap_or_default()
            .libraries
            .iter()
            .try_for_each(|it| workspace.add_library(it))?;
        Ok(workspace)
    }

    /// Adds the files of the version that this one is compared with.
    pub fn add_old_version(&mut self, old: Self) {
        let files = old.program.files.into_iter().filter(|file| !file.display_only);
        self.program.files.extend(files.map(|file| api::File {
            name: format!("(old)/{}", file.name),
            old_version: true,
            ..file
        }));
        self.warnings.extend(old.warnings);
    }

    /// Adds code to verify: a source, a class file, a jar, a folder of them or a built project.
    fn add(&mut self, path: &Path) -> Result<()> {
        if !path.metadata().map_err(about(path))?.is_dir() {
            return self.add_named_file(path);
        }
        if let Some(project) = Project::at(path) {
            if project.classes.is_empty() {
                let advice = "build it first, or name its source folder";
                return Err(format!("{}: this project has no compiled classes; {advice}", path.display()));
            }
            let skipped = |module: &PathBuf| format!("skipped {}: the module is not built", module.display());
            self.warnings.extend(project.unbuilt.iter().map(skipped));
            project.classes.iter().chain(&project.resources).try_for_each(|folder| self.add_output(folder))?;
            return self.add_context(&project);
        }
        let (files, jars) = (walk(path, &["java", "class"])?, walk(path, &ARCHIVES)?);
        if files.is_empty() && jars.is_empty() {
            return Err(format!("{}: the folder has no .java, .class, .jar or .war file", path.display()));
        }
        self.add_all(&files)?;
        self.add_resources(path)?;
        // Jars that lie beside sources or classes are as a rule their libraries, and the service says that it takes
        // them so.
        let role = if files.is_empty() { JarRole::Own } else { JarRole::Unspecified };
        jars.iter().try_for_each(|jar| self.add_jar(jar, role))?;
        let builds_here = |project: &Project| project.classes.iter().any(|classes| same_file(classes, path));
        Project::around(path).filter(builds_here).map_or(Ok(()), |project| self.add_context(&project))
    }

    fn add_named_file(&mut self, path: &Path) -> Result<()> {
        match extension(path).as_str() {
            "java" => self.add_all(&[path.into()]),
            "jar" | "war" => self.add_jar(path, JarRole::Own),
            "class" => {
                self.add_all(&[path.into()])?;
                // What javac made of one source belongs together.
                let nested = glob::Pattern::escape(&path.with_extension("").to_string_lossy()) + "$*.class";
                self.add_all(&glob::glob(&nested).map_err(about(path))?.flatten().collect::<Vec<_>>())?;
                let source = path.with_extension("java");
                if source.is_file() {
                    self.add_beside(source);
                }
                Ok(())
            }
            _ => Err(about(path)("expected a .java, .class, .jar or .war file, a folder or a task definition")),
        }
    }

    /// Adds the compiled tests of the project at `path`, if it is one.
    pub fn add_tests(&mut self, path: &Path) -> Result<()> {
        let Some(project) = Project::at(path) else { return Ok(()) };
        if project.test_outputs.is_empty() {
            return Err(format!("{}: this project has no compiled tests; build them first", path.display()));
        }
        for folder in &project.test_sources {
            walk(folder, &["java"])?.into_iter().for_each(|source| self.add_beside(source));
        }
        project.test_outputs.iter().try_for_each(|folder| self.add_output(folder))
    }

    /// Adds a folder that a build has filled.
    fn add_output(&mut self, folder: &Path) -> Result<()> {
        self.add_all(&walk(folder, &["class"])?)?;
        self.add_resources(folder)
    }

    fn add_resources(&mut self, folder: &Path) -> Result<()> {
        let files = resources::of(folder, &mut self.warnings)?;
        if files.is_empty() { Ok(()) } else { self.add_as_jar(folder, "resources", &files) }
    }

    fn add_as_jar(&mut self, folder: &Path, kind: &str, files: &[PathBuf]) -> Result<()> {
        let name = format!("{}/{kind}-{}.jar", job_name(folder), self.program.files.len());
        self.push(name.trim_start_matches('/').into(), resources::pack(folder, files)?, JarRole::Library);
        Ok(())
    }

    /// Adds what a project's classes need to run and to be quoted.
    fn add_context(&mut self, project: &Project) -> Result<()> {
        for folder in &project.sources {
            walk(folder, &["java"])?.into_iter().for_each(|source| self.add_beside(source));
        }
        project.libraries.iter().try_for_each(|library| self.add_library(library))
    }

    /// `None` is UTF-8.
    pub fn set_encoding(&mut self, name: Option<&str>) {
        self.program.encoding = name.unwrap_or_default().into();
        self.sources.encoding.clone_from(&self.program.encoding);
    }

    fn add_beside(&mut self, source: PathBuf) {
        self.sources.add(&source, None);
        self.beside.push(source);
    }

    /// Sends the sources of the compiled classes too, so that their Javadoc is read and a dashboard can show them.
    pub fn add_shown_sources(&mut self) -> Result<()> {
        for path in std::mem::take(&mut self.beside) {
            if self.is_new(&path) {
                let content = Some(Content::Data(std::fs::read(&path).map_err(about(&path))?));
                let file = api::File { name: job_name(&path), content, display_only: true, ..api::File::default() };
                self.program.files.push(file);
            }
        }
        Ok(())
    }

    /// Adds a class path as `java` reads it: jars, folders and `folder/*`, with `:` between them.
    pub fn add_classpath(&mut self, classpath: &str) -> Result<()> {
        for entry in classpath.trim().split(':').filter(|entry| !entry.is_empty()).map(Path::new) {
            match entry.parent().filter(|_| entry.ends_with("*")) {
                Some(folder) => {
                    jars_in(&Path::new(".").join(folder)).iter().try_for_each(|jar| self.add_library(jar))?
                }
                None => self.add_library(entry)?,
            }
        }
        Ok(())
    }

    /// Adds a jar, or a folder as a jar: classes in jars are loaded on demand, and do not count as the program's own.
    pub fn add_library(&mut self, path: &Path) -> Result<()> {
        if !path.metadata().map_err(about(path))?.is_dir() {
            return match extension(path).as_str() {
                "jar" | "war" => self.add_jar(path, JarRole::Library),
                _ => Err(format!("{}: a class path holds jars and folders", path.display())),
            };
        }
        if !self.is_new(path) {
            return Ok(());
        }
        let files = [walk(path, &["class"])?, resources::of(path, &mut self.warnings)?].concat();
        self.add_as_jar(path, "classes", &files)
    }

    /// Adds a jar, followed by the libraries that its manifest names.
    fn add_jar(&mut self, path: &Path, role: JarRole) -> Result<()> {
        let bytes = std::fs::read(path).map_err(about(path))?;
        if !self.is_new(path) {
            // A jar to verify stays one, though another names it as a library.
            let known = &mut self.program.files[self.seen[&real_path(path)]];
            if role != JarRole::Unspecified && known.role() != JarRole::Own {
                known.set_role(role);
            }
            return Ok(());
        }
        let libraries = manifest_class_path(path, &Manifest::of_jar(&bytes));
        self.push(job_name(&path.with_extension(extension(path))), bytes, role);
        libraries.iter().try_for_each(|library| self.add_library(library))
    }

    fn add_all(&mut self, paths: &[PathBuf]) -> Result<()> {
        paths
            .iter()
            .try_for_each(|path| std::fs::read(path).map(|bytes| self.add_contents(path, bytes)).map_err(about(path)))
    }

    /// Adds the file at `path` with these contents, unless it was added before.
    pub fn add_contents(&mut self, path: &Path, bytes: Vec<u8>) {
        if self.is_new(path) {
            if extension(path) == "java" {
                self.sources.add(path, Some(bytes.clone()));
            }
            self.push(job_name(&path.with_extension(extension(path))), bytes, JarRole::Unspecified);
        }
    }

    /// Whether `path` has not been added. If so, it must be the next to be.
    fn is_new(&mut self, path: &Path) -> bool {
        let next = self.program.files.len();
        *self.seen.entry(real_path(path)).or_insert(next) == next
    }

    fn push(&mut self, name: String, bytes: Vec<u8>, role: JarRole) {
        let content = Some(Content::Data(bytes));
        self.program.files.push(api::File { name, content, role: role.into(), ..api::File::default() });
    }
}

/// The `Class-Path` holds URLs, relative to the jar's real place. The JVM passes over those that lead nowhere, and
/// takes one for a folder only if it ends in a slash.
fn manifest_class_path(jar: &Path, manifest: &Manifest) -> Vec<PathBuf> {
    let library = |entry: &str| {
        let url = url::Url::from_file_path(real_path(jar)).ok()?.join(entry).ok()?;
        let path = url.to_file_path().ok().filter(|_| url.scheme() == "file")?;
        let exists =
            if url.path().ends_with('/') { path.is_dir() } else { path.is_file() && extension(&path) == "jar" };
        exists.then_some(path)
    };
    manifest.get("Class-Path").unwrap_or_default().split_whitespace().filter_map(library).collect()
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// The files beneath `folder` with one of these extensions, in order, but for hidden ones.
pub fn walk(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    walk_where(folder, |path| extensions.contains(&extension(path).as_str()))
}

pub fn walk_where(folder: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible)
    {
        let entry = match entry {
            Ok(entry) => entry,
            // A link that leads nowhere, or in a circle, holds no code.
            Err(error) if error.path().is_some_and(Path::is_symlink) || error.loop_ancestor().is_some() => continue,
            Err(error) => return Err(error.to_string()),
        };
        if entry.file_type().is_file() && is_wanted(entry.path()) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}

pub fn jars_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut jars: Vec<_> = entries.map(|entry| entry.path()).filter(|path| extension(path) == "jar").collect();
    jars.sort();
    jars
}

/// A name that the service accepts and the user recognises: the path from the current folder, or else from the root.
fn job_name(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let mut plain = PathBuf::new();
    for component in here.join(path).components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            other => plain.push(other),
        }
    }
    plain.strip_prefix(&here).unwrap_or(&plain).to_string_lossy().trim_start_matches('/').to_owned()
}
