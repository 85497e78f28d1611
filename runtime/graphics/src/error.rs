//! Why something could not be made or drawn.

use cna_formats::effect::EffectError;
use cna_formats::pixels::PixelError;
use cna_formats::{EffectKind, TextureError};
use cna_render::RenderError;

/// What graphics calls return.
pub type Result<T, E = GraphicsError> = std::result::Result<T, E>;

/// Why something could not be made or drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GraphicsError {
    /// The renderer cannot do it, or failed.
    #[error(transparent)]
    Render(#[from] RenderError),
    /// A resource has outlived its device.
    #[error("the resource's graphics device has been dropped")]
    DeviceDropped,
    /// A resource was given to another device than the one that made it.
    #[error("the resource belongs to another graphics device")]
    WrongDevice,
    /// An argument is out of range, or does not fit the others.
    #[error("{0}")]
    Argument(String),
    /// The device's state does not allow the call.
    #[error("{0}")]
    State(String),
    /// A texture's size or levels are impossible.
    #[error(transparent)]
    Texture(#[from] TextureError),
    /// A texture's pixels cannot be decoded.
    #[error(transparent)]
    Pixels(#[from] PixelError),
    /// An image file cannot be read or written.
    #[error(transparent)]
    Image(Box<dyn std::error::Error + Send + Sync>),
    /// An effect's binary is damaged.
    #[error(transparent)]
    Effect(#[from] EffectError),
    /// An effect was compiled for another runtime.
    #[error("the effect is in {0}, not Direct3D 9's; build it for the `fna` target")]
    EffectKind(EffectKind),
    /// An effect has no parameter, technique or pass of this name or number.
    #[error("the effect has no {kind} `{name}`")]
    NotInEffect {
        /// What was looked for.
        kind: &'static str,
        /// Its name.
        name: String,
    },
    /// A value does not fit an effect's parameter.
    #[error("the parameter `{name}` is {declared}, which does not fit {given}")]
    ParameterType {
        /// The parameter.
        name: String,
        /// Its type.
        declared: String,
        /// The value's type.
        given: String,
    },
    /// A font has no glyph for a character, and no default character.
    #[error("the font has no glyph for {0:?}; add it, or give the font a default character")]
    MissingGlyph(char),
}

impl GraphicsError {
    pub(crate) fn unsupported(what: impl Into<String>) -> Self {
        RenderError::Unsupported(what.into()).into()
    }

    pub(crate) fn not_in_effect(kind: &'static str, name: impl ToString) -> Self {
        Self::NotInEffect { kind, name: name.to_string() }
    }
}

/// Returns an error of the given variant, with a formatted message, unless a condition holds.
macro_rules! require {
    ($condition:expr, $variant:ident, $($message:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::GraphicsError::$variant(format!($($message)*)));
        }
    };
}

pub(crate) use require;
