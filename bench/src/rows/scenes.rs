//! Animation and PBR drawing, through `cna::scene`. No peer does these.

use std::time::Instant;

use anyhow::Result;
use cna::formats::tags::{self, Channel, Clip, ModelTag, Property};
use cna::graphics::*;
use cna::scene::*;
use cna::{Color, ContentManager, Matrix, Quaternion, Vector3, matrix, vec3};
use cna_testkit::repository;

use super::Row;
use crate::bench::{Bench, OUR_OUTPUT, OURS, output_of};
use crate::meter::Cost;
use crate::race::Contender;
use crate::table::{Figure, Line};

pub const ROWS: &[Row] = &[
    Row {
        name: "pose",
        work: "Pose 1,000 characters of 50 bones, each moved, turned and scaled, on one core",
        run: |it| pose(it, false, false),
    },
    Row {
        name: "pose-sparse",
        work: "The same with uneven keys, different in each channel",
        run: |it| pose(it, true, false),
    },
    Row {
        name: "pose-blend",
        work: "The first, between two clips",
        run: |it| pose(it, false, true),
    },
    Row { name: "pbr-robots", work: "A software frame of 12 PBR robots at 1280x720", run: robots },
];

const CHARACTERS: usize = 1000;
const BONES: usize = 50;
/// Two seconds at 30 a second.
const KEYS: usize = 61;
const FRAMES: u32 = 60;
const POSE_TARGET_MS: f64 = 2.0;

/// Five limbs of ten bones, with two clips of random keys and a skin.
fn rig(is_sparse: bool) -> Result<Rig> {
    let mut random = fastrand::Rng::with_seed(1);
    let bone = |index: usize| ModelBone {
        name: String::new(),
        transform: Matrix::IDENTITY,
        parent: index.checked_sub(1).map(|it| if index.is_multiple_of(10) { 0 } else { it }),
        children: Vec::new(),
    };
    let mut channel = |index: usize| {
        let (property, width) =
            [(Property::Translation, 3), (Property::Rotation, 4), (Property::Scale, 3)][index % 3];
        let keys = (0..KEYS).filter(|it| !is_sparse || it % (KEYS - 1) == 0 || random.bool());
        let times: Vec<_> = keys.map(|it| it as f32 / 30.0).collect();
        let values = (0..width * times.len()).map(|_| 0.8 + 0.4 * random.f32()).collect();
        Channel { bone: index / 3, property, times, values, ..Default::default() }
    };
    let mut clip = || Clip {
        name: String::new(),
        duration: 2.0,
        channels: (0..3 * BONES).map(&mut channel).collect(),
    };
    let tag = ModelTag {
        clips: vec![clip(), clip()],
        translations: vec![bytemuck::cast(Vector3::ZERO); BONES],
        rotations: vec![bytemuck::cast(Quaternion::IDENTITY); BONES],
        scales: vec![bytemuck::cast(Vector3::ONE); BONES],
        skins: vec![tags::Skin {
            bones: (0..BONES).collect(),
            inverse_bind_matrices: vec![bytemuck::cast(Matrix::from_rotation_x(1.0)); BONES],
            ..Default::default()
        }],
        ..Default::default()
    };
    Ok(Rig::new(&(0..BONES).map(bone).collect::<Vec<_>>(), &tag, &[])?)
}

fn pose(bench: &Bench, is_sparse: bool, blends: bool) -> Result<Vec<Line>> {
    let (rig, mut random) = (rig(is_sparse)?, fastrand::Rng::with_seed(2));
    let mut players = Vec::new();
    for _ in 0..CHARACTERS {
        let mut player = AnimationPlayer::new(&rig);
        for clip in 0..=usize::from(blends) {
            player.blend(clip, if blends { 0.5 } else { 1.0 })?.time = 2.0 * random.f32();
        }
        players.push(player);
    }
    let mut lines = bench.race(vec![Contender::measured(OURS, move || {
        let start = Instant::now();
        for _ in 0..FRAMES {
            players.iter_mut().for_each(|it| it.update(1.0 / 60.0));
            std::hint::black_box(&players);
        }
        Ok(Cost { time: start.elapsed() / FRAMES, peak: None })
    })])?;
    let bones = (CHARACTERS * BONES) as f64;
    lines[0].derive(|seconds| {
        Figure::new(seconds * 1e9 / bones, " ns a bone").at_most(POSE_TARGET_MS * 1e6 / bones)
    });
    Ok(lines)
}

fn robots(bench: &Bench) -> Result<Vec<Line>> {
    std::fs::copy(repository().join("testdata/Content/Models/Robot.glb"), bench.path("Robot.glb"))?;
    output_of(&mut bench.command(&bench.program, ["build", "Robot.glb", "-o", OUR_OUTPUT]))?;
    let device =
        GraphicsDevice::new(RendererKind::Software, PresentationParameters::new(1280, 720))?;
    let start = Instant::now();
    let robot = ContentManager::new(bench.path(OUR_OUTPUT))?
        .with(device.clone())
        .load::<Scene>("Robot")?
        .get();
    let (mut player, lighting) = (AnimationPlayer::new(&robot), Lighting::default());
    player.play("Walk")?;
    let view = matrix::look_at(vec3(0.0, 2.0, 4.5), vec3(0.0, 0.5, 0.0), Vector3::Y);
    let projection = matrix::perspective_field_of_view(0.7, 16.0 / 9.0, 0.5, 20.0);
    let mut frame = move || -> Result<()> {
        device.clear(Color::BLACK)?;
        player.update(1.0 / 60.0);
        for place in 0..12 {
            let world = Matrix::from_translation(vec3(
                (place % 4) as f32 - 1.5,
                0.0,
                1.0 - (place / 4) as f32,
            ));
            robot.draw(&device, &player, Matrices { world, view, projection }, &lighting)?;
        }
        Ok(device.finish()?)
    };
    frame()?;
    let first = start.elapsed();
    let mut lines = bench.race(vec![Contender::measured(OURS, move || {
        let start = Instant::now();
        (0..FRAMES).try_for_each(|_| frame())?;
        Ok(Cost { time: start.elapsed() / FRAMES, peak: None })
    })])?;
    lines[0].others.push(Figure::new(first.as_secs_f64() * 1e3, " ms to load and draw the first"));
    Ok(lines)
}
