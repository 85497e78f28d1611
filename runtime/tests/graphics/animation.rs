//! The player, and what it moves.

use cna::formats;
use cna::formats::tags::{self, Channel, Interpolation, Morph, MorphTarget, Property};
use cna::scene::*;

use crate::content::reload;
use crate::folder::Folder;
use crate::rig::*;
use crate::sketch::*;

fn channel(bone: usize, property: Property, times: &[f32], values: &[f32]) -> Channel {
    Channel { bone, property, times: times.into(), values: values.into(), ..Default::default() }
}

fn clip(name: &str, channels: Vec<Channel>) -> tags::Clip {
    let duration = channels.iter().flat_map(|it| &it.times).copied().fold(0.0, f32::max);
    tags::Clip { name: name.into(), duration, channels }
}

/// Moves a bone from the origin to `end` in a second.
fn slide(name: &str, bone: usize, end: Vector3) -> tags::Clip {
    let values = [Vector3::ZERO, end].map(|it| it.to_array());
    clip(name, vec![channel(bone, Property::Translation, &[0.0, 1.0], values.as_flattened())])
}

fn player_of(clips: Vec<tags::Clip>) -> AnimationPlayer {
    let mut sketch = Sketch::white();
    sketch.tag.clips = clips;
    AnimationPlayer::new(&sketch.load(&device(RendererKind::Software)).unwrap())
}

#[track_caller]
fn assert_at(player: &mut AnimationPlayer, seconds: f32, expected: Vector3) {
    player.update(seconds);
    let found = player.bone_transform("Square0").unwrap().w_axis.truncate();
    assert!(found.abs_diff_eq(expected, 1e-5), "{found} for {expected}");
}

/// A square that the root skins, with a target that moves it down and a clip for each.
fn puppet() -> Sketch {
    let mut sketch = Sketch::white();
    let down = MorphTarget {
        vertices: vec![0, 1, 2, 3],
        positions: vec![bytemuck::cast(Vector3::NEG_Y); 4],
        ..Default::default()
    };
    let mut targets = vec![MorphTarget::default(); 4];
    targets.push(down);
    sketch.tag.morphs = vec![Morph { targets }];
    let inverses = [Matrix::ZERO, Matrix::from_translation(Vector3::X / -4.0)];
    let inverse_bind_matrices = inverses.map(bytemuck::cast).into();
    sketch.tag.skins =
        vec![tags::Skin { bones: vec![1, 0], inverse_bind_matrices, ..Default::default() }];
    let mut weights = [0.0; 10];
    weights[9] = 1.0;
    sketch.tag.clips = vec![
        slide("Left", 0, Vector3::NEG_X),
        clip("Sink", vec![channel(1, Property::Weights, &[0.0, 1.0], &weights)]),
    ];
    let square = &mut sketch.squares[0];
    // A skinned mesh ignores its own bone.
    square.transform = Matrix::from_translation(Vector3::Y * 9.0);
    (square.mesh.skin, square.part.palette) = (Some(0), vec![1]);
    (square.mesh.weights, square.part.morph) = (vec![0.0; 5], Some(0));
    square.mesh.target_names = ["a", "b", "c", "d", "Down"].map(String::from).into();
    sketch
}

