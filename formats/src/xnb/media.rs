//! Reads sounds, songs and videos.

use super::input::member;
use super::{Input, ReadError, Reader};
use crate::{Song, SoundEffect, Type, Video, WaveFormat};

impl Reader<'_> {
    pub(super) fn sound_effect(&mut self) -> Result<SoundEffect, ReadError> {
        let start = self.input.place().plus(4);
        let mut header = Input::new(self.input.counted_bytes()?, start);
        Ok(SoundEffect {
            format: WaveFormat {
                tag: header.plain()?,
                channels: header.plain()?,
                sample_rate: header.plain()?,
                bytes_per_second: header.plain()?,
                block_align: header.plain()?,
                bits_per_sample: header.plain()?,
                extension: header.bytes(header.left())?.to_vec(),
            },
            data: self.input.counted_bytes()?.to_vec(),
            loop_start: self.input.plain()?,
            loop_length: self.input.plain()?,
            duration_ms: self.input.plain()?,
        })
    }

    pub(super) fn song(&mut self) -> Result<Song, ReadError> {
        let file = self.input.string()?.into();
        // Tools written against FNA's reader store the duration raw, and list no reader for it.
        let is_tagged = self.types.contains(&Some(Type::Int32));
        let duration_ms = if is_tagged { self.tagged_number()? } else { self.input.plain()? };
        Ok(Song { file, duration_ms })
    }

    pub(super) fn video(&mut self) -> Result<Video, ReadError> {
        Ok(Video {
            file: self.object_as("String")?,
            duration_ms: self.tagged_number()?,
            width: self.tagged_number()?,
            height: self.tagged_number()?,
            frames_per_second: self.object_as("Single")?,
            soundtrack: {
                let place = self.input.place();
                member(self.object_as("Int32")?, place)?
            },
        })
    }

    fn tagged_number(&mut self) -> Result<u32, ReadError> {
        self.object_as("Int32").map(i32::cast_unsigned)
    }
}
