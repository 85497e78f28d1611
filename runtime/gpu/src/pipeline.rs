//! The pipeline of a draw, made the first time that it is needed.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use cna_formats::effect::Shader;
use cna_render::*;
use cna_translate::wgsl::Function;
use foldhash::HashMap;

use crate::context::PipelineParts;
use crate::geometry::{corners, used_streams};
use crate::placement::Placement;
use crate::submit::index_format;
use crate::targets::TargetLayout;
use crate::{GpuRenderer, entry, native, states};

/// Above this many, all are forgotten at the next submission.
const MAX_PIPELINES: usize = 1 << 13;

/// A Direct3D 9 shader, translated when it is first drawn with.
pub struct CompiledShader {
    shader: Arc<Shader>,
    function: OnceLock<Result<Function>>,
}

impl CompiledShader {
    pub fn new(shader: Arc<Shader>) -> Self {
        Self { shader, function: OnceLock::new() }
    }

    pub fn function(&self) -> Result<&Function> {
        let translate =
            || Function::new(&self.shader).map_err(|error| RenderError::Shader(error.to_string()));
        self.function.get_or_init(translate).as_ref().map_err(Clone::clone)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shaders {
    Compiled { vertex: u32, pixel: u32 },
    Native(u32),
}

/// How vertices become what is rasterised.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Assembly {
    /// By the hardware. An indexed strip says whether its indices are wide.
    Direct(PrimitiveType, FillMode, Option<bool>),
    /// As a parallelogram for each edge of primitives with this many corners.
    Edges(u8),
}

/// All that a pipeline depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key {
    shaders: Shaders,
    uniform_layout: u16,
    input: u32,
    assembly: Assembly,
    placement: Placement,
    blend: BlendState,
    depth_stencil: DepthStencilState,
    cull: CullMode,
    slope_scale: u32,
    targets: TargetLayout,
    unfilterable: u32,
}

#[derive(Default)]
pub struct Pipelines {
    made: HashMap<Key, Result<wgpu::RenderPipeline>>,
    last: Option<(Key, wgpu::RenderPipeline)>,
}

impl Pipelines {
    pub fn is_crowded(&self) -> bool {
        self.made.len() > MAX_PIPELINES
    }

    pub fn retain(&mut self, keep: impl Fn(Shaders) -> bool) {
        self.made.retain(|key, _| keep(key.shaders));
        self.last = None;
    }
}

impl GpuRenderer {
    /// Sets the pipeline of a draw whose textures are in `bindings`.
    pub(crate) fn set_pipeline(
        &mut self,
        draw: &Draw<'_>,
        assembly: Assembly,
        placement: Placement,
        uniform_layout: u16,
    ) -> Result<()> {
        let DrawState { blend, depth_stencil, rasterizer, .. } = draw.state;
        let is_triangles = corners(draw.primitive) == 3;
        let key = Key {
            shaders: match draw.program {
                Program::Compiled { vertex, pixel } => {
                    Shaders::Compiled { vertex: vertex.shader.0, pixel: pixel.shader.0 }
                }
                Program::Native { program, .. } => Shaders::Native(program.0),
            },
            uniform_layout,
            input: draw.input.id,
            assembly,
            placement,
            blend: BlendState { blend_factor: [0; 4], ..*blend },
            depth_stencil: DepthStencilState { reference_stencil: 0, ..*depth_stencil },
            cull: if is_triangles { rasterizer.cull_mode } else { CullMode::None },
            slope_scale: if is_triangles { rasterizer.slope_scale_depth_bias.to_bits() } else { 0 },
            targets: self.targets.layout,
            unfilterable: self.bindings.unfilterable,
        };
        if let Some((_, pipeline)) = self.pipelines.last.as_ref().filter(|it| it.0 == key) {
            self.commands.pipeline(pipeline);
            return Ok(());
        }
        let pipeline = self.pipelines.made.get(&key).cloned().unwrap_or_else(|| {
            let made = self.create_pipeline(&key, draw.input);
            self.pipelines.made.insert(key, made.clone());
            made
        })?;
        self.commands.pipeline(&pipeline);
        self.pipelines.last = Some((key, pipeline));
        Ok(())
    }

    /// Both stages, and the targets that are written as bits.
    fn modules(&self, key: &Key, input: &VertexInput) -> Result<([naga::Module; 2], u32)> {
        let (vertex, pixel) = match key.shaders {
            Shaders::Compiled { vertex, pixel } => {
                (self.shaders[vertex].function()?, self.shaders[pixel].function()?)
            }
            Shaders::Native(program) => {
                let it = &self.programs[program];
                return Ok(([it.vertex.clone(), it.fragment.clone()], it.targets));
            }
        };
        let corners = if let Assembly::Edges(corners) = key.assembly { corners } else { 1 };
        let targets = key.targets.colors().count();
        let modules = [
            native::parse_wgsl(&entry::vertex(vertex, pixel, &input.attributes, corners.into())?)?,
            native::parse_wgsl(&entry::pixel(pixel, targets, key.targets.depth.is_some()))?,
        ];
        let written = (0..targets).filter(|&it| entry::writes(pixel, it).is_some());
        Ok((modules, written.map(|it| 1 << it).sum()))
    }

