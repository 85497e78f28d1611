//! Any text, as an effect: it is refused, or it compiles to a binary that reads back.

#![no_main]

use cna_fx::{Code, NoIncludes, Options, SourceFile, compile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match compile(&SourceFile::new("fuzz.fx", text), &Options::default(), &mut NoIncludes) {
        Ok(output) => {
            if let Ok(binary) = cna_writers::effect::to_xna_vec(&output.effect) {
                cna_formats::effect::read(&binary).unwrap();
            }
        }
        Err(error) => assert_ne!(error.code, Code::Internal, "{error}"),
    }
});
