//! The clips that one instance of a model is playing.

use cna_math::Matrix;

use super::{Clip, Pose, Rig};
use crate::error::find;
use crate::{NameOrIndex, NotInScene};

/// One clip as it plays.
#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    /// Seconds into the clip.
    pub time: f32,
    /// What time is multiplied by. Zero pauses it, and less plays it backwards.
    pub speed: f32,
    /// Whether it starts again at its end, as it does at first, or stays there.
    pub looping: bool,
    clip: usize,
    duration: f32,
    weight: f32,
    /// The weight that it is fading to, and the seconds until then.
    fade: Option<(f32, f32)>,
}

impl Track {
    /// Has it stay at its end.
    pub fn once(&mut self) -> &mut Self {
        self.looping = false;
        self
    }

    /// Its place among the scene's clips.
    pub fn clip(&self) -> usize {
        self.clip
    }

    /// How much of the pose is its.
    pub fn weight(&self) -> f32 {
        self.weight
    }

    /// Takes its weight evenly to `weight`. A track that fades to 0 is then stopped.
    pub fn fade_to(&mut self, weight: f32, seconds: f32) -> &mut Self {
        self.fade = Some((weight, seconds));
        self
    }

    /// Whether it does not loop and has reached the end that it plays towards.
    pub fn is_finished(&self) -> bool {
        !self.looping
            && if self.speed < 0.0 { self.time <= 0.0 } else { self.time >= self.duration }
    }

    fn goal(&self) -> f32 {
        self.fade.map_or(self.weight, |it| it.0)
    }

    /// Says whether it goes on.
    fn advance(&mut self, seconds: f32) -> bool {
        let time = self.time + seconds * self.speed;
        self.time = match time {
            _ if (0.0..=self.duration).contains(&time) => time,
            _ if self.looping && self.duration > 0.0 && time.is_finite() => {
                time.rem_euclid(self.duration)
            }
            0.0.. => self.duration,
            _ => 0.0,
        };
        match self.fade {
            Some((goal, left)) if seconds.abs() < left => {
                self.weight += (goal - self.weight) * (seconds.abs() / left);
                self.fade = Some((goal, left - seconds.abs()));
                true
            }
            Some((goal, _)) => {
                (self.weight, self.fade) = (goal, None);
                goal > 0.0
            }
            None => true,
        }
    }
}

/// Poses one instance of a model. What it is told shows after the next [`update`](Self::update),
/// which allocates nothing.
///
/// When its model is reloaded it goes on with the clips that have kept their names.
#[derive(Debug, Clone)]
pub struct AnimationPlayer {
    rig: Rig,
    tracks: Vec<Track>,
    /// The weights that the game has set, by their places among the rig's targets.
    held_weights: Vec<(usize, f32)>,
    pub(crate) pose: Pose,
}

impl AnimationPlayer {
    /// A player for a [`Scene`](crate::Scene), or its [`Rig`], at rest.
    pub fn new(scene: &Rig) -> Self {
        let tracks = Vec::with_capacity(scene.clips().len());
        Self { rig: scene.clone(), tracks, held_weights: Vec::new(), pose: Pose::at_rest(scene) }
    }

    /// Plays a clip from its start, and stops the others.
    pub fn play(&mut self, clip: impl NameOrIndex) -> Result<&mut Track, NotInScene> {
        let clip = self.find_clip(clip)?;
        self.stop();
        self.blend(clip, 1.0)
    }

    /// Fades a clip in and the others out. One that is playing keeps its time, and a fade to it
    /// that is under way goes on, so this may be called in every frame.
    pub fn cross_fade(
        &mut self,
        clip: impl NameOrIndex,
        seconds: f32,
    ) -> Result<&mut Track, NotInScene> {
        let clip = self.find_clip(clip)?;
        let chosen = self.start(clip);
        let goal = |track: &Track| f32::from(track.clip == clip);
        if self.tracks.iter().any(|it| it.goal() != goal(it)) {
            self.tracks.iter_mut().for_each(|it| it.fade = Some((goal(it), seconds)));
        }
        Ok(&mut self.tracks[chosen])
    }

    /// Sets a clip's weight, and starts it if it is not playing. Whatever several clips move gets
    /// their weighted mean, and the pose at rest makes up a total of less than 1.
    pub fn blend(&mut self, clip: impl NameOrIndex, weight: f32) -> Result<&mut Track, NotInScene> {
        let chosen = self.start(self.find_clip(clip)?);
        let track = &mut self.tracks[chosen];
        (track.weight, track.fade) = (weight, None);
        Ok(track)
    }

    /// Stops every clip.
    pub fn stop(&mut self) {
        self.tracks.clear();
    }

