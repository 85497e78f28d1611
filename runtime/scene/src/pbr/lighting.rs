//! What a scene is lit by.

use std::f32::consts::{FRAC_PI_4, PI};

use cna_formats::tags::LightKind;
use cna_graphics::{DirectionalLight, Effect, Fog, Lights, Result};
use cna_math::{Matrix, Vector3, Vector4, vec3};

/// A light without size, as `KHR_lights_punctual` defines it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Light {
    /// Its shape.
    pub kind: LightKind,
    /// Where a point or a spot is.
    pub position: Vector3,
    /// The way that a directional light or a spot shines, of any length.
    pub direction: Vector3,
    /// Its linear colour.
    pub color: Vector3,
    /// Lux, or for a point or a spot candela. Under π lux, a matt surface shows its own colour.
    pub intensity: f32,
    /// How far a point or a spot reaches, if there is a limit.
    pub range: Option<f32>,
    /// The radians from a spot's axis at which it starts to fade.
    pub inner_cone_angle: f32,
    /// The radians at which it is dark.
    pub outer_cone_angle: f32,
}

impl Light {
    /// Light from far away.
    pub const fn directional(direction: Vector3, color: Vector3, intensity: f32) -> Self {
        Self {
            kind: LightKind::Directional,
            ..Self::spot(Vector3::ZERO, direction, color, intensity)
        }
    }

    /// Light from a point.
    pub const fn point(position: Vector3, color: Vector3, intensity: f32) -> Self {
        Self { kind: LightKind::Point, ..Self::spot(position, Vector3::NEG_Z, color, intensity) }
    }

    /// A cone of light that fades from its axis to 45°.
    pub const fn spot(
        position: Vector3,
        direction: Vector3,
        color: Vector3,
        intensity: f32,
    ) -> Self {
        Self {
            kind: LightKind::Spot,
            position,
            direction,
            color,
            intensity,
            range: None,
            inner_cone_angle: 0.0,
            outer_cone_angle: FRAC_PI_4,
        }
    }

    /// The light moved by `matrix`. As in glTF, a scale leaves its range and intensity alone.
    #[must_use]
    pub fn transform(self, matrix: Matrix) -> Self {
        let direction = matrix.transform_vector3(self.direction);
        Self { position: matrix.transform_point3(self.position), direction, ..self }
    }

    /// Its elements of `LightPlaces`, `LightColors` and `LightCones`.
    fn registers(&self) -> [Vector4; 3] {
        let against = -self.direction.normalize_or_zero();
        let color = (self.color * self.intensity).extend(self.range.map_or(0.0, |it| it.powi(-2)));
        let (inner, outer) = (self.inner_cone_angle.cos(), self.outer_cone_angle.cos());
        match self.kind {
            LightKind::Directional => [against.extend(0.0), color, Vector4::W],
            LightKind::Point => [self.position.extend(1.0), color, Vector4::W],
            LightKind::Spot => [
                self.position.extend(1.0),
                color,
                against.extend(-outer) / (inner - outer).max(0.001),
            ],
        }
    }

    /// The way that it travels at a place, and its colour there, were it not confined to a cone or
    /// a range.
    fn reaching(&self, place: Vector3) -> (Vector3, Vector3) {
        let (color, away) = (self.color * self.intensity, place - self.position);
        match self.kind {
            LightKind::Directional => (self.direction, color),
            _ => (away, color / away.length_squared().max(1e-6)),
        }
    }

    /// How much of that its cone and its range let through, as the shader works it out.
    fn confinement(&self, place: Vector3) -> f32 {
        let ([_, color, cone], toward) = (self.registers(), self.position - place);
        let in_range = (1.0 - (toward.length_squared() * color.w).powi(2)).clamp(0.0, 1.0);
        let in_cone = cone.dot(toward.normalize_or_zero().extend(1.0)).clamp(0.0, 1.0).powi(2);
        if self.kind == LightKind::Directional { 1.0 } else { in_range * in_cone }
    }
}

/// How light that is too bright for the screen is brought down.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ToneMap {
    /// Each channel is cut off at 1.
    #[default]
    None,
    /// Khronos's PBR Neutral, which keeps base colours and rolls highlights off to white.
    Neutral,
}

