//! Geometry to the bytes of vertex buffers, and to morph targets.

use cna_formats::{
    VertexBuffer, VertexDeclaration, VertexElement, VertexElementFormat as Format,
    VertexElementUsage as Element,
};
use glam::Vec3;
use rayon::prelude::*;

use crate::scene::{Geometry, Usage, vector3};
use crate::tags::{Morph, MorphTarget};

/// How many vertices are interleaved at a time: few enough to stay in the processor's cache.
const VERTICES_A_BLOCK: usize = 4096;

fn element_of(usage: Usage) -> Option<(Element, usize, Format)> {
    Some(match usage {
        Usage::Position => (Element::Position, 0, Format::Vector3),
        Usage::Normal => (Element::Normal, 0, Format::Vector3),
        Usage::Tangent => (Element::Tangent, 0, Format::Vector3),
        Usage::Binormal => (Element::Binormal, 0, Format::Vector3),
        Usage::TexCoord(set) => (Element::TextureCoordinate, set, Format::Vector2),
        Usage::Color(set) => (Element::Color, set, Format::Color),
        Usage::Joints => (Element::BlendIndices, 0, Format::Byte4),
        Usage::Weights => (Element::BlendWeight, 0, Format::Vector4),
        Usage::MorphPosition(_) | Usage::MorphNormal(_) | Usage::MorphTangent(_) => return None,
    })
}

pub(super) fn declaration(geometry: &Geometry) -> VertexDeclaration {
    let (mut stride, mut elements) = (0, Vec::new());
    for (usage, set, format) in geometry.attributes.iter().filter_map(|it| element_of(it.usage)) {
        elements.push(VertexElement { offset: stride, format, usage, usage_index: set as u32 });
        stride += format.size();
    }
    VertexDeclaration { stride, elements }
}

pub(super) fn vertex_buffer(geometry: &Geometry) -> VertexBuffer {
    fn spread<const N: usize>(
        block: &mut [u8],
        stride: usize,
        values: impl Iterator<Item = [u8; N]>,
    ) {
        block
            .chunks_mut(stride)
            .zip(values)
            .for_each(|(vertex, value)| vertex[..N].copy_from_slice(&value));
    }
    let declaration = declaration(geometry);
    let stride = declaration.stride as usize;
    let mut data = vec![0; stride * geometry.vertex_count()];
    data.par_chunks_mut(stride * VERTICES_A_BLOCK).enumerate().for_each(|(number, block)| {
        let stored = geometry.attributes.iter().filter(|it| element_of(it.usage).is_some());
        for (attribute, element) in stored.zip(&declaration.elements) {
            let values = &attribute.values[number * VERTICES_A_BLOCK * attribute.usage.width()..];
            let (block, bytes) =
                (&mut block[element.offset as usize..], bytemuck::cast_slice::<_, u8>(values));
            let scaled = |most: f32| {
                values.as_chunks::<4>().0.iter().map(move |it| it.map(|it| (it * most + 0.5) as u8))
            };
            match element.format {
                Format::Color => spread(block, stride, scaled(255.0)),
                Format::Byte4 => spread(block, stride, scaled(1.0)),
                Format::Vector2 => spread::<8>(block, stride, bytes.as_chunks().0.iter().copied()),
                Format::Vector3 => spread::<12>(block, stride, bytes.as_chunks().0.iter().copied()),
                _ => spread::<16>(block, stride, bytes.as_chunks().0.iter().copied()),
            }
        }
    });
    VertexBuffer { declaration, data }
}

/// The morph targets, each with only the vertices that it moves; none if nothing moves.
pub(super) fn morph(geometry: &Geometry, target_count: usize) -> Option<Morph> {
    let mut offsets = vec![[&[] as &[Vec3]; 3]; target_count];
    for attribute in &geometry.attributes {
        let (target, kind) = match attribute.usage {
            Usage::MorphPosition(target) => (target, 0),
            Usage::MorphNormal(target) => (target, 1),
            Usage::MorphTangent(target) => (target, 2),
            _ => continue,
        };
        if attribute.values.iter().any(|&it| it != 0.0) {
            offsets[target][kind] = bytemuck::cast_slice(&attribute.values);
        }
    }
    let target = |lists: [&[Vec3]; 3]| {
        let moves = |&vertex: &usize| {
            lists.iter().any(|it| it.get(vertex).is_some_and(|it| *it != Vec3::ZERO))
        };
        let vertices: Vec<_> =
            (0..lists.iter().map(|it| it.len()).max().unwrap_or(0)).filter(moves).collect();
        let [positions, normals, tangents] = lists.map(|list| {
            vertices.iter().filter_map(|&it| list.get(it).copied().map(vector3)).collect()
        });
        MorphTarget { vertices, positions, normals, tangents }
    };
    let targets: Vec<_> = offsets.into_iter().map(target).collect();
    targets.iter().any(|it| !it.vertices.is_empty()).then_some(Morph { targets })
}
