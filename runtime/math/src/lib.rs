//! XNA's mathematics that [`glam`] lacks.
//!
//! Vectors, quaternions and matrices are glam's. A [`Matrix`] holds the same sixteen numbers as
//! XNA's, but products read from the right: XNA's `world * view * projection` is
//! `projection * view * world` here.

mod bounds;
mod color;
mod color_names;
mod frustum;
mod interpolate;
pub mod matrix;
pub mod packed;
mod plane;
mod ray;
mod rectangle;
mod stored;

pub use bounds::{BoundingBox, BoundingSphere, ContainmentType, Contains};
pub use cna_formats::{Curve, CurveContinuity, CurveKey, CurveLoopType, CurveTangent, hermite};
pub use color::Color;
pub use frustum::BoundingFrustum;
pub use glam::{
    self, Mat4 as Matrix, Quat as Quaternion, Vec2 as Vector2, Vec3 as Vector3, Vec4 as Vector4,
    vec2, vec3, vec4,
};
pub use interpolate::{barycentric, catmull_rom, smooth_step, wrap_angle};
pub use plane::{Plane, PlaneIntersectionType};
pub use ray::Ray;
pub use rectangle::{Point, Rectangle};
pub use stored::Stored;
