//! Reads blobs a piece at a time, so that a large one does not hold up the store's thread.

use std::io::{self, Read, Seek, SeekFrom};

use ring::digest::{Context, SHA256};
use tokio::runtime::Handle;

use super::blobs::inflated_size;
use super::{Db, Error, Result, Store};

const PIECE_BYTES: usize = 1 << 20;
/// Most files are small, so one request reads the beginnings of several.
const GROUP: usize = 32;
const BEGINNING_BYTES: usize = 128 << 10;

impl Store {
    pub async fn blobs(&self, owner: &str, digests: &[String]) -> Result<Vec<Vec<u8>>> {
        let mut blobs = Vec::new();
        for group in digests.chunks(GROUP) {
            let (name, names) = (owner.to_owned(), group.to_vec());
            let beginning = move |db: &Db, digest: &str| {
                let size = db.blob_size(&name, digest)?;
                Ok((size, if size > 0 { db.blob_piece(&name, digest, 0, BEGINNING_BYTES)? } else { Vec::new() }))
            };
            let begun: Vec<_> = self.read(move |db| names.iter().map(|name| beginning(db, name)).collect()).await?;
            for (digest, (size, mut bytes)) in group.iter().zip(begun) {
                bytes.reserve_exact(size as usize - bytes.len());
                while bytes.len() < size as usize {
                    bytes.extend(self.blob_piece(owner, digest, bytes.len() as u64, PIECE_BYTES).await?);
                }
                blobs.push(bytes);
            }
        }
        Ok(blobs)
    }

    /// Up to `most` bytes from `offset` on, and at least one.
    pub async fn blob_piece(&self, owner: &str, digest: &str, offset: u64, most: usize) -> Result<Vec<u8>> {
        let (owner, digest) = (owner.to_owned(), digest.to_owned());
        self.read(move |db| db.blob_piece(&owner, &digest, offset, most)).await
    }

    /// Makes a blob of an unchecked upload, or drops it and returns false if its digest is wrong. Nothing may be added
    /// to the upload meanwhile.
    pub async fn check_upload(&self, owner: &str, digest: &str, size: u64) -> Result<bool> {
        let (owner, digest) = (owner.to_owned(), digest.to_owned());
        let mut reader = Reader {
            store: self.clone(),
            runtime: Handle::current(),
            owner: owner.clone(),
            digest: digest.clone(),
            size,
            position: 0,
            piece: Vec::new(),
            piece_start: 0,
            failure: None,
        };
        let inflated = tokio::task::spawn_blocking(move || reader.examine()).await.map_err(|_| Error::Closed)??;
        let settle = move |db: &Db| match inflated {
            Some(inflated) => db.accept_upload(&owner, &digest, inflated),
            None => db.drop_upload(&owner, &digest),
        };
        self.write(settle).await.map(|()| inflated.is_some())
    }
}

/// For a thread that may block.
struct Reader {
    store: Store,
    runtime: Handle,
    owner: String,
    digest: String,
    size: u64,
    position: u64,
    piece: Vec<u8>,
    piece_start: u64,
    /// Kept apart, since the reader of jars takes any error to mean that this is no jar.
    failure: Option<Error>,
}

impl Reader {
    /// What it unpacks to, if its digest is right.
    fn examine(&mut self) -> Result<Option<u64>> {
        let (mut hasher, size) = (Context::new(&SHA256), self.size);
        while self.position < size {
            hasher.update(self.rest_of_piece()?);
            self.position = self.piece_start + self.piece.len() as u64;
        }
        let inflated = (hex::encode(hasher.finish()) == self.digest).then(|| inflated_size(&mut *self, size));
        self.failure.take().map_or(Ok(inflated), Err)
    }

    fn rest_of_piece(&mut self) -> Result<&[u8]> {
        if !(self.piece_start..self.piece_start + self.piece.len() as u64).contains(&self.position) {
            // A jar is read in short stretches, all over the file.
            let piece = self.store.blob_piece(&self.owner, &self.digest, self.position, PIECE_BYTES / 4);
            (self.piece, self.piece_start) = (self.runtime.block_on(piece)?, self.position);
        }
        Ok(&self.piece[(self.position - self.piece_start) as usize..])
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        match self.rest_of_piece() {
            Ok(mut rest) => rest.read(buffer).inspect(|&count| self.position += count as u64),
            Err(error) => Err(io::Error::other(self.failure.insert(error).to_string())),
        }
    }
}

impl Seek for Reader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(distance) => self.size.checked_add_signed(distance),
            SeekFrom::Current(distance) => self.position.checked_add_signed(distance),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
