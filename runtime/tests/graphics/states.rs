//! Blend, depth, stencil and rasterizer states, and occlusion queries.

use cna::formats::Numbered;

use crate::rig::*;

const AREA: Rectangle = Rectangle::new(3, 4, 6, 5);

fn passes(function: CompareFunction, new: i32, stored: i32) -> bool {
    use CompareFunction::*;
    match function {
        Always => true,
        Never => false,
        Less => new < stored,
        LessEqual => new <= stored,
        Equal => new == stored,
        GreaterEqual => new >= stored,
        Greater => new > stored,
        NotEqual => new != stored,
    }
}

fn stencil(reference_stencil: u8, stencil: StencilFace) -> DepthStencilState {
    DepthStencilState {
        stencil_enable: true,
        reference_stencil,
        stencil,
        ..DepthStencilState::DEPTH_READ
    }
}

/// Whether the stencil buffer holds `value` at the top left pixel.
fn holds(device: &GraphicsDevice, value: u8) -> bool {
    device.clear_with(ClearOptions { color: Some(Vector4::W), ..Default::default() }).unwrap();
    device.set_depth_stencil_state(stencil(
        value,
        StencilFace { function: CompareFunction::Equal, ..StencilFace::KEEP },
    ));
    fill(device).unwrap();
    pixel(device, 0, 0) == Color::WHITE
}

fn clear_stencil(device: &GraphicsDevice, value: u8) {
    device
        .clear_with(ClearOptions {
            color: Some(Vector4::W),
            depth: Some(0.5),
            stencil: Some(value),
        })
        .unwrap();
}

