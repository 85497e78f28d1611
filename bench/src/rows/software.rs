//! The software renderer, through `cna::graphics`, beside llvmpipe and TinyGL.
//!
//! The first three scenes are those of the shared folder's `gl_scenes.c`. The peers are built with
//! `cc`, llvmpipe's programs against EGL and TinyGL from the sources that `CNA_TINYGL` names.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cna::graphics::*;
use cna::{Color, Vector3, matrix, vec2, vec3};
use cna_fx::{NoIncludes, Options, SourceFile};
use cna_testkit::{Peer, files_below, repository, shared};

use super::Row;
use crate::bench::{Bench, OURS, output_of};
use crate::meter::Cost;
use crate::race::Contender;
use crate::table::{Figure, Line};

pub const ROWS: &[Row] = &[
    Row { name: "software-tris", work: "A frame of 100,000 small lit triangles", run: triangles },
    Row {
        name: "software-quads",
        work: "A frame of 5,000 quads of 64x64",
        run: |it| nearest(it, "quads", BlendState::OPAQUE),
    },
    Row {
        name: "software-blend",
        work: "The same, blended",
        run: |it| nearest(it, "blend", BlendState::ALPHA_BLEND),
    },
    Row {
        name: "software-bilinear",
        work: "The same, opaque, magnified and bilinear",
        run: |it| filtered(it, quads(0.83), false, false),
    },
    Row {
        name: "software-trilinear",
        work: "The same, minified and trilinear",
        run: |it| filtered(it, quads(2.7), true, false),
    },
    Row {
        name: "software-long",
        work: "Four full screens with four GGX lights",
        run: |it| filtered(it, screens(), false, true),
    },
];

const WIDTH: f32 = 1280.0;
const HEIGHT: f32 = 720.0;
/// The frames of one timed run, as in the peers' programs.
const FRAMES: u32 = 10;
const CORNERS: [[f32; 2]; 6] = [[0., 0.], [1., 0.], [1., 1.], [0., 0.], [1., 1.], [0., 1.]];

type Vertex = VertexPositionNormalTexture;

/// The random numbers of `gl_scenes.c`, from 0 to 1.
fn random_numbers() -> impl FnMut() -> f32 {
    let mut seed = 1_u32;
    move || {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) as f32 / 16_777_216.0
    }
}

/// A level of the texture of `gl_scenes.c`.
fn texels(level: usize) -> Vec<[u8; 4]> {
    let places = || (0..=255_u8).step_by(1 << level);
    let texel = |x: u8, y: u8| [x, y | 1, if (x ^ y) & 32 != 0 { 220 } else { 40 }, 255];
    places().flat_map(|y| places().map(move |x| texel(x, y))).collect()
}

/// Quads with `scale` texels to a pixel.
fn quads(scale: f32) -> Vec<Vertex> {
    let mut random = random_numbers();
    let quad = |_| {
        let [x, y, u, v] =
            [WIDTH - 64.0, HEIGHT - 64.0, 4.0, 4.0].map(|it| (random() * it).floor());
        CORNERS.map(|[a, b]| {
            let position =
                vec3((x + 64.0 * a) * 2.0 / WIDTH - 1.0, (y + 64.0 * b) * 2.0 / HEIGHT - 1.0, 0.0);
            Vertex::new(position, Vector3::Z, vec2(u + a * scale, v + b * scale) / 4.0)
        })
    };
    (0..5000).flat_map(quad).collect()
}

fn screens() -> Vec<Vertex> {
    let corner = |[a, b]: [f32; 2]| {
        Vertex::new(
            vec3(2.0 * a - 1.0, 2.0 * b - 1.0, 0.0),
            vec3(a - 0.5, b - 0.5, 1.0),
            vec2(2.0 * a, 1.5 * b),
        )
    };
    CORNERS.map(corner).repeat(4)
}

/// A device that is ready to draw one scene.
struct Scene {
    device: GraphicsDevice,
    texture: Texture2D,
    triangles: usize,
}

