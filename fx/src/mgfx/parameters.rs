//! The parameters that a game sees.
//!
//! They are XNA's, used or not, and then the names that MonoGame's compiler gives to textures: that
//! of a sampler without a `Texture`, and `Sampler+Texture` for a texture's methods.

use cna_formats::effect::{self, CompiledEffect, Declaration, ParameterClass, ParameterKind};
use cna_formats::effect::{ParameterValue, StateId};
use cna_formats::mgfx::{Class, Kind, Parameter};

/// What a sampler's element is called as a texture.
pub fn element_name(sampler: &str, element: usize) -> String {
    if element == 0 { sampler.into() } else { format!("{sampler}[{element}]") }
}

pub fn list(effect: &CompiledEffect) -> Vec<Parameter> {
    let (mut all, mut samplers) = (Vec::new(), Vec::new());
    for effect::Parameter { declaration, value, .. } in &effect.parameters {
        match value {
            ParameterValue::Numbers(words) => all.push(convert(declaration, &mut &words[..])),
            ParameterValue::Textures => all.push(convert(declaration, &mut &[][..])),
            ParameterValue::Samplers(elements) => {
                let is_named = |states: &[effect::State]| {
                    let names_texture = |it: &effect::State| {
                        it.id == StateId::TEXTURE && it.value != effect::StateValue::Null
                    };
                    declaration.name.contains('+') || !states.iter().any(names_texture)
                };
                let named = elements.iter().enumerate().filter(|it| is_named(it.1));
                samplers.extend(named.map(|(element, _)| Parameter {
                    name: element_name(&declaration.name, element),
                    ..convert(&Declaration { elements: 0, ..declaration.clone() }, &mut &[][..])
                }));
            }
            // MonoGame refuses a whole effect that has a string.
            ParameterValue::Strings(_) | ParameterValue::Shaders(_) => {}
        }
    }
    all.append(&mut samplers);
    // A sampler names its texture with one byte.
    if all.len() > 256 {
        all.sort_by_key(|it| it.class != Class::Object);
    }
    all
}

/// Takes its default from the front of `words`.
fn convert(declaration: &Declaration, words: &mut &[u32]) -> Parameter {
    let class = match declaration.class {
        ParameterClass::Scalar => Class::Scalar,
        ParameterClass::Vector => Class::Vector,
        ParameterClass::MatrixRows | ParameterClass::MatrixColumns => Class::Matrix,
        ParameterClass::Object => Class::Object,
        ParameterClass::Struct => Class::Struct,
    };
    let kind = match declaration.kind {
        ParameterKind::Void => Kind::Void,
        ParameterKind::Bool => Kind::Bool,
        ParameterKind::Int => Kind::Int32,
        ParameterKind::Float => Kind::Single,
        ParameterKind::Texture3D | ParameterKind::Sampler3D => Kind::Texture3D,
        ParameterKind::TextureCube | ParameterKind::SamplerCube => Kind::TextureCube,
        _ => Kind::Texture2D,
    };
    let [rows, columns] = [declaration.rows, declaration.columns]
        .map(|it| if kind.is_number() { it as usize } else { 0 });
    let bare = Parameter {
        class,
        kind,
        name: String::new(),
        semantic: String::new(),
        rows: rows as u8,
        columns: columns as u8,
        elements: Vec::new(),
        members: Vec::new(),
        value: Vec::new(),
    };
    let mut element = || {
        let own = words.split_off(..rows * columns).unwrap_or_default();
        let by_column = (0..own.len()).map(|at| own[at % rows * columns + at / rows]);
        Parameter {
            value: by_column.map(|it| declaration.kind.decode(it).to_bits()).collect(),
            members: declaration.members.iter().map(|it| convert(it, words)).collect(),
            ..bare.clone()
        }
    };
    let unnamed = match declaration.elements {
        0 => element(),
        count => Parameter { elements: (0..count).map(|_| element()).collect(), ..bare },
    };
    Parameter { name: declaration.name.clone(), semantic: declaration.semantic.clone(), ..unnamed }
}
