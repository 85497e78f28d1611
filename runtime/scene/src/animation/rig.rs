//! What every instance of a model shares of its animation.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use cna_formats::tags::{Channel, MeshTag, ModelTag, Property};
use cna_graphics::ModelBone;
use cna_math::glam::Affine3A;
use cna_math::{Matrix, Stored, Vector3, Vector4};
use parking_lot::Mutex;

use super::clip::{Clip, Target, unit_rotation};
use crate::DamagedScene;
use crate::error::intact;

/// A model's bones, skins, morph weights and clips. It needs no device, and clones share it.
#[derive(Debug, Clone)]
pub struct Rig(pub(super) Arc<RigData>);

#[derive(Debug)]
pub(super) struct RigData {
    pub bone_names: Vec<String>,
    /// The bones, with parents first.
    pub nodes: Vec<Node>,
    /// The matrices of the bones that no clip moves, which need not be a scale, a turn and a shift.
    pub fixed: Vec<Affine3A>,
    /// The slots at rest.
    pub rest: Vec<Vector4>,
    /// How many slots belong to bones.
    pub bone_slots: usize,
    /// The bone and the inverse bind matrix of each joint of each skin.
    pub joints: Vec<(usize, Affine3A)>,
    pub skins: Vec<Range<usize>>,
    /// For each mesh, its weights among the slots' floats.
    pub weights: Vec<Range<usize>>,
    /// The name and the float of each morph target of each mesh.
    pub targets: Vec<(String, usize)>,
    pub clips: Vec<Clip>,
    /// The latest that hot reload has made of its asset, shared by every version. Those in between
    /// are so freed, even while a player that is not updated holds an old one.
    latest: OnceLock<Arc<Mutex<Weak<RigData>>>>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub bone: u32,
    pub parent: Option<u32>,
    pub local: Local,
}

/// Where a bone's place in its parent comes from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Local {
    /// Three slots from this one.
    Slots(u32),
    /// One of [`RigData::fixed`].
    Fixed(u32),
}

impl Rig {
    /// From a model's bones, its tag, and the bone and the tag of each of its meshes.
    pub fn new(
        bones: &[ModelBone],
        tag: &ModelTag,
        meshes: &[(Option<usize>, MeshTag)],
    ) -> Result<Self, DamagedScene> {
        let count = bones.len();
        let mut is_animated = vec![false; count];
        for Channel { bone, property, .. } in tag.clips.iter().flat_map(|it| &it.channels) {
            intact!(*bone < count, "a clip moves bone {bone} of {count}");
            is_animated[*bone] |= *property != Property::Weights;
        }
        let rest_lens = [tag.translations.len(), tag.rotations.len(), tag.scales.len()];
        intact!(
            !is_animated.contains(&true) || rest_lens == [count; 3],
            "the pose at rest is not one of {count} bones"
        );

        let (mut nodes, mut fixed, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        let mut first_slots = vec![0; count];
        for bone in parents_first(bones)? {
            let local = if is_animated[bone] {
                first_slots[bone] = rest.len();
                rest.extend([
                    Vector3::from_record(tag.translations[bone]).extend(0.0),
                    unit_rotation(bytemuck::cast(tag.rotations[bone])),
                    Vector3::from_record(tag.scales[bone]).extend(0.0),
                ]);
                Local::Slots(first_slots[bone] as u32)
            } else {
                fixed.push(Affine3A::from_mat4(bones[bone].transform));
                Local::Fixed(fixed.len() as u32 - 1)
            };
            nodes.push(Node {
                bone: bone as u32,
                parent: bones[bone].parent.map(|it| it as u32),
                local,
            });
        }

        let bone_slots = rest.len();
        let (mut weights, mut targets) = (Vec::new(), Vec::new());
        let mut morphed = HashMap::new();
        for (bone, mesh) in meshes {
            let floats = 4 * rest.len()..4 * rest.len() + mesh.weights.len();
            let slot = |it: &[f32]| [0, 1, 2, 3].map(|at| *it.get(at).unwrap_or(&0.0));
            rest.extend(mesh.weights.chunks(4).map(slot).map(Vector4::from_array));
            let names = mesh.target_names.iter().cloned().chain(std::iter::repeat(String::new()));
            targets.extend(names.zip(floats.clone()));
            if !floats.is_empty() {
                morphed.entry(*bone).or_insert(floats.clone());
            }
            weights.push(floats);
        }
        let target = |channel: &Channel| {
            let first = first_slots[channel.bone];
            let (first_slot, width) = match channel.property {
                Property::Translation => (first, 3),
                Property::Rotation => (first + 1, 4),
                Property::Scale => (first + 2, 3),
                Property::Weights => {
                    morphed.get(&Some(channel.bone)).map(|it| (it.start / 4, it.len()))?
                }
            };
            Some(Target { first_slot, width })
        };
        let clips = tag.clips.iter().map(|it| Clip::new(it, target)).collect::<Result<_, _>>()?;

        let (mut joints, mut skins) = (Vec::new(), Vec::new());
        for skin in &tag.skins {
            intact!(
                skin.bones.len() == skin.inverse_bind_matrices.len()
                    && skin.bones.iter().all(|&it| it < count),
                "a joint of the skin `{}` lacks its bone or its matrix",
                skin.name
            );
            let inverses = skin
                .inverse_bind_matrices
                .iter()
                .map(|&it| Affine3A::from_mat4(Matrix::from_record(it)));
            skins.push(joints.len()..joints.len() + skin.bones.len());
            joints.extend(skin.bones.iter().copied().zip(inverses));
        }
        let bone_names = bones.iter().map(|it| it.name.clone()).collect();

        Ok(Self(Arc::new(RigData {
            bone_names,
            nodes,
            fixed,
            rest,
            bone_slots,
            joints,
            skins,
            weights,
            targets,
            clips,
            latest: OnceLock::new(),
        })))
    }

    /// Its clips.
    pub fn clips(&self) -> &[Clip] {
        &self.0.clips
    }

    /// Has its players move to `newer` at their next update. For hot reload.
    #[doc(hidden)]
    pub fn hand_over(&self, newer: &Self) {
        let latest = newer.0.latest.get_or_init(|| self.0.latest.get_or_init(Arc::default).clone());
        *latest.lock() = Arc::downgrade(&newer.0);
    }

    /// What hot reload has put in its place.
    pub(super) fn successor(&self) -> Option<Self> {
        let latest = self.0.latest.get()?.lock().upgrade()?;
        (!Arc::ptr_eq(&latest, &self.0)).then_some(Self(latest))
    }

    /// Where a skin's joints are among a pose's.
    pub(crate) fn skin(&self, skin: usize) -> Option<Range<usize>> {
        self.0.skins.get(skin).cloned()
    }

    /// Where a mesh's weights are among a pose's floats.
    pub(crate) fn weights(&self, mesh: usize) -> Range<usize> {
        self.0.weights[mesh].clone()
    }
}

fn parents_first(bones: &[ModelBone]) -> Result<Vec<usize>, DamagedScene> {
    let (mut order, mut is_placed) = (Vec::new(), vec![false; bones.len()]);
    for bone in 0..bones.len() {
        let (start, mut next) = (order.len(), Some(bone));
        while let Some(bone) = next.filter(|&it| is_placed.get(it) != Some(&true)) {
            intact!(bone < bones.len() && order.len() < bones.len(), "the bones are not a tree");
            order.push(bone);
            next = bones[bone].parent;
        }
        order[start..].reverse();
        order[start..].iter().for_each(|&it| is_placed[it] = true);
    }
    Ok(order)
}
