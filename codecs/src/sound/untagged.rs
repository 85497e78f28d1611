//! Hides an ID3v1 tag at the end of a FLAC file, where it would pass for part of the last frame.

use std::fs::File;
use std::io::{Read, Result, Seek, SeekFrom, Take};

use symphonia::core::io::MediaSource;

use crate::container::read;

const TAG_LEN: u64 = 128;

pub(super) struct Untagged(Take<File>);

impl Untagged {
    pub fn new(mut file: File) -> Result<Self> {
        let len = file.metadata()?.len();
        let mut has = |offset, mark: &[u8]| read(&mut file, offset, 3).is_some_and(|it| it == mark);
        let is_tagged =
            len > TAG_LEN && has(len - TAG_LEN, b"TAG") && (has(0, b"fLa") || has(0, b"ID3"));
        file.rewind()?;
        Ok(Self(file.take(if is_tagged { len - TAG_LEN } else { len })))
    }
}

impl Read for Untagged {
    fn read(&mut self, bytes: &mut [u8]) -> Result<usize> {
        self.0.read(bytes)
    }
}

impl Seek for Untagged {
    fn seek(&mut self, to: SeekFrom) -> Result<u64> {
        self.0.seek(to)
    }
}

impl MediaSource for Untagged {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        let mut file = self.0.get_ref();
        Some(file.stream_position().ok()? + self.0.limit())
    }
}
