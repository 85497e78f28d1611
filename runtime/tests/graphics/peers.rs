//! Our pictures beside FNA's, and Microsoft's effect binaries on both renderers.

use std::path::{Path, PathBuf};

use cna_testkit::{corpus, files_below, fna_program, fna_render, repository, shared, write_file};

use crate::random;
use crate::rig::*;

#[test]
#[ignore = "needs CNA_FNA and CNA_FNA_RUN"]
fn random_scenes_look_as_fna_draws_them() -> Outcome {
    let folder = tempfile::tempdir()?;
    let seeds = 100..140;
    for seed in seeds.clone() {
        let mut bytes = random::SIZE.to_le_bytes().to_vec();
        (0..7).for_each(|level| bytes.extend(bytemuck::cast_slice(&random::texels(level))));
        for layers in random::scene(seed) {
            bytes.push(layers.len() as u8);
            for layer in layers {
                bytes.extend(
                    layer.states.into_iter().chain([layer.vertices.len()]).map(|it| it as u8),
                );
                bytes.extend(layer.vertices.bytes());
            }
        }
        write_file(folder.path().join(format!("{seed}.scene")), bytes);
    }
    let mut fna =
        fna_program(&repository().join("runtime/tests/graphics/Scenes.cs"), folder.path());
    let output = fna.arg(folder.path()).output()?;
    assert!(output.status.success(), "{output:?}");
    for device in KINDS.map(device) {
        for seed in seeds.clone() {
            let theirs = Picture::open(&folder.path().join(format!("{seed}.png")));
            random::assert_alike(&random::draw(&device, &random::scene(seed))?, &theirs, seed);
        }
    }
    Ok(())
}

fn has_normals(model: &Model) -> bool {
    let mut parts = model.meshes.iter().flat_map(|mesh| &mesh.mesh_parts);
    parts.all(|it| {
        it.vertex_buffer
            .declaration()
            .elements
            .iter()
            .any(|it| it.usage == VertexElementUsage::Normal)
    })
}

/// FNA does not filter across a cube's edges, and we do. Each level of this copy is enlarged by
/// itself, so that with the matching level bias there is next to nothing at an edge to filter.
fn with_seams(device: &GraphicsDevice, cube: &TextureCube) -> graphics::Result<TextureCube> {
    const DOUBLINGS: u32 = 4;
    let copy = TextureCube::new(device, cube.size() << DOUBLINGS, true, cube.format())?;
    for face in CubeMapFace::ALL {
        for level in 0..copy.level_count() {
            let source = level.min(cube.level_count() - 1);
            let width = cube.size() >> source;
            let mut pixels = vec![[0; 4]; width.pow(2) as usize];
            cube.get_data(face, source, None, &mut pixels)?;
            let enlarged = Picture { width, pixels }.resized([copy.size() >> level; 2]);
            copy.set_data(face, level, None, &enlarged.pixels)?;
        }
    }
    let mip_map_level_of_detail_bias = -(DOUBLINGS as f32);
    let sampler = SamplerState { mip_map_level_of_detail_bias, ..SamplerState::LINEAR_WRAP };
    device.set_sampler_state(1, sampler).map(|()| copy)
}

/// Draws a model as the probe does, with FNA's pixel centres.
fn draw_model(device: &GraphicsDevice, model: &Model) -> graphics::Result<()> {
    let BoundingSphere { center, radius } = model.bounding_sphere().unwrap();
    let angle = std::f32::consts::FRAC_PI_4;
    let distance = radius / (angle / 2.0).sin();
    let view =
        matrix::look_at(center + vec3(1.0, 0.75, 1.5).normalize() * distance, center, Vector3::Y);
    let projection = Matrix::from_translation(vec3(-1.0, 1.0, 0.0) / 256.0)
        * matrix::perspective_field_of_view(
            angle,
            1.0,
            distance - 1.5 * radius,
            distance + 1.5 * radius,
        );
    let mut last_texture = None;
    for effect in model.effects() {
        let mut material = effect.lock();
        material.set_lights(Lights::DEFAULT_RIG);
        // Where a part has no texture, FNA leaves that of the part before it. Ours is black.
        if let Material::EnvironmentMap(effect) = &mut *material {
            effect.texture = effect.texture.take().or(last_texture);
            last_texture = effect.texture.clone();
            let cube = effect.environment_map.as_ref().expect("the corpus's have one");
            effect.environment_map = Some(with_seams(device, cube)?);
        }
    }
    model.draw(device, Matrices { view, projection, ..Default::default() })
}

fn draw_text(device: &GraphicsDevice, font: &SpriteFont) -> graphics::Result<()> {
    let mut text = String::from("Hello, World!\nThe quick brown\nfox 0123456789");
    text.retain(|it| it == '\n' || font.glyph(it).is_some());
    let mut batch = SpriteBatch::new(device)?;
    let mut sprites = batch.begin();
    sprites.draw_string(font, &text, vec2(8.0, 8.0));
    sprites.end()
}

