//! XACT projects, in the editor's format and in TOML.

#![no_main]

use cna_formats::xact::{GlobalSettings, SoundBank};
use cna_writers::xact::{write_settings, write_sound_bank};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for name in ["a.xap", "a.xact"] {
        let Ok(project) = cna_xact::Project::parse(&cna_pipeline::Text::new(name, text)) else { continue };
        for bytes in project.settings.iter().flat_map(|it| write_settings(&it.content)) {
            GlobalSettings::read(&bytes).unwrap();
        }
        for bytes in project.sound_banks.iter().flat_map(|it| write_sound_bank(&it.content)) {
            SoundBank::read(&bytes).unwrap();
        }
    }
});
