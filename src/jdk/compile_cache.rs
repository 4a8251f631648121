//! Compiled classes by the digest of what they were compiled from, in memory and on disk.
//!
//! The disk is only ever a shortcut: an entry that cannot be read or written is a miss.

use std::collections::{HashMap, VecDeque};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use blake3::Hash;
use parking_lot::Mutex;

use crate::job::File;

const MEMORY_BYTES: usize = 32 << 20;

#[derive(Default)]
struct Memory {
    entries: HashMap<Hash, Vec<File>>,
    oldest_first: VecDeque<Hash>,
    bytes: usize,
}

pub struct CompileCache {
    memory: Mutex<Memory>,
    folder: Option<PathBuf>,
    disk_bytes: u64,
    /// What may be written before the folder is measured again.
    allowance: AtomicU64,
}

impl CompileCache {
    pub fn new(folder: Option<PathBuf>, disk_bytes: u64) -> Self {
        Self { memory: Mutex::default(), folder, disk_bytes, allowance: AtomicU64::new(0) }
    }

    pub fn get(&self, key: Hash) -> Option<Vec<File>> {
        if let Some(classes) = self.memory.lock().entries.get(&key) {
            return Some(classes.clone());
        }
        let classes = read(&self.folder.as_ref()?.join(key.to_string()))?;
        self.remember(key, &classes);
        Some(classes)
    }

    pub fn put(&self, key: Hash, classes: &[File]) {
        self.remember(key, classes);
        if let Some(Err(error)) = self.folder.as_ref().map(|folder| self.write(folder, key, classes)) {
            tracing::debug!(%error, "cannot cache compiled classes");
        }
    }

    fn remember(&self, key: Hash, classes: &[File]) {
        let size = |classes: &[File]| classes.iter().map(|class| class.bytes.len()).sum::<usize>();
        let mut memory = self.memory.lock();
        if memory.entries.insert(key, classes.to_vec()).is_none() {
            memory.oldest_first.push_back(key);
            memory.bytes += size(classes);
        }
        while memory.bytes > MEMORY_BYTES
            && let Some(oldest) = memory.oldest_first.pop_front()
        {
            memory.bytes -= size(&memory.entries.remove(&oldest).unwrap_or_default());
        }
    }

    fn write(&self, folder: &Path, key: Hash, classes: &[File]) -> io::Result<()> {
        let pairs: Vec<(&str, &[u8])> = classes.iter().map(|class| (&class.name[..], &class.bytes[..])).collect();
        let body = postcard::to_stdvec(&pairs).map_err(io::Error::other)?;
        std::fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&[blake3::hash(&body).as_bytes(), &body[..]].concat())?;
        file.persist(folder.join(key.to_string()))?;
        let spend = |left: u64| left.checked_sub((blake3::OUT_LEN + body.len()) as u64);
        if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend).is_err() {
            self.allowance.store(self.disk_bytes / 4, Ordering::Relaxed);
            trim(folder, self.disk_bytes / 4 * 3)?;
        }
        Ok(())
    }
}

fn read(path: &Path) -> Option<Vec<File>> {
    let bytes = std::fs::read(path).ok()?;
    let (_, body) = bytes.split_first_chunk().filter(|(digest, body)| blake3::hash(body) == **digest)?;
    let pairs: Vec<(String, &[u8])> = postcard::from_bytes(body).ok()?;
    let _ = std::fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(pairs.into_iter().map(|(name, bytes)| File { name, bytes: bytes.into() }).collect())
}

/// Keeps the most recently used entries that fit in `room`.
fn trim(folder: &Path, mut room: u64) -> io::Result<()> {
    let describe = |entry: std::fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len(), entry.path()))
    };
    let mut entries: Vec<_> = std::fs::read_dir(folder)?.flatten().filter_map(describe).collect();
    entries.sort();
    for (_, size, path) in entries.into_iter().rev() {
        match room.checked_sub(size) {
            Some(left) => room = left,
            None => std::fs::remove_file(path)?,
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(number: u8) -> (Hash, Vec<File>) {
        (blake3::hash(&[number]), vec![File { name: "A.class".into(), bytes: vec![number; 1000].into() }])
    }

    #[test]
    fn survives_a_restart_but_not_damage() {
        let folder = tempfile::tempdir().unwrap();
        let open = || CompileCache::new(Some(folder.path().into()), 1 << 20);
        let (key, classes) = entry(7);
        open().put(key, &classes);
        assert_eq!(open().get(key).unwrap()[0].bytes, classes[0].bytes);

        let path = folder.path().join(key.to_string());
        let mut bytes = std::fs::read(&path).unwrap();
        bytes[500] ^= 1;
        std::fs::write(&path, bytes).unwrap();
        assert!(open().get(key).is_none());
    }

    #[test]
    fn stays_within_its_size() {
        let folder = tempfile::tempdir().unwrap();
        let cache = CompileCache::new(Some(folder.path().into()), 20_000);
        for (key, classes) in (0..100).map(entry) {
            cache.put(key, &classes);
            let files = std::fs::read_dir(folder.path()).unwrap();
            let size: u64 = files.map(|file| file.unwrap().metadata().unwrap().len()).sum();
            assert!((1000..=20_000).contains(&size), "{size}");
        }
    }
}
