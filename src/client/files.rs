//! Turns the paths that a user names into a program for the service.

use std::collections::HashSet;
use std::io::{Cursor, Write};
use std::path::{Component, Path, PathBuf};

use super::{Project, Result, about};
use crate::api::{self, file::Content};
use crate::report::Sources;

/// A program, with the sources that reports quote from.
#[derive(Default)]
pub struct Workspace {
    pub program: api::Program,
    pub sources: Sources,
    seen: HashSet<PathBuf>,
}

impl Workspace {
    pub fn of(paths: &[PathBuf]) -> Result<Self> {
        let mut workspace = Self::default();
        paths.iter().try_for_each(|path| workspace.add(path))?;
        Ok(workspace)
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
            project.classes.iter().try_for_each(|classes| self.add_all(&walk(classes, &["class"])?))?;
            return self.add_context(&project);
        }
        let files = walk(path, &["java", "class", "jar"])?;
        if files.is_empty() {
            return Err(format!("{}: the folder has no .java, .class or .jar file", path.display()));
        }
        self.add_all(&files)?;
        let builds_here = |project: &Project| project.classes.iter().any(|classes| same_file(classes, path));
        Project::around(path).filter(builds_here).map_or(Ok(()), |project| self.add_context(&project))
    }

    fn add_named_file(&mut self, path: &Path) -> Result<()> {
        match extension(path).as_str() {
            "java" | "jar" => self.add_all(&[path.into()]),
            "class" => {
                self.add_all(&[path.into()])?;
                // What javac made of one source belongs together.
                let nested = glob::Pattern::escape(&path.with_extension("").to_string_lossy()) + "$*.class";
                self.add_all(&glob::glob(&nested).map_err(about(path))?.flatten().collect::<Vec<_>>())?;
                let source = path.with_extension("java");
                if source.is_file() {
                    self.sources.add(&source, None);
                }
                Ok(())
            }
            _ => {
                Err(format!("{}: expected a .java, .class or .jar file, a folder or a task definition", path.display()))
            }
        }
    }

    /// Adds what a project's classes need to run and to be quoted.
    fn add_context(&mut self, project: &Project) -> Result<()> {
        for folder in &project.sources {
            walk(folder, &["java"])?.iter().for_each(|source| self.sources.add(source, None));
        }
        self.add_all(&project.libraries)
    }

    /// Adds a class path as `java` reads it: jars, folders and `folder/*`, with `:` between them.
    pub fn add_classpath(&mut self, classpath: &str) -> Result<()> {
        for entry in classpath.trim().split(':').filter(|entry| !entry.is_empty()).map(Path::new) {
            match entry.parent().filter(|_| entry.ends_with("*")) {
                Some(folder) => self.add_all(&jars_in(&Path::new(".").join(folder)))?,
                None => self.add_library(entry)?,
            }
        }
        Ok(())
    }

    /// Adds a jar, or a folder as a jar: classes in jars are loaded on demand, and do not count as the program's own.
    pub fn add_library(&mut self, path: &Path) -> Result<()> {
        if !path.metadata().map_err(about(path))?.is_dir() {
            return match extension(path).as_str() {
                "jar" => self.add_all(&[path.into()]),
                _ => Err(format!("{}: a class path holds jars and folders", path.display())),
            };
        }
        let mut jar = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let stored = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for class in walk(path, &["class"])? {
            let name = class.strip_prefix(path).map_err(about(&class))?.to_string_lossy();
            jar.start_file(name, stored).map_err(about(&class))?;
            jar.write_all(&std::fs::read(&class).map_err(about(&class))?).map_err(about(&class))?;
        }
        let name = format!("{}/classes-{}.jar", job_name(path), self.program.files.len());
        self.push(name.trim_start_matches('/').into(), jar.finish().map_err(about(path))?.into_inner());
        Ok(())
    }

    fn add_all(&mut self, paths: &[PathBuf]) -> Result<()> {
        paths
            .iter()
            .try_for_each(|path| std::fs::read(path).map(|bytes| self.add_contents(path, bytes)).map_err(about(path)))
    }

    /// Adds the file at `path` with these contents, unless it was added before.
    pub fn add_contents(&mut self, path: &Path, bytes: Vec<u8>) {
        if self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.into())) {
            if extension(path) == "java" {
                self.sources.add(path, Some(bytes.clone()));
            }
            self.push(job_name(&path.with_extension(extension(path))), bytes);
        }
    }

    fn push(&mut self, name: String, bytes: Vec<u8>) {
        self.program.files.push(api::File { name, content: Some(Content::Data(bytes)), display_only: false });
    }
}

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// The files beneath `folder` with one of these extensions, in order, but for hidden ones.
pub fn walk(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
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
        if entry.file_type().is_file() && extensions.contains(&extension(entry.path()).as_str()) {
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
