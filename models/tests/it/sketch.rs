//! Writes small glTF files.

use serde_json::{Value, json};

use crate::drawn::Built;
use crate::workspace::Workspace;

pub const FLOAT: u32 = 5126;

#[derive(Clone)]
pub struct Sketch {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Sketch {
    /// One node with one mesh of these positions and no indices.
    pub fn of(positions: &[f32]) -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": {} }] }],
            "accessors": [],
            "bufferViews": [],
        });
        Self { json, binary: Vec::new() }.attribute("POSITION", "VEC3", positions)
    }

    /// A triangle that faces along Z.
    pub fn triangle() -> Self {
        Self::of(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0])
    }

    /// That triangle, with its positions as texture coordinates, and a material.
    pub fn textured(material: Value, image: &str) -> Self {
        Self::triangle()
            .attribute("TEXCOORD_0", "VEC2", &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0])
            .set("/meshes/0/primitives/0/material", 0)
            .set("/materials", json!([material]))
            .set("/textures", json!([{ "source": 0 }]))
            .set("/images", json!([{ "uri": image }]))
    }

    /// Sets a member of an object, by its JSON pointer.
    pub fn set(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let (object, key) = pointer.rsplit_once('/').unwrap();
        self.json.pointer_mut(object).unwrap()[key] = value.into();
        self
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(
        &mut self,
        component: u32,
        kind: &str,
        values: &[T],
    ) -> usize {
        let width = kind
            .strip_prefix("VEC")
            .map_or(if kind == "MAT4" { 16 } else { 1 }, |it| it.parse().unwrap());
        let view = self.view(bytemuck::cast_slice(values));
        self.push("accessors", json!({ "bufferView": view, "componentType": component, "type": kind, "count": values.len() / width }))
    }

    pub fn attribute(mut self, name: &str, kind: &str, values: &[f32]) -> Self {
        let accessor = self.accessor(FLOAT, kind, values);
        self.set(&format!("/meshes/0/primitives/0/attributes/{name}"), accessor)
    }

    pub fn indices(mut self, indices: &[u32]) -> Self {
        let accessor = self.accessor(5125, "SCALAR", indices);
        self.set("/meshes/0/primitives/0/indices", accessor)
    }

    /// Adds one set of joints and weights.
    pub fn influences(mut self, set: usize, joints: &[u16], weights: &[f32]) -> Self {
        let accessor = self.accessor(5123, "VEC4", joints);
        self.set(&format!("/meshes/0/primitives/0/attributes/JOINTS_{set}"), accessor).attribute(
            &format!("WEIGHTS_{set}"),
            "VEC4",
            weights,
        )
    }

    /// Adds a clip of one channel.
    pub fn clip(
        mut self,
        node: usize,
        path: &str,
        interpolation: &str,
        times: &[f32],
        values: &[f32],
    ) -> Self {
        let kind = match path {
            "rotation" => "VEC4",
            "weights" => "SCALAR",
            _ => "VEC3",
        };
        let sampler = json!({
            "input": self.accessor(FLOAT, "SCALAR", times),
            "output": self.accessor(FLOAT, kind, values),
            "interpolation": interpolation,
        });
        let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
        self.set(
            "/animations",
            json!([{ "name": "Move", "samplers": [sampler], "channels": [channel] }]),
        )
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
        }
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |it: usize| (it as u32).to_le_bytes();
        let header = [
            *b"glTF",
            word(2),
            word(28 + text.len() + self.binary.len()),
            word(text.len()),
            *b"JSON",
        ];
        [header.as_flattened(), &text, &word(self.binary.len()), b"BIN\0", &self.binary].concat()
    }

    /// A project that holds it as `m.glb`.
    pub fn workspace(&self) -> Workspace {
        Workspace::new().file("m.glb", self.glb())
    }

    #[track_caller]
    pub fn build(&self) -> Built {
        self.workspace().model("m.glb", json!({}))
    }
}
