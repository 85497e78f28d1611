//! Real models with their textures, and very large meshes.

use anyhow::Result;
use cna_testkit::{copy_folder, corpus, write_file};

use super::Row;
use crate::bench::{Bench, CONTENT, MGCB_OUTPUT, OUR_OUTPUT};
use crate::inputs::{self, MGCB_PROJECT};
use crate::race::Contender;
use crate::table::Line;

/// The models that MGCB cannot build: those of FBX 6, and the two with skins.
const BEYOND_MGCB: [&str; 4] = ["-6.0-", "-6.1-", "skinned-7.7", "Tiny"];

pub const ROWS: &[Row] = &[
    Row {
        name: "models",
        work: "17 FBX, X and OBJ models with their textures (MGCB builds 12 of them)",
        run: real_models,
    },
    Row {
        name: "glb-1m",
        work: "A GLB of a million vertices",
        run: |bench| terrain(bench, 1000, true),
    },
    Row {
        name: "glb-10m",
        work: "A GLB of ten million vertices",
        run: |bench| terrain(bench, 3163, false),
    },
];

fn real_models(bench: &Bench) -> Result<Vec<Line>> {
    // A folder named `obj` at the top would be ignored.
    copy_folder(&corpus("models"), &bench.path(CONTENT).join("Models"));
    let mut names = inputs::names_below(&bench.path(CONTENT));
    names.retain(|name| {
        [".fbx", ".x", ".obj"].iter().any(|it| name.ends_with(it))
            && !BEYOND_MGCB.iter().any(|it| name.contains(it))
    });
    inputs::list_for_mgcb(bench, &[], &names);
    bench.race(vec![
        bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT)),
        bench.mgcb(MGCB_PROJECT).target(10.0).cold(bench.path(MGCB_OUTPUT)),
    ])
}

fn terrain(bench: &Bench, side: u32, with_peer: bool) -> Result<Vec<Line>> {
    let glb = terrain_glb(side);
    let megabytes = (glb.len() as f64 / 1e6).round();
    write_file(bench.path(CONTENT).join("Terrain.glb"), glb);
    let mut contenders = vec![bench.build(CONTENT, &[]).cold(bench.path(OUR_OUTPUT))];
    // Assimp takes sixteen times the file's size in memory.
    if with_peer {
        let export = bench.command(
            "assimp",
            ["export", &format!("{CONTENT}/Terrain.glb"), "assimp/out.glb", "-fglb2"],
        );
        let assimp =
            Contender::commands("assimp export", vec![export]).only_if(bench.has("assimp"));
        contenders.push(assimp.target(2.0).cold(bench.path("assimp")));
    }
    let mut lines = bench.race(contenders)?;
    lines[0].limit_memory(4.0 * megabytes);
    Ok(lines)
}

/// Rolling ground of `side` by `side` vertices, with normals and texture coordinates.
fn terrain_glb(side: u32) -> Vec<u8> {
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    for vertex in 0..side * side {
        let (x, z) = ((vertex % side) as f32, (vertex / side) as f32);
        let (sine, cosine) = (0.05 * x + 0.03 * z).sin_cos();
        let floats = [x, 9.0 * sine, z, 0.6 * cosine, 0.8, 0.6 * sine, x / 64.0, z / 64.0];
        vertices.extend(floats.into_iter().flat_map(f32::to_le_bytes));
        if vertex % side + 1 < side && vertex / side + 1 < side {
            indices.extend(
                [0, side, 1, 1, side, side + 1]
                    .into_iter()
                    .flat_map(|it| (vertex + it).to_le_bytes()),
            );
        }
    }
    let attribute = |offset: u32, kind: &str| {
        format!(
            r#"{{"bufferView":0,"byteOffset":{offset},"componentType":5126,"type":"{kind}","count":{}}}"#,
            side * side
        )
    };
    let (first, second) = (vertices.len(), indices.len());
    let mut json = format!(
        r#"{{"asset":{{"version":"2.0"}},"scene":0,"scenes":[{{"nodes":[0]}}],"nodes":[{{"mesh":0}}],
"meshes":[{{"primitives":[{{"attributes":{{"POSITION":1,"NORMAL":2,"TEXCOORD_0":3}},"indices":0}}]}}],
"buffers":[{{"byteLength":{}}}],
"bufferViews":[{{"buffer":0,"byteLength":{first},"byteStride":32}},{{"buffer":0,"byteOffset":{first},"byteLength":{second}}}],
"accessors":[{{"bufferView":1,"componentType":5125,"type":"SCALAR","count":{}}},{}]}}"#,
        first + second,
        second / 4,
        [attribute(0, "VEC3"), attribute(12, "VEC3"), attribute(24, "VEC2")].join(","),
    )
    .into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |it: usize| (it as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + json.len() + first + second), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(first + second), b"BIN\0", &vertices, &indices].concat()
}
