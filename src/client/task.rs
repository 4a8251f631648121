//! SV-COMP's files: task definitions (.yml), sets of them (.set) and properties (.prp).

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::files::{extension, walk};
use super::{Result, about, read_text};
use crate::api::Property;
use crate::report::{PROPERTIES, property_name, specification};

const DEFINITION_EXTENSIONS: &[&str] = &["yml", "yaml"];

/// A property to check.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub property: Property,
    /// The entry that a property file names.
    pub entry: Option<String>,
    /// A task's label: whether the property holds.
    pub expected: Option<bool>,
}

impl Goal {
    pub fn of(property: Property) -> Self {
        Self { property, entry: None, expected: None }
    }

    /// From a property's name or file.
    pub fn parse(name: &str) -> Result<Self> {
        let known = (1..).map_while(|number| Property::try_from(number).ok());
        if let Some(property) = known.clone().find(|&property| property_name(property) == name) {
            return Ok(Self::of(property));
        }
        let path = Path::new(name);
        if extension(path) != "prp" && !path.is_file() {
            return Err(format!("expected {} or a .prp file", known.map(property_name).collect::<Vec<_>>().join(", ")));
        }
        Self::read(path)?.ok_or_else(|| format!("{name}: Cupper does not check this property"))
    }

    /// `None` for a well-formed property that Cupper does not check.
    fn read(path: &Path) -> Result<Option<Self>> {
        let squeeze = |text: &str| text.split_whitespace().collect::<String>();
        let text = squeeze(&read_text(path)?);
        let entry = text.strip_prefix("CHECK(init(").and_then(|rest| rest.split_once("()),LTL("));
        let example = specification(Property::ValidAssert, "Main.main");
        let (entry, _) = entry.ok_or_else(|| format!("{}: expected a property such as {example}", path.display()))?;
        let property = PROPERTIES.into_iter().find(|&property| squeeze(&specification(property, entry)) == text);
        Ok(property.map(|property| Self { entry: Some(entry.into()), ..Self::of(property) }))
    }
}

#[derive(Deserialize)]
struct Definition {
    input_files: Patterns,
    #[serde(default)]
    properties: Vec<Label>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a path or a list of paths")]
enum Patterns {
    One(String),
    Many(Vec<String>),
}

#[derive(Deserialize)]
struct Label {
    property_file: PathBuf,
    expected_verdict: Option<bool>,
}

pub struct Task {
    pub path: PathBuf,
    pub inputs: Vec<PathBuf>,
    /// Without the properties that Cupper does not check.
    pub goals: Vec<Goal>,
}

impl Task {
    pub fn is_definition(path: &Path) -> bool {
        DEFINITION_EXTENSIONS.contains(&extension(path).as_str())
    }

    pub fn read(path: &Path) -> Result<Self> {
        let definition = serde_saphyr::from_str::<Definition>(&read_text(path)?);
        let definition = definition.map_err(|error| {
            format!("{} is not a task definition: {}", path.display(), error.to_string().trim_start_matches("error: "))
        })?;
        let patterns = match definition.input_files {
            Patterns::One(pattern) => vec![pattern],
            Patterns::Many(patterns) => patterns,
        };
        let mut task = Self { path: path.into(), inputs: Vec::new(), goals: Vec::new() };
        for pattern in patterns {
            task.inputs.extend(expand(path, &pattern)?);
        }
        for label in definition.properties {
            let goal = Goal::read(&path.with_file_name("").join(label.property_file)).map_err(about(path))?;
            task.goals.extend(goal.map(|goal| Goal { expected: label.expected_verdict, ..goal }));
        }
        Ok(task)
    }

    /// The tasks of definitions, sets and folders, each once.
    pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut definitions = Vec::new();
        for path in paths {
            if path.metadata().map_err(about(path))?.is_dir() {
                definitions.extend(walk(path, DEFINITION_EXTENSIONS)?);
            } else if extension(path) == "set" {
                for line in read_text(path)?.lines().map(str::trim) {
                    if !line.is_empty() && !line.starts_with('#') {
                        definitions.extend(expand(path, line)?);
                    }
                }
            } else if Self::is_definition(path) {
                definitions.push(path.clone());
            } else {
                return Err(format!("{}: expected a task definition (.yml), a .set file or a folder", path.display()));
            }
        }
        let mut seen = HashSet::new();
        definitions.iter().filter(|path| seen.insert(path.canonicalize().ok())).map(|path| Self::read(path)).collect()
    }
}

/// The paths that a pattern in `file` matches, from that file's folder.
fn expand(file: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let folder = file.with_file_name("");
    if folder.join(pattern).exists() {
        return Ok(vec![folder.join(pattern)]);
    }
    let full = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(pattern);
    let paths: Vec<_> = glob::glob(&full.to_string_lossy()).map_err(about(file))?.flatten().collect();
    if paths.is_empty() { Err(format!("{}: no file matches {pattern}", file.display())) } else { Ok(paths) }
}
