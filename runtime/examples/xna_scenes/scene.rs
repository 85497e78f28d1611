//! Draws a scene that is described by lines of `key=value`.

use std::error::Error;

use cna::graphics::*;
use cna::{Color, Matrix, Rectangle, Vector2, Vector3, vec2};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Scene<'a> {
    device: &'a GraphicsDevice,
    lines: Vec<(&'a str, &'a str)>,
}

/// Draws the scene to the device's back buffer, which takes the scene's size.
pub fn draw(device: &GraphicsDevice, text: &str) -> Result<()> {
    let lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    let scene = Scene { device, lines: lines.filter_map(|line| line.split_once('=')).collect() };
    let [width, height] = ["width", "height"].map(|key| scene.number(key, 256.0));
    device.reset(PresentationParameters::new(width? as u32, height? as u32))?;
    device.clear(scene.color("clearcolor", Color::CORNFLOWER_BLUE)?)?;
    if scene.is_on("spritebatchmode") { scene.draw_sprites() } else { scene.draw_primitives() }
}

fn numbers(value: &str) -> Result<Vec<f32>> {
    value
        .split(',')
        .map(|it| it.trim().parse().map_err(|_| format!("`{it}` is no number").into()))
        .collect()
}

fn color(channels: &[f32]) -> Result<Color> {
    Ok(<[f32; 4]>::try_from(channels)?.map(|it| it as u8).into())
}

fn rectangle(numbers: &[f32]) -> Result<Rectangle> {
    let [x, y, width, height] = <[f32; 4]>::try_from(numbers)?.map(|it| it as i32);
    Ok(Rectangle::new(x, y, width, height))
}

