//! Render targets and the back buffer.

use cna::formats::{Numbered, pixels};

use crate::rig::*;

fn target(device: &GraphicsDevice, options: RenderTargetOptions) -> RenderTarget2D {
    RenderTarget2D::new(device, SIDE as u32, SIDE as u32, options).unwrap()
}

fn plain() -> RenderTargetOptions {
    RenderTargetOptions::default()
}

/// The top left half of the target, cut by a diagonal through pixel centres.
fn draw_wedge(device: &GraphicsDevice) -> graphics::Result<()> {
    flat(device);
    device.draw_user_primitives(
        PrimitiveType::TriangleList,
        &quad(device, WHOLE, 0.0, Color::WHITE)[..3],
    )
}

on_both! {
    fn the_back_buffer_is_read_from_the_top_left(device) {
        device.reset(PresentationParameters::new(7, 3))?;
        device.clear(Color::BLUE)?;
        flat(device);
        cover(device, Rectangle::new(0, 0, 2, 1), 0.0, Color::RED)?;
        let mut all = [Color::BLACK; 21];
        device.get_back_buffer_data(None, &mut all)?;
        assert_eq!((&all[..2], &all[2..]), (&[Color::RED; 2][..], &[Color::BLUE; 19][..]));
        assert_eq!(device.presentation_parameters(), PresentationParameters::new(7, 3));
    }

    fn what_the_capabilities_promise_can_be_drawn_to(device) {
        use SurfaceFormat::*;
        let needed = [Color, Bgr565, Bgra5551, Bgra4444, Rgba1010102, Rg32, Rgba64, Alpha8, Single, Vector2, Vector4, HalfSingle, HalfVector2, HalfVector4, HdrBlendable];
        assert!(needed.iter().all(|it| device.format_support(*it).sample_counts.first() == Some(&1)));
        assert!(device.format_support(Color).sample_counts.contains(&4) && device.format_support(HdrBlendable).blend);
        shade(device, "float4 Main() : COLOR { return float4(0.2, 0.4, 0.6, 1); }");
        for &format in SurfaceFormat::ALL.iter().filter(|it| it.is_xna()) {
            let support = device.format_support(format);
            for multi_sample_count in [1, 2, 3, 4, 8] {
                let made = RenderTarget2D::new(device, 4, 4, RenderTargetOptions { format, multi_sample_count, mipmaps: true, ..plain() });
                assert_eq!(made.is_ok(), support.sample_counts.contains(&multi_sample_count), "{format}");
                let Ok(target) = made else { continue };
                device.set_render_target(Some(&target))?;
                device.clear(cna::Color::TRANSPARENT)?;
                device.set_blend_state(BlendState::ADDITIVE);
                assert_eq!(fill(device).is_ok(), support.blend, "{format}");
                if !support.blend {
                    device.set_blend_state(BlendState::OPAQUE);
                    fill(device)?;
                }
                device.set_render_target(None)?;
                let mut data = vec![0; format.level_len(1, 1)];
                target.get_data(2, None, &mut data)?;
                let expected = match format {
                    Alpha8 => vec4(0.0, 0.0, 0.0, 1.0),
                    Single | HalfSingle => vec4(0.2, 0.0, 0.0, 1.0),
                    Vector2 | HalfVector2 | Rg32 | NormalizedByte2 => vec4(0.2, 0.4, 0.0, 1.0),
                    _ => vec4(0.2, 0.4, 0.6, 1.0),
                };
                let found = cna::Vector4::from(pixels::decode_float(format, 1, 1, &data)?[0]);
                let step = if matches!(format, Bgr565 | Bgra5551) { 1.0 / 31.0 } else { 1.0 / 127.0 };
                assert!(found.abs_diff_eq(expected, step / 2.0), "{format} x{multi_sample_count}: {found}");
            }
        }
    }

    fn float_targets_keep_their_range(device) {
        shade(device, "float4 Main() : COLOR { return float4(-3.5, 1000.25, 0.001, 7); }");
        assert_eq!(floats(device, 1, 1), [vec4(-3.5, 1000.25, 0.001, 7.0)]);
    }

    fn a_target_is_a_texture_the_right_way_up(device) {
        let (target, area) = (target(device, plain()), Rectangle::new(1, 2, 5, 3));
        device.set_render_target(Some(&target))?;
        flat(device);
        cover(device, area, 0.0, Color::RED)?;
        shade(device, "sampler S; float4 Main(float2 uv : TEXCOORD) : COLOR { return tex2D(S, uv); }");
        device.set_texture(0, Some(&target))?;
        assert_fails(fill(device), "is being drawn to");
        device.set_render_target(None)?;
        fill(device)?;
        assert_eq!(places(device, Color::RED), inside(area));
        device.set_render_target(Some(&target))?;
        assert_eq!(device.texture(0)?, None);
    }

    fn contents_and_depth_are_kept_only_if_asked(device) {
        for (usage, multi_sample_count, corner, middle) in [
            (RenderTargetUsage::PreserveContents, 1, Color::RED, Color::RED),
            (RenderTargetUsage::PreserveContents, 4, Color::RED, Color::RED),
            (RenderTargetUsage::DiscardContents, 1, Color::rgb(68, 34, 136), Color::BLUE),
        ] {
            let target = target(device, RenderTargetOptions { usage, multi_sample_count, depth_format: DepthFormat::Depth16, ..plain() });
            flat(device);
            device.set_render_target(Some(&target))?;
            cover(device, Rectangle::new(-1, -1, 18, 18), 0.3, Color::RED)?;
            device.set_render_target(None)?;
            device.clear(Color::WHITE)?;
            device.set_render_target(Some(&target))?;
            cover(device, Rectangle::new(4, 4, 8, 8), 0.6, Color::BLUE)?;
            let colors = target.to_colors()?;
            assert_eq!([colors[0], colors[8 * 16 + 8]], [corner, middle], "{usage:?}");
        }
    }

    fn data_written_to_a_target_is_drawn_over(device) {
        for multi_sample_count in [1, 4] {
            let target = target(device, RenderTargetOptions { usage: RenderTargetUsage::PreserveContents, multi_sample_count, ..plain() });
            target.set_data(0, None, &[Color::LIME; 256])?;
            assert_eq!(target.to_colors()?, [Color::LIME; 256]);
            device.set_render_target(Some(&target))?;
            draw_wedge(device)?;
            let colors = target.to_colors()?;
            assert_eq!([colors[17], colors[255]], [Color::WHITE, Color::LIME]);
        }
    }

    fn multisampling_smooths_edges(device) {
        let target = target(device, RenderTargetOptions { multi_sample_count: 4, ..plain() });
        device.set_render_target(Some(&target))?;
        let edge = || {
            device.clear(Color::BLACK).unwrap();
            draw_wedge(device).unwrap();
            let colors = target.to_colors().unwrap();
            [6, 7, 8].map(|x| colors[8 * 16 + x].r)
        };
        assert!(matches!(edge(), [255, 127 | 128, 0]), "{:?}", edge());
        device.set_blend_state(BlendState { multi_sample_mask: 0b0001, ..BlendState::OPAQUE });
        assert!(matches!(edge(), [63 | 64, _, 0]), "{:?}", edge());
        device.set_blend_state(BlendState::OPAQUE);
        device.set_rasterizer_state(RasterizerState { multi_sample_anti_alias: false, ..RasterizerState::CULL_NONE });
        if device.capabilities().aliased_multisampling {
            assert_eq!(edge(), [255, 0, 0]);
        } else {
            assert_fails(draw_wedge(device), "does not support");
        }
    }

    fn mipmaps_are_made_when_the_target_is_left(device) {
        let target = target(device, RenderTargetOptions { mipmaps: true, ..plain() });
        device.set_render_target(Some(&target))?;
        device.clear(Color::BLACK)?;
        flat(device);
        cover(device, Rectangle::new(0, 0, 8, 8), 0.0, Color::WHITE)?;
        device.set_render_target(None)?;
        let (mut four, mut one) = ([Color::RED; 4], [Color::RED]);
        target.get_data(3, None, &mut four)?;
        target.get_data(4, None, &mut one)?;
        assert_eq!(four, [Color::WHITE, Color::BLACK, Color::BLACK, Color::BLACK]);
        assert_near(one[0], Color::rgb(64, 64, 64), "the last level");
    }

    fn each_face_of_a_cube_is_a_target(device) {
        let options = RenderTargetOptions { mipmaps: true, multi_sample_count: 4, depth_format: DepthFormat::Depth24, ..plain() };
        let cube = RenderTargetCube::new(device, 16, options)?;
        let color = |face| Color::rgb(40 * face as u8, 9, 0);
        for face in CubeMapFace::ALL {
            device.set_render_targets(&[cube.face(face)])?;
            device.clear(color(face))?;
            flat(device);
            cover(device, Rectangle::new(0, 0, 8, 8), 0.5, Color::WHITE)?;
        }
        device.set_render_target(None)?;
        for face in CubeMapFace::ALL {
            let mut level = [Color::BLACK; 4];
            cube.get_data(face, 3, None, &mut level)?;
            assert_eq!(level, [Color::WHITE, color(face), color(face), color(face)]);
        }
        shade(device, "sampler S; float4 Main() : COLOR { return texCUBE(S, float3(0.5, -0.5, 1)); }");
        device.set_texture(0, Some(&cube))?;
        fill(device)?;
        assert_eq!(pixel(device, 0, 0), color(CubeMapFace::PositiveZ));
    }

    fn several_targets_are_written_at_once(device) {
        assert!(device.capabilities().max_render_targets >= 4);
        let formats = [SurfaceFormat::Color, SurfaceFormat::Single, SurfaceFormat::Color, SurfaceFormat::Color];
        let targets = formats.map(|format| target(device, RenderTargetOptions { format, ..plain() }));
        device.set_render_targets(&targets.each_ref().map(Into::into))?;
        device.clear(Color::BLUE)?;
        let mut blend = BlendState::OPAQUE;
        blend.color_write_channels[2] = ColorWriteChannels::GREEN;
        device.set_blend_state(blend);
        shade(device, "void Main(out float4 a : COLOR0, out float4 b : COLOR1, out float4 c : COLOR2) { a = float4(1, 0, 0, 1); b = 12.5; c = 1; }");
        fill(device)?;
        device.set_render_target(None)?;
        let mut numbers = [0.0_f32; 256];
        targets[1].get_data(0, None, &mut numbers)?;
        assert_eq!(numbers, [12.5; 256]);
        assert_eq!([0, 2, 3].map(|it| targets[it].to_colors().unwrap()[9]), [Color::RED, Color::CYAN, Color::BLUE]);

        let small = RenderTarget2D::new(device, 2, 2, plain())?;
        assert_fails(device.set_render_targets(&[(&targets[0]).into(), (&small).into()]), "differs");
        assert_fails(device.set_render_targets(&[(&small).into(), (&small).into()]), "twice");
    }

    fn a_target_that_was_only_written_to_gets_mipmaps_when_it_is_left(device) {
        let usage = RenderTargetUsage::PreserveContents;
        let target = target(device, RenderTargetOptions { mipmaps: true, usage, ..plain() });
        target.set_data(0, None, &[Color::RED; 256])?;
        device.set_render_target(Some(&target))?;
        device.set_render_target(None)?;
        let mut smallest = [Color::BLACK];
        target.get_data(4, None, &mut smallest)?;
        assert_eq!(smallest, [Color::RED]);
    }

    fn clearing_ignores_the_states_and_keeps_to_its_buffers(device) {
        device.set_viewport(Rectangle::new(4, 4, 2, 2))?;
        device.set_rasterizer_state(RasterizerState { scissor_test_enable: true, ..RasterizerState::CULL_NONE });
        device.clear(Color::RED)?;
        device.clear_with(ClearOptions { depth: Some(0.25), ..Default::default() })?;
        device.set_viewport(WHOLE)?;
        flat(device);
        cover(device, WHOLE, 0.3, Color::BLUE)?;
        assert_eq!(places(device, Color::RED), inside(WHOLE));
        device.set_render_target(Some(&target(device, plain())))?;
        assert_fails(device.clear_with(ClearOptions { depth: Some(1.0), ..Default::default() }), "no depth buffer");
    }
}
