//! Checks an effect's format and its shaders.

use super::{Checker, Finding};
use crate::effect::{EffectError, Violation};
use crate::{Effect, EffectKind, Profile, Target};

impl From<&EffectError> for Finding {
    fn from(error: &EffectError) -> Self {
        let code = if matches!(error, EffectError::Damaged { .. }) {
            "damaged-file"
        } else {
            "effect-format"
        };
        Self::error(code, error.to_string(), "build it again from its source")
    }
}

impl Checker {
    pub(super) fn effect(&mut self, effect: &Effect) {
        match (self.target, effect.kind()) {
            (Target::Xna | Target::Fna, EffectKind::Xna) | (Target::Fna, EffectKind::Direct3D9) => {
                self.shaders(&effect.bytecode)
            }
            (Target::MonoGame, EffectKind::Mgfx) => {}
            (target, found) => {
                let expected =
                    if target == Target::MonoGame { EffectKind::Mgfx } else { EffectKind::Xna };
                self.refuse(
                    "effect-format",
                    format_args!("an effect in {found}; it needs {expected}"),
                );
            }
        }
    }

    fn shaders(&mut self, binary: &[u8]) {
        let effect = match crate::effect::read(binary) {
            Ok(effect) => effect,
            Err(error) => return self.add((&error).into()),
        };
        for shader in effect.shaders() {
            if shader.model.major > 2 && self.header.profile == Profile::Reach {
                self.over_profile(format_args!(
                    "a {} shader needs the hidef profile",
                    shader.model
                ));
            }
            match shader.validate() {
                // Devices of model 3 have far more slots than the least that they may have.
                Err(Violation::Limit { what: "instruction slots", .. })
                    if shader.model.major == 3 => {}
                Err(violation) => {
                    self.over_profile(format_args!("Direct3D 9 refuses a shader: {violation}"))
                }
                Ok(()) => {}
            }
        }
    }
}
