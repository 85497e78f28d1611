//! Compiles a pair of Direct3D 9 shaders to steps that each run over a whole batch.

mod arithmetic;
mod graph;
mod lower;
mod machine;
mod operations;
mod order;
mod schedule;

use cna_formats::effect::*;
use cna_render::{Attribute, Result, StreamLayout, VertexInput};
pub use graph::{Detail, Input};
use graph::{Fetch, Graph, Node, Op, Value};
use lower::{DISCARDED, Registers, fault, lower, slot};
pub use machine::{BATCH, Columns, Environment, Memory};
use schedule::{Code, Step, Uniforms, schedule};

/// The most inputs, outputs and samplers of a shader. Direct3D has registers for 32.
const MAX_DECLARATIONS: usize = 256;

/// A linked pair of shaders, for one vertex input and one setting of the integer and Boolean
/// registers.
#[derive(Debug)]
pub struct Program {
    pub uniforms: Uniforms,
    /// Its outputs are the position, and then the varyings.
    pub vertex: Code,
    /// Its first inputs are the varyings.
    pub pixel: Code,
    /// The attributes that are read, with the column of each component that is.
    pub attributes: Vec<(Attribute, StreamLayout, [Option<u32>; 4])>,
    /// How many scalars pass from one stage to the other.
    pub varyings: usize,
    /// How many of those, the last, are taken at the centroid.
    pub centroids: usize,
    /// The columns of each target's colour.
    pub colors: [Option<[u32; 4]>; 4],
    pub depth: Option<u32>,
    /// The column that is not 0 for discarded pixels.
    pub discard: Option<u32>,
    /// For each stage, whether it chooses constant registers as it runs.
    pub indexes_constants: [bool; 2],
}

/// The declared samplers, in order.
pub fn samplers(shader: &Shader) -> impl Iterator<Item = (Register, TextureShape)> {
    shader.interface.iter().filter_map(|port| match port.role {
        Role::Sampler(shape) => Some((port.register.register, shape)),
        Role::Varying(_) => None,
    })
}

/// The integer and Boolean registers that a shader reads, on which its [`Program`] depends.
pub fn static_registers(shader: &Shader) -> Vec<Register> {
    let sources = shader.instructions.iter().flat_map(|it| it.sources.iter().chain(&it.predicate));
    let mut registers = Vec::new();
    for source in sources {
        let register = source.register.file.at(source.register.index % 16);
        let is_static = matches!(register.file, RegisterFile::ConstInt | RegisterFile::ConstBool);
        if is_static && !registers.contains(&register) {
            registers.push(register);
        }
    }
    registers
}

/// The registers at the start of a shader.
fn inputs(shader: &Shader, mut input: impl FnMut(Semantic, usize, bool) -> Value) -> Registers {
    let mut registers = Registers::new();
    for &Port { register: to, role } in &shader.interface {
        if let (Role::Varying(semantic), false) = (role, to.register.file == RegisterFile::Output) {
            registers.extend(
                lanes(to.mask).map(|it| (slot(to.register, it), input(semantic, it, to.centroid))),
            );
        }
    }
    registers
}

/// A component of an output, if it was written.
fn output(
    shader: &Shader,
    registers: &Registers,
    semantic: Semantic,
    lane: usize,
) -> Option<Value> {
    use RegisterFile::*;
    let declared = shader.interface.iter().filter(|it| {
        it.role == Role::Varying(semantic)
            && it.register.register.file == Output
            && it.register.mask >> lane & 1 != 0
    });
    let numbered = [ColorVarying, Output, ColorOut].map(|file| file.at(semantic.index.into()));
    let fixed = numbered
        .into_iter()
        .chain([0, 1, 2].map(|it| RasterizerOut.at(it)))
        .chain([DepthOut.at(0)]);
    let fixed = fixed.filter(|it| it.fixed_semantic(shader.model) == Some(semantic));
    declared
        .map(|it| it.register.register)
        .chain(fixed)
        .find_map(|it| registers.get(&slot(it, lane)).copied())
}

/// A component of (0, 0, 0, 1).
fn default_component(lane: usize) -> Value {
    if lane == 3 { Value::ONE } else { Value::ZERO }
}

fn component_count(format: cna_formats::VertexElementFormat) -> usize {
    use cna_formats::VertexElementFormat::*;
    match format {
        Single => 1,
        Vector2 | Short2 | NormalizedShort2 | HalfVector2 => 2,
        Vector3 => 3,
        Vector4 | Color | Byte4 | Short4 | NormalizedShort4 | HalfVector4 => 4,
    }
}

