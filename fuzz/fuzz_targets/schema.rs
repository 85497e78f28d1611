//! A schema, a form feed and a document: errors point into the text, a schema's own text means the
//! same, and no step from the document to its file and back panics.

#![no_main]

use cna_data::Schema;
use cna_formats::{Header, Xnb};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (text, xml) = text.split_once('\x0C').unwrap_or((text, ""));
    let schema = match text.parse::<Schema>() {
        Ok(schema) => schema,
        Err(error) => return assert!(text.get(error.span).is_some()),
    };
    let written = schema.to_string();
    assert_eq!(written.parse::<Schema>().expect("it parses").to_string(), written);
    let document = match cna_data::parse_with(xml, &schema) {
        Ok(document) => document,
        Err(error) => return assert!(xml.get(error.span).is_some()),
    };
    let _ = cna_data::write_with(&document.root, &document.shared, &schema);
    if let Ok(readers) = schema.readers([&document.root].into_iter().chain(&document.shared)) {
        let xnb = Xnb {
            header: Header::default(),
            readers,
            root: document.root,
            shared: document.shared,
        };
        if let Ok(file) = cna_writers::xnb::to_vec(&xnb) {
            let container = cna_formats::xnb::Container::open(&file).expect("it is sound");
            let _ = container.read_with(&schema);
        }
    }
});
