//! A game's own types.
//!
//! A file names its types but does not describe them, so the Rust types that are asked for do:
//! each [declares](super::Asset::declare) itself to a [`Types`], which `readers` then reads by.

pub mod derived;
mod readers;
mod shared;
mod types;

pub use readers::ContentReader;
pub(super) use readers::{Objects, read};
pub(super) use shared::Resources;
pub use shared::Shared;
pub use types::Types;
