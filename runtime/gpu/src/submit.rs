//! Hands noted commands to the device, through buffers that are made once and used in turn.

use std::num::NonZeroU64;

use cna_render::Result;
use cna_translate::wgsl::MAX_UNIFORMS_LEN;
use wgpu::{BufferUsages, LoadOp, MapMode};

use crate::commands::{Command, Commands, Pass, Viewport};
use crate::context::{Context, device_error};
use crate::query::{self, Queries, Span};

/// How many submissions the device may be behind.
const FLIGHTS: usize = 3;
const LEAST_ARENA_LEN: usize = 1 << 18;
/// The uniform layout of the renderer's own shaders: one vector.
pub const BLIT_UNIFORMS: u16 = 0;

/// What one submission needs for itself.
struct Flight {
    /// Mapped whenever the submission is done.
    staging: wgpu::Buffer,
    counts: wgpu::Buffer,
    spans: Vec<Span>,
    pending: Option<wgpu::SubmissionIndex>,
}

struct UniformLayout {
    lens: Vec<u64>,
    layout: wgpu::BindGroupLayout,
    /// Binds the present arena.
    group: wgpu::BindGroup,
}

pub struct Submitter {
    arena: wgpu::Buffer,
    flights: Vec<Flight>,
    uniforms: Vec<UniformLayout>,
    query_set: wgpu::QuerySet,
    resolved_counts: wgpu::Buffer,
}

fn arena_buffer(context: &Context, len: usize) -> Result<wgpu::Buffer> {
    let reading = BufferUsages::UNIFORM | BufferUsages::VERTEX | BufferUsages::INDEX;
    context.buffer(len, reading | BufferUsages::COPY_DST)
}

fn flights(context: &Context, len: usize) -> Result<Vec<Flight>> {
    let flight = |_| {
        let staging = context.buffer(len, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)?;
        // Wherever a mapping fails, so does asking for its bytes.
        staging.map_async(MapMode::Write, .., drop);
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let counts = context.buffer(8 * query::MAX_SPANS, usage)?;
        Ok(Flight { staging, counts, spans: Vec::new(), pending: None })
    };
    let flights = (0..FLIGHTS).map(flight).collect();
    context.wait(None).and(flights)
}

impl Flight {
    /// Waits for it, and hands its counts to the queries.
    fn land(&mut self, context: &Context, queries: &mut Queries) -> Result<()> {
        if let Some(submission) = self.pending.take() {
            context.wait(Some(submission))?;
        }
        if !self.spans.is_empty() {
            let spans = std::mem::take(&mut self.spans);
            let counts = self.counts.get_mapped_range(..).map_err(device_error)?;
            for (span, count) in spans.into_iter().zip(counts.as_chunks().0) {
                queries.add(span, u64::from_le_bytes(*count));
            }
            drop(counts);
            self.counts.unmap();
        }
        context.check()
    }
}

