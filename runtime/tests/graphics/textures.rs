//! Textures hold what they were given, and shaders read it.

use cna::formats::{Numbered, pixels};

use crate::rig::*;

const READ: &str = "sampler S; float4 Main(float2 uv : TEXCOORD) : COLOR { return tex2D(S, uv); }";

fn noise(len: usize, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| random.u8(..)).collect()
}

/// What Direct3D 9 gives a shader for a pixel as `decode_float` has it.
fn as_sampled(format: SurfaceFormat, [red, green, blue, alpha]: [f32; 4]) -> Vector4 {
    use SurfaceFormat::*;
    match format {
        Single | HalfSingle => vec4(red, 1.0, 1.0, 1.0),
        Vector2 | HalfVector2 | Rg32 | NormalizedByte2 => vec4(red, green, 1.0, 1.0),
        _ => vec4(red, green, blue, alpha),
    }
}

on_both! {
    fn every_format_and_shape_reads_back_to_the_bit(device) {
        let supported = SurfaceFormat::ALL.iter().copied().filter(|it| device.format_support(*it).texture);
        let supported: Vec<_> = supported.collect();
        assert!(SurfaceFormat::ALL.iter().filter(|it| it.is_xna()).all(|it| supported.contains(it)));
        for format in supported {
            let flat = Texture2D::new(device, 16, 8, true, format)?;
            let cube = TextureCube::new(device, 8, true, format)?;
            let volume = Texture3D::new(device, [16, 8, 2], true, format)?;
            assert_eq!([flat.level_count(), cube.level_count(), volume.level_count()], [5, 4, 5]);
            for level in 0..4 {
                let data = noise(format.level_len(16 >> level, 8 >> level), level as u64);
                let mut read = vec![0; data.len()];
                flat.set_data(level, None, &data)?;
                flat.get_data(level, None, &mut read)?;
                assert!(read == data, "{format} level {level}");

                let data = noise(data.len() * (2 >> level).max(1), 7);
                read.resize(data.len(), 0);
                volume.set_data(level, None, &data)?;
                volume.get_data(level, None, &mut read)?;
                assert!(read == data, "{format} volume, level {level}");

                let data = noise(format.level_len(8 >> level, 8 >> level), 9);
                read.resize(data.len(), 0);
                cube.set_data(CubeMapFace::NegativeY, level, None, &data)?;
                cube.get_data(CubeMapFace::NegativeY, level, None, &mut read)?;
                assert!(read == data, "{format} cube, level {level}");
                cube.get_data(CubeMapFace::PositiveY, level, None, &mut read)?;
                assert!(read.iter().all(|it| *it == 0), "{format}: another face");
            }
        }
    }

    fn shaders_read_each_of_xnas_formats(device) {
        shade(device, READ);
        device.set_sampler_state(0, SamplerState::POINT_CLAMP)?;
        for &format in SurfaceFormat::ALL.iter().filter(|it| it.is_xna()) {
            // No whole number of blocks, and no exponent that makes a float infinite or tiny.
            let mut data = noise(format.level_len(10, 6), 3);
            if format as i32 >= SurfaceFormat::Single as i32 {
                data.iter_mut().skip(1).step_by(2).for_each(|it| *it = 0x3C | *it & 0x83);
            }
            let texture = Texture2D::new(device, 10, 6, false, format)?;
            texture.set_data(0, None, &data)?;
            device.set_texture(0, Some(&texture))?;
            // Hardware may round the colours between a block's ends either way.
            let tolerance = if format.is_compressed() { 2.5 } else { 1.0 } / 255.0;
            for (found, stored) in floats(device, 10, 6).into_iter().zip(pixels::decode_float(format, 10, 6, &data)?) {
                assert!(found.abs_diff_eq(as_sampled(format, stored), tolerance), "{format}: {found} for {stored:?}");
            }
        }
    }

    fn a_part_is_written_and_read_alone(device) {
        let texture = Texture2D::from_colors(device, 16, 16, &[Color::RED; 256])?;
        let area = Rectangle::new(3, 5, 7, 2);
        texture.set_data(0, Some(area), &[Color::BLUE; 14])?;
        let mut edge = [Color::BLACK; 2];
        texture.get_data(0, Some(Rectangle::new(2, 6, 2, 1)), &mut edge)?;
        assert_eq!(edge, [Color::RED, Color::BLUE]);
        shade(device, READ);
        device.set_texture(0, Some(&texture))?;
        fill(device)?;
        assert_eq!(places(device, Color::BLUE), inside(area));

        let (blocks, area) = (Texture2D::new(device, 16, 16, false, SurfaceFormat::Dxt1)?, Rectangle::new(4, 8, 8, 4));
        blocks.set_data(0, Some(area), &[[0xF800_u16, 0, 0, 0]; 2])?;
        device.set_texture(0, Some(&blocks))?;
        fill(device)?;
        assert_eq!(places(device, Color::RED), inside(area));

        let volume = Texture3D::new(device, [4, 4, 4], false, SurfaceFormat::Alpha8)?;
        volume.set_data(0, Some(Volume { origin: [1, 2, 1], size: [1, 1, 2] }), &[5_u8, 6])?;
        let mut all = [0_u8; 64];
        volume.get_data(0, None, &mut all)?;
        assert_eq!((all[25], all[41], all.iter().sum::<u8>()), (5, 6, 11));
    }

    fn a_write_between_draws_changes_only_the_later(device) {
        let texture = solid(device, Color::RED);
        shade(device, READ);
        device.set_texture(0, Some(&texture))?;
        cover(device, Rectangle::new(0, 0, 8, 16), 0.0, Color::WHITE)?;
        texture.set_data(0, None, &[Color::BLUE])?;
        cover(device, Rectangle::new(8, 0, 8, 16), 0.0, Color::WHITE)?;
        assert_eq!([pixel(device, 7, 0), pixel(device, 8, 0)], [Color::RED, Color::BLUE]);
    }

    fn volumes_and_cubes_are_sampled_by_direction(device) {
        let volume = Texture3D::new(device, [1, 1, 2], false, SurfaceFormat::Color)?;
        volume.set_data(0, None, &[Color::RED, Color::BLUE])?;
        let effect = shade(device, "sampler S; float3 At; float4 Main() : COLOR { return tex3D(S, At); }");
        device.set_texture(0, Some(&volume))?;
        for (depth, expected) in [(0.25, Color::RED), (0.75, Color::BLUE), (0.5, Color::rgb(128, 0, 128))] {
            effect.set("At", vec3(0.5, 0.5, depth))?;
            effect.apply(device)?;
            fill(device)?;
            assert_near(pixel(device, 3, 3), expected, depth);
        }

        let cube = TextureCube::new(device, 2, false, SurfaceFormat::Color)?;
        let texel = |face: usize, corner: usize| Color::rgb(40 * face as u8, 60 * corner as u8, 0);
        for (index, face) in CubeMapFace::ALL.into_iter().enumerate() {
            cube.set_data(face, 0, None, &[0, 1, 2, 3].map(|corner| texel(index, corner)))?;
        }
        let effect = shade(device, "sampler S; float3 At; float4 Main() : COLOR { return texCUBE(S, At); }");
        device.set_texture(0, Some(&cube))?;
        device.set_sampler_state(0, SamplerState::POINT_CLAMP)?;
        // The top right texel of each face, by Direct3D's table of cube faces.
        let top_right = [[2, 1, -1], [-2, 1, 1], [1, 2, -1], [1, -2, 1], [1, 1, 2], [-1, 1, -2]];
        for (face, direction) in top_right.into_iter().enumerate() {
            effect.set("At", direction)?;
            effect.apply(device)?;
            fill(device)?;
            assert_eq!(pixel(device, 3, 3), texel(face, 1));
        }
    }

    fn an_empty_slot_reads_black(device) {
        device.clear(Color::RED)?;
        shade(device, READ);
        fill(device)?;
        assert_eq!(pixel(device, 0, 0), Color::BLACK);
    }

    fn streams_keep_the_picture(device) {
        let colors: Vec<_> = (0..=255).map(|it| Color::new(it % 16 * 16, it / 16 * 16, 90, it)).collect();
        let texture = Texture2D::from_colors(device, 16, 16, &colors)?;
        let (mut png, mut jpeg) = (Vec::new(), Vec::new());
        texture.save_as_png(&mut png)?;
        texture.save_as_jpeg(&mut jpeg)?;
        assert_eq!(Texture2D::from_stream(device, &png[..])?.to_colors()?, colors);
        for (found, stored) in Texture2D::from_stream(device, &jpeg[..])?.to_colors()?.into_iter().zip(&colors) {
            assert!(found.a == 255 && found.to_vector3().abs_diff_eq(stored.to_vector3(), 0.06), "{found:?}");
        }
        assert!(matches!(Texture2D::from_stream(device, &png[..40]), Err(GraphicsError::Image(_))));
    }

    fn images_are_scaled_within_a_size_cropped_or_stretched(device) {
        let stripes = [Color::RED, Color::LIME, Color::LIME, Color::BLUE].map(|it| [it; 4]).concat();
        let (texture, mut png) = (Texture2D::from_colors(device, 16, 4, &stripes.repeat(4))?, Vec::new());
        texture.save_as_png(&mut png)?;
        let within = Texture2D::from_stream_scaled(device, &png[..], [8, 8], Fit::Within)?;
        assert_eq!((within.bounds(), within.to_colors()?[0]), (Rectangle::of_size(8, 2), Color::RED));
        assert_eq!(Texture2D::from_stream_scaled(device, &png[..], [6, 3], Fit::Crop)?.to_colors()?, [Color::LIME; 18]);
        let stretched = texture.scaled([8, 5], Fit::Stretch)?.to_colors()?;
        assert_eq!((stretched.len(), stretched[32], stretched[39]), (40, Color::RED, Color::BLUE));
        assert_fails(texture.scaled([0, u32::MAX], Fit::Crop), "pixels a side");
        let gif = b"GIF89a\x01\0\x01\0\x80\0\0\xff\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";
        assert_eq!(Texture2D::from_stream(device, &gif[..])?.to_colors()?, [Color::RED]);
    }

    fn packed_vectors_are_what_a_shader_samples(device) {
        let texture = Texture2D::new(device, 1, 1, false, SurfaceFormat::Bgra4444)?;
        texture.set_data(0, None, &[packed::Bgra4444::from(vec4(1.0, 0.2, 0.6, 1.0))])?;
        let mut batch = SpriteBatch::new(&texture.graphics_device()?)?;
        batch.begin().draw(&texture, WHOLE);
        assert_eq!(pixel(device, 3, 3), Color::rgb(255, 51, 153));
        let bound = device.texture(0)?.unwrap();
        assert_eq!((bound.as_2d(), bound.as_3d(), bound.as_cube()), (Some(texture), None, None));
    }

    fn the_nearest_target_can_be_made(device) {
        let wanted = RenderTargetOptions { format: SurfaceFormat::Dxt1, multi_sample_count: 7, ..Default::default() };
        let nearest = device.nearest_target_options(wanted);
        assert_eq!((nearest.format, nearest.multi_sample_count), (SurfaceFormat::Color, 4));
        let face = RenderTargetCube::new(device, 4, nearest)?.face(CubeMapFace::NegativeY);
        assert_eq!(face.cube_map_face(), Some(CubeMapFace::NegativeY));
        let plain = RenderTargetOptions { format: SurfaceFormat::HalfVector4, ..Default::default() };
        assert_eq!(device.nearest_target_options(plain), plain);
    }


fn wrong_areas_and_sizes_are_refused(device) {
        let texture = Texture2D::new(device, 8, 8, false, SurfaceFormat::Dxt5)?;
        assert_fails(texture.set_data(1, None, &[0_u8; 16]), "has 1 levels");
        assert_fails(texture.set_data(0, None, &[0_u8; 16]), "takes 64 bytes");
        assert_fails(texture.set_data(0, Some(Rectangle::new(2, 0, 4, 4)), &[0_u8; 16]), "whole blocks");
        assert_fails(texture.get_data(0, Some(Rectangle::new(-4, 0, 4, 4)), &mut [0_u8; 16]), "outside");
        assert_fails(Texture2D::new(device, 0, 4, false, SurfaceFormat::Color), "cannot be 0 pixels");
        let most = device.capabilities().max_texture_size;
        Texture2D::new(device, most, 1, false, SurfaceFormat::Color)?;
        assert_fails(Texture2D::new(device, most + 1, 1, false, SurfaceFormat::Color), "its limit is");
        for &format in SurfaceFormat::ALL.iter().filter(|it| !device.format_support(**it).texture) {
            assert_fails(Texture2D::new(device, 8, 8, false, format), &format.to_string());
        }

        let cube = TextureCube::new(device, 1, false, SurfaceFormat::Color)?;
        cube.set_name("sky");
        shade(device, READ);
        device.set_texture(0, Some(&cube))?;
        assert_fails(fill(device), "`sky` is a Cube");
    }
}
