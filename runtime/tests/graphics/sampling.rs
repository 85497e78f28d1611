//! Sampler states.

use crate::rig::*;

/// Reads across from `From` to `To`, over the pixels of one row.
fn across(device: &GraphicsDevice, from: f32, to: f32, pixels: u32) -> Vec<f32> {
    shade(
        device,
        &format!(
            "sampler S; float4 Main(float2 uv : TEXCOORD) : COLOR {{ return tex2D(S, float2(lerp({from:?}, {to:?}, uv.x), 0.5)); }}"
        ),
    );
    floats(device, pixels, 1).iter().map(|it| (it.x * 255.0).round()).collect()
}

/// 64 pixels square, with a red of 40 times the level in each level.
fn numbered_levels(device: &GraphicsDevice) -> Texture2D {
    let texture = Texture2D::new(device, 64, 64, true, SurfaceFormat::Color).unwrap();
    for level in 0..7 {
        texture
            .set_data(
                level,
                None,
                &vec![Color::rgb(40 * level as u8, 0, 0); (64 >> level) * (64 >> level)],
            )
            .unwrap();
    }
    texture
}

on_both! {
    fn address_modes_fold_coordinates(device) {
        let texture = Texture2D::from_colors(device, 2, 1, &[Color::rgb(10, 0, 0), Color::rgb(200, 0, 0)])?;
        device.set_texture(0, Some(&texture))?;
        let (a, b) = (10.0, 200.0);
        for (address, expected) in [
            (TextureAddressMode::Wrap, [a, b, a, b, a, b]),
            (TextureAddressMode::Clamp, [a, a, a, b, b, b]),
            (TextureAddressMode::Mirror, [b, a, a, b, b, a]),
        ] {
            device.set_sampler_state(0, SamplerState::new(Filter::Point, address))?;
            assert_eq!(across(device, -1.0, 2.0, 6), expected, "{address:?}");
        }
    }

    fn filters_are_chosen_by_magnification(device) {
        let texture = Texture2D::from_colors(device, 2, 1, &[Color::BLACK, Color::rgb(200, 0, 0)])?;
        device.set_texture(0, Some(&texture))?;
        let (smooth, sharp) = ([0.0, 50.0, 150.0, 200.0], [0.0, 0.0, 200.0, 200.0]);
        device.set_sampler_state(0, SamplerState { mag_filter: Filter::Linear, ..SamplerState::POINT_CLAMP })?;
        assert_eq!((across(device, 0.0, 1.0, 4), across(device, -0.625, 1.375, 1)), (smooth.into(), vec![0.0]));
        device.set_sampler_state(0, SamplerState { min_filter: Filter::Linear, ..SamplerState::POINT_CLAMP })?;
        assert_eq!((across(device, 0.0, 1.0, 4), across(device, -0.625, 1.375, 1)), (sharp.into(), vec![50.0]));
        device.set_sampler_state(0, SamplerState::LINEAR_WRAP)?;
        assert_eq!(across(device, 0.0, 1.0, 4), [50.0, 50.0, 150.0, 150.0]);
    }

    fn the_level_follows_the_scale_and_the_state(device) {
        device.set_texture(0, Some(&numbered_levels(device)))?;
        let point = SamplerState::POINT_WRAP;
        let cases = [
            (point, 64, 0.0),
            (point, 16, 80.0),
            (SamplerState { mip_filter: None, ..point }, 16, 0.0),
            (SamplerState { max_mip_level: 3, ..point }, 16, 120.0),
            (SamplerState { max_mip_level: 30, ..point }, 16, 240.0),
            (SamplerState { mip_map_level_of_detail_bias: -1.0, ..point }, 16, 40.0),
            (SamplerState { mip_map_level_of_detail_bias: 0.5, ..SamplerState::LINEAR_WRAP }, 16, 100.0),
        ];
        for (state, pixels, red) in cases {
            device.set_sampler_state(0, state)?;
            assert!((across(device, 0.0, 1.0, pixels)[3] - red).abs() <= 1.0, "{state:?} over {pixels}");
        }
    }

    fn shaders_choose_levels(device) {
        device.set_texture(0, Some(&numbered_levels(device)))?;
        device.set_sampler_state(0, SamplerState::POINT_WRAP)?;
        for (read, level) in [
            ("tex2Dlod(S, float4(uv, 0, 5))", 5),
            ("tex2Dbias(S, float4(uv, 0, 1))", 3),
            ("tex2Dgrad(S, uv, float2(0.25, 0), 0)", 4),
            ("tex2Dproj(S, float4(uv, 0, 2))", 1),
        ] {
            shade(device, &format!("sampler S; float4 Main(float2 uv : TEXCOORD) : COLOR {{ return {read}; }}"));
            fill(device)?;
            assert_eq!(pixel(device, 5, 5).r, 40 * level, "{read}");
        }
    }

    fn the_bias_is_added_to_a_level_that_a_shader_chooses(device) {
        device.set_texture(0, Some(&numbered_levels(device)))?;
        device.set_sampler_state(0, SamplerState { mip_map_level_of_detail_bias: 2.0, ..SamplerState::POINT_WRAP })?;
        shade(device, "sampler S; float4 Main(float2 uv : TEXCOORD) : COLOR { return tex2Dlod(S, float4(uv, 0, 1)); }");
        fill(device)?;
        assert_eq!(pixel(device, 5, 5).r, 40 * 3);
    }

    fn anisotropy_keeps_detail_across_a_slant(device) {
        device.set_texture(0, Some(&numbered_levels(device)))?;
        let level = |max_anisotropy| {
            device.set_sampler_state(0, SamplerState { max_anisotropy, ..SamplerState::LINEAR_WRAP }).unwrap();
            shade(device, "sampler S; float4 Main(float2 uv : TEXCOORD) : COLOR { return tex2D(S, uv * float2(2, 0.25)); }");
            fill(device).unwrap();
            f32::from(pixel(device, 5, 5).r) / 40.0
        };
        assert_eq!(level(1), 3.0);
        // Hardware that has none says so.
        if device.capabilities().max_anisotropy >= 8 {
            assert!(level(8) < 1.0, "{}", level(8));
        } else {
            assert_eq!(device.capabilities().max_anisotropy, 1);
        }
    }

    fn a_vertex_shader_reads_its_own_slot(device) {
        let effect = Effect::from_compiled(device, compile(
            "sampler V : register(s0); sampler P : register(s0);
            void Vertex(inout float4 p : POSITION, out float4 c : COLOR) { c = tex2Dlod(V, 0); }
            float4 Pixel(float4 c : COLOR) : COLOR { return c + tex2D(P, 0); }
            technique { pass { VertexShader = compile vs_3_0 Vertex(); PixelShader = compile ps_3_0 Pixel(); } }",
        ))?;
        effect.apply(device)?;
        device.set_texture(SamplerSlot::Vertex(0), Some(&solid(device, Color::RED)))?;
        device.set_texture(0, Some(&solid(device, Color::BLUE)))?;
        fill(device)?;
        assert_eq!(pixel(device, 1, 1), Color::MAGENTA);
        assert_fails(device.set_texture(SamplerSlot::Vertex(4), None), "4 vertex samplers");
    }
}
