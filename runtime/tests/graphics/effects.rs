//! Compiled effects.

use crate::rig::*;

const PASS: &str = "void Pass(inout float4 p : POSITION, inout float2 uv : TEXCOORD) {}";

fn effect(device: &GraphicsDevice, source: &str) -> Effect {
    Effect::from_compiled(device, compile(&format!("{PASS}\n{source}"))).unwrap()
}

fn result(device: &GraphicsDevice, effect: &Effect) -> Vector4 {
    effect.apply(device).unwrap();
    floats(device, 1, 1)[0]
}

on_both! {
    fn parameters_are_reflected_set_and_read(device) {
        let effect = shade(device, r#"
            struct Lamp { float3 color; int count; float2 spots[2]; };
            Lamp Lamps[2];
            float Gain : LEVEL < string Label = "Loudness"; float2 Range = { 0, 11 }; > = 4;
            bool Flip; float4x3 Frame; row_major float2x2 Turn; string Author = "nobody";
            float4 Main() : COLOR {
                float3 moved = mul(float4(1, 2, 3, 1), Frame);
                return float4(Lamps[1].spots[1].y * Gain + Lamps[1].count, moved.x, mul(float2(1, 0), Turn).y, Flip ? moved.z : Lamps[0].color.g);
            }"#);
        let reflected = effect.reflect();
        let annotations = &reflected.parameter("Gain").unwrap().annotations;
        assert_eq!((annotations.string("Label"), annotations.numbers("Range")), (Some("Loudness"), Some(vec2(0.0, 11.0))));
        assert_eq!((effect.name_by_semantic("level").as_deref(), effect.get_string("Author")?.as_str()), (Some("Gain"), "nobody"));
        let shape = |path| effect.declaration(path).map(|it| (it.class, it.columns, it.elements));
        assert_eq!(shape("Lamps[1].spots"), Some((ParameterClass::Vector, 2, 2)));
        assert_eq!([shape("Lamps[2]"), shape("Lamps.count"), shape("Gain[0]"), shape("Lamps[0].x")], [None; 4]);

        effect.set("Lamps[1].spots", [vec2(1.0, 2.0), vec2(3.0, 5.0)])?;
        effect.set("Lamps[1].count", 7.9)?;
        effect.set("Lamps[0].color", 0.5)?;
        effect.set("Frame", Matrix::from_translation(vec3(10.0, 20.0, 30.0)))?;
        effect.set("Turn", [1.0, 6.0, 8.0, 9.0])?;
        assert_eq!(result(device, &effect), vec4(27.0, 11.0, 6.0, 0.5));
        effect.set("Flip", true)?;
        assert_eq!(result(device, &effect).w, 33.0);
        assert_eq!((effect.get::<f32>("Gain")?, effect.get::<i32>("Lamps[1].count")?), (4.0, 7));
        assert_eq!(effect.get::<Matrix>("Frame")?.w_axis, vec4(10.0, 20.0, 30.0, 0.0));
        assert_eq!(effect.get_array::<Vector2>("Lamps[1].spots")?, [vec2(1.0, 2.0), vec2(3.0, 5.0)]);

        assert_fails(effect.set("Gian", 1.0), "no parameter `Gian`");
        assert_fails(effect.set("Lamps[0].color", Vector4::ONE), "is a float3, which does not fit a vector of 4");
        assert_fails(effect.set("Lamps[0].spots", [Vector2::ONE; 3]), "float2[2]");
        assert_fails(effect.set("Gain", &solid(device, Color::RED)), "a texture");
        assert_fails(effect.get::<f32>("Lamps[0].color"), "float3");
    }

    fn values_count_from_the_next_apply_and_clones_have_their_own(device) {
        let effect = shade(device, "float Angle; int Times; float4 Main(float2 uv : TEXCOORD) : COLOR {
            float sum = 0; for (int i = 0; i < Times; i++) sum += uv.x; return float4(cos(Angle) * 2, sum, 0, 1); }");
        assert!(effect.reflect().shaders().any(|it| it.preshader.is_some()));
        effect.set("Times", 6)?;
        let clone = effect.clone();
        clone.set("Angle", std::f32::consts::PI)?;
        assert_eq!(floats(device, 1, 1), [vec4(2.0, 0.0, 0.0, 1.0)]);
        for _ in 0..2 {
            assert_eq!([result(device, &effect), result(device, &clone)], [2.0, -2.0].map(|it| vec4(it, 3.0, 0.0, 1.0)));
        }
    }

    fn techniques_passes_and_arrays_choose_shaders(device) {
        let effect = effect(device, "float4 Paint(uniform float4 color) : COLOR { return color; }
            int Choice; PixelShader Both[2] = { compile ps_2_0 Paint(1), compile ps_2_0 Paint(2) };
            technique Two { pass A { VertexShader = compile vs_2_0 Pass(); PixelShader = compile ps_2_0 Paint(3); } pass B { PixelShader = compile ps_2_0 Paint(4); } }
            technique Chosen { pass { PixelShader = (Both[Choice]); } }");
        let mut seen = Vec::new();
        effect.draw(device, &mut || {
            seen.push(floats(device, 1, 1)[0].x);
            Ok(())
        })?;
        assert_eq!((seen, effect.pass_index("B")?), (vec![3.0, 4.0], 1));
        effect.set_technique("Chosen")?;
        for choice in [1, 0] {
            effect.set("Choice", choice)?;
            assert_eq!(result(device, &effect).x, choice as f32 + 1.0);
        }
        effect.set("Choice", 2)?;
        assert_fails(effect.apply(device), "no shader `2`");
        assert_fails(effect.apply_pass(device, 1), "no pass `1`");
        assert_fails(effect.set_technique("Three"), "no technique `Three`");
    }

    fn a_pass_sets_the_states_that_it_names(device) {
        let effect = effect(device, "int Reference = 9; float Lift = 0.25; float4 Half() : COLOR { return 0.5; }
            technique { pass { VertexShader = compile vs_2_0 Pass(); PixelShader = compile ps_2_0 Half();
                AlphaBlendEnable = true; SrcBlend = DestColor; DestBlend = Zero; ZFunc = Greater; ZEnable = false; CullMode = CCW;
                StencilRef = <Reference>; DepthBias = (Lift * 2); ColorWriteEnable = Red | Green; AlphaTestEnable = false; }
              pass { AlphaBlendEnable = false; }
              pass { FogEnable = true; } }");
        device.clear(Color::rgb(200, 100, 50))?;
        device.set_rasterizer_state(RasterizerState { scissor_test_enable: true, ..RasterizerState::CULL_NONE });
        effect.apply(device)?;
        fill(device)?;
        assert_near(pixel(device, 0, 0), Color::rgb(100, 50, 50), "the blend");
        assert_eq!(device.rasterizer_state(), RasterizerState { scissor_test_enable: true, depth_bias: 0.5, ..Default::default() });
        let depth = device.depth_stencil_state();
        assert_eq!((depth.depth_buffer_function, depth.reference_stencil), (CompareFunction::Greater, 9));
        effect.apply_pass(device, 1)?;
        assert!(!device.blend_state().blends());
        assert_fails(effect.apply_pass(device, 2), "`FogEnable = True`");
    }

    fn samplers_bring_their_textures_and_states(device) {
        let effect = shade(device, "texture Picture; sampler Game : register(s0);
            sampler Own : register(s3) = sampler_state { Texture = <Picture>; MagFilter = Point; MinFilter = Anisotropic; MaxAnisotropy = 1; AddressU = Mirror; };
            float4 Main(float2 uv : TEXCOORD) : COLOR { return tex2D(Own, uv + float2(1, 0)) * tex2D(Game, uv); }");
        let texture = corners(device);
        effect.set("Picture", &texture)?;
        effect.apply(device)?;
        device.set_texture(0, Some(&solid(device, Color::WHITE)))?;
        fill(device)?;
        assert_eq!(places(device, Color::RED), inside(Rectangle::new(8, 0, 8, 8)));
        assert_eq!([effect.get_texture("Picture")?, device.texture(3)?], [(); 2].map(|()| Some((*texture).clone())));
        assert_eq!(device.sampler_state(3)?.address[..2], [TextureAddressMode::Mirror, TextureAddressMode::Wrap]);
    }

    fn other_binaries_are_refused_by_name(device) {
        assert_fails(Effect::new(device, b"MGFX\x0a\0"), "MonoGame's MGFX format");
        let binary = cna_writers::effect::to_xna_vec(&compile("technique { pass { } }"))?;
        Effect::new(device, &binary)?.apply(device)?;
        assert_fails(fill(device), "no vertex shader is set");
        assert!(matches!(Effect::new(device, &binary[..binary.len() / 2]), Err(GraphicsError::Effect(_))));
    }
}
