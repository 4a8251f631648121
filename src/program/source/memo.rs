//! What has been read from files that many jobs share, so that a job's cost does not grow with its program's bytes.

use std::sync::{Arc, LazyLock, OnceLock, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::job::{File, meter};
use crate::program::Parsed;
use crate::program::classfile::ClassFile;

/// Files that are gone are forgotten whenever this many bytes of new ones have come.
const BYTES_BETWEEN_PURGES: usize = 4 << 20;

struct Memo {
    /// Keeps the address from being given to other bytes.
    bytes: Weak<[u8]>,
    digest: OnceLock<blake3::Hash>,
    class: OnceLock<Parsed<String>>,
}

#[derive(Default)]
struct Memos {
    by_address: FxHashMap<usize, Arc<Memo>>,
    new_bytes: usize,
}

static MEMOS: LazyLock<Mutex<Memos>> = LazyLock::new(Mutex::default);

impl Memos {
    fn purge(&mut self) {
        self.by_address.retain(|_, memo| memo.bytes.strong_count() > 0);
        self.new_bytes = 0;
    }
}

fn recall<T>(file: &File, read: impl FnOnce(&Memo) -> T) -> T {
    meter::unmetered(|| {
        let (mut memos, address) = (MEMOS.lock(), file.bytes.as_ptr().addr());
        if memos.new_bytes > BYTES_BETWEEN_PURGES {
            memos.purge();
        }
        let Memos { by_address, new_bytes } = &mut *memos;
        let memo = by_address.entry(address).or_insert_with(|| {
            *new_bytes += file.bytes.len();
            Arc::new(Memo { bytes: Arc::downgrade(&file.bytes), digest: OnceLock::new(), class: OnceLock::new() })
        });
        let memo = memo.clone();
        drop(memos);
        read(&memo)
    })
}

/// Of the file's bytes.
pub fn digest_of(file: &File) -> blake3::Hash {
    recall(file, |memo| *memo.digest.get_or_init(|| blake3::hash(&file.bytes)))
}

/// The name that a class file declares.
pub(super) fn class_in(file: &File) -> Parsed<String> {
    recall(file, |memo| memo.class.get_or_init(|| Ok(ClassFile::parse(file.bytes.clone())?.1.name)).clone())
}

/// Frees the memory of files that nothing holds any more.
pub fn forget_unused_files() {
    MEMOS.lock().purge();
}
