//! Pieces repeated any number of times, so that small inputs reach across frames.

#![no_main]

libfuzzer_sys::fuzz_target!(|pieces: Vec<(&[u8], u8)>| {
    let repeated = pieces.iter().flat_map(|(piece, count)| piece.repeat(usize::from(*count)));
    let data: Vec<_> = repeated.take(100_000).collect();
    let stream = cna_writers::lzx::compress(&data);
    assert!(cna_formats::lzx::decompress(&stream, data.len()).unwrap() == data);
});
