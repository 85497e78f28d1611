//! A small stand-in for the graphics device.

use std::sync::Arc;

use cna_formats::effect::{self, CompiledEffect, Constants, Role, Semantic, Shader, Usage};
use cna_formats::{SurfaceFormat, TextureLayout, TextureShape, VertexElementFormat};
use cna_fx::{NoIncludes, Options, SourceFile};
use cna_render::*;

pub use crate::subject::*;

pub type Vector = [f32; 4];

/// A shader with its constants.
#[derive(Clone)]
pub struct Bound(pub Shader, pub Constants);

pub fn bind(effect: &CompiledEffect) -> Vec<Bound> {
    effect.shaders().map(|it| Bound(it.clone(), Constants::bind(it, &effect.parameters))).collect()
}

/// Compiles the functions `vs` and `ps` for model 3.
pub fn compile(source: &str) -> [Bound; 2] {
    let pass = "VertexShader = compile vs_3_0 vs(); PixelShader = compile ps_3_0 ps();";
    let source =
        SourceFile::new("test.fx", &format!("{source} technique T {{ pass P {{ {pass} }} }}"));
    let options = Options { preshaders: false, ..Options::default() };
    let shaders = bind(&cna_fx::compile(&source, &options, &mut NoIncludes).unwrap().effect);
    [shaders[0].clone(), shaders[1].clone()]
}

/// Passes a position and two more vectors, `a` and `b`, to a pixel shader with this body.
pub fn pixel_shader(globals: &str, body: &str) -> [Bound; 2] {
    compile(&format!(
        "{globals}
        void vs(inout float4 p : POSITION, inout float4 a : TEXCOORD0, inout float4 b : TEXCOORD1) {{}}
        float4 ps(float4 a : TEXCOORD0, float4 b : TEXCOORD1) : COLOR {{ {body} }}"
    ))
}

/// The place among a vertex's vectors of what has this semantic.
pub fn vector_of(semantic: Semantic) -> usize {
    match semantic.usage {
        Usage::Position => 0,
        usage => 1 + (usage as usize + 1 + usize::from(semantic.index)) % 2,
    }
}

pub type Vertex = [Vector; 3];

pub fn layout(
    shape: TextureShape,
    format: SurfaceFormat,
    size: [u32; 3],
    level_count: usize,
) -> TextureLayout {
    TextureLayout { shape, format, size, level_count }
}

pub struct Canvas<R = Subject> {
    pub renderer: R,
    pub state: DrawState,
    pub bindings: Vec<Binding>,
    pub size: [u32; 2],
    target: Target,
    format: SurfaceFormat,
    draws: u32,
}

impl Canvas {
    pub fn new(variant: Variant, size: [u32; 2], format: SurfaceFormat, samples: u32) -> Self {
        Self::on(open(variant), size, format, samples)
    }

    /// A target of four floats a pixel.
    pub fn floats(variant: Variant, size: [u32; 2]) -> Self {
        Self::new(variant, size, SurfaceFormat::Vector4, 1)
    }
}

impl<R: Renderer> Canvas<R> {
    pub fn on(mut renderer: R, size: [u32; 2], format: SurfaceFormat, samples: u32) -> Self {
        let layout = layout(TextureShape::Flat, format, [size[0], size[1], 1], 1);
        let target = Some(TargetDescription { depth: DepthFormat::Depth24Stencil8, samples });
        let texture =
            renderer.create_texture(&TextureDescription { layout, target, name: "" }).unwrap();
        let (target, viewport) = (Target { texture, face: 0 }, Area { origin: [0, 0], size });
        renderer.set_targets(&[target]).unwrap();
        let state = DrawState {
            blend: BlendState::OPAQUE,
            depth_stencil: DepthStencilState::NONE,
            rasterizer: RasterizerState::CULL_NONE,
            viewport,
            depth_range: [0.0, 1.0],
            scissor: viewport,
        };
        Self { renderer, state, bindings: Vec::new(), size, target, format, draws: 0 }
    }

    pub fn clear(&mut self, color: Vector) {
        self.renderer
            .clear(&Clear { color: Some(color), depth: Some(1.0), stencil: Some(0) })
            .unwrap();
    }

    /// The clip-space position of a place in pixels.
    pub fn at(&self, x: f32, y: f32) -> Vector {
        [2.0 * x / self.size[0] as f32 - 1.0, 1.0 - 2.0 * y / self.size[1] as f32, 0.5, 1.0]
    }

