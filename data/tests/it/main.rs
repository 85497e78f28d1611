//! Intermediate XML: its syntax, its round trip, its errors, and what other tools make of it.

#[path = "../../../writers/tests/it/arbitrary.rs"]
mod arbitrary;
mod assemblies;
mod builds;
mod errors;
mod examples;
mod game_errors;
mod game_peers;
mod large;
mod peers;
mod round_trip;
mod schemas;
mod syntax;
mod xna_files;

use cna_data::Schema;
use cna_formats::xnb::Container;
use cna_formats::{Header, Xnb};

/// The schema with these declarations.
#[track_caller]
fn schema(declarations: &str) -> Schema {
    let text = format!("schema 1; assembly \"Game\";\n{declarations}");
    text.parse().unwrap()
}

/// The file that a document compiles to.
#[track_caller]
fn compile(xml: &str, schema: &Schema) -> Vec<u8> {
    let read = cna_data::parse_with(xml, schema).unwrap();
    let values = std::iter::once(&read.root).chain(&read.shared);
    let xnb = Xnb {
        header: Header::default(),
        readers: schema.readers(values).unwrap(),
        root: read.root,
        shared: read.shared,
    };
    cna_writers::xnb::to_vec(&xnb).unwrap()
}

/// The document that a file unpacks to.
#[track_caller]
fn unpack(file: &[u8], schema: &Schema) -> String {
    let xnb = Container::open(file).unwrap().read_with(schema).unwrap();
    cna_data::write_with(&xnb.root, &xnb.shared, schema).unwrap()
}

/// XML without its layout, for comparing.
fn condensed(xml: &str) -> String {
    xml.lines().map(str::trim).collect()
}

/// A document whose asset has this type and content, with the usual prefixes declared.
fn document(ty: &str, content: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n\
         <XnaContent xmlns:Generic=\"System.Collections.Generic\" xmlns:Framework=\"Microsoft.Xna.Framework\" \
         xmlns:Pipeline=\"Microsoft.Xna.Framework.Content.Pipeline\">\n<Asset Type=\"{ty}\">{content}</Asset>\n</XnaContent>"
    )
}

#[track_caller]
fn asset(ty: &str, content: &str) -> cna_formats::Value {
    cna_data::parse(&document(ty, content)).unwrap().root
}
