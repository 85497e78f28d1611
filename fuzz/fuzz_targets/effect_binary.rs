//! Any bytes, as an effect binary: read, described, checked, bound, translated and written again.

#![no_main]

use cna_formats::effect::{Constants, read};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(effect) = read(file) else { return };
    let _ = cna_formats::inspect::inspect_effect(file).map(|facts| facts.to_string());
    for shader in effect.shaders() {
        let _ = shader.validate();
        let _ = cna_translate::wgsl::Function::new(shader);
        Constants::bind(shader, &effect.parameters);
    }
    let _ = cna_writers::effect::to_xna_vec(&effect);
});
