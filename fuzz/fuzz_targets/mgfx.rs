//! Any bytes, as one of MonoGame's effects: read, described, checked and written again.

#![no_main]

use cna_formats::Target;
use cna_formats::mgfx::read;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(effect) = read(file) else { return };
    cna_formats::inspect::inspect_effect(file).unwrap().to_string();
    cna_formats::verify::verify(file, Target::MonoGame);
    let written = cna_writers::mgfx::to_vec(&effect).unwrap();
    assert!(cna_writers::mgfx::to_vec(&read(&written).unwrap()).unwrap() == written);
});