on_both! {
    fn every_blend_follows_its_formula(device) {
        use {Blend::*, BlendFunction::*};
        let [source, target, constant] = [[200, 40, 120, 90], [30, 220, 100, 140], [60, 130, 250, 20]].map(Color::from);
        let [s, d, k] = [source, target, constant].map(Color::to_vector4);
        let (one, alpha) = (Vector4::ONE, |it: Vector4| Vector4::splat(it.w));
        let factors = [
            (One, one), (Zero, Vector4::ZERO), (SourceColor, s), (InverseSourceColor, one - s),
            (SourceAlpha, alpha(s)), (InverseSourceAlpha, one - s.w), (DestinationColor, d), (InverseDestinationColor, one - d),
            (DestinationAlpha, alpha(d)), (InverseDestinationAlpha, one - d.w), (BlendFactor, k), (InverseBlendFactor, one - k),
            (SourceAlphaSaturation, Vector3::splat(s.w.min(1.0 - d.w)).extend(1.0)),
        ];
        let equation = |case: usize| {
            let ((source, from), (destination, to)) = (factors[case % 13], factors[(case * 5 + 1) % 12]);
            let (a, b) = (s * from, d * to);
            let results = [(Add, a + b), (Subtract, a - b), (Add, a + b), (ReverseSubtract, b - a), (Min, s.min(d)), (Add, a + b), (Max, s.max(d))];
            (BlendEquation { source, destination, function: results[case % 7].0 }, results[case % 7].1)
        };
        flat(device);
        for case in 0..39 {
            let ((color, rgb), (alpha, a)) = (equation(case), equation(case + 17));
            device.clear(target)?;
            device.set_blend_state(BlendState { color, alpha, blend_factor: constant.to_array(), ..BlendState::OPAQUE });
            cover(device, WHOLE, 0.0, source)?;
            assert_near(pixel(device, 2, 2), rgb.truncate().extend(a.w), (color, alpha));
        }
        device.clear(target)?;
        device.set_blend_state(BlendState { color_write_channels: [ColorWriteChannels::RED | ColorWriteChannels::ALPHA; 4], ..BlendState::OPAQUE });
        cover(device, WHOLE, 0.0, source)?;
        assert_eq!(pixel(device, 2, 2), Color::new(200, 220, 100, 90));
    }

    fn depth_and_stencil_compare_by_every_function(device) {
        flat(device);
        for &function in CompareFunction::ALL {
            clear_stencil(device, 2);
            for new in 1..=3 {
                device.set_depth_stencil_state(DepthStencilState { depth_buffer_function: function, ..DepthStencilState::DEPTH_READ });
                cover(device, Rectangle::new(new, 0, 1, 1), new as f32 / 4.0, Color::WHITE)?;
                device.set_depth_stencil_state(DepthStencilState { stencil_mask: 0x0F, ..stencil(0x50 + new as u8, StencilFace { function, ..StencilFace::KEEP }) });
                cover(device, Rectangle::new(new, 1, 1, 1), 0.0, Color::WHITE)?;
            }
            let expected: Vec<_> = inside(Rectangle::new(1, 0, 3, 2)).into_iter().filter(|it| passes(function, it.0, 2)).collect();
            assert_eq!(places(device, Color::WHITE), expected, "{function}");
        }
    }

    fn depth_is_written_only_when_asked(device) {
        flat(device);
        for (state, winner) in [(DepthStencilState::DEFAULT, Color::RED), (DepthStencilState::DEPTH_READ, Color::BLUE), (DepthStencilState { depth_buffer_enable: false, ..DepthStencilState::DEFAULT }, Color::BLUE)] {
            device.clear(Color::BLACK)?;
            device.set_depth_stencil_state(state);
            cover(device, WHOLE, 0.2, Color::RED)?;
            device.set_depth_stencil_state(DepthStencilState::DEFAULT);
            cover(device, WHOLE, 0.8, Color::BLUE)?;
            assert_eq!(pixel(device, 0, 0), winner, "{state:?}");
        }
    }

    fn a_shader_can_write_depth_and_discard(device) {
        shade(device, "void Main(float2 uv : TEXCOORD, out float4 c : COLOR, out float d : DEPTH) { clip(0.5 - uv.y); c = 1; d = uv.x; }");
        fill(device)?;
        flat(device);
        cover(device, WHOLE, 0.25, Color::RED)?;
        assert_eq!(places(device, Color::WHITE), inside(Rectangle::new(0, 0, 4, 8)));
    }

    fn every_stencil_operation_changes_the_buffer(device) {
        use StencilOperation::*;
        flat(device);
        let cases = [
            (Keep, 5, 5), (Zero, 5, 0), (Replace, 5, 77), (Increment, 255, 0), (Decrement, 0, 255), (IncrementSaturation, 255, 255),
            (IncrementSaturation, 5, 6), (DecrementSaturation, 0, 0), (DecrementSaturation, 5, 4), (Invert, 0x0F, 0xF0),
        ];
        for (operation, before, after) in cases {
            let keep = StencilFace::KEEP;
            for (face, depth) in [
                (StencilFace { pass: operation, ..keep }, 0.0),
                (StencilFace { depth_buffer_fail: operation, ..keep }, 1.0),
                (StencilFace { fail: operation, function: CompareFunction::Never, ..keep }, 0.0),
            ] {
                clear_stencil(device, before);
                device.set_depth_stencil_state(stencil(77, face));
                cover(device, WHOLE, depth, Color::RED)?;
                assert!(holds(device, after) && !holds(device, after ^ 1), "{face:?} on {before}");
            }
        }
        clear_stencil(device, 0xAA);
        device.set_depth_stencil_state(DepthStencilState { stencil_write_mask: 0x0F, ..stencil(0x55, StencilFace { pass: Replace, ..StencilFace::KEEP }) });
        fill(device)?;
        assert!(holds(device, 0xA5));
    }

    fn winding_chooses_culling_stencil_and_vface(device) {
        let clockwise = quad(device, WHOLE, 0.0, Color::WHITE);
        let counter = [0, 2, 1, 3].map(|it| clockwise[it]);
        for (vertices, is_clockwise) in [(clockwise, true), (counter, false)] {
            flat(device);
            device.set_depth_stencil_state(DepthStencilState::NONE);
            for (state, is_drawn) in [(RasterizerState::CULL_CLOCKWISE, !is_clockwise), (RasterizerState::CULL_COUNTER_CLOCKWISE, is_clockwise), (RasterizerState::CULL_NONE, true)] {
                clear_stencil(device, 10);
                device.set_rasterizer_state(state);
                device.draw_user_primitives(PrimitiveType::TriangleStrip, &vertices)?;
                assert_eq!(places(device, Color::WHITE).len(), if is_drawn { 256 } else { 0 }, "{state:?}");
            }
            let [up, down] = [StencilOperation::Increment, StencilOperation::Decrement].map(|pass| StencilFace { pass, ..StencilFace::KEEP });
            device.set_depth_stencil_state(DepthStencilState { two_sided_stencil_mode: true, counter_clockwise_stencil: down, ..stencil(0, up) });
            shade(device, "float4 Main(float face : VFACE) : COLOR { return face > 0 ? float4(1, 0, 0, 1) : float4(0, 0, 1, 1); }");
            device.draw_user_primitives(PrimitiveType::TriangleStrip, &vertices)?;
            assert_eq!(pixel(device, 15, 15), if is_clockwise { Color::RED } else { Color::BLUE });
            flat(device);
            assert!(holds(device, if is_clockwise { 11 } else { 9 }));
        }
    }

    fn the_viewport_and_the_scissor_bound_a_draw(device) {
        flat(device);
        device.set_viewport(Viewport { bounds: AREA, min_depth: 0.5, max_depth: 0.75 })?;
        cover(device, Rectangle::new(-20, -20, 50, 50), 0.5, Color::RED)?;
        cover(device, Rectangle::new(1, 1, 1, 1), 0.5, Color::LIME)?;
        assert_eq!((places(device, Color::RED).len(), places(device, Color::LIME)), (29, vec![(4, 5)]));
        device.set_viewport(WHOLE)?;
        cover(device, WHOLE, 0.63, Color::BLUE)?;
        assert_eq!(places(device, Color::BLUE).len(), 256 - 30);
        cover(device, WHOLE, 0.62, Color::BLUE)?;
        assert_eq!(places(device, Color::BLUE).len(), 256);

        device.set_rasterizer_state(RasterizerState { scissor_test_enable: true, ..RasterizerState::CULL_NONE });
        for scissor in [Rectangle::new(20, 0, 5, 5), Rectangle::new(12, -3, 9, 5)] {
            device.set_scissor_rectangle(scissor);
            fill(device)?;
            assert_eq!(places(device, Color::WHITE), inside(scissor.intersect(WHOLE)));
        }
        assert_fails(device.set_viewport(Rectangle::new(1, 0, 16, 16)), "reaches past");
    }

    fn wireframe_draws_only_edges(device) {
        assert!(device.capabilities().wireframe);
        flat(device);
        device.set_rasterizer_state(RasterizerState { fill_mode: FillMode::WireFrame, ..RasterizerState::CULL_NONE });
        let corners = [(2.0, 2.0), (12.0, 2.0), (2.0, 12.0)].map(|(x, y)| VertexPositionColor::new(at(device, x, y, 0.0), Color::WHITE));
        device.draw_user_primitives(PrimitiveType::TriangleList, &corners)?;
        let drawn = places(device, Color::WHITE);
        assert!(drawn.len() >= 28 && drawn.iter().all(|&(x, y)| x == 2 || y == 2 || x + y == 14), "{drawn:?}");
    }

    fn depth_bias_moves_a_surface(device) {
        flat(device);
        let mut slope = quad(device, WHOLE, 0.0, Color::WHITE);
        slope.iter_mut().for_each(|it| it.position.z = 0.25 + it.texture_coordinate.x / 2.0);
        // Its depth rises by 1/32 a pixel, and passes the cleared 0.5 in the middle.
        for (depth_bias, slope_scale_depth_bias, width) in [(0.0, 0.0, 8), (-0.0625, 0.0, 10), (0.0, 3.0, 5)] {
            clear_stencil(device, 0);
            device.set_rasterizer_state(RasterizerState { depth_bias, slope_scale_depth_bias, ..RasterizerState::CULL_NONE });
            device.draw_user_primitives(PrimitiveType::TriangleStrip, &slope)?;
            assert_eq!(places(device, Color::WHITE), inside(Rectangle::new(0, 0, width, 16)), "{depth_bias}, {slope_scale_depth_bias}");
        }
    }

    fn a_query_counts_the_pixels_that_pass(device) {
        assert!(device.capabilities().exact_occlusion_counts);
        let (mut query, mut other) = (OcclusionQuery::new(device)?, OcclusionQuery::new(device)?);
        assert_fails(query.pixel_count(), "has not ended");
        flat(device);
        cover(device, AREA, 0.1, Color::RED)?;
        query.begin()?;
        assert_fails(other.begin(), "has begun");
        cover(device, WHOLE, 0.5, Color::BLUE)?;
        device.set_render_target(Some(&RenderTarget2D::new(device, 4, 4, Default::default())?))?;
        fill(device)?;
        query.end()?;
        fill(device)?;
        assert_eq!(query.pixel_count()?, 256 - 30 + 16);
        query.begin()?;
        query.end()?;
        cna_testkit::eventually("the query", || query.is_complete().unwrap().then_some(()));
        assert_eq!(query.pixel_count()?, 0);
    }
}
