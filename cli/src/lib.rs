//! A fast content compiler for XNA, FNA, MonoGame and CNA.
//!
//! The `cna-content` program is [`run`] over [`compiler`]. A game that has asset types of its own
//! adds them to that compiler and runs it the same way. A Rust game can also build its content from
//! `build.rs`, with [`CargoBuild`].

mod arguments;
mod cargo;
mod commands;
mod container;
mod kinds;
mod locate;
mod manifest_text;
mod mgfxc;
mod report;

pub use cargo::CargoBuild;
pub use commands::run;
pub use container::{ContainerSettings, write_asset, write_xnb};
pub use kinds::compiler;
pub use {
    cna_data as data, cna_formats as formats, cna_fx as fx, cna_importers as importers,
    cna_models as models, cna_pipeline as pipeline, cna_processors as processors,
};
