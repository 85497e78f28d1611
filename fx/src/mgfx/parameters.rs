//! The parameters that a game sees.
//!
//! They are XNA's, used or not, and then the names that MonoGame's compiler gives to textures: that
//! of a sampler without a `Texture`, that of a `Texture` that is never declared, and
//! `Sampler+Texture` for a texture's methods.

use cna_formats::effect::{self, CompiledEffect, Declaration, ParameterClass, ParameterKind};
use cna_formats::effect::{ParameterValue, StateId};
use cna_formats::mgfx::{Class, Kind, Parameter};
use foldhash::HashSet;

/// What a sampler's element is called as a texture.
pub fn element_name(sampler: &str, element: usize) -> String {
    if element == 0 { sampler.into() } else { format!("{sampler}[{element}]") }
}

pub fn list(effect: &CompiledEffect) -> Vec<Parameter> {
    let (mut all, mut names) = (Vec::new(), Vec::new());
    for effect::Parameter { declaration, value, .. } in &effect.parameters {
        match value {
            ParameterValue::Numbers(words) => all.push(convert(declaration, &mut &words[..])),
            ParameterValue::Textures => all.push(convert(declaration, &mut &[][..])),
            ParameterValue::Samplers(elements) => {
                for (element, states) in elements.iter().enumerate() {
                    let own = element_name(&declaration.name, element);
                    let mut textures = texture_names(states).peekable();
                    let has_own = own.contains('+') || textures.peek().is_none();
                    names.extend(textures.chain(has_own.then_some(own)));
                }
            }
            // MonoGame refuses a whole effect that has a string.
            ParameterValue::Strings(_) | ParameterValue::Shaders(_) => {}
        }
    }
    let passes = effect.techniques.iter().flat_map(|it| &it.passes);
    names.extend(passes.flat_map(|it| texture_names(&it.states)));
    let mut taken: HashSet<_> = all.iter().map(|it| it.name.clone()).collect();
    names.retain(|name| taken.insert(name.clone()));
    all.extend(
        names.into_iter().map(|name| Parameter { name, ..bare(Class::Object, Kind::Texture2D) }),
    );
    // A sampler names its texture with one byte.
    if all.len() > 256 {
        all.sort_by_key(|it| it.class != Class::Object);
    }
    all
}

fn texture_names(states: &[effect::State]) -> impl Iterator<Item = String> {
    states.iter().filter_map(|it| match (it.id, &it.value) {
        (StateId::TEXTURE, effect::StateValue::Parameter(name)) => Some(name.clone()),
        _ => None,
    })
}

fn bare(class: Class, kind: Kind) -> Parameter {
    let (name, semantic, elements, members, value) = Default::default();
    Parameter { class, kind, name, semantic, rows: 0, columns: 0, elements, members, value }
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
        ParameterKind::Texture3D => Kind::Texture3D,
        ParameterKind::TextureCube => Kind::TextureCube,
        _ => Kind::Texture2D,
    };
    let [rows, columns] = [declaration.rows, declaration.columns]
        .map(|it| if kind.is_number() { it as usize } else { 0 });
    let bare = Parameter { rows: rows as u8, columns: columns as u8, ..bare(class, kind) };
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
