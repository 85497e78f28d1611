//! Font descriptions and sheets of drawn characters to `SpriteFont`.

mod atlas;
mod bitmap;
mod characters;
mod described;
mod lookup;
mod raster;
mod sheet;
mod typeface;

pub use atlas::AtlasFormat;
pub use bitmap::{BitmapFontProcessor, BitmapFontSettings};
pub use described::{FontProcessor, FontSettings};
pub use sheet::FontSheetProcessor;
