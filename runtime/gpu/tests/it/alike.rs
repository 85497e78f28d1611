//! What this renderer has to imitate comes out as the software renderer draws it.

use cna_formats::{Numbered, SurfaceFormat, TextureShape};
use cna_render::*;
use cna_software::SoftwareRenderer;
use fastrand::Rng;

use crate::checks::support::*;

/// Evaluates an expression with a canvas of each renderer.
macro_rules! both {
    ($canvases:expr, |$canvas:ident| $body:expr) => {
        [
            {
                let $canvas = &mut $canvases.0;
                $body
            },
            {
                let $canvas = &mut $canvases.1;
                $body
            },
        ]
    };
}

fn canvases(
    variant: Variant,
    size: [u32; 2],
    format: SurfaceFormat,
) -> (Canvas, Canvas<SoftwareRenderer>) {
    (
        Canvas::new(variant, size, format, 1),
        Canvas::on(SoftwareRenderer::new().unwrap(), size, format, 1),
    )
}

fn differing([found, expected]: &[Vec<Vector>; 2], tolerance: f32) -> usize {
    found.iter().zip(expected).filter(|(a, b)| !is_close(**a, **b, tolerance)).count()
}

#[test]
fn lines_wireframes_and_points_cover_the_same_pixels() {
    let (shaders, mut random) = (pixel_shader("", "return a;"), Rng::with_seed(1));
    let mut canvases = canvases(Variant::AllFeatures, [256, 256], SurfaceFormat::Vector4);
    for (primitive, fill_mode) in [
        (PrimitiveType::LineList, FillMode::Solid),
        (PrimitiveType::LineStrip, FillMode::Solid),
        (PrimitiveType::PointList, FillMode::Solid),
        (PrimitiveType::TriangleStrip, FillMode::WireFrame),
    ] {
        let mut vertex = |_| {
            let w = 1.0 + random.f32();
            let [x, y] = [(); 2].map(|()| (2.4 * random.f32() - 1.2) * w);
            [[x, y, 0.5, w], [1.0, random.f32(), random.f32(), 1.0], [0.0; 4]]
        };
        let vertices: Vec<_> = (0..60).map(&mut vertex).collect();
        let pictures = both!(canvases, |canvas| {
            canvas.state.rasterizer =
                RasterizerState { fill_mode, ..RasterizerState::CULL_CLOCKWISE };
            canvas.clear([0.0; 4]);
            canvas.draw(&shaders, primitive, &vertices).unwrap();
            canvas.pixels()
        });
        let drawn = pictures[1].iter().filter(|it| it[0] != 0.0).count();
        let wrong = differing(&pictures, 0.01);
        // Where a line passes within 1/256 of the middle between two pixels, either may be drawn.
        assert!(drawn > 30 && wrong * 64 <= drawn, "{primitive:?}: {wrong} of {drawn}");
    }
}

#[test]
fn every_format_gives_shaders_the_same_channels() {
    let shaders = pixel_shader("sampler s;", "return tex2D(s, a.xy);");
    for variant in [Variant::AllFeatures, Variant::LeastFeatures] {
        let mut canvases = canvases(variant, [16, 16], SurfaceFormat::Vector4);
        for &format in SurfaceFormat::ALL.iter().filter(|it| !it.to_string().starts_with("Astc")) {
            // PVRTC has no other sizes than powers of two.
            let sides = if format.to_string().contains("Pvrtc") { &[16][..] } else { &[16, 7] };
            for (&side, is_written) in sides.iter().flat_map(|it| [(it, true), (it, false)]) {
                let layout = layout(TextureShape::Flat, format, [side, side, 1], 1);
                let mut random = Rng::with_seed(2);
                // Without this bit no float is huge.
                let bytes: Vec<_> = (0..layout.level_len(0)).map(|_| random.u8(..) & !64).collect();
                let pictures = both!(canvases, |canvas| {
                    canvas.bindings.clear();
                    canvas.bind(layout, SamplerState::POINT_CLAMP, |_, _| bytes.clone());
                    if !is_written {
                        let blank = TextureDescription { layout, target: None, name: "" };
                        canvas.bindings[0].texture =
                            canvas.renderer.create_texture(&blank).unwrap();
                    }
                    let place =
                        |x: f32, y: f32| [[(x + 0.3) / 16.0, (y + 0.3) / 16.0, 0.0, 0.0]; 2];
                    canvas.triangles(&shaders, &canvas.covering(place));
                    canvas.pixels()
                });
                // Hardware may round the colours inside a block otherwise, and sRGB widens that.
                let tolerance = if format.is_compressed() { 5.0 } else { 1.0 } / 255.0;
                let case = format!("{variant:?} {format} {side} {is_written}");
                assert_eq!(differing(&pictures, tolerance), 0, "{case}");
            }
        }
    }
}

#[test]
fn every_target_format_of_xna_is_drawn_to_and_blended_alike() {
    use SurfaceFormat::*;
    let shaders = pixel_shader("", "return a;");
    for (format, steps) in [
        (Bgr565, 31),
        (Bgra5551, 31),
        (Bgra4444, 15),
        (Alpha8, 255),
        (Rgba1010102, 1023),
        (Rg32, 1023),
        (Rgba64, 1023),
        (Single, 1023),
        (Vector2, 1023),
        (HalfSingle, 1023),
        (HalfVector2, 1023),
        (HdrBlendable, 1023),
    ] {
        let mut canvases = canvases(Variant::AllFeatures, [8, 8], format);
        assert_eq!(canvases.0.renderer.format_support(format).sample_counts[0], 1, "{format}");
        let pictures = both!(canvases, |canvas| {
            canvas.clear([0.2, 0.4, 0.6, 0.0]);
            canvas.state.blend = BlendState::new(Blend::One, Blend::InverseDestinationAlpha);
            let color = |x: f32, y: f32| [[x / 20.0, y / 20.0, 0.1, x / 9.0]; 2];
            canvas.triangles(&shaders, &canvas.covering(color));
            canvas.pixels()
        });
        assert_ne!(pictures[1][0], pictures[1][63]);
        assert_eq!(differing(&pictures, 1.01 / steps as f32), 0, "{format}");
    }
}

#[test]
fn depth_bias_is_in_units_of_depth_and_clips_nothing() {
    let mut canvas = Canvas::floats(Variant::AllFeatures, [4, 4]);
    let shaders = pixel_shader("", "return a;");
    canvas.state.depth_stencil = DepthStencilState::DEFAULT;
    for (depth_range, depth, bias, stored, passes) in [
        ([0.0, 1.0], 0.5, 0.0009, 0.501, true),
        ([0.0, 1.0], 0.5, 0.0011, 0.501, false),
        ([0.0, 0.5], 0.5, 0.0009, 0.251, true),
        ([0.0, 0.5], 0.5, 0.0011, 0.251, false),
        ([0.5, 0.5], 0.5, -0.0011, 0.499, true),
        ([0.0, 1.0], 0.0, -0.1, 0.0, true),
    ] {
        let clear = Clear { color: Some([0.0; 4]), depth: Some(stored), stencil: None };
        canvas.renderer.clear(&clear).unwrap();
        (canvas.state.depth_range, canvas.state.rasterizer.depth_bias) = (depth_range, bias);
        let mut vertices = canvas.covering(|_, _| [[1.0; 4]; 2]);
        vertices.iter_mut().for_each(|it| it[0][2] = depth);
        canvas.triangles(&shaders, &vertices);
        assert_eq!(canvas.pixels()[5][0] == 1.0, passes, "{depth_range:?} {bias}");
    }
}
