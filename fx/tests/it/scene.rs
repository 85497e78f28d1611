//! One way to draw any effect, for our renderer and for MonoGame.

use std::fmt::Write;

use cna::formats::{VertexElement, VertexElementFormat};
use cna::graphics::*;
use cna::{Color, Matrix, Rectangle, Vector2, Vector3, Vector4};
use cna_formats::SurfaceFormat;
use cna_formats::effect::CompiledEffect;
use cna_formats::mgfx::{self, Class, Kind, Mgfx};
use fastrand::Rng;

pub const SIDE: usize = 64;
pub const PICTURES: usize = 3;

/// 16x16 smooth colours. They fade to grey at the border, since MonoGame does not filter across the
/// edges of a cube.
pub fn picture(number: usize) -> Vec<u8> {
    let value = |at: usize| {
        let (channel, x, y) =
            ((at % 4 + 4 * number) as f32, (at / 4 % 16) as f32, (at / 64) as f32);
        let wave = |place: f32, phase: f32| (place * std::f32::consts::TAU / 16.0 + phase).sin();
        let fade = x.min(y).min(15.0 - x.max(y)).min(4.0) / 4.0;
        (145.0 + 55.0 * fade * (wave(x, 1.3 * channel) + wave(y, 2.1 * channel + 1.0))) as u8
    };
    (0..1024).map(value).collect()
}

pub fn spaced<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    values.into_iter().map(|it| it.to_string()).collect::<Vec<_>>().join(" ")
}

/// What is drawn with one pass: six vertices for its vertex shader, or else a sprite.
pub struct Shot {
    pub technique: usize,
    pub pass: usize,
    pub inputs: Vec<mgfx::Attribute>,
    pub vertices: Vec<[f32; 4]>,
}

pub struct Scene {
    /// The parameters that have no default, with their numbers row by row.
    pub values: Vec<(mgfx::Parameter, Vec<f32>)>,
    /// The texture parameters that shaders read, with their pictures.
    pub textures: Vec<(mgfx::Parameter, usize)>,
    pub shots: Vec<Shot>,
}

fn value(it: &mgfx::Parameter, random: &mut Rng) -> Vec<f32> {
    let columns = usize::from(it.columns);
    let one = |at: usize| match (it.class, it.kind) {
        (Class::Matrix, _) => f32::from(at / columns == at % columns) + 0.08 * random.f32() - 0.03,
        (_, Kind::Single) => 0.25 + 0.5 * random.f32(),
        _ => 1.0,
    };
    let len = usize::from(it.rows) * columns;
    (0..len * it.elements.len().max(1)).map(|at| at % len).map(one).collect()
}

/// MonoGame has no setter for other types.
fn can_be_set(it: &mgfx::Parameter) -> bool {
    match it.class {
        Class::Scalar => true,
        Class::Vector => it.kind == Kind::Single && it.columns > 1,
        Class::Matrix => it.kind == Kind::Single && it.rows > 2 && it.columns > 1,
        _ => false,
    }
}

