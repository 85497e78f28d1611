//! Draws a scene: what is opaque in the file's order, and then what blends, from back to front.

use cna_graphics::*;
use cna_math::{Matrix, Vector3, Vector4};

use super::{Part, Scene};
use crate::animation::Pose;
use crate::pbr::Shading;
use crate::{AlphaMode, AnimationPlayer, Lighting, PbrMaterial};

/// Which parts of a scene are drawn. Where scenes overlap, draw the opaque parts of all first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Parts {
    /// Both kinds.
    #[default]
    All,
    /// Those that hide what is behind them, and masks.
    Opaque,
    /// The others.
    Blended,
}

/// Sets the parameters of a game's own effect for a part with these matrices.
pub type EffectSetup<'a> = &'a dyn Fn(&Effect, &Matrices) -> Result<()>;

/// How one instance differs from the others.
#[derive(Clone, Copy)]
pub struct DrawOptions<'a> {
    /// The [material variant](Scene::variant).
    pub variant: Option<usize>,
    /// What PBR materials' base colours are multiplied by. An alpha below 1 fades them.
    pub tint: Vector4,
    /// Which parts are drawn.
    pub parts: Parts,
    /// What is done for a custom effect in place of [`Material::set_matrices`].
    pub setup: Option<EffectSetup<'a>>,
}

impl Default for DrawOptions<'_> {
    fn default() -> Self {
        Self { variant: None, tint: Vector4::ONE, parts: Parts::All, setup: None }
    }
}

impl Scene {
    /// Draws it as posed by `player`, or with `None` at rest. It sets blending, depth and culling
    /// for itself, and puts the device's back afterwards.
    pub fn draw<'a>(
        &self,
        device: &GraphicsDevice,
        player: impl Into<Option<&'a AnimationPlayer>>,
        matrices: Matrices,
        lighting: &Lighting,
    ) -> Result<()> {
        self.draw_with(device, player, matrices, lighting, DrawOptions::default())
    }

    /// The same, with options.
    pub fn draw_with<'a>(
        &self,
        device: &GraphicsDevice,
        player: impl Into<Option<&'a AnimationPlayer>>,
        matrices: Matrices,
        lighting: &Lighting,
        options: DrawOptions<'_>,
    ) -> Result<()> {
        let (blend, depth, rasterizer) =
            (device.blend_state(), device.depth_stencil_state(), device.rasterizer_state());
        let pose = self.pose(player.into());
        let result =
            Painter { scene: self, device, pose, matrices, lighting, options, depth, rasterizer }
                .draw();
        device.set_blend_state(blend);
        device.set_depth_stencil_state(depth);
        device.set_rasterizer_state(rasterizer);
        result
    }
}

struct Painter<'a> {
    scene: &'a Scene,
    device: &'a GraphicsDevice,
    pose: &'a Pose,
    matrices: Matrices,
    lighting: &'a Lighting,
    options: DrawOptions<'a>,
    /// The game's states, whose stencil, scissor, bias and fill mode hold.
    depth: DepthStencilState,
    rasterizer: RasterizerState,
}

