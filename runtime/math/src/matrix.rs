//! XNA's methods for matrices that [`Matrix`] lacks.
//!
//! Space is right-handed, a camera looks along -Z with +Y up, and depth runs from 0 to 1.

use glam::Vec4Swizzles;
pub use glam::camera::rh::proj::directx::{
    frustum as perspective_off_center, orthographic as orthographic_off_center,
    perspective as perspective_field_of_view, perspective_infinite,
};
pub use glam::camera::rh::view::look_at_mat4 as look_at;

use crate::{Matrix, Plane, Vector2, Vector3, Vector4};

/// A parallel view of an area around the axis.
pub fn orthographic(width: f32, height: f32, near: f32, far: f32) -> Matrix {
    orthographic_off_center(-width / 2.0, width / 2.0, -height / 2.0, height / 2.0, near, far)
}

/// A perspective whose near plane has this size.
pub fn perspective(width: f32, height: f32, near: f32, far: f32) -> Matrix {
    perspective_off_center(-width / 2.0, width / 2.0, -height / 2.0, height / 2.0, near, far)
}

/// Rolls about Z, then pitches about X, then yaws about Y.
pub fn from_yaw_pitch_roll(yaw: f32, pitch: f32, roll: f32) -> Matrix {
    Matrix::from_euler(glam::EulerRot::YXZ, yaw, pitch, roll)
}

/// Puts an object at `position`, with its -Z along `forward`.
pub fn world(position: Vector3, forward: Vector3, up: Vector3) -> Matrix {
    let back = -forward.normalize();
    let right = up.cross(back).normalize();
    let [x, y, z] = [right, back.cross(right), back].map(|it| it.extend(0.0));
    Matrix::from_cols(x, y, z, position.extend(1.0))
}

/// Puts an object at `position`, with its -Z towards the camera. `camera_forward` decides when
/// the two are at the same place.
pub fn billboard(
    position: Vector3,
    camera: Vector3,
    camera_up: Vector3,
    camera_forward: Option<Vector3>,
) -> Matrix {
    world(position, towards(position, camera, camera_forward), camera_up)
}

/// Like [`billboard`], turning only about `axis`. `object_forward` decides when the camera looks
/// along the axis.
pub fn constrained_billboard(
    position: Vector3,
    camera: Vector3,
    axis: Vector3,
    camera_forward: Option<Vector3>,
    object_forward: Option<Vector3>,
) -> Matrix {
    // The cosine of XNA's threshold.
    const ALONG_AXIS: f32 = 0.998_254_7;
    let choices = [Some(-towards(position, camera, camera_forward)), object_forward];
    let mut choices = choices.into_iter().flatten().chain([Vector3::NEG_Z]);
    let back = choices.find(|it| it.dot(axis).abs() <= ALONG_AXIS).unwrap_or(Vector3::X);
    world(position, -back.reject_from(axis), axis)
}

fn towards(position: Vector3, camera: Vector3, camera_forward: Option<Vector3>) -> Vector3 {
    if position.distance_squared(camera) < 1e-4 {
        camera_forward.unwrap_or(Vector3::Z)
    } else {
        (camera - position).normalize()
    }
}

/// Mirrors space in a plane.
pub fn reflection(plane: Plane) -> Matrix {
    let plane = plane.normalize();
    Matrix::IDENTITY - outer(plane.normal.extend(0.0) * 2.0, plane.to_vector4())
}

/// Flattens space onto a plane, as the shadow from a far light that lies towards `light`.
pub fn shadow(light: Vector3, plane: Plane) -> Matrix {
    let plane = plane.normalize();
    Matrix::IDENTITY * plane.normal.dot(light) - outer(light.extend(0.0), plane.to_vector4())
}

/// Each number `amount` of the way from one matrix's to the other's.
pub fn lerp(from: Matrix, to: Matrix, amount: f32) -> Matrix {
    from + (to - from) * amount
}

/// Where a matrix takes a point of the plane in which Z is 0, such as a sprite's position.
pub fn transform_point2(matrix: Matrix, point: Vector2) -> Vector2 {
    transform_vector2(matrix, point) + matrix.w_axis.xy()
}

/// The same for a direction, which no translation moves.
pub fn transform_vector2(matrix: Matrix, vector: Vector2) -> Vector2 {
    matrix.x_axis.xy() * vector.x + matrix.y_axis.xy() * vector.y
}

fn outer(column: Vector4, row: Vector4) -> Matrix {
    Matrix::from_cols(column * row.x, column * row.y, column * row.z, column * row.w)
}
