//! Files by content, and the programs made of them.

use std::io::{Cursor, Read, Seek};

use super::{Db, Error, Result, now};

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
    /// The files that came with it, whole, under digests that the server has computed.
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

/// Where an upload stands.
#[derive(Debug, PartialEq, Eq)]
pub enum Upload {
    /// So many bytes are stored. If that is all of them, the blob can be used.
    Received(u64),
    /// All its bytes are stored, and they have yet to be held against the digest.
    Unchecked(u64),
    /// The blob with that digest has another size.
    WrongSize,
}

/// What a jar says that it unpacks to; for anything else, its `size`.
pub(super) fn inflated_size(contents: impl Read + Seek, size: u64) -> u64 {
    let Ok(mut jar) = zip::ZipArchive::new(contents) else { return size };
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

    pub fn blob_size(&self, owner: &str, digest: &str) -> Result<u64> {
        Ok(self.complete_blob(owner, digest)?.size)
    }

    /// Up to `most` bytes from `offset` on, and at least one. It reads an unfinished upload too.
    pub fn blob_piece(&self, owner: &str, digest: &str, offset: u64, most: usize) -> Result<Vec<u8>> {
        let sql = "SELECT chunks.rowid, start FROM chunks JOIN blobs ON blob = number
                   WHERE owner = ?1 AND digest = ?2 AND start <= ?3 AND size > ?3 ORDER BY start DESC LIMIT 1";
        let chunk = self.first(sql, (owner, digest, offset), |row| <(i64, u64)>::try_from(row))?;
        let missing = || Error::MissingBlob(digest.into());
        let (row, start) = chunk.ok_or_else(missing)?;
        let (data, skipped) =
            (self.connection.blob_open("main", "chunks", "data", row, true)?, (offset - start) as usize);
        let mut piece = vec![0; most.min(data.len().saturating_sub(skipped))];
        data.read_at_exact(&mut piece, skipped)?;
        Some(piece).filter(|piece| !piece.is_empty()).ok_or_else(missing)
    }

    /// Whether the blob is stored. If so, it is kept for a while, as its owner is about to name it.
    pub fn claim_blob(&self, owner: &str, digest: &str) -> Result<bool> {
        let sql = "UPDATE blobs SET used = ? WHERE owner = ? AND digest = ? AND inflated IS NOT NULL";
        Ok(self.execute(sql, (now(), owner, digest))? > 0)
    }

    pub fn add_chunk(&self, owner: &str, chunk: &Chunk) -> Result<Upload> {
        let sql = "INSERT INTO blobs (owner, digest, size, used) VALUES (?1, ?2, 0, ?3)
                   ON CONFLICT DO UPDATE SET used = ?3 RETURNING number, size, inflated";
        let read = |row: &rusqlite::Row| Ok(Blob { number: row.get(0)?, size: row.get(1)?, inflated: row.get(2)? });
        let mut blob = self.first(sql, (owner, &chunk.digest, now()), read)?.ok_or(Error::Closed)?;
        if blob.inflated.is_some() {
            return Ok(if blob.size == chunk.size { Upload::Received(blob.size) } else { Upload::WrongSize });
        }
        // A chunk may overlap what an interrupted upload left.
        let Some(new) = blob.size.checked_sub(chunk.start).and_then(|known| chunk.data.get(known as usize..)) else {
            if blob.size < chunk.size {
                return Ok(Upload::Received(blob.size));
            }
            self.execute("DELETE FROM blobs WHERE number = ?", [blob.number])?;
            return Ok(Upload::Received(0));
        };
        if !new.is_empty() {
            self.make_room(owner, new.len())?;
            self.execute("INSERT INTO chunks VALUES (?, ?, ?)", (blob.number, blob.size, new))?;
            blob.size += new.len() as u64;
            self.execute("UPDATE blobs SET size = ? WHERE number = ?", (blob.size, blob.number))?;
        }
        Ok(if blob.size >= chunk.size { Upload::Unchecked(blob.size) } else { Upload::Received(blob.size) })
    }

    /// Makes a blob of an upload whose digest is right.
    pub(super) fn accept_upload(&self, owner: &str, digest: &str, inflated: u64) -> Result {
        let sql = "UPDATE blobs SET inflated = ? WHERE owner = ? AND digest = ? AND inflated IS NULL";
        self.execute(sql, (inflated, owner, digest)).map(drop)
    }

    pub(super) fn drop_upload(&self, owner: &str, digest: &str) -> Result {
        self.execute("DELETE FROM blobs WHERE owner = ? AND digest = ? AND inflated IS NULL", [owner, digest]).map(drop)
    }

    /// Returns the program's number.
    pub fn add_program(&self, owner: &str, program: &NewProgram) -> Result<i64> {
        let sql = "SELECT number FROM programs WHERE owner = ? AND digest = ?";
        if let Some(number) = self.first(sql, [owner, &program.digest], |row| row.get(0))? {
            self.execute("UPDATE programs SET used = ?1 WHERE number = ?2 AND used < ?1 - 60000000", (now(), number))?;
            return Ok(number);
        }
        for file in &program.inline {
            self.drop_upload(owner, &file.digest)?;
            if let Upload::Unchecked(size) = self.add_chunk(owner, file)? {
                self.accept_upload(owner, &file.digest, inflated_size(Cursor::new(&file.data), size))?;
            }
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

    pub fn program_digest(&self, number: i64) -> Result<String> {
        let digest = self.first("SELECT digest FROM programs WHERE number = ?", [number], |row| row.get(0))?;
        digest.ok_or_else(|| Error::NotFound("such program".into()))
    }

    pub fn program(&self, number: i64) -> Result<Vec<u8>> {
        let data = self.first("SELECT data FROM programs WHERE number = ?", [number], |row| row.get(0))?;
        data.ok_or_else(|| Error::NotFound("such program".into()))
    }
}
