//! A running job's events on their way to the store, wherever it runs.

use super::convert;
use crate::api::{self, event::Kind};
use crate::program::reliance::Questions;
use crate::store::{self, Batch, Db};

/// What a job that has started tells the store.
pub enum Update {
    Events(Batch),
    /// What its verdict relies on, if it ran in another process. The verdict follows at once.
    Asked(Questions),
    Ended(Box<api::Outcome>),
    /// Its worker is gone. A job is blamed if it may have been the cause.
    Lost {
        is_blamed: bool,
    },
}

#[derive(Clone, Default)]
pub struct Journal {
    /// Kept until the disk takes them.
    unstored: Vec<Batch>,
    /// Events were left out for want of room, so later ones would not fit the tree.
    is_truncated: bool,
}

impl Journal {
    pub fn add(&mut self, events: Batch) {
        if !self.is_truncated {
            self.unstored.push(events);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.unstored.is_empty()
    }

    /// Returns the journal to go on with, once this write is committed.
    pub fn write(&self, db: &Db, owner: &str, job: i64) -> store::Result<Self> {
        for events in &self.unstored {
            if !db.has_room_for(owner, events)? {
                db.append(job, &convert::batch([Kind::Truncated(api::Truncated {})]))?;
                return Ok(Self { unstored: Vec::new(), is_truncated: true });
            }
            db.append(job, events)?;
        }
        Ok(Self { unstored: Vec::new(), is_truncated: self.is_truncated })
    }
}