/// The light in a scene. Colours are linear. The default is a warm key light and a cool back light
/// under a grey sky.
#[derive(Debug, Clone, PartialEq)]
pub struct Lighting {
    /// Any number of lights. Each mesh gets the [`MAX_LIGHTS`](Self::MAX_LIGHTS) that are strongest
    /// at its middle.
    pub lights: Vec<Light>,
    /// What shines from all of the half of space towards +Y.
    pub sky_color: Vector3,
    /// What shines from the other half.
    pub ground_color: Vector3,
    /// What all light is multiplied by.
    pub exposure: f32,
    /// What is then done to it.
    pub tone_map: ToneMap,
    /// Fog, as the stock effects have it. Its colour is sRGB.
    pub fog: Option<Fog>,
    /// The lights of the parts that have stock effects. Without them, those get an approximation of
    /// the other fields.
    pub stock_lights: Option<Lights>,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            lights: vec![
                Light::directional(vec3(-0.224, -0.6, -0.768), vec3(1.0, 0.95, 0.85), 2.2),
                Light::directional(vec3(0.8, -0.36, 0.48), vec3(0.8, 0.9, 1.0), 0.6),
            ],
            sky_color: vec3(0.42, 0.46, 0.52),
            ground_color: vec3(0.16, 0.14, 0.12),
            ..Self::DARK
        }
    }
}

impl Lighting {
    /// The most lights on one mesh.
    pub const MAX_LIGHTS: usize = 8;

    /// No light at all.
    pub const DARK: Self = Self {
        lights: Vec::new(),
        sky_color: Vector3::ZERO,
        ground_color: Vector3::ZERO,
        exposure: 1.0,
        tone_map: ToneMap::None,
        fog: None,
        stock_lights: None,
    };

    /// The `N` lights that are strongest at a place.
    fn strongest<const N: usize>(&self, place: Vector3) -> impl Iterator<Item = &Light> {
        let mut kept: [(f32, Option<&Light>); N] = [(-1.0, None); N];
        for light in &self.lights {
            let strength = light.reaching(place).1.abs().max_element();
            let weakest = kept.iter_mut().min_by(|a, b| a.0.total_cmp(&b.0));
            if let Some(weakest) = weakest.filter(|it| it.0 < strength) {
                *weakest = (strength, Some(light));
            }
        }
        kept.into_iter().filter_map(|it| it.1)
    }

    /// Sets the PBR effect's parameters for something at `place`.
    pub(super) fn store(&self, effect: &Effect, place: Vector3) -> Result<()> {
        let (mut arrays, mut count) = ([[Vector4::ZERO; Self::MAX_LIGHTS]; 3], 0);
        for light in self.strongest::<{ Self::MAX_LIGHTS }>(place) {
            arrays.iter_mut().zip(light.registers()).for_each(|(array, it)| array[count] = it);
            count += 1;
        }
        for (name, array) in ["LightPlaces", "LightColors", "LightCones"].iter().zip(&arrays) {
            effect.set(name, &array[..count])?;
        }
        effect.set("LightCount", count as i32)?;
        effect.set("SkyColor", self.sky_color)?;
        effect.set("GroundColor", self.ground_color)?;
        effect.set("Exposure", self.exposure)?;
        effect.set("ToneMapped", self.tone_map == ToneMap::Neutral)?;
        effect.set("FogEnabled", self.fog.is_some())?;
        if let Some(Fog { color, start, end }) = self.fog {
            effect.set("FogColor", color)?;
            effect.set("FogStart", start)?;
            effect.set("FogEnd", end)?;
        }
        Ok(())
    }

    /// The lights of a stock effect at `place`.
    pub(crate) fn for_stock_effect(&self, place: Vector3) -> Lights {
        self.stock_lights.unwrap_or_else(|| {
            // Stock effects add sRGB colours, so each light gets the step that it makes in those.
            let shown =
                |linear: Vector3| (linear * self.exposure).max(Vector3::ZERO).powf(1.0 / 2.2);
            let ambient = self.sky_color.midpoint(self.ground_color);
            let mut lights = Lights { ambient_light_color: shown(ambient), ..Lights::default() };
            lights.directional[0].enabled = false;
            for (stock, light) in lights.directional.iter_mut().zip(self.strongest::<3>(place)) {
                let (direction, color) = light.reaching(place);
                let color = color * light.confinement(place);
                let (direction, color) =
                    (direction.normalize_or_zero(), shown(ambient + color / PI) - shown(ambient));
                *stock = DirectionalLight {
                    enabled: true,
                    direction,
                    diffuse_color: color,
                    specular_color: color,
                };
            }
            lights
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stock_effect_is_lit_only_within_a_lights_cone_and_range() {
        let brightness = |light: Light| {
            let lighting = Lighting { lights: vec![light], ..Lighting::DARK };
            lighting.for_stock_effect(Vector3::ZERO).directional[0].diffuse_color.x
        };
        let spot = |direction| Light::spot(Vector3::Y, direction, Vector3::ONE, 1.0);
        assert!(brightness(spot(Vector3::NEG_Y)) > 0.5);
        assert_eq!(brightness(spot(Vector3::Y)), 0.0);
        assert_eq!(brightness(Light { range: Some(0.9), ..spot(Vector3::NEG_Y) }), 0.0);
    }
}
