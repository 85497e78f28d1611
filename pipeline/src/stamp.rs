//! File contents by hash, with a fast path on metadata.
//!
//! A [`Stamp`] includes the file's change time, which setting its date does not set back, so an
//! edit that keeps the size and restores the date still changes it. Where the file system has no
//! such time, nothing is stamped and contents are always hashed.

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
    /// The stamp of the file at `path`, which has this metadata.
    #[cfg(unix)]
    pub fn of(_path: &Utf8Path, metadata: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self {
            len: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec() as u32),
            changed: (metadata.ctime(), metadata.ctime_nsec() as u32),
        })
    }

    /// The stamp of the file at `path`, which has this metadata.
    #[cfg(windows)]
    #[expect(unsafe_code, reason = "the standard library does not give Windows' change time")]
    pub fn of(path: &Utf8Path, metadata: &Metadata) -> Option<Self> {
        use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};
        use windows_sys::Win32::Storage::FileSystem as system;
        /// Windows counts tenths of a microsecond from 1601.
        const TICKS: i64 = 10_000_000;
        const SECONDS_TO_1970: i64 = 11_644_473_600;

        // Asking for no access works while another program has the file to itself.
        let file = File::options().access_mode(0).open(path).ok()?;
        let mut times = system::FILE_BASIC_INFO::default();
        let mut identity = system::BY_HANDLE_FILE_INFORMATION::default();
        let (handle, len) = (file.as_raw_handle(), size_of_val(&times) as u32);
        // SAFETY: the handle is open, and each call fills the structure that it is made for.
        let is_known = unsafe {
            let class = system::FileBasicInfo;
            system::GetFileInformationByHandleEx(handle, class, (&raw mut times).cast(), len) != 0
                && system::GetFileInformationByHandle(handle, &mut identity) != 0
        };
        let time = |ticks: i64| (ticks / TICKS - SECONDS_TO_1970, (ticks % TICKS) as u32 * 100);
        (is_known && times.ChangeTime > 0).then(|| Self {
            len: metadata.len(),
            inode: u64::from(identity.nFileIndexHigh) << 32 | u64::from(identity.nFileIndexLow),
            modified: time(times.LastWriteTime),
            changed: time(times.ChangeTime),
        })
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
    /// Whether the file `folder/path` holds these contents, if its metadata tells.
    pub fn verdict(&self, folder: &Utf8Path) -> io::Result<Option<bool>> {
        let path = folder.join(&self.path);
        let metadata = path.metadata()?;
        Ok(match self.stamp {
            Some(stamp) if stamp.len != metadata.len() => Some(false),
            Some(stamp) if Some(stamp) == Stamp::of(&path, &metadata) => Some(true),
            _ => None,
        })
    }

    /// Whether the file `folder/path` still holds these contents.
    pub fn holds(&self, folder: &Utf8Path) -> bool {
        let has_hash = || Self::observe(folder, &self.path).is_ok_and(|now| now.hash == self.hash);
        self.verdict(folder).is_ok_and(|verdict| verdict.unwrap_or_else(has_hash))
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
        let stamp = Stamp::of(&full, &metadata).filter(|stamp| stamp.is_settled(now));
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
