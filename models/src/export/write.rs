//! Writes a model as glTF.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cna_data::Schema;
use cna_formats::{
    Dictionary, IndexBuffer, Matrix, Model, ModelMeshPart, Type, Value, VertexBuffer, Xnb,
};
use foldhash::HashMap;
use glam::Vec3;
use gltf::json::accessor::{UNSIGNED_INT, UNSIGNED_SHORT};
use gltf::json::buffer::{ARRAY_BUFFER, ELEMENT_ARRAY_BUFFER};
use gltf::json::mesh::{LINES, POINTS, TRIANGLES};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value as Json, json};

use super::layout::{self, Element, Layout, Resource, StockEffect, keys};
use super::{ExportError, TAGS_EXTENSION};
use crate::tags::{PartTag, Tagged, Topology};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// The sources of a model: for each file, what it adds to the asset's name, and its contents. The
/// first is the glTF, to be built as [`UNPACKED_KIND`](super::UNPACKED_KIND).
///
/// `stem` is the asset's name without its folders. `picture` gives the PNG or JPEG file that shows
/// a texture, by paths from the model's folder with forward slashes. Only viewers read it.
pub fn export(
    xnb: &Xnb,
    stem: &str,
    picture: &dyn Fn(&str) -> Option<String>,
    schema: &Schema,
) -> Result<Vec<(String, Vec<u8>)>, ExportError> {
    let Value::Model(model) = &xnb.root else {
        return Err(ExportError::NotModel);
    };
    let mut writer = Writer {
        shared: &xnb.shared,
        shown: vec![Vec::new(); xnb.shared.len()],
        ..Writer::default()
    };
    for (index, value) in xnb.shared.iter().enumerate() {
        writer.add_material(index, value, picture);
    }
    let meshes = writer.add_model(model)?;
    let tags = tags_document(model, &xnb.shared, schema)?;
    let layout = Layout {
        version: layout::VERSION,
        bone_count: model.bones.len(),
        root: model.root,
        meshes,
        resources: (0..xnb.shared.len()).map(|it| writer.resource(it)).collect(),
        has_tags: tags.is_some(),
    };
    let mut files = Vec::new();
    if !writer.binary.is_empty() {
        let uri = utf8_percent_encode(&format!("{stem}.bin"), ESCAPED).to_string();
        writer.push("buffers", json!({ "uri": uri, "byteLength": writer.binary.len() }));
        files.push((".bin".into(), std::mem::take(&mut writer.binary)));
    }
    let mut root = writer.root;
    root["asset"] = json!({ "version": "2.0", "generator": "cna-content" });
    root["extras"] = json!({ layout::KEY: layout });
    files.insert(0, (".gltf".into(), format!("{root:#}\n").into_bytes()));
    files.extend(tags.map(|text| (format!(".{TAGS_EXTENSION}"), text.into_bytes())));
    Ok(files)
}

#[derive(Default)]
struct Writer<'a> {
    shared: &'a [Value],
    root: Json,
    binary: Vec<u8>,
    /// The glTF material of each stock effect.
    materials: HashMap<usize, usize>,
    /// The attributes and positions of each buffer, first vertex and count.
    vertices: HashMap<(usize, usize, usize), (Json, Vec<Vec3>)>,
    /// The accessor of each buffer, first index and count.
    indices: HashMap<(usize, usize, usize), usize>,
    /// For each buffer, the start and length of each run of vertices or indices that is shown.
    shown: Vec<Vec<(usize, usize)>>,
}

