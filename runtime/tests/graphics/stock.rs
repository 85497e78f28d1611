//! The stock effects where XNA's scenes do not reach: away from the origin, and with highlights.

use crate::rig::*;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vector3,
    normal: Vector3,
    uv: Vector2,
    bones: [u8; 4],
    weights: [f32; 4],
}

vertex_type!(Vertex { position: Vector3 Position 0, normal: Vector3 Normal 0, uv: Vector2 TextureCoordinate 0, bones: Byte4 BlendIndices 0, weights: Vector4 BlendWeight 0 });

const NORMAL: Vector3 = vec3(0.36, 0.48, 0.8);
const EYE: Vector3 = vec3(1.0, 4.0, 9.0);

/// A scene whose middle pixel shows the model's origin.
fn matrices() -> Matrices {
    let place = vec3(3.0, -1.0, 2.0);
    Matrices {
        world: Matrix::from_scale_rotation_translation(
            vec3(2.0, 1.0, 0.5),
            Quaternion::from_rotation_z(0.4),
            place,
        ),
        view: matrix::look_at(EYE, place, Vector3::Y),
        projection: matrix::perspective_field_of_view(0.001, 1.0, 1.0, 20.0),
    }
}

/// Draws a speck around the model's origin, so small that its vertices are lit alike.
fn middle(device: &GraphicsDevice, effect: &dyn AnyEffect) -> Color {
    let vertex = |[x, y]: [f32; 2]| Vertex {
        position: vec3(x, y, 0.0) * 0.002,
        normal: NORMAL,
        uv: Vector2::ZERO,
        bones: [71, 0, 0, 0],
        weights: [1.0, 0.0, 0.0, 0.0],
    };
    device.clear(Color::BLACK).unwrap();
    effect.apply(device).unwrap();
    device
        .draw_user_primitives(
            PrimitiveType::TriangleList,
            &[[-1.0, -1.0], [1.0, -1.0], [0.0, 1.0]].map(vertex),
        )
        .unwrap();
    pixel(device, 8, 8)
}

/// The normal and the direction to the eye, in the world.
fn directions() -> (Vector3, Vector3) {
    let world = matrices().world;
    (
        world.inverse().transpose().transform_vector3(NORMAL).normalize(),
        (EYE - world.w_axis.truncate()).normalize(),
    )
}

on_both! {
    fn light_and_fog_follow_xnas_formulas(device) {
        let (diffuse_color, emissive_color, specular_color, specular_power, alpha) = (vec3(0.5, 0.3, 0.6), vec3(0.1, 0.0, 0.05), vec3(0.9, 0.4, 0.2), 3.0, 0.8);
        let (lights, texel, (normal, to_eye)) = (Lights::DEFAULT_RIG, Color::new(200, 150, 100, 230), directions());
        let (mut diffuse, mut highlight) = (lights.ambient_light_color, Vector3::ZERO);
        for light in lights.directional.iter().filter(|it| it.direction.dot(normal) < 0.0) {
            diffuse -= light.diffuse_color * light.direction.dot(normal);
            highlight += light.specular_color * (to_eye - light.direction).normalize().dot(normal).max(0.0).powf(specular_power);
        }
        assert!(highlight.x > 0.5);
        let coverage = texel.to_vector4().w * alpha;
        let lit = (diffuse * diffuse_color + emissive_color) * alpha * texel.to_vector3() + highlight * specular_color * coverage;
        let distance = EYE.distance(matrices().world.w_axis.truncate());
        let fog = Fog { color: vec3(0.0, 1.0, 0.5), start: distance - 1.0, end: distance + 3.0 };
        let expected = lit.lerp(fog.color * coverage, 0.25).extend(coverage);
        for prefer_per_pixel_lighting in [false, true] {
            let (matrices, fog, texture) = (matrices(), Some(fog), Some(solid(device, texel)));
            let basic = BasicEffect { matrices, fog, lights: Some(lights), prefer_per_pixel_lighting, texture: texture.clone(), vertex_color_enabled: false, diffuse_color, emissive_color, specular_color, specular_power, alpha };
            assert_near(middle(device, &basic), expected, prefer_per_pixel_lighting);
            let mut bone_transforms = vec![Matrix::from_translation(Vector3::X); 72];
            bone_transforms[71] = Matrix::from_rotation_z(0.3);
            let matrices = Matrices { world: matrices.world * Matrix::from_rotation_z(-0.3), ..matrices };
            let skinned = SkinnedEffect { matrices, fog, lights, prefer_per_pixel_lighting, texture, bone_transforms, weights_per_vertex: WeightsPerVertex::Two, diffuse_color, emissive_color, specular_color, specular_power, alpha };
            assert_near(middle(device, &skinned), expected, "skinned");
        }
        let unlit = BasicEffect { matrices: matrices(), diffuse_color, emissive_color, alpha, ..Default::default() };
        assert_near(middle(device, &unlit), ((diffuse_color + emissive_color) * alpha).extend(alpha), "unlit");
        assert_fails(SkinnedEffect { bone_transforms: vec![Matrix::IDENTITY; 73], ..Default::default() }.apply(device), "72 bones, not 73");
    }

    fn the_environment_is_seen_along_the_reflection(device) {
        let cube = TextureCube::new(device, 4, false, SurfaceFormat::Color)?;
        let (normal, to_eye) = directions();
        let reflected = (-to_eye).reflect(normal);
        assert!(reflected.z > reflected.truncate().abs().max_element());
        cube.set_data(CubeMapFace::PositiveZ, 0, None, &[Color::LIME; 16])?;
        device.set_sampler_state(1, SamplerState::POINT_CLAMP)?;
        let effect = EnvironmentMapEffect {
            matrices: matrices(), texture: Some(solid(device, Color::BLACK)), environment_map: Some(cube),
            environment_map_amount: 0.9, fresnel_factor: 0.5, environment_map_specular: vec3(0.2, 0.0, 0.0), ..Default::default()
        };
        assert_near(middle(device, &effect), vec3(0.2, 0.9 * (1.0 - to_eye.dot(normal)).sqrt(), 0.0), "Fresnel");
    }
}
