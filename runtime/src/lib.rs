//! A runtime for XNA content.
//!
//! A [`ContentManager`] loads what `cna-content`, XNA or MGCB built, as plain data:
//!
//! ```no_run
//! use cna::{ContentManager, Texture2D};
//!
//! let content = ContentManager::new("Content/bin")?;
//! let hero = content.load::<Texture2D>("art/hero")?;
//! println!("{} pixels wide", hero.get().width);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod content;
mod media;

#[cfg(feature = "derive")]
pub use cna_derive::Asset;
/// Every type that a compiled file can hold.
pub use cna_formats as formats;
pub use cna_formats::{
    BoundingBox, BoundingFrustum, BoundingSphere, Color, Curve, Glyph, Matrix, Plane, Point,
    Quaternion, Ray, Rectangle, SoundEffect, SpriteFont, SurfaceFormat, Texture2D, Texture3D,
    TextureCube, TimeSpan, Value, Vector2, Vector3, Vector4, WaveFormat,
};
#[cfg(feature = "hot-reload")]
pub use content::Reload;
#[doc(hidden)]
pub use content::game::derived as __derive;
pub use content::{
    Asset, ContentManager, ContentReader, Handle, LoadContext, LoadError, LoadErrorKind,
    MAX_REFERENCE_DEPTH, RootError, Shared, Types,
};
pub use media::{Song, Video};
