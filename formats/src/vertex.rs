//! Vertex and index buffers.

numbered! {
    /// How one element of a vertex is stored.
    VertexElementFormat {
        Single = 0,
        Vector2 = 1,
        Vector3 = 2,
        Vector4 = 3,
        Color = 4,
        Byte4 = 5,
        Short2 = 6,
        Short4 = 7,
        NormalizedShort2 = 8,
        NormalizedShort4 = 9,
        HalfVector2 = 10,
        HalfVector4 = 11,
    }
}

impl VertexElementFormat {
    /// The bytes that the element takes.
    pub fn size(self) -> u32 {
        use VertexElementFormat::*;
        match self {
            Single | Color | Byte4 | Short2 | NormalizedShort2 | HalfVector2 => 4,
            Vector2 | Short4 | NormalizedShort4 | HalfVector4 => 8,
            Vector3 => 12,
            Vector4 => 16,
        }
    }
}

numbered! {
    /// What one element of a vertex means.
    VertexElementUsage {
        Position = 0,
        Color = 1,
        TextureCoordinate = 2,
        Normal = 3,
        Binormal = 4,
        Tangent = 5,
        BlendIndices = 6,
        BlendWeight = 7,
        Depth = 8,
        Fog = 9,
        PointSize = 10,
        Sample = 11,
        TessellateFactor = 12,
    }
}

/// One element of a vertex.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct VertexElement {
    /// Bytes from the start of the vertex.
    pub offset: u32,
    /// How it is stored.
    pub format: VertexElementFormat,
    /// What it means.
    pub usage: VertexElementUsage,
    /// Tells apart elements of one usage.
    pub usage_index: u32,
}

/// The layout of a vertex.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct VertexDeclaration {
    /// Bytes from one vertex to the next.
    pub stride: u32,
    /// The elements.
    pub elements: Vec<VertexElement>,
}

impl VertexDeclaration {
    /// Where the last element ends.
    pub fn used_len(&self) -> u32 {
        let ends = self.elements.iter().map(|it| it.offset.saturating_add(it.format.size()));
        ends.max().unwrap_or(0)
    }
}

/// Vertices of one layout.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct VertexBuffer {
    /// The layout.
    pub declaration: VertexDeclaration,
    /// A whole number of vertices.
    pub data: Vec<u8>,
}

impl VertexBuffer {
    /// How many vertices there are.
    pub fn vertex_count(&self) -> usize {
        self.data.len().checked_div(self.declaration.stride as usize).unwrap_or(0)
    }
}

/// Numbers of vertices.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum IndexBuffer {
    /// 16 bits each.
    U16(Vec<u16>),
    /// 32 bits each, which XNA allows only in the HiDef profile.
    U32(Vec<u32>),
}

impl IndexBuffer {
    /// How many indices there are.
    pub fn index_count(&self) -> usize {
        match self {
            Self::U16(indices) => indices.len(),
            Self::U32(indices) => indices.len(),
        }
    }

    /// The index at `position`.
    pub fn get(&self, position: usize) -> Option<u32> {
        match self {
            Self::U16(indices) => indices.get(position).copied().map(u32::from),
            Self::U32(indices) => indices.get(position).copied(),
        }
    }

    /// The indices as files and devices store them.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::U16(indices) => bytemuck::cast_slice(indices),
            Self::U32(indices) => bytemuck::cast_slice(indices),
        }
    }
}
