//! Filtering, against the same rules written plainly, and the formats.

use cna_formats::{Numbered, SurfaceFormat, TextureLayout, TextureShape, level_side};
use cna_render::*;
use fastrand::Rng;
use fearless_simd::Level;

use crate::checks::support::*;

fn texel(level: usize, at: [i32; 3]) -> [u8; 4] {
    Rng::with_seed(at.iter().fold(level as u64, |seed, &it| seed * 1000 + it as u64))
        .u32(..)
        .to_le_bytes()
}

fn image(layout: TextureLayout, level: usize) -> Vec<u8> {
    let [width, height, depth] = layout.size.map(|it| level_side(it, level) as i32);
    let bytes = (0..width * height * depth)
        .flat_map(|it| texel(level, [it % width, it / width % height, it / width / height]));
    match layout.format {
        SurfaceFormat::Color => bytes.collect(),
        _ => bytes.flat_map(|it| (f32::from(it) / 255.0).to_le_bytes()).collect(),
    }
}

fn filtered(layout: TextureLayout, state: SamplerState, level: usize, at: Vector) -> Vector {
    let taps = [0, 1, 2].map(|axis| {
        let len = level_side(layout.size[axis], level) as i32;
        let address = |texel: i32| match state.address[axis] {
            TextureAddressMode::Wrap => texel.rem_euclid(len),
            TextureAddressMode::Clamp => texel.clamp(0, len - 1),
            TextureAddressMode::Mirror => {
                texel.rem_euclid(2 * len).min((-1 - texel).rem_euclid(2 * len))
            }
        };
        let place = at[axis] * len as f32;
        let place = if state.mag_filter == Filter::Linear { place - 0.5 } else { place.floor() };
        let (low, share) = (place.floor() as i32, place - place.floor());
        [(address(low), 1.0 - share), (address(low + 1), share)]
    });
    let corner = |bits: usize, channel: usize| {
        let taps = [0, 1, 2].map(|axis| taps[axis][bits >> axis & 1]);
        f32::from(texel(level, taps.map(|it| it.0))[channel]) / 255.0
            * taps.iter().map(|it| it.1).product::<f32>()
    };
    [0, 1, 2, 3].map(|channel| (0..8).map(|bits| corner(bits, channel)).sum())
}

/// Draws a texture at a place for each pixel, and compares with what is expected at that place.
fn assert_samples(
    shaders: &[Bound; 2],
    layout: TextureLayout,
    state: SamplerState,
    place: impl Fn(f32, f32) -> Vector,
    expected: impl Fn(Vector) -> Vector,
    tolerance: f32,
) {
    let expected: Vec<_> =
        (0..32 * 32).map(|at| expected(place((at % 32) as f32, (at / 32) as f32))).collect();
    for level in variants() {
        let mut canvas = Canvas::floats(level, [32, 32]);
        canvas.bind(layout, state, |_, level| image(layout, level));
        canvas.triangles(shaders, &canvas.covering(|x, y| [place(x, y); 2]));
        for (at, (found, &expected)) in canvas.pixels().into_iter().zip(&expected).enumerate() {
            assert!(
                is_close(found, expected, tolerance),
                "{layout:?} {state:?} {at}: {found:?} {expected:?}"
            );
        }
    }
}

#[test]
fn filters_and_address_modes_weight_the_right_texels() {
    use TextureAddressMode::*;
    let states = [Filter::Point, Filter::Linear]
        .map(|filter| [Wrap, Clamp, Mirror].map(|it| SamplerState::new(filter, it)));
    for (shape, depth, body) in [
        (TextureShape::Flat, 1, "return tex2D(s, a.xy);"),
        (TextureShape::Volume, 3, "return tex3D(s, a.xyz);"),
    ] {
        let shaders = pixel_shader("sampler s;", body);
        for (side, steps) in [(5, 16.0), (64, 4.0), (64, -3.0), (64, 7.0), (50, 14.0)] {
            // Every place is a whole number of 256ths of a texel.
            let place = |x: f32, y: f32| {
                [(x * steps - y) / 256.0 - 0.125, y * steps / 256.0 - 0.25, (x - y) / 32.0, 0.0]
            };
            for (&state, format) in states
                .as_flattened()
                .iter()
                .flat_map(|it| [(it, SurfaceFormat::Color), (it, SurfaceFormat::Vector4)])
            {
                let layout = layout(shape, format, [side, side + 2, depth], 1);
                assert_samples(
                    &shaders,
                    layout,
                    state,
                    place,
                    |at| filtered(layout, state, 0, at),
                    1e-5,
                );
            }
        }
    }
}

#[test]
fn levels_are_blended_by_the_size_of_a_pixel() {
    let shaders = pixel_shader("sampler s;", "return tex2D(s, a.xy);");
    let layout = layout(TextureShape::Flat, SurfaceFormat::Color, [64, 64, 1], 7);
    for (texels, bias) in [(2.0_f32, 0.25), (3.0, 0.0), (16.0, -0.5), (1.25, 0.0)] {
        let state =
            SamplerState { mip_map_level_of_detail_bias: bias, ..SamplerState::LINEAR_WRAP };
        let detail = texels.log2() + bias;
        let expected = |at| {
            let [large, small] = [0, 1].map(|it| filtered(layout, state, detail as usize + it, at));
            [0, 1, 2, 3].map(|it| large[it] + (small[it] - large[it]) * detail.fract())
        };
        assert_samples(
            &shaders,
            layout,
            state,
            |x, y| [x * texels / 64.0, y / 64.0, 0.0, 0.0],
            expected,
            1.0 / 256.0,
        );
    }
}

