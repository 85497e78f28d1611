//! Bounded reading of words, and its errors.

use std::cell::Cell;

use crate::Numbered;

/// Why an effect binary could not be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EffectError {
    /// It is MonoGame's format.
    #[error("expected a Direct3D 9 effect (fx_2_0), found MonoGame's MGFX version {0}")]
    Mgfx(u8),
    /// It was taken as MonoGame's format, and is damaged or of an unknown version.
    #[error("the effect cannot be read: {0}")]
    UnreadMgfx(#[from] crate::xnb::ReadError),
    /// It is some other format.
    #[error("expected a Direct3D 9 effect (fx_2_0), found {0}")]
    OtherFormat(&'static str),
    /// It is over [`MAX_EFFECT_LEN`](super::MAX_EFFECT_LEN).
    #[error("the effect has {0} bytes; the limit is 64 MiB")]
    TooLarge(usize),
    /// It is truncated or inconsistent.
    #[error("the effect is damaged at byte {offset}: {fault}")]
    Damaged {
        /// Where, from the start of the effect.
        offset: usize,
        /// What is wrong.
        fault: &'static str,
    },
}

pub(super) type Result<T> = std::result::Result<T, EffectError>;

/// A position in part of a file.
///
/// Offsets let a small file name the same data again and again, so all cursors on a file draw on
/// one allowance of bytes.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    offset: usize,
    allowance: &'a Cell<usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a [u8], allowance: &'a Cell<usize>) -> Self {
        Self { rest: file, offset: 0, allowance }
    }

    pub fn damaged(&self, fault: &'static str) -> EffectError {
        EffectError::Damaged { offset: self.offset, fault }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// A cursor `offset` bytes further on.
    pub fn at(&self, offset: u32) -> Result<Self> {
        let rest = self.rest.get(offset as usize..);
        let rest = rest.ok_or_else(|| self.damaged("an offset points past the end"))?;
        Ok(Self { rest, offset: self.offset + offset as usize, ..*self })
    }

    /// Takes the next `len` bytes.
    pub fn take(&mut self, len: usize) -> Result<Self> {
        let split = self.rest.split_at_checked(len);
        let (taken, rest) = split.ok_or_else(|| self.damaged("the data ends too soon"))?;
        let left = self.allowance.get().checked_sub(len);
        self.allowance.set(left.ok_or_else(|| self.damaged("the same data is used too often"))?);
        let taken = Self { rest: taken, ..*self };
        self.rest = rest;
        self.offset += len;
        Ok(taken)
    }

    pub fn peek(&self) -> Option<u32> {
        self.rest.first_chunk().copied().map(u32::from_le_bytes)
    }

    pub fn word(&mut self) -> Result<u32> {
        Ok(bytemuck::pod_read_unaligned(self.take(4)?.rest))
    }

    pub fn words<const N: usize>(&mut self) -> Result<[u32; N]> {
        let (words, _) = self.take(4 * N)?.rest.as_chunks();
        Ok(std::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    /// Takes a length and that many bytes, padded to whole words.
    pub fn block(&mut self) -> Result<Self> {
        let len = self.word()? as usize;
        let block = self.take(len)?;
        self.take(len.next_multiple_of(4) - len)?;
        Ok(block)
    }

    /// The text up to a NUL or the end.
    pub fn text(mut self) -> Result<String> {
        let len = self.rest.iter().position(|&byte| byte == 0).unwrap_or(self.rest.len());
        Ok(String::from_utf8_lossy(self.take(len)?.rest).into_owned())
    }

    pub fn numbered<T: Numbered>(&self, code: u32, fault: &'static str) -> Result<T> {
        T::from_code(code as i32).ok_or_else(|| self.damaged(fault))
    }

    /// Reads `count` items. Each takes some bytes, so a false count fails before it costs memory.
    pub fn list<T>(
        &mut self,
        count: u32,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        (0..count).map(|_| item(self)).collect()
    }
}
