//! An effect on a test image, with matrices guessed from their names.

use std::f32::consts::{PI, TAU};
use std::mem::offset_of;

use cna::formats::effect::{Role, Stage, StateId, TextureShape};
use cna::graphics::*;
use cna::{BoundingSphere, Color, Matrix, Vector2, Vector3, Vector4, matrix, vec2, vec3};

use crate::{BACKDROP, Orbit};

const IMAGE_SIDE: u32 = 64;
/// What an effect for sprites calls the matrix that takes pixels to the screen.
const SPRITE_MATRIX: &str = "MatrixTransform";

/// Clears the target, and draws every pass of the current technique with a test image in every
/// sampler. An effect that takes a camera is drawn on a ball, and any other over the whole target.
/// A parameter called `Time` is given `seconds`.
pub fn draw_effect(device: &GraphicsDevice, effect: &Effect, seconds: f32) -> Result<()> {
    let (reflected, bounds) = (effect.reflect(), device.viewport().bounds);
    let declarations = || reflected.parameters.iter().map(|it| &it.declaration);
    let camera = Orbit::default()
        .matrices(BoundingSphere::new(Vector3::ZERO, 1.1), device.viewport().aspect_ratio());
    guess_matrices(effect, &camera)?;
    for it in declarations().filter(|it| it.class == ParameterClass::Scalar && it.elements == 0) {
        if [&it.name, &it.semantic].iter().any(|name| name.eq_ignore_ascii_case("time")) {
            effect.set(&it.name, seconds)?;
        }
    }
    let is_for_sprites =
        declarations().any(|it| is_matrix(it) && it.name == SPRITE_MATRIX && it.elements == 0);
    if is_for_sprites {
        let size = bounds.size().to_vector2();
        effect.set(
            SPRITE_MATRIX,
            matrix::orthographic_off_center(0.5, size.x + 0.5, size.y + 0.5, 0.5, 0.0, -1.0),
        )?;
    }

    let images = TestImages::new(device)?;
    let takes_camera =
        !is_for_sprites && declarations().any(|it| is_matrix(it) && meaning(it).contains("proj"));
    let passes =
        reflected.techniques.get(effect.current_technique()).map_or(&[][..], |it| &it.passes);
    let mut has_own_vertices = false;
    device.clear(BACKDROP)?;
    device.set_blend_state(BlendState::ALPHA_BLEND);
    device.set_depth_stencil_state(DepthStencilState::DEFAULT);
    device.set_rasterizer_state(RasterizerState::CULL_NONE);
    SpriteEffect::default().apply(device)?;
    for (index, pass) in passes.iter().enumerate() {
        let own = || {
            pass.states
                .iter()
                .filter_map(|it| Some((it.id, it.value.shader(&reflected.parameters)?)))
        };
        has_own_vertices |= own().any(|it| it.0 == StateId::VERTEX_SHADER);
        device.set_texture(0, Some(&images.flat))?;
        for shader in reflected.shaders().chain(own().map(|it| it.1)) {
            for port in &shader.interface {
                let (Role::Sampler(shape), register) =
                    (port.role, port.register.register.index.into())
                else {
                    continue;
                };
                let slot = match shader.model.stage {
                    Stage::Vertex => SamplerSlot::Vertex(register),
                    Stage::Pixel => SamplerSlot::Pixel(register),
                };
                device.set_texture(slot, Some(images.of(shape)))?;
                device.set_sampler_state(slot, SamplerState::LINEAR_CLAMP)?;
            }
        }
        effect.apply_pass(device, index)?;
        let vertices = match (has_own_vertices && !is_for_sprites, takes_camera) {
            (false, _) => sheet(|uv| uv * bounds.size().to_vector2()),
            (true, false) => sheet(|uv| (uv * 2.0 - 1.0) * vec2(1.0, -1.0)),
            (true, true) => ball(),
        };
        device.draw_user_primitives(
            PrimitiveType::TriangleList,
            &(&Vertex::declaration(), &vertices[..]),
        )?;
    }
    Ok(())
}

fn is_matrix(declaration: &Declaration) -> bool {
    matches!(declaration.class, ParameterClass::MatrixRows | ParameterClass::MatrixColumns)
}

/// The words that say what a matrix is.
fn meaning(declaration: &Declaration) -> String {
    let words =
        if declaration.semantic.is_empty() { &declaration.name } else { &declaration.semantic };
    words.to_lowercase().replace("wvp", "worldviewproj").replace("mvp", "worldviewproj")
}