    /// A triangle over the whole target, with vectors that are linear in the pixel's place.
    pub fn covering(&self, vectors: impl Fn(f32, f32) -> [Vector; 2]) -> [Vertex; 3] {
        let [width, height] = self.size.map(|it| 2.0 * it as f32);
        [(0.0, 0.0), (width, 0.0), (0.0, height)]
            .map(|(x, y)| [self.at(x, y), vectors(x, y)[0], vectors(x, y)[1]])
    }

    /// Adds a texture to the bindings, from the bytes of each face's levels.
    pub fn bind(
        &mut self,
        layout: TextureLayout,
        sampler: SamplerState,
        image: impl Fn(u32, usize) -> Vec<u8>,
    ) {
        let texture = self
            .renderer
            .create_texture(&TextureDescription { layout, target: None, name: "" })
            .unwrap();
        for face in 0..if layout.shape == TextureShape::Cube { 6 } else { 1 } {
            for level in 0..layout.level_count {
                let size = layout.size.map(|it| cna_formats::level_side(it, level));
                let region = Region { face, level: level as u32, origin: [0; 3], size };
                self.renderer.write_texture(texture, &region, &image(face, level)).unwrap();
            }
        }
        self.bindings.push(Binding { register: self.bindings.len() as u16, texture, sampler });
    }

    /// Draws. The bindings are one for all samplers, or a flat texture, a cube and a volume.
    pub fn draw(
        &mut self,
        shaders: &[Bound; 2],
        primitive: PrimitiveType,
        vertices: &[Vertex],
    ) -> Result<()> {
        self.draws += 1;
        let attribute = |port: &effect::Port| match (port.role, port.register.register.file) {
            (Role::Varying(semantic), effect::RegisterFile::Input) => {
                let offset = 16 * vector_of(semantic) as u32;
                Some(Attribute {
                    semantic,
                    stream: 0,
                    offset,
                    format: VertexElementFormat::Vector4,
                })
            }
            _ => None,
        };
        let input = VertexInput {
            id: self.draws,
            attributes: shaders[0].0.interface.iter().filter_map(attribute).collect(),
            streams: vec![StreamLayout {
                stride: size_of::<Vertex>() as u32,
                instance_frequency: 0,
            }],
        };
        let binding = |port: &effect::Port| match port.role {
            Role::Sampler(shape) => Some(self.bindings[(shape as usize - 2) % self.bindings.len()]),
            Role::Varying(_) => None,
        };
        let bindings = shaders
            .each_ref()
            .map(|it| it.0.interface.iter().filter_map(binding).collect::<Vec<_>>());
        let [vertex, pixel] = [0, 1].map(|at| Stage {
            shader: self.renderer.create_shader(Arc::new(shaders[at].0.clone())).unwrap(),
            constants: &shaders[at].1,
            revision: self.draws.into(),
            bindings: &bindings[at],
        });
        self.renderer.draw(&Draw {
            program: Program::Compiled { vertex, pixel },
            state: &self.state,
            input: &input,
            streams: &[Data::User(bytemuck::cast_slice(vertices))],
            indices: None,
            base_vertex: 0,
            primitive,
            count: vertices.len() as u32,
            instances: 1,
        })
    }

    pub fn triangles(&mut self, shaders: &[Bound; 2], vertices: &[Vertex]) {
        self.draw(shaders, PrimitiveType::TriangleList, vertices).unwrap();
    }

    pub fn bytes(&mut self) -> Vec<u8> {
        let [width, height] = self.size;
        let mut bytes = vec![0; self.format.level_len(width, height)];
        let region = Region { face: 0, level: 0, origin: [0; 3], size: [width, height, 1] };
        self.renderer.resolve(self.target).unwrap();
        self.renderer.read_texture(self.target.texture, &region, &mut bytes).unwrap();
        bytes
    }

    pub fn pixels(&mut self) -> Vec<Vector> {
        cna_formats::pixels::decode_float(self.format, self.size[0], self.size[1], &self.bytes())
            .unwrap()
    }
}

/// Whether two vectors agree to within a share of the greater of 1 and their size.
pub fn is_close(found: Vector, expected: Vector, tolerance: f32) -> bool {
    found
        .into_iter()
        .zip(expected)
        .all(|(a, b)| a == b || (a - b).abs() <= tolerance * b.abs().max(1.0))
}
