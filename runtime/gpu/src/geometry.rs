//! The vertices and indices of a draw.

use std::ops::Range;

use cna_render::*;

use crate::GpuRenderer;
use crate::buffer::{Buffer, has_restart};
use crate::commands::{Command, MAX_STREAMS};
use crate::pipeline::Assembly;

/// The most bytes that are gathered to draw lines by Direct3D's rule.
const MAX_GATHERED_LEN: u64 = 64 << 20;

pub fn corners(primitive: PrimitiveType) -> usize {
    primitive.vertex_count(1)
}

fn is_strip(primitive: PrimitiveType) -> bool {
    matches!(primitive, PrimitiveType::TriangleStrip | PrimitiveType::LineStrip)
}

/// The streams that the shader reads. Their order here is that of the device's slots.
pub fn used_streams(input: &VertexInput) -> impl Iterator<Item = usize> + Clone + use<> {
    let mut left = input.attributes.iter().fold(0u32, |mask, it| mask | 1 << it.stream);
    std::iter::from_fn(move || {
        let next = (left != 0).then(|| left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        next
    })
}

fn bytes<'a>(data: Data<'a>, buffers: &'a Table<Buffer>) -> &'a [u8] {
    match data {
        Data::User(bytes) => bytes,
        Data::Buffer(id, offset) => buffers[id.0].bytes.get(offset..).unwrap_or_default(),
    }
}

/// The buffer and the offset, if the device will hold the present bytes.
fn on_device(data: Data<'_>, buffers: &Table<Buffer>) -> Option<(u32, usize)> {
    match data {
        Data::Buffer(id, offset) if !buffers[id.0].has_diverged => Some((id.0, offset)),
        _ => None,
    }
}

/// The indices of a draw, in memory.
#[derive(Clone, Copy)]
struct IndexList<'a> {
    bytes: &'a [u8],
    wide: bool,
}

impl<'a> IndexList<'a> {
    fn of(draw: &Draw<'a>, buffers: &'a Table<Buffer>) -> Option<Self> {
        let Indices { data, wide } = draw.indices?;
        let len = draw.count as usize * if wide { 4 } else { 2 };
        Some(Self { bytes: &bytes(data, buffers)[..len], wide })
    }

    fn get(self, at: usize) -> u32 {
        match self.wide {
            true => u32::from_le_bytes(self.bytes.as_chunks().0[at]),
            false => u16::from_le_bytes(self.bytes.as_chunks().0[at]).into(),
        }
    }

    /// From the lowest to one past the highest.
    fn span(self) -> Range<i64> {
        fn bounds<T: Ord + Copy + Into<i64>>(
            values: impl Iterator<Item = T>,
            low: T,
            high: T,
        ) -> Range<i64> {
            let (low, high) =
                values.fold((low, high), |(low, high), it| (low.min(it), high.max(it)));
            low.into()..high.into() + 1
        }
        match self.wide {
            true => {
                bounds(self.bytes.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)), !0, 0)
            }
            false => {
                bounds(self.bytes.as_chunks().0.iter().map(|it| u16::from_le_bytes(*it)), !0, 0)
            }
        }
    }
}

impl GpuRenderer {
    pub(crate) fn assembly(&self, draw: &Draw<'_>) -> Assembly {
        let corners = corners(draw.primitive);
        let fill = if corners == 3 { draw.state.rasterizer.fill_mode } else { FillMode::Solid };
        if (corners == 2 || fill == FillMode::WireFrame) && self.can_gather(draw, corners) {
            return Assembly::Edges(corners as u8);
        }
        let wide = draw.indices.filter(|_| is_strip(draw.primitive)).map(|indices| {
            let may_restart = match indices.data {
                Data::Buffer(id, _) => self.buffers[id.0].may_restart,
                Data::User(_) => true,
            };
            // No 16-bit index can be mistaken for the one that restarts a strip of wide ones.
            let restarts = |it: IndexList<'_>| has_restart(it.bytes);
            indices.wide || may_restart && IndexList::of(draw, &self.buffers).is_some_and(restarts)
        });
        Assembly::Direct(draw.primitive, fill, wide)
    }

    fn can_gather(&self, draw: &Draw<'_>, corners: usize) -> bool {
        let attributes = &draw.input.attributes;
        let len: u64 = attributes.iter().map(|it| u64::from(it.format.size())).sum();
        let count = draw.primitive.primitive_count(draw.count as usize) as u64;
        let total = (count * u64::from(draw.instances)).saturating_mul(corners as u64 * len.max(1));
        matches!(draw.program, Program::Compiled { .. })
            && corners * attributes.len() <= self.context.limits.max_vertex_attributes as usize
            && total <= MAX_GATHERED_LEN
    }

