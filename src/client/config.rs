//! `cupper.toml`, which holds a project's settings for `check`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::project::has_build_file;
use super::{Result, read_text};

pub(super) const FILE: &str = "cupper.toml";
const KEYS: [&str; 10] =
    ["include", "exclude", "budget", "strict", "baseline", "classpath", "allow", "stub", "nullable", "encoding"];

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Config {
    /// Where the file is, or would be. Its paths start from here.
    #[serde(skip)]
    pub folder: PathBuf,
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    pub budget: Option<f64>,
    pub strict: bool,
    pub baseline: Option<PathBuf>,
    pub classpath: Vec<String>,
    pub allow: Vec<String>,
    pub stub: Vec<String>,
    pub nullable: bool,
    pub encoding: Option<String>,
}

impl Config {
    /// The settings for what lies at `path`. Their folder is the nearest that has the file or a build file, or else
    /// `path` itself; for a jar or another file, it is the current one.
    pub fn find(path: &Path) -> Result<Self> {
        let start = if path.is_dir() { path } else { Path::new(".") };
        let is_root = |folder: &&Path| folder.join(FILE).is_file() || has_build_file(folder);
        let real = start.canonicalize().unwrap_or_else(|_| start.into());
        let root = real.ancestors().find(is_root).unwrap_or(&real);
        let folder = root.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(root).to_owned();
        let file = folder.join(FILE);
        let config = if file.is_file() { Self::parse(&read_text(&file)?) } else { Ok(Self::default()) };
        Ok(Self { folder, ..config.map_err(|error| format!("{}: {}", file.display(), error.trim_end()))? })
    }

    fn parse(text: &str) -> Result<Self> {
        let table: toml::Table = text.parse().map_err(|error: toml::de::Error| error.to_string())?;
        if let Some(key) = table.keys().find(|key| !KEYS.contains(&key.as_str())) {
            let likeness = |known: &&str| strsim::jaro_winkler(&key.to_lowercase(), known);
            let nearest = KEYS.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            return Err(match nearest.filter(|known| likeness(known) > 0.75) {
                Some(meant) => format!("there is no setting {key:?}; did you mean {meant:?}?"),
                None => format!("there is no setting {key:?}; there are {}", KEYS.join(", ")),
            });
        }
        let config: Self = toml::from_str(text).map_err(|error| error.to_string())?;
        if config.budget.is_some_and(|budget| !budget.is_finite() || budget <= 0.0) {
            return Err("the budget must be a number of seconds above zero".into());
        }
        Ok(config)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_read() {
        let values = ["['a']", "['b']", "3", "true", "'c'", "['d']", "['e']", "['f']", "true", "'g'"];
        for (key, value) in KEYS.into_iter().zip(values) {
            assert_ne!(Config::parse(&format!("{key} = {value}")).unwrap(), Config::default(), "{key}");
        }
    }

    #[test]
    fn a_mistake_is_named_with_its_remedy() {
        for (text, part) in [
            ("excludes = []", "did you mean \"exclude\""),
            ("Buget = 3", "did you mean \"budget\""),
            ("[tool]\nx = 1", "there are include, exclude"),
            ("\nstub = 'a'", "line 2"),
            ("budget = 0", "above zero"),
        ] {
            let error = Config::parse(text).unwrap_err();
            assert!(error.contains(part), "{error}");
        }
    }
}