#[test]
fn keys_interpolate_by_the_specifications_formulas() -> Outcome {
    let along_z = |interpolation, times: &[f32], values: &[f32], expected: &[(f32, f32)]| {
        let values: Vec<_> = values.iter().flat_map(|&z| [0.0, 0.0, z]).collect();
        let channel =
            Channel { interpolation, ..channel(1, Property::Translation, times, &values) };
        let mut player = player_of(vec![tags::Clip { duration: 9.0, ..clip("", vec![channel]) }]);
        for &(time, z) in expected {
            player.play(0).unwrap();
            assert_at(&mut player, time, Vector3::Z * z);
        }
    };
    let ends = [(0.5, 4.0), (1.0, 4.0), (3.0, 8.0), (7.0, 8.0)];
    let cubic = [99.0, 4.0, 16.0, 32.0, 8.0, 99.0];
    along_z(Interpolation::Step, &[1.0, 3.0], &[4.0, 8.0], &[&ends[..], &[(2.9, 4.0)]].concat());
    along_z(Interpolation::Linear, &[1.0, 3.0], &[4.0, 8.0], &[&ends[..], &[(1.5, 5.0)]].concat());
    // At t = 1/4: 27/32 * 4 + 2 * 9/64 * 16 + 5/32 * 8 - 2 * 3/64 * 32.
    along_z(Interpolation::Cubic, &[1.0, 3.0], &cubic, &[&ends[..], &[(1.5, 6.125)]].concat());
    let jump = [(0.5, 0.5), (1.0, 5.0), (4.5, 5.5)];
    along_z(Interpolation::Linear, &[0.0, 1.0, 1.0, 8.0], &[0.0, 1.0, 5.0, 6.0], &jump);

    let (axis, start) = (vec3(2.0, -3.0, 6.0) / 7.0, Quaternion::from_rotation_x(0.7));
    for (angle, sign) in [(3.1, 1.0), (2.0, -1.0), (1e-3, 1.0)] {
        let end = Quaternion::from_axis_angle(axis, angle) * start * sign;
        let turns = [start.to_array(), end.to_array()];
        let mut player = player_of(vec![clip(
            "",
            vec![
                channel(1, Property::Rotation, &[0.0, 1.0], turns.as_flattened()),
                channel(1, Property::Scale, &[0.0], &[1.0, 2.0, -3.0]),
            ],
        )]);
        player.play(0)?;
        player.update(0.3);
        let expected = Matrix::from_axis_angle(axis, 0.3 * angle)
            * Matrix::from_quat(start)
            * Matrix::from_scale(vec3(1.0, 2.0, -3.0));
        assert!(player.bone_transform(1)?.abs_diff_eq(expected, 5e-6), "{angle}");
    }
    Ok(())
}

#[test]
fn a_track_loops_stops_and_runs_backwards() -> Outcome {
    let mut player = player_of(vec![slide("Right", 1, Vector3::X)]);
    player.play("Right")?.speed = 2.0;
    assert_at(&mut player, 1.125, Vector3::X * 0.25);
    player.track("Right").unwrap().speed = -1.0;
    assert_at(&mut player, 0.5, Vector3::X * 0.75);
    player.seek(0.5);
    assert_at(&mut player, 0.0, Vector3::X * 0.5);
    player.play("Right")?.once();
    assert!(!player.is_finished());
    assert_at(&mut player, 5.0, Vector3::X);
    assert!(player.is_finished());
    player.stop();
    assert_at(&mut player, 0.0, Vector3::ZERO);
    player.play(0)?;
    assert_at(&mut player, f32::NAN, Vector3::ZERO);
    let error = player.play("Fly").unwrap_err();
    assert_eq!(error.to_string(), "the model has no clip `Fly`; it has `Right`");
    Ok(())
}

#[test]
fn clips_blend_and_cross_fade() -> Outcome {
    let held = |name, bone, at: Vector3| {
        clip(name, vec![channel(bone, Property::Translation, &[9.0], &at.to_array())])
    };
    let turn = |name, turn: Quaternion| {
        clip(name, vec![channel(1, Property::Rotation, &[9.0], &turn.to_array())])
    };
    let mut player = player_of(vec![
        held("X", 1, Vector3::X),
        held("Y", 1, Vector3::Y),
        held("Root", 0, Vector3::Z),
        turn("Little", Quaternion::from_rotation_z(0.4)),
        turn("More", -Quaternion::from_rotation_z(1.6)),
    ]);
    player.blend("X", 0.25)?;
    assert_at(&mut player, 0.0, Vector3::X / 4.0);
    player.blend("Y", 0.5)?;
    assert_at(&mut player, 0.0, vec3(0.25, 0.5, 0.0));
    player.blend("X", 1.5)?;
    player.blend("Root", 1.0)?;
    assert_at(&mut player, 0.0, vec3(0.75, 0.25, 1.0));

    player.play("X")?;
    for step in 1..=3 {
        player.cross_fade("Y", 1.0)?;
        assert_at(&mut player, 0.25, Vector3::X.lerp(Vector3::Y, step as f32 / 4.0));
    }
    player.cross_fade("X", 0.5)?;
    assert_at(&mut player, 0.25, vec3(0.625, 0.375, 0.0));
    assert_at(&mut player, 0.3, Vector3::X);
    assert_eq!(player.tracks().len(), 1);

    player.play("Little")?;
    player.blend("More", 1.0)?;
    player.update(0.0);
    assert!(player.bone_transform(1)?.abs_diff_eq(Matrix::from_rotation_z(1.0), 1e-6));
    Ok(())
}

