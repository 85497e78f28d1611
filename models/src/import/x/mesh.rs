//! Meshes and their skins.

use std::collections::BTreeMap;
use std::ops::Range;

use super::parse::Fields;
use super::{Fault, Reader, XError, XObject, matrix, mirrored};
use crate::import::own_joint;
use crate::scene::{Geometry, Loss, Mesh, Primitive, Usage, to_xna};
use crate::tags::{Skin, Topology};

/// Polygons: the index at each corner, and each polygon's corners.
struct Faces {
    corners: Vec<u32>,
    ranges: Vec<Range<u32>>,
}

impl Faces {
    fn read(fields: &mut Fields, vertex_count: usize) -> Result<Self, XError> {
        let (mut corners, mut ranges) = (Vec::new(), Vec::new());
        for _ in 0..fields.count(1)? {
            let start = corners.len() as u32;
            for _ in 0..fields.count(1)? {
                corners.push(fields.index(vertex_count)? as u32);
            }
            ranges.push(start..corners.len() as u32);
        }
        fields.end()?;
        Ok(Self { corners, ranges })
    }
}

impl<'a> Reader<'a, '_, '_> {
    /// Adds the mesh of `node`, and gives the node its skin.
    pub(super) fn add_mesh(&mut self, object: &'a XObject, node: usize) -> Result<(), Fault> {
        let mut fields = object.fields();
        let mut whole = Geometry::default();
        whole.set(Usage::Position, mirrored(fields.list(3)?));
        let count = whole.vertex_count();
        let faces = Faces::read(&mut fields, count)?;
        // The vertex buffer has its elements in the order of the file, as XNA's has.
        let mut normal_corners = None;
        for child in &object.children {
            let mut fields = child.fields();
            match &*child.template {
                "meshnormals" => {
                    let normals = mirrored(fields.list(3)?);
                    let own = Faces::read(&mut fields, normals.len() / 3)?;
                    if own.ranges != faces.ranges {
                        return Err(child.error("has other faces than its mesh").into());
                    }
                    whole.set(Usage::Normal, normals);
                    normal_corners = Some(own.corners);
                }
                "meshtexturecoords" => {
                    let uvs = fields.list(2)?;
                    fields.end()?;
                    if uvs.len() != 2 * count {
                        return Err(child
                            .error(format!("does not cover the mesh's {count} vertices"))
                            .into());
                    }
                    whole.set(Usage::TexCoord(0), uvs);
                }
                "meshvertexcolors" => {
                    let mut colors = vec![[1.0; 4]; count];
                    for _ in 0..fields.count(5)? {
                        let vertex = fields.index(count)?;
                        colors[vertex].copy_from_slice(&fields.floats(4)?);
                    }
                    whole.set(Usage::Color(0), colors.into_flattened());
                }
                "decldata" | "fvfdata" => {
                    for (usage, values) in self.declared(child, count, &whole)? {
                        normal_corners.take_if(|_| usage == Usage::Normal);
                        whole.set(usage, values);
                    }
                }
                _ => {}
            }
        }
        self.add_skin(object, node, &mut whole)?;
        self.allowance.spend(
            faces.corners.len(),
            4 * whole.attributes.len(),
            format!("the mesh `{}`", object.name),
        )?;
        for attribute in &mut whole.attributes {
            let own = normal_corners.as_ref().filter(|_| attribute.usage == Usage::Normal);
            *attribute = attribute.gathered(own.unwrap_or(&faces.corners));
        }
        let primitives = self.primitives(object, &faces, &whole)?;
        self.scene.meshes.push(Mesh {
            name: Some(object.name.clone()),
            primitives,
            ..Mesh::default()
        });
        Ok(())
    }

    fn primitives(
        &mut self,
        object: &'a XObject,
        faces: &Faces,
        whole: &Geometry,
    ) -> Result<Vec<Primitive>, Fault> {
        let (mut materials, mut choices) = (Vec::new(), Vec::new());
        if let Some(list) = object.children_of("meshmateriallist").next() {
            for child in list.children.iter().filter(|it| matches!(&*it.template, "" | "material"))
            {
                let material = self.resolve(child, "material");
                let material = material.ok_or_else(|| {
                    list.error(format!("names `{}`, which is no material", child.name))
                })?;
                materials.push(self.material(material)?);
            }
            let mut fields = list.fields();
            fields.take(1)?;
            for _ in 0..fields.count(1)? {
                choices.push(fields.index(materials.len().max(1))?);
            }
        }
        let mut triangles = BTreeMap::<usize, Vec<u32>>::new();
        for (face, corners) in faces.ranges.iter().enumerate() {
            // A short list's last entry covers the remaining faces.
            let choice = choices.get(face).or(choices.last()).copied().unwrap_or(0);
            let fan = (corners.start + 2..corners.end).flat_map(|it| [corners.start, it, it - 1]);
            triangles.entry(choice).or_default().extend(fan);
            if corners.len() < 3 {
                self.scene.losses.count(Loss::Incomplete, "", corners.len());
            }
        }
        let mut numbers = Vec::new();
        let primitive = |(choice, indices): (usize, Vec<u32>)| Primitive {
            geometry: whole.subset(Topology::Triangles, indices, &mut numbers),
            material: materials.get(choice).copied(),
            variants: Vec::new(),
        };
        Ok(triangles.into_iter().map(primitive).collect())
    }

