//! A runtime for XNA content.
//!
//! A [`ContentManager`] loads what `cna-content`, XNA or MGCB built. It needs no window or device
//! to load plain data:
//!
//! ```no_run
//! let content = cna::ContentManager::new("Content/bin")?;
//! let hero = content.load::<cna::formats::Texture2D>("art/hero")?;
//! println!("{} pixels wide", hero.get().width);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each of XNA's namespaces is a module behind a cargo feature. The mathematics types are here
//! at the top.

#[cfg(feature = "audio")]
pub mod audio;
mod content;
#[cfg(feature = "game")]
pub mod game;
#[cfg(feature = "graphics")]
pub mod graphics;
#[cfg(feature = "media")]
pub mod media;
#[cfg(feature = "scene")]
pub mod scene;
mod services;

#[cfg(feature = "derive")]
pub use cna_derive::Asset;
/// Every type that a compiled file can hold.
pub use cna_formats as formats;
pub use cna_formats::{TimeSpan, Value};
#[cfg(feature = "game")]
#[doc(inline)]
pub use cna_input as input;
pub use cna_math::*;
#[cfg(feature = "hot-reload")]
pub use content::Reload;
#[doc(hidden)]
pub use content::game::derived as __derive;
pub use content::{
    Asset, ContentManager, ContentReader, Handle, LoadContext, LoadError, LoadErrorKind,
    MAX_REFERENCE_DEPTH, RootError, Shared, Types,
};
pub use services::Services;
