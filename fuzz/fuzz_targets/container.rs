//! Whole files, through everything that takes one.

#![no_main]

use cna_formats::{Target, inspect::inspect, verify::verify};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let _ = inspect(file).map(|description| description.to_string());
    verify(file, Target::ALL[file.len() % Target::ALL.len()]);
});
