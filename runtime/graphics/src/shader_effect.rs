//! Effects in the languages of today's GPUs.

use std::sync::Arc;

use bytemuck::Pod;

use crate::device::NativeProgram;
use crate::resource::Owned;
use crate::*;

/// A vertex and a fragment shader in WGSL, GLSL or SPIR-V, with values for them. A clone has
/// values of its own. Only a device with [`Capabilities::shader_effects`] has these.
///
/// The shaders' nth texture, in the order of bindings, is the device's texture `n`, and is read
/// with the device's sampler state `n`. See [`ShaderSource`] for the rest.
#[derive(Debug, Clone)]
pub struct ShaderEffect {
    program: Arc<NativeProgram>,
    uniforms: Vec<u8>,
    textures: Vec<Option<Texture>>,
}

impl ShaderEffect {
    /// Compiles the pair. Uniforms start as zeros.
    pub fn new(
        device: &GraphicsDevice,
        vertex: ShaderSource<'_>,
        fragment: ShaderSource<'_>,
    ) -> Result<Self> {
        let (id, interface) = device.lock().renderer.create_native_program(vertex, fragment)?;
        let (uniforms, textures) =
            (vec![0; interface.uniforms_len], vec![None; interface.textures.len()]);
        let program = Arc::new(NativeProgram { program: Owned::new(device, id), interface });
        SamplerSlot::Pixel(textures.len().saturating_sub(1)).index()?;
        Ok(Self { program, uniforms, textures })
    }

    /// The names of its uniforms.
    pub fn uniform_names(&self) -> impl Iterator<Item = &str> {
        self.program.interface.uniforms.iter().map(|it| it.name.as_str())
    }

    /// Sets a uniform to a value of just its size, laid out as the shader has it.
    pub fn set(&mut self, name: &str, value: impl Pod) -> Result<()> {
        let (value, mut is_found) = (bytemuck::bytes_of(&value), false);
        // Each stage may declare its own.
        for uniform in self.program.interface.uniforms.iter().filter(|it| it.name == name) {
            if uniform.bytes.len() != value.len() {
                let [declared, given] =
                    [uniform.bytes.len(), value.len()].map(|it| format!("{it} bytes"));
                return Err(GraphicsError::ParameterType { name: name.into(), declared, given });
            }
            self.uniforms[uniform.bytes.clone()].copy_from_slice(value);
            is_found = true;
        }
        is_found.then_some(()).ok_or_else(|| GraphicsError::not_in_effect("uniform", name))
    }

    /// Has a texture put in its slot whenever the effect is applied. `None` leaves that to the game.
    pub fn set_texture(&mut self, name: &str, texture: Option<&Texture>) -> Result<()> {
        let slot = self.program.interface.textures.iter().position(|it| it.0 == name);
        self.textures[slot.ok_or_else(|| GraphicsError::not_in_effect("texture", name))?] =
            texture.cloned();
        Ok(())
    }
}

impl AnyEffect for ShaderEffect {
    fn apply_pass(&self, device: &GraphicsDevice, pass: usize) -> Result<()> {
        self.program.program.owner.check(device)?;
        if pass > 0 {
            return Err(GraphicsError::not_in_effect("pass", pass));
        }
        for (slot, texture) in self.textures.iter().enumerate().filter(|it| it.1.is_some()) {
            device.set_texture(slot, texture.as_ref())?;
        }
        let state = &mut device.lock().state;
        state.native = Some(self.program.clone());
        state.native_uniforms.clone_from(&self.uniforms);
        Ok(())
    }
}