    /// Copies the vertices of each primitive side by side, and draws each as an instance.
    pub(crate) fn draw_edges(&mut self, draw: &Draw<'_>) {
        let Self { buffers, commands, .. } = self;
        let (indices, corners) = (IndexList::of(draw, buffers), corners(draw.primitive));
        let (count, start) =
            (draw.primitive.primitive_count(draw.count as usize), commands.align(4));
        let mut gather = |position: usize, instance: u32| {
            let index = indices.map_or(position as u32, |it| it.get(position));
            for attribute in &draw.input.attributes {
                let stream = usize::from(attribute.stream);
                let StreamLayout { stride, instance_frequency } = draw.input.streams[stream];
                let vertex = index.wrapping_add_signed(draw.base_vertex);
                let element = instance.checked_div(instance_frequency).unwrap_or(vertex) as usize;
                let at = element.saturating_mul(stride as usize);
                let (offset, len) = (attribute.offset as usize, attribute.format.size() as usize);
                let found = bytes(draw.streams[stream], buffers).get(at..);
                let found = found.and_then(|it| it.get(offset..offset + len));
                commands.arena.extend_from_slice(found.unwrap_or(&[0; 16][..len]));
            }
        };
        for (instance, primitive) in
            (0..draw.instances).flat_map(|it| (0..count).map(move |at| (it, at)))
        {
            let first = if is_strip(draw.primitive) { primitive } else { primitive * corners };
            let is_turned = draw.primitive == PrimitiveType::TriangleStrip && primitive % 2 == 1;
            let order = if is_turned { [0, 2, 1] } else { [0, 1, 2] };
            order[..corners].iter().for_each(|corner| gather(first + corner, instance));
        }
        commands.vertices(0, None, start);
        let vertices = 0..if corners == 2 { 6 } else { 18 };
        commands.list.push(Command::Draw { vertices, instances: 0..count as u32 * draw.instances });
    }

    /// `wide_strip` asks for indices of 32 bits, whatever they have.
    pub(crate) fn draw_direct(&mut self, draw: &Draw<'_>, wide_strip: bool) {
        let streams = used_streams(draw.input);
        let copies_vertices = streams.clone().any(|it| {
            draw.input.streams[it].instance_frequency == 0
                && on_device(draw.streams[it], &self.buffers).is_none()
        });
        // Only the vertices that are drawn are copied, so every stream starts at the first of them.
        let mut drawn = 0..0;
        if copies_vertices {
            let indices = IndexList::of(draw, &self.buffers);
            let span = indices.map_or(0..draw.count.into(), IndexList::span);
            let vertex = |index: i64| (index + i64::from(draw.base_vertex)).max(0) as usize;
            drawn = vertex(span.start)..vertex(span.end);
        }
        let mut places = [(None, 0); MAX_STREAMS];
        for (slot, stream) in streams.clone().enumerate() {
            let StreamLayout { stride, instance_frequency } = draw.input.streams[stream];
            let elements = match instance_frequency {
                0 => drawn.clone(),
                _ => 0..draw.instances.div_ceil(instance_frequency) as usize,
            };
            let [start, end] =
                [elements.start, elements.end].map(|it| it.saturating_mul(stride as usize));
            places[slot] = self.place(draw.streams[stream], start..end);
        }
        let base_vertex = draw.base_vertex.wrapping_sub(drawn.start as i32);
        let first_index = draw.indices.map(|it| self.set_indices(draw, it, wide_strip));

        // A stream that steps after several instances ends a run at each of its steps.
        let mut instance = 0;
        while instance < draw.instances {
            let mut end = draw.instances;
            for (slot, stream) in streams.clone().enumerate() {
                let StreamLayout { stride, instance_frequency } = draw.input.streams[stream];
                let (buffer, mut offset) = places[slot];
                if instance_frequency > 1 {
                    let element = instance / instance_frequency;
                    end = end.min((element + 1).saturating_mul(instance_frequency));
                    offset += element as usize * stride as usize;
                }
                self.commands.vertices(slot, buffer.map(|it| &self.buffers[it].on_device), offset);
            }
            let (first, instances) = (first_index.unwrap_or(base_vertex as u32), instance..end);
            let range = first..first + draw.count;
            self.commands.list.push(match first_index {
                Some(_) => Command::DrawIndexed { indices: range, base_vertex, instances },
                None => Command::Draw { vertices: range, instances },
            });
            instance = end;
        }
    }

    /// Where the device finds a range of bytes: in a buffer, or else in the arena.
    fn place(&mut self, data: Data<'_>, range: Range<usize>) -> (Option<u32>, usize) {
        let bytes = bytes(data, &self.buffers);
        match on_device(data, &self.buffers) {
            Some((id, offset)) if range.start < bytes.len() => {
                if !std::mem::replace(&mut self.buffers[id].is_in_use, true) {
                    self.buffers_in_use.push(id);
                }
                (Some(id), offset + range.start)
            }
            _ => {
                let range = range.start.min(bytes.len())..range.end.min(bytes.len());
                (None, self.commands.add(&bytes[range], 4))
            }
        }
    }

    /// Gives the place of the first in the buffer that is bound.
    fn set_indices(&mut self, draw: &Draw<'_>, indices: Indices<'_>, wide_strip: bool) -> u32 {
        let (count, wide) = (draw.count as usize, indices.wide || wide_strip);
        let index_len = if wide { 4 } else { 2 };
        let (buffer, offset) = if wide == indices.wide {
            self.place(indices.data, 0..count * index_len)
        } else {
            let narrow = IndexList { bytes: bytes(indices.data, &self.buffers), wide: false };
            let start = self.commands.align(4);
            self.commands.arena.extend((0..count).flat_map(|at| narrow.get(at).to_le_bytes()));
            (None, start)
        };
        self.commands.indices(buffer.map(|it| &self.buffers[it].on_device), wide);
        (offset / index_len) as u32
    }
}
