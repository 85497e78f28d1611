//! The PBR effects, against the formulas of glTF 2.0's appendix B and of its extensions, worked
//! out here in doubles and in the order that they give.

use std::f64::consts::PI;

use cna::glam::{DVec3, dvec3};
use cna::scene::*;

use crate::rig::*;
use crate::sketch::*;

const EYE: Vector3 = vec3(0.3, -0.2, 2.0);

fn to_linear(value: f64) -> f64 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

fn linear(color: Color) -> Vector3 {
    color.to_vector4().truncate().as_dvec3().map(to_linear).as_vec3()
}

fn shown(light: DVec3) -> Vector4 {
    let encode =
        |it: f64| if it <= 0.0031308 { 12.92 * it } else { 1.055 * it.powf(1.0 / 2.4) - 0.055 };
    light.min(DVec3::ONE).map(encode).as_vec3().extend(1.0)
}

fn brdf(material: &PbrMaterial, n: DVec3, l: DVec3, v: DVec3) -> DVec3 {
    let (h, base) = ((l + v).normalize(), material.base_color.truncate().as_dvec3());
    let alpha2 = f64::from(material.roughness).powi(4);
    let distribution = alpha2 / (PI * (n.dot(h).powi(2) * (alpha2 - 1.0) + 1.0).powi(2));
    let visibility =
        |x: DVec3| 1.0 / (n.dot(x).abs() + (alpha2 + (1.0 - alpha2) * n.dot(x).powi(2)).sqrt());
    let specular = visibility(l) * visibility(v) * distribution;
    let fresnel = |f0: DVec3| f0 + (1.0 - f0) * (1.0 - v.dot(h).abs()).powi(5);
    let (ior, weight) = (f64::from(material.ior), f64::from(material.specular));
    let coat = fresnel(
        (((1.0 - ior) / (1.0 + ior)).powi(2) * material.specular_color.as_dvec3()).min(DVec3::ONE),
    );
    let dielectric = (1.0 - weight * coat.max_element()) * base / PI + weight * coat * specular;
    dielectric.lerp(specular * fresnel(base), material.metallic.into())
}

/// What a surface at the origin sends to the [`EYE`] under punctual lights.
fn radiance(material: &PbrMaterial, normal: Vector3, lights: &[Light]) -> DVec3 {
    let (n, v) = (normal.as_dvec3().normalize(), EYE.as_dvec3().normalize());
    let reflected = |light: &Light| {
        let (axis, distance) =
            (light.direction.as_dvec3().normalize(), f64::from(light.position.length()));
        let (mut l, mut strength) = (-axis, f64::from(light.intensity));
        if light.kind != LightKind::Directional {
            l = light.position.as_dvec3() / distance;
            let window =
                light.range.map_or(1.0, |it| (1.0 - (distance / f64::from(it)).powi(4)).max(0.0));
            strength *= window / distance.powi(2);
        }
        if light.kind == LightKind::Spot {
            let [inner, outer] =
                [light.inner_cone_angle, light.outer_cone_angle].map(|it| f64::from(it).cos());
            strength *= ((axis.dot(-l) - outer) / (inner - outer)).clamp(0.0, 1.0).powi(2);
        }
        brdf(material, n, l, v) * light.color.as_dvec3() * strength * n.dot(l).max(0.0)
    };
    lights.iter().map(reflected).sum::<DVec3>() + material.emissive.as_dvec3()
}

/// What all the vertices of a square around the origin have.
#[derive(Clone, Copy)]
struct Patch {
    normal: Vector3,
    color: Color,
    is_reversed: bool,
}

const FLAT: Patch = Patch { normal: Vector3::Z, color: Color::WHITE, is_reversed: false };

