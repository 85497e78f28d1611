//! Reads what .NET's `BinaryReader` does, from a slice, with every length checked.

use bytemuck::Pod;

use super::{Place, ReadError, ReadErrorKind};
use crate::Numbered;

/// A position in a payload.
#[derive(Debug, Clone)]
pub struct Input<'a> {
    rest: &'a [u8],
    len: usize,
    start: Place,
}

impl<'a> Input<'a> {
    /// The start of `bytes`, which lie at `start`.
    pub fn new(bytes: &'a [u8], start: Place) -> Self {
        Self { rest: bytes, len: bytes.len(), start }
    }

    /// Where the next byte lies.
    pub fn place(&self) -> Place {
        self.start.plus(self.len - self.rest.len())
    }

    /// How many bytes are left.
    pub fn left(&self) -> usize {
        self.rest.len()
    }

    /// A fault at the next byte.
    pub fn error(&self, kind: impl Into<ReadErrorKind>) -> ReadError {
        ReadError::new(self.place(), kind)
    }

    /// The next `len` bytes.
    pub fn bytes(&mut self, len: usize) -> Result<&'a [u8], ReadError> {
        let bytes = self.rest.split_off(..len);
        bytes.ok_or_else(|| self.error(ReadErrorKind::Truncated { needed: len, left: self.left() }))
    }

    /// Bytes behind their 32-bit count.
    pub fn counted_bytes(&mut self) -> Result<&'a [u8], ReadError> {
        let len = self.count(1)?;
        self.bytes(len)
    }

    /// A number, or a struct of numbers.
    pub fn plain<T: Pod>(&mut self) -> Result<T, ReadError> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// A Boolean.
    pub fn boolean(&mut self) -> Result<bool, ReadError> {
        Ok(self.plain::<u8>()? != 0)
    }

    /// A 32-bit member of an enumeration.
    pub fn member<T: Numbered>(&mut self) -> Result<T, ReadError> {
        let place = self.place();
        member(self.plain()?, place)
    }

    /// A 32-bit count of things of at least `least_len` bytes each, which must fit in what is left.
    pub fn count(&mut self, least_len: usize) -> Result<usize, ReadError> {
        let place = self.place();
        let count = self.plain::<u32>()? as usize;
        self.check_count(count, least_len, place)
    }

    pub(super) fn check_count(
        &self,
        count: usize,
        least_len: usize,
        place: Place,
    ) -> Result<usize, ReadError> {
        if count.saturating_mul(least_len) > self.left() {
            return Err(ReadError::new(
                place,
                ReadErrorKind::CountTooLarge { count, left: self.left() },
            ));
        }
        Ok(count)
    }

    /// A number stored seven bits a byte, from the lowest.
    pub fn varint(&mut self) -> Result<usize, ReadError> {
        let (place, mut number) = (self.place(), 0_u64);
        for shift in [0, 7, 14, 21, 28] {
            let byte = self.plain::<u8>()?;
            number |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 && number <= u64::from(u32::MAX) {
                return Ok(number as usize);
            }
        }
        Err(ReadError::new(
            place,
            ReadErrorKind::Invalid("a 7-bit encoded number is over 32 bits long"),
        ))
    }

    /// A string: its length in bytes as a [`varint`](Self::varint), then UTF-8.
    pub fn string(&mut self) -> Result<&'a str, ReadError> {
        let len = self.varint()?;
        self.utf8(len)
    }

    /// One UTF-16 unit, stored as UTF-8.
    pub fn character(&mut self) -> Result<char, ReadError> {
        let len = self.rest.first().map_or(1, |first| first.leading_ones().clamp(1, 3));
        Ok(self.utf8(len as usize)?.chars().next().unwrap_or_default())
    }

    fn utf8(&mut self, len: usize) -> Result<&'a str, ReadError> {
        let place = self.place();
        str::from_utf8(self.bytes(len)?).map_err(|error| {
            ReadError::new(
                place.plus(error.valid_up_to()),
                ReadErrorKind::Invalid("text is not valid UTF-8"),
            )
        })
    }
}

pub(super) fn member<T: Numbered>(number: i32, place: Place) -> Result<T, ReadError> {
    T::from_code(number).ok_or_else(|| {
        ReadError::new(place, ReadErrorKind::UnknownMember { enumeration: T::NAME, number })
    })
}
