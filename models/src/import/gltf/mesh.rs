//! Meshes and their primitives.

use cna_pipeline::Result;
use glam::Vec3;
use gltf::json::mesh::{self, Mode, Semantic};
use gltf::json::validation::Checked::{Invalid, Valid};
use serde_json::Value;

use super::compression::{DRACO, Draco};
use super::document::extension;
use super::{Document, invalid, item, list, name_of, number};
use crate::scene::{Geometry, Loss, Losses, Mesh, Primitive, Scene, Usage};
use crate::tags::Topology;

const VARIANTS: &str = "KHR_materials_variants";

pub(super) fn read(document: &Document, scene: &mut Scene) -> Result<()> {
    scene.variants =
        list(&extension!(document.root, VARIANTS)["variants"]).iter().map(name_of).collect();
    let others = document.other_morph_attributes;
    scene.losses.count(Loss::Attribute, "morphed colours or texture coordinates", others);
    for (index, json) in document.root.meshes.iter().enumerate() {
        let mut mesh = Mesh { name: json.name.clone(), ..Mesh::default() };
        for (number, primitive) in json.primitives.iter().enumerate() {
            let place = format!("meshes[{index}].primitives[{number}]");
            mesh.primitives.push(read_primitive(document, primitive, &place, scene)?);
        }
        let targets = json.primitives.iter().flat_map(|it| &it.targets).map(Vec::len).max();
        mesh.weights = json.weights.clone().unwrap_or_default();
        mesh.weights.resize(targets.unwrap_or(0), 0.0);
        let extras =
            json.extras.as_ref().and_then(|it| serde_json::from_str::<Value>(it.get()).ok());
        let names = extras.iter().flat_map(|it| list(&it["targetNames"])).take(mesh.weights.len());
        mesh.target_names = names.map(|it| it.as_str().unwrap_or_default().into()).collect();
        scene.meshes.push(mesh);
    }
    Ok(())
}

fn read_primitive(
    document: &Document,
    json: &mesh::Primitive,
    place: &str,
    scene: &mut Scene,
) -> Result<Primitive> {
    let material = |index: usize| item(&scene.materials, index, place, "materials").map(|_| index);
    let mut variants = Vec::new();
    for mapping in list(&extension!(json, VARIANTS)["mappings"]) {
        let material = material(number(&mapping["material"]).unwrap_or(usize::MAX))?;
        for variant in list(&mapping["variants"]).iter().filter_map(number) {
            item(&scene.variants, variant, place, "variants")?;
            variants.push((variant, material));
        }
    }
    let material = json.material.map(|it| material(it.value())).transpose()?;
    let draco = Draco::decode(document, extension!(json, DRACO), place)?;
    let mut reader = Reader { document, json, place, draco, vertex_count: None };
    let mut geometry = reader.vertices(&mut scene.losses)?;
    reader.targets(&mut geometry)?;
    let Valid(mode) = json.mode else {
        return Err(invalid(place, "has an unknown mode"));
    };
    let indices = reader.indices(geometry.vertex_count())?;
    // Draco gives a list even of a strip.
    let mode = if reader.draco.is_some() { Mode::Triangles } else { mode };
    (geometry.topology, geometry.indices) = as_list(mode, indices);
    let spare = geometry.indices.len() % geometry.topology.corners();
    geometry.indices.truncate(geometry.indices.len() - spare);
    scene.losses.count(Loss::Incomplete, "", spare);
    Ok(Primitive { geometry, material, variants })
}

struct Reader<'a> {
    document: &'a Document<'a>,
    json: &'a mesh::Primitive,
    place: &'a str,
    draco: Option<Draco<'a>>,
    vertex_count: Option<usize>,
}

