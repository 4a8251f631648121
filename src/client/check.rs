//! What `cupper check` and the language server make of a project's settings.

use std::path::{Path, PathBuf};

use super::{CodeOptions, Config, Result, read_text};
use crate::api;
use crate::report::baseline::Baseline;

pub fn read_baseline(path: &Path) -> Result<Baseline> {
    Baseline::parse(&read_text(path)?, path)
}

impl Config {
    /// Where the baseline is, and what it holds. One that a flag or a setting names must exist, unless it `is_written`.
    pub fn load_baseline(&self, flag: Option<PathBuf>, is_written: bool) -> Result<(PathBuf, Baseline)> {
        let named = flag.or_else(|| self.baseline.as_ref().map(|file| self.folder.join(file)));
        let is_needed = named.is_some() && !is_written;
        let file = named.unwrap_or_else(|| self.folder.join(Baseline::FILE));
        let baseline = if is_needed || file.exists() { read_baseline(&file)? } else { Baseline::default() };
        Ok((file, baseline))
    }

    /// A run of `job` with these settings. `code` has been combined with them.
    pub fn run_spec(&self, code: &CodeOptions, job: api::JobSpec) -> api::RunSpec {
        api::RunSpec {
            job: Some(code.apply(job)),
            budget: self.budget,
            include: self.include.clone(),
            exclude: self.exclude.clone(),
            ..api::RunSpec::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_baseline_reads_back_however_it_was_saved_or_merged() {
        let lines = "a.B.code(I)V code 12ab\na.B.does it(int) finding a.E 0f\n";
        let file = tempfile::NamedTempFile::new().unwrap();
        let text = Baseline::parse(lines, file.path()).unwrap().text();
        assert!(text.ends_with(lines), "{text}");
        for saved in [text.clone(), format!("\u{feff}{}", text.replace('\n', " \r\n\r\n")), text.repeat(2)] {
            std::fs::write(&file, saved).unwrap();
            assert_eq!(read_baseline(file.path()).unwrap().text(), text);
        }
        std::fs::write(&file, format!("{text}<<<<<<< HEAD\n")).unwrap();
        assert!(read_baseline(file.path()).unwrap_err().contains(":4: "));
    }
}
