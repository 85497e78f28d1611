//! Occlusion queries. The device counts within one render pass, so a query is a sum of *spans*.

use cna_formats::{SurfaceFormat, TextureLayout, TextureShape};
use cna_render::*;

/// The most spans in one submission.
pub const MAX_SPANS: usize = 2048;

#[derive(Default)]
pub struct Query {
    /// Tells this use of the query from earlier ones, whose spans may be under way still.
    run: u64,
    pub uncounted_spans: usize,
    pub count: u64,
}

pub struct Span {
    pub query: u32,
    run: u64,
}

#[derive(Default)]
pub struct Queries {
    pub table: Table<Query>,
    pub active: Option<u32>,
    /// Those not yet submitted. A span's place here is its slot in the device's query set.
    pub spans: Vec<Span>,
    runs: u64,
}

impl Queries {
    pub fn activate(&mut self, query: Option<u32>) {
        self.active = query;
        if let Some(query) = query {
            self.runs += 1;
            self.table[query] = Query { run: self.runs, ..Query::default() };
        }
    }

    /// Gives its slot.
    pub fn begin_span(&mut self, query: u32) -> u32 {
        self.table[query].uncounted_spans += 1;
        self.spans.push(Span { query, run: self.table[query].run });
        self.spans.len() as u32 - 1
    }

    pub fn add(&mut self, span: Span, count: u64) {
        if let Some(query) = self.table.get_mut(span.query).filter(|it| it.run == span.run) {
            query.uncounted_spans -= 1;
            query.count += count;
        }
    }
}

/// Whether the count of a known area comes out right.
pub fn counts_exactly(renderer: &mut impl Renderer) -> Result<bool> {
    let (shape, format) = (TextureShape::Flat, SurfaceFormat::Color);
    let texture = renderer.create_texture(&TextureDescription {
        layout: TextureLayout { shape, format, size: [64, 64, 1], level_count: 1 },
        target: Some(TargetDescription { depth: DepthFormat::Depth24, samples: 1 }),
        name: "occlusion probe",
    })?;
    let source = NativeSource::Wgsl(
        "@vertex fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4f(vec2f(vec2u(index & 1u, index >> 1u)) * 8.0 - 2.0, 0.5, 1.0);
        }
        @fragment fn white() -> @location(0) vec4f { return vec4f(1.0); }",
    );
    let (program, _) = renderer.create_native_program(source, source)?;
    let query = renderer.create_query()?;
    renderer.set_targets(&[Target { texture, face: 0 }])?;
    renderer.set_query(Some(query))?;
    let area = Area { origin: [1, 2], size: [53, 37] };
    renderer.draw(&Draw {
        program: Program::Native { program, uniforms: &[], bindings: &[] },
        state: &DrawState {
            blend: BlendState::OPAQUE,
            depth_stencil: DepthStencilState::DEFAULT,
            rasterizer: RasterizerState::CULL_NONE,
            viewport: area,
            depth_range: [0.0, 1.0],
            scissor: area,
        },
        input: &VertexInput { id: 0, attributes: Vec::new(), streams: Vec::new() },
        streams: &[],
        indices: None,
        base_vertex: 0,
        primitive: PrimitiveType::TriangleList,
        count: 3,
        instances: 1,
    })?;
    renderer.set_query(None)?;
    let count = renderer.query_result(query, true)?;
    [query.into(), program.into(), texture.into()].into_iter().for_each(|it| renderer.destroy(it));
    Ok(count == Some(53 * 37))
}
