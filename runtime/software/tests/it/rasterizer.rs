//! The picture does not depend on how the work is done.

use cna_formats::SurfaceFormat;
use cna_render::*;
use fastrand::Rng;
use fearless_simd::Level;

use crate::checks::support::*;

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
        let pictures = variants().into_iter().map(|level| {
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
