//! The data types and readers of compiled XNA content.
//!
//! [`xnb::read`] turns a file into an [`Xnb`], whose root is a dynamic [`Value`]. Typed data moves
//! out of a value, without a copy, through `TryFrom`:
//!
//! ```no_run
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let xnb = cna_formats::xnb::read(&std::fs::read("Content/hero.xnb")?)?;
//! if let Ok(texture) = cna_formats::Texture2D::try_from(xnb.root) {
//!     println!("{} x {}", texture.width, texture.height);
//! }
//! # Ok(()) }
//! ```

#[cfg(target_endian = "big")]
compile_error!("numbers are moved between files and memory as little-endian bytes");

#[macro_use]
mod numbered;

mod curve;
pub mod effect;
mod font;
pub mod inspect;
pub mod lzx;
mod material;
mod math;
mod media;
pub mod mgfx;
mod model;
pub mod names;
pub mod pbr;
pub mod pixels;
mod reference;
pub mod samples;
mod surface;
mod system;
pub mod tags;
mod target;
mod texture;
mod value;
pub mod verify;
mod vertex;
pub mod xact;
pub mod xnb;

pub use curve::*;
pub use font::*;
pub use material::*;
pub use math::*;
pub use media::*;
pub use model::*;
pub use numbered::Numbered;
pub use reference::*;
pub use surface::*;
pub use system::*;
pub use target::*;
pub use texture::*;
pub use value::*;
pub use vertex::*;
pub use xnb::{Header, Platform, Version, Xnb};
