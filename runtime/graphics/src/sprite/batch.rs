//! Gathers sprites, sorts them and draws them in few calls.

use std::ops::Range;

use cna_math::{Matrix, Vector2};

use super::placement::Quad;
use crate::*;

/// The most sprites in one draw call: as many as 16-bit indices reach.
const QUADS_A_CALL: usize = (1 << 16) / 4;

/// When sprites are drawn, and in what order. Those that tie keep their order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum SpriteSortMode {
    /// At the end, as they came.
    #[default]
    Deferred,
    /// Each at once, with the device's states and the effect's values at that moment.
    Immediate,
    /// At the end, texture by texture, in the order of their first use.
    Texture,
    /// At the end, the deepest first.
    BackToFront,
    /// At the end, the nearest first.
    FrontToBack,
}

/// How a batch of sprites is drawn. The defaults are XNA's.
#[derive(Clone, Copy)]
pub struct SpriteOptions<'a> {
    /// When, and in what order.
    pub sort_mode: SpriteSortMode,
    /// The default is for premultiplied colours.
    pub blend_state: BlendState,
    /// The default is linear and clamped.
    pub sampler_state: SamplerState,
    /// The default ignores depth.
    pub depth_stencil_state: DepthStencilState,
    /// The default culls sprites that a negative scale mirrors.
    pub rasterizer_state: RasterizerState,
    /// What to draw with, once for each of its passes. A pass needs no vertex shader.
    pub effect: Option<&'a dyn AnyEffect>,
    /// What every position goes through, such as a 2D camera.
    pub transform_matrix: Matrix,
}

impl Default for SpriteOptions<'_> {
    fn default() -> Self {
        Self {
            sort_mode: SpriteSortMode::Deferred,
            blend_state: BlendState::ALPHA_BLEND,
            sampler_state: SamplerState::LINEAR_CLAMP,
            depth_stencil_state: DepthStencilState::NONE,
            rasterizer_state: RasterizerState::CULL_COUNTER_CLOCKWISE,
            effect: None,
            transform_matrix: Matrix::IDENTITY,
        }
    }
}

/// Draws any number of sprites and texts. It keeps its memory from frame to frame.
///
/// ```no_run
/// # use cna_graphics::*;
/// # use cna_math::*;
/// # fn draw(batch: &mut SpriteBatch, hero: &Texture2D, font: &SpriteFont) -> Result<()> {
/// let mut sprites = batch.begin();
/// sprites.draw(hero, vec2(40.0, 60.0));
/// sprites.draw_string(font, "Ready?", Sprite::at(vec2(8.0, 8.0)).color(Color::GOLD));
/// sprites.end()
/// # }
/// ```
#[derive(Debug)]
pub struct SpriteBatch {
    device: GraphicsDevice,
    indices: IndexBuffer,
    queue: Queue,
    /// The first fault since the last `end`.
    error: Option<GraphicsError>,
}

#[derive(Debug, Default)]
struct Queue {
    quads: Vec<Quad>,
    /// Each texture in use, with its size.
    textures: Vec<(Texture2D, Vector2)>,
    /// The place in `textures` of each, by its address.
    numbers: foldhash::HashMap<usize, u32>,
    /// The texture of each run of quads, and where the run starts.
    runs: Vec<(u32, usize)>,
    /// To sort with: a key above a quad's place, the quads' textures, and the quads in order.
    order: Vec<u64>,
    quad_textures: Vec<u32>,
    sorted: Vec<Quad>,
}

impl Queue {
    /// Has the next quads drawn with `texture`, and gives its size.
    #[inline]
    fn switch_to(&mut self, texture: &Texture2D) -> Vector2 {
        match self.runs.last().map(|run| &self.textures[run.0 as usize]) {
            Some((current, size)) if current == texture => *size,
            _ => self.start_run(texture),
        }
    }

    fn start_run(&mut self, texture: &Texture2D) -> Vector2 {
        let number = *self.numbers.entry(texture.address()).or_insert_with(|| {
            self.textures.push((texture.clone(), texture.bounds().size().to_vector2()));
            self.textures.len() as u32 - 1
        });
        self.runs.push((number, self.quads.len()));
        self.textures[number as usize].1
    }

    fn runs(&self) -> impl Iterator<Item = (u32, Range<usize>)> {
        let ends = self.runs.iter().skip(1).map(|it| it.1).chain([self.quads.len()]);
        self.runs.iter().zip(ends).map(|(&(texture, start), end)| (texture, start..end))
    }

    /// Puts the quads in ascending order of a key made from their depth and their texture.
    fn sort(&mut self, key: impl Fn(f32, u32) -> u32) {
        let mut textures = std::mem::take(&mut self.quad_textures);
        textures.clear();
        self.runs().for_each(|(texture, quads)| textures.resize(quads.end, texture));
        let keys = self.quads.iter().zip(&textures).map(|(quad, &it)| key(quad[0].position.z, it));
        self.order.clear();
        self.order.extend(keys.zip(0_u64..).map(|(key, place)| u64::from(key) << 32 | place));
        self.order.sort_unstable();
        self.runs.clear();
        self.sorted.clear();
        for place in self.order.iter().map(|&it| it as u32 as usize) {
            if self.runs.last().is_none_or(|run| run.0 != textures[place]) {
                self.runs.push((textures[place], self.sorted.len()));
            }
            self.sorted.push(self.quads[place]);
        }
        std::mem::swap(&mut self.quads, &mut self.sorted);
        self.quad_textures = textures;
    }

