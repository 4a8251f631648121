//! Holds a job to its limits in the middle of a step.
//!
//! Strategies look at their limits between steps, but the program chooses how large a step is. So any charge to the
//! [meter](super::meter) may unwind the stack up to [`enforce`]. What the step was changing is then in no known state
//! and must be thrown away. For the same reason, code that changes what jobs share runs `unmetered`.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use super::memory::{self, Share, Shortage};
use super::{Deadline, Work, meter};

/// How long a step may go on past the deadline. One that ends by itself leaves a better reason than "the time ran out".
const GRACE: Duration = Duration::from_millis(150);
/// The limits are checked at least this often.
const INTERVAL: Work = Work::millis(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exceeded {
    /// The deadline, or the effort.
    Budget,
    Memory(Shortage),
}

pub struct Limits {
    pub deadline: Deadline,
    /// The reading of the meter beyond which no step goes on.
    pub last_reading: Work,
    /// What the work allocates is booked here.
    pub memory: Arc<Share>,
}

struct InForce {
    limits: Limits,
    /// When the deadline was first seen to have passed.
    late_since: Option<Instant>,
}

static TICKS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static IN_FORCE: RefCell<Option<InForce>> = const { RefCell::new(None) };
    static NEXT_CHECK: Cell<Work> = const { Cell::new(Work::UNLIMITED) };
    static TICKS_SEEN: Cell<u32> = const { Cell::new(0) };
}

/// Does `work`, unless it exceeds a limit. Calls do not nest.
pub fn enforce<T>(limits: Limits, work: impl FnOnce() -> T) -> Result<T, Exceeded> {
    let share = limits.memory.clone();
    IN_FORCE.set(Some(InForce { limits, late_since: None }));
    check_soon();
    let result = share.count(|| catch_unwind(AssertUnwindSafe(work)));
    IN_FORCE.take();
    result.map_err(|payload| *payload.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
}

pub(super) fn suspended<T>(action: impl FnOnce() -> T) -> T {
    let (in_force, next_check) = (IN_FORCE.take(), NEXT_CHECK.get());
    let result = memory::uncounted(action);
    IN_FORCE.set(in_force);
    NEXT_CHECK.set(next_check);
    result
}

/// Ends the work under way on this thread, as if it had exceeded the limit itself.
pub fn exceed(limit: Exceeded) -> ! {
    // Destructors must not unwind again.
    IN_FORCE.take();
    resume_unwind(Box::new(limit))
}

/// The memory limit of the job that this thread works for.
pub fn memory() -> usize {
    IN_FORCE.with_borrow(|it| it.as_ref().map_or(usize::MAX, |it| it.limits.memory.job_limit()))
}

/// Has every thread check its limits at its next charge, since a step may take much longer than it is charged.
pub fn tick() {
    TICKS.fetch_add(1, Ordering::Relaxed);
}

#[inline]
pub(super) fn check_soon() {
    NEXT_CHECK.set(Work::ZERO);
}

#[inline]
pub(super) fn is_due(reading: Work) -> bool {
    reading > NEXT_CHECK.get() || TICKS.load(Ordering::Relaxed) != TICKS_SEEN.get()
}

/// `wanted` bytes are about to be allocated.
#[cold]
pub(super) fn check(wanted: u64) {
    TICKS_SEEN.set(TICKS.load(Ordering::Relaxed));
    NEXT_CHECK.set(meter::reading() + INTERVAL);
    match IN_FORCE.with_borrow_mut(|it| it.as_mut().map(|it| it.exceeded(wanted))) {
        None => memory::forget(),
        Some(Some(limit)) if !std::thread::panicking() => exceed(limit),
        Some(_) => {}
    }
}

impl InForce {
    fn exceeded(&mut self, wanted: u64) -> Option<Exceeded> {
        let Limits { deadline, last_reading, memory } = &self.limits;
        NEXT_CHECK.set(NEXT_CHECK.get().min(*last_reading));
        memory.book();
        if let Some(shortage) = memory.shortage(wanted) {
            return Some(Exceeded::Memory(shortage));
        }
        let is_late = deadline.passed() && self.late_since.get_or_insert_with(Instant::now).elapsed() > GRACE;
        (is_late || meter::reading() > *last_reading).then_some(Exceeded::Budget)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::job::Cancel;
    use crate::job::memory::{Account, Pool};

    const MIB: u64 = 1 << 20;

    fn unhurried(account: &Arc<Account>) -> Limits {
        let deadline = Deadline { at: Instant::now() + Duration::from_secs(3600), cancel: Cancel::default() };
        Limits { deadline, last_reading: Work::UNLIMITED, memory: account.share() }
    }

    /// Allocates without telling the meter how much.
    fn hoard(kept: &mut Vec<Vec<u8>>, mebibytes: usize) {
        for _ in 0..mebibytes {
            kept.push(vec![0; MIB as usize]);
            meter::charge(Work(1));
        }
    }

    #[test]
    fn an_endless_step_ends_with_its_work_or_its_job() {
        let account = Pool::new(u64::MAX).account(u64::MAX);
        let endless = || loop {
            meter::charge(Work(1000));
        };
        let last_reading = meter::reading() + Work(1_000_000);
        assert_eq!(enforce(Limits { last_reading, ..unhurried(&account) }, endless), Err::<(), _>(Exceeded::Budget));
        assert_eq!(meter::reading(), last_reading + Work(1000));

        let limits = unhurried(&account);
        limits.deadline.cancel.cancel();
        assert_eq!(enforce(limits, endless), Err::<(), _>(Exceeded::Budget));
    }

    #[test]
    fn memory_counts_while_it_is_held() {
        let (account, mut kept) = (Pool::new(u64::MAX).account(10 * MIB), Vec::new());
        assert_eq!(enforce(unhurried(&account), || (0..20).for_each(|_| hoard(&mut Vec::new(), 5))), Ok(()));
        let too_much = Err(Exceeded::Memory(Shortage::Job));
        assert_eq!(enforce(unhurried(&account), || hoard(&mut kept, 100)), too_much);
        assert_eq!(kept.len(), 10);
        assert_eq!(enforce(unhurried(&account), || meter::allocate::<u8>(11 << 20)), too_much);
    }

    #[test]
    fn a_full_server_ends_its_large_jobs_only() {
        let (pool, mut kept) = (Pool::new(20 * MIB), Vec::new());
        let (large, small) = (unhurried(&pool.account(u64::MAX)), unhurried(&pool.account(u64::MAX)));
        let held = large.memory.clone();
        assert_eq!(enforce(large, || hoard(&mut kept, 100)), Err(Exceeded::Memory(Shortage::Server)));
        assert_eq!(enforce(small, || hoard(&mut kept, 5)), Ok(()));
        drop(held);
        assert_eq!(enforce(unhurried(&pool.account(u64::MAX)), || hoard(&mut kept, 15)), Ok(()));
    }

    #[test]
    fn shared_work_is_not_cut_short() {
        let account = Pool::new(u64::MAX).account(MIB);
        assert_eq!(enforce(unhurried(&account), || meter::unmetered(|| hoard(&mut Vec::new(), 5))), Ok(()));
    }
}