#[test]
fn damaged_tags_are_a_load_error() {
    let faults: [fn(&mut Sketch); 16] = [
        |it| it.tag.cna_model = 2,
        |it| it.tag.rotations.clear(),
        |it| it.tag.materials.clear(),
        |it| it.tag.morphs.clear(),
        |it| it.tag.skins.clear(),
        |it| it.tag.skins[0].bones[0] = 2,
        |it| it.tag.skins[0].inverse_bind_matrices.clear(),
        |it| it.tag.clips[0].duration = f32::NAN,
        |it| it.tag.clips[0].channels[0].bone = 2,
        |it| it.tag.clips[0].channels[0].times.reverse(),
        |it| it.tag.clips[1].channels[0].interpolation = Interpolation::Cubic,
        |it| it.tag.morphs[0].targets[4].vertices[0] = 4,
        |it| it.tag.morphs[0].targets.clear(),
        |it| it.tag.cameras.push(tags::Camera { bone: 2, ..Default::default() }),
        |it| it.squares[0].part.palette = vec![1; 73],
        |it| it.squares[0].part.variant_materials = vec![1],
    ];
    let device = device(RendererKind::Software);
    for (number, fault) in faults.into_iter().enumerate() {
        let mut sketch = puppet();
        fault(&mut sketch);
        let error = sketch.load(&device).map(drop).expect_err(&number.to_string());
        assert!(error.to_string().contains("tags are damaged"), "{number}: {error}");
    }
}

#[test]
fn no_change_of_a_byte_panics() {
    let (device, folder, good) = (device(RendererKind::Software), Folder::new(), puppet().bytes());
    let (mut random, mut drawn) = (fastrand::Rng::with_seed(1), 0);
    for at in 0..good.len() {
        let mut bytes = good.clone();
        bytes[at] = if random.bool() { random.u8(..) } else { bytes[at] ^ 1 };
        let content = folder.put_file("model.xnb", &bytes).manager().with(device.clone());
        let Ok(scene) = content.load::<Scene>("model").map(|it| it.get()) else { continue };
        let mut player = AnimationPlayer::new(&scene);
        (0..scene.clips().len()).for_each(|clip| _ = player.blend(clip, 0.7));
        player.update(0.5);
        _ = scene.bounding_sphere(&player);
        drawn += usize::from(scene.draw(&device, &player, camera(), &Lighting::DARK).is_ok());
    }
    assert!(drawn > good.len() / 4);
}

#[test]
fn a_frame_allocates_nothing() -> Outcome {
    let (device, mut sketch, lighting) =
        (device(RendererKind::Software), puppet(), Lighting::default());
    sketch.tag.materials.push(unlit(Vector4::splat(0.5)));
    sketch.squares.extend([sketch.squares[0].clone(), sketch.squares[0].clone()]);
    sketch.squares[1].part.material = Some(1);
    (sketch.squares[2].part.material, sketch.squares[2].effect) = (None, skinned_effect());
    sketch.tag.translations.resize(4, sketch.tag.translations[0]);
    sketch.tag.rotations.resize(4, sketch.tag.rotations[0]);
    sketch.tag.scales.resize(4, sketch.tag.scales[0]);
    let scene = sketch.load(&device)?;
    let mut player = AnimationPlayer::new(&scene);
    for frame in 0..40 {
        device.clear(Color::BLACK)?;
        let posing = allocation_counter::measure(|| {
            player.cross_fade(["Left", "Sink"][frame / 5 % 2], 0.1).unwrap();
            player.update(0.03);
        });
        let drawing = allocation_counter::measure(|| {
            scene.draw(&device, &player, camera(), &lighting).unwrap()
        });
        device.finish()?;
        assert_eq!(posing.count_total, 0, "frame {frame}");
        assert!(frame < 20 || drawing.count_total == 0, "frame {frame}: {drawing:?}");
    }
    Ok(())
}

fn skinned_effect() -> Value {
    let [black, white] = [Vector3::ZERO, Vector3::ONE].map(bytemuck::cast);
    formats::SkinnedEffect {
        texture: Default::default(),
        weights_per_vertex: 1,
        diffuse_color: white,
        emissive_color: black,
        specular_color: black,
        specular_power: 1.0,
        alpha: 1.0,
    }
    .into()
}

