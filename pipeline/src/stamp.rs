//! File contents by hash, with a fast path on metadata.
//!
//! A [`Stamp`] includes the inode's change time, which no program can set back, so an edit that
//! keeps the size and restores the date still changes it. Where the standard library offers no such
//! time, nothing is stamped and contents are always hashed.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::time::{Duration, SystemTime};

use blake3::Hash;
use camino::Utf8Path;
use serde::{Deserialize, Serialize};

/// From this size, hashing is spread over threads.
const PARALLEL_HASH_LEN: usize = 1 << 20;

/// Metadata that changes whenever a file's contents do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    len: u64,
    inode: u64,
    modified: (i64, u32),
    changed: (i64, u32),
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            len: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec() as u32),
            changed: (metadata.ctime(), metadata.ctime_nsec() as u32),
        })
    }

    #[cfg(not(unix))]
    pub fn of(_: &Metadata) -> Option<Self> {
        None
    }

    /// Whether any write from `now` on must give another stamp. File times advance in ticks, so a
    /// second write within the tick of the first would leave it the same.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let tick = Duration::from_millis(if nanoseconds == 0 { 2000 } else { 20 });
        let changed = Duration::new(seconds.max(0).unsigned_abs(), nanoseconds);
        now.duration_since(SystemTime::UNIX_EPOCH).is_ok_and(|now| now > changed + tick)
    }
}

/// What a file held when it was last looked at.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileState {
    pub path: String,
    pub hash: Hash,
    /// While the file has this stamp, it has this hash.
    pub stamp: Option<Stamp>,
}

impl FileState {
    /// Whether the file with this metadata certainly still holds these contents.
    pub fn vouches_for(&self, metadata: &Metadata) -> bool {
        self.stamp.is_some() && self.stamp == Stamp::of(metadata)
    }

    /// Whether the file with this metadata certainly holds something else.
    pub fn is_refuted_by(&self, metadata: &Metadata) -> bool {
        self.stamp.is_some_and(|stamp| stamp.len != metadata.len())
    }

    /// Whether the file `folder/path` still holds these contents.
    pub fn holds(&self, folder: &Utf8Path) -> bool {
        folder.join(&self.path).metadata().is_ok_and(|metadata| self.vouches_for(&metadata))
            || Self::observe(folder, &self.path).is_ok_and(|now| now.hash == self.hash)
    }

    /// Hashes the file `folder/path`.
    pub fn observe(folder: &Utf8Path, path: &str) -> io::Result<Self> {
        let opened = Opened::new(folder, path)?;
        let hash = blake3::Hasher::new().update_reader(&opened.file)?.finalize();
        Ok(opened.state(hash))
    }
}

/// A file that was stamped before any of it was read, so that a write during the read is noticed.
pub(crate) struct Opened<'a> {
    pub file: File,
    pub len: u64,
    path: &'a str,
    stamp: Option<Stamp>,
}

impl<'a> Opened<'a> {
    pub fn new(folder: &Utf8Path, path: &'a str) -> io::Result<Self> {
        let full = folder.join(path);
        let now = SystemTime::now();
        // Before opening, because opening a pipe waits for its other end.
        let metadata = full.metadata()?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let stamp = Stamp::of(&metadata).filter(|stamp| stamp.is_settled(now));
        Ok(Self { file: File::open(full)?, len: metadata.len(), path, stamp })
    }

    pub fn state(&self, hash: Hash) -> FileState {
        FileState { path: self.path.to_owned(), hash, stamp: self.stamp }
    }

    pub fn read(self) -> io::Result<(Vec<u8>, FileState)> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(self.len).unwrap_or(usize::MAX))?;
        (&self.file).take(self.len).read_to_end(&mut bytes)?;
        let mut hasher = blake3::Hasher::new();
        hash_into(&mut hasher, &bytes);
        Ok((bytes, self.state(hasher.finalize())))
    }
}

pub(crate) fn hash_into(hasher: &mut blake3::Hasher, bytes: &[u8]) {
    if bytes.len() >= PARALLEL_HASH_LEN {
        hasher.update_rayon(bytes);
    } else {
        hasher.update(bytes);
    }
}
