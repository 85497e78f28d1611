//! Draw calls: checks each, and hands it to the renderer with all that it needs.

use cna_formats::TextureShape;
use cna_formats::effect::Stage;
use cna_math::Rectangle;
use cna_render::{Area, Binding, Data, Draw, DrawState, Indices, Program};
use smallvec::SmallVec;

use super::input::{Layout, Wanted};
use super::{BoundShader, Core};
use crate::error::require;
use crate::*;

/// The geometry of a draw.
struct Call<'a> {
    primitive: PrimitiveType,
    primitive_count: usize,
    /// The caller's own vertices, in place of the device's buffers.
    vertices: Option<(&'a VertexDeclaration, &'a [u8])>,
    indices: Option<Indices<'a>>,
    base_vertex: i32,
    instances: u32,
}

impl Call<'_> {
    fn new(primitive: PrimitiveType, primitive_count: usize) -> Self {
        Self {
            primitive,
            primitive_count,
            vertices: None,
            indices: None,
            base_vertex: 0,
            instances: 1,
        }
    }
}

impl GraphicsDevice {
    /// Draws from the vertex buffers, with the effect pass that was last applied.
    pub fn draw_primitives(
        &self,
        primitive: PrimitiveType,
        start_vertex: usize,
        primitive_count: usize,
    ) -> Result<()> {
        let base_vertex = start_vertex.try_into().unwrap_or(i32::MAX);
        self.lock().draw(Call { base_vertex, ..Call::new(primitive, primitive_count) })
    }

    /// Draws the vertices that the index buffer names, with `base_vertex` added to each index. An
    /// index outside the vertex buffers is harmless, and what it draws is not defined.
    pub fn draw_indexed_primitives(
        &self,
        primitive: PrimitiveType,
        base_vertex: i32,
        start_index: usize,
        primitive_count: usize,
    ) -> Result<()> {
        self.draw_instanced_primitives(primitive, base_vertex, start_index, primitive_count, 1)
    }

    /// Like [`draw_indexed_primitives`](Self::draw_indexed_primitives), several times over, stepping
    /// through the streams that have an instance frequency.
    pub fn draw_instanced_primitives(
        &self,
        primitive: PrimitiveType,
        base_vertex: i32,
        start_index: usize,
        primitive_count: usize,
        instances: u32,
    ) -> Result<()> {
        let mut core = self.lock();
        let indices = Some(index_range(
            core.state.indices.as_ref(),
            start_index,
            primitive.vertex_count(primitive_count),
        )?);
        core.draw(Call { indices, base_vertex, instances, ..Call::new(primitive, primitive_count) })
    }

    /// Draws all of some vertices in memory.
    pub fn draw_user_primitives(
        &self,
        primitive: PrimitiveType,
        vertices: &(impl VertexData + ?Sized),
    ) -> Result<()> {
        let (declaration, bytes) = (vertices.declaration(), vertices.bytes());
        let count = whole_primitives(primitive, bytes.len() / declaration.stride.max(1) as usize)?;
        self.lock()
            .draw(Call { vertices: Some((declaration, bytes)), ..Call::new(primitive, count) })
    }

    /// Draws the vertices in memory that some indices name.
    pub fn draw_user_indexed_primitives<I: Index>(
        &self,
        primitive: PrimitiveType,
        vertices: &(impl VertexData + ?Sized),
        indices: &[I],
    ) -> Result<()> {
        let call = Call::new(primitive, whole_primitives(primitive, indices.len())?);
        let data = Data::User(bytemuck::cast_slice(indices));
        self.lock().draw(Call {
            vertices: Some((vertices.declaration(), vertices.bytes())),
            indices: Some(Indices { data, wide: size_of::<I>() == 4 }),
            ..call
        })
    }

    /// Draws quads of four vertices each, with an index buffer that has two triangles for each.
    pub(crate) fn draw_quads<V: VertexType>(
        &self,
        quads: &[[V; 4]],
        indices: &IndexBuffer,
    ) -> Result<()> {
        self.lock().draw(Call {
            vertices: Some((V::DECLARATION, bytemuck::cast_slice(quads.as_flattened()))),
            indices: Some(index_range(Some(indices), 0, 6 * quads.len())?),
            ..Call::new(PrimitiveType::TriangleList, 2 * quads.len())
        })
    }
}

