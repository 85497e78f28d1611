//! The effects of a model's parts.

use std::ops::DerefMut;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::*;

/// What a part of a model is drawn with.
#[derive(Debug, Clone)]
#[allow(missing_docs, reason = "each variant is named for its effect")]
pub enum Material {
    Basic(BasicEffect),
    AlphaTest(AlphaTestEffect),
    DualTexture(DualTextureEffect),
    EnvironmentMap(EnvironmentMapEffect),
    Skinned(SkinnedEffect),
    Custom(Effect),
    Shader(ShaderEffect),
}

impl Material {
    fn effect(&self) -> &dyn AnyEffect {
        match self {
            Self::Basic(it) => it,
            Self::AlphaTest(it) => it,
            Self::DualTexture(it) => it,
            Self::EnvironmentMap(it) => it,
            Self::Skinned(it) => it,
            Self::Custom(it) => it,
            Self::Shader(it) => it,
        }
    }

    /// The matrices and the fog of a stock effect.
    pub fn scene_mut(&mut self) -> Option<(&mut Matrices, &mut Option<Fog>)> {
        match self {
            Self::Basic(BasicEffect { matrices, fog, .. })
            | Self::AlphaTest(AlphaTestEffect { matrices, fog, .. })
            | Self::DualTexture(DualTextureEffect { matrices, fog, .. })
            | Self::EnvironmentMap(EnvironmentMapEffect { matrices, fog, .. })
            | Self::Skinned(SkinnedEffect { matrices, fog, .. }) => Some((matrices, fog)),
            Self::Custom(_) | Self::Shader(_) => None,
        }
    }

    /// Sets a stock effect's matrices. Another effect must have one or more of the parameters
    /// `World`, `View`, `Projection`, `WorldView`, `ViewProjection`, `WorldViewProjection`,
    /// `WorldInverseTranspose` and `ViewInverse`, by name or by semantic, and gets those.
    pub fn set_matrices(&mut self, matrices: Matrices) -> Result<()> {
        if let Some((own, _)) = self.scene_mut() {
            *own = matrices;
            return Ok(());
        }
        let mut is_placed = false;
        for (name, value) in matrices.conventional() {
            match self {
                Self::Custom(effect) => {
                    let compiled = effect.reflect();
                    let all = || compiled.parameters.iter().map(|it| &it.declaration);
                    let by_semantic = || all().find(|it| it.semantic.eq_ignore_ascii_case(name));
                    let Some(found) = all().find(|it| it.name == name).or_else(by_semantic) else {
                        continue;
                    };
                    effect.set(&found.name, value)?;
                }
                Self::Shader(effect) if effect.uniform_names().any(|it| it == name) => {
                    effect.set(name, value)?
                }
                _ => continue,
            }
            is_placed = true;
        }
        is_placed
            .then_some(())
            .ok_or_else(|| GraphicsError::not_in_effect("parameter", "WorldViewProjection"))
    }

    /// Lights a stock effect that can be lit, and says whether this is one.
    pub fn set_lights(&mut self, lights: Lights) -> bool {
        match self {
            Self::Basic(it) => it.lights = Some(lights),
            Self::EnvironmentMap(it) => it.lights = lights,
            Self::Skinned(it) => it.lights = lights,
            _ => return false,
        }
        true
    }
}

impl Matrices {
    /// The products that effects commonly ask for, under their usual names.
    pub fn conventional(&self) -> [(&'static str, cna_math::Matrix); 8] {
        let Self { world, view, projection } = *self;
        [
            ("World", world),
            ("View", view),
            ("Projection", projection),
            ("WorldView", view * world),
            ("ViewProjection", projection * view),
            ("WorldViewProjection", projection * view * world),
            ("WorldInverseTranspose", world.inverse().transpose()),
            ("ViewInverse", view.inverse()),
        ]
    }
}

impl AnyEffect for Material {
    fn pass_count(&self) -> usize {
        self.effect().pass_count()
    }

    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        self.effect().apply_pass(device, pass)
    }
}

/// A [`Material`] that parts share. Clones share it too.
#[derive(Debug, Clone)]
pub struct ModelEffect(Arc<Mutex<Material>>);

impl ModelEffect {
    /// The material, to read or change. Let go of it before drawing a mesh that has it.
    pub fn lock(&self) -> impl DerefMut<Target = Material> {
        self.0.lock()
    }
}

impl From<Material> for ModelEffect {
    fn from(material: Material) -> Self {
        Self(Arc::new(Mutex::new(material)))
    }
}