impl Program {
    /// Links a vertex and a pixel shader. `targets` has a bit for each colour that is wanted.
    pub fn new(
        [vertex, pixel]: [&Shader; 2],
        constants: [&Constants; 2],
        input: &VertexInput,
        targets: u8,
    ) -> Result<Self> {
        if vertex.interface.len().max(pixel.interface.len()) > MAX_DECLARATIONS {
            return Err(fault("it has too many declarations"));
        }
        let mut graph = Graph::new();
        let attributes = inputs(vertex, |semantic, lane, _| {
            let is_given =
                |it: &Attribute| it.semantic == semantic && lane < component_count(it.format);
            let place = input.attributes.iter().position(is_given);
            place.map_or(default_component(lane), |it| {
                graph.intern(Node::Input(Input::Attribute(it, lane)))
            })
        });
        let shaded = lower(&mut graph, vertex, constants[0], attributes)?;
        let varyings = inputs(pixel, |semantic, lane, centroid| {
            let value = match (semantic.usage, output(vertex, &shaded, semantic, lane)) {
                (Usage::PixelPosition, _) if lane < 2 => {
                    return graph.intern(Node::Input(Input::Position(lane)));
                }
                (Usage::Face, _) => return graph.intern(Node::Input(Input::Face)),
                (Usage::Color, Some(value)) if vertex.model.major < 3 => {
                    graph.unary(Op::Saturate, value)
                }
                (_, Some(value)) => value,
                (Usage::Color, None) if semantic.index == 0 => Value::ONE,
                (_, None) => default_component(lane),
            };
            match (graph[value].uniform, centroid) {
                (true, _) => value,
                (false, false) => graph.intern(Node::Input(Input::Varying(value))),
                (false, true) => graph.intern(Node::Input(Input::Centroid(value))),
            }
        });
        let results = lower(&mut graph, pixel, constants[1], varyings)?;

        let mut roots = Vec::new();
        let mut want = |value: Value| {
            roots.push(value);
            roots.len() - 1
        };
        let result = |usage, index, lane| output(pixel, &results, Semantic { usage, index }, lane);
        let colors = [0, 1, 2, 3].map(|target| {
            let color = [0, 1, 2, 3].map(|lane| result(Usage::Color, target, lane));
            let is_written = targets >> target & 1 != 0 && color != [None; 4];
            is_written.then(|| color.map(|it| want(it.unwrap_or(Value::ZERO))))
        });
        let depth = (0..4).find_map(|lane| result(Usage::Depth, 0, lane)).map(&mut want);
        let discard =
            results.get(&DISCARDED).copied().filter(|&it| it != Value::ZERO).map(&mut want);
        let mut uniforms = Uniforms::default();
        let pixel_code = schedule(&graph, &roots, &mut uniforms)?;

        let position = Semantic { usage: Usage::Position, index: 0 };
        let position =
            (0..4).map(|it| output(vertex, &shaded, position, it).unwrap_or(default_component(it)));
        let passed = pixel_code.inputs.iter().filter_map(|input| match *input {
            Input::Varying(value) | Input::Centroid(value) => Some(value),
            _ => None,
        });
        let vertex_code =
            schedule(&graph, &position.chain(passed).collect::<Vec<_>>(), &mut uniforms)?;
        let column = |root: usize| pixel_code.outputs[root];
        Ok(Self {
            uniforms,
            attributes: fetched_attributes(input, &vertex_code),
            varyings: vertex_code.outputs.len() - 4,
            centroids: pixel_code
                .inputs
                .iter()
                .filter(|it| matches!(it, Input::Centroid(_)))
                .count(),
            colors: colors.map(|it| it.map(|it| it.map(column))),
            depth: depth.map(column),
            discard: discard.map(column),
            indexes_constants: [&vertex_code, &pixel_code].map(|code| {
                code.steps.iter().any(
                    |it| matches!(it, Step::Fetch(it) if matches!(it.fetch, Fetch::Constant(_))),
                )
            }),

            vertex: vertex_code,
            pixel: pixel_code,
        })
    }

    /// How many rows of four numbers hold the varyings of a vertex.
    pub fn varying_rows(&self) -> usize {
        self.varyings.div_ceil(4)
    }
}

fn fetched_attributes(
    input: &VertexInput,
    code: &Code,
) -> Vec<(Attribute, StreamLayout, [Option<u32>; 4])> {
    let fetched = input.attributes.iter().enumerate().filter_map(|(place, &attribute)| {
        let column = |lane| code.inputs.iter().position(|&it| it == Input::Attribute(place, lane));
        let columns = [0, 1, 2, 3].map(|lane| column(lane).map(|it| it as u32));
        (columns != [None; 4])
            .then(|| (attribute, input.streams[usize::from(attribute.stream)], columns))
    });
    fetched.collect()
}
