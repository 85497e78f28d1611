//! Which pixels primitives cover, and with what values.

use cna_formats::SurfaceFormat;
use cna_render::*;
use fastrand::Rng;
use fearless_simd::Level;

use crate::support::*;

const ADD: BlendState = BlendState::new(Blend::One, Blend::One);

fn covered(canvas: &mut Canvas) -> Vec<(u32, u32)> {
    let width = canvas.size[0];
    (0..)
        .zip(canvas.pixels())
        .filter(|it| it.1[0] != 0.0)
        .map(|(at, _)| (at % width, at / width))
        .collect()
}

fn plain(canvas: &Canvas, places: &[(f32, f32)]) -> Vec<Vertex> {
    places.iter().map(|&(x, y)| [canvas.at(x, y), [1.0; 4], [0.0; 4]]).collect()
}

#[test]
fn a_triangle_owns_its_top_and_left_edges() {
    let mut canvas = Canvas::floats(Level::new(), [8, 8]);
    canvas.triangles(
        &pixel_shader("", "return a;"),
        &plain(&canvas, &[(1.0, 1.0), (4.0, 1.0), (1.0, 4.0)]),
    );
    assert_eq!(covered(&mut canvas), [(1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (1, 3)]);
}

#[test]
fn a_line_leaves_out_its_last_pixel() {
    let (shaders, mut canvas) =
        (pixel_shader("", "return a;"), Canvas::floats(Level::new(), [8, 8]));
    canvas.state.blend = ADD;
    let strip = plain(&canvas, &[(1.0, 1.0), (4.0, 2.0), (4.0, 5.0), (2.0, 5.0)]);
    canvas.draw(&shaders, PrimitiveType::LineStrip, &strip).unwrap();
    assert_eq!(
        covered(&mut canvas),
        [(1, 1), (2, 1), (3, 2), (4, 2), (4, 3), (4, 4), (3, 5), (4, 5)]
    );
    assert!(canvas.pixels().iter().all(|it| it[0] <= 1.0));
}

/// The fan's rim may lie beyond the guard band, and its corners have all sorts of `w`.
#[test]
fn triangles_that_share_edges_cover_each_sample_once() {
    let (shaders, mut random) = (pixel_shader("", "return 1;"), Rng::with_seed(1));
    for level in levels() {
        for (samples, radius) in [(1, 9.0), (4, 9.0), (2, 300.0), (1, 1e6)] {
            let mut canvas = Canvas::new(level, [150, 131], SurfaceFormat::Single, samples);
            canvas.state.blend = ADD;
            let mut corner = |x: f32, y: f32| {
                let w = 0.1 + 9.0 * random.f32();
                [[x * w, y * w, 0.5 * w, w], [0.0; 4], [0.0; 4]]
            };
            let rim: Vec<_> = (0..61)
                .map(|it| it as f32 * 0.103)
                .map(|it| corner(radius * it.cos(), radius * it.sin()))
                .collect();
            let centre = corner(0.2, -0.3);
            let fan: Vec<_> =
                (0..61).flat_map(|it| [centre, rim[it], rim[(it + 1) % 61]]).collect();
            canvas.triangles(&shaders, &fan);
            assert!(canvas.pixels().iter().all(|it| it[0] == 1.0), "{samples} {radius}");
        }
    }
}

#[test]
fn a_floor_that_passes_behind_the_eye_is_interpolated_in_perspective() {
    for level in levels() {
        let mut canvas = Canvas::floats(level, [64, 64]);
        // The near plane is at a distance of 1.5.
        let corner = |x: f32, distance: f32| {
            [[x, -1.0, distance - 1.5, distance], [x, distance, 1.0, 1.0], [0.0; 4]]
        };
        canvas.triangles(
            &pixel_shader("", "return a;"),
            &[corner(0.0, -90.0), corner(-90.0, 7.5), corner(90.0, 7.5)],
        );
        for (at, found) in canvas.pixels().into_iter().enumerate() {
            let (x, distance) =
                ((at % 64) as f32 / 32.0 - 1.0, 1.0 / ((at / 64) as f32 / 32.0 - 1.0));
            let expected = if (1.5..7.5).contains(&distance) {
                [x * distance, distance, 1.0, 1.0]
            } else {
                [0.0; 4]
            };
            assert!(is_close(found, expected, 2e-3), "{found:?} is not {expected:?}");
        }
    }
}

fn random_triangles(count: usize, reach: f32) -> Vec<Vertex> {
    let mut random = Rng::with_seed(2);
    let mut number = || 2.0 * random.f32() - 1.0;
    let triangle = |_| {
        let (x, y) = (number(), number());
        [(); 3].map(|()| {
            [
                [x + reach * number(), y + reach * number(), number().abs(), 1.0],
                [(); 4].map(|()| number().abs()),
                [0.5; 4],
            ]
        })
    };
    (0..count).flat_map(triangle).collect()
}

#[test]
fn the_picture_does_not_depend_on_threads_or_on_how_draws_are_split() {
    // This is long enough for its quads to be moved together.
    let shaders = pixel_shader(
        "",
        "clip(a.x - 0.1); return abs(sin(9 * a)) * pow(a.x + 0.1, a.y) + cos(a.wzyx) * ddx(a.x);",
    );
    let vertices = random_triangles(9000, 0.05);
    let draw = |threads, together: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut canvas = Canvas::new(Level::new(), [200, 150], SurfaceFormat::Color, 4);
            (canvas.state.blend, canvas.state.depth_stencil) =
                (BlendState::NON_PREMULTIPLIED, DepthStencilState::DEFAULT);
            vertices.chunks(3 * together).for_each(|it| canvas.triangles(&shaders, it));
            canvas.bytes()
        })
    };
    let picture = draw(1, 9000);
    assert!(picture.iter().filter(|&&it| it > 9).count() > picture.len() / 2);
    assert!(picture == draw(5, 9000) && picture == draw(3, 37));
}

#[test]
fn instruction_sets_draw_alike() {
    let (shaders, vertices) = (pixel_shader("", "return a;"), random_triangles(300, 0.4));
    for format in [SurfaceFormat::Color, SurfaceFormat::HalfVector4, SurfaceFormat::ColorSRgb] {
        let pictures = levels().into_iter().map(|level| {
            let mut canvas = Canvas::new(level, [70, 70], format, 1);
            canvas.state.blend = BlendState::NON_PREMULTIPLIED;
            canvas.triangles(&shaders, &vertices);
            canvas.pixels()
        });
        let pictures: Vec<_> = pictures.collect();
        assert!(pictures[0].iter().filter(|it| it[0] > 0.1).count() > 4000);
        for picture in &pictures {
            assert!(
                picture.iter().zip(&pictures[0]).all(|(&a, &b)| is_close(a, b, 1.01 / 255.0)),
                "{format}"
            );
        }
    }
}
