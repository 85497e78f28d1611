//! Known values, and seeded checks of each test against the points that it stands for.

mod fna;

use std::f32::consts::{FRAC_PI_2, PI};

use cna_math::*;

fn random_point(random: &mut fastrand::Rng, reach: f32) -> Vector3 {
    Vector3::from([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * reach))
}

fn frustum(eye: Vector3, target: Vector3) -> BoundingFrustum {
    BoundingFrustum::new(
        matrix::perspective_field_of_view(FRAC_PI_2, 1.0, 1.0, 4.0)
            * matrix::look_at(eye, target, Vector3::Y),
    )
}

#[test]
fn colours_round_as_xnas_do() {
    assert_eq!(Color::CORNFLOWER_BLUE.packed_value(), 0xFFED_9564);
    assert_eq!([Color::WHITE * 0.5, Color::RED * 9.0], [Color::from([127; 4]), Color::RED]);
    assert_eq!(Color::from(vec4(0.5, -1.0, 2.0, f32::NAN)), Color::new(128, 0, 255, 0));
    assert_eq!(Color::from_non_premultiplied(255, 100, 1, 128), Color::new(128, 50, 0, 128));
    assert_eq!(Color::BLACK.lerp(Color::WHITE, 0.5), Color::rgb(127, 127, 127));
}

#[test]
fn rectangles_leave_out_their_far_edges() {
    let area = Rectangle::new(1, 2, 3, 4);
    assert!(area.contains(Point::new(3, 5)) && !area.contains(Point::new(4, 5)));
    assert!(!area.intersects(area.offset(3, 0)) && area.intersects(area.offset(2, 3)));
    assert_eq!(
        [area.intersect(area.offset(2, 3)), area.intersect(area.offset(9, 0))],
        [Rectangle::new(3, 5, 1, 1), Rectangle::EMPTY]
    );
    assert_eq!(
        (area.union(area.offset(-2, 1)), area.inflate(1, 2), area.center()),
        (Rectangle::new(-1, 2, 5, 5), Rectangle::new(0, 0, 5, 8), Point::new(2, 4))
    );
}

#[test]
fn matrices_hold_xnas_numbers() {
    let numbers = matrix::perspective(2.0, 1.0, 1.0, 3.0).to_cols_array();
    assert_eq!(
        numbers,
        [1.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 0.0, -1.5, -1.0, 0.0, 0.0, -1.5, 0.0]
    );
    let takes = |matrix: Matrix, from, to| {
        assert!(
            matrix.project_point3(from).abs_diff_eq(to, 1e-5),
            "{from} to {}",
            matrix.project_point3(from)
        )
    };
    takes(matrix::orthographic(4.0, 2.0, 1.0, 3.0), vec3(2.0, -1.0, -3.0), vec3(1.0, -1.0, 1.0));
    takes(matrix::from_yaw_pitch_roll(FRAC_PI_2, FRAC_PI_2, FRAC_PI_2), Vector3::X, Vector3::X);
    takes(matrix::world(Vector3::ONE, Vector3::X, Vector3::Y), Vector3::NEG_Z, vec3(2.0, 1.0, 1.0));
    takes(
        matrix::billboard(Vector3::ZERO, vec3(0.0, 3.0, 4.0), Vector3::Y, None),
        Vector3::NEG_Z,
        vec3(0.0, 0.6, 0.8),
    );
    takes(
        matrix::constrained_billboard(Vector3::ZERO, vec3(0.0, 3.0, 4.0), Vector3::Y, None, None),
        Vector3::NEG_Z,
        Vector3::Z,
    );
    takes(
        matrix::constrained_billboard(
            Vector3::ZERO,
            Vector3::Y,
            Vector3::Y,
            None,
            Some(Vector3::X),
        ),
        Vector3::Z,
        Vector3::X,
    );
    let floor = Plane::new(vec3(0.0, 2.0, 0.0), -2.0);
    takes(matrix::reflection(floor), vec3(1.0, 4.0, 2.0), vec3(1.0, -2.0, 2.0));
    takes(matrix::shadow(vec3(1.0, 1.0, 0.0), floor), vec3(1.0, 4.0, 2.0), vec3(-2.0, 1.0, 2.0));
    assert_eq!(
        floor.transform(Matrix::from_translation(Vector3::Y)).normalize(),
        Plane::new(Vector3::Y, -2.0)
    );
    assert_eq!(
        Plane::from_points(Vector3::Y, vec3(0.0, 1.0, 1.0), vec3(1.0, 1.0, 0.0)),
        floor.normalize()
    );
}

