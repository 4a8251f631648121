//! Work that cannot pause, on a thread of its own. A strategy's turn waits until that thread has done the turn's work.
//!
//! In a job with an effort the thread waits between turns, so that nothing depends on how fast it is. Otherwise it runs
//! ahead on any core that is free.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::Context;
use crate::job::limits::{self, Limits};
use crate::job::{Cancel, Deadline, Work, meter};
use crate::program::reliance::{self, Recording};

/// The thread tells of its progress after this much work.
const STEP: Work = Work::millis(2);
/// How often a waiting turn looks whether the job is over.
const TICK: Duration = Duration::from_millis(20);
/// The job's time stands still while it waits for a worker, so the thread is stopped by its owner and not by a clock.
const NEVER: Duration = Duration::from_secs(u32::MAX as u64);

pub struct Background<T> {
    thread: Option<JoinHandle<()>>,
    result: Arc<Mutex<Option<T>>>,
    /// The readings of the thread's meter. The channel closes when the thread ends.
    readings: Receiver<Work>,
    charged: Work,
    /// Lets the thread go on after a reading, if it waits for that.
    resume: Option<Sender<()>>,
    is_waiting: bool,
    cancel: Cancel,
}

impl<T: Send + 'static> Background<T> {
    /// Call it in a turn, just before [`Background::advance`]. A result that `settles` the job ends its other work.
    pub fn spawn(
        cx: &Context,
        work: impl FnOnce(&Deadline) -> T + Send + 'static,
        settles: impl FnOnce(&T) -> bool + Send + 'static,
    ) -> std::io::Result<Self> {
        let ((report, readings), (resume, resumed)) = (mpsc::channel(), mpsc::channel());
        let (in_step, job) = (cx.spec.effort.is_some(), cx.deadline.cancel.clone());
        let (result, cancel) = (Arc::new(Mutex::new(None)), Cancel::default());
        let (slot, deadline) = (result.clone(), Deadline { at: Instant::now() + NEVER, cancel: cancel.clone() });
        let memory = cx.memory.account().share();
        let limits = Limits { deadline: deadline.clone(), last_reading: Work::UNLIMITED, memory };
        let recording = Recording::current();
        let work = move |deadline: &Deadline| reliance::record(recording, || work(deadline));
        let thread = super::thread("background").spawn(move || {
            let progress = report.clone();
            meter::observe(STEP, move || {
                let _ = progress.send(meter::reading());
                // It returns at once if the sender is gone.
                let _ = resumed.recv();
            });
            // The turn that joins this thread takes on what it has exceeded.
            let result = limits::enforce(limits, || work(&deadline)).unwrap_or_else(|limit| limits::exceed(limit));
            let ends_job = !in_step && settles(&result);
            *slot.lock() = Some(result);
            let _ = report.send(meter::reading());
            if ends_job {
                // The other strategies may be in a long query.
                job.cancel();
            }
        })?;
        let resume = in_step.then_some(resume);
        Ok(Self { thread: Some(thread), result, readings, charged: Work::ZERO, resume, is_waiting: false, cancel })
    }

    /// Charges the thread's work to this one, up to `until`. Returns the result once there is one.
    pub fn advance(&mut self, cx: &Context, until: Work) -> Option<T> {
        while meter::reading() < until && !cx.is_over() {
            if let Some(resume) = self.resume.as_ref().filter(|_| std::mem::take(&mut self.is_waiting)) {
                let _ = resume.send(());
            }
            match self.readings.recv_timeout(TICK) {
                Ok(reading) => {
                    meter::charge(reading - std::mem::replace(&mut self.charged, reading));
                    self.is_waiting = true;
                    if let Some(result) = self.result.lock().take() {
                        return Some(result);
                    }
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    self.thread.take()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                }
            }
        }
        None
    }

    /// The result, if the thread has run ahead to it.
    pub fn poll(&mut self) -> Option<T> {
        self.result.lock().take()
    }
}

impl<T> Drop for Background<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