impl Scene {
    pub fn new(effect: &Mgfx) -> Self {
        let mut random = Rng::with_seed(1);
        let is_zero = |it: &mgfx::Parameter| {
            it.elements.iter().chain([it]).flat_map(|it| &it.value).all(|&it| it == 0)
        };
        let unset = effect.parameters.iter().filter(|it| can_be_set(it) && is_zero(it));
        let values = unset.map(|it| (it.clone(), value(it, &mut random))).collect();
        let samplers: Vec<_> = effect.shaders.iter().flat_map(|it| &it.samplers).collect();
        let textures = effect.parameters.iter().enumerate().filter_map(|(number, it)| {
            let slot = samplers.iter().find(|it| usize::from(it.parameter) == number)?.texture_slot;
            // A sprite's own picture is the first.
            (!it.name.contains('+'))
                .then(|| (it.clone(), if slot == 0 { 0 } else { 1 + number % (PICTURES - 1) }))
        });
        let mut shots = Vec::new();
        for (technique, found) in effect.techniques.iter().enumerate() {
            for (pass, found) in
                found.passes.iter().enumerate().filter(|it| it.1.pixel_shader.is_some())
            {
                let inputs =
                    found.vertex_shader.map(|it| effect.shaders[it as usize].attributes.clone());
                let inputs = inputs.unwrap_or_default();
                let corners =
                    [(-0.8, 0.85), (0.9, 0.75), (0.8, -0.9), (-0.9, -0.7)].map(|(x, y)| {
                        let vector = |it: &mgfx::Attribute| {
                            use cna_formats::VertexElementUsage::*;
                            match (it.usage, it.index) {
                                (Position, 0) => [x, y, 0.5, 1.0],
                                // Pixel centres must not fall on the edges of texels.
                                (TextureCoordinate, 0) => {
                                    [0.503 + 0.493 * x, 0.503 - 0.493 * y, 0.25, 1.0]
                                }
                                (BlendIndices, _) => [0.0, 1.0, 2.0, 1.0],
                                (BlendWeight, row) => {
                                    [0, 1, 2, 3].map(|it| if it == row { 0.85 } else { 0.05 })
                                }
                                _ => [(); 4].map(|()| 0.3 + 0.6 * random.f32()),
                            }
                        };
                        inputs.iter().map(vector).collect::<Vec<_>>()
                    });
                let vertices =
                    [0, 1, 2, 0, 2, 3].iter().flat_map(|&it| corners[it].clone()).collect();
                shots.push(Shot { technique, pass, inputs, vertices });
            }
        }
        Self { values, textures: textures.collect(), shots }
    }

    /// The commands of `MonoGameProbe.cs` that draw each shot.
    pub fn script(&self, file: &str, surface: &str) -> String {
        let mut script = format!("effect\t{file}\n");
        for (it, numbers) in &self.values {
            _ = writeln!(script, "set\t{}\t{}", it.name, spaced(numbers));
        }
        for (it, picture) in &self.textures {
            _ = writeln!(script, "texture\t{}\t{picture}", it.name);
        }
        for Shot { technique, pass, inputs, vertices } in &self.shots {
            let inputs = spaced(inputs.iter().flat_map(|it| [it.usage as u8, it.index]));
            let numbers = spaced(vertices.as_flattened());
            _ = writeln!(script, "draw\t{technique}\t{pass}\t{surface}\t{inputs}\t{numbers}");
        }
        script
    }

    /// Each shot as the software renderer draws it, from the effect that was built for FNA.
    pub fn draw(&self, compiled: &CompiledEffect, mgfx: &Mgfx) -> Result<Vec<Result<Vec<u8>>>> {
        let mut parameters = PresentationParameters::new(SIDE as u32, SIDE as u32);
        parameters.back_buffer.depth_format = DepthFormat::Depth24Stencil8;
        let device = &GraphicsDevice::new(RendererKind::Software, parameters)?;
        let effect = Effect::from_compiled(device, compiled.clone())?;
        for (it, numbers) in &self.values {
            set(&effect, it, numbers)?;
        }
        let mut in_slots = Vec::new();
        for (it, number) in &self.textures {
            let texture = texture(device, it.kind, *number)?;
            match compiled.parameter(&it.name).is_some_and(|it| it.declaration.kind.is_texture()) {
                true => effect.set(&it.name, &texture)?,
                false => in_slots.push((&it.name, texture)),
            }
        }
        let sprite = Texture2D::from_colors(device, 16, 16, bytemuck::cast_slice(&picture(0)))?;
        let shot = |shot: &Shot| {
            device.set_blend_state(BlendState::OPAQUE);
            device.set_depth_stencil_state(DepthStencilState::DEFAULT);
            device.set_rasterizer_state(RasterizerState::CULL_COUNTER_CLOCKWISE);
            (0..16)
                .try_for_each(|slot| device.set_sampler_state(slot, SamplerState::LINEAR_WRAP))?;
            // XNA's games fill the slots of samplers that name no texture.
            let shader = mgfx.techniques[shot.technique].passes[shot.pass].pixel_shader.unwrap();
            for sampler in &mgfx.shaders[shader as usize].samplers {
                let name = &mgfx.parameters[usize::from(sampler.parameter)].name;
                let texture = in_slots.iter().find(|it| it.0 == name).map(|it| &it.1);
                device.set_texture(usize::from(sampler.texture_slot), texture)?;
            }
            device.clear(Color::CORNFLOWER_BLUE)?;
            effect.set_technique_index(shot.technique)?;
            shot.draw(device, &effect, &sprite)?;
            let mut pixels = vec![0; 4 * SIDE * SIDE];
            device.get_back_buffer_data(None, &mut pixels).map(|()| pixels)
        };
        Ok(self.shots.iter().map(shot).collect())
    }
}

