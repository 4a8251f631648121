//! Puts the blobs that a worker asks for in the broker's object store.
//!
//! An object costs several round trips and a program may have thousands of files, so one object holds many. Its name
//! follows from its contents, and workers that lack the same blobs share it.

use prost::Message;
use tokio::sync::Semaphore;

use super::broker::{Broker, PACKS};
use crate::api::broker::{Fetch, Pack, PackName};
use crate::server::turns::Turns;
use crate::store::{self, Db, Store};

/// A pack ends with the blob that takes it past this size.
const PACK_BYTES: u64 = 8 << 20;
/// Each is in memory while it is put.
const PACKS_AT_ONCE: usize = 4;

pub struct Packs {
    broker: Broker,
    /// By the pack's name.
    turns: Turns,
    puts: Semaphore,
}

/// What goes into one pack.
struct Contents {
    owner: String,
    digests: Vec<String>,
    /// The job's list of files, if that is what was asked for. It is no blob in the store.
    program: Option<Vec<u8>>,
}

impl Contents {
    fn choose(db: &Db, job: i64, mut digests: Vec<String>) -> store::Result<Self> {
        let store::Job { owner, program, .. } = db.job_numbered(job)?;
        if digests == [db.program_digest(program)?] {
            return Ok(Self { owner, digests, program: Some(db.program(program)?) });
        }
        let (mut count, mut bytes) = (0, 0);
        while count < digests.len() && bytes < PACK_BYTES {
            bytes += db.blob_size(&owner, &digests[count])?;
            count += 1;
        }
        digests.truncate(count);
        Ok(Self { owner, digests, program: None })
    }
}

impl Packs {
    pub fn new(broker: Broker) -> Self {
        Self { broker, turns: Turns::new(1), puts: Semaphore::new(PACKS_AT_ONCE) }
    }

    pub async fn provide(&self, store: &Store, job: i64, fetch: Fetch) -> PackName {
        match self.put(store, job, fetch).await {
            Ok(object) => PackName { object, ..PackName::default() },
            Err(error) => {
                let is_final =
                    matches!(error.downcast_ref(), Some(store::Error::MissingBlob(_) | store::Error::Sqlite(_)));
                PackName { object: String::new(), error: error.to_string(), is_final }
            }
        }
    }

    async fn put(&self, store: &Store, job: i64, fetch: Fetch) -> Result<String, async_nats::Error> {
        let Contents { owner, digests, program } =
            store.read(move |db| Contents::choose(db, job, fetch.digests)).await?;
        // An object is never replaced, since another worker may be reading it.
        let name = format!("{}-{}", blake3::hash(digests.concat().as_bytes()), fetch.failures);
        let _turn = self.turns.take(&name).await;
        let objects = self.broker.jetstream.get_object_store(PACKS).await?;
        if objects.info(&name).await.is_err() {
            let _put = self.puts.acquire().await?;
            let blobs = match program {
                Some(program) => vec![program],
                None => store.blobs(&owner, &digests).await?,
            };
            let pack = tokio::task::spawn_blocking(|| Pack { blobs }.encode_to_vec()).await?;
            objects.put(name.as_str(), &mut &pack[..]).await?;
        }
        Ok(name)
    }
}
