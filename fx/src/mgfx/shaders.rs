//! A shader's text, with the constant buffer, samplers and inputs that feed it.

use cna_formats::VertexElementUsage;
use cna_formats::effect::*;
use cna_formats::mgfx::{self, Kind, SamplerShape};
use cna_translate::Signature;
use cna_translate::glsl::{self, Linkage};

use super::parameters::element_name;
use super::{Converter, Pass, beyond_runtime, states};
use crate::diagnostic::{Code, Result, Span};

/// The slots that a fallback may take, likeliest to be free first. Phones have eight.
const SPARE_SLOTS: [u16; 15] = [7, 6, 5, 4, 3, 2, 1, 8, 9, 10, 11, 12, 13, 14, 15];

/// A translation, kept because many passes share a shader.
pub struct Text<'e> {
    shader: &'e Shader,
    linkage: Linkage,
    glsl: String,
}

/// The place of a value in a list, to which it is added if it is new.
fn intern<T: PartialEq>(all: &mut Vec<T>, value: T) -> usize {
    all.iter().position(|it| *it == value).unwrap_or_else(|| {
        all.push(value);
        all.len() - 1
    })
}

fn byte(number: usize, what: &str, span: Span) -> Result<u8> {
    let what = format_args!("has room for 256 {what} in an effect");
    number.try_into().map_err(|_| beyond_runtime(span, what, "split the effect"))
}

