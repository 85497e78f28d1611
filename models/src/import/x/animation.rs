//! Animation sets.

use foldhash::HashMap;

use super::{XError, XObject, matrix, mirrored};
use crate::scene::{Loss, Scene, Transform};
use crate::tags::{Channel, Clip, Interpolation, Property};

/// What Direct3D assumes of a file that does not say.
const TICKS_A_SECOND: f64 = 4800.0;

pub(super) fn read(
    objects: &[XObject],
    frames: &HashMap<&str, usize>,
    scene: &mut Scene,
) -> Result<(), XError> {
    let mut rate = TICKS_A_SECOND;
    for object in objects {
        if object.template == "animtickspersecond" {
            rate = object.fields().index(u32::MAX as usize)?.max(1) as f64;
        }
        if object.template != "animationset" {
            continue;
        }
        let mut clip = Clip { name: object.name.clone(), ..Clip::default() };
        for animation in object.children_of("animation") {
            let target = animation.children_of("").next().map_or("", |it| &it.name);
            let Some(&bone) = frames.get(target) else {
                scene
                    .losses
                    .add(Loss::Ignored, &format!("an animation of `{target}`, which is no frame"));
                continue;
            };
            for keys in animation.children_of("animationkey") {
                add_channels(keys, bone, rate, &mut clip, scene)?;
            }
        }
        scene.clips.push(clip);
    }
    Ok(())
}

fn add_channels(
    keys: &XObject,
    bone: usize,
    rate: f64,
    clip: &mut Clip,
    scene: &mut Scene,
) -> Result<(), XError> {
    let mut fields = keys.fields();
    let kind = fields.index(5)?;
    let width = [4, 3, 3, 16, 16][kind];
    let (mut times, mut values) = (Vec::<f32>::new(), Vec::new());
    for key in 0..fields.count(2 + width)? {
        let time = (f64::from(fields.floats(1)?[0]) / rate) as f32;
        if times.last().is_some_and(|&last| time < last) {
            return Err(keys.error(format!("has times that go backwards at key {key}")));
        }
        times.push(time);
        values.extend(fields.list(1)?);
        if values.len() != times.len() * width {
            return Err(keys.error(format!("needs {width} values in key {key}")));
        }
    }
    let Some(&last) = times.last() else {
        return Ok(());
    };
    clip.duration = clip.duration.max(last);
    let mut add = |property, values| {
        let (times, interpolation) = (times.clone(), Interpolation::Linear);
        clip.channels.push(Channel { bone, property, interpolation, times, values });
    };
    match kind {
        // The file has the inverse of each rotation, with W first.
        0 => add(
            Property::Rotation,
            values.as_chunks().0.iter().flat_map(|&[w, x, y, z]| [x, y, -z, w]).collect(),
        ),
        1 => add(Property::Scale, values),
        2 => add(Property::Translation, mirrored(values)),
        _ => {
            let poses: Vec<_> =
                values.chunks(16).map(|it| Transform::from_matrix(matrix(it))).collect();
            add(
                Property::Translation,
                poses.iter().flat_map(|it| it.translation.to_array()).collect(),
            );
            add(Property::Rotation, poses.iter().flat_map(|it| it.rotation.to_array()).collect());
            add(Property::Scale, poses.iter().flat_map(|it| it.scale.to_array()).collect());
            let sheared = poses.iter().filter(|it| it.shears()).count();
            scene.losses.count(Loss::Approximated, "a key that shears", sheared);
        }
    }
    Ok(())
}
