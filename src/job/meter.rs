//! Counts work, which unlike time is the same on every machine and under any load.
//!
//! Each thread has a meter that only goes up. Whatever costs time charges it, and whoever grants work compares two
//! readings. A charge may depend only on the job: not on the clock, and not on what a shared cache holds.
//!
//! Whatever loops or allocates on a size that the program chose charges first, since a charge is also where a job is
//! held to its [limits](super::limits).

use std::cell::{Cell, RefCell};
use std::time::Duration;

use super::{limits, memory};

/// In units of about a nanosecond of one current core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Work(pub u64);

/// What things cost, measured as `docs/performance.md` says.
pub mod cost {
    use super::Work;

    pub const INSTRUCTION: Work = Work(3);
    /// More for a call or a return that stays on the fast path.
    pub const TRANSFER: Work = Work(15);
    /// More for an instruction that leaves the interpreter's fast path.
    pub const GENERAL_STEP: Work = Work(30);
    /// For each 8 bytes of objects that are made or copied.
    pub const HEAP_WORD: Work = Work(3);
    /// To read one element of an array or a string, in a loop of Rust.
    pub const ELEMENT: Work = Work(1);
    pub const FORK: Work = Work(3_000);
    /// To switch to a thread and weigh its turn against the earlier ones.
    pub const TURN: Work = Work(1_500);
    /// To check one access for races.
    pub const ACCESS: Work = Work(80);
    pub const TERM_LOOKUP: Work = Work(60);
    pub const NEW_TERM: Work = Work(250);
    /// To evaluate a term, or to pass it in a walk.
    pub const TERM_VISIT: Work = Work(50);
    pub const QUERY: Work = Work(2_000);
    /// One instruction of the solver's own search.
    pub const SEARCH_STEP: Work = Work(10);
    pub const Z3_CALL: Work = Work(500_000);
    /// One unit of Z3's `rlimit`.
    pub const Z3_STEP: Work = Work(250);
    /// One unit of the static analysis's budget.
    pub const ANALYSIS_STEP: Work = Work(100);
    pub const INDUCTION_STEP: Work = Work(20_000);
    pub const REPLAY: Work = Work::millis(10);
}

impl Work {
    pub const ZERO: Self = Self(0);
    pub const UNLIMITED: Self = Self(u64::MAX);

    pub const fn millis(millis: u64) -> Self {
        Self(millis * 1_000_000)
    }

    /// An effort of 1 is about a second's work.
    pub fn of_effort(effort: f64) -> Self {
        Self((effort * 1e9) as u64)
    }

    pub fn effort(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// What can be done in about this time.
    pub fn of_time(time: Duration) -> Self {
        Self::of_effort(time.as_secs_f64())
    }
}

impl std::ops::Add for Work {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::ops::AddAssign for Work {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stops at zero.
impl std::ops::Sub for Work {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl std::ops::Mul<u64> for Work {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl std::ops::Div<u64> for Work {
    type Output = Self;

    fn div(self, parts: u64) -> Self {
        Self(self.0 / parts)
    }
}

struct Observer {
    step: Work,
    notify: Box<dyn FnMut()>,
}

thread_local! {
    static READING: Cell<Work> = const { Cell::new(Work::ZERO) };
    /// The reading at which the observer is next told.
    static DUE: Cell<Work> = const { Cell::new(Work::UNLIMITED) };
    static OBSERVER: RefCell<Option<Observer>> = const { RefCell::new(None) };
}

#[inline]
pub fn reading() -> Work {
    READING.get()
}

#[inline]
pub fn charge(work: Work) {
    READING.set(reading() + work);
    if reading() > DUE.get() {
        notify();
    }
    if limits::is_due(reading()) {
        limits::check(0);
    }
}

/// Call it before a loop over so many elements.
#[inline]
pub fn scan(elements: usize) {
    charge(cost::ELEMENT * elements as u64);
}

/// Call it before making room for `count` values.
#[inline]
pub fn allocate<T>(count: usize) {
    let bytes = count.saturating_mul(size_of::<T>()) as u64;
    if bytes > memory::UNBOOKED_BYTES as u64 {
        limits::check(bytes);
    }
    charge(cost::HEAP_WORD * (bytes / 8));
}

#[cold]
fn notify() {
    OBSERVER.with_borrow_mut(|observer| {
        if let Some(Observer { step, notify }) = observer {
            DUE.set(reading() + *step);
            notify();
        }
    });
}

/// Has this thread call `notify`, which must charge nothing, after every `step` of work from now on.
pub fn observe(step: Work, notify: impl FnMut() + 'static) {
    OBSERVER.set(Some(Observer { step, notify: Box::new(notify) }));
    DUE.set(reading() + step);
}

/// Does something that is not the same in every run of the job, such as filling a cache that jobs share.
/// No limit cuts it short, and what it allocates is no job's.
pub fn unmetered<T>(action: impl FnOnce() -> T) -> T {
    let (before, due) = (reading(), DUE.replace(Work::UNLIMITED));
    let result = limits::suspended(action);
    READING.set(before);
    DUE.set(due);
    result
}