impl Writer<'_> {
    fn push(&mut self, list: &str, item: Json) -> usize {
        push(&mut self.root[list], item)
    }

    fn add_material(
        &mut self,
        index: usize,
        value: &Value,
        picture: &dyn Fn(&str) -> Option<String>,
    ) {
        let Some(effect) = StockEffect::of(value) else {
            return;
        };
        let color = effect.base_color();
        let mut material =
            json!({ "pbrMetallicRoughness": { "baseColorFactor": color, "metallicFactor": 0 } });
        if color[3] < 1.0 {
            material["alphaMode"] = "BLEND".into();
        }
        let texture = Some(effect.texture()).filter(|it| !it.is_empty());
        if let Some(file) = texture.and_then(|it| picture(&it.replace('\\', "/"))) {
            let image = self
                .push("images", json!({ "uri": utf8_percent_encode(&file, ESCAPED).to_string() }));
            let texture = self.push("textures", json!({ "source": image }));
            material["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": texture });
        }
        let number = self.push("materials", material);
        self.materials.insert(index, number);
    }

    fn add_model(&mut self, model: &Model) -> Result<Vec<layout::Mesh>, ExportError> {
        let mut scene = json!({});
        for (index, bone) in model.bones.iter().enumerate() {
            let mut node = named(&bone.name);
            if bytemuck::bytes_of(&bone.transform) != bytemuck::bytes_of(&Matrix::IDENTITY) {
                node["matrix"] = json!(bone.transform.rows.as_flattened());
            }
            if !bone.children.is_empty() {
                node["children"] = json!(bone.children);
            }
            self.push("nodes", node);
            if bone.parent.is_none() {
                push(&mut scene["nodes"], index.into());
            }
        }
        let mut meshes = Vec::new();
        for (index, mesh) in model.meshes.iter().enumerate() {
            let (mut json, mut parts, mut points) = (named(&mesh.name), Vec::new(), Vec::new());
            for (number, part) in mesh.parts.iter().enumerate() {
                let added = self.add_part(part, &mut json["primitives"], &mut points);
                parts.push(added.ok_or(ExportError::Part { mesh: index, part: number })?);
            }
            let number = json["primitives"].is_array().then(|| self.push("meshes", json));
            match (number, mesh.parent_bone) {
                (None, _) => {}
                (Some(number), Some(bone)) if self.root["nodes"][bone].get("mesh").is_none() => {
                    self.root["nodes"][bone]["mesh"] = number.into();
                }
                (Some(number), bone) => {
                    let node = self.push("nodes", json!({ "mesh": number }));
                    let siblings = bone
                        .map_or(&mut scene["nodes"], |it| &mut self.root["nodes"][it]["children"]);
                    push(siblings, node.into());
                }
            }
            let bounds = bytemuck::cast(mesh.bounds);
            let reach = layout::reach(bounds, &points);
            meshes.push(layout::Mesh {
                name: mesh.name.clone(),
                bone: mesh.parent_bone,
                bounds,
                reach,
                mesh: number,
                parts,
            });
        }
        self.root["scene"] = self.push("scenes", scene).into();
        Ok(meshes)
    }

    /// Adds a part to `primitives`, and its positions to `points`.
    fn add_part(
        &mut self,
        part: &ModelMeshPart,
        primitives: &mut Json,
        points: &mut Vec<Vec3>,
    ) -> Option<layout::Part> {
        let (topology, count) = match part.primitive_count {
            0 => PartTag::from_value(part.tag.clone())
                .map_or((Topology::Triangles, 0), |it| (it.topology, it.primitive_count)),
            count => (Topology::Triangles, count as usize),
        };
        let ModelMeshPart {
            vertex_buffer,
            index_buffer,
            effect,
            vertex_offset,
            vertex_count,
            start_index,
            primitive_count,
            ..
        } = *part;
        let mut layout = layout::Part {
            primitive: None,
            vertex_buffer,
            index_buffer,
            effect,
            vertex_offset,
            vertex_count,
            start_index,
            primitive_count,
            exported: [0; 2],
        };
        if count == 0 {
            return Some(layout);
        }
        let shared = self.shared;
        let (Value::VertexBuffer(vertices), Value::IndexBuffer(indices)) =
            (shared.get(vertex_buffer?)?, shared.get(index_buffer?)?)
        else {
            return None;
        };
        let run = (index_buffer?, start_index as usize, count.checked_mul(topology.corners())?);
        let mut listed: Vec<_> =
            (run.1..run.1 + run.2).map(|at| indices.get(at)).collect::<Option<_>>()?;
        let needed = (*listed.iter().max()? as usize + 1).max(vertex_count as usize);
        let span = (vertex_buffer?, vertex_offset as usize, needed);
        if !self.vertices.contains_key(&span) {
            let added = self.add_vertices(vertices, span.1, span.2)?;
            self.vertices.insert(span, added);
            self.shown[span.0].push((span.1, span.2));
        }
        if !self.indices.contains_key(&run) {
            if topology == Topology::Triangles {
                listed.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.swap(1, 2));
            }
            let accessor = self.add_indices(listed, needed);
            self.indices.insert(run, accessor);
            self.shown[run.0].push((run.1, run.2));
        }
        let (attributes, positions) = &self.vertices[&span];
        points.extend(positions);
        let mode = match topology {
            Topology::Triangles => TRIANGLES,
            Topology::Lines => LINES,
            Topology::Points => POINTS,
        };
        let mut primitive =
            json!({ "attributes": attributes, "indices": self.indices[&run], "mode": mode });
        if let Some(&material) = effect.and_then(|it| self.materials.get(&it)) {
            primitive["material"] = material.into();
        }
        (layout.primitive, layout.exported) = (Some(push(primitives, primitive)), [span.2, run.2]);
        Some(layout)
    }

    fn add_vertices(
        &mut self,
        buffer: &VertexBuffer,
        first: usize,
        count: usize,
    ) -> Option<(Json, Vec<Vec3>)> {
        let stride = buffer.declaration.stride as usize;
        let data = buffer.data.get(first * stride..)?.get(..count * stride)?;
        let (mut attributes, mut positions) = (json!({}), Vec::new());
        for element in buffer.declaration.elements.iter().map(Element::from) {
            let (mut bytes, size) = (Vec::new(), element.1.size() as usize);
            for vertex in data.chunks(stride) {
                bytes.extend_from_slice(vertex.get(element.0 as usize..)?.get(..size)?);
            }
            let (component, width, normalized) = element.storage();
            let kind = if width == 1 { "SCALAR".into() } else { format!("VEC{width}") };
            let mut accessor = json!({ "componentType": component, "type": kind, "count": count });
            if normalized {
                accessor["normalized"] = true.into();
            }
            if element.attribute() == "POSITION" {
                positions = bytemuck::pod_collect_to_vec(&bytes);
                accessor["min"] = json!(positions.iter().copied().reduce(Vec3::min)?.to_array());
                accessor["max"] = json!(positions.iter().copied().reduce(Vec3::max)?.to_array());
            }
            attributes[element.attribute()] =
                self.add_accessor(accessor, &bytes, ARRAY_BUFFER).into();
        }
        Some((attributes, positions))
    }

    fn add_indices(&mut self, indices: Vec<u32>, vertex_count: usize) -> usize {
        let count = indices.len();
        let (component, buffer) = match u16::try_from(vertex_count) {
            Ok(_) => {
                (UNSIGNED_SHORT, IndexBuffer::U16(indices.iter().map(|&it| it as u16).collect()))
            }
            Err(_) => (UNSIGNED_INT, IndexBuffer::U32(indices)),
        };
        let accessor = json!({ "componentType": component, "type": "SCALAR", "count": count });
        self.add_accessor(accessor, buffer.as_bytes(), ELEMENT_ARRAY_BUFFER)
    }

    fn add_accessor(&mut self, mut accessor: Json, bytes: &[u8], target: u32) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len(), "target": target });
        self.binary.extend_from_slice(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        accessor["bufferView"] = self.push("bufferViews", view).into();
        self.push("accessors", accessor)
    }

    fn resource(&mut self, index: usize) -> Resource {
        self.shown[index].sort_unstable();
        let covered = self.shown[index]
            .iter()
            .fold(0, |end, &(start, len)| if start <= end { end.max(start + len) } else { end });
        match &self.shared[index] {
            Value::VertexBuffer(buffer) => {
                let (declaration, count) = (&buffer.declaration, buffer.vertex_count());
                let is_padded = declaration.elements.iter().map(|it| it.format.size()).sum::<u32>()
                    != declaration.stride;
                Resource::VertexBuffer {
                    stride: declaration.stride,
                    elements: declaration.elements.iter().map(Element::from).collect(),
                    count,
                    base: (covered < count || is_padded).then(|| STANDARD.encode(&buffer.data)),
                }
            }
            Value::IndexBuffer(buffer) => Resource::IndexBuffer {
                is_short: matches!(**buffer, IndexBuffer::U16(_)),
                count: buffer.index_count(),
                base: (covered < buffer.index_count()).then(|| STANDARD.encode(buffer.as_bytes())),
            },
            Value::EffectMaterial(it) => Resource::EffectMaterial { effect: it.effect.0.clone() },
            other => StockEffect::of(other).map_or(Resource::Other, |effect| {
                Resource::StockEffect { material: self.materials[&index], effect }
            }),
        }
    }
}

