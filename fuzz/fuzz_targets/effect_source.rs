//! Any text, as an effect: it is refused, or it compiles to a binary that reads back.

#![no_main]

use cna_formats::Target;
use cna_fx::{Code, NoIncludes, Options, SourceFile, compile};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let target = if text.len() % 2 == 0 { Target::Fna } else { Target::MonoGame };
    let options = Options { target, ..Options::default() };
    match compile(&SourceFile::new("fuzz.fx", text), &options, &mut NoIncludes) {
        Ok(output) => {
            if let Some(effect) = &output.mgfx {
                cna_formats::mgfx::read(&cna_writers::mgfx::to_vec(effect).unwrap()).unwrap();
            }
            if let Ok(binary) = cna_writers::effect::to_xna_vec(&output.effect) {
                cna_formats::effect::read(&binary).unwrap();
            }
        }
        Err(error) => assert_ne!(error.code, Code::Internal, "{error}"),
    }
});
