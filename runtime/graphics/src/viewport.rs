//! The part of a render target that a scene is stretched over.

use cna_math::{Matrix, Rectangle, Vector3, vec3};

/// The part of a render target that a scene is stretched over.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Viewport {
    /// Its pixels.
    pub bounds: Rectangle,
    /// The depth of the near plane.
    pub min_depth: f32,
    /// The depth of the far plane.
    pub max_depth: f32,
}

impl From<Rectangle> for Viewport {
    fn from(bounds: Rectangle) -> Self {
        Self { bounds, min_depth: 0.0, max_depth: 1.0 }
    }
}

impl Viewport {
    /// Its width over its height; 0 if it is empty.
    pub fn aspect_ratio(&self) -> f32 {
        let size = self.bounds.size().to_vector2();
        if self.bounds.is_empty() { 0.0 } else { size.x / size.y }
    }

    /// The pixel and the depth at which `point` is drawn, under `projection * view * world`.
    pub fn project(&self, point: Vector3, transform: Matrix) -> Vector3 {
        let (scale, offset) = self.mapping();
        transform.project_point3(point) * scale + offset
    }

    /// The inverse of [`project`](Self::project).
    pub fn unproject(&self, pixel: Vector3, transform: Matrix) -> Vector3 {
        let (scale, offset) = self.mapping();
        transform.inverse().project_point3((pixel - offset) / scale)
    }

    fn mapping(&self) -> (Vector3, Vector3) {
        let half = self.bounds.size().to_vector2() / 2.0;
        let middle = self.bounds.location().to_vector2() + half;
        (vec3(half.x, -half.y, self.max_depth - self.min_depth), middle.extend(self.min_depth))
    }
}