impl Scene<'_> {
    fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.lines.iter().filter(move |line| line.0 == key).map(|line| line.1)
    }

    fn is_on(&self, key: &str) -> bool {
        self.all(key).last() == Some("true")
    }

    fn get<T>(&self, key: &str, convert: impl Fn(&[f32]) -> Result<T>) -> Result<Option<T>> {
        self.all(key).last().map(|value| convert(&numbers(value)?)).transpose()
    }

    fn number(&self, key: &str, default: f32) -> Result<f32> {
        Ok(self.get(key, |it| Ok(it[0]))?.unwrap_or(default))
    }

    fn vector(&self, key: &str, default: Vector3) -> Result<Vector3> {
        Ok(self.get(key, |it| Ok(<[f32; 3]>::try_from(it)?.into()))?.unwrap_or(default))
    }

    fn color(&self, key: &str, default: Color) -> Result<Color> {
        Ok(self.get(key, color)?.unwrap_or(default))
    }

    /// The choice that the key names, or the first if it is absent.
    fn choice<T: Clone>(&self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        let name = self.all(key).last().unwrap_or(choices[0].0);
        let found = choices.iter().find(|it| it.0 == name);
        Ok(found.ok_or_else(|| format!("`{name}` is no {key}"))?.1.clone())
    }

    fn pixels(&self, key: &str) -> Result<Vec<Color>> {
        self.all(key).map(|it| color(&numbers(it)?)).collect()
    }

    fn texture(&self, prefix: &str) -> Result<Option<Texture2D>> {
        let pixels = self.pixels(&format!("{prefix}pixel"))?;
        let [width, height] =
            ["width", "height"].map(|side| self.number(&format!("{prefix}{side}"), 1.0));
        let (width, height) = (width? as u32, height? as u32);
        let make = || Texture2D::from_colors(self.device, width, height, &pixels);
        Ok((!pixels.is_empty()).then(make).transpose()?)
    }

    /// Every face has the same pixels.
    fn cube(&self) -> Result<TextureCube> {
        let size = self.number("environmentmapsize", 1.0)? as u32;
        let cube = TextureCube::new(self.device, size, false, SurfaceFormat::Color)?;
        let pixels = self.pixels("environmentmappixel")?;
        let pixels: Vec<_> = pixels.into_iter().cycle().take((size * size) as usize).collect();
        CubeMapFace::ALL.into_iter().try_for_each(|face| cube.set_data(face, 0, None, &pixels))?;
        Ok(cube)
    }

    fn lights(&self) -> Result<Lights> {
        let ambient_light_color = self.vector("ambientcolor", Vector3::ZERO)?;
        let mut lights = Lights { ambient_light_color, ..Lights::default() };
        for (index, light) in lights.directional.iter_mut().enumerate() {
            light.enabled = self.is_on(&format!("light{index}enabled"));
            light.direction = self.vector(&format!("light{index}direction"), light.direction)?;
            light.diffuse_color =
                self.vector(&format!("light{index}diffuse"), light.diffuse_color)?;
        }
        Ok(lights)
    }

    fn effect(&self) -> Result<Material> {
        use CompareFunction::*;
        let (texture, diffuse_color) =
            (self.texture("texture")?, self.vector("diffusecolor", Vector3::ONE)?);
        let (vertex_color_enabled, lights) = (self.is_on("vertexcolor"), self.lights()?);
        let prefer_per_pixel_lighting = self.is_on("preferpixellighting");
        let fog = self.is_on("fogenabled").then_some(Fog {
            color: self.vector("fogcolor", Vector3::ZERO)?,
            start: self.number("fogstart", 0.0)?,
            end: self.number("fogend", 1.0)?,
        });
        Ok(match self.all("effect").last().unwrap_or("BasicEffect") {
            "BasicEffect" => Material::Basic(BasicEffect {
                lights: self.is_on("lighting").then_some(lights),
                texture: texture.filter(|_| self.is_on("texture")),
                fog,
                vertex_color_enabled,
                diffuse_color,
                prefer_per_pixel_lighting,
                ..Default::default()
            }),
            "AlphaTestEffect" => {
                let functions =
                    [Greater, Always, Never, Less, LessEqual, Equal, GreaterEqual, NotEqual];
                let functions = functions.map(|it| (cna::formats::Numbered::name(it), it));
                Material::AlphaTest(AlphaTestEffect {
                    alpha_function: self.choice("alphafunction", &functions)?,
                    reference_alpha: self.number("referencealpha", 0.0)? as u8,
                    fog,
                    texture,
                    vertex_color_enabled,
                    diffuse_color,
                    ..Default::default()
                })
            }
            "DualTextureEffect" => Material::DualTexture(DualTextureEffect {
                texture2: self.texture("texture2")?,
                fog,
                texture,
                vertex_color_enabled,
                diffuse_color,
                ..Default::default()
            }),
            "EnvironmentMapEffect" => Material::EnvironmentMap(EnvironmentMapEffect {
                environment_map: Some(self.cube()?),
                environment_map_amount: self.number("environmentmapamount", 1.0)?,
                environment_map_specular: self.vector("environmentmapspecular", Vector3::ZERO)?,
                fresnel_factor: self.number("fresnelfactor", 1.0)?,
                fog,
                lights,
                texture,
                diffuse_color,
                ..Default::default()
            }),
            "SkinnedEffect" => {
                let bone = |index| self.vector(&format!("bone{index}translate"), Vector3::ZERO);
                let weights = [
                    ("4", WeightsPerVertex::Four),
                    ("2", WeightsPerVertex::Two),
                    ("1", WeightsPerVertex::One),
                ];
                Material::Skinned(SkinnedEffect {
                    bone_transforms: (0..4)
                        .map(|it| bone(it).map(Matrix::from_translation))
                        .collect::<Result<_>>()?,
                    weights_per_vertex: self.choice("weightspervertex", &weights)?,
                    fog,
                    lights,
                    texture,
                    diffuse_color,
                    prefer_per_pixel_lighting,
                    ..Default::default()
                })
            }
            other => return Err(format!("`{other}` is no effect").into()),
        })
    }

    fn draw_primitives(&self) -> Result<()> {
        use {CullMode::*, PrimitiveType::*};
        let formats: [(&str, &[Part]); 5] = [
            ("PositionColor", &[Part::Color]),
            ("PositionTexture", &[Part::Uv]),
            ("PositionDualTexture", &[Part::Uv, Part::Uv2]),
            ("PositionNormalTexture", &[Part::Normal, Part::Uv]),
            ("PositionNormalTextureWeights", &[Part::Normal, Part::Uv, Part::Bones]),
        ];
        let parts = self.choice("vertexformat", &formats)?;
        let vertices = self.all("vertex").map(|it| Vertex::new(&numbers(it)?, parts));
        let vertices = vertices.collect::<Result<Vec<_>>>()?;
        let culls = [
            ("None", None),
            ("CullClockwiseFace", CullClockwiseFace),
            ("CullCounterClockwiseFace", CullCounterClockwiseFace),
        ];
        let filters =
            [("Linear", SamplerState::LINEAR_CLAMP), ("Point", SamplerState::POINT_CLAMP)];
        let primitives = [
            ("TriangleList", TriangleList),
            ("TriangleStrip", TriangleStrip),
            ("LineList", LineList),
            ("LineStrip", LineStrip),
        ];
        let (device, cull_mode) = (self.device, self.choice("cullmode", &culls)?);
        device.set_blend_state(BlendState::OPAQUE);
        device.set_depth_stencil_state(DepthStencilState::DEFAULT);
        device.set_rasterizer_state(RasterizerState { cull_mode, ..Default::default() });
        device.set_sampler_state(0, self.choice("texturefilter", &filters)?)?;
        self.effect()?.apply(device)?;
        Ok(device.draw_user_primitives(self.choice("primitive", &primitives)?, &vertices)?)
    }

    fn draw_sprites(&self) -> Result<()> {
        use SpriteSortMode::*;
        let textures = [self.texture("texture")?, self.texture("texture2")?];
        let texture = |index: usize| {
            textures.get(index).and_then(Option::as_ref).ok_or("a sprite has no texture")
        };
        let modes = [
            ("Deferred", Deferred),
            ("Immediate", Immediate),
            ("Texture", Texture),
            ("BackToFront", BackToFront),
            ("FrontToBack", FrontToBack),
        ];
        let samplers = [
            ("LinearClamp", SamplerState::LINEAR_CLAMP),
            ("PointClamp", SamplerState::POINT_CLAMP),
            ("PointWrap", SamplerState::POINT_WRAP),
            ("PointMirror", SamplerState::new(Filter::Point, TextureAddressMode::Mirror)),
        ];
        let flips = [
            ("None", SpriteEffects::NONE),
            ("FlipHorizontally", SpriteEffects::FLIP_HORIZONTALLY),
            ("FlipVertically", SpriteEffects::FLIP_VERTICALLY),
        ];
        // The scenes with several sprites give them colours that are not premultiplied.
        let is_several = self.all("spritedraw").next().is_some();
        let mut batch = SpriteBatch::new(self.device)?;
        let mut sprites = batch.begin_with(SpriteOptions {
            sort_mode: self.choice("spritesortmode", &modes)?,
            sampler_state: self.choice("spritesampler", &samplers)?,
            blend_state: if is_several {
                BlendState::NON_PREMULTIPLIED
            } else {
                BlendState::ALPHA_BLEND
            },
            ..Default::default()
        });
        if let Some(destination) = self.get("spritedestrect", rectangle)? {
            let origin = self.get("spriteorigin", |it| Ok(<[f32; 2]>::try_from(it)?.into()))?;
            let sprite = Sprite::within(destination)
                .source(self.get("spritesourcerect", rectangle)?.unwrap_or(texture(0)?.bounds()))
                .color(self.color("spritecolor", Color::WHITE)?)
                .rotation(self.number("spriterotation", 0.0)?)
                .origin(origin.unwrap_or(Vector2::ZERO))
                .effects(self.choice("spriteeffects", &flips)?);
            sprites.draw(texture(0)?, sprite);
        }
        for line in self.all("spritedraw") {
            let numbers = numbers(line)?;
            let (fields, index) =
                numbers.split_at_checked(9).ok_or("a sprite needs nine numbers")?;
            let sprite = Sprite::within(rectangle(&fields[..4])?).color(color(&fields[4..8])?);
            sprites.draw(
                texture(index.first().map_or(0, |it| *it as usize))?,
                sprite.layer_depth(fields[8]),
            );
        }
        Ok(sprites.end()?)
    }
}

