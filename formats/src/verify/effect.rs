//! Checks an effect's format and its shaders.

use super::{Checker, Finding, Severity};
use crate::effect::{EffectError, Stage};
use crate::{Effect, EffectKind, Profile, Target, mgfx};

impl From<&EffectError> for Finding {
    fn from(error: &EffectError) -> Self {
        let code = match error {
            EffectError::Damaged { .. } => "damaged-file",
            EffectError::UnreadMgfx(error) if !error.is_unsupported() => "damaged-file",
            _ => "effect-format",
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
            (Target::MonoGame, EffectKind::Mgfx) => self.mgfx(&effect.bytecode),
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

    fn mgfx(&mut self, binary: &[u8]) {
        let effect = match mgfx::read(binary) {
            Ok(effect) => effect,
            Err(error) => return self.add((&EffectError::from(error)).into()),
        };
        let platform = self.header.platform;
        if platform.uses_opengl() != (effect.profile == mgfx::OPENGL) {
            let (profile, platform) = (effect.profile_name(), platform.title());
            self.refuse("effect-format", format_args!("an effect for {profile} on {platform}"));
        }
        let reads_texture =
            |it: &mgfx::Shader| it.stage == Stage::Vertex && !it.samplers.is_empty();
        if effect.profile == mgfx::OPENGL && effect.shaders.iter().any(reads_texture) {
            let message = "MonoGame's OpenGL runtime has no textures in vertex shaders";
            self.add(Finding::error("effect-monogame", message, "put the data in the vertices"));
        }
        if effect.version > mgfx::VERSION {
            let message =
                format!("MonoGame up to 3.8.4 cannot load MGFX version {}", effect.version);
            let finding =
                Finding::error("effect-format", message, "build it again from its source");
            self.add(Finding { severity: Severity::Warning, ..finding });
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
                Err(violation) if !violation.is_long_model_3() => {
                    self.over_profile(format_args!("Direct3D 9 refuses a shader: {violation}"))
                }
                _ => {}
            }
        }
    }
}
