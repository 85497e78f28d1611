//! Draco primitives and meshopt buffer views.

use cna_pipeline::Result;
use draco_core::{DecoderBuffer, Mesh, MeshDecoder, PointIndex};
use meshopt::ffi;
use serde_json::Value;

use super::{Document, invalid, number};

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];

/// At best, two bits stand for one byte of each of 256 vertices.
const MESHOPT_BEST_RATIO: usize = 1024;

/// A decoded Draco primitive.
pub(super) struct Draco<'a> {
    mesh: Mesh,
    /// Draco's number for each of glTF's attributes.
    numbers: &'a Value,
}

impl<'a> Draco<'a> {
    pub fn decode(document: &Document, extension: &'a Value, place: &str) -> Result<Option<Self>> {
        let Some(view) = number(&extension["bufferView"]) else {
            return Ok(None);
        };
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(document.view(view, place)?), &mut mesh)
            .map_err(|error| invalid(place, format!("has damaged {DRACO} data: {error}")))?;
        document.allowance.spend(mesh.num_faces(), 3, place)?;
        Ok(Some(Self { mesh, numbers: &extension["attributes"] }))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|it| it.0).collect()
    }

    /// The elements of an attribute, if it is compressed.
    pub fn attribute(
        &self,
        document: &Document,
        name: &str,
        accessor: usize,
        place: &str,
    ) -> Result<Option<Vec<u8>>> {
        let Some(id) = number(&self.numbers[name]) else {
            return Ok(None);
        };
        let unfit = || invalid(place, format!("does not match its {DRACO} data"));
        let attribute = self.mesh.attribute_by_unique_id(id as u32).ok_or_else(unfit)?;
        let json = document.root.accessors.get(accessor).ok_or_else(unfit)?;
        use gltf::json::validation::Checked::Valid;
        let (Valid(component), Valid(kind)) = (json.component_type, json.type_) else {
            return Err(unfit());
        };
        let size = component.0.size() * kind.multiplicity();
        if attribute.byte_stride() != size as i64 {
            return Err(unfit());
        }
        document.allowance.spend(self.mesh.num_points(), kind.multiplicity(), place)?;
        let mut bytes = Vec::with_capacity(self.mesh.num_points() * size);
        for point in 0..self.mesh.num_points() as u32 {
            let value = attribute.mapped_index(PointIndex(point)).0 as usize;
            bytes.extend_from_slice(
                attribute.buffer().data().chunks_exact(size).nth(value).ok_or_else(unfit)?,
            );
        }
        Ok(Some(bytes))
    }
}

#[allow(unsafe_code, reason = "the crate's safe decoders need the stride at compile time")]
pub(super) fn decode_meshopt(
    document: &Document,
    extension: &Value,
    place: &str,
) -> Result<Vec<u8>> {
    let fault = |what: &str| invalid(place, format!("has {what} in {}", MESHOPT[0]));
    let field = |name: &str| number(&extension[name]).ok_or_else(|| fault(&format!("no {name}")));
    let (count, stride) = (field("count")?, field("byteStride")?);
    let offset = extension["byteOffset"].as_u64().unwrap_or(0);
    let input = document.span(field("buffer")?, offset, field("byteLength")? as u64, place)?;
    let mode = extension["mode"].as_str().unwrap_or_default();
    let decode = match (mode, stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(fault("a mode that does not suit its byteStride or count")),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> =
        match (mode, extension["filter"].as_str(), stride) {
            (_, None | Some("NONE"), _) => None,
            ("ATTRIBUTES", Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
            ("ATTRIBUTES", Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
            ("ATTRIBUTES", Some("EXPONENTIAL"), _) => Some(ffi::meshopt_decodeFilterExp),
            ("ATTRIBUTES", Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
            _ => return Err(fault("a filter that does not suit its mode or byteStride")),
        };
    if count.saturating_mul(stride) / MESHOPT_BEST_RATIO > input.len() {
        return Err(fault("a count that its data cannot hold"));
    }
    document.allowance.spend(count, stride.div_ceil(4), place)?;
    let mut words = vec![0_u32; (count * stride).div_ceil(4)];
    let output = words.as_mut_ptr().cast();
    // SAFETY: `output` is aligned and has room for `count` elements of `stride` bytes; the matches
    // above allow only the counts and strides that each function takes; and the decoders check
    // their input against its length.
    unsafe {
        if decode(output, count, stride, input.as_ptr(), input.len()) != 0 {
            return Err(fault("damaged data"));
        }
        if let Some(filter) = filter {
            filter(output, count, stride);
        }
    }
    Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
}