impl Scene {
    fn new(
        vertices: &[Vertex],
        mipmaps: bool,
        sampler: SamplerState,
        depth_format: DepthFormat,
    ) -> Result<Self> {
        let mut parameters = PresentationParameters::new(WIDTH as u32, HEIGHT as u32);
        parameters.back_buffer.depth_format = depth_format;
        let device = GraphicsDevice::new(RendererKind::Software, parameters)?;
        let texture = Texture2D::new(&device, 256, 256, mipmaps, SurfaceFormat::Color)?;
        for level in 0..texture.level_count() {
            texture.set_data(level, None, &texels(level))?;
        }
        device.set_texture(0, Some(&texture))?;
        device.set_sampler_state(0, sampler)?;
        device.set_rasterizer_state(RasterizerState::CULL_NONE);
        device.set_vertex_buffer(&VertexBuffer::with_data(&device, vertices)?)?;
        Ok(Self { device, texture, triangles: vertices.len() / 3 })
    }

    fn basic_effect(&self) -> BasicEffect {
        BasicEffect { texture: Some(self.texture.clone()), ..BasicEffect::default() }
    }

    fn contender(self, effect: impl AnyEffect + 'static) -> Contender {
        Contender::measured(OURS, move || {
            let start = Instant::now();
            for _ in 0..FRAMES {
                self.device.clear(Color::TRANSPARENT)?;
                effect.apply_pass(&self.device, 0)?;
                self.device.draw_primitives(PrimitiveType::TriangleList, 0, self.triangles)?;
                self.device.finish()?;
            }
            Ok(Cost { time: start.elapsed() / FRAMES, peak: None })
        })
    }
}

fn triangles(bench: &Bench) -> Result<Vec<Line>> {
    let mut random = random_numbers();
    let triangle = |_| {
        let [x, y] = [WIDTH, HEIGHT].map(|side| 1.0 + random() * (side - 10.0) - side / 2.0);
        let (z, corner) = (2.0 + random() * 8.0, vec2(random(), random()) * 0.96);
        [vec2(0.0, 0.0), vec2(8.0, 0.0), vec2(0.0, 8.0)].map(|offset| {
            let position = ((vec2(x, y) + offset) * z / (WIDTH / 2.0)).extend(-z);
            Vertex::new(
                position,
                vec3(random() - 0.5, random() - 0.5, 1.0).normalize(),
                corner + offset / 256.0,
            )
        })
    };
    let vertices: Vec<_> = (0..100_000).flat_map(triangle).collect();
    let scene = Scene::new(&vertices, false, SamplerState::POINT_WRAP, DepthFormat::Depth24)?;
    // OpenGL's default material, under one white light.
    let mut lights = Lights { ambient_light_color: Vector3::splat(0.05), ..Lights::DEFAULT_RIG };
    let light = DirectionalLight {
        enabled: true,
        direction: vec3(0.0, -0.6, -0.8),
        diffuse_color: Vector3::ONE,
        specular_color: Vector3::ZERO,
    };
    lights.directional = [true, false, false].map(|enabled| DirectionalLight { enabled, ..light });
    let projection = matrix::perspective(2.0, 1.125, 1.0, 20.0);
    let effect = BasicEffect {
        matrices: Matrices { projection, ..Matrices::default() },
        lights: Some(lights),
        diffuse_color: Vector3::splat(0.8),
        ..scene.basic_effect()
    };
    race_shared_scene(bench, "tris", scene.contender(effect))
}

fn nearest(bench: &Bench, name: &str, blend: BlendState) -> Result<Vec<Line>> {
    let scene = Scene::new(&quads(1.0), false, SamplerState::POINT_WRAP, DepthFormat::None)?;
    scene.device.set_blend_state(blend);
    let effect = scene.basic_effect();
    race_shared_scene(bench, name, scene.contender(effect))
}

fn race_shared_scene(bench: &Bench, name: &str, ours: Contender) -> Result<Vec<Line>> {
    let source = shared("peers/gl_scenes.c");
    let llvmpipe = build_for_egl(bench, &source)?;
    let tinygl =
        bench.peer(Peer::TinyGl).map(|it| build_for_tinygl(bench, &source, &it)).transpose()?;
    let peers =
        [peer(bench, "llvmpipe", llvmpipe, &[name]), peer(bench, "TinyGL", tinygl, &[name])];
    bench.race([ours].into_iter().chain(peers.map(|it| it.target(2.0))).collect())
}

