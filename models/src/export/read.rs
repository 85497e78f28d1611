//! Reads an unpacked model back.

use std::collections::hash_map::Entry;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cna_data::{DataSettings, XmlImporter};
use cna_formats::{
    Dictionary, EffectMaterial, ExternalReference, Header, IndexBuffer, Model, ModelBone,
    ModelMesh, ModelMeshPart, Value, VertexBuffer, VertexDeclaration, Xnb,
};
use cna_pipeline::{Context, Diagnostic, Importer, Result, Source};
use foldhash::HashMap;
use glam::Vec3;
use gltf::json;
use gltf::json::validation::Checked::Valid;

use super::layout::{self, Element, Layout, Resource, keys};
use super::{TAGS_EXTENSION, UNPACKED_KIND};
use crate::import::files::Files;
use crate::import::gltf::{Document, item, transform_of};
use crate::process::bounds::sphere_around;
use crate::scene::to_xna;

/// Builds the glTF that [`export`](super::export) wrote into the model that it came from, with any
/// changes to its vertices, indices, bones and base colours.
///
/// The output's header is a placeholder, for the writer to replace.
#[derive(Debug, Default)]
pub struct UnpackedImporter {
    xml: XmlImporter,
}

impl Importer for UnpackedImporter {
    type Settings = DataSettings;
    type Output = Xnb;

    fn import(
        &self,
        source: Source,
        settings: &DataSettings,
        context: &mut Context,
    ) -> Result<Xnb> {
        context.reserve(2 * source.bytes.len() as u64);
        let files = &mut Files::new(context, &[]);
        let document = Document::open(&source.bytes, files)?;
        let layout = read_layout(&document)?;
        let mut sidecar = Xnb::new(Header::default(), Value::Null);
        if layout.has_tags {
            let name = source.path.with_extension(TAGS_EXTENSION);
            let path =
                files.exactly(name.file_name().unwrap_or_default(), "the file of its tags")?;
            sidecar = self.xml.compile(&context.read_text(path)?, settings, context)?;
        }
        let tags = named_values(sidecar.root).into_iter().collect();
        let mut reader =
            Reader { document: &document, tags, shared: Vec::new(), moved: HashMap::default() };
        let mut others = sidecar.shared.into_iter();
        for resource in layout.resources {
            let value = reader.resource(resource, others.next())?;
            reader.shared.push(value);
        }
        let meshes =
            layout.meshes.into_iter().enumerate().map(|(index, mesh)| reader.mesh(index, mesh));
        let model = Model {
            meshes: meshes.collect::<Result<_>>()?,
            bones: read_bones(&document.root.nodes, layout.bone_count)?,
            root: layout.root,
            tag: reader.tag(keys::MODEL),
        };
        let mut xnb = Xnb { shared: reader.shared, ..Xnb::new(Header::default(), model) };
        if !sidecar.readers.is_empty() {
            xnb.readers = self.xml.readers(&xnb, settings, context)?;
        }
        Ok(xnb)
    }
}

/// The error for an edit that the layout cannot follow.
fn reshaped(what: impl std::fmt::Display) -> Diagnostic {
    let message = format!("the file no longer matches the model that it was unpacked from: {what}");
    Diagnostic::error("model-reshaped", message).with_help(format!(
        "to build it as a new model, change `as = \"{UNPACKED_KIND}\"` to `as = \"model\"`"
    ))
}

fn read_layout(document: &Document) -> Result<Layout> {
    let extras = document.root.extras.as_ref().map_or("null", |it| it.get());
    let mut extras: serde_json::Value = serde_json::from_str(extras).map_err(reshaped)?;
    let layout = extras
        .get_mut(layout::KEY)
        .ok_or_else(|| reshaped(format!("its `extras` lack `{}`", layout::KEY)))?;
    if layout["version"] != layout::VERSION {
        return Err(reshaped("a later version of this program unpacked it"));
    }
    serde_json::from_value(layout.take()).map_err(reshaped)
}

fn named_values(dictionary: Value) -> Vec<(String, Value)> {
    let entries = Dictionary::try_from(dictionary).into_iter().flat_map(|it| it.entries);
    entries.filter_map(|(key, value)| Some((key.try_into().ok()?, value))).collect()
}

fn read_bones(nodes: &[json::Node], count: usize) -> Result<Vec<ModelBone>> {
    let nodes = nodes.get(..count).ok_or_else(|| reshaped("nodes have been removed"))?;
    let bone = |node: &json::Node| ModelBone {
        name: node.name.clone(),
        transform: to_xna(transform_of(node).matrix),
        parent: None,
        children: node
            .children
            .iter()
            .flatten()
            .map(|it| it.value())
            .filter(|&it| it < count)
            .collect(),
    };
    let mut bones: Vec<_> = nodes.iter().map(bone).collect();
    for index in 0..count {
        for child in bones[index].children.clone() {
            bones[child].parent = Some(index);
        }
    }
    match cna_formats::bones_form_trees(&bones) {
        true => Ok(bones),
        false => Err(reshaped("its nodes do not form trees")),
    }
}