    fn clear(&mut self) {
        self.quads.clear();
        self.textures.clear();
        self.numbers.clear();
        self.runs.clear();
    }
}

/// A number that rises with `depth`.
fn rising(depth: f32) -> u32 {
    // Adding zero makes one of the two zeros.
    let bits = (depth + 0.0).to_bits();
    if bits >> 31 == 0 { bits | 1 << 31 } else { !bits }
}

impl SpriteBatch {
    /// A batch that draws on `device`.
    pub fn new(device: &GraphicsDevice) -> Result<Self> {
        let quad = |first: u16| [0, 1, 2, 1, 3, 2].map(|corner| first + corner);
        let indices: Vec<u16> = (0..=u16::MAX).step_by(4).flat_map(quad).collect();
        let indices = IndexBuffer::with_data(device, &indices)?;
        Ok(Self { device: device.clone(), indices, queue: Queue::default(), error: None })
    }

    /// The device that it draws on.
    pub fn graphics_device(&self) -> &GraphicsDevice {
        &self.device
    }

    /// Starts a batch with XNA's default options.
    pub fn begin(&mut self) -> Sprites<'_> {
        self.begin_with(SpriteOptions::default())
    }

    /// Starts a batch. Its states stay on the device after it.
    pub fn begin_with<'a>(&'a mut self, options: SpriteOptions<'a>) -> Sprites<'a> {
        let mut sprites = Sprites { batch: self, options };
        if sprites.is_immediate() {
            let result = sprites.set_states();
            sprites.note(result);
        }
        sprites
    }
}

/// A batch that has begun. [`end`](Self::end) reports the first fault of any of its sprites. If
/// it is dropped instead, it is still drawn, and the next `end` reports the fault.
#[must_use = "call `end`"]
pub struct Sprites<'a> {
    batch: &'a mut SpriteBatch,
    options: SpriteOptions<'a>,
}

impl Sprites<'_> {
    /// Draws a texture.
    #[inline]
    pub fn draw(&mut self, texture: &Texture2D, sprite: impl Into<Sprite>) {
        let queue = &mut self.batch.queue;
        let size = queue.switch_to(texture);
        queue.quads.push(sprite.into().quad(size));
        if self.is_immediate() {
            self.flush();
        }
    }

    /// Draws a text. A line feed starts a new line.
    pub fn draw_string(&mut self, font: &SpriteFont, text: &str, sprite: impl Into<Sprite>) {
        let (sprite, queue) = (sprite.into(), &mut self.batch.queue);
        let sheet = queue.switch_to(font.texture());
        // Laying the text out reports the same fault as measuring it.
        let frame = sprite.frame(|| font.measure_string(text).unwrap_or(Vector2::ONE));
        let result =
            font.lay_out(text, |at, texels| queue.quads.push(frame.quad(at, texels, sheet)));
        self.note(result.map(drop));
        if self.is_immediate() {
            self.flush();
        }
    }

    /// Draws what is left.
    pub fn end(mut self) -> Result<()> {
        self.flush();
        self.batch.error.take().map_or(Ok(()), Err)
    }

    #[inline]
    fn is_immediate(&self) -> bool {
        self.options.sort_mode == SpriteSortMode::Immediate
    }

    fn note(&mut self, result: Result<()>) {
        self.batch.error = self.batch.error.take().or(result.err());
    }

    fn set_states(&self) -> Result<()> {
        let (device, options) = (&self.batch.device, &self.options);
        device.set_blend_state(options.blend_state);
        device.set_depth_stencil_state(options.depth_stencil_state);
        device.set_rasterizer_state(options.rasterizer_state);
        device.set_sampler_state(0, options.sampler_state)?;
        SpriteEffect { transform_matrix: options.transform_matrix }.apply(device)
    }

    fn flush(&mut self) {
        let queue = &mut self.batch.queue;
        match self.options.sort_mode {
            SpriteSortMode::Deferred | SpriteSortMode::Immediate => {}
            SpriteSortMode::Texture => queue.sort(|_, texture| texture),
            SpriteSortMode::FrontToBack => queue.sort(|depth, _| rising(depth)),
            SpriteSortMode::BackToFront => queue.sort(|depth, _| !rising(depth)),
        }
        let result = self.draw_queue();
        self.note(result);
        self.batch.queue.clear();
    }

    fn draw_queue(&self) -> Result<()> {
        let SpriteBatch { device, indices, queue, .. } = &*self.batch;
        if !self.is_immediate() {
            self.set_states()?;
        }
        for (texture, quads) in queue.runs() {
            for quads in queue.quads[quads].chunks(QUADS_A_CALL) {
                // The texture is set after each pass, which may have put its own in the slot.
                let mut draw = || {
                    device.set_texture(0, Some(&queue.textures[texture as usize].0))?;
                    device.draw_quads(quads, indices)
                };
                match self.options.effect {
                    Some(effect) => effect.draw(device, &mut draw)?,
                    None => draw()?,
                }
            }
        }
        Ok(())
    }
}

impl Drop for Sprites<'_> {
    fn drop(&mut self) {
        if !self.batch.queue.runs.is_empty() {
            self.flush();
        }
    }
}
