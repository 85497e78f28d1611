//! Files taken as uncompressed whatever their sizes say: what is read must write back and read again.

#![no_main]

use cna_formats::xnb::{self, Container};
use cna_formats::{Compression, Header};
use cna_writers::xnb::to_vec;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let (Ok(header), Some(payload)) = (Header::read(file), file.get(10..)) else {
        return;
    };
    let header = Header { compression: Compression::None, ..header };
    let Ok(first) = (Container { header, payload: payload.into() }).read() else {
        return;
    };
    let written = to_vec(&first).expect("what was read can be written");
    let second = xnb::read(&written).expect("what was written can be read");
    assert!(to_vec(&second).unwrap() == written);
});
