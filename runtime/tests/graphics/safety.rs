//! Resources that outlive their device or meet another, and draws that make no sense.

use crate::rig::*;

#[test]
fn resources_are_refused_by_other_devices_and_survive_their_own() -> Outcome {
    for (kind, other) in [(KINDS[0], KINDS[1]), (KINDS[1], KINDS[0]), (KINDS[1], KINDS[1])] {
        let (own, other) = (device(kind), device(other));
        let target = RenderTarget2D::new(&own, 1, 1, Default::default())?;
        let vertices = VertexBuffer::new(&own, VertexPositionColor::DECLARATION, 3)?;
        let indices = IndexBuffer::new::<u16>(&own, 3)?;
        let effect = shade(&own, "float4 Main() : COLOR { return 1; }");
        let mut query = OcclusionQuery::new(&own)?;
        let foreign = shade(
            &other,
            "texture T; sampler S = sampler_state { Texture = <T>; }; float4 Main() : COLOR { return tex2D(S, 0); }",
        );
        foreign.set("T", &target)?;
        let results = [
            other.set_texture(0, Some(&target)),
            other.set_render_target(Some(&target)),
            other.set_vertex_buffer(&vertices),
            other.set_indices(Some(&indices)),
            effect.apply(&other),
            foreign.apply(&other),
        ];
        assert!(
            results.iter().all(|it| matches!(it, Err(GraphicsError::WrongDevice))),
            "{results:?}"
        );
        own.clear(Color::RED)?;
        assert_eq!([pixel(&own, 0, 0), pixel(&other, 0, 0)], [Color::RED, Color::BLACK]);

        own.set_texture(0, Some(&target))?;
        query.begin()?;
        drop(own);
        let results = [
            target.set_data(0, None, &[Color::RED]),
            indices.get_data(0, &mut [0_u16]),
            query.end(),
        ];
        assert!(
            results.iter().all(|it| matches!(it, Err(GraphicsError::DeviceDropped))),
            "{results:?}"
        );
        assert_eq!(target.width(), 1);
    }
    Ok(())
}

on_both! {
    fn what_a_queued_draw_needs_may_be_dropped(device) {
        for (x, color) in (0..).zip(CORNERS) {
            let vertices = VertexBuffer::with_data(device, &quad(device, Rectangle::new(x, 0, 1, 1), 0.0, Color::WHITE))?;
            shade(device, "sampler S; float4 Main() : COLOR { return tex2D(S, 0); }");
            device.set_texture(0, Some(&solid(device, color)))?;
            device.set_vertex_buffer(&vertices)?;
            device.draw_primitives(PrimitiveType::TriangleStrip, 0, 2)?;
        }
        assert_eq!([0, 1, 2, 3].map(|x| pixel(device, x, 0)), CORNERS);
    }

    fn wild_indices_and_positions_do_no_harm(device) {
        let mut vertices = quad(device, WHOLE, 0.0, Color::RED);
        flat(device);
        device.draw_user_indexed_primitives(PrimitiveType::TriangleList, &vertices, &[0, 1, u32::MAX, 900, 70_000, 2])?;
        for wild in [f32::NAN, f32::INFINITY, 1e30] {
            vertices[0].position.x = wild;
            device.draw_user_primitives(PrimitiveType::TriangleStrip, &vertices)?;
            device.draw_user_primitives(PrimitiveType::LineStrip, &vertices)?;
        }
        assert_fails(device.draw_user_primitives(PrimitiveType::TriangleList, &vertices), "unfinished");
        assert_fails(device.draw_primitives(PrimitiveType::TriangleList, 0, 1), "no vertex buffer");
        device.draw_user_primitives(PrimitiveType::TriangleList, &vertices[..0])?;
        fill(device)?;
        assert_eq!(places(device, Color::WHITE), inside(WHOLE));
    }

    fn threads_make_resources_while_one_draws(device) {
        std::thread::scope(|scope| {
            let makers = CORNERS.map(|color| scope.spawn(move || (0..50).all(|_| solid(device, color).to_colors().unwrap() == [color])));
            flat(device);
            (0..50).for_each(|_| fill(device).unwrap());
            assert!(makers.into_iter().all(|it| it.join().unwrap()));
        });
        assert_eq!(pixel(device, 0, 0), Color::WHITE);
    }
}
