//! What a shader takes from the stage before it and hands to the next.

use cna_formats::effect::{
    Destination, Opcode, Register, RegisterFile, Role, Semantic, Shader, TextureShape, Usage,
};

/// An input or output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Varying {
    /// What it carries.
    pub semantic: Semantic,
    /// Whether it is sampled at the centroid.
    pub centroid: bool,
    pub(crate) register: Register,
    /// The components that are declared and, of an output, written.
    pub(crate) mask: u8,
}

/// The inputs, outputs and samplers of a shader.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Signature {
    /// The inputs, in the order of their declarations.
    pub inputs: Vec<Varying>,
    /// The outputs that are written.
    pub outputs: Vec<Varying>,
    /// The register and shape of each sampler, in the order of their declarations.
    pub samplers: Vec<(u16, TextureShape)>,
}

impl Signature {
    /// Finds them.
    pub fn of(shader: &Shader) -> Self {
        let writers = shader.instructions.iter().filter(|it| it.opcode != Opcode::TexKill);
        let writes: Vec<_> =
            writers.filter_map(|it| it.destination).filter(|it| is_output(it.register)).collect();
        let written = |register: Register| {
            let reaches = |it: &&Destination| {
                it.register == register
                    || it.relative.is_some() && it.register.file == register.file
            };
            writes.iter().filter(reaches).fold(0, |mask, it| mask | it.mask)
        };
        let mut signature = Self::default();
        for port in &shader.interface {
            let Destination { register, mask, centroid, .. } = port.register;
            match port.role {
                Role::Sampler(shape) => signature.samplers.push((register.index, shape)),
                Role::Varying(semantic) if is_output(register) => {
                    signature.add_output(semantic, register, mask & written(register));
                }
                Role::Varying(semantic) => {
                    signature.inputs.push(Varying { semantic, centroid, register, mask });
                }
            }
        }
        for &Destination { register, .. } in &writes {
            if let Some(semantic) = register.fixed_semantic(shader.model)
                && signature.output(semantic).is_none()
            {
                signature.add_output(semantic, register, written(register));
            }
        }
        signature
    }

    /// The place of an output among [`outputs`](Self::outputs).
    pub fn output(&self, semantic: Semantic) -> Option<usize> {
        self.outputs.iter().position(|it| it.semantic == semantic)
    }

    fn add_output(&mut self, semantic: Semantic, register: Register, mask: u8) {
        if mask != 0 && self.output(semantic).is_none() {
            self.outputs.push(Varying { semantic, centroid: false, register, mask });
        }
    }
}

impl Varying {
    /// What a pixel shader reads in the components that the vertex shader does not write.
    pub fn unwritten(semantic: Semantic) -> [f32; 4] {
        match semantic {
            Semantic { usage: Usage::Color, index: 0 } => [1.0; 4],
            _ => [0.0, 0.0, 0.0, 1.0],
        }
    }
}

fn is_output(register: Register) -> bool {
    use RegisterFile::*;
    matches!(register.file, RasterizerOut | ColorVarying | Output | ColorOut | DepthOut)
}