    fn create_pipeline(&self, key: &Key, input: &VertexInput) -> Result<wgpu::RenderPipeline> {
        let (mut modules, written) = self.modules(key, input)?;
        key.placement.apply(&mut modules[0]);
        let [vertex, pixel] =
            modules.map(|it| self.context.module(wgpu::ShaderSource::Naga(Cow::Owned(it))));

        let streams = streams(key, input);
        let buffers = streams.iter().map(|(array_stride, step_mode, attributes)| {
            (!attributes.is_empty()).then_some(wgpu::VertexBufferLayout {
                array_stride: *array_stride,
                step_mode: *step_mode,
                attributes,
            })
        });
        let targets = key.targets.colors().enumerate().map(|(at, color)| {
            let channels = key.blend.color_write_channels[at].0;
            let channels = if written >> at & 1 == 0 { 0 } else { channels.into() };
            Some(wgpu::ColorTargetState {
                format: color.format,
                blend: states::blend(&key.blend, color.has_alpha).filter(|_| channels != 0),
                write_mask: wgpu::ColorWrites::from_bits_truncate(channels),
            })
        });
        let (primitive, fill, wide) = match key.assembly {
            Assembly::Direct(primitive, fill, wide) => (primitive, fill, wide),
            Assembly::Edges(_) => (PrimitiveType::TriangleList, FillMode::Solid, None),
        };
        let textures = self.bindings.layout(&self.context, &self.textures);
        let samples = key.targets.samples;
        let made = self.context.pipeline(PipelineParts {
            groups: &[Some(self.submitter.uniform_layout(key.uniform_layout)), textures.as_ref()],
            stages: [(&vertex, None), (&pixel, None)],
            buffers: &buffers.collect::<Vec<_>>(),
            primitive: wgpu::PrimitiveState {
                topology: states::topology(primitive),
                strip_index_format: wide.map(index_format),
                front_face: wgpu::FrontFace::Cw,
                cull_mode: states::cull(key.cull),
                polygon_mode: match fill {
                    FillMode::Solid => wgpu::PolygonMode::Fill,
                    FillMode::WireFrame => wgpu::PolygonMode::Line,
                },
                ..Default::default()
            },
            depth_stencil: key.targets.depth.map(|format| {
                states::depth_stencil(&key.depth_stencil, format, f32::from_bits(key.slope_scale))
            }),
            multisample: wgpu::MultisampleState {
                count: samples,
                mask: if samples > 1 { key.blend.multi_sample_mask.into() } else { u64::MAX },
                ..Default::default()
            },
            targets: &targets.collect::<Vec<_>>(),
        });
        // The states are valid, so what wgpu refuses is the shaders. A lost device fails again.
        made.map_err(|error| match (error, self.context.check()) {
            (RenderError::Device(message), Ok(())) => RenderError::Shader(message),
            (error, _) => error,
        })
    }
}

/// The stride, stepping and attributes of each vertex buffer.
fn streams(
    key: &Key,
    input: &VertexInput,
) -> Vec<(u64, wgpu::VertexStepMode, Vec<wgpu::VertexAttribute>)> {
    let attribute = |it: &Attribute, offset: u32, position: u32| wgpu::VertexAttribute {
        format: states::vertex_format(it.format).0,
        offset: offset.into(),
        shader_location: match key.shaders {
            Shaders::Native(_) => it.semantic.index.into(),
            Shaders::Compiled { .. } => position,
        },
    };
    if let Assembly::Edges(corners) = key.assembly {
        let mut len = 0;
        let all =
            input.attributes.iter().cycle().take(usize::from(corners) * input.attributes.len());
        let attributes = (0..).zip(all).map(|(position, it)| {
            len += it.format.size();
            attribute(it, len - it.format.size(), position)
        });
        let attributes = attributes.collect();
        return vec![(len.into(), wgpu::VertexStepMode::Instance, attributes)];
    }
    let stream = |number: usize| {
        let own = (0..).zip(&input.attributes).filter(|it| usize::from(it.1.stream) == number);
        let attributes = own.map(|(position, it)| attribute(it, it.offset, position)).collect();
        let StreamLayout { stride, instance_frequency } = input.streams[number];
        match instance_frequency {
            0 => (stride.into(), wgpu::VertexStepMode::Vertex, attributes),
            1 => (stride.into(), wgpu::VertexStepMode::Instance, attributes),
            // The hardware has no such step, so the stream is moved between draws.
            _ => (0, wgpu::VertexStepMode::Instance, attributes),
        }
    };
    used_streams(input).map(stream).collect()
}
