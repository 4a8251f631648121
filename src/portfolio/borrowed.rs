//! A team at work on a borrowed worker's core.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::lane::Team;
use super::spare::Loan;
use crate::job::{Event, Statistics};

/// What the team has to tell while it is away.
pub struct Mailbox {
    /// `None` while nobody is watching.
    pub events: Option<Vec<Event>>,
    pub statistics: Statistics,
    recalled: bool,
}

pub struct Away {
    pub mailbox: Arc<Mutex<Mailbox>>,
    thread: JoinHandle<Option<Box<Team>>>,
}

impl Away {
    /// The team works until it has news, or the loan is due. It is handed back if there is no thread to be had.
    pub fn send(team: Box<Team>, loan: Loan, now: Duration) -> Result<Self, Box<Team>> {
        let events = team.cx.events.is_some().then(Vec::new);
        let mailbox = Arc::new(Mutex::new(Mailbox { events, statistics: team.statistics(), recalled: false }));
        let (shared, (sender, receiver)) = (mailbox.clone(), std::sync::mpsc::channel());
        let work = move || receiver.recv().ok().map(|team| work(team, &shared, &loan, now));
        let Ok(thread) = crate::strategy::thread("second").spawn(work) else { return Err(team) };
        sender.send(team).map_err(|unsent| unsent.0)?;
        Ok(Self { mailbox, thread })
    }

    pub fn is_back(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the end of the team's turn.
    pub fn recall(self) -> Option<Box<Team>> {
        self.mailbox.lock().recalled = true;
        let mut team = self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        team.cx.events = self.mailbox.lock().events.take();
        Some(team)
    }
}

fn work(mut team: Box<Team>, mailbox: &Mutex<Mailbox>, loan: &Loan, from: Duration) -> Box<Team> {
    let (began, known) = (Instant::now(), team.cx.findings.len());
    loop {
        let now = from + began.elapsed();
        team.turn(now);
        let mut mailbox = mailbox.lock();
        mailbox.statistics = team.statistics();
        match (&mut mailbox.events, &mut team.cx.events) {
            (Some(posted), Some(events)) => posted.append(events),
            (_, events) => *events = None,
        }
        if team.proof.is_some() || team.cx.is_refuted() {
            // The other team may be in a long query.
            team.cx.deadline.cancel.cancel();
        }
        let has_news = team.cx.is_over() || team.cx.findings.len() > known || team.claim(now).is_none();
        if has_news || mailbox.recalled || loan.is_due() {
            return team;
        }
    }
}
