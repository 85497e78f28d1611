//! Notes one draw: its states, textures and uniforms.

use cna_formats::effect;
use cna_render::*;
use cna_translate::wgsl::MAX_UNIFORMS_LEN;

use crate::GpuRenderer;
use crate::commands::{MAX_UNIFORM_BLOCKS, Uniforms};
use crate::geometry::corners;
use crate::pipeline::Assembly;
use crate::placement::Placement;

/// What the uniforms of a stage were last made from, and where they lie in the arena.
#[derive(Clone, Copy)]
pub struct Written {
    sources: (ShaderId, u64, [u32; 2]),
    offset: u32,
}

fn has_level_bias(bindings: &[Binding]) -> bool {
    bindings.iter().any(|it| it.sampler.mip_map_level_of_detail_bias != 0.0)
}

impl GpuRenderer {
    pub(crate) fn note_draw(&mut self, draw: &Draw<'_>) -> Result<()> {
        let state = draw.state;
        let is_triangles = corners(draw.primitive) == 3;
        if self.targets.layout.samples > 1 && !state.rasterizer.multi_sample_anti_alias {
            let what = "turning `multi_sample_anti_alias` off in a multisampled target";
            return Err(RenderError::Unsupported(what.into()));
        }
        self.submit_if_full()?;
        self.open_pass();
        let uniforms = self.gather_resources(draw)?;
        let depth_bias = if is_triangles { state.rasterizer.depth_bias } else { 0.0 };
        let (placement, viewport) =
            Placement::new(state, depth_bias, self.context.limits.max_texture_dimension_2d);
        let assembly = self.assembly(draw);
        self.set_pipeline(draw, assembly, placement, uniforms.layout)?;

        let commands = &mut self.commands;
        commands.uniforms(&uniforms);
        if let Some(group) = self.bindings.group(&self.context, &self.textures)? {
            commands.textures(group);
        }
        commands.viewport(&viewport);
        commands.scissor(&state.scissor);
        commands.blend_factor(&state.blend.blend_factor);
        commands.stencil_reference(&state.depth_stencil.reference_stencil);
        if let Some(query) = self.queries.active {
            commands.count(|| self.queries.begin_span(query));
        }
        match assembly {
            Assembly::Edges(_) => self.draw_edges(draw),
            Assembly::Direct(_, _, wide) => self.draw_direct(draw, wide == Some(true)),
        }
        Ok(())
    }

    /// Puts the textures in `bindings` and the uniforms in the arena.
    fn gather_resources(&mut self, draw: &Draw<'_>) -> Result<Uniforms> {
        let mut offsets = [0; MAX_UNIFORM_BLOCKS];
        self.bindings.begin();
        match draw.program {
            Program::Compiled { vertex, pixel } => {
                let stages = [(effect::Stage::Vertex, &vertex), (effect::Stage::Pixel, &pixel)];
                let mut lens = [0; 2];
                for (at, (kind, stage)) in stages.into_iter().enumerate() {
                    self.bindings.add(
                        Some(kind),
                        stage.bindings,
                        &mut self.textures,
                        self.submission,
                    );
                    offsets[at] = self.stage_uniforms(at, stage, draw.state.viewport.size)?;
                    // Some drivers copy all that is bound at each draw. Rounding keeps layouts few.
                    let len = self.shaders[stage.shader.0].function()?.uniforms_len();
                    lens[at] = len.next_power_of_two().min(MAX_UNIFORMS_LEN) as u64;
                }
                let layout = self.submitter.uniform_layout_for(&self.context, &lens)?;
                Ok(Uniforms { layout, offsets })
            }
            Program::Native { bindings, .. } if has_level_bias(bindings) => {
                let what = "a sampler's level bias in a shader effect; add it in the shader";
                Err(RenderError::Unsupported(what.into()))
            }
            Program::Native { program, uniforms, bindings } => {
                // The next draw's revisions are compared with this one's, which has none.
                self.written = [None; 2];
                self.bindings.add(None, bindings, &mut self.textures, self.submission);
                let (program, alignment) = (&self.programs[program.0], self.uniform_alignment());
                for (offset, block) in offsets.iter_mut().zip(&program.blocks) {
                    *offset = self.commands.add(&uniforms[block.clone()], alignment) as u32;
                }
                Ok(Uniforms { layout: program.uniform_layout, offsets })
            }
        }
    }

    pub(crate) fn uniform_alignment(&self) -> usize {
        self.context.limits.min_uniform_buffer_offset_alignment as usize
    }

    fn stage_uniforms(&mut self, at: usize, stage: &Stage<'_>, viewport: [u32; 2]) -> Result<u32> {
        let (sources, is_biased) =
            ((stage.shader, stage.revision, viewport), has_level_bias(stage.bindings));
        if let Some(written) = self.written[at].filter(|it| it.sources == sources && !is_biased) {
            return Ok(written.offset);
        }
        self.written[at] = None;
        let function = self.shaders[stage.shader.0].function()?;
        let offset = self.commands.align(self.uniform_alignment()) as u32;
        let bias = |position: usize| {
            stage.bindings.get(position).map_or(0.0, |it| it.sampler.mip_map_level_of_detail_bias)
        };
        let viewport = viewport.map(|it| it as f32);
        function.write_uniforms(stage.constants, viewport, bias, &mut self.commands.arena);
        self.written[at] = (!is_biased).then_some(Written { sources, offset });
        Ok(offset)
    }
}
