//! Counts the memory that jobs really hold, by counting what their threads allocate and free.
//!
//! A server's [`Pool`] has an [`Account`] for each job, and that a [`Share`] for each of the job's parts that can be
//! given up by itself. Strategies keep to a job's limit by estimates, which repeat; this count is the backstop.

use std::alloc::{GlobalAlloc, Layout};
use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI64};

use mimalloc::MiMalloc;

use super::limits;

/// A thread is checked once it has allocated this much that is not yet booked.
pub(super) const UNBOOKED_BYTES: i64 = 256 << 10;
/// Giving memory back costs the next job page faults, so it is done only after a job that held this much.
const LARGE_JOB: i64 = 16 << 20;
/// A freed block of this size is seldom used again, as what outgrew it goes on growing.
const LARGE_BLOCK: usize = 256 << 10;
/// Such blocks are given back once they come to one in this many bytes of the job's limit.
const MOST_FREED: i64 = 8;
/// A job over its limit gives up a part that holds at least one in this many of its bytes.
const LARGE_SHARE: i64 = 4;

/// Whose limit is exceeded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortage {
    Job,
    Server,
}

/// The memory of all of a server's jobs.
pub struct Pool {
    limit: i64,
    used: AtomicI64,
    jobs: AtomicI64,
}

pub struct Account {
    pool: Arc<Pool>,
    limit: i64,
    used: AtomicI64,
    was_large: AtomicBool,
}

pub struct Share {
    account: Arc<Account>,
    used: AtomicI64,
}

fn signed(bytes: u64) -> i64 {
    bytes.try_into().unwrap_or(i64::MAX)
}

impl Pool {
    pub fn new(limit: u64) -> Arc<Self> {
        Arc::new(Self { limit: signed(limit), used: AtomicI64::new(0), jobs: AtomicI64::new(0) })
    }

    pub fn account(self: &Arc<Self>, limit: u64) -> Arc<Account> {
        self.jobs.fetch_add(1, Relaxed);
        let (used, was_large) = Default::default();
        Arc::new(Account { pool: self.clone(), limit: signed(limit), used, was_large })
    }
}

impl Account {
    pub fn share(self: &Arc<Self>) -> Arc<Share> {
        Arc::new(Share { account: self.clone(), used: AtomicI64::new(0) })
    }

    fn add(&self, bytes: i64) {
        self.pool.used.fetch_add(bytes, Relaxed);
        if self.used.fetch_add(bytes, Relaxed) + bytes > LARGE_JOB {
            self.was_large.store(true, Relaxed);
        }
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.pool.jobs.fetch_sub(1, Relaxed);
        if *self.was_large.get_mut() {
            give_back();
        }
    }
}

impl Share {
    pub fn account(&self) -> &Arc<Account> {
        &self.account
    }

    /// Books what `action` allocates and frees.
    pub fn count<T>(&self, action: impl FnOnce() -> T) -> T {
        forget();
        let result = action();
        self.book();
        result
    }

    pub(super) fn job_limit(&self) -> usize {
        self.account.limit as usize
    }

    /// Takes on what this thread has allocated, less what it has freed, since that was last booked or forgotten.
    pub(super) fn book(&self) {
        let bytes = UNBOOKED.take();
        self.used.fetch_add(bytes, Relaxed);
        self.account.add(bytes);
        if FREED.get() > self.account.limit / MOST_FREED {
            give_back();
        }
    }

    /// Why this share cannot have so many bytes more. A limit is held against those who have most: a small job is not
    /// ended for another's greed.
    pub(super) fn shortage(&self, wanted: u64) -> Option<Shortage> {
        let (account, pool) = (&self.account, &self.account.pool);
        let [own, job, all] =
            [&self.used, &account.used, &pool.used].map(|it| it.load(Relaxed).saturating_add(signed(wanted)));
        if own < job / LARGE_SHARE {
            None
        } else if job > account.limit {
            Some(Shortage::Job)
        } else {
            (all > pool.limit && job >= all / pool.jobs.load(Relaxed)).then_some(Shortage::Server)
        }
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.account.add(-*self.used.get_mut());
    }
}

/// Returns freed memory to the system, which the allocator does by itself only after seconds, and only while it
/// is in use.
pub fn give_back() {
    FREED.set(0);
    // SAFETY: neither call has preconditions.
    unsafe {
        // By default one live block keeps 2 MiB.
        mimalloc::sys::mi_option_set(mimalloc::sys::mi_option_arena_purge_min_size, 64);
        mimalloc::sys::mi_collect(true);
    }
}

pub fn resident_bytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next())?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}

/// What this thread has allocated so far is no job's.
pub(super) fn forget() {
    UNBOOKED.set(0);
}

pub(super) fn uncounted<T>(action: impl FnOnce() -> T) -> T {
    let before = UNBOOKED.take();
    let result = action();
    UNBOOKED.set(before);
    result
}

thread_local! {
    static UNBOOKED: Cell<i64> = const { Cell::new(0) };
    /// The bytes of the large blocks that were freed since memory was last given back.
    static FREED: Cell<i64> = const { Cell::new(0) };
}

#[inline]
fn allocated(bytes: usize) {
    UNBOOKED.set(UNBOOKED.get() + bytes as i64);
    if UNBOOKED.get() > UNBOOKED_BYTES {
        limits::check_soon();
    }
}

#[inline]
fn freed(bytes: usize) {
    UNBOOKED.set(UNBOOKED.get() - bytes as i64);
    if bytes >= LARGE_BLOCK {
        FREED.set(FREED.get() + bytes as i64);
    }
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes to mimalloc unchanged, and counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocated(layout.size());
        unsafe { MiMalloc.alloc(layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        allocated(layout.size());
        unsafe { MiMalloc.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        freed(layout.size());
        unsafe { MiMalloc.dealloc(block, layout) }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        freed(layout.size());
        allocated(size);
        unsafe { MiMalloc.realloc(block, layout, size) }
    }
}
