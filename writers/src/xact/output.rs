//! Appends numbers in a bank's byte order.

use bytemuck::NoUninit;
use cna_formats::xact::layout::{self, ABSENT, NAME_LEN, NONE};
use cna_formats::xact::{ByteOrder, Header, InstanceLimit};

use super::{BankWriteError, Result, at_most};

pub struct Output {
    pub bytes: Vec<u8>,
    order: ByteOrder,
}

/// Where the three parts of a table of names lie.
pub struct NameTable {
    pub buckets: u32,
    pub entries: u32,
    pub text: u32,
}

impl Output {
    pub fn new(signature: [u8; 4], order: ByteOrder) -> Self {
        let mut output = Self { bytes: Vec::new(), order };
        output.put(u32::from_le_bytes(signature));
        output
    }

    /// What settings and sound banks begin with. The platform's number goes by the byte order.
    pub fn with_header(
        signature: [u8; 4],
        header: Header,
        tool_version: u16,
        platforms: [u8; 2],
    ) -> Self {
        let mut output = Self::new(signature, header.byte_order);
        output.all([header.content_version, tool_version, 0]).put(header.time);
        output.put(platforms[usize::from(header.byte_order == ByteOrder::Big)]);
        output
    }

    pub fn position(&self) -> u32 {
        self.bytes.len() as u32
    }

    /// The position, as the offset of a part that has `count` things.
    pub fn start_of(&self, count: usize) -> u32 {
        if count == 0 { ABSENT } else { self.position() }
    }

    pub fn put<T: NoUninit>(&mut self, number: T) -> &mut Self {
        let position = self.position();
        self.bytes.resize(self.bytes.len() + size_of::<T>(), 0);
        self.patch(position, [number]);
        self
    }

    pub fn all<T: NoUninit>(&mut self, numbers: impl IntoIterator<Item = T>) -> &mut Self {
        numbers.into_iter().fold(self, Self::put)
    }

    /// Writes over numbers that were left blank.
    pub fn patch<T: NoUninit>(&mut self, position: u32, numbers: impl IntoIterator<Item = T>) {
        for (bytes, number) in
            self.bytes[position as usize..].chunks_mut(size_of::<T>()).zip(numbers)
        {
            bytes.copy_from_slice(bytemuck::bytes_of(&number));
            if self.order == ByteOrder::Big {
                bytes.reverse();
            }
        }
    }

    pub fn limit(&mut self, limit: InstanceLimit) -> &mut Self {
        self.put(limit.max).all([limit.fade.fade_in, limit.fade.fade_out]);
        self.put((limit.when_full as u8) << 3 | limit.fade.curve as u8)
    }

    pub fn padded_name(&mut self, name: &str) -> Result<()> {
        at_most(name.len(), NAME_LEN as u32 - 1, format_args!("the length of the name `{name}`"))?;
        self.name(name)?;
        self.all(std::iter::repeat_n(0_u8, NAME_LEN - 1 - name.len()));
        Ok(())
    }

    fn name(&mut self, name: &str) -> Result<()> {
        if name.contains('\0') {
            return Err(BankWriteError::Invalid(format!("the name {name:?} has a NUL")));
        }
        self.all(name.bytes()).put(0_u8);
        Ok(())
    }

    /// The hash table by which XNA finds names, with a chain of entries from each bucket.
    pub fn names(&mut self, names: &[&str]) -> Result<NameTable> {
        if names.iter().all(|name| name.is_empty()) {
            return Ok(NameTable { buckets: ABSENT, entries: ABSENT, text: ABSENT });
        }
        let mut buckets = vec![NONE; bucket_count(names.len()).into()];
        let mut links = vec![NONE; names.len()];
        for (index, name) in names.iter().enumerate().rev() {
            let bucket = usize::from(layout::name_hash(name)) % buckets.len();
            links[index] = std::mem::replace(&mut buckets[bucket], index as u16);
        }
        let (buckets, entries) = (self.position(), self.all(buckets).position());
        let text = entries + 6 * names.len() as u32;
        let mut offset = text;
        for (name, link) in names.iter().zip(links) {
            self.put(offset).put(link);
            offset += name.len() as u32 + 1;
        }
        names.iter().try_for_each(|name| self.name(name))?;
        Ok(NameTable { buckets, entries, text })
    }

    pub fn with_checksum(mut self) -> Vec<u8> {
        self.patch(8, [layout::checksum(&self.bytes[layout::CHECKED_FROM..])]);
        self.bytes
    }
}

pub fn bucket_count(names: usize) -> u16 {
    names.max(16) as u16
}

/// The bits whose conditions hold.
pub fn flags<T: Default + std::ops::BitOr<Output = T>>(
    bits: impl IntoIterator<Item = (bool, T)>,
) -> T {
    bits.into_iter().filter(|(is_set, _)| *is_set).fold(T::default(), |flags, (_, bit)| flags | bit)
}