/// Adds to a list, which is made if it is null, because glTF forbids empty ones.
fn push(list: &mut Json, item: Json) -> usize {
    match list {
        Json::Array(items) => items.push(item),
        _ => *list = Json::Array(vec![item]),
    }
    list.as_array().map_or(0, |it| it.len() - 1)
}

fn named(name: &Option<String>) -> Json {
    name.as_ref().map_or_else(|| json!({}), |name| json!({ "name": name }))
}

/// The XML of all that is neither geometry nor a stock effect, if there is any.
fn tags_document(
    model: &Model,
    shared: &[Value],
    schema: &Schema,
) -> Result<Option<String>, ExportError> {
    let dictionary = |entries: Vec<(String, Value)>| {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Value::from(Dictionary { key: Type::String, value: Type::Object, entries })
    };
    let mut entries = vec![(keys::MODEL.into(), model.tag.clone())];
    for (index, mesh) in model.meshes.iter().enumerate() {
        entries.push((keys::mesh(index), mesh.tag.clone()));
        entries.extend(
            mesh.parts
                .iter()
                .enumerate()
                .map(|(number, it)| (keys::part(index, number), it.tag.clone())),
        );
    }
    let mut others = Vec::new();
    for (index, value) in shared.iter().enumerate() {
        match value {
            Value::EffectMaterial(it) => {
                entries.push((keys::parameters(index), dictionary(it.parameters.clone())))
            }
            Value::VertexBuffer(_) | Value::IndexBuffer(_) => {}
            _ if StockEffect::of(value).is_some() => {}
            _ => {
                // The resources keep their numbers, so those in the glTF leave something in their place.
                others.resize(index, "in the glTF file".into());
                others.push(value.clone());
            }
        }
    }
    entries.retain(|it| it.1 != Value::Null);
    if entries.is_empty() && others.is_empty() {
        return Ok(None);
    }
    Ok(Some(cna_data::write_with(&dictionary(entries), &others, schema)?))
}
