//! A folder of files that stays within a size, and that several processes may share.
//!
//! It is only ever a shortcut: an entry that cannot be read or written is a miss.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

pub struct DiskCache {
    folder: PathBuf,
    most_bytes: u64,
    /// What may be written before the folder is measured again.
    allowance: AtomicU64,
}

impl DiskCache {
    pub fn new(folder: PathBuf, most_bytes: u64) -> Self {
        Self { folder, most_bytes, allowance: AtomicU64::new(0) }
    }

    pub fn get(&self, name: &str) -> Option<Vec<u8>> {
        let mut file = std::fs::File::open(self.folder.join(name)).ok()?;
        let (mut digest, mut body) = ([0; blake3::OUT_LEN], Vec::new());
        file.read_exact(&mut digest).and_then(|()| file.read_to_end(&mut body)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        (blake3::hash(&body) == digest).then_some(body)
    }

    pub fn put(&self, name: &str, body: &[u8]) {
        if let Err(error) = self.write(name, body) {
            tracing::debug!(%error, "cannot write to the cache in {}", self.folder.display());
        }
    }

    fn write(&self, name: &str, body: &[u8]) -> io::Result<()> {
        std::fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(blake3::hash(body).as_bytes())?;
        file.write_all(body)?;
        file.persist(self.folder.join(name))?;
        let spend = |left: u64| left.checked_sub((blake3::OUT_LEN + body.len()) as u64);
        if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_err() {
            self.allowance.store(self.most_bytes / 4, Ordering::Relaxed);
            self.trim(self.most_bytes / 4 * 3)?;
        }
        Ok(())
    }

    /// Keeps the most recently used entries that fit in `room`.
    fn trim(&self, mut room: u64) -> io::Result<()> {
        let describe = |entry: std::fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut entries: Vec<_> = std::fs::read_dir(&self.folder)?.flatten().filter_map(describe).collect();
        entries.sort();
        for (_, size, path) in entries.into_iter().rev() {
            match room.checked_sub(size) {
                Some(left) => room = left,
                None => std::fs::remove_file(path)?,
            }
        }
        Ok(())
    }
}
