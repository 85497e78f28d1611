//! Copies between surfaces: resolving samples, making mipmaps and filling a window.

use std::collections::hash_map::Entry;

use cna_render::{Area, Result, Target};
use foldhash::HashMap;

use crate::GpuRenderer;
use crate::commands::{Command, MAX_UNIFORM_BLOCKS, Pass, Uniforms};
use crate::context::{Context, PipelineParts};
use crate::submit::BLIT_UNIFORMS;

/// A copy from a surface of a render target.
pub struct Blit {
    pub source: Target,
    /// The level, or else the canvas.
    pub from: Option<usize>,
    pub to: wgpu::TextureView,
    pub halves: bool,
    /// Where, if not everywhere.
    pub area: Option<Area>,
    /// See `blit.wgsl`.
    pub steps: [f32; 4],
}

pub struct Blitter {
    module: wgpu::ShaderModule,
    /// By entry point, and the format and samples of the destination.
    pipelines: HashMap<(&'static str, wgpu::TextureFormat, u32), wgpu::RenderPipeline>,
    /// Of a source with one sample, and with several.
    layouts: [wgpu::BindGroupLayout; 2],
}

impl Blitter {
    pub fn new(context: &Context) -> Result<Self> {
        let layouts = [false, true].map(|multisampled| {
            let ty = wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Float { filterable: false },
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled,
            };
            let visibility = wgpu::ShaderStages::FRAGMENT;
            let entry = wgpu::BindGroupLayoutEntry { binding: 0, visibility, ty, count: None };
            context.group_layout(&[entry])
        });
        let module = context.module(wgpu::ShaderSource::Wgsl(include_str!("blit.wgsl").into()));
        context.checked(Self { module, pipelines: HashMap::default(), layouts })
    }
}

impl GpuRenderer {
    /// Copies in a pass of its own.
    pub(crate) fn blit(&mut self, blit: Blit) -> Result<()> {
        let alignment = self.uniform_alignment();
        let Self { context, commands, blitter: Blitter { module, pipelines, layouts }, .. } = self;
        let texture = &mut self.textures[blit.source.texture.0];
        texture.used = self.submission;
        let face = texture.face(blit.source.face);
        let from = match (blit.from, &mut face.canvas) {
            (None, Some(canvas)) => canvas,
            (level, _) => &mut face.levels[level.unwrap_or(0)],
        };
        let is_multisampled = from.view.texture().sample_count() > 1;
        let layout = &layouts[usize::from(is_multisampled)];
        let group = match &mut from.group {
            Some(group) => group,
            None => {
                let resource = wgpu::BindingResource::TextureView(&from.view);
                let entries = [wgpu::BindGroupEntry { binding: 0, resource }];
                from.group.insert(context.group(layout, &entries)?)
            }
        };
        let entry = match (blit.halves, is_multisampled) {
            (true, _) => "halve",
            (_, true) => "average",
            _ => "copy",
        };
        let (format, count) = (blit.to.texture().format(), blit.to.texture().sample_count());
        let pipeline = match pipelines.entry((entry, format, count)) {
            Entry::Occupied(found) => found.into_mut(),
            Entry::Vacant(place) => place.insert(context.pipeline(PipelineParts {
                groups: &[Some(self.submitter.uniform_layout(BLIT_UNIFORMS)), Some(layout)],
                stages: [(module, Some("cover")), (module, Some(entry))],
                buffers: &[],
                primitive: Default::default(),
                depth_stencil: None,
                multisample: wgpu::MultisampleState { count, ..Default::default() },
                targets: &[Some(format.into())],
            })?),
        };
        commands.begin_pass(Pass { colors: vec![blit.to], ..Pass::default() });
        commands.pipeline(pipeline);
        let offset = commands.add(bytemuck::bytes_of(&blit.steps), alignment) as u32;
        let offsets = [offset; MAX_UNIFORM_BLOCKS];
        commands.uniforms(&Uniforms { layout: BLIT_UNIFORMS, offsets });
        commands.textures(group);
        if let Some(area) = &blit.area {
            commands.scissor(area);
        }
        commands.list.push(Command::Draw { vertices: 0..3, instances: 0..1 });
        Ok(())
    }
}