on_both! {
    fn clips_move_skins_and_morph_targets_of_any_effect(device) {
        let mut stock = puppet();
        (stock.squares[0].part.material, stock.squares[0].effect) = (None, skinned_effect());
        for sketch in [puppet(), stock] {
            let scene = sketch.load(device)?;
            let mut player = AnimationPlayer::new(&scene);
            assert_eq!(whites(device, &scene, &player), inside(SQUARE.offset(-2, 0)));
            player.play("Left")?;
            player.blend("Sink", 1.0)?.speed = 1.5;
            player.update(0.5);
            assert_eq!(whites(device, &scene, &player), inside(SQUARE.offset(-6, 6)));
            assert_eq!(player.morph_weight("Down")?, 0.75);
            assert_eq!(scene.bounding_sphere(&player)?.unwrap().center, vec3(-0.5, -0.5, 0.0));
            player.set_morph_weight("Down", -0.25)?;
            player.update(0.0);
            assert_eq!(whites(device, &scene, &player), inside(SQUARE.offset(-6, -2)));
        }
    }

    fn instances_morph_apart_in_one_frame(device) {
        let scene = puppet().load(device)?;
        let mut player = AnimationPlayer::new(&scene);
        for weight in [0.0, 0.5, 1.0] {
            player.set_morph_weight("Down", weight)?;
            player.update(0.0);
            scene.draw(device, &player, camera(), &Lighting::DARK)?;
        }
        assert_eq!(places(device, Color::WHITE), inside(Rectangle::new(6, 4, 4, 12)));
    }

    fn a_player_follows_a_reload_to_other_bones_and_clips(device) {
        let folder = Folder::new();
        folder.put_file("model.xnb", &puppet().bytes());
        let content = ContentManager::with_hot_reload(folder.root())?.with(device.clone());
        let scene = content.load::<Scene>("model")?;
        let mut player = AnimationPlayer::new(&scene.get());
        player.blend("Sink", 1.0)?;
        player.blend("Left", 1.0)?;
        player.set_morph_weight("Down", 1.0)?;
        player.update(0.25);
        let mut newer = Sketch::of(vec![unlit(Vector4::ONE), unlit(Vector4::ZERO)]);
        newer.tag.clips = vec![slide("Up", 2, Vector3::Y), slide("Left", 1, Vector3::NEG_X * 2.0)];
        folder.put_file("model.xnb", &newer.bytes());
        reload(&content)?;
        assert_eq!(whites(device, &scene.get(), &player), inside(SQUARE));
        player.update(0.25);
        assert_eq!(whites(device, &scene.get(), &player), inside(SQUARE.offset(-8, 0)));
        assert_eq!(player.tracks().len(), 1);
    }

    fn cameras_and_lights_ride_their_bones(device) {
        let mut sketch = Sketch::white();
        sketch.tag.clips = vec![slide("Right", 0, Vector3::X)];
        let transform = bytemuck::cast(Matrix::from_scale_rotation_translation(Vector3::splat(3.0), Quaternion::IDENTITY, Vector3::Z));
        sketch.tag.cameras = vec![tags::Camera { name: "Eye".into(), transform, height: 4.0, far: 2.0, ..Default::default() }];
        sketch.tag.lights = vec![tags::Light { bone: 1, kind: LightKind::Point, range: 5.0, ..Default::default() }];
        let scene = sketch.load(device)?;
        let mut player = AnimationPlayer::new(&scene);
        player.play("Right")?;
        player.update(0.5);
        let Matrices { view, projection, .. } = scene.camera("Eye", &player)?.matrices(2.0);
        assert!((projection * view).project_point3(vec3(2.5, 1.0, 0.0)).abs_diff_eq(Vector3::splat(0.5), 1e-6));
        let light = scene.lights(&player).next().unwrap();
        assert_eq!((light.position, light.range), (Vector3::X * 0.5, Some(5.0)));
    }
}

#[test]
fn a_player_that_is_not_updated_keeps_no_reloads_alive() -> Outcome {
    let rig = |clip| {
        let tag = tags::ModelTag {
            clips: vec![tags::Clip { name: clip, ..Default::default() }],
            ..Default::default()
        };
        Rig::new(&[], &tag, &[]).unwrap()
    };
    let mut latest = rig("First".into());
    let mut player = AnimationPlayer::new(&latest);
    let kept = allocation_counter::measure(|| {
        for number in 0..1000 {
            let newer = rig(format!("Take {number}"));
            latest.hand_over(&newer);
            latest = newer;
        }
    });
    assert!(kept.count_current < 10, "{kept:?}");
    player.update(0.0);
    player.play("Take 999")?;
    Ok(())
}
