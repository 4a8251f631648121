//! The one folder in which a replay may write: a working folder with the witness's files, and one for temporary files.

use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use crate::job::{Setting, SettingKind};

pub struct Scratch(TempDir);

impl Scratch {
    /// `None` if the run has looked at a path outside its working folder, which cannot be given to it.
    pub fn holding(settings: &[Setting]) -> Option<Self> {
        let scratch = Self(TempDir::with_prefix("cupper-replay-").ok()?);
        [scratch.working(), scratch.temporary()].iter().try_for_each(std::fs::create_dir).ok()?;
        for Setting { kind, name, value, .. } in settings {
            let is_inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
            let path = scratch.working().join(name);
            match (kind, value) {
                (SettingKind::Environment | SettingKind::SystemProperty, _) => {}
                _ if !is_inside => return None,
                (_, None) => {}
                (SettingKind::Folder, Some(_)) => std::fs::create_dir(path).ok()?,
                (SettingKind::File, Some(units)) => {
                    let bytes: Vec<u8> = units.iter().map(|&unit| unit as u8).collect();
                    std::fs::write(path, bytes).ok()?
                }
            }
        }
        Some(scratch)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn working(&self) -> PathBuf {
        self.root().join("work")
    }

    pub fn temporary(&self) -> PathBuf {
        self.root().join("tmp")
    }
}
