//! What a runtime would draw of a compiled model, at rest or in a pose.

use std::path::Path;

use cna_formats::VertexElementUsage::{self, BlendIndices, BlendWeight, Position};
use cna_formats::tags::{Interpolation, MeshTag, ModelTag, PartTag, Property, Tagged};
use cna_formats::{
    Matrix, Model, ModelMesh, ModelMeshPart, Value, VertexBuffer, VertexElementFormat, Xnb,
};
use glam::{Mat4, Quat, Vec3, Vec4};

pub struct Built {
    pub xnb: Xnb,
    pub model: Model,
}

pub fn mat4(matrix: &Matrix) -> Mat4 {
    Mat4::from_cols_array_2d(&matrix.rows)
}

pub fn part_tag(part: &ModelMeshPart) -> PartTag {
    PartTag::from_value(part.tag.clone()).unwrap()
}

impl Built {
    pub fn read(path: &Path) -> Self {
        let xnb = cna_formats::xnb::read(&std::fs::read(path).unwrap()).unwrap();
        Self { model: xnb.root.clone().try_into().unwrap(), xnb }
    }

    pub fn tag(&self) -> ModelTag {
        ModelTag::from_value(self.model.tag.clone()).unwrap()
    }

    /// The codes and counts of the model's report.
    pub fn report(&self) -> Vec<(String, usize)> {
        self.tag().report.into_iter().map(|it| (it.code, it.count)).collect()
    }

    pub fn parts(&self) -> Vec<&ModelMeshPart> {
        self.model.meshes.iter().flat_map(|it| &it.parts).collect()
    }

    #[track_caller]
    pub fn effect<T: TryFrom<Value, Error = Value>>(&self, part: usize) -> T {
        self.xnb.shared[self.parts()[part].effect.unwrap()].clone().try_into().unwrap()
    }

    pub fn vertex_buffer(&self, part: &ModelMeshPart) -> &VertexBuffer {
        let Value::VertexBuffer(buffer) = &self.xnb.shared[part.vertex_buffer.unwrap()] else {
            panic!("no buffer")
        };
        buffer
    }

    /// The vertex at each corner of a part, counted from its offset.
    pub fn indices(&self, part: &ModelMeshPart) -> Vec<usize> {
        let Value::IndexBuffer(buffer) = &self.xnb.shared[part.index_buffer.unwrap()] else {
            panic!("no buffer")
        };
        let tag = part_tag(part);
        let count =
            3 * part.primitive_count as usize + tag.primitive_count * tag.topology.corners();
        (0..count).map(|at| buffer.get(part.start_index as usize + at).unwrap() as usize).collect()
    }

    /// An element at each corner of a part. Bytes are not scaled.
    #[track_caller]
    pub fn corners(&self, part: &ModelMeshPart, usage: VertexElementUsage, set: u32) -> Vec<Vec4> {
        let buffer = self.vertex_buffer(part);
        let element = buffer
            .declaration
            .elements
            .iter()
            .find(|it| (it.usage, it.usage_index) == (usage, set))
            .unwrap();
        let value = |vertex: usize| {
            assert!(vertex < part.vertex_count as usize);
            let start = (part.vertex_offset as usize + vertex) * buffer.declaration.stride as usize
                + element.offset as usize;
            let bytes = &buffer.data[start..][..element.format.size() as usize];
            let mut floats: Vec<f32> = match element.format {
                VertexElementFormat::Color | VertexElementFormat::Byte4 => {
                    bytes.iter().map(|&it| it.into()).collect()
                }
                _ => bytemuck::pod_collect_to_vec(bytes),
            };
            floats.resize(4, 0.0);
            Vec4::from_slice(&floats)
        };
        self.indices(part).into_iter().map(value).collect()
    }

    /// As `CopyAbsoluteBoneTransformsTo`, which needs parents to come first.
    fn absolute(&self, local: impl Fn(usize) -> Mat4) -> Vec<Mat4> {
        let mut absolute: Vec<Mat4> = Vec::new();
        for (index, bone) in self.model.bones.iter().enumerate() {
            absolute.push(bone.parent.map_or(Mat4::IDENTITY, |it| absolute[it]) * local(index));
        }
        absolute
    }

    /// The corners of the triangles that `Model.Draw` draws, in the model's space.
    pub fn triangles(&self) -> Vec<[Vec3; 3]> {
        let absolute = self.absolute(|bone| mat4(&self.model.bones[bone].transform));
        let mut corners = Vec::new();
        for mesh in &self.model.meshes {
            let world = absolute[mesh.parent_bone.unwrap()];
            for part in mesh.parts.iter().filter(|it| it.primitive_count > 0) {
                corners.extend(
                    self.corners(part, Position, 0)
                        .iter()
                        .map(|it| world.transform_point3(it.truncate())),
                );
            }
        }
        corners.as_chunks().0.to_vec()
    }