impl<'e> Converter<'_, 'e> {
    /// Gives the shader's number. `next` is the pixel shader that a vertex shader feeds.
    pub(super) fn shader(
        &mut self,
        shader: &'e Shader,
        next: Option<&Shader>,
        pass: Pass<'e>,
    ) -> Result<u32> {
        let (stage, signature) = (shader.model.stage, Signature::of(shader));
        let id =
            if stage == Stage::Vertex { StateId::VERTEX_SHADER } else { StateId::PIXEL_SHADER };
        let span = pass.span(id);
        self.module.spend(self.made.shaders.len() + self.texts.len(), span)?;
        if stage == Stage::Vertex && !signature.samplers.is_empty() {
            let instead = "put the data in the vertices, or in an array parameter";
            return Err(beyond_runtime(span, "has no textures in vertex shaders", instead));
        }
        let read = next.map(Signature::of).unwrap_or_default().inputs;
        let read = read.iter().map(|it| it.semantic);
        let is_missing = |it: &Semantic| {
            !matches!(it.usage, Usage::PixelPosition | Usage::Face)
                && signature.output(*it).is_none()
        };
        let mut linkage = Linkage {
            also_written: read.clone().filter(is_missing).collect(),
            ..Linkage::default()
        };
        let buffers: Vec<_> = self.buffer(shader, &mut linkage, span)?.into_iter().collect();
        let samplers = self.samplers(shader, &signature, pass, &mut linkage)?;
        let inputs = signature.inputs.iter().enumerate().filter(|_| stage == Stage::Vertex);
        let attributes = inputs.map(|(position, input)| mgfx::Attribute {
            name: glsl::attribute_name(position),
            usage: element_usage(input.semantic.usage),
            index: input.semantic.index,
            location: 0,
        });
        let attributes = attributes.collect();
        let mut code = self.text(shader, &signature, linkage, span)?.to_owned();
        if stage == Stage::Vertex {
            // MonoGame finds a vertex shader's inputs only when it links a text that it has not
            // seen, and keeps one answer, which depends on what the pixel shader reads. So each
            // use gets a text of its own.
            let read: Vec<_> = read.map(|it| it.to_string()).collect();
            code += &format!("// {:08x} {buffers:?} {}\n", self.made.key, read.join(" "));
        }
        let code = code.into();
        let made =
            mgfx::Shader { stage, origin: Default::default(), code, samplers, buffers, attributes };
        Ok(intern(&mut self.made.shaders, made) as u32)
    }

    fn text(
        &mut self,
        shader: &'e Shader,
        signature: &Signature,
        linkage: Linkage,
        span: Span,
    ) -> Result<&str> {
        if let Some(at) =
            self.texts.iter().position(|it| it.linkage == linkage && it.shader == shader)
        {
            return Ok(&self.texts[at].glsl);
        }
        for input in &signature.inputs {
            let (message, help) = match input.semantic.usage {
                Usage::PixelPosition => (
                    "on MonoGame's back buffer, `VPOS` counts rows from the bottom",
                    "draw to a render target, or pass the position in a `TEXCOORD`",
                ),
                Usage::Face => (
                    "in MonoGame, `VFACE` is positive for the side that the last cull mode kept",
                    "compare the normal with the direction to the eye",
                ),
                _ if input.centroid => (
                    "MonoGame's GLSL has no centroid, so inputs are taken at the pixel's centre",
                    "remove `_centroid`",
                ),
                _ => continue,
            };
            self.remarks.push(span.fault(Code::Approximated, message).help(help));
        }
        let glsl = glsl::translate(shader, signature, &linkage)
            .map_err(|error| span.fault(Code::Internal, error).help("please report this effect"))?;
        Ok(&self.texts.push_mut(Text { shader, linkage, glsl }).glsl)
    }

    /// MonoGame stores the whole of each parameter, however little of it the shader reads.
    fn buffer(&mut self, shader: &Shader, linkage: &mut Linkage, span: Span) -> Result<Option<u8>> {
        let (mut parameters, mut len) = (Vec::<(u32, u16)>::new(), 0);
        for Constant { declaration: Declaration { name, class, .. }, set, .. } in &shader.constants
        {
            if *class == ParameterClass::Struct {
                let what = format_args!("cannot set the members of a struct such as `{name}`");
                let instead = "make each member a parameter of its own";
                return Err(beyond_runtime(self.span_of(name), what, instead));
            }
            if *set == RegisterSet::Sampler {
                linkage.places.push(0);
                continue;
            }
            let number = self.numbers[name];
            let known = parameters.iter().find(|it| it.0 == number as u32).map(|it| it.1);
            linkage.places.push(known.map_or(len, usize::from) / 16);
            if known.is_none() {
                parameters.push((number as u32, len as u16));
                len += 16 * self.made.parameters[number].vector_count();
            }
            if len > i16::MAX as usize {
                let what = "has room for 2,047 vectors in the parameters of a shader";
                return Err(beyond_runtime(self.span_of(name), what, "declare shorter arrays"));
            }
        }
        let name = glsl::uniforms_name(shader.model.stage).into();
        let buffer =
            (len > 0).then_some(mgfx::ConstantBuffer { name, len: len as u16, parameters });
        buffer
            .map(|it| byte(intern(&mut self.made.buffers, it), "sets of parameters", span))
            .transpose()
    }

    fn samplers(
        &mut self,
        shader: &Shader,
        signature: &Signature,
        pass: Pass<'e>,
        linkage: &mut Linkage,
    ) -> Result<Vec<mgfx::Sampler>> {
        let span = pass.span(StateId::PIXEL_SHADER);
        let mut spares = SPARE_SLOTS
            .into_iter()
            .filter(|&slot| signature.samplers.iter().all(|it| it.0 != slot));
        let mut samplers = Vec::new();
        for &(register, shape) in &signature.samplers {
            let row = shader.constants.iter().find(|it| {
                it.set == RegisterSet::Sampler && register.wrapping_sub(it.first) < it.count
            });
            let row =
                row.ok_or_else(|| span.fault(Code::Internal, "a sampler has no parameter"))?;
            let (name, element) = (&row.declaration.name, usize::from(register - row.first));
            let states = self.sampler_states(name, element, register, pass);
            let state =
                states::sampler(&self.settings(states.iter().copied(), StateGroup::Sampler));
            let textures = states.iter().filter(|it| it.id == StateId::TEXTURE).map(|it| &it.value);
            let mut textures = textures.filter(|it| **it != StateValue::Null);
            let slots = match textures.next_back() {
                // A sprite's own texture replaces that of slot 0, so its other name needs no slot.
                Some(_) if name.contains('+') && register == 0 && !pass.has_vertex_shader() => {
                    vec![(0, name.clone())]
                }
                // A slot takes its texture from one parameter, and this one has two names.
                Some(StateValue::Parameter(texture)) if name.contains('+') => {
                    let what =
                        "has 16 texture slots, and a texture that is read by a method takes two";
                    let spare = spares
                        .next()
                        .ok_or_else(|| beyond_runtime(span, what, "read some with `tex2D`"))?;
                    linkage.fallbacks.push((register, spare));
                    vec![(register, name.clone()), (spare, texture.clone())]
                }
                Some(StateValue::Parameter(texture)) => vec![(register, texture.clone())],
                Some(_) => {
                    let (what, instead) =
                        ("cannot take a texture from an array", "declare the textures apart");
                    return Err(beyond_runtime(self.span_of(name), what, instead));
                }
                None => vec![(register, element_name(name, element))],
            };
            let (shape, kind) = match shape {
                TextureShape::Flat => (SamplerShape::Flat, Kind::Texture2D),
                TextureShape::Cube => (SamplerShape::Cube, Kind::TextureCube),
                TextureShape::Volume => (SamplerShape::Volume, Kind::Texture3D),
            };
            for (slot, texture) in slots {
                let number = self.numbers[&texture];
                self.made.parameters[number].kind = kind;
                samplers.push(mgfx::Sampler {
                    shape,
                    texture_slot: slot as u8,
                    sampler_slot: slot as u8,
                    state,
                    name: glsl::sampler_name(slot),
                    parameter: byte(number, "textures", span)?,
                });
            }
        }
        Ok(samplers)
    }

    /// A sampler's own states, and then those that the pass gives its register.
    fn sampler_states(
        &self,
        name: &str,
        element: usize,
        register: u16,
        pass: Pass<'e>,
    ) -> Vec<&'e State> {
        let own = |name: &str, element: usize| match self.effect.parameter(name).map(|it| &it.value)
        {
            Some(ParameterValue::Samplers(all)) => all.get(element).map_or(&[][..], Vec::as_slice),
            _ => &[],
        };
        let in_pass = pass.states.iter().filter(|it| it.index == u32::from(register));
        let in_pass = in_pass.flat_map(|it| match (it.id, &it.value) {
            (StateId::SAMPLER, StateValue::Parameter(name)) => own(name, 0),
            (StateId::SAMPLER, StateValue::Element { array, index }) => {
                own(array, index.evaluate(&self.effect.parameters)[0] as usize)
            }
            _ => std::slice::from_ref(it),
        });
        own(name, element).iter().chain(in_pass).collect()
    }
}

fn element_usage(usage: Usage) -> VertexElementUsage {
    use VertexElementUsage::*;
    match usage {
        Usage::Position | Usage::PositionT | Usage::PixelPosition | Usage::Face => Position,
        Usage::BlendWeight => BlendWeight,
        Usage::BlendIndices => BlendIndices,
        Usage::Normal => Normal,
        Usage::PSize => PointSize,
        Usage::TexCoord => TextureCoordinate,
        Usage::Tangent => Tangent,
        Usage::Binormal => Binormal,
        Usage::TessFactor => TessellateFactor,
        Usage::Color => Color,
        Usage::Fog => Fog,
        Usage::Depth => Depth,
        Usage::Sample => Sample,
    }
}
