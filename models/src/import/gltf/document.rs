//! A glTF file's JSON, and the bytes of its buffer views.

use std::borrow::Cow;
use std::cell::OnceCell;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT;
use cna_pipeline::{Diagnostic, Result, Text, Utf8PathBuf};
use gltf::json::Root;
use serde_json::Value;

use super::{compression, invalid, item};
use crate::import::files::Files;
use crate::import::{Allowance, damaged};

/// The bytes of a GLB file's header, and of a chunk's.
const HEADER_LEN: usize = 12;
const CHUNK_HEADER_LEN: usize = 8;

pub(crate) struct Document<'a> {
    pub root: Root,
    /// How many attributes of morph targets `root` has no field for.
    pub other_morph_attributes: usize,
    /// Whether another program made it of the asset's source, so that its bytes are in no file.
    pub is_converted: bool,
    pub allowance: Allowance,
    buffers: Vec<Buffer<'a>>,
    decompressed: Vec<OnceCell<Vec<u8>>>,
}

#[derive(Default)]
struct Buffer<'a> {
    bytes: Cow<'a, [u8]>,
    /// The file that holds the bytes as they are, and their offset there.
    home: Option<(Utf8PathBuf, usize)>,
}

/// The value of one extension of a glTF object; null if it has none.
macro_rules! extension {
    ($object:expr, $name:expr) => {
        $object
            .extensions
            .as_ref()
            .and_then(|it| it.others.get($name))
            .unwrap_or(&serde_json::Value::Null)
    };
}
pub(super) use extension;

impl<'a> Document<'a> {
    /// Parses the asset's source, and reads its buffers.
    pub fn open(file: &'a [u8], files: &mut Files) -> Result<Self> {
        let (mut document, chunk) = Self::parse(file, files)?;
        for index in 0..document.root.buffers.len() {
            document.load_buffer(index, chunk, files)?;
        }
        Ok(document)
    }

    pub fn converted(glb: &'a [u8], files: &mut Files) -> Result<Self> {
        Ok(Self { is_converted: true, ..Self::open(glb, files)? })
    }

    /// Parses the source, and reads only the buffers that are inside it.
    pub fn open_alone(file: &'a [u8], files: &mut Files) -> Result<Self> {
        let (mut document, chunk) = Self::parse(file, files)?;
        for index in 0..document.root.buffers.len() {
            if document.root.buffers[index].uri.as_deref().is_none_or(is_data_uri) {
                document.load_buffer(index, chunk, files)?;
            }
        }
        Ok(document)
    }

    fn parse(file: &'a [u8], files: &Files) -> Result<(Self, Option<Chunk<'a>>)> {
        let (json, chunk) = split(file)?;
        let is_binary = file.starts_with(b"glTF");
        let text =
            Text::decode(files.context.source_path(), json).map_err(|error| match is_binary {
                true => damaged("its JSON chunk is not text"),
                false => error,
            })?;
        let (root, other_morph_attributes) = parse_json(&text, is_binary)?;
        let document = Self {
            buffers: root.buffers.iter().map(|_| Buffer::default()).collect(),
            decompressed: vec![OnceCell::new(); root.buffer_views.len()],
            root,
            other_morph_attributes,
            is_converted: false,
            allowance: Allowance::default(),
        };
        Ok((document, chunk))
    }

    fn load_buffer(
        &mut self,
        index: usize,
        chunk: Option<Chunk<'a>>,
        files: &mut Files,
    ) -> Result<()> {
        let (json, place) = (&self.root.buffers[index], format!("buffers[{index}]"));
        let is_fallback =
            compression::MESHOPT.iter().any(|name| extension!(json, *name)["fallback"] == true);
        let buffer = match (&json.uri, chunk) {
            _ if is_fallback => return Ok(()),
            (Some(uri), _) if is_data_uri(uri) => {
                Buffer { bytes: decode_data_uri(uri, &place)?.into(), home: None }
            }
            (Some(uri), _) => {
                let file = files.exactly(&decode_path(uri), &format!("{place}.uri"))?;
                Buffer { bytes: files.context.read(&file)?.into(), home: Some((file, 0)) }
            }
            (None, Some((offset, bytes))) if index == 0 => Buffer {
                bytes: bytes.into(),
                home: Some((files.context.source_path().into(), offset)),
            },
            // Only compressed views may use it; any other overruns it.
            (None, _) => return Ok(()),
        };
        if (buffer.bytes.len() as u64) < json.byte_length.0 {
            let (found, wanted) = (buffer.bytes.len(), json.byte_length.0);
            return Err(invalid(
                place,
                format!("has {found} bytes, but its byteLength is {wanted}"),
            ));
        }
        self.buffers[index] = buffer;
        Ok(())
    }

