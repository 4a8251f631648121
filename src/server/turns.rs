//! Lets only a few calls with the same key go on at a time.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

#[derive(Clone)]
pub struct Turns {
    at_once: usize,
    lines: Arc<Mutex<HashMap<String, Weak<Semaphore>>>>,
}

/// Ends when it is dropped.
pub type Turn = OwnedSemaphorePermit;

impl Turns {
    pub fn new(at_once: usize) -> Self {
        Self { at_once, lines: Arc::default() }
    }

    pub async fn take(&self, key: &str) -> Turn {
        self.line(key).acquire_owned().await.expect("no line is ever closed")
    }

    fn line(&self, key: &str) -> Arc<Semaphore> {
        let mut lines = self.lines.lock();
        lines.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let line = Arc::new(Semaphore::new(self.at_once));
            lines.retain(|_, line| line.strong_count() > 0);
            lines.insert(key.into(), Arc::downgrade(&line));
            line
        })
    }
}
