//! Vertex and index buffers. Any of them may be written often, and read back.

use std::sync::Arc;

use bytemuck::Pod;
use cna_render::{BufferId, BufferKind};

use crate::error::require;
use crate::resource::Owned;
use crate::*;

/// Equal elements in a renderer's buffer.
#[derive(Debug)]
pub(crate) struct Elements {
    pub buffer: Owned<BufferId>,
    pub count: usize,
    pub stride: usize,
}

impl Elements {
    fn new(device: &GraphicsDevice, kind: BufferKind, count: usize, stride: usize) -> Result<Self> {
        let (len, most) = (count.saturating_mul(stride), device.capabilities().max_buffer_len);
        require!((1..=most).contains(&len), Argument, "a buffer has 1 to {most} bytes, not {len}");
        let id = device.lock().renderer.create_buffer(kind, len)?;
        Ok(Self { buffer: Owned::new(device, id), count, stride })
    }

    /// The offset of the element `first`, if `len` bytes from there lie in the buffer.
    fn offset(&self, first: usize, len: usize) -> Result<usize> {
        let (offset, count) = (first.saturating_mul(self.stride), self.count);
        require!(
            offset.saturating_add(len) <= count * self.stride,
            Argument,
            "{len} bytes from element {first} overrun the buffer's {count} elements"
        );
        Ok(offset)
    }

    fn write(&self, first: usize, data: &[u8], options: SetDataOptions) -> Result<()> {
        let (offset, device) = (self.offset(first, data.len())?, self.buffer.owner.device()?);
        if !data.is_empty() {
            device.lock().renderer.write_buffer(self.buffer.id, offset, data, options)?;
        }
        Ok(())
    }

    fn read<T: Pod>(&self, first: usize, data: &mut [T]) -> Result<()> {
        let data: &mut [u8] = bytemuck::cast_slice_mut(data);
        let (offset, device) = (self.offset(first, data.len())?, self.buffer.owner.device()?);
        if !data.is_empty() {
            device.lock().renderer.read_buffer(self.buffer.id, offset, data)?;
        }
        Ok(())
    }
}

/// Vertices on a device. Clones share them.
#[derive(Debug, Clone)]
pub struct VertexBuffer(Arc<(Elements, VertexDeclaration)>);

impl VertexBuffer {
    /// Room for `count` vertices, which start as zeros.
    pub fn new(
        device: &GraphicsDevice,
        declaration: &VertexDeclaration,
        count: usize,
    ) -> Result<Self> {
        declaration.check()?;
        let elements =
            Elements::new(device, BufferKind::Vertex, count, declaration.stride as usize)?;
        Ok(Self(Arc::new((elements, declaration.clone()))))
    }

    /// A buffer of these vertices.
    pub fn with_data(device: &GraphicsDevice, data: &(impl VertexData + ?Sized)) -> Result<Self> {
        let count = data.bytes().len().div_ceil(data.declaration().stride.max(1) as usize);
        let buffer = Self::new(device, data.declaration(), count)?;
        buffer.set_data(0, data.bytes(), SetDataOptions::None)?;
        Ok(buffer)
    }

    /// The layout of its vertices.
    pub fn declaration(&self) -> &VertexDeclaration {
        &self.0.1
    }

    /// How many vertices it has.
    pub fn vertex_count(&self) -> usize {
        self.elements().count
    }

    /// Replaces the bytes from the vertex `first` on. Earlier draws keep what they were given.
    pub fn set_data<T: Pod>(
        &self,
        first: usize,
        data: &[T],
        options: SetDataOptions,
    ) -> Result<()> {
        self.elements().write(first, bytemuck::cast_slice(data), options)
    }

    /// Reads the bytes from the vertex `first` on.
    pub fn get_data<T: Pod>(&self, first: usize, data: &mut [T]) -> Result<()> {
        self.elements().read(first, data)
    }

    /// Reads one `T` from each vertex from `first` on, `offset` bytes into it: their positions, say.
    pub fn get_element_data<T: Pod>(
        &self,
        first: usize,
        offset: usize,
        data: &mut [T],
    ) -> Result<()> {
        let vertices = self.read_vertices::<T>(first, offset, data.len())?;
        for (element, vertex) in data.iter_mut().zip(vertices.chunks(self.elements().stride)) {
            *element = bytemuck::pod_read_unaligned(&vertex[offset..][..size_of::<T>()]);
        }
        Ok(())
    }

