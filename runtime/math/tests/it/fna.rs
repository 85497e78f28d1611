//! The same sums here and in FNA, spelt as `docs/xna-names.md` says. `Answers.cs` is the other half.

use cna_math::glam::{EulerRot, Vec3Swizzles};
use cna_math::packed::*;
use cna_math::*;
use cna_testkit::{fna_program, repository, write_file};

use crate::random_point;

#[derive(Default)]
struct Answers(Vec<Vec<f32>>);

impl Answers {
    /// Notes a value that is made of floats.
    fn say<T: bytemuck::Pod>(&mut self, values: impl IntoIterator<Item = T>) {
        let floats = |it| bytemuck::pod_collect_to_vec(bytemuck::bytes_of(&it));
        self.0.extend(values.into_iter().map(floats));
    }

    fn pack<T: PackedVector>(&mut self, channels: Vector4) {
        let (packed, mut bytes) = (T::from_vector4(channels), [0; 8]);
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&packed));
        self.say([bytes.map(f32::from)]);
        self.say([packed.to_vector4()]);
    }

    fn packing(&mut self, a: Vector4, b: Vector4, t: f32) {
        macro_rules! pack {
            ($channels:expr; $($ty:ty)*) => { $(self.pack::<$ty>($channels);)* };
        }
        pack!(a; Alpha8 Bgr565 Bgra4444 Bgra5551 NormalizedByte2 NormalizedByte4 NormalizedShort2);
        pack!(a; NormalizedShort4 Rg32 Rgba1010102 Rgba64);
        pack!(a * 200.0; Byte4 Short2 Short4 HalfSingle HalfVector2 HalfVector4);
        let [first, second] =
            [a, b].map(|it| Color::from((it * 127.0).to_array().map(|it| it as u8)));
        let multiplied = Color::from_non_premultiplied(first.r, first.g, first.b, second.a);
        self.say(
            [first.lerp(second, t), first * t, multiplied].map(|it| it.to_array().map(f32::from)),
        );
    }

    fn transforms(&mut self, [a, b, c, d]: [Vector3; 4], t: f32) {
        let (axis, plane) = (c.normalize(), Plane::from_points(a, b, c));
        let p = Quaternion::from_euler(EulerRot::YXZ, a.x, a.y, a.z);
        let q = Quaternion::from_axis_angle(axis, b.x);
        let m = Matrix::from_translation(b)
            * Matrix::from_quat(p)
            * Matrix::from_scale(Vector3::splat(1.0 + t));
        self.say([matrix::from_yaw_pitch_roll(a.x, a.y, a.z)]);
        self.say(
            [p * q, q * p, p * q.inverse(), p.lerp(q, t), p.slerp(q, t)].map(Matrix::from_quat),
        );
        self.say([m, Matrix::from_quat(q) * m, matrix::lerp(m, Matrix::from_rotation_x(t), t)]);
        self.say([-m.z_axis.truncate()]);
        self.say([
            matrix::look_at(a, b, axis),
            matrix::world(a, b, axis),
            matrix::billboard(a, b, axis, None),
            matrix::constrained_billboard(a, b, axis, None, None),
            matrix::reflection(plane),
            matrix::shadow(d, plane),
            matrix::perspective_field_of_view(1.0 + t, 1.5, 1.0, 9.0),
            matrix::perspective_off_center(-3.0, t, -t, 2.0, 1.0, 9.0),
            matrix::orthographic_off_center(-3.0, t, -t, 2.0, 1.0, 9.0),
        ]);
        self.say([matrix::transform_point2(m, d.xy()), matrix::transform_vector2(m, d.xy())]);
        self.say([m.transform_point3(d), m.transform_vector3(d), q * d, d.reflect(axis)]);
        self.say([plane.transform(m), plane.rotate(q)]);
    }

    fn shapes(&mut self, [a, b, c, d]: [Vector3; 4], t: f32) {
        self.say([barycentric([a, b, c], t, d.x), catmull_rom([a, b, c, d], t)]);
        self.say([hermite(a, b, c, d, t), smooth_step(a, b, t)]);
        self.say([wrap_angle(a.x * 9.0)]);
        let (cube, sphere) =
            (BoundingBox::from_points([a, b]).unwrap(), BoundingSphere::new(c, 1.0 + t));
        let ray = Ray::new(d, (a + b - d).normalize());
        self.say([sphere.merge(cube.into())]);
        self.say([[ray.intersects_box(&cube), ray.intersects_sphere(&sphere)]
            .map(|it| it.unwrap_or(-1.0))]);
        self.say([[cube.contains(&sphere), sphere.contains(&cube), cube.contains(&d)]
            .map(|it| f32::from(it as u8))]);
        self.say([f32::from(
            Plane::from_points(b, c, d).intersects_sphere(&BoundingSphere::new(a, t)) as u8,
        )]);
        let frustum = BoundingFrustum::new(
            matrix::perspective(1.0, 2.0, 1.0, 3.0 + t) * Matrix::from_translation(a),
        );
        self.say([frustum.corners(), cube.corners()].concat());
        self.say(frustum.planes());
        let [first, second] = [a, b].map(|it| {
            Rectangle::new((it.x * 9.0) as i32, (it.y * 9.0) as i32, 15, 20 + (it.z * 5.0) as i32)
        });
        self.say(
            [first.intersect(second), first.union(second)]
                .map(|it| [it.x, it.y, it.width, it.height].map(|it| it as f32)),
        );
    }
}

#[test]
#[ignore = "needs CNA_FNA and CNA_FNA_RUN"]
fn seeded_sums_give_fnas_answers() {
    let (mut random, mut ours, mut questions) =
        (fastrand::Rng::with_seed(7), Answers::default(), String::new());
    for _ in 0..300 {
        let (points, t) = ([(); 4].map(|()| random_point(&mut random, 2.0)), random.f32());
        questions.extend(points.iter().map(|it| format!("{} {} {} ", it.x, it.y, it.z)));
        questions += &format!("{t}\n");
        ours.packing(points[0].extend(t), points[1].extend(points[3].x), t);
        ours.transforms(points, t);
        ours.shapes(points, t);
    }
    let folder = tempfile::tempdir().unwrap();
    write_file(folder.path().join("questions"), questions);
    let mut fna =
        fna_program(&repository().join("runtime/math/tests/it/Answers.cs"), folder.path());
    let output = fna.arg(folder.path().join("questions")).env("LC_ALL", "C").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    let theirs = String::from_utf8(output.stdout).unwrap();
    assert_eq!(theirs.lines().count(), ours.0.len());
    let differs = |(line, ours): &(&str, &Vec<f32>)| {
        let theirs: Vec<f32> = line.split(' ').skip(1).map(|it| it.parse().unwrap()).collect();
        theirs.len() != ours.len() || !theirs.iter().zip(*ours).all(|(a, b)| (a - b).abs() < 1e-4)
    };
    let differences: Vec<_> = theirs.lines().zip(&ours.0).filter(differs).collect();
    assert!(differences.is_empty(), "{:?}", &differences[..differences.len().min(9)]);
}
