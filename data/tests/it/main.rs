//! Intermediate XML: its syntax, its round trip, its errors, and what other tools make of it.

#[path = "../../../writers/tests/it/arbitrary.rs"]
mod arbitrary;
mod errors;
mod game;
mod peers;
mod round_trip;
mod syntax;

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
