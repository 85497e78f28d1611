//! Damaged shaders and impossible vertices end in an error or a picture.

use cna_formats::effect::{Opcode, RegisterFile};
use cna_formats::{Numbered, SurfaceFormat, TextureShape};
use cna_render::*;
use fastrand::Rng;
use fearless_simd::Level;

use crate::checks::support::*;

fn textured() -> Canvas {
    let mut canvas = Canvas::new(Level::new(), [70, 9], SurfaceFormat::Color, 2);
    let layout = layout(TextureShape::Flat, SurfaceFormat::Color, [9, 9, 1], 4);
    canvas.bind(layout, SamplerState::ANISOTROPIC_WRAP, |_, level| {
        vec![200; layout.level_len(level)]
    });
    canvas
}

#[test]
fn an_endless_shader_is_an_error() {
    let mut shaders = pixel_shader(
        "int n = 9;",
        "[loop] for (int i = 0; i < n; i++) a = a.yzwx * b + 1; return a;",
    );
    shaders[1].1.ints = [[i32::MAX, 0, 1, 0]; 16];
    shaders[1].0.instructions.retain(|it| !matches!(it.opcode, Opcode::Break | Opcode::BreakC));
    let mut canvas = textured();
    canvas.triangles(&shaders, &canvas.covering(|x, y| [[x; 4], [y; 4]]));
    assert_eq!(
        canvas.renderer.flush(true),
        Err(RenderError::Shader("it runs for too long".into()))
    );
    canvas.clear([1.0; 4]);
    assert!(canvas.bytes().iter().all(|&it| it == 255));
}

#[test]
fn damaged_shaders_are_refused_or_drawn() {
    let body = "[loop] for (int i = 0; i < 3; i++) { [branch] if (a.x > b.y) a += tex2Dlod(s, b); else if (a.y > 2) break; }
        clip(a.z); return a * tex2D(s, a.xy);";
    let (sound, mut random, mut canvas) =
        (pixel_shader("sampler s;", body), Rng::with_seed(5), textured());
    let mut refused = 0;
    for _ in 0..1500 {
        let mut shaders = sound.clone();
        let shader = &mut shaders[usize::from(random.u8(..) > 40)].0;
        for _ in 0..3 {
            let (at, other) = (
                random.usize(..shader.instructions.len()),
                random.usize(..shader.instructions.len()),
            );
            let it = &mut shader.instructions[at];
            let file = RegisterFile::from_code(random.i32(0..20)).unwrap_or(RegisterFile::Temp);
            match (random.u8(..6), it.sources.first_mut(), &mut it.destination) {
                (0, ..) => it.opcode = Opcode::from_code(random.i32(0..97)).unwrap_or(Opcode::Nop),
                (1, Some(source), _) => source.register = file.at(random.u16(..3)),
                (2, Some(source), _) => source.relative = Some((file, random.u8(..))),
                (3, _, Some(to)) => to.register = file.at(random.u16(..3)),
                (4, _, Some(to)) => to.relative = Some((file, random.u8(..))),
                _ => shader.instructions.swap(at, other),
            }
        }
        let vertices = canvas.covering(|x, y| [[x; 4], [y; 4]]);
        let drawn = canvas.draw(&shaders, PrimitiveType::TriangleList, &vertices);
        refused += usize::from(drawn.and_then(|()| canvas.renderer.flush(true)).is_err());
    }
    assert!((100..1400).contains(&refused), "{refused}");
}

#[test]
fn vertices_that_are_no_numbers_stay_within_the_scissor() {
    let numbers = [
        0.0,
        0.5,
        1.0,
        -1.0,
        2.0,
        1e-30,
        1e-42,
        1e9,
        -1e9,
        f32::MAX,
        f32::MIN,
        f32::INFINITY,
        f32::NAN,
    ];
    let (shaders, mut random) =
        (pixel_shader("sampler s;", "return saturate(tex2D(s, a.xy)) + 0.5;"), Rng::with_seed(6));
    let vertices: Vec<Vertex> = (0..9000)
        .map(|_| [(); 3].map(|()| [(); 4].map(|()| random.choice(numbers).unwrap())))
        .collect();
    let mut canvas = textured();
    canvas.state.scissor = Area { origin: [0, 3], size: [70, 6] };
    for primitive in
        [PrimitiveType::TriangleStrip, PrimitiveType::LineStrip, PrimitiveType::PointList]
    {
        for fill_mode in [FillMode::Solid, FillMode::WireFrame] {
            canvas.state.rasterizer.fill_mode = fill_mode;
            canvas.draw(&shaders, primitive, &vertices).unwrap();
        }
    }
    let pixels = canvas.pixels();
    assert!(
        pixels[..3 * 70].iter().all(|it| it[0] == 0.0)
            && pixels[3 * 70..].iter().any(|it| it[0] > 0.0)
    );
}
