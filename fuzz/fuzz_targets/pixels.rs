//! Any bytes, as an image of any format.

#![no_main]

use cna_formats::{Numbered, SurfaceFormat};

libfuzzer_sys::fuzz_target!(|image: (u8, u8, u8, &[u8])| {
    let format = SurfaceFormat::ALL[usize::from(image.0) % SurfaceFormat::ALL.len()];
    let (width, height) = (u32::from(image.1 % 40), u32::from(image.2 % 40));
    if let Ok(rgba) = cna_formats::pixels::decode(format, width, height, image.3) {
        assert_eq!(rgba.len() as u32, width * height * 4);
    }
});
