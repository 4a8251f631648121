//! A lane at work on the core of an idle worker.

use std::sync::Arc;
use std::thread::JoinHandle;

use parking_lot::Mutex;

use super::lane::Lane;
use super::spare::Loan;
use crate::job::{Event, Statistics, Work};

/// What the lane has to tell meanwhile.
pub struct Mailbox {
    /// `None` while nobody is watching.
    pub events: Option<Vec<Event>>,
    pub statistics: Statistics,
    recalled: bool,
}

pub struct BorrowedCore {
    pub mailbox: Arc<Mutex<Mailbox>>,
    thread: JoinHandle<Option<Box<Lane>>>,
}

impl BorrowedCore {
    /// The lane works until it has news, or the loan is due. It is handed back if there is no thread to be had.
    pub fn start(lane: Box<Lane>, loan: Loan, now: Work) -> Result<Self, Box<Lane>> {
        let events = lane.cx.events.is_some().then(Vec::new);
        let mailbox = Arc::new(Mutex::new(Mailbox { events, statistics: lane.statistics(), recalled: false }));
        let (shared, (sender, receiver)) = (mailbox.clone(), std::sync::mpsc::channel());
        let work = move || receiver.recv().ok().map(|lane| work(lane, &shared, &loan, now));
        let Ok(thread) = crate::strategy::thread("second").spawn(work) else { return Err(lane) };
        sender.send(lane).map_err(|unsent| unsent.0)?;
        Ok(Self { mailbox, thread })
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the end of the lane's turn.
    pub fn recall(self) -> Option<Box<Lane>> {
        self.mailbox.lock().recalled = true;
        let mut lane = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        lane.cx.events = self.mailbox.lock().events.take();
        Some(lane)
    }
}

fn work(mut lane: Box<Lane>, mailbox: &Mutex<Mailbox>, loan: &Loan, from: Work) -> Box<Lane> {
    let (spent, known) = (lane.spent, lane.cx.findings.len());
    loop {
        let now = from + (lane.spent - spent);
        lane.turn(now);
        lane.poll();
        let mut mailbox = mailbox.lock();
        mailbox.statistics = lane.statistics();
        match (&mut mailbox.events, &mut lane.cx.events) {
            (Some(posted), Some(events)) => posted.append(events),
            (_, events) => *events = None,
        }
        if lane.is_settled() {
            // The other lane may be in a long query.
            lane.cx.deadline.cancel.cancel();
        }
        let has_news = lane.cx.is_over() || lane.cx.findings.len() > known || lane.priority(now).is_none();
        if has_news || mailbox.recalled || loan.is_due() {
            return lane;
        }
    }
}
