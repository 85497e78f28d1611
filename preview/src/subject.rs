//! Any asset that has a picture, behind one interface.

use cna::formats::pixels;
use cna::graphics::*;
use cna::scene::Scene;
use cna::{
    BoundingSphere, Color, ContentManager, Handle, LoadError, Matrix, Rectangle, Value, Vector2,
};

use crate::Pick;
use crate::*;

/// The side of the picture of something that has no size of its own.
const SIDE: u32 = 512;

/// How an asset is looked at.
#[derive(Debug, Clone, Default)]
pub struct Look {
    /// Seconds since it started.
    pub time: f32,
    /// The camera on a model.
    pub orbit: Orbit,
    /// What that camera frames, if not the model as it is posed, which is slow to measure.
    pub bounds: Option<BoundingSphere>,
    /// A model's clip, if not the first.
    pub clip: Option<Pick>,
    /// A model's material variant.
    pub variant: Option<Pick>,
    /// A model's own camera, to look through in place of the orbit's.
    pub camera: Option<Pick>,
    /// The mipmap level of a texture. One past the last means the last.
    pub level: usize,
}

/// An asset that has a picture. It follows reloads.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "each variant is named for its asset")]
pub enum Subject {
    Texture2D(Handle<Texture2D>),
    Texture3D(Handle<Texture3D>),
    TextureCube(Handle<TextureCube>),
    Font(Handle<SpriteFont>),
    Effect(Handle<Effect>),
    Model(Handle<Scene>),
}

/// Loads a [`Subject`] by its name.
pub type Loader = fn(&ContentManager, &str) -> Result<Subject, LoadError>;

impl Subject {
    /// What loads an asset whose file holds `value`, if that has a picture.
    pub fn loader(value: &Value) -> Option<Loader> {
        Some(match value {
            Value::Texture2D(_) => |content, name| content.load(name).map(Self::Texture2D),
            Value::Texture3D(_) => |content, name| content.load(name).map(Self::Texture3D),
            Value::TextureCube(_) => |content, name| content.load(name).map(Self::TextureCube),
            Value::SpriteFont(_) => |content, name| content.load(name).map(Self::Font),
            Value::Effect(_) => |content, name| content.load(name).map(Self::Effect),
            Value::Model(_) => |content, name| content.load(name).map(Self::Model),
            _ => return None,
        })
    }

    /// How many mipmap levels it has; none unless it is a texture.
    pub fn level_count(&self) -> usize {
        match self {
            Self::Texture2D(it) => it.get().level_count(),
            Self::Texture3D(it) => it.get().level_count(),
            Self::TextureCube(it) => it.get().level_count(),
            _ => 0,
        }
    }

    /// One level of it, if it is a texture.
    pub fn sheet(&self, device: &GraphicsDevice, level: usize) -> Result<Option<Sheet>> {
        let level = level.min(self.level_count().saturating_sub(1));
        match self {
            Self::Texture2D(it) => Sheet::of_2d(device, &it.get(), level).map(Some),
            Self::Texture3D(it) => Sheet::of_volume(device, &it.get(), level).map(Some),
            Self::TextureCube(it) => Sheet::of_cube(device, &it.get(), level).map(Some),
            _ => Ok(None),
        }
    }

    /// Draws it to a new back buffer of the given size, or of its own, and gives the picture as an
    /// image file holds it. A texture keeps its alpha.
    pub fn picture(
        &self,
        device: &GraphicsDevice,
        look: &Look,
        size: Option<[u32; 2]>,
    ) -> Result<Texture2D> {
        let sheet = self.sheet(device, look.level)?;
        let own = match (self, &sheet) {
            (_, Some(sheet)) => sheet.bounds().size().to_vector2(),
            (Self::Font(font), _) => font_size(&font.get())?.ceil(),
            _ => Vector2::splat(SIDE as f32),
        };
        let shrink = (device.capabilities().max_texture_size as f32 / own.max_element()).min(1.0);
        let [width, height] =
            size.unwrap_or((own * shrink).to_array().map(|it| (it as u32).max(1)));
        let mut parameters = PresentationParameters::new(width, height);
        if matches!(self, Self::Model(_))
            && device.format_support(SurfaceFormat::Color).sample_counts.contains(&4)
        {
            parameters.back_buffer.multi_sample_count = 4;
        }
        device.reset(parameters)?;
        let mut batch = SpriteBatch::new(device)?;
        let transform_matrix = fit(own, device.viewport().bounds);
        match sheet {
            Some(sheet) => {
                device.clear(Color::TRANSPARENT)?;
                let (blend_state, sampler_state) = (BlendState::OPAQUE, SamplerState::POINT_CLAMP);
                let mut sprites = batch.begin_with(SpriteOptions {
                    blend_state,
                    sampler_state,
                    transform_matrix,
                    ..Default::default()
                });
                sheet.draw(&mut sprites);
                sprites.end()?;
            }
            None => self.draw_scene(&mut batch, look, transform_matrix)?,
        }
        let mut colors = device.back_buffer().to_colors()?;
        let channels: &mut [[u8; 4]] = bytemuck::cast_slice_mut(&mut colors);
        if self.level_count() == 0 {
            channels.iter_mut().for_each(|it| it[3] = u8::MAX);
        } else if pixels::may_be_premultiplied(channels, self.rounding()) {
            channels.iter_mut().for_each(|it| *it = pixels::straight(*it));
        }
        Texture2D::from_colors(device, width, height, &colors)
    }

    /// How far its format may have pushed a premultiplied colour above its alpha.
    fn rounding(&self) -> u8 {
        let is_compressed =
            matches!(self, Self::Texture2D(it) if it.get().format().is_compressed());
        if is_compressed { pixels::BLOCK_ERROR } else { 0 }
    }

    /// Clears the target and draws a font, an effect or a model. A font goes through `transform_matrix`.
    pub fn draw_scene(
        &self,
        batch: &mut SpriteBatch,
        look: &Look,
        transform_matrix: Matrix,
    ) -> Result<()> {
        let device = batch.graphics_device().clone();
        match self {
            Self::Font(font) => {
                device.clear(BACKDROP)?;
                let mut sprites =
                    batch.begin_with(SpriteOptions { transform_matrix, ..Default::default() });
                draw_font(&mut sprites, &font.get());
                sprites.end()
            }
            Self::Effect(effect) => draw_effect(&device, &effect.get(), look.time),
            Self::Model(model) => draw_model(&device, &model.get(), look),
            _ => device.clear(BACKDROP),
        }
    }
}

/// Takes something of this size at the origin to the middle of `area`, as large as fits.
pub fn fit(size: Vector2, area: Rectangle) -> Matrix {
    let room = area.size().to_vector2();
    let scale = (room / size).min_element();
    let corner = (area.location().to_vector2() + (room - size * scale) / 2.0).floor();
    Matrix::from_translation(corner.extend(0.0))
        * Matrix::from_scale(Vector2::splat(scale).extend(1.0))
}
