//! Takes. `ufbx` samples their Euler curves, pivots and layers into linear keys.

use cna_pipeline::Result;
use foldhash::HashMap;

use super::mesh::blend_channels;
use super::{explain, quat, vec3};
use crate::scene::Scene;
use crate::tags::{Channel, Clip, Interpolation, Property};

pub(super) fn add(
    loaded: &ufbx::Scene,
    stack: &ufbx::AnimStack,
    placed: &[Option<usize>],
    scene: &mut Scene,
) -> Result<()> {
    let options = ufbx::BakeOpts {
        temp_allocator: super::options().temp_allocator,
        result_allocator: super::options().result_allocator,
        trim_start_time: true,
        key_reduction_enabled: true,
        step_handling: ufbx::BakeStepHandling::IdenticalTime,
        ..Default::default()
    };
    let baked = ufbx::bake_anim(loaded, &stack.anim, options).map_err(|error| explain(&error))?;
    let mut channels = Vec::new();
    let mut add = |bone, property, times: Vec<f64>, values: Vec<f32>| {
        let times: Vec<_> = times.into_iter().map(|it| it as f32).collect();
        if !times.is_empty() {
            channels.push(Channel {
                bone,
                property,
                interpolation: Interpolation::Linear,
                times,
                values,
            });
        }
    };
    for node in &baked.nodes {
        let Some(bone) = placed[node.typed_id as usize] else {
            continue;
        };
        for (property, keys) in
            [(Property::Translation, &node.translation_keys), (Property::Scale, &node.scale_keys)]
        {
            let values = keys.iter().flat_map(|it| vec3(it.value).to_array());
            add(bone, property, keys.iter().map(|it| it.time).collect(), values.collect());
        }
        let keys = &node.rotation_keys;
        let values = keys.iter().flat_map(|it| quat(it.value).to_array());
        add(bone, Property::Rotation, keys.iter().map(|it| it.time).collect(), values.collect());
    }
    let percentages = baked.elements.iter().filter_map(|element| {
        let found =
            element.props.iter().find(|it| it.name == "DeformPercent" && !it.keys.is_empty())?;
        Some((element.element_id, &*found.keys))
    });
    let percentages: HashMap<_, _> = percentages.collect();
    for node in &loaded.nodes {
        let (Some(bone), Some(mesh)) = (placed[node.element.typed_id as usize], &node.mesh) else {
            continue;
        };
        let targets: Vec<_> = blend_channels(mesh)
            .map(|it| (percentages.get(&it.element.element_id), it.weight))
            .collect();
        let mut times: Vec<_> =
            targets.iter().filter_map(|it| it.0).flat_map(|it| *it).map(|it| it.time).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let weights_at = |&time: &f64| {
            targets.iter().map(move |(keys, rest)| {
                keys.map_or(*rest, |keys| ufbx::evaluate_baked_vec3(keys, time).x / 100.0) as f32
            })
        };
        let values = times.iter().flat_map(weights_at).collect();
        add(bone, Property::Weights, times, values);
    }
    // Exporters write a take whether or not anything moves.
    let moves = |channel: &Channel| {
        let mut keys = channel.values.chunks(channel.values.len() / channel.times.len());
        let first = keys.next();
        keys.any(|key| Some(key) != first)
    };
    if channels.iter().any(moves) || (!channels.is_empty() && !scene.skins.is_empty()) {
        let duration = if baked.playback_duration > 0.0 {
            baked.playback_duration
        } else {
            baked.key_time_max
        };
        scene.clips.push(Clip {
            name: stack.element.name.to_string(),
            duration: duration as f32,
            channels,
        });
    }
    Ok(())
}
