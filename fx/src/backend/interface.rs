//! Assigns registers to a shader's inputs and outputs.

use cna_formats::effect::*;

use super::code::mask_of;
use super::select::Selection;
use crate::ir::Op;

pub struct Interface {
    /// By the program's input; `None` if it is not read.
    pub inputs: Vec<Option<Register>>,
    pub outputs: Vec<Register>,
    pub ports: Vec<Port>,
}

/// The register that stands for a semantic by its kind, if this model has one.
fn fixed(files: &[RegisterFile], semantic: Semantic, model: Model) -> Option<Register> {
    let candidates = files.iter().flat_map(|file| (0..8).map(|index| file.at(index)));
    candidates.into_iter().find(|it| it.fixed_semantic(model) == Some(semantic))
}

impl Interface {
    pub fn new(selection: &Selection) -> Self {
        use RegisterFile::*;
        let (program, model) = (selection.program, selection.strategy.model);
        let mut it = Self {
            inputs: vec![None; program.inputs.len()],
            outputs: Vec::new(),
            ports: Vec::new(),
        };
        let mut is_read = vec![false; program.inputs.len()];
        for leaf in &selection.leaves {
            if let Op::Input(index, _) = program.graph[*leaf].op {
                is_read[usize::from(index)] = true;
            }
        }
        for (index, input) in program.inputs.iter().enumerate().filter(|it| is_read[it.0]) {
            let role = Role::Varying(input.semantic);
            let mask = match input.semantic.usage {
                Usage::PixelPosition => 3,
                Usage::Face => 15,
                _ if model.is_pixel() => (1 << input.values.len()) - 1,
                _ => 15,
            };
            // Two variables may have one semantic.
            if let Some(port) = it.ports.iter_mut().find(|it| it.role == role) {
                port.register.mask |= mask;
                it.inputs[index] = Some(port.register.register);
                continue;
            }
            let files: &[_] = if model.major == 3 { &[Misc] } else { &[Input, AddressOrTexture] };
            let numbered =
                Input
                    .at(it.ports.iter().filter(|it| it.register.register.file == Input).count()
                        as u16);
            let register = fixed(files, input.semantic, model).unwrap_or(numbered);
            it.inputs[index] = Some(register);
            it.ports.push(Port {
                register: Destination {
                    centroid: input.centroid && model.is_pixel(),
                    ..Destination::new(register, mask)
                },
                role,
            });
        }
        for ((output, lanes), index) in program.outputs.iter().zip(&selection.outputs).zip(0..) {
            let register = match (model.stage, model.major) {
                (Stage::Pixel, _) => fixed(&[ColorOut, DepthOut], output.semantic, model),
                (Stage::Vertex, 2) => {
                    fixed(&[RasterizerOut, ColorVarying, Output], output.semantic, model)
                }
                _ => None,
            };
            if register.is_none() {
                let mask = if output.semantic.usage == Usage::PSize { 15 } else { mask_of(lanes) };
                it.ports.push(Port {
                    register: Destination::new(Output.at(index), mask),
                    role: Role::Varying(output.semantic),
                });
            }
            it.outputs.push(register.unwrap_or(Output.at(index)));
        }
        it
    }
}
