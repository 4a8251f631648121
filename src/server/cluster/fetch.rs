//! Gets a job's program to a worker. Each blob comes through the broker once, and from the worker's disk after that.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use prost::Message;
use tokio::io::AsyncReadExt;
use tokio::sync::watch;
use tokio::task::block_in_place;

use super::broker::{Broker, FETCH, PACKS, RETRY_DELAY};
use crate::api;
use crate::api::broker::{Fetch, Pack, PackName};
use crate::disk_cache::DiskCache;
use crate::server::program::{Program, Programs};

const CACHE_BYTES: u64 = 8 << 30;
/// So many fit in a message.
const DIGESTS_AT_ONCE: usize = 1500;
/// How long an object may go without a byte.
const STALL: Duration = Duration::from_secs(10);

pub struct Fetcher {
    broker: Broker,
    pub programs: Programs,
    cache: DiskCache,
    /// The digests that some job is fetching.
    under_way: watch::Sender<HashSet<String>>,
    pub fetched_bytes: AtomicU64,
}

/// The blobs that one job has undertaken to fetch. If it gives up, another takes them over.
struct Undertaken<'a> {
    under_way: &'a watch::Sender<HashSet<String>>,
    digests: Vec<String>,
}

impl Drop for Undertaken<'_> {
    fn drop(&mut self) {
        if !self.digests.is_empty() {
            self.under_way.send_modify(|all| self.digests.iter().for_each(|digest| _ = all.remove(digest)));
        }
    }
}

impl Fetcher {
    pub fn new(broker: Broker, folder: std::path::PathBuf) -> Self {
        Self {
            broker,
            programs: Programs::default(),
            cache: DiskCache::new(folder, CACHE_BYTES),
            under_way: watch::Sender::default(),
            fetched_bytes: AtomicU64::new(0),
        }
    }

    /// Waits out any outage. It fails only if the front's own store does.
    pub async fn program(&self, attempt: &str, digest: &str) -> Result<Arc<Program>, String> {
        let load = || async {
            let stored = self.blobs(attempt, &[digest.into()]).await?.concat();
            let mut files = api::Program::decode(&*stored).map_err(|error| error.to_string())?;
            let blobs = self.blobs(attempt, &Program::needed(&mut files)).await?;
            Ok(Arc::new(Program::new(files, blobs)))
        };
        self.programs.slot(digest).get_or_try_init(load).await.cloned()
    }

    async fn blobs(&self, attempt: &str, digests: &[String]) -> Result<Vec<Arc<[u8]>>, String> {
        let mut blobs: HashMap<String, Arc<[u8]>> = HashMap::new();
        let mut changes = self.under_way.subscribe();
        while let Some(undertaken) = self.undertake(digests.iter().filter(|digest| !blobs.contains_key(*digest))) {
            if undertaken.digests.is_empty() {
                let _ = changes.changed().await;
                continue;
            }
            let mut missing = Vec::new();
            block_in_place(|| {
                for digest in &undertaken.digests {
                    match self.cache.get(digest) {
                        Some(bytes) => _ = blobs.insert(digest.clone(), bytes.into()),
                        None => missing.push(digest.clone()),
                    }
                }
            });
            while !missing.is_empty() {
                let pack = self.pack(attempt, &missing[..missing.len().min(DIGESTS_AT_ONCE)]).await?;
                block_in_place(|| {
                    for (digest, bytes) in missing.drain(..pack.len()).zip(pack) {
                        self.cache.put(&digest, &bytes);
                        blobs.insert(digest, bytes.into());
                    }
                });
            }
        }
        Ok(digests.iter().map(|digest| blobs[digest].clone()).collect())
    }

    /// Those of `lacking` that no other job is fetching; `None` if nothing is lacking.
    fn undertake<'a>(&self, lacking: impl Iterator<Item = &'a String>) -> Option<Undertaken<'_>> {
        let (mut lacking, mut digests) = (lacking.peekable(), Vec::new());
        lacking.peek()?;
        self.under_way.send_if_modified(|all| {
            digests.extend(lacking.filter(|&digest| all.insert(digest.clone())).cloned());
            false
        });
        Some(Undertaken { under_way: &self.under_way, digests })
    }

    /// The first few of these blobs.
    async fn pack(&self, attempt: &str, digests: &[String]) -> Result<Vec<Vec<u8>>, String> {
        let (mut fetch, mut delay) =
            (Fetch { attempt: attempt.into(), digests: digests.into(), failures: 0 }, RETRY_DELAY);
        loop {
            let problem = match self.broker.ask(FETCH, &fetch).await {
                PackName { error, is_final: true, .. } => return Err(error),
                PackName { error, .. } if !error.is_empty() => error,
                PackName { object, .. } => match self.read(&object, digests).await {
                    Ok(blobs) => return Ok(blobs),
                    Err(error) => {
                        fetch.failures += 1;
                        error.to_string()
                    }
                },
            };
            tracing::warn!("cannot fetch the program through the broker, and will try again: {problem}");
            tokio::time::sleep(delay).await;
            delay = STALL.min(2 * delay);
        }
    }

    async fn read(&self, name: &str, digests: &[String]) -> Result<Vec<Vec<u8>>, async_nats::Error> {
        let mut object = self.broker.jetstream.get_object_store(PACKS).await?.get(name).await?;
        let mut bytes = Vec::with_capacity(object.info().size);
        while tokio::time::timeout(STALL, object.read_buf(&mut bytes)).await?? > 0 {}
        self.fetched_bytes.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        block_in_place(|| {
            let Pack { blobs } = Pack::decode(&*bytes)?;
            let is_right = (1..=digests.len()).contains(&blobs.len())
                && blobs.iter().zip(digests).all(|(blob, digest)| api::digest(blob) == *digest);
            if is_right { Ok(blobs) } else { Err("the broker sent other blobs than were asked for".into()) }
        })
    }
}
