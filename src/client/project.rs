//! Where Maven and Gradle keep a project's files. Their builds are code, so they are never run.

use std::path::{Path, PathBuf};

use super::files::jars_in;

const BUILD_FILES: &[&str] = &["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const MAVEN_CLASSES: &[&str] = &["target/classes"];
const GRADLE_CLASSES: &[&str] =
    &["build/classes/java/main", "build/classes/kotlin/main", "build/classes/scala/main", "build/classes/groovy/main"];
const SOURCE_FOLDERS: &[&str] = &["src/main/java"];
/// Maven copies resources to the classes.
const RESOURCE_FOLDERS: &[&str] = &["build/resources/main"];
const TEST_OUTPUTS: &[&str] =
    &["target/test-classes", "build/classes/java/test", "build/classes/kotlin/test", "build/resources/test"];
const TEST_SOURCES: &[&str] = &["src/test/java"];
const LIBRARY_FOLDERS: &[&str] = &["target/dependency", "target/lib", "build/dependencies", "lib", "libs"];
const MODULE_DEPTH: usize = 4;

/// A project with its modules.
#[derive(Default)]
pub struct Project {
    pub classes: Vec<PathBuf>,
    pub sources: Vec<PathBuf>,
    pub resources: Vec<PathBuf>,
    /// The classes and resources of its tests.
    pub test_outputs: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    /// Jars.
    pub libraries: Vec<PathBuf>,
    /// The modules that have sources and no classes.
    pub unbuilt: Vec<PathBuf>,
}

impl Project {
    pub fn at(root: &Path) -> Option<Self> {
        if !has_build_file(root) {
            return None;
        }
        let may_be_module = |entry: &walkdir::DirEntry| {
            let name = entry.file_name().to_string_lossy();
            let other =
                name.starts_with('.') || matches!(&*name, "src" | "target" | "build" | "buildSrc" | "node_modules");
            entry.depth() == 0 || entry.file_type().is_dir() && !other
        };
        let mut project = Self::default();
        let folders = walkdir::WalkDir::new(root).max_depth(MODULE_DEPTH).sort_by_file_name().into_iter();
        for module in folders.filter_entry(may_be_module).flatten().map(walkdir::DirEntry::into_path) {
            let existing = |folders: &[&str]| -> Vec<PathBuf> {
                folders.iter().map(|folder| module.join(folder)).filter(|folder| folder.is_dir()).collect()
            };
            let classes = [MAVEN_CLASSES, GRADLE_CLASSES].map(existing).into_iter().find(|found| !found.is_empty());
            let sources = existing(SOURCE_FOLDERS);
            if classes.is_none() && !sources.is_empty() {
                project.unbuilt.push(module.clone());
            }
            project.classes.extend(classes.unwrap_or_default());
            project.sources.extend(sources);
            project.resources.extend(existing(RESOURCE_FOLDERS));
            project.test_outputs.extend(existing(TEST_OUTPUTS));
            project.test_sources.extend(existing(TEST_SOURCES));
            if has_build_file(&module) {
                project.libraries.extend(existing(LIBRARY_FOLDERS).iter().flat_map(|folder| jars_in(folder)));
            }
        }
        Some(project)
    }

    /// The innermost project that holds `path`.
    pub fn around(path: &Path) -> Option<Self> {
        std::path::absolute(path).ok()?.ancestors().skip(1).find_map(Self::at)
    }
}

pub(super) fn has_build_file(folder: &Path) -> bool {
    BUILD_FILES.iter().any(|name| folder.join(name).is_file())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_modules_of_a_gradle_build() {
        let root = tempfile::tempdir().unwrap();
        let path = |name: &str| root.path().join(name);
        for file in [
            "settings.gradle.kts",
            "libs/vendor.jar",
            "gradle/wrapper/gradle-wrapper.jar",
            "buildSrc/build/classes/java/main/Plugin.class",
            "apps/web/build/classes/java/main/Web.class",
            "apps/web/build/classes/java/test/WebTest.class",
            "apps/web/src/main/java/Web.java",
        ] {
            std::fs::create_dir_all(path(file).parent().unwrap()).unwrap();
            std::fs::write(path(file), "").unwrap();
        }
        let project = Project::around(&path("apps/web/src/main/java/Web.java")).unwrap();
        assert_eq!(project.classes, [path("apps/web/build/classes/java/main")]);
        assert_eq!(project.sources, [path("apps/web/src/main/java")]);
        assert_eq!(project.libraries, [path("libs/vendor.jar")]);
    }
}
