//! XNA's graphics model, on the GPU or in software.
//!
//! Textures, fonts, effects and models load onto the device that the content manager was given:
//!
//! ```no_run
//! use cna::graphics::*;
//! use cna::{Color, ContentManager, vec2};
//!
//! let device = GraphicsDevice::new(RendererKind::Software, PresentationParameters::new(640, 360))?;
//! let content = ContentManager::new("Content/bin")?.with(device.clone());
//! let hero = content.load::<Texture2D>("art/hero")?;
//!
//! let mut batch = SpriteBatch::new(&device)?;
//! device.clear(Color::CORNFLOWER_BLUE)?;
//! let mut sprites = batch.begin();
//! sprites.draw(&hero.get(), vec2(40.0, 60.0));
//! sprites.end()?;
//! device.back_buffer().save_as_png(std::fs::File::create("frame.png")?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use cna_formats::{self as formats, SharedReference, Type};
pub use cna_graphics::*;

use crate::{Asset, LoadContext, LoadErrorKind, Types, Value};

impl From<GraphicsError> for LoadErrorKind {
    fn from(error: GraphicsError) -> Self {
        Self::Invalid(error.into())
    }
}

/// Implements [`Asset`] for a type that is made on the device from the plain data of its name.
macro_rules! on_device {
    ($ty:ident, |$device:ident, $data:ident, $context:ident| $make:expr, $($more:item)*) => {
        impl Asset for $ty {
            fn declare(types: &mut Types) -> Type {
                formats::$ty::declare(types)
            }

            fn from_value(value: Value, $context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
                let $data = formats::$ty::from_value(value, $context)?;
                let $device = $context.service::<GraphicsDevice>()?;
                Ok($make)
            }

            $($more)*
        }
    };
}

macro_rules! textures {
    ($($ty:ident)*) => {$(
        on_device!(
            $ty,
            |device, data, context| $ty::from_content(device, &data).inspect(|it| it.set_name(context.name()))?,
            fn absorb(&self, newer: Self) -> Option<Self> {
                self.follow(&newer);
                None
            }
        );
    )*};
}

textures!(Texture2D Texture3D TextureCube);

on_device!(
    Effect,
    |device, data, context| Effect::new(device, &data.bytecode)?,
    fn absorb(&self, newer: Self) -> Option<Self> {
        self.follow(&newer);
        None
    }
);

on_device!(SpriteFont, |device, data, context| {
    SpriteFont::from_content(device, &data).inspect(|it| it.texture().set_name(context.name()))?
},);

on_device!(Model, |device, data, context| Model::from_content(device, data, context)?,);

impl ModelResources for LoadContext<'_> {
    type Error = LoadErrorKind;

    fn take_shared(&mut self, reference: SharedReference) -> Value {
        self.shared(reference).map(std::mem::take).unwrap_or_default()
    }

    fn texture_2d(&mut self, name: &str) -> Result<Texture2D, LoadErrorKind> {
        cloned(self, name)
    }

    fn texture_3d(&mut self, name: &str) -> Result<Texture3D, LoadErrorKind> {
        cloned(self, name)
    }

    fn texture_cube(&mut self, name: &str) -> Result<TextureCube, LoadErrorKind> {
        cloned(self, name)
    }

    fn effect(&mut self, name: &str) -> Result<Effect, LoadErrorKind> {
        cloned(self, name)
    }
}

fn cloned<T: Asset + Clone>(context: &mut LoadContext<'_>, name: &str) -> Result<T, LoadErrorKind> {
    context.load_kept(name).map(|it| T::clone(&it))
}

/// A [`Model`] whose `Tag` is a game's own type, such as the `SkinningData` of XNA's samples.
#[derive(Debug, Clone)]
pub struct TaggedModel<T> {
    /// The model, without its tag.
    pub model: Model,
    /// The tag.
    pub tag: T,
}

impl<T: Asset> Asset for TaggedModel<T> {
    fn declare(types: &mut Types) -> Type {
        T::declare(types);
        Model::declare(types)
    }

    fn from_value(value: Value, context: &mut LoadContext<'_>) -> Result<Self, LoadErrorKind> {
        let mut data = formats::Model::from_value(value, context)?;
        let tag = T::from_value(std::mem::take(&mut data.tag), context)?;
        Ok(Self { model: Model::from_content(context.service()?, data, context)?, tag })
    }
}
