//! The cameras, lights and fog that stock effects share.

use cna_math::glam::{Affine3A, Mat3};
use cna_math::{Matrix, Vector3, Vector4, vec3};

use super::{Loaded, Name};
use crate::Result;

/// Where a model is, and how it is seen. Each starts as the identity.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Matrices {
    /// From the model to the world.
    pub world: Matrix,
    /// From the world to the camera.
    pub view: Matrix,
    /// From the camera to the screen.
    pub projection: Matrix,
}

/// Fog that thickens evenly with depth.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Fog {
    /// Its colour.
    pub color: Vector3,
    /// The distance in front of the camera at which it starts.
    pub start: f32,
    /// The distance at which it hides all.
    pub end: f32,
}

/// Light from far away.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DirectionalLight {
    /// Whether it shines.
    pub enabled: bool,
    /// The way that it travels, of length 1.
    pub direction: Vector3,
    /// Its colour on surfaces.
    pub diffuse_color: Vector3,
    /// Its colour in highlights.
    pub specular_color: Vector3,
}

/// The light in a scene.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lights {
    /// What reaches every surface.
    pub ambient_light_color: Vector3,
    /// The three lights.
    pub directional: [DirectionalLight; 3],
}

impl Lights {
    /// XNA's rig of a key, a fill and a back light, which `EnableDefaultLighting` sets.
    pub const DEFAULT_RIG: Self = {
        const fn light(direction: Vector3, color: Vector3, glints: bool) -> DirectionalLight {
            let specular_color = if glints { color } else { Vector3::ZERO };
            DirectionalLight { enabled: true, direction, diffuse_color: color, specular_color }
        }
        Self {
            ambient_light_color: vec3(0.05333332, 0.09882354, 0.1819608),
            directional: [
                light(
                    vec3(-0.5265408, -0.5735765, -0.6275069),
                    vec3(1.0, 0.9607844, 0.8078432),
                    true,
                ),
                light(
                    vec3(0.7198464, 0.3420201, 0.6040227),
                    vec3(0.9647059, 0.7607844, 0.4078432),
                    false,
                ),
                light(
                    vec3(0.4545195, -0.7660444, 0.4545195),
                    vec3(0.3231373, 0.3607844, 0.3937255),
                    true,
                ),
            ],
        }
    };
}

/// One white light from above, without highlights.
impl Default for Lights {
    fn default() -> Self {
        let light = |enabled| DirectionalLight {
            enabled,
            direction: Vector3::NEG_Y,
            diffuse_color: Vector3::ONE,
            specular_color: Vector3::ZERO,
        };
        Self { ambient_light_color: Vector3::ZERO, directional: [true, false, false].map(light) }
    }
}

/// How a surface takes light.
pub(super) struct Finish {
    pub diffuse: Vector3,
    pub emissive: Vector3,
    pub specular: Vector3,
    pub specular_power: f32,
    pub alpha: f32,
    pub per_pixel: bool,
}

/// The shaders that some lights need, by the numbers of `Lights.fxh`.
#[derive(Default)]
pub(super) struct Lighting {
    pub vertex: usize,
    per_pixel: bool,
    highlights: bool,
}

impl Lighting {
    pub fn pixel(&self, textured: bool, fog: Option<Fog>) -> usize {
        let switches = [textured, self.per_pixel, self.highlights, fog.is_some()];
        switches.into_iter().fold(0, |index, is_on| 2 * index + usize::from(is_on))
    }
}

impl Loaded {
    /// Sets what `Common.fxh` declares.
    pub(super) fn set_scene(
        &mut self,
        matrices: &Matrices,
        fog: Option<Fog>,
        color: Vector3,
        alpha: f32,
    ) -> Result<()> {
        let to_camera = matrices.view * matrices.world;
        self.set(Name::WorldViewProjection, matrices.projection * to_camera)?;
        self.set(Name::Diffuse, (color * alpha).extend(alpha))?;
        if let Some(Fog { color, start, end }) = fog {
            let beyond_start = -to_camera.row(2) - Vector4::W * start;
            self.set(
                Name::FogPlane,
                if start == end { Vector4::W } else { beyond_start / (end - start) },
            )?;
            self.set(Name::FogColor, color)?;
        }
        Ok(())
    }

    /// Sets what `Lights.fxh` declares.
    pub(super) fn set_lights(
        &mut self,
        matrices: &Matrices,
        lights: &Lights,
        finish: &Finish,
    ) -> Result<Lighting> {
        let Lights { ambient_light_color, directional } = *lights;
        let shining =
            |light: DirectionalLight, color| if light.enabled { color } else { Vector3::ZERO };
        let specular = directional.map(|it| shining(it, it.specular_color));
        let normals = Mat3::from_mat4(matrices.world).inverse().transpose();
        self.set(Name::World, matrices.world)?;
        self.set(Name::NormalToWorld, Matrix::from_mat3(normals))?;
        self.set(
            Name::Eye,
            Vector3::from(Affine3A::from_mat4(matrices.view).inverse().translation),
        )?;
        self.set(
            Name::Emissive,
            (finish.emissive + ambient_light_color * finish.diffuse) * finish.alpha,
        )?;
        self.set(Name::Specular, finish.specular)?;
        self.set(Name::SpecularPower, finish.specular_power)?;
        self.set(Name::ToLight, directional.map(|it| -it.direction))?;
        self.set(Name::LightDiffuse, directional.map(|it| shining(it, it.diffuse_color)))?;
        self.set(Name::LightSpecular, specular)?;
        let has_one = !directional[1].enabled && !directional[2].enabled;
        Ok(Lighting {
            vertex: if finish.per_pixel {
                2
            } else if has_one {
                1
            } else {
                3
            },
            per_pixel: finish.per_pixel,
            highlights: specular.iter().any(|it| *it * finish.specular != Vector3::ZERO),
        })
    }
}
