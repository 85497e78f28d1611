//! 3D models: glTF, FBX, DirectX X and OBJ to XNA's `Model`, and a `Model` back to glTF.
//!
//! [`ModelImporter`] reads any of the formats into a [`Scene`](scene::Scene), and
//! [`ModelProcessor`] makes a `Model` of it. The processor asks the build for each image as an
//! asset of the kind [`TEXTURE_KIND`], which [`ModelImageImporter`] and [`ModelTextureProcessor`]
//! make. What `Model` has no field for rides in [`cna_formats::tags`].

mod export;
mod import;
mod process;
pub mod scene;
mod texture;

use cna_formats::tags;
pub use export::{ExportError, TAGS_EXTENSION, UNPACKED_KIND, UnpackedImporter, export};
pub use import::x::{XError, XObject, parse_x};
pub use import::{FbxLike, ImportSettings, ModelImporter};
pub use process::{DefaultEffect, ModelProcessor, ModelSettings, PBR_KIND};
pub use texture::{ImageChoice, ModelImageImporter, ModelTextureProcessor, TEXTURE_KIND};
