//! The shared resources of a model. Parts of one vertex layout share buffers, as in XNA's models.

use cna_formats::{IndexBuffer, ModelMeshPart, Value, VertexBuffer, VertexDeclaration};
use foldhash::HashMap;

/// A buffer takes no more parts past this size, which is far below XNA's limit of 64 MiB.
const FULL_LEN: usize = 8 << 20;
/// The most vertices that 16-bit indices can number, leaving out the one that restarts a strip.
pub(super) const MAX_SHORT_VERTICES: usize = u16::MAX as usize;

#[derive(Default)]
pub(super) struct Shared {
    pub values: Vec<Value>,
    /// The buffer that is being filled, for each layout.
    vertices: HashMap<VertexDeclaration, usize>,
    /// The buffer of 16-bit indices that is being filled.
    indices: Option<usize>,
}

impl Shared {
    pub fn add(&mut self, value: impl Into<Value>) -> usize {
        self.values.push(value.into());
        self.values.len() - 1
    }

    /// Stores a part's buffers. It has no primitives, effect or tag yet.
    pub fn add_part(&mut self, vertices: VertexBuffer, indices: Vec<u32>) -> ModelMeshPart {
        let vertex_count = vertices.vertex_count();
        let (vertex_buffer, vertex_offset) = self.add_vertices(vertices);
        let (index_buffer, start_index) = match vertex_count {
            ..=MAX_SHORT_VERTICES => self.add_short_indices(indices.iter().map(|&it| it as u16)),
            _ => (self.add(IndexBuffer::U32(indices)), 0),
        };
        ModelMeshPart {
            vertex_offset: vertex_offset as u32,
            vertex_count: vertex_count as u32,
            start_index: start_index as u32,
            primitive_count: 0,
            tag: Value::Null,
            vertex_buffer: Some(vertex_buffer),
            index_buffer: Some(index_buffer),
            effect: None,
        }
    }

    fn add_vertices(&mut self, vertices: VertexBuffer) -> (usize, usize) {
        if let Some(&open) = self.vertices.get(&vertices.declaration)
            && let Value::VertexBuffer(buffer) = &mut self.values[open]
            && buffer.data.len() + vertices.data.len() <= FULL_LEN
        {
            let offset = buffer.vertex_count();
            buffer.data.extend(vertices.data);
            return (open, offset);
        }
        self.vertices.insert(vertices.declaration.clone(), self.values.len());
        (self.add(vertices), 0)
    }

    fn add_short_indices(&mut self, indices: impl ExactSizeIterator<Item = u16>) -> (usize, usize) {
        if let Some(open) = self.indices
            && let Value::IndexBuffer(buffer) = &mut self.values[open]
            && let IndexBuffer::U16(stored) = &mut **buffer
            && 2 * (stored.len() + indices.len()) <= FULL_LEN
        {
            let start = stored.len();
            stored.extend(indices);
            return (open, start);
        }
        self.indices = Some(self.values.len());
        (self.add(IndexBuffer::U16(indices.collect())), 0)
    }
}