    /// The bytes of a buffer view, decompressed.
    pub fn view(&self, index: usize, place: &str) -> Result<&[u8]> {
        let view = item(&self.root.buffer_views, index, place, "bufferViews")?;
        if let Some(bytes) = self.decompressed[index].get() {
            return Ok(bytes);
        }
        let place = format!("bufferViews[{index}]");
        let mut extensions = compression::MESHOPT.iter().map(|name| extension!(view, *name));
        if let Some(meshopt) = extensions.find(|it| !it.is_null()) {
            let bytes = compression::decode_meshopt(self, meshopt, &place)?;
            return Ok(self.decompressed[index].get_or_init(|| bytes));
        }
        let offset = view.byte_offset.map_or(0, |it| it.0);
        self.span(view.buffer.value(), offset, view.byte_length.0, &place)
    }

    pub fn span(&self, buffer: usize, offset: u64, len: u64, place: &str) -> Result<&[u8]> {
        let bytes = &item(&self.buffers, buffer, place, "buffers")?.bytes;
        let size = self.root.buffers[buffer].byte_length.0.min(bytes.len() as u64);
        match offset.checked_add(len).filter(|&end| end <= size) {
            Some(end) => Ok(&bytes[offset as usize..end as usize]),
            None => Err(invalid(
                place,
                format!("has {len} bytes at offset {offset}, past the {size} of buffers[{buffer}]"),
            )),
        }
    }

    /// Room for elements that the file counts but does not store. Real ones go with stored data,
    /// so a count far beyond the buffers is damage.
    pub fn zeros(&self, count: usize, size: usize, place: &str) -> Result<Vec<u8>> {
        /// The elements that need no buffers at all.
        const UNBACKED: usize = 1 << 22;
        self.allowance.spend(count, size.div_ceil(4), place)?;
        let stored: usize = self.buffers.iter().map(|it| it.bytes.len()).sum();
        if count > UNBACKED.max(stored) {
            let fault = format!("has {count} elements, but the buffers have only {stored} bytes");
            return Err(invalid(place, fault));
        }
        Ok(vec![0; count * size])
    }

    /// The file that holds a valid view's bytes as they are, and their offset there.
    pub fn home_of_view(&self, index: usize) -> Option<(&Utf8PathBuf, u64)> {
        let view = &self.root.buffer_views[index];
        let is_plain = !self.is_converted && self.decompressed[index].get().is_none();
        let (file, start) =
            self.buffers.get(view.buffer.value())?.home.as_ref().filter(|_| is_plain)?;
        Some((file, *start as u64 + view.byte_offset.map_or(0, |it| it.0)))
    }
}

/// A GLB file's binary chunk: its offset and its bytes.
type Chunk<'a> = (usize, &'a [u8]);

fn split(file: &[u8]) -> Result<(&[u8], Option<Chunk<'_>>)> {
    if !file.starts_with(b"glTF") {
        return Ok((file, None));
    }
    let word = |at: usize| {
        let bytes = file.get(at..).and_then(<[u8]>::first_chunk);
        bytes.map(|it| u32::from_le_bytes(*it) as usize)
    };
    if word(4) == Some(1) {
        return Err(wrong_version("1.0"));
    }
    // The `gltf` crate trusts this length, and insists that only known chunks follow the JSON.
    let Some(total) = word(8).filter(|&it| it <= file.len()) else {
        return Err(damaged(format!("the GLB file is cut short at {} bytes", file.len())));
    };
    let chunk = |at: usize, kind: &[u8]| {
        let start = at + CHUNK_HEADER_LEN;
        let header = file[..total].get(at..start).filter(|it| it.ends_with(kind));
        let bytes = header.map(|_| file[..total][start..].get(..word(at)?));
        match bytes {
            Some(None) => Err(damaged(format!("the GLB chunk at offset {at} overruns the file"))),
            found => Ok(found.flatten().map(|bytes| (start, bytes))),
        }
    };
    let (start, json) =
        chunk(HEADER_LEN, b"JSON")?.ok_or_else(|| damaged("the GLB file has no JSON chunk"))?;
    let padding = json.iter().rev().take_while(|&&byte| byte == 0).count();
    Ok((&json[..json.len() - padding], chunk(start + json.len(), b"BIN\0")?))
}