#[test]
fn anisotropy_takes_samples_of_a_larger_level_along_the_slant() {
    let shaders = pixel_shader("sampler s;", "return tex2D(s, a.xy);");
    let (layout, state) = (
        layout(TextureShape::Flat, SurfaceFormat::Color, [64, 64, 1], 7),
        SamplerState::ANISOTROPIC_WRAP,
    );
    let expected = |[u, v, ..]: Vector| {
        let taps = [-3.0, -1.0, 1.0, 3.0]
            .map(|it| filtered(layout, state, 1, [u, v + it / 64.0, 0.0, 0.0]));
        [0, 1, 2, 3].map(|channel| taps.iter().map(|it| it[channel] / 4.0).sum())
    };
    assert_samples(&shaders, layout, state, |x, y| [x / 32.0, y / 8.0, 0.0, 0.0], expected, 1e-5);
}

/// A cube that holds each texel's own direction gives back any direction, at edges too.
#[test]
fn a_cube_is_filtered_across_its_edges() {
    let face = |face: u32, _| {
        let texel = |at: u32| {
            let [s, t] = [at % 4, at / 4].map(|it| it as f32 / 2.0 - 0.75);
            let [x, y, z] = [
                [1.0, -t, -s],
                [-1.0, -t, s],
                [s, 1.0, t],
                [s, -1.0, -t],
                [s, -t, 1.0],
                [-s, -t, -1.0],
            ][face as usize];
            [x, y, z, 1.0]
        };
        (0..16).flat_map(texel).flat_map(f32::to_le_bytes).collect()
    };
    let mut canvas = Canvas::floats(Level::new(), [128, 128]);
    canvas.bind(
        layout(TextureShape::Cube, SurfaceFormat::Vector4, [4, 4, 1], 1),
        SamplerState::LINEAR_CLAMP,
        face,
    );
    let body = "float3 to = float3(cos(a.x) * cos(a.y), sin(a.y), sin(a.x) * cos(a.y));
        return length(normalize(texCUBE(s, to).xyz) - to);";
    canvas.triangles(
        &pixel_shader("sampler s;", body),
        &canvas.covering(|x, y| [[x / 20.0, y / 40.0 - 1.6, 0.0, 0.0]; 2]),
    );
    let worst = canvas.pixels().iter().map(|it| it[0].abs()).max_by(f32::total_cmp).unwrap();
    // Keeping to one face would be 0.14 off at its edges.
    assert!(worst > 0.0 && worst < 0.07, "{worst}");
}

/// Bytes are read by other code than floats are, with shortcuts for texels that lie together.
#[test]
fn bytes_are_filtered_as_floats_are() {
    let mut random = Rng::with_seed(8);
    for (shape, depth, body) in [
        (TextureShape::Flat, 1, "return tex2D(s, a.xy / a.z);"),
        (TextureShape::Cube, 1, "return texCUBE(s, a.xyz);"),
        (TextureShape::Volume, 5, "return tex3D(s, a.xyz);"),
    ] {
        let shaders = pixel_shader("sampler s;", body);
        for state in
            [SamplerState::POINT_CLAMP, SamplerState::LINEAR_WRAP, SamplerState::ANISOTROPIC_CLAMP]
                .repeat(12)
        {
            let (side, [a, b]) =
                (random.u32(4..70), [(); 2].map(|()| [(); 4].map(|()| random.f32() - 0.5)));
            let [bytes, floats] = [SurfaceFormat::Color, SurfaceFormat::Vector4].map(|format| {
                let (layout, mut canvas) = (
                    layout(shape, format, [side, side, depth], 3),
                    Canvas::floats(Level::new(), [96, 96]),
                );
                canvas.bind(layout, state, |_, level| image(layout, level));
                let place = |x: f32, y: f32| {
                    [0, 1, 2, 3]
                        .map(|it| (x - 48.0) * a[it] / 16.0 + (y - 48.0) * b[it] / 16.0 + a[3 - it])
                };
                canvas.triangles(&shaders, &canvas.covering(|x, y| [place(x, y); 2]));
                canvas.pixels()
            });
            assert!(bytes.iter().any(|it| *it != bytes[0]));
            assert!(
                bytes.iter().zip(floats).all(|(&a, b)| is_close(a, b, 1e-5)),
                "{shape:?} {side} {state:?}"
            );
        }
    }
}

fn formats() -> impl Iterator<Item = SurfaceFormat> {
    (0..200).filter_map(SurfaceFormat::from_code)
}

#[test]
fn drawing_a_colour_stores_what_clearing_to_it_does() {
    let (shaders, mut random) = (pixel_shader("", "return a;"), Rng::with_seed(4));
    let support = Canvas::floats(Level::new(), [1, 1]).renderer;
    for format in formats().filter(|&it| support.format_support(it).blend) {
        let mut canvas = Canvas::new(Level::new(), [5, 3], format, 1);
        for _ in 0..20 {
            let color = [(); 4].map(|()| (1.2 * random.f32() - 0.1).powi(3));
            canvas.triangles(&shaders, &canvas.covering(|_, _| [color; 2]));
            let drawn = canvas.bytes();
            canvas.clear(color);
            assert_eq!(drawn, canvas.bytes(), "{format} {color:?}");
        }
    }
}
