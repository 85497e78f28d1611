//! The stock effects. Each is plain settings, which it copies to the parameters of one of the
//! files in `effects/` when it is applied.

mod effects;
mod parts;

use std::sync::Arc;

pub use effects::{
    AlphaTestEffect, BasicEffect, DualTextureEffect, EnvironmentMapEffect, SkinnedEffect,
    SpriteEffect, WeightsPerVertex,
};
use parking_lot::Mutex;
pub use parts::{DirectionalLight, Fog, Lights, Matrices};

use crate::effect::Instance;
use crate::{Effect, EffectValue, GraphicsDevice, Result};

macro_rules! files {
    ($($name:ident)*) => {
        #[derive(Clone, Copy)]
        enum File { $($name),* }

        const BINARIES: &[&[u8]] =
            &[$(include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".fxb"))),*];
    };
}

files!(Basic AlphaTest DualTexture EnvironmentMap Skinned Sprite);

macro_rules! parameters {
    ($($name:ident)*) => {
        /// The parameters of all the files.
        #[derive(Clone, Copy)]
        enum Name { $($name),* }

        const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

parameters! {
    WorldViewProjection Diffuse FogPlane FogColor VertexVariant PixelVariant World NormalToWorld Eye
    Emissive Specular SpecularPower ToLight LightDiffuse LightSpecular Bones AlphaRange Reflectance
    Fresnel Gleam
}

/// One file on one device.
struct Loaded {
    instance: Instance,
    /// For each [`Name`], its place in the effect.
    parameters: Vec<usize>,
}

impl Loaded {
    fn set(&mut self, name: Name, value: impl EffectValue) -> Result<()> {
        self.instance.set_at(self.parameters[name as usize], value)
    }

    fn choose(&mut self, vertex: usize, pixel: usize) -> Result<()> {
        self.set(Name::VertexVariant, vertex as i32)?;
        self.set(Name::PixelVariant, pixel as i32)
    }
}

/// The files that a device has used.
#[derive(Default)]
pub(crate) struct StockEffects {
    files: [Mutex<Option<Loaded>>; BINARIES.len()],
    others: Mutex<Vec<(&'static [u8], Arc<Effect>)>>,
}

impl GraphicsDevice {
    /// The device's one copy of an effect that is built into the program, which is loaded when it
    /// is first asked for. Settings in the manner of [`BasicEffect`] apply themselves through it.
    pub fn shared_effect(&self, binary: &'static [u8]) -> Result<Arc<Effect>> {
        let mut loaded = self.0.stock.others.lock();
        if let Some((_, effect)) = loaded.iter().find(|it| std::ptr::eq(it.0, binary)) {
            return Ok(effect.clone());
        }
        let effect = Arc::new(Effect::new(self, binary)?);
        loaded.push((binary, effect.clone()));
        Ok(effect)
    }
}

impl File {
    fn apply(
        self,
        device: &GraphicsDevice,
        pass: usize,
        set: impl FnOnce(&mut Loaded) -> Result<()>,
    ) -> Result<()> {
        let mut slot = device.0.stock.files[self as usize].lock();
        let loaded = match &mut *slot {
            Some(loaded) => loaded,
            empty => {
                let instance = Effect::new(device, BINARIES[self as usize])?.into_instance();
                let find = |name: &&str| instance.parameter_index(name).unwrap_or(usize::MAX);
                empty.insert(Loaded { parameters: NAMES.iter().map(find).collect(), instance })
            }
        };
        set(loaded)?;
        loaded.instance.apply(device, pass)
    }
}