    /// Replaces such elements, and keeps the rest of each vertex, which it has to read back.
    pub fn set_element_data<T: Pod>(&self, first: usize, offset: usize, data: &[T]) -> Result<()> {
        let mut vertices = self.read_vertices::<T>(first, offset, data.len())?;
        for (element, vertex) in data.iter().zip(vertices.chunks_mut(self.elements().stride)) {
            vertex[offset..][..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(element));
        }
        self.set_data(first, &vertices, SetDataOptions::None)
    }

    /// The bytes of some vertices, each of which must have room for a `T` at `offset`.
    fn read_vertices<T>(&self, first: usize, offset: usize, count: usize) -> Result<Vec<u8>> {
        let (stride, size) = (self.elements().stride, size_of::<T>());
        require!(
            offset.saturating_add(size) <= stride,
            Argument,
            "{size} bytes from byte {offset} overrun a vertex of {stride}"
        );
        let len = count.saturating_mul(stride);
        self.elements().offset(first, len)?;
        let mut vertices = vec![0; len];
        self.get_data(first, &mut vertices)?;
        Ok(vertices)
    }

    /// The device that it is on.
    pub fn graphics_device(&self) -> Result<GraphicsDevice> {
        self.elements().buffer.owner.device()
    }

    pub(crate) fn elements(&self) -> &Elements {
        &self.0.0
    }
}

/// One stream of a draw.
#[derive(Debug, Clone, PartialEq)]
pub struct VertexBufferBinding {
    /// The vertices.
    pub buffer: VertexBuffer,
    /// The vertex that counts as the first.
    pub vertex_offset: usize,
    /// 0 for a stream of vertices, or else how many instances share each element.
    pub instance_frequency: u32,
}

impl VertexBufferBinding {
    /// A stream with one element for each instance.
    pub fn per_instance(buffer: &VertexBuffer) -> Self {
        Self { instance_frequency: 1, ..buffer.into() }
    }
}

impl From<&VertexBuffer> for VertexBufferBinding {
    fn from(buffer: &VertexBuffer) -> Self {
        Self { buffer: buffer.clone(), vertex_offset: 0, instance_frequency: 0 }
    }
}

/// The type of an index: `u16` or `u32`.
pub trait Index: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for u16 {}
    impl Sealed for u32 {}
}

impl Index for u16 {}
impl Index for u32 {}

/// Numbers of vertices on a device. Clones share them.
#[derive(Debug, Clone)]
pub struct IndexBuffer(pub(crate) Arc<Elements>);

impl IndexBuffer {
    /// Room for `count` indices, which start as zeros.
    pub fn new<I: Index>(device: &GraphicsDevice, count: usize) -> Result<Self> {
        Ok(Self(Arc::new(Elements::new(device, BufferKind::Index, count, size_of::<I>())?)))
    }

    /// A buffer of these indices.
    pub fn with_data<I: Index>(device: &GraphicsDevice, data: &[I]) -> Result<Self> {
        let buffer = Self::new::<I>(device, data.len())?;
        buffer.set_data(0, data, SetDataOptions::None)?;
        Ok(buffer)
    }

    /// How many indices it has.
    pub fn index_count(&self) -> usize {
        self.0.count
    }

    /// The bytes of each: 2 or 4.
    pub fn index_size(&self) -> usize {
        self.0.stride
    }

    /// Replaces the indices from `first` on. Earlier draws keep what they were given.
    pub fn set_data<I: Index>(
        &self,
        first: usize,
        data: &[I],
        options: SetDataOptions,
    ) -> Result<()> {
        self.of::<I>()?.write(first, bytemuck::cast_slice(data), options)
    }

    /// Reads the indices from `first` on.
    pub fn get_data<I: Index>(&self, first: usize, data: &mut [I]) -> Result<()> {
        self.of::<I>()?.read(first, data)
    }

    /// The device that it is on.
    pub fn graphics_device(&self) -> Result<GraphicsDevice> {
        self.0.buffer.owner.device()
    }

    fn of<I>(&self) -> Result<&Elements> {
        let (held, given) = (8 * self.0.stride, 8 * size_of::<I>());
        require!(held == given, Argument, "the buffer's indices have {held} bits, not {given}");
        Ok(&self.0)
    }
}

/// Equal if they are one buffer.
impl PartialEq for VertexBuffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Equal if they are one buffer.
impl PartialEq for IndexBuffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
