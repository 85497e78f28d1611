//! Collects what .NET's `BinaryWriter` would write, without copying large arrays.

use bytemuck::Pod;
use cna_formats::Numbered;

use super::WriteError;

/// Shorter arrays are copied: that costs less than another piece for the sink.
const LEAST_BORROWED_LEN: usize = 4096;

#[derive(Default)]
pub(crate) struct Output<'a> {
    /// What comes before all the rest. These have no earlier parts of their own.
    earlier: Vec<Output<'a>>,
    copied: Vec<u8>,
    /// Each borrowed array, and how many copied bytes come before it.
    borrowed: Vec<(usize, &'a [u8])>,
}

impl<'a> Output<'a> {
    /// All the bytes, in order.
    pub fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        self.earlier.iter().chain([self]).flat_map(Self::own_pieces)
    }

    /// Adds what was written apart, without copying it.
    pub fn append(&mut self, mut later: Self) {
        let mut earlier = std::mem::take(&mut self.earlier);
        earlier.push(std::mem::take(self));
        earlier.append(&mut later.earlier);
        *self = Self { earlier, ..later };
    }

    fn own_pieces(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        let tail = self.borrowed.last().map_or(0, |(end, _)| *end);
        let pairs = self.borrowed.iter().flat_map(move |&(end, borrowed)| {
            [&self.copied[std::mem::replace(&mut start, end)..end], borrowed]
        });
        pairs.chain([&self.copied[tail..]]).filter(|piece| !piece.is_empty())
    }

    pub fn copy(&mut self, bytes: &[u8]) {
        self.copied.extend_from_slice(bytes);
    }

    pub fn bytes(&mut self, bytes: &'a [u8]) {
        if bytes.len() < LEAST_BORROWED_LEN {
            self.copy(bytes);
        } else {
            self.borrowed.push((self.copied.len(), bytes));
        }
    }

    pub fn counted_bytes(&mut self, bytes: &'a [u8]) {
        self.count(bytes.len());
        self.bytes(bytes);
    }

    pub fn plain<T: Pod>(&mut self, value: T) {
        self.copy(bytemuck::bytes_of(&value));
    }

    /// A count over 32 bits belongs to a payload that is refused for its size.
    pub fn count(&mut self, count: usize) {
        self.plain(count as u32);
    }

    pub fn boolean(&mut self, value: bool) {
        self.copied.push(value.into());
    }

    pub fn member(&mut self, member: impl Numbered) {
        self.plain(member.code());
    }

    pub fn varint(&mut self, mut number: usize) {
        while number >= 0x80 {
            self.copied.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.copied.push(number as u8);
    }

    pub fn string(&mut self, text: &str) {
        self.varint(text.len());
        self.copy(text.as_bytes());
    }

    pub fn character(&mut self, character: char) -> Result<(), WriteError> {
        if character.len_utf16() > 1 {
            return Err(WriteError::WideCharacter(character));
        }
        self.copy(character.encode_utf8(&mut [0; 4]).as_bytes());
        Ok(())
    }
}