impl Patch {
    /// Its colour at the origin. Set `n` of its texture coordinates is on texel `n` of a 2x2 map.
    fn shade(self, device: &GraphicsDevice, effect: &impl AnyEffect) -> Color {
        use {VertexElementFormat as Format, VertexElementUsage as Usage};
        let mut elements = vec![
            element(0, Format::Vector3, Usage::Position, 0),
            element(12, Format::Vector3, Usage::Normal, 0),
            element(24, Format::Vector3, Usage::Tangent, 0),
            element(36, Format::Vector3, Usage::Binormal, 0),
            element(48, Format::Vector4, Usage::Color, 0),
            element(64, Format::Vector4, Usage::BlendIndices, 0),
            element(80, Format::Vector4, Usage::BlendWeight, 0),
        ];
        elements.extend(
            (0..4).map(|it| {
                element(96 + 8 * it, Format::Vector2, Usage::TextureCoordinate, it as u32)
            }),
        );
        let mut floats = Vec::new();
        for [x, y] in [[-1.0, 1.0], [1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]] {
            floats.extend([if self.is_reversed { -x } else { x }, y, 0.0]);
            floats.extend([self.normal, Vector3::X, Vector3::Y].iter().flat_map(Vector3::to_array));
            floats.extend(self.color.to_vector4().to_array());
            floats.extend([0.0, 1.0, 2.0, 71.0, 0.0, 0.5, 0.25, 0.25]);
            floats.extend([0.25, 0.25, 0.75, 0.25, 0.25, 0.75, 0.75, 0.75]);
        }
        let declaration = VertexDeclaration { stride: 128, elements: elements.into() };
        device.clear(Color::TRANSPARENT).unwrap();
        effect.apply(device).unwrap();
        device
            .draw_user_primitives(PrimitiveType::TriangleStrip, &(&declaration, &floats[..]))
            .unwrap();
        pixel(device, SIDE / 2, SIDE / 2)
    }
}

fn lit(material: PbrMaterial, lights: &[Light]) -> PbrEffect {
    PbrEffect {
        matrices: Matrices {
            world: Matrix::IDENTITY,
            view: matrix::look_at(EYE, Vector3::ZERO, Vector3::Y),
            projection: matrix::perspective_field_of_view(0.5, 1.0, 0.1, 10.0),
        },
        lighting: Lighting { lights: lights.into(), ..Lighting::DARK },
        material,
        vertices: PbrVertices { normals: true, tangents: true, colors: true, uv_sets: 4 },
    }
}

fn paint() -> PbrMaterial {
    PbrMaterial {
        base_color: vec4(0.8, 0.4, 0.2, 1.0),
        metallic: 0.3,
        roughness: 0.5,
        ..Default::default()
    }
}

const SUN: [Light; 1] = [Light::directional(vec3(-0.4, -0.5, -1.0), Vector3::ONE, 2.0)];

fn map(device: &GraphicsDevice, color: Color) -> Option<PbrMap> {
    Some(solid(device, color).into())
}

