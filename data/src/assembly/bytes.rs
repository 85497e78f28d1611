//! A position in an assembly, with every length checked.

use bytemuck::Pod;

use super::{AssemblyError, Result};

const CUT_SHORT: AssemblyError = AssemblyError::Damaged("a record runs past the end of its stream");

/// The bytes that are left.
#[derive(Clone, Copy, Default)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn from(self, offset: usize) -> Result<Self> {
        self.0.get(offset..).map(Self).ok_or(CUT_SHORT)
    }

    pub fn take(&mut self, len: usize) -> Result<Self> {
        self.0.split_off(..len).map(Self).ok_or(CUT_SHORT)
    }

    pub fn plain<T: Pod>(&mut self) -> Result<T> {
        Ok(bytemuck::pod_read_unaligned(self.take(size_of::<T>())?.0))
    }

    pub fn byte(&mut self) -> Result<u8> {
        self.plain()
    }

    /// A 32-bit offset or length.
    pub fn size(&mut self) -> Result<usize> {
        Ok(self.plain::<u32>()? as usize)
    }

    /// A number of one, two or four bytes (II.23.2).
    pub fn compressed(&mut self) -> Result<usize> {
        let first = self.byte()?;
        let (more, mask) = match first.leading_ones() {
            0 => (0, 0x7F),
            1 => (1, 0x3F),
            _ => (3, 0x1F),
        };
        let rest = self.take(more)?.0.iter();
        Ok(rest.fold(usize::from(first & mask), |all, byte| all << 8 | usize::from(*byte)))
    }

    /// Bytes behind their compressed count.
    pub fn counted(&mut self) -> Result<Self> {
        let len = self.compressed()?;
        self.take(len)
    }

    pub fn utf8(self) -> Result<&'a str> {
        str::from_utf8(self.0).map_err(|_| AssemblyError::Damaged("a name is not UTF-8"))
    }

    /// Text that ends in a NUL within `most` bytes.
    pub fn terminated(&mut self, most: usize) -> Result<&'a str> {
        let len = self.0.iter().take(most).position(|byte| *byte == 0);
        self.take(len.ok_or(AssemblyError::Damaged("a name has no end"))?)?.utf8()
    }
}