/// A scene of our own, whose two pictures are compared too.
fn filtered(
    bench: &Bench,
    vertices: Vec<Vertex>,
    mipmaps: bool,
    is_long: bool,
) -> Result<Vec<Line>> {
    let scene = Scene::new(&vertices, mipmaps, SamplerState::LINEAR_WRAP, DepthFormat::None)?;
    let (folder, levels, device) =
        (repository().join("bench/scenes"), scene.texture.level_count(), scene.device.clone());
    let ours = if is_long {
        let source = SourceFile::new("long.fx", &fs::read_to_string(folder.join("long.fx"))?);
        let compiled = cna_fx::compile(&source, &Options::default(), &mut NoIncludes)?;
        scene.contender(Effect::from_compiled(&device, compiled.effect)?)
    } else {
        let effect = scene.basic_effect();
        scene.contender(effect)
    };
    let defines = if is_long { "#define LONG\n" } else { "" };
    fs::write(
        bench.path("shaders"),
        defines.to_owned() + &fs::read_to_string(folder.join("scenes.glsl"))?,
    )?;
    fs::write(bench.path("vertices"), vertices.bytes())?;
    fs::write(bench.path("texture"), (0..levels).flat_map(texels).flatten().collect::<Vec<_>>())?;
    let program = build_for_egl(bench, &folder.join("gl_shaders.c"))?;
    let arguments = ["shaders", "vertices", "texture", &levels.to_string(), "picture"];
    let mut lines =
        bench.race(vec![ours, peer(bench, "llvmpipe", program, &arguments).target(1.0)])?;
    if lines[1].time.is_some() {
        let theirs = fs::read(bench.path("picture"))?;
        let mut ours = vec![0_u8; theirs.len()];
        device.get_back_buffer_data(None, &mut ours)?;
        let total: u64 = ours.iter().zip(&theirs).map(|(a, b)| u64::from(a.abs_diff(*b))).sum();
        lines[1].others.push(Figure::new(
            total as f64 / ours.len() as f64,
            "/255 from our picture on average",
        ));
    }
    Ok(lines)
}

fn build_for_egl(bench: &Bench, source: &Path) -> Result<Option<PathBuf>> {
    if !bench.has("cc") || output_of(Command::new("pkg-config").args(["egl", "gl"])).is_err() {
        return Ok(None);
    }
    output_of(
        bench.command("cc", ["-O2", "-o", "egl"]).arg(source).args(["-lEGL", "-lGL", "-lm"]),
    )?;
    Ok(Some(bench.path("egl")))
}

fn build_for_tinygl(bench: &Bench, source: &Path, tinygl: &Path) -> Result<PathBuf> {
    let library = files_below(&tinygl.join("src"))
        .into_iter()
        .filter(|it| it.extension().is_some_and(|it| it == "c"));
    let mut compile =
        bench.command("cc", ["-O3", "-march=native", "-DNDEBUG", "-DTINY", "-o", "tinygl", "-I"]);
    output_of(compile.arg(tinygl.join("include")).arg(source).args(library).arg("-lm"))?;
    Ok(bench.path("tinygl"))
}

/// A program that prints its own time for a frame, as `NAME wall MILLISECONDS`.
fn peer(bench: &Bench, name: &str, program: Option<PathBuf>, arguments: &[&str]) -> Contender {
    let Some(program) = program else {
        return Contender::absent(name);
    };
    let mut command = bench.command(program, arguments);
    command.env("LIBGL_ALWAYS_SOFTWARE", "1").env("GALLIUM_DRIVER", "llvmpipe");
    Contender::measured(name, move || {
        let output = output_of(&mut command)?;
        let milliseconds: f64 =
            output.split_whitespace().nth(2).context("it gave no time")?.parse()?;
        Ok(Cost { time: Duration::from_secs_f64(milliseconds / 1e3), peak: None })
    })
}
