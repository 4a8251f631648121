//! Files by content, and the programs made of them.

use std::io::Cursor;

use super::{Db, Error, Result, now};
use crate::api::digest;

pub struct Chunk {
    /// Of the whole blob.
    pub digest: String,
    pub size: u64,
    pub start: u64,
    pub data: Vec<u8>,
}

pub struct NewProgram {
    pub digest: String,
    pub data: Vec<u8>,
    /// Lower-case text that finds its jobs.
    pub search: String,
    /// The digest of each file.
    pub blobs: Vec<String>,
    /// The files that came with it, whole.
    pub inline: Vec<Chunk>,
}

impl NewProgram {
    /// Names a program that is stored and cannot be forgotten meanwhile, as that of a run.
    pub fn stored(digest: String) -> Self {
        Self { digest, data: Vec::new(), search: String::new(), blobs: Vec::new(), inline: Vec::new() }
    }
}

struct Blob {
    number: i64,
    size: u64,
    inflated: Option<u64>,
}

/// What a jar says that it unpacks to; for anything else, its length.
fn inflated_size(bytes: &[u8]) -> u64 {
    let Ok(mut jar) = zip::ZipArchive::new(Cursor::new(bytes)) else { return bytes.len() as u64 };
    let sizes = (0..jar.len()).filter_map(|index| jar.by_index_raw(index).ok().map(|entry| entry.size()));
    sizes.fold(0, u64::saturating_add).min(i64::MAX as u64)
}

impl Db {
    fn find_blob(&self, owner: &str, digest: &str) -> Result<Option<Blob>> {
        self.first("SELECT number, size, inflated FROM blobs WHERE owner = ? AND digest = ?", [owner, digest], |row| {
            Ok(Blob { number: row.get(0)?, size: row.get(1)?, inflated: row.get(2)? })
        })
    }

    fn complete_blob(&self, owner: &str, digest: &str) -> Result<Blob> {
        let blob = self.find_blob(owner, digest)?.filter(|blob| blob.inflated.is_some());
        blob.ok_or_else(|| Error::MissingBlob(digest.into()))
    }

    fn contents(&self, blob: &Blob) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(blob.size as usize);
        self.all("SELECT data FROM chunks WHERE blob = ? ORDER BY start", [blob.number], |row| {
            bytes.extend_from_slice(row.get_ref(0)?.as_blob()?);
            Ok(())
        })?;
        Ok(bytes)
    }

    pub fn blob(&self, owner: &str, digest: &str) -> Result<Vec<u8>> {
        self.contents(&self.complete_blob(owner, digest)?)
    }

    /// Whether the blob is stored. If so, it is kept for a while, as its owner is about to name it.
    pub fn claim_blob(&self, owner: &str, digest: &str) -> Result<bool> {
        let sql = "UPDATE blobs SET used = ? WHERE owner = ? AND digest = ? AND inflated IS NOT NULL";
        Ok(self.execute(sql, (now(), owner, digest))? > 0)
    }

    /// Returns how much of the blob is stored, or `None` if it was dropped because its digest is wrong.
    pub fn add_chunk(&self, owner: &str, chunk: &Chunk) -> Result<Option<u64>> {
        let sql = "INSERT INTO blobs (owner, digest, size, used) VALUES (?1, ?2, 0, ?3)
                   ON CONFLICT DO UPDATE SET used = ?3 RETURNING number, size, inflated";
        let read = |row: &rusqlite::Row| Ok(Blob { number: row.get(0)?, size: row.get(1)?, inflated: row.get(2)? });
        let mut blob = self.first(sql, (owner, &chunk.digest, now()), read)?.ok_or(Error::Closed)?;
        if blob.inflated.is_some() {
            return Ok((blob.size == chunk.size).then_some(blob.size));
        }
        // A chunk may overlap what an interrupted upload left.
        let Some(new) = blob.size.checked_sub(chunk.start).and_then(|known| chunk.data.get(known as usize..)) else {
            if blob.size < chunk.size {
                return Ok(Some(blob.size));
            }
            self.execute("DELETE FROM blobs WHERE number = ?", [blob.number])?;
            return Ok(Some(0));
        };
        if !new.is_empty() {
            self.make_room(owner, new.len())?;
            self.execute("INSERT INTO chunks VALUES (?, ?, ?)", (blob.number, blob.size, new))?;
            blob.size += new.len() as u64;
            self.execute("UPDATE blobs SET size = ? WHERE number = ?", (blob.size, blob.number))?;
        }
        if blob.size >= chunk.size {
            let bytes = self.contents(&blob)?;
            if digest(&bytes) != chunk.digest {
                self.execute("DELETE FROM blobs WHERE number = ?", [blob.number])?;
                return Ok(None);
            }
            self.execute("UPDATE blobs SET inflated = ? WHERE number = ?", (inflated_size(&bytes), blob.number))?;
        }
        Ok(Some(blob.size))
    }

    /// Returns the program's number.
    pub fn add_program(&self, owner: &str, program: &NewProgram) -> Result<i64> {
        let sql = "SELECT number FROM programs WHERE owner = ? AND digest = ?";
        if let Some(number) = self.first(sql, [owner, &program.digest], |row| row.get(0))? {
            self.execute("UPDATE programs SET used = ?1 WHERE number = ?2 AND used < ?1 - 60000000", (now(), number))?;
            return Ok(number);
        }
        for file in &program.inline {
            let unfinished = "DELETE FROM blobs WHERE owner = ? AND digest = ? AND inflated IS NULL";
            self.execute(unfinished, [owner, &file.digest])?;
            self.add_chunk(owner, file)?;
        }
        self.make_room(owner, program.data.len())?;
        let sql = "INSERT INTO programs (owner, digest, used, search, data) VALUES (?, ?, ?, ?, ?)";
        self.execute(sql, (owner, &program.digest, now(), &program.search, &program.data))?;
        let number = self.connection.last_insert_rowid();
        let (mut size, mut inflated) = (0, 0u64);
        for digest in &program.blobs {
            let blob = self.complete_blob(owner, digest)?;
            size += blob.size;
            inflated = inflated.saturating_add(blob.inflated.unwrap_or(0));
            self.execute("INSERT OR IGNORE INTO program_blobs VALUES (?, ?)", (number, blob.number))?;
        }
        for (what, size, limit) in
            [("files hold", size, self.quota.program_bytes), ("jars unpack to", inflated, self.quota.inflated_bytes)]
        {
            if size > limit {
                return Err(Error::TooLarge(format!("the program's {what} {size} bytes; the limit is {limit}")));
            }
        }
        Ok(number)
    }

    pub fn program(&self, number: i64) -> Result<Vec<u8>> {
        let data = self.first("SELECT data FROM programs WHERE number = ?", [number], |row| row.get(0))?;
        data.ok_or_else(|| Error::NotFound("such program".into()))
    }
}
