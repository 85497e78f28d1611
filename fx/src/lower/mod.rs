//! Checks types and turns the syntax tree into a graph, by running it on symbolic values.
//!
//! Calls are inlined and loops unrolled simply by being run. Each variable is a run of slots in
//! one stack of scalars, and where paths meet, their stacks are merged by selects.

mod calls;
mod conversions;
mod entry;
mod expressions;
mod flow;
mod intrinsics;
mod loops;
mod matrices;
mod methods;
mod module;
mod places;
mod textures;

use cna_formats::effect::{Model, TextureShape};
use foldhash::HashMap;
pub use methods::Pair;
pub use module::{Global, Module};

use crate::diagnostic::{Code, Result, Span};
use crate::ir::{Graph, Object, Value, Values};
use crate::limits;
use crate::types::{Scalar, Shape, Type};

/// The first slots hold what `clip` has been given. MojoShader tests three components.
const KILL_SLOTS: usize = 3;

/// The result of an expression.
#[derive(Debug, Clone)]
pub struct Typed<'a> {
    pub ty: Type<'a>,
    pub parts: Values,
}

impl Typed<'_> {
    fn new(scalar: Scalar, shape: Shape, parts: Values) -> Self {
        Self { ty: Type::Numeric(scalar, shape), parts }
    }

    fn float(value: Value) -> Self {
        Self { ty: Type::FLOAT, parts: Values::from_slice(&[value]) }
    }

    fn void() -> Self {
        Self { ty: Type::Void, parts: Values::new() }
    }
}

#[derive(Clone, Copy)]
struct Local<'a> {
    name: &'a str,
    ty: Type<'a>,
    slot: usize,
    is_const: bool,
}

/// What the code being lowered is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// A default or a size, in which a parameter stands for its own default.
    Constant,
    /// A state's value.
    State,
    /// A shader.
    Shader(Model),
}

pub struct Lowerer<'a, 'm> {
    module: &'m Module<'a>,
    purpose: Purpose,
    pub graph: Graph,
    /// Whether anything that may vary was read as if it were constant.
    read_a_default: bool,
    state: Vec<Value>,
    locals: Vec<Local<'a>>,
    /// Where the locals of the innermost function start.
    frame: usize,
    /// The first slot of each global that shaders may write.
    statics: HashMap<usize, usize>,
    calls: Vec<calls::Call<'a>>,
    flow: flow::Flow,
    depth: usize,
    /// How many loops have been kept as loops.
    loop_count: u32,
    /// How many times an index that is not constant had to be resolved by comparisons.
    searches: usize,
    /// How many operations have needed the neighbouring pixels.
    gradients: usize,
    /// The shape that each sampler has been read as.
    shapes: HashMap<Object, TextureShape>,
    /// The samplers and textures that methods have read together.
    pairs: Vec<Pair>,
}

impl<'a, 'm> Lowerer<'a, 'm> {
    pub fn new(module: &'m Module<'a>, purpose: Purpose) -> Self {
        Self {
            module,
            purpose,
            graph: Graph::new(module.optimize || purpose == Purpose::State),
            read_a_default: false,
            state: vec![Value::ZERO; KILL_SLOTS],
            locals: Vec::new(),
            frame: 0,
            statics: HashMap::default(),
            calls: Vec::new(),
            flow: flow::Flow::default(),
            depth: 0,
            loop_count: 0,
            searches: 0,
            pairs: Vec::new(),
            gradients: 0,
            shapes: HashMap::default(),
        }
    }

    fn is_model_3(&self) -> bool {
        matches!(self.purpose, Purpose::Shader(model) if model.major == 3)
    }

    fn is_pixel(&self) -> bool {
        matches!(self.purpose, Purpose::Shader(model) if model.is_pixel())
    }

    fn spend(&self, work: usize, span: Span) -> Result<()> {
        if self.graph.nodes.len() > limits::NODES {
            let fault = span.fault(
                Code::TooComplex,
                format_args!("the shader grows to more than {} operations", limits::NODES),
            );
            return Err(fault.help("shorten its loops, or mark them `[loop]` in shader model 3"));
        }
        self.module.spend(work, span)
    }

    fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        // Inlining adds the depths of the functions' own code together.
        if self.depth > 2 * limits::NESTING {
            return span.fail(Code::TooComplex, "calls and expressions nest too deeply");
        }
        self.spend(1, span)?;
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }

    /// Makes a vector of `len` results that were computed together.
    fn each(&mut self, len: usize, mut lane: impl FnMut(&mut Graph, usize) -> Value) -> Values {
        self.graph.origin += 1;
        (0..len).map(|at| lane(&mut self.graph, at)).collect()
    }

    fn declare(&mut self, name: &'a str, value: &Typed<'a>, is_const: bool) -> usize {
        let slot = self.state.len();
        self.locals.push(Local { name, ty: value.ty, slot, is_const });
        self.state.extend(&value.parts);
        slot
    }

    /// Runs `lower`, and then forgets the variables that it declared.
    fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (locals, slots) = (self.locals.len(), self.state.len());
        let result = lower(self);
        self.locals.truncate(locals);
        self.state.truncate(slots);
        result
    }
}