impl Shot {
    fn draw(&self, device: &GraphicsDevice, effect: &Effect, sprite: &Texture2D) -> Result<()> {
        if self.inputs.is_empty() {
            let mut batch = SpriteBatch::new(device)?;
            let mut sprites = batch.begin_with(SpriteOptions {
                blend_state: BlendState::OPAQUE,
                sampler_state: SamplerState::LINEAR_WRAP,
                effect: Some(effect),
                ..SpriteOptions::default()
            });
            let color = Color::new(255, 224, 192, 255);
            sprites.draw(sprite, Sprite::within(Rectangle::new(4, 8, 56, 48)).color(color));
            return sprites.end();
        }
        let element = |(at, it): (u32, &mgfx::Attribute)| VertexElement {
            offset: 16 * at,
            format: VertexElementFormat::Vector4,
            usage: it.usage,
            usage_index: it.index.into(),
        };
        let elements = (0..).zip(&self.inputs).map(element).collect();
        let declaration = VertexDeclaration { stride: 16 * self.inputs.len() as u32, elements };
        effect.apply_pass(device, self.pass)?;
        device
            .draw_user_primitives(PrimitiveType::TriangleList, &(&declaration, &self.vertices[..]))
    }
}

fn set(effect: &Effect, it: &mgfx::Parameter, numbers: &[f32]) -> Result<()> {
    let (rows, columns) = (usize::from(it.rows), usize::from(it.columns));
    for (element, numbers) in numbers.chunks(rows * columns).enumerate() {
        let name = if it.elements.is_empty() {
            it.name.clone()
        } else {
            format!("{}[{element}]", it.name)
        };
        let cell = |at: usize| numbers.get(at / 4 * columns + at % 4).copied().unwrap_or(0.0);
        match (it.class, columns) {
            (Class::Matrix, _) => {
                effect.set(&name, Matrix::from_cols_array(&std::array::from_fn(cell)))
            }
            (_, 1) => effect.set(&name, numbers[0]),
            (_, 2) => effect.set(&name, Vector2::from_slice(numbers)),
            (_, 3) => effect.set(&name, Vector3::from_slice(numbers)),
            _ => effect.set(&name, Vector4::from_slice(numbers)),
        }?;
    }
    Ok(())
}

fn texture(device: &GraphicsDevice, kind: Kind, number: usize) -> Result<Texture> {
    let (bytes, format) = (picture(number), SurfaceFormat::Color);
    Ok(match kind {
        Kind::TextureCube => {
            let cube = TextureCube::new(device, 16, false, format)?;
            CubeMapFace::ALL
                .into_iter()
                .try_for_each(|face| cube.set_data(face, 0, None, &bytes))?;
            Texture::clone(&cube)
        }
        Kind::Texture3D => {
            let volume = Texture3D::new(device, [16, 4, 4], false, format)?;
            volume.set_data(0, None, &bytes)?;
            Texture::clone(&volume)
        }
        _ => (*Texture2D::from_colors(device, 16, 16, bytemuck::cast_slice(&bytes))?).clone(),
    })
}

/// How many pixels differ by more than `tolerance` in a channel.
pub fn differing(a: &[u8], b: &[u8], tolerance: u8) -> usize {
    assert_eq!(a.len(), b.len());
    let differs =
        |(a, b): &(&[u8], &[u8])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > tolerance);
    a.chunks(4).zip(b.chunks(4)).filter(differs).count()
}

/// Whether a picture has more than a few colours.
pub fn is_varied(pixels: &[u8]) -> bool {
    pixels.chunks(4).collect::<std::collections::HashSet<_>>().len() > 4
}
