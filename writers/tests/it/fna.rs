//! What we read and write, against what a real FNA makes of it.

use std::collections::HashMap;

use cna_formats::verify::{Severity, verify};
use cna_formats::xnb::{self, Container};
use cna_formats::{
    Compression, Header, Model, Numbered, SpriteFont, Target, TextureLayout, Value, Xnb,
};
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};

use crate::corpus;

/// FNA's recorded answer for each file of the corpus.
fn answers() -> HashMap<String, Json> {
    let text = std::fs::read_to_string(cna_testkit::shared("peers/fna-corpus.jsonl")).unwrap();
    let rows = text.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    rows.map(|row| (row["asset"].as_str().unwrap().to_owned(), row)).collect()
}

/// Level 0 as the probe gets it: OpenGL pads each row to four bytes, and the last rows do not fit.
fn read_back(layout: TextureLayout, pixels: &[u8]) -> Vec<u8> {
    if layout.format == cna_formats::SurfaceFormat::NormalizedByte4 {
        // OpenGL also clamps negative channels to zero.
        return pixels.iter().map(|&it| (it as i8).max(0) as u8).collect();
    }
    let rows = pixels.chunks(layout.format.level_len(layout.size[0], 1));
    let padded =
        rows.flat_map(|row| [row, &[0; 3][..row.len().next_multiple_of(4) - row.len()]].concat());
    padded.take(pixels.len()).collect()
}

fn texture<'a>(layout: TextureLayout, faces: impl IntoIterator<Item = &'a Vec<Vec<u8>>>) -> Json {
    let digest = faces
        .into_iter()
        .fold(Sha256::new(), |sha, levels| sha.chain_update(read_back(layout, &levels[0])));
    let [width, height, depth] = layout.size;
    json!({
        "width": width, "height": height, "depth": depth, "format": layout.format.name(), "levels": layout.level_count,
        // FNA's OpenGL driver cannot read compressed textures back.
        "sha256": (!layout.format.is_compressed()).then(|| format!("{:x}", digest.finalize())),
    })
}

/// `SpriteFont.MeasureString` of one line.
fn measure(font: &SpriteFont, text: &str) -> Option<Json> {
    let find = |character| font.glyphs.iter().find(|glyph| glyph.character == character);
    let (mut width, mut height) = (0.0, font.line_spacing);
    for (index, character) in text.chars().enumerate() {
        let glyph = find(character).or_else(|| find(font.default_character?))?;
        width += if index == 0 { glyph.kerning.x.abs() } else { font.spacing + glyph.kerning.x };
        width += glyph.kerning.y + glyph.kerning.z;
        height = height.max(glyph.cropping.height);
    }
    Some(json!({ "X": width, "Y": height }))
}

fn model(model: &Model, shared: &[Value]) -> Json {
    let bones = model.bones.iter().map(|bone| json!({ "name": bone.name, "parent": bone.parent }));
    let meshes = model.meshes.iter().map(|mesh| {
        let parts = mesh.parts.iter().map(|part| {
            let Value::VertexBuffer(vertices) = &shared[part.vertex_buffer.unwrap()] else { panic!("no vertices") };
            json!({
                "vertices": part.vertex_count, "primitives": part.primitive_count,
                "stride": vertices.declaration.stride, "effect": shared[part.effect.unwrap()].type_name(),
            })
        });
        let center = mesh.bounds.center;
        json!({
            "name": mesh.name, "bone": mesh.parent_bone, "parts": Json::from_iter(parts),
            "bounding_sphere": { "center": { "X": center.x, "Y": center.y, "Z": center.z }, "radius": mesh.bounds.radius },
        })
    });
    json!({ "bones": Json::from_iter(bones), "meshes": Json::from_iter(meshes) })
}

/// The probe's facts, worked out from what we read.
fn facts(xnb: &Xnb) -> Json {
    match &xnb.root {
        Value::Texture2D(it) => texture(it.layout(), [&it.levels]),
        Value::TextureCube(it) => texture(it.layout(), &it.faces),
        Value::SpriteFont(it) => json!({
            "glyphs": it.glyphs.len(), "line_spacing": it.line_spacing, "spacing": it.spacing,
            "default_char": it.default_character, "measure": measure(it, "Hello, World!"),
        }),
        Value::SoundEffect(it) => {
            let format = &it.format;
            let (channels, block) = (usize::from(format.channels), usize::from(format.block_align));
            let frames = match format.tag {
                2 => it.data.len() / block * (block / channels - 6) * 2,
                1 => it.data.len() * 8 / (channels * usize::from(format.bits_per_sample)),
                // FNA works out the length of no other codec.
                _ => 0,
            };
            json!({ "duration_ms": (frames as f64 * 1000.0 / f64::from(format.sample_rate)).round() })
        }
        // FNA takes the reader's number, 2, for the duration's first byte.
        Value::Song(it) => json!({ "duration_ms": it.duration_ms << 8 | 2 }),
        Value::Video(it) => json!({
            "duration_ms": it.duration_ms, "width": it.width, "height": it.height,
            "fps": it.frames_per_second, "soundtrack": it.soundtrack.name(),
        }),
        Value::Model(it) => model(it, &xnb.shared),
        other => panic!("no facts for {}", other.type_name()),
    }
}

