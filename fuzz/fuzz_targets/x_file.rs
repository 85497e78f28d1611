//! DirectX X files: text, binary and compressed.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let _ = cna_models::parse_x(file);
});