#[test]
#[ignore = "needs CNA_FNA_PROBE"]
fn the_corpus_looks_as_fna_draws_it() -> Outcome {
    let (folder, mut compared) = (tempfile::tempdir()?, 0);
    'assets: for line in std::fs::read_to_string(shared("peers/fna-corpus.jsonl"))?.lines() {
        let row: serde_json::Value = serde_json::from_str(line)?;
        let (Some(kind @ ("Model" | "SpriteFont")), Some(file)) =
            (row["type"].as_str(), row["asset"].as_str())
        else {
            continue;
        };
        let png = folder.path().join("fna.png");
        fna_render(&corpus(""), Path::new(file), &png);
        let theirs = Picture::open(&png);
        for renderer in KINDS {
            let device = GraphicsDevice::new(renderer, PresentationParameters::new(256, 256))?;
            let (content, name) = (
                ContentManager::new(corpus(""))?.with(device.clone()),
                file.trim_end_matches(".xnb"),
            );
            device.clear(Color::CORNFLOWER_BLUE)?;
            match kind {
                // FNA lights what has no normals with whatever OpenGL supplies. XNA refuses, as we do.
                "Model" if !has_normals(&content.load(name)?.get()) => continue 'assets,
                "Model" => draw_model(&device, &content.load(name)?.get())?,
                _ => draw_text(&device, &content.load(name)?.get())?,
            }
            let ours = picture(&device);
            let (drawn, apart) = (theirs.drawn(), ours.pixels_apart(&theirs, 4));
            assert!(drawn > 100 && apart < drawn / 100, "{file} on {renderer}: {apart} of {drawn}");
        }
        compared += 1;
    }
    assert!(compared > 30, "only {compared}");
    Ok(())
}

/// Every effect binary below `CNA_EFFECTS` that was compiled for Windows.
fn windows_binaries() -> Vec<(PathBuf, Vec<u8>)> {
    use cna::formats::{self, EffectKind};
    let root = cna_testkit::Peer::Effects.path();
    let binary = |path: PathBuf| {
        let file = std::fs::read(&path).unwrap();
        let binary = match file.get(..4)? {
            b"XNBx" => return None,
            [b'X', b'N', b'B', _] => {
                formats::Effect::try_from(formats::xnb::read(&file).unwrap().root).ok()?.bytecode
            }
            _ => file,
        };
        matches!(EffectKind::of(&binary), EffectKind::Xna | EffectKind::Direct3D9)
            .then_some((path, binary))
    };
    files_below(Path::new(&root)).into_iter().filter_map(binary).collect()
}

/// Gives seeded values to the numbers that a game is expected to set.
fn fill_zeros(effect: &Effect, seed: u64) -> graphics::Result<()> {
    let mut random = fastrand::Rng::with_seed(seed);
    for Parameter { declaration: it, .. } in &effect.reflect().parameters {
        let is_plain = matches!(it.class, ParameterClass::Scalar | ParameterClass::Vector);
        if is_plain
            && it.kind == ParameterKind::Float
            && effect.get_array::<f32>(&it.name)?.iter().all(|it| *it == 0.0)
        {
            let scale =
                if seed == 0 { 1.0 } else { [0.1, 1.0, 1.0, 10.0, 100.0][random.usize(..5)] };
            let values: Vec<_> =
                (0..it.component_count()).map(|_| scale * (0.1 + 0.8 * random.f32())).collect();
            effect.set(&it.name, &values[..])?;
        }
    }
    Ok(())
}

/// These turn a filtered texel or a sine into a place or a large number, which magnifies the last
/// bit that renderers may differ in. Only their average colour is compared.
const CHAOTIC: &[&str] =
    &["CrystalRefraction", "DistortSprite", "GluttonyTrail", "Neurysm", "Noise", "ThinkerBody"];

fn average(picture: &Picture) -> Vector4 {
    picture.pixels.iter().map(|it| Color::from(*it).to_vector4()).sum::<Vector4>()
        / picture.pixels.len() as f32
}

#[test]
#[ignore = "needs CNA_EFFECTS"]
fn microsofts_binaries_draw_alike_on_both() -> Outcome {
    let [software, gpu] = KINDS.map(device);
    let (binaries, mut faults, mut blank) = (windows_binaries(), Vec::new(), Vec::new());
    assert!(binaries.len() > 200, "only {}", binaries.len());
    for (path, binary) in &binaries {
        let (name, mut is_shown) = (path.file_stem().unwrap().to_string_lossy(), false);
        for technique in 0..Effect::new(&software, binary)?.reflect().techniques.len() {
            let draw = |device: &GraphicsDevice, seed| {
                device.reset(PresentationParameters::new(64, 64))?;
                let effect = Effect::new(device, binary)?;
                effect.set_technique_index(technique)?;
                fill_zeros(&effect, seed)?;
                preview::draw_effect(device, &effect, 0.4).map(|()| picture(device))
            };
            let seed = (0..30).find(|&seed| draw(&software, seed).is_ok_and(|it| it.drawn() > 40));
            let (ours, theirs) =
                (draw(&software, seed.unwrap_or(0))?, draw(&gpu, seed.unwrap_or(0))?);
            let is_alike = match CHAOTIC.contains(&&*name) {
                true => average(&ours).abs_diff_eq(average(&theirs), 0.01),
                false => ours.pixels_apart(&theirs, 8) <= ours.drawn() / 100,
            };
            faults.extend((!is_alike).then(|| {
                format!(
                    "{name} #{technique}: {} of {}",
                    ours.pixels_apart(&theirs, 8),
                    ours.drawn()
                )
            }));
            is_shown |= seed.is_some();
        }
        blank.extend((!is_shown).then_some(name));
    }
    assert!(faults.is_empty(), "{faults:#?}");
    // The others draw one colour on an opaque test image, which proves nothing.
    println!("{} of {} are not compared: {blank:?}", blank.len(), binaries.len());
    assert!(blank.len() < binaries.len() / 10);
    Ok(())
}