    /// Every corner in the model's space at a time of a clip, going by `docs/model-tags.md`.
    pub fn posed(&self, clip: usize, time: f32) -> Vec<Vec3> {
        let tag = self.tag();
        let sampled = |bone: usize, property: Property| {
            let channel = tag.clips[clip]
                .channels
                .iter()
                .find(|it| (it.bone, it.property) == (bone, property))?;
            Some(sample(
                &channel.times,
                &channel.values,
                channel.interpolation,
                property == Property::Rotation,
                time,
            ))
        };
        let absolute = self.absolute(|bone| {
            let [translation, rotation, scale] =
                [Property::Translation, Property::Rotation, Property::Scale]
                    .map(|it| sampled(bone, it));
            if [&translation, &rotation, &scale].iter().all(|it| it.is_none()) {
                return mat4(&self.model.bones[bone].transform);
            }
            Mat4::from_scale_rotation_translation(
                scale.map_or(bytemuck::cast(tag.scales[bone]), |it| Vec3::from_slice(&it)),
                rotation.map_or(bytemuck::cast(tag.rotations[bone]), |it| Quat::from_slice(&it)),
                translation
                    .map_or(bytemuck::cast(tag.translations[bone]), |it| Vec3::from_slice(&it)),
            )
        });
        let pose_mesh = |mesh: &ModelMesh| {
            let (own, bone) =
                (MeshTag::from_value(mesh.tag.clone()).unwrap(), mesh.parent_bone.unwrap());
            let weights = sampled(bone, Property::Weights).unwrap_or(own.weights);
            let mut posed = Vec::new();
            for part in &mesh.parts {
                let (part_tag, mut points) = (part_tag(part), self.corners(part, Position, 0));
                for (target, weight) in
                    part_tag.morph.iter().flat_map(|&it| &tag.morphs[it].targets).zip(&weights)
                {
                    for (point, vertex) in points.iter_mut().zip(self.indices(part)) {
                        let offset = target
                            .vertices
                            .binary_search(&vertex)
                            .ok()
                            .and_then(|at| target.positions.get(at));
                        *point += offset
                            .map_or(Vec4::ZERO, |it| Vec4::new(it.x, it.y, it.z, 0.0) * *weight);
                    }
                }
                let Some(skin) = own.skin.map(|it| &tag.skins[it]) else {
                    posed.extend(
                        points.iter().map(|it| absolute[bone].transform_point3(it.truncate())),
                    );
                    continue;
                };
                let matrix = |slot: f32| {
                    let joint = part_tag.palette[slot as usize];
                    absolute[skin.bones[joint]] * mat4(&skin.inverse_bind_matrices[joint])
                };
                let influences = self.corners(part, BlendIndices, 0).into_iter().zip(self.corners(
                    part,
                    BlendWeight,
                    0,
                ));
                posed.extend(points.iter().zip(influences).map(|(point, (slots, weights))| {
                    (0..4)
                        .map(|at| {
                            matrix(slots[at]).transform_point3(point.truncate()) * weights[at]
                        })
                        .sum::<Vec3>()
                }));
            }
            posed
        };
        self.model.meshes.iter().flat_map(pose_mesh).collect()
    }
}

/// The value of keys at a time, by appendix C of the glTF specification.
pub fn sample(
    times: &[f32],
    values: &[f32],
    interpolation: Interpolation,
    is_rotation: bool,
    time: f32,
) -> Vec<f32> {
    let per_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
    let rows: Vec<_> = values.chunks(values.len() / times.len() / per_key).collect();
    let value = |key: usize| rows[key * per_key + per_key / 2];
    let unit = |it: Vec<f32>| {
        if is_rotation { Quat::from_slice(&it).normalize().to_array().to_vec() } else { it }
    };
    let next = times.partition_point(|&it| it <= time);
    if next == 0 || next == times.len() || interpolation == Interpolation::Step {
        return unit(value(next.saturating_sub(1)).to_vec());
    }
    let span = times[next] - times[next - 1];
    let (t, from, to) = ((time - times[next - 1]) / span, value(next - 1), value(next));
    if is_rotation && interpolation == Interpolation::Linear {
        return Quat::from_slice(from)
            .normalize()
            .slerp(Quat::from_slice(to).normalize(), t)
            .to_array()
            .to_vec();
    }
    let component = |at: usize| match interpolation {
        Interpolation::Cubic => {
            (2.0 * t * t * t - 3.0 * t * t + 1.0) * from[at]
                + span * (t * t * t - 2.0 * t * t + t) * rows[next * 3 - 1][at]
                + (3.0 * t * t - 2.0 * t * t * t) * to[at]
                + span * (t * t * t - t * t) * rows[next * 3][at]
        }
        _ => from[at] + (to[at] - from[at]) * t,
    };
    unit((0..from.len()).map(component).collect())
}

/// The direction that XNA, which culls counter-clockwise triangles, sees a triangle from.
pub fn front([a, b, c]: [Vec3; 3]) -> Vec3 {
    (c - a).cross(b - a).normalize()
}

/// The least and the greatest coordinates.
pub fn bounds(points: &[Vec3]) -> [Vec3; 2] {
    [Vec3::min, Vec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default())
}

/// Asserts that two lists have the same points, in any order, to within a share of their size.
#[track_caller]
pub fn assert_same_points(found: &[Vec3], expected: &[Vec3], what: &str) {
    let [least, most] = bounds(expected);
    let tolerance = 1e-4 * least.distance(most).max(1e-3);
    assert_eq!(found.len(), expected.len(), "{what}");
    for (from, to) in [(found, expected), (expected, found)] {
        let mut to = to.to_vec();
        to.sort_by(|a, b| a.x.total_cmp(&b.x));
        for point in from {
            let near = &to[to.partition_point(|it| it.x < point.x - tolerance)..];
            let mut near = near.iter().take_while(|it| it.x <= point.x + tolerance);
            assert!(
                near.any(|it| it.distance(*point) <= tolerance),
                "{what}: {point} is in one list only"
            );
        }
    }
}
