//! A model with all that its tags add to it.

mod camera;
mod draw;
mod load;
mod morph;
mod part;
mod vertices;

use std::ops::Deref;
use std::sync::Arc;

pub use camera::{Camera, Lens};
use cna_graphics::{Model, Result};
use cna_math::{BoundingBox, BoundingSphere, Matrix, Vector3};
pub use draw::{DrawOptions, EffectSetup, Parts};
use parking_lot::Mutex;
use part::Part;

use crate::animation::Pose;
use crate::error::find;
use crate::{AnimationPlayer, Light, NameOrIndex, NotInScene, PbrMaterial, Rig};

/// A model with its clips, skins, morph targets, PBR materials, cameras and lights. Any number of
/// instances share one, each with an [`AnimationPlayer`] of its own.
///
/// A clone has materials of its own, to change, and shares everything else.
#[derive(Debug, Clone)]
pub struct Scene {
    shared: Arc<Shared>,
    materials: Vec<PbrMaterial>,
}

#[derive(Debug)]
struct Shared {
    model: Model,
    rig: Rig,
    rest: Pose,
    parts: Vec<Part>,
    variants: Vec<String>,
    /// Each with its bone, and in that bone's space.
    cameras: Vec<(usize, Camera)>,
    lights: Vec<(usize, Light)>,
    /// Room for the depth and the number of each part that blends.
    blended: Mutex<Vec<(f32, usize)>>,
}

/// A scene has its rig's [`clips`](Rig::clips).
impl Deref for Scene {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.shared.rig
    }
}

impl Scene {
    /// XNA's view of it, with its bones at rest and its stock or custom effects.
    pub fn model(&self) -> &Model {
        &self.shared.model
    }

    /// Its PBR materials.
    pub fn materials(&self) -> &[PbrMaterial] {
        &self.materials
    }

    /// The same, to change.
    pub fn materials_mut(&mut self) -> &mut [PbrMaterial] {
        &mut self.materials
    }

    /// The names of its material variants.
    pub fn variants(&self) -> &[String] {
        &self.shared.variants
    }

    /// The number of a variant, for [`DrawOptions`].
    pub fn variant(&self, variant: impl NameOrIndex) -> Result<usize, NotInScene> {
        find("variant", variant, self.variants().iter().map(String::as_str))
    }

    /// The names of its cameras.
    pub fn camera_names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.shared.cameras.iter().map(|it| &*it.1.name)
    }

    /// One of its cameras, in the model's space, as posed by `player` or at rest.
    pub fn camera<'a>(
        &self,
        camera: impl NameOrIndex,
        player: impl Into<Option<&'a AnimationPlayer>>,
    ) -> Result<Camera, NotInScene> {
        let (bone, camera) = &self.shared.cameras[find("camera", camera, self.camera_names())?];
        let transform = Matrix::from(self.pose(player.into()).bones[*bone]) * camera.transform;
        Ok(Camera { transform, ..camera.clone() })
    }

    /// Its lights, in the model's space, as posed by `player` or at rest. They shine only once they
    /// are put in a [`Lighting`](crate::Lighting).
    pub fn lights<'a>(
        &'a self,
        player: impl Into<Option<&'a AnimationPlayer>>,
    ) -> impl ExactSizeIterator<Item = Light> {
        let pose = self.pose(player.into());
        self.shared.lights.iter().map(|(bone, light)| light.transform(pose.bones[*bone].into()))
    }

    /// Where each of its vertices is in the model's space, as posed by `player` or at rest. This
    /// reads them back from the device, so it is not for every frame.
    pub fn positions<'a>(
        &self,
        player: impl Into<Option<&'a AnimationPlayer>>,
    ) -> Result<Vec<Vector3>> {
        let (pose, mut positions) = (self.pose(player.into()), Vec::new());
        for part in &self.shared.parts {
            part.add_positions(pose, &mut positions)?;
        }
        Ok(positions)
    }

    /// A sphere around its [`positions`](Self::positions), if it has any.
    pub fn bounding_sphere<'a>(
        &self,
        player: impl Into<Option<&'a AnimationPlayer>>,
    ) -> Result<Option<BoundingSphere>> {
        let mut points = self.positions(player)?;
        points.retain(|it| it.is_finite());
        Ok(BoundingBox::from_points(points.iter().copied()).map(|bounds| {
            let reach = points.iter().map(|it| it.distance(bounds.center())).fold(0.0, f32::max);
            BoundingSphere::new(bounds.center(), reach)
        }))
    }

    /// A player that was made for another model, and cannot pose this one, leaves it at rest.
    fn pose<'a>(&'a self, player: Option<&'a AnimationPlayer>) -> &'a Pose {
        let rest = &self.shared.rest;
        player.map(|it| &it.pose).filter(|it| it.fits(rest)).unwrap_or(rest)
    }
}