fn parse_json(text: &Text, is_binary: bool) -> Result<(Root, usize)> {
    let explain = |error: serde_json::Error| {
        let diagnostic = damaged(format!("its JSON is not glTF: {error}"));
        if is_binary || error.line() == 0 {
            return diagnostic;
        }
        diagnostic.at(&text.span_at(error.line(), error.column()))
    };
    let strict = serde_json::from_str::<Root>(text);
    let primitives = strict.iter().flat_map(|it| &it.meshes).flat_map(|it| &it.primitives);
    let has_targets = primitives.into_iter().any(|it| it.targets.is_some());
    let strict = match strict {
        Ok(root) if !has_targets => return check_version(root).map(|root| (root, 0)),
        other => other,
    };
    let mut loose: Value = serde_json::from_str(text).map_err(explain)?;
    let targets = each(&mut loose, "meshes")
        .flat_map(|it| each(it, "primitives"))
        .flat_map(|it| each(it, "targets"));
    let names = targets.filter_map(|it| it.as_object()).flat_map(|it| it.keys());
    let others =
        names.filter(|it| !["POSITION", "NORMAL", "TANGENT"].contains(&it.as_str())).count();
    let root = match strict {
        Ok(root) => root,
        Err(error) => {
            if let Some(version) =
                loose["asset"]["version"].as_str().filter(|it| !it.starts_with("2."))
            {
                return Err(wrong_version(version));
            }
            // The specification allows these, but the `gltf` crate does not.
            for scene in each(&mut loose, "scenes").filter_map(Value::as_object_mut) {
                scene.entry("nodes").or_insert(Value::Array(Vec::new()));
            }
            for animation in each(&mut loose, "animations") {
                if let Some(Value::Array(channels)) = animation.get_mut("channels") {
                    channels.retain(|it| !it["target"]["node"].is_null());
                }
            }
            serde_json::from_value(loose).map_err(|_| explain(error))?
        }
    };
    Ok((check_version(root)?, others))
}

fn each<'v>(object: &'v mut Value, key: &str) -> impl Iterator<Item = &'v mut Value> + use<'v> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn check_version(root: Root) -> Result<Root> {
    match (&root.asset.version, &root.asset.min_version) {
        (version, _) if !version.starts_with("2.") => Err(wrong_version(version)),
        (_, Some(least)) if least != "2.0" => Err(wrong_version(least)),
        _ => Ok(root),
    }
}

fn wrong_version(version: &str) -> Diagnostic {
    Diagnostic::error("model-unsupported", format!("the file needs a reader of glTF {version}"))
        .with_help("export it as glTF 2.0")
}

pub(super) fn is_data_uri(uri: &str) -> bool {
    uri.get(..5).is_some_and(|it| it.eq_ignore_ascii_case("data:"))
}

pub(super) fn decode_data_uri(uri: &str, place: &str) -> Result<Vec<u8>> {
    let (kind, data) =
        uri.split_once(',').ok_or_else(|| invalid(place, "has a data URI without data"))?;
    if !kind.ends_with(";base64") {
        return Ok(percent_encoding::percent_decode_str(data).collect());
    }
    let decoded = STANDARD_PAD_INDIFFERENT.decode(data);
    decoded.map_err(|error| invalid(place, format!("has a data URI that is not base64: {error}")))
}

pub(super) fn decode_path(uri: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(uri).decode_utf8_lossy()
}