on_both! {
    fn random_materials_and_lights_follow_the_specification(device) {
        let (random, mut telling) = (std::cell::RefCell::new(fastrand::Rng::with_seed(7)), 0);
        let number = || random.borrow_mut().f32();
        let color = || vec3(number(), number(), number());
        let above = || (color() - 0.5) * 2.4 + Vector3::Z;
        for round in 0..270 {
            let material = PbrMaterial {
                base_color: color().extend(1.0),
                metallic: (number() * 2.0 - 0.5).clamp(0.0, 1.0),
                roughness: 0.1 + 0.9 * number(),
                emissive: color() * 0.05,
                ior: 1.0 + 2.0 * number(),
                specular: number(),
                specular_color: color() * 6.0,
                ..Default::default()
            };
            let light = |index: usize| match (round / 9 + index) % 3 {
                0 => Light::directional(-above(), color(), 1.5),
                1 => Light { range: Some(4.0 * number()), ..Light::point(above(), color(), 2.0) },
                _ => Light { inner_cone_angle: 0.3, outer_cone_angle: 1.2, ..Light::spot(above(), -above(), color(), 3.0) },
            };
            let (lights, normal): (Vec<_>, _) = ((0..round % 9).map(light).collect(), above() + Vector3::Z);
            let expected = shown(radiance(&material, normal, &lights));
            telling += usize::from((0.3..0.99).contains(&expected.x));
            assert_near(Patch { normal, ..FLAT }.shade(device, &lit(material, &lights)), expected, round);
        }
        assert!(telling > 100, "{telling}");
    }

    fn each_map_multiplies_its_factor_in_its_own_colour_space(device) {
        let (texel, plain) = (Color::new(200, 140, 90, 160), PbrMaterial { emissive: Vector3::splat(0.2), ior: 2.5, ..paint() });
        let (raw, decoded, given) = (texel.to_vector4(), linear(texel), || map(device, texel).map(|it| PbrMap { premultiplied: false, ..it }));
        let copy = || plain.clone();
        for (number, (mapped, factors)) in [
            (PbrMaterial { base_color_map: given(), ..copy() }, PbrMaterial { base_color: plain.base_color * decoded.extend(1.0), ..copy() }),
            (PbrMaterial { metallic_roughness_map: given(), ..copy() }, PbrMaterial { roughness: 0.5 * raw.y, metallic: 0.3 * raw.z, ..copy() }),
            (PbrMaterial { emissive_map: given(), ..copy() }, PbrMaterial { emissive: 0.2 * decoded, ..copy() }),
            (PbrMaterial { specular_map: given(), ..copy() }, PbrMaterial { specular: raw.w, ..copy() }),
            (PbrMaterial { specular_color_map: given(), ..copy() }, PbrMaterial { specular_color: decoded, ..copy() }),
            (PbrMaterial { occlusion_map: given(), ..copy() }, copy()),
        ].into_iter().enumerate() {
            assert_near(FLAT.shade(device, &lit(mapped, &SUN)), shown(radiance(&factors, Vector3::Z, &SUN)), number);
        }
        let tinted = PbrMaterial { base_color: plain.base_color * decoded.extend(1.0), ..copy() };
        assert_near(Patch { color: texel, ..FLAT }.shade(device, &lit(copy(), &SUN)), shown(radiance(&tinted, Vector3::Z, &SUN)), "vertices");

        let bump = Color::rgb(170, 60, 230);
        let normal = (bump.to_vector4().truncate() * 2.0 - 1.0) * vec3(0.6, 0.6, 1.0);
        let bumpy = PbrMaterial { normal_map: map(device, bump), normal_scale: 0.6, ..copy() };
        assert_near(FLAT.shade(device, &lit(bumpy, &SUN)), shown(radiance(&plain, normal, &SUN)), "normals");
    }

    fn a_map_reads_its_own_coordinates_through_its_transform(device) {
        // A quarter turn about the middle.
        let turn = Matrix::from_translation(Vector3::X) * Matrix::from_rotation_z(std::f32::consts::FRAC_PI_2);
        for (uv_set, turned) in [1, 3, 0, 2].into_iter().enumerate() {
            for (transform, texel) in [(Matrix::IDENTITY, uv_set), (turn, turned)] {
                let base_color_map = Some(PbrMap { uv_set, transform, ..corners(device).into() });
                let material = PbrMaterial { base_color_map, unlit: true, ..Default::default() };
                assert_near(FLAT.shade(device, &lit(material, &[])), CORNERS[texel], (uv_set, transform));
            }
        }
    }

    fn unlit_colours_come_back_as_they_were_stored(device) {
        for level in (0..=255).step_by(5).chain(1..5) {
            let color = Color::rgb(level, 255 - level, level / 2);
            let mut effect = lit(PbrMaterial { base_color_map: map(device, color), unlit: true, ..Default::default() }, &SUN);
            (effect.lighting.exposure, effect.lighting.tone_map) = (3.0, ToneMap::Neutral);
            assert_eq!(FLAT.shade(device, &effect), color);
        }
    }

    fn alpha_is_ignored_cut_or_premultiplied(device) {
        let (straight, half) = (Color::rgb(200, 100, 50), Color::new(100, 50, 25, 128));
        let solid = shown((linear(straight) * 0.5).as_dvec3());
        let base = PbrMaterial { base_color: vec4(0.5, 0.5, 0.5, 0.8), unlit: true, premultiplied_vertex_colors: true, ..Default::default() };
        for (alpha_mode, alpha_cutoff, expected) in [
            (AlphaMode::Opaque, 0.5, solid),
            (AlphaMode::Mask, 0.39, solid),
            (AlphaMode::Mask, 0.41, Vector4::ZERO),
            (AlphaMode::Blend, 0.5, solid * 0.8 * 128.0 / 255.0),
        ] {
            let material = PbrMaterial { alpha_mode, alpha_cutoff, ..base.clone() };
            let mapped = PbrMaterial { base_color_map: map(device, half), ..material.clone() };
            assert_near(FLAT.shade(device, &lit(mapped, &[])), expected, alpha_mode);
            assert_near(Patch { color: half, ..FLAT }.shade(device, &lit(material, &[])), expected, alpha_mode);
        }
    }

    fn normals_follow_sides_mirrors_scales_and_bones(device) {
        let (normal, material) = (vec3(0.5, 0.3, 1.0), PbrMaterial { double_sided: true, ..paint() });
        let expected = |normal| shown(radiance(&material, normal, &SUN));
        let mut effect = lit(material.clone(), &SUN);
        assert_near(Patch { normal, ..FLAT }.shade(device, &effect), expected(normal), "front");
        assert_near(Patch { normal: -normal, is_reversed: true, ..FLAT }.shade(device, &effect), expected(normal), "back");
        let turn = Matrix::from_rotation_y(0.9);
        let skinned = SkinnedPbrEffect { surface: effect.clone(), bone_transforms: vec![Matrix::ZERO, turn] };
        assert_near(FLAT.shade(device, &skinned), expected(Matrix::from_rotation_y(0.45).z_axis.truncate()), "bones");
        let scale = vec3(-2.0, 0.5, 1.0);
        effect.matrices.world = Matrix::from_scale(scale);
        assert_near(Patch { normal, ..FLAT }.shade(device, &effect), expected(normal / scale), "mirrored");
        (effect.matrices.world, effect.vertices.normals) = (turn, false);
        assert_near(Patch { normal, ..FLAT }.shade(device, &effect), expected(turn.z_axis.truncate()), "flat");
    }

    fn a_parallel_camera_sees_every_point_from_one_direction(device) {
        let mut effect = lit(paint(), &SUN);
        effect.matrices.view = Matrix::from_translation(Vector3::X * 3.0) * effect.matrices.view;
        effect.matrices.projection = matrix::orthographic_off_center(2.0, 4.0, -1.0, 1.0, 0.0, 9.0);
        assert_near(FLAT.shade(device, &effect), shown(radiance(&paint(), Vector3::Z, &SUN)), "parallel");
    }

    fn the_strongest_lights_are_kept(device) {
        let mut lights = vec![Light::point(Vector3::Z * 100.0, Vector3::ONE, 5.0); 12];
        lights.extend(SUN);
        assert_near(FLAT.shade(device, &lit(paint(), &lights)), shown(radiance(&paint(), Vector3::Z, &SUN)), "many");
    }

    fn sky_and_ground_keep_energy_and_are_occluded(device) {
        // In even light, a white surface of any kind looks like the light.
        for (metallic, roughness) in [(0.0, 0.1), (0.0, 1.0), (1.0, 0.3), (0.5, 0.5)] {
            let mut effect = lit(PbrMaterial { metallic, roughness, ..Default::default() }, &[]);
            (effect.lighting.sky_color, effect.lighting.ground_color) = (Vector3::splat(0.4), Vector3::splat(0.4));
            assert_near(Patch { normal: vec3(3.0, 0.0, 1.0), ..FLAT }.shade(device, &effect), shown(DVec3::splat(0.4)), metallic);
            (effect.material.occlusion_map, effect.material.occlusion_strength) = (map(device, Color::rgb(51, 255, 255)), 0.5);
            assert_near(FLAT.shade(device, &effect), shown(DVec3::splat(0.4 * 0.6)), "occluded");
        }
        let mut effect = lit(PbrMaterial { metallic: 0.0, specular: 0.0, ..Default::default() }, &[]);
        (effect.lighting.sky_color, effect.lighting.ground_color) = (Vector3::Z, Vector3::X);
        assert_near(Patch { normal: vec3(0.0, 0.6, 0.8), ..FLAT }.shade(device, &effect), shown(dvec3(0.2, 0.0, 0.8)), "tilted");
    }

    fn exposure_tone_map_and_fog_come_last(device) {
        let neutral = |color: DVec3| {
            let least = color.min_element();
            let color = color - if least < 0.08 { least - least * least / 0.16 } else { 0.04 };
            let peak = color.max_element();
            let new_peak = 1.0 - 0.24 * 0.24 / (peak + 1.0 - 2.0 * 0.76);
            let share = 1.0 / (0.15 * (peak - new_peak) + 1.0);
            if peak <= 0.76 { color } else { color * new_peak / peak * share + new_peak * (1.0 - share) }
        };
        let emissive = vec3(0.5, 0.2, 0.05);
        let mut effect = lit(PbrMaterial { emissive, ..paint() }, &[]);
        effect.lighting.tone_map = ToneMap::Neutral;
        for exposure in [0.5, 1.0, 2.0, 12.0] {
            effect.lighting.exposure = exposure;
            assert_near(FLAT.shade(device, &effect), shown(neutral((emissive * exposure).as_dvec3())), exposure);
        }
        effect.lighting = Lighting { fog: Some(Fog { color: Vector3::Z, start: 1.0, end: 5.0 }), ..Lighting::DARK };
        let fogged = shown(emissive.as_dvec3()).lerp(Vector3::Z.extend(1.0), (EYE.length() - 1.0) / 4.0);
        assert_near(FLAT.shade(device, &effect), fogged, "fog");
    }

    fn blended_parts_come_last_and_from_the_back(device) {
        let mut sketch = Sketch::of([vec4(1.0, 0.0, 0.0, 0.5), vec4(0.0, 1.0, 0.0, 0.5), vec4(0.0, 0.0, 1.0, 1.0)].map(unlit).into());
        for (square, z) in sketch.squares.iter_mut().zip([0.5, 0.0, -0.5]) {
            square.transform = Matrix::from_translation(Vector3::Z * z);
        }
        let scene = sketch.load(device)?;
        let draw = |options| {
            device.clear(Color::BLACK).unwrap();
            scene.draw_with(device, None, camera(), &Lighting::DARK, options).unwrap();
            pixel(device, SQUARE.x, SQUARE.y)
        };
        device.set_depth_stencil_state(DepthStencilState::NONE);
        assert_near(draw(DrawOptions::default()), vec4(0.5, 0.25, 0.25, 1.0), "all");
        assert_near(draw(DrawOptions { parts: Parts::Opaque, ..Default::default() }), Color::BLUE, "opaque");
        assert_near(draw(DrawOptions { parts: Parts::Blended, ..Default::default() }), vec4(0.5, 0.25, 0.0, 1.0), "blended");
        assert_near(draw(DrawOptions { tint: vec4(0.0, 0.0, 1.0, 0.5), ..Default::default() }), vec4(0.0, 0.0, 0.5 * 0.75 * 0.75, 1.0), "tinted");
        assert_eq!(device.depth_stencil_state(), DepthStencilState::NONE);
        assert_eq!((device.blend_state(), device.rasterizer_state()), (BlendState::OPAQUE, RasterizerState::CULL_NONE));
    }

    fn backs_are_culled_unless_a_variant_is_double_sided(device) {
        let mut sketch = Sketch::white();
        sketch.tag.materials.push(cna::formats::tags::Material { double_sided: true, ..unlit(Vector4::ONE) });
        (sketch.tag.variants, sketch.squares[0].part.variant_materials) = (vec!["Both".into()], vec![1]);
        let scene = sketch.load(device)?;
        let (mirror, about) = (Matrix::from_scale(vec3(-1.0, 1.0, 1.0)), Matrix::from_scale(vec3(-1.0, 1.0, -1.0)));
        for (world, variant, count) in [(mirror, None, 16), (about, None, 0), (about, Some(scene.variant("Both")?), 16)] {
            device.clear(Color::BLACK)?;
            scene.draw_with(device, None, Matrices { world, ..camera() }, &Lighting::DARK, DrawOptions { variant, ..Default::default() })?;
            assert_eq!(places(device, Color::WHITE).len(), count);
        }
    }

    fn lines_and_points_are_drawn(device) {
        use cna::formats::tags::Topology;
        for (topology, primitive_count, pixels) in [(Topology::Lines, 1, 4), (Topology::Points, 3, 3)] {
            let mut sketch = Sketch::white();
            let square = &mut sketch.squares[0];
            square.transform = Matrix::from_translation(vec3(0.05, -0.05, 0.0));
            (square.part.topology, square.part.primitive_count) = (topology, primitive_count);
            let scene = sketch.load(device)?;
            assert_eq!(whites(device, &scene, &AnimationPlayer::new(&scene)).len(), pixels);
        }
    }
}