fn whole_primitives(primitive: PrimitiveType, vertices: usize) -> Result<usize> {
    let count = primitive.primitive_count(vertices);
    require!(
        primitive.vertex_count(count) == vertices,
        Argument,
        "{vertices} vertices leave a primitive of a {primitive:?} unfinished"
    );
    Ok(count)
}

fn index_range(
    buffer: Option<&IndexBuffer>,
    start: usize,
    count: usize,
) -> Result<Indices<'static>> {
    let elements = &buffer.ok_or_else(|| GraphicsError::State("no index buffer is set".into()))?.0;
    let held = elements.count;
    require!(
        start.saturating_add(count) <= held,
        Argument,
        "{count} indices from {start} overrun the buffer's {held}"
    );
    let data = Data::Buffer(elements.buffer.id, start * elements.stride);
    Ok(Indices { data, wide: elements.stride == 4 })
}

fn area(rectangle: Rectangle) -> Area {
    let Rectangle { x, y, width, height } = rectangle;
    Area { origin: [x as u32, y as u32], size: [width as u32, height as u32] }
}

type Bindings = SmallVec<[Binding; 8]>;

impl Core {
    fn draw(&mut self, call: Call<'_>) -> Result<()> {
        self.settle_targets()?;
        let count = call.primitive.vertex_count(call.primitive_count);
        let fixed = self.fixed_stages()?;
        let (mut vertex_bindings, mut pixel_bindings) = (Bindings::new(), Bindings::new());
        let (program, wanted) = match &self.state.native {
            Some(native) => {
                let samplers = (0..).zip(native.interface.textures.iter().map(|it| it.1));
                self.bind(Stage::Pixel, samplers, &mut pixel_bindings)?;
                let (program, uniforms) = (native.program.id, &self.state.native_uniforms);
                let program = Program::Native { program, uniforms, bindings: &pixel_bindings };
                (program, Wanted::Locations(&native.interface.inputs))
            }
            None => {
                let [vertex, pixel] = &self.state.shaders;
                let inputs = vertex.shader.as_ref().map_or(&[][..], |it| &it.inputs);
                let vertex = self.stage(Stage::Vertex, vertex, &mut vertex_bindings)?;
                let pixel = self.stage(Stage::Pixel, pixel, &mut pixel_bindings)?;
                (Program::Compiled { vertex, pixel }, Wanted::Semantics(inputs))
            }
        };

        let mut layouts = SmallVec::<[Layout<'_>; 4]>::new();
        let mut streams = SmallVec::<[Data<'_>; 4]>::new();
        if let Some((declaration, bytes)) = call.vertices {
            require!(
                count == 0 || bytes.len() >= declaration.stride as usize,
                Argument,
                "there are no vertices"
            );
            layouts.push((declaration, 0));
            streams.push(Data::User(bytes));
        } else {
            require!(!self.state.streams.is_empty(), State, "no vertex buffer is set");
            for VertexBufferBinding { buffer, vertex_offset, instance_frequency } in
                &self.state.streams
            {
                let needed = match (*instance_frequency, call.indices) {
                    (0, Some(_)) => 0,
                    (0, None) => count.saturating_add(call.base_vertex as usize),
                    (frequency, _) => call.instances.div_ceil(frequency) as usize,
                };
                let elements = buffer.elements();
                let held = elements.count - vertex_offset;
                require!(
                    needed <= held,
                    Argument,
                    "the draw needs {needed} vertices of a buffer's {held}"
                );
                layouts.push((buffer.declaration(), *instance_frequency));
                streams.push(Data::Buffer(elements.buffer.id, vertex_offset * elements.stride));
            }
        }
        let input = self.inputs.find(wanted, &layouts)?;
        let count =
            u32::try_from(count).map_err(|_| GraphicsError::unsupported("so many vertices"))?;
        let Call { primitive, indices, base_vertex, instances, .. } = call;
        let Some(state) = fixed.as_ref().filter(|_| count > 0 && instances > 0) else {
            return Ok(());
        };
        let streams = &streams;
        let draw = Draw {
            program,
            state,
            input,
            streams,
            indices,
            base_vertex,
            primitive,
            count,
            instances,
        };
        Ok(self.renderer.draw(&draw)?)
    }

    /// None if the scissor test leaves no pixel.
    fn fixed_stages(&self) -> Result<Option<DrawState>> {
        let (state, targets) = (&self.state, &self.targets);
        if let Some(format) = targets.unblendable.filter(|_| state.blend.blends()) {
            return Err(GraphicsError::unsupported(format!("blending into {format} targets")));
        }
        if state.rasterizer.fill_mode == FillMode::WireFrame
            && !self.renderer.capabilities().wireframe
        {
            return Err(GraphicsError::unsupported("wireframe"));
        }
        let mut depth_stencil = state.depth_stencil;
        depth_stencil.depth_buffer_enable &= targets.depth_format != DepthFormat::None;
        depth_stencil.depth_buffer_write_enable &= depth_stencil.depth_buffer_enable;
        depth_stencil.stencil_enable &= targets.has_stencil();
        let Viewport { bounds, min_depth, max_depth } = state.viewport;
        let scissor = if state.rasterizer.scissor_test_enable {
            bounds.intersect(state.scissor)
        } else {
            bounds
        };
        Ok((!scissor.is_empty()).then(|| DrawState {
            blend: state.blend,
            depth_stencil,
            rasterizer: state.rasterizer,
            viewport: area(bounds),
            depth_range: [min_depth, max_depth],
            scissor: area(scissor),
        }))
    }

    fn stage<'a>(
        &self,
        stage: Stage,
        bound: &'a BoundShader,
        bindings: &'a mut Bindings,
    ) -> Result<cna_render::Stage<'a>> {
        let shader = bound.shader.as_ref().ok_or_else(|| {
            let stage = format!("{stage:?}").to_lowercase();
            GraphicsError::State(format!(
                "no {stage} shader is set; apply an effect before drawing"
            ))
        })?;
        self.bind(stage, shader.samplers.iter().copied(), bindings)?;
        let (constants, revision) = (&bound.constants, bound.revision);
        Ok(cna_render::Stage { shader: shader.shader.id, constants, revision, bindings })
    }