impl Reader<'_> {
    fn values(
        &mut self,
        name: &str,
        accessor: usize,
        widths: &[usize],
    ) -> Result<(Vec<f32>, usize)> {
        let place = &format!("{}.{name}", self.place);
        let decoded = match (&self.draco, name.strip_prefix("attributes.")) {
            (Some(draco), Some(name)) => draco.attribute(self.document, name, accessor, place)?,
            _ => None,
        };
        let (values, width) = self.document.floats(accessor, widths, place, decoded)?;
        let count = values.len() / width;
        match *self.vertex_count.get_or_insert(count) {
            expected if expected == count => Ok((values, width)),
            expected => {
                Err(invalid(place, format!("has {count} elements, but POSITION has {expected}")))
            }
        }
    }

    fn attribute(
        &mut self,
        semantic: Semantic,
        widths: &[usize],
    ) -> Result<Option<(Vec<f32>, usize)>> {
        let name = format!("attributes.{}", semantic.to_string());
        let accessor = self.json.attributes.get(&Valid(semantic));
        accessor.map(|it| self.values(&name, it.value(), widths)).transpose()
    }

    fn vertices(&mut self, losses: &mut Losses) -> Result<Geometry> {
        let mut geometry = Geometry::default();
        let positions = self.attribute(Semantic::Positions, &[3])?;
        geometry.set(
            Usage::Position,
            positions.ok_or_else(|| invalid(self.place, "has no POSITION"))?.0,
        );
        if let Some((normals, _)) = self.attribute(Semantic::Normals, &[3])? {
            geometry.set(Usage::Normal, normals);
        }
        let (mut joints, mut weights) = (Vec::new(), Vec::new());
        for semantic in self.json.attributes.keys() {
            match semantic {
                Valid(Semantic::TexCoords(set)) => {
                    // Assimp keeps the third coordinate that some formats have.
                    let widths: &[_] = if self.document.is_converted { &[2, 3] } else { &[2] };
                    let (mut values, width) =
                        self.attribute(Semantic::TexCoords(*set), widths)?.unwrap_or_default();
                    if width == 3 {
                        values =
                            values.as_chunks().0.iter().flat_map(|&[u, v, _]| [u, v]).collect();
                    }
                    geometry.set(Usage::TexCoord(*set as usize), values);
                }
                Valid(Semantic::Colors(set)) => {
                    let (mut values, width) =
                        self.attribute(Semantic::Colors(*set), &[4, 3])?.unwrap_or_default();
                    if width == 3 {
                        values = values
                            .as_chunks()
                            .0
                            .iter()
                            .flat_map(|&[r, g, b]| [r, g, b, 1.0])
                            .collect();
                    }
                    geometry.set(Usage::Color(*set as usize), values);
                }
                Valid(Semantic::Joints(set)) => {
                    let place = self.place;
                    let lacking =
                        || invalid(place, format!("has JOINTS_{set} but no WEIGHTS_{set}"));
                    weights.push(
                        self.attribute(Semantic::Weights(*set), &[4])?.ok_or_else(lacking)?.0,
                    );
                    joints
                        .push(self.attribute(Semantic::Joints(*set), &[4])?.unwrap_or_default().0);
                }
                Valid(Semantic::Extras(name)) => losses.add(Loss::Attribute, &format!("_{name}")),
                Invalid => losses.add(Loss::Attribute, "one with a name that glTF does not define"),
                Valid(_) => {}
            }
        }
        // The specification has tangents ignored where there are no normals.
        if geometry.has(Usage::Normal)
            && let Some((values, _)) = self.attribute(Semantic::Tangents, &[4])?
        {
            let frames = values.as_chunks().0.iter().zip(geometry.vectors(Usage::Normal));
            let (tangents, binormals) = frames
                .map(|(&[x, y, z, sign], normal)| {
                    (Vec3::new(x, y, z), normal.cross(Vec3::new(x, y, z)) * sign)
                })
                .unzip();
            geometry.set_vectors(Usage::Tangent, tangents);
            geometry.set_vectors(Usage::Binormal, binormals);
        }
        if !joints.is_empty() {
            let influences = |vertex: usize, listed: &mut Vec<_>| {
                for (joints, weights) in joints.iter().zip(&weights) {
                    listed.extend(
                        (vertex * 4..vertex * 4 + 4).map(|at| (joints[at] as u32, weights[at])),
                    );
                }
            };
            geometry.set_influences(influences, || 0, losses);
        }
        Ok(geometry)
    }

    fn targets(&mut self, geometry: &mut Geometry) -> Result<()> {
        for (index, target) in self.json.targets.iter().flatten().enumerate() {
            for (name, accessor, base, usage) in [
                ("POSITION", target.positions, Usage::Position, Usage::MorphPosition(index)),
                ("NORMAL", target.normals, Usage::Normal, Usage::MorphNormal(index)),
                ("TANGENT", target.tangents, Usage::Tangent, Usage::MorphTangent(index)),
            ] {
                if let Some(accessor) = accessor.filter(|_| geometry.has(base)) {
                    let name = format!("targets[{index}].{name}");
                    geometry.set(usage, self.values(&name, accessor.value(), &[3])?.0);
                }
            }
        }
        Ok(())
    }

    fn indices(&self, vertex_count: usize) -> Result<Vec<u32>> {
        let place = &format!("{}.indices", self.place);
        let (indices, restart) = match (&self.draco, self.json.indices) {
            (Some(draco), _) => (draco.indices(), u32::MAX),
            (None, None) => return Ok((0..vertex_count as u32).collect()),
            (None, Some(accessor)) => {
                let elements = self.document.elements(accessor.value(), place, None)?;
                let indices = elements.integers().filter(|_| elements.width == 1);
                let indices = indices.ok_or_else(|| invalid(place, "are not unsigned integers"))?;
                (indices, u32::MAX >> (32 - 8 * elements.component.size()))
            }
        };
        let most = indices.iter().copied().max().unwrap_or(0);
        let Some(at) = (most == restart || most as usize >= vertex_count)
            .then(|| indices.iter().position(|&it| it == most))
            .flatten()
        else {
            return Ok(indices);
        };
        Err(invalid(
            place,
            match most == restart {
                true => format!("have {most} at position {at}, which would restart the primitive"),
                false => {
                    format!("have {most} at position {at}, but there are {vertex_count} vertices")
                }
            },
        ))
    }
}

fn as_list(mode: Mode, mut indices: Vec<u32>) -> (Topology, Vec<u32>) {
    match mode {
        Mode::Points => (Topology::Points, indices),
        Mode::Lines => (Topology::Lines, indices),
        Mode::Triangles => (Topology::Triangles, indices),
        Mode::LineStrip | Mode::LineLoop => {
            if mode == Mode::LineLoop && indices.len() > 1 {
                indices.push(indices[0]);
            }
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        Mode::TriangleStrip => {
            let triangles = indices.windows(3).enumerate();
            let list = triangles.flat_map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]);
            (Topology::Triangles, list.collect())
        }
        Mode::TriangleFan => {
            let list = indices.windows(2).skip(1).flat_map(|it| [it[0], it[1], indices[0]]);
            (Topology::Triangles, list.collect())
        }
    }
}
