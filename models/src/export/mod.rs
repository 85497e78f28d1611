//! A compiled model as glTF, and that glTF back to the same model.
//!
//! Vertices, indices, bones and base colours are ordinary glTF, and are read back from there. How
//! they were laid out is in the file's `extras`, and `Tag`s are in an XML file beside it.

mod layout;
mod read;
mod write;

pub use self::read::UnpackedImporter;
pub use self::write::export;

/// The kind that builds what [`export`] wrote.
pub const UNPACKED_KIND: &str = "unpacked-model";
/// The extension of the XML file that holds an unpacked model's tags.
pub const TAGS_EXTENSION: &str = "modeltags";

/// Why a model has no editable form.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum ExportError {
    #[error("it is not a model")]
    NotModel,
    #[error("part {part} of mesh {mesh} does not fit its buffers")]
    Part { mesh: usize, part: usize },
    #[error(transparent)]
    Tags(#[from] cna_data::WriteError),
}