    /// Finds what each of a shader's samplers reads.
    fn bind(
        &self,
        stage: Stage,
        samplers: impl Iterator<Item = (u16, TextureShape)>,
        bindings: &mut Bindings,
    ) -> Result<()> {
        for (register, shape) in samplers {
            let index = SamplerSlot::of(stage, register.into()).index()?;
            let black = || self.black.iter().find(|it| it.storage().layout.shape == shape);
            let texture = self.state.textures[index].as_ref().or_else(black);
            let texture = texture.expect("there is a black texture of each shape");
            let (storage, mut sampler) = (texture.storage(), self.state.samplers[index]);
            require!(
                storage.layout.shape == shape,
                State,
                "sampler {register} reads a {shape:?} texture, but `{}` is a {:?} one",
                storage.name(),
                storage.layout.shape
            );
            require!(
                storage.target.is_none()
                    || self.targets.current.iter().all(|it| it.texture != *texture),
                State,
                "sampler {register} reads `{}`, which is being drawn to",
                storage.name()
            );
            sampler.max_anisotropy =
                sampler.max_anisotropy.clamp(1, self.renderer.capabilities().max_anisotropy);
            let filters = [Some(sampler.mag_filter), Some(sampler.min_filter), sampler.mip_filter];
            if !storage.can_filter
                && (filters.contains(&Some(Filter::Linear)) || sampler.max_anisotropy > 1)
            {
                let format = storage.layout.format;
                return Err(GraphicsError::unsupported(format!("filtering {format} textures")));
            }
            bindings.push(Binding { register, texture: storage.texture.id, sampler });
        }
        Ok(())
    }
}
