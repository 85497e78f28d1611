//! Shaders in WGSL, GLSL and SPIR-V: what they read, and where the renderer binds it.

use std::collections::BTreeMap;
use std::error::Error;
use std::ops::Range;

use cna_formats::TextureShape;
use cna_formats::effect::Stage;
use cna_render::{NativeInterface, NativeSource, NativeUniform, RenderError, Result};
use cna_translate::wgsl::texture_binding;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, ImageClass, ImageDimension, Module, ShaderStage, TypeInner};

use crate::commands::MAX_UNIFORM_BLOCKS;

const MAX_TEXTURES: usize = 16;
const MAX_BLOCK_LEN: usize = 1 << 16;

pub struct NativeProgram {
    pub vertex: Module,
    pub fragment: Module,
    /// Where each uniform block lies among the caller's bytes.
    pub blocks: Vec<Range<usize>>,
    /// A bit for each render target that is written.
    pub targets: u32,
    pub uniform_layout: u16,
}

/// What is bound at one number, in either stage or both.
#[derive(PartialEq)]
enum Resource {
    /// Its length and its members.
    Block(usize, Vec<NativeUniform>),
    Texture(String, TextureShape),
    Sampler,
}

fn refuse<T>(message: String) -> Result<T> {
    Err(RenderError::Shader(message))
}

