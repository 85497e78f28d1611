//! Direct3D 9 shaders as the text of other languages.
//!
//! What each instruction means is written once, against a dialect that knows a language's spelling
//! and where its constants and textures lie. [`cna_formats::effect::interpret`] is the reference.
//! Every register is a global of four floats, and every label a function.

mod code;
mod dialect;
mod flow;
pub mod glsl;
mod operations;
mod signature;
pub mod wgsl;

pub use signature::{Signature, Varying};

/// Why a shader cannot be translated.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TranslateError {
    /// No compiler would have made this bytecode.
    #[error("the shader is damaged: {0}")]
    Damaged(&'static str),
}

type Result<T> = std::result::Result<T, TranslateError>;