/// What follows the position on a `vertex` line.
#[derive(Clone, Copy)]
enum Part {
    Color,
    Normal,
    Uv,
    Uv2,
    /// Up to four pairs of a bone and its weight.
    Bones,
}

#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vector3,
    color: Color,
    normal: Vector3,
    uv: Vector2,
    uv2: Vector2,
    bones: [u8; 4],
    weights: [f32; 4],
}

vertex_type!(Vertex {
    position: Vector3 Position 0,
    color: Color Color 0,
    normal: Vector3 Normal 0,
    uv: Vector2 TextureCoordinate 0,
    uv2: Vector2 TextureCoordinate 1,
    bones: Byte4 BlendIndices 0,
    weights: Vector4 BlendWeight 0,
});

impl Vertex {
    fn new(numbers: &[f32], parts: &[Part]) -> Result<Self> {
        let mut numbers = numbers.iter().copied();
        let mut next = || numbers.next().ok_or("a vertex has too few numbers");
        let mut vertex = Self { position: [next()?, next()?, next()?].into(), ..Self::default() };
        for part in parts {
            match part {
                Part::Color => vertex.color = color(&[next()?, next()?, next()?, next()?])?,
                Part::Normal => vertex.normal = [next()?, next()?, next()?].into(),
                Part::Uv => vertex.uv = vec2(next()?, next()?),
                Part::Uv2 => vertex.uv2 = vec2(next()?, next()?),
                Part::Bones => {
                    for (bone, weight) in vertex.bones.iter_mut().zip(&mut vertex.weights) {
                        (*bone, *weight) = (next().unwrap_or(0.0) as u8, next().unwrap_or(0.0));
                    }
                }
            }
        }
        Ok(vertex)
    }
}
