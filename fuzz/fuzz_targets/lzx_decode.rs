//! Any bytes, as one LZX frame or two.

#![no_main]

libfuzzer_sys::fuzz_target!(|frames: (u16, &[u8], u16, &[u8])| {
    let (mut stream, mut len) = (Vec::new(), 0);
    for (expanded_len, stored) in [(frames.0, frames.1), (frames.2, frames.3)] {
        if !stored.is_empty() {
            stream.push(0xFF);
            stream.extend(expanded_len.to_be_bytes());
            stream.extend((stored.len() as u16).to_be_bytes());
            stream.extend(stored);
            len += usize::from(expanded_len);
        }
    }
    if let Ok(data) = cna_formats::lzx::decompress(&stream, len) {
        assert_eq!(data.len(), len);
    }
});
