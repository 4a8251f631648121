//! The files beside a folder's classes, which a program may load as resources. They travel in a jar.

use std::path::{Path, PathBuf};

use super::files::{extension, walk_where};
use super::{Result, about, config};
use crate::report::baseline::Baseline;

const CODE: [&str; 4] = ["java", "class", "jar", "war"];
/// A folder with more than this is probably no class folder.
const MOST_BYTES: u64 = 32 << 20;

/// A folder of sources has none: a build decides what becomes of the files beside them.
pub fn of(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<PathBuf>> {
    let mut files = walk_where(folder, |_| true)?;
    let has = |wanted: &str| files.iter().any(|file| extension(file) == wanted);
    if !has("class") && CODE.into_iter().any(has) {
        return Ok(Vec::new());
    }
    let is_cuppers = |file: &Path| [config::FILE, Baseline::FILE].iter().any(|name| file.ends_with(name));
    files.retain(|file| !CODE.contains(&extension(file).as_str()) && !is_cuppers(file));
    if files.iter().filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum::<u64>() > MOST_BYTES {
        let (folder, most) = (folder.display(), MOST_BYTES >> 20);
        warnings.push(format!("skipped the resources in {folder}, which exceed {most} MiB; pass them in a jar"));
        files.clear();
    }
    Ok(files)
}

pub fn pack(folder: &Path, files: &[PathBuf]) -> Result<Vec<u8>> {
    let read = |file: &PathBuf| {
        let name = file.strip_prefix(folder).map_err(about(file))?.to_string_lossy().into_owned();
        Ok((name, std::fs::read(file).map_err(about(file))?))
    };
    crate::program::pack(files.iter().map(read).collect::<Result<_>>()?).map_err(about(folder))
}
