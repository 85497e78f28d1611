//! A camera that circles what it looks at.

use std::f32::consts::FRAC_PI_4;

use cna::graphics::Matrices;
use cna::{BoundingSphere, Matrix, Vector3, matrix};

/// Where a camera is around a thing. The default shows all of it from the front, the right and
/// above.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Orbit {
    /// Radians about the vertical, from +Z towards +X.
    pub yaw: f32,
    /// Radians above the horizon.
    pub pitch: f32,
    /// Its distance, where 1 just shows everything.
    pub distance: f32,
}

impl Default for Orbit {
    fn default() -> Self {
        Self { yaw: 0.588, pitch: 0.394, distance: 1.0 }
    }
}

impl Orbit {
    /// The view and projection that show `bounds`.
    pub fn matrices(&self, bounds: BoundingSphere, aspect_ratio: f32) -> Matrices {
        let radius = if bounds.radius > 0.0 { bounds.radius } else { 1.0 };
        let narrower = ((FRAC_PI_4 / 2.0).tan() * aspect_ratio.min(1.0)).atan();
        let distance = self.distance * radius / narrower.sin();
        let turn = matrix::from_yaw_pitch_roll(self.yaw, -self.pitch, 0.0);
        let eye = bounds.center + turn.transform_vector3(Vector3::Z) * distance;
        // An animation may reach past the bounds.
        let (near, far) = ((distance - 2.0 * radius).max(distance / 50.0), distance + 4.0 * radius);
        Matrices {
            world: Matrix::IDENTITY,
            view: matrix::look_at(eye, bounds.center, turn.transform_vector3(Vector3::Y)),
            projection: matrix::perspective_field_of_view(FRAC_PI_4, aspect_ratio, near, far),
        }
    }
}
