//! Global settings, which must be written back as they were read.

#![no_main]

use cna_formats::xact::{Bank, GlobalSettings};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(settings) = GlobalSettings::read(file) else { return };
    let written = cna_writers::xact::write_settings(&settings).unwrap();
    assert_eq!(GlobalSettings::read(&written).unwrap(), settings);
    cna_formats::inspect::inspect_bank(&Bank::Settings(settings));
});
