//! A copy in memory of a part's vertices.

use cna_graphics::{
    ModelMeshPart, Result, VertexDeclaration, VertexElementFormat, VertexElementUsage,
};
use cna_math::Vector3;

#[derive(Debug, Clone)]
pub(super) struct Vertices {
    pub declaration: VertexDeclaration,
    /// Every offset and stride is a multiple of a float's size.
    pub floats: Vec<f32>,
}

impl Vertices {
    pub fn read(part: &ModelMeshPart) -> Result<Self> {
        let (buffer, first) = (&part.vertex_buffer, part.vertex_offset as usize);
        let count = part.num_vertices.min(buffer.vertex_count().saturating_sub(first));
        let declaration = buffer.declaration().clone();
        let mut floats = vec![0.0; count * declaration.stride as usize / 4];
        if count > 0 {
            buffer.get_data(first, &mut floats)?;
        }
        Ok(Self { declaration, floats })
    }

    /// The floats of one vertex.
    pub fn stride(&self) -> usize {
        self.declaration.stride as usize / 4
    }

    pub fn each(&self) -> impl ExactSizeIterator<Item = &[f32]> {
        self.floats.chunks_exact(self.stride())
    }

    /// The place among a vertex's floats of the first element of a usage, if it has this format.
    pub fn offset(&self, usage: VertexElementUsage, format: VertexElementFormat) -> Option<usize> {
        let found = self.declaration.elements.iter().find(|it| it.usage == usage);
        found.filter(|it| it.format == format).map(|it| it.offset as usize / 4)
    }

    /// Each position, or none if they are not three floats.
    pub fn positions(&self) -> impl Iterator<Item = Vector3> {
        let offset = self.offset(VertexElementUsage::Position, VertexElementFormat::Vector3);
        self.each().filter_map(move |it| Some(Vector3::from_slice(&it[offset?..])))
    }
}
