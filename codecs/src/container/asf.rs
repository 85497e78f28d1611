//! ASF, the container of WMA and WMV: a file's size, its length, so that a song can be copied
//! without FFmpeg, and its tags. The layout is Microsoft's Advanced Systems Format specification's.

use std::fs::File;
use std::io::Read;
use std::time::Duration;

use super::{little, read};

/// The GUID that every ASF file starts with.
pub(crate) const SIGNATURE: &[u8] =
    b"\x30\x26\xb2\x75\x8e\x66\xcf\x11\xa6\xd9\x00\xaa\x00\x62\xce\x6c";
const FILE_PROPERTIES: u128 = 0xa1dcab8c_47a9cf11_8ee400c0_0c205365;
const DESCRIPTION: u128 = 0x3326b275_8e66cf11_a6d900aa_0062ce6c;
const EXTENDED_DESCRIPTION: u128 = 0x40a4d0d2_07e3d211_97f000a0_c95ea850;
const EXTENSION: u128 = 0xb503bf5f_2ea9cf11_8ee300c0_0c205365;
const METADATA: u128 = 0xeacbf8c5_af5b7748_8467aa8c_44fa4cca;
const METADATA_LIBRARY: u128 = 0x941c2344_9894d149_a1411d13_4e457054;
/// Headers are a few kilobytes, and what their cover pictures add.
const MAX_HEADER_LEN: u64 = 64 << 20;
/// A GUID and a length.
const OBJECT_HEADER_LEN: u64 = 24;

/// The value of a WMA file's tag.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AsfValue {
    /// A text, or a number in decimal.
    Text(String),
    /// A picture's type, as ID3 numbers them, and its file.
    Picture(u8, Vec<u8>),
}

/// What has not yet been read of a part of the header.
struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, len: u64) -> Option<&'a [u8]> {
        self.0.split_off(..usize::try_from(len).ok()?)
    }

    fn number(&mut self, len: u64) -> Option<u64> {
        Some(self.take(len)?.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// The GUID and the body of each object, up to the first that is damaged.
    fn objects(mut self) -> impl Iterator<Item = (u128, Self)> {
        std::iter::from_fn(move || {
            let guid = u128::from_be_bytes(*self.take(16)?.first_chunk()?);
            let len = self.number(8)?.checked_sub(OBJECT_HEADER_LEN)?;
            Some((guid, Self(self.take(len)?)))
        })
    }
}

/// The header's objects.
fn header(mut file: &File) -> Option<Vec<u8>> {
    let (mut start, mut objects) = ([0; 30], Vec::new());
    file.read_exact(&mut start).ok()?;
    let len = Bytes(&start[16..]).number(8)?.checked_sub(30)?;
    file.take(len.min(MAX_HEADER_LEN)).read_to_end(&mut objects).ok()?;
    Some(objects)
}

/// The end of the data, which is the object after the header.
pub(super) fn stated_len(file: &mut File) -> Option<u64> {
    let mut object_end = |start: u64| {
        let len = little(&read(file, start, OBJECT_HEADER_LEN)?, 16, 8)?;
        Some(start.saturating_add(len))
    };
    let header_end = object_end(0)?;
    Some(object_end(header_end).unwrap_or(header_end.saturating_add(OBJECT_HEADER_LEN)))
}

/// The playing time that the header states.
pub(crate) fn duration(file: &File) -> Option<Duration> {
    let header = header(file)?;
    let (_, properties) = Bytes(&header).objects().find(|it| it.0 == FILE_PROPERTIES)?;
    let number = |offset: usize| Bytes(properties.0.get(offset..)?).number(8);
    let with_preroll = Duration::from_micros(number(40)? / 10);
    let duration = with_preroll.checked_sub(Duration::from_millis(number(56)?))?;
    (!duration.is_zero()).then_some(duration)
}

/// The file's tags by name. Those after any damage in their object are left out.
pub(crate) fn tags(file: &File) -> Vec<(String, AsfValue)> {
    let (header, mut tags) = (header(file).unwrap_or_default(), Vec::new());
    for (guid, body) in Bytes(&header).objects() {
        let extension = body.0.get(22..).filter(|_| guid == EXTENSION).unwrap_or_default();
        for (guid, body) in Bytes(extension).objects().chain([(guid, body)]) {
            read_tags(guid, body, &mut tags);
        }
    }
    tags
}

fn read_tags(guid: u128, mut body: Bytes<'_>, tags: &mut Vec<(String, AsfValue)>) -> Option<()> {
    if guid == DESCRIPTION {
        let mut lens = Bytes(body.take(10)?);
        for name in ["Title", "Author"] {
            tags.push((name.into(), AsfValue::Text(text(body.take(lens.number(2)?)?))));
        }
    } else if [EXTENDED_DESCRIPTION, METADATA, METADATA_LIBRARY].contains(&guid) {
        for _ in 0..body.number(2)? {
            let (name, kind, len) = if guid == EXTENDED_DESCRIPTION {
                let name_len = body.number(2)?;
                (body.take(name_len)?, body.number(2)?, body.number(2)?)
            } else {
                let _language_and_stream = body.take(4)?;
                let (name_len, kind, len) = (body.number(2)?, body.number(2)?, body.number(4)?);
                (body.take(name_len)?, kind, len)
            };
            let (name, mut data) = (text(name), Bytes(body.take(len)?));
            let value = match kind {
                0 => Some(AsfValue::Text(text(data.0))),
                1 if name == "WM/Picture" => picture(data),
                2..=5 => data.number(len.min(8)).map(|it| AsfValue::Text(it.to_string())),
                _ => None,
            };
            tags.extend(value.map(|value| (name, value)));
        }
    }
    Some(())
}

/// The picture's file comes last, after two texts.
fn picture(mut data: Bytes<'_>) -> Option<AsfValue> {
    let (kind, len) = (data.number(1)? as u8, data.number(4)? as usize);
    Some(AsfValue::Picture(kind, data.0[data.0.len().checked_sub(len)?..].to_vec()))
}

fn text(bytes: &[u8]) -> String {
    let text = encoding_rs::UTF_16LE.decode_without_bom_handling(bytes).0;
    text.trim_end_matches('\0').into()
}
