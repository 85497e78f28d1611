//! Which pixels primitives cover, and what textures keep.

use cna_formats::{Numbered, SurfaceFormat, TextureShape};
use cna_render::*;
use fastrand::Rng;

use super::support::*;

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
    let mut canvas = Canvas::floats(variants()[0], [8, 8]);
    canvas.triangles(
        &pixel_shader("", "return a;"),
        &plain(&canvas, &[(1.0, 1.0), (4.0, 1.0), (1.0, 4.0)]),
    );
    assert_eq!(covered(&mut canvas), [(1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (1, 3)]);
}

#[test]
fn a_line_leaves_out_its_last_pixel() {
    let (shaders, mut canvas) =
        (pixel_shader("", "return a;"), Canvas::floats(variants()[0], [8, 8]));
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
    for variant in variants() {
        let counts = open(variant).format_support(SurfaceFormat::Single).sample_counts;
        for (samples, radius) in [(1, 9.0), (4, 9.0), (counts[1], 300.0), (1, 1e6)] {
            let mut canvas = Canvas::new(variant, [150, 131], SurfaceFormat::Single, samples);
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
    for variant in variants() {
        let mut canvas = Canvas::floats(variant, [64, 64]);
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

#[test]
fn every_format_reads_back_as_it_was_written() {
    let mut canvas = Canvas::floats(variants()[0], [1, 1]);
    let (renderer, mut random) = (&mut canvas.renderer, Rng::with_seed(3));
    for format in SurfaceFormat::ALL.iter().copied() {
        if !renderer.format_support(format).texture {
            assert!(format.to_string().starts_with("Astc"));
            continue;
        }
        let layout = layout(TextureShape::Cube, format, [16, 16, 1], 5);
        let texture = renderer
            .create_texture(&TextureDescription { layout, target: None, name: "" })
            .unwrap();
        for level in 0..5 {
            let region =
                Region { face: 3, level, origin: [0; 3], size: [16 >> level, 16 >> level, 1] };
            let written: Vec<_> =
                (0..layout.level_len(level as usize)).map(|_| random.u8(..)).collect();
            let mut read = vec![0; written.len()];
            renderer.write_texture(texture, &region, &written).unwrap();
            renderer.read_texture(texture, &region, &mut read).unwrap();
            assert!(read == written, "{format}");
        }
    }
}
