//! Animations, whose keys are kept exactly.

use cna_pipeline::Result;
use gltf::json::animation as json;
use gltf::json::validation::Checked::Valid;

use super::{Document, invalid, item};
use crate::scene::{Loss, Scene};
use crate::tags::{Channel, Clip, Interpolation, Property};

pub(super) fn read(document: &Document, scene: &mut Scene) -> Result<()> {
    for (index, animation) in document.root.animations.iter().enumerate() {
        let mut clip = Clip { name: animation.name.clone().unwrap_or_default(), ..Clip::default() };
        for (number, channel) in animation.channels.iter().enumerate() {
            let place = &format!("animations[{index}].channels[{number}]");
            let sampler = item(&animation.samplers, channel.sampler.value(), place, "samplers")?;
            let bone = channel.target.node.value();
            let mesh = item(&document.root.nodes, bone, place, "nodes")?.mesh;
            let (property, width, elements_a_value) = match channel.target.path {
                Valid(json::Property::Translation) => (Property::Translation, 3, 1),
                Valid(json::Property::Rotation) => (Property::Rotation, 4, 1),
                Valid(json::Property::Scale) => (Property::Scale, 3, 1),
                Valid(json::Property::MorphTargetWeights) => (
                    Property::Weights,
                    1,
                    mesh.map_or(0, |it| scene.meshes[it.value()].weights.len()),
                ),
                _ => (Property::Weights, 1, 0),
            };
            if elements_a_value == 0 {
                scene.losses.add(Loss::Ignored, "an animation of a property that its node lacks");
                continue;
            }
            let place = &format!("animations[{index}].samplers[{}]", channel.sampler.value());
            let (interpolation, values_a_key) = match sampler.interpolation {
                Valid(json::Interpolation::Linear) => (Interpolation::Linear, 1),
                Valid(json::Interpolation::Step) => (Interpolation::Step, 1),
                Valid(json::Interpolation::CubicSpline) => (Interpolation::Cubic, 3),
                _ => return Err(invalid(place, "has an unknown interpolation")),
            };
            let (times, _) = document.floats(sampler.input.value(), &[1], place, None)?;
            if let Some(key) = times.windows(2).position(|it| it[1] < it[0]) {
                let (before, after) = (times[key], times[key + 1]);
                let fault = format!(
                    "has times that go backwards, from {before} to {after} at key {}",
                    key + 1
                );
                return Err(invalid(place, fault));
            }
            let (values, _) = document.floats(sampler.output.value(), &[width], place, None)?;
            let (found, keys) = (values.len() / width, times.len());
            if keys == 0 || found != keys * values_a_key * elements_a_value {
                return Err(invalid(
                    place,
                    format!("has {found} outputs, which do not suit its {keys} times"),
                ));
            }
            clip.duration = clip.duration.max(times[keys - 1]);
            clip.channels.push(Channel { bone, property, interpolation, times, values });
        }
        scene.clips.push(clip);
    }
    Ok(())
}
