//! Theora in an Ogg file, with Vorbis or no sound.

use std::fs::File;
use std::io::{BufReader, SeekFrom};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ogg::{Packet, PacketReader};

use super::theora::{Decoder, Headers};
use super::{Codec, Info, Pictures, damaged};
use crate::Result;
use crate::container::ogg::{self as container, Page};

/// The headers of the picture, and where its frames lie.
pub(super) struct Index {
    headers: Arc<Headers>,
    serial: u32,
    /// Those on which a packet ends.
    pages: Vec<Page>,
}

impl Index {
    /// `None` if the picture is not Theora, or the sound not Vorbis.
    pub fn read(path: &Path) -> Result<Option<(Self, Info)>> {
        let mut reader = PacketReader::new(BufReader::new(File::open(path)?));
        let (mut theora, mut vorbis, mut has_other_sound) = (Vec::<Packet>::new(), None, false);
        while theora.len() < 3 {
            let packet = reader.read_packet_expected().map_err(damaged)?;
            let begins = |it: &[u8]| packet.first_in_stream() && packet.data.starts_with(it);
            has_other_sound |= [&b"OpusHead"[..], b"\x7fFLAC", b"Speex"].into_iter().any(begins);
            match theora.first() {
                _ if begins(b"\x01vorbis") => {
                    let rate = packet.data.get(12..).and_then(|it| it.first_chunk());
                    let rate = rate.map(|it| u32::from_le_bytes(*it)).filter(|it| *it > 0);
                    vorbis = vorbis.or(rate.map(|rate| (packet.stream_serial(), rate)));
                }
                None if begins(b"\x80theora") => theora.push(packet),
                None if !packet.first_in_stream() => return Ok(None),
                Some(first) if first.stream_serial() == packet.stream_serial() => {
                    theora.push(packet)
                }
                _ => {}
            }
        }
        if has_other_sound && vorbis.is_none() {
            return Ok(None);
        }
        let headers = Headers::read([0, 1, 2].map(|it| &theora[it].data[..]));
        let headers = Arc::new(headers.ok_or_else(|| damaged("its Theora headers make no sense"))?);

        let serial = theora[0].stream_serial();
        let mut pages = container::pages(reader.into_inner().into_inner()).map_err(damaged)?;
        let sound_len = vorbis.and_then(|(serial, rate)| {
            Some(Duration::from_secs(pages.iter().rfind(|it| it.serial == serial)?.granule) / rate)
        });
        pages.retain(|page| page.serial == serial);
        // Only frames have a position, except for a lone first frame in a stream before 3.2.1.
        let last = pages.last().filter(|it| it.granule > 0 || pages.len() > 2);
        let last = last.ok_or_else(|| damaged("it has no frames"))?;
        let picture_len = headers.rate.time_of(headers.frame(last.granule).saturating_add(1));
        let info = Info {
            size: headers.size.map(|it| it as u32),
            rate: headers.rate,
            duration: picture_len.max(sound_len.unwrap_or_default()),
            has_sound: sound_len.is_some_and(|it| !it.is_zero()),
            states_colors: false,
            codec: Some(Codec::Theora),
        };
        Ok(Some((Self { headers, serial, pages }, info)))
    }

    /// Starts at the key frame that `first` depends on.
    pub fn frames(&self, path: &Path, first: u64) -> Result<Frames> {
        let Self { headers, pages, .. } = self;
        let keys = pages.iter().map(|page| headers.key_frame(page.granule));
        let key = keys.take_while(|key| *key <= first).last().unwrap_or(0);
        let before = pages.iter().take_while(|page| headers.frame(page.granule) < key).last();
        let before = before.filter(|page| page.granule > 0);
        let mut reader = PacketReader::new(BufReader::new(File::open(path)?));
        reader.seek_bytes(SeekFrom::Start(before.map_or(0, |page| page.offset)))?;
        let (decoder, headers) = (Decoder::new(headers.clone()), headers.clone());
        let first = before.map_or(0, |page| headers.frame(page.granule) + 1);
        Ok(Frames { reader, serial: self.serial, headers, decoder, first, next: first })
    }
}

pub(super) struct Frames {
    reader: PacketReader<BufReader<File>>,
    serial: u32,
    headers: Arc<Headers>,
    decoder: Decoder,
    /// Pages that end before this frame are passed over.
    first: u64,
    /// The frame at which the next packet shows.
    next: u64,
}

impl Pictures for Frames {
    fn read(&mut self, frame: u64, rgba: &mut [u8]) -> Result<()> {
        while self.next <= frame
            && let Some(packet) = self.reader.read_packet().map_err(damaged)?
        {
            let is_header = packet.data.first().is_some_and(|it| it & 0x80 != 0);
            let page_end = self.headers.frame(packet.absgp_page());
            if packet.stream_serial() != self.serial || is_header || page_end < self.first {
                continue;
            }
            let decoded = self.decoder.decode(&packet.data);
            decoded.ok_or_else(|| damaged(format!("frame {} makes no sense", self.next)))?;
            // Some writers leave repeated frames out, so the last of a page stays until its end.
            self.next = if packet.last_in_page() { page_end } else { self.next }.saturating_add(1);
        }
        self.decoder.to_rgba(rgba);
        Ok(())
    }
}