#[test]
fn a_frustum_has_xnas_corners_and_outward_planes() {
    let frustum = frustum(Vector3::ZERO, Vector3::NEG_Z);
    for (index, corner) in
        [(0, vec3(-1.0, 1.0, -1.0)), (2, vec3(1.0, -1.0, -1.0)), (5, vec3(4.0, 4.0, -4.0))]
    {
        assert!(frustum.corners()[index].abs_diff_eq(corner, 1e-4), "{index}");
    }
    assert!(frustum.planes()[0].to_vector4().abs_diff_eq(vec4(0.0, 0.0, 1.0, 1.0), 1e-6));
    assert_eq!(
        BoundingBox::new(Vector3::ZERO, Vector3::ONE).corners()[..2],
        [vec3(0.0, 1.0, 1.0), Vector3::ONE]
    );
    // It is behind every plane in part, and yet beyond the far corner.
    assert!(!frustum.intersects(&BoundingSphere::new(vec3(5.0, 5.0, -5.0), 1.5)));
    assert!(frustum.intersects(&BoundingSphere::new(vec3(5.0, 5.0, -5.0), 1.8)));
}

/// Compares what `volume` says of `other` with what it says of a grid of points in `other`.
fn check<T: Contains<Vector3>>(
    volume: &(impl Contains<T> + Contains<Vector3>),
    other: &T,
    around: BoundingBox,
    tally: &mut [usize; 4],
) {
    let grid = (0..12_i32.pow(3))
        .map(|it| vec3((it % 12) as f32, (it / 12 % 12) as f32, (it / 144) as f32) / 11.0);
    let points: Vec<_> = grid
        .map(|it| around.min + it * (around.max - around.min))
        .filter(|it| other.intersects(it))
        .collect();
    let (inside, answer) =
        (points.iter().filter(|it| volume.intersects(*it)).count(), volume.contains(other));
    match answer {
        ContainmentType::Disjoint => assert_eq!(inside, 0),
        ContainmentType::Contains => assert_eq!(inside, points.len()),
        // An overlap may be too thin for the grid, but that must be rare.
        ContainmentType::Intersects => {
            tally[3] += usize::from(inside == 0 || inside == points.len())
        }
    }
    tally[answer as usize] += 1;
}

#[test]
fn volumes_agree_with_their_points() {
    let (mut random, mut tally) = (fastrand::Rng::with_seed(4), [0; 4]);
    for _ in 0..150 {
        let mut volumes = |size: f32| {
            let [middle, reach, target] = [2.0, size, 2.0].map(|it| random_point(&mut random, it));
            (
                BoundingBox::new(middle - reach.abs(), middle + reach.abs()),
                BoundingSphere::new(middle, reach.length()),
                frustum(middle, target),
            )
        };
        let (large, small) = (volumes(3.0), volumes(1.0));
        macro_rules! each {
            ($($volume:expr),*) => {$(
                check(&$volume, &small.0, small.0, &mut tally);
                check(&$volume, &small.1, small.1.into(), &mut tally);
                check(&$volume, &small.2, BoundingBox::from_points(small.2.corners()).unwrap(), &mut tally);
            )*};
        }
        each!(large.0, large.1, large.2);
    }
    let [disjoint, contains, intersects, unconfirmed] = tally;
    assert!(disjoint > 100 && contains > 50 && unconfirmed < intersects / 6, "{tally:?}");
}