/// Sets each matrix whose name or semantic says what it is, and makes those that are zero the
/// identity.
pub(crate) fn guess_matrices(effect: &Effect, matrices: &Matrices) -> Result<()> {
    for declaration in
        effect.reflect().parameters.iter().map(|it| &it.declaration).filter(|it| is_matrix(it))
    {
        let (name, words) = (&declaration.name, meaning(declaration));
        let factors =
            [("proj", matrices.projection), ("view", matrices.view), ("world", matrices.world)];
        let product = factors
            .into_iter()
            .filter(|it| words.contains(it.0))
            .map(|it| it.1)
            .reduce(|a, b| a * b);
        let value = match product {
            Some(it) => {
                let it = if words.contains("inv") { it.inverse() } else { it };
                if words.contains("transpose") { it.transpose() } else { it }
            }
            None if effect.get_array::<f32>(name)?.iter().all(|it| *it == 0.0) => Matrix::IDENTITY,
            None => continue,
        };
        effect.set(name, &vec![value; declaration.elements.max(1) as usize][..])?;
    }
    Ok(())
}

/// Red rises to the right and green downwards, and blue is a checkerboard.
struct TestImages {
    flat: Texture2D,
    cube: TextureCube,
    volume: Texture3D,
}

impl TestImages {
    fn new(device: &GraphicsDevice) -> Result<Self> {
        let texel = |x: u32, y: u32| {
            Color::rgb(4 * x as u8, 4 * y as u8, if (x ^ y) & 8 == 0 { 0 } else { 255 })
        };
        let texels: Vec<_> = (0..IMAGE_SIDE * IMAGE_SIDE)
            .map(|it| texel(it % IMAGE_SIDE, it / IMAGE_SIDE))
            .collect();
        let cube = TextureCube::new(device, IMAGE_SIDE, false, SurfaceFormat::Color)?;
        CubeMapFace::ALL.into_iter().try_for_each(|face| cube.set_data(face, 0, None, &texels))?;
        let volume =
            Texture3D::new(device, [IMAGE_SIDE, IMAGE_SIDE, 1], false, SurfaceFormat::Color)?;
        volume.set_data(0, None, &texels)?;
        Ok(Self {
            flat: Texture2D::from_colors(device, IMAGE_SIDE, IMAGE_SIDE, &texels)?,
            cube,
            volume,
        })
    }

    fn of(&self, shape: TextureShape) -> &Texture {
        match shape {
            TextureShape::Flat => &self.flat,
            TextureShape::Cube => &self.cube,
            TextureShape::Volume => &self.volume,
        }
    }
}

/// Something for every input that a vertex shader may have.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vector4,
    normal: Vector4,
    tangent: Vector4,
    binormal: Vector4,
    uv: Vector4,
    white: Vector4,
    /// All of the first bone, or as four weights the matrix of an instance.
    weights: Matrix,
    zeros: Vector4,
}

impl Vertex {
    fn new(position: Vector3, normal: Vector3, tangent: Vector3, uv: Vector2) -> Self {
        let [position, normal, tangent, binormal, uv] =
            [position, normal, tangent, tangent.cross(normal), uv.extend(0.0)]
                .map(|it| it.extend(1.0));
        Self {
            position,
            normal,
            tangent,
            binormal,
            uv,
            white: Vector4::ONE,
            weights: Matrix::IDENTITY,
            zeros: Vector4::ZERO,
        }
    }

    fn declaration() -> VertexDeclaration {
        use VertexElementUsage::*;
        let offset = |usage, index: u32| match usage {
            Position => offset_of!(Self, position),
            Normal => offset_of!(Self, normal),
            Tangent => offset_of!(Self, tangent),
            Binormal => offset_of!(Self, binormal),
            TextureCoordinate => offset_of!(Self, uv),
            Color => offset_of!(Self, white),
            BlendWeight => offset_of!(Self, weights) + size_of::<Vector4>() * (index % 4) as usize,
            _ => offset_of!(Self, zeros),
        };
        let usages = <VertexElementUsage as cna::formats::Numbered>::ALL.iter();
        let elements = usages.flat_map(|&usage| {
            (0..16).map(move |index| {
                element(offset(usage, index), VertexElementFormat::Vector4, usage, index)
            })
        });
        VertexDeclaration { stride: size_of::<Self>() as u32, elements: elements.collect() }
    }
}

/// Clockwise triangles over a grid of coordinates from 0 to 1.
fn grid(steps: u32, vertex: impl Fn(Vector2) -> Vertex) -> Vec<Vertex> {
    let corners = [Vector2::ZERO, Vector2::X, Vector2::Y, Vector2::X, Vector2::ONE, Vector2::Y];
    let cells = (0..steps * steps).map(|it| vec2((it % steps) as f32, (it / steps) as f32));
    cells.flat_map(|cell| corners.map(|corner| vertex((cell + corner) / steps as f32))).collect()
}

fn sheet(place: impl Fn(Vector2) -> Vector2) -> Vec<Vertex> {
    grid(1, |uv| Vertex::new(place(uv).extend(0.0), Vector3::Z, Vector3::X, uv))
}

fn ball() -> Vec<Vertex> {
    grid(32, |uv| {
        let ((across, along), (wide, high)) =
            (((uv.x - 0.5) * TAU).sin_cos(), (uv.y * PI).sin_cos());
        let normal = vec3(across * wide, high, along * wide);
        Vertex::new(normal, normal, vec3(along, 0.0, -across), uv)
    })
}