/// Whether all of `ours` is in `theirs`, with numbers compared as the floats that they were.
fn agrees(ours: &Json, theirs: &Json) -> bool {
    match (ours, theirs) {
        (Json::Object(ours), _) => ours.iter().all(|(key, it)| agrees(it, &theirs[key])),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| agrees(a, b))
        }
        (Json::Number(a), Json::Number(b)) => {
            a.as_f64().unwrap() as f32 == b.as_f64().unwrap() as f32
        }
        _ => ours == theirs,
    }
}

#[test]
fn what_we_read_agrees_with_fna() {
    let answers = answers();
    let mut compared = 0;
    for (name, file) in corpus::files().iter().filter(|(name, _)| answers[name]["ok"] == true) {
        let xnb = xnb::read(file).unwrap();
        let (ours, theirs) = (facts(&xnb), &answers[name]);
        assert_eq!(theirs["type"], xnb.root.type_name(), "{name}");
        assert!(agrees(&ours, theirs), "{name}\n{ours}\n{theirs}");
        compared += 1;
    }
    assert_eq!(compared, 155);
}

#[test]
fn verify_refuses_what_fna_fails_to_load_and_nothing_else() {
    let answers = answers();
    for (name, file) in corpus::files() {
        let findings = verify(&file, Target::Fna).findings;
        // The probe has no game's types, and loads sounds without playing them.
        let stops_loading = findings.iter().any(|it| {
            it.code == "game-type"
                || (it.severity == Severity::Error && it.code != "unsupported-codec")
        });
        assert_eq!(answers[&name]["ok"], !stops_loading, "{name}: {findings:?}");
    }
}

#[test]
#[ignore = "needs FNA"]
fn fna_loads_the_recompressed_corpus_as_it_does_the_original() {
    let folder = tempfile::tempdir().unwrap();
    for part in ["pairs", "xnb"] {
        cna_testkit::copy_folder(&cna_testkit::corpus(part), &folder.path().join(part));
    }
    for (name, file) in corpus::files() {
        let container = Container::open(&file).unwrap();
        let header = Header { compression: Compression::Lzx, ..container.header };
        let mut sink = std::fs::File::create(folder.path().join(name)).unwrap();
        cna_writers::xnb::write_container(&Container { header, ..container }, &mut sink).unwrap();
    }
    // FNA fails on these three models, and may then crash when it collects their remains.
    std::fs::remove_dir_all(folder.path().join("xnb/xna/older-versions")).unwrap();
    let (answers, rows) = (answers(), cna_testkit::fna_probe(folder.path()));
    assert_eq!(rows.len(), answers.len() - 3);
    for row in rows {
        assert_eq!(row, answers[row["asset"].as_str().unwrap()]);
    }
}

#[test]
#[ignore = "needs FNA"]
fn fna_reads_exactly_the_bytes_of_types_that_the_corpus_lacks() {
    use cna_formats::*;
    let folder = tempfile::tempdir().unwrap();
    let effect = AlphaTestEffect {
        texture: ExternalReference::default(),
        alpha_function: CompareFunction::Greater,
        reference_alpha: 128,
        diffuse_color: Vector3::default(),
        alpha: 1.0,
        vertex_color_enabled: true,
    };
    let volume = Texture3D {
        format: SurfaceFormat::Color,
        width: 2,
        height: 1,
        depth: 2,
        levels: vec![vec![1; 16], vec![2; 4]],
    };
    let values =
        vec![effect.into(), volume.into(), ExternalReference("other".into()).into(), 7.into()];
    let root = Value::list(Items::Values(Type::Object, values));
    std::fs::write(folder.path().join("all.xnb"), crate::file_of(root, Compression::None)).unwrap();
    std::fs::write(folder.path().join("other.xnb"), crate::file_of("elsewhere", Compression::None))
        .unwrap();
    let row = cna_testkit::fna_probe(folder.path()).remove(0);
    let expected =
        json!([{}, { "width": 2, "height": 1, "depth": 2, "levels": 2 }, "elsewhere", 7]);
    assert!(agrees(&expected, &row["value"]), "{row}");
}