#[test]
fn rays_stop_at_the_first_point_inside() {
    let mut random = fastrand::Rng::with_seed(2);
    let (cube, ball, view) = (
        BoundingBox::new(-Vector3::ONE, Vector3::ONE),
        BoundingSphere::new(Vector3::X, 2.0),
        frustum(Vector3::Z, Vector3::ZERO),
    );
    for _ in 0..300 {
        let ray = Ray::new(
            random_point(&mut random, 3.0),
            random_point(&mut random, 1.0).normalize() * 2.0,
        );
        let answers: [(Option<f32>, &dyn Contains<Vector3>); 3] = [
            (ray.intersects_box(&cube), &cube),
            (ray.intersects_sphere(&ball), &ball),
            (ray.intersects_frustum(&view), &view),
        ];
        for (answer, volume) in answers {
            let marched =
                (0..6000).map(|it| it as f32 / 1000.0).find(|it| volume.intersects(&ray.at(*it)));
            assert!(
                answer.zip(marched).map_or(answer == marched, |(a, b)| (a - b).abs() < 0.002),
                "{ray:?}: {answer:?}, {marched:?}"
            );
        }
    }
    let floor = Plane::new(Vector3::Y, 2.0);
    assert_eq!(
        [Vector3::NEG_Y, Vector3::Y, Vector3::X]
            .map(|it| Ray::new(Vector3::ZERO, it).intersects_plane(&floor)),
        [Some(2.0), None, None]
    );
    let points: Vec<_> = (0..200).map(|_| random_point(&mut random, 1.0)).collect();
    let around = BoundingSphere::from_points(&points).unwrap();
    assert!(
        around.radius < 2.0
            && points.iter().all(|it| it.distance(around.center) <= around.radius * 1.00001)
    );
}

#[test]
fn curves_interpolate_and_loop() {
    use CurveLoopType::*;
    let mut curve = Curve::default();
    [(4.0, 10.0), (2.0, 2.0)]
        .into_iter()
        .for_each(|(position, value)| curve.add(CurveKey::new(position, value)));
    assert_eq!([2.5, 3.0].map(|it| curve.evaluate(it)), [3.25, 6.0]);
    curve.compute_tangents(CurveTangent::Linear, CurveTangent::Linear);
    (curve.keys[0].tangent_in, curve.keys[1].tangent_out) = (1.0, 3.0);
    for (mode, before, after) in [
        (Constant, 2.0, 10.0),
        (Cycle, 8.0, 4.0),
        (CycleOffset, 0.0, 12.0),
        (Oscillate, 4.0, 8.0),
        (Linear, 1.5, 11.5),
    ] {
        (curve.pre_loop, curve.post_loop) = (mode, mode);
        assert_eq!([1.5, 4.5].map(|it| curve.evaluate(it)), [before, after], "{mode}");
    }
    curve.keys[0].continuity = CurveContinuity::Step;
    assert_eq!([3.9, 4.0].map(|it| curve.evaluate(it)), [2.0, 10.0]);
    assert_eq!(
        (
            smooth_step(2.0, 10.0, 0.25),
            catmull_rom([0.0, 1.0, 2.0, 3.0], 0.5),
            barycentric([1.0, 3.0, 5.0], 0.5, 0.25)
        ),
        (3.25, 1.5, 3.0)
    );
    assert!((wrap_angle(3.5 * PI) + FRAC_PI_2).abs() < 1e-5 && wrap_angle(-PI) == PI);
}

/// The expected values are FNA's, except that it reads the least normalised short as below -1.
#[test]
fn packed_vectors_clamp_and_round_ties_to_even() {
    use packed::*;
    let (wide, ties) = (vec4(-40_000.0, 0.3, 1.5, 70_000.0), vec4(0.5, 2.5, -0.5, 0.5));
    assert_eq!([wide, ties].map(|it| Bgra5551::from(it).0), [0x813F, 0x43E0]);
    assert_eq!([wide, ties].map(|it| Rgba1010102::from(it).0), [0xFFF4_CC00, 0x800F_FE00]);
    assert_eq!([wide, ties].map(|it| NormalizedByte4::from(it).0), [0x7F7F_2681, 0x40C0_7F40]);
    assert_eq!([wide, ties].map(|it| Byte4::from(it).0), [0xFF02_0000, 0x0000_0200]);
    assert_eq!(Short4::from(wide).0, 0x7FFF_0002_0000_8000);
    assert_eq!(NormalizedShort2::from(vec2(-3.0, 0.5)).0, 0x4000_8001);
    assert_eq!(NormalizedShort2(0x7FFF_8000).to_vector4(), vec4(-1.0, 1.0, 0.0, 1.0));
    assert_eq!(HalfVector2::from(vec2(1.0, -2.5)).0, 0xC100_3C00);
    assert_eq!((HalfSingle(0x3800).to_single(), Alpha8::from(0.2).to_alpha()), (0.5, 0.2));
    assert_eq!(Color::from_packed_value(0xFFED_9564), Color::CORNFLOWER_BLUE);
}
