//! Buffers, declarations, topologies, and which pixels a primitive covers.

use PrimitiveType::*;
use cna::formats::Numbered;

use crate::rig::*;

const LEFT: Rectangle = Rectangle::new(1, 2, 5, 6);
const RIGHT: Rectangle = Rectangle::new(9, 3, 4, 9);

fn draw_points(
    device: &GraphicsDevice,
    primitive: PrimitiveType,
    points: &[(f32, f32)],
) -> Vec<(i32, i32)> {
    let vertices: Vec<_> = points
        .iter()
        .map(|&(x, y)| VertexPositionColor::new(at(device, x, y, 0.0), Color::WHITE))
        .collect();
    device.clear(Color::BLACK).unwrap();
    flat(device);
    device.draw_user_primitives(primitive, &vertices).unwrap();
    places(device, Color::WHITE)
}

fn indexed<I: Index + From<u8>>(device: &GraphicsDevice) -> Outcome {
    let vertices =
        [quad(device, LEFT, 0.0, Color::RED), quad(device, RIGHT, 0.0, Color::BLUE)].concat();
    let indices = [9, 4, 5, 6, 5, 7, 6].map(I::from);
    device.clear(Color::BLACK)?;
    flat(device);
    device.set_vertex_buffer(&VertexBuffer::with_data(device, &vertices)?)?;
    device.set_indices(Some(&IndexBuffer::with_data(device, &indices)?))?;
    device.draw_indexed_primitives(TriangleList, -4, 1, 2)?;
    device.draw_user_indexed_primitives(TriangleList, &vertices, &indices[1..])?;
    assert_eq!(
        [places(device, Color::RED), places(device, Color::BLUE)],
        [inside(LEFT), inside(RIGHT)]
    );
    assert_fails(device.draw_indexed_primitives(TriangleList, 0, 2, 2), "overrun");
    Ok(())
}