impl Painter<'_> {
    fn draw(&self) -> Result<()> {
        let (parts, mut blended) = (&self.scene.shared.parts, self.scene.shared.blended.lock());
        let to_camera = self.matrices.view * self.matrices.world;
        blended.clear();
        for (number, part) in parts.iter().enumerate() {
            match (self.blends(part), self.options.parts) {
                (false, Parts::All | Parts::Opaque) => self.draw_part(part, false)?,
                (true, Parts::All | Parts::Blended) => {
                    blended.push((
                        to_camera.transform_point3(part.carry(self.pose, part.middle()?)).z,
                        number,
                    ));
                }
                _ => {}
            }
        }
        blended.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        blended.iter().try_for_each(|it| self.draw_part(&parts[it.1], true))
    }

    fn material(&self, part: &Part) -> Option<&PbrMaterial> {
        let varied = self.options.variant.and_then(|it| part.variant_materials.get(it));
        part.material.map(|own| &self.scene.materials[*varied.unwrap_or(&own)])
    }

    fn blends(&self, part: &Part) -> bool {
        match (self.material(part), &part.geometry.effect) {
            (Some(material), _) => {
                material.alpha_mode == AlphaMode::Blend || self.options.tint.w < 1.0
            }
            (None, Some(effect)) => match *effect.lock() {
                Material::Basic(BasicEffect { alpha, .. })
                | Material::AlphaTest(AlphaTestEffect { alpha, .. })
                | Material::DualTexture(DualTextureEffect { alpha, .. })
                | Material::EnvironmentMap(EnvironmentMapEffect { alpha, .. })
                | Material::Skinned(SkinnedEffect { alpha, .. }) => alpha < 1.0,
                _ => false,
            },
            (None, None) => false,
        }
    }

    fn draw_part(&self, part: &Part, blends: bool) -> Result<()> {
        let (device, material) = (self.device, self.material(part));
        let placed = self.matrices.world * Matrix::from(part.bone_transform(self.pose));
        let is_mirrored = (placed.determinant() < 0.0) != part.is_built_mirrored;
        let (front, back) = match is_mirrored {
            false => (CullMode::CullClockwiseFace, CullMode::CullCounterClockwiseFace),
            true => (CullMode::CullCounterClockwiseFace, CullMode::CullClockwiseFace),
        };
        let has_faces = part.geometry.primitive_type == PrimitiveType::TriangleList;
        let culled: &[_] = match (has_faces && material.is_some_and(|it| it.double_sided), blends) {
            (false, _) => &[back],
            (true, false) => &[CullMode::None],
            // The far side of a convex shape then comes first.
            (true, true) => &[front, back],
        };
        // A stock effect's texture may have holes that its alpha does not tell of.
        let is_opaque = material.is_some() && !blends;
        device.set_blend_state(if is_opaque {
            BlendState::OPAQUE
        } else {
            BlendState::ALPHA_BLEND
        });
        device.set_depth_stencil_state(DepthStencilState {
            depth_buffer_enable: true,
            depth_buffer_write_enable: !blends,
            ..self.depth
        });
        let cull = |cull_mode| {
            device.set_rasterizer_state(RasterizerState { cull_mode, ..self.rasterizer })
        };

        let (mut matrices, mut bones, mut room) = (self.matrices, None, None);
        if part.palette.is_empty() {
            matrices.world = placed;
        } else {
            let room = room.insert([Matrix::ZERO; SkinnedEffect::MAX_BONES]);
            room.iter_mut()
                .zip(&part.palette)
                .for_each(|(it, &joint)| *it = self.pose.joints[joint].into());
            bones = Some(&room[..part.palette.len()]);
        }
        let middle = self.matrices.world.transform_point3(part.carry(self.pose, part.mesh_middle));
        let _morphed = part.morphed(self.pose)?;
        let Some(material) = material else {
            cull(back);
            return self.draw_with_own_effect(part, matrices, bones, middle);
        };
        let (lighting, vertices, tint) = (self.lighting, part.vertices, self.options.tint);
        Shading {
            matrices,
            lighting,
            material,
            vertices,
            bones,
            middle,
            tint,
            is_mirrored,
            has_faces,
        }
        .apply(device)?;
        culled.iter().try_for_each(|&it| {
            cull(it);
            part.geometry.draw(device)
        })
    }

    fn draw_with_own_effect(
        &self,
        part: &Part,
        matrices: Matrices,
        bones: Option<&[Matrix]>,
        middle: Vector3,
    ) -> Result<()> {
        let missing = || GraphicsError::State("a part of the model has no effect".into());
        let effect = &mut *part.geometry.effect.as_ref().ok_or_else(missing)?.lock();
        match (&*effect, self.options.setup) {
            (Material::Custom(effect), Some(setup)) => setup(effect, &matrices)?,
            _ => effect.set_matrices(matrices)?,
        }
        if let Some((_, fog)) = effect.scene_mut() {
            *fog = self.lighting.fog;
        }
        if part.vertices.normals {
            effect.set_lights(self.lighting.for_stock_effect(middle));
        }
        match (&mut *effect, bones) {
            (Material::Skinned(effect), Some(bones)) => {
                bones.clone_into(&mut effect.bone_transforms)
            }
            (Material::Custom(effect), Some(bones)) => effect.set("Bones", bones)?,
            _ => {}
        }
        // A PBR part may have left other states in the two slots that stock effects read.
        (0..2)
            .try_for_each(|slot| self.device.set_sampler_state(slot, SamplerState::LINEAR_WRAP))?;
        effect.draw(self.device, &mut || part.geometry.draw(self.device))
    }
}
