//! Any text: an error points into it, and a document compiles and survives another trip.

#![no_main]

use cna_formats::{Header, Xnb};

libfuzzer_sys::fuzz_target!(|text: &str| {
    match cna_data::parse(text) {
        Err(error) => assert!(text.get(error.span).is_some()),
        Ok(first) => {
            assert!(cna_data::is_xna_content(text));
            if let Ok(written) = cna_data::write(&first.root, &first.shared) {
                let second = cna_data::parse(&written).expect("what was written parses");
                assert_eq!(cna_data::write(&second.root, &second.shared), Ok(written));
            }
            let xnb = Xnb { shared: first.shared, ..Xnb::new(Header::default(), first.root) };
            cna_writers::xnb::to_vec(&xnb).expect("what was parsed compiles");
        }
    }
});