    /// Takes every clip to this time.
    pub fn seek(&mut self, seconds: f32) {
        self.tracks.iter_mut().for_each(|it| it.time = seconds);
    }

    /// The clips that are playing.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// A clip, if it is playing.
    pub fn track(&mut self, clip: impl NameOrIndex) -> Option<&mut Track> {
        let clip = NameOrIndex::position(clip, self.rig.clips().iter().map(Clip::name))?;
        self.tracks.iter_mut().find(|it| it.clip == clip)
    }

    /// Whether every clip that is not fading out [is finished](Track::is_finished).
    pub fn is_finished(&self) -> bool {
        self.tracks.iter().all(|it| it.goal() <= 0.0 || it.is_finished())
    }

    /// Holds a morph target at a weight, whatever the clips say, or with `None` lets go of it. All
    /// meshes' targets of one name move together.
    pub fn set_morph_weight(
        &mut self,
        target: impl NameOrIndex,
        weight: impl Into<Option<f32>>,
    ) -> Result<(), NotInScene> {
        let (first, targets) = (self.find_target(target)?, &self.rig.0.targets);
        let is_meant = |&it: &usize| {
            it == first || !targets[it].0.is_empty() && targets[it].0 == targets[first].0
        };
        self.held_weights.retain(|it| !is_meant(&it.0));
        if let Some(weight) = weight.into() {
            self.held_weights.extend((0..targets.len()).filter(is_meant).map(|it| (it, weight)));
        }
        Ok(())
    }

    /// The weight of a morph target in the pose.
    pub fn morph_weight(&self, target: impl NameOrIndex) -> Result<f32, NotInScene> {
        Ok(self.pose.floats()[self.rig.0.targets[self.find_target(target)?].1])
    }

    /// From a bone's space to the model's, in the pose: what a held sword is drawn with.
    pub fn bone_transform(&self, bone: impl NameOrIndex) -> Result<Matrix, NotInScene> {
        let bone = find("bone", bone, self.rig.0.bone_names.iter().map(String::as_str))?;
        Ok(self.pose.bones[bone].into())
    }

    /// The matrix of each joint of a skin in the pose.
    pub fn skin_transforms(&self, skin: usize) -> impl ExactSizeIterator<Item = Matrix> {
        self.pose.joints[self.rig.skin(skin).unwrap_or_default()].iter().map(|&it| it.into())
    }

    /// Lets time pass, and poses the model.
    pub fn update(&mut self, seconds: f32) {
        if let Some(newer) = self.rig.successor() {
            *self = self.moved_to(&newer);
        }
        self.tracks.retain_mut(|it| it.advance(seconds));
        let rig = &*self.rig.0;
        self.pose
            .sample(rig, self.tracks.iter().map(|it| (&rig.clips[it.clip], it.time, it.weight)));
        for &(target, weight) in &self.held_weights {
            self.pose.floats_mut()[rig.targets[target].1] = weight;
        }
        self.pose.compose(rig);
    }

    fn find_clip(&self, clip: impl NameOrIndex) -> Result<usize, NotInScene> {
        find("clip", clip, self.rig.clips().iter().map(Clip::name))
    }

    fn find_target(&self, target: impl NameOrIndex) -> Result<usize, NotInScene> {
        find("morph target", target, self.rig.0.targets.iter().map(|it| it.0.as_str()))
    }

    /// The place of a clip's track, which is added without weight if there is none.
    fn start(&mut self, clip: usize) -> usize {
        self.tracks.iter().position(|it| it.clip == clip).unwrap_or_else(|| {
            let duration = self.rig.clips()[clip].duration();
            self.tracks.push(Track {
                time: 0.0,
                speed: 1.0,
                looping: true,
                clip,
                duration,
                weight: 0.0,
                fade: None,
            });
            self.tracks.len() - 1
        })
    }

    #[cold]
    fn moved_to(&self, rig: &Rig) -> Self {
        let mut player = Self::new(rig);
        for track in &self.tracks {
            let name = self.rig.clips()[track.clip].name();
            // Clips need not have names, or different ones.
            let mut clips = std::iter::once(track.clip).chain(0..rig.clips().len());
            if let Some(clip) =
                clips.find(|&it| rig.clips().get(it).is_some_and(|it| it.name() == name))
            {
                let place = player.start(clip);
                player.tracks[place] =
                    Track { clip, duration: rig.clips()[clip].duration(), ..*track };
            }
        }
        for &(target, weight) in &self.held_weights {
            _ = match self.rig.0.targets[target].0.as_str() {
                "" => player.set_morph_weight(target, weight),
                name => player.set_morph_weight(name, weight),
            };
        }
        player
    }
}