impl Submitter {
    pub fn new(context: &Context) -> Result<Self> {
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        let mut submitter = Self {
            arena: arena_buffer(context, LEAST_ARENA_LEN)?,
            flights: flights(context, LEAST_ARENA_LEN)?,
            uniforms: Vec::new(),
            query_set: context.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Occlusion,
                count: query::MAX_SPANS as u32,
            }),
            resolved_counts: context.buffer(8 * query::MAX_SPANS, usage)?,
        };
        submitter.uniform_layout_for(context, &[16])?;
        Ok(submitter)
    }

    /// The number of the layout of uniform blocks with these lengths, each at most 64 KiB.
    pub fn uniform_layout_for(&mut self, context: &Context, lens: &[u64]) -> Result<u16> {
        if let Some(found) = self.uniforms.iter().position(|it| it.lens == lens) {
            return Ok(found as u16);
        }
        let entry = |(binding, &len)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::VERTEX_FRAGMENT,
            ty: wgpu::BindingType::Buffer {
                ty: wgpu::BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: NonZeroU64::new(len),
            },
            count: None,
        };
        let layout = context.group_layout(&(0..).zip(lens).map(entry).collect::<Vec<_>>());
        let group = uniform_group(context, &self.arena, &layout, lens)?;
        self.uniforms.push(UniformLayout { lens: lens.into(), layout, group });
        Ok(self.uniforms.len() as u16 - 1)
    }

    pub fn uniform_layout(&self, number: u16) -> &wgpu::BindGroupLayout {
        &self.uniforms[usize::from(number)].layout
    }

    /// Collects the counts of the submissions that are done, or with `wait` of all.
    pub fn land(&mut self, context: &Context, queries: &mut Queries, wait: bool) -> Result<()> {
        for flight in &mut self.flights {
            let has_landed = |submission| {
                let timeout = Some(std::time::Duration::ZERO);
                let poll = wgpu::PollType::Wait { submission_index: Some(submission), timeout };
                !matches!(context.device.poll(poll), Err(wgpu::PollError::Timeout))
            };
            if wait || flight.pending.clone().is_some_and(has_landed) {
                flight.land(context, queries)?;
            }
        }
        context.check()
    }

    fn grow(&mut self, context: &Context, queries: &mut Queries, needed: usize) -> Result<()> {
        self.land(context, queries, true)?;
        let most = usize::try_from(context.limits.max_buffer_size).unwrap_or(usize::MAX);
        let len = needed.next_power_of_two().min(most).max(needed);
        (self.arena, self.flights) = (arena_buffer(context, len)?, flights(context, len)?);
        for it in &mut self.uniforms {
            it.group = uniform_group(context, &self.arena, &it.layout, &it.lens)?;
        }
        Ok(())
    }

    pub fn submit(
        &mut self,
        context: &Context,
        commands: &mut Commands,
        queries: &mut Queries,
    ) -> Result<()> {
        let len = commands.align(8);
        // More of a stage's uniforms may be bound than were written.
        if (len + MAX_UNIFORMS_LEN) as u64 > self.arena.size() {
            self.grow(context, queries, len + MAX_UNIFORMS_LEN)?;
        }
        self.flights.rotate_left(1);
        self.flights[0].land(context, queries)?;
        let Flight { staging, counts, .. } = &self.flights[0];
        let mut encoder = context.device.create_command_encoder(&Default::default());
        if len > 0 {
            let mut mapped = staging.get_mapped_range_mut(..len as u64).map_err(device_error)?;
            mapped.copy_from_slice(&commands.arena);
            encoder.copy_buffer_to_buffer(staging, 0, &self.arena, 0, len as u64);
        }
        staging.unmap();
        for it in &commands.uploads {
            let len = it.from.end - it.from.start;
            encoder.copy_buffer_to_buffer(staging, it.from.start, &it.buffer, it.offset, len);
        }
        let ends = commands.passes.iter().skip(1).map(|it| it.1).chain([commands.list.len()]);
        for ((pass, start), end) in commands.passes.iter().zip(ends) {
            let mut pass = self.begin(&mut encoder, pass, !queries.spans.is_empty());
            commands.list[*start..end].iter().for_each(|it| self.encode(&mut pass, it));
        }
        context.counters.edit().render_passes += commands.passes.len() as u64;
        let span_count = queries.spans.len() as u32;
        if span_count > 0 {
            encoder.resolve_query_set(&self.query_set, 0..span_count, &self.resolved_counts, 0);
            let len = 8 * u64::from(span_count);
            encoder.copy_buffer_to_buffer(&self.resolved_counts, 0, counts, 0, len);
        }
        let pending = context.queue.submit([encoder.finish()]);
        staging.map_async(MapMode::Write, .., drop);
        if span_count > 0 {
            counts.map_async(MapMode::Read, .., drop);
        }
        let flight = &mut self.flights[0];
        (flight.pending, flight.spans) = (pending, std::mem::take(&mut queries.spans));
        if flight.pending.is_none() {
            context.wait(None)?;
        }
        context.check()
    }

    fn begin<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        pass: &Pass,
        counts: bool,
    ) -> wgpu::RenderPass<'a> {
        fn operations<T>(clear: Option<T>) -> wgpu::Operations<T> {
            let load = clear.map_or(LoadOp::Load, LoadOp::Clear);
            wgpu::Operations { load, store: wgpu::StoreOp::Store }
        }
        let ops = operations(pass.color.map(color));
        let attachment = |view| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })
        };
        let depth_stencil = pass.depth_stencil.as_ref().map(|view| {
            let has_stencil = view.texture().format().has_stencil_aspect();
            wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(operations(pass.depth)),
                stencil_ops: has_stencil.then(|| operations(pass.stencil.map(u32::from))),
            }
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &pass.colors.iter().map(attachment).collect::<Vec<_>>(),
            depth_stencil_attachment: depth_stencil,
            occlusion_query_set: counts.then_some(&self.query_set),
            ..Default::default()
        })
    }

    fn encode(&self, pass: &mut wgpu::RenderPass<'_>, command: &Command) {
        match command {
            Command::Pipeline(pipeline) => pass.set_pipeline(pipeline),
            Command::Uniforms(uniforms) => {
                let UniformLayout { lens, group, .. } =
                    &self.uniforms[usize::from(uniforms.layout)];
                pass.set_bind_group(0, group, &uniforms.offsets[..lens.len()]);
            }
            Command::Textures(group) => pass.set_bind_group(1, group, &[]),
            Command::Vertices { slot, buffer, offset } => {
                let buffer = buffer.as_ref().unwrap_or(&self.arena);
                pass.set_vertex_buffer(*slot, buffer.slice(offset..));
            }
            Command::Indices { buffer, wide } => {
                let buffer = buffer.as_ref().unwrap_or(&self.arena);
                pass.set_index_buffer(buffer.slice(..), index_format(*wide));
            }
            &Command::Viewport(Viewport { origin, size, depth_range: [near, far] }) => {
                pass.set_viewport(origin[0], origin[1], size[0], size[1], near, far);
            }
            Command::Scissor(it) => {
                pass.set_scissor_rect(it.origin[0], it.origin[1], it.size[0], it.size[1]);
            }
            Command::BlendFactor(factor) => {
                pass.set_blend_constant(color(factor.map(|it| f32::from(it) / 255.0)));
            }
            &Command::StencilReference(value) => pass.set_stencil_reference(value.into()),
            &Command::BeginQuery(slot) => pass.begin_occlusion_query(slot),
            Command::EndQuery => pass.end_occlusion_query(),
            Command::Draw { vertices, instances } => pass.draw(vertices.clone(), instances.clone()),
            Command::DrawIndexed { indices, base_vertex, instances } => {
                pass.draw_indexed(indices.clone(), *base_vertex, instances.clone());
            }
        }
    }
}

pub fn index_format(wide: bool) -> wgpu::IndexFormat {
    if wide { wgpu::IndexFormat::Uint32 } else { wgpu::IndexFormat::Uint16 }
}

fn color(channels: [f32; 4]) -> wgpu::Color {
    let [r, g, b, a] = channels.map(f64::from);
    wgpu::Color { r, g, b, a }
}

fn uniform_group(
    context: &Context,
    buffer: &wgpu::Buffer,
    layout: &wgpu::BindGroupLayout,
    lens: &[u64],
) -> Result<wgpu::BindGroup> {
    let entry = |(binding, &len)| {
        let block = wgpu::BufferBinding { buffer, offset: 0, size: NonZeroU64::new(len) };
        wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(block) }
    };
    context.group(layout, &(0..).zip(lens).map(entry).collect::<Vec<_>>())
}
