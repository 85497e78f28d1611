//! Positions in space, as X3DAudio turns them into levels and pitch for two speakers.

use std::f32::consts::PI;

use glam::Vec3;

/// The one who hears. Coordinates are XNA's: right-handed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AudioListener {
    /// Where it is.
    pub position: Vec3,
    /// Where it faces.
    pub forward: Vec3,
    /// Where the top of its head points.
    pub up: Vec3,
    /// Units a second, used only for the Doppler effect.
    pub velocity: Vec3,
}

impl Default for AudioListener {
    fn default() -> Self {
        Self { position: Vec3::ZERO, forward: Vec3::NEG_Z, up: Vec3::Y, velocity: Vec3::ZERO }
    }
}

/// The thing that sounds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct AudioEmitter {
    /// Where it is.
    pub position: Vec3,
    /// Where it faces, which gives a cue its `OrientationAngle`.
    pub forward: Vec3,
    /// Units a second, used only for the Doppler effect.
    pub velocity: Vec3,
    /// Exaggerates that effect for this emitter. Zero turns it off.
    pub doppler_scale: f32,
}

impl Default for AudioEmitter {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            forward: Vec3::NEG_Z,
            velocity: Vec3::ZERO,
            doppler_scale: 1.0,
        }
    }
}

/// The scale of the game's world, which XNA keeps in statics of `SoundEffect`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Space {
    /// The distance within which a sound is at full volume. Twice as far is half as loud.
    pub distance_scale: f32,
    /// Exaggerates the Doppler effect. Zero turns it off.
    pub doppler_scale: f32,
    /// Units a second.
    pub speed_of_sound: f32,
}

impl Default for Space {
    fn default() -> Self {
        Self { distance_scale: 1.0, doppler_scale: 1.0, speed_of_sound: 343.5 }
    }
}

/// How an emitter is heard.
pub struct Placement {
    pub distance: f32,
    /// The left and right speakers' shares, which add up to one.
    pub shares: [f32; 2],
    pub doppler: f32,
    /// Degrees between the emitter's front and the listener.
    pub orientation: f32,
}

impl Placement {
    pub fn new(listener: &AudioListener, emitter: &AudioEmitter, space: &Space) -> Self {
        let offset = emitter.position - listener.position;
        let forward = listener.forward.normalize_or_zero();
        let right = forward.cross(listener.up).normalize_or_zero();
        let to_listener = -offset.normalize_or_zero();
        let scale = emitter.doppler_scale * space.doppler_scale;
        let closing =
            |velocity: Vec3| (space.speed_of_sound - scale * velocity.dot(to_listener)).max(0.0);
        let doppler = closing(listener.velocity) / closing(emitter.velocity);
        let facing = to_listener.dot(emitter.forward.normalize_or_zero());
        Self {
            distance: offset.length(),
            shares: shares(offset.dot(right).atan2(offset.dot(forward))),
            doppler: if doppler.is_nan() { 1.0 } else { doppler.clamp(0.5, 4.0) },
            orientation: facing.clamp(-1.0, 1.0).acos().to_degrees(),
        }
    }
}

/// The speakers' shares of a sound at `azimuth`, in radians clockwise from straight ahead.
pub fn shares(azimuth: f32) -> [f32; 2] {
    let side = if azimuth.is_finite() { azimuth.sin().asin() / PI } else { 0.0 };
    [0.5 - side, 0.5 + side]
}
