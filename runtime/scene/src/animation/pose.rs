//! Where everything of one instance is.

use cna_math::glam::{Affine3A, Mat3A, Vec3A, Vec4Swizzles};
use cna_math::{Vector4, vec4};

use super::clip::{Clip, unit_rotation};
use super::rig::{Local, Rig, RigData};

#[derive(Debug, Clone)]
pub(crate) struct Pose {
    slots: Vec<Vector4>,
    /// While clips are mixed, the weight that each slot has had.
    shares: Vec<f32>,
    /// From each bone's space to the model's.
    pub bones: Vec<Affine3A>,
    /// From the bind pose to the model's space, for each joint of each skin.
    pub joints: Vec<Affine3A>,
}

/// A clip, its time and its weight.
pub(super) type Sample<'a> = (&'a Clip, f32, f32);

impl Pose {
    pub fn at_rest(Rig(rig): &Rig) -> Self {
        let mut pose = Self {
            slots: rig.rest.clone(),
            shares: vec![0.0; rig.rest.len()],
            bones: vec![Affine3A::IDENTITY; rig.nodes.len()],
            joints: vec![Affine3A::IDENTITY; rig.joints.len()],
        };
        pose.compose(rig);
        pose
    }

    /// Whether it has all that is looked up in `other`.
    pub fn fits(&self, other: &Self) -> bool {
        let lens = |it: &Self| (it.slots.len(), it.bones.len(), it.joints.len());
        lens(self) == lens(other)
    }

    /// The slots' floats, among which are the morph weights.
    pub fn floats(&self) -> &[f32] {
        bytemuck::cast_slice(&self.slots)
    }

    pub(super) fn floats_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.slots)
    }

    /// Gives each slot the weighted mean of the clips that move it. Its value at rest makes up a
    /// total weight of less than 1.
    pub(super) fn sample<'a>(
        &mut self,
        rig: &RigData,
        samples: impl Iterator<Item = Sample<'a>> + Clone,
    ) {
        let (slots, shares) = (&mut self.slots[..], &mut self.shares[..]);
        slots.copy_from_slice(&rig.rest);
        let mut heard = samples.filter(|it| it.2 > 0.0);
        let all = heard.clone();
        match (heard.next(), heard.next()) {
            (None, _) => return,
            (Some((clip, time, 1.0..)), None) => {
                return clip.sample(time, |slot, value| slots[slot] = value);
            }
            _ => shares.fill(0.0),
        }
        let mut mix = |slot: usize, value: Vector4, amount: f32| {
            let held = slots[slot];
            slots[slot] = if slot < rig.bone_slots && slot % 3 == 1 {
                unit_rotation(held.lerp(value * 1f32.copysign(held.dot(value)), amount))
            } else {
                held.lerp(value, amount)
            };
        };
        for (clip, time, weight) in all {
            clip.sample(time, |slot, value| {
                shares[slot] += weight;
                mix(slot, value, weight / shares[slot]);
            });
        }
        for (slot, &share) in shares.iter().enumerate().filter(|it| 0.0 < *it.1 && *it.1 < 1.0) {
            mix(slot, rig.rest[slot], 1.0 - share);
        }
    }

    /// Works out the matrices from the slots.
    pub(super) fn compose(&mut self, rig: &RigData) {
        let (slots, bones) = (&self.slots[..], &mut self.bones[..]);
        for node in &rig.nodes {
            let local = match node.local {
                Local::Fixed(index) => rig.fixed[index as usize],
                Local::Slots(first) => {
                    let parts = &slots[first as usize..][..3];
                    transform(parts[0], parts[1], parts[2])
                }
            };
            bones[node.bone as usize] = node.parent.map_or(local, |it| bones[it as usize] * local);
        }
        for (joint, (bone, inverse_bind)) in self.joints.iter_mut().zip(&rig.joints) {
            *joint = bones[*bone] * *inverse_bind;
        }
    }
}

/// `Affine3A::from_scale_rotation_translation`, which works a float at a time, on whole vectors.
#[inline]
fn transform(translation: Vector4, turn: Vector4, scale: Vector4) -> Affine3A {
    // An axis `e` turns to (2w² - 1) e + 2 (v·e) v + 2w v × e.
    let twice = turn + turn;
    let [x, y, z] = [
        turn * twice.x + turn.wzyx() * (vec4(1.0, 1.0, -1.0, 0.0) * twice.w) - Vector4::X,
        turn * twice.y + turn.zwxy() * (vec4(-1.0, 1.0, 1.0, 0.0) * twice.w) - Vector4::Y,
        turn * twice.z + turn.yxwz() * (vec4(1.0, -1.0, 1.0, 0.0) * twice.w) - Vector4::Z,
    ];
    let [x, y, z, translation] =
        [x * scale.x, y * scale.y, z * scale.z, translation].map(Vec3A::from_vec4);
    Affine3A { matrix3: Mat3A::from_cols(x, y, z), translation }
}
