//! The store's file on its disk: the lock, the space that is held back, damage, and backups.

use std::fs::{File, TryLockError};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, InterruptHandle, OpenFlags};
use tokio_util::sync::CancellationToken;

use super::schema::{self, Sharing};
use super::{Error, Result};

/// Even a deletion is first written to the log. This is enough for a step of the sweep.
const HELD_BYTES: u64 = 16 << 20;
/// With less than this free, a write that failed did so for want of space.
const FULL_BYTES: u64 = 1 << 20;

pub struct Disk {
    file: PathBuf,
    /// Keeps other servers out, but not a backup.
    lock: Option<File>,
}

impl Disk {
    /// Opens the store even on a full disk, so that jobs can be read and deleted.
    pub fn open(file: &Path) -> Result<(Self, Connection)> {
        let disk = Self { file: file.into(), lock: lock(folder_of(file))? };
        let open = |sharing| schema::open(Some(file), schema::MIGRATIONS, sharing);
        let sharing = if disk.lock.is_some() { Sharing::Readers } else { Sharing::None };
        let connection = match open(sharing) {
            Err(Error::Full(_)) if disk.release_space() => open(sharing),
            opened => opened,
        };
        let connection = match connection {
            // Sharing takes a file of its own.
            Err(Error::Full(_)) => open(Sharing::None),
            opened => opened,
        };
        Ok((disk, connection?))
    }

    pub fn free_bytes(&self) -> Option<u64> {
        let path = std::ffi::CString::new(folder_of(&self.file).as_os_str().as_encoded_bytes()).ok()?;
        let mut disk = std::mem::MaybeUninit::uninit();
        // SAFETY: `path` is a C string, and statvfs fills `disk` when it returns zero.
        let disk = unsafe { (libc::statvfs(path.as_ptr(), disk.as_mut_ptr()) == 0).then(|| disk.assume_init()) }?;
        Some(disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    pub fn is_full(&self) -> bool {
        self.free_bytes().is_some_and(|free| free < FULL_BYTES)
    }

    fn held(&self) -> PathBuf {
        self.file.with_extension("reserve")
    }

    /// Takes space for the day when something else fills the disk, if `spared` bytes are then still free.
    pub fn hold_space(&self, spared: u64) {
        let is_held = self.held().metadata().is_ok_and(|file| file.len() == HELD_BYTES);
        if is_held || self.free_bytes().is_none_or(|free| free < spared + 2 * HELD_BYTES) {
            return;
        }
        let Ok(file) = File::create(self.held()) else { return };
        // SAFETY: the call takes plain integers, and the descriptor is open.
        if unsafe { libc::posix_fallocate(file.as_raw_fd(), 0, HELD_BYTES as libc::off_t) } != 0 {
            self.release_space();
        }
    }

    /// Returns whether any was held.
    pub fn release_space(&self) -> bool {
        std::fs::remove_file(self.held()).is_ok()
    }

    /// Reads the whole store beside the server's work, to find damage before a client does.
    pub fn check(&self, damaged: CancellationToken) -> Option<Check> {
        let connection = open_beside(&self.file).ok()?;
        let interrupt = connection.get_interrupt_handle();
        let thread = std::thread::spawn(move || {
            match connection.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)) {
                Ok(finding) if finding != "ok" => report_damage(&damaged, &finding),
                Err(error) if is_damage(&error) => report_damage(&damaged, &error.to_string()),
                _ => {}
            }
        });
        Some(Check { interrupt, thread })
    }
}

pub struct Check {
    interrupt: InterruptHandle,
    thread: JoinHandle<()>,
}

impl Check {
    pub fn stop(self) {
        self.interrupt.interrupt();
        let _ = self.thread.join();
    }
}

pub fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

pub const AFTER_DAMAGE: &str = "stop the server, and put a backup in place of jobs.sqlite or move that file away";

pub fn report_damage(damaged: &CancellationToken, finding: &str) {
    if !damaged.is_cancelled() {
        tracing::error!("the job store is damaged ({finding}); {AFTER_DAMAGE}");
        damaged.cancel();
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref())
}

/// Locks the folder, which takes no space. `None` on a file system that cannot.
fn lock(folder: &Path) -> Result<Option<File>> {
    let (Ok(folder), began) = (File::open(folder), Instant::now()) else { return Ok(None) };
    loop {
        match folder.try_lock() {
            Ok(()) => return Ok(Some(folder)),
            Err(TryLockError::Error(_)) => return Ok(None),
            Err(TryLockError::WouldBlock) if began.elapsed() > schema::LOCK_PATIENCE => return Err(Error::Locked),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
        }
    }
}

fn open_beside(file: &Path) -> rusqlite::Result<Connection> {
    let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    connection.busy_timeout(schema::LOCK_PATIENCE)?;
    Ok(connection)
}

/// Copies the store as it is at one moment, whether or not a server is using it. The error is fit to show to the user.
pub fn back_up(file: &Path, copy: &Path) -> std::result::Result<(), String> {
    if !file.exists() {
        return Err(format!("there is no {}; name the server's folder with --data-dir", file.display()));
    }
    if copy.exists() {
        return Err(format!("{} exists; name a new file", copy.display()));
    }
    let write = || -> std::result::Result<(), Box<dyn std::error::Error>> {
        let partial = tempfile::NamedTempFile::new_in(folder_of(copy))?;
        let name = partial.path().to_str().ok_or("its path is not UTF-8")?;
        open_beside(file)?.execute("VACUUM INTO ?", [name])?;
        partial.as_file().sync_all()?;
        partial.persist_noclobber(copy)?;
        Ok(File::open(folder_of(copy))?.sync_all()?)
    };
    write().map_err(|error| format!("cannot copy {} to {}: {error}", file.display(), copy.display()))
}