    fn add_skin(
        &mut self,
        object: &XObject,
        node: usize,
        whole: &mut Geometry,
    ) -> Result<(), XError> {
        if object.children_of("skinweights").next().is_none() {
            return Ok(());
        }
        let (mut skin, mut influences) = (Skin::default(), vec![Vec::new(); whole.vertex_count()]);
        for weights in object.children_of("skinweights") {
            let name = weights.strings.first().map_or("", String::as_str);
            let Some(&bone) = self.frames.get(name) else {
                self.scene
                    .losses
                    .add(Loss::Ignored, &format!("the weights of `{name}`, which is no frame"));
                continue;
            };
            let mut fields = weights.fields();
            let count = fields.count(2)?;
            let vertices = (0..count)
                .map(|_| fields.index(influences.len()))
                .collect::<Result<Vec<_>, _>>()?;
            for (vertex, weight) in vertices.into_iter().zip(fields.floats(count)?) {
                influences[vertex].push((skin.bones.len() as u32, weight));
            }
            skin.bones.push(bone);
            skin.inverse_bind_matrices.push(to_xna(matrix(&fields.floats(16)?)));
        }
        let listed = |vertex: usize, listed: &mut Vec<_>| listed.extend(&influences[vertex]);
        whole.set_influences(listed, own_joint(&mut skin, node), &mut self.scene.losses);
        self.scene.nodes[node].skin = Some(self.scene.skins.len());
        self.scene.skins.push(skin);
        Ok(())
    }

    /// The attributes in `DeclData` or `FVFData`, which hold whole vertices as 32-bit words.
    fn declared(
        &mut self,
        object: &XObject,
        count: usize,
        whole: &Geometry,
    ) -> Result<Vec<(Usage, Vec<f32>)>, XError> {
        let mut fields = object.fields();
        let elements = match &*object.template {
            "fvfdata" => flexible_elements(fields.index(u32::MAX as usize)?, whole),
            _ => {
                let count = fields.count(4)?;
                fields
                    .take(4 * count)?
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&[kind, _, usage, set]| [kind, usage, set].map(|it| it as usize))
                    .collect()
            }
        };
        // Direct3D 9's types: one to four floats, a colour, then packed ones of one or two words.
        const WORDS: [usize; 17] = [1, 2, 3, 4, 1, 1, 1, 2, 1, 1, 2, 1, 2, 1, 1, 1, 2];
        let size = |kind: usize| WORDS.get(kind).copied().unwrap_or(0);
        let stride: usize = elements.iter().map(|it| size(it[0])).sum();
        let total = fields.count(1)?;
        if elements.len() > 64 || total != stride * count {
            return Err(object.error(format!("does not cover the mesh's {count} vertices")));
        }
        let words = fields.take(total)?;
        let (mut attributes, mut offset) = (Vec::new(), 0);
        for [kind, usage, set] in elements {
            let start = offset;
            offset += size(kind);
            let usage = match (usage, kind, set) {
                (3, 2 | 3, 0) => Usage::Normal,
                (5, 1..=3, _) => Usage::TexCoord(set),
                (6, 2 | 3, 0) => Usage::Tangent,
                (7, 2 | 3, 0) => Usage::Binormal,
                (10, 3 | 4, _) => Usage::Color(set),
                _ => {
                    self.scene
                        .losses
                        .add(Loss::Attribute, &format!("Direct3D's usage {usage} of type {kind}"));
                    continue;
                }
            };
            let mut values = Vec::with_capacity(count * usage.width());
            for vertex in words.chunks(stride).map(|it| &it[start..]) {
                if kind == 4 {
                    let [blue, green, red, alpha] = (vertex[0] as u32).to_le_bytes();
                    values.extend([red, green, blue, alpha].map(|it| f32::from(it) / 255.0));
                } else {
                    let floats =
                        vertex[..usage.width()].iter().map(|&it| f32::from_bits(it as u32));
                    values.extend(floats.map(|it| if it.is_finite() { it } else { 0.0 }));
                }
            }
            attributes.push((usage, if usage.width() == 3 { mirrored(values) } else { values }));
        }
        Ok(attributes)
    }
}

/// The type, usage and set of each element of a flexible vertex format. Its flags name
/// positions too, but those are only in the mesh.
fn flexible_elements(flags: usize, whole: &Geometry) -> Vec<[usize; 3]> {
    let fixed = [(0x10, [2, 3, 0]), (0x20, [0, 4, 0]), (0x40, [4, 10, 0]), (0x80, [4, 10, 1])];
    let first = usize::from(whole.has(Usage::TexCoord(0)));
    let uvs = (0..(flags >> 8 & 15).min(8))
        .map(|set| [[1, 2, 3, 0][flags >> (16 + 2 * set) & 3], 5, first + set]);
    fixed.into_iter().filter(|it| flags & it.0 != 0).map(|it| it.1).chain(uvs).collect()
}