on_both! {
    fn one_element_of_each_vertex_is_read_and_replaced(device) {
        let mut vertices = quad(device, LEFT, 0.5, Color::RED);
        let (buffer, mut corners) = (VertexBuffer::with_data(device, &vertices)?, [Vector2::NAN; 3]);
        buffer.get_element_data(1, 16, &mut corners)?;
        assert_eq!(corners, [Vector2::X, Vector2::Y, Vector2::ONE]);
        buffer.set_element_data(2, 12, &[Color::BLUE])?;
        let mut found = vertices;
        buffer.get_data(0, &mut found)?;
        vertices[2].color = Color::BLUE;
        assert_eq!(found, vertices);
        assert_fails(buffer.get_element_data(2, 16, &mut corners), "overrun the buffer's 4");
        assert_fails(buffer.set_element_data(0, 20, &corners), "overrun a vertex of 24");
    }

    fn pixel_centres_are_whole_and_the_top_left_edges_count(device) {
        // Direct3D 9's own example: a square of five, and its two triangles.
        assert_eq!(draw_points(device, TriangleStrip, &[(0.0, 0.0), (5.0, 0.0), (0.0, 5.0), (5.0, 5.0)]), inside(Rectangle::new(0, 0, 5, 5)));
        assert_eq!(draw_points(device, TriangleList, &[(0.0, 0.0), (5.0, 0.0), (5.0, 5.0)]).len(), 15);
        assert_eq!(draw_points(device, TriangleList, &[(0.0, 5.0), (0.0, 0.0), (5.0, 5.0)]).len(), 10);
        assert_eq!(draw_points(device, TriangleStrip, &[(0.0, 0.0), (16.0, 0.0), (0.0, 16.0), (16.0, 16.0)]), inside(WHOLE));
        shade(device, "float4 Main(float2 place : VPOS) : COLOR { return place.xyxy; }");
        assert_eq!(floats(device, 4, 4)[2 * 4 + 3].truncate().truncate(), vec2(3.0, 2.0));
    }

    fn triangles_that_share_edges_cover_each_pixel_once(device) {
        let mut random = fastrand::Rng::with_seed(1);
        let mut corner = |x: i32, y: i32| at(device, (4 * x - 2 + random.i32(-1..=1)) as f32, (4 * y - 2 + random.i32(-1..=0)) as f32, 0.0);
        let vertices: Vec<_> = (0..49).map(|it| VertexPositionColor::new(corner(it % 7, it / 7), Color::rgb(50, 0, 0))).collect();
        let indices: Vec<u16> = (0..42).filter(|it| it % 7 < 6).flat_map(|it| [it, it + 1, it + 7, it + 1, it + 8, it + 7]).collect();
        flat(device);
        device.set_blend_state(BlendState::ADDITIVE);
        device.draw_user_indexed_primitives(TriangleList, &vertices, &indices)?;
        assert_eq!(places(device, Color::rgb(50, 0, 0)), inside(WHOLE));
    }

    fn lines_leave_out_their_last_pixel(device) {
        assert_eq!(draw_points(device, LineList, &[(2.0, 3.0), (6.0, 3.0)]), inside(Rectangle::new(2, 3, 4, 1)));
        assert_eq!(draw_points(device, LineList, &[(2.0, 2.0), (5.0, 5.0)]), [(2, 2), (3, 3), (4, 4)]);
        assert_eq!(draw_points(device, LineStrip, &[(1.0, 1.0), (3.0, 1.0), (3.0, 3.0)]), [(1, 1), (2, 1), (3, 1), (3, 2)]);
        assert_eq!(draw_points(device, PointList, &[(4.0, 1.0), (0.0, 15.0)]), [(4, 1), (0, 15)]);
    }

    fn colours_are_interpolated_in_perspective_and_clipped(device) {
        let effect = Effect::from_compiled(device, compile(
            "void Vertex(inout float4 p : POSITION, inout float2 uv : TEXCOORD) { p *= 1 + 2 * uv.x; }
            float4 Pixel(float2 uv : TEXCOORD) : COLOR { return uv.x; }
            technique { pass { VertexShader = compile vs_2_0 Vertex(); PixelShader = compile ps_2_0 Pixel(); } }",
        ))?;
        effect.apply(device)?;
        for (x, found) in floats(device, 8, 1).into_iter().enumerate() {
            let along = (x as f32 + 0.5) / 8.0;
            assert!((found.x - along / (3.0 - 2.0 * along)).abs() < 1e-4, "{x}: {found}");
        }
        let mut vertices = quad(device, WHOLE, 0.0, Color::WHITE);
        vertices.iter_mut().for_each(|it| it.position.z = it.texture_coordinate.x * 2.0 - 0.5);
        device.clear(Color::BLACK)?;
        flat(device);
        device.draw_user_primitives(TriangleStrip, &vertices)?;
        assert_eq!(places(device, Color::WHITE), inside(Rectangle::new(4, 0, 8, 16)));
    }

    fn indices_of_either_size_name_vertices(device) {
        indexed::<u16>(device)?;
        indexed::<u32>(device)?;
    }

    fn no_index_restarts_a_strip_or_is_too_large(device) {
        let mut vertices = vec![VertexPositionColorTexture::default(); 65538];
        vertices[65532..65536].copy_from_slice(&quad(device, LEFT, 0.0, Color::RED));
        flat(device);
        device.draw_user_indexed_primitives(TriangleStrip, &vertices, &[65532_u16, 65533, 65534, 65535])?;
        vertices[65534..].copy_from_slice(&quad(device, RIGHT, 0.0, Color::BLUE));
        device.draw_user_indexed_primitives(TriangleStrip, &vertices, &[65534_u32, 65535, 65536, 65537])?;
        assert_eq!([places(device, Color::RED), places(device, Color::BLUE)], [inside(LEFT), inside(RIGHT)]);
    }

    fn a_buffer_rewritten_between_draws_gives_each_its_own(device) {
        let buffer = VertexBuffer::new(device, VertexPositionColorTexture::DECLARATION, 8)?;
        device.set_vertex_buffer(&buffer)?;
        flat(device);
        for (options, first) in [(SetDataOptions::None, 0), (SetDataOptions::Discard, 0), (SetDataOptions::NoOverwrite, 4)] {
            device.clear(Color::BLACK)?;
            buffer.set_data(0, &quad(device, LEFT, 0.0, Color::RED), SetDataOptions::Discard)?;
            device.draw_primitives(TriangleStrip, 0, 2)?;
            let (later, mut read) = (quad(device, RIGHT, 0.0, Color::BLUE), [VertexPositionColorTexture::default(); 4]);
            buffer.set_data(first, &later, options)?;
            device.draw_primitives(TriangleStrip, first, 2)?;
            buffer.get_data(first, &mut read)?;
            assert_eq!(read, later);
            assert_eq!([places(device, Color::RED), places(device, Color::BLUE)], [inside(LEFT), inside(RIGHT)], "{options:?}");
        }
        assert_fails(device.draw_primitives(TriangleStrip, 5, 2), "needs 9 vertices");
        assert_fails(buffer.set_data(5, &quad(device, LEFT, 0.0, Color::RED), SetDataOptions::None), "overrun");

        let (indices, mut read) = (IndexBuffer::with_data(device, &[1_u16, 2, 3, 4, 5])?, [0_u16; 3]);
        indices.set_data(3, &[9_u16], SetDataOptions::None)?;
        indices.get_data(2, &mut read)?;
        assert_eq!(read, [3, 9, 5]);
        assert_fails(indices.set_data(0, &[1_u32], SetDataOptions::None), "16 bits, not 32");
    }

    fn every_element_format_reaches_the_shader(device) {
        use VertexElementFormat as Format;
        let effect = Effect::from_compiled(device, compile(
            "void Vertex(inout float4 p : POSITION, float4 value : TANGENT2, out float4 uv : TEXCOORD) { uv = value; }
            float4 Pixel(float4 uv : TEXCOORD) : COLOR { return uv; }
            technique { pass { VertexShader = compile vs_3_0 Vertex(); PixelShader = compile ps_3_0 Pixel(); } }",
        ))?;
        effect.apply(device)?;
        let target = RenderTarget2D::new(device, 1, 1, RenderTargetOptions { format: SurfaceFormat::Vector4, ..Default::default() })?;
        device.set_render_target(Some(&target))?;
        for &format in Format::ALL {
            let (bytes, values): (Vec<u8>, [f32; 4]) = match format {
                Format::Color => (vec![51, 102, 153, 255], [0.2, 0.4, 0.6, 1.0]),
                Format::Byte4 => (vec![1, 2, 200, 4], [1.0, 2.0, 200.0, 4.0]),
                Format::Short2 | Format::Short4 => (bytemuck::bytes_of(&[-7_i16, 300, 5, -1]).into(), [-7.0, 300.0, 5.0, -1.0]),
                Format::NormalizedShort2 | Format::NormalizedShort4 => (bytemuck::bytes_of(&[-32767_i16, 16384, 32767, 0]).into(), [-1.0, 0.5, 1.0, 0.0]),
                Format::HalfVector2 | Format::HalfVector4 => (bytemuck::bytes_of(&[0xC000_u16, 0x3800, 0x4200, 0x4400]).into(), [-2.0, 0.5, 3.0, 4.0]),
                _ => (bytemuck::bytes_of(&[1.5_f32, -2.0, 3.0, 4.0]).into(), [1.5, -2.0, 3.0, 4.0]),
            };
            let count = match format {
                Format::Single => 1,
                Format::Vector3 => 3,
                _ if format.name().ends_with('2') => 2,
                _ => 4,
            };
            let expected = Vector4::from(std::array::from_fn(|it| if it < count { values[it] } else { Vector4::W[it] }));
            let elements = vec![element(16, Format::Vector2, VertexElementUsage::Position, 0), element(0, format, VertexElementUsage::Tangent, 2)];
            let vertex = |place: [f32; 2]| [&bytes[..], &[0; 16][bytes.len()..], bytemuck::bytes_of(&place)].concat();
            let data = [[-9.0, 9.0], [9.0, 9.0], [0.0, -9.0]].map(vertex).concat();
            device.draw_user_primitives(TriangleList, &(&VertexDeclaration { stride: 24, elements: elements.into() }, &data[..]))?;
            let mut found = [Vector4::ZERO];
            target.get_data(0, None, &mut found)?;
            assert!(found[0].abs_diff_eq(expected, 1e-3), "{format}: {}", found[0]);
        }
        assert_fails(fill(device), "reads Tangent2, which the vertices lack");
    }

    fn streams_step_by_vertex_or_by_instance(device) {
        let effect = Effect::from_compiled(device, compile(
            "void Vertex(inout float4 p : POSITION0, float2 shift : POSITION1, float4 tint : COLOR1, out float4 c : COLOR) { p.xy += shift; c = tint; }
            float4 Pixel(float4 c : COLOR) : COLOR { return c; }
            technique { pass { VertexShader = compile vs_3_0 Vertex(); PixelShader = compile ps_3_0 Pixel(); } }",
        ))?;
        let single = |stride, format, usage| VertexDeclaration { stride, elements: vec![element(0, format, usage, 0)].into() };
        let shifts = [9.0, 0.0, 0.25, 0.5, 0.75].map(|x| vec2(x, 0.0));
        let shifts = VertexBuffer::with_data(device, &(&single(8, VertexElementFormat::Vector2, VertexElementUsage::Position), &shifts[..]))?;
        let tints = VertexBuffer::with_data(device, &(&single(4, VertexElementFormat::Color, VertexElementUsage::Color), &[Color::RED, Color::BLUE][..]))?;
        device.set_vertex_buffers(&[
            (&VertexBuffer::with_data(device, &quad(device, Rectangle::new(0, 0, 1, 1), 0.0, Color::WHITE))?).into(),
            VertexBufferBinding { vertex_offset: 1, ..VertexBufferBinding::per_instance(&shifts) },
            VertexBufferBinding { instance_frequency: 2, ..(&tints).into() },
        ])?;
        device.set_indices(Some(&IndexBuffer::with_data(device, &[0_u16, 1, 2, 3])?))?;
        effect.apply(device)?;
        device.draw_instanced_primitives(TriangleStrip, 0, 0, 2, 4)?;
        assert_eq!([places(device, Color::RED), places(device, Color::BLUE)], [[(0, 0), (2, 0)], [(4, 0), (6, 0)]]);
        assert_fails(device.draw_instanced_primitives(TriangleStrip, 0, 0, 2, 5), "needs 5 vertices");
    }
}

#[test]
fn a_viewport_projects_and_unprojects() {
    let viewport =
        Viewport { bounds: Rectangle::new(10, 20, 200, 100), min_depth: 0.2, max_depth: 0.6 };
    let lens = matrix::perspective(2.0, 2.0, 1.0, 3.0);
    let (point, pixel) = (vec3(1.0, 1.0, -2.0), vec3(160.0, 45.0, 0.5));
    assert!(viewport.project(point, lens).abs_diff_eq(pixel, 1e-4));
    assert!(viewport.unproject(pixel, lens).abs_diff_eq(point, 1e-4));
}
