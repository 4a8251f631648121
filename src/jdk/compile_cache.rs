//! Compiled classes by the digest of what they were compiled from, in memory and on disk.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

use blake3::Hash;
use parking_lot::Mutex;

use crate::disk_cache::DiskCache;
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
    disk: Option<DiskCache>,
}

impl CompileCache {
    pub fn new(folder: Option<PathBuf>, disk_bytes: u64) -> Self {
        Self { memory: Mutex::default(), disk: folder.map(|folder| DiskCache::new(folder, disk_bytes)) }
    }

    pub fn get(&self, key: Hash) -> Option<Vec<File>> {
        if let Some(classes) = self.memory.lock().entries.get(&key) {
            return Some(classes.clone());
        }
        let body = self.disk.as_ref()?.get(&key.to_hex())?;
        let pairs: Vec<(String, &[u8])> = postcard::from_bytes(&body).ok()?;
        let classes: Vec<_> = pairs.into_iter().map(|(name, bytes)| File { name, bytes: bytes.into() }).collect();
        self.remember(key, &classes);
        Some(classes)
    }

    pub fn put(&self, key: Hash, classes: &[File]) {
        self.remember(key, classes);
        let pairs: Vec<(&str, &[u8])> = classes.iter().map(|class| (&class.name[..], &class.bytes[..])).collect();
        if let (Some(disk), Ok(body)) = (&self.disk, postcard::to_stdvec(&pairs)) {
            disk.put(&key.to_hex(), &body);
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