struct Reader<'a> {
    document: &'a Document<'a>,
    tags: HashMap<String, Value>,
    shared: Vec<Value>,
    /// Where a run of a buffer that changed its length has moved to, by its buffer and accessor.
    moved: HashMap<(usize, usize), usize>,
}

impl Reader<'_> {
    fn tag(&mut self, key: &str) -> Value {
        self.tags.remove(key).unwrap_or_default()
    }

    /// A resource, without what primitives will fill in. `other` is its entry in the file of tags.
    fn resource(&mut self, resource: Resource, other: Option<Value>) -> Result<Value> {
        let bytes = |base: Option<String>, count: usize, size: usize| {
            let bytes = match base {
                Some(base) => STANDARD.decode(base).map_err(reshaped)?,
                None => self.document.zeros(count, size, "a buffer")?,
            };
            if size > 0 && Some(bytes.len()) == count.checked_mul(size) {
                Ok(bytes)
            } else {
                Err(reshaped("a buffer's `base` has another size"))
            }
        };
        Ok(match resource {
            Resource::VertexBuffer { stride, elements, count, base } => {
                let declaration = VertexDeclaration {
                    stride,
                    elements: elements.iter().map(Into::into).collect(),
                };
                if declaration.used_len() > stride {
                    return Err(reshaped("a vertex's elements overrun its stride"));
                }
                VertexBuffer { declaration, data: bytes(base, count, stride as usize)? }.into()
            }
            Resource::IndexBuffer { is_short: true, count, base } => {
                IndexBuffer::U16(bytemuck::pod_collect_to_vec(&bytes(base, count, 2)?)).into()
            }
            Resource::IndexBuffer { count, base, .. } => {
                IndexBuffer::U32(bytemuck::pod_collect_to_vec(&bytes(base, count, 4)?)).into()
            }
            Resource::StockEffect { material, effect } => {
                let material = self
                    .document
                    .root
                    .materials
                    .get(material)
                    .ok_or_else(|| reshaped("materials have been removed"))?;
                effect.into_value(material.pbr_metallic_roughness.base_color_factor.0)
            }
            Resource::EffectMaterial { effect } => {
                let parameters = named_values(self.tag(&keys::parameters(self.shared.len())));
                EffectMaterial { effect: ExternalReference(effect), parameters }.into()
            }
            Resource::Other => {
                other.ok_or_else(|| reshaped("the file of its tags lacks a resource"))?
            }
        })
    }

    fn mesh(&mut self, index: usize, mesh: layout::Mesh) -> Result<ModelMesh> {
        let document = self.document;
        let json =
            mesh.mesh.map(|it| item(&document.root.meshes, it, "extras", "meshes")).transpose()?;
        let primitives = json.map_or(&[][..], |it| &it.primitives);
        if primitives.len() != mesh.parts.iter().filter(|it| it.primitive.is_some()).count() {
            return Err(reshaped(format!("mesh {index} has another number of primitives")));
        }
        let (mut parts, mut points) = (Vec::new(), Vec::new());
        for (number, layout) in mesh.parts.into_iter().enumerate() {
            let layout::Part {
                vertex_buffer,
                index_buffer,
                effect,
                vertex_offset,
                vertex_count,
                start_index,
                primitive_count,
                ..
            } = layout;
            let tag = self.tag(&keys::part(index, number));
            let mut part = ModelMeshPart {
                vertex_offset,
                vertex_count,
                start_index,
                primitive_count,
                tag,
                vertex_buffer,
                index_buffer,
                effect,
            };
            if let Some(primitive) = layout.primitive {
                let place =
                    &format!("meshes[{}].primitives[{primitive}]", mesh.mesh.unwrap_or_default());
                let primitive = item(primitives, primitive, "extras", "primitives")?;
                let count = self.fill_vertices(
                    primitive,
                    layout.exported[0],
                    &mut part,
                    &mut points,
                    place,
                )?;
                self.fill_indices(primitive, layout.exported[1], count, &mut part, place)?;
            }
            parts.push(part);
        }
        let is_moved = layout::reach(mesh.bounds, &points) != mesh.reach;
        Ok(ModelMesh {
            name: json.map_or(mesh.name, |it| it.name.clone()),
            parent_bone: mesh.bone,
            bounds: if is_moved {
                sphere_around(points.into_iter())
            } else {
                bytemuck::cast(mesh.bounds)
            },
            tag: self.tag(&keys::mesh(index)),
            parts,
        })
    }

    /// Copies a primitive's vertices into their buffer, and says how many there are.
    fn fill_vertices(
        &mut self,
        primitive: &json::mesh::Primitive,
        exported: usize,
        part: &mut ModelMeshPart,
        points: &mut Vec<Vec3>,
        place: &str,
    ) -> Result<usize> {
        let number = part.vertex_buffer.unwrap_or(usize::MAX);
        let Some(Value::VertexBuffer(buffer)) = self.shared.get_mut(number) else {
            return Err(reshaped(format!("{place} has no vertex buffer")));
        };
        let (stride, mut count) = (buffer.declaration.stride as usize, None);
        for element in buffer.declaration.elements.iter().map(Element::from) {
            let name = element.attribute();
            let unfit = |fault: &str| reshaped(format!("{name} of {place} {fault}"));
            let mut attributes = primitive.attributes.iter();
            let found =
                attributes.find(|(key, _)| matches!(key, Valid(it) if it.to_string() == name));
            let accessor = found.ok_or_else(|| unfit("is gone"))?.1.value();
            let values = self.document.elements(accessor, place, None)?;
            if (values.component.as_gl_enum(), values.width, values.normalized) != element.storage()
            {
                return Err(unfit("has another type"));
            }
            if count.is_none() && values.count() != exported {
                let first = *self.moved.entry((number, accessor)).or_insert_with(|| {
                    let end = buffer.data.len();
                    buffer.data.resize(end + values.count() * stride, 0);
                    end / stride
                });
                (part.vertex_offset, part.vertex_count) = (first as u32, values.count() as u32);
            }
            let start = part.vertex_offset as usize * stride;
            let room = buffer.data.get_mut(start..start + values.count() * stride);
            let room = room.filter(|_| *count.get_or_insert(values.count()) == values.count());
            let size = element.1.size() as usize;
            for (vertex, value) in room
                .ok_or_else(|| unfit("has another length"))?
                .chunks_mut(stride)
                .zip(values.bytes.chunks(size))
            {
                vertex[element.0 as usize..][..size].copy_from_slice(value);
            }
            if name == "POSITION" {
                points.extend(bytemuck::pod_collect_to_vec::<_, Vec3>(&values.bytes));
            }
        }
        Ok(count.unwrap_or(exported))
    }

    fn fill_indices(
        &mut self,
        primitive: &json::mesh::Primitive,
        exported: usize,
        vertex_count: usize,
        part: &mut ModelMeshPart,
        place: &str,
    ) -> Result<()> {
        let unfit = |fault: &str| reshaped(format!("the indices of {place} {fault}"));
        let number = part.index_buffer.unwrap_or(usize::MAX);
        let (Some(Value::IndexBuffer(buffer)), Some(accessor)) =
            (self.shared.get_mut(number), primitive.indices)
        else {
            return Err(unfit("are gone"));
        };
        let indices = self.document.elements(accessor.value(), place, None)?.integers();
        let indices = indices.filter(|it| it.iter().all(|&it| (it as usize) < vertex_count));
        let mut indices = indices.ok_or_else(|| unfit("are not all numbers of its vertices"))?;
        if part.primitive_count > 0 && primitive.mode == Valid(json::mesh::Mode::Triangles) {
            indices.as_chunks_mut::<3>().0.iter_mut().for_each(|it| it.swap(1, 2));
            part.primitive_count = indices.len() as u32 / 3;
        } else if part.primitive_count > 0 || indices.len() != exported {
            return Err(unfit("have another mode, or another number of lines or points"));
        }
        if let IndexBuffer::U16(short) = &**buffer
            && indices.iter().any(|&it| it > u16::MAX.into())
        {
            **buffer = IndexBuffer::U32(short.iter().map(|&it| it.into()).collect());
        }
        let mut len = buffer.index_count();
        if indices.len() != exported {
            let slot = self.moved.entry((number, accessor.value()));
            let start = len;
            len += if matches!(slot, Entry::Vacant(_)) { indices.len() } else { 0 };
            part.start_index = *slot.or_insert(start) as u32;
        }
        fn store<T: Copy + Default>(
            stored: &mut Vec<T>,
            len: usize,
            start: usize,
            indices: &[T],
        ) -> Option<()> {
            stored.resize(len, T::default());
            stored.get_mut(start..start + indices.len())?.copy_from_slice(indices);
            Some(())
        }
        let start = part.start_index as usize;
        match &mut **buffer {
            IndexBuffer::U16(stored) => {
                store(stored, len, start, &indices.iter().map(|&it| it as u16).collect::<Vec<_>>())
            }
            IndexBuffer::U32(stored) => store(stored, len, start, &indices),
        }
        .ok_or_else(|| unfit("overrun their buffer"))
    }
}
