//! The cameras in a model.

use std::sync::Arc;

use cna_formats::tags;
use cna_graphics::Matrices;
use cna_math::{Matrix, Stored, matrix};

/// How a camera projects.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Lens {
    /// Things shrink with distance.
    Perspective {
        /// The vertical field of view, in radians.
        field_of_view: f32,
    },
    /// They do not.
    Orthographic {
        /// The height of the view.
        height: f32,
    },
}

/// A camera, which looks along its negative Z with Y up.
#[derive(Debug, Clone, PartialEq)]
pub struct Camera {
    /// Its name, or nothing.
    pub name: Arc<str>,
    /// From its space to the model's.
    pub transform: Matrix,
    /// How it projects.
    pub lens: Lens,
    /// The width over the height that it was made for, if the file says.
    pub aspect_ratio: Option<f32>,
    /// The distance to its near plane.
    pub near: f32,
    /// The distance to its far plane, if it has one.
    pub far: Option<f32>,
}

impl Camera {
    pub(super) fn from_tag(tag: tags::Camera) -> Self {
        let given = |number: f32| (number > 0.0).then_some(number);
        Self {
            name: tag.name.into(),
            transform: Matrix::from_record(tag.transform),
            lens: match given(tag.field_of_view) {
                Some(field_of_view) => Lens::Perspective { field_of_view },
                None => Lens::Orthographic { height: tag.height },
            },
            aspect_ratio: given(tag.aspect_ratio),
            near: tag.near,
            far: given(tag.far),
        }
    }

    /// Its view, without any scale, and its projection onto a viewport of this shape.
    pub fn matrices(&self, aspect_ratio: f32) -> Matrices {
        let Matrix { y_axis, z_axis, w_axis, .. } = self.transform;
        let view =
            matrix::world(w_axis.truncate(), -z_axis.truncate(), y_axis.truncate()).inverse();
        let projection = match (self.lens, self.far) {
            (Lens::Perspective { field_of_view }, Some(far)) => {
                matrix::perspective_field_of_view(field_of_view, aspect_ratio, self.near, far)
            }
            (Lens::Perspective { field_of_view }, None) => {
                matrix::perspective_infinite(field_of_view, aspect_ratio, self.near)
            }
            (Lens::Orthographic { height }, far) => {
                // A parallel view cannot reach to infinity.
                let far = far.unwrap_or(self.near + 1000.0 * height);
                matrix::orthographic(height * aspect_ratio, height, self.near, far)
            }
        };
        Matrices { world: Matrix::IDENTITY, view, projection }
    }
}