/// An error with its causes, where naga's detail lies.
fn describe(error: &dyn Error) -> String {
    let causes = std::iter::successors(Some(error), |&it| it.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

pub fn parse_wgsl(text: &str) -> Result<Module> {
    naga::front::wgsl::parse_str(text).or_else(|error| refuse(error.emit_to_string(text)))
}

fn parse(source: NativeSource<'_>, stage: ShaderStage) -> Result<Module> {
    let (mut module, text) = match source {
        NativeSource::Wgsl(text) => (parse_wgsl(text)?, Some(text)),
        NativeSource::Glsl(text) => {
            let parsed = naga::front::glsl::Frontend::default().parse(&stage.into(), text);
            (parsed.or_else(|error| refuse(error.emit_to_string(text)))?, Some(text))
        }
        NativeSource::SpirV(bytes) => {
            // Clip space is XNA's in every language: y points up.
            let options =
                naga::front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
            let parsed = naga::front::spv::parse_u8_slice(bytes, &options);
            (parsed.or_else(|error| refuse(describe(&error)))?, None)
        }
    };
    if let Err(error) =
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module)
    {
        return refuse(text.map_or_else(|| describe(&error), |text| error.emit_to_string(text)));
    }
    module.entry_points.retain(|it| it.stage == stage);
    match module.entry_points.len() {
        1 => Ok(module),
        count => refuse(format!("it has {count} entry points of the stage {stage:?}, not one")),
    }
}

/// The locations in an argument or a result.
fn locations(
    module: &Module,
    ty: naga::Handle<naga::Type>,
    binding: &Option<naga::Binding>,
) -> Vec<u32> {
    match (binding, &module.types[ty].inner) {
        (Some(naga::Binding::Location { location, .. }), _) => vec![*location],
        (None, TypeInner::Struct { members, .. }) => {
            members.iter().flat_map(|it| locations(module, it.ty, &it.binding)).collect()
        }
        _ => Vec::new(),
    }
}

fn resource(module: &Module, variable: &naga::GlobalVariable) -> Result<Resource> {
    let name = variable.name.clone().unwrap_or_default();
    let len = |ty| module.types[ty].inner.size(module.to_ctx()) as usize;
    let shape = |dimension| match dimension {
        ImageDimension::D2 => Some(TextureShape::Flat),
        ImageDimension::D3 => Some(TextureShape::Volume),
        ImageDimension::Cube => Some(TextureShape::Cube),
        ImageDimension::D1 => None,
    };
    let floats = ImageClass::Sampled { kind: naga::ScalarKind::Float, multi: false };
    Ok(match (variable.space, &module.types[variable.ty].inner) {
        _ if variable.binding.as_ref().is_some_and(|it| it.group != 0) => {
            return refuse(format!("`{name}` is not in group or set 0"));
        }
        (AddressSpace::Uniform, TypeInner::Struct { members, span }) => {
            let uniform = |it: &naga::StructMember| NativeUniform {
                name: it.name.clone().unwrap_or_default(),
                bytes: it.offset as usize..it.offset as usize + len(it.ty),
            };
            Resource::Block(*span as usize, members.iter().map(uniform).collect())
        }
        (AddressSpace::Uniform, _) => {
            let len = len(variable.ty);
            Resource::Block(len, vec![NativeUniform { name, bytes: 0..len }])
        }
        (_, &TypeInner::Image { dim, arrayed: false, class })
            if class == floats
                && let Some(shape) = shape(dim) =>
        {
            Resource::Texture(name, shape)
        }
        (_, TypeInner::Sampler { comparison: false }) => Resource::Sampler,
        _ => {
            return refuse(format!(
                "`{name}` is not a uniform block, a sampler, or a 2D, 3D or cube texture of floats"
            ));
        }
    })
}

/// The resources of both stages by their numbers.
fn resources(modules: &[Module; 2]) -> Result<BTreeMap<u32, Resource>> {
    let mut resources = BTreeMap::new();
    for module in modules {
        for (_, variable) in module.global_variables.iter() {
            let Some(binding) = variable.binding.as_ref().map(|it| it.binding) else { continue };
            match (resources.get_mut(&binding), resource(module, variable)?) {
                (None, found) => _ = resources.insert(binding, found),
                (Some(Resource::Block(len, members)), Resource::Block(other_len, mut others)) => {
                    *len = other_len.max(*len);
                    others.retain(|it| !members.contains(it));
                    members.append(&mut others);
                }
                (Some(Resource::Texture(_, shape)), Resource::Texture(_, other))
                    if *shape == other => {}
                (Some(Resource::Sampler), Resource::Sampler) => {}
                _ => {
                    return refuse(format!(
                        "binding {binding} is declared as two different things"
                    ));
                }
            }
        }
    }
    Ok(resources)
}

impl NativeProgram {
    /// `uniform_layout` numbers the layout of blocks with the given lengths.
    pub fn new(
        vertex: NativeSource<'_>,
        fragment: NativeSource<'_>,
        uniform_layout: impl FnOnce(&[u64]) -> Result<u16>,
    ) -> Result<(Self, NativeInterface)> {
        let mut modules =
            [parse(vertex, ShaderStage::Vertex)?, parse(fragment, ShaderStage::Fragment)?];
        let (mut interface, mut blocks, mut samplers) = (NativeInterface::default(), Vec::new(), 0);
        let mut places = BTreeMap::new();
        for (number, resource) in resources(&modules)? {
            let (group, binding) = match resource {
                Resource::Block(len, members) => {
                    let start = interface.uniforms_len;
                    interface.uniforms_len += len.next_multiple_of(16);
                    interface.uniforms.extend(members.into_iter().map(|it| NativeUniform {
                        bytes: start + it.bytes.start..start + it.bytes.end,
                        ..it
                    }));
                    blocks.push(start..interface.uniforms_len);
                    (0, blocks.len() as u32 - 1)
                }
                Resource::Texture(name, shape) => {
                    interface.textures.push((name, shape));
                    (1, texture_binding(Stage::Pixel, interface.textures.len() - 1))
                }
                Resource::Sampler => {
                    samplers += 1;
                    (1, texture_binding(Stage::Pixel, samplers - 1) + 1)
                }
            };
            places.insert(number, naga::ResourceBinding { group, binding });
        }
        let longest = blocks.iter().map(Range::len).max().unwrap_or(0);
        for (what, found, most) in [
            ("uniform blocks", blocks.len(), MAX_UNIFORM_BLOCKS),
            ("bytes in a uniform block", longest, MAX_BLOCK_LEN),
            ("textures", interface.textures.len(), MAX_TEXTURES),
            ("samplers, which take the states of the textures", samplers, interface.textures.len()),
        ] {
            if found > most {
                return refuse(format!("it has {found} {what}, and can have {most}"));
            }
        }
        for (_, variable) in modules.iter_mut().flat_map(|it| it.global_variables.iter_mut()) {
            variable.binding = variable.binding.take().map(|it| places[&it.binding]);
        }

        let [vertex, fragment] = modules;
        let arguments = vertex.entry_points[0].function.arguments.iter();
        interface.inputs =
            arguments.flat_map(|it| locations(&vertex, it.ty, &it.binding)).collect();
        interface.inputs.sort_unstable();
        let result = fragment.entry_points[0].function.result.iter();
        let targets = result.flat_map(|it| locations(&fragment, it.ty, &it.binding));
        let targets = targets.fold(0, |mask, it| mask | 1u32.unbounded_shl(it));
        let lens: Vec<_> = blocks.iter().map(|it| it.len() as u64).collect();
        let uniform_layout = uniform_layout(&lens)?;
        Ok((Self { vertex, fragment, blocks, targets, uniform_layout }, interface))
    }
}
