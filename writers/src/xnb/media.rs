//! Writes sounds, songs and videos.

use cna_formats::{Song, SoundEffect, Type, Video};

use super::writer::{Writer, Written};

impl<'a> Writer<'a> {
    pub(super) fn sound_effect(&mut self, sound: &'a SoundEffect) {
        let format = sound.format.to_bytes();
        self.output.count(format.len());
        self.output.copy(&format);
        self.output.counted_bytes(&sound.data);
        self.output.plain([sound.loop_start, sound.loop_length, sound.duration_ms]);
    }

    pub(super) fn song(&mut self, song: &Song) -> Written {
        self.output.string(&song.file);
        // A song that was read with a raw duration is written with one.
        let is_raw = self.table.kept_number(&Type::Song).is_some()
            && self.table.kept_number(&Type::Int32).is_none();
        if !is_raw {
            self.tag(&Type::Int32)?;
        }
        self.output.plain(song.duration_ms);
        Ok(())
    }

    pub(super) fn video(&mut self, video: &Video) -> Written {
        self.tag(&Type::String)?;
        self.output.string(&video.file);
        for number in [video.duration_ms, video.width, video.height] {
            self.tag(&Type::Int32)?;
            self.output.plain(number);
        }
        self.tag(&Type::Single)?;
        self.output.plain(video.frames_per_second);
        self.tag(&Type::Int32)?;
        self.output.member(video.soundtrack);
        Ok(())
    }
}
